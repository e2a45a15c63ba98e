"""How long something lasts, exactly: a supply of dice, or any chain of states that ends."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from survsim.analysis.lasting.chain import State, StateChain, Unfolding
from survsim.analysis.lasting.supplies import (
    MAX_USERS,
    fewest_dice,
    in_turns,
    pool_moves,
    stages,
    usage_moves,
    usage_reading,
)
from survsim.errors import InputError
from survsim.notation.quantities import parse_chance, parse_faces, show_faces
from survsim.notation.text import Typed
from survsim.notation.usage import STANDARD_CHAIN, Several as Several, UsageDice, faces_on, parse_usage, read_chain

if TYPE_CHECKING:
    import pandas as pd

MAX_LISTED = 1_000_000
MAX_WANTED = 1_000
MAX_POOL = 200
# Chances closer than this, relatively, are a tie that rounding has split.
_TIE = 1e-12
# With no length given, a distribution is listed until less than this has yet to end.
_UNLISTED = 1e-12


@dataclass(frozen=True, eq=False)
class Lasting:
    """The exact distribution of T, the number of units until something ends.

    `mean` and `sd` are infinite if it may never end. `endings`, and each of `counters`, add up to 1 - `never`.
    """

    name: str
    reading: str
    unit: str
    mean: float
    sd: float
    never: float
    endings: dict[str, float]
    counters: dict[str, dict[int, float]]
    _walk: Unfolding = field(repr=False)
    steps_on: tuple[int, ...] | None = None  # the faces on which usage dice were taken to step down

    @classmethod
    def of_chain(
        cls,
        start: Mapping[State, float],
        moves: Mapping[State, Iterable[tuple[float, State, int]]],
        endings: Mapping[State, str],
        *,
        name: str,
        reading: str = "",
        unit: str = "rolls",
        counters: Mapping[State, Mapping[str, int]] | None = None,
    ) -> "Lasting":
        """Solve an absorbing Markov chain over any hashable states. It may loop, even for ever.

        `start` gives each first state its chance. `moves` gives each state that is not an ending its
        (chance, next state, cost in whole units from 0 up). `endings` names the states where it stops; several may
        share a name. `counters` gives the counters' values at each ending state.
        """
        chain = StateChain(start, moves, endings)
        by_name: dict[str, list[int]] = {ending: [] for ending in endings.values()}
        by_count: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for number in sorted(chain.ends):
            state = chain.states[number]
            by_name[endings[state]].append(number)
            for counter, value in (counters or {}).get(state, {}).items():
                by_count[counter][value].append(number)
        odds = {ending: chain.share(ends) for ending, ends in by_name.items()}
        spreads = {counter: {n: chain.share(ends[n]) for n in sorted(ends)} for counter, ends in by_count.items()}
        return cls(
            name, reading, unit, *chain.mean_and_sd(), chain.share(chain.trapped), odds, spreads, Unfolding(chain)
        )

    def percentile(self, q: float) -> int | None:
        """The first t with P(T <= t) >= q, for q over 0 and up to 1. None if no t gets there."""
        if not 0 < q <= 1:
            raise InputError(f"a percentile is a chance over 0 and up to 1, such as 0.9, not {q}.")
        ever = 1 - self.never
        if q >= ever * (1 - _TIE):
            if q > ever * (1 + _TIE) or not self._walk.bounded:
                return None
            self._walk.extend(math.inf)
            return max(time for time, chance in enumerate(self._walk.chance) if chance)
        time, ended = -1, 0.0
        while ended < q * (1 - _TIE) and not (self._walk.finished and time + 1 == len(self._walk.chance)):
            time += 1
            self._walk.extend(time)
            ended += self._walk.chance[time]
        return time

    @property
    def p10(self) -> int | None:
        return self.percentile(0.1)

    @property
    def median(self) -> int | None:
        return self.percentile(0.5)

    @property
    def p90(self) -> int | None:
        return self.percentile(0.9)

    def chance_of_lasting(self, n: int) -> float:
        """P(T >= n)."""
        n = _whole(n, "a length", 0, math.inf)
        self._walk.extend(n - 1)
        return self._walk.at_least[n] if n < len(self._walk.at_least) else self.never

    def lasts_with(self, chance: Typed) -> int | None:
        """The greatest n that it lasts at least that often. None if it goes on for ever that often."""
        wanted = _wanted(chance)
        if self.never >= wanted:
            return None
        n = 0
        while self.chance_of_lasting(n + 1) >= wanted:
            n += 1
        return n

    def pmf(self, up_to: int | None = None) -> list[float]:
        """P(T = t) for t from 0 through `up_to`; by default, until under 1e-12 has yet to end."""
        if up_to is None:
            up_to = 0
            while self.chance_of_lasting(up_to + 1) - self.never >= _UNLISTED:
                up_to += 1
        up_to = _whole(up_to, "the length of a distribution", 0, MAX_LISTED)
        self._walk.extend(up_to)
        chances = self._walk.chance[: up_to + 1]
        return chances + [0.0] * (up_to + 1 - len(chances))

    def distribution(self, up_to: int | None = None) -> "pd.DataFrame":
        """A row for each n of `pmf`: the `chance` of lasting exactly n, and of lasting `at_least` n."""
        import pandas as pd

        chances = self.pmf(up_to)
        lengths = range(len(chances))
        return pd.DataFrame({"n": lengths, "chance": chances, "at_least": [self.chance_of_lasting(n) for n in lengths]})

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values. What is infinite or never reached is None."""
        return {
            "name": self.name,
            "reading": self.reading,
            "unit": self.unit,
            "mean": self.mean if math.isfinite(self.mean) else None,
            "sd": self.sd if math.isfinite(self.sd) else None,
            "p10": self.p10,
            "median": self.median,
            "p90": self.p90,
            "never": self.never,
            "endings": dict(self.endings),
            "counters": {name: {str(n): p for n, p in spread.items()} for name, spread in self.counters.items()},
        }


def _whole(value: Any, what: str, low: int, high: float) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not low <= value <= high:
        span = f"from {low} to {high:,}" if math.isfinite(high) else f"from {low} up"
        raise InputError(f"{what} must be a whole number {span}, not {value!r}.")
    return int(value)


def _wanted(chance: Typed) -> float:
    if not 0 < (wanted := float(parse_chance(chance))) < 1:
        raise InputError(f'the chance of lasting must be over 0% and under 100%, like 90%, not "{chance}".')
    return wanted * (1 - _TIE)


def supply_lasts(
    text: str | UsageDice, steps_on: Several = None, chain: Several = None, remove_on: Several = None, users: int = 1
) -> Lasting:
    """How long usage dice last or, with `remove_on`, a pool that loses each die showing one of those faces.

    With several `users`, each rolls once a turn, and only the turns in which all are served count.
    """
    supply, users = parse_usage(text), _whole(users, "the number of users", 1, MAX_USERS)
    if remove_on is None:
        links = read_chain(supply.steps_on, steps_on, chain)
        moves, unit = usage_moves(supply.dice, links, users), "uses"
        reading = usage_reading(supply, links, told=steps_on is not None)
    elif steps_on is not None or chain is not None or supply.steps_on is not None:
        raise InputError(
            "dice either leave a pool or step down a chain, not both. For a pool, write plain dice like 5d6 "
            "and give only the faces that remove one."
        )
    else:
        faces = parse_faces(remove_on)
        moves, unit = pool_moves(supply.dice, faces, users), "rolls"
        reading = f"a pool of {supply}, all rolled at once; each die that shows {show_faces(faces)} is removed"
    if users > 1:
        unit, reading = "turns", f"{reading}; {users} users roll each turn, and a turn counts if all are served"
    gone = {(len(moves), served): "empty" for served in range(users)}
    found = Lasting.of_chain({(0, 0): 1.0}, in_turns(moves, users), gone, name=str(supply), reading=reading, unit=unit)
    return replace(found, steps_on=tuple(sorted(links.steps_on))) if remove_on is None else found


def dice_that_last(n: int, chance: Typed = 0.9, steps_on: Several = None, chain: Several = None) -> list[Lasting]:
    """Supplies that last `n` uses at least that often, the fewest dice first.

    The candidates are the fewest dice of each size, and the largest dice topped up with one smaller. Of those with
    the same number of dice, the one with the fewest uses on average is given.
    """
    n, wanted = _whole(n, "the number of uses", 1, MAX_WANTED), _wanted(chance)
    links = read_chain(None, steps_on, chain)
    sizes = tuple(dict.fromkeys(links.sizes))

    def lasting(dice: tuple[int, ...]) -> Lasting:
        return supply_lasts(UsageDice(dice), steps_on, chain)

    alike = [(die,) * fewest_dice(stages([die], links), n, wanted) for die in sizes]
    topped_up = [(*alike[0][1:], die) for die in reversed(sizes)]
    enough = bisect_left(topped_up, True, hi=len(sizes) - 1, key=lambda d: lasting(d).chance_of_lasting(n) >= wanted)
    best: dict[int, Lasting] = {}
    for dice in sorted({topped_up[enough], *alike}, key=lambda dice: (len(dice), dice)):
        found = lasting(dice)
        best[len(dice)] = min(best.get(len(dice), found), found, key=lambda option: option.mean)
    return list(best.values())


def pools_that_last(n: int, chance: Typed, remove_on: Several, die: str | None) -> list[Lasting]:
    """The fewest dice of each size that last `n` rolls at least that often. A pool does if any one die does."""
    n, wanted, faces = _whole(n, "the number of rolls", 1, MAX_WANTED), _wanted(chance), parse_faces(remove_on or ())
    sizes = parse_usage(die).dice[:1] if die else [sides for sides in STANDARD_CHAIN if sides >= max(faces)]
    pools = []
    for sides in sizes:
        stays = (1 - faces_on(sides, faces) / sides) ** (n - 1)
        enough = (dice for dice in range(1, MAX_POOL + 1) if 1 - (1 - stays) ** dice >= wanted)
        pools += [UsageDice((sides,) * dice) for dice in islice(enough, 1)]
    if not pools:
        raise InputError(f"no pool of up to {MAX_POOL} dice lasts {n} rolls that often.")
    return [supply_lasts(pool, remove_on=remove_on) for pool in pools]
