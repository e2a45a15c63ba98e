"""The day's conditions: the weather, the leg, and what tactics and rules lay over them."""

import itertools
import re
from fractions import Fraction

from referee import way
from referee.evaluate import Scope
from referee.expressions import Reader, in_range
from referee.journey import field_value
from referee.rules import DAY
from survsim.notation.quantities import parse_chance


def begin(game, dice):
    """The weather is rolled, and what rules did to the day at this dawn takes effect."""
    journey = game.journey
    usual = journey.default_conditions | journey.scenario.get("water", {})
    usual |= resting(journey.scenario.get("conditions", {}))
    game.usual_day = rolled(game, usual, dice) | {"today": game.now // DAY + 1}
    game.chosen, game.changes, game.changes_at_dawn = {}, game.changes_at_dawn, ()
    called = [value for name, _, value in game.changes if name == "weather"]
    if called:
        _bring(game, _named(journey.scenario, called[-1]), dice)
    elif game.weather_days > 1:
        game.weather_days -= 1
        _show(game, game.weather_entry, dice)
    else:
        _bring(game, _pick_weather(journey.scenario, dice, game.weather_entry), dice)
    set_conditions(game, dice)


def count_days_left(game):
    if "days_left" in game.journey.named:
        game.days_left = way.days_left(game)


def set_conditions(game, dice):
    """As a day or a leg begins. A leg's own weather replaces the journey's."""
    if game.held_conditions is None and game.first_ration_issued:
        game.held_conditions = game.conditions
    leg = game.journey.legs[game.leg].table
    own = leg.get("water", {}) | resting(leg) | _entry(leg, _pick_weather(leg, dice))
    game.leg_day = rolled(game, own, dice)
    lay_conditions(game)


def lay_conditions(game):
    """Each layer stands over those before it."""
    weather = {} if "weather" in game.journey.legs[game.leg].table else game.weather
    conditions = {"weather": None} | game.usual_day | weather | game.leg_day | game.chosen
    for name, symbol, value in game.changes:
        if symbol == "=":
            conditions |= resting({name: value})
        else:
            conditions[name] += value if symbol == "+=" else -value
    game.conditions = conditions


def change(game, name, symbol, value, dice):
    """A rule's action on the day."""
    if game.day_is_ending:
        game.changes_at_dawn += ((name, symbol, value),)
        return
    if name == "weather":
        _bring(game, _named(game.journey.scenario, value), dice)
    else:
        game.changes += ((name, symbol, value),)
    lay_conditions(game)


def resting(table):
    return {"activity": "inactive"} | table if table.get("rest") else table


def rolled(game, table, dice):
    """The conditions among a table's keys, with their dice rolled."""
    conditions = {}
    for name, default in game.journey.default_conditions.items():
        if name in table:
            value = field_value(table[name], default)
            conditions[name] = Scope(game, None, None).value(value, dice) if isinstance(value, tuple) else value
    return conditions


# Weather goes by its number in the table. None is a day as in `[conditions]`.


def _entry(table, number):
    return {} if number is None else resting(table["weather"][number])


def _named(table, name):
    return [entry.get("name", "").lower() for entry in table["weather"]].index(name.lower())


def _pick_weather(table, dice, last=None):
    if "next" in _entry(table, last):
        chances = {_named(table, name): _chance(text) for name, text in _entry(table, last)["next"].items()}
        chances[last] = chances.get(last, 0) + 1 - sum(chances.values())
    else:
        chances = {number: _chance(entry.get("chance", 0)) for number, entry in enumerate(table.get("weather", []))}
        chances[None] = 1 - sum(chances.values())
    return dice.weighted(chances)


def _chance(text):
    if not (found := re.fullmatch(r"(.+) on (\d*)d(\d+)", str(text))):
        return parse_chance(text)
    falls = list(itertools.product(range(1, int(found[3]) + 1), repeat=int(found[2] or 1)))
    return Fraction(sum(in_range(found[1], sum(fall)) for fall in falls), len(falls))


def _bring(game, number, dice):
    entry = _entry(game.journey.scenario, number)
    game.weather_entry = number if "next" in entry or "duration" in entry else None
    game.weather_days = Scope(game, None, None).value(Reader().duration(entry.get("duration", "1 day")), dice) // DAY
    _show(game, number, dice)


def _show(game, number, dice):
    entry = _entry(game.journey.scenario, number)
    game.weather = rolled(game, entry, dice)
    if "name" in entry:
        game.weather["weather"] = entry["name"].lower()
    if "pace" in entry:
        game.weather["pace"] = entry["pace"]
