"""How one scenario differs from a base that was run on the same random streams, in figures and in words."""

import math
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from survsim.analysis.curves import Curves
from survsim.analysis.intervals import gap_interval
from survsim.engine.core.arrays import Array
from survsim.scenario.journey import Journey

ROUNDING = 1e-9  # exact answers closer than this are equal


class Gap(NamedTuple):
    """The difference in the share alive, and its 95% interval."""

    day: float
    difference: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2

    @property
    def clear(self) -> bool:
        return self.low > ROUNDING or self.high < -ROUNDING


def play_alike(one: Journey, other: Journey) -> bool:
    return replace(one, name=other.name, notes=other.notes) == other


class Difference:
    """`other` less `base`. A journey that has ended keeps its survivors, so the last figure sets end against end."""

    def __init__(self, base: Curves, other: Curves) -> None:
        self.base, self.other = base, other
        self.same = play_alike(base.journey, other.journey)

    @cached_property
    def times(self) -> Array:
        return np.union1d(self.base.times, self.other.times)

    def at(self, times: Array) -> list[Gap]:
        base, other = self.base.survival(times), self.other.survival(times)
        gap = low = high = other["alive"] - base["alive"]
        if self.base.parties and not self.same:
            square = self.other.level("gap squared", [()], times) / (self.base.size * self.other.size) ** 2
            low, high = gap_interval(gap, square, self.base.parties)
        return [Gap(*row) for row in np.column_stack([base["day"], gap, low, high]).tolist()]

    @cached_property
    def final(self) -> Gap:
        return self.at(np.array([max(self.base.end, self.other.end)]))[0]

    def verdict(self) -> str:
        if self.same:
            return "the same as the base"
        final, exact = self.final, self.base.parties is None
        if final.clear:
            return f"{_points(final)} survive{' (exact)' if exact else f', ±{_shown(final.margin, final)}'}"
        verdict = "as many survive (exact)" if exact else f"too close to call, ±{_shown(final.margin, final)} points"
        # The widest of many gaps is picked, so it must stand well clear of its own margin.
        widest = max(self.at(self.times), key=lambda gap: abs(gap.difference))
        if abs(widest.difference) > max(2.5 * widest.margin, ROUNDING):
            verdict += f", but {_points(widest)} are alive at day {widest.day:.4g}"
        return verdict


def _points(gap: Gap) -> str:
    return f"{_shown(abs(gap.difference), gap)} points {'more' if gap.difference > 0 else 'fewer'}"


def _shown(share: float, gap: Gap) -> str:
    """In percentage points, with enough decimals that neither the gap nor its margin reads as 0."""
    smallest = 100 * (gap.margin or abs(gap.difference))
    return f"{100 * share:.{max(1, -math.floor(math.log10(smallest)))}f}"
