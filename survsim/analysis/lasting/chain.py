"""An absorbing Markov chain whose moves take time: where it ends, and when."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Generic, TypeVar

from survsim.analysis.lasting.solve import Solver
from survsim.errors import RuleError, TooLargeError

MAX_MOVES = 1_000_000
MAX_STEPS = 50_000_000
_NEGLIGIBLE = 1e-300

State = TypeVar("State", bound=Hashable)
_Row = list[tuple[float, int, int]]


class StateChain(Generic[State]):
    """The states that the start can reach, numbered. Each move is (chance, next state, cost)."""

    def __init__(
        self,
        start: Mapping[State, float],
        moves: Mapping[State, Iterable[tuple[float, State, int]]],
        endings: Mapping[State, str],
    ) -> None:
        _check_chances(list(start.values()), "the start")
        self.states = [state for state in start if start[state]]
        self.start = {number: float(start[state]) for number, state in enumerate(self.states)}
        self.rows = self._explore(moves, endings)
        self.ends = {number for number, state in enumerate(self.states) if state in endings}
        self.trapped = set(range(len(self.rows))) - self._can_end()
        for number in self.trapped:
            self.rows[number] = []
        self._solver = Solver(
            [[move[:2] for move in row] for row in self.rows], [0.0 if row else 1.0 for row in self.rows]
        )
        self.visits = self._solver.visits(self.start)
        self._stopped = math.fsum(self.visits.get(number, 0.0) for number in self.ends | self.trapped)

    def _explore(
        self, moves: Mapping[State, Iterable[tuple[float, State, int]]], endings: Mapping[State, str]
    ) -> list[_Row]:
        numbers = {state: number for number, state in enumerate(self.states)}
        rows: list[_Row] = []
        size = 0
        for state in self.states:  # grows as it goes
            row: _Row = []
            if state not in endings:
                for chance, target, cost in moves.get(state, ()):
                    if cost < 0 or cost != int(cost):
                        raise RuleError(f"a move from {state!r} costs {cost}, which is not a whole number from 0 up.")
                    if chance:
                        if numbers.setdefault(target, len(numbers)) == len(self.states):
                            self.states.append(target)
                        row.append((float(chance), numbers[target], int(cost)))
                _check_chances([move[0] for move in row], state)
            rows.append(row)
            if (size := size + len(row)) > MAX_MOVES:
                raise TooLargeError(f"it has more than {MAX_MOVES:,} moves between its states, which is the limit.")
        return rows

    def _can_end(self) -> set[int]:
        sources: list[list[int]] = [[] for _ in self.rows]
        for number, row in enumerate(self.rows):
            for _, target, _ in row:
                sources[target].append(number)
        can_end, frontier = set(self.ends), list(self.ends)
        while frontier:
            new = set(sources[frontier.pop()]) - can_end
            can_end |= new
            frontier += new
        return can_end

    def share(self, stops: Iterable[int]) -> float:
        """The chance of stopping in one of these ending or trapped states. All of them together give exactly 1."""
        return math.fsum(self.visits.get(number, 0.0) for number in stops) / self._stopped

    def bounded(self) -> bool:
        """Whether there is a time by which every run that ends has ended."""
        group = self._solver.group_of
        return not any(cost and group[to] == group[at] for at, row in enumerate(self.rows) for _, to, cost in row)

    def mean_and_sd(self) -> tuple[float, float]:
        if self.trapped:
            return math.inf, math.inf
        left = self._solver.totals([sum(chance * cost for chance, _, cost in row) for row in self.rows])
        mean = math.fsum(chance * left[number] for number, chance in self.start.items())
        # Each move shifts the expected total, and the variance is the sum of the squared shifts.
        shifts = [chance * (left[number] - mean) ** 2 for number, chance in self.start.items()]
        shifts += [
            self.visits[at] * chance * (cost + left[to] - left[at]) ** 2
            for at, row in enumerate(self.rows)
            for chance, to, cost in row
        ]
        return mean, math.sqrt(math.fsum(shifts))


def _check_chances(chances: Sequence[float], source: object) -> None:
    if not abs(sum(chances) - 1) < 1e-9 or min(chances) < 0:
        raise RuleError(f"the chances from {source!r} must be positive and add up to 1, not {float(sum(chances))}.")


class Unfolding:
    """Pushes a chain's probability through time, one unit a step, as far as it is asked."""

    def __init__(self, chain: StateChain[State]) -> None:
        self.bounded = chain.bounded()
        self.chance: list[float] = []  # P(T = t)
        self.at_least = [1.0]  # P(T >= t), added up from what is still going, so that a far tail keeps its digits
        self._ends, self._trapped, self._stuck = chain.ends, chain.trapped, 0.0
        self._timed = [[move for move in row if move[2]] for row in chain.rows]
        self._costs = {cost for row in self._timed for _, _, cost in row}
        free = [[(chance, to) for chance, to, cost in row if not cost] for row in chain.rows]
        leaks = [
            sum(move[0] for move in timed) if row else 1.0 for row, timed in zip(chain.rows, self._timed, strict=True)
        ]
        self._free = Solver(free, leaks) if any(free) else None
        # Roughly what handling each state costs, in steps.
        self._effort = [1 + len(row) + (8 if self._free else 0) for row in chain.rows]
        self._arrivals = {0: dict(chain.start)}
        self._steps = 0

    @property
    def finished(self) -> bool:
        return not self._arrivals

    def extend(self, time: float) -> None:
        """Work out `chance` through `time`, or until nothing is left to end."""
        while len(self.chance) <= time and self._arrivals:
            if self._steps > MAX_STEPS:
                raise TooLargeError(
                    f"its distribution past {len(self.chance) - 1:,} would take more than {MAX_STEPS:,} steps, "
                    "which is the limit. Its mean and spread are still exact."
                )
            self._step()

    def _step(self) -> None:
        now, ended, timed = len(self.chance), 0.0, self._timed
        here = self._arrivals.pop(now, {})
        if self._free:
            here = self._free.visits(here)
        later = {cost: self._arrivals.setdefault(now + cost, {}) for cost in self._costs}
        for state, mass in here.items():
            if mass < _NEGLIGIBLE:
                continue
            if state in self._ends:
                ended += mass
            elif state in self._trapped:
                self._stuck += mass
            for chance, target, cost in timed[state]:
                arriving = later[cost]
                arriving[target] = arriving.get(target, 0.0) + mass * chance
        going = self._stuck
        for time, arriving in list(self._arrivals.items()):
            going += sum(arriving.values())
            if not arriving:
                del self._arrivals[time]
        self.chance.append(ended)
        self.at_least.append(min(going, self.at_least[-1]) if ended else self.at_least[-1])
        self._steps += 20 + 5 * len(self._arrivals) + sum(map(self._effort.__getitem__, here))
