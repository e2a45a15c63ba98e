"""What a party's tactics can ask about, each as a number that a threshold can be set on."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from survsim.errors import InputError
from survsim.notation.names import letters
from survsim.notation.own_units import Unit, own_of, using
from survsim.rule.written.names import BODY
from survsim.rule.written.nodes import NUMBER, TRUTH, Node, apply, constant
from survsim.rule.written.reader import Reader
from survsim.scenario.journey import RATIONED, Journey
from survsim.scenario.tactic_scope import party_reader

_UNITS = {"water": "pints", "food": "lb"}
TO_THE_END = "* days_left"  # as a unit: full rations for each day that is left


class Feature(NamedTuple):
    """With no `unit`, it is a plain number. A condition is 1 or 0, and has `unless`."""

    text: str  # as a tactic writes it
    words: str
    unit: str = ""
    unless: tuple[str, str] | None = None  # the text and the words for its opposite
    one: str = ""  # of the unit

    def condition(self, least: float, below: float) -> str:
        if self.unless:
            return self.text if least > 0 else self.unless[0]
        bounds = (f"{self.text} {sign} {self._amount(end)}" for sign, end in ((">=", least), ("<", below)))
        return " and ".join(bound for bound, end in zip(bounds, (least, below), strict=True) if math.isfinite(end))

    def said(self, least: float, below: float) -> str:
        if self.unless:
            return self.words if least > 0 else self.unless[1]
        ends = [(word, end) for word, end in (("at least", least), ("under", below)) if math.isfinite(end)]
        if self.text == "today":
            days = (f"{'after' if end == least else 'before'} day {math.ceil(end) - (end == least)}" for _, end in ends)
            return f"it is {' and '.join(days)}"
        if self.unit == TO_THE_END:
            shares = " but ".join(f"{word} {100 * end:.4g}%" for word, end in ends)
            return f"{self.words} is {shares} of what the rest of the way needs"
        return f"{self.words} is {' but '.join(f'{word} {self._amount(end)}' for word, end in ends)}"

    def _amount(self, number: float) -> str:
        unit = self.one if number == 1 and self.one else self.unit
        return f"{number:.10g} {unit}".strip()


def features_of(journey: Journey) -> dict[Feature, Node]:
    """Those that say most come first."""
    reader, found = party_reader(journey), {}
    with using(journey.units):
        for feature in _candidates(journey, reader):
            with suppress(InputError):  # a name that no tactic could use
                found[feature] = _as_number(feature, reader)
    return found


def _as_number(feature: Feature, reader: Reader) -> Node:
    if feature.unless:
        return reader.read(feature.text, TRUTH)
    amount, unit = reader.read(f"{feature.text} >= 1 {feature.unit}", TRUTH).args
    if unit.op == "value":
        return apply("/", NUMBER, amount, unit)
    is_some = apply(">", TRUTH, unit, constant(0))
    return apply("if", NUMBER, is_some, apply("/", NUMBER, amount, unit), constant(0))


def _candidates(journey: Journey, reader: Reader) -> Iterator[Feature]:
    links, is_alone = journey.links(), journey.size == 1
    tracks = [name for name in links.changers if not name.startswith("_")]
    stores = [name for name, stock in journey.stores.items() if stock.usage or stock.carried is not None]
    yield Feature("today", "the day")
    if journey.by_distance:
        yield Feature("turned_back", "they have turned back", unless=("not turned_back", "they have not turned back"))
        unit = own_of("a distance") or Unit("mile", "a distance", Fraction(1))
        yield Feature("distance_left", "the way left", unit.plural, one=unit.name)
    yield Feature("living", "the number alive")
    for store in stores:
        text, plural = f"{store}_left" if store in RATIONED else store, _UNITS.get(store, "")
        yield Feature(text, f"the {store} left", plural, one=plural.removesuffix("s"))
    for name in tracks:
        how, said = "lowest" if name in BODY else "highest", name.replace("_", " ")
        is_polled = name not in links.of_party
        yield Feature(
            f"{how} {name}" if is_polled else name, said if is_alone or not is_polled else f"the {how} {said}"
        )
    for name in dict.fromkeys(dict(day)["weather"] for day in journey.days):
        if letters(name):
            yield Feature(
                f"weather is {letters(name)}",
                f"the weather is {name}",
                unless=(f"weather is not {letters(name)}", f"the weather is not {name}"),
            )
    yield Feature("temperature", "the temperature", "F")
    for name, it in reader.characters.scope.items():
        said = name.replace("_", " ")
        if it.home == "stage" and name in reader.scope:
            yield Feature(name, f"the party is {said}", unless=(f"not {name}", f"the party is not {said}"))
        elif it.home == "stage":
            yield Feature(f"anyone is {name}", f"anyone is {said}", unless=(f"nobody is {name}", f"nobody is {said}"))
    for store in (store for store in stores if store in RATIONED):
        yield Feature(f"{store}_left", f"the {store} left", "days", one="day")
        yield Feature(f"{store}_left", f"the {store} left", TO_THE_END)
    for name in (name for name in tracks if name not in links.of_party and not is_alone):
        yield Feature(f"total {name}", f"the party's total {name.replace('_', ' ')}")
        yield Feature(
            f"{'highest' if name in BODY else 'lowest'} {name}",
            f"the {'highest' if name in BODY else 'lowest'} {name.replace('_', ' ')}",
        )
