"""A rule file's act for one character, on `Dice` that are replayed over every way that they can fall."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from survsim.rule.batch import ENDING
from survsim.rule.dice import Dice
from survsim.rule.stages import Ended
from survsim.rule.written.clauses import UNDER, just_passing
from survsim.rule.written.nodes import COMPARISONS, TRUTH, Node, evaluate
from survsim.rule.written.program import Program
from survsim.rule.written.spread import Spread, combined, kept_of_two
from survsim.rule.written.turn import CAUSE, Cast, Turn


class State(NamedTuple):
    own: tuple[int, ...] = ()  # as the program names them


def values_of(program: Program, state: State, reading: tuple[Any, ...]) -> dict[str, Any]:
    return dict(zip(program.slots, (*reading, *state.own, 0), strict=True))


class SingleTurn(Turn):
    dice: Dice

    def __init__(self, cast: Cast, state: State, reading: tuple[Any, ...], dice: Dice) -> None:
        super().__init__(cast, values_of(cast.program, state, reading), dice)

    def result(self) -> State | Ended:
        self.finish()
        program, values = self.program, self.values
        if not values[ENDING]:
            return State(tuple([values[name] for name in program.own]))
        if not self.cast.alone:
            return self.cast.ended(values[ENDING], values[CAUSE])
        for name in sorted(set(program.stored) - program.tallies):
            self.dice.count(name, values[name])
        return Ended(program.endings[values[ENDING] - 1])

    def where(self, holds: Any) -> Iterable[Any]:
        return (None,) if holds else ()

    def cases(self, value: Any) -> Iterable[Any]:
        return (value,)

    def each(self, function: Any, *values: Any) -> Any:
        return function(*values)

    def _value(self, node: Node, label: str = "") -> Any:
        value = node.compiled(self.values)
        if type(value) is not Spread:
            return value
        return self.dice.chance(value.at_least(1), label) if node.kind == TRUTH else self.dice.roll(value, label)

    def _dice(self, node: Node, edge: int) -> tuple[Any, Any]:
        fall = evaluate(node, self.values)
        return (kept_of_two(fall.natural, edge), fall.plus) if isinstance(fall, Spread) else (0, fall)

    def _face(self, dice: Any, label: str) -> Any:
        return self.dice.roll(dice, label) if isinstance(dice, Spread) else dice

    def _check(self, op: str, dice: Any, plus: Any, target: Any, label: str) -> Any:
        if not isinstance(dice, Spread):
            return COMPARISONS[op](plus, target)
        if dice.is_whole and isinstance(plus, int) and isinstance(target, int):
            return self.dice.check(dice, plus=plus, target=just_passing(op, target), label=label, under=op in UNDER)
        passes = combined(op, COMPARISONS[op], dice.shifted(plus), target)
        return self.dice.chance(passes.at_least(1), f"{label} {passes}")

    def _changed(self, verb: str, name: str, amount: Any, before: Any) -> None:
        if before is not None:
            self.dice.add(name, self.values[name] - before)
        elif self.cast.alone:  # nothing else is there to read it
            self.dice.count(name, amount if verb == "add" else 0)
        else:
            (self.dice.add if verb == "add" else self.dice.set)(name, amount)

    def _shift(self, track: str, amount: Any) -> None:
        self.dice.add(track, amount)
