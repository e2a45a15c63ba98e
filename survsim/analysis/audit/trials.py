"""Runs changed copies of a scenario. What a sample suggests counts only once fresh draws confirm it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from survsim.analysis.audit.findings import Changes
from survsim.analysis.curves import Curves
from survsim.analysis.evaluate import Bench
from survsim.analysis.percents import percents
from survsim.engine.journey.plan import Plan
from survsim.engine.tables.cache import Tables
from survsim.errors import InputError
from survsim.notation.time import DAY
from survsim.scenario.scenario import Scenario

MOST_PARTIES, LEAST_PARTIES = 1000, 100
CHARACTER_DAYS = 100_000  # simulated for one trial
DAYS_IN_ALL = 6000  # walked by all trials; a day costs much the same for few parties as for many
MOST_POSITIONS = 25_000  # in the tables, past which no new search begins
SOLVING = 8_000_000  # numbers that the solver may move for one batch of trials
CONFIRMING = 20  # times as many parties
SURE = 2.5  # 95% margins, which chance passes about once in a million tries


class Trial(NamedTuple):
    changes: Changes
    alive: float
    used: dict[str, float]  # by store that can run out


class Verdict(NamedTuple):
    """Two trials head to head. The second's lead is at least `least` and at most `most`."""

    first: Trial
    second: Trial
    least: float
    most: float
    method: str

    @property
    def shares(self) -> tuple[str, str]:
        return percents(self.first.alive, self.second.alive)


class Trials:
    def __init__(self, scenario: Scenario, tables: Tables, seed: int) -> None:
        journey = scenario.journey
        self.scenario = scenario
        days = journey.usual_seconds // DAY + 1
        parties = max(LEAST_PARTIES, min(MOST_PARTIES, CHARACTER_DAYS // (journey.size * days)))
        self.bench = Bench(seed, parties, cheap=SOLVING, tables=tables)
        self._left = DAYS_IN_ALL // (days * max(1, len(journey.parts) // 2))  # trials
        self.methods: set[str] = set()
        self._tables = Plan(journey, tables).tables

    def affords(self, trials: int) -> bool:
        return trials <= self._left and sum(len(table.steps.positions) for table in self._tables) < MOST_POSITIONS

    def run(self, changes: Sequence[Changes]) -> list[Trial]:
        """Those that the rules accept."""
        accepted = []
        for one in changes:
            try:
                accepted.append((one, self.scenario.set(one)))
            except InputError:
                continue
        if not accepted:
            return []
        self._left -= len(accepted)
        evaluation = self.bench.evaluate([scenario for _, scenario in accepted])
        self.methods.add(evaluation.method)
        return [_trial(one, curves) for (one, _), curves in zip(accepted, evaluation.curves, strict=True)]

    def confirm(self, first: Trial, second: Trial) -> Verdict:
        self._left -= 2
        fresh = replace(self.bench, seed=self.bench.seed + 1, parties=self.bench.parties * CONFIRMING)
        evaluation = fresh.evaluate([self.scenario.set(one.changes) for one in (first, second)], paired=True)
        gap = evaluation.differences[0].final
        doubt = SURE * gap.margin
        again = (_trial(one.changes, curves) for one, curves in zip((first, second), evaluation.curves, strict=True))
        return Verdict(next(again), next(again), gap.difference - doubt, gap.difference + doubt, evaluation.method)

    @property
    def how(self) -> str:
        sampled = (
            f"{self.bench.parties:,} parties a trial, each finding confirmed on {CONFIRMING} times as many fresh ones"
        )
        if "simulated" not in self.methods:
            return "exactly"
        return f"exactly where cheap, and otherwise by {sampled}" if "exact" in self.methods else f"by {sampled}"


def _trial(changes: Changes, curves: Curves) -> Trial:
    used = {store["store"]: float(store["used"][0]) for store in curves.stores(np.array([curves.end]))}
    return Trial(changes, curves.final()["alive"], used)
