"""survsim gives the odds of a referee who plays each rule as it is written."""

import csv
import re
import tomllib
from functools import cache, partial
from pathlib import Path

import pytest

from referee import compare, expeditions, generator, odds

INPUTS = Path(__file__).parents[1] / "inputs"
SOLVED = range(150)
SIMULATED = range(0, 150, 4)
LONE = range(40)
EXPEDITIONS = range(96)
PARTIES = 10_000

# The inputs that use only rule files.
KNOWN = {
    *("amount-read-when-sent", "bloodied-is-mortal", "bonus-stage", "dormant-rule", "ending-between-rules"),
    *("fire-then-night", "forage-then-eat", "later-part-sees-harm", "natural-twenty", "negative-start"),
    *("penalty-reaches-next-roll", "short-gorge-leg", "store-changes-at-once", "track-named-leg", "worst-fatigue"),
    *("lasts-96-00", "lasts-below-zero", "lasts-count-successes", "lasts-sees-down", "lasts-someone"),
}


@cache
def drawn(make, seed):
    return make(seed)


scenario_and_odds = partial(drawn, generator.scenario_and_odds)
lone_rule_and_odds = partial(drawn, generator.lone_rule_and_odds)


def from_both(plain_seeds, expedition_seeds):
    sources = {"rules": (generator, plain_seeds), "expedition": (expeditions, expedition_seeds)}
    cases = [pytest.param(source, n, id=f"{name} {n}") for name, (source, seeds) in sources.items() for n in seeds]
    return pytest.mark.parametrize(("source", "seed"), cases)


def expected_rows():
    with (INPUTS / "expected.csv").open() as file:
        return list(csv.DictReader(file))


def known_answers(command, figure):
    """Each known input of this command, with its right value."""
    for row in (row for row in expected_rows() if row["in the JSON"] == figure):
        _, verb, name, *_ = row["command"].split()
        if verb == command and name.removesuffix(".toml") in KNOWN:
            yield pytest.param(tomllib.loads((INPUTS / name).read_text()), float(row["right value"]), id=name)


KNOWN_SHARES = list(known_answers("run", "summary.alive"))
KNOWN_MEANS = list(known_answers("lasts", "mean"))


def test_the_referee_is_held_to_every_known_answer():
    assert len(KNOWN_SHARES) + len(KNOWN_MEANS) == len(KNOWN)


@pytest.mark.parametrize(("scenario", "right"), KNOWN_SHARES)
def test_the_referee_gives_the_known_share_alive(scenario, right):
    assert odds.exact(scenario).at()["alive"] == pytest.approx(right, abs=1e-9)


@pytest.mark.parametrize(("rule", "right"), KNOWN_MEANS)
def test_the_referee_gives_the_known_mean(rule, right):
    assert odds.lasts(rule, "1000 days").mean == pytest.approx(right, abs=1e-9)


def test_the_referee_plays_exploding_dice_at_random():
    rule = {"sheet": {"vigor": "d4"}, "roll": "highest(vigor!, d6!) >= 6", "failure": "die"}
    alive = odds.sampled({"duration": "1 day", "rules": {"leap": rule}}, 2000).at()["alive"]
    assert compare.is_plausible(alive, 1 - (1 - 3 / 16) * (1 - 1 / 6), 2000)


@pytest.mark.parametrize("seed", range(3))
def test_the_referee_plays_at_random_as_it_counts(seed):
    scenario, right = scenario_and_odds(seed)
    assert compare.is_plausible(odds.sampled(scenario, 200, seed).at()["alive"], right.at()["alive"], 200)


def test_a_wrong_share_is_not_plausible():
    assert compare.is_plausible(0.52, 0.5, PARTIES)
    assert not compare.is_plausible(0.54, 0.5, PARTIES)
    assert not compare.is_plausible(0.004, 0.0005, PARTIES)
    assert not compare.is_plausible(1 / PARTIES, 0, PARTIES)


def assert_none(differences, table):
    assert not differences, "\n".join([*differences, "", compare.to_toml(table)])


@from_both(SOLVED, EXPEDITIONS)
def test_solve_agrees(source, seed):
    scenario, right = drawn(source.scenario_and_odds, seed)
    assert_none(compare.solve_differences(scenario, right), scenario)


@from_both(SIMULATED, EXPEDITIONS[::5])
def test_simulate_agrees(source, seed):
    """A right figure fails once in 10⁹ at most. With under 10,000 figures, all pass but once in 100,000."""
    scenario, right = drawn(source.scenario_and_odds, seed)
    assert_none(compare.sample_differences(scenario, right, PARTIES, seed), scenario)


@from_both(LONE, range(15))
def test_lasts_agrees(source, seed):
    rule, right = drawn(source.lone_rule_and_odds, seed)
    assert_none(compare.rule_differences(rule, right), rule)


# Each is a pattern that the text of some scenario must hold.
FEATURES = [
    *(rf"\b{key} = " for key in ("when", "after", "every", "event", "onset", "recovery", "cause", "limits", "ends")),
    *(rf"\b{key} = " for key in ("roll", "success", "failure", "on", "margin", "do", "advantage", "disadvantage")),
    *(rf"\b{key} = " for key in ("penalties", "penalty", "d20_penalty", "slowed", "save_disadvantage", "rung")),
    *(rf"\b{key} = " for key in ("start", "knobs", "terms", "sheet", "conditions", "tracks", "stores", "needs")),
    *(rf"\b{key} = " for key in ("capacity", "ration", "weather", "source", "halt_when", "at", "each", "dose")),
    *(r"after = \"\(6 \* 1d2", r"every = \"\(12 \* 1d2", r"every = \"if ", r"recovery = \{", r"\brolls\b"),
    *(r"stages = \[", r"stages = \{", r"\(\+2\)", r"\(down", r"stage -= 1", r"\"dead of ", r"Dying"),
    *(r"\bstop\b", r"\bend fled", r"\bend routed", r"\bdie\b", r"\bdie of", r"everyone:", r"someone:", r"fill water"),
    *(r"who = \"party\"", r"doom \+=", r"omens \+=", r"stumbles \+=", r"alarms \+=", r"mood < 0", r"grit -="),
    *(rf"\b{poll} (hp|fatigue|exhaustion|chill|grit)" for poll in ("best", "worst", "total", "highest", "lowest")),
    *(r"(best|worst) (chill|grit)", r"(best|worst) (wis_bonus|lore|con)", r"\bliving\b", r"\bstanding\b", r"\btoday\b"),
    *(r"\bresult\b", r"natural = ", r"margin <=", r"71-00", r"2d4>=3", r"count 1 in", r"k[hl]1", r"vigor [<>]"),
    *(r"if d20 \+ con_bonus", r"2 in 6|50%", r"torches -= ", r"water [-+]= ", r"food [-+]= ", r"water_left", r"< need"),
    *(r"ration = \"half", r"ration = \"none", r"ration = \"3/4", r"ration = \[", r"1d2 F", r"terrain = \"swamp"),
    *(r"lose 6 hours", r"gain 12 hours", r"halted = 1", r"\{ distance = ", r"\{ duration = ", r"any down", r"\"rain\""),
    *(r"who = [12]", r"who = \"Ash", r"legs = .*events = .*chance", r"\nevents = .*every", r"count = [23]", r"\"Bo\""),
    r"(?s)\[rules\.\w+\].*\[rules\.\w+\].*\[rules\.\w+\]",
]
LONE_FEATURES = [r"\[parts", r"\A(?s:(?!.*\[parts))", r"event = ", r"onset = ", r"recovery = ", r"ends = ", r"who = "]


def test_the_seeds_cover_each_feature():
    scenarios = [compare.to_toml(scenario_and_odds(seed)[0]) for seed in SOLVED]
    rules = [compare.to_toml(lone_rule_and_odds(seed)[0]) for seed in LONE]
    for features, texts in ((FEATURES, scenarios), (LONE_FEATURES, rules)):
        assert [feature for feature in features if not any(re.search(feature, text) for text in texts)] == []


def test_most_seeds_leave_survival_in_doubt():
    in_doubt = [seed for seed in SOLVED if 0.01 < scenario_and_odds(seed)[1].at()["alive"] < 0.99]
    assert len(in_doubt) > 0.85 * len(SOLVED)
