"""A rule file's acts for a whole batch at once."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from survsim.rule.batch import ENDING, Batch
from survsim.rule.columns import chosen, highest, is_numeric, lowest, negated
from survsim.rule.dice import Change, Rolled
from survsim.rule.events import Event
from survsim.rule.stages import FINE, Stage
from survsim.rule.written.clauses import UNDER, just_passing, names_used
from survsim.rule.written.columnwise import apart, rolled, value_of
from survsim.rule.written.nodes import COMPARISONS, Node
from survsim.rule.written.program import BEGUN
from survsim.rule.written.spread import Spread, kept_of_two
from survsim.rule.written.turn import CAUSE, Cast, Turn


class BatchTurn(Turn):
    """Every track that the rule changes is among its values."""

    dice: Batch

    def __init__(self, cast: Cast, batch: Batch) -> None:
        batch.values.setdefault(CAUSE, 0)
        super().__init__(cast, batch.values, batch)

    def where(self, holds: Any) -> Iterable[Any]:
        return self.dice.where(holds)

    def cases(self, value: Any) -> Iterable[Any]:
        return self.dice.cases(value)

    def each(self, function: Any, *values: Any) -> Any:
        return self.dice.each(function, *values)

    def _value(self, node: Node, label: str = "") -> Any:
        return rolled(value_of(node, self.dice), self.dice, label)

    def _dice(self, node: Node, edge: int) -> tuple[Any, Any]:
        natural, plus = apart(value_of(node, self.dice))
        if isinstance(natural, Spread) or not edge:
            return kept_of_two(natural, edge), plus
        kept = highest if edge > 0 else lowest
        return lambda label: kept(self._face(natural, label), self._face(natural, label)), plus

    def _face(self, dice: Any, label: str) -> Any:
        return rolled(dice, self.dice, label)

    def _check(self, op: str, dice: Any, plus: Any, target: Any, label: str) -> Any:
        if not (isinstance(dice, Spread) and dice.is_whole):
            return COMPARISONS[op](self._face(dice, label) + plus, target)
        gap, under = target - plus, op in UNDER
        if not is_numeric(gap):  # it may be endless
            gap = highest(dice.totals[0] - 1, lowest(gap, dice.totals[-1] + 1))
        reached = self.dice.reaches(dice, math.ceil(gap) if op in (">=", "<") else math.floor(gap) + 1, label)
        passed = negated(reached) if under else reached
        self.dice.tell(_told_check, op, label, passed, dice, plus, target)
        return passed

    def _changed(self, verb: str, name: str, amount: Any, before: Any) -> None:
        self.dice.tell(lambda after, before: Change("add", name, after - before), self.values[name], before)

    def _shift(self, track: str, amount: Any) -> None:
        self.values[track] = highest(0, self.values[track] + amount)
        self.dice.tell(Change, "add", track, amount)


def _told_check(op: str, label: str, passed: Any, dice: Spread, plus: Any, target: Any) -> Rolled:
    if not (isinstance(plus, int) and isinstance(target, int)):
        return Rolled(f"{label} ({dice.shifted(plus)} {op} {target})", bool(passed))
    return Rolled(label, bool(passed), dice, plus, just_passing(op, target), under=op in UNDER)


class Together:
    """The `Player` of a rule file. Its stages are numbered first, and then each ending with each cause."""

    def __init__(self, cast: Cast) -> None:
        self._cast, program = cast, cast.program
        script = program.script
        self.sensed: Sequence[str] = tuple(program.sensed)
        self.own = program.own
        self.sends = bool(script.changes("delay", "everyone", "someone"))
        self.wakes_itself = bool(program.effects) or any(
            clause.onset or "rolls" in names_used(clause.when) for clause in script.clauses
        )
        self._levels, self._causes = len(script.levels), len(script.clauses) + 1

    def wake(self, batch: Batch) -> None:
        BatchTurn(self._cast, batch).finish()

    def tick(self, batch: Batch, due: Mapping[str, Any]) -> None:
        turn = BatchTurn(self._cast, batch)
        for timer in self._cast.program.timers:
            for _ in batch.where(due.get(timer.clock, False)):
                turn.tick(timer)
        turn.finish()

    def befall(self, batch: Batch, event: Event) -> None:
        turn = BatchTurn(self._cast, batch)
        turn.hear(event)
        turn.finish()

    def stage(self, batch: Batch) -> Any:
        ending, level = batch.values[ENDING], 0
        for _ in batch.where(going := ending == 0):
            for _ in batch.where(begun := batch.values[BEGUN]):
                level = value_of(self._cast.program.level, batch) * begun
        return chosen(going, level, ending * self._causes + batch.values.get(CAUSE, 0) + self._levels)

    def named(self, stage: int) -> tuple[Stage, bool]:
        if stage <= self._levels:
            return self._cast.program.script.levels[stage - 1].stage if stage else FINE, False
        ended = self._cast.ended(*divmod(stage - self._levels, self._causes))
        return Stage(ended.name, ended.rung), True
