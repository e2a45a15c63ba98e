"""Plays one rule in Python for a crowd: looks up each row, draws, and applies what came of it."""

from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from operator import or_

import numpy as np

from survsim.engine.core.arrays import Array, higher, lower, narrowed, uniform
from survsim.engine.core.crowd import EVERYONE
from survsim.engine.core.polls import lowest
from survsim.engine.core.state import DEATH, NEVER, RUNG, SCENE, Slot
from survsim.engine.play.blame import blaming
from survsim.engine.play.player import Player
from survsim.engine.play.rules import Rules
from survsim.engine.tables.cache import Tables
from survsim.engine.tables.draws import Draw, MarkedDraw
from survsim.engine.tables.log import write_down
from survsim.engine.tables.positions import GONE, Phase
from survsim.engine.tables.sending import SENT, pass_on
from survsim.engine.tables.senses import sensed
from survsim.engine.tables.steps import wakes_without_end
from survsim.engine.tables.table import Table, UnfoldableError
from survsim.engine.tables.wiring import Joined, is_told_of_death, looks
from survsim.notation.names import find
from survsim.rule.events import Event

MAX_LOOKS = 200  # at a store, by one member at one moment
DRAW_WORK = 2  # for each member, in numbers moved
WAITING, AGAIN = Slot("locals", "waiting"), Slot("locals", "again")


class Machine(Player):
    def __init__(self, joined: Joined, table: Table, tables: Tables, rules: Rules) -> None:
        self.joined, self.table, self.tables, self.rules, self.label = joined, table, tables, rules, table.label
        self.crowd, self.state, self.wiring, self.layout = rules.crowd, rules.state, joined.wiring, joined.layout
        self.events = self.wiring.events
        self.height = 1 if table.of_party else self.crowd.size
        self.slot, self._wakes_on = Slot("positions", self.label), joined.footprint.watches
        self.stale = looks(self.wiring)  # what it senses has changed since it last looked
        self.morning = self._begun = self._stage_is_stale = False
        self._soonest: int | None = NEVER  # None until worked out
        self._context: Array | None = None  # each member's at the last look, if all parties had the same one

    # What it is told

    def changed(self, topics: Collection[Slot], member: int | None) -> None:
        self.stale = self.stale or not self._wakes_on.isdisjoint(topics)

    def changed_by_file(self, topics: Collection[Slot]) -> None:
        self._stage_is_stale = self._stage_is_stale or not self._wakes_on.isdisjoint(topics)

    def see_day(self, topics: Collection[Slot], is_settled: bool) -> None:
        self.changed(topics, None)

    def see_arrival(self) -> None:
        self.changed([SCENE], None)

    def restage(self) -> None:
        if "stage" in self.wiring.hooks:
            self._act(Phase("restage"), EVERYONE, "restage")

    def dawn(self) -> None:
        self.morning = "morning" in self.wiring.hooks
        if "dawn" in self.wiring.hooks:
            self._act(Phase("dawn"), EVERYONE, "dawn")
            self.crowd.tidy()

    def hear(self, events: Sequence[Event], parties: Slot, members: Slot) -> None:
        for event in (event for event in events if isinstance(event, self.wiring.events)):
            if (chosen := self.state[parties if self.table.of_party else members]).any():
                self._act(Phase(event), chosen, type(event).__name__)

    def regrouped(self) -> None:
        self._soonest = self._context = None

    def bury(self, flat: Array, times: Array) -> None:
        if self.table.of_party or not is_told_of_death(self.wiring):
            return
        stages = self.table.stage.at(self.crowd.gathered(self.state[self.slot], flat))
        self.rules.recorder.left_stages(self.label, self.table.stages.values, stages, flat, times)
        self.crowd.own(self.slot, self.height)[flat] = GONE
        self._soonest = None if self._soonest != NEVER else NEVER
        self._note_stock()

    # Looking and acting

    def is_waking(self) -> bool:
        """Whether it must look now. Most of what changes each day means nothing to most machines."""
        if self.stale and self._context is not None and not self.morning:
            context = self.table.alike_in_all_parties(self._columns(EVERYONE, None)[:-1])
            self.stale = context is None or bool((context != self._context).any())
        return self.stale or self.morning

    def judge(self) -> bool:
        """While the day is half made, nothing wakes on it."""
        stage_is_stale, self._stage_is_stale = self._stage_is_stale, False
        if not self.rules.day_is_settled:
            if stage_is_stale:
                self.restage()
            return stage_is_stale
        if not self.is_waking():
            return False
        self.run(None)
        return True

    def tick(self) -> None:
        now = self.state.now
        if self.soonest() == now.item() if now.size == 1 else (self.dues() == now).any():
            self.run(0)
            self.rules.judge()

    def run(self, span: int | None) -> bool:
        """Look, and with a `span` act on the clocks for so long. False if that cannot be played in one row."""
        judged = self.state.judged
        chosen = EVERYONE if judged.size == 1 and judged.item() else judged.view(bool)
        try:
            self._act(Phase("look" if self._begun else "first", 0, span, self.morning), chosen, "clock")
        except UnfoldableError:
            return False
        self._context = self._context if chosen is EVERYONE else None
        self.crowd.tidy()
        return True

    def _act(self, phase: Phase, chosen: Array, purpose: str) -> None:
        with self.state.frame():
            if self.layout.sensed_stores:
                self._play_in_turn(phase, chosen, purpose)
            else:
                self._play(phase._replace(lag=self._lag()), chosen, purpose, None)

    def _play_in_turn(self, phase: Phase, chosen: Array, purpose: str) -> None:
        """Members who sense a store that they change act one at a time, and each sees it afresh after each change."""
        state, stale = self.state, False
        self._catch_up()
        state[WAITING] = chosen
        for member in range(self.height):
            own, cue = state[WAITING][member % len(state[WAITING]), None], phase
            for _ in range(MAX_LOOKS):
                state[AGAIN] = uniform(0, np.int8)
                self._play(cue, own, purpose, member if self.height > 1 else None)
                stale |= self.stale
                again = state.locals.pop(AGAIN.key)
                own, cue = again[member % len(again), None] > 0, Phase("look", span=phase.span)
                if purpose != "clock" or not own.any():
                    break
            else:
                with blaming(self.label):
                    raise wakes_without_end()
            self.crowd.merge()
        self.stale, self._context = stale, None

    def _play(self, phase: Phase, chosen: Array, purpose: str, member: int | None) -> None:
        """Move each member on by one row, or just one member."""
        crowd, table, rules = self.crowd, self.table, self.rules
        columns, context = self._columns(chosen, member), None
        if purpose == "clock" and not phase.morning and member is None:
            context = table.alike_in_all_parties(columns[:-1]) if self.stale else self._context
        touched, wait = 0, None
        for draw in self._draws(phase, columns, purpose, member):
            drawn, wait = draw.drawn, draw.soonest()
            if drawn:
                draw = draw.suited()
                touched |= self._apply(draw)
            if draw.member is None and not table.still:
                self.state[self.slot] = narrowed(draw.positions())
            elif not table.still:
                crowd.own(self.slot, self.height).reshape(self.height, -1)[draw.member] = draw.positions()[0]
        self._context = context
        if self.wiring.clocks:
            seen = self.state.seen[self.label] = narrowed(
                higher(self.state.seen[self.label], self.state.now + (phase.span or 0))
            )
            self._soonest = None if wait is None or seen.size > 1 else min(seen.item() + wait, NEVER)
        if purpose == "clock":
            self.stale, self._begun, self.morning = False, True, False
        elif self._wakes_on:
            self.stale = True
        self._note_stock()
        if topics := table.touched(touched):
            if phase.span is not None or not phase.looks:
                rules.last_act = (None, self.label)
            rules.changed(topics)
        if SENT.key in self.state.locals:
            pass_on(rules, table)

    def _columns(self, chosen: Array, member: int | None) -> list[Array]:
        party, members = (
            [sensed(self.rules, self.tables, source, self.layout) for source in sources]
            for sources in (self.layout.party_sources, self.layout.member_sources)
        )
        members += [chosen, self.state[self.slot]]
        return self.table.columns(
            party, members if member is None else [one[member % len(one), None] for one in members]
        )

    def _draws(self, phase: Phase, columns: list[Array], purpose: str, member: int | None) -> Iterator[Draw]:
        crowd, table, height = self.crowd, self.table, self.height if member is None else 1
        with blaming(self.label):
            self.rules.spend_on_act(DRAW_WORK * height * crowd.width)
        bits = crowd.bits(self.rules.stream(f"{self.label} {purpose}"))
        is_certain = (
            all(one.shape[1] == 1 for one in columns) and table.rows.certain(table.look_up(phase, columns)) is not None
        )
        if bits and member is None and not is_certain:
            crowd.spread()
            if height * crowd.width % 2 == 0:
                shortcut, varying = table.shortcut(phase, columns, height * crowd.width)
                if shortcut and (marks := shortcut.draw(varying, (height, crowd.width), bits.again())) is not None:
                    yield MarkedDraw(crowd, table, shortcut, marks)
                    return
        for one, cells in crowd.draw(table.rows, table.look_up(phase, columns), height, bits):
            yield Draw(crowd, table, self.height, one if member is None else member, cells)

    def _apply(self, draw: Draw) -> int:
        """Do all that the eventful outcomes call for, and return the topics that they touch."""
        table, rules, state = self.table, self.rules, self.state
        touched = reduce(or_, [table.touches[outcome] for outcome in draw.drawn])
        topics = table.touched(touched)
        others = rules.rungs_beside(self, draw.applied_to) if not table.of_party and draw.changes_stages else None
        if rules.logger:
            write_down(rules.logger, draw)
        if len(table.records) > 1:
            rules.recorder.moved(draw, others)
        for name, shifts in table.shift.items():
            if Slot("tracks", name) in topics:
                draw.add(Slot("tracks", name), shifts)
        if others is not None:
            draw.set_rungs(others)
        elif DEATH in topics or RUNG in topics:
            draw.add(RUNG, table.fall)
        if DEATH in topics and (rules.recorder.times_deaths or len(rules.players) > 1):
            rules.bury(self, *draw.deaths())
        for name in table.store_changes:
            if Slot("stores", name) in topics:
                self._change_store(name, draw)
        if any(table.senses_anew[outcome] for outcome in draw.drawn):
            draw.add(AGAIN, table.senses_anew)
        if any(table.sent[outcome] for outcome in draw.drawn):
            state.locals.setdefault(SENT.key, uniform(0))
            draw.add(SENT, table.sent)
        return touched

    def _change_store(self, name: str, draw: Draw) -> None:
        crowd, changes, store = self.crowd, self.table.store_changes[name], self.rules.setting.stores.get(name)
        if name in self.state.provided and any(changes.provides[outcome] for outcome in draw.drawn):
            crowd.own(Slot("provided", name), 1)[crowd.parties(draw.flat)[changes.provides.at(draw.outcomes)]] = True
        if store and changes.is_a_sum:
            after = draw.pooled(Slot("stores", name), changes.steps[0][0])
            self.rules.set_store(name, after.clip(0, store.most, out=after))
        elif store:
            self.rules.set_store(
                name, changes.applied(store, self.state.stores[name], crowd.width, draw.flat, draw.outcomes)
            )

    def _note_stock(self) -> None:
        if keeps := self.wiring.keeps:
            self.rules.set_store(keeps, self.table.kept(self.state[self.slot], self.crowd.size))
            self.rules.changed([Slot("stores", keeps)])

    # Its clocks

    def _lag(self) -> int:
        """The time since its positions held, where that is the same for all. Otherwise they are brought up to now."""
        if not self.wiring.clocks or self.soonest() == NEVER:
            return 0
        seen, now = self.state.seen[self.label], self.state.now
        if seen.size == now.size == 1:
            return max(0, int(now.item() - seen.item()))
        self._catch_up()
        return 0

    def _catch_up(self) -> None:
        state = self.state
        if self.wiring.clocks:
            seen = higher(state.seen[self.label], state.now)
            if (lag := seen - state.seen[self.label]).any():
                state[self.slot] = self.table.passed(state[self.slot], lag)
            state.seen[self.label] = narrowed(seen)

    def dues(self) -> Array:
        if not self.wiring.clocks or self._soonest == NEVER:
            return uniform(NEVER)
        waits, seen = lowest(self.table.wait.at(self.state[self.slot])), self.state.seen[self.label]
        dues: Array = seen + waits.clip(0, NEVER - seen.item()) if seen.size == 1 else seen + lower(waits, NEVER - seen)
        return dues

    def soonest(self) -> int:
        if self._soonest is None:
            self._soonest = int(self.dues().min())
        return self._soonest

    def set_back(self, seconds: Array) -> None:
        self._catch_up()
        if self.wiring.clocks:
            self.state.seen[self.label] = narrowed(self.state.seen[self.label] - seconds)
            self._soonest = None

    # Its stages and tracks

    def rungs(self, flat: Array | None) -> Array | None:
        if self.table.of_party or len(self.table.stages) == 1:
            return None
        positions = self.state[self.slot]
        return self.table.rung.at(positions if flat is None else self.crowd.gathered(positions, flat))

    def own_track(self, name: str) -> Array | None:
        return self.table.track(name).at(self.state[self.slot]) if name in self.layout.tracks else None

    def endings(self) -> Iterator[tuple[str | None, bool, Array]]:
        positions, ended = self.state[self.slot], self.table.steps.ended
        yield None, False, positions == GONE
        for name in dict.fromkeys(ended.values()):
            yield name, self.table.of_party, np.isin(positions, [index for index in ended if ended[index] == name])

    def at_stage(self, name: str) -> Iterator[Array]:
        if find(name, self.joined.rule.named_stages()):
            is_named = np.array([bool(find(name, [stage.name])) for stage in self.table.stages.values])
            yield is_named.take(self.table.stage.array).take(self.state[self.slot], mode="wrap")
