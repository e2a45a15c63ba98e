"""Recorders for a logged plan: one scores every party's luck, and one keeps all that befell a single party."""

from collections import Counter
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from survsim.engine.core.arrays import Array, uniform
from survsim.engine.core.codes import Portion
from survsim.engine.core.crowd import Crowd
from survsim.engine.core.setting import Setting
from survsim.engine.record.tally import Moves, Recorder
from survsim.notation.time import DAY
from survsim.rule.dice import Amount, Change, Rolled
from survsim.rule.stages import Stage
from survsim.scenario.journey import Items, Occasion


class Route(NamedTuple):
    leg: int
    scene: Items


class Pace(NamedTuple):
    speed: Fraction  # as a share of the usual


class Befell(NamedTuple):
    occasion: Occasion
    members: list[int]


class Issue(NamedTuple):
    """A dawn's rations by store and living member, and what each store then holds."""

    portions: dict[str, dict[int, Portion]]
    left: dict[str, Fraction]


class Act(NamedTuple):
    rule: str
    member: int | None  # None for the party
    log: tuple[Rolled | Change, ...] = ()
    tracks: tuple[tuple[str, int], ...] = ()  # as the act leaves them
    counts: tuple[tuple[str, Amount], ...] = ()
    delays: tuple[int, ...] = ()  # seconds lost
    stages: tuple[tuple[str, Stage, Stage], ...] = ()  # each change that it brings: the rule, before and after


class Arrival(NamedTuple):
    is_home: bool


class Decided(NamedTuple):
    """A tactic that holds today, or a turning back."""

    name: str
    members: list[int] | None = None


Happening = Route | Pace | Befell | Issue | Act | Arrival | Decided


class Entry(NamedTuple):
    time: int
    day: int  # from 1; a roll that falls at dawn belongs to the day just ended
    what: Happening


class Logger(Recorder):
    """Is told of every roll, and keeps none of the usual counts."""

    wants_all = False  # of the different rolls that are made at once, beside the example

    def watched(self) -> int | None:
        """Where in the crowd the party is whose acts are to be written down."""
        return None

    def rolled(self, rule: str, rolls: int, line: Rolled | None = None) -> None:
        """So many rolls were made, over all the parties. `line` is an example of them."""

    def write(self, what: Happening) -> None:
        pass

    def left_stages(self, label: str, stages: list[Stage], numbers: Array, flat: Array, times: Array) -> None:
        pass

    def stock(self, name: str, before: Array, after: Array, issued: bool = False) -> None:
        pass

    def moved(self, moves: Moves, others: Array | None) -> None:
        pass


class Scores(Logger):
    """How hard each party had it, and how many rolls they all made."""

    def open(self, crowd: Crowd) -> None:
        super().open(crowd)
        crowd.state.marks["hardship"] = uniform(0)  # each member's rung, summed over the dawns
        self.days = 0  # of all parties, while under way
        self.rolls: Counter[str] = Counter()
        self.checks: dict[tuple[str, Rolled], None] = {}

    def rolled(self, rule: str, rolls: int, line: Rolled | None = None) -> None:
        self.rolls[rule] += rolls
        if line and line.target is not None:
            self.checks[rule, line._replace(result=True)] = None

    def issued(self, time: int) -> None:
        state = self.crowd.state
        state.marks["hardship"] = state.marks["hardship"] + self._summed(state.rung)
        self.days += int(self.crowd.total(self.crowd.under_way()))

    def survivors(self) -> Array:
        survivors: Array = self._summed(self.crowd.alive())[0]
        return survivors

    def ranking(self, died: Array) -> Array:
        """The parties from worst off to best: by survivors, then time lived, then time spent impaired or down."""
        state = self.crowd.state
        lived = self._summed(np.minimum(died, self.setting.journey.end))
        hardship = state.marks["hardship"] + self._summed(state.rung)
        return np.lexsort((-hardship[0], lived[0], self.survivors()))

    def _summed(self, column: Array) -> Array:
        summed: Array = np.broadcast_to(column, (self.crowd.size, self.crowd.width)).sum(0, np.int64, keepdims=True)
        return summed


class Diary(Logger):
    """The same seed and number of parties give the same fates as they gave `Scores`."""

    def __init__(self, setting: Setting, seed: int, party: int) -> None:
        super().__init__(setting)
        self.seed, self.party = seed, party
        self.entries: list[Entry] = []
        self.left: dict[str, Fraction] = {}
        self._day, self._is_over = 1, False

    def open(self, crowd: Crowd) -> None:
        crowd.state.marks["watched"] = (np.arange(crowd.width) == self.party)[None]
        super().open(crowd)

    def watched(self) -> int | None:
        mask = self.crowd.state.marks["watched"]
        return None if self._is_over or not mask.any() else int(mask.argmax())

    def write(self, what: Happening) -> None:
        if self.watched() is not None:
            self.entries.append(Entry(self.own(self.crowd.state.now)[0], self._day, what))

    def moved(self, moves: Moves, others: Array | None) -> None:
        """A change of stage is told with the act that brought it."""
        if (watched := self.watched()) is None:
            return
        source, time = moves.source, self.own(self.crowd.state.now)[0]
        for index in np.flatnonzero(self.crowd.parties(moves.flat) == watched).tolist():
            member = None if source.of_party else int(moves.flat[index]) // self.crowd.width
            before, stages, _ = source.record(int(moves.records[index]))
            for _, after in stages:
                place = self._last_act(member, time)
                if place is None:
                    self.write(Act(source.label, member))
                entry = self.entries[place or -1]
                assert isinstance(entry.what, Act)
                told = entry.what._replace(stages=(*entry.what.stages, (source.label, before, after)))
                self.entries[place or -1], before = entry._replace(what=told), after

    def stock(self, name: str, before: Array, after: Array, issued: bool = False) -> None:
        if self.watched() is not None:
            self.left[name] = Fraction(self.own(after)[0], self.setting.unit(name))

    def began_point(self, time: int) -> None:
        self._is_over = self.watched() is None or not self.own(self.crowd.under_way())[0]
        if time % DAY == 0 and time < self.setting.journey.end:
            self._day = time // DAY + 1

    def issued(self, time: int) -> None:
        if self.watched() is not None and (living := np.flatnonzero(self.own(self.crowd.alive())).tolist()):
            issued = {name: self.own(ids) for name, ids in self.crowd.state.portions.items()}
            portions = self.setting.codes.portions
            by_store = {name: {member: portions[ids[member]] for member in living} for name, ids in issued.items()}
            self.write(Issue(by_store, dict(self.left)))

    def arrived(self, living: Array) -> None:
        if self.watched() is not None and self.own(living)[0]:
            self.write(Arrival(bool(self.own(self.crowd.state.turned)[0])))
            self._is_over = True

    def own(self, column: Array) -> list[int]:
        """The watched party's values, by member."""
        values: list[int] = column[:, (self.watched() or 0) % column.shape[1]].tolist()
        return values * (self.crowd.size // len(values))

    def _last_act(self, member: int | None, time: int) -> int | None:
        """This member's, among the acts that have just been written for one member after another."""
        for place in range(len(self.entries) - 1, 0, -1):
            at, _, what = self.entries[place]
            if at != time or not isinstance(what, Act) or (what.member is None) != (member is None):
                break
            if what.member == member:
                return place
        return None
