"""Measuring and wrapping the text of a chart. Lengths are in points."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import ScaledTranslation, Transform

from survsim.publish.style import TEXT

FAMILY = ["DejaVu Sans", "sans-serif"]  # the first ships with matplotlib; the second is for whoever opens an SVG
LEADING = 1.3  # the height of a line, as a multiple of the font's size
_HINTING = 1.04  # glyphs fitted to pixels can come out wider than their outlines


def plain(size: float = TEXT, bold: bool = False) -> dict[str, Any]:
    """Keywords for text that is shown as typed, never read as mathematics."""
    weight = "bold" if bold else "normal"
    return {"fontfamily": FAMILY, "fontsize": size, "fontweight": weight, "parse_math": False, "usetex": False}


def shifted(ax: Axes, right: float, up: float) -> Transform:
    """Fractions of the axes, moved by so many points."""
    return ax.transAxes + ScaledTranslation(right / 72, up / 72, ax.figure.dpi_scale_trans)


@lru_cache(maxsize=4096)
def width(text: str, size: float = TEXT, bold: bool = False) -> float:
    if "\n" in text:
        return max(width(line, size, bold) for line in text.split("\n"))
    font = FontProperties(family=FAMILY[:1], size=size, weight="bold" if bold else "normal")
    return _HINTING * float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]) if text else 0.0


def height(text: str, size: float = TEXT) -> float:
    return (text.count("\n") + 1) * size * LEADING if text else 0.0


def wrap(text: str, room: float, size: float = TEXT, bold: bool = False) -> str:
    """The text in lines no wider than `room`. Only a word that is wider than that is split."""
    words = "".join(char if char.isprintable() else " " for char in text).split()
    if width(whole := " ".join(words), size, bold) <= room:
        return whole
    lines: list[str] = []
    for word in words:
        if lines and width(f"{lines[-1]} {word}", size, bold) <= room:
            lines[-1] += f" {word}"
        elif width(word, size, bold) <= room:
            lines.append(word)
        else:
            lines.append("")
            for piece in _pieces(word, room, size, bold):
                if lines[-1] and width(lines[-1] + piece, size, bold) > room:
                    lines.append("")
                lines[-1] += piece
    return "\n".join(lines)


def _pieces(word: str, room: float, size: float, bold: bool) -> Iterator[str]:
    """A word is split after a hyphen if that will do, and otherwise anywhere."""
    for part in re.split("(?<=-)", word):
        yield from [part] if width(part, size, bold) <= room else part
