"""Rule files as they are compiled: exact arithmetic at any size, fair dice, and parties on their own time."""

import math
import random
import re
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import chi2

import survsim
from survsim.analysis.conformance import conform
from survsim.engine.core.odds import RollOdds
from survsim.engine.journey import clocks
from survsim.engine.journey.plan import Plan
from survsim.engine.record.diary import Scores
from survsim.engine.sampling.blocks import block_width, sample_tally
from survsim.engine.sampling.logged import walk_logged
from survsim.engine.sampling.sample import Sample
from survsim.engine.tables.cache import Tables
from survsim.notation.dice import parse_dice

BENCHMARKS = Path(__file__).parents[2] / "experiments" / "benchmarks"
pytestmark = pytest.mark.filterwarnings("ignore:Not used")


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


def expression(chance, depth):
    """Its text, and the function of `a` and `b` that it should be."""
    if not depth or chance.random() < 0.2:
        number = Fraction(chance.choice([0, 1, 2, 7, 100, 127, 128, 40_000]), chance.choice([1, 1, 1, 2, 3]))
        return chance.choice([("a", lambda a, b: a), ("b", lambda a, b: b), (f"({number})", lambda a, b: number)])
    (one, first), (other, second) = expression(chance, depth - 1), expression(chance, depth - 1)
    form, function = chance.choice(
        [
            ("({} + {})", lambda x, y: x + y),
            ("({} - {})", lambda x, y: x - y),
            ("({} * {})", lambda x, y: x * y),
            ("({} / (abs({}) + 1))", lambda x, y: Fraction(x) / (abs(y) + 1)),
            ("({} / (-1 - abs({})))", lambda x, y: Fraction(x) / (-1 - abs(y))),
            ("min({}, {})", min),
            ("max({}, {})", max),
            ("({} >= {})", lambda x, y: int(x >= y)),
            ("({} = {})", lambda x, y: int(x == y)),
            ("(floor({}) - ceil({}))", lambda x, y: math.floor(x) - math.ceil(y)),
            ("(if a > 0 then {} else {})", None),
        ]
    )
    if function is None:
        return form.format(one, other), lambda a, b: (first if a > 0 else second)(a, b)
    return form.format(one, other), lambda a, b: function(first(a, b), second(a, b))


@pytest.mark.parametrize("seed", range(150))
def test_arithmetic_is_exact_whatever_the_range(seed):
    chance = random.Random(seed)
    text, function = expression(chance, 2)
    scale, other_scale = (chance.choice([1, 20, 43, 11_000]) for _ in range(2))
    start = {"a": f"(d6 - 3) * {scale}", "b": f"(d4 - 2) * {other_scale}", "sum": -1}
    scenario = house("1 day", start=start, do=f"sum += 1; sum += {text} + a - b")
    pairs = [(a * scale, b * other_scale) for a in range(-2, 4) for b in range(-1, 3)]
    counts = survsim.solve(scenario).counts()
    assert counts.get("sum", 0) == pytest.approx(
        sum(math.trunc(function(a, b) + a - b) for a, b in pairs) / 24, rel=1e-9, abs=1e-5
    )


def test_members_whose_clocks_are_out_of_step_are_played_rightly():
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


@pytest.mark.parametrize("dice", ["d7", "d1000", "d3000", "3d6", "d6!"])
def test_each_face_comes_up_by_its_odds(dice):
    """The test is Pearson's, and would fail a fair die once in a million runs."""
    chances = np.array(list(parse_dice(dice).odds().values()))
    size, odds = 1_000_000, RollOdds(lambda: dict(enumerate(chances.tolist())), varies=False)
    faces = Sample(1, range(size), 0).dice((0, dice), range(1), []).roll(1, odds, None)
    common = size * chances > 20
    seen, expected = np.bincount(faces[0], minlength=len(chances))[common], size * chances[common]
    assert ((seen - expected) ** 2 / expected).sum() < chi2.isf(1e-6, len(seen))


def test_one_party_s_rolls_are_independent():
    """Four d6 in a row, by the same test."""
    size, odds = 1_000_000, RollOdds(lambda: dict.fromkeys(range(6), 1 / 6), varies=False)
    sample = Sample(1, range(size), 0)
    faces = sum(
        6**time * sample.dice((time, "roll"), range(1), []).roll(1, odds, None)[0].astype(int) for time in range(4)
    )
    assert ((np.bincount(faces) - size / 6**4) ** 2 / (size / 6**4)).sum() < chi2.isf(1e-6, 6**4 - 1)


def test_large_dice_on_wide_counters():
    """Two sums of 240d100 are symmetric about 12,120 each, so exactly half of the totals that differ are higher."""
    scenario = house(
        start={"a": 0, "b": 0}, every="1 hour", do="a += d100; b += d100; die if rolls = 239 and a + b >= 24240"
    )
    assert alive(survsim.simulate(scenario, 4000, rng=0)) == pytest.approx(
        0.5, abs=4.9 * 0.5 / 4000**0.5
    )  # 1 in a million


def test_one_seed_gives_one_result_however_it_is_asked_for():
    scenario = dry_spells(40, days=6)
    result = survsim.simulate(scenario, parties := block_width(scenario.journey) + 4, rng=1)
    assert survsim.simulate(scenario, parties, rng=1, workers=2).to_dict() == result.to_dict()
    assert 0 < 1 - result.rows().event.mean() == pytest.approx(alive(result), abs=1e-12)


@pytest.mark.parametrize("name", ["storms", "hexcrawl", "long-road"])
def test_ranges_that_an_earlier_block_has_widened_change_nothing(name):
    journey = survsim.load(BENCHMARKS / f"{name}.toml").journey
    warm = Plan(journey, Tables())
    sample_tally(warm, 5, range(2000))
    first, second = (sample_tally(plan, 1, range(300)) for plan in (warm, Plan(journey, Tables())))
    assert {key: n for key, n in first.items() if n} == {key: n for key, n in second.items() if n}


def test_those_who_are_packed_still_meet_their_own_dice(monkeypatch):
    packed, only = [], Sample.only
    monkeypatch.setattr(
        Sample, "only", lambda self, mask, for_good: packed.append(not for_good) or only(self, mask, for_good)
    )
    rule = {"start": {"ill": "1 in 3"}, "when": "ill", "every": "1 hour", "do": "hp -= d2 - 1"}
    results = [survsim.simulate(house("2 days", **rule), 3000, rng=1).rows()]
    assert any(packed)
    packed.clear()
    monkeypatch.setattr(clocks, "WORTH_PACKING", 0)
    monkeypatch.setattr(clocks, "WORTH_PACKING_FOR_LONG", 0)
    assert survsim.simulate(house("2 days", **rule), 3000, rng=1).rows().equals(results[0])
    assert not any(packed)


@pytest.mark.parametrize("in_python", [False, True])
def test_the_passes_follow_one_party_s_moments(in_python, monkeypatch):
    """Any minute of the day is some party's moment, and each party has about two."""

    class Restless(survsim.Rule):
        def step(self, state, reading, dice):
            dice.wait(60 * (700 + dice.roll("d40")))
            dice.add("water", -1)
            return state

        changes = ("water",)

    passes, play = [], clocks.Clocks._play_moment
    monkeypatch.setattr(clocks.Clocks, "_play_moment", lambda *arguments: passes.append(1) or play(*arguments))
    rules = [Restless()] if in_python else {"house": {"every": "(700 + d40) minutes", "do": "water -= 1 pint"}}
    result = survsim.simulate(
        survsim.Scenario(duration="20 days", rules=rules, water={"carried": "99 pints", "ration": "none"}), 900, rng=1
    )
    assert len(passes) < 20 * 4
    assert 99 - result.stores().left.iloc[-1] == pytest.approx(39, abs=1.1)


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
    assert re.search(r"Thirst: \d+ against 10 \(d20\), (passes|fails)", story)
    assert re.search(r"Nonlethal.*\(d6\).*HP.*now \d+", story)


def test_an_audit_counts_each_roll():
    scenario = house(start={"a": 0}, roll="d20 >= 30", failure="a += 1d6", do="die if a > 100")
    plan = Plan(scenario.journey, Tables(), logged=True)
    walk_logged(plan, scores := Scores(plan), 0, 50)
    assert scores.rolls == {"house": 50 * 10 * 2}


def test_a_counter_may_double_while_that_matters():
    rule = {"start": {"germs": 1}, "roll": "d2 >= 2", "success": "germs = 1"}
    rule["failure"] = "germs += germs; hp -= 30 if germs > 20"
    assert alive(survsim.solve(house("30 days", {"name": "A", "hp": 1000}, **rule))) == pytest.approx(1)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ("a += a + 1d2", "limit of 10¹⁸"),
        ("a = a * a + 1d2", "limit of 10¹⁸"),
        ("a += 1d2; a += 1 / (a - 30)", "divides by zero"),
        ("a += 1d2; a += water_left / 1 pint", "endless amount"),
        ("a += (a)d2", "number of dice"),
    ],
)
def test_a_fault_in_play_names_the_rule(action, message):
    scenario = house(start={"a": 1}, every="1 hour", do=action, ends={"dead": "a = 7"})
    with pytest.raises(survsim.RuleError, match=f"house.*{message}"):
        survsim.simulate(scenario, 100, rng=1)


def test_what_is_not_asked_cannot_fail():
    scenario = house("1 day", start={"a": "d2 - 1"}, do="die if a > 0 and 2 / a > 1")
    assert alive(survsim.solve(scenario)) == pytest.approx(0.5)


@pytest.mark.parametrize("who", ["each", "party"])
@pytest.mark.parametrize(
    "keys",
    [
        {"when": "torches > 0", "onset": "lit += 1", "do": "torches -= 1; dark += 1"},
        {"parts": {part: {"do": "lit += 1 if torches > 0; torches -= 1; dark += 1"} for part in "ab"}},
    ],
)
def test_the_last_torch_is_lit_once(keys, who):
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
        ({"parts": {"spring": {"do": "fill water"}, "leak": {"do": "water -= 3 pints"}}}, 10),
        ({"parts": {"leak": {"do": "water -= 3 pints"}, "spring": {"do": "fill water"}}}, 16),
    ],
)
@pytest.mark.parametrize("ask", [survsim.solve, partial(survsim.simulate, parties=10)])
def test_a_store_is_filled_and_drawn_on_in_order(keys, left, ask):
    scenario = house("1 day", {"name": "A", "count": 2}, **keys).set(
        {"water.carried": "16 pints", "water.ration": "1 pint"}
    )
    assert ask(scenario).stores().iloc[-1]["left"] == left


@pytest.mark.parametrize("action", ["hp -= (d6 > 4)", "hp -= 2 in 6", "lose (d6 > 4) hp"])
def test_a_rolled_condition_can_be_taken_away(action):
    assert alive(survsim.solve(house("1 day", {"name": "A", "hp": 1}, do=action))) == pytest.approx(2 / 3)


@pytest.mark.parametrize("track", ["halted", "animals_lost"])
def test_a_party_rule_sees_its_own_changes_to_a_built_in_track(track):
    scenario = house("3 days", who="party", do=f"{track} += 1; everyone: die if {track} > 1")
    assert survsim.solve(scenario).survival(at=["1 day", "2 days"]).alive.tolist() == [1, 0]


def test_dice_may_be_added_to_a_store_that_never_runs_out():
    scenario = house("1 day", do="die if d6 + water_left / need > 9 and d4 = 1")
    assert alive(survsim.solve(scenario)) == pytest.approx(0.75)


def test_the_cause_of_death_is_the_part_that_killed():
    parts = {"pit": {"when": "today = 2", "onset": "die"}, "rain": {"when": "today = 2", "onset": "fatigue += 1"}}
    assert survsim.solve(house("3 days", parts=parts)).curves.causes() == {"pit": 1}


@pytest.mark.parametrize(("receiver", "times"), [("someone", 1), ("everyone", 3)])
def test_a_receiver_changes_what_is_the_partys_once(receiver, times):
    rule = {"who": "party", "stores": ["coins"], "do": f"{receiver}: coins -= 1; {receiver}: lose 1 hour"}
    trip = survsim.Scenario(
        distance="30 miles", pace="20 miles", stores={"coins": 9}, party={"count": 3}, rules={"r": rule}
    )
    for result in survsim.solve(trip), survsim.simulate(trip, 100, 1):
        assert result.stores().left.iloc[-1] == pytest.approx(9 - times)
        assert result.summary()["days"] == pytest.approx((36 + times) / 24)


def test_parts_hear_an_event_in_the_order_of_the_file_whatever_counters_it_may_set():
    first = {"parts": {"a": {"event": "raid", "do": "hp += 1"}, "b": {"event": "raid", "stages": ["dead of frost"]}}}
    rules = {"first": first, "second": {"event": "raid", "do": "die of wounds"}}
    raided = survsim.Scenario(duration="1 day", rules=rules, events={"kind": "raid", "at": "1 hour"})
    assert survsim.solve(raided).causes().to_dict() == {"frost": 1}
