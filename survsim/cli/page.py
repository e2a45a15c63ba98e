"""An answer, and how it is printed in each format."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, runtime_checkable

from survsim.answers.blocks import Block, Row, Table, Tight, Title, Verbatim, Words, as_markdown, for_json
from survsim.cli import streams
from survsim.publish import tables

_GAP = 2
_ASCII_RULE = "    \n    \n -- \n" + "    \n" * 5
_NARROWEST = 12  # that a column of words is squeezed to
_LONGEST_WORD = 44  # that is kept whole


@runtime_checkable
class Picture(Protocol):
    """A block that draws itself in the terminal."""

    def terminal(self) -> str: ...


def terminal(block: Block) -> str:
    """Its lines with no last newline, or nothing to be left out."""
    match block:
        case Words(lines):
            return "\n".join(streams.wrapped(line, "  " * (len(lines) > 1)) for line in lines)
        case Title(name, details):
            return "\n".join([painted(streams.wrapped(name), "bold"), *map(streams.wrapped, details)])
        case Verbatim(text):
            return streams.shown(text, keep="\n")
        case Tight(blocks):
            return "\n".join(filter(None, map(terminal, blocks)))
        case Table(rows):
            return _table(rows)
    return block.terminal() if isinstance(block, Picture) else block.markdown()


def _table(rows: Sequence[Row]) -> str:
    """Words wrap to fit the window. Figures are never cut, even where the table must then be wider."""
    from rich import box, cells, table, text

    if not rows:
        return ""
    rule = box.SIMPLE_HEAD if streams.has_unicode() else box.Box(_ASCII_RULE, ascii=True)
    drawn = table.Table(box=rule, show_edge=False, pad_edge=False, padding=(0, _GAP - 1, 0, 0))
    columns, room = [], streams.width() + _GAP
    for name in dict.fromkeys(name for row in rows for name in row):
        head, *column = (streams.shown(tables.show(it)) for it in (name, *(row.get(name) for row in rows)))
        figures = all(_is_figure(cell) for cell in column)
        most = max(map(cells.cell_len, [head, *column]))
        least = max(map(cells.cell_len, [*head.split(), *(column if figures else " ".join(column).split()), ""]))
        columns.append(
            (head, column, figures, least if figures else min(most, _LONGEST_WORD, max(least, _NARROWEST)), most)
        )
    widths = _shared_out(room - _GAP * len(columns), [column[3:] for column in columns])
    for (head, _, figures, *_), width in zip(columns, widths, strict=True):
        drawn.add_column(text.Text(head), justify="right" if figures else "left", overflow="fold", width=width)
    for line in zip(*(column[1] for column in columns), strict=True):
        drawn.add_row(*map(text.Text, line))
    return _rendered(drawn, sum(widths) + _GAP * len(widths))


def _is_figure(cell: str) -> bool:
    return bool(re.fullmatch(r"([-+−<>]?\d.{0,13}|not reached|never|no limit)?", cell))


def _shared_out(room: int, needs: Sequence[tuple[int, int]]) -> list[int]:
    """Column widths, each between its least and its most. The widest with any slack gives way first."""
    widths = [max(least, min(most, room)) for least, most in needs]
    while sum(widths) > room and (slack := [at for at, (least, _) in enumerate(needs) if widths[at] > least]):
        widths[max(slack, key=widths.__getitem__)] -= 1
    return widths


def _rendered(thing: Any, width: int) -> str:
    return "\n".join(line.rstrip() for line in _captured(thing, width).rstrip("\n").split("\n"))


def painted(text: str, style: str) -> str:
    """In a colour or in bold, where standard output shows those."""
    from rich.text import Text

    return _captured(Text(text, style), end="", soft_wrap=True)


def _captured(thing: Any, width: int | None = None, **options: Any) -> str:
    """Captured styles are always escape codes. The classic Windows console would print those, so it gets none."""
    from rich.console import Console

    colours: Literal["auto"] | None = None if Console().legacy_windows else "auto"
    console = Console(width=width, height=25, color_system=colours, legacy_windows=False)
    with console.capture() as captured:
        console.print(thing, **options)
    return captured.get()


@dataclass(frozen=True)
class Answer:
    """`page` is for people, `data` for JSON and `rows` for CSV. Only the one that is asked for is worked out."""

    title: Title
    page: Callable[[], Iterable[Block]]
    data: Callable[[], object]
    rows: Callable[[], Iterable[Row]]
    notes: Sequence[str] = ()

    def print(self, format: str) -> None:
        if format == "table":
            streams.write("\n\n".join(filter(None, map(terminal, (self.title, *self.page())))) + "\n")
        elif format == "markdown":
            streams.write_file_text(as_markdown((self.title, *self.page())))
        elif format == "csv":
            streams.write_file_text(tables.to_csv(self.rows()))
        else:
            streams.write(f"{json.dumps(for_json(self.data()), indent=2, default=str)}\n")
        if format in ("csv", "json"):
            streams.note(*filter(None, [" ".join(self.title.details)]))
        elif self.notes and streams.is_watched():
            streams.aside("")
        streams.note(*self.notes)
