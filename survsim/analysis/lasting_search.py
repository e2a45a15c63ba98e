"""Finds every moment that a rule can reach, or finds out early that there are too many."""

import random
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from survsim.analysis.lasting import Lasting
from survsim.analysis.lasting_solve import check_loops, groups
from survsim.engine.census import Census
from survsim.engine.steps import MAX_STATES, building_tables, too_many_states
from survsim.errors import InputError

BUDGETS = (300, 3_000, 4_500, 30_000)  # numbers of moments at which to ask whether the rest can matter
MOVES_A_MOMENT = 8  # on average; a rule with more meets each budget sooner
MAX_MOMENTS, MAX_MOVES = BUDGETS[-1], MOVES_A_MOMENT * BUDGETS[-1]
FIRST_ROUNDS, CENSUS_ROUNDS = 300, 1000
SCOUT_PATIENCE = 2000  # steps that come to nothing new, less those that do
NEGLIGIBLE, TOLERABLE = 1e-16, 1e-12  # the second at the limit, so that a census leaves no doubt for a slow search
CUT = ""  # the ending of a tail that is cut off


class Moment(NamedTuple):
    position: int
    cues: tuple[Any, ...] = ()  # what the machine must act on before time passes
    since_dawn: int = 0


class Move(NamedTuple):
    chance: float
    to: Moment | str  # or the name of an ending
    seconds: int
    ticks: int
    counts: Mapping[str, Any]


Moves = dict[Moment, list[Move]]
Onward = Callable[[Moment], Iterator[Move]]


@building_tables()
def reached(start: Moment, onward: Onward, look_ahead: Callable[[], None], at_once: bool) -> Moves:
    """Every moment that the start leads to, nearest first. A tail that is all but never reached is cut off.

    `look_ahead` raises if a limit lies ahead. Unless `at_once`, it waits until the rule is known not to be small.
    """
    moves: Moves = {}
    waiting, work, look_ahead = deque([start]), 0, cache(look_ahead)
    for budget in BUDGETS:
        if at_once or budget == MAX_MOMENTS:
            look_ahead()
        while waiting and len(moves) < budget and work < MOVES_A_MOMENT * budget:
            if (at := waiting.popleft()) not in moves:
                moves[at] = list(onward(at))
                work += len(moves[at])
                waiting += [move.to for move in moves[at] if isinstance(move.to, Moment) and move.to not in moves]
        beyond = {at: [Move(1.0, CUT, 0, 0, {})] for at in waiting if at not in moves}
        if not beyond:
            return moves
        if at_once := _strays(start, moves):
            if budget < MAX_MOMENTS:
                _check_loops(moves)
        elif chain(start, moves | beyond, lambda move: 0).endings[CUT] < (
            TOLERABLE if budget == MAX_MOMENTS else NEGLIGIBLE
        ):
            return moves | beyond
    raise _too_large()


def count_ahead(census: Census) -> None:
    """For a rule that spreads wide. It searches in another order than `reached`, so it keeps clear of the edge."""
    share, rounds = 0.0, 0
    while share <= 1:
        if share < (rounds - FIRST_ROUNDS) / CENSUS_ROUNDS or not census.search_on():  # too narrow for it, or all done
            return
        share = max(len(census.states) / MAX_STATES, census.searched / MAX_MOMENTS, census.moves / MAX_MOVES)
        rounds += 1
    if census.goes_further(30 * NEGLIGIBLE, 3 * rounds + FIRST_ROUNDS):
        raise too_many_states() if len(census.states) > MAX_STATES else _too_large()


def scout(start: Moment, onward: Onward) -> None:
    """For a rule that runs far: play at random, for as long as new moments keep coming. `onward` may sample."""
    dice = random.Random(0)
    met: Moves = {}
    at: Moment | str = start
    work = in_vain = 0
    while in_vain < SCOUT_PATIENCE:
        at = at if isinstance(at, Moment) else start
        if at in met:
            in_vain += 1
            if in_vain % 16 == 0:  # its moves may have been a few at random, which could trap it
                met[at] = list(onward(at))
        else:
            met[at], in_vain = list(onward(at)), max(0, in_vain - 1)
            work += len(met[at])
        if len(met) > MAX_MOMENTS or work > MAX_MOVES:
            raise _too_large()
        at = _by_chance(dice, met[at])


def chain(start: Moment, moves: Moves, cost: Callable[[Move], int]) -> Lasting:
    first: dict[Hashable, float] = {start: 1.0}
    rows: dict[Hashable, Any] = {at: [(move.chance, move.to, cost(move)) for move in row] for at, row in moves.items()}
    ends: dict[Hashable, str] = {move.to: move.to for row in moves.values() for move in row if isinstance(move.to, str)}
    return Lasting.of_chain(first, rows, ends, name="")


def _too_large() -> InputError:
    return InputError(
        f"its state grows without bound, or past the limit of {MAX_MOMENTS:,} states or {MAX_MOVES:,} moves. "
        "Give each counter a highest value or an ending."
    )


def _strays(start: Moment, moves: Moves) -> bool:
    """Whether play at random soon leaves these moments, which shows without a solve that the rest matter."""
    dice = random.Random(0)
    at: Moment | str = start
    for _ in range(BUDGETS[1]):
        at = at if isinstance(at, Moment) else start
        if at not in moves:
            return True
        at = _by_chance(dice, moves[at])
    return False


def _check_loops(moves: Moves) -> None:
    numbers: dict[Moment | str, int] = {at: number for number, at in enumerate(moves)}
    check_loops(
        groups([[(move.chance, numbers[move.to]) for move in row if move.to in numbers] for row in moves.values()])
    )


def _by_chance(dice: random.Random, moves: list[Move]) -> Moment | str:
    return moves[0].to if len(moves) == 1 else dice.choices(moves, [move.chance for move in moves])[0].to
