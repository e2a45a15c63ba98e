"""What a party picks each dawn, and the journey in which it does."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from survsim.analysis.best.features import Feature, features_of
from survsim.analysis.measures import Measure, scale_of
from survsim.analysis.spans import listed as listed_values
from survsim.errors import InputError
from survsim.notation.names import find, fold
from survsim.notation.own_units import using
from survsim.rule.fields import Fields, KeyedError, at_key, choices_of
from survsim.rule.written.nodes import TRUTH, Node, apply, constant, named
from survsim.scenario.journey import RATIONED, Journey, choice
from survsim.scenario.notes import Unused
from survsim.scenario.overrides import changed, entries, parts_of
from survsim.scenario.scenario import Scenario
from survsim.scenario.tables import MAX_TACTICS, Conditions, Table

MAX_WAYS = 64  # to pick, at one dawn
MOST_PRINTED = 8  # tactics
RATIONS = ("none", "quarter", "half", "full")
Choose = str | Iterable[str] | Mapping[str, Any] | None
Options = dict[str, tuple[Any, ...]]  # by dotted key


def read_options(scenario: Scenario, choose: str | Iterable[str] | Mapping[str, Any]) -> Options:
    """Each is "key=a,b,c", or a key alone for all of its usual values."""
    if not isinstance(choose, Mapping):
        pairs = [str(one).partition("=") for one in ([choose] if isinstance(choose, str) else choose)]
        if len({fold(key) for key, *_ in pairs}) < len(pairs):
            raise InputError("one key is chosen twice. List its values once, with commas.")
        choose = {key.strip(): values.strip() or None for key, _, values in pairs}
    options = {}
    for key, typed in choose.items():
        with at_key(key), using(scenario.journey.units):
            values = _usual_values(scenario, key) if typed is None else listed_values(typed, MAX_WAYS)
            options[key] = tuple(value for place, value in enumerate(values) if value not in values[:place])
            if len(options[key]) < 2:
                raise InputError(f'needs two or more values to choose from, as in "{key}=a,b"')
    return options


def usual_options(scenario: Scenario, of: Measure) -> Iterator[Options]:
    """Each choice that could matter. To stand still keeps anyone alive, so rest is one only on the way to arriving."""
    journey = scenario.journey
    keys = [
        f"{name}.ration"
        for name in RATIONED[::-1]
        if name in journey.stores and journey.stores[name].carried is not None
    ]
    keys += ["supplies.ration", *(f"{name}.forage" for name in (*RATIONED[::-1], "supplies"))]
    keys += ["rest"] * (journey.by_distance and of.name == "arrived")
    keys += [name for rule in journey.rulesets for name in rule.daily_choices()]
    for key in dict.fromkeys(keys):
        try:
            Choices(scenario, options := {key: tuple(_usual_values(scenario, key))}, of).journey  # noqa: B018
        except InputError:  # no rule in play has a use for it
            continue
        yield options


def _usual_values(scenario: Scenario, key: str) -> Sequence[Any]:
    *within, last = map(fold, parts_of(key))
    if last == "ration":
        return ("half", "full") if within == ["supplies"] else RATIONS
    if last == "pace":
        return ("half", "usual")
    models: list[type[Fields]] = [Conditions, *(rule.vocabulary().conditions for rule in scenario.journey.rulesets)]
    for model in models:
        if words := choices_of(model).get(find(last, model.model_fields) or ""):
            return words
    return (False, True)


class Choices:
    """A way to pick is one value for each key, and ways are numbered as the cells of an array of this `shape`."""

    def __init__(self, scenario: Scenario, options: Options, of: Measure) -> None:
        self.scenario, self.options, self.of = scenario, options, of
        self.shape = tuple(map(len, options.values()))
        self.ways = math.prod(self.shape)
        # Turns what is earned into the measure, and into its negative where less is better.
        self.scale = (1 if of.is_wanted else -1) / scale_of(of, scenario.journey)
        own = len(entries(scenario.data, "tactics"))
        if self.ways > MAX_WAYS or own + max(sum(self.shape), MOST_PRINTED) > MAX_TACTICS:
            raise InputError(
                f"that is past the limit of {MAX_WAYS} ways to choose, or of {MAX_TACTICS} values and tactics in all. "
                "Choose among fewer."
            )

    def picked(self, way: int) -> dict[str, Any]:
        places = np.unravel_index(way, self.shape)
        return {key: values[place] for (key, values), place in zip(self.options.items(), places, strict=True)}

    def with_tactics(self, tactics: Iterable[Mapping[str, Any]]) -> Scenario:
        """They come after the scenario's own, and may have dotted keys."""
        return self.scenario.set({"tactics": [*entries(self.scenario.data, "tactics"), *map(nested, tactics)]})

    @cached_property
    def features(self) -> list[Feature]:
        return list(self._features)

    @cached_property
    def journey(self) -> Journey:
        """It has a tactic for each value, which holds when that is picked."""
        picks = [(number, place) for number, size in enumerate(self.shape) for place in range(size)]
        journey, own = self._offered, len(self._offered.tactics) - len(picks)
        chosen = (
            tactic._replace(when=apply("==", TRUTH, named(choice(number)), constant(place)))
            for tactic, (number, place) in zip(journey.tactics[own:], picks, strict=True)
        )
        return replace(
            journey,
            tactics=(*journey.tactics[:own], *chosen),
            followed=(self.of.name,),
            choices=len(self.shape),
            features=tuple(self._features.values()),
        )

    @cached_property
    def _features(self) -> dict[Feature, Node]:
        return features_of(self._offered)

    @cached_property
    def _offered(self) -> Journey:
        for key, values in self.options.items() if len(self.options) > 1 else ():
            Choices(self.scenario, {key: values}, self.of)._offered  # noqa: B018 (so that a fault names its key)
        tactics = [{key: value} for key, values in self.options.items() for value in values]
        try:
            offered = self.with_tactics({"name": f"choice {n}", **one} for n, one in enumerate(tactics))
        except InputError as error:
            problem = str(error).removeprefix(f"{self.scenario.path}: ")
            raise KeyedError(next(iter(self.options)), problem.partition(": ")[2] or problem) from None
        if any(
            isinstance(note, Unused) and note not in self.scenario.notes and "tactics." in note
            for note in offered.notes
        ):
            raise KeyedError(
                next(iter(self.options)), "no rule in play has a use for this, so there is nothing to choose"
            )
        return offered.journey


def nested(tactic: Mapping[str, Any]) -> Table:
    table: Table = {}
    for key, value in tactic.items():
        table = changed(table, parts_of(key), value)
    return table
