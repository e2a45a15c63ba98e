"""Searches the moments that one machine can reach on an unchanging day, many at a time, to find a limit early."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from survsim.engine.arrays import Array, distinct, hashed
from survsim.engine.bout import READING, Bout, Parts
from survsim.engine.throwers import every_way
from survsim.rule.batch import ENDING, HORIZON, Batch, Thrower
from survsim.rule.columns import fits, highest, measured, taken, whole
from survsim.rule.events import Event

MOST_FALLS = 150_000  # followed at once
OVER = 0  # the number that stands for every ending


class Census:
    """Moments are numbered as they are met, and searched in that order. A state is a moment but for its clocks."""

    def __init__(
        self, parts: Parts, sensed: Mapping[str, Any], tracks: Mapping[str, int], events: Sequence[Event]
    ) -> None:
        """The `events` befall at the start."""
        start = dict.fromkeys(parts.own, 0) | dict(tracks) | {READING: 1}
        self._parts, self._sensed, self._events, self._names = parts, sensed, events, list(start)
        self._waiting = np.array([*start.values()], np.int64)[:, None]
        self._of_state = [*parts.player.own, ENDING]
        self._numbers: dict[int | str, int] = {"over": OVER, "start": 1}  # by hash
        self._moves: list[tuple[Array, Array, Array]] = []  # from, to, and chance
        self.states: set[int] = set()
        self.searched = self.moves = 0

    def search_on(self) -> bool:
        """Search some more. False if there are none, or if they are beyond it."""
        count, parts = self._waiting.shape[1], self._parts
        while True:
            if not count:
                return False
            try:
                parents, chances, (values, counts) = every_way(count, self._act, _within_bounds)
                break
            except _TooMany as many:
                count = count * MOST_FALLS // many.args[0]
        if not all(map(fits, (*values.values(), *counts.values()))):
            return False
        wait = HORIZON - reduce(highest, [values[clock] for clock in parts.clocks], 0)
        values |= {clock: (values[clock] + wait) * (values[clock] > 0) for clock in parts.clocks}
        marks = _hashed(values, [*self._of_state, *parts.clocks, *parts.sensed_tracks], len(parents))
        keys, firsts, places = np.unique(marks, return_index=True, return_inverse=True)
        goes_on, known = whole(taken(values[ENDING], firsts), len(firsts)) == 0, len(self._numbers)
        numbers = np.full(len(keys), OVER)
        numbers[goes_on] = [self._numbers.setdefault(key, len(self._numbers)) for key in keys[goes_on].tolist()]
        firsts = firsts[numbers >= known]
        new = {name: taken(value, firsts) for name, value in values.items()}
        pairs, merged = np.unique(places * count + parents, return_inverse=True)
        self._moves.append((pairs % count + self.searched + 1, numbers[pairs // count], np.bincount(merged, chances)))
        apart = {**counts, **{name: values[name] for name in parts.tracks}, "pair": measured(merged)}
        moves = _hashed(apart, list(apart), len(parents))  # those that count different amounts are different moves
        self._waiting = np.hstack([self._waiting[:, count:], [whole(value, len(firsts)) for value in new.values()]])
        self.states.update(_hashed(new, self._of_state, len(firsts)).tolist())
        self.searched, self.moves = self.searched + count, self.moves + len(distinct(moves))
        return True

    def goes_further(self, chance: float, steps: int) -> bool:
        """Whether so many steps come to a moment that is not yet searched, with at least this chance."""
        moves = list(map(np.concatenate, zip(*self._moves, strict=True)))
        sources, targets, chances = (column.take(moves[0].argsort()) for column in moves)
        at: Array = np.zeros(len(self._numbers))
        at[1], beyond = 1, 0.0
        for _ in range(steps):
            likely = np.flatnonzero(at[1:] > chance / 1e6) + 1
            if beyond >= chance or not likely.size:
                break
            near = slice(*sources.searchsorted([likely[0], likely[-1] + 1]))
            at = np.bincount(targets[near], at.take(sources[near]) * chances[near], len(at))
            beyond += at[self.searched + 1 :].sum()
        return beyond >= chance

    def _act(self, moments: Array, thrower: Thrower) -> tuple[dict[str, Any], dict[str, Any]]:
        """The values that follow from each of these moments that wait, and what is counted on the way."""
        waiting = self._waiting[:, : moments[-1] + 1]
        values = {name: taken(measured(row), moments) for name, row in zip(self._names, waiting, strict=True)}
        bout = Bout(self._parts, Batch(len(moments), {**self._sensed, **values}, 0, thrower))
        for event in () if self.searched else self._events:
            for _ in bout.batch.where(bout.values[ENDING] == 0):
                bout.cue(event)
        bout.look()
        return {name: bout.values[name] for name in self._names}, bout.batch.counts


class _TooMany(Exception):
    pass


def _within_bounds(falls: int) -> None:
    if falls > MOST_FALLS:
        raise _TooMany(falls)


def _hashed(values: Mapping[str, Any], names: Sequence[str], size: int) -> Array:
    return np.broadcast_to(hashed([whole(values[name], 1) for name in names]), size)
