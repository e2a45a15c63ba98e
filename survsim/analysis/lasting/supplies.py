"""Usage dice and shrinking pools, as the moves of a chain in which each roll costs one."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate, product

from survsim.errors import InputError
from survsim.notation.quantities import show_faces
from survsim.notation.usage import STANDARD_CHAIN, Chain, Link, UsageDice, faces_on, show_chain

MAX_USERS = 100
MAX_SIZE = 20_000_000

# States are numbered, and the supply is gone at the number past the last.
Moves = Mapping[int, Sequence[tuple[float, int, int]]]


def stages(dice: Sequence[int], chain: Chain) -> list[float]:
    """The chance of stepping down at each size that the dice go through."""
    places = chain.way_down(dice)
    chances = {place: float(chain.step_chance(place)) for place in set(places)}
    return [chances[place] for place in places]


def usage_moves(dice: Sequence[int], chain: Chain, users: int) -> Moves:
    places = chain.way_down(dice)
    _check_size(2 * len(places), float(chain.mean_uses(places)[0]), users)
    return {stage: [(chance, stage + 1, 1), (1 - chance, stage, 1)] for stage, chance in enumerate(stages(dice, chain))}


def usage_reading(supply: UsageDice, chain: Chain, told: bool) -> str:
    """How the question was read. `told` is whether the faces were given apart from the dice."""
    several, faces = len(supply.dice) > 1, chain.steps_on
    reading = f"{supply}, {'one die at a time, smallest first; each ' if several else ''}"
    if all(isinstance(link, Link) for link in chain.links):
        return f"{reading}steps down along {show_chain(chain.links[chain.place_of(max(supply.dice)) :])}"
    reading += f"steps down on {show_faces(faces)}"
    if chain.links != STANDARD_CHAIN:
        reading += f" along {show_chain(chain.links[chain.place_of(max(supply.dice)) :])}"
    if supply.steps_on not in (None, faces):
        return f"{reading} as asked, in place of its usual {show_faces(supply.steps_on or ())}"
    if supply.steps_on is None and not told:
        other = "for a pool, name the faces that remove a die" if several else "for The Black Hack's 1–2, ask for Ud{}"
        return f"{reading}; {other.format(supply.dice[0])}"
    return reading


def fewest_dice(cycle: list[float], n: int, wanted: float) -> int:
    """How many dice with these stages last n uses. They do if fewer than all their stages go in n - 1 uses."""
    gone, steps = [1.0], cycle * (n // len(cycle) + 1)
    for _ in range(n - 1):
        moving = [mass * step for mass, step in zip(gone, steps, strict=False)]
        gone = [mass - out + come for mass, out, come in zip([*gone, 0.0], [*moving, 0.0], [0.0, *moving], strict=True)]
    return min(bisect_left(list(accumulate(gone)), wanted), n - 1) // len(cycle) + 1


def pool_moves(dice: Sequence[int], remove_on: Collection[int], users: int) -> Moves:
    """The whole pool is rolled at once. A state is how many dice of each size are left."""
    counts = Counter(dice)
    chances = [faces_on(sides, remove_on) / sides for sides in counts]
    if not all(chances):
        raise InputError(f"a d{min(dice)} never shows {show_faces(remove_on)}, so the pool would last for ever.")
    moves = math.prod((count + 1) * (count + 2) // 2 for count in counts.values())
    _check_size(moves, (1 + math.log(len(dice))) / min(chances), users)
    losses = [_dice_left(count, chance) for count, chance in zip(counts.values(), chances, strict=True)]
    pools = list(product(*(range(count, -1, -1) for count in counts.values())))
    numbers = {pool: number for number, pool in enumerate(pools)}
    return {
        numbers[pool]: [
            (math.prod(shares), numbers[after], 1)
            for after, shares in zip(
                product(*(range(count + 1) for count in pool)),
                product(*(left[count] for left, count in zip(losses, pool, strict=True))),
                strict=True,
            )
        ]
        for pool in pools[:-1]
    }


def _dice_left(dice: int, chance: float) -> list[list[float]]:
    """For each number of dice rolled, the chance of each number being left: Pascal's triangle."""
    rows = [[1.0]]
    for _ in range(dice):
        pairs = zip([*rows[-1], 0.0], [0.0, *rows[-1]], strict=True)
        rows.append([lost * chance + kept * (1 - chance) for lost, kept in pairs])
    return rows


def in_turns(moves: Moves, users: int) -> dict[tuple[int, int], list[tuple[float, tuple[int, int], int]]]:
    """Pair each state with the number served this turn. A turn counts once its last user is served."""
    return {
        (state, served): [(chance, (after, (served + 1) % users), int(served + 1 == users)) for chance, after, _ in row]
        for state, row in moves.items()
        for served in range(users)
    }


def _check_size(moves: int, mean: float, users: int) -> None:
    """Refuse at once what the walk to the 90th percentile would refuse later."""
    # Moves within a turn cost about four times as much, and any step costs about as much as twenty moves.
    size = (min(moves, MAX_SIZE) * (1 if users == 1 else 4) + 20) * (mean + 10 * users)
    if size > MAX_SIZE:
        raise InputError(
            f"that supply is too large to work out exactly: it would take over {MAX_SIZE:,} steps, which is the limit. "
            "Ask about fewer dice."
        )
