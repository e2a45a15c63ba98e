"""A rule file gives the same odds whether its counters and tracks are in its table or kept loose."""

import random
import re

import numpy as np
import pytest

import survsim
from survsim.analysis.conformance import conform
from survsim.engine import sample
from survsim.engine.exact import solve_tally
from survsim.engine.montecarlo import blocks, sample_tally
from survsim.engine.plan import Plan
from survsim.engine.shelf import Tables
from survsim.rule.written import ruleset, width

pytestmark = pytest.mark.filterwarnings("ignore:Not used")

CONDITIONS = [
    "a > b", "a >= 3", "b = 0", "a + b >= 5", "hp < a", "hp <= starting_hp / 2", "a * 2 > hp + con_bonus", "not b",
    "a > 1 and water < need", "b >= 2 or hp < 2", "floor(a / 3) = 1", "a < half hp", "a + rolls > 3", "a * b > 3",
    "(a > 1) + (b > 1) = 1", "fatigue > a", "min(a, b) >= 1", "abs(a - b) > 1", "a > 0 and not down",
    "today + a < 4", "living + b > 2", "water_left < a * 4 pints", "total hp > 4 + a", "a * b * hp * 1000 > 2999",
]  # fmt: skip
AMOUNTS = ["1", "2", "1d2", "1d3 - 1", "a", "max(0, b - 1)", "1d2 + b", "a / 2", "if a > b then 2 else 1", "con_bonus"]
TIMES = ["6 hours", "12 hours", "1 day", "(12 + 6 * min(a, 1)) hours"]


def rule_file(rng, for_party):
    pick = rng.choice

    def usable(texts, banned=("rolls",)):
        banned += ("hp", "con", "water <", "fatigue", "down") if for_party else ()
        return pick([text for text in texts if not any(word in text for word in banned)])

    def actions():
        names = ["a", "b", "halted"] if for_party else ["a", "b", "hp", "fatigue"]
        deeds = [f"{pick(names)} {pick(['+=', '+=', '-=', '='])} {usable(AMOUNTS)}" for _ in range(rng.randint(1, 3))]
        deeds += rng.choices([[], ["stop"], ["end safe" if for_party else "die of wounds"]], [8, 1, 1])[0]
        deeds += rng.choices([[], ["water -= 4 pints"], ["water += a * 1 pint"], ["someone: hp -= 1"]], [6, 1, 1, 1])[0]
        return [f"{deed} if {usable(CONDITIONS)}" if rng.random() < 0.25 else deed for deed in deeds]

    def part():
        keys = {
            "roll": pick(["d6 >= 4", "d6 >= 2 + a", "d4 >= 2 * a + b", "d4 <= b", "d4 + b > 2 + rolls"]),
            "failure": actions(),
        }
        keys = pick([keys, keys | {"success": actions()}, {"do": actions()}])
        keys |= pick([{"every": usable(TIMES)}] * 3 + [{"after": usable(TIMES)}, {"event": "bite"}])
        keys |= pick([{}, {"when": usable(CONDITIONS, ())}])
        return keys | ({"onset": actions()[:1]} if rng.random() < 0.2 and "event" not in keys else {})

    table = {
        "start": {"a": pick([0, 1, "1d2"]), "b": 0},
        "limits": {"a": pick([4, "3 + min(b, 2)"]), "b": 4},
        "stages": {"Hurt": usable(CONDITIONS), "Out": {"when": usable(CONDITIONS), "rung": "down"}},
        "parts": {f"part {number}": part() for number in range(rng.randint(1, 3))}
        | {"drift": {"every": "1 day", "do": "a += 1; b += 1d2 - 1"}},
    }
    if for_party:
        return table | {"who": "party"}
    table["stages"]["Hurt"] = {"when": table["stages"]["Hurt"], "penalty": pick([0, 1, "min(a, 2)"])}
    return table | {"ends": {"dead": pick(["hp <= 0", "hp <= 1 - a", "a + b >= 7"])}}


def generated(seed):
    rng = random.Random(seed)
    table = rule_file(rng, for_party=rng.random() < 0.2)
    beside = {"roll": "d6 >= 3", "every": "12 hours", "failure": rng.choice(["hp -= 1", "con -= 2", "fatigue += 1"])}
    bitten = any("event" in part for part in table["parts"].values())
    return {
        "duration": "2 days",
        "rules": {"house": table} | rng.choice([{}, {"other": beside}]),
        "party": rng.choice([{"name": "A", "hp": 4}, [{"name": "A", "hp": 3, "con": 14}, {"name": "B", "hp": 5}]]),
        "water": {"ration": ["full", "none"], "carried": "2 gallons each"},
        "events": [{"kind": "bite", "at": "12 hours"}] * bitten,
    }


def keeping_loose(monkeypatch, wanted):
    """Have every rule that can keep these names loose do so, however narrow they are."""

    def chosen(program, members):
        names = tuple(name for name in width.may_be_loose(program) if name in wanted)
        return width.Wide(names, 10**6, 3600, False) if names else None

    monkeypatch.setattr(ruleset, "best_kept_loose", chosen)


def is_loose(scenario):
    return any(machine.wiring.loose for machine in Plan(scenario.journey, Tables()).machines)


def assert_alike(one, other):
    tallies = [solve_tally(scenario.journey, Tables()).tally for scenario in (one, other)]
    for key in {*tallies[0], *tallies[1]}:
        assert tallies[0][key] == pytest.approx(tallies[1][key], abs=1e-5 if key[0] in ("left", "used") else 1e-10), key


@pytest.mark.parametrize("seed", range(60))
def test_generated_rules_solve_alike(seed, monkeypatch):
    keeping_loose(monkeypatch, ())
    tabled = survsim.Scenario(generated(seed))
    assert not is_loose(tabled)
    keeping_loose(
        monkeypatch, random.Random(seed).choice([("a",), ("a", "b"), ("a", "hp"), ("a", "b", "hp", "fatigue")])
    )
    loose = survsim.Scenario(generated(seed))
    assert is_loose(loose)
    assert_alike(tabled, loose)


@pytest.mark.parametrize("seed", range(6))
def test_generated_rules_simulate_as_they_solve(seed, monkeypatch):
    keeping_loose(monkeypatch, ("a", "b", "hp"))
    monkeypatch.setattr(sample, "WORTH_PICKING_OUT", 2)
    report = conform(survsim.Scenario(generated(seed)).journey, 5000)
    assert all(check.passed for check in report.checks), report.checks


def dry_spells(hp, days=5):
    return survsim.Scenario(
        duration=f"{days} days",
        rules="pathfinder-1e",
        party={"name": "A", "hp": hp},
        water={"ration": ["none", "none", "full"]},
    )


def test_pathfinder_solves_alike(monkeypatch):
    keeping_loose(monkeypatch, ("nonlethal", "hp"))
    loose = dry_spells(16)
    assert is_loose(loose)
    keeping_loose(monkeypatch, ())
    assert_alike(dry_spells(16), loose)


def test_its_table_does_not_grow_with_hit_points():
    sizes = []
    for hp in (60, 1000):
        plan = Plan(dry_spells(hp, days=40).set({"water.ration": ["none"] * 4 + ["full"]}).journey, Tables())
        sample_tally(plan, 0, blocks(200))
        sizes.append(len(plan.tables[0].steps.positions))
    assert sizes[1] < 2 * sizes[0] < 10_000


def test_a_story_still_tells_what_each_roll_does_to_a_loose_track():
    assert re.search(r"HP -\d \(now \d+\)", str(survsim.story(dry_spells(16), "disaster", rng=1)))


@pytest.mark.parametrize(
    ("keys", "loose"),
    [
        ({"do": "a += 1d6; b += 1d6", "ends": {"dead": "a >= 40 and b >= 40"}}, True),
        ({"do": "a += 1d6; b += 1d6", "ends": {"dead": "a >= 4 and b >= 4"}}, False),
        ({"do": "a += 1d6; b += 1", "ends": {"dead": "a >= 900 or b >= 3"}}, False),
        ({"do": "a += 1d6 - 3; b += 1d6 - 3", "ends": {"dead": "a > b + 5"}}, True),
        ({"do": "a += 1d6; b += 1d6", "ends": {"dead": "a + b >= 100000"}}, True),
        ({"do": "a += 1d6; b += 1d6", "every": "10 minutes", "ends": {"dead": "a + b >= 100000"}}, False),
        ({"do": "a = d200; b = d200; die if a > b; end safe"}, False),
        ({"do": "a += 1d6; b += 1", "ends": {"dead": "a >= 40 and b >= 40"}}, False),
        ({"do": "a += 1d6; b += 1d6", "every": "1 minute", "ends": {"dead": "a >= 40 and b >= 40"}}, False),
        ({"do": "a += (1d6 - 3) * 5000000; b += 1d6", "ends": {"dead": "a >= 40 and b >= 40"}}, False),
    ],
)
def test_only_several_wide_values_are_kept_loose(keys, loose):
    assert is_loose(survsim.Scenario(duration="10 days", rules={"house": {"start": {"a": 0, "b": 0}} | keys})) == loose


@pytest.mark.parametrize(("hp", "days", "loose"), [(16, 5, True), (16, 365, False), (60, 365, True)])
def test_a_modest_table_is_kept_for_a_long_journey(hp, days, loose):
    assert is_loose(dry_spells(hp, days)) == loose


def test_a_gauge_stops_where_a_roll_becomes_hopeless():
    rule = {"start": {"a": 0, "b": 0}, "roll": "d20 >= a", "failure": "b += 1d6", "do": "a += 1d6 - 1; a -= 1"}
    rule["ends"] = {"dead": "b >= 300 or a >= 300"}
    plan = Plan(survsim.Scenario(duration="60 days", rules={"house": rule}).journey, Tables())
    gauge = next(gauge for gauge in plan.machines[0].wiring.loose.gauges if gauge.node.op == "min")
    assert gauge.of({"a": np.array([0, 20, 21, 250])}).tolist() == [0, 20, 21, 21]


def test_a_counter_may_double_past_the_limit_of_a_loose_value():
    rule = {"start": {"germs": 1}, "roll": "d2 >= 2", "success": "germs = 1"}
    rule["failure"] = "germs += germs; hp -= 30 if germs > 20"
    scenario = survsim.Scenario(duration="30 days", rules={"rot": rule}, party={"name": "A", "hp": 1000})
    assert survsim.solve(scenario).survival().alive.iloc[-1] == pytest.approx(1)


def test_a_loose_value_has_a_limit_too(monkeypatch):
    keeping_loose(monkeypatch, ("a", "b"))
    rule = {"start": {"a": 1, "b": 1}, "do": "a += a + 1d2 - 1; b += 1d2", "ends": {"dead": "a = 3000 and b = 1000"}}
    with pytest.raises(survsim.RuleError, match=r'house.*"a" comes to \d+.*10,000,000'):
        survsim.simulate(survsim.Scenario(duration="40 days", rules={"house": rule}), 10)
