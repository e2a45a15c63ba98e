"""Which table each key belongs in, to help with one that is typed in the wrong place."""

from collections.abc import Iterable

from survsim.errors import hint
from survsim.notation.names import find, fold
from survsim.rule.base import Rule
from survsim.rule.fields import Fields, KeyedError
from survsim.rule.written.model import RuleFile
from survsim.rule.written.ruleset import WrittenRule
from survsim.rules import catalog
from survsim.scenario.tables import (
    Character,
    Conditions,
    LegStore,
    LegTable,
    PackAnimal,
    Store,
    TacticTable,
    Timing,
    Top,
)
from survsim.scenario.words import event_kinds


def homes(rules: Iterable[Rule]) -> dict[str, list[str]]:
    """The keys of each table, under these rules."""
    rules = list(rules)
    words = [rule.vocabulary() for rule in rules]
    models: dict[str, list[type[Fields]]] = {
        "party": [Character, *(one.sheet for one in words)],
        "conditions": [Conditions, *(one.conditions for one in words)],
        "water": [Store],
        "legs.water": [LegStore],
        "legs": [LegTable],
        "animals": [PackAnimal],
        "tactics": [TacticTable],
        "events": [Timing, *(event for events in event_kinds(words).values() for event in events)],
    }
    keys = {table: [key for model in listed for key in model.model_fields] for table, listed in models.items()}
    keys |= {f"rules.{rule.label}": _knob_names(rule) for rule in rules}
    return keys | {"rules": [rule.label for rule in rules]}


def _knob_names(rule: Rule) -> list[str]:
    return list(rule.book.file.knobs if isinstance(rule, WrittenRule) else type(rule).model_fields)


def unknown_at_top(key: str) -> KeyedError:
    tables = homes(map(catalog.ruleset, catalog.names()))
    meant = [f'"{table}.{found}"' for table, keys in tables.items() if (found := find(key, keys))]
    offer = f"Did you mean {' or '.join(meant[:3])}?" if meant else hint(key, Top.model_fields)
    return KeyedError(key, f"unknown key. {offer}")


def check_known(path: tuple[str, ...], rules: Iterable[Rule]) -> None:
    """Refuse a dotted key that ends in a word which no table has."""
    if find(path[0], ("stores", "variants", "units", "knobs")) or (find(path[0], ("rules",)) and len(path) > 3):
        return  # these hold the user's own words
    known, offered = ["next", *Top.model_fields, *RuleFile.model_fields], list[str]()
    for some in rules, map(catalog.ruleset, catalog.names()):  # the others are loaded only if need be
        tables = homes(some)
        offered = offered or tables.get(fold(path[0]), known)
        if find(path[-1], [*known, *(key for keys in tables.values() for key in keys)]):
            return
    raise KeyedError(".".join(path), f"unknown key. {hint(path[-1], offered)}")
