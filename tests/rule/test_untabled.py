"""A rule file gives the same odds whether it is played by a table or on columns."""

import random
from collections import Counter

import pytest

import survsim
from survsim.analysis.conformance import conform
from survsim.engine import choice
from survsim.engine.exact import solve_tally
from survsim.engine.plan import Plan
from survsim.engine.shelf import Tables

pytestmark = pytest.mark.filterwarnings("ignore:Not used")

CONDITIONS = [
    "a > b", "a >= 3", "b = 0", "a + b >= 5", "hp < a", "hp <= starting_hp / 2", "a * 2 > hp + con_bonus", "not b",
    "a > 1 and water < need", "b >= 2 or hp < 2", "floor(a / 3) = 1", "a < half hp", "a + rolls > 3", "a * b > 3",
    "(a > 1) + (b > 1) = 1", "fatigue > a", "min(a, b) >= 1", "abs(a - b) > 1", "a > 0 and not down",
    "today + a < 4", "living + b > 2", "water_left < a * 4 pints", "total hp > 4 + a", "a * b * hp * 1000 > 2999",
    "b > 0 and a / b > 1", "torches > a", "rolls < 2", "penalty > a", "ceil(a / 2 - b / 3) = 1",
    "activity is heavy or a = 2",
]  # fmt: skip
AMOUNTS = ["1", "2", "1d2", "1d3 - 1", "a", "max(0, b - 1)", "1d2 + b", "a / 2", "if a > b then 2 else 1", "con_bonus"]
AMOUNTS += [
    "(min(a, 2))d2",
    "d(b)",
    "1d2 * a",
    "2 - 1d3",
    "(0 - a) / 2",
    "if a > 1 then 1d2 else b",
    "max(1d3, b)",
    "grit",
]
AMOUNTS += ["count 3+ in (b)d4", "(1d2 > b)", "water / need", "1d2 + 1d2 - a", "4 / (a + 1)", "if d2 = 1 then a else 1"]
CHECKS = [
    "d6 >= 4",
    "d6 >= 2 + a",
    "d4 >= 2 * a + b",
    "d4 <= b",
    "d4 + b > 2 + rolls",
    "2 * d3 < a + 5 / 2",
    "grit + a >= 3",
]
CHECKS += ["(b)d2 + 1 >= a", "d3 + a / 2 > d2", "max(d4, a) <= 2", "(if a > b then d2 + 1 else d4) >= 3", "d4 / 2 >= b"]
TIMES = ["6 hours", "12 hours", "1 day", "(12 + 6 * min(a, 1)) hours", "1d2 * 9 hours"]


def rule_file(rng, for_party):
    pick = rng.choice

    def usable(texts, banned=("rolls",)):
        banned += ("hp", "con", "water <", "fatigue", "down", "water /", "grit", "penalty") if for_party else ()
        return pick([text for text in texts if not any(word in text for word in banned)])

    def actions():
        names = ["a", "b", "halted"] if for_party else ["a", "b", "hp", "fatigue", "a", "b", "tally"]
        deeds = [f"{pick(names)} {pick(['+=', '+=', '-=', '='])} {usable(AMOUNTS)}" for _ in range(rng.randint(1, 3))]
        deeds += rng.choices([[], ["stop"], ["end safe" if for_party else "die of wounds"]], [8, 1, 1])[0]
        deeds += rng.choices([[], ["water -= 4 pints"], ["water += a * 1 pint"], ["someone: hp -= 1"]], [6, 1, 1, 1])[0]
        deeds += rng.choices([[], ["torches -= 1"], ["everyone: fatigue += 1d2"], ["fill water"]], [12, 2, 1, 1])[0]
        return [f"{deed} if {usable(CONDITIONS)}" if rng.random() < 0.25 else deed for deed in deeds]

    def part():
        keys = {
            "roll": usable(CHECKS, ()),
            "failure": actions(),
        }
        keys |= pick([{}] * 3 + [{"advantage": usable(CONDITIONS)}, {"advantage": "a > 1", "disadvantage": "b > 0"}])
        keys |= pick(
            [{}] * 4 + [{"on": {"2": "a += natural"}}, {"margin": {"-1 or less": "b -= margin", "1+": "a = result"}}]
        )
        plain = pick(
            [{"roll": "d3 + a", "on": {"1-2": actions(), "4+": "b += 1"}}, {"roll": "2 in 6", "failure": actions()}]
        )
        keys = pick([keys, keys, keys | {"success": actions()}, {"do": actions()}, plain])
        keys |= pick([{"every": usable(TIMES)}] * 3 + [{"after": usable(TIMES)}, {"event": "bite"}])
        keys |= pick([{}, {"when": usable(CONDITIONS, ())}])
        return keys | ({"onset": actions()[:1]} if rng.random() < 0.2 and "event" not in keys else {})

    table = {
        "start": {"a": pick([0, 1, "1d2"]), "b": 0, "tally": 0},
        "stores": ["torches"],
        "sheet": {"grit": "d2"},
        "limits": {"a": pick([4, "3 + min(b, 2)"]), "b": 4},
        "stages": {"Hurt": usable(CONDITIONS), "Out": {"when": usable(CONDITIONS), "rung": "down"}},
        "parts": {f"part {number}": part() for number in range(rng.randint(1, 3))}
        | {"drift": {"every": "1 day", "do": "a += 1; b += 1d2 - 1; tally += 1"}},
    }
    for key, name in ("stores", "torches"), ("sheet", "grit"):
        if str(table).count(name) == 1:
            del table[key]
    if for_party:
        return table | {"who": "party"}
    table["stages"]["Hurt"] = {"when": table["stages"]["Hurt"], "penalty": pick([0, 1, "min(a, 2)"])}
    return table | {"ends": {"dead": pick(["hp <= 0", "hp <= 1 - a", "a + b >= 7"])}}


def generated(seed):
    rng = random.Random(seed)
    table = rule_file(rng, for_party=rng.random() < 0.2)
    other = {"name": "B", "hp": 5} | ({"grit": "d3"} if "sheet" in table else {})
    beside = {"roll": "d6 >= 3", "every": "12 hours", "failure": rng.choice(["hp -= 1", "con -= 2", "fatigue += 1"])}
    bitten = any("event" in part for part in table["parts"].values())
    return {
        "duration": "2 days",
        "rules": {"house": table} | rng.choice([{}, {"other": beside}]),
        "party": rng.choice([{"name": "A", "hp": 4}, [{"name": "A", "hp": 3, "con": 14}, other]]),
        "water": {"ration": ["full", "none"], "carried": "2 gallons each"},
        "stores": {"torches": 3} if "stores" in table else {},
        "events": [{"kind": "bite", "at": "12 hours"}] * bitten,
    }


def play_on(monkeypatch, columns):
    """Have every rule file played on columns, or every one by its table."""
    monkeypatch.setattr(choice, "is_worth_a_table", lambda *_: not columns)


def on_columns(scenario):
    return any(machine.wiring.player for machine in Plan(scenario.journey, Tables()).machines)


def solved(scenario):
    tally = Counter()
    for key, value in solve_tally(scenario.journey, Tables()).tally.items():
        tally[key[:2] if key[0] == "count" else key] += value * (key[2] if key[0] == "count" else 1)
    return tally


def assert_alike(scenario, monkeypatch):
    tallies = []
    for columns in (False, True):
        play_on(monkeypatch, columns)
        assert on_columns(scenario) == columns
        tallies.append(solved(scenario))
    for key in {*tallies[0], *tallies[1]}:
        assert tallies[0][key] == pytest.approx(tallies[1][key], abs=1e-5 if key[0] in ("left", "used") else 1e-10), key


@pytest.mark.parametrize("seed", range(60))
def test_generated_rules_solve_alike(seed, monkeypatch):
    assert_alike(survsim.Scenario(generated(seed)), monkeypatch)


@pytest.mark.parametrize("seed", range(12))
def test_generated_rules_simulate_as_they_solve(seed, monkeypatch):
    play_on(monkeypatch, columns=True)
    report = conform(survsim.Scenario(generated(seed)).journey, 5000)
    assert all(check.passed for check in report.checks), report.checks
