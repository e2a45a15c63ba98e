"""The bare odds of one roll."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from survsim.analysis.percents import percent
from survsim.errors import InputError
from survsim.notation.names import fold
from survsim.rule.fields import at_key
from survsim.rule.views import SCORES
from survsim.rule.written.amounts import as_amount, doubt_about
from survsim.rule.written.names import BUILT_IN
from survsim.rule.written.nodes import NUMBER, TRUTH, evaluate, is_closed
from survsim.rule.written.reader import Reader
from survsim.rule.written.scopes import knob
from survsim.rule.written.spread import Spread

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Odds:
    """`chances` gives each total its chance. A check comes to 1 if it passes and 0 if not, and has a `chance`."""

    roll: str
    chances: dict[float, float]
    is_check: bool

    @property
    def chance(self) -> float | None:
        return self.chances.get(1, 0.0) if self.is_check else None

    @property
    def mean(self) -> float:
        return math.fsum(total * chance for total, chance in self.chances.items())

    @property
    def sd(self) -> float:
        return math.sqrt(math.fsum((total - self.mean) ** 2 * chance for total, chance in self.chances.items()))

    def at_least(self, total: float) -> float:
        return min(1.0, math.fsum(chance for one, chance in self.chances.items() if one >= total))

    def rows(self) -> list[dict[str, float]]:
        rows, left = [], 0.0
        for total, chance in reversed(self.chances.items()):
            rows.append({"total": total, "chance": chance, "at_least": min(1.0, left := left + chance)})
        return rows[::-1]

    def table(self) -> "pd.DataFrame":
        """A row for each `total`, with its `chance` and that of rolling `at_least` so much."""
        import pandas as pd

        return pd.DataFrame(self.rows())

    def to_dict(self) -> dict[str, Any]:
        return {"roll": self.roll, "chance": self.chance, "mean": self.mean, "sd": self.sd, "totals": self.rows()}

    def __repr__(self) -> str:
        if self.chance is not None:
            return f"{self.roll} passes {percent(self.chance, 2)} of the time."
        return f"{self.roll} comes to {self.mean:.4g} on average, give or take {self.sd:.3g}."


def odds(roll: str, set: Mapping[str, Any] | None = None) -> Odds:
    """Of dice or a check, as a rule would write it. `set` gives names their values, and a score is otherwise 10."""
    scope = {score: knob(10) for score in SCORES} | {f"{score}_bonus": BUILT_IN[f"{score}_bonus"] for score in SCORES}
    for name, value in (set or {}).items():
        with at_key(name):
            scope[fold(name)] = knob(value)
    reader = Reader(scope)
    reader.declaring = "Give any other name a value with `set`."
    node = reader.read(roll)
    if not is_closed(node) or node.kind not in (NUMBER, TRUTH):
        raise InputError(f'"{roll}" is no plain roll. Write it like "2d6 + 1" or "d20 + con_bonus >= 12".')
    fall, counted = evaluate(node, {}), as_amount(node)
    # As a check, "6d6>=6" could never fail, so it counts successes.
    if isinstance(fall, Spread) and len(fall.odds()) == 1 and not doubt_about(node):
        node, fall = counted, evaluate(counted, {})
    chances = fall.odds() if isinstance(fall, Spread) else {fall: 1.0}
    totals = {int(total) if total == int(total) else float(total): chance for total, chance in chances.items()}
    return Odds(str(roll), totals, node.kind == TRUTH)
