"""Compiles a part's acts. An act is cut into steps wherever others act in the middle of it."""

import math
from functools import reduce
from typing import NamedTuple

from survsim.engine.compiled.actions import LONGEST, Actions
from survsim.engine.compiled.code import ONE, ZERO, Code, Value, fixed
from survsim.engine.compiled.expressions import Expressions, Received
from survsim.engine.compiled.program import ROLLS, Program
from survsim.engine.compiled.ratios import Ratio
from survsim.engine.core.state import JUDGED, NEVER, NOW, Slot
from survsim.rule.events import Event
from survsim.rule.written.declared import Happening
from survsim.rule.written.nodes import ALWAYS, TRUTH, Node, Var, constant, joined, named, names_in, replaced, walk
from survsim.rule.written.script import Action, Clause, Row, found_in

IDLE, RUNNING, WAITING, STOPPED = map(fixed, range(4))  # it waits for its onset, and may be stopped in it
CHOSEN = Slot("locals", "chosen")  # those whom an event or an order befalls
SENDING, BEGUN = Slot("locals", "sending"), Slot("locals", "begun")
GOING, DUE, PASSED = (Var("engine", name) for name in ("going", "due", "passed"))

Step = tuple[Action, ...]  # its last action may be one that others must act on


class Stretch(NamedTuple):
    """Names one step of one act."""

    act: str  # "tick", "onset", "call", or "first tick" for one that follows the onset at once
    number: int


def steps_of(program: Program, clause: Clause, act: str) -> list[Step]:
    """A character's action that asks about the whole party begins a step, so that it sees what they have just done."""
    steps: list[Step] = [()]
    counted = [action for action in clause.do if action.verb == "count"]  # first, since the roll may be fatal
    after = [action for action in clause.do if action.verb != "count"]
    for action in clause.onset if act == "onset" else (*counted, *_outcomes(clause), *after):
        parts = (part for node in found_in(action, Node) for part in walk(node))
        if steps[-1] and not clause.of_party and any(part.op == "poll" for part in parts):
            steps.append(())
        steps[-1] += (action,)
        if program.ends_a_step(action):
            steps.append(())
    return steps


def _outcomes(clause: Clause) -> list[Action]:
    """All that may come of the roll, each action under the condition on which it does."""

    def join(op: str, *nodes: Node) -> Node:
        return joined(op, nodes)

    def within(row: Row, name: str) -> Node:
        value = named(Var("roll", name))
        if row.low == row.high:
            return Node("==", TRUTH, (value, constant(row.low)))
        ends = ((">=", row.low), ("<=", row.high))
        return join("and", *(Node(op, TRUTH, (value, constant(end))) for op, end in ends if math.isfinite(end)))

    def unless(conditions: list[Node]) -> Node:
        return Node("not", TRUTH, (join("or", *conditions),)) if conditions else ALWAYS

    on = [within(row, "natural" if clause.has_target else "result") for row in clause.on]
    margin = [within(row, "margin") for row in clause.margin]
    passed = named(PASSED, TRUTH)
    alike: dict[tuple[Action, ...], list[Node]] = {}
    for holds, row in zip(on, clause.on, strict=True):
        alike.setdefault(row.actions, []).append(holds)
    cases = [(joined("or", some), actions) for actions, some in alike.items()]
    cases += [(join("and", unless(on), holds), row.actions) for holds, row in zip(margin, clause.margin, strict=True)]
    cases += [(join("and", unless(on + margin), passed), clause.success)]
    cases += [(join("and", unless(on + margin), unless([passed])), clause.failure)]
    return [one._replace(only_if=join("and", holds, one.only_if)) for holds, actions in cases for one in actions]


class PartCompiler:
    """Compiles the routines of one clause."""

    def __init__(self, code: Code, program: Program, number: int) -> None:
        self.code, self.program, self.number = code, program, number
        self.clause = program.script.clauses[number]
        self.of_member = not self.clause.of_party
        self.reads = Expressions(code, program, number)
        self.clock, self.phase, self.rolls = (
            program.clock(number),
            program.slot("phase", number),
            program.slot("rolls", number),
        )

    def step(self, stretch: Stretch, actions: Step, is_last: bool) -> None:
        code, reads = self.code, self.reads
        able = reads.able(self.clause.of_party)
        if stretch.number == 0:
            self._begin(stretch.act, able)
        going = code.both(reads.held(GOING).top, able) if stretch.number else reads.held(GOING).top
        for action in actions:
            on = code.both(going, reads.truth(action.only_if, going))
            if self.program.ends_a_step(action):
                code.store(SENDING, on, False)
                if action.verb in ("add day", "set day"):
                    code.result("amount", *reads.number(action.amount, on, action.target.name.lstrip("_")))
                for index, node in enumerate(self.program.sent.get((self.number, stretch), ())):
                    reads.hold(Var("engine", (stretch, index)), reads.number(node, on))
            elif action.verb == "stop":
                slot, stopped = (self.phase, STOPPED) if stretch.act == "onset" else (self.clock, fixed(NEVER))
                code.store(slot, code.choose(on, stopped, code.load(slot)), self.of_member)
            else:
                Actions(reads, reads, self.clause.of_party).take(action, on)
            if action.verb == "end":
                going = code.within(code.subtract(going, on), 0, 1)
        reads.hold(GOING, Ratio(going))
        if is_last and stretch.act != "call":
            (self._start_clock if stretch.act == "onset" else self._wind_clock)(reads.held(DUE).top, going)

    def answer(self) -> None:
        """Who plays it, of those who are called."""
        able = self.code.both(self.code.load(CHOSEN), self.reads.able(self.clause.of_party))
        self.code.result("acted", self.code.both(able, self.reads.truth(self.clause.when, able)))

    def receive(self, stretch: Stretch, action: Action) -> None:
        """What a receiver does."""
        code = self.code
        on = code.both(code.load(CHOSEN), self.reads.able(False))
        on = code.both(on, self.reads.truth(action.only_if, on))
        amounts = Received(code, self.program, self.number, stretch, self.clause.of_party)
        Actions(self.reads, amounts, False).take(action, on)
        code.result("acted", on)

    def hear(self, event: Event) -> None:
        code, reads = self.code, self.reads
        able = code.both(code.load(CHOSEN), reads.able(self.clause.of_party))
        on = code.both(able, reads.truth(replaced(self.clause.when, ROLLS, constant(0)), able))
        counters = {var.name: var for var, _ in self.program.script.side(self.clause.of_party).start}
        for name, value in event.__dict__.items() if isinstance(event, Happening) else ():
            if value is not None:
                Actions(reads, reads, self.clause.of_party).change(
                    counters[name], fixed(value), on, adds=False, counts=True
                )
        code.store(self.phase, code.choose(on, WAITING, code.load(self.phase)), self.of_member)
        self._reset(code.negated(on))

    def watch(self) -> None:
        """Only whether any trigger has changed, which is far less work than to follow it."""
        was, holds = self._trigger()
        self.code.result("changed", self.code.compare("!=", was, holds), holds)

    def follow(self, any_begin: bool) -> None:
        code, (was, holds) = self.code, self._trigger()
        goes_on = code.both(was, holds)
        holds = holds if any_begin else goes_on
        begins = code.within(code.subtract(holds, goes_on), 0, 1)
        self._reset(goes_on)
        if self.program.begins_with_an_act(self.clause):
            phase = code.add(code.multiply(code.load(self.phase), goes_on), code.multiply(WAITING, begins))
            code.store(self.phase, code.within(phase, 0, STOPPED.low), self.of_member)
        else:
            code.store(self.phase, holds, self.of_member)
            self._set_clock(begins, self._first_wait(code.both(begins, self.reads.able(self.clause.of_party))))

    def _trigger(self) -> tuple[Value, Value]:
        """Whether it held, and whether it does. One that would hold again once `rolls` was 0 has not lapsed."""
        code, clause, program = self.code, self.clause, self.program
        judges, judged = Expressions(code, program, self.number, is_judged=True), code.load(JUDGED)
        was, able = code.compare("!=", code.load(self.phase), IDLE), judges.able(clause.of_party)
        holds = judges.truth(clause.when, code.both(able, judged))
        if ROLLS in names_in(clause.when):
            holds = code.either(holds, judges.truth(replaced(clause.when, ROLLS, constant(0)), code.both(able, judged)))
        if clause.event:
            holds = code.both(holds, was)
        # A clock that is the same for all is left to run for the dead too, so that one column serves for everyone.
        if not program.is_steady_clock(clause):
            holds = code.both(holds, able)
        return was, code.choose(judged, holds, was)

    def _reset(self, kept: Value) -> None:
        code = self.code
        if self.clause.acts:
            code.store(self.clock, code.choose(kept, code.load(self.clock), fixed(NEVER)), self.of_member)
        if self.program.most_rolls[self.number]:
            code.store(self.rolls, code.multiply(code.load(self.rolls), kept), self.of_member)

    def _begin(self, act: str, able: Value) -> None:
        code, reads = self.code, self.reads
        if act == "onset":
            due = code.compare("==", code.load(self.phase), WAITING)
            code.store(self.phase, code.choose(due, RUNNING, code.load(self.phase)), self.of_member)
            code.store(BEGUN, due, False)
        elif act == "call":
            due = code.load(CHOSEN)
        else:
            due = code.compare("==", code.load(self.clock), code.load(NOW))
            due = code.both(due, code.load(BEGUN)) if act == "first tick" else due
        reads.hold(DUE, Ratio(due))
        reads.hold(GOING, Ratio(going := code.both(due, able)))
        if act != "onset" and self.clause.roll:
            thrown = reads.rolls.throw(self.clause, going)
            reads.hold(PASSED, Ratio(thrown.passed))
            for name in ("natural", "result", "margin"):
                reads.hold(Var("roll", name), getattr(thrown, name))
            for var, answer in thrown.ways:
                reads.hold(var, Ratio(answer))

    def _start_clock(self, due: Value, going: Value) -> None:
        begins = self.code.both(due, self.code.compare("==", self.code.load(self.phase), RUNNING))
        self._set_clock(begins, self._first_wait(self.code.both(begins, going)), at_once=going)

    def _wind_clock(self, due: Value, going: Value) -> None:
        """Unless it was stopped, or began afresh, in the course of the act."""
        code, clause = self.code, self.clause
        due = code.both(due, code.compare("==", code.load(self.clock), code.load(NOW)))
        if most := self.program.most_rolls[self.number]:
            code.store(
                self.rolls, code.lower(code.add(code.load(self.rolls), due), fixed(int(most))), self.of_member, "rolls"
            )
            code.writes.add(self.rolls)
        on, wait = code.both(due, going), fixed(NEVER)
        if clause.every:
            wait = code.higher(self.reads.whole(clause.every, "ceil", on, "time"), ONE)
        if ROLLS in names_in(clause.when):
            wait = code.choose(self.reads.truth(clause.when, on), wait, fixed(NEVER))
        self._set_clock(due, wait)

    def _first_wait(self, on: Value) -> Value:
        times = (node for node in (self.clause.after, self.clause.every) if node)
        return reduce(
            self.code.add, (self.code.higher(self.reads.whole(node, "ceil", on, "time"), ZERO) for node in times), ZERO
        )

    def _set_clock(self, on: Value, wait: Value, at_once: Value | None = None) -> None:
        """A wait of 0 is only for those who will act `at_once`."""
        code = self.code
        if not self.clause.acts:
            return
        if at_once is not None:
            wait = code.higher(wait, code.negated(at_once))
        time = code.add(code.load(NOW), code.lower(wait, fixed(LONGEST)))
        time = code.choose(code.compare(">=", wait, fixed(NEVER)), fixed(NEVER), code.lower(time, fixed(NEVER)))
        code.store(self.clock, code.choose(on, time, code.load(self.clock)), self.of_member)
