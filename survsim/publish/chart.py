"""A chart as plain data: all that it says, and nothing of how it is drawn."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

import numpy as np

from survsim.engine.core.arrays import Array
from survsim.errors import InputError
from survsim.publish.style import STYLES, USUAL, Colour
from survsim.rule.stages import Stage

MAX_NAMED = 60  # lines or rows


@dataclass(frozen=True)
class Tick:
    at: float
    text: str


@dataclass(frozen=True)
class Axis:
    """Limits and ticks are in the data's terms. With no `ticks`, whoever draws picks round multiples of `unit`."""

    name: str
    low: float
    high: float
    ticks: Sequence[Tick] = ()
    unit: float = 1.0  # times are in days, so on an axis of hours this is 1/24
    steps: Sequence[float] = (1, 2, 5, 10)  # times a power of ten, these are round
    is_whole: bool = True  # no tick falls between two units
    is_named: bool = False  # each tick is a name, and nothing lies between them
    is_cut: bool = False  # it does not start at 0, which the drawing must show


@dataclass(frozen=True)
class Line:
    name: str
    x: Array
    y: Array
    value: str = ""  # shown before the name
    band: tuple[Array, Array] | None = None
    remark: str = ""  # shown after the name
    named_at: tuple[float, float] | None = None  # a point on it, where its end would not tell it from the others
    colour: Colour = USUAL


@dataclass(frozen=True)
class Level:
    """A rule across the plot, such as a target."""

    y: float
    name: str = ""
    value: str = ""


@dataclass(frozen=True)
class Mark:
    """A point to ring, such as an answer."""

    x: float
    y: float
    text: str


@dataclass(frozen=True)
class Lines:
    x: Axis
    y: Axis
    lines: Sequence[Line]
    steps: bool = True  # each value holds until the next
    filled: bool = False
    levels: Sequence[Level] = ()
    marks: Sequence[Mark] = ()

    def __post_init__(self) -> None:
        _check_count(len(self.lines), "lines")


@dataclass(frozen=True)
class Layer:
    name: str
    shares: Array
    value: str
    colour: Colour


@dataclass(frozen=True)
class Stack:
    """Layers from the bottom up, each share holding from one of the `times` until the next."""

    x: Axis
    y: Axis
    times: Array
    layers: Sequence[Layer]


@dataclass(frozen=True)
class Swatch:
    """An entry in a colour key."""

    name: str
    colour: Colour


@dataclass(frozen=True)
class Bar:
    length: float
    text: str
    colour: Colour = USUAL


@dataclass(frozen=True)
class BarRow:
    name: str
    bars: Sequence[Bar]


@dataclass(frozen=True)
class Bars:
    """The texts at the tips stand in for an axis."""

    rows: Sequence[BarRow]
    key: Sequence[Swatch] = ()

    def __post_init__(self) -> None:
        _check_count(len(self.rows), "rows")


@dataclass(frozen=True)
class Heat:
    """Numbers in a grid, by row from the top and then by column, coloured along `scale`."""

    x: Axis
    rows: Sequence[str]
    cells: Array
    texts: Sequence[Sequence[str]]
    scale: Axis
    ramp: Sequence[Colour] = tuple(Colour("ramp", number, 6) for number in range(6))

    def __post_init__(self) -> None:
        _check_count(len(self.rows), "rows")


@dataclass(frozen=True)
class Choices:
    """A name from the `key`, or None, by row from the bottom and then by column. Edges outnumber cells by one."""

    x: Axis
    y: Axis
    x_edges: Sequence[float]
    y_edges: Sequence[float]
    cells: Sequence[Sequence[str | None]]
    key: Sequence[Swatch]


@dataclass(frozen=True)
class Diagram:
    """The changes of stage, from and to, in each of a rule's machines."""

    machines: Mapping[str, Sequence[tuple[Stage, Stage]]]


@dataclass(frozen=True)
class Nothing:
    """In place of a plot that would be empty."""

    sentence: str


Plot = Lines | Stack | Bars | Heat | Choices | Diagram | Nothing


@dataclass(frozen=True)
class Chart:
    """`alt` says in words what it shows."""

    title: str
    subtitle: str
    caption: str
    alt: str
    plot: Plot

    @property
    def kind(self) -> str:
        return type(self.plot).__name__.lower()

    def to_dict(self) -> dict[str, Any]:
        """As JSON takes it, with the plot's fields beside the words. A colour is given for each style."""
        said = {name: getattr(self, name) for name in ("kind", "title", "subtitle", "caption", "alt")}
        return {**said, **_plain(self.plot)}


def coloured(lines: Sequence[Line], first: int = 0) -> list[Line]:
    """Each in the next of the lines' colours."""
    return [replace(line, colour=Colour("line", number)) for number, line in enumerate(lines, first)]


def _check_count(count: int, what: str) -> None:
    if count > MAX_NAMED:
        raise InputError(f"a chart holds at most {MAX_NAMED} {what}, and this one would have {count:,}")


def _plain(value: Any) -> Any:
    if isinstance(value, Colour):
        return {name: style.colour(value) for name, style in STYLES.items()}
    if isinstance(value, Stage):
        return {"name": value.name, "rung": value.rung.name.lower()}
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {name: _plain(one) for name, one in value.items()}
    if isinstance(value, (np.ndarray, np.generic)):
        return _plain(value.tolist())
    if isinstance(value, (list, tuple)):
        return [_plain(one) for one in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
