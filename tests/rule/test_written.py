"""Rules in TOML on a journey: each key against a value worked out by hand."""

import pickle
import tomllib
from pathlib import Path
from typing import NamedTuple

import pytest

import survsim
from survsim.rule.written.model import RuleFile

EXAMPLES = Path(survsim.__file__).parent / "scenario" / "examples" / "rules"
pytestmark = pytest.mark.filterwarnings("ignore:Not used")


def scenario(text, duration="3 days", also=(), **keys):
    return survsim.Scenario(
        rules={**{name: {} for name in also}, "house": tomllib.loads(text)}, duration=duration, **keys
    )


def alive(journey, *at, column="alive"):
    return list(survsim.solve(journey).survival(at=list(at))[column])


def test_heatstroke_feeds_the_track_of_another_ruleset():
    dry = survsim.Scenario(
        rules="srd-2014", duration="3 days", water={"ration": "none"}, conditions={"temperature": "95 F"}
    )
    both = dry.with_rules("srd-2014", EXAMPLES / "heatstroke.toml")
    # Thirst gives 1 level at hour 24 and 2 at hour 48, so death by then takes 3 failures in the rolls at 30 to 48.
    fails = [0.45, 0.5, 0.55, 0.6]
    all_four = fails[0] * fails[1] * fails[2] * fails[3]
    three = sum(all_four / fail * (1 - fail) for fail in fails)
    assert alive(both, "47 hours", "48 hours") == pytest.approx([1, 1 - all_four - three])
    assert alive(both.set({"conditions.temperature": "94 F"}), "3 days") == [1]
    assert "no rule in play says what that does" in " ".join(dry.with_rules(EXAMPLES / "heatstroke.toml").notes)


def test_trailfinding_is_one_roll_by_the_best():
    party = [{"name": "Guide", "wis": 18}, {"name": "Porter", "count": 2}]
    journey = survsim.Scenario(
        rules=str(EXAMPLES / "trailfinding.toml"), party=party, distance="30 miles", pace="20 miles", duration="4 days"
    )
    # Half a day is left at each roll, and each failure, at 1 in 2, adds a day.
    arrived = survsim.solve(journey).arrival(at=["35 hours", "36 hours", "60 hours", "84 hours"]).arrived
    assert list(arrived) == pytest.approx([0, 1 / 2, 3 / 4, 7 / 8])
    fed = survsim.Scenario(
        rules=str(EXAMPLES / "trailfinding.toml"), party=party, duration="1 day", food={"carried": "0 lb"}
    )
    stores = survsim.solve(fed.set({"duration": "30 hours", "food.ration": "none"})).stores(at="30 hours")
    assert list(stores.left) == pytest.approx([3.5 / 2])


def test_an_affliction_in_four_lines():
    cold = survsim.Scenario(
        rules=str(EXAMPLES / "frostbite.toml"), duration="1 day", conditions={"temperature": "-20 C"}
    )
    assert alive(cold, "12 hours", column="standing") == pytest.approx([1 - 0.45 * 0.45 * 0.55])
    assert alive(cold, "15 hours", "16 hours") == pytest.approx([1, 1 - 0.45 * 0.45 * 0.55 * 0.65])


def test_it_plays_as_the_same_rule_in_python():
    class Parched(survsim.Rule):
        every: survsim.Duration = "12 hours"

        class State(NamedTuple):
            level: int = 0

        def sense(self, who, day):
            return None if day.water else who.con_bonus

        def step(self, state, bonus, dice):
            if dice.check("d20", plus=bonus - state.level, target=12):
                return state
            return survsim.Dead("thirst") if state.level == 3 else state._replace(level=state.level + 1)

    written = scenario(
        """when = "water = 0"
        every = "12 hours"
        start.level = 0
        roll = "d20 + con_bonus - level >= 12"
        failure = "level += 1"
        ends.dead = "level >= 4" """,
        "6 days",
        party=[{"name": "A", "con": 13, "count": 2}],
        water={"carried": "3 gallons"},
    )
    assert alive(written, "4 days", "6 days") == pytest.approx(alive(written.with_rules(Parched), "4 days", "6 days"))


@pytest.mark.parametrize(
    ("keys", "dies"),
    [
        ('roll = "d20 <= con"', 0.5),
        ('roll = "d20 < con"\nadvantage = true', 0.55**2),
        ('roll = "15 <= d20"\ndisadvantage = "con = 10"', 1 - 0.3**2),
        ('roll = "d20 > 15"\nadvantage = true\ndisadvantage = true', 0.75),
        ('roll = "d6 >= d6"', 15 / 36),
        ('roll = "1 in 6"', 5 / 6),
        ('roll = "d20 + 30 >= 10"\non = { 1 = "die" }', 0.05),
        ('roll = "d20 >= 30"\non = { "19 or more" = "nothing" }', 0.9),
        ('roll = "d20 + 2 >= 12"\nmargin = { "-4 to -1" = "nothing" }', 0.25),
        ('roll = "d20 <= 12"\nmargin = { "-2--1" = "nothing" }', 0.3),
        ('roll = "d20 >= 11"\nsuccess = "die if margin >= 8"', 0.6),
        ('roll = "d20 >= 11"\nstages.Ill = { when = true, penalty = -2, d20_penalty = 1 }', 0.65),
        ('roll = "d10 <= 5"\nstages.Ill = { when = true, penalty = 2, d20_penalty = 1 }', 0.7),
        ('roll = "d20 >= 11"\npenalties = false\nstages.Ill = { when = true, penalty = 2 }', 0.5),
    ],
)
def test_checks(keys, dies):
    assert alive(scenario(f'failure = "die"\n{keys}', "1 day"), "1 day") == pytest.approx([1 - dies])


def test_a_penalty_reaches_other_rules_and_lifts_with_its_stage():
    rules = {
        "chill": {"stages": {"Cold": {"when": "temperature < 32 F", "penalty": 5}}},
        "test": {"roll": "d20 >= 2", "failure": "die"},
    }
    legs = [{"duration": "30 hours", "temperature": "0 F"}, {"duration": "18 hours"}]
    assert alive(survsim.Scenario(rules=rules, legs=legs), "1 day", "2 days") == pytest.approx([0.7, 0.7 * 0.95])


def test_damage_to_a_score_feeds_the_next_save_and_kills_at_zero():
    journey = scenario('roll = "d20 + con_bonus >= 11"\nfailure = "lose 5 con"')
    assert alive(journey, "2 days") == pytest.approx([1 - 0.5 * 0.65])
    assert "kills at 0" in journey.notes[0]


def test_the_grace_period_starts_afresh_and_recovery_lifts_levels():
    text = """when = "water < need"
    after = "1 day"
    every = "half a day"
    stages = ["Dry", "Drier", "dead of thirst"]"""
    journey = scenario(text, "6 days", water={"ration": ["none", "none", "full"]})
    assert alive(journey, "107 hours", "108 hours") == [1, 0]
    assert dict(survsim.solve(journey).causes()) == {"thirst": 1}
    assert alive(journey.set({"rules.house.recovery": {"every": "12 hours", "do": "stage -= 1"}}), "6 days") == [1]


def test_healing_stops_at_a_limit():
    text = """do = "hp += 5"
    limits.hp = "starting_hp"
    parts.blow = { after = "50 hours", do = "hp -= 20" }"""
    assert alive(scenario(text), "49 hours", "50 hours") == [1, 0]


SNAKE = """event = "snakebite"
every = "1 hour"
start = { venom = 1, saves = 0 }
sheet = { hardy = false }
conditions = { terrain = ["sand", "swamp"], altitude = "0 feet" }
roll = "d6 + hardy - (terrain is swamp) - (altitude > 1000 m) >= 4"
success = "saves += 1; stop"
failure = "hp -= 10 * venom"
"""


def test_a_rule_adds_sheet_fields_conditions_and_events():
    journey = scenario(SNAKE, events=[{"kind": "Snakebite", "at": "5 hours"}])
    assert alive(journey, "6 hours", "7 hours", "3 days") == pytest.approx([1, 3 / 4, 3 / 4])
    for changes, left in [
        ({"events.venom": 2}, 1 / 2),
        ({"party.hardy": True}, 8 / 9),
        ({"conditions.terrain": "Swamp", "conditions.altitude": "5000 ft"}, 11 / 36),
    ]:
        assert alive(journey.set(changes), "3 days") == pytest.approx([left])
    assert dict(survsim.solve(journey).counts()) == pytest.approx({"saves": 3 / 4})


def test_it_survives_pickling_and_equals_its_twin():
    journey = scenario(SNAKE, events=[{"kind": "snakebite", "at": "5 hours", "venom": 2}])
    copy = pickle.loads(pickle.dumps(journey))
    assert copy.journey.parts == journey.journey.parts != journey.set({"rules.house.every": "2 hours"}).journey.parts
    assert alive(copy, "3 days") == pytest.approx([1 / 2])


def test_a_shared_clock_reaches_the_characters():
    text = """tracks = ["doom"]
    ends.dead = "doom >= 3"
    [parts.clock]
    who = "party"
    roll = "d2"
    on.1 = "doom += 1; someone: die if doom = 1" """
    journey = scenario(text, party=[{"name": "A", "count": 2}])
    assert alive(journey, "1 day", "3 days") == pytest.approx([3 / 4, 1 / 8 + 6 / 8 / 2])
    blast = scenario(
        'who = "party"\nroll = "1 in 2"\nsuccess = "everyone: hp -= 1d20 + 10"', party=[{"name": "A", "count": 2}]
    )
    assert alive(blast, "1 day", column="all_alive") == pytest.approx([0.5 + 0.5 * 0.45**2])


def test_a_counted_store_is_drawn_on():
    text = 'stores = ["torches"]\ndo = "die if torches = 0; torches -= 1"'
    assert alive(scenario(text, stores={"torches": 2}), "2 days", "3 days") == [1, 0]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('roll = "d6"\nfailur = "die"', 'failur: unknown key. Did you mean "failure"'),
        ('do = "exhuastion += 1"', 'do: unknown counter or track "exhuastion". Did you mean "exhaustion"'),
        ('[parts.a]\nwhen = "watr < need"\ndo = "die"', 'parts.a.when: unknown name "watr". Did you mean "water"'),
        ('do = "end stabel"\nends.stable = "hp < 3"', 'Did you mean "stable"'),
        ('do = "end daed"', 'Did you mean "dead"'),
        ('roll = "d6"\nsuccess = "die"', "success: needs a `roll`"),
        ('roll = "d6 >= 4"', "nothing comes of it"),
        ('roll = "d6"\non = { 1-3 = "die", 3-4 = "nothing" }', 'overlaps "1-3"'),
        ('roll = "d6"\non = { 7 = "die" }', "never comes to 7"),
        ('do = "hp -= result"', "known only in the actions"),
        ('when = "d6 > 3"\ndo = "die"', "rolls dice"),
        ('every = "0 hours"\ndo = "die"', "more than 0"),
        ('every = 6\ndo = "die"', "6 hours"),
        ('every = "1 round"\ndo = "die"', "differs by game"),
        ('do = "food += 2"', "expected a weight"),
        ('do = "today += 1"', "cannot be changed"),
        ('start.hp = 3\ndo = "hp -= 1"', "use `sheet`"),
        ('sheet = { hardy = true, hardi = true }\ndo = "die if hardy"', 'Did you mean "hardy"'),
        ('knobs.dc = 3\ndo = "die"', "nothing uses this knob"),
        ('who = "party"\nroll = "d20 + wis_bonus >= 3"\nfailure = "lose 1 day"', "best wis_bonus"),
        ('who = "party"\ndo = "hp -= 1"', "everyone"),
        ('do = "die"\nrecovery = "hp += 1"', "needs a `when`"),
        ('needs.water = "water_left"', "a need may rest on"),
        ('format = 2\ndo = "die"', "format"),
        ('do = "die"\nevery = 2027-01-01', "every"),
    ],
)
def test_a_slip_is_named(text, says):
    with pytest.raises(survsim.InputError) as error:
        scenario(text)
    assert says in str(error.value)


def test_the_schema_lists_every_key():
    assert set(RuleFile.model_json_schema()["properties"]) == set(RuleFile.model_fields)


@pytest.mark.parametrize("ask", [survsim.solve, survsim.simulate])
@pytest.mark.parametrize(("every", "turns"), [("1 day", 2), ("6 hours", 8)])
@pytest.mark.parametrize("beside", ["", "; water -= 1 pint"], ids=["folded", "turn by turn"])
def test_a_roll_at_dawn_sees_the_day_just_ended(ask, every, turns, beside):
    text = f'when = "today <= 2"\nevery = "{every}"\ndo = "hp -= 1{beside}"'
    left = [ask(scenario(text, party={"name": "A", "hp": hp})).survival().alive.iloc[-1] for hp in (turns, turns + 1)]
    assert left == [0, 1]
