"""How far the party has come, how fast it goes, and turning back."""

import math
from fractions import Fraction

from referee.rules import DAY
from survsim.notation.quantities import parse_chance, parse_pace

PACES = {"half": Fraction(1, 2), "double": 2}


def speed(game):
    """The seconds of its leg that the party covers in a second."""
    leg = game.journey.legs[game.leg]
    if not leg.by_distance:
        return 1
    down = len(game.living()) - len(game.standing())
    halts = {"all down": not game.standing(), "any down": down > 0, "never": False}
    if game.party.values["halted"] or halts[game.journey.scenario.get("halt_when", "all down")]:
        return 0
    if game.conditions["rest"] and not leg.table.get("rest"):
        return 0
    share = _share_of_pace(game.plan.get("pace") or game.weather.get("pace", "100%"), leg)
    return share * (Fraction(1, 2) if any(each.track("slowed") for each in game.living()) else 1)


def _share_of_pace(text, leg):
    if text in PACES:
        return PACES[text]
    return parse_chance(text) if text.endswith("%") else parse_pace(text) * leg.seconds / DAY / leg.miles


def move(game, seconds):
    """Time that was lost is made up before any ground is covered."""
    game.left = max(0, game.left - seconds)
    game.lost = max(0, game.lost - seconds)


def take_delay(game):
    """A gain that is not used up carries on to the next leg."""
    if game.journey.minds_the_way:
        game.lost = max(0, game.lost + game.delay)
    left = game.left + game.delay
    game.left, game.delay = max(0, left), min(0, left)


def turn_back(game):
    """A party that is just arriving does not turn."""
    is_arriving = game.left + game.delay <= 0 and not legs_ahead(game)
    if game.journey.by_distance and not game.turned_back and not is_arriving:
        take_delay(game)
        covered = game.journey.legs[game.leg].seconds - (game.left - game.lost)
        covered -= game.delay  # a gain that ran past the end of the leg must be retraced too
        game.left, game.delay, game.turned_back = covered + game.lost, 0, True


def legs_ahead(game):
    """Their numbers, in the order that they will come."""
    return range(game.leg - 1, -1, -1) if game.turned_back else range(game.leg + 1, len(game.journey.legs))


def miles_left(game):
    legs = game.journey.legs
    here = legs[game.leg].miles * Fraction(game.left - game.lost) / legs[game.leg].seconds
    return here + sum(legs[number].miles for number in legs_ahead(game))


def miles_gone(game):
    return miles_left(game) if game.turned_back else sum(leg.miles for leg in game.journey.legs) - miles_left(game)


def days_left(game):
    journey = game.journey
    if journey.by_distance:
        seconds = game.left + sum(journey.legs[number].seconds for number in legs_ahead(game))
    else:
        seconds = journey.end - game.now
    return math.ceil(seconds / DAY)
