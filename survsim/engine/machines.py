"""Plays the machines for a crowd: looks up each row, draws, and applies what came of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np

from survsim.engine.arrays import Array, both, narrowed, uniform
from survsim.engine.codes import MILLIONTHS
from survsim.engine.crowd import Crowd
from survsim.engine.facts import fact
from survsim.engine.ledger import Ledger
from survsim.engine.outcomes import NEVER, STORE_ORDER
from survsim.engine.pace import Pace
from survsim.engine.plan import Plan
from survsim.engine.positions import GONE, Phase, blaming
from survsim.engine.relay import pass_on
from survsim.engine.stage_table import StageTable
from survsim.engine.steps import wakes_without_end
from survsim.engine.stores import Stores
from survsim.engine.table import Few, Query, Table, UnfoldableError
from survsim.engine.turns import Turn
from survsim.engine.untabled import Untabled
from survsim.engine.wiring import Joined, is_told_of_death, looks
from survsim.rule.base import PartyRule
from survsim.rule.events import Event

EVERYONE = uniform(1, bool)
MAX_STIRS = 200  # changes to a store by one member at one moment


@dataclass(eq=False)
class Machine:
    """One machine, and where it has got to in this walk."""

    joined: Joined
    table: Table
    label: str
    column: str
    of_party: bool
    seen: int = 0  # the time at which its positions hold
    due: int | None = NEVER  # when its next clock acts in any party; None until worked out
    stale: bool = False  # what it senses has changed since it last looked
    begun: bool = False
    morning: bool = False
    context: Array | None = None  # each member's at the last look, if all parties had the same and nothing befell since
    untabled: Untabled | None = None

    @property
    def is_settled(self) -> bool:
        """Whether only its clocks can make it act."""
        return not (self.stale or self.morning or self.joined.layout.minded)


class Machines:
    def __init__(self, plan: Plan, crowd: Crowd, ledger: Ledger, stores: Stores) -> None:
        self.plan, self.crowd, self.ledger, self.stores = plan, crowd, ledger, stores
        self.pace = Pace(plan)
        self.all = [
            Machine(joined, table, joined.rule.label, f"at:{joined.rule.label}", isinstance(joined.rule, PartyRule))
            for joined, table in zip(plan.machines, plan.tables, strict=True)
        ]
        for machine in self.all:
            machine.stale = looks(machine.joined.wiring)
            if isinstance(machine.table, StageTable):
                machine.untabled = Untabled(machine.table, machine.column, crowd, ledger, self.pace)
        self._told_of_death = [one for one in self.all if not one.of_party and is_told_of_death(one.joined.wiring)]
        self.depth = 0  # of events that set each other off

    def due(self, machine: Machine) -> int:
        if machine.due is None and machine.untabled:
            machine.due = machine.untabled.due()
        elif machine.due is None:
            wait = int(machine.table.wait.at(self.crowd.columns[machine.column]).min())
            machine.due = min(machine.seen + wait, NEVER)
        return machine.due

    def changed(self, topics: Iterable[str]) -> None:
        for machine in self.all:
            machine.stale = machine.stale or not machine.joined.wakes_on.isdisjoint(topics)

    def waking(self) -> list[Machine]:
        """Those that must look now. Most of what changes each day means nothing to most machines."""
        for machine in self.all:
            if machine.stale and machine.context is not None and not machine.morning:
                columns = self._query(machine, Phase("look"), EVERYONE).columns
                context = machine.table.alike_in_all_parties(columns[:-1])
                machine.stale = context is None or bool((context != machine.context).any())
        return [machine for machine in self.all if machine.stale or machine.morning]

    def run(self, machine: Machine, time: int, span: int = 0) -> bool:
        """Look, act on each clock that is due, and go on for `span`. False if that span cannot be played in one row."""
        phase = Phase("look" if machine.begun else "first", self._lag(machine, time), span, machine.morning)
        try:
            self._act(machine, phase, time, EVERYONE, "clock")
        except UnfoldableError:
            return False
        return True

    def cue(self, machine: Machine, cue: str | Event, time: int, chosen: Array = EVERYONE) -> None:
        """Act on dawn or on an event."""
        purpose = cue if isinstance(cue, str) else type(cue).__name__
        self._act(machine, Phase(cue, self._lag(machine, time)), time, chosen, purpose)

    def note_stock(self, machine: Machine, time: int) -> None:
        if keeps := machine.joined.wiring.keeps:
            kept = machine.table.stock.at(self.crowd.columns[machine.column])
            if not machine.of_party:
                kept = kept.sum(axis=0, keepdims=True) * (self.crowd.size // len(kept))
            self.ledger.stock(keeps, time, kept, MILLIONTHS)

    def _lag(self, machine: Machine, time: int) -> int:
        return 0 if time == machine.seen or self.due(machine) == NEVER else time - machine.seen

    def _act(self, machine: Machine, phase: Phase, time: int, chosen: Array, purpose: str) -> None:
        """Members who sense a store that they change act one at a time, and each sees it afresh after each change."""
        if not machine.joined.layout.minded:
            self._play(machine, phase, time, chosen, purpose)
            return
        columns, waiting, stirred = self.crowd.columns, f"waiting:{self.depth}", f"stirred:{self.depth}"
        columns[waiting], stale, height = chosen, False, 1 if machine.of_party else self.crowd.size
        for member in range(height):
            own = both(columns[waiting], (np.arange(height) == member)[:, None])
            cue = phase._replace(lag=0) if member else phase
            for _ in range(MAX_STIRS):
                columns[stirred] = uniform(0, np.int8)
                self._play(machine, cue, time, own, purpose)
                stale |= machine.stale
                own, cue = columns.pop(stirred) > 0, Phase("look")
                if purpose != "clock" or not own.any():
                    break
            else:
                with blaming(machine.joined.rule):
                    raise wakes_without_end()
        machine.stale, machine.context = stale, None
        del columns[waiting]

    def _play(self, machine: Machine, phase: Phase, time: int, chosen: Array, purpose: str) -> None:
        sent = f"sent:{self.depth}"
        if machine.untabled:
            topics = machine.untabled.play(
                phase, time, self._query(machine, phase, chosen).columns, f"{machine.label} {purpose}", self.depth,
                lambda turn, sent: self._apply(machine, turn, turn.counts(), time, sent),
            )  # fmt: skip
            machine.seen, machine.due = time + phase.span, None
        else:
            topics = self._draw(machine, phase, time, chosen, purpose, sent)
        time += phase.span
        if purpose == "clock":
            machine.stale, machine.begun, machine.morning = False, True, False
        elif machine.joined.wakes_on:
            machine.stale = True
        for topic in topics:
            if topic.startswith("store:"):
                self.stores.settle(topic.removeprefix("store:"), time)
        for keeper in self.all:
            if keeper is machine or ("death" in topics and not keeper.of_party):
                self.note_stock(keeper, time)
        self.changed(topics)
        if sent in self.crowd.columns:
            pass_on(self, machine, time, sent)

    def _draw(self, machine: Machine, phase: Phase, time: int, chosen: Array, purpose: str, sent: str) -> list[str]:
        """Move each member on by one row, and return the topics touched."""
        crowd, table = self.crowd, machine.table
        height = 1 if machine.of_party else crowd.size
        few = context = None
        if phase.cue == "look" and machine.is_settled:
            few = crowd.few_who_act(table, phase, crowd.columns[machine.column], height)
        query = self._query(machine, phase, chosen, few)
        if purpose == "clock" and not phase.morning:
            context = table.alike_in_all_parties(query.columns[:-1]) if machine.stale else machine.context
        touched, wait = 0, None
        for turn in crowd.draw(query, height, (time, f"{machine.label} {purpose}")):
            counts, wait = turn.counts(), turn.soonest()
            if counts:
                turn = turn.suited_to(sum(counts.values()))
                touched |= self._apply(machine, turn, counts, time, sent)
            if turn.member is None and not table.still:
                crowd.columns[machine.column] = narrowed(turn.positions())
            elif not table.still:
                crowd.own(machine.column, height).reshape(height, -1)[turn.member] = turn.positions()[0]
        time += phase.span
        machine.seen, machine.context = time, context
        machine.due = NEVER if not machine.joined.wiring.clocks else None if wait is None else min(time + wait, NEVER)
        return table.touched(touched)

    def _query(self, machine: Machine, phase: Phase, chosen: Array, few: Few | None = None) -> Query:
        crowd, layout = self.crowd, machine.joined.layout

        def sensed(sources: Iterable[str]) -> list[Array]:
            return [crowd.of(fact(self.plan, crowd, source), few) for source in sources]

        members = [*sensed(layout.member_sources), chosen, crowd.of(crowd.columns[machine.column], few)]
        return machine.table.query(phase, sensed(layout.party_sources), members, few)

    def _apply(self, machine: Machine, turn: Turn, counts: dict[int, int], time: int, sent: str) -> int:
        """Do all that the eventful outcomes call for, and return the topics that they touch."""
        crowd, table = self.crowd, machine.table
        touched = reduce(or_, [table.touches[outcome] for outcome in counts])
        topics = table.touched(touched)
        staged = [] if machine.of_party else self._staged_beside(machine)
        others = None
        if staged and any(table.traces[outcome].stages for outcome in counts):
            others = reduce(np.maximum, [other.table.rung.at(turn.read(other.column)) for other in staged])
        self.ledger.note(turn, time, counts, others)

        for name, shifts in table.shift.items():
            if f"track:{name}" in topics:
                turn.add(f"track:{name}", shifts)
        if others is not None:
            turn.set_rungs(others)
        elif "death" in topics or "rung" in topics:
            turn.add("rung", table.fall)
        if "death" in topics:
            self._bury(machine, staged, turn, time)
        for how, name in sorted(table.store_changes, key=lambda change: STORE_ORDER.index(change[0])):
            if f"store:{name}" in topics:
                self.stores.change(how, name, turn, table.store_changes[how, name])
        if any(table.stirs[outcome] for outcome in counts):
            turn.add(f"stirred:{self.depth}", table.stirs)
        if any(table.sent[outcome] for outcome in counts):
            crowd.columns.setdefault(sent, uniform(0))
            turn.add(sent, table.sent)
        return touched

    def _staged_beside(self, machine: Machine) -> list[Machine]:
        return [
            other for other in self.all if other is not machine and not other.of_party and len(other.table.stages) > 1
        ]

    def _bury(self, killer: Machine, staged: list[Machine], turn: Turn, time: int) -> None:
        crowd = self.crowd
        told = [other for other in self._told_of_death if other is not killer]
        if not told and not self.ledger.times_deaths:
            return
        flat, offsets = turn.deaths()
        times = offsets + time
        crowd.bury(flat, times)
        for other in staged:
            self.ledger.left_stages(other.table, flat, crowd.at(other.column, flat), times)
        for other in told:
            crowd.own(other.column, crowd.size)[flat] = GONE
            if other.untabled:
                other.untabled.stop(flat)
            other.due = None if other.due != NEVER else NEVER
