"""Volumes, weights, distances, temperatures, chances and faces. Measures are US."""

import re
from collections.abc import Iterable
from fractions import Fraction
from itertools import groupby
from typing import Literal, NamedTuple

from survsim.errors import InputError
from survsim.notation.dice import check_dice, has_dice, parse_dice
from survsim.notation.own_units import Unit, own_unit
from survsim.notation.text import Typed, Units, parse_number as parse_number, show_amount, show_number, tidy, unreadable
from survsim.notation.time import DAY, parse_duration

MILLILITER = 1 / Fraction("473.176473")  # in pints
GRAM = 1 / Fraction("453.59237")  # in pounds
METER = 1 / Fraction("0.3048")  # in feet
ABSOLUTE_ZERO = Fraction("-459.67")
_SNAP = Fraction(5, 1000)

_METRIC_VOLUMES = {
    "liter,l,ltr": 1000 * MILLILITER,
    "deciliter,dl": 100 * MILLILITER,
    "centiliter,cl": 10 * MILLILITER,
    "milliliter,ml": MILLILITER,
}
_VOLUME = Units(
    "a volume",
    '"2 quarts" or "1.5 liters"',
    {
        "gallon,gal": 8,
        "quart,qt": 2,
        "pint,pt": 1,
        "cup": Fraction(1, 2),
        "fluid ounce,fl oz,floz,ounce,oz": Fraction(1, 16),
        "cubic foot,cubic feet,cubic ft,cu ft,ft³": 7 * 8,  # as the Wilderness Survival Guide counts it
        "hlb,handpound": 4,
        **_METRIC_VOLUMES,
    },
)
_WEIGHT = Units(
    "a weight",
    '"2 lb" or "500 g"',
    {
        "pound,lb": 1,
        "ounce,oz": Fraction(1, 16),
        "kilogram,kilo,kg": 1000 * GRAM,
        "gram,gramme,g": GRAM,
        "hlb,handpound": 1,
    },
)
_DISTANCE = Units(
    "a distance",
    '"20 miles" or "30 km"',
    {
        "mile,mi": 1,
        "kilometer,km": 1000 * METER / 5280,
        "league": 3,
        "yard,yd": Fraction(3, 5280),
        "foot,feet,ft,'": Fraction(1, 5280),
        "meter": METER / 5280,
    },
    refused={"m": '"m" could be miles or meters. Write the word out.'},
)
_HEIGHT = Units("a height", '"5000 feet" or "1500 m"', {"foot,feet,ft,'": 1, "meter,m": METER})
_NO_PLURAL = ("pound", "hlb", "cubic foot")  # or none in use
_TO_COUNT_IN = ("gallon", "quart", "pint", "liter", "pound", "kilogram")
_PER = r"(?: ?/ ?| (?:per|an?|each|every) )"


class Quantity(NamedTuple):
    """An amount in US pints or pounds. `exact` is the amount before a metric volume is snapped to whole pints."""

    amount: Fraction
    measure: Literal["volume", "weight", "count"]
    each: bool
    exact: Fraction
    text: str
    daily: bool = False

    def __str__(self) -> str:
        return self.text

    @property
    def unit(self) -> Unit | None:
        """The first that was typed, if it is one to count in."""
        units = _VOLUME if self.measure == "volume" else _WEIGHT
        name = next(iter(_terms(self, units)[0]), "")
        return own_unit(name) or (Unit(name, units.what, Fraction(units.sizes[name])) if name in _TO_COUNT_IN else None)

    def in_all(self, people: int) -> str:
        """What it comes to for so many people, in the first unit that was typed."""
        units = _VOLUME if self.measure == "volume" else _WEIGHT
        unit = next(iter(_terms(self, units)[0]), None)
        total = self.exact * (people if self.each else 1)
        if unit and (own := own_unit(unit)):
            return own.shown(total)
        if unit is None or unit in _NO_PLURAL or 10**6 % (total / units.sizes[unit]).denominator:
            return show_volume(total) if self.measure == "volume" else show_weight(total)
        return show_amount(total / units.sizes[unit], unit)


def _terms(text: Typed | Quantity, units: Units) -> tuple[dict[str, Fraction], bool, bool]:
    """The terms of a quantity, whether it is for each person, and whether for each day."""
    tidied = tidy(text.text if isinstance(text, Quantity) else text, units.what)
    tidied, daily = re.subn(rf"(?<=[a-z.³])(?:{_PER}day| daily)\b", "", tidied, count=1)
    tidied, each = re.subn(rf"(?:{_PER}(?:person|head|character|member)| each| apiece)$", "", tidied)
    return units.terms(tidied, text), bool(each), bool(daily)


def parse_volume(text: Typed | Quantity) -> Quantity:
    """Read "2 quarts/day", "473 mL" or "5 gallons each". A metric volume within 0.5% of whole pints is those pints."""
    terms, each, daily = _terms(text, _VOLUME)
    exact = sum(terms.values(), Fraction(0))
    whole = Fraction(round(exact))
    snaps = any(unit.endswith("liter") for unit in terms) and abs(exact - whole) <= _SNAP * whole
    return Quantity(whole if snaps else exact, "volume", each, exact, str(text).strip(), daily)


def parse_weight(text: Typed | Quantity) -> Quantity:
    """Read "0.5lb", "500 g a day" or "10 lb each"."""
    terms, each, daily = _terms(text, _WEIGHT)
    pounds = sum(terms.values(), Fraction(0))
    return Quantity(pounds, "weight", each, pounds, str(text).strip(), daily)


def show_volume(pints: Fraction | float) -> str:
    """A volume in the largest unit that it fills a whole number of times."""
    amount = Fraction(str(pints))
    for unit in ("gallon", "quart"):
        if amount > 0 and amount % _VOLUME.sizes[unit] == 0:
            return show_amount(amount / _VOLUME.sizes[unit], unit)
    metric = f"{show_number(amount / MILLILITER)} ml"
    if amount > 0 and (amount / MILLILITER).denominator == 1 and parse_volume(metric).amount == amount:
        return metric
    return show_amount(amount, "pint")


def show_weight(pounds: Fraction | float) -> str:
    """A weight in pounds, or in grams if it is a whole number of those."""
    amount = Fraction(str(pounds))
    return f"{amount / GRAM} g" if amount and (amount / GRAM).denominator == 1 else f"{show_number(amount)} lb"


def parse_distance(text: Typed) -> Fraction:
    """Miles, from miles, km or leagues (of 3 miles)."""
    return _DISTANCE.total(text)


def parse_pace(text: Typed) -> Fraction:
    """Miles a day, from "20 miles", "30 km per day", "100 miles a week" or "1 hex a watch"."""
    tidied, days = tidy(text, "a pace"), Fraction(1)
    if re.search(rf"(?:{_PER}(?:hour|hr|h)|mph|kph)$", tidied):
        raise InputError(f'"{text}" does not say how far a day goes. Write it like "20 miles a day".')
    if period := re.search(rf"(?:{_PER}(day|week)| (daily|weekly))$", tidied):
        tidied, days = tidied[: period.start()], Fraction(7 if "week" in period[0] else 1)
    elif period := re.search(rf"{_PER}((?:[0-9]+ )?[^\W\d]+)$", tidied):
        span = period[1] if period[1][0].isdigit() else f"1 {period[1]}"
        tidied, days = tidied[: period.start()], Fraction(max(1, parse_duration(span)), DAY)
    return sum(_DISTANCE.terms(tidied, text).values(), Fraction(0)) / days


def parse_height(text: Typed) -> Fraction:
    """Feet, from feet or meters."""
    own = own_unit(tidy(text, "a height").rpartition(" ")[2])
    return 5280 * _DISTANCE.total(text) if own and own.of == _DISTANCE.what else _HEIGHT.total(text)


def celsius(fahrenheit: Fraction | int) -> Fraction:
    return (fahrenheit - 32) * Fraction(5, 9)


def parse_rolled_temperature(text: Typed) -> dict[Fraction, float]:
    """The chance of each temperature in Fahrenheit, from "80 + 2d10 F" or a fixed "-7C"."""
    parts = re.fullmatch(
        r"(.*?) ?(?:°|degrees?|deg\.?)? ?(f|fahrenheit|c|celsius|centigrade)?\.?", tidy(text, "a temperature")
    )
    assert parts is not None
    degrees, scale = parts.groups()
    odds: dict[Fraction, float]
    if has_dice(degrees):
        odds = {Fraction(total): chance for total, chance in parse_dice(degrees).odds().items()}
    elif re.fullmatch(r"[-+0-9.,/ ]+", degrees):
        odds = {parse_number(degrees): 1.0}
    else:
        raise unreadable(text, "a temperature", '"100 F" or "-7 C"')
    if not scale:
        raise InputError(f'"{text}" has no scale. Write "{degrees} F" or "{degrees} C".')
    if scale.startswith("c"):
        odds = {value * Fraction(9, 5) + 32: chance for value, chance in odds.items()}
    if min(odds) < ABSOLUTE_ZERO:
        raise InputError(f'"{text}" goes below absolute zero.')
    return odds


def parse_temperature(text: Typed) -> Fraction:
    """Degrees Fahrenheit, from "100 F", "−20 °C" or "100 degrees Fahrenheit"."""
    if has_dice(tidy(text, "a temperature")):
        raise InputError(f'"{text}" is a roll, and this temperature must be fixed. Write it like "100 F".')
    (value,) = parse_rolled_temperature(text)
    return value


def parse_chance(text: Typed) -> Fraction:
    """Read "4-in-6", "25%", "1/4" or 0.25."""
    tidied = tidy(text, "a chance")
    if odds := re.fullmatch(r"([0-9]+)[ -]?(?:in|out of)[ -]?([0-9]+)(?: chance)?", tidied):
        tidied = f"{odds[1]}/{odds[2]}"
    number, percent = re.subn(r" ?(?:%|per ?cent)$", "", tidied)
    if not re.fullmatch(r"[-+0-9.,/ ]+|half", number):
        raise unreadable(text, "a chance", '"25%", "1/4" or "4-in-6"')
    chance = parse_number(number) / (100 if percent else 1)
    if not 0 <= chance <= 1:
        raise InputError(f'a chance runs from 0 to 1, or from 0% to 100%, and "{text}" is outside that.')
    return chance


def parse_target(text: Typed) -> int:
    """Read "TN-8", "DC15" or 12. A hyphen after the label is no minus."""
    target = re.fullmatch(r"(?:(?:tn|dc|target) ?[-:=]? ?|(?=-?[0-9]))(-?[0-9]{1,9})\+?", tidy(text, "a target"))
    if not target:
        raise unreadable(text, "a target number", '"12", "DC 15" or "TN 8"')
    return int(target[1])


def parse_faces(text: Typed | Iterable[Typed]) -> frozenset[int]:
    """Read "1-3", "6", "1,2", or a list of those."""
    items = [text] if isinstance(text, Typed) or not isinstance(text, Iterable) else list(text)
    faces: set[int] = set()
    for item in items:
        for part in re.split(r" ?(?:, ?or|,|\bor\b|\band\b) ?", tidy(item, "faces of a die")):
            run = re.fullmatch(r"([0-9]+)(?: ?(?:-|to|\.\.) ?([0-9]+))?", part)
            if not run:
                raise unreadable(item, "faces of a die", '"1-3", "6" or "1,2"')
            low, high = int(run[1]), int(run[2] or run[1])
            if not 1 <= low <= high:
                raise InputError(f'faces start at 1 and run upward, like "1-3", and "{part}" does not.')
            check_dice(1, high)
            faces.update(range(low, high + 1))
    if not faces:
        raise InputError('name at least one face, like "1-3".')
    return frozenset(faces)


def show_faces(faces: Iterable[int]) -> str:
    """Faces with their runs joined: "1–3, 6"."""
    runs = [[face for _, face in run] for _, run in groupby(enumerate(sorted(faces)), lambda at: at[1] - at[0])]
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
