"""Lines and stacked areas, each labelled where it ends."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.transforms import Bbox, TransformedBbox

from survsim.engine.core.arrays import Array
from survsim.publish.chart import Level, Line, Lines, Mark, Stack
from survsim.publish.drawing.frame import Frame
from survsim.publish.drawing.labels import Label
from survsim.publish.drawing.lettering import height, shifted, width, wrap
from survsim.publish.drawing.scales import draw_x, draw_y
from survsim.publish.style import TEXT

_SLIVERS = 1000  # across a plot, and up it: nothing finer can be seen
_LAST_STEP = 0.03  # of the width of a stack, added to show how things stand at the end
_WIDEST_TAG, _TAGS_APART = 60.0, 0.08  # points, and a share of the height
_MARKS = 3  # markers along a line, where it has any


def draw_lines(frame: Frame, plot: Lines) -> None:
    _draw_each(frame, plot.lines, plot.steps)
    if plot.filled:
        for line in plot.lines:
            frame.ax.fill_between(line.x, line.y, color=frame.style.colour(line.colour), alpha=0.15, linewidth=0)
    for level in plot.levels:
        _draw_level(frame, level)
    draw_y(frame, plot.y)
    draw_x(frame, plot.x)
    for mark in plot.marks:
        _draw_mark(frame, mark, plot)


def _draw_level(frame: Frame, level: Level) -> None:
    pen: dict[str, Any] = {
        "color": frame.style.muted,
        "linewidth": 0.9,
        "linestyle": (0, (4, 3)) if level.name else "-",
    }
    frame.ax.axhline(level.y, **pen)
    if level.name:
        frame.labels.append(Label(level.name, level.value, level.y, pen))


def _draw_mark(frame: Frame, mark: Mark, plot: Lines) -> None:
    """A ring, and a thread down to the axis. Its words go above the plot, where no line can cross them."""
    ax, ink = frame.ax, frame.style.ink
    ax.axvline(mark.x, color=ink, linewidth=0.7, linestyle=(0, (1, 2)))
    ax.plot(
        mark.x, mark.y, "o", color=ink, markersize=10, fillstyle="none", markeredgewidth=1.6, clip_on=False, zorder=5
    )
    across = frame.room - frame.left - frame.label_width()
    text = wrap(mark.text, across, bold=True)
    half = width(text, bold=True) / 2 / across
    middle = min(max((mark.x - plot.x.low) / (plot.x.high - plot.x.low), half), 1 - half)
    frame.write(middle, 1, text, bold=True, ha="center", va="bottom", transform=shifted(ax, 0, 7))
    frame.above += height(text)


def _draw_each(frame: Frame, lines: Sequence[Line], steps: bool) -> None:
    """Lines that join an earlier chart's take the pens that follow."""
    first = len(frame.labels) + lines[0].colour.number
    end, tagged = max(line.x[-1] for line in lines), _tags_fit(lines)
    for number, line in enumerate(lines, first):
        pen = frame.style.pen(number, first + len(lines)) | ({"marker": "none"} if tagged else {})
        shape: dict[str, Any] = {"drawstyle": "steps-post" if steps else "default", "zorder": 3 - number / 1000}
        shape |= pen | {"marker": "none", "label": _for_a_legend(line.name)}
        thin = _thinned(line) if steps else line
        (drawn,) = frame.ax.plot(thin.x, thin.y, **shape)
        drawn.set_clip_box(_roomy_clip(frame))
        if thin.band is not None:
            step: Any = "post" if steps else None
            frame.ax.fill_between(thin.x, *thin.band, step=step, color=pen["color"], alpha=0.18, linewidth=0)
        x, y = line.named_at or (line.x[-1], line.y[-1])
        if tagged:
            _tag(frame, line.name, x, y, pen["color"], x / end)
        else:
            _dot(frame, line, pen, (number - first + 0.5) / len(lines), steps)
        if x < end:  # a thread leads on to its label
            frame.ax.plot([x, end], [y, y], color=pen["color"], linewidth=0.7, linestyle=(0, (1, 3)))
        area = float(np.sum(line.y[:-1] * np.diff(line.x)))
        frame.labels.append(Label(line.name + line.remark, line.value, float(y), pen, area - number * 1e-9))


def _for_a_legend(name: str) -> str:
    """Should the user add a legend, it would read "$" as mathematics, and skip a name that begins with "_"."""
    return ("\N{ZERO WIDTH SPACE}" if name.startswith("_") else "") + name.replace("$", r"\$")


def _tags_fit(lines: Sequence[Line]) -> bool:
    """Whether each name can be written on its line."""
    levels = sorted(line.named_at[1] for line in lines if line.named_at and width(line.name) <= _WIDEST_TAG)
    least = _TAGS_APART * max(line.y.max() for line in lines)
    return len(levels) == len(lines) and bool(np.all(np.diff(levels) > least))


def _tag(frame: Frame, name: str, x: float, y: float, colour: Any, across: float) -> None:
    """`across` is the share of the plot's width that lies to the left."""
    box = {"boxstyle": "round,pad=0.15", "facecolor": frame.style.paper, "linewidth": 0}
    half = width(name) / frame.room  # of the tag, as a share of the plot, which has at least about half the room
    side = "left" if across < half else "right" if across > 1 - half else "center"
    frame.write(x, y, wrap(name, frame.room), TEXT - 1, bold=True, color=colour, ha=side, bbox=box, zorder=5)


def _visible(x: Array, *heights: Array) -> Array:
    """Which steps to draw: the ends, and the last in each sliver of the width if it differs from the one before."""
    kept = np.flatnonzero(np.diff(np.ceil(_SLIVERS * (x - x[0]) / (x[-1] - x[0] or 1)), append=np.inf))
    levels = np.array(heights)[:, kept]
    moved = np.diff(np.round(_SLIVERS * levels / (np.abs(levels).max() or 1)), prepend=np.inf).any(axis=0)
    moved[-1] = True
    visible: Array = kept[moved]
    return visible


def _thinned(line: Line) -> Line:
    kept = _visible(line.x, line.y)
    band = line.band and (line.band[0][kept], line.band[1][kept])
    return replace(line, x=line.x[kept], y=line.y[kept], band=band)


def _roomy_clip(frame: Frame) -> TransformedBbox:
    """A clip box that leaves a line at 0% or 100% its full width."""
    return TransformedBbox(Bbox([[0, -0.01], [1.004, 1.01]]), frame.ax.transAxes)


def _dot(frame: Frame, line: Line, pen: dict[str, Any], phase: float, steps: bool) -> None:
    """Markers are staggered from line to line, so that lines that lie on one another all show."""
    if not steps and len(line.x) <= 16:
        x, y, pen = line.x, line.y, pen | ({"marker": "o"} if pen["marker"] == "none" else {})
    elif pen["marker"] != "none":
        moves = np.flatnonzero(np.abs(line.y - line.y[0]) > 0.01 * np.abs(line.y).max())
        start = line.x[moves[0] - 1 if moves.size else 0]  # lines crowd together before they first move
        x = start + (np.arange(_MARKS) + phase) / _MARKS * (line.x[-1] - start)
        y = line.y[np.searchsorted(line.x, x, side="right") - 1] if steps else np.interp(x, line.x, line.y)
    else:
        return
    frame.ax.plot(x, y, zorder=4, clip_on=False, scalex=False, **pen)[0].set_linestyle("none")


def draw_stack(frame: Frame, plot: Stack) -> None:
    """The last step is drawn a little past the end."""
    kept = np.append(_visible(plot.times, *(layer.shares for layer in plot.layers)), -1)
    x, floor = np.append(plot.times[kept[:-1]], plot.times[-1] * (1 + _LAST_STEP)), np.zeros(len(kept))
    for number, layer in enumerate(plot.layers):
        top, colour = floor + layer.shares[kept], frame.style.colour(layer.colour)
        frame.ax.fill_between(x, floor, top, step="post", color=colour, linewidth=0.3, label=_for_a_legend(layer.name))
        pen = {"color": colour, "linewidth": 9, "solid_capstyle": "butt"}
        middle = float(max(floor[-1], plot.y.low) + top[-1]) / 2
        frame.labels.append(Label(layer.name, layer.value, middle, pen, number, True))
        floor = top
    draw_y(frame, plot.y)
    draw_x(frame, replace(plot.x, high=max(x[-1], plot.x.high)))
