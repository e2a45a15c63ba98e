import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

import survsim
from survsim import Dead, Rung, Stage
from survsim.analysis.transitions import transitions

BENCHMARKS = Path(__file__).parents[2] / "experiments" / "benchmarks"

# Every missing pint counts, for good, and a bigger debt is always worse. It has no hole.
SOUND = {
    "needs": {"water": "4 pints"},
    "start": {"debt": 0},
    "when": "water < need",
    "roll": "d20 + con_bonus >= 4 + 2 * (need - water) / (1 pint)",
    "failure": "debt += 1",
    "stages": {"Dry": "debt >= 1", "Parched": "debt >= 2"},
    "ends": {"dead": "debt >= 3"},
}


@cache
def audited(name):
    return survsim.audit(BENCHMARKS / f"{name}.toml")


def played(rule, **keys):
    rules = {"house": rule} if isinstance(rule, dict) else rule
    return survsim.Scenario({"rules": rules, "duration": "6 days", "water": {"ration": "none"}} | keys)


def of_kind(audit, kind):
    return [finding for finding in audit.findings if finding.kind == kind]


def alive(audit, changes, **more):
    return survsim.solve(audit.scenario.set({**changes, **more})).summary()["alive"]


def test_a_quart_a_day_never_kills_in_deadlands():
    (finding,) = of_kind(audited("desert"), "never kills")
    assert finding.method == "proved"
    assert "Nobody can ever die on 1 quart of water a day" in finding.text
    assert alive(audited("desert"), finding.changes[0], duration="200 days") == 1


def test_a_d4_beats_a_d6_at_minus_two():
    texts = [finding.text for finding in of_kind(audited("desert"), "more gives less")]
    assert any(
        'a d4 beats a d6 on "Vigor" at -2' in text and "32.3% of the time, against 30.6%" in text for text in texts
    )


def test_more_water_saves_fewer_in_the_desert():
    (finding,) = [one for one in of_kind(audited("desert"), "more gives less") if "carried" in one.text]
    less, more = (audited("desert").scenario.set(changes) for changes in finding.changes)
    assert less.journey.stores["water"].carried < more.journey.stores["water"].carried
    assert survsim.compare(less, more, method="simulate", parties=200_000, rng=99).table()["difference_high"][1] < 0


def test_one_full_day_in_three_fools_the_wsg_clock():
    audit = audited("parched")
    finding = next(one for one in of_kind(audit, "fooled clock") if "of water" in one.text)
    assert (finding.method, finding.changes[0]["water.ration"]) == ("proved", ["full", "none", "none"])
    assert alive(audit, finding.changes[0], duration="60 days") == 1
    assert alive(audit, {"water.ration": ["full", "none", "none", "none"]}, duration="40 days") < 1


def test_splitting_makes_supplies_only_where_thirds_are_rounded():
    assert not of_kind(audited("caravan"), "free supplies")
    scenario = audited("caravan").scenario.set({"rules.supply-dice.round_thirds": True, "duration": "2 weeks"})
    (finding,) = of_kind(survsim.audit(scenario), "free supplies")
    assert survsim.solve(scenario.set(finding.changes[0])).counts()["uses gained in repacking"] > 0


def test_the_worst_comes_first_and_all_of_it_is_data():
    findings = json.loads(json.dumps(audited("desert").to_dict()))["findings"]
    assert findings[0]["kind"] in ("harmless", "never kills") and findings[-1]["kind"] == "more gives less"
    assert all(len(one["commands"]) == len(one["figures"]) > 0 for one in findings)


def test_a_proof_gives_its_conditions_and_what_the_ration_does_on_the_real_journey():
    audit = survsim.audit(played(SOUND | {"when": "no water"}, water={"carried": "1 pint"}))
    (finding,) = of_kind(audit, "never kills")
    assert "with water that never runs out" in finding.text
    assert f"that ration leaves {alive(audit, {'water.ration': '1 pint'}):.1%} alive" in finding.text


def test_a_sound_rule_has_no_findings_and_one_roll_a_day():
    audit = survsim.audit(played(SOUND, duration="3 days", party={"name": "Hand", "count": 5}))
    assert audit.findings == ()
    assert audit.rolls_per_day == 5


@pytest.mark.parametrize("seed", range(3))
def test_noise_is_never_a_finding(seed, monkeypatch):
    monkeypatch.setattr("survsim.analysis.audit.trials.MOST_PARTIES", 100)
    monkeypatch.setattr("survsim.analysis.audit.trials.SOLVING", 0)
    audit = survsim.audit(played(SOUND, water={"carried": "8 pints", "ration": "stretch"}), rng=seed)
    assert audit.findings == ()
    assert any("by 100 parties" in line for line in audit.tried)


@pytest.mark.parametrize(
    ("hole", "kind", "words"),
    [
        ({"failure": "debt += 1 if debt < 2 or water < half need"}, "never kills", "on 1 quart of water a day"),
        ({"recovery": "debt = 0"}, "fooled clock", "one full day of water in every 3"),
        ({"failure": "debt += 2"}, "unreachable", 'never come to "Dry"'),
        ({"stages": {"Dry": "debt >= 1", "Mad": "debt >= 5"}}, "unreachable", 'never come to "Mad"'),
        ({"roll": "d20 >= (if water < 2 pints then 20 else 3)"}, "cliff", "with 1 quart of water a day"),
        ({"roll": "d20 >= (if water > 0 pints then 12 else 10)"}, "more gives less", "more survive with no water"),
        ({"roll": "d20 - con_bonus >= 12"}, "more gives less", "more survive with con 6"),
        ({"roll": "d20 + (if con >= 19 then 0 else con_bonus) >= 12"}, "more gives less", "In con, 18 beats 19"),
        ({"roll": "grit! >= 8", "sheet": {"grit": "d8"}}, "more gives less", "a d6 beats a d8"),
        ({"roll": "d6! >= 6"}, "more gives less", "d4! would beat d6!"),
        ({"ends": {}, "limits": {"debt": 2}}, "never kills", "even with no water at all"),
    ],
)
def test_holes_planted_in_toml(hole, kind, words):
    texts = [finding.text for finding in of_kind(survsim.audit(played(SOUND | hole)), kind)]
    assert any(words in text for text in texts), texts


def test_a_cheaper_schedule():
    rule = SOUND | {"roll": "d20 >= 12"}  # any short ration counts as none
    audit = survsim.audit(played(rule, water={"ration": "3 pints"}))
    (finding,) = of_kind(audit, "cheaper")
    assert alive(audit, finding.changes[0]) >= alive(audit, {})


class Thirst(survsim.Rule):
    """Three levels kill. On any water at all, a level is very rare."""

    fall: int = 1

    class State(NamedTuple):
        level: int = 0

    def sense(self, who, day):
        return None if day.water >= day.water_need else day.water

    def step(self, state, water, dice):
        if not dice.chance(1e-12 if water else 0.2):
            return state
        level = state.level + self.fall
        return Dead("thirst") if level >= 3 else self.State(level)

    def stage(self, state, water):
        if state.level == 1:
            return Stage("dry")
        return Stage("fallen", Rung.DOWN) if state.level else survsim.FINE


def test_a_death_too_rare_for_any_sample_is_still_a_death():
    audit = survsim.audit(played(Thirst))
    assert not of_kind(audit, "never kills") + of_kind(audit, "fooled clock") + of_kind(audit, "unreachable")


def test_a_stage_that_a_python_rule_skips():
    (finding,) = of_kind(survsim.audit(played(Thirst(fall=2))), "unreachable")
    assert '"dry"' in finding.text and "fallen" not in finding.text


def test_a_proof_sets_aside_finds_events_and_the_legs_own_rations():
    legs = [
        {"duration": "2 days", "water": {"ration": "none"}},
        {"duration": "1 day", "source": "spring"},
        {"duration": "2 days", "water": {"forage": True}, "events": [{"kind": "rain"}]},
    ]
    rules = {"deadlands": {"dire_thirst": False}}
    audit = survsim.audit(survsim.Scenario(rules=rules, legs=legs, water={"carried": "1 gallon"}))
    (finding,) = of_kind(audit, "never kills")
    rations = [line.text for line in survsim.story(audit.scenario.set(finding.changes[0]), rng=1).lines]
    assert {text[text.index("Ration") :] for text in rations if "Ration" in text} == {
        "Ration: 1 quart of water (the need is 2 quarts)."
    }


def test_a_long_journey_says_what_it_left_out():
    audit = survsim.audit(played(SOUND, duration="2000 days"))
    assert any("Past the limit of work" in line for line in audit.not_tried)


def test_a_name_or_a_rule_file_stands_for_a_scenario(tmp_path):
    path = tmp_path / "nap.toml"
    path.write_text('when = "water < need"\nafter = "3 days"\ndo = "die"\n')
    for source, label in (path, "nap"), ("srd-2024", "srd-2024"):
        audit = survsim.audit(source)
        assert list(audit.scenario.rules) == [label]
        assert of_kind(audit, "fooled clock") and "built-in" in audit.notes[0]
    with pytest.raises(survsim.InputError, match='Did you mean "deadlands"'):
        survsim.audit("dedlands")
    with pytest.raises(survsim.InputError, match="no such file"):
        survsim.audit(tmp_path / "missing.toml")


def test_transitions_go_beyond_the_scenarios_own_ration():
    moves = transitions(played(SOUND | {"recovery": "debt -= 1"}, water={"ration": "full"}))
    ways = {("fine", "Dry"), ("Dry", "Parched"), ("Parched", "dead"), ("Parched", "Dry"), ("Dry", "fine")}
    assert {(rule, one.name, to.name) for rule, one, to in moves} == {("house", *way) for way in ways}


@pytest.mark.parametrize("when", ["water < need", "water < 3 pints", "temperature > 90 F"])
def test_the_line_that_a_rule_draws_is_no_cliff(when):
    rule = {"needs": {"water": "1 gallon"}, "when": when, "do": "die"}
    assert not of_kind(survsim.audit(played(rule, water={"carried": "5 gallons"})), "cliff")


def test_a_cliff_between_the_scores_first_tried_is_found():
    audit = survsim.audit(played(SOUND | {"roll": "d20 >= (if con >= 10 then 2 else 20)"}))
    assert any("with con 8 to" in one.text and "with con 10" in one.text for one in of_kind(audit, "cliff"))


# Below half the need it kills. Each case adds a death on any short ration, which a careless search would not meet.
HALF = {"needs": {"water": "4 pints"}, "parts": {"thirst": {"when": "water < half need", "do": "die"}}}
SHORT = "water < need and "
WEATHER = [{"name": "Haze", "chance": "1 in 4", "next": {"Storm": "100%"}}, {"name": "Storm", "chance": "0%"}]


@pytest.mark.parametrize(
    ("part", "keys"),
    [
        ({"when": SHORT + "hour >= 6 and hour < 8", "every": "1 hour"}, {}),
        ({"when": SHORT + "weather is storm"}, {"weather": WEATHER}),
        ({"when": SHORT + "no torches"}, {"stores": {"torches": "Ud12"}}),
        ({"when": "water < need", "who": "Cook"}, {"party": [{"name": "Boss"}, {"name": "Cook"}]}),
        ({"when": SHORT + "temperature > 120 F"}, {}),
        ({"when": SHORT + "distance_gone > 30 miles"}, {"distance": "50 miles", "pace": "10 miles a day"}),
    ],
    ids=["the hour", "lingering weather", "a usage die", "a role", "a changed day", "the distance"],
)
def test_no_proof_overlooks(part, keys):
    parts = HALF["parts"] | {"hidden": part | {"do": "die if d1000 = 1 and d1000 = 1"}}
    parts["sun"] = {"who": "party", "do": "temperature += 60 F if d6 = 1" + "; use torches" * ("stores" in keys)}
    audit = survsim.audit(played(HALF | {"parts": parts, "stores": list(keys.get("stores", []))}, **keys))
    assert not of_kind(audit, "never kills")


def test_what_a_search_cannot_cover_is_said_and_not_called_proved():
    parts = HALF["parts"] | {"far": {"when": SHORT + "distance_gone > 80 miles", "do": "die"}}
    audit = survsim.audit(played(HALF | {"parts": parts}, distance="50 miles", pace="10 miles a day"))
    (finding,) = of_kind(audit, "never kills")
    assert finding.method == "searched" and "did not cover how far the party has come" in finding.text


def test_a_proof_is_not_undone_by_the_scenarios_tactics():
    tactics = [{"name": "Hoard", "when": "today > 2", "water": {"ration": "none"}}]
    (finding,) = of_kind(audit := survsim.audit(played(HALF, tactics=tactics)), "never kills")
    assert (finding.method, alive(audit, finding.changes[0])) == ("proved", 1) and "no tactics" in finding.text


def test_the_best_play_comes_with_the_audit():
    audit = survsim.audit(played(HALF, water={"carried": "12 pints"}))
    assert (audit.best.method, audit.best.value, audit.findings[0].kind) == ("exact", 1, "harmless")
    assert survsim.audit(played(SOUND)).best is None


def test_a_roll_is_not_settled_while_anyone_can_fail_it():
    party = [{"name": "Ox", "con": 18}, {"name": "Reed", "con": 8}]
    (finding,) = of_kind(survsim.audit(played(SOUND | {"roll": "d20 + con_bonus >= 5"}, party=party)), "sure roll")
    assert finding.text.startswith("With con 18, nobody can fail")


def test_a_rule_that_the_journey_never_sets_off_has_no_hole():
    rule = {"when": "temperature < -100 F", "do": "hp -= 1d6"}
    assert survsim.audit(played(rule, water={})).findings == ()


class Easy(survsim.Rule):
    def sense(self, who, day):
        return who.con

    def step(self, state, con, dice):
        return state if dice.check("d20", plus=con, target=17, label="Save") else Dead("cold")


def test_a_settled_roll_in_a_python_rule():
    (finding,) = of_kind(survsim.audit(played(Easy)), "sure roll")
    assert finding.text.startswith('With con 16 or more, nobody can fail the "Save" roll')
