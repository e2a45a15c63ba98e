"""Grids of coloured cells."""

from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, ListedColormap, Normalize, to_hex

from survsim.publish.chart import Choices, Heat
from survsim.publish.drawing.frame import Frame
from survsim.publish.drawing.lettering import plain, width
from survsim.publish.drawing.scales import draw_x, draw_y, named_rows
from survsim.publish.style import SMALL, TEXT, ink_on

_KEY_WIDTH = 52.0  # points, for a heat map's scale


def draw_heat(frame: Frame, plot: Heat) -> None:
    """Each cell holds its figure. Where those would not fit, a scale stands beside the grid."""
    ax, (rows, columns) = frame.ax, plot.cells.shape
    ramp = LinearSegmentedColormap.from_list("ramp", [frame.style.colour(colour) for colour in plot.ramp])
    scale = Normalize(plot.scale.low, plot.scale.high)
    named_rows(frame, plot.rows, least=max(26, min(44, 220 / rows)))
    needed = columns * (4 + max(width(text, TEXT - 1) for row in plot.texts for text in row))
    numbered = needed <= frame.room - frame.left - 14
    frame.right = 0 if numbered else _KEY_WIDTH
    draw_x(frame, plot.x)
    edges: dict[str, Any] = {"edgecolors": frame.style.paper if numbered else "face", "linewidth": 0.8}
    corners = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
    mesh = ax.pcolormesh(*corners, plot.cells, cmap=ramp, norm=scale, **edges)
    ax.spines["bottom"].set_visible(False)
    if numbered:
        for (row, column), value in np.ndenumerate(plot.cells):
            ink = ink_on(to_hex(ramp(scale(value)))) if np.isfinite(value) else frame.style.ink
            frame.write(column, row, plot.texts[row][column], TEXT - 1, ha="center", color=ink)
    else:
        key, ticks = frame.page.colorbar(mesh, cax=ax.inset_axes((1.02, 0, 0.02, 1))), plot.scale.ticks
        key.set_ticks([tick.at for tick in ticks], labels=[tick.text for tick in ticks], **plain(SMALL))
        key.ax.tick_params(colors=frame.style.muted, length=0)
        key.ax.spines[:].set_visible(False)


def draw_choices(frame: Frame, plot: Choices) -> None:
    numbers = {swatch.name: number for number, swatch in enumerate(plot.key)}
    cells = np.array([[np.nan if name is None else numbers[name] for name in row] for row in plot.cells], float)
    colours = ListedColormap([frame.style.colour(swatch.colour) for swatch in plot.key] or [frame.style.paper])
    edges: dict[str, Any] = {"edgecolors": frame.style.paper if max(cells.shape) <= 40 else "face", "linewidth": 0.4}
    frame.ax.pcolormesh(plot.x_edges, plot.y_edges, cells, cmap=colours, vmin=-0.5, vmax=colours.N - 0.5, **edges)
    draw_y(frame, plot.y, ruled=False)
    draw_x(frame, plot.x)
    frame.key = plot.key
