"""Durations, fixed or rolled, in whole seconds."""

import re
from dataclasses import dataclass
from fractions import Fraction

from survsim.errors import InputError
from survsim.notation.dice import Roll, has_dice, parse_dice
from survsim.notation.text import Typed, Units, show_amount, tidy, unreadable

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY
YEAR = 365 * DAY

_NAMES = {YEAR: "year", WEEK: "week", DAY: "day", HOUR: "hour", MINUTE: "minute", 1: "second"}
_TIME = Units(
    "a duration",
    '"12 hours" or "3 days"',
    {
        "second,sec,s": 1,
        "minute,min,m": MINUTE,
        "hour,hr,h": HOUR,
        "day": DAY,
        "week,wk": WEEK,
        "fortnight": 2 * WEEK,
        "year,yr,y": YEAR,
    },
    refused={
        "d": '"d" could be a day or a die. Write it like "1 day" or "1d6 days".',
        "w": '"w" could be a week or a die. Write it like "1 week".',
        "month": 'months differ in length. Give it in days, or say under [units] that month = "30 days".',
    }
    | dict.fromkeys(
        ("round", "turn", "watch", "watche"),
        'that length differs by game. Say what it is under [units], as in watch = "4 hours".',
    ),
)


class Seconds(int):
    """A length of time. It is an int that prints as "12 hours"."""

    __slots__ = ()

    def __str__(self) -> str:
        unit = _largest_unit(self)
        return show_amount(self // unit, _NAMES[unit])


def _largest_unit(seconds: int) -> int:
    return next(unit for unit in (DAY, HOUR, MINUTE, 1) if seconds % unit == 0)


def minutes(n: float | Fraction) -> Seconds:
    return Seconds(round(n * MINUTE))


def hours(n: float | Fraction) -> Seconds:
    return Seconds(round(n * HOUR))


def days(n: float | Fraction) -> Seconds:
    return Seconds(round(n * DAY))


def weeks(n: float | Fraction) -> Seconds:
    return Seconds(round(n * WEEK))


def parse_duration(text: Typed) -> Seconds:
    """Read "12 hours", "12h", "1.5 days", "half a day" or "1 day 12 hours"."""
    if has_dice(tidy(text, _TIME.what)):
        raise InputError(f'"{text}" reads as a roll, and this duration must be fixed. Write it like {_TIME.example}.')
    seconds = _TIME.total(text)
    if seconds.denominator != 1:
        raise InputError(f'"{text}" is not a whole number of seconds. Round it, or write a fraction like "1/3 hour".')
    return Seconds(seconds)


@dataclass(frozen=True)
class RolledDuration:
    """So many units of time, where a unit is in seconds. A fixed duration is a roll with no dice."""

    dice: Roll
    unit: int

    def __str__(self) -> str:
        return f"{self.dice} {_NAMES[self.unit]}{'' if self.dice == Roll(plus=1) else 's'}"


def parse_rolled_duration(text: Typed | RolledDuration) -> RolledDuration:
    """Read "1d4 hours", or any fixed duration."""
    if isinstance(text, RolledDuration):
        return text
    tidied = tidy(text, _TIME.what)
    if not has_dice(tidied):
        seconds = parse_duration(text)
        unit = _largest_unit(seconds)
        return RolledDuration(Roll(plus=seconds // unit), unit)
    # "1d12h" could as well be a day and a half, so a one-letter unit needs its space.
    parts = re.fullmatch(r"(.+) ([a-z]+)\.?", tidied) or re.fullmatch(r"(.*[0-9)!])([a-z]{2,})", tidied)
    if not parts:
        raise unreadable(text, "a rolled duration", '"1d4 hours"')
    roll, unit = parse_dice(parts[1]), int(_TIME.size(_TIME.name(parts[2], text)))
    if not roll.names and roll.span()[0] < 0:
        raise InputError(f'"{text}" can come out negative, and a duration cannot be.')
    plain = next(size for size in _NAMES if unit % size == 0)
    return RolledDuration(roll.times(unit // plain), plain)
