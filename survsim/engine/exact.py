"""Exact answers: the same walk, with probability in place of parties."""

import math
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from survsim.engine.branches import Branches
from survsim.engine.choice import worth_tabling
from survsim.engine.ledger import Ledger, Tally
from survsim.engine.plan import Plan
from survsim.engine.planning import either_way, plan_for
from survsim.engine.positions import WrongWayError
from survsim.engine.scout import keep_watch
from survsim.engine.shelf import Tables
from survsim.engine.steps import building_tables
from survsim.engine.walk import Walk
from survsim.errors import TooLargeError
from survsim.scenario.journey import Journey

BUDGET = 600_000_000  # numbers moved: a few seconds' work
LAST_RESORT = 80_000  # falls


class Solution(NamedTuple):
    tally: Tally
    pruned: float  # the probability that was dropped as negligible


def solve_tally(journey: Journey, tables: Tables, budget: int = BUDGET) -> Solution:
    """Raises TooLargeError once the work passes the budget."""
    try:
        return either_way(lambda on_columns: _solution(plan_for(journey, tables, None, on_columns), budget))
    except TooLargeError as error:
        if budget < BUDGET or not worth_tabling(journey, None):
            raise
        refusal = error.with_traceback(None)
    # Columns are more to move than positions, so a table may yet do, if it proves quick to build.
    plan = Plan(journey, Tables(), untabled=())
    for table in plan.tables:
        table.steps.falls_left = LAST_RESORT if table.steps.wiring.untabled else math.inf
    with suppress(WrongWayError), building_tables():
        return _solution(plan, budget)
    raise refusal


def _solution(plan: Plan, budget: int) -> Solution:
    if plan.size > 1 and _share_nothing(plan) and (solution := _one_at_a_time(plan, budget)):
        return solution
    tally, crowd = _solve(plan, budget)
    return Solution(tally, crowd.pruned)


def _solve(plan: Plan, budget: int) -> tuple[Tally, Branches]:
    crowd, ledger = Branches(plan.alike, budget), Ledger(plan)
    keep_watch(plan)
    Walk(plan, crowd, ledger).run()
    return ledger.tally(), crowd


def _share_nothing(plan: Plan) -> bool:
    """Whether no store, roll or count joins one character's fate to another's."""
    return not (
        plan.finite
        or len(plan.weather_odds) > 1
        or any(occasion.slakes and (occasion.groups or occasion.each) for occasion in plan.journey.occasions)
        or any(occasion.victims or (occasion.chance and not occasion.each) for occasion in plan.journey.occasions)
        or plan.minds_the_party
        or any(machine.wiring.keeps for machine in plan.machines)
    )


def alone(journey: Journey, group: int) -> Journey:
    """One character of this group, with the events that may befall them."""
    own = [one._replace(groups=None) for one in journey.occasions if one.groups is None or group in one.groups]
    return replace(journey, groups=(journey.groups[group]._replace(size=1),), occasions=tuple(own))


def _one_at_a_time(whole: Plan, budget: int) -> Solution | None:
    """None if it turns out that one character acts on the others."""
    journey = whole.journey
    tally: Tally = Counter()
    pruned = 0.0
    deaths = []
    for index, group in enumerate(journey.groups):
        plan = Plan(alone(journey, index), whole.shared, untabled=whole.untabled, party_size=journey.size)
        lone, crowd = _solve(plan, budget)
        if any(
            len(table.sends) > 1 or any(how == "provide" for how, _ in table.store_changes) for table in plan.tables
        ):
            return None
        budget -= crowd.work
        pruned += crowd.pruned * group.size
        deaths += [{key[-1]: mass for key, mass in lone.items() if key[0] == "order"}] * group.size
        for key, mass in lone.items():
            if key[0] != "order":
                tally[("rung", index, *key[2:]) if key[0] == "rung" else key] += mass * group.size

    times = sorted({time for one in deaths for time in one})
    dead = np.zeros((journey.size + 1, len(times)))  # the chance of each number dead, at each time
    dead[0] = 1
    for one in deaths:
        gone = np.cumsum([one.get(time, 0) for time in times])
        dead = dead * (1 - gone) + np.roll(dead, 1, axis=0) * gone
    at_least = dead[::-1].cumsum(axis=0)[::-1]
    for order, changes in enumerate(np.diff(at_least[1:], prepend=0).tolist(), 1):
        tally.update({("order", order, time): change for time, change in zip(times, changes, strict=True)})
    return Solution(tally, pruned)
