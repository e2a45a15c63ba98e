"""What an axis spans, and how it is marked."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from survsim.engine.core.arrays import Array
from survsim.notation.own_units import Unit
from survsim.notation.time import DAY, HOUR, MINUTE, WEEK, YEAR
from survsim.publish.chart import Axis, Line, Tick

# Each unit, the longest time that it is used for, and the multiples that make round ticks.
_UNITS = (
    ("second", 1, 2 * MINUTE, (1, 1.5, 2, 3, 5, 10)),
    ("minute", MINUTE, 2 * HOUR, (1, 1.5, 2, 3, 5, 10)),
    ("hour", HOUR, 2 * DAY, (1, 1.2, 2, 2.4, 3, 6, 10)),
    ("day", DAY, 10 * WEEK, (1, 2, 5, 10)),
    ("week", WEEK, 3 * YEAR, (1, 2, 4, 10)),
    ("year", YEAR, float("inf"), (1, 2, 5, 10)),
)
_LEAST_SPAN = 0.01  # of a fitted axis of shares


def time_axis(days: float, own: Unit | None = None) -> Axis:
    """Data stay in days, whatever unit the ticks are in."""
    days = float(days) or 1 / DAY
    name, seconds, _, steps = next(unit for unit in _UNITS if round(days * DAY) <= unit[2])
    name, seconds = (own.plural, math.ceil(own.size)) if own else (f"{name}s", seconds)
    return Axis(name.capitalize(), 0, days, unit=seconds / DAY, steps=steps)


def share_axis(shares: Iterable[Array] = ()) -> Axis:
    """From 0% to 100%, unless all the shares keep to the upper or the lower half. Then it is fitted to them."""
    every = np.concatenate([[], *shares])
    least, most = (np.nanmin(every), np.nanmax(every)) if every.size else (0, 1)
    if 0.5 < least < 1:
        ticks = [1 - tick for tick in _round_ticks(0, max(1.02 * (1 - least), _LEAST_SPAN))][::-1]
    elif 0 < most < 0.5:
        ticks = _round_ticks(0, max(most, _LEAST_SPAN))
    else:
        ticks = [0, 0.25, 0.5, 0.75, 1]
    return Axis("", ticks[0], ticks[-1], [Tick(tick, number(tick, "%")) for tick in ticks], is_cut=ticks[0] > 0)


def number_axis(values: Iterable[Array], spec: str = ",.10g") -> Axis:
    """Round ticks that take in 0 and all of the values."""
    every = np.concatenate([[0], *values])
    low, high = every[np.isfinite(every)].min(), every[np.isfinite(every)].max()
    ticks = _round_ticks(low, high if high - low > 1e-9 else 1)
    return Axis("", ticks[0], ticks[-1], [Tick(tick, number(tick, spec)) for tick in ticks])


def named_axis(name: str, names: Sequence[str]) -> Axis:
    """The names stand at 0, 1, 2 and so on."""
    return Axis(name, -0.5, len(names) - 0.5, [Tick(*tick) for tick in enumerate(names)], is_named=True)


def heights(lines: Iterable[Line]) -> list[Array]:
    """All that an axis must take in."""
    return [one for line in lines for one in (line.y, *(line.band or ()))]


def with_scale(subtitle: str, axis: Axis) -> str:
    """A cut axis is owned up to in words as well."""
    return f"{subtitle.removesuffix('.')}. The scale starts at {axis.ticks[0].text}." if axis.is_cut else subtitle


def number(value: float, spec: str = ",.10g") -> str:
    """`spec` is a format, or "%" for a share."""
    if spec == "%":
        return f"{100 * value:g}%"
    return format(value, spec).replace("-", "−") if abs(value) > 1e-12 else "0"


def _round_ticks(low: float, high: float, most: int = 6) -> list[float]:
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(step * power for step in (1, 2, 5, 10, 20) if (high - low) / (step * power) <= most + 1e-9)
    return [round(n * step, 12) for n in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)]
