"""Finds out early that a rule has too many states, or acts too often.

A crowd meets new states slowly, since it fills in all that lies near before it moves on. A few parties run ahead.
"""

import math
from collections.abc import Collection, Mapping
from functools import cache, partial
from random import Random

from survsim.engine.acts import Scouting
from survsim.engine.ledger import Brief
from survsim.engine.pace import too_often
from survsim.engine.plan import Plan
from survsim.engine.sample import Sample
from survsim.engine.shelf import Tables
from survsim.engine.steps import MAX_STATES, building_tables
from survsim.engine.walk import Walk
from survsim.errors import RuleError
from survsim.notation.time import DAY
from survsim.scenario.journey import Journey

SCOUTS = ((1, 1), (8, 2), (64, 2), (512, 2))  # in turn: so many characters, who follow so many paths through each row
WIDE_SCOUTS = (256, 8)  # then these, for a rule with large dice
MAX_FAST_TURNS = 20_000  # in a row
GROWTH = 8  # the most that a turn can be expected to multiply the states met
CROWD_GROWTH = 3  # and what a whole crowd usually multiplies the last turn's by


def keep_watch(plan: Plan, parties: int = 0) -> None:
    """Have scouts walk the whole journey as soon as any rule has many states, or sets a fast pace."""
    scout, pace_setter = (
        cache(partial(_scout, plan, parties * plan.size)),
        cache(partial(_set_the_pace, plan.journey, plan.untabled)),
    )
    plan.on_fast_lap = lambda label, turns: pace_setter()
    for table in plan.tables:
        table.steps.on_many_states = scout


def seem_to_fit(journey: Journey, most_states: Mapping[str, float]) -> bool:
    """Whether these machines' tables look likely to stay within these sizes."""
    plan = Plan(journey, Tables(), untabled=())
    for table in plan.tables:
        table.steps.most_states = min(MAX_STATES, most_states.get(table.rule.label, math.inf) / CROWD_GROWTH)
    try:
        with building_tables():
            _walk(plan, *SCOUTS[-1])
    except RuleError:
        return False
    return True


def _set_the_pace(journey: Journey, untabled: Collection[str]) -> None:
    """A crowd may be busy for long though each party is not, so one party is judged alone."""

    def judge(label: str, turns: int) -> None:
        if turns > MAX_FAST_TURNS:
            raise too_often(label)

    plan = Plan(journey, Tables(), untabled=untabled)
    plan.on_fast_lap = judge
    Walk(plan, Sample(plan.size, 1, 0, 0), Brief(plan)).run()


@building_tables()
def _scout(plan: Plan, crowd: int) -> None:
    """Send more for as long as they look likely to meet the limit, or cost little beside a `crowd` of so many."""
    met = 0
    for turn, (characters, paths) in enumerate(SCOUTS, 1):
        before, met = met, _walk(plan, characters, paths)
        if met * min(GROWTH, met / (before or 1)) ** (len(SCOUTS) - turn) < MAX_STATES:
            break
    if WIDE_SCOUTS[0] <= crowd and any(table.steps.is_lavish for table in plan.tables):
        _walk(plan, *WIDE_SCOUTS)


def _walk(plan: Plan, characters: int, paths: int) -> int:
    """The most states that any rule has met by the end. Their rows are their own; the crowd inherits the replays."""
    own = Plan(plan.journey, Tables(), untabled=plan.untabled)
    own.tables = [type(real)(real.rule, real.layout, own.codes, real.steps) for real in plan.tables]
    scouts = Sample(plan.size, max(1, characters // plan.size), characters, 0)
    scouts.longest_row = DAY
    try:
        for table in own.tables:
            table.steps.scouting = Scouting(Random(characters), paths)
        Walk(own, scouts, Brief(own)).run()
    finally:
        for table in own.tables:
            table.steps.scouting = None
    return max(len(table.steps.met) for table in own.tables)
