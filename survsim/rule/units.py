"""Reads a `[units]` table."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from survsim.errors import InputError
from survsim.notation import quantities
from survsim.notation.names import fold
from survsim.notation.own_units import OwnUnits, Unit, using
from survsim.notation.time import parse_duration
from survsim.rule.fields import at_key

_READERS: dict[str, Callable[[str], Any]] = {
    "a duration": parse_duration,
    "a distance": quantities.parse_distance,
    "a volume": lambda text: quantities.parse_volume(text).amount,
    "a weight": lambda text: quantities.parse_weight(text).amount,
}


def read_units(table: Mapping[str, str], outer: OwnUnits = ()) -> OwnUnits:
    """The `outer` ones and these. Each may be given in those before it."""
    units = outer
    for typed, text in table.items():
        with at_key(f"units.{typed}"):
            name = fold(typed)
            with using(()):
                if not re.fullmatch(r"[^\W\d_]{2,30}", name):
                    raise InputError("a unit's name is one word, such as watch or hex.")
                if _readings(f"1 {name}"):
                    raise InputError("is a unit already, so choose another name.")
            with using(units):
                readings = _readings(text)
            if len(readings) != 1 or not all(readings.values()) or text.endswith((" m", " M")):
                raise InputError(f'expected a time, a distance or an amount, such as "4 hours", not "{text}".')
            units = (*units, Unit(name, *readings.popitem()))
    return units


def _readings(text: str) -> dict[str, Fraction]:
    found = {}
    for kind, read in _READERS.items():
        with suppress(InputError):
            found[kind] = Fraction(read(text))
    return found
