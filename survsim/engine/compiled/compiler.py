"""Compiles a rule file for one journey, and works out what each of its routines looks at and changes."""

from collections.abc import Callable, Collection, Hashable, Iterator
from functools import cached_property, partial, reduce
from operator import or_
from typing import NamedTuple

from survsim.engine.compiled import decks, stages
from survsim.engine.compiled.acts import BEGUN, CHOSEN, SENDING, PartCompiler, Step, Stretch, steps_of
from survsim.engine.compiled.code import ONE, Code
from survsim.engine.compiled.expressions import Expressions
from survsim.engine.compiled.program import Program
from survsim.engine.compiled.routine import Routine, Routines
from survsim.engine.compiled.senses import Sense
from survsim.engine.core.setting import Setting
from survsim.engine.core.state import DEATH, NEVER, RUNG, Slot, State
from survsim.engine.play.player import Footprint
from survsim.rule.events import Event
from survsim.rule.stages import Rung
from survsim.rule.written.nodes import TRUTH
from survsim.rule.written.script import Action, Script

Build = Callable[[Code], None]


class Piece(NamedTuple):
    """A routine that can be compiled again for other ranges."""

    key: int
    purpose: str  # names its random stream
    build: Build
    footprint: Footprint
    may_roll: bool
    reports: bool  # counts, or the lines of a story
    takes: frozenset[Slot]  # the columns that it loads
    leaves: frozenset[Slot] = frozenset()  # the locals that later steps take
    has_one_roller: bool = False  # in each party, so that the party's dice serve
    flags: tuple[Slot, ...] = ()  # conditions that are often the same for all parties


class Sending(NamedTuple):
    """What follows a step that ends in an action for others."""

    action: Action
    piece: Piece | None = None  # what receivers do, or which of those who are called will answer
    called: int | None = None  # the clause


class Compiled:
    def __init__(self, script: Script, setting: Setting, routines: Routines, alone: bool = False) -> None:
        self.program, self.routines, self.label = Program(script, setting, alone), routines, script.label
        program, self.clauses = self.program, self.program.script.clauses
        self.sides = [of_party for of_party in (False, True) if program.has_stages(of_party)]
        self._declared = self._declare()
        self._footprints: list[Footprint] = []
        self.starts = {
            of_party: self._piece(("start", of_party), partial(stages.start, program=program, of_party=of_party))
            for of_party in (True, False)
            if program.script.side(of_party).start
        }
        self._judges: dict[tuple[bool, frozenset[int]], Piece] = {}
        self._conditions = {of_party: self._what_each_condition_reads(of_party) for of_party in self.sides}
        self.judges = {of_party: self.judge(of_party, None) for of_party in self.sides}
        self.timed = [clause for clause in self.clauses if not clause.key]  # which come first
        self.watches = [self._watch(number) for number in range(len(self.timed))]
        self.follows = {
            (number, any_begin): self._of_part(number, "follow", PartCompiler.follow, any_begin)
            for number in range(len(self.timed))
            for any_begin in (False, True)
        }
        self.acts = {
            (number, act): self._act(number, act)
            for number, clause in enumerate(self.clauses)
            for act, has in (
                ("tick", clause.acts),
                ("call", clause.key),
                ("onset", program.begins_with_an_act(clause)),
                ("first tick", program.may_act_at_once(clause)),
            )
            if has
        }
        self._hearing: dict[tuple[int, Event], Piece] = {}
        for number, clause in enumerate(self.clauses):
            for event in [clause.event()] if clause.event else []:
                self.hearing(number, event)

    @cached_property
    def first_columns(self) -> dict[Slot, int]:
        sensed = (
            self.program.slot("sensed", index, it) for index in self.program.sensed.values() for it in ("top", "bottom")
        )
        return self._declared | dict.fromkeys(sensed, 0)

    @cached_property
    def senses(self) -> dict[Sense, list[tuple[int, bool]]]:
        """Each with the numbers of its columns, and whether they are judged."""
        program, senses = self.program, dict[Sense, list[tuple[int, bool]]]()
        by_node = {sensed.node: Sense(program, self.routines, sensed.node) for sensed in program.sensed}
        for sensed, index in program.sensed.items():
            senses.setdefault(by_node[sensed.node], []).append((index, sensed.is_judged))
        return senses

    @cached_property
    def uses(self) -> frozenset[Slot]:
        """All that it looks at or changes."""
        return frozenset[Slot]().union(*(one.watches | one.writes for one in self._footprints))

    @cached_property
    def changes_on_judging(self) -> bool:
        return bool(self.program.staged or any(act == "onset" for _, act in self.acts))

    @property
    def minds_the_party(self) -> bool:
        has_party = any(self.program.script.party) or any(clause.of_party for clause in self.clauses)
        return has_party or any(one.shares or one.reaches_others for one in self._footprints) or any(self._sendings())

    def acts_of_members(self) -> Iterator[Footprint]:
        """The acts that several characters may take at one moment."""
        yield from (self.footprint(number, act) for number, act in self.acts if not self.clauses[number].of_party)
        yield from (
            piece.footprint for (number, _), piece in self._hearing.items() if not self.clauses[number].of_party
        )
        for (number, act), steps in self.acts.items():
            for sending in (sending for _, sending in steps if sending and sending.action.verb == "everyone"):
                assert sending.piece
                yield sending.piece.footprint | self.footprint(number, act)._replace(reaches_others=False)

    def _sendings(self) -> Iterator[Sending]:
        return (sending for steps in self.acts.values() for _, sending in steps if sending)

    def routine(self, piece: Piece, state: State) -> Routine:
        """A trigger is compiled apart for each way that the day can settle it for all."""
        flags = tuple([column.item() if (column := state[slot]).size == 1 else None for slot in piece.flags])
        routine = self.routines.known.get((piece.key, flags))
        if routine is None:
            given = {slot: flag for slot, flag in zip(piece.flags, flags, strict=True) if flag is not None}
            piece.build(code := Code(self.routines, given))
            routine = self.routines.known[piece.key, flags] = code.finish(piece.leaves)
        return routine

    def hearing(self, number: int, event: Event) -> Piece:
        if (number, event) not in self._hearing:
            self._hearing[number, event] = self._of_part(number, ("hear", len(self._hearing)), PartCompiler.hear, event)
        return self._hearing[number, event]

    def _declare(self) -> dict[Slot, int]:
        """Its own columns with their first values. A range to begin with saves compiling again at once."""
        program, hold = self.program, self.routines.hold
        ranges = {program.slot_of(var): 15 for var in program.kept if program.slot_of(var).field == "counters"}
        ranges |= {program.slot("harmed", name): 1 for name in program.dies_at}
        ranges |= dict.fromkeys(program.staged, 15)
        for name, deck in program.script.decks:
            ranges |= decks.columns(program, name, deck)
        for of_party in self.sides:
            ranges |= {program.slot(name, of_party): program.number(of_party, -1) for name in ("stage", "ending")}
        for number, clause in enumerate(clause for clause in self.clauses if not clause.key):
            ranges[program.slot("phase", number)] = 3 if program.begins_with_an_act(clause) else 1
            ranges[program.slot("rolls", number)] = int(min(program.most_rolls[number], 15))
        for slot, most in (ranges | dict.fromkeys((CHOSEN, SENDING, BEGUN), 1)).items():
            hold(slot, 0, most)
        for slot, effects in program.plain_effects.items():
            hold(slot, int(effects.min()), 0)
        clocks = [program.clock(number) for number, clause in enumerate(self.clauses) if clause.acts]
        self.routines.ranges |= dict.fromkeys(clocks, (0, NEVER))
        return dict.fromkeys(ranges, 0) | dict.fromkeys(clocks, NEVER)

    def _piece(self, key: Hashable, build: Build, purpose: str = "") -> Piece:
        """It is built once now, which finds what it senses and sends."""
        build(code := Code(self.routines))
        is_shared = any(map(self.program.is_the_partys, code.writes))
        footprint = Footprint(frozenset(code.reads), frozenset(code.shares), frozenset(code.writes), is_shared)
        self._footprints.append(footprint)
        return Piece(
            next(self.routines.keys),
            f"{self.label} {purpose or key}",
            build,
            footprint,
            code.may_roll,
            code.reports,
            code.loaded,
        )

    def _of_part(self, number: int, key: Hashable, method: Callable[..., None], *arguments: object) -> Piece:
        def build(code: Code) -> None:
            method(PartCompiler(code, self.program, number), *arguments)

        return self._piece((number, key), build, f"{self.clauses[number].name} {key}")

    def _watch(self, number: int) -> Piece:
        piece, program = self._of_part(number, "watch", PartCompiler.watch), self.program
        truths = (
            program.slot("sensed", index, "top") for one, index in program.sensed.items() if one.node.kind == TRUTH
        )
        return piece._replace(flags=tuple(slot for slot in truths if slot in piece.takes))

    def _what_each_condition_reads(self, of_party: bool) -> list[set[Slot]]:
        found = []
        for look in stages.conditions(self.program, of_party):
            look(Expressions(code := Code(self.routines), self.program, is_judged=True), ONE)
            found.append(code.reads | code.shares)
        return found

    def judge(self, of_party: bool, changes: Collection[Slot] | None) -> Piece:
        """It looks only at the stages and endings that these changes can move, or else at all."""
        stale = frozenset(
            index
            for index, read in enumerate(self._conditions[of_party])
            if changes is None or not read.isdisjoint(changes)
        )
        if (of_party, stale) not in self._judges:
            self._judges[of_party, stale] = self._judge(of_party, stale)
        return self._judges[of_party, stale]

    def _judge(self, of_party: bool, stale: frozenset[int]) -> Piece:
        build = partial(stages.judge, program=self.program, of_party=of_party, stale=stale)
        piece = self._piece(("judge", of_party, stale), build)
        rungs = {one.stage.rung for one in self.program.standings[of_party] if not of_party}
        writes = {self.program.slot("stage", of_party), *[DEATH] * (Rung.DEAD in rungs), *[RUNG] * (Rung.DOWN in rungs)}
        writes |= {Slot("tracks", slot.key[0]) for slot in self.program.staged if not of_party}  # type: ignore[index]
        return piece._replace(footprint=piece.footprint._replace(writes=frozenset(writes), reaches_others=of_party))

    def _act(self, number: int, act: str) -> list[tuple[Piece, Sending | None]]:
        steps, pieces = steps_of(self.program, self.clauses[number], act), []
        needed = frozenset([BEGUN] if self.program.may_act_at_once(self.clauses[number]) else [])
        for index, actions in reversed(list(enumerate(steps))):
            stretch = Stretch(act, index)
            sending = self._sending(number, stretch, actions)
            piece = self._of_part(number, stretch, PartCompiler.step, stretch, actions, index == len(steps) - 1)
            if sending:
                needed |= {SENDING, *(sending.piece.takes if sending.piece else ())} - {CHOSEN}
                piece = piece._replace(footprint=piece.footprint._replace(reaches_others=True))
            pieces.append((piece._replace(leaves=needed), sending))
            needed |= piece.takes
        return pieces[::-1]

    def footprint(self, number: int, *acts: str) -> Footprint:
        steps = (piece.footprint for act in acts for piece, _ in self.acts.get((number, act), ()))
        return reduce(or_, steps, Footprint())

    def reactions(self) -> Iterator[tuple[Footprint, Footprint]]:
        """What is judged after every act, with all that may follow from it."""
        yield from ((piece.footprint, Footprint()) for piece in self.judges.values())
        for number, (piece, clause) in enumerate(zip(self.watches, self.timed, strict=True)):
            yield (
                piece.footprint,
                self.footprint(number, "onset", "first tick")
                | self.follows[number, True].footprint._replace(reaches_others=clause.of_party),
            )

    def _sending(self, number: int, stretch: Stretch, actions: Step) -> Sending | None:
        if not actions or not self.program.ends_a_step(action := actions[-1]):
            return None
        if action.verb == "weakest":
            self._footprints.append(Footprint(shares=frozenset([Slot("tracks", "hp")])))
        if action.calls:
            called = self.program.called[action.calls]
            return Sending(action, self._of_part(called, "answer", PartCompiler.answer), called)
        if not action.passed_on:
            return Sending(action)
        piece = self._of_part(number, ("receive", stretch), PartCompiler.receive, stretch, action.passed_on)
        return Sending(action, piece._replace(has_one_roller=action.verb != "everyone"))
