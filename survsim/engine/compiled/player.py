"""Plays a compiled rule file for a crowd, in the order in which a referee would."""

from collections.abc import Collection, Iterator, Sequence, Set
from functools import reduce
from typing import Any

import numpy as np

from survsim.engine.compiled.acts import CHOSEN, SENDING, WAITING
from survsim.engine.compiled.compiler import Compiled, Piece, Sending
from survsim.engine.compiled.lines import report
from survsim.engine.compiled.standings import Standings
from survsim.engine.core.arrays import Array, both, higher, lower, narrowed, uniform
from survsim.engine.core.polls import anyone, lowest
from survsim.engine.core.state import DEATH, JUDGED, NEVER, Slot
from survsim.engine.play.blame import blaming
from survsim.engine.play.order import Order
from survsim.engine.play.player import Footprint, Player
from survsim.engine.play.rules import Rules
from survsim.engine.play.victims import pick_out
from survsim.notation.time import HOUR
from survsim.rule.events import Event, Stepped
from survsim.rule.written.bounds import span
from survsim.rule.written.script import Action

QUICK = 4 * HOUR  # an interval so short that it pays to pack those whose clock runs
PARTY = range(0)
_EARLIER_JUDGED = Slot("locals", "judged")


class Stale:
    """For whom something must be judged again. None stands for all."""

    def __init__(self, footprint: Footprint, of_party: bool, also: Set[Slot] = frozenset()) -> None:
        own = footprint.reads | also
        self._own, self._shared = (frozenset(), own | footprint.shares) if of_party else (own, footprint.shares)
        self.members: set[int | None] = {None}
        self.changes: set[Slot] | None = None  # since it was last judged

    def note(self, topics: Collection[Slot], member: int | None) -> None:
        if not self._shared.isdisjoint(topics):
            self.members.add(None)
        elif not self._own.isdisjoint(topics):
            self.members.add(member)
        else:
            return
        if self.changes is not None:
            self.changes.update(topics)

    def take(self) -> int | None:
        members, self.members, self.changes = self.members, set(), set()
        return members.pop() if len(members) == 1 else None


class FilePlayer(Player):
    def __init__(self, compiled: Compiled, order: Order, rules: Rules) -> None:
        self.compiled, self.order, self.rules, self.label = compiled, order, rules, compiled.label
        self.crowd, self.state, self.program = rules.crowd, rules.state, compiled.program
        self.events = tuple(clause.event for clause in compiled.clauses if clause.event)
        self._standings = {of_party: Standings(compiled.program, of_party, rules) for of_party in compiled.sides}
        self._judges = {of_party: Stale(piece.footprint, of_party) for of_party, piece in compiled.judges.items()}
        self._watches = [
            Stale(piece.footprint, clause.of_party, self._also_stops(number))
            for number, (piece, clause) in enumerate(zip(compiled.watches, compiled.timed, strict=True))
        ]
        self._stale = [*self._judges.values(), *self._watches]
        self._clocks = {number: self.program.clock(number) for number, act in compiled.acts if act == "tick"}
        self._in_turn: dict[tuple[int, tuple[str, ...]], bool] = {}
        self._has_started = False
        self._waiting: set[int] = set()  # the clauses that may have an onset to play
        self._day_changes: dict[bool, set[Slot]] = {
            False: set(),
            True: set(),
        }  # that acts, and judging, have yet to see

    def _also_stops(self, number: int) -> set[Slot]:
        clause = self.compiled.clauses[number]
        return set() if self.program.is_steady_clock(clause) else {DEATH, self.program.slot("stage", clause.of_party)}

    # What it is told

    def changed(self, topics: Collection[Slot], member: int | None) -> None:
        for stale in self._stale:
            stale.note(topics, member)

    def may_act_on_judging(self) -> bool:
        return any(stale.members for stale in self._stale) and self.compiled.changes_on_judging

    def start(self) -> None:
        self._has_started = True
        for sense, columns in self.compiled.senses.items():
            with blaming(self.label):
                sense.refresh(self.state, [index for index, _ in columns])
        for of_party, piece in self.compiled.starts.items():
            for members in self._turns(of_party, self.crowd.splits):
                self._run(piece, members)
                self.crowd.merge()
            self.crowd.tidy()

    def see_day(self, topics: Collection[Slot], is_settled: bool) -> None:
        if not self._has_started:
            return
        for unseen in self._day_changes.values():
            unseen.update(topics)
        seeing = {is_judged: self._day_changes[is_judged] for is_judged in (False, True)[: 1 + is_settled]}
        for sense, columns in self.compiled.senses.items():
            if indices := [
                index for index, is_judged in columns if not sense.topics.isdisjoint(seeing.get(is_judged, ()))
            ]:
                with blaming(self.label):
                    sense.refresh(self.state, indices)
        if is_settled:
            self.changed(seeing[True], None)
        for unseen in seeing.values():
            unseen.clear()

    def hear(self, events: Sequence[Event], parties: Slot, members: Slot) -> None:
        clauses = enumerate(self.compiled.clauses)
        heard = [(number, event) for number, clause in clauses for event in events if type(event) is clause.event]
        befallen = {"parties": self.state[parties], "members": self.state[members]}
        if not heard or not befallen["parties"].any():
            return
        with self.state.frame():
            self.state.locals |= befallen
            self.rules.judge()
            for number, event in heard:
                piece, of_party = self.compiled.hearing(number, event), self.compiled.clauses[number].of_party
                in_turn = self.order.is_in_turn(
                    piece.footprint | self.compiled.footprint(number, "onset", "first tick")
                )
                for some in self._turns(of_party, in_turn):
                    self.state[CHOSEN] = self.state.locals["parties" if of_party else "members"]
                    self._run(piece, some)
                    self._waiting.add(number)
                    self.rules.judge()

    # Judging

    def judge(self) -> bool:
        has_changed = False
        for of_party, stale in self._judges.items():
            if stale.members:
                piece, member = self.compiled.judge(of_party, stale.changes), stale.take()
                results = self._run(piece, self._members(of_party, member), tells=False)
                topics = [what for what, (differs,) in results[1:] if differs.view(bool).any()]
                topics += self._standings[of_party].move(self, member, *results[0][1])
                if topics:
                    self.rules.changed_by_file(topics, member)
                    has_changed = True
        return has_changed

    def watch(self) -> bool:
        rules = self.rules
        for number, stale in enumerate(self._watches) if rules.has_set_out else ():
            clause = self.compiled.clauses[number]
            if stale.members and (rules.day_is_settled or not clause.event):
                members = self._members(clause.of_party, stale.take())
                ((_, (changed, holds)),) = self._run(self.compiled.watches[number], members, tells=False)
                if changed.view(bool).any():
                    self._follow(number, members, bool((changed & holds).any()))
        return any(stale.members for stale in self._judges.values())

    def _follow(self, number: int, members: range, any_begin: bool) -> None:
        piece = self.compiled.follows[number, any_begin]
        one_by_one = self.crowd.splits and piece.may_roll
        for some in [range(member, member + 1) for member in members] if one_by_one and members else [members]:
            self._run(piece, some, tells=False)
        if any_begin and (number, "onset") in self.compiled.acts:
            self._waiting.add(number)
        for stale in self._judges.values():
            stale.note([self.program.slot("rolls", number)], self._only(members))
        if number in self._clocks:
            self.state[self._clocks[number]] = narrowed(self.state[self._clocks[number]])

    # Acting

    def play_onset(self) -> bool:
        for number in sorted(self._waiting):
            waiting = (self.state[self.program.slot("phase", number)] == WAITING.low).any(axis=1)
            if waiting.any():
                first = int(waiting.argmax())
                of_party = self.compiled.clauses[number].of_party
                in_turn = self._is_in_turn(number, "onset", "first tick")
                members = self._members(of_party, first if in_turn else None)
                with self.state.frame():
                    self._act(number, "onset", members)
                    if (number, "first tick") in self.compiled.acts:
                        self._act(number, "first tick", members)
                self.crowd.merge()
                return True
            self._waiting.remove(number)
        return False

    def tick(self) -> None:
        state = self.state
        for number, clock in self._clocks.items():
            if not self._is_due(state[clock]):
                continue
            in_turn = self._is_in_turn(number, "tick")
            for members in self._turns(self.compiled.clauses[number].of_party, in_turn):
                if len(members) != 1 or len(state[clock]) == 1 or self._is_due(state[clock][members.start, None]):
                    self._act(number, "tick", members)
                    state.locals.clear()
                    self.crowd.merge()
            self.crowd.tidy()

    def _is_due(self, clock: Array) -> bool:
        return not _is_stopped(clock) and bool((clock == self.state.now).any())

    def _is_in_turn(self, number: int, *acts: str) -> bool:
        if (number, acts) not in self._in_turn:
            self._in_turn[number, acts] = self.order.is_in_turn(self.compiled.footprint(number, *acts))
        pieces = (piece for act in acts for piece, _ in self.compiled.acts.get((number, act), ()))
        return self._in_turn[number, acts] or (self.crowd.splits and any(piece.may_roll for piece in pieces))

    def _act(self, number: int, act: str, members: range) -> None:
        """One act, and the judging that follows it."""
        clause, rules = self.compiled.clauses[number], self.rules
        done: frozenset[Slot] = frozenset()  # and not yet judged in every party
        for piece, sending in self.compiled.acts[number, act]:
            results = self._run(piece, members, tells=False)
            done |= piece.footprint.writes
            if sending and self.state[SENDING].view(bool).any():
                if sending.piece:
                    self._send(sending, members, clause.cause, done & self.order.judged)
                else:
                    self._ask_of_others(sending.action, members, results)
        rules.last_act = (None if clause.of_party else self.label, clause.cause)
        rules.changed_by_file(done, self._only(members))
        rules.judge()

    def _send(self, sending: Sending, senders: range, cause: str, unjudged: frozenset[Slot]) -> None:
        """What the sender has changed so far is judged only in the parties where a receiver acts."""
        crowd, state, (action, piece, called) = self.crowd, self.state, sending
        assert piece
        self._choose(action.verb, piece.purpose)
        state[_EARLIER_JUDGED] = state[JUDGED]
        for members in self._receivers(sending, senders, bool(unjudged)):
            acted = next(columns[0] for what, columns in self._run(piece, members, tells=False) if what == "acted")
            if unjudged:
                state[JUDGED] = anyone(acted)
                self.compiled.routines.hold(JUDGED, 0, 1)
            self.rules.changed_by_file(unjudged)
            if called is None:
                self.rules.last_act = (self.label, cause)
                self.rules.changed_by_file(piece.footprint.writes, self._only(members))
                self.rules.judge()
            elif acted.any():
                with state.frame():
                    state[CHOSEN] = acted
                    self._act(called, "call", members)
            crowd.merge()
        state[JUDGED] = state.locals.pop(_EARLIER_JUDGED.key)
        del state.locals[CHOSEN.key]

    def _choose(self, verb: str, purpose: str) -> None:
        crowd, state = self.crowd, self.state
        among, hit_points = both(crowd.alive(), state[SENDING]), state.tracks.get("hp")
        if verb == "weakest":
            on_sheets = self.rules.setting.by_member([sheet["hp"] for sheet in self.rules.setting.links.sheets])
            ranks = -(on_sheets if hit_points is None else hit_points).astype(np.int64)
            pick_out(crowd, CHOSEN, among, uniform(1), self.rules.stream(purpose), ranks)
        elif verb == "someone":
            crowd.choose_one(CHOSEN, among, self.rules.stream(purpose))
        else:
            state[CHOSEN] = state[SENDING]

    def _receivers(self, sending: Sending, senders: range, is_unjudged: bool) -> list[range]:
        action, piece, called = sending
        assert piece
        to_everyone = action.verb == "everyone"
        if called is not None and (self.compiled.clauses[called].of_party or action.verb == "the same"):
            return [PARTY if self.compiled.clauses[called].of_party else senders]
        if called is not None:
            return self._turns(False, (to_everyone and is_unjudged) or self._is_in_turn(called, "call"))
        in_turn = to_everyone and (is_unjudged or self.order.is_in_turn(piece.footprint))
        # What is the party's is written for one member at a time.
        return self._turns(False, in_turn or piece.footprint.reaches_others or (self.crowd.splits and piece.may_roll))

    def _ask_of_others(self, action: Action, members: range, results: list[tuple[Any, list[Array]]]) -> None:
        """Of the journey, or of the rule that keeps a store."""
        state, where = self.state, self.state[SENDING].view(bool)
        if action.verb == "turn back":
            self.rules.leader.turn_back(where)
        elif action.verb in ("add day", "set day"):
            self.rules.leader.change_day(where, action, *next(found for what, found in results if what == "amount"))
        else:
            way = {"use": 0, "step": action.amount.value, "fill": None}[action.verb]
            state[CHOSEN] = both(where, np.isin(range(self.crowd.size), members or range(self.crowd.size))[:, None])
            self.rules.deliver([Stepped(store=action.target.name, way=way)], SENDING, CHOSEN)
            del state.locals[CHOSEN.key]

    def _run(self, piece: Piece, members: range, tells: bool = True) -> list[tuple[Any, list[Array]]]:
        """`tells` the other rules what it has changed."""
        with blaming(self.label):
            results = self.compiled.routine(piece, self.state).run(
                self.rules,
                piece.purpose if piece.may_roll else None,
                members,
                PARTY if piece.has_one_roller else members,
            )
        if results and piece.reports:
            report(self.rules, self.label, members, results)
        if tells:
            self.rules.changed_by_file(piece.footprint.writes, self._only(members))
        return results

    def _turns(self, of_party: bool, in_turn: bool) -> list[range]:
        if of_party or not in_turn:
            return [self._members(of_party, None)]
        return [range(member, member + 1) for member in range(self.crowd.size)]

    def _members(self, of_party: bool, member: int | None) -> range:
        return PARTY if of_party else range(self.crowd.size) if member is None else range(member, member + 1)

    def _only(self, members: range) -> int | None:
        return members.start if len(members) == 1 < self.crowd.size else None

    # Its clocks

    def dues(self) -> Array:
        running = [lowest(column) for slot in self._clocks.values() if not _is_stopped(column := self.state[slot])]
        return self._of_those_under_way(reduce(lower, running)) if running else uniform(NEVER)

    def soonest(self) -> int:
        return int(self.dues().min())

    def quick_clocks(self) -> Iterator[Array]:
        for number, slot in self._clocks.items():
            every = self.compiled.clauses[number].every
            if every and not _is_stopped(self.state[slot]) and span(every, self.program.spans)[0] <= QUICK:
                yield higher(lowest(self.state[slot]), self.rules.earliest())

    def _of_those_under_way(self, dues: Array) -> Array:
        """A clock that is the same for all stays one column."""
        earliest = self.rules.earliest()
        return (
            dues
            if earliest.size > 1 == dues.size or (earliest.size == 1 and not earliest.item())
            else higher(dues, earliest)
        )

    def set_back(self, seconds: Array) -> None:
        for slot in self._clocks.values():
            self.state[slot] = self.state[slot] - seconds * (self.state[slot] != NEVER)

    # Its stages

    def rungs(self, flat: Array | None) -> Array | None:
        return self._standings[False].rungs(flat) if False in self._standings else None

    def bury(self, flat: Array, times: Array) -> None:
        if False in self._standings:
            self._standings[False].leave(flat, times)

    def endings(self) -> Iterator[tuple[str | None, bool, Array]]:
        for standings in self._standings.values():
            yield from standings.endings()

    def at_stage(self, name: str) -> Iterator[Array]:
        for standings in self._standings.values():
            yield from standings.at_stage(name)


def _is_stopped(clock: Array) -> bool:
    return clock.shape[1] == 1 and clock.item(0) == NEVER and (len(clock) == 1 or clock.min() == NEVER)
