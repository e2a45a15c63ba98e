"""What a rule means, point by point, against values worked out by hand."""

import tomllib

import pytest

import survsim
from survsim import Dead

pytestmark = pytest.mark.filterwarnings("ignore:Not used")
PAIR = '[[party]]\nname = "A"\nhp = 10\ncon = 14\nwis = 8\n[[party]]\nname = "B"\nhp = 4\nwis = 16\n'


def scenario(rule, more="", days=1):
    return survsim.Scenario(tomllib.loads(f'duration = "{days} days"\n[rules.house]\n{rule}\n{more}'))


def alive(rule, more="", days=1):
    return survsim.solve(scenario(rule, more, days)).curves.final()["alive"]


@pytest.mark.parametrize(
    ("rule", "more", "left"),
    [
        # Death at 0
        ('do = "hp -= 20; hp += 1"', "", 1),
        ('do = "hp -= 20"\nends.fled = "hp <= 3"', "", 0),
        ('do = "hp -= 20"\nstages.Out = { when = "hp <= 0", rung = "down" }', "", 1),
        ('do = "hp -= 20"\nstages.Out = { when = "hp <= 2", rung = "down" }', "", 0),
        ('do = "hp -= 20"\nstages.Dying = "hp <= 0"', "", 0),
        ('do = "hp -= 25"\nends.dead = "hp = 0"', "", 0),
        ('do = "hp -= 25"', '[rules.tough]\nends.dead = "not (hp > -con)"', 1),
        ('do = "hp -= 25"', "[rules.wsg]", 1),
        ('do = "hp -= 30"', "[rules.wsg]", 0),
        # Floors
        ('start.x = 1\ndo = "x -= 3; x += 2; die if x = 0"', "", 1),
        ('start.x = 1\ndo = "x -= 3; x += 2; die if x = 0 or x < -5"', "", 0),
        ('start.x = -2\ndo = "die if x + 2 = 0"', "", 0),
        ('tracks = ["morale"]\ndo = "morale -= 1"\nends.dead = "morale < 0"', "", 0),
        # Saves
        ('do = "die if d20 <= 10"\nstages.Ill = { when = true, penalty = 4 }', "", 0.5),
        ('do = "die if d20 > con"\nstages.Ill = { when = true, penalty = 4 }', "", 0.3),
        ('do = "die if d20 < 11 - con_bonus"\nstages.Ill = { when = true, d20_penalty = 4 }', "", 0.3),
        ('do = "die if d10 + con_bonus < 6"\nstages.Ill = { when = true, d20_penalty = 4 }', "", 0.5),
        ('do = "hp -= 20 * (d20 + con_bonus < 11)"\nstages.Ill = { when = true, penalty = 4 }', "", 0.3),
        ('sheet.grit = "d8"\ndo = "die if grit < 4"\nstages.Ill = { when = true, penalty = 1 }', "", 0.5),
        ('penalties = false\ndo = "die if d20 > con"\nstages.Ill = { when = true, penalty = 4 }', "", 0.5),
        (
            'who = "party"\ndo = "everyone: hp -= 20 * (d20 > con)"',
            "[rules.ill]\nstages.Ill = { when = true, penalty = 4 }",
            0.3,
        ),
        ('roll = "d20 >= 11"\nfailure = "die"\nstages.Fit = { when = true, bonus = 3 }', "", 0.65),
        # Rolls and amounts
        ('roll = "d4 + d20 >= 2"\non.4 = "die"', "", 0.75),
        ('roll = "d2 + d3 >= 2"\nadvantage = true\non.1 = "die"', "", 1 - 11 / 36),
        ('roll = "d%"\non = { "01-90" = "nothing", "91-00" = "die" }', "", 0.9),
        ('do = "hp -= 19; hp -= 2d6>=6"', "", 25 / 36),
        ('do = "hp -= 19; hp -= (2d6 >= 6)"', "", 10 / 36),
        ('start.tn = 5\ndo = "tn += 1; hp -= 18; hp -= 2d6>=tn"', "", 35 / 36),
        # Polls
        ('who = "party"\ndo = "everyone: die if lowest hp = 4 and highest hp = 10 and best wis = 16"', PAIR, 0),
        (
            'tracks = ["chill"]\ndo = "chill += hp"\nstages.Cold = "chill > 5"\n'
            'parts.p = { who = "party", do = "everyone: die if worst chill = 10" }',
            PAIR,
            0,
        ),
        (
            'sheet.nerve = 12\ndo = "nerve -= hp"\nstages.Shaken = "nerve < 3"\n'
            'parts.p = { who = "party", do = "everyone: die if worst nerve = 2" }',
            PAIR,
            0,
        ),
        (
            'stages.Out = { when = "hp < 5", rung = "down" }\n'
            'parts.p = { who = "party", do = "everyone: die if worst hp = 4 and best wis = 8" }',
            PAIR,
            0,
        ),
        ('start.highest = 2\ndo = "die if highest hours > 1 hour"', "", 0),
        # Who reads what, and when
        ('when = "con > 10"\ndo = "everyone: hp -= con_bonus * 2"', PAIR, 0.5),
        ('who = "party"\ndo = "everyone: hp -= hp - 1; everyone: die if total hp = 2"', PAIR, 0),
        ('who = "party"\nroll = "d6"\ndo = "everyone: hp -= result"', PAIR, 0.75),
        ('do = "die if living = 2"', PAIR, 0.5),
        ('do = "hp -= 1; die if total hp = 13"', PAIR, 0.5),
        ('start.x = 0\ndo = "x += 1; someone: hp -= 1 if 50%; x -= 1"\nends.dead = "x > 0"', "", 0.5),
        ('when = "rolls < 3"\nevery = "1 hour"\ndo = "hp -= 6"', "", 1),
    ],
)
def test_a_day(rule, more, left):
    assert alive(rule, more) == pytest.approx(left)
    sampled = survsim.simulate(scenario(rule, more), 10_000, rng=1).curves.final()["alive"]
    assert sampled == pytest.approx(left, abs=0.025)  # five standard errors: a false alarm in under 1 run in 10,000


def test_the_cause_is_the_part_that_did_the_last_harm():
    rule = 'parts.cold.do = "hp -= 19"\nparts.wolves = { who = "party", do = "someone: hp -= 1" }'
    assert survsim.solve(scenario(rule)).curves.causes() == {"wolves": 1}
    assert survsim.solve(scenario(rule, '[rules.body]\nends.dead = "hp <= 0"')).curves.causes() == {"wolves": 1}


def test_a_rule_that_never_acts_leaves_a_rule_in_python_alone():
    dry = survsim.Scenario(
        duration="4 days", rules="wsg", water={"ration": "none"}, conditions={"temperature": "100 F"}
    )
    beside = dry.set({"rules.frost": {"when": "temperature < 0 F", "do": "lose 1 hp"}})
    assert survsim.solve(beside).curves.final() == pytest.approx(survsim.solve(dry).curves.final())


@pytest.mark.parametrize("name", ["leg", "days_left", "size", "rung", "foraging", "passed_out", "torches_left", "now"])
def test_a_track_may_have_any_name(name):
    rule = {"who": "party", "tracks": [name], "do": f"{name} += 1; everyone: die if {name} = 3"}
    trip = survsim.Scenario(
        distance="100 miles", pace="20 miles", rules={"house": rule, "deadlands": {}}, water={"forage": True}
    )
    assert list(survsim.solve(trip).survival(at=["71 hours", "72 hours"]).alive) == [1, 0]


def test_a_rule_in_python_sees_a_file_s_stage_at_once():
    class Cliff(survsim.Rule):
        reads = ("penalty",)

        def sense(self, who, day):
            return who.penalty

        def step(self, state, penalty, dice):
            return state if dice.check("d20", plus=-penalty, target=11) else Dead("a fall")

    for stage, left in ("Tired (-4)", 0.3), ("Warm (+4)", 0.7):
        rules = {"march": {"stages": [stage]}, "cliff": Cliff()}
        assert survsim.solve(survsim.Scenario(duration="1 day", rules=rules)).curves.final()["alive"] == pytest.approx(
            left
        )


@pytest.mark.parametrize("ask", [survsim.solve, lambda trip: survsim.simulate(trip, 50_000, rng=1)])
def test_a_rule_in_python_changes_a_store_one_action_at_a_time(ask):
    class Well(survsim.Rule):
        reads = ()
        changes = ("water",)

        def step(self, state, reading, dice):
            dice.add("water", 80 if dice.chance(0.5) else -80)
            dice.add("water", -8)
            return state

    water = {"carried": "5 gallons", "capacity": "5 gallons", "ration": "none"}
    left = ask(survsim.Scenario(duration="2 days", rules=[Well()], party={"count": 2}, water=water)).stores().left
    assert left.iloc[-1] == pytest.approx(16, abs=0.4)  # 32 or 0 by the last one's roll; over five standard errors


def test_a_leg_by_the_calendar_has_its_source_and_its_chance_with_no_dawn():
    legs = [
        {"duration": "30 hours"},
        {"duration": "6 hours", "source": "river", "events": [{"kind": "rocks", "chance": 0.25}]},
    ]
    rules = {"rocks": {"event": "rocks", "onset": "die if water_left = 3 gallons"}}
    trip = survsim.Scenario(duration="2 days", legs=legs, rules=rules, water={"carried": "3 gallons"})
    assert survsim.solve(trip).curves.final()["alive"] == pytest.approx(0.75)


@pytest.mark.parametrize(
    ("rule", "says"),
    [
        ('roll = "d6"\non = { "4-2" = "die" }', '"2 to 4"'),
        ('roll = "d20 + d4 >= 10"\non = { 23 = "die" }', "if result"),
        ('do = "fatigue += 1"\nlimits.fatigue = 3\nends.dead = "fatigue >= 4"', "holds it to 3"),
        ('do = "fatigue -= 1"\nends.dead = "fatigue < 0"', "stops at 0"),
        ('do = "hp -= d4 / 5"', "a fraction is dropped"),
        ('stages = ["Cold", "daed"]', 'Did you mean "dead"'),
        ('do = "hp -= 1"\nends.ded = "hp < 3"', 'Did you mean "dead"'),
        ('do = "hp -= 2d6 >= 7"', "never shows 7"),
        ('do = "hp -= 1 + 3d6 >= 5"', "could count the dice"),
        ('knobs.loss = "1/1d6"\ndo = "hp -= loss"', "`success` and `failure`"),
        ('do = "hp -= 7"\nstages.Out = { when = "hp = 0", rung = "down" }', '"hp <= 0"'),
        ('tracks = ["luck"]\ndo = "luck += d2; hp -= worst luck"', "highest luck"),
        ('tracks = ["fatige"]\ndo = "fatige += 1"\nends.dead = "fatigue > 3"', 'Write "fatige"'),
        (
            'tracks = ["x"]\ndo = "x += 1"\nparts.p = { who = "party", do = "everyone: die if x > 1" }',
            "differs by character",
        ),
    ],
)
@pytest.mark.parametrize("ask", [survsim.solve, survsim.simulate, survsim.story, survsim.audit])
def test_what_is_dead_or_unclear_loads_and_stops_the_run(rule, says, ask):
    loaded = scenario(rule)
    with pytest.raises(survsim.RuleError, match=says):
        ask(loaded)


@pytest.mark.parametrize(
    "rule",
    [
        'stages = ["Dread", "Deaf", "daed (impaired)"]',
        'knobs.most = 3\ndo = "fatigue += 1"\nlimits.fatigue = "most"\nends.dead = "fatigue >= 4"',
        'knobs.rate = 0.5\ndo = "fatigue += rate"\nends.dead = "fatigue >= 4"',
        'start.x = 5\ndo = "x += 1; x -= d2"\nends.dead = "x = 0"',
        'do = "hp -= 12 / (1d6)"',
    ],
)
def test_what_a_knob_could_wake_or_is_meant_as_it_stands_plays(rule):
    assert alive(rule) == 1


def test_a_track_that_nothing_reads_gets_its_note_beside_any_ruleset():
    notes = scenario('tracks = ["grime"]\ndo = "grime += 1"', "[rules.srd-2014]").notes
    assert any("changes grime, and no rule in play says what that does" in note for note in notes)


def test_lasts_says_when_no_ending_can_come(tmp_path):
    (tmp_path / "odd.toml").write_text('start.x = 1\ndo = "x = 3 - x"\nends.out = "x = 0"')
    with pytest.raises(survsim.InputError, match="never comes to an ending"):
        survsim.lasts(tmp_path / "odd.toml")
