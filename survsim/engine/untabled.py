"""Plays a machine on columns: gathers those who act into a batch, and puts back what became of them."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from survsim.engine.arrays import Array, Lookup, both, uniform
from survsim.engine.bout import READING, STAGE, Bout, seen
from survsim.engine.codes import track_code, track_value
from survsim.engine.crowd import Crowd
from survsim.engine.ledger import Ledger
from survsim.engine.outcomes import NEVER
from survsim.engine.pace import Pace
from survsim.engine.positions import GONE, Phase, blaming
from survsim.engine.stage_table import ARRIVED, SPARED, StageTable
from survsim.engine.steps import check_track
from survsim.engine.turns import ListedTurn, Turn
from survsim.errors import InputError
from survsim.rule.base import PartyRule
from survsim.rule.batch import ENDING, HORIZON, Batch, Thrower
from survsim.rule.columns import LARGEST, Column, is_numeric, measured, whole

Apply = Callable[[Turn], int]  # does all that the outcomes call for, and returns the topics that they touch


class Untabled:
    def __init__(self, table: StageTable, column: str, crowd: Crowd, ledger: Ledger, pace: Pace) -> None:
        """`column` holds its positions."""
        self.table, self.column, self.crowd, self.ledger, self.pace = table, column, crowd, ledger, pace
        self.height = 1 if isinstance(table.rule, PartyRule) else crowd.size
        self._tracks, self._clocks = table.layout.in_columns, table.steps.wiring.clocks
        self._watches = [READING, *(name for name in self._tracks if name in table.player.sensed)]
        own = (*table.player.own, *self._clocks, STAGE, ENDING, *map(seen, self._watches))
        self._own = {name: f"{column} {name}" for name in own}
        self.crowd.columns |= {name: uniform(0, np.int16) for name in self._own.values()}
        self._columns = self._own | {name: f"track:{name}" for name in self._tracks} | {READING: READING}

    def due(self) -> int:
        soonest = max([0, *(int(self._column(clock).max()) for clock in self._clocks)])
        return HORIZON - soonest if soonest else NEVER

    def as_of(self, time: int) -> dict[str, Array]:
        """Its clocks, as the time that is left on them."""
        return {self._own[one]: (self._column(one) + np.int32(time)) * (self._column(one) > 0) for one in self._clocks}

    def stop(self, flat: Array) -> None:
        for clock in self._clocks:
            if self._column(clock).shape != (1, 1) or self._column(clock).any():
                self.crowd.own(self._own[clock], self.height)[flat] = 0

    def play(self, phase: Phase, time: int, sensed: list[Array], purpose: str, depth: int, apply: Apply) -> list[str]:
        """Have them act, and return the topics touched. It is all one moment, so what they sense stays as it is."""
        crowd, topics, end = self.crowd, set[str](), time + phase.span
        readings = crowd.columns[READING] = self.table.readings(sensed)
        if readings.min() == ARRIVED:
            crowd.columns |= {self._own[clock]: self._column(clock) * (readings != ARRIVED) for clock in self._clocks}
        looks = phase.cue in ("first", "look")
        who = self._waking() | self._due_by(end) if looks else self._able()
        while (who := both(who, crowd.columns[READING] > SPARED)).any():
            act = partial(self._act, phase, time)
            for flat, (bout, before) in crowd.play(who, self.height, purpose, act):
                with blaming(self.table.rule):
                    topics |= self._put_back(flat, bout.batch, before, time)
                    members, outcomes = bout.outcomes()
                topics |= self._apply(flat.take(members), outcomes, apply, f"sent:{depth}")
            stirred = crowd.columns.get(f"stirred:{depth}", uniform(0))
            who = both(self._due_by(end), stirred == 0) if looks else uniform(0, bool)
        del crowd.columns[READING]
        return sorted(topics)

    def _column(self, name: str) -> Array:
        return self.crowd.columns[self._columns[name]]

    def _able(self) -> Array:
        return both(self.crowd.columns[self.column] != GONE, self._column(ENDING) == 0)

    def _waking(self) -> Array:
        differ = [self._column(name) != self._column(seen(name)) for name in self._watches]
        return both(reduce(np.logical_or, differ), self._able())

    def _due_by(self, time: int) -> Array:
        due = [self._column(clock) >= HORIZON - time for clock in self._clocks if self._column(clock).any()]
        return reduce(np.logical_or, due) if due else uniform(0, bool)

    def _act(self, phase: Phase, time: int, flat: Array, thrower: Thrower) -> tuple[Bout, dict[str, Any]]:
        values = {
            name: measured(track_value(name.removesuffix(seen("")), self.crowd.gathered(self._column(name), flat)))
            for name in self._columns
        }
        logged = self.ledger.logs(flat)
        batch = Batch(len(flat), self.table.sensed(values[READING]) | values, time, thrower, logged)
        bout = Bout(self.table, batch, self._watches, self.pace)
        with blaming(self.table.rule):
            bout.run(time + phase.span) if phase.cue in ("first", "look") else bout.cue(phase.cue)
        return bout, values

    def _put_back(self, flat: Array, batch: Batch, before: dict[str, Any], time: int) -> set[str]:
        crowd, ledger, topics = self.crowd, self.ledger, set()
        going = batch.values[ENDING] == 0
        for name, column in self._columns.items():
            value = batch.values[name]
            if name in self._own and name not in (ENDING, STAGE):
                value = value * going  # so that those who have ended are alike
            if value is before[name] or (value == before[name]) is True:
                continue
            if not is_numeric(value) or (not isinstance(value, Column) and value >= LARGEST):
                raise InputError(f'"{name}" comes to more than the limit of {LARGEST - 1:,}')
            array = whole(value, len(flat))
            if name in self._tracks:
                check_track(name, max(int(array.min()), int(array.max()), key=abs))
                array = array.astype(np.int16, copy=False)
                is_news = name in self.table.layout.exported and (array != whole(before[name], len(flat))).any()
                topics |= {column} if is_news else set()
            if array.itemsize > crowd.columns[column].itemsize:
                crowd.columns[column] = crowd.columns[column].astype(array.dtype)
            crowd.own(column, self.height)[flat] = track_code(name.removesuffix(seen("")), array)
        for name, amounts in batch.counts.items():
            ledger.count(name, whole(amounts, len(flat)), flat)
        ledger.saw("rolls", time, (self.table.rule.label, batch.rolls), flat)
        return topics

    def _apply(self, flat: Array, outcomes: Array, apply: Apply, sent: str) -> set[str]:
        if not flat.size:
            return set()
        columns, table = self.crowd.columns, self.table
        turn = ListedTurn(self.crowd, table, self.height, flat, outcomes)
        touched = apply(turn)
        self.crowd.own(self.column, self.height)[flat] = table.next.at(outcomes)
        if "sent now" in columns:
            joined = Lookup(lambda first, later: table.sends(table.sends[first] + table.sends[later]))
            columns[sent] = joined(columns.get(sent, uniform(0)), columns.pop("sent now"))
        return set(table.touched(touched))
