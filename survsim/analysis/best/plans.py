"""A few tactics that come near the best play on a graph of states."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from survsim.analysis.best.boxes import Box, Boxes, inside
from survsim.analysis.best.choices import MOST_PRINTED
from survsim.engine.core.arrays import Array
from survsim.engine.exact.backward import Graph

KEEP = -1  # in place of a value: as the tactics before it have it
NEGLIGIBLE = 0.002  # of what skill is worth
MOST_ROWS = 2500  # that a box is fitted to
EDGES_A_FIT = 600_000  # valuing tactics on a graph of so many takes as long as fitting a box
TRIED = 2  # of the things that a new tactic could set


class Step(NamedTuple):
    """One tactic. The first of a plan always holds, and sets every key."""

    box: Box
    sets: tuple[int, ...]  # by key, the place of its value


Steps = tuple[Step, ...]


def fixed(way: int, shape: Sequence[int]) -> Steps:
    return (Step((), tuple(map(int, np.unravel_index(way, shape)))),)


def picks(steps: Steps, features: Array, shape: Sequence[int]) -> Array:
    """The way that they choose in each state."""
    places = np.zeros((len(shape), features.shape[1]), np.intp)
    for box, sets in steps:
        holds = inside(box, features)
        for key, place in enumerate(sets):
            if place != KEEP:
                places[key, holds] = place
    return np.asarray(np.ravel_multi_index(tuple(places), shape))


class Planner:
    """First it copies the best play where that matters most, and then it mends one tactic at a time."""

    def __init__(self, graph: Graph, shape: Sequence[int], cuts: list[list[float]], fits: float) -> None:
        """`fits` is how much it may do, counted in boxes fitted."""
        self._graph, self._shape, self._boxes, self._fits = graph, shape, Boxes(graph.features, cuts), fits
        self.best, self._ideal = graph.worth()
        self._ideal_reach = graph.reached(self._ideal.argmax(axis=1))
        self.values: dict[Steps, float] = {}
        self.fixed = sorted((fixed(way, shape) for way in range(graph.choices)), key=self.value, reverse=True)
        self._slack = max(1e-9, NEGLIGIBLE * (self.best - self.value(self.fixed[0])))
        one_key = (
            tuple(place if key == own else KEEP for key in range(len(shape)))
            for own, size in enumerate(shape)
            for place in range(size)
        )
        self._settings = list(dict.fromkeys([*one_key, *product(*map(range, shape))]))

    def value(self, steps: Steps) -> float:
        if steps not in self.values:
            self._fits -= self._graph.edges / EDGES_A_FIT
            self.values[steps] = self._graph.worth(self._picks(steps))[0]
        return self.values[steps]

    def plans(self, starts: Sequence[Steps] = ()) -> list[Steps]:
        """Best first. Of those that are all but as good, the shorter."""
        found = [self.fixed[0]]
        usual = fixed(int(np.bincount(self._ideal.argmax(axis=1), self._ideal_reach).argmax()), self._shape)
        for start in dict.fromkeys([*starts, usual, *self.fixed]):
            if self._fits <= 0 or self._is_done(max(found, key=self.value)):
                break
            found.append(
                pruned(self._mended(start if start in starts else self._copied(start)), self.value, self._slack)
            )
        return sorted(dict.fromkeys(found), key=lambda steps: self._slack * len(steps) - self.value(steps))

    def _picks(self, steps: Steps) -> Array:
        return picks(steps, self._graph.features, self._shape)

    def _is_done(self, steps: Steps) -> bool:
        return self.value(steps) >= self.best - self._slack

    def _copied(self, steps: Steps) -> Steps:
        """The states that count are those of the best play, and more and more those that the tactics lead to."""
        best, weights = steps, self._ideal_reach
        for _ in range(2 * MOST_PRINTED):
            if self._is_done(best):
                break
            if len(steps) == MOST_PRINTED:
                steps = max(_without_one(steps), key=lambda fewer: self._agreement(fewer, weights))
            steps = next(self._longer(steps, self._ideal, weights), steps)
            best, weights = (
                max(best, steps, key=self.value),
                0.6 * weights + 0.4 * self._graph.reached(self._picks(steps)),
            )
            weights = weights + 0.2 * self._ideal_reach
        return best

    def _agreement(self, steps: Steps, weights: Array) -> float:
        return float(weights @ self._ideal[np.arange(self._graph.size), self._picks(steps)])

    def _mended(self, steps: Steps) -> Steps:
        while self._fits > 0 and not self._is_done(steps):
            enough = self.value(steps) + self._slack / 4
            if not (better := next((one for one in self._neighbours(steps) if self.value(one) > enough), None)):
                break
            steps = better
        return steps

    def _neighbours(self, steps: Steps) -> Iterator[Steps]:
        """With one tactic added, or in place of one. What matters least is replaced first."""
        fewer = sorted(_without_one(steps), key=self.value, reverse=True)
        for base in [steps] * (len(steps) < MOST_PRINTED) + fewer:
            policy = self._picks(base)
            reached = self._graph.reached(policy)
            for worth, weights in (self._graph.worth(policy)[1], reached), (self._ideal, reached + self._ideal_reach):
                for *old, new in self._longer(base, worth, weights):
                    orders = ((*old[:place], new, *old[place:]) for place in range(len(old), 0, -1))
                    yield max(orders, key=self.value)

    def _longer(self, steps: Steps, worth: Array, weights: Array) -> Iterator[Steps]:
        """With the tactics added that gain most, by this worth of each choice in each state."""
        policy, states = self._picks(steps), np.arange(self._graph.size)
        ways = np.arange(self._graph.choices)
        gains = {}
        for sets in self._settings:
            old = np.unravel_index(ways, self._shape)
            new = tuple(
                own if place == KEEP else np.full_like(own, place) for own, place in zip(old, sets, strict=True)
            )
            gains[sets] = weights * (
                worth[states, np.ravel_multi_index(new, self._shape).take(policy)] - worth[states, policy]
            )
        hopeful = sorted(gains, key=lambda sets: -round(gains[sets].clip(0).sum(), 12))[: TRIED * len(self._shape) + 1]
        hopeful = [sets for sets in hopeful if gains[sets].max() > 1e-12 and self._fits > 0]
        self._fits -= len(hopeful)
        boxes = sorted(((*self._boxes.best(gains[sets], MOST_ROWS), sets) for sets in hopeful), key=lambda one: -one[0])
        return ((*steps, Step(box, sets)) for gain, box, sets in boxes if gain > 1e-12)


def pruned(steps: Steps, value: Callable[[Steps], float], slack: float, bounds_too: bool = True) -> Steps:
    """Without the tactics and the bounds that add less than `slack` between them."""
    least = value(steps) - slack
    while simpler := next((one for one in _simpler(steps, bounds_too) if value(one) >= least), None):
        steps = simpler
    return steps


def _without_one(steps: Steps) -> list[Steps]:
    return [steps[:place] + steps[place + 1 :] for place in range(1, len(steps))]


def _simpler(steps: Steps, bounds_too: bool) -> Iterator[Steps]:
    for place, (box, sets) in enumerate(steps):
        if place == 1 or (place and not box):  # it may as well always hold, and so belong in the first
            first = tuple(old if new == KEEP else new for old, new in zip(steps[0].sets, sets, strict=True))
            yield (Step((), first), *steps[place + 1 :])
            yield (Step((), first), *steps[1:place], *steps[place + 1 :])
    yield from _without_one(steps)[::-1]
    for place, step in enumerate(steps):
        for key in (key for key, own in enumerate(step.sets) if place and own != KEEP):
            if {earlier.sets[key] for earlier in steps[:place]} <= {step.sets[key], KEEP}:  # it is so already
                sets = (*step.sets[:key], KEEP, *step.sets[key + 1 :])
                yield (*steps[:place], *[step._replace(sets=sets)] * (max(sets) != KEEP), *steps[place + 1 :])
    for place, step in enumerate(steps) if bounds_too else ():
        for bound in step.box if len(step.box) > 1 else ():
            box = tuple(other for other in step.box if other != bound)
            yield (*steps[:place], step._replace(box=box), *steps[place + 1 :])
