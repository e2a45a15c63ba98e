"""Finds the first of some values that meets a target, without assuming that the odds rise or fall with it."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from survsim.analysis.differences import ROUNDING
from survsim.analysis.evaluate import Bench
from survsim.analysis.measures import Measure
from survsim.analysis.subjects import Measured, Point, Subject, measured
from survsim.errors import InputError
from survsim.notation.quantities import parse_chance
from survsim.notation.text import parse_number

SCAN_PARTIES = 8_000
DOUBT = 2.0  # the scan rules a value out only by this many margins, about four standard errors
CLOSER_LOOKS, CLOSER = 4, 16  # how many close calls are run again, and with how many times the parties
MOST_CLOSER = 10_000_000


class Target(NamedTuple):
    value: float
    way: int  # 1 for at least, and -1 for at most
    is_extreme: bool  # all or none, which no interval can clear

    @classmethod
    def read(cls, typed: float | str | None, of: Measure) -> "Target":
        """Unless it says, a wanted measure is to reach it, and another to stay under it."""
        if typed is None and not of.is_share:
            raise InputError(f'{of.name} is a number, so give one, as in "at least 3" or "at most 3".')
        text = str((0.9 if of.is_wanted else 0.1) if typed is None else typed).strip().lower()
        marks = re.match(r"(at least|over|above|>=?|≥)|(at most|under|below|<=?|≤)|", text)
        assert marks
        way = 1 if marks[1] or (of.is_wanted and not marks[2]) else -1
        value = float((parse_chance if of.is_share else parse_number)(text[marks.end() :].strip()))
        return cls(value, way, (value, way) == (0, -1) or (of.is_share and (value, way) == (1, 1)))

    def surplus(self, value: float) -> float:
        """By how much a value meets it."""
        return (value - self.value) * self.way


class Trial(NamedTuple):
    """What one value achieves, with its 95% interval."""

    place: int  # among the values
    value: float
    low: float
    high: float
    parties: int | None

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2


class Search:
    """A quick scan of every value, then a full run on fresh draws for each that may meet the target, in turn."""

    def __init__(
        self, bench: Bench, subject: Subject, point_at: Callable[[int], Point], size: int, of: str | None
    ) -> None:
        self._bench, self._subject, self._point_at = bench, subject, point_at
        self._seeds = np.random.SeedSequence(bench.seed)
        self._looks = CLOSER_LOOKS
        self.close_calls: list[Trial] = []
        self.stride = math.ceil(size / bench.most_scanned)
        self.scanned, self.scan = self._scan(range(size), of)
        self.of = self.scanned.of
        self._bench = replace(bench, method="exact" if self.scan[0].parties is None else "simulate")

    def first(self, trials: Sequence[Trial], target: Target) -> Trial | None:
        """The first value that meets the target, going through a scan in this order."""
        for number, trial in enumerate(trials):
            if not misses(trial, target) and (found := self._confirmed(trial, target)):
                previous = trials[max(number - 1, 0)].place
                way = 1 if previous < found.place else -1
                skipped = range(previous + way, found.place, way)
                return (self.first(self._scan(skipped, self.of)[1], target) if len(skipped) else None) or found
        return None

    def rerun(self, trial: Trial, parties: int | None = None) -> Trial:
        """On draws that nothing has used, so that picking the value out does not flatter it."""
        if trial.parties is None:
            return trial
        seed = int(self._seeds.spawn(1)[0].generate_state(1, np.uint64)[0])
        bench = replace(self._bench, seed=seed, parties=parties or self._bench.parties)
        return self._trials(bench, [trial.place], self.of)[1][0]

    def _scan(self, places: range, of: str | Measure | None) -> tuple[Measured, list[Trial]]:
        scanned = list(dict.fromkeys([*places[:: math.ceil(len(places) / self._bench.most_scanned)], places[-1]]))
        return self._trials(
            replace(self._bench, parties=min(self._bench.parties, SCAN_PARTIES), precision=None), scanned, of
        )

    def _trials(self, bench: Bench, places: list[int], of: str | Measure | None) -> tuple[Measured, list[Trial]]:
        found = measured(bench, self._subject, list(map(self._point_at, places)), of)
        pairs = zip(places, found.estimates, strict=True)
        return found, [Trial(place, *estimate, found.how["parties"]) for place, estimate in pairs]

    def _confirmed(self, trial: Trial, target: Target) -> Trial | None:
        trial = self.rerun(trial)
        if target.is_extreme:  # it is met if nothing went wrong
            return None if misses(trial, target) else trial
        if trial.parties and self._looks and is_in_doubt(trial, target):
            self._looks -= 1
            trial = self.rerun(trial, max(trial.parties, min(CLOSER * trial.parties, MOST_CLOSER)))
        if min(map(target.surplus, (trial.low, trial.high))) >= -ROUNDING:
            return trial
        if is_in_doubt(trial, target):
            self.close_calls.append(trial)
        return None


def is_in_doubt(trial: Trial, target: Target) -> bool:
    worst, best = sorted(map(target.surplus, (trial.low, trial.high)))
    return worst < 0 <= best and not target.is_extreme


def misses(trial: Trial, target: Target) -> bool:
    """Whether the scan alone rules it out."""
    surplus, best = target.surplus(trial.value), max(map(target.surplus, (trial.low, trial.high)))
    doubt = 0 if target.is_extreme or not trial.parties else DOUBT * (best - surplus)
    return surplus + doubt < -ROUNDING
