"""The controls of the explorer and of the web page, and the values that they offer."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any

from survsim.analysis.knob_steps import choices_of, knobs, steps
from survsim.analysis.spans import figure
from survsim.errors import InputError
from survsim.notation.names import fold
from survsim.rule.fields import Fields
from survsim.rules.catalog import Knob
from survsim.scenario.overrides import entries
from survsim.scenario.scenario import Scenario
from survsim.scenario.tables import Character, Conditions, Drawing, Store, TacticTable, Top

_REACH = 10  # steps either way
_AMOUNT_REACH = 30  # steps up, for an amount with a unit
_DEGREES_REACH = 5


def explorable(scenario: Scenario) -> list[Knob]:
    """The scenario's own values, the rations that it leaves at their default, then the rulesets' knobs."""
    found = knobs(scenario)
    given = {fold(knob.key) for knob in found}
    rations = [f"{store}.ration" for store in ("water", "food") if store in scenario.journey.stores]
    found += [Knob(key, "full", "A head a day.") for key in rations if key not in given]
    return sorted(found, key=lambda knob: knob.key.startswith("rules."))


def defaults(scenario: Scenario) -> list[Knob]:
    """What a scenario under these rules may say of its journey, stores, party and tactics, each at its default."""
    words = [rule.vocabulary() for rule in scenario.rules.values()]
    stores = [store for store in ("water", "food", "supplies") if store in scenario.journey.stores]
    found = [*_fields("", Top, "name", "duration", "distance", "pace")]
    days: list[type[Fields]] = [Conditions, *(one.conditions for one in words)]
    sheets: list[type[Fields]] = [Character, *(one.sheet for one in words)]
    for model in days:
        found += _fields("conditions.", model)
    for store in stores:
        found += _fields(f"{store}.", Store, "carried", "capacity", *Drawing.model_fields)
    for number in range(1, len(entries(scenario.data, "party")) + 1):
        for sheet in sheets:
            found += _fields(f"party.{number}.", sheet)
    for number in range(1, len(entries(scenario.data, "tactics")) + 1):
        found += _fields(f"tactics.{number}.", TacticTable, "name")
        found.append(Knob(f"tactics.{number}.when", None, TacticTable.model_fields["when"].description or ""))
        for store in stores:
            found += (knob._replace(value=None) for knob in _fields(f"tactics.{number}.{store}.", Drawing, "ration"))
            found += _fields(f"tactics.{number}.{store}.", Drawing, "forage")
        found += _fields(f"tactics.{number}.", Conditions, "rest")
        found += _fields(f"tactics.{number}.", TacticTable, "pace", "turn_back", "who")
    return found


def _fields(prefix: str, model: type[Fields], *names: str) -> Iterator[Knob]:
    for name in names or model.model_fields:
        field = model.model_fields[name]
        value = None if field.is_required() else field.get_default(call_default_factory=True)
        if isinstance(value, (list, tuple, dict)):
            value = value[0] if isinstance(value, list) and len(value) == 1 else None
        is_plain = value is None or type(value) in (bool, int, float)
        yield Knob(prefix + name, value if is_plain else str(value), field.description or "")


def as_text(value: Any) -> str:
    """As it would be typed."""
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, default=str)


def menu(scenario: Scenario, knob: Knob) -> list[Any]:
    """The words that a knob takes, if it takes words."""
    choices = [*choices_of(scenario, knob.key)]
    if choices and knob.key.endswith(".ration") and not knob.key.startswith("rules."):
        choices.append("stretch")
    return choices if knob.value in choices or not choices else [knob.value, *choices]


def scale(scenario: Scenario, knob: Knob) -> list[Any]:
    """Values on either side of a knob's own, in order, as far as the scenario accepts them."""

    def refused(value: Any) -> bool:
        try:
            scenario.set({knob.key: value})
        except InputError:
            return True
        return False

    try:
        sides = [_outward(knob.value, way) for way in (-1, 1)]
    except InputError:  # it only looked like a number
        return [knob.value]
    lower, higher = (
        side[: bisect_left(side, True, key=refused)] if side and refused(side[-1]) else side for side in sides
    )
    return [*reversed(lower), knob.value, *higher]


def _outward(value: Any, way: int) -> Sequence[Any]:
    """Even steps for a number, and size by size for a die."""
    nearest = [*steps(value, -1)[:1], *steps(value, 1)[:1]]
    if not nearest or not (start := figure(value)) or re.match(r"d[0-9]", start.after):
        sizes = [value]
        while len(sizes) <= _REACH and (onward := steps(sizes[-1], way)):
            sizes.append(onward[0])
        return sizes[1:]
    stride = min(abs(near.number - start.number) for near in map(figure, nearest) if near)
    is_temperature = re.search(r"(^|[ °])(f|c|fahrenheit|celsius)$", start.after)
    reach = _DEGREES_REACH if is_temperature else _AMOUNT_REACH if start.after else _REACH
    return [start.at(start.number + way * stride * count) for count in range(1, reach + 1)]
