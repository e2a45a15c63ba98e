"""Outcomes, endings and counts: reported, and usable as the measure. Each value here is worked out by hand."""

import pytest
from scipy.stats import binom

import survsim
from survsim import InputError
from survsim.api.plot import chart

PARTIES = 20_000
# Each of three days: a d4 kills on 1 and wins a coin on 4. The party is there with two coins.
ROAD = {
    "who": "party",
    "start": {"coins": 0, "last": 0, "never": 0},
    "roll": "d4",
    "on": {1: {"name": "Pit", "do": "everyone: die of falling"}, 4: "coins += 1"},
    "do": "last = result; never += 1 if result > knack",
    "knobs": {"knack": 9},
    "ends": {"arrived": "coins >= 2"},
}
ARRIVED, WIPED = 1 / 16 + 2 / 32, 1 / 4 + 3 / 16 + (1 / 4 + 1 / 4) / 4
FALL = {"roll": "d6 >= dc", "knobs": {"dc": 3}, "start": {"slips": 0}, "failure": "slips += 1"}


def road(**keys):
    return survsim.Scenario(duration="3 days", rules={"road": ROAD}, party={"name": "A", "count": 2}, **keys)


def falls():
    return survsim.Scenario(duration="10 days", rules={"fall": FALL})


def test_outcomes_and_endings():
    result = survsim.solve(road())
    outcomes = {"arrived": ARRIVED, "turned back": 0, "still out": 1 - ARRIVED - WIPED, "wiped out": WIPED}
    assert result.outcomes().to_dict() == pytest.approx(outcomes)
    assert result.endings().to_dict() == pytest.approx({"arrived": ARRIVED, "dead of falling": WIPED})


def test_a_counter_that_is_set_or_stays_at_0_is_reported():
    counts = survsim.solve(road().set({"duration": "1 day"})).counts().to_dict()
    assert counts == pytest.approx({"coins": 1 / 4, "last": (2 + 3 + 4) / 4, "never": 0, "Pit": 1 / 4})


@pytest.mark.parametrize("run", [survsim.solve, lambda scenario: survsim.simulate(scenario, PARTIES, rng=1)])
def test_a_count_has_a_spread(run):
    spread, right = run(falls()).spreads().loc["slips"], binom(10, 1 / 3)
    assert list(spread[["p10", "median", "p90"]]) == list(right.ppf([0.1, 0.5, 0.9]))
    assert spread["sd"] == pytest.approx(right.std(), abs=0.04)  # over five standard errors


@pytest.mark.parametrize("of", ["arrived", "wiped out", "dead of falling", "Pit", "coins", "still out"])
def test_a_simulated_difference_holds_the_exact_one(of):
    pair = {"Short": road(), "Long": road().set({"duration": "4 days"})}
    exact = survsim.compare(pair, of=of, method="exact").table().iloc[1]
    sampled = survsim.compare(pair, of=of, method="simulate", parties=PARTIES, rng=1).table().iloc[1]
    margin = (sampled["difference_high"] - sampled["difference_low"]) / 2
    assert 0 < margin < 0.01 < abs(exact["difference"])
    assert sampled["difference"] == pytest.approx(exact["difference"], abs=2.5 * margin)  # once in a million


def test_tuning_to_at_most_so_many():
    tuning = survsim.tune(falls(), "rules.fall.dc", (1, 6), "at most 5", "slips")
    assert (tuning.value, tuning.achieved) == (4, pytest.approx(5))
    assert "slips to at most 5" in tuning.sentence


def test_a_bare_target_for_deaths_is_a_most():
    assert survsim.tune(road(), "duration", ("1 day", "5 days"), 0.5, "wiped out").value == "2 days"


def test_a_sweep_and_a_sensitivity_by_a_count():
    assert list(survsim.sweep(falls(), {"rules.fall.dc": "1..3"}, "slips")["slips"]) == pytest.approx(
        [0, 10 / 6, 20 / 6]
    )
    assert survsim.sensitivity(falls(), ["rules.fall.dc"], "slips")["higher_effect"][0] == pytest.approx(10 / 6)


def test_a_count_of_a_rule_in_python_is_found():
    ranked = survsim.sensitivity(survsim.example("deadlands"), ["duration"], "pints foraged", parties=2000, rng=1)
    assert ranked["higher_effect"][0] > 0


def test_a_journey_with_nowhere_to_arrive_says_so():
    with pytest.raises(InputError, match="nowhere to arrive"):
        survsim.tune(falls(), "rules.fall.dc", (1, 6), of="arrived")


def test_a_rule_with_no_journey_is_swept_and_tuned(tmp_path):
    (rule := tmp_path / "fuse.toml").write_text('knobs = { sides = 4 }\nroll = "d(sides) > 1"\nfailure = "end burnt"')
    assert list(survsim.sweep(rule, {"sides": "2..4"})["mean"]) == pytest.approx([2, 3, 4])
    assert survsim.tune(rule, "sides", (2, 20), 0.8, "lasts 3").value == 10  # 0.9 squared
    assert survsim.lasts(rule).lasts_with("50%") == 3  # 0.75 squared, and not cubed


def test_the_pool_that_lasts():
    (pool,) = survsim.dice_that_last(3, "90%", remove_on=6, die="d6")
    assert pool.name == "2d6"  # 1 - (11 / 36) squared is 0.907


@pytest.mark.parametrize(
    ("roll", "figure", "right"),
    [("2d20kh1 + con_bonus >= 17", "chance", 0.51), ("6d6>=6", "mean", 1), ("lowest of 2d2", "mean", 1.25)],
)
def test_the_odds_of_a_roll(roll, figure, right):
    assert getattr(survsim.odds(roll, {"con": 14}), figure) == pytest.approx(right)


def test_a_move_is_played_by_whoever_is_asked():
    rule = {
        "who": "party",
        "do": ["everyone: roll leap", {"roll": "d2", "on": {1: "someone: roll leap"}}],
        "moves": {"leap": {"name": "Leap", "roll": "d2 >= 2", "failure": "die"}},
    }
    result = survsim.solve(survsim.Scenario(duration="1 day", rules={"gap": rule}))
    assert (result.summary()["alive"], result.counts()["Leap"]) == pytest.approx((3 / 8, 1 + 1 / 4))


def test_a_move_that_asks_for_itself_is_refused():
    with pytest.raises(InputError, match="asks for itself"):
        survsim.Scenario(duration="1 day", rules={"loop": {"do": "roll again", "moves": {"again": "roll again"}}})


def test_time_that_a_row_costs_everyone_is_lost_once():
    bog = {"who": "party", "after": "1 hour", "do": {"who": "everyone", "do": "lose 1 day; hp -= 1"}}
    trip = survsim.Scenario(distance="10 miles", pace="10 miles a day", rules={"bog": bog}, party={"count": 3})
    assert survsim.solve(trip).summary()["days"] == 2


@pytest.mark.parametrize("kind", ["outcomes", "endings", "counts"])
def test_each_is_charted(kind):
    text = chart(survsim.solve(road()), kind).alt
    assert {"outcomes": "still out: 31.2%", "endings": "dead of falling: 56.2%", "counts": "Pit: 0.562"}[kind] in text
