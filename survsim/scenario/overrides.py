"""Changing a scenario's tables by dotted key, as `--set`, `Scenario.set` and variants do."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from survsim.errors import InputError, hint
from survsim.notation.names import find, fold, letters
from survsim.rule.base import Rule
from survsim.rule.fields import KeyedError, known_keys
from survsim.rule.files import parse_toml
from survsim.rule.written.model import RuleFile
from survsim.scenario.tables import LegTable, Table

LISTS = ("party", "legs", "events", "animals", "weather", "tactics")
_TABLES = ("water", "food", "supplies", "conditions", "stores", "knobs", "next")  # within an entry


def parse_value(text: str) -> Any:
    """A value as typed after `=` on the command line: TOML where it is TOML, and otherwise text."""
    typed = text.lower() if fold(text) in ("true", "false") else text
    try:  # in braces, so that nothing after a "#" or a comma is lost
        (value,) = parse_toml(f"typed = {{ value = {typed} }}", "")["typed"].values()
    except ValueError:
        return text.strip()
    return value if isinstance(value, (bool, int, float, str, list, dict)) else text.strip()


def parse_setting(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f'"{text}" is not KEY=VALUE, as in water.carried="8 gallons"')
    return key.strip(), parse_value(value)


def parts_of(key: str) -> tuple[str, ...]:
    """The steps of a dotted key, any of which may be in quotes."""
    steps = re.findall(r"""\s*(?:"([^"]*)"|'([^']*)'|([^.]*))\s*\.""", f"{key}.")
    return tuple("".join(step).strip() for step in steps)


def dotted(path: Sequence[str]) -> str:
    return ".".join(f'"{step}"' if "." in step else step for step in path)


def spelling(path: Sequence[str]) -> tuple[str, ...]:
    """The same for any two spellings of one dotted key."""
    return tuple(map(letters, path))


def leaves(changes: Mapping[str, Any], path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value in nested tables, with the path to it. The outermost keys may be dotted."""
    for key, value in changes.items():
        here = (*path, str(key)) if path else parts_of(str(key))
        if isinstance(value, Mapping) and value:
            yield from leaves(value, here)
        else:
            yield here, value


def changed(node: Any, path: Sequence[str], value: Any) -> Any:
    """A copy of `node` with the value at `path` replaced, or removed if it is None. `node` is left as it was."""
    if not path:
        return node if value == {} and isinstance(node, (dict, Rule)) else _plain(value)
    if isinstance(node, Rule):
        knobs = known_keys({path[0]: None}, dict(type(node).model_fields), "knob")
        given = {key: getattr(node, key) for key in node.model_fields_set}
        return type(node)(**changed(given, [*knobs, *path[1:]], value))
    if not isinstance(node, Mapping):
        raise KeyedError(path[0], f"cannot be set, since {node!r} is not a table")
    node = _without_twin(node, path)
    key = find(path[0], tuple(node)) or path[0]
    if value is None and len(path) == 1:
        return {other: kept for other, kept in node.items() if other != key}
    if fold(key) == "parts" and len(path) == 2 and isinstance(value, bool) and _has(node.get(key), path[1]):
        path = (*path, "enabled")
    try:
        if fold(key) in LISTS and len(path) > 1:
            return {**node, key: _changed_entries(entries(node, key), path[1:], value, fold(key) == "tactics")}
        return {**node, key: changed(node.get(key, {} if len(path) > 1 else None), path[1:], value)}
    except KeyedError as error:
        raise KeyedError(f"{key}.{error.key}", error.problem) from None


def _has(table: Any, key: str) -> bool:
    return isinstance(table, Mapping) and isinstance(table.get(find(key, table)), Mapping)


def _without_twin(table: Mapping[str, Any], path: Sequence[str]) -> Mapping[str, Any]:
    """A rule's knob may stand bare or under `knobs`. The old bare one must not outvote the new."""
    if len(path) > 1 and fold(path[0]) == "knobs" and not find(path[1], tuple(RuleFile.model_fields)):
        return changed(table, path[1:2], None)  # type: ignore[no-any-return]
    return table


def _in_leg(leg: Table, path: Sequence[str]) -> Sequence[str]:
    """A leg's conditions may stand bare or under `conditions`. A change goes to where the old value is."""
    nested = leg.get(find("conditions", tuple(leg)) or "")
    if len(path) == 1 and isinstance(nested, Mapping) and find(path[0], tuple(nested)):
        return ["conditions", *path]
    is_bare = len(path) == 2 and find(path[1], tuple(leg)) and not find(path[1], tuple(LegTable.model_fields))
    return path[1:] if is_bare and fold(path[0]) == "conditions" else path


def entries(node: Mapping[str, Any], key: str) -> list[Table]:
    listed = node.get(key, [{"name": "Traveller"}] if fold(key) == "party" else [])
    return list(listed) if isinstance(listed, (list, tuple)) else [listed]


def _changed_entries(entries: list[Table], path: Sequence[str], value: Any, is_tactics: bool) -> list[Table]:
    """One entry, by name or by number from 1, or else all of them. A tactic can be left out by its name."""
    if not all(isinstance(entry, Mapping) for entry in entries):
        raise KeyedError(path[0], "cannot be set, since the entries are not all tables")
    labels = [str(entry.get(find("name", tuple(entry)) or find("kind", tuple(entry)) or "", "")) for entry in entries]
    if not entries:
        raise KeyedError(
            path[0], "cannot be set, since the scenario has no such entries. Give a list of tables: [{ ... }]"
        )
    if (value is None or value is False) and is_tactics and (name := find(".".join(path), filter(None, labels))):
        return [entry for entry, label in zip(entries, labels, strict=True) if label != name]
    for cut in range(len(path) - 1, 0, -1):  # a name may hold dots
        typed = ".".join(path[:cut])
        chosen = (
            [label == typed for label in labels]
            if typed in labels
            else [bool(find(typed, (label,))) for label in labels]
        )
        if not any(chosen) and typed.isdecimal():
            chosen = [str(number) == typed for number in range(1, len(entries) + 1)]
        if any(chosen):
            return [
                changed(entry, _in_leg(entry, path[cut:]), value) if one else entry
                for entry, one in zip(entries, chosen, strict=True)
            ]
    if len(path) > 1 and fold(path[0]) not in (*_TABLES, *LISTS):
        choices = [label or str(number) for number, label in enumerate(labels, 1)]
        raise KeyedError(path[0], f"no entry has this name or number. {hint(path[0], choices)}")
    return [changed(entry, _in_leg(entry, path), value) for entry in entries]


def _plain(value: Any) -> Any:
    """numpy's numbers as Python's, so that `np.arange` can feed a key."""
    return value.item() if type(value).__module__ == "numpy" and not getattr(value, "ndim", 0) else value
