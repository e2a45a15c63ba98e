"""Charts of how long a supply, or anything else that ends, lasts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from survsim.analysis.lasting.distribution import Lasting
from survsim.engine.core.arrays import Array
from survsim.publish import words
from survsim.publish.axes import heights, number_axis, share_axis
from survsim.publish.chart import Axis, Chart, Line, Lines, coloured

_SHOWN = 0.995  # of the cases that ever end


def at_least(things: Sequence[Lasting]) -> Chart:
    """The chance of lasting n or more."""
    lengths = np.arange(_longest(things) + 2)
    lines = [_line(thing, lengths, [thing.chance_of_lasting(int(n)) for n in lengths]) for thing in things]
    if len(lines) > 1:  # all end near 0, so each is named on its way down, the longest-lasting highest
        for place, number in enumerate(np.argsort([line.y.sum() for line in lines], kind="stable").tolist(), 1):
            line = lines[number]
            level = max(place / (len(lines) + 1), line.y[-1])
            lines[number] = replace(line, named_at=(np.interp(-level, -line.y, lengths), level))
    plot = Lines(_across(things, lengths), share_axis(), coloured(lines), steps=False)
    return _chart(things, f"The chance of lasting at least this many {_units(things)}", plot)


def exactly(things: Sequence[Lasting]) -> Chart:
    """The chance of lasting exactly n."""
    lengths = np.arange(_longest(things) + 2)
    lines = [_line(thing, lengths, thing.pmf(int(lengths[-1]))) for thing in things]
    if len(lines) > 1:
        lines = [replace(line, named_at=(lengths[line.y.argmax()], line.y.max())) for line in lines]
    y = number_axis(heights(lines), "%")
    plot = Lines(_across(things, lengths), y, coloured(lines), steps=False, filled=len(lines) == 1)
    return _chart(things, f"The chance of lasting exactly this many {_units(things)}", plot)


def _across(things: Sequence[Lasting], lengths: Array) -> Axis:
    return Axis(_units(things).capitalize(), 0, int(lengths[-1]))


def _longest(things: Sequence[Lasting]) -> int:
    return max((thing.percentile(_SHOWN * (1 - thing.never)) or 0) if thing.never < 1 else 9 for thing in things)


def _units(things: Sequence[Lasting]) -> str:
    return " or ".join(dict.fromkeys(thing.unit for thing in things))


def _line(thing: Lasting, lengths: Array, chances: Sequence[float]) -> Line:
    remark = ": may never end" if thing.never else f": mean {thing.mean:,.1f}"
    return Line(thing.name, lengths, np.array(chances), remark=remark)


def _chart(things: Sequence[Lasting], subtitle: str, plot: Lines) -> Chart:
    alone = len(things) == 1
    title = f"How long does {things[0].name} last?" if alone else "How long does each last?"
    alt = " ".join([f"{subtitle}.", *map(words.lasts, things)])
    return Chart(title, subtitle, words.caption(things[0].reading if alone else "", "exact odds"), alt, plot)
