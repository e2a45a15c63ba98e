"""A change made in a form, written into the scenario's text. Comments and layout are kept."""

import tomllib
from collections.abc import Mapping, MutableMapping
from pathlib import Path
from typing import Any, Literal

import tomli_w
import tomlkit
from pydantic import BaseModel

from survsim.errors import InputError
from survsim.notation.names import find
from survsim.rule.files import parse_toml
from survsim.scenario.overrides import changed, entries, leaves, parse_value, parts_of
from survsim.scenario.scenario import Scenario, listed_rules
from survsim.scenario.tables import Table
from survsim.web.question import Question


class Edit(BaseModel):
    """`set` a dotted key, `add` to a list, `remove` an entry such as "party.2", or `play` a ruleset or not."""

    action: Literal["set", "add", "remove", "play"]
    key: str
    value: Any = None


def edited(question: Question, edit: Edit) -> str:
    data = parse_toml(question.text, question.file)
    if edit.action == "play":
        return rewritten(question.text, _played(question, data, edit.key, bool(edit.value)))
    if edit.action == "set":
        return rewritten(question.text, _set(data, parts_of(edit.key), edit.value))
    name, _, number = edit.key.partition(".")
    key = find(name, data) or name
    listed = entries(data, key)
    if edit.action == "add":
        listed.append(_new_entry(question, name, len(listed) + 1))
    else:
        del listed[int(number) - 1 : int(number)]
    return rewritten(question.text, data | {key: listed} if listed else changed(data, [key], None))


def with_changes(text: str, changes: Mapping[str, Any]) -> str:
    """`changes` are as `Scenario.set` takes them."""
    data = tomllib.loads(text)
    for path, value in leaves(changes):
        data = _set(data, path, value)
    return rewritten(text, data)


def with_tactics(text: str, tactics: str) -> str:
    data = tomllib.loads(text)
    key = find("tactics", data) or "tactics"
    return rewritten(text, data | {key: [*entries(data, key), *tomllib.loads(tactics)["tactics"]]})


def _set(data: Table, path: tuple[str, ...], value: Any) -> Table:
    if isinstance(value, str):
        value = (value if path[-1] == "name" else parse_value(value)) if value.strip() else None
    if path[0] == "rules" and len(path) > 2:
        key = find("rules", data) or "rules"
        rules: Table = {name: {} if table is True else table for name, table in listed_rules(data.get(key)).items()}
        name = find(path[1], rules) or next((name for name in rules if Path(name).stem == path[1]), path[1])
        data, path = data | {key: rules}, (key, name, *_knob_at(rules.get(name), path[2:]))
    new: Table = changed(data, path, value)
    return new


def _knob_at(rule: Any, path: tuple[str, ...]) -> tuple[str, ...]:
    """A knob that the scenario itself declares is changed where it is declared."""
    knobs = rule.get("knobs") if isinstance(rule, Mapping) and path[0] not in rule else None
    knob = knobs.get(path[0]) if isinstance(knobs, Mapping) else None
    if isinstance(knob, Mapping) and not isinstance(knob.get("value"), list):
        return ("knobs", *path, "value")
    return path if knob is None or isinstance(knob, (list, Mapping)) else ("knobs", *path)


def _played(question: Question, data: Table, name: str, is_played: bool) -> Table:
    key = find("rules", data) or "rules"
    if is_played:
        return data | {key: listed_rules(data.get(key)) | {name: {}}}
    scenario = question.scenario()
    if list(scenario.rules) == [name]:
        raise InputError("a journey needs a ruleset. Tick another before you take this one away.")
    # Written out by the scenario, which leaves out what only that ruleset could read.
    rest = tomllib.loads(scenario.set({f"rules.{name}": None, "variants": None}).to_toml())
    variants = {label: one for label, one in scenario.data.get("variants", {}).items() if _suits(rest, one)}
    return rest | ({"variants": variants} if variants else {})


def _suits(data: Table, variant: Table) -> bool:
    try:
        Scenario(data).set(variant)
    except InputError:
        return False
    return True


def _new_entry(question: Question, name: str, number: int) -> Table:
    if name == "party":
        return {"name": f"Traveller {number}"}
    stores = question.scenario().journey.stores
    for store in (store for store in ("water", "food") if store in stores and stores[store].carried):
        return {"name": f"Tactic {number}", "when": f"{store}_left < 3 days", store: {"ration": "half"}}
    return {"name": f"Tactic {number}", "when": "standing < living", "rest": True}


def rewritten(text: str, data: Table) -> str:
    """The text, changed as little as will make it hold `data`. Failing that, it is written afresh."""
    try:
        document = tomlkit.parse(text)
        _update(document, tomllib.loads(text), data)
        if tomllib.loads(kept := document.as_string()) == data:
            return kept
    except ValueError:
        pass
    return tomli_w.dumps(data)


def _update(table: MutableMapping[str, Any], old: Table, new: Table) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        was = old.get(key)
        if isinstance(was, dict) and isinstance(value, dict):
            _update(table[key], was, value)
        elif was and _are_tables(was) and _are_tables(value):
            _update_entries(table[key], was, value)
        elif was != value or type(was) is not type(value):
            table[key] = value


def _update_entries(listed: Any, old: list[Table], new: list[Table]) -> None:
    if len(new) < len(old):
        gone = next((at for at, entry in enumerate(new) if entry != old[at]), len(new))
        del listed[gone]
        return _update_entries(listed, old[:gone] + old[gone + 1 :], new)
    for entry, was, now in zip(listed, old, new, strict=False):
        _update(entry, was, now)
    for entry in new[len(old) :]:
        listed.append(entry)
    return None


def _are_tables(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(entry, dict) for entry in value)
