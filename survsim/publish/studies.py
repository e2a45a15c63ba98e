"""Charts of the tables that `sweep` and `sensitivity` give."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from survsim.analysis.measures import ALIVE, PARTY_OUTCOMES, SURVIVAL, Measure, count, ending
from survsim.errors import InputError
from survsim.notation.names import capital, match, spaced
from survsim.publish import words
from survsim.publish.axes import heights, named_axis, number_axis, share_axis, with_scale
from survsim.publish.chart import (
    Axis,
    Bar,
    BarRow,
    Bars,
    Chart,
    Heat,
    Level,
    Line,
    Lines,
    Mark,
    Nothing,
    Plot,
    Swatch,
    coloured,
)
from survsim.publish.kinds import Kinds, kinds_of
from survsim.publish.style import Colour
from survsim.publish.tables import show

_AMOUNT = re.compile(r"([-+]?\d+(?:\.\d+)?)\s*(\D*)")
_STEPS = {"lower": Swatch("One step down", Colour("line", 4)), "higher": Swatch("One step up", Colour("line", 0))}


class Study(NamedTuple):
    """A sweep's or a sensitivity's rows, and what its DataFrame keeps as `attrs`."""

    rows: list[dict[Any, Any]]
    facts: dict[Any, Any]

    def label(self, key: str) -> str:
        return str(self.facts["labels"][key])

    def setting(self, row: dict[Any, Any], keys: Sequence[str]) -> str:
        return words.setting({key: row[key] for key in keys}, self.facts["labels"])


def kinds(study: Study) -> Kinds:
    return kinds_of(study, lines, heat) if study.facts["kind"] == "sweep" else kinds_of(study, bars)


def lines(study: Study, of: str | None = None, x: str | None = None) -> Chart:
    """A sweep's `of` against the key `x`, with a line for each setting of the other keys."""
    measure, x, others = _read(study, of, x)
    return _sweep_chart(study, measure, [x, *others], _lines(study, measure, x, others))


def _lines(study: Study, measure: Measure, x: str, others: Sequence[str]) -> Lines:
    of, (axis, places) = measure.name, _across(study, x)
    groups: dict[str, list[dict[Any, Any]]] = {}
    for row in sorted(study.rows, key=lambda row: places[words.value(row[x])]):
        groups.setdefault(study.setting(row, others) or spaced(of), []).append(row)
    banded, drawn = of == "alive" and study.facts.get("parties") and {"low", "high"} <= set(study.rows[0]), []
    for name, rows in groups.items():
        low, y, high = (np.array([row[key if banded else of] for row in rows], float) for key in ("low", of, "high"))
        across = np.array([places[words.value(row[x])] for row in rows], float)
        drawn.append(Line(name, across, y, words.amount(y[-1], measure.is_share), (low, high) if banded else None))
    return Lines(axis, _up(measure, heights(drawn)), coloured(drawn), steps=False)


def _up(measure: Measure, values: Sequence[Any]) -> Axis:
    return share_axis(values) if measure.is_share else number_axis(values)


def _across(study: Study, x: str) -> tuple[Axis, dict[str, float]]:
    """The axis of a key, and each value's place on it."""
    columns = list(dict.fromkeys(words.value(row[x]) for row in study.rows))
    amounts, unit = _amounts(columns)
    if not amounts:
        return named_axis(capital(study.label(x)), columns), {column: place for place, column in enumerate(columns)}
    name, whole = (
        f"{capital(study.label(x))} ({unit})" if unit else capital(study.label(x)),
        all(one.is_integer() for one in amounts),
    )
    return Axis(name, min(amounts), max(amounts), is_whole=whole), dict(zip(columns, amounts, strict=True))


def tuning(study: Study, target: float, answer: Any, achieved: str, sentence: str) -> Chart:
    """The range that `tune` scanned, against its target. Any `answer` is one of the rows, and gives `achieved`."""
    measure, x, _ = _read(study, None, None)
    scan = _lines(study, measure, x, [])
    (line,), value = scan.lines, words.value(answer)
    place = _across(study, x)[1].get(value)
    plot = replace(
        scan,
        y=_up(measure, [*heights([line]), np.array([target])]),
        lines=[replace(line, value="")],
        levels=[Level(target, "target", f"{100 * target:g}%" if measure.is_share else f"{target:g}")],
        marks=[]
        if place is None
        else [Mark(place, float(np.interp(place, line.x, line.y)), f"{value} gives {achieved}")],
    )
    made = _sweep_chart(study, measure, [x], plot)
    return replace(made, subtitle=with_scale(sentence, plot.y), alt=f"{sentence} {made.alt}")


def heat(study: Study, of: str | None = None, x: str | None = None) -> Chart:
    """A sweep's `of` in a grid, with the key `x` across and the other keys down."""
    measure, x, others = _read(study, of, x)
    of = measure.name
    cells = {(study.setting(row, others) or spaced(of), words.value(row[x])): row[of] for row in study.rows}
    rows, columns = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    grid = np.array([[cells.get((row, column), np.nan) for column in columns] for row in rows], float)
    fitted = _up(measure, [grid.ravel()])
    digits = int(fitted.high - fitted.low <= 0.1)
    texts = [[words.amount(value, measure.is_share, digits) for value in row] for row in grid]
    plot = Heat(named_axis(capital(study.label(x)), columns), rows, grid, texts, fitted)
    return _sweep_chart(study, measure, [x, *others], plot)


def bars(study: Study, top: int = 12) -> Chart:
    """The `top` knobs of a sensitivity that matter most, each with the effect of a step down and a step up."""
    rows, of = [], Measure(**study.facts["of"])
    for row in study.rows:
        steps = [(row[side], row[f"{side}_effect"], swatch.colour) for side, swatch in _STEPS.items()]
        own = [Bar(100 * by, f"{words.change(by, of.is_share)} {_when(to)}", pen) for to, by, pen in steps if show(by)]
        if any(abs(bar.length) >= 0.05 for bar in own):
            rows.append(BarRow(f"{capital(study.label(row['knob']))} (now {words.value(row['value'])})", own))
    rows = sorted(rows, key=lambda row: -max(abs(bar.length) for bar in row.bars))[:top]
    what = (
        "Percentage points more alive, or fewer,"
        if of == ALIVE
        else f"{of.heading}: the change{' in points' * of.is_share}"
    )
    subtitle = f"{what} for one step of each knob"
    if rows and len(study.rows) > len(rows):
        subtitle += f": the top {len(rows)} of {len(study.rows)}"
    told = words.listing({row.name: ", ".join(bar.text for bar in row.bars) for row in rows})
    if not rows:
        idle = Nothing("No knob moves the result by as much as a tenth of a point.")
        return _chart(study, subtitle, "No knob matters", idle)
    return _chart(study, subtitle, told, Bars(rows, list(_STEPS.values())))


def _read(study: Study, of: str | None, x: str | None) -> tuple[Measure, str, list[str]]:
    """The column to draw, the key that runs across (by default that with the most values), and the other keys."""
    first = study.rows[0] if study.rows else {}
    keys = [key for key in study.facts["keys"] if key in first]
    if not keys:
        raise InputError("this sweep has no rows, or none of its varied keys, left to draw")
    asked = Measure(**study.facts["of"])
    numbers = [str(name) for name, value in first.items() if isinstance(value, (int, float)) and name not in keys]
    of = match(of or asked.name, numbers, "column")
    x = match(x, keys, "varied key") if x else max(keys, key=lambda key: len({show(row[key]) for row in study.rows}))
    known = SURVIVAL | PARTY_OUTCOMES | {asked.name: asked}
    measure = known.get(of) or (ending if of in study.facts["shares"] else count)(of)
    return measure, x, [key for key in keys if key != x]


def _amounts(values: Sequence[str]) -> tuple[list[float], str]:
    """The numbers and their unit, where the values are several distinct amounts of one unit."""
    parts = [found for value in values if (found := _AMOUNT.fullmatch(value.replace("−", "-")))]
    amounts = [float(part[1]) for part in parts]
    if len(set(amounts)) == len(values) > 1 and len({part[2].removesuffix("s") for part in parts}) == 1:
        return amounts, max((part[2] for part in parts), key=len)
    return [], ""


def _when(value: Any) -> str:
    return f"{'if' if isinstance(value, bool) else 'at'} {words.value(value)}"


def _sweep_chart(study: Study, measure: Measure, keys: list[str], plot: Plot) -> Chart:
    ranked = sorted(study.rows, key=lambda row: row[measure.name])
    lowest, highest = (
        f"{words.amount(row[measure.name], measure.is_share)} with {study.setting(row, keys)}"
        for row in (ranked[0], ranked[-1])
    )
    when = " at the journey's end" * (measure.name in SURVIVAL)
    subtitle = f"{measure.heading}{when}, by {' and '.join(map(study.label, keys))}"
    subtitle = with_scale(subtitle, plot.y) if isinstance(plot, Lines) else subtitle
    return _chart(study, subtitle, f"From {lowest} to {highest}", plot)


def _chart(study: Study, subtitle: str, figures: str, plot: Plot) -> Chart:
    name, how = study.facts["name"], words.method(study.facts.get("parties"), study.facts.get("seed"))
    return Chart(name, subtitle, words.caption(name, how), f"{subtitle.removesuffix('.')}. {figures}.", plot)
