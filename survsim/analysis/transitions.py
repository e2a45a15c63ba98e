"""Which changes of stage the rules allow, on this journey or on any other ration."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from survsim.analysis.wandering import wander
from survsim.engine.exact.reach import Move, Shares, reach
from survsim.engine.journey.plan import Plan
from survsim.engine.sampling.logged import affordable
from survsim.engine.tables.cache import Tables
from survsim.notation.time import DAY
from survsim.rule.stages import Rung, Stage
from survsim.rule.written.nodes import ALWAYS
from survsim.scenario.journey import RATIONED, Items, Journey, Leg, gauges_in, overlaid
from survsim.scenario.scenario import Scenario

CHARACTERS = 400  # who wander for a diagram
SEARCH = 10_000_000  # numbers moved
DEAD = Stage("dead", Rung.DEAD)
SHARES = tuple(Fraction(eighths, 8) for eighths in (8, 0, 1, 2, 3, 4, 6, 16))  # of the need


def endless(journey: Journey, days: int) -> Journey:
    """One long leg on which any day may be like any of the journey's, and any of its events may come.

    That takes in every order of weather, and every day that tactics may make. `left_out` says what it lacks.
    """
    scenes = _dawns(journey)
    seconds = days * DAY
    leg = Leg("", seconds, False, tuple((scene, 1 / len(scenes)) for scene in scenes), journey.legs[0].rations)
    occasions = [
        one._replace(restock=(), slakes=False, times=(), chance=0.5, each=False, leg=None) for one in journey.occasions
    ]
    stores = {name: one._replace(carried=None) if name in RATIONED else one for name, one in journey.stores.items()}
    return replace(
        journey,
        legs=(leg,),
        occasions=tuple(dict.fromkeys(occasions)),
        stores=stores,
        animals=(),
        end=seconds,
        tactics=(),
    )


def _dawns(journey: Journey) -> list[Items]:
    """The conditions with which a day may begin. A tactic with no `when` is sure to have its way."""
    scenes = [scene for leg in journey.legs for scene, _ in leg.weather]
    for tactic in (tactic for tactic in journey.tactics if tactic.conditions):
        changed = [overlaid(scene, tactic.conditions) for scene in scenes]
        scenes = list(dict.fromkeys(changed if tactic.when == ALWAYS else [*scenes, *changed]))
    return list(dict.fromkeys(scenes))


def left_out(journey: Journey) -> list[str]:
    """What can happen on this journey, and not on the endless one."""
    asked = gauges_in(tuple(journey.scripts))
    changes_by_day = (journey.by_distance or any(leg.seconds % DAY for leg in journey.legs[:-1])) and _legs_differ(
        journey
    )
    lacks = {
        "how far the party has come": not asked.isdisjoint({"distance_gone", "distance_left", "days_left"}),
        "turning back": "turned_back" in asked,
        "a leg that begins between two dawns": changes_by_day,
        "an event between two dawns": any(time % DAY for one in journey.occasions for time in one.times),
    }
    return [what for what, is_lacking in lacks.items() if is_lacking]


def _legs_differ(journey: Journey) -> bool:
    return len({tuple(scene for scene, _ in leg.weather) for leg in journey.legs}) > 1


def any_ration(journey: Journey) -> Shares:
    return {store: SHARES for store in RATIONED if store in journey.stores}


def met(
    journey: Journey, tables: Tables, characters: int, prepare: Callable[[Plan], None] = lambda plan: None
) -> list[Move]:
    """The changes of stage in every row that parties come to, on rations that change at random and on this journey."""
    slowest = max((rule.interval() for rule, _ in journey.parts), default=DAY) // DAY
    moves = []
    for route, shares in (endless(journey, min(max(30, 15 * slowest), 200)), any_ration(journey)), (journey, {}):
        prepare(plan := Plan(route, tables))
        moves += wander(plan, shares, affordable(plan, max(10, characters // journey.size), 5))
    return moves


def transitions(scenario: Scenario) -> list[Move]:
    """Each change of stage once, roughly in the order met. Every cause of death is the one stage `DEAD`."""
    journey, tables = scenario.journey, Tables()
    moves = met(journey, tables, CHARACTERS)
    if journey.links().scripts:  # which have no rows to show the rare ones
        moves += reach(endless(journey, 30), tables, SEARCH, any_ration(journey)).moves
    merged = ((machine, before, DEAD if after.rung == Rung.DEAD else after) for machine, before, after in moves)
    return list(dict.fromkeys(move for move in merged if move[1] != move[2]))
