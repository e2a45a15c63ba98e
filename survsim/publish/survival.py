"""Charts of how parties fare over a journey."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from survsim.analysis.measures import ALIVE, PARTY_OUTCOMES, SURVIVAL, Measure, measure_of, value_of
from survsim.engine.core.arrays import Array
from survsim.errors import InputError
from survsim.notation.names import capital, match, spaced
from survsim.notation.own_units import Unit
from survsim.publish import words
from survsim.publish.axes import heights, number_axis, share_axis, time_axis, with_scale
from survsim.publish.chart import (
    Axis,
    Bar,
    BarRow,
    Bars,
    Chart,
    Layer,
    Level,
    Line,
    Lines,
    Nothing,
    Plot,
    Stack,
    Swatch,
    coloured,
)
from survsim.publish.style import DEADLY, Colour
from survsim.publish.tables import percent
from survsim.publish.words import Run
from survsim.rule.stages import Rung
from survsim.scenario.journey import RATIONED

Runs = Mapping[str, Run]
_MOST_KEYED = 6  # results that colour alone can tell apart


def survival(runs: Runs, of: str = "alive") -> Chart:
    """A curve for each named result, in its 95% band where it was simulated."""
    measure, lines = measure_of(of, [run.curves.journey for run in runs.values()]), []
    if measure not in (*SURVIVAL.values(), *PARTY_OUTCOMES.values()):
        return _at_the_end(runs, measure)
    for name, run in runs.items():
        columns = run.curves.survival(run.curves.times) | run.curves.outcomes(run.curves.times)
        band = (columns["low"], columns["high"]) if run.parties and measure == ALIVE else None
        lines.append(Line(name, columns["day"], columns[measure.name], percent(columns[measure.name][-1]), band))
    banded = ", with 95% bands" if any(line.band for line in lines) else ""
    return _shares(runs, f"{measure.heading}{banded}", lines)


def _at_the_end(runs: Runs, measure: Measure) -> Chart:
    """An ending or a count has no curve."""
    values = {name: value_of(measure, run.curves) for name, run in runs.items()}
    texts = {name: words.amount(value, measure.is_share) for name, value in values.items()}
    rows = [BarRow(name, [Bar(value, texts[name])]) for name, value in values.items()]
    subtitle = measure.heading + ", for the average party" * (not measure.is_share)
    return chart_of(runs, subtitle, words.listing(texts), Bars(rows))


def characters(runs: Runs) -> Chart:
    """Each named character's own chance to be alive."""
    (run,), lines = runs.values(), []
    for number, group in enumerate(run.curves.journey.groups):
        rungs = run.curves.rungs(run.curves.times, number)
        lines.append(Line(group.name, rungs["day"], 1 - rungs["dead"], percent(1 - rungs["dead"][-1])))
    return _shares(runs, f"Each character's chance to be alive, under {words.rules_of(run)}", lines)


def stores(runs: Runs, store: str | None = None) -> Chart:
    """How much the average party has left of one store: by default water, or else the first that can run out."""
    held = list(dict.fromkeys(key[0] for run in runs.values() for key in run.curves.keys("left")))
    if not held:
        raise InputError("nothing in this scenario can run out, so there is no store to draw")
    store = match(store or ("water" if "water" in held else held[0]), held, "store")
    lines, unit, journey = [], "", next(iter(runs.values())).curves.journey
    for name, run in runs.items():
        for block in run.curves.stores(run.curves.times):
            if block["store"] == store:
                size, unit = words.in_unit(store, block["unit"], journey)
                left = block["left"] / size
                lines.append(Line(name if len(runs) > 1 else unit, block["day"], left, f"{left[-1]:,.1f}"))
    plot = Lines(_time(runs, lines), number_axis(heights(lines)), coloured(lines))
    when = " once the day's rations are drawn" if store in RATIONED else ""
    return chart_of(
        runs, f"{capital(spaced(store))} that the average party has left{when}, in {unit}", _ends(runs, lines), plot
    )


def difference(runs: Runs, gaps: Sequence[Mapping[Any, Any]]) -> Chart:
    """Each result less the first. `gaps` are rows of name, day, difference, low and high."""
    (base, run), lines = next(iter(runs.items())), []
    for name in list(runs)[1:]:
        day, gap, low, high = np.array(
            [[row[column] for column in ("day", "difference", "low", "high")] for row in gaps if row["name"] == name]
        ).T
        band = (100 * low, 100 * high) if run.parties else None
        lines.append(Line(name, day, 100 * gap, words.points(gap[-1]), band))
    lines = coloured(lines, 1)  # each keeps the colour that it has beside the base
    plot = Lines(
        _time(runs, lines), number_axis([*heights(lines), np.array([-0.5, 0.5])], "+,g"), lines, levels=[Level(0)]
    )
    subtitle = f"Percentage points more alive, or fewer, than in “{base}”{', with 95% bands' if run.parties else ''}"
    return chart_of(runs, subtitle, _ends(runs, lines), plot)


def stages(runs: Runs, rule: str | None = None) -> Chart:
    """Characters stacked by how they stand: on the ladder that all rules share, or at the stages of one `rule`."""
    (run,) = runs.values()
    times, under = run.curves.times, words.rules_of(run)
    shares = run.curves.rungs(times)
    layers = [(rung.name.lower(), shares[rung.name.lower()], rung) for rung in Rung]
    if rule is not None:
        blocks = run.curves.stages(times)
        labels = {run.curves.journey.shown_name(block["rule"]): block["rule"] for block in blocks}
        rule = labels.get(rule) or match(rule, tuple(labels.values()), "rule with stages")
        under = run.curves.journey.shown_name(rule)
        layers = [
            (spaced(one["stage"]), one["share"], Rung[one["rung"].upper()]) for one in blocks if one["rule"] == rule
        ]
    layers = [layer for layer in layers if layer[1].any()]
    rungs = [rung for *_, rung in layers]
    shaded = [
        (name, share, Colour(rung.name.lower(), rungs[:number].count(rung), rungs.count(rung)))
        for number, (name, share, rung) in enumerate(layers)
    ]
    return stacked(runs, f"How the characters stand, under {under}", shares["day"], shaded)


def stacked(runs: Runs, subtitle: str, days: Array, shares: Sequence[tuple[str, Array, Colour]]) -> Chart:
    """Shares that come to 100%, from the bottom up."""
    layers = [Layer(name, share, percent(share[-1]), colour) for name, share, colour in shares]
    y = share_axis([layers[0].shares, np.ones(1)])
    ends = words.listing({layer.name: layer.value for layer in layers})
    plot = Stack(time_axis(days[-1], own_time(runs)), y, days, layers)
    return chart_of(runs, with_scale(subtitle, y), f"At the end, {ends}", plot)


def causes(runs: Runs) -> Chart:
    """The share of all characters that each cause kills."""
    shares = {
        name: {run.curves.journey.shown_name(cause): share for cause, share in run.curves.causes().items()}
        for name, run in runs.items()
    }
    bars = {name: {cause: Bar(n, percent(n), DEADLY) for cause, n in own.items()} for name, own in shares.items()}
    subtitle = "Causes of death, as shares of all characters"
    return barred(runs, subtitle, bars, Bar(0, "0%", DEADLY), "Nobody dies.")


def barred(runs: Runs, subtitle: str, bars: Mapping[str, Mapping[str, Bar]], blank: Bar, if_none: str) -> Chart:
    """Bars by result and then by row. A few results share each row, told apart by the colours of their curves."""
    rows = list(dict.fromkeys(row for own in bars.values() for row in own))
    full = {name: {row: own.get(row, blank) for row in rows} for name, own in bars.items()}
    flat = {row if len(runs) == 1 else f"{name}: {row}": bar for name, own in full.items() for row, bar in own.items()}
    plot: Plot
    if not rows:
        plot = Nothing(if_none)
    elif 1 < len(runs) <= _MOST_KEYED:
        key = [Swatch(name, Colour("bar", number)) for number, name in enumerate(runs)]
        plot = Bars(
            [BarRow(row, [replace(full[one.name][row], colour=one.colour) for one in key]) for row in rows], key
        )
    else:
        plot = Bars([BarRow(row, [bar]) for row, bar in flat.items() if bar is not blank])
    told = words.listing({row: bar.text for row, bar in flat.items()})
    return chart_of(runs, subtitle, told or if_none.removesuffix("."), plot)


def _shares(runs: Runs, subtitle: str, lines: list[Line]) -> Chart:
    y = share_axis(heights(lines) if any(line.y.min() < 1 for line in lines) else ())
    return chart_of(runs, with_scale(subtitle, y), _ends(runs, lines), Lines(_time(runs, lines), y, coloured(lines)))


def _time(runs: Runs, lines: Sequence[Line]) -> Axis:
    return time_axis(max(line.x[-1] for line in lines), own_time(runs))


def own_time(runs: Runs) -> Unit | None:
    """The table's own unit of time, if all have the same."""
    units = {run.curves.journey.time_unit for run in runs.values()}
    return units.pop() if len(units) == 1 else None


def _ends(runs: Runs, lines: Sequence[Line]) -> str:
    journey = own_time(runs) and next(iter(runs.values())).curves.journey
    return words.listing({line.name: f"{line.value} after {words.duration(line.x[-1], journey)}" for line in lines})


def chart_of(runs: Runs, subtitle: str, figures: str, plot: Plot) -> Chart:
    titles = {run.curves.journey.name for run in runs.values()}
    title = titles.pop() if len(titles) == 1 else "Who survives?"
    return Chart(title, subtitle, words.source(runs.values()), f"{subtitle.removesuffix('.')}. {figures}.", plot)
