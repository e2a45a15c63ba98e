"""survsim gives the referee's odds for tactics, weather, usage dice, roles, tables and decks."""

import re
import tomllib

import pytest

from referee import compare, expeditions, odds
from referee.test_against_referee import EXPEDITIONS, INPUTS, drawn, expected_rows

# The inputs that use only rule files, and how to read each figure from the referee's answer.
KNOWN = ("turn-back", "torches-by-the-watch", "everyone-saves", "reroll-ones", "one-roll-read-twice")
FIGURES = {
    "summary.alive": lambda right: right.at()["alive"],
    "summary.wipe_out": lambda right: 1 - right.at()["any_alive"],
    "outcomes.arrived": lambda right: right.outcomes["arrived"],
    "outcomes.turned back": lambda right: right.outcomes["turned back"],
    "outcomes.wiped out": lambda right: right.outcomes["wiped out"],
    "endings.dead": lambda right: right.endings["dead"],
    "mean": lambda right: right.mean,
}


@pytest.mark.parametrize("name", KNOWN)
def test_the_referee_gives_the_known_answers(name):
    rows = [row for row in expected_rows() if f" {name}.toml" in row["command"]]
    table = tomllib.loads((INPUTS / f"{name}.toml").read_text())
    right = odds.lasts(table, "1000 days") if " lasts " in rows[0]["command"] else odds.exact(table)
    for row in rows:
        assert FIGURES[row["in the JSON"]](right) == pytest.approx(float(row["right value"]), abs=1e-9)


# Each is a pattern that the text of some scenario must hold.
FEATURES = [
    *("turn_back = true", "turn back", "turned_back", "days_left", "distance_left", "distance_gone", r"\bhour [<>=]"),
    *(r"tactics = .*pace = ", r"tactics = .*rest = ", r"tactics = .*ration = ", r"who = \"each\"", "forage = true"),
    *(r"water_left <=? \d days?", "brink", r"weather = .*duration", r"weather = .*next", r"weather = \[.*pace"),
    *("weather is", "weather = storm", r"temperature \+=", "watch", "hexes", "use torches", "use arrows", "chain"),
    *(r"step \w+ (up|down)", "fill torches", "no torches", "<= Ud4", "weakest:", "(Ash|Bo):", r"\nwho = \"(Ash|Bo)"),
    *("sky is", "Rockfall", "roll shock", r"\dro?1", r"cs>=|d4t3", r"min2|max4", r"(in|of) roll", "draw omens"),
    *("shuffle omens", "rolls >= ", "enabled = false", "arrived = ", "someone: (water|use)", r"scars \+="),
]


def test_the_seeds_cover_each_feature():
    texts = [compare.to_toml(drawn(expeditions.scenario_and_odds, seed)[0]) for seed in EXPEDITIONS]
    assert [feature for feature in FEATURES if not any(re.search(feature, text) for text in texts)] == []
