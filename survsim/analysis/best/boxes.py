"""Finds the few thresholds on features that take in the most gain."""

import math
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from survsim.engine.core.arrays import Array

MOST_CUTS = 40  # on one feature
MOST_FEATURES = 3  # in one box
WORTH_A_TEST = 1.02  # times the gain without it


class Bound(NamedTuple):
    feature: int
    least: float
    below: float


Box = tuple[Bound, ...]


def inside(box: Box, features: Array) -> Array:
    holds = np.ones(features.shape[1], bool)
    for feature, least, below in box:
        holds &= (features[feature] >= least - 1e-6) & (features[feature] < below - 1e-6)
    return holds


def cuts_between(values: Array) -> list[float]:
    """Round numbers that part the values, or as many as are wanted of them."""
    distinct = np.unique(values.astype(float).round(5))
    gaps = list(pairwise(distinct.tolist()))
    if len(gaps) <= MOST_CUTS:
        return [_roundest(*gap) for gap in gaps]
    marks = np.unique(np.quantile(values, np.linspace(0, 1, MOST_CUTS + 1), method="nearest").astype(float).round(5))
    return [_roundest(*gap) for gap in pairwise(marks.tolist())]


def _roundest(low: float, high: float) -> float:
    """Above `low`, and up to `high`."""
    steps = (size * 10.0**power for power in range(0, -6, -1) for size in (1, 0.5, 0.25))
    return next((cut for step in steps if (cut := round(math.floor(high / step + 1e-9) * step, 9)) > low), high)


class Boxes:
    """States that no threshold can tell apart count as one."""

    def __init__(self, features: Array, cuts: list[list[float]]) -> None:
        bins = np.array([np.searchsorted(own, row + 1e-6, "right") for own, row in zip(cuts, features, strict=True)])
        self._cuts = [[-math.inf, *own, math.inf] for own in cuts]
        _, firsts = np.unique(bins, axis=0, return_index=True)
        self._useful = [feature for feature in sorted(firsts) if bins[feature].min() < bins[feature].max()]
        self._bins, self._rows = np.unique(bins.astype(np.int16), axis=1, return_inverse=True)

    def best(self, gains: Array, most_rows: int) -> tuple[float, Box]:
        """`gains` is by state. Only the rows that matter most are looked at."""
        gains = np.bincount(self._rows.reshape(-1), gains)
        rows = np.flatnonzero(gains)
        if len(rows) > most_rows:
            rows = rows[np.argsort(-abs(gains[rows]), kind="stable")[:most_rows]]  # ties fall alike on any machine
        bins, gains = self._bins[:, rows], gains[rows]
        pairs = [self._corner(bins, gains, *pair) for pair in combinations(self._useful, 2)]
        gain, ranges = max(pairs, key=lambda found: found[0], default=(gains.sum(), {}))
        for feature in [*ranges, *self._useful, *self._useful]:
            others = {other: ends for other, ends in ranges.items() if other != feature}
            if len(others) < MOST_FEATURES:
                gain, ranges = self._along(bins, gains, feature, others, gain, ranges)
        box = (Bound(one, self._cuts[one][low], self._cuts[one][high]) for one, (low, high) in sorted(ranges.items()))
        return float(gain), tuple(box)

    def _corner(self, bins: Array, gains: Array, one: int, other: int) -> tuple[float, dict[int, tuple[int, int]]]:
        """The best with one threshold on each of two features."""
        tall, wide = len(self._cuts[one]), len(self._cuts[other])
        cells = (bins[one].astype(np.intp) + 1) * wide + bins[other] + 1
        under = np.bincount(cells, gains, tall * wide).reshape(tall, wide).cumsum(0).cumsum(1)
        over = under[-1] - under
        corners = np.array([under, under[:, -1:] - under, over, over[:, -1:] - over])
        corner, row, column = map(int, np.unravel_index(corners.argmax(), corners.shape))
        ranges = {
            one: (row, tall - 1) if corner & 2 else (0, row),
            other: (column, wide - 1) if corner & 1 else (0, column),
        }
        return corners[corner, row, column], ranges

    def _along(
        self,
        bins: Array,
        gains: Array,
        feature: int,
        others: dict[int, tuple[int, int]],
        gain: float,
        ranges: dict[int, tuple[int, int]],
    ) -> tuple[float, dict[int, tuple[int, int]]]:
        """The best range on one feature, with the others as they are. It is left open where that does as well."""
        for other, (low, high) in others.items():
            gains = gains * ((bins[other] >= low) & (bins[other] < high))
        last = len(self._cuts[feature]) - 1
        under = np.bincount(bins[feature] + 1, gains, last + 1).cumsum()
        ends = np.arange(last + 1)
        tests = (ends > 0)[:, None].astype(int) + (ends < last)
        within = np.triu(under - under[:, None])
        low, high = map(int, np.unravel_index((within / WORTH_A_TEST**tests).argmax(), within.shape))
        if within[low, high] <= 0:
            return gain, ranges
        return within[low, high], others | ({feature: (low, high)} if tests[low, high] else {})
