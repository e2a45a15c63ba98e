"""Plays a machine on columns: gathers those who act into a batch, and puts back what became of them."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from survsim.engine.arrays import Array, Lookup, both, uniform
from survsim.engine.bout import READING, SEEN, STAGE, Bout, Parts
from survsim.engine.codes import track_code, track_value
from survsim.engine.crowd import Crowd
from survsim.engine.ledger import Ledger
from survsim.engine.outcomes import NEVER
from survsim.engine.pace import Pace
from survsim.engine.positions import GONE, OutgrownError, Phase, blaming
from survsim.engine.stage_table import FINISHED, SPARED, StageTable
from survsim.engine.steps import check_track
from survsim.engine.turns import ListedTurn, Turn
from survsim.rule.base import PartyRule
from survsim.rule.batch import ENDING, HORIZON, Batch, Thrower
from survsim.rule.columns import Column, each, fits, measured, taken, whole

Apply = Callable[[Turn, str], int]  # does all that outcomes call for, given a column for what they send
NOBODY = uniform(0, bool)


class Untabled:
    def __init__(self, table: StageTable, column: str, crowd: Crowd, ledger: Ledger, pace: Pace) -> None:
        """`column` holds its positions."""
        self.table, self.column, self.crowd, self.ledger, self.pace = table, column, crowd, ledger, pace
        self.height = 1 if isinstance(table.rule, PartyRule) else crowd.size
        self.parts = Parts(table.player, table.steps.wiring.clocks, table.layout.in_columns, table.layout.minded)
        self._own = {name: f"{column} {name}" for name in self.parts.own}
        self._columns = self._own | {name: f"track:{name}" for name in self.parts.tracks} | {READING: READING}
        crowd.columns |= {name: uniform(0, np.int16) for name in self._own.values()}

    def due(self) -> int:
        soonest = max([0, *(int(self._values(clock).max()) for clock in self.parts.clocks)])
        return HORIZON - soonest if soonest else NEVER

    def clocks_as_of(self, time: int) -> dict[str, Array]:
        """Its clocks' columns, as they would be if this were hour 0."""
        clocks = {self._own[clock]: self._values(clock) for clock in self.parts.clocks}
        return {name: (values + np.int32(time)) * (values > 0) for name, values in clocks.items()}

    def stop(self, flat: Array) -> None:
        for clock in self.parts.clocks:
            if self._values(clock).size > 1 or self._values(clock).any():
                self.crowd.own(self._own[clock], self.height)[flat] = 0

    def play(self, phase: Phase, time: int, sensed: list[Array], purpose: str, depth: int, apply: Apply) -> list[str]:
        """Have them act, and return the topics touched. It is all one moment, so what they sense stays as it is."""
        crowd, topics, end = self.crowd, set[str](), time + phase.span
        readings = crowd.columns[READING] = self.table.readings(sensed)
        for clock in self.parts.clocks if readings.min() == FINISHED else ():
            crowd.columns[self._own[clock]] = self._values(clock) * (readings != FINISHED)
        who = self._waking() | self._due_by(end) if phase.looks else self._able()
        while (who := both(who, crowd.columns[READING] > SPARED)).any():
            for flat, (bout, before) in crowd.play(who, self.height, purpose, partial(self._act, phase, time)):
                with blaming(self.table.rule):
                    topics |= self._put_back(flat, bout.batch, before)
                topics.update(self._report(flat, bout, time, apply, f"sent:{depth}"))
            stirred = crowd.columns.get(f"stirred:{depth}", NOBODY)
            who = both(self._due_by(end), stirred == 0) if phase.looks else NOBODY
        del crowd.columns[READING]
        return sorted(topics)

    def _values(self, name: str) -> Array:
        return self.crowd.columns[self._columns[name]]

    def _able(self) -> Array:
        return both(self.crowd.columns[self.column] != GONE, self._values(ENDING) == 0)

    def _waking(self) -> Array:
        differ = [self._values(name) != self._values(name + SEEN) for name in self.parts.watched]
        return both(reduce(np.logical_or, differ), self._able())

    def _due_by(self, time: int) -> Array:
        due = [self._values(clock) >= HORIZON - time for clock in self.parts.clocks if self._values(clock).any()]
        return reduce(np.logical_or, due) if due else NOBODY

    def _act(self, phase: Phase, time: int, flat: Array, thrower: Thrower) -> tuple[Bout, dict[str, Any]]:
        """The bout, and the values that it began with."""
        values = {
            name: measured(track_value(name.removesuffix(SEEN), self.crowd.gathered(self._values(name), flat)))
            for name in self._columns
        }
        batch = Batch(len(flat), self.table.sensed(values[READING]) | values, time, thrower, self.ledger.logs(flat))
        bout = Bout(self.parts, batch)
        with blaming(self.table.rule):
            bout.look() if phase.looks else bout.cue(phase.cue)
            if phase.span:
                bout.run_on(time + phase.span, partial(self.pace.count, self.table.rule.label))
        return bout, values

    def _put_back(self, flat: Array, batch: Batch, before: dict[str, Any]) -> set[str]:
        """Returns the tracks that changed, of those that another machine senses."""
        columns, topics, going = self.crowd.columns, set(), batch.values[ENDING] == 0
        for name, column in self._columns.items():
            value = batch.values[name]
            if name in self._own and name not in (ENDING, STAGE):
                value = value * going  # so that those who have ended are alike
            if value is before[name] or (not isinstance(value, Column) and (value == before[name]) is True):
                continue
            if not fits(value):
                raise OutgrownError(f'"{name.removesuffix(SEEN)}" comes to more than the limit of 10¹⁸')
            array = whole(value, len(flat))
            if name in self.parts.tracks:
                check_track(name, max(int(array.min()), int(array.max()), key=abs))
                array = array.astype(np.int16, copy=False)
                if name in self.table.layout.exported and (array != whole(before[name], len(flat))).any():
                    topics.add(column)
            if array.itemsize > columns[column].itemsize:
                columns[column] = columns[column].astype(array.dtype)
            self.crowd.own(column, self.height)[flat] = track_code(name.removesuffix(SEEN), array)
        return topics

    def _report(self, flat: Array, bout: Bout, time: int, apply: Apply, sent: str) -> list[str]:
        """Make known all that they did beyond changing their own values, and return the topics that it touches."""
        columns, table, batch = self.crowd.columns, self.table, bout.batch
        self.ledger.saw("rolls", time, {table.rule.label: batch.rolls}, flat)
        for name, amounts in batch.counts.items():
            self.ledger.count(name, whole(amounts, len(flat)), flat)
        if not (moves := bout.moves()):
            return []
        members, flat = moves[0], flat.take(moves[0])
        with blaming(table.rule):
            outcomes = whole(each(table.outcome, *map(measured, moves[1:]), taken(batch.done, members)), len(flat))
        touched = apply(ListedTurn(self.crowd, table, self.height, flat, outcomes.astype(np.intp)), "sent now")
        self.crowd.own(self.column, self.height)[flat] = table.next.at(outcomes)
        if "sent now" in columns:
            joined = Lookup(lambda first, later: table.sends(table.sends[first] + table.sends[later]))
            columns[sent] = joined(columns.get(sent, uniform(0)), columns.pop("sent now"))
        return table.touched(touched)
