"""Tactics under the rulesets that are written in Python, and `supplies` in a rule file."""

import pytest

import survsim
from survsim import InputError, Scenario

pytestmark = pytest.mark.filterwarnings("ignore::survsim.scenario.notes.UnusedWarning")

WAY = {"distance": "60 miles", "pace": "10 miles a day", "duration": "8 days"}
DRY = WAY | {"water": {"carried": "1 gallon"}, "conditions": {"temperature": "100 F"}}
TRIPS = {
    "deadlands": DRY | {"party": [{"fate_chips": 2}]},
    "wsg": DRY | {"party": [{"hp": 4, "con": 6}], "food": {"carried": "1 lb"}},
    "afflictions": DRY | {"food": {"carried": "1 lb"}},
    "supply-dice": {"distance": "400 miles", "pace": "100 miles a week", "duration": "6 weeks"}
    | {"supplies": {"carried": "d4"}},
    "swimming": {"duration": "3 days", "events": [{"kind": "swim", "at": "6 hours", "every": "1 day", "rounds": 2}]},
}
NIGHT_MARCH = {"name": "Night march", "when": "today >= 2", "night_travel": True}
# A ruleset, what the tactic sets, the same in the file, and what else the file needs for it to matter.
SETTINGS = [
    *((rules, "water.ration", "half", "water.ration", {}) for rules in ("deadlands", "wsg", "afflictions")),
    *((rules, "pace", "30 miles a day", "pace", {}) for rules in ("deadlands", "wsg", "afflictions", "supply-dice")),
    *((rules, "water.forage", True, "water.forage", {}) for rules in ("deadlands", "wsg")),
    *((rules, "food.ration", "none", "food.ration", {}) for rules in ("wsg", "afflictions")),
    *((rules, "water.source", "river", "water.source", {}) for rules in ("deadlands", "wsg", "afflictions")),
    ("wsg", "rest", True, "conditions.rest", {"distance": None, "pace": None}),
    ("deadlands", "water.ration", "stretch", "water.ration", {}),
    ("deadlands", "water.ration", ["none", "half"], "water.ration", {}),
    ("deadlands", "activity", "heavy", "conditions.activity", {"conditions.temperature": "70 F"}),
    ("deadlands", "night_travel", True, "conditions.night_travel", {}),
    ("deadlands", "spend_chips", "any", "rules.deadlands.spend_chips", {}),
    ("deadlands", "rules.deadlands.night_travel", True, "rules.deadlands.night_travel", {}),
    ("wsg", "activity", "inactive", "conditions.activity", {}),
    ("wsg", "boil", True, "rules.wsg.boil", {"water.source": "river", "conditions.taint_chance": "50%"}),
    ("afflictions", "care", True, "conditions.care", {}),
    ("supply-dice", "travel", "haste", "conditions.travel", {}),
    ("supply-dice", "supplies.forage", True, "supplies.forage", {}),
    ("supply-dice", "supplies.ration", "none", "supplies.ration", {}),
]


def trip(rules, **more):
    return Scenario(TRIPS[rules] | more, rules=rules)


def tactic(when, key, value):
    for step in reversed(key.split(".")):
        value = {step: value}
    return {"when": when} | value


def figures(scenario):
    result = survsim.solve(scenario)
    days = [f"{day} days" for day in range(scenario.journey.end // 86400 + 1)]
    tables = result.ladder(days), result.arrival(days), result.stores(days)[["left"]]
    return [figure for table in tables for figure in table.to_numpy(float).ravel()]


def days_used(result):
    return result.tactics()["test"]


@pytest.mark.parametrize(("rules", "key", "value", "in_file", "more"), SETTINGS, ids=str)
def test_a_tactic_that_always_holds_is_the_same_as_the_setting(rules, key, value, in_file, more):
    base = trip(rules).set(more)
    plain, written = figures(base), figures(base.set({in_file: value}))
    assert written != pytest.approx(plain, nan_ok=True)
    always, never = (base.set({"tactics": [tactic(when, key, value)]}) for when in ("living >= 1", "living > 1"))
    assert figures(always) == pytest.approx(written, abs=1e-9, nan_ok=True)
    assert figures(never) == pytest.approx(plain, abs=1e-9, nan_ok=True)
    assert not [note for note in always.notes if note.startswith("Not used") and "tactic" in note]


@pytest.mark.parametrize(
    ("rules", "first", "days", "key", "value"),
    [
        ("swimming", 2, 1, "rest", True),
        ("deadlands", 3, 2, "night_travel", True),
        ("wsg", 1, 3, "rest", True),
        ("afflictions", 2, 2, "water.source", "well"),
        ("supply-dice", 8, 7, "supplies.forage", True),
        ("supply-dice", 8, 7, "supplies.ration", "none"),
        ("supply-dice", 8, 7, "travel", "haste"),
    ],
)
def test_a_tactic_for_some_days_is_the_same_as_a_leg(rules, first, days, key, value):
    base = trip(rules).set({"distance": None, "pace": None})
    keys = tactic(f"today >= {first} and today < {first + days}", key, value)
    legs = [{"duration": f"{first - 1} days"}] * (first > 1)
    legs += [{"duration": f"{days} days"} | {key: value for key, value in keys.items() if key != "when"}]
    by_leg = figures(base.set({"legs": legs}))
    assert by_leg != pytest.approx(figures(base), nan_ok=True)
    assert figures(base.set({"tactics": [keys]})) == pytest.approx(by_leg, nan_ok=True)


@pytest.mark.parametrize("rules", TRIPS)
def test_a_tactic_sees_each_stage_on_the_days_that_results_show_it(rules):
    base = trip(rules).set({"distance": None, "pace": None})
    stages = survsim.solve(base).stages([f"{day} days" for day in range(base.journey.end // 86400)])
    shares = stages[stages.rung.isin(["impaired", "down"])].groupby("stage").share.sum()
    assert shares.any()
    for stage, days in shares[shares > 0].items():
        watching = {"name": "test", "when": f"anyone is {stage}", "turn_back": False}
        assert days_used(survsim.solve(base.set({"tactics": [watching]}))) == pytest.approx(days), stage


@pytest.mark.parametrize(
    ("rules", "when", "key", "value"),
    [
        ("deadlands", "worst fatigue >= 1", "night_travel", True),
        ("deadlands", "water_left < 1 day", "water.forage", True),
        ("deadlands", "anyone is Exhausted", "turn_back", True),
        ("wsg", "anyone is Weakened", "rest", True),
        ("wsg", "worst hp < 4 or no water_left", "water.forage", True),
        ("afflictions", "standing < living", "care", True),
        ("supply-dice", "no supplies", "travel", "haste"),
        ("supply-dice", "worst con < 10", "supplies.forage", True),
        ("swimming", "today = 2", "rest", True),
    ],
)
def test_solve_and_simulate_agree(rules, when, key, value):
    scenario = trip(rules, tactics=[tactic(when, key, value) | {"name": "test"}])
    exact, played = survsim.solve(scenario), survsim.simulate(scenario, 10_000, rng=1)
    assert days_used(exact) > 0
    assert not [note for note in exact.notes if "never hold" in note]
    assert days_used(played) == pytest.approx(days_used(exact), rel=0.05, abs=0.03)
    assert played.survival().alive.iloc[-1] == pytest.approx(exact.survival().alive.iloc[-1], abs=0.02)


@pytest.mark.parametrize("rules", ["deadlands", "wsg", "afflictions"])
def test_a_ration_for_each_character(rules):
    each = trip(rules, tactics=[{"who": "each", "when": "hp > -100", "water": {"ration": "half"}}])
    assert figures(each) == pytest.approx(figures(trip(rules).set({"water.ration": "half"})), nan_ok=True)


@pytest.mark.parametrize(
    ("rules", "keys"),
    [
        ("deadlands", {"when": "today > 9", "rest": True}),
        ("deadlands", {"when": "distance_left > 100 miles", "rest": True}),
        ("deadlands", {"when": "living > 1", "rest": True}),
        ("deadlands", {"when": "worst exhaustion >= 1", "rest": True}),
        ("deadlands", {"when": "today > 3 and today < 2", "rest": True}),
        ("deadlands", {"when": "temperature < 50 F", "rest": True}),
        ("deadlands", {"boil": True}),
        ("deadlands", {"food": {"ration": "half"}}),
        ("deadlands", {"supplies": {"forage": True}}),
        ("wsg", {"night_travel": True}),
        ("afflictions", {"water": {"forage": True}}),
        ("supply-dice", {"when": "water_left < 1 day", "rest": True}),
        ("swimming", {"water": {"ration": "half"}}),
    ],
    ids=str,
)
def test_a_tactic_without_effect_is_named(rules, keys):
    notes = survsim.solve(trip(rules, tactics=[{"name": "Folly"} | keys])).notes
    assert [note for note in notes if "Folly" in note or "tactics.1" in note], notes


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"when": "hp < 5"}, "worst hp"),
        ({"when": "fatigue >= 1"}, "worst fatigue"),
        ({"when": "Exhausted"}, "(?i)anyone is exhausted"),
        ({"when": "margin > 1"}, "roll"),
        ({"when": "d6 = 1"}, "(?i)dice|roll"),
        ({"when": "doom > 1"}, 'only the rule "omens" sees'),
        ({"when": "grace_days > 1"}, "deadlands"),
        ({"when": "anyone is Weakened"}, "(?i)weakened"),
        ({"who": "each"}, "only their own"),
        ({"when": "vigor > 4"}, "a tactic cannot read"),
        ({"rules": {"deadlands": {"grace_days": 2}}}, "fixed for the whole journey"),
        ({"grace_days": 2}, "deadlands"),
        ({"ration": "half"}, "water.ration"),
        ({"when": "anyone is dead"}, "living < party_size"),
        ({"knobs": {"low": 1}}, "uses this knob"),
    ],
    ids=str,
)
def test_a_name_from_the_wrong_scope_is_called_that(keys, message):
    omens = {"start": {"doom": 0}, "do": "doom += 1", "ends": {"dead": "doom >= 9"}}
    with pytest.raises(InputError, match=message):
        survsim.solve(Scenario(DRY, rules={"deadlands": {}, "omens": omens}, tactics=[{"rest": True} | keys]))


@pytest.mark.parametrize("key", ["tactics.test.low", "tactics.test.knobs.low", "tactics.1.low", "knobs.low"])
def test_a_knob_in_a_tactic_can_be_set(key):
    knobs = {"knobs": {"low": "3 days"}}
    belts = {"name": "test", "when": "water_left < low", "water": {"ration": "half"}}
    keys = knobs | {"tactics": [belts]} if key == "knobs.low" else {"tactics": [belts | knobs]}
    scenario = Scenario(rules="deadlands", duration="4 days", water={"carried": "8 quarts"}, **keys)
    assert days_used(survsim.solve(scenario)) == 2  # the dawns find 4, 3, 2 and 1.5 days of water
    assert days_used(survsim.solve(scenario.set({key: "4 days"}))) == 3


def test_a_story_tells_when():
    assert "Night march" in str(survsim.story(trip("deadlands", tactics=[NIGHT_MARCH]), rng=1))


@pytest.mark.parametrize("off", [None, False])
def test_a_tactic_can_be_left_out(off):
    without = trip("deadlands", tactics=[NIGHT_MARCH]).set({"tactics.Night march": off})
    assert figures(without) == pytest.approx(figures(trip("deadlands")), nan_ok=True)


def test_supply_dice_say_that_they_forage_by_the_week():
    notes = trip("supply-dice", tactics=[tactic("today = 3", "supplies.forage", True)]).notes
    assert [note for note in notes if "by the whole week" in note]


def spoiling(action, beside=(), **more):
    rule = {"who": "party", "stores": ["supplies"], "do": action}
    keys = {"duration": "3 days", "supplies": {"carried": "*d6"}} | more
    return Scenario(keys, rules={name: {} for name in beside} | {"rats": rule})


@pytest.mark.parametrize("beside", [(), ("supply-dice",)], ids=["alone", "beside supply-dice"])
@pytest.mark.parametrize(
    ("action", "gone"),
    [
        ("use supplies", [0, 3 / 8, 3 / 8 + 3 / 16 + 3 / 32]),  # the d6 steps on 1/2, and the d4 on 3/4
        ("use 2 supplies", [3 / 8]),
        ("step supplies down", [0, 1, 1]),
        ("step supplies up; step supplies down; step supplies down", [0, 1]),
    ],
)
def test_a_rule_draws_on_the_supplies(action, gone, beside):
    days = [f"{day} days" for day in range(1, len(gone) + 1)]
    scenario = spoiling(action, beside)
    for result, within in ((survsim.solve(scenario), 1e-9), (survsim.simulate(scenario, 10_000, rng=1), 0.02)):
        assert list(result.stores(days).query("store == 'supplies'")["empty"]) == pytest.approx(gone, abs=within)


@pytest.mark.parametrize("carried", ["*d8", "Ud6", "*d6 + *d4"])
@pytest.mark.parametrize("beside", [(), ("supply-dice",)], ids=["alone", "beside supply-dice"])
def test_supplies_last_as_lasts_says(carried, beside):
    scenario = spoiling("use supplies", beside, duration="5 days", supplies={"carried": carried})
    gone = survsim.solve(scenario).stores("5 days").query("store == 'supplies'")["empty"].item()
    assert gone == pytest.approx(1 - survsim.lasts(carried).chance_of_lasting(6))


def test_supply_dice_finds_gone_what_a_rule_has_used():
    result = survsim.solve(spoiling("step supplies down", ["supply-dice"], duration="8 days"))
    assert result.ladder("8 days").fine.item() == 0


@pytest.mark.parametrize("beside", [(), ("supply-dice",)], ids=["alone", "beside supply-dice"])
def test_taking_one_from_the_supplies_gives_the_rewrite(beside):
    with pytest.raises(survsim.RuleError, match=r"use supplies.*step supplies down"):
        survsim.solve(spoiling("supplies -= 1", beside))
