"""Where one call keeps its tables, so that all its scenarios share them."""

from collections.abc import Hashable
from typing import Any

from survsim.engine.codes import Codes
from survsim.engine.outcomes import Layout
from survsim.engine.stage_table import StageTable
from survsim.engine.table import Table
from survsim.rule.base import Rule


class Tables:
    """The tables of one call. A sweep or an explorer keeps one for all its points; none outlives its call."""

    MOST_KEPT = 64  # settings of one rule, so that a long sweep of a knob cannot fill memory
    MOST_POSITIONS = 30_000  # in the older settings' tables, at 5 to 15 KB each

    def __init__(self) -> None:
        self.codes = Codes()
        self._kept: dict[Hashable, list[tuple[object, Any]]] = {}

    def kept(self, key: Hashable, rules: object, build: Any) -> Any:
        """What `build` gave for this key and equal rules before, or else a new one."""
        shelf = self._kept.setdefault(key, [])
        found = next((value for other, value in shelf if other is rules or other == rules), None)
        if found is None:
            shelf.append((rules, found := build()))
            del shelf[: -self.MOST_KEPT]
        return found

    def table(self, rule: Rule, layout: Layout) -> Table:

        def build() -> Table:
            return (StageTable if rule.wiring().player else Table)(rule, layout, self.codes)

        table: Table = self.kept((type(rule), layout), rule, build)
        shelf = self._kept[type(rule), layout]
        while len(shelf) > 2 and sum(len(older.steps.positions) for _, older in shelf[:-2]) > self.MOST_POSITIONS:
            del shelf[0]
        return table
