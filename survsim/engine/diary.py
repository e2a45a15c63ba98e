"""Ledgers for a logged plan: one scores every party's luck, and one keeps all that befell a single party."""

from collections import Counter, defaultdict
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from survsim.engine.arrays import Array
from survsim.engine.codes import ARRIVED, Portion, track_value
from survsim.engine.crowd import Crowd
from survsim.engine.ledger import Ledger
from survsim.engine.outcomes import NEVER
from survsim.engine.plan import Plan
from survsim.engine.positions import Position, Trace
from survsim.engine.sample import Sample
from survsim.engine.scout import keep_watch
from survsim.engine.table import Table
from survsim.engine.turns import Turn
from survsim.engine.walk import Walk
from survsim.notation.time import DAY
from survsim.rule.base import PartyRule, Rule
from survsim.rule.columns import Column
from survsim.rule.dice import Rolled
from survsim.rule.stages import Rung, Stage
from survsim.scenario.journey import Items, Occasion


class Route(NamedTuple):
    leg: int
    scene: Items


class Befell(NamedTuple):
    occasion: Occasion
    members: list[int]


class Issue(NamedTuple):
    """A dawn's rations by store and living member, and what each store then holds."""

    portions: dict[str, dict[int, Portion]]
    left: dict[str, Fraction]


class Act(NamedTuple):
    rule: Rule
    member: int | None  # None for the party
    before: Stage
    trace: Trace
    state: Any  # as the act leaves it, and the tracks
    tracks: dict[str, int]


class Arrival(NamedTuple):
    pass


class Entry(NamedTuple):
    time: int
    day: int  # from 1; a roll that falls at dawn belongs to the day just ended
    what: Route | Befell | Issue | Act | Arrival


class _Watching(Ledger):
    """Walks one block of parties, each with a column of its own, and keeps none of the usual counts."""

    def __init__(self, plan: Plan, seed: int, parties: int) -> None:
        super().__init__(plan)
        self.seed, self.parties = seed, parties

    def walk(self) -> None:
        sample = Sample(self.plan.size, self.parties, self.seed, 0)
        sample.spread()
        keep_watch(self.plan)
        Walk(self.plan, sample, self).run()

    def whole(self, column: Array) -> Array:
        return np.broadcast_to(column, (self.plan.size, self.parties))

    def left_stages(self, table: Table, flat: Array, positions: Array, times: Array) -> None:
        pass


class Scores(_Watching):
    """How hard each party had it, and how many rolls they all made."""

    def open(self, crowd: Crowd) -> None:
        super().open(crowd)
        self.hardship = np.zeros(self.parties, np.int64)  # each member's rung, summed over the dawns
        self.days = 0  # of all parties, while under way
        self._acts: dict[Table, Counter[int]] = defaultdict(Counter)  # how often each outcome came up
        self._rolls: Counter[str] = Counter()  # by machines that have no table

    def note(self, turn: Turn, time: int, counts: dict[int, int], others: Array | None) -> None:
        self._acts[turn.table].update(counts)

    def stock(self, name: str, time: int, amounts: Array, unit: int, issued: bool = False) -> None:
        pass

    def saw(self, what: str, time: int, detail: Any, mask: Array) -> None:
        if what == "rolls":
            self._rolls.update(detail)
        elif what == "dawn":
            columns = self.crowd.columns
            self.hardship += self.whole(columns["rung"]).sum(axis=0)
            self.days += int(self.whole(self.crowd.alive() & (columns["scene"] != ARRIVED)).any(axis=0).sum())

    def survivors(self) -> Array:
        survivors: Array = self.whole(self.crowd.alive()).sum(axis=0)
        return survivors

    def ranking(self) -> Array:
        """The parties from worst off to best: by survivors, then time lived, then time spent impaired or down."""
        columns = self.crowd.columns
        died = self.whole(columns["died"])
        lived = np.where(died == NEVER, self.plan.journey.end, died).sum(axis=0, dtype=np.int64)
        hardship = self.hardship + self.whole(columns["rung"]).sum(axis=0)
        return np.lexsort((-hardship, lived, self.survivors()))

    def rolls(self) -> dict[str, int]:
        """How many rolls each machine called for, over all the parties."""
        return {
            table.rule.label: sum(counts[outcome] * _rolls_in(table.traces[outcome]) for outcome in counts)
            for table, counts in self._acts.items()
        } | self._rolls


class Diary(_Watching):
    """The same seed and number of parties give the same fates as they gave `Scores`."""

    def __init__(self, plan: Plan, seed: int, parties: int, party: int) -> None:
        super().__init__(plan, seed, parties)
        self.party = party
        self.entries: list[Entry] = []
        self.left: dict[str, Fraction] = {}
        self._day, self._arrived = 1, False

    def logs(self, flat: Array) -> Any:
        return Column(flat % self.parties == self.party, 0, 1)

    def note(self, turn: Turn, time: int, counts: dict[int, int], others: Array | None) -> None:
        table, flat, outcomes = turn.table, turn.flat, turn.outcomes
        for index in np.flatnonzero(flat % self.parties == self.party).tolist():
            outcome = int(outcomes[index])
            end = table.steps.positions[table.next[outcome]]
            tracks = {} if end.stage.rung == Rung.DEAD else self._tracks(table, end, flat[[index]])
            member = None if isinstance(table.rule, PartyRule) else int(flat[index]) // self.parties
            before = table.records[table.record[outcome]].before
            self._write(time, Act(table.rule, member, before, table.traces[outcome], end.state, tracks))

    def stock(self, name: str, time: int, amounts: Array, unit: int, issued: bool = False) -> None:
        if self._under_way():
            self.left[name] = Fraction(self._own(amounts)[0], unit)

    def saw(self, what: str, time: int, detail: Any, mask: Array) -> None:
        columns, codes = self.crowd.columns, self.plan.codes
        if what == "point" and time % DAY == 0 and time < self.plan.journey.end:
            self._day = time // DAY + 1
        elif what == "route":
            leg = min(self._own(columns["leg"])[0], len(self.plan.journey.legs) - 1)
            self._write(time, Route(leg, codes.scenes[self._own(columns["scene"])[0]]))
        elif what == "event" and any(struck := self._own(mask)):
            self._write(time, Befell(detail, np.flatnonzero(struck).tolist()))
        elif what == "dawn":
            living = np.flatnonzero(self._own(self.crowd.alive())).tolist()
            issued = {name: self._own(ids) for name, ids in columns.items() if name.startswith("portion:")}
            portions = {
                name.removeprefix("portion:"): {member: codes.portions[ids[member]] for member in living}
                for name, ids in issued.items()
            }
            self._write(time, Issue(portions, dict(self.left)))
        elif what == "arrival" and self._own(mask)[0]:
            self._write(time, Arrival())
            self._arrived = True

    def _tracks(self, table: Table, end: Position, flat: Array) -> dict[str, int]:
        """Those that the machine changes, whether its position holds them or their columns do."""
        codes = {name: self.crowd.at(f"track:{name}", flat).item() for name in table.layout.in_columns}
        in_columns = {name: track_value(name, code) for name, code in codes.items()}
        return dict(zip(table.layout.tracks, end.tracks, strict=True)) | in_columns

    def _own(self, column: Array) -> list[int]:
        values: list[int] = column[:, self.party % column.shape[1]].tolist()
        return values * (self.plan.size // len(values))

    def _under_way(self) -> bool:
        return not self._arrived and min(self._own(self.crowd.columns["rung"])) != Rung.DEAD

    def _write(self, time: int, what: Route | Befell | Issue | Act | Arrival) -> None:
        if self._under_way():
            self.entries.append(Entry(time, self._day, what))


def _rolls_in(trace: Trace) -> int:
    return sum(one.rolls for one in trace.log if isinstance(one, Rolled) and one.result is not None)


def affordable(plan: Plan, most: int, least: int) -> int:
    """How many parties to walk roll by roll: fewer as the party and the journey grow."""
    days = plan.journey.usual_seconds // DAY + 1
    return max(least, min(most, 200_000 // (plan.size * days)))
