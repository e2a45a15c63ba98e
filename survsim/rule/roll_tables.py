"""Roll tables as people keep them: in CSV, in Markdown, or exported from Foundry."""

import csv
import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from survsim.errors import InputError
from survsim.notation.dice import parse_dice
from survsim.notation.names import fold
from survsim.notation.ranges import Range, die_of, parse_ranges
from survsim.rule.files import inside, read_text

MAX_ROWS = 1000
SUFFIXES = (".csv", ".tsv", ".md", ".markdown", ".json")
TEXT = "text"  # the heading of a column that has none
_ASIDES = ("note", "notes", "description", "about", "comment", "comments", "remark", "remarks", "page")
_BOUNDS = (["from", "to"], ["min", "max"], ["low", "high"])
_DICE = r"(?i)\b[0-9]*[dw](?:[0-9]+|%)(?: ?[-+] ?[0-9]*d?[0-9]+)*"
_SHARE = r"(?i)[0-9.,]+ ?%|0[.,][0-9]+|[0-9]+(?: ?/ ?|[ -]in[ -])[0-9]+|[0-9][-–0-9, ]* on [0-9]*d[0-9]+"
_DATE = r"(?i)[0-9]+[-. ][a-zä]{3,}\.?(?:-[0-9]+)?|[a-z]{3}[- ][0-9]+|[0-9]+([-/.])[0-9]+\1[0-9]+(?: [0-9:]+)?"
_FOUNDRY_LINK = r"@\w+\[[^][]*\]\{([^{}]+)\}|\[\[(?:/\w+ )?([^][]+)\]\]"

Cells = tuple[int, list[str]]  # with the number of their row in the file


class TableRow(NamedTuple):
    number: int  # in the file
    key: str  # its range, or its share
    cells: dict[str, str]  # by heading, where they are not empty


class RollTable(NamedTuple):
    dice: str | None  # None where the rows are shares
    rows: list[TableRow]


def names_a_table(value: object) -> bool:
    return isinstance(value, str) and value.lower().endswith(SUFFIXES)


def read_roll_table(typed: str, folder: Path, dice: str | None = None) -> RollTable:
    """`dice` are what is rolled on it, if it does not say. Every error names the file, and the row if there is one."""
    text, suffix = read_text(inside(typed, folder)), Path(typed).suffix.lower()
    try:
        cells = _foundry(text) if suffix == ".json" else _markdown(text) if suffix[1] == "m" else _csv(text)
        lines = [(number, [cell.strip() for cell in row]) for number, row in cells]
        return _table(_rolls_first([line for line in lines if any(line[1]) and line[1][0][:3] != "```"]), dice)
    except (InputError, csv.Error) as error:
        raise InputError(f"{typed}: {error}") from None


def _csv(text: str) -> list[Cells]:
    """By the separator that leaves the most rows with a range. A comma comes last, since a cell may hold one."""
    readings = (list(enumerate(csv.reader(text.splitlines(True), delimiter=mark), 1)) for mark in "\t;,")
    return max(readings, key=lambda rows: sum(len(row) > 1 and any(map(_is_key, row)) for _, row in rows))


def _markdown(text: str) -> Iterator[Cells]:
    """A table or a numbered list, after any line that says what to roll."""
    has_begun = False
    for number, line in enumerate(text.splitlines(), 1):
        line = re.sub(r"\[\[|\]\]|\*\*|__|`", "", re.sub(r"\[([^][]+)\]\([^()]*\)", r"\1", line.strip()))
        if "|" in line and not re.fullmatch(r"[-:| ]+", line):
            cells = [cell.replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line.removeprefix("|"))]
        elif item := re.fullmatch(r"(?:[-*] )?([0-9]+(?: ?[-–] ?[0-9]+)?)[.):] (.+)", line):
            cells = list(item.groups())
        else:
            if not has_begun and (said := re.search(r"(?i)(?:^#.*?|\broll (?:an? )?)\b([0-9]*d[0-9%].*)", line)):
                yield number, [said[1]]
            continue
        has_begun = True
        yield number, [re.sub(r"^([*_])(.+)\1$", r"\2", cell.strip()) for cell in cells]


def _foundry(text: str) -> Iterator[Cells]:
    from bs4 import BeautifulSoup

    try:
        table = json.loads(text)
        if table.get("replacement") is False:
            raise InputError("it is drawn from without replacement. Give its results under `decks`.")
        yield 0, [str(table.get("formula") or "roll"), "name", TEXT]
        for number, result in enumerate(table["results"], 1):
            low, high = result["range"]
            html = BeautifulSoup(f"<p>{result.get('description') or result.get('text') or ''}", "html.parser")
            words = re.sub(_FOUNDRY_LINK, lambda link: link[1] or link[2], html.get_text(" "))
            yield number, [f"{low:d} to {high:d}", str(result.get("name") or ""), " ".join(words.split())]
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise InputError(
            'it is no roll table as Foundry exports one, with "results" that each have a "range".'
        ) from None


def _is_key(cell: str) -> bool:
    try:
        return bool(re.fullmatch(_SHARE, cell.strip()) or parse_ranges(cell))
    except InputError:
        return False


def _rolls_first(lines: list[Cells]) -> list[Cells]:
    """The rolls are in the column headed by a die, or else the first that is mostly ranges. "From" and "To" join."""
    counts = Counter(column for _, row in lines for column, cell in enumerate(row) if cell and _is_key(cell))
    most = max(counts.values(), default=0)
    columns = sorted(column for column, count in counts.items() if 2 * count >= most) or [0]
    above = list(takewhile(lambda row: not any(map(_is_key, row)), (row for _, row in lines)))
    headings = [fold(cell) for cell in above[-1]] if above else []
    of_dice = [column for column in columns if re.fullmatch(f"{_DICE}|chance", "".join(headings[column : column + 1]))]
    start = (of_dice or columns)[0]
    end = start + 1 + (headings[start : start + 2] in _BOUNDS)
    kept = [column for column in range(start) if any(any(row[column : column + 1]) for _, row in lines[len(above) :])]
    moved: list[Cells] = []
    for number, row in lines:
        key = " to ".join(filter(None, row[start:end]))
        is_title = len(moved) < len(above) and sum(map(bool, row)) == 1
        before = ["".join(row[column : column + 1]) for column in kept]
        moved.append((number, ["".join(row)] if is_title else [key, *before, *row[end:]]))
    return moved


def _table(lines: list[Cells], dice: str | None) -> RollTable:
    """Rows before the first range are titles, and the last of them holds the headings."""
    for number, (cell, *rest) in lines:
        if re.fullmatch(_DATE, cell) and not _is_key(cell) and any(rest) and not re.search("(?i)d[0-9]", cell):
            raise InputError(
                f'row {number}: a spreadsheet has turned its range into the date "{cell}". Write "1 to 2".'
            )
    first = next((index for index, (_, row) in enumerate(lines) if _is_key(row[0])), None)
    if first is None or len(lines) - first > MAX_ROWS:
        raise InputError(f'expected from 1 to {MAX_ROWS:,} rows that each begin with a roll, such as "1" or "2-5".')
    headings = lines[first - 1][1] if first and any(lines[first - 1][1][1:]) else [""]
    rows = [_row(number, cells, headings) for number, cells in lines[first:]]
    if all(re.fullmatch(_SHARE, row.key) for row in rows):
        return RollTable(None, rows)
    named = re.search(_DICE, " ".join(row[0] for _, row in reversed(lines[:first])))
    dice = dice or (named[0].lower() if named else None)
    runs = [_ranges(row, dice) for row in rows]
    ranges = [(row.number, run) for row, own in zip(rows, runs, strict=True) for run in own]
    dice = dice or die_of([run for _, run in ranges])
    _check_ranges(ranges, dice)
    rows = [row._replace(key=", ".join(_shown(*run) for run in own)) for row, own in zip(rows, runs, strict=True)]
    return RollTable(dice, rows)


def _row(number: int, cells: list[str], headings: Sequence[str]) -> TableRow:
    if not _is_key(cells[0]):
        raise InputError(f'row {number}: expected a roll such as "1" or "2-5", not "{cells[0]}".')
    names = [fold(heading) or TEXT for heading in headings[1:]] or ["name", TEXT][-len(cells[1:]) :]
    if any(cells[1 + len(names) :]):
        raise InputError(f"row {number} has more cells than there are headings.")
    asides = _ASIDES if any(name not in _ASIDES for name in names) else ()
    found = [(name, cell) for name, cell in zip(names, cells[1:], strict=False) if cell and name not in asides]
    if len(dict(found)) < len(found):
        raise InputError(f"row {number} has two cells under one heading.")
    return TableRow(number, cells[0], dict(found))


def _ranges(row: TableRow, dice: str | None) -> list[Range]:
    """The 0 of a d10 and the 00 of a d100 are its top face, whether a table puts that first or last."""
    if re.fullmatch(_SHARE, row.key):
        raise InputError(f"row {row.number} has a share, where other rows have rolls.")
    is_d100 = dice is None or re.search("100|%", dice) is not None
    top, zero = (10, "0") if dice in ("d10", "1d10") else (100, "00")
    if top == 100 and not is_d100:
        return parse_ranges(row.key)
    key = re.sub(rf"^{zero} ?(?:[-–]|to) ?(?=[0-9])", f"{top}, 1-", row.key)
    return parse_ranges(re.sub(rf"(?<![0-9]){zero}(?![0-9])", str(top), key))


def _shown(low: float, high: float) -> str:
    if math.isinf(low) or math.isinf(high):
        return f"{low} or more" if math.isinf(high) else f"{high} or less"
    return str(low) if low == high else f"{low}{'-' if low >= 0 else ' to '}{high}"


def totals_of(dice: str) -> dict[int, float] | None:
    """None where they are not plain dice."""
    try:
        return parse_dice(re.sub(r"(?i)\b1?d66\b", "10 * d6 + d6", dice)).odds()
    except InputError:
        return None


def _check_ranges(ranges: list[tuple[int, Range]], dice: str) -> None:
    ranges = sorted(ranges, key=lambda row: row[1])
    plain = totals_of(dice)
    finite = [end for _, run in ranges for end in run if math.isfinite(end)]
    totals: Iterable[int] = plain or range(int(min(finite)), int(min(max(finite), min(finite) + 10_000)) + 1)
    last, covered = 0, -math.inf
    for number, (low, high) in ranges:
        if low > high:
            raise InputError(f"row {number}: the range runs backwards.")
        if low <= covered and covered > -math.inf:
            raise InputError(f"row {number} overlaps row {last}: both have {max(low, min(finite))}.")
        if missing := [total for total in totals if covered < total < low]:
            raise InputError(f"no row has {_shown(missing[0], missing[-1])}, before row {number}.")
        if plain and not any(low <= total <= high for total in plain):
            raise InputError(f"row {number}: {dice} never comes to {_shown(low, high)}.")
        last, covered = number, high
    if missing := [total for total in totals if total > covered]:
        raise InputError(f"no row has {_shown(missing[0], missing[-1])}, after row {last}.")
