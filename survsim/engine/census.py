"""Counts the moments that one machine can reach on an unchanging day, many at a time, to find a limit early."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from survsim.engine.arrays import Array, hashed, spread_out
from survsim.engine.bout import READING, Bout, Parts
from survsim.engine.throwers import EveryWay, Fork
from survsim.rule.batch import ENDING, HORIZON, Batch
from survsim.rule.columns import is_numeric, measured, taken, whole
from survsim.rule.events import Event

MOST_FALLS = 200_000  # followed at once, at a guess from the last round


class Count(NamedTuple):
    """After one round of the search."""

    searched: int  # moments
    moves: int  # from those
    states: int  # met so far, which are moments but for their clocks
    beyond: float  # the chance of coming to a moment that is not yet searched is at least this


def census(
    parts: Parts, sensed: Mapping[str, Any], tracks: Mapping[str, int], events: Sequence[Event]
) -> Iterator[Count]:
    """Searches nearest first, for as long as it is asked to. The `events` befall at the start."""
    start = dict.fromkeys(parts.own, 0) | dict(tracks) | {READING: 1}
    names, waiting, chances = list(start), np.array([*start.values()], np.int64)[:, None], np.ones(1)
    is_clock = np.isin(names, parts.clocks)
    is_state = np.isin(names, [*parts.player.own, ENDING])
    matters = is_clock | is_state | np.isin(names, parts.sensed_tracks)
    met: set[int] = set()
    states: set[int] = set()
    searched, moves, most = 0, 0, 1

    def act(bout: Bout) -> None:
        for event in () if searched else events:
            for _ in bout.batch.where(bout.values[ENDING] == 0):
                bout.cue(event)
        bout.look()

    while chances.size:
        parents, shares, after = _every_fall(parts, sensed, dict(zip(names, waiting[:, :most], strict=True)), act)
        if not all(is_numeric(after[name]) for name in names):
            return
        ends = np.stack([whole(after[name], len(parents)) for name in names], dtype=np.int64)
        clocks = ends[is_clock]
        ends[is_clock] = (clocks + HORIZON - clocks.max(axis=0, initial=0)) * (clocks > 0)  # on to the next that is due
        keys, firsts, places = np.unique(hashed(list(ends[matters])), return_index=True, return_inverse=True)
        is_new = np.array([key not in met for key in keys.tolist()]) & (ends[names.index(ENDING), firsts] == 0)
        new = ends[:, firsts[is_new]]
        met.update(keys[is_new].tolist())
        states.update(hashed(list(new[is_state])).tolist())
        acted = min(most, len(chances))
        searched, moves = searched + acted, moves + len(np.unique(places * acted + parents))
        waiting = np.hstack([waiting[:, acted:], new])
        chances = np.append(chances[acted:], np.bincount(places, shares * chances.take(parents))[is_new])
        most = (
            max(1, min(8 * acted, MOST_FALLS * acted // len(parents)))
            if len(parents) > 8 * acted
            else MOST_FALLS // 100
        )
        yield Count(searched, moves, len(states), float(chances.sum()))


def _every_fall(
    parts: Parts, sensed: Mapping[str, Any], moments: Mapping[str, Array], act: Callable[[Bout], None]
) -> tuple[Array, Array, Mapping[str, Any]]:
    """For each way that the dice can fall: the moment that it is from, its chance, and the values that it leaves."""
    parents = np.arange(len(moments[READING]))
    shares, fallen = np.ones(len(parents)), list[Array]()
    values = {name: measured(array) for name, array in moments.items()}
    while True:
        own = {name: taken(value, parents) for name, value in values.items()}
        batch = Batch(len(parents), {**sensed, **own}, 0, EveryWay(fallen, len(parents)))
        try:
            act(Bout(parts, batch))
        except Fork as fork:
            split, entries = spread_out(fork.firsts, fork.lengths)
            parents, shares = parents.take(split), shares.take(split) * fork.chances.take(entries)
            fallen = [*(roll.take(split) for roll in fallen), fork.falls.take(entries)]
        else:
            return parents, shares, batch.values
