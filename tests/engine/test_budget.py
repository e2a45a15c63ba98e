"""What is too large is stopped by one count of its work and memory. Nothing here is timed."""

from typing import NamedTuple

import pytest

import survsim
from survsim.engine.core import budget
from survsim.engine.tables import replay
from survsim.rule.written.ruleset import WrittenRule


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(budget, "WORK", budget.WORK // 50)


class Wanders(survsim.Rule):
    every: survsim.Duration = "1 hour"
    edge: int = 1000

    class State(NamedTuple):
        places: tuple[int, ...] = (0, 0, 0)

    def step(self, state, reading, dice):
        axis, up = divmod(dice.roll("d6") - 1, 2)
        places = list(state.places)
        places[axis] = min(self.edge, max(0, places[axis] + 2 * up - 1))
        return self.State(tuple(places))


class Hoards(survsim.Rule):
    every: survsim.Duration = "1 hour"
    changes = ("a", "b", "c")

    def step(self, state, reading, dice):
        dice.add("abc"[dice.roll("d3") - 1], dice.roll("d2"))
        return state


class Lurches(Wanders):
    def step(self, state, reading, dice):
        return self.State(tuple(max(0, place + dice.roll("d20") - 10) for place in state.places[:2]))


@pytest.mark.parametrize("rule", [Wanders(), Hoards(), Lurches()])
@pytest.mark.parametrize("ask", ["simulate", "solve", "story", "lasts"])
def test_values_that_spread_without_end_are_stopped(rule, ask, small_budget):
    question = rule if ask == "lasts" else survsim.Scenario(duration="1 year", rules=[rule])
    with pytest.raises(survsim.RuleError, match=rf"{rule.label}.*grows without bound"):
        getattr(survsim, ask)(question)


def test_memory_is_counted_too(monkeypatch):
    monkeypatch.setattr(budget, "MEMORY", 2_000_000)
    with pytest.raises(survsim.RuleError, match="grows without bound"):
        survsim.simulate(survsim.Scenario(duration="2 days", rules=[Wanders()]), 1000, rng=1)


def test_a_rule_that_acts_too_often_is_stopped(small_budget):
    rule = {"every": "5 seconds", "roll": "d100 >= 2", "failure": "water -= 1 pint"}
    with pytest.raises(survsim.RuleError, match=r"leak.*acts too often"):
        survsim.simulate(survsim.Scenario(duration="30 days", rules={"leak": rule}), 5000)


def test_ordinary_days_cost_nothing_however_many(monkeypatch):
    monkeypatch.setattr(budget, "WORK", 0)
    scenario = survsim.Scenario(duration="20 days", rules={"drip": {"every": "10 minutes", "do": "die if d10000 = 1"}})
    assert 0.7 < survsim.simulate(scenario, 5000, rng=1).survival().alive.iloc[-1] < 0.8


def test_a_short_burst_at_that_pace_plays():
    rule = {"when": "rolls < 600 and fatigue = 0", "every": "6 seconds", "roll": "d100 >= 2"}
    rule |= {"failure": "water -= 1 pint", "do": "fatigue += 1 if rolls = 598"}
    scenario = survsim.Scenario(
        duration="30 days", rules={"leak": rule}, water={"carried": "100 pints", "ration": "none"}
    )
    assert survsim.solve(scenario).stores().iloc[-1]["left"] == pytest.approx(100 - 5.99)


class Fuse(survsim.Rule):
    """Each 5 hours it may go off, if the 24-hour clock has under 10 hours left."""

    every: survsim.Duration = "5 hours"
    looks: bool = True
    clocks = ("step", "reset")

    def wake(self, state, reading, dice):
        return self.reset(state, reading, dice)

    def reset(self, state, reading, dice):
        dice.wait("24 hours", "reset")
        return state

    def step(self, state, reading, dice):
        is_late = not self.looks or dice.left("reset") < 10 * 3600
        return survsim.Dead("fuse") if is_late and dice.chance(0.5) else state


def test_an_act_is_replayed_for_each_clock_only_if_it_looks(monkeypatch):
    replays, every_way = [], replay.replay
    monkeypatch.setattr(
        replay, "replay", lambda *arguments: [replays.append(1) or one for one in every_way(*arguments)]
    )

    def alive(rule):
        return survsim.solve(survsim.Scenario(duration="2 days", rules=[rule])).survival().alive.iloc[-1]

    assert alive(Fuse(looks=False)) == pytest.approx(0.5**9)
    assert len(replays) == 4  # wake, reset, and a step's two ways
    assert alive(Fuse()) == pytest.approx(0.5**4)  # hours 15, 20, 40 and 45


def test_a_short_way_at_a_fast_pace_plays_however_long_it_might_take():
    rule = {"every": "1 minute", "roll": "d100 >= 2", "failure": "water -= 1 pint"}
    scenario = survsim.Scenario(distance="12 miles", pace="24 miles a day", duration="1 year", rules={"leak": rule})
    assert survsim.solve(scenario).survival().day.iloc[-1] == 0.5


def test_a_crowd_may_keep_a_fast_pace_for_longer_than_one_party_does():
    rule = {
        "event": "bite",
        "after": "1d10 * 10 minutes",
        "every": "6 seconds",
        "do": "water -= 1 pint; die if rolls = 99",
    }
    scenario = survsim.Scenario(duration="30 days", rules={"venom": rule}, events=[{"kind": "bite", "at": "0 days"}])
    assert survsim.simulate(scenario, 200, rng=1).survival().alive.iloc[-1] == 0


def drifting(**keys):
    return WrittenRule.of("drift", {"start": {"a": 0, "b": 0}, "every": "1 hour"} | keys)


@pytest.mark.parametrize(
    "keys",
    [
        {"do": "a += d100; b += d100", "ends": {"dead": "a + b >= 1000"}},
        {"do": "a += 1; b -= d100", "ends": {"dead": "a * b = 7"}},
        {"do": "a = a + 1; b = 1", "ends": {"dead": "a * b = 999983"}},
    ],
)
def test_lasts_stops_on_a_vast_rule_file(keys, small_budget):
    with pytest.raises(survsim.RuleError, match=r"drift.*grows without bound"):
        survsim.lasts(drifting(**keys))


def test_lasts_answers_where_a_vast_tail_is_all_but_never_reached():
    rule = drifting(roll="d100 >= 2", success="die", failure="a += d20; b += d20 if a > 999; a = 0 if b = 5")
    assert survsim.lasts(rule).mean == pytest.approx(100 / 99)
