"""Reads into a scenario the roll tables that its weather names, so that it stands alone."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from survsim.errors import InputError
from survsim.notation.names import find
from survsim.rule.fields import at_key
from survsim.rule.roll_tables import SUFFIXES, TEXT, names_a_table, read_roll_table
from survsim.scenario.overrides import entries, parse_value
from survsim.scenario.tables import Table

_NAMES = ("name", "weather", "result", "description", TEXT)


def with_weather(data: Mapping[str, Any], folder: Path) -> Table:
    """`weather` may be a file's name. So may one entry's `file`, and then others add to its rows by `name`."""
    read = dict(data)
    if key := find("weather", data):
        with at_key("weather"):
            if any(map(_file_of, listed := entries(data, key))):
                read[key] = _rows(listed, folder)
    if key := find("legs", data):
        with at_key("legs"):
            legs = [with_weather(leg, folder) if isinstance(leg, Mapping) else leg for leg in entries(data, key)]
        read[key] = data[key] if legs == entries(data, key) else legs
    return read


def _file_of(entry: Any) -> Any:
    if isinstance(entry, str) and not names_a_table(entry):
        raise InputError(f'expected [[weather]] tables, or a file that ends in {", ".join(SUFFIXES)}, not "{entry}"')
    file = entry.get("file") if isinstance(entry, Mapping) and len(entry) == 1 else entry
    return file if names_a_table(file) else None


def _rows(listed: list[Any], folder: Path) -> list[Any]:
    rows: list[Any] = []
    for table in (read_roll_table(file, folder) for file in filter(None, map(_file_of, listed))):
        for row in table.rows:
            names = [row.cells[heading] for heading in _NAMES if heading in row.cells]
            keys = {heading: parse_value(cell) for heading, cell in row.cells.items() if heading not in _NAMES}
            chance = row.key if table.dice is None else f"{row.key} on {table.dice.replace(' ', '')}"
            rows.append(({"name": names[0]} if names else {}) | {"chance": chance} | keys)
    of_file = list(rows)
    for entry in (entry for entry in listed if not _file_of(entry)):
        name = entry.get(find("name", entry)) if isinstance(entry, Mapping) else None
        same = [row for row in of_file if name and find(name, [row.get("name", "")])]
        for row in same:
            row |= {find(key, row) or key: value for key, value in entry.items()}
        rows += [] if same else [entry]
    return rows
