"""Sparse linear solves on a Markov chain, one group of mutually reachable states at a time."""

from collections.abc import Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush
from typing import Any

from survsim.errors import TooLargeError

MAX_LOOP = 3_000

Rows = Sequence[Sequence[tuple[float, int]]]


def groups(rows: Rows) -> list[list[int]]:
    """The strongly connected states, each group after all those that it leads to (Tarjan's algorithm)."""
    found: list[list[int]] = []
    low: dict[int, int] = {}
    unplaced: list[int] = []
    path: list[tuple[int, int, Iterator[tuple[float, int]]]] = []

    def enter(state: int) -> None:
        low[state] = len(unplaced)
        path.append((state, len(unplaced), iter(rows[state])))
        unplaced.append(state)

    for root in range(len(rows)):
        if root not in low:
            enter(root)
        while path:
            state, depth, moves = path[-1]
            for _, target in moves:
                if target not in low:
                    enter(target)
                    break
                low[state] = min(low[state], low[target])
            else:
                path.pop()
                if low[state] == depth:
                    found.append(unplaced[depth:])
                    low.update(dict.fromkeys(unplaced[depth:], len(rows)))
                    del unplaced[depth:]
                elif path:
                    low[path[-1][0]] = min(low[path[-1][0]], low[state])
    return found


def check_loops(found: list[list[int]]) -> None:
    if sum(len(group) ** 3 for group in found if len(group) > 1) > MAX_LOOP**3:
        raise TooLargeError(
            f"it can loop among {max(map(len, found)):,} states or more, and the limit is about {MAX_LOOP:,}. "
            "Give its counters a smaller range."
        )


class Solver:
    """Solves with I - Q, where `rows[state]` lists Q's (chance, target) and `leaks[state]` is what the row lacks of 1.

    Every state must be able to reach a leak.
    """

    def __init__(self, rows: Rows, leaks: Sequence[float]) -> None:
        self.groups = groups(rows)
        self.group_of = {state: number for number, group in enumerate(self.groups) for state in group}
        self._onward = [
            [move for move in row if self.group_of[move[1]] != self.group_of[state]] for state, row in enumerate(rows)
        ]
        # Summed, since 1 minus the chance of staying would lose a rare way out to rounding.
        leaving = [
            leak + sum(chance for chance, target in row if target != state)
            for state, (row, leak) in enumerate(zip(rows, leaks, strict=True))
        ]
        check_loops(self.groups)
        self._inverses: list[Any] = [
            1 / leaving[group[0]] if len(group) == 1 else _invert(group, rows, leaving) for group in self.groups
        ]

    def visits(self, arrivals: Mapping[int, float]) -> dict[int, float]:
        """The expected number of visits to each state that these arrivals reach."""
        waiting, visits = dict(arrivals), {}
        queued = {-self.group_of[state] for state in waiting}
        queue = list(queued)
        heapify(queue)
        while queue:
            number = -heappop(queue)
            group, inverse = self.groups[number], self._inverses[number]
            inflow = [waiting.get(state, 0.0) for state in group]
            counts = [inflow[0] * inverse] if len(group) == 1 else (inflow @ inverse).tolist()
            for state, count in zip(group, counts, strict=True):
                visits[state] = count
                for chance, target in self._onward[state]:
                    waiting[target] = waiting.get(target, 0.0) + count * chance
                    if (key := -self.group_of[target]) not in queued:
                        queued.add(key)
                        heappush(queue, key)
        return visits

    def totals(self, gains: Sequence[float]) -> list[float]:
        """From each state, the expected sum of `gains` over every visit to come."""
        totals = [0.0] * len(gains)
        for group, inverse in zip(self.groups, self._inverses, strict=True):
            own = [gains[state] + sum(chance * totals[to] for chance, to in self._onward[state]) for state in group]
            solved = [own[0] * inverse] if len(group) == 1 else (inverse @ own).tolist()
            for state, total in zip(group, solved, strict=True):
                totals[state] = total
        return totals


def _invert(group: list[int], rows: Rows, leaving: list[float]) -> Any:
    import numpy as np

    place = {state: index for index, state in enumerate(group)}
    matrix = np.diag([leaving[state] for state in group])
    for state in group:
        for chance, target in rows[state]:
            if target != state and target in place:
                matrix[place[state], place[target]] -= chance
    # The condition number is about the length of the loop, and rounding grows with it.
    try:
        inverse = np.linalg.inv(matrix)
    except np.linalg.LinAlgError:
        inverse = None
    if inverse is None or not np.abs(inverse).sum(axis=1).max() < 1e10:
        raise TooLargeError("it loops for more than 10,000,000,000 steps on average, too long to work out exactly.")
    return inverse
