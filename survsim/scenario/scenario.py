"""The scenario that users hold: loaded from a file or built in Python, and never changed in place."""

import copy
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from survsim.errors import InputError
from survsim.notation.names import find, fold, letters, match
from survsim.notation.own_units import using
from survsim.rule.base import Rule
from survsim.rule.fields import KeyedError, at_key, known_keys
from survsim.rule.files import MAX_NESTING, read_shipped, read_toml
from survsim.rule.listing import listing
from survsim.rule.units import read_units
from survsim.rules import catalog
from survsim.scenario.keys import check_known
from survsim.scenario.overrides import changed, leaves, spelling
from survsim.scenario.provisions import typed_units
from survsim.scenario.resolve import resolve, top_level
from survsim.scenario.tables import MAX_ENTRIES, MAX_VARIED, Table, Top
from survsim.scenario.weather_files import with_weather
from survsim.scenario.writing import as_toml, writable

EXAMPLES = Path(__file__).parent / "examples"
MAX_RULESETS = 20


class Scenario:
    """A party, a journey and the rules to play it by. Keyword arguments are the keys of a scenario file.

    `rules` may also be a name, several joined by "+", a `Rule`, or a list of these.
    """

    def __init__(self, data: Mapping[str, Any] | None = None, /, **keys: Any) -> None:
        self._read(copy.deepcopy({**(data or {}), **keys}), None, ())
        self._check_variants()

    def _read(self, data: Mapping[str, Any], path: Path | None, swapped_out: tuple[Rule, ...]) -> None:
        self.path, self._swapped_out = path, swapped_out
        with self._naming_file():
            data = with_weather(data, path.parent if path else Path())
            units = read_units(top_level({key: data[key] for key in data if find(key, ("format", "units"))}).units)
        with self._naming_file(), using(units):
            top = top_level(data)
            with at_key("rules"):
                tables = _rule_tables(top.rules, path and path.parent)
                if not 0 < len(tables) <= MAX_RULESETS:
                    raise InputError(f"needs from 1 to {MAX_RULESETS} rulesets, as in [rules.{catalog.names()[0]}]")
                self.rules = {rule.label: rule for rule in (_ruleset(name, table) for name, table in tables.items())}
                if len(set(map(letters, self.rules))) < len(tables):
                    raise InputError("one ruleset is given twice, in two spellings")
            self.data: Table = known_keys(data, dict(Top.model_fields))
            self.data["rules"] = dict(zip(self.rules, tables.values(), strict=True))
            name = os.fsencode(path.stem).decode(errors="replace") if path else "Scenario"
            journey = resolve(top, tuple(self.rules.values()), swapped_out, name)
            self.journey = replace(journey, typed_units=typed_units(self.data, journey.units))

    def _check_variants(self) -> None:
        self.variants()

    def _with(self, data: Mapping[str, Any], swapped_out: tuple[Rule, ...] = ()) -> "Scenario":
        scenario = object.__new__(type(self))
        scenario._read(data, self.path, self._swapped_out + swapped_out)
        return scenario

    @contextmanager
    def _naming_file(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.path}: {error}" if self.path else str(error)) from None

    @property
    def name(self) -> str:
        return self.journey.name

    @property
    def notes(self) -> tuple[str, ...]:
        """How the scenario was read, and anything in it that its rulesets do not use."""
        return self.journey.notes

    def set(self, changes: Mapping[str, Any]) -> "Scenario":
        """A changed copy. Keys are dotted, as in "water.carried" or "party.Drover.vigor"; None removes one."""
        data, swapped_out = self.data, ()
        with self._naming_file(), using(self.journey.units):
            # A rule's file is read in before its knobs are turned, and a rule of one's own once it is all there.
            for path, value in sorted(_each_once(changes), key=lambda change: not _names_a_file(change[0])):
                before, data = data, changed(data, path, value)
                if value is None and not (len(path) == 2 and find(path[0], ["tactics"]) and data != before):
                    check_known(path, [*self.rules.values(), *self._swapped_out])
                if _names_a_file(path) or (len(path) < 3 and letters(path[0]) == "rules"):
                    with at_key("rules"):
                        data["rules"] = _rule_tables(data.get("rules"), self.path and self.path.parent, before["rules"])
        if not self.rules.keys() <= data["rules"].keys():
            swapped_out = tuple(self.rules.values())  # type: ignore[assignment]
        return self._with(data, swapped_out)

    def with_rules(self, *rules: "str | Rule | type[Rule]") -> "Scenario":
        """The same journey under other rules. A ruleset that the scenario already has keeps its knobs."""
        tables: Table = {}
        with self._naming_file(), at_key("rules"), using(self.journey.units):
            for name, table in listed_rules(list(rules)).items():
                own = find(name, tuple(self.rules)) if table == {} else None
                if table == {} and catalog.is_file(name):  # typed by the user, so from the current folder
                    table = catalog.inline(name, table, None)
                tables[own or name] = self.data["rules"][own] if own else table
        kept = {key: value for key, value in self.data.items() if key != "variants"}
        return self._with(kept | {"rules": tables}, tuple(self.rules.values()))

    def variants(self) -> "dict[str, Scenario]":
        """Each of `[variants]` as a scenario of its own."""
        if not self.data.get("variants"):
            return {}
        base = self._with({key: value for key, value in self.data.items() if key != "variants"})
        variants = {}
        work = len(self.data["variants"]) * base.journey.entries
        for name, changes in self.data["variants"].items():
            try:
                if work > MAX_VARIED:
                    raise InputError(f"the variants pass the limit of {MAX_VARIED:,} entries and kinds of day in all")
                variants[name] = base.set(changes)
                work += variants[name].journey.entries - base.journey.entries
            except InputError as error:
                with self._naming_file():
                    raise KeyedError(f'variants."{name}"', str(error).removeprefix(f"{self.path}: ")) from None
        return variants

    def to_toml(self) -> str:
        """The scenario as a file, rule files included. A rule written in Python is only named, in a comment."""
        return as_toml(self.data, self.journey, self._swapped_out)

    def _repr_html_(self) -> str:
        tables = writable(self.data)
        rows = [(key, value) for key, value in tables.items() if key not in ("name", "variants")]
        rows += [(f"variant: {name}", changes) for name, changes in tables.get("variants", {}).items()]
        return listing(self.name, rows, self.notes)

    def __repr__(self) -> str:
        return f"<Scenario {self.name!r}: {self.journey.size} characters under {' + '.join(self.rules)}>"


def load(path: str | os.PathLike[str]) -> Scenario:
    """Read a scenario file."""
    scenario, file = object.__new__(Scenario), Path(os.path.expanduser(path))
    scenario._read(read_toml(file), file, ())
    scenario._check_variants()
    return scenario


def examples() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in EXAMPLES.glob("*.toml")))


def example(name: str = "crossing") -> Scenario:
    """One of the scenarios that ship with survsim."""
    name = match(name, examples(), "example")
    data = read_shipped(EXAMPLES / f"{name}.toml")
    return Scenario(data if "name" in data else {"name": name} | data)


def listed_rules(rules: Any) -> Table:
    """Any way of giving rules, as a table of them by name."""
    if rules is None or isinstance(rules, Mapping):
        return dict(rules or {})
    if isinstance(rules, type) and issubclass(rules, Rule):
        rules = rules()
    if isinstance(rules, Rule):
        return {rules.label: rules}
    if isinstance(rules, os.PathLike) or (isinstance(rules, str) and catalog.is_file(rules) and os.path.isfile(rules)):
        return {str(rules): {}}
    if isinstance(rules, str):
        return {name.strip(): {} for name in rules.split("+")}
    if isinstance(rules, (list, tuple)):
        tables: Table = {}
        for name, table in (item for one in rules for item in listed_rules(one).items()):
            if tables.setdefault(name, table) != table:
                raise InputError(f'two rules are called "{name}"')
        return tables
    raise InputError(f"expected tables such as [rules.{catalog.names()[0]}], not {rules!r}")


def _names_a_file(path: tuple[str, ...]) -> bool:
    return letters(path[0]) == "rules" and spelling(path[2:]) == ("file",)


def _each_once(changes: Mapping[str, Any]) -> list[tuple[tuple[str, ...], Any]]:
    if not isinstance(changes, Mapping):
        raise InputError(f'expected keys and values, as in {{"water.carried": "8 gallons"}}, not {changes!r}')
    found: dict[tuple[str, ...], tuple[tuple[str, ...], Any]] = {}
    for path, value in leaves(copy.deepcopy(changes)):
        if len(path) > MAX_NESTING or len(found) >= MAX_ENTRIES:
            raise InputError(f"past the limit of {MAX_ENTRIES:,} changes at once, or of {MAX_NESTING} steps in a key")
        if spelling(path) in found:
            raise KeyedError(".".join(path), "is given twice, in two spellings")
        found[spelling(path)] = (path, value)
    return list(found.values())


def _rule_tables(rules: Any, folder: Path | None, in_play: Collection[str] = ()) -> Table:
    """`false` switches a ruleset off, and must name one as surely as `true` does."""
    tables: Table = {}
    listed = listed_rules(rules)
    if len(listed) > 2 * MAX_RULESETS:  # before any file is read
        raise InputError(f"is past the limit of {MAX_RULESETS} rulesets")
    for name, table in listed.items():
        with at_key(name):
            if isinstance(table, str):
                table = {"true": True, "yes": True, "false": False, "no": False}.get(fold(table), table)
            if isinstance(table, Mapping) or table is True:
                tables[name] = catalog.inline(name, {} if table is True else table, folder)
            elif isinstance(table, (Rule, type)):
                tables |= listed_rules(table)
            elif table is not False:
                raise InputError(f"expected a table of knobs, not {table!r}. A knob goes under its ruleset's name.")
            elif name not in in_play:
                catalog.inline(name, {}, folder)
    return tables


def _ruleset(name: str, table: Table | Rule) -> Rule:
    with at_key(name):
        return table if isinstance(table, Rule) else catalog.ruleset(name, table)
