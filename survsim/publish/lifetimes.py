"""Charts of how long a supply, or anything else that ends, lasts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from survsim.analysis.lasting.distribution import Lasting
from survsim.engine.core.arrays import Array
from survsim.notation.names import capital, match, spaced
from survsim.publish import words
from survsim.publish.axes import heights, number_axis, share_axis
from survsim.publish.chart import Axis, Bar, BarRow, Bars, Chart, Line, Lines, Plot, coloured
from survsim.publish.tables import percent

_SHOWN = 0.995  # of the cases that ever end


def at_least(things: Sequence[Lasting], of: str | None = None) -> Chart:
    """The chance of lasting n or more. `of` is a counter or an ending to show instead."""
    if of:
        return _at_the_end(things, of, or_more=True)
    lengths = np.arange(_longest(things) + 2)
    lines = [_line(thing, lengths, [thing.chance_of_lasting(int(n)) for n in lengths]) for thing in things]
    if len(lines) > 1:  # all end near 0, so each is named on its way down, the longest-lasting highest
        for place, number in enumerate(np.argsort([line.y.sum() for line in lines], kind="stable").tolist(), 1):
            line = lines[number]
            level = max(place / (len(lines) + 1), line.y[-1])
            lines[number] = replace(line, named_at=(np.interp(-level, -line.y, lengths), level))
    plot = Lines(_across(things, lengths), share_axis(), coloured(lines), steps=False)
    return _chart(things, f"The chance of lasting at least this many {_units(things)}", plot)


def exactly(things: Sequence[Lasting], of: str | None = None) -> Chart:
    """The chance of lasting exactly n. `of` is a counter or an ending to show instead."""
    if of:
        return _at_the_end(things, of, or_more=False)
    lengths = np.arange(_longest(things) + 2)
    lines = [_line(thing, lengths, thing.pmf(int(lengths[-1]))) for thing in things]
    if len(lines) > 1:
        lines = [replace(line, named_at=(lengths[line.y.argmax()], line.y.max())) for line in lines]
    y = number_axis(heights(lines), "%")
    plot = Lines(_across(things, lengths), y, coloured(lines), steps=False, filled=len(lines) == 1)
    return _chart(things, f"The chance of lasting exactly this many {_units(things)}", plot)


def _at_the_end(things: Sequence[Lasting], of: str, or_more: bool) -> Chart:
    of = match(of, dict.fromkeys(name for one in things for name in (*one.counters, *one.endings)), "counter or ending")
    plot: Plot
    if spreads := [(one.name, one.counters[of]) for one in things if of in one.counters]:
        values = np.arange(min(min(spread) for _, spread in spreads), max(max(spread) for _, spread in spreads) + 1)
        lines, told = [], {}
        for name, spread in spreads:
            chances = np.array([spread.get(value, 0.0) for value in values.tolist()])
            told[name] = f"mean {values @ chances / chances.sum():,.1f}"
            y = chances[::-1].cumsum()[::-1] if or_more else chances
            lines.append(Line(name, values, y, remark=f": {told[name]}"))
        x = Axis(capital(spaced(of)), int(values[0]), int(max(values[-1], values[0] + 1)))
        plot = Lines(x, number_axis(heights(lines), "%"), coloured(lines), steps=False)
        subtitle = f"The chance of ending with {spaced(of)} at {'this or more' if or_more else 'exactly this'}"
    else:
        told = {one.name: percent(one.endings.get(of, 0.0)) for one in things}
        plot = Bars([BarRow(one.name, [Bar(one.endings.get(of, 0.0), told[one.name])]) for one in things])
        subtitle = f"The chance to end {spaced(of)}"
    title = f"How does {things[0].name if len(things) == 1 else 'each'} end?"
    return Chart(title, subtitle, _caption(things), f"{subtitle}. {words.listing(told)}.", plot)


def _caption(things: Sequence[Lasting]) -> str:
    return words.caption(things[0].reading if len(things) == 1 else "", "exact odds")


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
    return Chart(title, subtitle, _caption(things), alt, plot)
