"""Compiles the `when` of every tactic into one routine."""

import numpy as np

from survsim.engine.compiled.code import Code
from survsim.engine.compiled.compiler import Compiled, Piece
from survsim.engine.compiled.expressions import Expressions
from survsim.engine.compiled.routine import Routines
from survsim.engine.core.arrays import Array, uniform
from survsim.engine.core.setting import Setting
from survsim.engine.play.rules import Rules
from survsim.errors import InputError, RuleError
from survsim.rule.written.script import Script, Side

LABEL = "[[tactics]]"


class CompiledTactics(Compiled):
    def __init__(self, setting: Setting, routines: Routines) -> None:
        super().__init__(Script(LABEL, LABEL, (), Side(), Side()), setting, routines)
        self._judging, self._measuring = self._piece("judge", self._judge_each), self._piece("measure", self._measure)

    def holding(self, rules: Rules) -> list[Array]:
        """For each tactic, a mask of the parties or the characters for whom it holds."""
        return [mask.view(bool) for (mask,) in self._run(self._judging, rules)]

    def features(self, rules: Rules) -> Array:
        """A row for each of the journey's features, and a column for each party."""
        rows = [top[0] / bottom[0].clip(1) for top, bottom in self._run(self._measuring, rules)]
        return np.array([np.broadcast_to(row, rules.crowd.width) for row in rows], float)

    def _run(self, piece: Piece, rules: Rules) -> list[list[Array]]:
        state, members = rules.state, range(rules.crowd.size)
        try:
            for sense, columns in self.senses.items():
                sense.refresh(state, [index for index, _ in columns])
            results = self.routine(piece, state).run(rules, None, members, members)
        except InputError as error:
            raise RuleError(f"a tactic's `when`: {error}") from None
        for slot in self.first_columns:  # so that they tell no parties apart
            state[slot] = uniform(0, "int8")
        return [columns for _, columns in results]

    def _judge_each(self, code: Code) -> None:
        reads = Expressions(code, self.program)
        for tactic in self.program.setting.journey.tactics:
            able = reads.able(tactic.of_party)
            code.result("holds", code.both(able, reads.truth(self.program.bound(tactic.when), able)))

    def _measure(self, code: Code) -> None:
        reads = Expressions(code, self.program)
        for feature in self.program.setting.journey.features:
            code.result("feature", *reads.number(self.program.bound(feature), reads.able(of_party=True)))
