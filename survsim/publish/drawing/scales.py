"""Axes as matplotlib draws them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.patches import Polygon
from matplotlib.ticker import FuncFormatter, MaxNLocator

from survsim.publish.axes import number
from survsim.publish.chart import Axis
from survsim.publish.drawing.frame import Frame
from survsim.publish.drawing.lettering import height, plain, width, wrap

_TEETH, _TORN = 48, 0.07  # along the torn edge of a cut axis, and the share of the height that is kept for it


class _Ticks(MaxNLocator):
    """Round multiples of an axis's unit, as many as fit."""

    def __init__(self, axis: Axis) -> None:
        most: Any = "auto" if width(number(round(axis.high / axis.unit))) < 28 else 4
        super().__init__(most, steps=axis.steps, integer=axis.is_whole)
        self.unit = axis.unit

    def tick_values(self, vmin: float, vmax: float) -> Any:
        return [tick * self.unit for tick in super().tick_values(vmin / self.unit, vmax / self.unit)]


def _mark_rounds(side: Any, axis: Axis) -> None:
    side.set_major_locator(_Ticks(axis))
    side.set_major_formatter(FuncFormatter(lambda at, _: number(at / axis.unit)))


def draw_x(frame: Frame, axis: Axis) -> None:
    """Call it once both margins are known. Of two charts on one set of axes, the longer sets it."""
    if frame.x and frame.x.high > axis.high:
        return
    frame.x = axis
    if axis.is_named:
        _named_columns(frame, [tick.text for tick in axis.ticks], axis.name)
    else:
        _mark_rounds(frame.ax.xaxis, axis)
        frame.name_x(axis.name)
    frame.ax.set_xlim(axis.low, axis.high)


def draw_y(frame: Frame, axis: Axis, ruled: bool = True) -> None:
    """Of two charts on one set of axes, the taller sets it."""
    ax = frame.ax
    if frame.y and frame.y.high - frame.y.low >= axis.high - axis.low:
        return
    frame.y = axis
    if axis.ticks:
        ticks = axis.ticks[:: len(axis.ticks) // 13 + 1]
        texts = [wrap(tick.text, 0.3 * frame.room) for tick in ticks]
        ax.set_yticks([tick.at for tick in ticks], texts, **plain())
    else:
        _mark_rounds(ax.yaxis, axis)
        texts = [number(at / axis.unit) for at in _Ticks(axis).tick_values(axis.low, axis.high)]
    ax.set_ylim(axis.low - axis.is_cut * _TORN * (axis.high - axis.low), axis.high)
    frame.left = 8 + max(map(width, texts))
    if axis.name:
        name = wrap(axis.name, frame.plot_height)
        ax.set_ylabel(name, color=frame.style.muted, labelpad=5, **plain())
        frame.left += 5 + height(name)
    if ruled:
        frame.grid("y")
    _tear(frame, axis.is_cut)


def _tear(frame: Frame, is_cut: bool) -> None:
    """A cut axis has a torn edge where its base line would be."""
    ax = frame.ax
    ax.spines["bottom"].set_visible(not is_cut)
    for old in [artist for artist in ax.patches if artist.get_gid() == "torn"]:
        old.remove()
    if is_cut:
        x = np.linspace(0, 1, 2 * _TEETH + 1)
        teeth = [*zip(x, 0.025 * (np.arange(len(x)) % 2) - 0.002, strict=True)]
        colours: dict[str, Any] = {"facecolor": frame.style.paper, "edgecolor": frame.style.muted, "linewidth": 0.8}
        ax.add_artist(Polygon(teeth, closed=False, transform=ax.transAxes, clip_on=False, gid="torn", **colours))
        ax.patches[-1].set_zorder(2)


def named_rows(frame: Frame, names: Sequence[str], least: float = 26.0) -> None:
    """A row for each name, from the top down, each at least `least` points high."""
    wrapped = [wrap(name, 0.36 * frame.room) for name in names]
    frame.ax.set_yticks(range(len(names)), wrapped, color=frame.style.ink, **plain())
    frame.ax.set_ylim(len(names) - 0.5, -0.5)
    frame.left = 8 + max(map(width, wrapped), default=0)
    frame.plot_height = len(names) * max(least, *(height(name) + 6 for name in wrapped))


def _named_columns(frame: Frame, names: Sequence[str], title: str) -> None:
    """Where the names would touch, only every so many are shown."""
    across = frame.room - frame.left - max(frame.label_width(), 14)
    column = across / len(names)
    longest = min(max(width(word) for name in names for word in name.split() or [""]), across / 3)
    every = int((longest + 8) // column) + 1
    wrapped = [wrap(name, min(every * column - 8, max(column - 8, longest))) for name in names[::every]]
    frame.ax.set_xticks(range(0, len(names), every), wrapped, **plain())
    frame.name_x(title)
    frame.below += max(map(height, wrapped)) - height("one line")
    frame.right = max(frame.right, width(wrapped[-1]) / 2)
