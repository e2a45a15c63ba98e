"""Finds every state that a rule can reach, or all but a tail that is next to never reached."""

from collections.abc import Callable, Hashable
from typing import Any

from survsim.analysis.lasting.distribution import Lasting
from survsim.engine.core.budget import Budget
from survsim.engine.exact.absorbing import Move, RuleChain

CHECKS = (300, 1000, 2500, 10_000, 40_000)  # numbers of states at which to ask whether the rest can matter
NEGLIGIBLE = 1e-13
BATCH = 500  # states
ROUND_COST, MOVE_COST, MOVE_BYTES = 150_000, 2500, 700  # in numbers moved
START, CUT = -1, ""  # the state before hour 0, and the ending of a tail that is cut off
TOO_MANY = (
    "its state grows without bound, or has too many values to work out. Give each counter a highest value or an ending."
)

Moves = dict[int, list[Move]]


def reached(chain: RuleChain, budget: Budget) -> Moves:
    """The moves from each state, nearest first."""
    moves, checks, count = {START: chain.start()}, list(CHECKS), 0
    while (done := len(moves) - 1) < len(chain):
        if checks and done >= checks[0]:
            del checks[0]
            cut = moves | {state: [Move(1.0, CUT, 0, 0, {})] for state in range(done, len(chain))}
            budget.spend(count * MOVE_COST, TOO_MANY)
            if solved(cut, lambda move: 0).endings[CUT] < NEGLIGIBLE:
                return cut
        # The first few show how many moves each state has.
        batch = min(BATCH, 1 + 20_000 * done // max(count, 1))
        found = chain.onward(range(done, min(len(chain), done + batch)))
        count += (more := sum(map(len, found.values())))
        budget.spend(ROUND_COST + more * MOVE_COST, TOO_MANY, count * MOVE_BYTES)
        moves |= found
    return moves


def solved(moves: Moves, cost: Callable[[Move], int]) -> Lasting:
    first: dict[Hashable, float] = {START: 1.0}
    rows: dict[Hashable, Any] = {at: [(move.chance, move.to, cost(move)) for move in row] for at, row in moves.items()}
    ends: dict[Hashable, str] = {move.to: move.to for row in moves.values() for move in row if isinstance(move.to, str)}
    return Lasting.of_chain(first, rows, ends, name="")
