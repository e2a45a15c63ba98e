"""The house style, in its three forms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from survsim.notation.names import match

# Sizes are in points.
TITLE, TEXT, SMALL = 15.0, 10.0, 8.0

_DASHES: tuple[Any, ...] = ("solid", (0, (4, 1.6)), (0, (1, 1.3)), (0, (5, 1.3, 1, 1.3)))
_MARKERS = "osD^vPX"
_CIVIDIS = ("#00224e", "#35456c", "#666970", "#948e77", "#c8b866", "#fee838")


class Colour(NamedTuple):
    """Of a family: "line", "bar", "choice", "ramp", "blank", or a rung of the ladder such as "impaired"."""

    family: str = "line"
    number: int = 0
    of: int = 1


USUAL, DEADLY = Colour("line", 0), Colour("line", 1)


@dataclass(frozen=True)
class Style:
    paper: str
    ink: str
    muted: str
    grid: str
    colours: tuple[str, ...]  # each dark or bright enough to write a label in
    choices: tuple[str, ...]  # for areas that lie side by side
    ramps: Mapping[str, tuple[str, ...]]  # the other families, each spread along its stops

    def colour(self, colour: Colour) -> str:
        family, number, of = colour
        bars = self.colours if len(self.colours) > 3 else self.choices  # which have no dashes to tell greys apart
        if cycle := {"line": self.colours, "bar": bars, "choice": self.choices, "blank": (self.grid,)}.get(family):
            return cycle[number % len(cycle)]
        return _along(self.ramps[family], number / (of - 1) if of > 1 else 0.5)

    def pen(self, number: int, of: int) -> dict[str, Any]:
        """How to draw one of several lines. Where colour alone would not tell them apart, dashes and markers do."""
        grey = len(self.colours) < 4
        dashes = _DASHES[(number if grey else number // len(self.colours)) % len(_DASHES)]
        return {
            "color": self.colours[number % len(self.colours)],
            "linestyle": dashes,
            "linewidth": 2.0 if of <= 6 else 1.6,
            "marker": _MARKERS[number % len(_MARKERS)] if of > 5 or (grey and of > 1) else "none",
            "markersize": 5.5,
            "markeredgecolor": self.paper,
            "markeredgewidth": 0.6,
            "solid_capstyle": "butt",
        }


# The hues are Okabe and Ito's, for colour-blind readers, darkened on white so that labels can be read.
STYLES = {
    "light": Style(
        paper="#ffffff",
        ink="#1f2328",
        muted="#5f6670",
        grid="#e4e6ea",
        colours=("#0072b2", "#c94f00", "#008763", "#30343b", "#b8578f", "#a87a00"),
        choices=("#9ccbe8", "#e69f00", "#00795a", "#cc79a7", "#30343b", "#f0e442", "#0060a0", "#b84a00"),
        ramps={
            "fine": ("#eaf3fa", "#c4dff1", "#4f9fd0"),
            "impaired": ("#fdf0a8", "#f0b840", "#a86a10"),
            "down": ("#f08a6c", "#c8401e", "#7d1a3c"),
            "dead": ("#6e6480", "#3a3540", "#0c0a10"),
            "ramp": _CIVIDIS,
        },
    ),
    "dark": Style(
        paper="#16191e",
        ink="#eef0f3",
        muted="#a4abb6",
        grid="#2f343c",
        colours=("#56b4e9", "#f0883e", "#2fc79c", "#eef0f3", "#dd8fbb", "#f0e442"),
        choices=("#2f7fb5", "#f0b040", "#7fe0c0", "#c06a98", "#eef0f3", "#8a8420", "#a9d3ec", "#c85a10"),
        ramps={
            "fine": ("#d5eaf7", "#a9d3ec", "#3f8fc0"),
            "impaired": ("#fbeea0", "#dfa63a", "#96600f"),
            "down": ("#f08a6c", "#c04420", "#86204a"),
            "dead": ("#948aa6", "#625a70", "#403a4a"),
            "ramp": _CIVIDIS,
        },
    ),
    "print": Style(
        paper="#ffffff",
        ink="#000000",
        muted="#444444",
        grid="#dddddd",
        colours=("#000000", "#6e6e6e", "#3c3c3c"),
        choices=("#dcdcdc", "#8c8c8c", "#1c1c1c", "#b4b4b4", "#565656", "#f0f0f0", "#707070", "#383838"),
        ramps={
            "fine": ("#f8f8f8", "#eeeeee", "#dcdcdc"),
            "impaired": ("#d0d0d0", "#b4b4b4", "#8c8c8c"),
            "down": ("#787878", "#646464", "#484848"),
            "dead": ("#343434", "#1c1c1c", "#000000"),
            "ramp": ("#000000", "#ffffff"),
        },
    ),
}


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour.removeprefix("#"))


def _along(stops: Sequence[str], share: float) -> str:
    place = share * (len(stops) - 1)
    first = min(int(place), len(stops) - 2)
    pairs = zip(_channels(stops[first]), _channels(stops[first + 1]), strict=True)
    return "#" + bytes(round(a + (b - a) * (place - first)) for a, b in pairs).hex()


def ink_on(colour: str) -> str:
    """Black or white, whichever is easier to read on `colour`."""
    red, green, blue = (channel / 255 for channel in _channels(colour))
    return "#000000" if 0.2126 * red**2.2 + 0.7152 * green**2.2 + 0.0722 * blue**2.2 > 0.18 else "#ffffff"


def style_named(name: str) -> Style:
    return STYLES[match(name, tuple(STYLES), "style")]
