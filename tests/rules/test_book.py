"""The book rules, each against values worked out by hand."""

import math
from itertools import product

import pytest
from scipy.stats import binom

import survsim
from survsim.rules import catalog

BOOK = ("srd-2014", "srd-2024", "pathfinder-1e", "pathfinder-2e", "savage-worlds")
pytestmark = pytest.mark.filterwarnings("ignore:Not used")


def trip(rules, water="full", food="full", days=14, temperature="70 F", **sheet):
    stores = {"water": {"ration": water}, "food": {"ration": food}}
    party = [{"name": "A", **sheet}]
    return survsim.Scenario(
        rules=rules, duration=f"{days} days", party=party, conditions={"temperature": temperature}, **stores
    )


def at(scenario, *hours, column="alive"):
    return list(survsim.solve(scenario).survival(at=[f"{hour} hours" for hour in hours])[column])


@pytest.mark.parametrize(
    ("scenario", "hour"),
    [
        (("srd-2014", "none"), 96),  # 1, 3, 5, 7
        (("srd-2014", "7 pints", "full", 14, "90 F"), 96),
        (("srd-2014", "full", "none"), 9 * 24),
        (("srd-2014", "full", "half"), 12 * 24),
        (("srd-2024", "none", "none"), 120),
        (("srd-2024", "full", "none"), 240),
        (("pathfinder-2e", "full", "none", 30), 21 * 24),
    ],
)
def test_deaths_that_need_no_roll(scenario, hour):
    assert at(trip(*scenario), hour - 1, hour) == [1, 0]


def test_srd_2014_heeds_constitution_rest_and_starting_levels():
    assert at(trip("srd-2014", food="none", con=3), 167, 168) == [1, 0]
    assert at(trip("srd-2014", food="none", con=14), 263, 264) == [1, 0]
    assert at(trip("srd-2014", ["none", "full"]), 336) == [1]
    assert at(trip("srd-2014", ["none", "full"], exhaustion=2), 71, 72, column="standing") == [1, 0]  # 4, 3, 5
    assert at(trip("srd-2014", food=["none", "none", "none", "full"]), 336) == [1]


def test_srd_2014_has_its_dc_as_a_knob():
    assert at(trip("srd-2014", "half").set({"rules.srd-2014.dc": 11}), 96) == pytest.approx([1 - 0.5**2 * 0.75**2])


def test_srd_2024_saves_worsen_by_two_a_level():
    assert at(trip("srd-2024", "half", "half"), 336) == [1]
    assert at(trip("srd-2024", food="0.25 lb"), 144) == pytest.approx([1 - 0.45 * 0.55 * 0.65 * 0.75 * 0.85 * 0.95])


def test_pathfinder_1e_against_a_plain_recursion():
    damage, expected = {0: 1.0}, {}
    for check in range(20):  # the first is at hour 24 + 12 + 1
        fail, after = min(1, (8 + check) / 20), {}
        for (taken, chance), roll in product(damage.items(), range(7)):
            after[taken + roll] = after.get(taken + roll, 0) + chance * (fail / 6 if roll else 1 - fail)
        damage = after
        expected[37 + check] = [sum(p for taken, p in damage.items() if taken < limit) for limit in (9, 8 + 8 + 12)]
    scenario, hours = trip("pathfinder-1e", "half", days=3, con=12, hp=8), (38, 44, 50, 56)
    assert at(scenario, *hours, column="standing") == pytest.approx([expected[hour][0] for hour in hours])
    assert at(scenario, *hours) == pytest.approx([expected[hour][1] for hour in hours])


def test_pathfinder_1e_hunger_checks_daily_after_three_days():
    assert at(trip("pathfinder-1e", food="none", days=4, hp=1), 95, 96, column="standing") == pytest.approx(
        [1, 1 - 0.45 * 5 / 6]
    )


def test_pathfinder_2e_thirst():
    scenario = trip("pathfinder-2e", "none", days=4, con=12, hp=8)
    assert at(scenario, 49, 50, 56) == pytest.approx([1, 15 / 16, 0])
    assert at(scenario.set({"water.ration": "half", "rules.pathfinder-2e.half_will_do": True}), 96) == [1]


def test_savage_worlds():
    # A d6 and the Wild Die need 4, 5 and 6 on half water; on none, 6, 7 and 8.
    half, none = (1 / 2 * 2 / 3 * 5 / 6) ** 2, (5 / 6 * 5 / 6 * 31 / 36) ** 2
    assert at(trip("savage-worlds", "half", days=2), 41, 42, column="standing") == pytest.approx([1, 1 - half])
    assert at(trip("savage-worlds", "none", days=2), 43, 44) == pytest.approx([1, 1 - none / 36])
    extra = trip("savage-worlds", "half", days=2, vigor="d8", wild_card=False, fatigue=2)
    assert at(extra, 30, column="standing") == pytest.approx([3 / 8])


def test_savage_worlds_lifts_a_level_each_hour_on_a_full_ration():
    spent = trip("savage-worlds", days=1, fatigue=3)
    assert list(survsim.solve(spent).ladder(at=["59 minutes", "1 hour", "3 hours"]).fine) == [0, 0, 1]
    assert at(spent, 0, 1, column="standing") == [0, 1]


def test_savage_worlds_shares_fatigue_with_deadlands():
    # On strict rations Deadlands alone stops at Exhausted, and Savage Worlds alone has rolled only twice by hour 36.
    alone = [at(trip(rules, "2 pints", days=2), 36, column="standing")[0] for rules in ("deadlands", "savage-worlds")]
    both = at(trip("deadlands+savage-worlds", "2 pints", days=2), 36, column="standing")
    assert alone == [1, 1]
    assert both == pytest.approx([1 - (1 / 2 * 2 / 3 * 5 / 6) ** 2])


@pytest.mark.parametrize("name", BOOK)
def test_simulate_agrees_with_solve(name):
    scenario, parties = trip(name, ["none", "half", "none", "full"], "half", days=6, hp=6), 20_000
    exact, sampled = survsim.solve(scenario), survsim.simulate(scenario, parties, rng=1)
    for column in ("alive", "standing"):
        low, high = binom.interval(1 - 1e-4, parties, min(1, exact.survival()[column].iloc[-1]))  # 1 in 1,000 in all
        assert math.floor(low) - 1e-6 <= sampled.survival()[column].iloc[-1] * parties <= high + 1e-6


@pytest.mark.parametrize("name", BOOK)
def test_each_is_credited_and_its_knobs_round_trip(name):
    rule, scenario = catalog.ruleset(name), trip(name)
    assert rule.notice and rule.readings and rule.book.file.credit in catalog.describe(name)
    assert "[knobs]" in catalog.text(name)
    knobs = catalog.knobs(rule)
    assert catalog.knobs(scenario.set({key: value for key, value, _ in knobs}).rules[name]) == knobs
    assert catalog.text("deadlands") is None


@pytest.mark.parametrize("name", BOOK)
def test_a_notice_claims_no_permission_and_is_the_only_mention_of_wizards(name):
    notice = catalog.ruleset(name).notice
    assert catalog.text(name).count("Wizards") == notice.count("Wizards") == name.startswith("srd")
    assert "permission" not in notice and "Community Use" not in notice
    if not name.startswith("srd"):
        assert all(words in notice for words in ("our own words", "trademark of", "not affiliated with or endorsed"))
