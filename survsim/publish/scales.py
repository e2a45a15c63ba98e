"""The axes of charts: time, shares and names."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import FuncFormatter, MaxNLocator

from survsim.notation.own_units import Unit
from survsim.notation.time import DAY, HOUR, MINUTE, WEEK, YEAR
from survsim.publish.frame import Frame
from survsim.publish.lettering import height, plain, width, wrap
from survsim.publish.lines import Line

# Each unit, the longest time that it is used for, and the multiples that make round ticks.
_UNITS = (
    ("second", 1, 2 * MINUTE, [1, 1.5, 2, 3, 5, 10]),
    ("minute", MINUTE, 2 * HOUR, [1, 1.5, 2, 3, 5, 10]),
    ("hour", HOUR, 2 * DAY, [1, 1.2, 2, 2.4, 3, 6, 10]),
    ("day", DAY, 10 * WEEK, [1, 2, 5, 10]),
    ("week", WEEK, 3 * YEAR, [1, 2, 4, 10]),
    ("year", YEAR, float("inf"), [1, 2, 5, 10]),
)


class _Ticks(MaxNLocator):
    """Whole multiples of a unit, as many as fit."""

    def __init__(self, unit: float, steps: Sequence[float]) -> None:
        super().__init__("auto", steps=steps, integer=True)
        self.unit = unit

    def tick_values(self, vmin: float, vmax: float) -> Any:
        return [tick * self.unit for tick in super().tick_values(vmin / self.unit, vmax / self.unit)]


def time_axis(frame: Frame, days: float, own: Unit | None = None) -> None:
    """Data stay in days, whatever unit the ticks are in."""
    days = max(days, frame.ax.get_xlim()[1] if frame.labels else 0) or 1 / DAY
    name, seconds, _, steps = next(unit for unit in _UNITS if round(days * DAY) <= unit[2])
    name, seconds = (own.plural, math.ceil(own.size)) if own else (f"{name}s", seconds)
    frame.ax.set_xlim(0, days)
    frame.ax.xaxis.set_major_locator(_Ticks(seconds / DAY, steps))
    frame.ax.xaxis.set_major_formatter(FuncFormatter(lambda day, _: f"{day * DAY / seconds:g}"))
    frame.name_x(name.capitalize())


def share_axis(frame: Frame) -> None:
    frame.ax.set_ylim(0, 1)
    frame.ax.set_yticks([0, 0.25, 0.5, 0.75, 1], ["0%", "25%", "50%", "75%", "100%"], **plain())
    frame.grid("y")


def number_axis(frame: Frame, lines: Sequence[Line], spec: str = ",.10g") -> None:
    """Round ticks that take in 0 and all of the lines. `spec` is a format, or "%" for shares."""
    spans = [span for line in lines for span in (line.y, *(line.band or ()))]
    low, high = min(0, *map(np.nanmin, spans)), max(0, *map(np.nanmax, spans))
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high if high - low > 1e-9 else 1)
    texts = [f"{100 * tick:g}%" if spec == "%" else _number(tick, spec) for tick in ticks]
    frame.ax.set_yticks(ticks, texts, **plain())
    frame.ax.set_ylim(ticks[0], ticks[-1])
    frame.left = 8 + max(map(width, texts))
    frame.grid("y")


def count_axis(frame: Frame, high: float, name: str, low: float = 0, whole: bool = True) -> None:
    frame.ax.set_xlim(low, high)
    most: Any = "auto" if width(_number(round(high))) < 28 else 4
    frame.ax.xaxis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole))
    frame.ax.xaxis.set_major_formatter(FuncFormatter(lambda tick, _: _number(tick)))
    frame.name_x(name)


def _number(value: float, spec: str = ",.10g") -> str:
    return format(value, spec).replace("-", "−") if abs(value) > 1e-12 else "0"


def named_rows(frame: Frame, names: Sequence[str], least: float = 26.0) -> None:
    """A row for each name, from the top down, each at least `least` points high."""
    wrapped = [wrap(name, 0.36 * frame.room) for name in names]
    frame.ax.set_yticks(range(len(names)), wrapped, color=frame.style.ink, **plain())
    frame.ax.set_ylim(len(names) - 0.5, -0.5)
    frame.left = 8 + max(map(width, wrapped), default=0)
    frame.plot_height = len(names) * max(least, *(height(name) + 6 for name in wrapped))


def named_columns(frame: Frame, names: Sequence[str], title: str, across: float) -> None:
    """A column for each name, over `across` points. Where they would touch, only every so many are named."""
    column = across / len(names)
    longest = min(max(width(word) for name in names for word in name.split() or [""]), across / 3)
    every = int((longest + 8) // column) + 1
    wrapped = [wrap(name, min(every * column - 8, max(column - 8, longest))) for name in names[::every]]
    frame.ax.set_xticks(range(0, len(names), every), wrapped, **plain())
    frame.ax.set_xlim(-0.5, len(names) - 0.5)
    frame.name_x(title)
    frame.below += max(map(height, wrapped)) - height("one line")
    frame.right = max(frame.right, width(wrapped[-1]) / 2)
