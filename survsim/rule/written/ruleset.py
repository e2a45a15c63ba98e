"""A rule file as a ruleset. It holds only text, so it can be pickled and compared."""

import json
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from pydantic import model_serializer

from survsim.errors import InputError
from survsim.notation.names import find, fold
from survsim.notation.own_units import OwnUnits, in_force
from survsim.rule.base import Rule, Vocabulary, Wiring
from survsim.rule.fields import known_keys
from survsim.rule.listing import listing
from survsim.rule.setup import Setup
from survsim.rule.views import Day, Who
from survsim.rule.written.book import Book
from survsim.rule.written.model import FORMAT, KEYS, RuleFile
from survsim.rule.written.nodes import evaluate, names_in
from survsim.rule.written.script import names_used, targets

_SHARED = ("character", "starting", "issue", "day", "party", "track", "store")


def merged(base: Mapping[str, Any], changes: Mapping[str, Any], within: str = "") -> dict[str, Any]:
    """A rule's table with some keys replaced, at any depth."""
    table, given = dict(base), set[str]()
    for typed, value in changes.items():
        key = (find(typed, table) if str(typed)[:1].isalpha() else None) or str(typed)  # "2-9" is not "29"
        if key in given:
            raise InputError(f'"{key}" is given twice, in two spellings')
        given.add(key)
        old = table.get(key)
        if isinstance(old, Mapping) and isinstance(value, Mapping) and within != "decks":
            value = merged(old, value, fold(key))
        elif isinstance(old, Mapping) and isinstance(value, bool) and within == "parts":
            value = {**old, "enabled": value}
        elif isinstance(old, Mapping) and (inner := find("value", old)):
            value = {**old, inner: value}
        table[key] = value
    return table


def with_changes(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """As `merged`, where a knob's bare name stands for `knobs.NAME`."""
    table = merged(base, changes)
    holder = find("knobs", table) or "knobs"
    knobs = list(table[holder]) if isinstance(table.get(holder), Mapping) else []
    table = known_keys(table, [*RuleFile.model_fields, *knobs])
    turned = {name: table.pop(name) for name in knobs if name in table and name not in KEYS}
    return merged(table, {"knobs": turned}) if turned else table


@lru_cache(maxsize=256)
def _book(label: str, source: str, units: OwnUnits) -> Book:
    return Book(label, RuleFile.read(json.loads(source)), units)


class WrittenRule(Rule):
    """A rule written in TOML."""

    title: str
    source: str  # the file's table, as JSON
    units: Any = ()  # the scenario's own

    @property
    def book(self) -> Book:
        return _book(self.title, self.source, self.units)

    @property
    def label(self) -> str:
        return self.title

    @property
    def shown_name(self) -> str:
        return self.book.file.name or super().shown_name

    def vocabulary(self) -> Vocabulary:
        return self.book.vocabulary

    def __repr__(self) -> str:
        return f"<Rule {self.label!r}, written in TOML>"

    def _repr_html_(self) -> str:
        return listing(self.label, json.loads(self.source).items())

    @classmethod
    def of(cls, label: str, table: Mapping[str, Any]) -> "WrittenRule":
        """Every fault in the table shows here, before anything is played."""
        rule = cls(title=label, source=json.dumps(with_changes(table, {}), default=str), units=in_force())
        rule.vocabulary()
        return rule

    @model_serializer
    def table(self) -> dict[str, Any]:
        return {"format": FORMAT, **json.loads(self.source)}

    @property
    def readings(self) -> tuple[str, ...]:
        return tuple(self.book.file.readings)

    @property
    def notice(self) -> str:
        return self.book.file.notice

    def wiring(self) -> Wiring:
        """What it looks at and changes, in the words of a rule in Python."""
        script = self.book.script
        stores = targets(script, "stock", "fill", "use", "step")
        read = names_used((script, *self.book.needs.values())) | set(stores)
        reads = {f"{name}_left" if home == "store" else name for home, name in read if home in _SHARED}
        changes = [name for home, name in (*targets(script, "add", "set"), *stores) if home in _SHARED]
        events = tuple(dict.fromkeys(clause.event for clause in script.clauses if clause.event))
        return Wiring(tuple(sorted(reads)), tuple(changes), (), events, True, None, frozenset())

    def daily_choices(self) -> tuple[str, ...]:
        return tuple(fold(name) for name, entry in self.book.file.conditions.items() if entry.choice)

    def defines(self, method: str) -> bool:
        return method.removesuffix("_need") in self.book.needs if method.endswith("_need") else super().defines(method)

    def water_need(self, who: Who, day: Day) -> Fraction | None:
        return self._need("water", who, day)

    def food_need(self, who: Who, day: Day) -> Fraction | None:
        return self._need("food", who, day)

    def _need(self, store: str, who: Who, day: Day) -> Fraction | None:
        if (node := self.book.needs.get(store)) is None:
            return None
        values = {var: getattr(day if var.home == "day" else who, var.name) for var in names_in(node)}
        return max(Fraction(0), Fraction(evaluate(node, values)))

    def parts(self, setup: Setup) -> Sequence[Rule]:
        setup.notes.extend(self.book.notes)
        return [self]
