"""The chances of a table's entries: shares such as "25%", or ranges on a die such as "1-3 on d6"."""

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from survsim.errors import InputError
from survsim.notation.quantities import parse_chance
from survsim.notation.ranges import die_of, parse_ranges
from survsim.notation.text import tidy
from survsim.rule.fields import KeyedError, at_key
from survsim.rule.roll_tables import totals_of

_DICE = r"[0-9]*[dw](?:[0-9]+|%)(?:[-+][0-9]*d?[0-9]+)*"
_ON_DICE = rf"(?P<faces>.+?) ?(?:(?:on|in|of) (?:an? )?|\()(?P<dice>{_DICE})\)?|(?P<first>{_DICE}) ?: ?(?P<then>.+)"
_BARE = r"[0-9]+ ?(?:-|to) ?[0-9]+(?:, ?[-0-9]+)*|[2-9]|[0-9]{2,}"


def read_chances(table: Mapping[str, Any]) -> list[Fraction]:
    """By key, for messages. None is no chance. A range with no die is on the others' die, or on one that they fill."""
    typed = {key: _tidied(key, value) for key, value in table.items() if value is not None}
    named = {key: found for key, text in typed.items() if (found := re.fullmatch(_ON_DICE, text))}
    faces = {key: found["faces"] or found["then"] for key, found in named.items()}
    if any(re.fullmatch(_BARE, text) for text in typed.values()) and (len(typed) > 1 or "-" in "".join(typed.values())):
        faces |= {key: text for key, text in typed.items() if re.fullmatch(rf"1|[0-9]+\+|{_BARE}", text)}
    chances = _of_faces(faces, {found["dice"] or found["first"] for found in named.values()}) if faces else {}
    left = Fraction(1)
    for key, text in typed.items():
        with at_key(key):
            chances[key] = chances[key] if key in chances else parse_chance(text)
            if (left := left - chances[key]) < 0:
                raise InputError("the weather's chances add up to more than 1")
    return [chances.get(key, Fraction(0)) for key in table]


def _tidied(key: str, value: Any) -> str:
    with at_key(key):
        return tidy(value, "a chance")


def _of_faces(faces: Mapping[str, str], named: set[str]) -> dict[str, Fraction]:
    ranges = {}
    for key, text in faces.items():
        with at_key(key):
            ranges[key] = parse_ranges(text, is_d100=True)
    first, is_guessed = next(iter(faces)), not named
    try:
        named = named or {die_of([run for runs in ranges.values() for run in runs])}
    except InputError:
        raise KeyedError(first, f'does not show the die. Write it like "{faces[first]} on d8".') from None
    odds = [totals_of(dice) for dice in named]
    if not odds[0] or any(one != odds[0] for one in odds):
        raise KeyedError(first, "the entries of one table must be on one die, such as d8 or 2d6")
    taken: dict[int, str] = {}
    for key, runs in ranges.items():
        totals = [total for total in odds[0] if any(low <= total <= high for low, high in runs)]
        if not totals or any(high > max(odds[0]) and high != float("inf") for _, high in runs):
            raise KeyedError(key, f'{min(named)} cannot roll "{faces[key]}"')
        for total in totals:
            if taken.setdefault(total, key) != key:
                raise KeyedError(key, f"overlaps {taken[total]}: both have {total}")
    if is_guessed and (len(taken) < len(odds[0]) or len(faces) == 1):
        raise KeyedError(first, f'the ranges do not fill a die. Name it, as in "{faces[first]} on d8".')
    shares = {total: Fraction(chance).limit_denominator(10**9) for total, chance in odds[0].items()}
    return {key: sum((shares[total] for total in taken if taken[total] == key), Fraction(0)) for key in faces}
