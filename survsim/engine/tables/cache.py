"""Where one call keeps its tables, so that all its scenarios share them."""

from collections.abc import Hashable
from typing import Any

from survsim.engine.core.budget import Budget
from survsim.engine.core.codes import Codes
from survsim.engine.tables.table import Table
from survsim.engine.tables.wiring import Layout
from survsim.rule.base import Rule


class Tables:
    """The tables of one call. A sweep or an explorer keeps one for all its points; none outlives its call."""

    MOST_KEPT = 64  # settings of one rule, so that a long sweep of a knob cannot fill memory
    MOST_POSITIONS = 30_000  # in the older settings' tables, at 5 to 15 KB each

    def __init__(self) -> None:
        self.codes, self.budget = Codes(), Budget()
        self._kept: dict[Hashable, list[tuple[object, Any]]] = {}

    def kept(self, key: Hashable, rules: object, build: Any) -> Any:
        """What `build` gave for this key and equal rules before, or else a new one."""
        settings = self._kept.setdefault(key, [])
        found = next((value for other, value in settings if other is rules or other == rules), None)
        if found is None:
            settings.append((rules, found := build()))
            del settings[: -self.MOST_KEPT]
        return found

    def table(self, rule: Rule, layout: Layout) -> Table:
        table: Table = self.kept((type(rule), layout), rule, lambda: Table(rule, layout, self.codes, self.budget))
        settings = self._kept[type(rule), layout]
        while len(settings) > 2 and sum(len(older.steps.positions) for _, older in settings[:-2]) > self.MOST_POSITIONS:
            del settings[0]
        return table
