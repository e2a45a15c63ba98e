"""Lists and ranges of values as people type them: "8..80 pints", "d4..d12", "1, 2, 4 quarts"."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import chain, islice
from typing import Any, NamedTuple

from survsim.errors import InputError
from survsim.notation import quantities
from survsim.notation.own_units import in_force, own_unit, using
from survsim.notation.text import parse_number, show_number, tidy
from survsim.notation.time import DAY, HOUR, MINUTE, parse_duration
from survsim.scenario.overrides import parse_value

DIE_SIZES = (2, 3, 4, 6, 8, 10, 12, 20, 100)
DIE = re.compile(
    r"(?P<before>(?P<count>[0-9]*)(?P<kind> ?(?:[*u]?d|dr|δ)))(?P<sides>[0-9]+)"
    r"(?P<after>!?(?: ?[-+] ?[0-9*udrδ]+)*(?: [a-z ]+)?)"
)
_FIGURE = re.compile(r"((?:dc|tn)[ -]?)?([-+]?[0-9.][0-9.,]*(?:(?: [0-9]+)?/[0-9]+)?)([^0-9]*|[ -]?in[ -]?[0-9]+)")
_RANGE = re.compile(r"([^0-9]*[0-9].*?) ?(?:\.{2,3}|…) ?(?![/\\])(.+?)(?: (?:by|step) (.+))?")
_PLURALS = re.compile(
    r"^( ?(?:pint|quart|gallon|cup|liter|litre|ounce|pound|second|minute|hour|day|week|year|mile|league))s?\b"
)
# For two ends in different units: how to read each, and the units to offer, largest first.
_MEASURES: tuple[tuple[Callable[[str], Fraction | int], dict[str, Fraction | int]], ...] = (
    (parse_duration, {" days": DAY, " hours": HOUR, " minutes": MINUTE, " seconds": 1}),
    (lambda text: quantities.parse_volume(text).exact, {" pints": 1, " ml": quantities.MILLILITER}),
    (lambda text: quantities.parse_weight(text).exact, {" lb": 1, " g": quantities.GRAM}),
    (quantities.parse_temperature, {" F": 1}),
    (quantities.parse_distance, {" miles": 1}),
    (quantities.parse_chance, {"%": Fraction(1, 100)}),
)


class Figure(NamedTuple):
    """A number with the words round it: "DC 15", "5 gallons each", "4-in-6"."""

    before: str
    number: Fraction
    after: str

    def at(self, number: Fraction) -> str | int | float:
        """The same thing at another number, spelled so that `Scenario.set` takes it."""
        if not self.before and not self.after:
            return parse_value(show_number(number))  # type: ignore[no-any-return]
        after = _PLURALS.sub(r"\1" if number == 1 else r"\1s", self.after)
        unit, *per = re.split(r"(?= (?:a|an|per) )", after, maxsplit=1)  # "2 rooms a turn"
        if own := own_unit(unit.strip()):
            after = f" {own.name if number == 1 else own.plural}{''.join(per)}"
        after = re.sub(r"^( ?°? ?)([fc])$", lambda scale: scale[1] + scale[2].upper(), after)
        return f"{self.before.upper()}{show_number(number)}{after}"


def figure(value: object) -> Figure | None:
    if not (parts := _FIGURE.fullmatch(tidy(value, "a value"))):
        return None
    return Figure(parts[1] or "", parse_number(parts[2]), parts[3])


class Span(NamedTuple):
    """`size` values in order. They are made on demand, so a range of any length costs nothing to measure."""

    size: int
    value: Callable[[int], Any]
    rising: bool

    def reversed(self) -> "Span":
        return Span(self.size, lambda index: self.value(self.size - 1 - index), not self.rising)

    def values(self) -> Iterator[Any]:
        return map(self.value, range(self.size))


def span(low: object, high: object, step: object = None, fine: bool = False) -> Span:
    """From `low` up to `high`: by die size, or by one of the last digit typed. `fine` steps gallons by the pint."""
    first, last = (DIE.fullmatch(tidy(end, "a value")) for end in (low, high))
    if first and last and step is None and first["after"] in ("", last["after"]) and first["sides"] != last["sides"]:
        if (first["count"] or "1") != (last["count"] or "1"):
            raise InputError(f'"{low}" to "{high}" changes both the number and the size of the dice. Vary one.')
        ends = int(first["sides"]), int(last["sides"])
        sizes = sorted({*ends, *(size for size in DIE_SIZES if min(ends) < size < max(ends))})
        dice = [f"{first['before'].replace('ud', 'Ud')}{size}{last['after']}" for size in sizes]
        ladder = Span(len(dice), dice.__getitem__, True)
        return ladder if ends[0] < ends[1] else ladder.reversed()
    start, stop, *by = _in_one_unit([low, high] if step is None else [low, high, step])
    if by and by[0].number <= 0:
        raise InputError(f'a step must be more than 0, not "{step}"')
    parts = math.lcm(start.number.denominator, stop.number.denominator)
    if "/" not in f"{low}{high}":
        parts = next((10**digits for digits in range(7) if 10**digits % parts == 0), parts)
    if fine and (unit := re.match(" ?(gal|q)", stop.after)):
        parts = math.lcm(parts, 8 if unit[1] == "gal" else 2)
    stride = by[0].number if by else Fraction(1, parts)
    signed = stride if stop.number >= start.number else -stride
    size = int((stop.number - start.number) / signed) + 1
    units = in_force()

    def value(index: int) -> Any:
        with using(units):
            return stop.at(start.number + index * signed)

    return Span(size, value, signed > 0)


def _in_one_unit(typed: list[Any]) -> list[Figure]:
    """The two ends and any step. A bare number takes the unit of the high end, or else of the low."""
    known = [one for value in typed if (one := _counted_dice(value) or figure(value))]
    texts = [tidy(value, "a value") for value in typed]
    if len(known) == len(typed):
        lender = next((one for one in known[1::-1] if one.before or one.after), known[-1])
        known = [one if one.before or one.after else lender._replace(number=one.number) for one in known]
        if len({one.at(Fraction(2)) for one in known}) == 1:
            return known
        texts = [str(one.at(one.number)) for one in known]
    each, each_too = (" each" if re.search(r"(each|apiece|person|head)$", text) else "" for text in texts[:2])
    for read, units in _MEASURES if each == each_too else ():
        try:
            amounts = [Fraction(read(text)) for text in texts]
        except InputError:
            continue
        unit = next((unit for unit, size in units.items() if not any(a % size for a in amounts)), next(iter(units)))
        return [Figure("", amount / units[unit], unit + each) for amount in amounts]
    raise InputError(
        f'cannot count from "{typed[0]}" to "{typed[1]}"{" by that step" if typed[2:] else ""}. '
        'Write a range like "8..80 pints", "8..80 pints by 4" or "d4..d12".'
    )


def _counted_dice(value: object) -> Figure | None:
    """In "1d20..5d20" it is the number of dice that varies."""
    dice = DIE.fullmatch(tidy(value, "a value"))
    return dice and Figure("", Fraction(dice["count"] or 1), "".join(dice.group("kind", "sides", "after")))


def listed(typed: object, limit: int) -> list[Any]:
    """The values in a list, or in text with commas and ranges. At most `limit` + 1 are made."""
    if isinstance(typed, Mapping) or not isinstance(typed, Iterable):
        return [typed]
    if not isinstance(typed, str):
        return list(islice(typed, limit + 1))
    if re.search(r"[\[{\"']", typed) and isinstance(quoted := parse_value(f"[{typed}]"), list):
        return quoted
    items = [item.strip() for item in typed.split(",")]
    if not all(items) or any(re.match(r"0[0-9]{2}\b", item) for item in items[1:]):
        raise InputError(f'cannot read "{typed}". Put one comma between values, and none inside a number.')
    last = figure(ends[2] if (ends := _RANGE.fullmatch(items[-1])) else items[-1])
    return list(islice(chain.from_iterable(_item(item, last) for item in items), limit + 1))


def _item(text: str, last: Figure | None) -> Iterable[Any]:
    """A bare number takes the unit of the `last` in its list."""
    if ends := _RANGE.fullmatch(text):
        return span(ends[1], ends[2], ends[3]).values()
    value = parse_value(text)
    if last and last.after and type(value) in (int, float):
        return [last.at(parse_number(value))]
    return [value]
