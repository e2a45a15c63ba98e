"""Runs changed copies of a scenario. What a sample suggests counts only once fresh draws confirm it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from survsim.analysis.audit.findings import Changes, Evidence
from survsim.analysis.curves import Curves
from survsim.analysis.evaluate import Bench, Evaluation
from survsim.analysis.percents import percent, percents
from survsim.engine.exact.forward import solve_tally
from survsim.engine.journey.plan import Plan
from survsim.engine.tables.cache import Tables
from survsim.errors import InputError, TooLargeError
from survsim.notation.time import DAY
from survsim.scenario.scenario import Scenario

MOST_PARTIES, LEAST_PARTIES = 500, 100
CHARACTER_DAYS = 50_000  # simulated for one trial
DAYS_IN_ALL = 6000  # walked by all trials; a day costs much the same for few parties as for many
MOST_POSITIONS = 15_000  # that trials add to the tables, past which no new search begins
SOLVING = 200_000  # numbers that the solver may move for one trial
CONFIRMING = 20  # times as many parties
SURE = 2.5  # 95% margins, which chance passes about once in a million tries


class AuditRun(NamedTuple):
    """`survsim run` with these changes gives these very curves."""

    changes: Changes
    curves: Curves
    seed: int | None

    @property
    def alive(self) -> float:
        return self.curves.final()["alive"]

    @property
    def arrived(self) -> float:
        return self.curves.final_outcomes()["arrived"]

    @property
    def share(self) -> str:
        return percent(self.alive)

    @property
    def method(self) -> str:
        return "exact" if self.seed is None else "simulated"

    def evidence(self, figures: dict[str, float] | None = None) -> Evidence:
        how = ["--exact"] if self.seed is None else ["--parties", str(self.curves.parties), "--seed", str(self.seed)]
        return Evidence("run", self.changes, how, {"summary.alive": self.alive} | (figures or {}))


class Verdict(NamedTuple):
    """Two trials head to head. The second's lead is at least `least` and at most `most`."""

    first: AuditRun
    second: AuditRun
    least: float
    most: float

    @property
    def shares(self) -> tuple[str, str]:
        if self.first.alive == self.second.alive:
            return self.first.share, self.second.share
        return percents(self.first.alive, self.second.alive)

    @property
    def gap(self) -> float:
        return abs(self.second.alive - self.first.alive)

    @property
    def method(self) -> str:
        return self.first.method

    @property
    def evidence(self) -> list[Evidence]:
        return [self.first.evidence(), self.second.evidence()]


class Trials:
    def __init__(self, scenario: Scenario, tables: Tables, seed: int) -> None:
        journey = scenario.journey
        self.scenario, self.tables = scenario, tables
        days = journey.usual_seconds // DAY + 1
        parties = max(LEAST_PARTIES, min(MOST_PARTIES, CHARACTER_DAYS // (journey.size * days)))
        self.bench = Bench(seed, parties, "simulate", tables=tables)
        self.fresh = replace(self.bench, seed=seed + 1, parties=parties * CONFIRMING)
        self._left = DAYS_IN_ALL // (days * max(1, len(journey.parts) // 2))  # trials
        self.methods: set[str] = set()
        self._tables = Plan(journey, tables).tables
        self._added = 0  # positions
        self._refusals = 2  # by the solver, before it is asked no more
        self._done: dict[str, AuditRun | None] = {}

    @cached_property
    def base(self) -> AuditRun:
        return self.run([{}])[0]

    def affords(self, trials: int) -> bool:
        return trials <= self._left and self._added < MOST_POSITIONS

    def _positions(self) -> int:
        return sum(len(table.steps.positions) for table in self._tables)

    def accepts(self, changes: Changes) -> Scenario | None:
        try:
            return self.scenario.set(changes)
        except InputError:
            return None

    def run(self, changes: Sequence[Changes]) -> list[AuditRun]:
        """Those that the rules accept."""
        for one in (one for one in changes if repr(one) not in self._done):
            scenario, before = self.accepts(one), self._positions()
            self._done[repr(one)] = self._evaluate([one], [scenario], self.bench)[1][0] if scenario else None
            self._added += self._positions() - before
        return [trial for one in changes if (trial := self._done[repr(one)])]

    def confirm(self, first: Changes, second: Changes) -> Verdict:
        both = [first, second]
        evaluation, (one, other) = self._evaluate(both, list(map(self.scenario.set, both)), self.fresh)
        gap = evaluation.differences[0].final
        return Verdict(one, other, gap.difference - SURE * gap.margin, gap.difference + SURE * gap.margin)

    def show(self, changes: Changes) -> AuditRun:
        """For a figure that a finding quotes, and that settles nothing."""
        bench = replace(self.fresh, parties=self.bench.parties * 2)
        return self._evaluate([changes], [self.scenario.set(changes)], bench)[1][0]

    def _evaluate(
        self, changes: Sequence[Changes], scenarios: Sequence[Scenario], bench: Bench
    ) -> tuple[Evaluation, list[AuditRun]]:
        self._left -= len(scenarios)
        evaluation = self._solved(scenarios) or bench.evaluate(scenarios, paired=len(scenarios) > 1)
        self.methods.add(evaluation.method)
        return evaluation, [AuditRun(*pair, evaluation.seed) for pair in zip(changes, evaluation.curves, strict=True)]

    def _solved(self, scenarios: Sequence[Scenario]) -> Evaluation | None:
        if not self._refusals:
            return None
        try:
            solved = [solve_tally(scenario.journey, self.tables, SOLVING) for scenario in scenarios]
        except TooLargeError:
            self._refusals -= 1
            return None
        return Evaluation(scenarios, [one.tally for one in solved], [one.pruned for one in solved])

    @property
    def how(self) -> str:
        sampled = f"{self.bench.parties:,} parties, and any finding was checked on {self.fresh.parties:,} fresh ones"
        if "simulated" not in self.methods:
            return "Each was worked out exactly."
        return f"Each was {'worked out exactly, or else ' * ('exact' in self.methods)}played by {sampled}."
