"""Plain rows as Markdown, CSV or HTML, in which users' text stays text."""

import csv
import html
import io
import math
import re
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

from survsim.analysis.percents import percent as percent

Rows = Iterable[Mapping[Any, Any]]

_NUMBER = re.compile(r"[-+−±<>]?(\d[\d,]*\.?\d*|\.\d+)(e[-+]?\d+)?%?")
# An underscore inside a word is never emphasis.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
# What would begin a heading, a list or a rule, and the mark in it to escape.
_OPENER = re.compile(r"^(\d{1,9}(?=[.)](?: |$))|(?=#|[-+=]+(?: |$)))(.)")


def to_markdown(rows: Rows) -> str:
    """A pipe table, padded so that it also reads as it is. Columns of numbers align right."""
    columns = [(_is_numeric(column), [markdown_text(show(cell)) for cell in column]) for column in _columns(rows)]
    padded = []
    for numeric, (head, *cells) in columns:
        width = max(3, *map(len, [head, *cells]))
        rule, pad = ("-" * (width - 1) + ":", str.rjust) if numeric else ("-" * width, str.ljust)
        padded.append([pad(head, width), rule, *(pad(cell, width) for cell in cells)])
    return "".join(f"| {' | '.join(line)} |\n" for line in zip(*padded, strict=True))


def to_csv(rows: Rows) -> str:
    """Numbers keep every digit. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(zip(*(map(_csv_cell, c) for c in _columns(rows)), strict=True))
    return out.getvalue()


def to_html(rows: Rows, caption: str = "") -> str:
    """A bare `<table>`, which takes the style of the page that it is pasted into."""
    columns = []
    for column in _columns(rows):
        align = f'style="text-align:{"right" if _is_numeric(column) else "left"}"'
        head, *cells = (html.escape(show(cell)) for cell in column)
        columns.append([f'<th scope="col" {align}>{head}</th>', *(f"<td {align}>{cell}</td>" for cell in cells)])
    lines = [f"<tr>{''.join(line)}</tr>\n" for line in zip(*columns, strict=True)]
    title = f"<caption>{html.escape(caption)}</caption>\n" if caption else ""
    # The classes keep MathJax, in Jupyter and on blogs, from reading "$5 or $6" as a formula.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore">\n{title}'
        f"<thead>\n{''.join(lines[:1])}</thead>\n<tbody>\n{''.join(lines[1:])}</tbody>\n</table>\n"
    )


def shown_columns(rows: Rows) -> list[dict[str, Any]]:
    """Each column's `cells` as text, its name first, and whether it is `numeric`."""
    return [{"cells": list(map(show, column)), "numeric": _is_numeric(column)} for column in _columns(rows)]


def markdown_text(text: str) -> str:
    """One line of text that Markdown shows as it was typed."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
    escaped = _OPENER.sub(r"\1\\\2", escaped)
    return escaped if _NUMBER.fullmatch(escaped) else html.escape(escaped, quote=False)


def show(value: Any) -> str:
    """A value for people to read: four significant digits, and nothing for what is missing."""
    if _is_missing(value):
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _columns(rows: Rows) -> list[list[Any]]:
    """Each column's name, then its cells."""
    listed = list(rows)
    names = dict.fromkeys(name for row in listed for name in row)
    return [[name, *(row.get(name) for row in listed)] for name in names]


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _is_numeric(column: list[Any]) -> bool:
    """A range, such as "1 to 6", counts."""
    return all(
        _NUMBER.fullmatch(end) for cell in column[1:] if not _is_missing(cell) for end in show(cell).split(" to ")
    )


def _csv_cell(value: Any) -> str:
    if isinstance(value, Real) and not isinstance(value, bool) and not _is_missing(value):
        return str(value)
    text = re.sub(r"\r\n?", "\n", show(value))
    is_formula = text.startswith(("\t", "\n")) or text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula and not _NUMBER.fullmatch(text) else text
