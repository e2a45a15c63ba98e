"""Every table of a result."""

import json

import numpy as np
import pytest
from engine.toys import Coin, Gauge, at, trip
from pytest import approx
from scipy import stats

import survsim

# Each dies on a coin at days 1, 2 and 3. Ann faints at hour 12, and Bob is struck at hour 60 if he lives.
SCENARIO = trip(
    rules=[Gauge, Coin],
    duration="3 days",
    party=[{"name": "Ann"}, {"name": "Bob"}],
    events=[{"kind": "faint", "at": "12 hours", "who": "Ann"}, {"kind": "strike", "at": "60 hours", "who": "Bob"}],
)


@pytest.fixture(scope="module")
def exact():
    return survsim.solve(SCENARIO)


def test_survival(exact):
    table = exact.survival()
    assert list(table) == ["day", "alive", "low", "high", "standing", "all_alive", "any_alive"]
    assert at(table, "day") == [0, 0.5, 1, 2, 2.5, 3]
    assert at(table, "alive") == at(table, "low") == at(table, "high") == [1, 1, 1 / 2, 1 / 4, 1 / 8, 1 / 16]
    assert at(table, "standing") == [1, 1 / 2, 1 / 4, 1 / 8, 0, 0]
    assert at(table, "all_alive") == [1, 1, 1 / 4, 1 / 16, 0, 0]
    assert at(table, "any_alive") == [1, 1, 3 / 4, 7 / 16, 1 / 4, 1 / 8]


def test_summary_and_causes(exact):
    summary = exact.summary()
    assert summary[["any_death", "wipe_out", "median_day", "p75_day", "p90_day"]].tolist() == [1, 7 / 8, 1, 2, 3]
    assert summary["expected_days_alive"] == 1 + 1 / 2 + 1 / 8 + 1 / 16
    assert exact.causes().to_dict() == {"heads": 13 / 16, "struck": 1 / 8}


def test_a_median_that_is_not_reached_says_so():
    summary = survsim.solve(trip(duration="3 days")).summary()
    assert summary[["median_day", "expected_days_alive"]].tolist() == ["not reached", 3]


def test_ladder_stages_and_characters(exact):
    assert exact.ladder(at="1 day").iloc[0].to_dict() == {
        "day": 1,
        "fine": 0.25,
        "impaired": 0,
        "down": 0.25,
        "dead": 0.5,
    }
    assert exact.stages(at="2 days").set_index("stage")["share"].to_dict() == {
        "fine": 1 / 8,
        "fainted": 1 / 8,
        "dead": 3 / 4,
    }
    assert exact.characters(at="60 hours").to_numpy().tolist() == [[2.5, "Ann", 1 / 4, 0], [2.5, "Bob", 0, 0]]


def test_arrival_and_counts(exact):
    assert at(exact.arrival(at=["2 days", "3 days"]), "arrived") == [0, 1 / 8]
    assert exact.counts()["moderate"] == 2 * (1 + 1 / 2 + 1 / 4)


def test_to_dict_is_json(exact):
    data = json.loads(json.dumps(exact.to_dict(at="1 day"), allow_nan=False))
    assert (data["method"], data["survival"][0]["alive"], data["rules"]) == ("exact", 0.5, ["gauge", "coin"])


def test_what_cannot_be_asked_is_refused(exact):
    with pytest.raises(survsim.InputError, match="after the journey's end"):
        exact.survival(at="4 days")
    with pytest.raises(survsim.InputError, match="use simulate"):
        exact.rows()


def test_intervals_do_not_collapse_when_nobody_dies():
    end = survsim.simulate(trip(duration="1 day"), 100, rng=1).survival(at="1 day").iloc[0]
    assert 0.9 < end["low"] < end["alive"] == end["high"] == 1


@pytest.mark.parametrize("parties", [500, 17_000])
def test_rows_are_the_same_parties_as_the_curves(parties):
    result = survsim.simulate(survsim.example("crossing"), parties, rng=3)
    rows, end = result.rows(), result.summary()
    assert rows["event"].mean() == approx(1 - end["alive"])
    assert rows["duration"].mean() == approx(end["expected_days_alive"])
    assert rows.groupby("party")["event"].all().mean() == approx(end["wipe_out"])


def test_rows_give_causes_and_end_at_arrival():
    result = survsim.simulate(SCENARIO.set({"distance": "11 miles", "pace": "4 miles a day"}), 2000, rng=1)
    rows = result.rows()
    assert (rows["cause"].value_counts() / len(rows)).to_dict() == approx(result.causes().to_dict())
    assert set(rows[rows["cause"] == "struck"]["name"]) == {"Bob"}
    assert set(rows[~rows["event"]]["duration"]) == {3}  # Ann alone is left, and cannot walk
    rows = survsim.simulate(trip(distance="11 miles", pace="4 miles a day"), 3, rng=1).rows()
    assert at(rows, "duration") == [2.75] * 3


def test_rows_give_kaplan_meier_the_same_curve():
    result = survsim.simulate(survsim.example("crossing"), 2000, rng=5)
    rows, curve = result.rows(), result.survival()
    fitted = stats.ecdf(stats.CensoredData.right_censored(rows["duration"], ~rows["event"])).sf
    assert curve["alive"].iloc[-1] < 0.9
    np.testing.assert_allclose(fitted.evaluate(curve["day"]), curve["alive"], atol=1e-12)
