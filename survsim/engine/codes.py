"""The ids that columns hold, and how each reads back as what a rule sees."""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from survsim.engine.arrays import Array, Growing, Numbered
from survsim.rule.dice import Amount
from survsim.rule.stages import Rung
from survsim.scenario.journey import Items, Ration, as_at_start
from survsim.scenario.tables import MAX_AMOUNT

MILLIONTHS = 1_000_000  # the unit in which results count any store
ARRIVED = 0  # the scene of a party whose journey is over

# Stores are whole numbers of units. A unit divides the pint and the millilitre, or the pound and the gram.
_UNITS = {"water": 473_176_473 * 80, "food": 45_359_237 * 720}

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


def track_code(name: str, value: Whole) -> Whole:
    return signed(value) if name == "hp" else value


def track_value(name: str, code: Whole) -> Whole:
    return unsigned(code) if name == "hp" else code


class Need(NamedTuple):
    store: str
    largest: Fraction
    own: tuple[tuple[str, Fraction], ...]  # by ruleset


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

    def of_character(self, ids: Iterable[tuple[str, int]], ruleset: str) -> tuple[dict[str, Any], dict[str, Any]]:
        """What these columns' ids add to `who` and to `day`."""
        who: dict[str, Any] = {}
        day: dict[str, Any] = {}
        for source, code in ids:
            kind, _, name = source.partition(":")
            if kind == "sheet":
                who |= as_at_start(self.sheets[code])._values
            elif kind == "track":
                who[name] = track_value(name, code)
            elif kind == "rung":
                who |= {"rung": Rung(code), "down": code >= Rung.DOWN}
            elif kind == "portion":
                amount, need, _ = self.portions[code]
                day |= {name: amount, f"{name}_need": dict(need.own).get(ruleset, need.largest)}
        return who, day

    def of_party(self, ids: Iterable[tuple[str, int]]) -> dict[str, Any]:
        """What these columns' ids add to `day` and to `party`."""
        day: dict[str, Any] = {}
        for source, code in ids:
            kind, _, name = source.partition(":")
            if kind == "scene":
                day |= self.scenes[code]
            elif kind == "left":
                day[f"{name}_left"] = self.amounts[code]
            elif kind == "poll":
                day[name] = unsigned(code - 1) if code else None
            elif kind == "alone":
                day[kind] = bool(code)
            else:
                day[name or kind] = code
        return day
