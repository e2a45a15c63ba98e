"""What a batch does from one time to another: it wakes, acts on its clocks and changes stage, as `steps.py` has it."""

from collections.abc import Callable, Collection, Sequence
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from survsim.engine.arrays import Array
from survsim.engine.steps import MAX_WAKES, wakes_without_end
from survsim.rule.batch import ENDING, HORIZON, Batch, Player
from survsim.rule.columns import Column, highest, negated, taken, truths, whole
from survsim.rule.events import Event

STAGE, READING = "its stage", "its reading"
SEEN = " as seen"  # after a name: its value when the machine last woke


class Parts(NamedTuple):
    """Of a machine that is played on columns."""

    player: Player
    clocks: Sequence[str]
    tracks: Sequence[str]  # that it changes
    minded: Collection[str] = ()  # stores that it both senses and changes

    @property
    def sensed_tracks(self) -> list[str]:
        return [name for name in self.tracks if name in self.player.sensed]

    @property
    def watched(self) -> list[str]:
        """The values whose change wakes it."""
        return [READING, *self.sensed_tracks]

    @property
    def own(self) -> list[str]:
        """The values that are kept from one batch to the next, tracks aside. All start at 0."""
        return [*self.player.own, *self.clocks, STAGE, ENDING, *(name + SEEN for name in self.watched)]


class Bout:
    def __init__(self, parts: Parts, batch: Batch) -> None:
        self.parts, self.batch, self.values = parts, batch, batch.values
        self._start, self._stage = batch.earliest, batch.values[STAGE]
        self._moves: list[tuple[Array, ...]] = []

    def cue(self, cue: str | Event) -> None:
        if isinstance(cue, Event):
            self.parts.player.befall(self.batch, cue)
        self.values[STAGE] = self.parts.player.stage(self.batch)

    def look(self) -> None:
        """Wake if need be, and act on the first clock that is due now."""
        if self._wake(self.parts.watched):
            self.cue("restage")
        soonest = self._soonest()
        for _ in self.batch.where(soonest >= HORIZON - self._start):
            self._tick(soonest)

    def run_on(self, end: int, count_turn: Callable[[int], None]) -> None:
        """Each goes from one of their own times to the next, for as long as half of them have one before the end."""
        batch, acting = self.batch, self.batch.size
        while 2 * acting > batch.size:
            self._note_moves()
            soonest, acting = self._soonest(), 0
            for _ in batch.where(soonest >= HORIZON - end):
                times, acting = whole(soonest, 1), batch.acting
                batch.earliest = HORIZON - int(times.max())
                in_step = times.size == 1 or np.count_nonzero(times == HORIZON - batch.earliest) == acting
                batch.now = batch.earliest if in_step else HORIZON - soonest
                count_turn(batch.earliest)
                self._tick(soonest)

    def moves(self) -> list[Array]:
        """All who changed stage or did something, in order of time: who, from which stage, to which, and when."""
        self._note_moves()
        return list(map(np.concatenate, zip(*self._moves, strict=True)))

    def _soonest(self) -> Any:
        return reduce(highest, [self.values[clock] for clock in self.parts.clocks], 0) * self._is_free()

    def _is_free(self) -> Any:
        """Whether they may act again. One who has changed a store that they sense must first see it afresh."""
        return (self.values[ENDING] == 0) & negated(self.batch.changed(self.parts.minded))

    def _tick(self, soonest: Any) -> None:
        values, (player, clocks, *_) = self.values, self.parts
        due, unmatched = {}, True
        for clock in clocks:
            due[clock] = unmatched if clock == clocks[-1] else unmatched & (values[clock] == soonest)
            unmatched = clock != clocks[-1] and unmatched & negated(due[clock])
        player.tick(self.batch, due)
        if player.wakes_itself:
            self._wake(self.parts.sensed_tracks)
        else:
            values.update({name + SEEN: values[name] for name in self.parts.sensed_tracks})
        self.cue("restage")

    def _wake(self, watched: Sequence[str]) -> bool:
        """Whether anyone woke."""
        values = self.values
        for wakes in range(MAX_WAKES + 1):
            differs = reduce(or_, [values[name] != values[name + SEEN] for name in watched], False)
            woke = False
            for _ in self.batch.where(differs & self._is_free()):
                for name in watched:
                    values[name + SEEN] = values[name]
                self.parts.player.wake(self.batch)
                woke = True
            if not woke:
                return wakes > 0
        raise wakes_without_end()

    def _note_moves(self) -> None:
        batch, before, after = self.batch, self._stage, self.values[STAGE]
        moved = (before is not after and before != after) | (batch.done != ())
        members = truths(moved).nonzero()[0] if isinstance(moved, Column) else np.arange(batch.size * moved)
        if members.size:
            fields = (whole(taken(field, members), members.size) for field in (before, after, batch.now - self._start))
            self._moves.append((members, *fields))
        self._stage = after
