"""What a batch does from one time to another: it wakes, acts on its clocks and changes stage, as `steps.py` has it."""

from collections.abc import Collection, Sequence
from functools import reduce
from operator import or_
from typing import Any

import numpy as np

from survsim.engine.arrays import Array
from survsim.engine.pace import Pace
from survsim.engine.stage_table import StageTable
from survsim.engine.steps import MAX_WAKES, wakes_without_end
from survsim.rule.batch import ENDING, HORIZON, Batch
from survsim.rule.columns import Column, each, highest, measured, negated, taken, truths, whole
from survsim.rule.events import Event

STAGE, READING = "its stage", "its reading"


def seen(name: str) -> str:
    """Where a value is kept as it stood when the machine last woke."""
    return f"{name} as seen"


class Bout:
    """Its batch has also the values `STAGE` and `READING`, and what was last `seen` of each that it `watches`."""

    def __init__(self, table: StageTable, batch: Batch, watches: Sequence[str], pace: Pace) -> None:
        self.table, self.batch, self.values = table, batch, batch.values
        self._watches, self._pace = watches, pace
        self._start, self._stage = batch.earliest, batch.values[STAGE]
        self._moves: list[tuple[Array, ...]] = []  # who, from which stage, to which, and when

    def cue(self, cue: str | Event) -> None:
        if isinstance(cue, Event):
            self.table.player.befall(self.batch, cue)
        self.values[STAGE] = self.table.player.stage(self.batch)

    def run(self, end: int) -> None:
        """Look, and act on a clock if one is due. Given time to fill, go on for as long as half of them act."""
        batch, values, clocks = self.batch, self.values, self.table.steps.wiring.clocks
        if self._wake(self._watches):
            self.cue("restage")
        while clocks:
            if end > self._start:
                self._note_moves()
            soonest = reduce(highest, [values[clock] for clock in clocks]) * self._is_free()
            acting = 0
            for _ in batch.where(soonest >= HORIZON - end):
                acting = batch.acting
                if end > self._start:
                    self._move_on(soonest)
                self._tick(clocks, soonest)
            if end == self._start or 2 * acting <= batch.size:
                return

    def outcomes(self) -> tuple[Array, Array]:
        """The members to whom something happened, and each outcome, in order of time."""
        self._note_moves()
        if not self._moves:
            return np.empty(0, np.intp), np.empty(0, np.intp)
        members, *fields = map(np.concatenate, zip(*self._moves, strict=True))
        outcomes = each(self.table.outcome, *map(measured, fields), taken(self.batch.done, members))
        return members, whole(outcomes, len(members)).astype(np.intp)

    def _move_on(self, soonest: Any) -> None:
        """Each goes to the time at which they next act."""
        batch, times = self.batch, whole(soonest, 1)
        batch.earliest = HORIZON - int(times.max())
        in_step = times.size == 1 or np.count_nonzero(times == HORIZON - batch.earliest) == batch.acting
        batch.now = batch.earliest if in_step else HORIZON - soonest
        self._pace.count(self.table.rule.label, batch.earliest)

    def _tick(self, clocks: Collection[str], soonest: Any) -> None:
        batch, values = self.batch, self.values
        due, unmatched = {}, True
        for clock in clocks:
            due[clock] = unmatched & (values[clock] == soonest)
            unmatched = unmatched & negated(due[clock])
        self.table.player.tick(batch, due)
        if self.table.player.wakes_itself:
            self._wake(self._watches[1:])
        else:
            values.update({seen(name): values[name] for name in self._watches[1:]})
        self.cue("restage")

    def _is_free(self) -> Any:
        """Whether they may act again. One who has changed a store that they sense must first see it afresh."""
        return (self.values[ENDING] == 0) & negated(self.batch.changed(self.table.layout.minded))

    def _wake(self, watches: Sequence[str]) -> bool:
        """Whether anyone woke."""
        values = self.values
        for wakes in range(MAX_WAKES + 1):
            differs = reduce(or_, [values[name] != values[seen(name)] for name in watches], False)
            woke = False
            for _ in self.batch.where(differs & self._is_free()):
                for name in watches:
                    values[seen(name)] = values[name]
                self.table.player.wake(self.batch)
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
