"""Finds a ruleset: a module here that names its class as `RULESET`, a file in `book`, or a user's own TOML."""

import importlib
import os
import pkgutil
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from survsim.errors import InputError
from survsim.notation.names import find, match
from survsim.rule.base import Rule
from survsim.rule.fields import KeyedError, at_key
from survsim.rule.files import inside, read_shipped, read_toml
from survsim.rule.written.model import FORMAT, Part, RuleFile, Timed
from survsim.rule.written.ruleset import WrittenRule, merged, with_changes
from survsim.rule.written.table_files import with_tables

BOOK = Path(__file__).parent / "book"
# A table with one of these is a rule of its own. Without, it can only be changes to one.
DEFINING = ("roll", "do", "success", "failure", "on", "onset", "stages", "ends", "parts", "needs")
_TIMES = {"after": "The grace period.", "every": "The interval."}


class Knob(NamedTuple):
    key: str  # dotted, as `Scenario.set` takes it
    value: Any  # as it would be typed: text, a number, true or false; None where it is left unset
    description: str


@cache
def names() -> tuple[str, ...]:
    """Every ruleset that ships with survsim."""
    modules = (module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]))
    return tuple(sorted([*(name.replace("_", "-") for name in modules if name != "catalog"), *_books()]))


@cache
def _books() -> dict[str, Path]:
    return {path.stem: path for path in BOOK.glob("*.toml")}


def is_file(name: str) -> bool:
    return name.lower().endswith(".toml")


def inline(name: str, table: Mapping[str, Any], folder: Path | None) -> dict[str, Any]:
    """The table under `[rules.NAME]`, with any rule file that it points to read into it.

    `folder` is that of the scenario file, which may name only files in or under it. Where there is none, a `name` that
    is a path was typed by the user, and may lead anywhere. What has been read in carries `format`, and stands alone.
    """
    changes = with_tables(table, folder or Path())
    if (key := find("file", changes)) is not None:
        path = _inside(changes.pop(key), folder or Path())
        changes = {} if find("format", changes) else changes  # another file in place of the one read before
    elif find("format", changes):
        return changes
    elif is_file(name):
        path = Path(os.path.expanduser(name)) if folder is None else _inside(name, folder)
    elif find(name, names()) or _defines(changes):
        return changes
    else:
        beside = [path.stem for path in folder.glob("*.toml")] if folder else []
        path = _inside(f"{match(name, [*names(), *beside], 'ruleset')}.toml", folder or Path())
    read = merged({"format": FORMAT}, read_toml(path))
    try:
        read = with_tables(read, path.parent)
        WrittenRule.of(_label(name), read)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return with_changes(read, changes)


def _label(name: str) -> str:
    """A dot would get in the way of dotted keys."""
    return Path(name).stem.replace(".", "-") if is_file(name) else name


def _inside(typed: object, folder: Path) -> Path:
    if not isinstance(typed, str) or not is_file(typed):
        raise KeyedError("file", f'expected the name of a .toml file, such as "heatstroke.toml", not {typed!r}')
    with at_key("file"):
        return inside(typed, folder)


def _defines(table: Mapping[str, Any]) -> bool:
    return any(find(str(key), DEFINING) for key in table)


def ruleset(name: str, table: Mapping[str, Any] | None = None) -> Rule:
    """The ruleset that `[rules.NAME]` describes. A `name` may also be the path of a rule file."""
    table = inline(name, table or {}, None)
    shipped = None if find("format", table) else find(name, names())
    if shipped is None:
        return WrittenRule.of(_label(name), table)
    if shipped in _books():
        return WrittenRule.of(shipped, with_changes(_book(shipped), table))
    kind: type[Rule] = importlib.import_module(f"survsim.rules.{shipped.replace('-', '_')}").RULESET
    _check_placing(kind, table)
    return kind.read(table)


def _check_placing(kind: type[Rule], table: Mapping[str, Any]) -> None:
    """Say where a key goes that the ruleset knows, but not as a knob."""
    homes = {
        "on a character's sheet, under [[party]]": kind.Sheet.model_fields,
        "under [conditions], or on a leg": kind.Conditions.model_fields,
        "under [water], [food] or [supplies]": ("carried", "capacity", "ration", "forage", "source"),
        **{f'on a "{event.kind}" event, under [[events]]': event.model_fields for event in kind.events if event.kind},
    }
    for typed in (str(key) for key in table if not find(str(key), kind.model_fields)):
        for home in (home for home, keys in homes.items() if find(typed, keys)):
            raise KeyedError(typed, f"is no knob. It goes {home}.")


@cache
def _book(name: str) -> Mapping[str, Any]:
    return read_shipped(_books()[name])


def knobs(rule: Rule) -> list[Knob]:
    """What can be changed in a ruleset, whether it is written in Python or in TOML."""
    if isinstance(rule, WrittenRule):
        found = list(_written_knobs(rule.book.file))
    else:
        values = rule.model_dump(mode="json")
        found = [Knob(key, values[key], field.description or "") for key, field in type(rule).model_fields.items()]
    return [knob._replace(key=f"rules.{rule.label}.{knob.key}") for knob in found]


def _written_knobs(file: RuleFile) -> Iterator[Knob]:
    yield from (Knob(name, knob.value, knob.about) for name, knob in file.knobs.items())
    parts: dict[str, Part] = {"": file, **{f"parts.{name}.": part for name, part in file.parts.items()}}
    for prefix, part in parts.items():
        timed: dict[str, Timed | None] = {prefix: part, f"{prefix}recovery.": part.recovery}
        for within, table in timed.items():
            for key, about in _TIMES.items():
                if re.fullmatch(r"[0-9./ ]+[A-Za-z]+", str(time := getattr(table, key, None))):
                    yield Knob(f"{within}{key}", time, about)
        counters = {name: value for name, value in part.start.items() if isinstance(value, int)}
        yield from (Knob(f"{prefix}start.{name}", value, f"Where {name} starts.") for name, value in counters.items())


def describe(name: str) -> str:
    """One line on what a ruleset is, and whose."""
    return about(ruleset(name))


def about(rule: Rule) -> str:
    if isinstance(rule, WrittenRule) and (line := f"{rule.book.file.about} {rule.book.file.credit}".strip()):
        return line
    return (type(rule).__doc__ or "").strip().partition("\n")[0]


def text(name: str) -> str | None:
    """The file of a shipped ruleset that is written in TOML, ready to edit."""
    path = _books().get(match(name, names(), "ruleset"))
    return None if path is None else path.read_text(encoding="utf-8")
