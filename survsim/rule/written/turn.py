"""One act of a rule written in TOML: a clock comes due, an event befalls, or what it senses changes."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from survsim.notation.names import find
from survsim.rule.dice import Dice
from survsim.rule.events import Delay, Event
from survsim.rule.loose import Slate
from survsim.rule.stages import Dead, Ended, Rung
from survsim.rule.written.actions import DEAD, Action, is_death
from survsim.rule.written.clauses import OVER, UNDER, Clause, Row
from survsim.rule.written.declared import Happening, Order
from survsim.rule.written.formulas import changed, update
from survsim.rule.written.names import STAGE_TRACKS
from survsim.rule.written.nodes import COMPARISONS, TRUTH, Node, evaluate
from survsim.rule.written.program import Level, Program
from survsim.rule.written.spread import Spread, combined

IDLE, RUNNING, SPENT = 0, 1, 2  # a spent clause waits for its trigger to lapse, or for its event
NO_EFFECTS = (0,) * len(STAGE_TRACKS)


class State(NamedTuple):
    counters: tuple[int, ...] = ()
    rolls: tuple[int, ...] = ()  # by clause
    phases: tuple[int, ...] = ()  # by clause
    effects: tuple[int, ...] = ()  # what its stage has put on the shared tracks; empty before the first act


class Cast(NamedTuple):
    """All that one machine's turns share."""

    program: Program
    label: str
    cause: str
    orders: list[Action]
    alone: bool  # played by `lasts`: endings keep their names, and counters are counted out


def clock(number: int) -> str:
    return f"clock_{number}"


def values_of(program: Program, state: State, reading: tuple[Any, ...]) -> dict[str, Any]:
    return dict(zip(program.slots, reading + state.counters, strict=True))


class Gauged(dict[str, Any]):
    """Values whose gauges are dropped when a loose value changes, and read afresh when next needed."""

    def __init__(self, values: dict[str, Any], gauges: Iterable[str], slate: Slate) -> None:
        super().__init__(values)
        self._gauges, self._slate = gauges, slate

    def __missing__(self, gauge: str) -> Any:
        fresh = dict(zip(self._gauges, self._slate.look(), strict=False))
        self.update(fresh)
        return fresh[gauge]


def level_of(program: Program, values: dict[str, Any]) -> Level | None:
    return next((level for level in reversed(program.script.levels) if evaluate(level.when, values)), None)


class Turn:
    def __init__(self, cast: Cast, state: State, reading: tuple[Any, ...], dice: Dice) -> None:
        self.program = program = cast.program
        self.cast, self.dice = cast, dice
        self.clauses, self.values = program.script.clauses, values_of(program, state, reading)
        if program.loose:
            self.values = Gauged(self.values, program.gauges, dice.slate)
        self.rolls, self.phases, self.effects = list(state.rolls), list(state.phases), state.effects
        self.ending: str | None = None
        self.cause = cast.cause
        if not state.effects:
            self.effects = NO_EFFECTS
            for name, node in program.script.start:
                self._change("add", name, max(0, self._value(node, name)))

    def tick(self, number: int) -> "Turn":
        clause = self.clauses[number]
        self.cause, self.values["rolls"] = clause.cause, self.rolls[number]
        if clause.roll is not None:
            self._do(self._roll(clause, clause.roll), number)
        self._do(clause.do, number)
        self.rolls[number] = int(min(self.rolls[number] + 1, self.program.most_rolls[number]))
        if clause.every is None:
            self.phases[number] = SPENT
        elif self.phases[number] == RUNNING and self.ending is None:
            self.values["rolls"] = self.rolls[number]
            self.dice.wait(max(1, math.ceil(self._value(clause.every))), clock(number))
        return self

    def hear(self, event: Event) -> "Turn":
        if isinstance(event, Order):
            if event.rule == self.cast.label:
                self._do([self.program.script.orders[event.number]], None)
            return self
        for number, clause in enumerate(self.clauses):
            if type(event) is clause.event and self._holds(number):
                for name, value in event.__dict__.items() if isinstance(event, Happening) else ():
                    if value is not None:
                        self._change("set", name, value)
                self._begin(number)
        return self

    def finish(self) -> State | Ended:
        """Start and stop clocks as their triggers now stand, and apply any ending and the stage."""
        for _ in range(len(self.clauses) + 1):  # an onset may meet another clause's trigger
            if self._is_over() or not self._follow_triggers():
                break
        over = self._is_over()
        if self.program.staged:
            self._apply(None if over else level_of(self.program, self.values))
        if self.ending is not None:
            return self._end(self.ending)
        counters = [int(min(self.values[name], self.program.ceilings[name])) for name in self.program.stored]
        return State(tuple(counters), tuple(self.rolls), tuple(self.phases), self.effects)

    def _is_over(self) -> bool:
        for name, when in self.program.script.ends:
            if self.ending is None and evaluate(when, self.values):
                self.ending = name
        return self.ending is not None

    def _holds(self, number: int) -> bool:
        self.values["rolls"] = self.rolls[number]
        return bool(evaluate(self.clauses[number].when, self.values))

    def _follow_triggers(self) -> bool:
        """Whether any clause began with an action."""
        acted = False
        for number, clause in enumerate(self.clauses):
            if not self._holds(number) or (clause.event and self.phases[number] == SPENT):
                self.phases[number], self.rolls[number] = IDLE, 0
                if clause.acts:
                    self.dice.cancel(clock(number))
            elif self.phases[number] == IDLE and clause.event is None:
                acted |= self._begin(number)
        return acted

    def _begin(self, number: int) -> bool:
        clause = self.clauses[number]
        self.phases[number], self.rolls[number], self.values["rolls"] = RUNNING, 0, 0
        if clause.onset:
            self.cause = clause.cause
            self._do(clause.onset, number)
        if clause.acts and self.phases[number] == RUNNING and self.ending is None:
            wait = sum(max(0, math.ceil(self._value(node, "time"))) for node in (clause.after, clause.every) if node)
            if not wait:
                self.tick(number)
                return True
            self.dice.wait(wait, clock(number))
        return bool(clause.onset)

    def _roll(self, clause: Clause, roll: Node) -> Iterable[Action]:
        has_target = roll.op in OVER + UNDER
        if roll.kind == TRUTH and not has_target:
            fall = evaluate(roll, self.values)
            passed = self.dice.chance(fall.at_least(1), clause.name) if isinstance(fall, Spread) else fall
            return clause.success if passed else clause.failure
        fall = evaluate(roll.args[0] if has_target else roll, self.values)
        natural, plus = (fall.natural, fall.plus) if isinstance(fall, Spread) else (0, fall)
        edge = evaluate(clause.advantage, self.values) - evaluate(clause.disadvantage, self.values)
        if edge and isinstance(natural, Spread):
            kept = ("highest", max) if (edge > 0) != (roll.op in UNDER) else ("lowest", min)
            natural = combined(*kept, natural, natural)
        target = self._value(roll.args[1], "target") if has_target else 0
        if isinstance(natural, Spread) and not clause.needs_total:
            return clause.success if self._check(roll.op, natural, plus, target, clause.name) else clause.failure
        face = self.dice.roll(natural, clause.name) if isinstance(natural, Spread) else natural
        margin = (face + plus - target) * (-1 if roll.op in UNDER else 1)
        self.values |= {"natural": face, "result": face + plus, "margin": margin}
        row = _row(clause.on, face if has_target else face + plus) or _row(clause.margin, margin)
        if row is not None or not has_target:
            return row.actions if row else ()
        return clause.success if COMPARISONS[roll.op](face + plus, target) else clause.failure

    def _check(self, op: str, natural: Spread, plus: Any, target: Any, label: str) -> bool:
        if natural.is_whole and isinstance(plus, int) and isinstance(target, int):
            target += (op == ">") - (op == "<")
            return self.dice.check(natural, plus=plus, target=target, label=label, under=op in UNDER)
        passes = combined(op, COMPARISONS[op], natural.shifted(plus), target)
        return self.dice.chance(passes.at_least(1), f"{label} {passes}")

    def _value(self, node: Node, label: str = "") -> Any:
        value = evaluate(node, self.values)
        if not isinstance(value, Spread):
            return value
        return self.dice.chance(value.at_least(1)) if node.kind == TRUTH else self.dice.roll(value, label)

    def _do(self, actions: Iterable[Action], number: int | None) -> None:
        for verb, name, amount, only_if, passed_on in actions:
            if self.ending is not None or not self._value(only_if):
                continue
            if verb in ("add", "set"):
                value = self._value(amount, name)
                if name in self.program.loose and isinstance(evaluate(amount, self.values), Spread):
                    self.dice.slate.spend_last_roll()
                self._change(verb, name, value)
            elif verb == "stock":
                self.dice.add(name, added := self._value(amount, name))
                if name in self.values:
                    self.values[name] = max(0, self.values[name] + added)
            elif verb == "fill":
                self.dice.fill(name)
            elif verb == "delay":
                self.dice.send(Delay(seconds=round(self._value(amount, "delay"))))
            elif verb == "end":
                self.ending = find(name, [ending for ending, _ in self.program.script.ends]) or name
            elif passed_on is not None:
                order = Order(rule=self.cast.label, number=self.cast.orders.index(passed_on))
                self.dice.send(order, to=1 if verb == "someone" else None)
            elif number is not None:
                self.phases[number] = SPENT
                if self.clauses[number].acts:
                    self.dice.cancel(clock(number))

    def _change(self, verb: str, name: str, amount: Any) -> None:
        program = self.program
        limits = [_whole(evaluate(program.limits[name], self.values), math.floor)] if name in program.limits else []
        amount = _whole(amount, math.trunc)
        if name in program.loose:
            limits += [int(most)] if (most := program.ceilings.get(name, math.inf)) < math.inf else []
            self.dice.slate.updates += (update(name, verb, [amount, *limits]),)
            for gauge in program.gauges:
                self.values.pop(gauge, None)
            return
        if name in program.tallies and (self.cast.alone or name not in self.values):
            self.dice.count(name, amount)
        if name in self.values:
            before = self.values[name]
            self.values[name] = changed(name, before, verb, amount, limits)
            verb, amount = "add", self.values[name] - before
        if self.cast.alone and name in program.tracks and name not in self.values:  # nothing else is there to read it
            self.dice.count(name, amount if verb == "add" else 0)
        elif name in program.tracks:
            (self.dice.add if verb == "add" else self.dice.set)(name, amount)

    def _apply(self, level: Level | None) -> None:
        effects = tuple(int(evaluate(node, self.values)) for node in level.effects) if level else NO_EFFECTS
        for track, before, after in zip(STAGE_TRACKS, self.effects, effects, strict=True):
            self.dice.add(track, after - before)
        self.effects = effects

    def _end(self, ending: str) -> Ended:
        program = self.program
        if self.cast.alone:
            for name in sorted(set(program.stored) - program.tallies):
                self.dice.count(name, int(min(self.values[name], program.ceilings[name])))
            return Ended(ending)
        if is_death(ending):
            return Dead(self.cause if ending == DEAD else ending.removeprefix(f"{DEAD} of "))
        rungs = (level.stage.rung for level in program.script.levels if find(ending, [level.stage.name]))
        return Ended(ending, next(rungs, Rung.FINE))


def _whole(value: Any, rounded: Callable[[Any], int]) -> Any:
    return value if isinstance(value, Node) else rounded(value)


def _row(rows: Iterable[Row], value: Any) -> Row | None:
    return next((row for row in rows if row.low <= value <= row.high), None)
