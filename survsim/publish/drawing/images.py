"""A chart as axes, and as the bytes of an image."""

import base64
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from survsim.errors import InputError
from survsim.publish.chart import Chart
from survsim.publish.drawing.bars import draw_bars, draw_nothing
from survsim.publish.drawing.diagram import draw_diagram
from survsim.publish.drawing.frame import WIDE, Frame
from survsim.publish.drawing.grids import draw_choices, draw_heat
from survsim.publish.drawing.lines import draw_lines, draw_stack
from survsim.publish.files import FilePath
from survsim.publish.style import Style, style_named

# What each format would otherwise stamp with the time.
_UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None}, "png": {}, "pdf": {"CreationDate": None}}
_SETTINGS = {
    "svg.hashsalt": "survsim",
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
}
PNG_DPI = 200
_PAINTERS: dict[str, Callable[[Frame, Any], None]] = {
    "lines": draw_lines,
    "stack": draw_stack,
    "bars": draw_bars,
    "heat": draw_heat,
    "choices": draw_choices,
    "diagram": draw_diagram,
    "nothing": draw_nothing,
}


@contextmanager
def _house_settings() -> Iterator[None]:
    with matplotlib.style.context(["default", _SETTINGS]):
        yield


def draw(chart: Chart, style: str = "light", ax: Axes | None = None, width: float = WIDE) -> Axes:
    """Draw on `ax`, or on a new figure that pyplot knows nothing of."""
    colours = style_named(style)
    if ax is None:
        with _house_settings():
            return _draw_on(Figure(), chart, colours, width)
    earlier = [artist for artist in ax.artists if isinstance(artist, Frame)]
    with _house_settings():
        return _paint(earlier[0] if earlier else Frame(ax, colours, own_figure=False), chart)


def show(chart: Chart, style: str = "light") -> Axes:
    """Draw on a new figure of pyplot's, which notebooks and `plt.show()` see."""
    import matplotlib.pyplot as plt

    colours = style_named(style)
    figure = plt.figure()  # outside our settings: leaving them would undo a notebook's first-figure set-up
    try:
        with _house_settings():
            return _draw_on(figure, chart, colours, WIDE)
    except BaseException:
        plt.close(figure)
        raise


def plotted(chart: Chart, ax: Axes | None = None, style: str = "light") -> Axes:
    if ax is not None and not isinstance(ax, Axes):
        raise InputError(f"ax must be one set of matplotlib axes, not {type(ax).__name__}")
    return show(chart, style) if ax is None else draw(chart, style, ax)


def _draw_on(figure: Figure, chart: Chart, colours: Style, width: float) -> Axes:
    figure.set_layout_engine("none")
    figure.set(dpi=100, size_inches=(width / 72, width / 72))
    return _paint(Frame(figure.add_subplot(), colours, own_figure=True), chart)


def _paint(frame: Frame, chart: Chart) -> Axes:
    _PAINTERS[chart.kind](frame, chart.plot)
    frame.finish(chart)
    return frame.ax


def image_format(path: FilePath) -> str:
    """The format that a file's name asks for."""
    if (suffix := Path(path).suffix.lower().removeprefix(".")) not in _UNDATED:
        raise InputError(f'cannot tell what kind of image "{path}" is. End its name with .svg, .png or .pdf.')
    return suffix


def image(figure: Any, format: str) -> bytes:
    """The same figure always gives the same bytes."""
    out = io.BytesIO()
    with _house_settings():
        figure.savefig(out, format=format, dpi=PNG_DPI, metadata=_UNDATED[format])
    return out.getvalue()


def data_uri(chart: Chart, style: str = "light", width: float = WIDE) -> str:
    """The chart as the `src` of an `<img>`."""
    svg = image(draw(chart, style, width=width).figure, "svg")
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
