"""Labels at the ends of lines, moved apart so that none touch."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import IdentityTransform

from survsim.publish.drawing.lettering import height, plain, shifted, width, wrap
from survsim.publish.style import TEXT, Style

# Lengths are in points.
_GAP = 4.0
_ELBOW, _KEY_END = 11.0, 31.0  # from the plot's edge: a thread leads to a sample of the line, which lies between these
_NARROWEST_NAME = 72.0


class Label(NamedTuple):
    name: str
    value: str
    y: float
    pen: dict[str, Any]
    rank: float = 0.0  # of labels at one height, the higher rank goes on top
    inked: bool = False  # the pen may be too pale to write in


class _Row(NamedTuple):
    y: float
    value: Text
    name: Text
    thread: Line2D
    key: Line2D


class LabelColumn:
    """The labels to the right of a plot."""

    def __init__(self, ax: Axes, style: Style) -> None:
        self.ax, self.style = ax, style
        self._rows: list[_Row] = []

    def write(self, labels: Sequence[Label], room: float) -> tuple[float, float]:
        """Replace the labels, on a chart `room` points wide. Gives the width and height that they need."""
        for _, *artists in self._rows:
            for artist in artists:
                artist.remove()
        value_end = _KEY_END + _GAP + max(width(label.value, bold=True) for label in labels)
        name_start = value_end + (_GAP if any(label.value for label in labels) else 0)
        self._rows = []
        for label in sorted(labels, key=lambda label: (round(label.y, 9), label.rank)):
            colour = self.style.ink if label.inked else label.pen["color"]
            name = wrap(label.name, max(0.4 * room - name_start, _NARROWEST_NAME))
            thread = self._line(color=self.style.muted if label.inked else colour, linewidth=0.6)
            texts = self._text(label.value, value_end, colour, True), self._text(name, name_start, colour, False)
            self._rows.append(_Row(label.y, *texts, thread, self._line(markevery=[1], **label.pen)))
        return name_start + max(width(row.name.get_text()) for row in self._rows), sum(self._heights())

    def _text(self, text: str, at: float, colour: Any, is_value: bool) -> Text:
        where: dict[str, Any] = {"transform": shifted(self.ax, at, 0), "ha": "right" if is_value else "left"}
        return self.ax.text(1, 0.5, text, color=colour, va="center", **where, **plain(bold=is_value))

    def _line(self, **pen: Any) -> Line2D:
        line = Line2D([], [], transform=IdentityTransform(), clip_on=False, in_layout=False, **pen)
        self.ax.add_artist(line)
        return line

    def _heights(self) -> list[float]:
        return [height(row.name.get_text() or "blank") + _GAP for row in self._rows]

    def place(self) -> None:
        """Set each label as near to the end of its line as the others allow, for the size that the axes now have."""
        if not self._rows:
            return
        box, point = self.ax.bbox, self.ax.figure.dpi / 72
        low, high = box.y0 - 8.5 * point, box.y1 + 8.5 * point
        squeeze = min(1.0, (high - low) / point / sum(self._heights()))  # under 1 only on small axes of the user's own
        ends = [min(max(self.ax.transData.transform((0, row.y))[1], box.y0), box.y1) for row in self._rows]
        levels = spread(ends, [each * point * squeeze for each in self._heights()], low, high)
        for row, end, level in zip(self._rows, ends, levels, strict=True):
            for text in (row.value, row.name):
                text.set(y=(level - box.y0) / box.height, fontsize=TEXT * squeeze)
            row.thread.set_data([box.x1 + 2 * point, box.x1 + _ELBOW * point], [end, level])
            row.key.set_data([box.x1 + at * point for at in (_ELBOW, (_ELBOW + _KEY_END) / 2, _KEY_END)], [level] * 3)


def spread(wanted: Sequence[float], sizes: Sequence[float], low: float, high: float) -> list[float]:
    """Centres for boxes in rising order, as near to `wanted` as they can be without overlap, between two bounds."""
    offsets = [sum(sizes[:index]) + size / 2 for index, size in enumerate(sizes)]
    runs: list[list[float]] = []  # boxes that touch share one starting point: the mean of those that they want
    for centre, offset in zip(wanted, offsets, strict=True):
        runs.append([centre - offset])
        while len(runs) > 1 and sum(runs[-2]) / len(runs[-2]) > sum(runs[-1]) / len(runs[-1]):
            runs[-2:] = [runs[-2] + runs[-1]]
    starts = [max(min(sum(run) / len(run), high - sum(sizes)), low) for run in runs for _ in run]
    return [start + offset for start, offset in zip(starts, offsets, strict=True)]
