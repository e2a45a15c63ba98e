"""Lines and stacked areas, each labelled where it ends."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.transforms import Bbox, TransformedBbox

from survsim.engine.core.arrays import Array
from survsim.errors import InputError
from survsim.publish.frame import Frame
from survsim.publish.labels import Label
from survsim.publish.lettering import width, wrap
from survsim.publish.style import TEXT
from survsim.publish.tables import percent

MAX_NAMED = 60  # lines or rows
_SLIVERS = 1000  # across a plot, and up it: nothing finer can be seen
_LAST_STEP = 0.03  # of the width of a stack, added to show how things stand at the end
_WIDEST_TAG, _TAGS_APART = 60.0, 0.08  # points, and a share of the height
_MARKS = 3  # markers along a line, where it has any


class Line(NamedTuple):
    name: str
    x: Array
    y: Array
    value: str = ""  # shown before the name
    band: tuple[Array, Array] | None = None
    remark: str = ""  # shown after the name
    named_at: tuple[float, float] | None = None  # a point on it, where its end would not tell it from the others


def check_count(count: int, what: str) -> None:
    if count > MAX_NAMED:
        raise InputError(f"a chart holds at most {MAX_NAMED} {what}, and this one would have {count:,}")


def draw_lines(frame: Frame, lines: Sequence[Line], steps: bool = True, skip: int = 0) -> None:
    """With `steps`, each value holds until the next. `skip` passes over the style's first pens."""
    check_count(len(lines), "lines")
    first = len(frame.labels) + skip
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
            _mark(frame, line, pen, (number - first + 0.5) / len(lines), steps)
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
    return line._replace(x=line.x[kept], y=line.y[kept], band=line.band and (line.band[0][kept], line.band[1][kept]))


def _roomy_clip(frame: Frame) -> TransformedBbox:
    """A clip box that leaves a line at 0% or 100% its full width."""
    return TransformedBbox(Bbox([[0, -0.01], [1.004, 1.01]]), frame.ax.transAxes)


def _mark(frame: Frame, line: Line, pen: dict[str, Any], phase: float, steps: bool) -> None:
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


def draw_stack(frame: Frame, x: Array, layers: Sequence[tuple[str, Array, Any]]) -> None:
    """Layers of (name, share, colour) from the bottom up. Their last step is drawn a little past the end."""
    kept = np.append(_visible(x, *(share for _, share, _ in layers)), -1)
    x, floor = np.append(x[kept[:-1]], x[-1] * (1 + _LAST_STEP)), np.zeros(len(kept))
    frame.ax.set_xlim(right=max(x[-1], frame.ax.get_xlim()[1]))
    for number, (name, share, colour) in enumerate(layers):
        share = share[kept]
        frame.ax.fill_between(
            x, floor, floor + share, step="post", color=colour, linewidth=0.3, label=_for_a_legend(name)
        )
        pen = {"color": colour, "linewidth": 9, "solid_capstyle": "butt"}
        frame.labels.append(Label(name, percent(share[-1]), float(floor[-1] + share[-1] / 2), pen, number, True))
        floor = floor + share
