"""The ranges of a roll table: "1", "2-9", "1, 6", "10 or more", "96-00"."""

import math
import re

from survsim.errors import InputError
from survsim.notation.text import tidy

Range = tuple[float, float]


def parse_ranges(text: str, is_d100: bool = False) -> list[Range]:
    """Each may run backwards. On a d100, 00 is 100."""
    runs = tidy(text, "a range").split(",")
    return [_range(re.sub(r"(?<![0-9])00(?![0-9])", "100", run) if is_d100 else run) for run in runs]


def die_of(ranges: list[Range]) -> str:
    """The dice of a table that does not name them, from its lowest and highest roll."""
    low, high = min(low for low, _ in ranges), max(high for _, high in ranges)
    if (low, high) == (11, 66):
        return "d66"
    if low in (1, 2, 3) and high / low in (2, 3, 4, 6, 8, 10, 12, 20, 30, 100):
        return f"{low if low > 1 else ''}d{high // low}"
    raise InputError(f'its rolls run from {low} to {high}, which does not show the die. Name it, as in "d8".')


def _range(text: str) -> Range:
    number = r"([-+]?[0-9]+)"
    text = text.replace(" ", "")
    if end := re.fullmatch(rf"{number}(?:\+|ormore)|>={number}", text):
        return int(end[1] or end[2]), math.inf
    if end := re.fullmatch(rf"{number}(?:-|orless)|<={number}", text):
        return -math.inf, int(end[1] or end[2])
    run = re.fullmatch(rf"{number}(?:(?:-|to|\.\.){number})?", text)
    if not run:
        raise InputError('is no range. Write it like 1, 2-9, "10 or more" or "-5 or less".')
    return int(run[1]), int(run[2] or run[1])
