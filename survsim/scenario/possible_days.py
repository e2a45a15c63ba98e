"""The conditions that a journey may meet, so that a ruleset leaves out only what nothing could switch on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from survsim.errors import InputError
from survsim.rule.written.bounds import ANYTHING, span
from survsim.rule.written.names import WEATHER
from survsim.rule.written.script import Action, Script, found_in
from survsim.scenario.journey import Items, Leg, overlaid
from survsim.scenario.tables import MAX_SCENES

COLDEST, HOTTEST = -150, 250  # F
TIMES_A_DAY = 24  # that a rule is taken to add to a condition


def day_changes(scripts: Iterable[Script]) -> list[Action]:
    return [action for action in found_in(tuple(scripts), Action) if action.verb in ("add day", "set day")]


def possible_days(legs: Sequence[Leg], by_tactics: Iterable[Items], by_rules: Sequence[Action]) -> tuple[Items, ...]:
    """Of the amounts that a rule may give a condition, the least and the greatest stand for all."""
    days = dict.fromkeys(scene for leg in legs for scene, _ in leg.weather)
    for changes in filter(None, by_tactics):
        days |= _checked(days, [overlaid(day, changes) for day in days])
    by_name: dict[str, list[Action]] = defaultdict(list)
    for action in (action for action in by_rules if action.target != WEATHER):
        by_name[action.target.name].append(action)
    for name, actions in by_name.items():
        changed = [overlaid(day, ((name, value),)) for day in days for value in _values(actions, dict(day)[name])]
        days |= _checked(days, changed)
    return tuple(days)


def _checked(days: dict[Items, None], more: list[Items]) -> dict[Items, None]:
    if len(days.keys() | more) > 2 * MAX_SCENES:
        raise InputError(f"tactics and rules take the conditions past the limit of {2 * MAX_SCENES:,} kinds of day")
    return dict.fromkeys(more)


def _values(actions: Sequence[Action], usual: Any) -> list[Any]:
    if actions[0].words:
        return list(actions[0].words)
    if isinstance(usual, bool) or usual is None:
        return [False, True]
    ends = [usual]
    for action in actions:
        amounts = span(action.amount, lambda var: ANYTHING)
        ends += amounts if action.verb == "set day" else [usual + TIMES_A_DAY * amount for amount in amounts]
    low, high = (COLDEST, HOTTEST) if actions[0].target.name == "temperature" else (0, 10**6)
    return [type(usual)(Fraction(max(low, min(end, high)))) for end in (min(ends), max(ends))]
