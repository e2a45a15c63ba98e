"""Curves drawn in the terminal. Each has a pen of its own, so they can be told apart without colour."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from survsim.cli import streams
from survsim.cli.page import painted

Curve = Callable[[list[float]], Sequence[float]]  # shares from 0 to 1, at these places along the axis

# Across, upright, the two corners of a fall, and the two of a rise.
_PENS = ("━┃┓┗┛┏", "─│╮╰╯╭", "═║╗╚╝╔", "•" * 6, "╌╎╮╰╯╭", "×" * 6)
_ASCII_PENS = tuple(mark * 6 for mark in "#*o.x=")
_COLOURS = ("bright_blue", "red", "green", "magenta", "yellow", "cyan")
_ROWS = 11
_SPANS = (0.02, 0.1, 0.2, 0.5)  # below 100%, for curves that would otherwise crowd the top
_MARGIN = 6  # for "100% ┤"
_LONGEST_NAME = 22


@dataclass(frozen=True)
class Sketch:
    """`ticks` label places along the axis, which runs from 0 to `end`."""

    heading: str
    curves: Mapping[str, Curve]
    end: float
    ticks: Mapping[float, str]

    def markdown(self) -> str:
        return ""

    def terminal(self) -> str:
        pens, frame = (_PENS, "┤│└─┬") if streams.has_unicode() else (_ASCII_PENS, "+|+-+")
        names = [_short(streams.shown(name)) for name in self.curves][: len(pens)]
        labelled = len(self.curves) > 1
        across = max(20, min(streams.width(), 100) - _MARGIN - (max(map(len, names)) + 5 if labelled else 8))
        places = [self.end * column / (across - 1) for column in range(across)]
        shares = [curve(places) for curve in list(self.curves.values())[: len(pens)]]
        least = min(map(min, shares))
        span = next((span for span in _SPANS if 0 < 1 - least <= span), 1)
        heights = [[round((1 - share) / span * (_ROWS - 1)) for share in curve] for curve in shares]
        grid = [[(" ", "")] * across for _ in range(_ROWS)]
        for rows, pen, colour in reversed(list(zip(heights, pens, _COLOURS, strict=False))):
            for row, column, mark in _strokes(rows, pen):
                grid[row][column] = mark, colour
        for number, row in _label_rows([rows[-1] for rows in heights] if labelled else []).items():
            grid[row].append((f"  {pens[number][0] * 2} {names[number]}", _COLOURS[number]))
        left_out = f" (the first {len(names)} of {len(self.curves)})" * (len(self.curves) > len(names))
        lines = [streams.wrapped(self.heading + left_out + f" (the scale starts at {1 - span:.0%})" * (span < 1))]
        for row, cells in enumerate(grid):
            scale = f"{1 - span * row / (_ROWS - 1):>4.0%} {frame[0]}" if row % 5 == 0 else f"{frame[1]:>{_MARGIN}}"
            runs = (("".join(mark for mark, _ in run), colour) for colour, run in groupby(cells, lambda it: it[1]))
            lines.append(scale + "".join(painted(run, colour) if colour else run for run, colour in runs).rstrip())
        return "\n".join([*lines, *self._axis(across, frame)])

    def _axis(self, across: int, frame: str) -> tuple[str, str]:
        """Labels are placed from the right, and one that would touch its neighbour is left out."""
        marks, labels, free = [frame[3]] * across, "", _MARGIN + 2 * across
        for place, label in sorted(self.ticks.items(), reverse=True):
            column = round(place / (self.end or 1) * (across - 1))
            start = _MARGIN + column - len(label.split()[0]) // 2
            if start + len(label) < free:
                marks[column], free = frame[4], start
                labels = " " * start + label + labels[start + len(label) :]
        return f"{frame[2]:>{_MARGIN}}{''.join(marks)}", labels


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 11]}...{name[-8:]}"


def _strokes(rows: Sequence[int], pen: str) -> list[tuple[int, int, str]]:
    """The row, column and mark of each cell of a stepped line."""
    strokes = []
    for column, (before, now) in enumerate(pairwise([rows[0], *rows])):
        strokes += [(row, column, pen[1]) for row in range(min(before, now) + 1, max(before, now))]
        corners = pen[0] * 2 if now == before else pen[2:4] if now > before else pen[4:6]
        strokes += [(before, column, corners[0]), (now, column, corners[1])]
    return strokes


def _label_rows(ends: Sequence[int]) -> dict[int, int]:
    """A row for each curve's label: its last, or as near as the others allow."""
    rows, above = {}, -1
    for placed, number in enumerate(sorted(range(len(ends)), key=ends.__getitem__)):
        rows[number] = above = min(max(ends[number], above + 1), _ROWS - len(ends) + placed)
    return rows
