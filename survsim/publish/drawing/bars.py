"""Bars with a name on the left and a figure at the tip."""

from survsim.publish.chart import Bars, Nothing
from survsim.publish.drawing.frame import Frame
from survsim.publish.drawing.lettering import width, wrap
from survsim.publish.drawing.scales import named_rows
from survsim.publish.style import TEXT

_GAP = 4.0  # points


def draw_bars(frame: Frame, plot: Bars) -> None:
    rows, frame.key = [(row.name, row.bars) for row in plot.rows], plot.key
    ax, most = frame.ax, max(len(bars) for _, bars in rows)
    size = TEXT if most == 1 else TEXT - 1
    named_rows(frame, [name for name, _ in rows], least=14.0 * most + 12)
    thickness = min(0.8 / most, (17.0 if most == 1 else 13.0) * len(rows) / frame.plot_height)
    for number, (_, bars) in enumerate(rows):
        if number and most > 1:
            ax.axhline(number - 0.5, color=frame.style.grid, linewidth=0.8)
        for place, bar in enumerate(bars):
            y = number + (place - (len(bars) - 1) / 2) * thickness
            ax.barh(y, bar.length, thickness * 0.9, color=frame.style.colour(bar.colour), linewidth=0)
            side = -1 if bar.length < 0 else 1
            beside = frame.nudged(side * _GAP)
            frame.write(bar.length, y, bar.text, size, ha="right" if side < 0 else "left", transform=beside)
    every = [bar for _, bars in rows for bar in bars]
    low, high = min(0, *(bar.length for bar in every)), max(0, *(bar.length for bar in every))
    before = max((width(bar.text, size) + 2 * _GAP for bar in every if bar.length < 0), default=0)
    after = max((width(bar.text, size) + 2 * _GAP for bar in every if bar.length >= 0), default=0)
    frame.right, frame.below, frame.above = 0, 4, 8
    per_point = ((high - low) or 1) / max(frame.room - frame.left - before - after, 20)
    ax.set_xlim(low - before * per_point, (high if high > low else 1) + after * per_point)
    ax.set_xticks([])
    ax.spines["bottom"].set_visible(False)
    ax.axvline(0, color=frame.style.muted, linewidth=0.8, clip_on=False)


def draw_nothing(frame: Frame, plot: Nothing) -> None:
    frame.ax.set_axis_off()
    frame.left, frame.below, frame.plot_height = 0, 0, 48
    frame.write(0, 0.5, wrap(plot.sentence, frame.room), transform=frame.ax.transAxes)
