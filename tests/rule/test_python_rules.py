"""Rules written in Python: sound ones run, and faulty ones stop with a message that names the rule and the cause."""

import dataclasses
import datetime
import functools
import itertools
import logging
import math
import os
import random
import secrets
import time
from enum import Enum
from fractions import Fraction
from random import random as uniform
from types import SimpleNamespace
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd
import pytest
import scipy.stats

import survsim
from survsim import Dead, Duration, RuleError, Scenario
from survsim.engine.core import budget
from survsim.engine.exact.forward import solve_tally
from survsim.engine.tables.cache import Tables
from survsim.rule.guard import guarded
from survsim.rules import catalog


class Parched(survsim.Rule):
    """Each dry half day, save or sink one level. Level 4 is death."""

    dc: int = 12
    every: Duration = "12 hours"

    class State(NamedTuple):
        level: int = 0

    def sense(self, who, day):
        return None if day.water else who.con_bonus

    def step(self, state, bonus, dice):
        if dice.check("d20", plus=bonus - state.level, target=self.dc):
            return state
        return Dead("thirst") if state.level == 3 else state._replace(level=state.level + 1)


def parched_alive(dc, bonus=0, rolls=8):
    levels = [1, 0, 0, 0, 0]
    for _ in range(rolls):
        sinking = [levels[level] * (dc - 1 - bonus + level) / 20 for level in range(4)]
        levels = [had - left + came for had, left, came in zip(levels, [*sinking, 0], [0, *sinking], strict=True)]
    return 1 - levels[4]


def dry(rule, **keys):
    return Scenario({"duration": "4 days", "rules": [rule], "water": {"ration": "none"}} | keys)


def alive(scenario):
    return survsim.solve(scenario).summary()["alive"]


def test_a_rule_is_passed_in_as_a_class_or_with_knobs():
    assert alive(dry("deadlands").with_rules(Parched)) == pytest.approx(parched_alive(12))
    assert alive(dry(Parched(dc=14), party={"con": 14})) == pytest.approx(parched_alive(14, bonus=2))
    assert alive(dry(Parched).set({"rules.parched.every": "1 day"})) == pytest.approx(parched_alive(12, rolls=4))


def test_a_rule_sleeps_while_it_senses_none():
    assert alive(dry(Parched, water={"carried": "1 gallon"})) == pytest.approx(parched_alive(12, rolls=6))


def test_shipped_rules_are_not_wrapped():
    for name in catalog.names():
        rule = catalog.ruleset(name)
        assert guarded(rule) is rule


def test_a_rule_defined_again_never_reuses_old_rows():
    tables = Tables()
    for dc in (12, 15):

        class Again(Parched):
            def step(self, state, bonus, dice, dc=dc):
                return super().step(state, bonus + 12 - dc, dice)

        scenario = dry(Again)
        result = survsim.Result(scenario, solve_tally(scenario.journey, tables).tally)
        assert result.summary()["alive"] == pytest.approx(parched_alive(dc))


def test_a_global_or_a_method_changed_between_runs_takes_effect(monkeypatch):
    class Reads(Parched):
        def step(self, state, bonus, dice):
            return super().step(state, bonus + SETTINGS["bonus"], dice)

    scenario = dry(Reads)
    assert alive(scenario) == pytest.approx(parched_alive(12))
    monkeypatch.setitem(SETTINGS, "bonus", 3)
    assert alive(scenario) == pytest.approx(parched_alive(9))
    Reads.step = Parched.step
    assert alive(scenario) == pytest.approx(parched_alive(12))


SETTINGS = {"bonus": 0}
GENERATOR, OWN, TICKET = np.random.default_rng(1), random.Random(1), itertools.count()
SEEN, NESTED, ARRAY, BOX = [], {"seen": [set()]}, np.zeros(2), SimpleNamespace(calls=0)
CALLS, FRAME = 0, pd.DataFrame({"calls": [0]})


def rarely():
    return random.random() < 1e-12


def by_local_import():
    from numpy import random

    return random.rand() < 1e-12


def counts_in_a_global():
    global CALLS
    CALLS += 1


def counts_in_a_default(seen=[]):  # noqa: B006
    seen.append(1)


def flips_in_a_closure():
    flag = False

    def flip():
        nonlocal flag
        flag = not flag

    return flip


class Helper:
    def __init__(self):
        self.calls = 0

    def count(self):
        self.calls += 1


class Oracle:
    @staticmethod
    def luck():
        return rarely()


def stepping(extra):
    class Faulty(Parched):
        def step(self, state, bonus, dice):
            return Dead("bad luck") if extra() else super().step(state, bonus, dice)

    return Faulty


FAULTS = {
    "random": (lambda: random.randint(1, 20) == 1, "own randomness"),
    "a helper, rarely": (rarely, "own randomness"),
    "a static method": (lambda: Oracle.luck(), "own randomness"),
    "a cached helper": (functools.cache(rarely), "own randomness"),
    "a partial": (functools.partial(rarely), "own randomness"),
    "an imported name": (lambda: uniform() < 1e-12, "own randomness"),
    "a local import": (by_local_import, "own randomness"),
    "a Random": (lambda: OWN.random() < 1e-12, "own randomness"),
    "numpy's global": (lambda: np.random.random() < 1e-12, "own randomness"),
    "a Generator": (lambda: GENERATOR.random() < 1e-12, "own randomness"),
    "a new Generator": (lambda: np.random.default_rng().random() < 1e-12, "own randomness"),
    "a library": (lambda: scipy.stats.uniform.rvs() < 1e-12, "own randomness"),
    "secrets": (lambda: secrets.randbelow(10**12) == 0, "own randomness"),
    "urandom": (lambda: os.urandom(8) == bytes(8), "own randomness"),
    "time": (lambda: time.time() < 1, "the clock"),
    "datetime": (lambda: datetime.datetime.now().year < 1900, "the clock"),
    "a global": (counts_in_a_global, "`CALLS` in place"),
    "a global list": (lambda: SEEN.append(1), "`SEEN` in place"),
    "a nested set": (lambda: (seen := NESTED["seen"][0]).add(len(seen)), "`NESTED` in place"),
    "an array": (lambda: ARRAY.put(0, ARRAY[0] + 1), "`ARRAY` in place"),
    "a DataFrame": (lambda: FRAME.update(FRAME + 1), "`FRAME` in place"),
    "a namespace": (lambda: setattr(BOX, "calls", BOX.calls + 1), "`BOX.calls` in place"),
    "a default": (counts_in_a_default, "in place"),
    "a closure": (flips_in_a_closure(), "`flag` in place"),
    "an object": (Helper().count, "calls` in place"),
    "an iterator": (lambda: next(TICKET) > 10**9, "`TICKET`, which changes in place"),
}


@pytest.mark.parametrize("run", [survsim.solve, survsim.simulate])
@pytest.mark.parametrize("fault", FAULTS)
def test_hidden_chance_and_memory_are_refused(fault, run):
    extra, cause = FAULTS[fault]
    with pytest.raises(RuleError, match=f'^rule "faulty": .*{cause}'):
        run(dry(stepping(extra)))


class SetsAKnob(Parched):
    def step(self, state, bonus, dice):
        self.dc += 1
        return state


class KeepsAPrivateCount(Parched):
    _calls: int = 0

    def step(self, state, bonus, dice):
        self._calls += 1
        return state


class CountsOnItsClass(Parched):
    calls: ClassVar[int] = 0

    def step(self, state, bonus, dice):
        type(self).calls += 1
        return state


class FillsAKnob(Parched):
    seen: list[int] = []  # noqa: RUF012

    def step(self, state, bonus, dice):
        self.seen.append(bonus)
        return state


class SetsItsState(Parched):
    def step(self, state, bonus, dice):
        state.level += 1
        return state


class ListInState(Parched):
    class State(NamedTuple):
        rolls: list = []  # noqa: RUF012


class OpenState(Parched):
    @dataclasses.dataclass
    class State:
        level: int = 0


class SensesByChance(Parched):
    def sense(self, who, day):
        return who.con_bonus + rarely()


class NeedsByChance(Parched):
    def water_need(self, who, day):
        return 8 + rarely()


class PartsByChance(survsim.Rule):
    def parts(self, setup):
        return [Parched(dc=12 + rarely())]


class RollsForEver(Parched):
    def step(self, state, bonus, dice):
        while dice.roll("d6") < 7:
            pass


class RollsUntilASix(Parched):
    def step(self, state, bonus, dice):
        while dice.roll("d6") != 6:
            pass
        return state


class KeepsADiary(Parched):
    every: Duration = "1 minute"

    class State(NamedTuple):
        diary: tuple = ()

    def step(self, state, bonus, dice):
        return self.State((*state.diary, bonus))


class Squares(Parched):
    every: Duration = "1 hour"

    def step(self, state, bonus, dice):
        return self.State(state.level**2 + 2)


class Spreads(Parched):
    every: Duration = "1 hour"

    def step(self, state, bonus, dice):
        return self.State(state.level * 20 + dice.roll("d20"))


class ReturnsNothing(Parched):
    def step(self, state, bonus, dice):
        dice.roll("d6")


class Misspells(Parched):
    def sense(self, who, day):
        return day.temprature


class ChangesWhatItDidNotList(Parched):
    def step(self, state, bonus, dice):
        dice.add("hp", -1)
        return state


class PicksBadly(Parched):
    def step(self, state, bonus, dice):
        return self.State(dice.pick({0: 0.5, 1: 0.4}))


class Divides(Parched):
    def step(self, state, bonus, dice):
        return self.State(1 // bonus)


BREACHES = {
    SetsAKnob: "change its state or a knob in place",
    KeepsAPrivateCount: "in place",
    CountsOnItsClass: "calls` in place",
    FillsAKnob: "`self.seen` in place",
    SetsItsState: "in place.*_replace",
    ListInState: "holds a list",
    OpenState: "changed in place",
    SensesByChance: "own randomness",
    NeedsByChance: "own randomness",
    PartsByChance: "own randomness",
    RollsForEver: "without end",
    RollsUntilASix: "without end",
    KeepsADiary: "grows without bound",
    Squares: "grows without bound",
    Spreads: "grows without bound",
    ReturnsNothing: "must return its state",
    Misspells: 'Did you mean "temperature"',
    ChangesWhatItDidNotList: "`changes`",
    PicksBadly: "add up to 0.9",
    Divides: "ZeroDivisionError",
}


@pytest.mark.parametrize("run", [survsim.solve, survsim.simulate])
@pytest.mark.parametrize("rule", BREACHES)
def test_a_breach_names_the_rule_and_the_cause(rule, run, monkeypatch):
    monkeypatch.setattr(budget, "WORK", 30_000_000)  # the same refusal, sooner
    with pytest.raises(RuleError, match=f'^rule "{rule().label}": .*{BREACHES[rule]}'):
        run(dry(rule))


def test_chance_that_no_search_can_find_shows_in_two_answers():
    class Hidden(Parched):
        def step(self, state, bonus, dice):
            return self.State(__import__("secrets").randbits(60))

    with pytest.raises(RuleError, match="two answers"):
        survsim.solve(dry(Hidden))


class Mood(Enum):
    CALM = 0


@functools.cache
def doubled(number):
    return 2 * number


LOG = logging.getLogger(__name__)


def test_a_sound_rule_may_use_tables_caches_libraries_and_logging():
    class Sound(Parched):
        time: int = 0
        ladder: ClassVar[dict] = {"steps": [0, 1, 2, 3]}

        @functools.cached_property
        def target(self):
            return self.dc + self.time

        def step(self, state, bonus, dice):
            LOG.debug("level %s", state.level)
            notes = [doubled(state.level) // 2, Mood.CALM.value, int(np.clip(ARRAY[1], 0, 0)), math.floor(Fraction(0))]
            notes.append(self.target - self.dc)
            return super().step(self.State(self.ladder["steps"][sum(notes)]), bonus, dice)

    assert alive(dry(Sound)) == pytest.approx(parched_alive(12))


def test_a_shipped_ruleset_can_be_subclassed():
    class Thirstier(type(catalog.ruleset("deadlands"))):
        def water_need(self, who, day):
            return 16

    result = survsim.solve(dry(Thirstier, water={"carried": "100 pints"}))
    assert result.stores(at="4 days")["left"].item() == 100 - 4 * 16


def test_check_rule_passes_a_sound_rule():
    report = survsim.check_rule(Parched)
    assert report.passed
    assert "simulate agrees with solve" in str(report)
    assert survsim.check_rule(Parched(dc=5), dry("deadlands", party={"count": 3})).passed


def test_check_rule_reports_a_fault_and_does_not_raise():
    report = survsim.check_rule(stepping(rarely))
    assert not report.passed
    assert 'rule "faulty": it uses its own randomness' in str(report)


def test_check_rule_says_when_the_rule_did_nothing():
    assert "harmed nobody" in str(survsim.check_rule(Parched(dc=-10)))
