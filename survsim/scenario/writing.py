"""A scenario's tables as the text of a file that loads again."""

from collections.abc import Mapping, Sequence
from typing import Any

from survsim.notation.names import find, fold
from survsim.rule.base import Rule
from survsim.rule.written.ruleset import WrittenRule, with_changes
from survsim.rules import catalog
from survsim.scenario.journey import Journey
from survsim.scenario.overrides import entries
from survsim.scenario.resolve import Used
from survsim.scenario.tables import Character, Conditions, LegTable, Table, Timing
from survsim.scenario.weather import OWN_KEYS
from survsim.scenario.words import Words


def as_toml(data: Table, journey: Journey, swapped_out: Sequence[Rule]) -> str:
    import tomli_w

    rules, comments = {}, []
    for (name, table), rule in zip(data["rules"].items(), journey.rulesets, strict=True):
        if isinstance(table, WrittenRule):
            rules[name] = table.model_dump()
        elif not isinstance(table, Rule):
            # A knob that was turned by its bare name goes to its place under `knobs`.
            stands_alone = isinstance(rule, WrittenRule) and (name not in catalog.names() or find("format", table))
            rules[name] = with_changes(table, {}) if stands_alone else table
        elif name in catalog.names() and type(table) is type(catalog.ruleset(name)):
            rules[name] = table.model_dump(mode="json", exclude_unset=True, exclude_none=True)
        else:
            comments.append(f"Also plays by a rule written in Python: {table!r}")
    data = data | {"rules": rules}
    if swapped_out:
        sieve = _Sieve(journey, swapped_out)
        data = sieve.top(data)
        comments += [f"Left out, since these rules cannot use it: {what}" for what in sorted(sieve.left_out)]
    return "".join(f"# {' '.join(line.split())}\n" for line in comments) + tomli_w.dumps(writable(data))


class _Sieve:
    """Takes out what only the swapped-out rules can read, and a file would be refused for."""

    def __init__(self, journey: Journey, swapped_out: Sequence[Rule]) -> None:
        self.words = Words(journey.rulesets, swapped_out)
        self.stores = Used(journey.rulesets, journey.parts).stores
        self.left_out: set[str] = set()

    def top(self, data: Table) -> Table:
        kept = self._tables(data)
        if "party" in data:
            kept["party"] = [
                self._only(sheet, [key for key in sheet if self.words.knows("sheet", Character, key)])
                for sheet in entries(data, "party")
            ]
        if "legs" in data:
            kept["legs"] = [self._tables(self._day(leg, *LegTable.model_fields)) for leg in entries(data, "legs")]
        return self._counted(kept)

    def _tables(self, table: Table) -> Table:
        """The tables that stand both at the top and in a leg."""
        kept = dict(table)
        if key := find("conditions", table):
            kept[key] = self._day(table[key])
        if key := find("weather", table):
            kept[key] = [self._day(entry, *OWN_KEYS) for entry in entries(table, key)]
        if key := find("events", table):
            kept[key] = [event for typed in entries(table, key) if (event := self._event(typed))]
        return kept

    def _day(self, table: Table, *also: str) -> Table:
        return self._only(
            table, [key for key in table if find(key, also) or self.words.knows("conditions", Conditions, key)]
        )

    def _event(self, event: Table) -> Table | None:
        kind = str(event[find("kind", event) or "kind"])
        if self.words.belongs_to_others(kind):
            self.left_out.add(f'the "{kind}" event')
            return None
        kept = self._counted(event) if fold(kind) == "resupply" else event
        return kept if kept == event or not all(find(key, Timing.model_fields) for key in kept) else None

    def _counted(self, table: Table) -> Table:
        if (key := find("stores", table)) is None:
            return table
        stores = self._only(dict(table[key]), [name for name in dict(table[key]) if fold(name) in self.stores])
        return {other: stores if other == key else value for other, value in table.items() if stores or other != key}

    def _only(self, table: Table, keys: list[str]) -> Table:
        self.left_out |= table.keys() - keys
        return {key: table[key] for key in keys}


def writable(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): writable(item) for key, item in value.items() if item is not None}
    if isinstance(value, (list, tuple)) and type(value) in (list, tuple):
        return [writable(item) for item in value]
    return value if type(value) in (bool, int, float, str) else str(value)
