"""The ids and units that columns hold."""

import math
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, TypeVar

from survsim.engine.core.arrays import Array
from survsim.engine.core.lookup import Growing, Numbered
from survsim.rule.dice import Amount
from survsim.scenario.journey import Items, Ration
from survsim.scenario.tables import MAX_AMOUNT

ARRIVED = 0  # the scene of a party whose journey is over

# Stores are whole numbers of units. A unit divides the pint and the millilitre, or the pound and the gram.
_UNITS = {"water": 473_176_473 * 80, "food": 45_359_237 * 720}
MILE = 16_093_440  # tenths of a millimetre, which divide the foot too

Whole = TypeVar("Whole", int, Array)


def unit(store: str) -> int:
    return _UNITS.get(store, _UNITS["food"])


@lru_cache(maxsize=4096)
def in_units(store: str, amount: Amount | float) -> int:
    return round(max(-MAX_AMOUNT, min(amount, MAX_AMOUNT)) * unit(store))


def signed(value: Whole) -> Whole:
    """A whole number as an id: 0, -1, 1, -2 and so on become 0, 1, 2, 3."""
    code: Whole = 2 * abs(value) - (value < 0)
    return code


def unsigned(code: Whole) -> Whole:
    return code >> 1 ^ -(code & 1)


class Need(NamedTuple):
    store: str
    largest: Fraction
    own: tuple[tuple[str, Fraction], ...]  # by ruleset

    def under(self, ruleset: str) -> Fraction:
        return dict(self.own).get(ruleset, self.largest)


class Portion(NamedTuple):
    """What one character is issued for the day."""

    amount: Fraction
    need: Need
    drawn: bool  # from the store


class Codes:
    """Numbered values, shared by all the scenarios of one call so that their tables can be too."""

    def __init__(self) -> None:
        self.sheets: Numbered[Items] = Numbered()
        self.scenes: Numbered[Items] = Numbered(())
        self.rations: Numbered[Ration] = Numbered()
        self.needs: Numbered[Need] = Numbered()
        self.portions: Numbered[Portion] = Numbered()
        self.amounts: Numbered[Fraction | float] = Numbered(math.inf)
        self.need_units = Growing("int64")
        self.drawn_units = Growing("int64")

    def need(self, need: Need) -> int:
        if (index := self.needs(need)) == len(self.need_units):
            self.need_units.append(in_units(need.store, need.largest))
        return index

    def portion(self, portion: Portion) -> int:
        if (index := self.portions(portion)) == len(self.drawn_units):
            self.drawn_units.append(in_units(portion.need.store, portion.amount) if portion.drawn else 0)
        return index
