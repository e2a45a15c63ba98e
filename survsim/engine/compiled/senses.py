"""Works out, once a day, the pieces of a rule file's expressions that rest on the sheet, the day and the ration."""

from fractions import Fraction
from typing import Any

import numpy as np

from survsim.engine.compiled.expressions import SHEETS, topics_behind
from survsim.engine.compiled.program import Program
from survsim.engine.compiled.routine import MOST, Routines
from survsim.engine.core.arrays import Array, fitting, narrowed
from survsim.engine.core.codes import ARRIVED
from survsim.engine.core.lookup import Lookup, Numbered
from survsim.engine.core.state import SCENE, TODAY, Slot, State
from survsim.rule.written.nodes import TRUTH, Node, evaluate, names_in


class Sense:
    """One such piece, evaluated in plain Python for each combination of ids that comes up."""

    def __init__(self, program: Program, routines: Routines, node: Node) -> None:
        self._program, self._routines, self._node = program, routines, node
        self.topics = topics_behind(node)
        of_sheet = any(var.home not in ("issue", "day") for var in names_in(node))
        self._slots = [*sorted(self.topics), *[SHEETS] * of_sheet]
        self._values: Numbered[tuple[int, int]] = Numbered((0, 0), (1, 0))  # the top, and the bottom less 1
        self._lookup = Lookup(self._work_out)

    def refresh(self, state: State, indices: list[int]) -> None:
        """Fill the columns of these numbers."""
        ids = narrowed(self._lookup(*(state[slot] for slot in self._slots)))
        for place, part in enumerate(("top", "bottom")):
            values = [0, 1][: 2 - place] if self._node.kind == TRUTH else [one[place] for one in self._values.values]
            column = self._column(ids, values)
            for slot in (self._program.slot("sensed", index, part) for index in indices):
                self._routines.hold(slot, min(values), max(values), "an amount")
                state[slot] = column

    def _column(self, ids: Array, values: list[int]) -> Array:
        dtype = fitting(min(values), max(values))
        if not any(values):
            column = np.zeros((1, 1), dtype)
        else:
            column = ids.astype(dtype) if values == [0, 1] else np.array(values, dtype).take(ids)
        column.flags.writeable = False
        return column

    def _work_out(self, *ids: int) -> int:
        codes, by_slot = self._program.setting.codes, dict(zip(self._slots, ids, strict=True))
        if by_slot.get(SCENE) == ARRIVED:
            return 0

        def value(home: str, name: str) -> Any:
            if home == "issue":
                portion = codes.portions[by_slot[Slot("portions", name.removesuffix("_need"))]]
                return portion.need.under(self._program.label) if name.endswith("_need") else portion.amount
            if (home, name) == ("day", "today"):
                return by_slot[TODAY]
            return dict(codes.scenes[by_slot[SCENE]] if home == "day" else codes.sheets[by_slot[SHEETS]]).get(name) or 0

        found = Fraction(evaluate(self._node, {var: value(*var) for var in names_in(self._node)}))
        if found.denominator > MOST**0.5:
            found = found.limit_denominator(int(MOST**0.5))
        return self._values((found.numerator, found.denominator - 1))
