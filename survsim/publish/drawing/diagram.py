"""A rule's state diagram: its stages in a row, or in a column where a row would not fit, joined by arcs."""

import re
from collections.abc import Sequence
from itertools import accumulate

from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path

from survsim.publish.chart import Diagram
from survsim.publish.drawing.frame import Frame
from survsim.publish.drawing.lettering import height, width, wrap
from survsim.publish.style import Colour, ink_on
from survsim.rule.stages import FINE, Rung, Stage

Edge = tuple[Stage, Stage]
# Lengths are in points.
_BETWEEN, _PADDING, _RISE, _WIDEST = 20.0, 7.0, 12.0, 100.0


def draw_diagram(frame: Frame, plot: Diagram) -> None:
    top = 0.0
    for machine, edges in plot.machines.items():
        if len(plot.machines) > 1:
            heading = frame.write(0, top, wrap(machine, frame.room, bold=True), bold=True, va="top")
            top += height(heading.get_text()) + 6
        top = _draw_machine(frame, edges, top) + 18
    frame.left, frame.right, frame.below, frame.plot_height = 0, 0, 0, top - 12
    frame.ax.set(xlim=(0, frame.room), ylim=(frame.plot_height, 0))
    frame.ax.set_axis_off()


def _in_order(edges: Sequence[Edge]) -> list[Stage]:
    """Down the ladder; on one rung, nearer to health and further from death first; and otherwise as first met."""
    met = list(dict.fromkeys(stage for edge in edges for stage in edge))
    from_health = _distances(edges, [FINE])
    to_death = _distances([(b, a) for a, b in edges], [stage for stage in met if stage.rung == Rung.DEAD])
    order = sorted(met, key=lambda one: (one != FINE, one.rung, from_health.get(one, 0) - to_death.get(one, len(met))))
    levels = {one: int(found[1]) for one in order if (found := re.fullmatch(r"\D+ (\d{1,6})", one.name))}
    rising = iter(sorted(levels, key=lambda one: (one.rung, levels[one])))  # "Exhaustion 2" before "Exhaustion 3"
    return [next(rising) if one in levels else one for one in order]


def _distances(edges: Sequence[Edge], starts: Sequence[Stage]) -> dict[Stage, int]:
    """The fewest arrows that lead to each stage."""
    found, queue = dict.fromkeys(starts, 0), list(starts)
    for stage in queue:
        for before, after in edges:
            if before == stage and after not in found:
                found[after] = found[stage] + 1
                queue.append(after)
    return found


def _row(stages: Sequence[Stage], room: float) -> list[float] | None:
    """The width of each box, if they all fit in a row."""
    least = [max(map(width, stage.name.split() or [""])) + _PADDING for stage in stages]
    spare = (room - sum(least) - _BETWEEN * (len(stages) - 1)) / len(stages)
    return None if spare < 0 else [max(one, min(one + spare, _WIDEST)) for one in least]


def _draw_machine(frame: Frame, edges: Sequence[Edge], top: float) -> float:
    """Draw one machine below `top`, and give its bottom. Arcs onward pass on one side, and arcs back on the other."""
    stages, style = _in_order(edges), frame.style
    row = _row(stages, frame.room)
    widths = row or [frame.room / 3] * len(stages)
    texts = [wrap(stage.name, wide - _PADDING + 0.1) for stage, wide in zip(stages, widths, strict=True)]
    high = max(map(height, texts)) + 2 * _PADDING
    lengths, breadth = (row, high) if row else ([high] * len(stages), widths[0])  # along the line of boxes, and across
    ends = list(accumulate(length + _BETWEEN for length in lengths))
    middles = [end - _BETWEEN - length / 2 for end, length in zip(ends, lengths, strict=True)]
    hops = [(stages.index(before), stages.index(after)) for before, after in edges]
    rise = _RISE if row else min(_RISE, frame.room / 3 / len(stages))
    onward, back = (max((rise * way * (b - a) for a, b in hops if way * (b - a) > 1), default=0) for way in (1, -1))

    def at(along: float, across: float) -> tuple[float, float]:
        return (along, top + onward + high / 2 + across) if row else (frame.room / 2 - across, top + along)

    for stage, text, middle, wide in zip(stages, texts, middles, widths, strict=True):
        (x, y), fill = at(middle, 0), style.colour(Colour(stage.rung.name.lower()))
        box = FancyBboxPatch((x - wide / 2, y - high / 2), wide, high, "round,pad=0,rounding_size=5", color=fill)
        frame.ax.add_artist(box).set(clip_on=False, linewidth=0)
        frame.write(x, y, text, ha="center", color=ink_on(fill))
    for start, end in hops:
        way, span = (1 if end > start else -1), abs(end - start)
        inset = way * (0.5 if span == 1 else 0.4 - 0.4 * span / (len(stages) - 1))  # longer arcs enclose shorter ones
        first, last = middles[start] + inset * lengths[start], middles[end] - inset * lengths[end]
        if span == 1:
            lane = -way * 5 * ((end, start) in hops)
            path = Path([at(first, lane), at(last, lane)])
        else:
            edge = -way * breadth / 2
            crest = edge - way * rise * span * 4 / 3
            corners = [at(first, edge), at(first, crest), at(last, crest), at(last, edge)]
            path = Path(corners, [Path.MOVETO, *[Path.CURVE4] * 3])
        colour = style.muted if way > 0 else style.colours[0]
        arrow = FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=10, color=colour, linewidth=1.1)
        frame.ax.add_artist(arrow).set_clip_on(False)
    return top + (onward + high + back if row else ends[-1] - _BETWEEN)
