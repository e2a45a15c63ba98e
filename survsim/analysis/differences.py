"""How one scenario differs from a base that was run on the same random streams, in figures and in words."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from survsim.analysis.curves import Curves
from survsim.analysis.intervals import gap_interval
from survsim.analysis.measures import ALIVE, Measure, about, scale_of, value_of
from survsim.engine.core.arrays import Array
from survsim.notation.time import DAY, Seconds
from survsim.scenario.journey import Journey

ROUNDING = 1e-9  # exact answers closer than this are equal


class Gap(NamedTuple):
    """A difference, and its 95% interval."""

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


def planned_length(journey: Journey) -> tuple[Fraction, int]:
    """Its miles, and the seconds of any legs that go by time. How long the miles take is up to the dice."""
    if not journey.by_distance:
        return Fraction(0), journey.end
    miles = sum((leg.miles for leg in journey.legs if leg.by_distance), Fraction(0))
    return miles, sum(leg.seconds for leg in journey.legs if not leg.by_distance)


class Difference:
    """`other` less `base`. A journey that has ended keeps its survivors, so the last figure sets end against end."""

    def __init__(self, base: Curves, other: Curves, of: Measure = ALIVE) -> None:
        self.base, self.other, self.of = base, other, of
        self.same = play_alike(base.journey, other.journey)

    @cached_property
    def times(self) -> Array:
        return np.union1d(self.base.times, self.other.times)

    def at(self, times: Array) -> list[Gap]:
        """In the share alive."""
        base, other = self.base.survival(times), self.other.survival(times)
        gap = low = high = other["alive"] - base["alive"]
        if self.base.parties and not self.same:
            square = self.other.level("gap squared", [()], times) / (self.base.size * self.other.size) ** 2
            low, high = gap_interval(gap, square, self.base.parties)
        return [Gap(*row) for row in np.column_stack([base["day"], gap, low, high]).tolist()]

    @cached_property
    def final(self) -> Gap:
        """In the measure."""
        end, parties = max(self.base.end, self.other.end), self.base.parties
        if self.of == ALIVE:
            return self.at(np.array([end]))[0]
        gap = value_of(self.of, self.other) - value_of(self.of, self.base)
        if not parties or self.same:
            return Gap(end / DAY, gap, gap, gap)
        first, second = (scale_of(self.of, curves.journey) for curves in (self.base, self.other))
        pairs = self.other.totals("score gap").items()
        square = math.fsum((other / second - base / first) ** 2 * share for (base, other), share in pairs)
        bounds = gap_interval(gap, square, parties) if self.of.is_share else about(gap, square, parties)[1:]
        return Gap(end / DAY, gap, *map(float, bounds))

    def verdict(self) -> str:
        if self.same:
            return "the same as the base"
        final, exact = self.final, self.base.parties is None
        if self.of != ALIVE:
            return self._in_the_measure(final, exact)
        if final.clear:
            return f"{_points(final)} survive{' (exact)' if exact else f', ±{_shown(final.margin, final)}'}"
        verdict = "as many survive (exact)" if exact else f"too close to call, ±{_shown(final.margin, final)} points"
        # The widest of many gaps is picked, so it must stand well clear of its own margin.
        widest = max(self.at(self.times), key=lambda gap: abs(gap.difference))
        if abs(widest.difference) > max(2.5 * widest.margin, ROUNDING):
            verdict += f", but {_points(widest)} are alive {_when(widest.day, self.base.journey)}"
        return verdict

    def _in_the_measure(self, gap: Gap, exact: bool) -> str:
        what, scale = self.of.heading[:1].lower() + self.of.heading[1:], 1 if self.of.is_share else 0.01
        gap, unit = Gap(gap.day, *(scale * one for one in gap[1:])), " points" * self.of.is_share
        how = f", ±{_shown(gap.margin, gap)}" if gap.margin else " (exact)" * exact
        if not gap.clear:
            return f"{'too close to call' if gap.margin else 'no difference'} in {what}{how}"
        return f"{what} {'up' if gap.difference > 0 else 'down'} by {_shown(abs(gap.difference), gap)}{unit}{how}"


def _when(day: float, journey: Journey) -> str:
    seconds = round(day * DAY)
    if journey.time_unit:
        return f"after {journey.time_unit.shown(seconds)}"
    return f"after {Seconds(seconds)}" if day < 1 else f"at day {day:.4g}"


def _points(gap: Gap) -> str:
    return f"{_shown(abs(gap.difference), gap)} points {'more' if gap.difference > 0 else 'fewer'}"


def _shown(share: float, gap: Gap) -> str:
    """In percentage points, with enough decimals that neither the gap nor its margin reads as 0."""
    smallest = 100 * (gap.margin or abs(gap.difference))
    return f"{100 * share:.{max(1, -math.floor(math.log10(smallest)))}f}"
