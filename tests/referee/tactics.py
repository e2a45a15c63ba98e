"""What the party chooses to do each dawn."""

from referee import day, way
from referee.evaluate import Scope


def choose(game, dice):
    """All are judged on the same state, and then applied in order."""
    holding = [
        (tactic, actor)
        for tactic in game.journey.tactics
        for actor in game.called(tactic.who)
        if Scope(game, None, actor).value(tactic.when)
    ]
    game.plan, chosen = {}, {}
    for tactic, actor in holding:
        only_turns = set(tactic.table) - {"name", "when", "knobs"} == {"turn_back"}
        if not (only_turns and game.turned_back):  # there is nothing left for it to do
            game.tally("tactics", tactic.name)
        chosen |= day.resting(tactic.table)
        for store in ("water", "food"):
            _plan_store(game, store, tactic.table.get(store, {}), actor)
        if "pace" in tactic.table:
            game.plan["pace"] = tactic.table["pace"]
        if tactic.table.get("turn_back"):
            way.turn_back(game)
    game.chosen = day.rolled(game, chosen, dice)
    day.lay_conditions(game)


def _plan_store(game, store, table, actor):
    if "forage" in table:
        game.plan[store, "forage"] = table["forage"]
    if "ration" in table:
        for each in game.living() if actor.is_party else [actor]:
            game.plan[store, each.place] = table["ration"]
        if not actor.is_party:
            game.plan[store, "own rations"] = True
