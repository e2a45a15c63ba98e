"""What a designer can conclude from the best play: which choices are no choice, and what to pick when."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from survsim.analysis.best.choices import Choices
from survsim.analysis.best.features import Feature
from survsim.analysis.best.plans import KEEP, picks
from survsim.analysis.best.play import Optimum, Searched
from survsim.analysis.best.writing import said
from survsim.engine.core.arrays import Array

ROUNDING = 1e-10
MOST_LEVELS, MOST_NAMED = 30, 7  # on a map
NO_MATTER, OTHER = "no difference", "something else"


class Verdicts(NamedTuple):
    """By key. After a search, these hold only of the tactics that it found."""

    always: dict[str, Any]
    never: dict[str, list[Any]]
    idle: list[str]  # it makes no difference


class ChoiceMap(NamedTuple):
    feature: Feature | None
    days: list[int]
    levels: list[float]
    cells: list[list[str | None]]  # by level, and then by day
    names: list[str]


def verdicts(play: Optimum | Searched) -> Verdicts:
    choices, found = play.choices, Verdicts({}, {}, [])
    needed = _needed(play) if isinstance(play, Optimum) else _used(play)
    for (key, values), places in zip(choices.options.items(), needed, strict=True):
        if not places:
            found.idle.append(key)
        elif len(places) == 1:
            found.always[key] = values[places[0]]
        elif len(places) < len(values):
            found.never[key] = [value for place, value in enumerate(values) if place not in places]
    return found


def _used(play: Searched) -> Iterator[list[int]]:
    for places in zip(*(step.sets for step in play.steps), strict=True):
        yield sorted(set(places) - {KEEP})


def _needed(play: Optimum) -> Iterator[list[int]]:
    """For each key, values that reach the optimum between them, and none that can be spared. Empty where any does."""
    shape = play.choices.shape
    places, allowed = np.unravel_index(np.arange(play.choices.ways), shape), np.ones(play.choices.ways, bool)

    def is_enough(ways: Array) -> bool:
        return bool(ways.any()) and play.graph.worth(allowed=ways)[0] >= play.value - ROUNDING * max(1, abs(play.value))

    for own, size in zip(places, shape, strict=True):
        if all(is_enough(allowed & (own == place)) for place in range(size)):
            yield []
            continue
        use = np.bincount(own.take(play.policy), play.graph.reached(play.policy), size)
        for place in use.argsort(kind="stable"):
            allowed = fewer if is_enough(fewer := allowed & (own != place)) else allowed
        yield np.unique(own[allowed]).tolist()


def choice_map(play: Optimum | Searched) -> ChoiceMap:
    """Where the states of one cell differ, it shows the choice of most of the parties that come there."""
    graph, choices = play.graph, play.choices
    policy, matters = play.policy, np.ones(graph.size, bool)
    if isinstance(play, Optimum):  # of choices that are as good, that of the tactics
        usual, best = picks(play.steps, graph.features, choices.shape), play.worth.max(axis=1) - ROUNDING
        policy = np.where(play.worth[np.arange(graph.size), usual] >= best, usual, policy)
        matters = play.worth.min(axis=1) < best
    reached = graph.reached(policy)
    weights = reached + 1e-9 * graph.reached(None) * isinstance(play, Optimum)
    names, kinds = _named(choices, policy, matters, reached)
    row = _upward(choices, graph.features)
    values = np.zeros(graph.size) if row is None else graph.features[row].round(4)
    levels = _levels(values[weights > 0])
    last = int(graph.days[reached > 1e-4].max(initial=1))
    shown = (weights > 0) & (graph.days <= last)
    shares = np.zeros((len(levels), last, len(names)))
    places = np.abs(values[shown, None] - levels).argmin(axis=1)
    np.add.at(shares, (places, graph.days[shown] - 1, kinds[shown]), (weights * np.where(matters, 1, 1e-30))[shown])
    cells = [[names[cell.argmax()] if cell.any() else None for cell in line] for line in shares]
    return ChoiceMap(
        None if row is None else choices.features[row], [*range(1, last + 1)], levels.tolist(), cells, names
    )


def _named(choices: Choices, policy: Array, matters: Array, reached: Array) -> tuple[list[str], Array]:
    """Each state's kind of choice. Keys that never vary go unsaid."""
    use = np.bincount(policy[matters], reached[matters] + 1e-12, choices.ways)
    ways = sorted(way for way in (-use).argsort(kind="stable")[:MOST_NAMED].tolist() if use[way])
    picked = list(map(choices.picked, ways))
    varied = [key for key in choices.options if len({repr(one[key]) for one in picked}) > 1] or list(choices.options)
    kinds = np.full(choices.ways, len(ways))
    kinds[ways] = range(len(ways))
    names = [*(said({key: one[key] for key in varied}) for one in picked), OTHER, NO_MATTER]
    return names, np.where(matters, kinds.take(policy), len(ways) + 1)


def _upward(choices: Choices, features: Array) -> int | None:
    """A store that is chosen from, or else the first feature that varies within a day."""
    varied = [row for row, one in enumerate(choices.features) if row and not one.unless and np.ptp(features[row])]
    stores = [f"{key.partition('.')[0]}_left" for key in choices.options]
    return min(
        varied,
        key=lambda row: (choices.features[row].text not in stores, choices.features[row].text == "living"),
        default=None,
    )


def _levels(values: Array) -> Array:
    distinct = np.unique(values)
    return distinct if len(distinct) <= MOST_LEVELS else np.linspace(distinct[0], distinct[-1], MOST_LEVELS)
