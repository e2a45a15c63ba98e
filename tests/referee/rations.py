"""Stores, needs and the day's ration."""

import math
from fractions import Fraction

from referee.evaluate import Scope
from referee.journey import USUAL_NEED, quantity
from referee.rules import DAY

SHARES = {"full": 1, "half": Fraction(1, 2), "quarter": Fraction(1, 4), "double": 2, "none": 0}


def add(game, store, amount):
    if game.stores.get(store, math.inf) < math.inf:
        game.stores[store] = max(0, min(game.stores[store] + amount, game.journey.capacity[store]))


def fill(game, store):
    if store in game.usage_dice:
        game.usage_dice[store] = game.usage_dice[store].filled()
    elif store in game.stores:
        game.stores[store] = max(game.stores[store], game.journey.full[store])


def resupply(game, store, text):
    if text == "fill":
        fill(game, store)
    else:
        add(game, store, quantity(store, text, len(game.characters)))


def at_source(game):
    return game.conditions["source"] not in ("none", "no")


def issue(game):
    for store in game.journey.rationed:
        add(game, store, -_share_out(game, store))
    if at_source(game):
        fill(game, "water")
    game.rained = False
    game.first_ration_issued = True


def foresee(game):
    """Shows each character the ration that is about to be issued, and draws nothing."""
    for store in game.journey.rationed:
        _share_out(game, store)


def _share_out(game, store):
    """Sets each character's need and ration, and gives what that takes from the store."""
    living = game.living()
    for each in living:
        ration = game.plan.get((store, each.place)) or _ration(game, store)
        rules = [rule for rule in game.journey.rules if store in rule.needs]
        needs = {(store, rule): Scope(game, rule, each).value(rule.needs[store]) for rule in rules}
        need = max(needs.values(), default=USUAL_NEED[store])
        each.needs |= needs | {(store, None): need}
        each.rations[store] = need * SHARES[ration] if ration in SHARES else quantity(store, ration)

    if store == "water" and (game.rained or at_source(game)):
        for each in living:
            each.rations[store] = max(each.rations[store], each.needs[store, None])
        return 0
    wanted = sum(each.rations[store] for each in living)
    if wanted > game.stores[store] and (store, "own rations") in game.plan:
        for each in living:
            each.rations[store] *= Fraction(game.stores[store]) / wanted
    elif wanted > game.stores[store]:
        needed = sum(each.needs[store, None] for each in living)
        for each in living:
            each.rations[store] = Fraction(game.stores[store]) * each.needs[store, None] / needed
    return sum(each.rations[store] for each in living)


def _ration(game, store):
    leg, day = game.journey.legs[game.leg], game.now // DAY
    if "ration" in leg.table.get(store, {}):
        ration = leg.table[store]["ration"]
        day -= math.ceil(leg.begins / DAY)
    else:
        ration = game.journey.scenario.get(store, {}).get("ration", "full")
    return ration[day % len(ration)] if isinstance(ration, list) else ration
