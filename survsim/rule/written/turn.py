"""One act of a rule written in TOML: a clock comes due, an event befalls, or what it senses changes.

It is played for one character to build a table, and for many at once where there is none. So a branch on a value is
written `for _ in self.where(...)`, which runs its body for those of whom the condition holds.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, NamedTuple

from survsim.notation.names import find
from survsim.rule.batch import ENDING
from survsim.rule.columns import highest, lowest, negated
from survsim.rule.events import Delay, Event
from survsim.rule.stages import Dead, Ended, Rung
from survsim.rule.written.actions import DEAD, Action, is_death
from survsim.rule.written.clauses import OVER, UNDER
from survsim.rule.written.declared import Happening, Order
from survsim.rule.written.nodes import COMPARISONS, TRUTH, Node
from survsim.rule.written.program import BEGUN, Program, Timer

IDLE, RUNNING, SPENT = 0, 1, 2  # a spent clause waits for its trigger to lapse, or for its event
CAUSE = "its cause"  # the number of the last clause to act, from 1


class Cast(NamedTuple):
    """All that one machine's turns share."""

    program: Program
    label: str
    cause: str
    orders: list[Action]
    alone: bool  # played by `lasts`: endings keep their names, and counters are counted out

    def ended(self, ending: int, cause: int) -> Ended:
        script, name = self.program.script, self.program.endings[ending - 1]
        if name == DEAD:
            return Dead(script.clauses[cause - 1].cause if cause else self.cause)
        if is_death(name):
            return Dead(name.removeprefix(f"{DEAD} of "))
        return Ended(name, next((one.stage.rung for one in script.levels if find(name, [one.stage.name])), Rung.FINE))


class Turn(ABC):
    def __init__(self, cast: Cast, values: dict[str, Any], dice: Any) -> None:
        self.cast, self.program, self.values, self.dice = cast, cast.program, values, dice
        values[CAUSE] = 0
        for _ in self.where(values[BEGUN] == 0):
            values[BEGUN] = 1
            for name, node in self.program.script.start:
                self._change("add", name, highest(0, self._value(node, name)))

    @abstractmethod
    def where(self, holds: Any) -> Iterable[Any]: ...
    @abstractmethod
    def cases(self, value: Any) -> Iterable[Any]:
        """Each plain value that it has."""

    @abstractmethod
    def each(self, function: Any, *values: Any) -> Any: ...
    @abstractmethod
    def _value(self, node: Node, label: str = "") -> Any:
        """With any dice rolled."""

    @abstractmethod
    def _dice(self, node: Node, edge: int) -> tuple[Any, Any]:
        """Its dice, of which the higher of two throws counts if `edge` is 1 and the lower if -1; and what is added."""

    @abstractmethod
    def _face(self, dice: Any, label: str) -> Any: ...
    @abstractmethod
    def _check(self, op: str, dice: Any, plus: Any, target: Any, label: str) -> Any: ...
    @abstractmethod
    def _changed(self, verb: str, name: str, amount: Any, before: Any) -> None:
        """Told of each change to a track. `before` is None for one that is not among the values."""

    @abstractmethod
    def _shift(self, track: str, amount: Any) -> None:
        """Change a track by what its stage puts on it. The rule sees this only when it next wakes."""

    def tick(self, timer: Timer) -> None:
        clause, values = timer.clause, self.values
        values[CAUSE] = timer.number
        values.update(rolls=values[timer.rolls])
        if clause.roll is not None:
            self._roll(timer, clause.roll)
        self._do(clause.do, timer)
        values[timer.rolls] = lowest(values[timer.rolls] + 1, timer.most_rolls)
        if clause.every is None:
            self._stop(timer)
            return
        for _ in self.where((values[timer.phase] == RUNNING) & (values[ENDING] == 0)):
            values.update(rolls=values[timer.rolls])
            self.dice.wait(highest(1, math.ceil(self._value(clause.every))), timer.clock)

    def hear(self, event: Event) -> None:
        if isinstance(event, Order) and event.rule == self.cast.label:
            self._do([self.program.script.orders[event.number]], None)
        for timer in self.program.timers:
            for _ in self.where(type(event) is timer.clause.event and self._holds(timer)):
                for name, value in event.__dict__.items() if isinstance(event, Happening) else ():
                    if value is not None:
                        self._change("set", name, value)
                self._begin(timer)

    def finish(self) -> None:
        """Start and stop clocks as their triggers now stand, and apply any ending and the stage."""
        program, values = self.program, self.values
        self._follow_triggers(len(program.timers) + 1)
        effects = [self._effect(node) for _, _, node in program.effects]  # all of them, before any track moves
        for (track, slot, _), effect in zip(program.effects, effects, strict=True):
            self._shift(track, effect - values[slot])
            values[slot] = effect
        values.update([(name, lowest(values[name], most)) for name, most in program.capped])

    def _effect(self, node: Node) -> Any:
        """What the stage puts on one track, which is nothing once the rule has ended."""
        effect = 0
        for _ in self.where(going := self.values[ENDING] == 0):
            effect = math.trunc(self._value(node)) * going
        return effect

    def _follow_triggers(self, rounds: int) -> None:
        """An onset may meet another clause's trigger, and then there is another round."""
        values = self.values
        for _ in self.where(values[ENDING] == 0):
            values[ENDING] = self._value(self.program.ending)
        for _ in self.where(rounds and values[ENDING] == 0):
            acted: Any = False
            for timer in self.program.timers:
                holds, phase = self._holds(timer), values[timer.phase]
                is_event = timer.clause.event is not None
                for _ in self.where((negated(holds) & (phase != IDLE)) | (is_event and phase == SPENT)):
                    values[timer.rolls] = 0
                    self._stop(timer, IDLE)
                begins = not is_event and holds & (phase == IDLE)
                for _ in self.where(begins):
                    acted = acted | (begins & self._begin(timer))
            for _ in self.where(acted):
                self._follow_triggers(rounds - 1)

    def _holds(self, timer: Timer) -> Any:
        self.values.update(rolls=self.values[timer.rolls])
        return self._value(timer.clause.when)

    def _begin(self, timer: Timer) -> Any:
        """Whether it began with an action."""
        clause, values, at_once = timer.clause, self.values, False
        values[timer.phase], values[timer.rolls] = RUNNING, 0
        values.update(rolls=0)
        for _ in self.where(bool(clause.onset) and values[ENDING] == 0):
            values[CAUSE] = timer.number
            self._do(clause.onset, timer)
        for _ in self.where(clause.acts and (values[timer.phase] == RUNNING) & (values[ENDING] == 0)):
            times = (node for node in (clause.after, clause.every) if node)
            wait = sum(highest(0, math.ceil(self._value(node, "time"))) for node in times)
            for _ in self.where(wait > 0):
                self.dice.wait(wait, timer.clock)
            for _ in self.where(at_once := wait == 0):
                self.tick(timer)
        return bool(clause.onset) or at_once

    def _stop(self, timer: Timer, phase: int = SPENT) -> None:
        self.values[timer.phase] = phase
        if timer.clause.acts:
            self.dice.cancel(timer.clock)

    def _roll(self, timer: Timer, roll: Node) -> None:
        clause = timer.clause
        if roll.kind == TRUTH and roll.op not in OVER + UNDER:
            self._settle(timer, self._value(roll, clause.name))
            return
        for edge in self.cases(self._value(clause.advantage) - self._value(clause.disadvantage)):
            if roll.op not in OVER + UNDER:
                dice, plus = self._dice(roll, edge)
                self._look_up(timer, roll, self._face(dice, clause.name), plus, 0)
                continue
            dice, plus = self._dice(roll.args[0], -edge if roll.op in UNDER else edge)
            target = self._value(roll.args[1], "target")
            if clause.needs_total:
                self._look_up(timer, roll, self._face(dice, clause.name), plus, target)
            else:
                self._settle(timer, self._check(roll.op, dice, plus, target, clause.name))

    def _settle(self, timer: Timer, passed: Any) -> None:
        for _ in self.where(bool(timer.clause.success) and passed):
            self._do(timer.clause.success, timer)
        for _ in self.where(bool(timer.clause.failure) and negated(passed)):
            self._do(timer.clause.failure, timer)

    def _look_up(self, timer: Timer, roll: Node, face: Any, plus: Any, target: Any) -> None:
        """Act on the first row that matches, and otherwise on whether the target was met."""
        has_target, total = roll.op in OVER + UNDER, face + plus
        margin = target - total if roll.op in UNDER else total - target
        self.values.update(natural=face, result=total, margin=margin)
        unmatched: Any = True
        for rows, value in ((timer.clause.on, face if has_target else total), (timer.clause.margin, margin)):
            for row in rows:
                matches = unmatched & row.holds(value)
                for _ in self.where(matches):
                    self._do(row.actions, timer)
                unmatched = unmatched & negated(matches)
        for _ in self.where(has_target and unmatched):
            self._settle(timer, COMPARISONS[roll.op](total, target))

    def _do(self, actions: Iterable[Action], timer: Timer | None) -> None:
        for action in actions:
            for _ in self.where(self.values[ENDING] == 0):
                for _ in self.where(self._value(action.only_if)):
                    self._act(action, timer)

    def _act(self, action: Action, timer: Timer | None) -> None:
        verb, name, amount, _, passed_on = action
        if verb in ("add", "set"):
            self._change(verb, name, self._value(amount, name))
        elif verb == "stock":
            self.dice.add(name, added := self._value(amount, name))
            if name in self.values:
                self.values[name] = highest(0, self.values[name] + added)
        elif verb == "fill":
            self.dice.fill(name)
        elif verb == "delay":
            self.dice.send(self.each(lambda seconds: Delay(seconds=round(seconds)), self._value(amount, "delay")))
        elif verb == "end":
            self.values[ENDING] = self.program.ending_numbers[name]
        elif passed_on is not None:
            order = Order(rule=self.cast.label, number=self.cast.orders.index(passed_on))
            self.dice.send(order, to=1 if verb == "someone" else None)
        elif timer is not None:
            self._stop(timer)

    def _change(self, verb: str, name: str, amount: Any) -> None:
        """A limit stops a rise, and takes nothing away. Only hit points go below 0."""
        amount, before = math.trunc(amount), self.values.get(name)
        if before is not None:
            after = amount + before if verb == "add" else amount
            if (limit := self.program.limits.get(name)) is not None:
                after = lowest(after, highest(before, math.floor(self._value(limit))))
            self.values[name] = after if name == "hp" else highest(after, 0)
        if name in self.program.tallies and (self.cast.alone or before is None):
            self.dice.count(name, amount)
        if name in self.program.tracks:
            self._changed(verb, name, amount, before)
