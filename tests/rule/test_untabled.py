"""A rule file gives the same odds whether it is played by a table or on columns."""

import math
import random
import re
from collections import Counter
from functools import partial

import numpy as np
import pytest
from scipy.stats import binomtest, chi2

import survsim
from survsim.analysis.conformance import conform
from survsim.engine import branches, choice, exact
from survsim.engine.record.diary import Scores
from survsim.engine.exact.forward import solve_tally
from survsim.engine.sampling.blocks import blocks, sample_tally
from survsim.engine.journey.plan import Plan
from survsim.engine.planning import plan_for
from survsim.engine.tables.cache import Tables
from survsim.engine.core.streams import Bits
from survsim.engine.throwers import AtRandom
from survsim.notation.dice import parse_dice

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
    monkeypatch.setattr(choice, "most_states", lambda *_: 0 if columns else math.inf)


def on_columns(scenario, parties=None):
    plan = plan_for(scenario.journey, Tables(), parties) if parties else Plan(scenario.journey, Tables())
    return any(machine.wiring.player for machine in plan.machines)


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


def house(duration="10 days", party=None, **keys):
    return survsim.Scenario(duration=duration, rules={"house": keys}, party=party or {"name": "A"})


def dry_spells(hp, days=5, count=1):
    return survsim.Scenario(
        duration=f"{days} days",
        rules="pathfinder-1e",
        party={"name": "A", "hp": hp, "count": count},
        water={"ration": ["none", "none", "full"]},
    )


def alive(result):
    return result.survival().alive.iloc[-1]


def test_pathfinder_solves_alike(monkeypatch):
    assert_alike(dry_spells(16), monkeypatch)


def test_members_whose_clocks_are_out_of_step_are_folded_rightly(monkeypatch):
    play_on(monkeypatch, columns=True)
    parts = {
        "wound": {"every": "1d3 * 5 hours", "do": "a += 1d4"},
        "mend": {"when": "a > 2", "every": "7 hours", "roll": "d6 + a < 9", "success": "a -= 2"},
    }
    stages = {"Hurt": "a > 2", "Out": {"when": "a > 6", "rung": "down"}}
    scenario = house(
        "3 days", {"name": "A", "count": 2}, start={"a": 0}, parts=parts, stages=stages, ends={"dead": "a > 9"}
    )
    report = conform(scenario.journey, 40_000)
    assert [check.passed for check in report.checks] == [True] * 6, report.checks


@pytest.mark.parametrize("dice", ["d7", "d1000", "d3000", "3d6"])
def test_each_face_comes_up_by_its_odds(dice, monkeypatch):
    """The test is Pearson's, and would fail a fair die once in a million runs."""
    odds, size = parse_dice(dice).odds(), 2_000_000
    thrower = AtRandom(lambda time, label: Bits(label), (2, size), np.arange(0, 2 * size, 2))
    seen = np.bincount(thrower.face(tuple(odds.values()), None, 0, dice), minlength=len(odds))
    expected = size * np.array(list(odds.values()))
    assert ((seen - expected) ** 2 / expected).sum() < chi2.isf(1e-6, len(odds) - 1)


def test_large_dice_on_wide_counters_need_no_table():
    """Two sums of 240d100 are symmetric about 12,120 each, so exactly half of the totals that differ are higher."""
    scenario = house(
        start={"a": 0, "b": 0}, every="1 hour", do="a += d100; b += d100; die if rolls = 239 and a + b >= 24240"
    )
    plan = plan_for(scenario.journey, Tables(), 4000)
    dead = sample_tally(plan, 0, blocks(4000))["death", "house", 240 * 3600] / 4000
    assert dead == pytest.approx(0.5, abs=4.9 * 0.5 / 4000**0.5)  # a false alarm once in a million
    assert len(plan.tables[0].steps.positions) < 5


@pytest.mark.parametrize(
    ("keys", "columns"),
    [
        ({"do": "a += 1d6; b += 1d6", "ends": {"dead": "a >= 4 and b >= 4"}}, False),
        ({"do": "a += 1d6; b += 1", "ends": {"dead": "a >= 20 or b >= 3"}}, False),
        ({"do": "a += 1d2; a -= 1; b += 1", "every": "1 hour", "ends": {"dead": "a + b > 5"}}, False),
        ({"do": "a += 1d2; a -= 1; b += 1", "every": "1 hour", "ends": {"dead": "a + b = 8"}}, True),
        ({"do": "a += 1d6; b += 1d6", "ends": {"dead": "a >= 40 and b >= 40"}}, True),
        ({"do": "a += 1d6 - 3; b += 1d6 - 3", "ends": {"dead": "a > b + 5"}}, True),
        ({"do": "a = d200; b = d200; die if a > b; end safe"}, True),
        ({"do": "a += b; b += a + 1d2", "ends": {"dead": "a = 3"}}, True),
    ],
)
def test_only_a_small_table_is_built(keys, columns):
    assert on_columns(house(start={"a": 0, "b": 0}, **keys), 10_000) == columns


def test_a_large_run_is_worth_a_larger_table():
    scenario = house("1 year", start={"a": 0}, every="6 hours", do="a += 1d3 - 2", ends={"dead": "a > 2000"})
    assert [on_columns(scenario, parties) for parties in (100, 200_000)] == [True, False]


def test_scouts_find_that_a_counter_with_no_bound_stays_low():
    rule = {"start": {"a": 0}, "every": "1 hour", "roll": "d20 >= 5", "success": "a -= 2", "failure": "a += 1"}
    scenario = house("90 days", stages={"Shaken": "a > 3"}, **rule)
    assert [on_columns(scenario, parties) for parties in (100, 100_000)] == [True, False]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_table_that_a_rare_event_outgrows_gives_way_to_columns(workers):
    parts = {
        "curse": {"after": "1 hour", "roll": "d5000 = 1", "success": "a = 1"},
        "grow": {"when": "a > 0", "every": "1 hour", "do": "a += 1d4; b += 1d4"},
    }
    scenario = house("60 days", start={"a": 0, "b": 0}, parts=parts, ends={"dead": "a + b >= 6000"})
    assert not on_columns(scenario, 100_000)
    result = survsim.simulate(scenario, 100_000, rng=1, workers=workers)
    assert binomtest(round((1 - alive(result)) * 100_000), 100_000, 1 / 5000).pvalue > 1e-6
    assert 1 - result.rows().event.mean() == pytest.approx(alive(result), abs=1e-12)


@pytest.mark.parametrize("rules", ["srd-2014", "srd-2024", "savage-worlds", "pathfinder-2e"])
def test_the_small_book_rules_are_tabled(rules):
    assert not on_columns(survsim.example("crossing").with_rules(rules), 100_000)


def test_one_seed_gives_one_result_however_it_is_asked_for():
    scenario = dry_spells(40, days=6)
    result = survsim.simulate(scenario, 65_540, rng=1)
    assert survsim.simulate(scenario, 65_540, rng=1, workers=2).to_dict() == result.to_dict()
    assert 0 < 1 - result.rows().event.mean() == pytest.approx(alive(result), abs=1e-12)


def test_variants_share_their_dice():
    """One more hit point can only help a character who meets the same rolls."""
    frail, hardy = (
        survsim.simulate(dry_spells(hp, days=2).set({"water.ration": "none"}), 5000, rng=1).rows() for hp in (5, 6)
    )
    assert 0 < hardy.event.sum() < frail.event.sum()
    assert (hardy.duration >= frail.duration).all()


def test_a_story_tells_each_roll_and_what_it_does():
    scenario = dry_spells(30, count=2)
    story = str(survsim.story(scenario, "disaster", rng=1))
    assert on_columns(scenario)
    assert re.search(r"Thirst: \d+ against 10 \(d20\), (passes|fails)", story)
    assert re.search(r"Nonlethal: \d \(d6\)\. HP -\d \(now \d+\)", story)


def test_an_audit_counts_the_same_rolls(monkeypatch):
    counts = []
    for columns in (False, True):
        play_on(monkeypatch, columns)
        scenario = house(start={"a": 0}, roll="d20 >= 30", failure="a += 1d6", do="die if a > 100")
        scores = Scores(Plan(scenario.journey, Tables(), logged=True), 0, 50)
        scores.walk()
        counts.append(scores.rolls())
    assert counts == [{"house": 50 * 10 * 2}] * 2


def test_a_counter_may_double_while_that_matters():
    rule = {"start": {"germs": 1}, "roll": "d2 >= 2", "success": "germs = 1"}
    rule["failure"] = "germs += germs; hp -= 30 if germs > 20"
    assert alive(survsim.solve(house("30 days", {"name": "A", "hp": 1000}, **rule))) == pytest.approx(1)


@pytest.mark.parametrize("ask", [survsim.solve, partial(survsim.simulate, parties=100)])
def test_a_counter_that_outgrows_its_column_gives_way_to_a_table(ask, monkeypatch):
    play_on(monkeypatch, columns=True)
    scenario = house("100 days", start={"a": "1d6"}, do="a += a; a -= 1 if a < 0; die if rolls = 99 and a > 10")
    assert ask(scenario).curves.causes() == {"house": pytest.approx(1)}


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ("a += a + 1d2", "limit of 20,000 states"),
        ("a = a * a + 1d2", "more than the limit of 1,000,000,000,000"),
        ("a += 1d2; fatigue += a * 9", r'"fatigue" comes to \d+.*15,000'),
        ("a += 1d2; a += 1 / (a - 30)", "divides by zero"),
        ("a += 1d2; a += water_left / 1 pint", "endless amount"),
    ],
)
def test_a_fault_on_columns_names_the_rule(action, message):
    scenario = house(start={"a": 1}, every="1 hour", do=action, ends={"dead": "a = 0"})
    assert on_columns(scenario, 100)
    with pytest.raises(survsim.RuleError, match=f"house.*{message}"):
        survsim.simulate(scenario, 100, rng=1)


@pytest.mark.parametrize("columns", [False, True])
class TestEitherWay:
    @pytest.fixture(autouse=True)
    def _played(self, columns, monkeypatch):
        play_on(monkeypatch, columns)

    @pytest.mark.parametrize("who", ["each", "party"])
    @pytest.mark.parametrize(
        "keys",
        [
            {"when": "torches > 0", "onset": "lit += 1", "do": "torches -= 1; dark += 1"},
            {"parts": {part: {"do": "lit += 1 if torches > 0; torches -= 1; dark += 1"} for part in "ab"}},
        ],
    )
    def test_the_last_torch_is_lit_once(self, keys, who):
        rule = {
            "who": who,
            "stores": ["torches"],
            "tracks": ["dark"],
            "stages": {"Lost": "dark > 0"},
            "start": {"lit": 0},
        }
        scenario = survsim.Scenario(duration="3 days", rules={"house": rule | keys}, stores={"torches": 1})
        assert survsim.solve(scenario).counts()["lit"] == 1

    @pytest.mark.parametrize(
        ("keys", "left"),
        [
            ({"do": "fill water; water -= 3 pints"}, 13),
            ({"do": "water -= 3 pints; fill water"}, 16),
            ({"do": "water -= 3 pints; fill water; water -= 1 pint"}, 15),
            ({"parts": {"spring": {"do": "fill water"}, "leak": {"do": "water -= 3 pints"}}}, 13),
            ({"parts": {"leak": {"do": "water -= 3 pints"}, "spring": {"do": "fill water"}}}, 16),
        ],
    )
    @pytest.mark.parametrize("ask", [survsim.solve, partial(survsim.simulate, parties=10)])
    def test_a_store_is_filled_and_drawn_on_in_order(self, keys, left, ask):
        scenario = house("1 day", {"name": "A", "count": 2}, **keys).set(
            {"water.carried": "16 pints", "water.ration": "1 pint"}
        )
        assert ask(scenario).stores().iloc[-1]["left"] == left

    @pytest.mark.parametrize("action", ["hp -= (d6 > 4)", "hp -= 2 in 6", "lose (d6 > 4) hp"])
    def test_a_rolled_condition_can_be_taken_away(self, action):
        assert alive(survsim.solve(house("1 day", {"name": "A", "hp": 1}, do=action))) == pytest.approx(2 / 3)

    @pytest.mark.parametrize("track", ["halted", "animals_lost"])
    def test_a_party_rule_sees_its_own_changes_to_a_built_in_track(self, track):
        scenario = house("3 days", who="party", do=f"{track} += 1; everyone: die if {track} > 1")
        assert survsim.solve(scenario).survival(at=["1 day", "2 days"]).alive.tolist() == [1, 0]

    def test_a_party_that_is_wiped_out_as_it_uses_a_store_still_takes_its_stage(self):
        rule = {
            "who": "party",
            "start": {"n": 0},
            "stores": ["torches"],
            "stages": {"Low": "n > 4"},
            "every": "6 hours",
        }
        rule |= {"roll": "3 in 6", "failure": "everyone: die", "do": "torches -= 1; n += 1"}
        scenario = survsim.Scenario(duration="3 days", stores={"torches": 50}, rules={"house": rule})
        assert sum(mass for key, mass in solved(scenario).items() if key[0] == "party stage") == pytest.approx(0.5**4)

    def test_dice_may_be_added_to_a_store_that_never_runs_out(self):
        scenario = house("1 day", do="die if d6 + water_left / need > 9 and d4 = 1")
        assert alive(survsim.solve(scenario)) == pytest.approx(0.75)

    def test_the_cause_of_death_is_the_part_that_killed(self):
        parts = {"pit": {"when": "today = 2", "onset": "die"}, "rain": {"when": "today = 2", "onset": "fatigue += 1"}}
        assert survsim.solve(house("3 days", parts=parts)).curves.causes() == {"pit": 1}


def test_the_solver_tries_a_table_where_columns_pass_its_budget(monkeypatch):
    play_on(monkeypatch, columns=True)
    monkeypatch.setattr(branches, "ACT_WORK", exact.BUDGET)
    assert alive(survsim.solve(house("1 day", {"name": "A", "hp": 3}, do="hp -= 1d4"))) == 0.5
    with pytest.raises(survsim.TooLargeError):
        survsim.solve(house(start={"a": 0, "b": 0}, do="a += d100; b += d100", ends={"dead": "a > b + 300"}))
