"""A graph of states that is estimated from sampled parties, where the true one is too large."""

from collections.abc import Sequence

import numpy as np

from survsim.analysis.best.plans import Steps, picks
from survsim.engine.core.arrays import Array
from survsim.engine.exact.backward import Graph, Night
from survsim.engine.sampling.exploring import Policy, Visits

VISITS = 12  # for each way to choose, that make a state of their own
STICKING = 0.35  # the chance that a party with no tactics picks as it did yesterday
STRAYING = 1.5  # days of a journey on which one with tactics picks at random


def exploring(steps: Steps | None, shape: Sequence[int], days: int, seed: int) -> Policy:
    random, ways = np.random.default_rng(seed), int(np.prod(shape))

    def policy(features: Array, last: Array) -> Array:
        anything, luck = random.integers(ways, size=len(last), dtype=np.int32), random.random(len(last))
        if steps is None:
            return np.where((luck < STICKING) & (last >= 0), last, anything)
        return np.where(luck < min(0.4, STRAYING * 2 / days), anything, picks(steps, features, shape))

    return policy


def estimated(runs: Sequence[Sequence[Visits]], cuts: list[list[float]], ways: int, scale: float) -> Graph:
    """Parties that look alike at one dawn are taken to be in one state."""
    nights, features, earned, first = [], [], [np.zeros(1)], 0
    origins, tried = [np.zeros(1, np.intp)] * len(runs), np.array([sum(len(run[0].picks) for run in runs)])
    base = 0  # the first origin of the dawn before
    worst = min(0.0, *((visits.earned * scale).min() for run in runs for visits in run))
    for day in range(max(map(len, runs))):
        going = [number for number, run in enumerate(runs) if day < len(run)]
        dawn = [runs[number][day] for number in going]
        seen = np.hstack([visits.features for visits in dawn])
        states = _states(np.concatenate([visits.marks for visits in dawn]), seen, cuts, VISITS * ways)
        size, counts = states.max() + 1, np.bincount(states)
        before = np.concatenate(
            [origins[number].take(visits.before) for number, visits in zip(going, dawn, strict=True)]
        )
        edges, times = np.unique(before.astype(np.int64) * size + states, return_counts=True)
        sources = (edges // size).astype(np.intp)
        nights.append(Night(base + sources, (edges % size).astype(np.intp), times / tried.take(sources)))
        features.append(np.array([np.bincount(states, row) / counts for row in seen]))
        own = states * ways + np.concatenate([visits.picks for visits in dawn])
        tried = np.bincount(own, minlength=size * ways)
        amounts = np.bincount(own, np.concatenate([visits.earned for visits in dawn]), size * ways)
        earned.append(np.where(tried > 0, scale * amounts / tried.clip(1), worst))
        for number, part in zip(going, np.split(own, np.cumsum([len(one.picks) for one in dawn])), strict=False):
            origins[number] = part
        base, first = 1 + first * ways, first + size
    return Graph(nights, features, np.concatenate(earned), ways)


def _states(marks: Array, features: Array, cuts: list[list[float]], enough: int) -> Array:
    """One that is met often enough stands for itself. The rest go by their looks."""
    _, states, counts = np.unique(marks, return_inverse=True, return_counts=True)
    rare, states = np.flatnonzero((counts < enough).take(states)), ((counts >= enough).cumsum() - 1).take(states)
    if rare.size:
        states[rare] = np.count_nonzero(counts >= enough) + _by_looks(features.take(rare, axis=1), cuts, 2 * enough)
    return np.asarray(states)


def _by_looks(features: Array, cuts: list[list[float]], enough: int) -> Array:
    """Each feature in turn parts a state, wherever that leaves enough parties on each side. It does so by halves."""
    states = np.zeros(features.shape[1], np.intp)
    varied = [(row, own) for row, own in zip(features, cuts, strict=True) if row.min() < row.max()]
    bins = [np.searchsorted(own, row + 1e-6, "right") for row, own in varied]
    bins = [(np.bincount(row) > 0).cumsum().take(row) - 1 for row in bins]
    depths = [int(row.max()).bit_length() for row in bins]
    for level in range(1, max(depths, default=0) + 1):
        for row, depth in zip(bins, depths, strict=True):
            if level <= depth:
                halves = 2 * states + (row >> (depth - level) & 1)
                counts = np.bincount(halves, minlength=2 * states.max() + 2).reshape(-1, 2)
                is_parted = counts.min(axis=1) >= enough
                numbers = np.column_stack([np.ones(len(counts), int), is_parted]).cumsum() - 1
                states = numbers.take(halves)
    return states
