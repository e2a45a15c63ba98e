"""One machine's table: for each position and situation, a row of outcomes. Rows are built as they are reached."""

from collections import Counter
from collections.abc import Hashable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from survsim.engine.core.arrays import Array, narrowed
from survsim.engine.core.budget import Budget
from survsim.engine.core.codes import ARRIVED, Codes
from survsim.engine.core.kernel import Rows
from survsim.engine.core.lookup import Lookup, Numbered, Packing
from survsim.engine.play.blame import blaming
from survsim.engine.tables.outcomes import Outcomes
from survsim.engine.tables.positions import Front, Phase, Situation
from survsim.engine.tables.shortcut import Shortcut
from survsim.engine.tables.views import of_character, of_party, track_value
from survsim.engine.tables.wiring import Layout, Source
from survsim.rule.base import Rule
from survsim.rule.stages import Rung
from survsim.rule.views import Day, Party, Who

MAX_SHORTCUTS = 32  # for one table; each may take 4 MB
WORTH_A_SHORTCUT = 120_000  # draws of one kind, counting those made so far
MAX_ALIKE = 8  # rows that start alike, kept to be compared
_UNFOLDABLE = -1
ROW_COST, ENTRY_COST = (5000, 3000), (500, 300)  # in numbers moved, and in bytes


class UnfoldableError(Exception):
    """A row's span must be played tick by tick."""


class Context(NamedTuple):
    situation: Situation | None  # None where the machine does not act: the dead, and those that an event spares
    shared: tuple[tuple[int, int], ...] = ()  # the values of tracks that others change too
    arrived: bool = False


class Table(Outcomes):
    def __init__(self, rule: Rule, layout: Layout, codes: Codes, budget: Budget) -> None:
        super().__init__(rule, layout, codes, budget)
        self.rows = Rows()
        self.still = True  # no row has left its position
        self._contexts: Numbered[Context] = Numbered()
        self._situations: dict[Hashable, Situation] = {}
        self._party_ids: Numbered[tuple[int, ...]] = Numbered()
        self._party_view = Lookup(lambda *ids: self._party_ids(ids))
        self._context = Lookup(self._build_context)
        self._alike: dict[Hashable, list[tuple[list[tuple[tuple[int, ...], Any]], int]]] = {}
        self._lookups: dict[Phase, Lookup] = {}
        self.passed = Lookup(self._passed)  # positions, after so many seconds in which no clock comes due
        self._shortcuts: dict[tuple[Phase, tuple[int | None, ...]], Shortcut] = {}
        self._draws: Counter[Hashable] = Counter()

    def start(self, who: Who | Party) -> int:
        with blaming(self.label):
            position = self.steps.start(who, tuple(who._values.get(name, 0) for name in self.layout.tracks))
            self._describe_positions()
        return position

    def columns(self, party: list[Array], members: list[Array]) -> list[Array]:
        """What a row is looked up by. `members` ends with whom the phase is for, and their positions."""
        return [self._party_view(*party) if len(party) > 1 else party[0], *members]

    def _passed(self, position: int, seconds: int) -> int:
        with blaming(self.label):
            later = self.steps.passed(position, seconds)
            self._describe_positions()
        return later

    def alike_in_all_parties(self, columns: list[Array]) -> Array | None:
        """Each member's context, if it is the same in every party. Tried only where that is quick to tell."""
        wide = [index for index, column in enumerate(columns) if column.shape[1] > 1]
        if any(len(columns[index]) > 1 for index in wide):
            return None
        if not wide:
            return self._context(*columns)
        if narrowed(self._context(*(column[:, :32] for column in columns))).shape[1] > 1:
            return None
        varying = [columns[index] for index in wide]
        packing = Packing([0] * len(wide)).holding(varying)
        few = {}
        if packing.total <= 16:  # then only the combinations that are present need be looked up
            present = np.bincount(packing.pack(varying)[0]).nonzero()[0]
            few = {index: np.array([ids]) for index, ids in zip(wide, packing.unpack(present), strict=True)}
        contexts = narrowed(self._context(*(few.get(index, column) for index, column in enumerate(columns))))
        return contexts if contexts.shape[1] == 1 else None

    def look_up(self, phase: Phase, columns: list[Array]) -> Array:
        """The row for each member of each party."""
        rows = self._rows_of(phase)(self._context(*columns[:-1]), columns[-1])
        if phase.span and rows.min() == _UNFOLDABLE:
            raise UnfoldableError
        return rows

    def shortcut(self, phase: Phase, columns: list[Array], draws: int) -> tuple[Shortcut | None, list[Array]]:
        """A quicker way to draw, and the columns that it takes."""
        fixed = tuple([int(column.item()) if column.size == 1 else None for column in columns])
        varying = [column for column in columns if column.size > 1]
        shortcut = self._shortcuts.get((phase, fixed))
        self._draws[phase, fixed] += draws
        if shortcut is None and self._draws[phase, fixed] >= WORTH_A_SHORTCUT and len(self._shortcuts) < MAX_SHORTCUTS:
            shortcut = Shortcut(self.rows, partial(self._row_of, phase, fixed), len(varying))
            self._shortcuts[phase, fixed] = shortcut
        return shortcut, varying

    def _row_of(self, phase: Phase, fixed: tuple[int | None, ...], *varying: int) -> int:
        rest = iter(varying)
        *ids, position = (next(rest) if value is None else value for value in fixed)
        if (row := self._rows_of(phase).one(self._context.one(*ids), position)) == _UNFOLDABLE:
            raise UnfoldableError
        return row

    def _rows_of(self, phase: Phase) -> Lookup:
        rows = self._lookups.get(phase)
        if rows is None:
            rows = self._lookups[phase] = Lookup(partial(self._build_row, phase))
        return rows

    def _build_context(self, party: int, *members: int) -> int:
        layout = self.layout
        several = len(layout.party_sources) > 1
        ids = dict(zip(layout.party_sources, self._party_ids[party] if several else [party], strict=True))
        *members, chosen = members  # type: ignore[assignment]
        own = dict(zip(layout.member_sources, members, strict=True))
        is_wiped_out = ids.get(Source("wiped")) or (self.of_party and ids.get(Source("living")) == 0)
        if ids[Source("scene")] == ARRIVED or is_wiped_out:
            return self._contexts(Context(None, arrived=True))
        if not chosen or own.get(Source("rung")) == Rung.DEAD:
            return self._contexts(Context(None))
        codes, unchanging = ids | own, dict.fromkeys(layout.unchanging, 0)
        everyone = unchanging | {"size": layout.size} | of_party(self.codes, ids, layout)
        who, issued = of_character(self.codes, own, layout)
        values, day = everyone if self.of_party else unchanging | who, Day(everyone | issued, layout.hidden)
        staged = {
            source.name: track_value(source, code, layout) for source, code in own.items() if source.kind == "staged"
        }

        def sense(tracks: tuple[int, ...]) -> Any:
            now = values | dict(zip(layout.tracks, tracks, strict=True))
            now |= {name: now.get(name, 0) + added for name, added in staged.items()}
            return self.steps.rule.sense((Party if self.of_party else Who)(now, layout.hidden), day)

        shared = tuple(
            (index, track_value(source, codes.pop(source), layout))
            for index, name in enumerate(layout.tracks)
            if (source := Source("track", name)) in codes
        )
        situation = Situation(sense)
        with blaming(self.label):
            key = tuple(codes.values()) if layout.senses_own_tracks else situation.reading((0,) * len(layout.tracks))
        return self._contexts(Context(self._situations.setdefault(key, situation), shared))

    def _build_row(self, phase: Phase, context_id: int, start: int) -> int:
        steps, (situation, shared, arrived) = self.steps, self._contexts.values[context_id]
        with blaming(self.label):
            index = steps.passed(start, phase.lag)
            position = steps.positions.values[index]
            if arrived and steps.waits[index] is not None:
                index = steps.number(position._replace(timers=(), over=True))
            if situation is None or position.over:
                return self._add_row(phase, start, index, {(index, 0): 1.0})
            if shared:
                tracks = tuple((dict(enumerate(position.tracks)) | dict(shared)).values())
                index = steps.number(position._replace(tracks=tracks))
            # Many situations read alike at every value of the tracks that a row passes through, and then share it.
            reading = situation.reading(steps.positions.values[index].tracks)
            alike = self._alike.setdefault((phase, start, index, reading), [])
            for readings, row in alike:
                if all(situation.reading(tracks) == read for tracks, read in readings):
                    return row
            situation.sensed = set()
            front = steps.row(index, situation, phase)
            row = _UNFOLDABLE if front is None else self._add_row(phase, start, index, front)
            if len(alike) < MAX_ALIKE:
                alike.append(([(tracks, situation.reading(tracks)) for tracks in situation.sensed], row))
            return row

    def _add_row(self, phase: Phase, start: int, index: int, front: Front) -> int:
        self._describe_positions()
        before = self.steps.positions.values[index]
        ends = sorted(front, key=self._order) if len(front) > 1 else list(front)
        cells = tuple([self._cell(before, *end) for end in ends])
        if phase.span and any(cell < 0 and not self._can_fold(~cell) for cell in cells):
            return _UNFOLDABLE
        self.still = self.still and all(end == start for end, _ in ends)
        self.steps.spend(ROW_COST)
        self.steps.spend(ENTRY_COST, len(cells))
        return self.rows.add(cells, tuple([front[end] for end in ends]))

    def _order(self, end: tuple[int, int]) -> tuple[Any, ...]:
        """Better outcomes first, so that the same random number means much the same in every row."""
        trace = self.steps.traces[end[1]]
        return self.steps.order[end[0]], [-at for at, _ in reversed(trace.stages)], trace.stores

    def _can_fold(self, outcome: int) -> bool:
        trace = self.traces[outcome]
        return not (trace.stores or trace.sent) and self.layout.watched.isdisjoint(self.touched(self.touches[outcome]))
