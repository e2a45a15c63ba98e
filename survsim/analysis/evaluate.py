"""Runs a list of scenarios by one method, on one seed and one set of tables. Every balancing tool goes through here."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from survsim.analysis.curves import Curves
from survsim.analysis.differences import Difference
from survsim.analysis.measures import ALIVE, Estimate, Measure, estimate, measure_of
from survsim.engine.exact.forward import ALLOWANCE, solve_tally
from survsim.engine.record.tally import Tally
from survsim.engine.sampling.blocks import BLOCK, Progress, block_width
from survsim.engine.sampling.tasks import Task
from survsim.engine.sampling.workers import share_out
from survsim.engine.tables.cache import Tables
from survsim.errors import TooLargeError
from survsim.scenario.journey import Journey
from survsim.scenario.scenario import Scenario

METHODS = ("auto", "exact", "simulate")
PARTIES = 100_000
# What "auto" lets the solver spend on each scenario: an even part of the whole, within these bounds.
CHEAP_IN_ALL, CHEAP_LEAST, CHEAP_MOST = 200_000_000, 1_000_000, 15_000_000
_BEST = {
    "exact": "Each is under best play: the true optimum.",
    "searched": "Each is under the best tactics that a short search found, so perfect play may do better.",
}


class Meter:
    """A `progress` that also learns the total: `show(done, total)` is called before the first party and as they finish.

    The total grows if `precision` or a search needs another round. An exact answer walks no parties.
    """

    def __init__(self, show: Callable[[int, int], object]) -> None:
        self.done, self.total, self._show = 0, 0, show

    def expect(self, parties: int) -> None:
        self.total += parties
        self._show(self.done, self.total)

    def __call__(self, parties: int) -> None:
        self.done += parties
        self._show(self.done, self.total)


@dataclass(frozen=True)
class Evaluation:
    """`parties` and `seed` are None where the answers are exact."""

    scenarios: Sequence[Scenario]
    tallies: Sequence[Tally]
    pruned: Sequence[float]
    parties: int | None = None
    seed: int | None = None
    of: Measure = ALIVE
    best: str = ""  # "exact" or "searched", under best play

    @property
    def notes(self) -> list[str]:
        return [_BEST[self.best]] if self.best else []

    @property
    def method(self) -> str:
        return "exact" if self.parties is None else "simulated"

    @property
    def how(self) -> dict[Hashable, Any]:
        return {"method": self.method, "parties": self.parties, "seed": self.seed}

    @cached_property
    def curves(self) -> list[Curves]:
        pairs = zip(self.scenarios, self.tallies, strict=True)
        return [Curves(scenario.journey, tally, self.parties) for scenario, tally in pairs]

    @cached_property
    def estimates(self) -> list[Estimate]:
        return [estimate(self.of, curves) for curves in self.curves]

    @cached_property
    def differences(self) -> list[Difference]:
        """Each scenario after the first, less the first. Only for an evaluation that was `paired`."""
        return [Difference(self.curves[0], other, self.of) for other in self.curves[1:]]


@dataclass(frozen=True)
class Bench:
    """How to run things. Calls on one bench, and on copies made by `dataclasses.replace`, share its tables."""

    seed: int
    parties: int = PARTIES  # with `precision`, how many to begin with
    method: str = "auto"
    workers: int | None = None  # None is every core, for a run that proves long
    cluster: Any = None
    precision: float | None = None  # the widest half-interval allowed
    progress: Progress | None = None
    brief: bool = False  # only the values at the journey's end will be asked for
    cheap: int = CHEAP_IN_ALL  # what "auto" lets the solver spend on one call
    tables: Tables = field(default_factory=Tables)
    of: Measure = ALIVE
    most_scanned: int = 200  # values in one pass of a search; a longer range is scanned in strides

    def measuring(self, typed: str, scenarios: Sequence[Scenario]) -> "Bench":
        return replace(self, of=measure_of(typed, [scenario.journey for scenario in scenarios]))

    def evaluate(self, scenarios: Sequence[Scenario], paired: bool = False) -> Evaluation:
        """All are solved, or all are simulated. `paired` keeps what the intervals of `differences` need."""
        if self.method == "exact":
            return self._solve(scenarios, ALLOWANCE)
        if self.method == "auto":
            try:
                return self._solve(scenarios, max(CHEAP_LEAST, min(CHEAP_MOST, self.cheap // len(scenarios))))
            except TooLargeError:
                pass
        return self._simulate(scenarios, paired)

    def _journey(self, scenario: Scenario) -> Journey:
        return scenario.journey if self.of == ALIVE else replace(scenario.journey, followed=(self.of.name,))

    def _solve(self, scenarios: Sequence[Scenario], budget: int) -> Evaluation:
        # To fail early: the busiest first, and then spread over the list by the golden ratio.
        order = sorted(range(len(scenarios)), key=lambda index: (len(scenarios) - 1 - index) * 0.618034 % 1)
        order.sort(key=lambda index: -_busyness(scenarios[index].journey))
        solved = {index: solve_tally(self._journey(scenarios[index]), self.tables, budget) for index in order}
        solutions = [solved[index] for index in range(len(scenarios))]
        return Evaluation(scenarios, [one.tally for one in solutions], [one.pruned for one in solutions], of=self.of)

    def _simulate(self, scenarios: Sequence[Scenario], paired: bool) -> Evaluation:
        """Each round's size depends only on the counts so far, so it is the same for any number of workers."""
        journeys = list(map(self._journey, scenarios))
        tallies: list[Tally] = [Counter() for _ in journeys]
        done, wanted, width = 0, self.parties, max(BLOCK, *map(block_width, journeys))
        while True:
            if self.precision:
                wanted = math.ceil(wanted / width) * width
            if isinstance(self.progress, Meter):
                self.progress.expect((wanted - done) * len(journeys))
            task = Task(journeys, self.seed, done, wanted, journeys[0] if paired else None, self.brief)
            more = share_out(task, self.tables, self.workers, self.cluster, self.progress)
            for tally, added in zip(tallies, more, strict=True):
                tally.update(added)
            evaluation = Evaluation(scenarios, tallies, [0.0] * len(tallies), wanted, self.seed, self.of)
            if not self.precision or (margin := _widest_margin(evaluation, paired)) <= self.precision:
                return evaluation
            # A margin shrinks with the root of the count. Near 0 or 1 it shrinks faster, so no round leaps too far.
            done, wanted = wanted, math.ceil(wanted * min(64, 1.01 * (margin / self.precision) ** 2))


def _busyness(journey: Journey) -> int:
    return journey.size * (1 + sum(len(machine.wiring().changes) for machine in journey.links().machines))


def _widest_margin(evaluation: Evaluation, paired: bool) -> float:
    """The largest half-interval at any time, of a share alive or of a difference."""
    bands = (curves.survival(curves.times) for curves in evaluation.curves)
    margins = [float((band["high"] - band["low"]).max()) / 2 for band in bands]
    if paired:
        margins += [gap.margin for difference in evaluation.differences for gap in difference.at(difference.times)]
    if evaluation.of.is_share:
        margins += [one.margin for one in evaluation.estimates]
        margins += [difference.final.margin for difference in evaluation.differences] if paired else []
    return max(margins)
