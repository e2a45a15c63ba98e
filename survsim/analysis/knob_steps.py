"""Every knob and number in a scenario, and what one step down or up from each is."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, Literal, NamedTuple, get_args, get_origin

from survsim.analysis.spans import DIE, DIE_SIZES, figure
from survsim.errors import InputError
from survsim.notation.names import find, fold, match
from survsim.notation.own_units import using
from survsim.notation.text import MAX_LENGTH, tidy
from survsim.rule.fields import Fields
from survsim.rules import catalog
from survsim.rules.catalog import Knob
from survsim.scenario.overrides import LISTS, leaves
from survsim.scenario.scenario import Scenario
from survsim.scenario.tables import Conditions

_NOT_KNOBS = ("rules", "variants", "format", "name", "kind", "who")
_RATIONS = ("none", "quarter", "half", "full", "double")


class Step(NamedTuple):
    """A value one step away, and the scenario with it."""

    value: Any
    scenario: Scenario


def knobs(scenario: Scenario) -> list[Knob]:
    """Those of its rulesets, then the values that the scenario itself gives."""
    own = [Knob(key, value, "") for key, value in _values(scenario.data, "")]
    return [knob for rule in scenario.rules.values() for knob in catalog.knobs(rule)] + own


def is_bookkeeping(knob: Knob) -> bool:
    """A counter that starts at nothing, or the size of a unit: no part of what a designer would balance."""
    path = knob.key.split(".")
    return path[0] == "units" or (path[0] == "rules" and path[-2] == "start" and not knob.value)


def _values(table: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for path, value in leaves(table):
        key = prefix + ".".join(path)
        if fold(path[0]) in LISTS:
            entries = value if isinstance(value, (list, tuple)) else []
            for number, entry in enumerate(entries, 1):
                yield from _values(entry, f"{key}.{entry.get('name', number) if key == 'party' else number}.")
            if entries or len(path) == 1:
                continue
        if fold(path[0]) not in _NOT_KNOBS and fold(path[-1]) not in _NOT_KNOBS and value != {}:
            yield key, value


def knobs_named(scenario: Scenario, typed: str) -> tuple[str, list[Knob]]:
    """A key as it is spelled, and the knobs that move with it: "party.vigor" is each character's own.

    A field of a sheet, or a condition, counts even where the scenario leaves it at its default.
    """
    known = {knob.key: [knob] for knob in knobs(scenario)}
    for group in scenario.journey.groups:
        for field, value in (*group.sheet, ("count", group.size)):
            key = f"party.{group.name}.{field}"
            typed_value = value if value is None or isinstance(value, (int, float)) else str(value)
            own = known.setdefault(find(key, known) or key, [Knob(key, typed_value, "")])
            known[f"party.{field}"] = [*known.get(f"party.{field}", ()), *own]
    models: list[type[Fields]] = [Conditions, *(rule.vocabulary().conditions for rule in scenario.rules.values())]
    for model in models:
        for field, about in model.model_fields.items():
            key = f"conditions.{field}"
            known.setdefault(find(key, known) or key, [Knob(key, about.default, about.description or "")])
    key = match(typed, known, "knob")
    return key, known[key]


def step_all(scenario: Scenario, knobs: Sequence[Knob], way: int) -> Step | None:
    """Each one step from its own value. One that has no such step stays as it is."""
    moved, values = scenario, []
    for knob in knobs:
        value, moved = step_knob(moved, knob, way) or (knob.value, moved)
        values.append(value)
    return None if moved is scenario else Step(together(values), moved)


def together(values: Sequence[Any]) -> Any:
    """The value that all share, or else each in turn."""
    return values[0] if all(value == values[0] for value in values) else ", ".join(map(str, values))


def step_knob(scenario: Scenario, knob: Knob, way: int) -> Step | None:
    """One step down (-1) or up (1). None where the knob has no such step, or the scenario refuses it."""
    try:
        with using(scenario.journey.units):
            values = steps(knob.value, way, choices_of(scenario, knob.key))
    except InputError:  # it only looked like a number
        return None
    for value in values:
        try:
            return Step(value, scenario.set({knob.key: value}))
        except InputError:
            continue
    return None


def steps(value: object, way: int, choices: Sequence[Any] = ()) -> list[Any]:
    """The values to try for one step, best first."""
    if isinstance(value, bool):
        choices = (False, True)
    if value in choices:
        place = list(choices).index(value) + way
        return [choices[place]] if 0 <= place < len(choices) else []
    if isinstance(value, int):
        return [value + way]
    if not isinstance(value, (str, float)) or len(str(value)) > MAX_LENGTH:
        return []
    if die := DIE.fullmatch(tidy(value, "a value")):
        sizes = [size for size in DIE_SIZES[:-1][::way] if (size - int(die["sides"])) * way > 0]
        return [re.sub("^ud", "Ud", f"{die['before']}{size}{die['after']}") for size in sizes[:1]]
    if not (typed := figure(value)):
        return []
    number, unit = typed.number, typed.after.strip(" °")
    whole = 100 if unit == "%" else 1 if not unit and not typed.before else 0
    if whole and 0 <= number <= whole:  # a chance
        moved = [min(max(number + way * Fraction(whole, 10), Fraction(0)), Fraction(whole)), number + way]
    elif scale := re.fullmatch(r"(?:deg(?:rees?)? )?(f|c)(?:ahrenheit|elsius)?", unit):
        moved = [number + way * (10 if scale[1] == "f" else 5)]
    elif typed.before or re.search("[0-9]", unit):  # "DC 15", "4-in-6"
        moved = [number + way]
    else:
        tenth = Fraction(max(1, round(abs(number) / 10)))
        moved = [number + way * stride for stride in ([number / 2] if 0 < number < 2 else []) + [tenth, number]]
    return [typed.at(one) for one in moved if one != number]


def choices_of(scenario: Scenario, key: str) -> Sequence[Any]:
    """The words that a key takes, in their order."""
    where, _, field = key.rpartition(".")
    rule = scenario.rules.get(where.removeprefix("rules.")) if where.startswith("rules.") else None
    models: list[type[Fields]] = [type(rule)] if rule else [Conditions]
    for vocabulary in [] if rule else (one.vocabulary() for one in scenario.rules.values()):
        models += [vocabulary.sheet, vocabulary.conditions]
    for annotation in (model.model_fields[field].annotation for model in models if field in model.model_fields):
        for option in (annotation, *get_args(annotation)):
            if get_origin(option) is Literal:
                return get_args(option)
    return _RATIONS if field == "ration" else ()
