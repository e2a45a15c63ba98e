"""Exact answers: the same walk, with probability in place of parties."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from survsim.engine.exact.branches import Branches
from survsim.engine.journey.day import Walk
from survsim.engine.journey.plan import Plan
from survsim.engine.record.followed import Follower
from survsim.engine.record.tally import Recorder, Tally
from survsim.engine.tables.cache import Tables
from survsim.scenario.journey import Journey

ALLOWANCE = 600_000_000  # numbers moved: a few seconds' work


class Solution(NamedTuple):
    tally: Tally
    pruned: float  # the probability that was dropped as negligible


def solve_tally(journey: Journey, tables: Tables, allowance: int = ALLOWANCE, spread: bool = False) -> Solution:
    """Raises TooLargeError once the work passes the allowance. `spread` is of the measures that are followed."""
    tables.budget.begin()
    plan = Plan(journey, tables)
    if plan.size > 1 and not spread and _share_nothing(plan) and (solution := _one_at_a_time(plan, allowance)):
        return solution
    tally, crowd = _solve(plan, plan.alike, allowance, spread)
    if max(plan.alike) > 1 and changes_a_store_in_order(plan):  # so like members cannot swap places after all
        tally, crowd = _solve(plan, [1] * plan.size, allowance - crowd.work, spread)
    return Solution(tally, crowd.pruned)


def _solve(plan: Plan, alike: list[int], allowance: int, spread: bool = False) -> tuple[Tally, Branches]:
    crowd, recorder = Branches(alike, allowance), (Follower if spread else Recorder)(plan)
    Walk(plan, crowd, recorder).run()
    return recorder.tally(), crowd


def changes_a_store_in_order(plan: Plan) -> bool:
    """Only its table shows whether a rule in Python both adds and takes."""
    changes = (pair for table in plan.tables if not table.of_party for pair in table.store_changes.items())
    return any(name in plan.stores and one.is_in_order for name, one in changes)


def _share_nothing(plan: Plan) -> bool:
    """Whether no store, roll or count joins one character's fate to another's."""
    return not (
        plan.stores
        or plan.weather.is_rolled
        or any(occasion.slakes and (occasion.groups or occasion.each) for occasion in plan.journey.occasions)
        or any(occasion.victims or (occasion.chance and not occasion.each) for occasion in plan.journey.occasions)
        or plan.minds_the_party
        or any(machine.wiring.keeps for machine in plan.machines)
    )


def alone(journey: Journey, group: int) -> Journey:
    """One character of this group, with the events that may befall them."""
    own = [one._replace(groups=None) for one in journey.occasions if one.groups is None or group in one.groups]
    return replace(journey, groups=(journey.groups[group]._replace(size=1),), occasions=tuple(own))


def _one_at_a_time(whole: Plan, allowance: int) -> Solution | None:
    """None if it turns out that one character acts on the others."""
    journey = whole.journey
    tally: Tally = Counter()
    pruned = 0.0
    deaths = []
    for index, group in enumerate(journey.groups):
        plan = Plan(alone(journey, index), whole.shared, party_size=journey.size)
        lone, crowd = _solve(plan, [1], allowance)
        if any(
            len(table.sends) > 1 or any(any(one.provides) for one in table.store_changes.values())
            for table in plan.tables
        ):
            return None
        allowance -= crowd.work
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
