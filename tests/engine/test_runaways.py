"""A rule that would pass a limit is refused after little work. Work is counted, never timed."""

from typing import NamedTuple

import pytest

import survsim
from survsim.engine import acts, machines, pace, scout, steps
from survsim.rule.written.ruleset import WrittenRule


@pytest.fixture
def replays(monkeypatch):
    made, replay, play_once = [], acts.replay, acts.play_once
    monkeypatch.setattr(acts, "play_once", lambda *arguments: made.append(1) or play_once(*arguments))

    def counted(*arguments):
        for fall in replay(*arguments):
            made.append(1)
            yield fall

    monkeypatch.setattr(acts, "replay", counted)
    return made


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


@pytest.mark.parametrize(("rule", "most"), [(Wanders(), 90_000), (Hoards(), 40_000), (Lurches(), 150_000)])
def test_values_that_spread_are_found_by_scouts(rule, most, replays):
    scenario = survsim.Scenario(duration="30 days", rules=[rule], party={"name": "A", "count": 4})
    with pytest.raises(survsim.RuleError, match=rf"{rule.label}.*20,000 states"):
        survsim.simulate(scenario, rng=1)
    assert len(replays) < most


@pytest.mark.parametrize("ask", ["simulate", "lasts"])
def test_scouts_are_not_trapped_where_many_rolls_change_nothing(ask, replays):
    question = Lurches() if ask == "lasts" else survsim.Scenario(duration="1 year", rules=[Lurches()])
    with pytest.raises(survsim.RuleError, match="20,000 states"):
        getattr(survsim, ask)(question)
    assert len(replays) < 120_000


def test_more_scouts_are_sent_where_large_dice_spread_on_a_short_journey(replays):
    class Leaps(Wanders):
        def step(self, state, reading, dice):
            return self.State(tuple(place + dice.roll("d12") for place in state.places))

    with pytest.raises(survsim.RuleError, match="20,000 states"):
        survsim.simulate(survsim.Scenario(duration="10 days", rules=[Leaps(every="1 day")]), 2000)
    assert len(replays) < 100_000


def test_scouts_change_no_result(monkeypatch):
    class Falls(Wanders):
        def step(self, state, reading, dice):
            return survsim.Dead("the edge") if self.edge in state.places else super().step(state, reading, dice)

    scenario = survsim.Scenario(duration="3 days", rules=[Falls(edge=8)])
    results = []
    for many in (50, 10**9):
        monkeypatch.setattr(steps, "MANY_STATES", many)
        results.append(survsim.simulate(scenario, 2000, rng=1).to_dict())
    assert results[0] == results[1]


def test_too_fast_a_pace_is_refused_early(monkeypatch):
    runs, run = [], machines.Machines.run
    monkeypatch.setattr(machines.Machines, "run", lambda *arguments: runs.append(1) or run(*arguments))
    rule = {"every": "5 seconds", "roll": "d100 >= 2", "failure": "water -= 1 pint"}
    with pytest.raises(survsim.RuleError, match=r"leak.*300,000 turns"):
        survsim.simulate(survsim.Scenario(duration="30 days", rules={"leak": rule}), 5000)
    assert len(runs) < 21_000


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


def test_an_act_is_replayed_for_each_clock_only_if_it_looks(replays):
    def alive(rule):
        return survsim.solve(survsim.Scenario(duration="2 days", rules=[rule])).survival().alive.iloc[-1]

    assert alive(Fuse(looks=False)) == pytest.approx(0.5**9)
    assert len(replays) == 4  # wake, reset, and a step's two ways
    assert alive(Fuse()) == pytest.approx(0.5**4)  # hours 15, 20, 40 and 45


def test_a_short_way_at_a_fast_pace_plays_however_long_it_might_take(monkeypatch):
    monkeypatch.setattr(scout, "MAX_FAST_TURNS", 200)
    rule = {"every": "1 minute", "roll": "d100 >= 2", "failure": "water -= 1 pint"}
    scenario = survsim.Scenario(distance="12 miles", pace="24 miles a day", duration="1 year", rules={"leak": rule})
    assert scenario.journey.end // 60 > pace.MAX_TURNS
    assert survsim.solve(scenario).survival().day.iloc[-1] == 0.5


def test_a_crowd_may_keep_a_fast_pace_for_longer_than_one_party_does(monkeypatch):
    monkeypatch.setattr(scout, "MAX_FAST_TURNS", 200)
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
    ("keys", "most"),
    [
        ({"do": "a += d100; b += d100", "ends": {"dead": "a + b >= 1000"}}, 0),
        ({"do": "a += d6; b += d20", "ends": {"dead": "a >= 90 and b >= 200"}}, 5000),
        ({"do": "a += 1; b -= d100", "ends": {"dead": "a * b = 7"}}, 80_000),
    ],
)
def test_lasts_refuses_a_vast_rule_file_early(keys, most, replays):
    with pytest.raises(survsim.RuleError, match=r"drift.*grows without bound"):
        survsim.lasts(drifting(**keys))
    assert len(replays) <= most


def test_lasts_answers_where_a_vast_tail_is_all_but_never_reached():
    rule = drifting(roll="d100 >= 2", success="die", failure="a += d20; b += d20 if a > 999; a = 0 if b = 5")
    assert survsim.lasts(rule).mean == pytest.approx(100 / 99)


def test_lasts_does_not_count_a_track_as_a_state():
    rule = {
        "start": {"a": 0},
        "do": "a += 1; fatigue += 1 if a >= 5; a = 0 if a >= 5",
        "ends": {"x": "fatigue >= 4100"},
    }
    assert survsim.lasts(WrittenRule.of("slow", rule)).mean == 20_500
