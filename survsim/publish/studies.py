"""Charts of the tables that `sweep` and `sensitivity` give."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Normalize

from survsim.analysis.measures import ALIVE, PARTY_OUTCOMES, SURVIVAL, Measure, count, ending
from survsim.errors import InputError
from survsim.notation.names import match
from survsim.publish import words
from survsim.publish.bars import Bar, draw_bars, draw_nothing
from survsim.publish.frame import Chart, Frame, Paint
from survsim.publish.labels import Label
from survsim.publish.lettering import plain, width
from survsim.publish.lines import Line, check_count, draw_lines
from survsim.publish.scales import count_axis, named_columns, named_rows, number_axis, share_axis
from survsim.publish.style import SMALL, TEXT, ink_on
from survsim.publish.tables import show

if TYPE_CHECKING:
    import pandas as pd

_AMOUNT = re.compile(r"([-+]?\d+(?:\.\d+)?)\s*(\D*)")
_KEY_WIDTH = 52.0  # points, for a heat map's scale


def sweep_lines(table: "pd.DataFrame", of: str | None = None, x: str | None = None) -> Chart:
    """`of` against the key `x`, with a line for each setting of the other keys."""
    measure, x, others = _read(table, of, x)
    of = measure.name
    columns = list(dict.fromkeys(map(words.value, table[x].tolist())))
    amounts, unit = _amounts(columns)
    places = dict(zip(columns, amounts or range(len(columns)), strict=True))
    groups: dict[str, list[dict[Any, Any]]] = {}
    for row in sorted(table.to_dict("records"), key=lambda row: places[words.value(row[x])]):
        groups.setdefault(_setting(row, others) or of.replace("_", " "), []).append(row)
    banded, lines = of == "alive" and table.attrs.get("parties") and {"low", "high"} <= set(table), []
    for name, rows in groups.items():
        low, y, high = (np.array([row[key if banded else of] for row in rows], float) for key in ("low", of, "high"))
        across = np.array([places[words.value(row[x])] for row in rows], float)
        lines.append(Line(name, across, y, words.amount(y[-1], measure.is_share), (low, high) if banded else None))

    def paint(frame: Frame) -> None:
        draw_lines(frame, lines, steps=False)
        if measure.is_share:
            share_axis(frame)
        else:
            number_axis(frame, lines)
        if amounts:
            whole = all(amount.is_integer() for amount in amounts)
            count_axis(frame, max(amounts), f"{_heading(x)} ({unit})" if unit else _heading(x), min(amounts), whole)
        else:
            named_columns(frame, columns, _heading(x), frame.room - frame.left - frame.label_width())

    return _sweep_chart(table, measure, [x, *others], paint)


def tuning(table: "pd.DataFrame", of: str, target: float, sentence: str) -> Chart:
    """The range that `tune` scanned, against its target."""
    scan = sweep_lines(table, of)

    def paint(frame: Frame) -> None:
        pen: dict[str, Any] = {"color": frame.style.muted, "linewidth": 1, "linestyle": (0, (4, 3))}
        frame.ax.axhline(target, **pen)
        scan.paint(frame)
        frame.labels.append(
            Label(
                "target", f"{100 * target:g}%" if table.attrs["of"]["unit"] != "count" else f"{target:g}", target, pen
            )
        )

    return replace(scan, subtitle=sentence, alt=f"{sentence} {scan.alt}", paint=paint)


def sweep_heat(table: "pd.DataFrame", of: str | None = None, x: str | None = None) -> Chart:
    """`of` in a grid, with the key `x` across and the other keys down."""
    measure, x, others = _read(table, of, x)
    of = measure.name
    cells = {
        (_setting(row, others) or of.replace("_", " "), words.value(row[x])): row[of]
        for row in table.to_dict("records")
    }
    rows, columns = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    check_count(len(rows), "rows")
    grid = np.array([[cells.get((row, column), np.nan) for column in columns] for row in rows], float)
    low, high = (0, 1) if measure.is_share else (min(0, np.nanmin(grid)), max(np.nanmax(grid), 0) or 1)

    def paint(frame: Frame) -> None:
        ax, ramp, scale = frame.ax, colormaps[frame.style.ramp], Normalize(low, high)
        named_rows(frame, rows, least=max(26, min(44, 220 / len(rows))))
        texts = [[words.amount(value, measure.is_share, 0) for value in row] for row in grid]
        needed = len(columns) * (4 + max(width(text, TEXT - 1) for row in texts for text in row))
        numbered = needed <= frame.room - frame.left - 14
        frame.right = 0 if numbered else _KEY_WIDTH
        named_columns(frame, columns, _heading(x), frame.room - frame.left - max(frame.right, 14))
        edges: dict[str, Any] = {"edgecolors": frame.style.paper if numbered else "face", "linewidth": 0.8}
        corners = np.arange(len(columns) + 1) - 0.5, np.arange(len(rows) + 1) - 0.5
        mesh = ax.pcolormesh(*corners, grid, cmap=ramp, norm=scale, **edges)
        ax.spines["bottom"].set_visible(False)
        if numbered:
            for (row, column), value in np.ndenumerate(grid):
                frame.write(column, row, texts[row][column], TEXT - 1, ha="center", color=ink_on(ramp(scale(value))))
        else:
            key = frame.page.colorbar(mesh, cax=ax.inset_axes((1.02, 0, 0.02, 1)))
            ticks = [low, (low + high) / 2, high]
            key.set_ticks(ticks, labels=[words.amount(tick, measure.is_share, 0) for tick in ticks], **plain(SMALL))
            key.ax.tick_params(colors=frame.style.muted, length=0)
            key.ax.spines[:].set_visible(False)

    return _sweep_chart(table, measure, [x, *others], paint)


def sensitivity(table: "pd.DataFrame", top: int = 12) -> Chart:
    """The `top` knobs that matter most, each with the effect of a step down and a step up."""
    rows, of = [], Measure(**table.attrs["of"])
    for row in table.to_dict("records"):
        steps = [(row[side], row[f"{side}_effect"], pen) for side, pen in (("lower", 1), ("higher", 0))]
        bars = [Bar(100 * by, f"{words.change(by, of.is_share)} {_when(to)}", pen) for to, by, pen in steps if show(by)]
        if any(abs(bar.length) >= 0.05 for bar in bars):
            rows.append((f"{words.knob(row['knob'])} ({words.value(row['value'])})", bars))
    rows = sorted(rows, key=lambda row: -max(abs(bar.length) for bar in row[1]))[:top]

    def paint(frame: Frame) -> None:
        if rows:
            draw_bars(frame, rows)
        else:
            draw_nothing(frame, "No knob moves the result by as much as a tenth of a point.")

    what = (
        "Percentage points more alive, or fewer,"
        if of == ALIVE
        else f"{of.heading}: the change{' in points' * of.is_share}"
    )
    subtitle = f"{what} for one step of each knob"
    if rows and len(table) > len(rows):
        subtitle += f": the top {len(rows)} of {len(table)}"
    told = words.listing({name: ", ".join(bar.text for bar in bars) for name, bars in rows})
    return _chart(table, subtitle, told or "No knob matters", paint)


def _read(table: "pd.DataFrame", of: str | None, x: str | None) -> tuple[Measure, str, list[str]]:
    """The column to draw, the key that runs across (by default that with the most values), and the other keys."""
    keys = [key for key in table.attrs["keys"] if key in table]
    if not keys or table.empty:
        raise InputError("this sweep has no rows, or none of its varied keys, left to draw")
    asked = Measure(**table.attrs["of"])
    of = match(
        of or asked.name, [name for name in map(str, table.select_dtypes("number")) if name not in keys], "column"
    )
    x = match(x, keys, "varied key") if x else max(keys, key=lambda key: len(set(map(show, table[key]))))
    known = SURVIVAL | PARTY_OUTCOMES | {asked.name: asked}
    measure = known.get(of) or (ending if of in table.attrs["shares"] else count)(of)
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


def _setting(row: dict[Any, Any], keys: Sequence[str]) -> str:
    return words.setting({key: row[key] for key in keys})


def _heading(key: str) -> str:
    name = words.knob(key)
    return name[:1].upper() + name[1:]


def _sweep_chart(table: "pd.DataFrame", measure: Measure, keys: list[str], paint: Paint) -> Chart:
    ranked = sorted(table.to_dict("records"), key=lambda row: row[measure.name])
    lowest, highest = (
        f"{words.amount(row[measure.name], measure.is_share)} with {_setting(row, keys)}"
        for row in (ranked[0], ranked[-1])
    )
    when = " at the journey's end" * (measure.name in SURVIVAL)
    subtitle = f"{measure.heading}{when}, by {' and '.join(map(words.knob, keys))}"
    return _chart(table, subtitle, f"From {lowest} to {highest}", paint)


def _chart(table: "pd.DataFrame", subtitle: str, figures: str, paint: Paint) -> Chart:
    name, how = table.attrs["name"], words.method(table.attrs.get("parties"), table.attrs.get("seed"))
    return Chart(name, subtitle, words.caption(name, how), f"{subtitle}. {figures}.", paint)
