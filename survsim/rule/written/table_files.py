"""Reads into a rule the roll tables that its `on` keys name, so that it stands alone."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from survsim.errors import InputError, hint
from survsim.notation.names import find, fold
from survsim.rule.fields import KeyedError, at_key
from survsim.rule.roll_tables import SUFFIXES, TableRow, names_a_table, read_roll_table
from survsim.rule.written.model import RowTable
from survsim.rule.written.ruleset import merged

_SAME_AS = dict.fromkeys(("effect", "effects", "action", "actions"), "do") | {"save": "roll", "check": "roll"}
_ACTION = (
    r"(?i)(?:[^:]+: *)?(?:[\w ]+[-+]?=|(?:lose|gain|take|fill|use|step|shuffle|die|end|stop|turn back)\b|nothing$)"
)


def with_tables(table: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """`on` is a file's name, or a table with `file` and with more for some rows, by their names."""
    read = dict(table)
    for key, value in table.items():
        with at_key(str(key)):
            if fold(str(key)) == "on" and (more := _more(value)) is not None:
                roll = find("roll", table) or "roll"
                read[roll], read[key] = _rows(more, folder, table.get(roll))
            if isinstance(read[key], Mapping) and fold(str(key)) not in ("start", "knobs", "terms", "decks"):
                read[key] = with_tables(read[key], folder)
    return read


def _more(on: Any) -> dict[str, Any] | None:
    if isinstance(on, str):
        return {"file": on}
    return dict(on) if isinstance(on, Mapping) and names_a_table(on.get("file")) else None


def _rows(more: dict[str, Any], folder: Path, roll: Any) -> tuple[Any, dict[str, Any]]:
    if not names_a_table(typed := more.pop("file")):
        raise InputError(f'expected rows, or the name of a file that ends in {", ".join(SUFFIXES)}, not "{typed}".')
    table = read_roll_table(typed, folder, roll and str(roll))
    if table.dice is None:
        raise InputError(f'{typed}: its rows are shares. Give each a range on a die, such as "1-30" on a d100.')
    try:
        rows = {row.key: _row(row, more) for row in table.rows}
    except InputError as error:
        raise InputError(f"{typed}: {error}") from None
    names = [row["name"] for row in rows.values() if "name" in row]
    for name in (name for name in more if not find(name, names)):
        raise KeyedError(name, f"no row of {typed} has this name. {hint(name, names)}")
    return re.sub(r"(?i)\b1?d66\b", "10 * d6 + d6", table.dice), rows


def _row(row: TableRow, more: Mapping[str, Any]) -> dict[str, Any]:
    """A column with any other heading holds actions, or else the row's name."""
    read: dict[str, Any] = {}
    known = {
        heading: key for heading in row.cells if (key := find(_SAME_AS.get(heading, heading), RowTable.model_fields))
    }
    read |= {key: row.cells[heading] for heading, key in known.items()}
    for heading, cell in ((heading, cell) for heading, cell in row.cells.items() if heading not in known):
        key = "do" if re.match(_ACTION, cell) and not find(cell, more) and "do" not in read else "name"
        if key in read and heading != "text":
            raise InputError(f'row {row.number}: unknown column "{heading}". {hint(heading, RowTable.model_fields)}')
        read.setdefault(key, cell)
    added = more.get(find(read.get("name", ""), more) or "", {})
    return merged(read, added if isinstance(added, Mapping) else {"do": added})
