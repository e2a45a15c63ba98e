"""What every chart has around its plot: title, caption, margins, and labels at the ends of its lines."""

from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation, Transform

from survsim.publish.chart import Axis, Chart, Swatch
from survsim.publish.drawing.labels import Label, LabelColumn
from survsim.publish.drawing.lettering import FAMILY, height, plain, shifted, width, wrap
from survsim.publish.style import SMALL, TEXT, TITLE, Style, ink_on

# Lengths are in points.
WIDE, NARROW = 576.0, 340.0  # a page or a screen, and a phone
_CRAMPED = 400.0  # any narrower, and the title and the side margins shrink
_MARGIN, _GAP, _SWATCH = 16.0, 4.0, 10.0


class Frame(Artist):
    """A painter draws on `ax` and asks for room. The frame is an artist so as to place labels anew at each drawing."""

    zorder = -1

    def __init__(self, ax: Axes, style: Style, own_figure: bool) -> None:
        super().__init__()
        self.ax, self.style, self.own_figure = ax, style, own_figure
        self.page: Figure = ax.figure.figure
        self.slot = ax.get_position()
        across = self._points(self.page.bbox.width if own_figure else ax.bbox.width)
        self._side = 0.0 if not own_figure else _MARGIN if across > _CRAMPED else _GAP
        self.room = across - 2 * self._side
        self.left, self.right, self.above, self.below = 38.0, 14.0, 16.0, 38.0
        self.plot_height = max(0.42 * self.room, 190.0)
        self.labels: list[Label] = []
        self.key: Sequence[Swatch] = ()
        self.x: Axis | None = None
        self.y: Axis | None = None
        self._column = LabelColumn(ax, style)
        self._captions: list[str] = []
        self._notes: list[Text] = []
        self._title_at: Transform = ax.transAxes
        self.set_in_layout(False)
        ax.add_artist(self)
        self._dress()

    def _points(self, pixels: float) -> float:
        return pixels * 72 / self.page.dpi

    def _dress(self) -> None:
        ax, style = self.ax, self.style
        if self.own_figure or ink_on(style.paper) != ink_on(to_hex(self.page.get_facecolor())):  # so words show
            self.page.set_facecolor(style.paper)
        ax.set_facecolor(style.paper)
        ax.set_axisbelow(True)
        ax.spines[["top", "right", "left"]].set_visible(False)
        ax.spines["bottom"].set(color=style.muted, linewidth=0.8)
        ax.tick_params(colors=style.muted, labelsize=TEXT, labelfontfamily=FAMILY, length=3, width=0.8, pad=4)
        ax.tick_params(axis="y", length=0, pad=6)
        ax.grid(False)

    def grid(self, axis: Any) -> None:
        self.ax.grid(True, axis=axis, color=self.style.grid, linewidth=0.8, linestyle="solid")

    def name_x(self, name: str) -> None:
        text = wrap(name, self.room * 0.55)
        self.ax.set_xlabel(text, color=self.style.muted, labelpad=5, **plain())
        self.below = 25 + height(text)

    def nudged(self, right: float) -> Transform:
        """The data's coordinates, moved by so many points."""
        return self.ax.transData + ScaledTranslation(right / 72, 0, self.page.dpi_scale_trans)

    def write(self, x: float, y: float, text: str, size: float = TEXT, bold: bool = False, **keys: Any) -> Text:
        usual: dict[str, Any] = {"color": self.style.ink, "va": "center", "clip_on": False}
        return self.ax.text(x, y, text, **plain(size, bold), **(usual | keys))

    def label_width(self) -> float:
        """Write the labels so far, and make room for them."""
        if self.labels:
            self.right, needed = self._column.write(self.labels, self.room)
            self.plot_height = max(self.plot_height, needed)
        return self.right

    def finish(self, chart: Chart) -> None:
        """Add the words, and fit the plot between them. A second chart on the same axes joins the first."""
        self.label_width()
        for note in self._notes:
            note.remove()
        self._captions = list(dict.fromkeys([*self._captions, chart.caption]))
        size = TITLE if self.room > _CRAMPED else TITLE - 3
        title, subtitle = wrap(chart.title, self.room, size, bold=True), wrap(chart.subtitle, self.room)
        caption = "\n".join(wrap(line, self.room, SMALL) for line in self._captions)
        indent, ax, muted = -self.left if self.own_figure else 0.0, self.ax, self.style.muted
        self._write_key(indent)
        over, under = (
            shifted(ax, indent, self.above),
            shifted(ax, indent, -self.below - 8),
        )
        self._notes = [
            self.write(0, 1, subtitle, color=muted, va="bottom", transform=over),
            self.write(0, 0, caption, SMALL, color=muted, va="top", transform=under),
        ]
        self._title_at = shifted(ax, indent, self.above + height(subtitle) + _GAP)
        ax.set_title(title, loc="center", y=1, color=self.style.ink, **plain(size, bold=True))
        self._place_title()
        self._fit(self.above + height(subtitle) + _GAP + height(title, size), self.below + 8 + height(caption, SMALL))

    def _write_key(self, indent: float) -> None:
        """In rows between the subtitle and the plot."""
        rows: list[list[tuple[float, str, Swatch]]] = []
        end = self.room
        for swatch in self.key:
            text = wrap(swatch.name, self.room - _SWATCH - _GAP)
            if end + (needed := _SWATCH + _GAP + width(text)) > self.room:
                rows.append([])
                end = 0
            rows[-1].append((indent + end, text, swatch))
            end += needed + _MARGIN
        for row in reversed(rows):
            high = max(height(text) for _, text, _ in row)
            for start, text, swatch in row:
                middle, colour = self.above + high / 2, self.style.colour(swatch.colour)
                square = Line2D([0], [1], marker="s", markersize=_SWATCH - 1, color=colour, clip_on=False)
                self.ax.add_artist(square).set_transform(shifted(self.ax, start + _SWATCH / 2, middle))
                self.write(0, 1, text, transform=shifted(self.ax, start + _SWATCH + _GAP, middle))
            self.above += high + _GAP
        self.key = ()

    def _fit(self, top: float, bottom: float) -> None:
        if self.own_figure:
            across, down = self.room + 2 * self._side, float(round(top + self.plot_height + bottom + 1.75 * _MARGIN))
            self.page.set_size_inches(across / 72, down / 72)
            left, right = (self._side + self.left) / across, 1 - (self._side + self.right) / across
            self.page.subplots_adjust(left, (0.75 * _MARGIN + bottom) / down, right, 1 - (_MARGIN + top) / down)
        elif self.page.get_layout_engine() is None:  # keep within the room that plain axes and their ticks would take
            across, down = map(self._points, self.ax.figure.bbox.size)
            left, right = max(self.left - 30, 0) / across, self.right / across
            top, bottom = (top - 14) / down, max(bottom - 20, 0) / down
            x, y, wide, high = self.slot.bounds
            inner = max(wide - left - right, wide / 4), max(high - top - bottom, high / 4)
            self.ax.set_position((x + left, y + bottom, *inner))
            self.ax.set_in_layout(True)

    def _place_title(self) -> None:
        self.ax.title.set(transform=self._title_at, position=(0, 1), ha="left", va="bottom")

    def draw(self, renderer: Any) -> None:
        self._place_title()
        self._column.place()
