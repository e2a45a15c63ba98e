import json
import random
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pytest
from scipy.stats import chisquare

import survsim
from survsim.analysis.story.rolls import roll, shown_total
from survsim.notation.dice import parse_dice, parse_die
from survsim.notation.time import DAY, HOUR
from survsim.rule.dice import Rolled
from survsim.rules import catalog
from survsim.rules.deadlands.traits import Trait

DESERT = Path(__file__).parents[2] / "experiments" / "benchmarks" / "desert.toml"
CHECK = re.compile(r"(-?\d+)(?: ([+-]) (\d+) = (-?\d+))? against (\d+) \(.*?\), (passes|fails)( all the same)?")


class Countdown(survsim.Rule):
    """No dice: on the fourth dry day a character falls, and on the fifth dies."""

    reads = ("water",)

    class State(NamedTuple):
        days: int = 0

    def sense(self, who, day):
        return None if day.water else True

    def step(self, state, reading, dice):
        return survsim.Dead("thirst") if state.days == 4 else self.State(state.days + 1)

    def stage(self, state, reading):
        return survsim.Stage("fallen", survsim.Rung.DOWN) if state.days == 4 else survsim.FINE


def of_kind(story, kind):
    return [line for line in story.lines if line.kind == kind]


def test_a_journey_without_chance_reads_in_full():
    scenario = survsim.Scenario(
        name="Dry", rules=Countdown, duration="9 days", party={"name": "Ox", "count": 2}, water={"carried": "2 gallons"}
    )
    assert str(survsim.story(scenario, rng=1)).split("\n")[3:] == [
        "Ox 1 and 2 set out with 2 gallons of water. The journey is 9 days.",
        "",
        "Day 1",
        "  dawn       70 F.",
        "             Ration: 1 gallon of water each. No water left.",
        "",
        "Days 2 to 4",
        "             Nothing to roll. Ration: no water.",
        "",
        "Day 5",
        "  dawn       Ration: no water.",
        "  hour 24    Ox 1 and Ox 2: Now fallen, and cannot act.",
        "",
        "Day 6",
        "  dawn       Ration: no water.",
        "  hour 24    Ox 1 and Ox 2: Dies (thirst).",
        "",
        "No one is left. The last dies on day 6.",
    ]


def test_one_seed_gives_one_story():
    first = survsim.story(DESERT)
    assert survsim.story(DESERT, rng=first.seed) == first
    assert survsim.story(DESERT, rng=1).lines != survsim.story(DESERT, rng=2).lines


def test_luck_picks_the_worst_the_middle_and_the_best():
    stories = [survsim.story(DESERT, luck, rng=3) for luck in ("disaster", "Typical", "lucky")]
    disaster, typical, lucky = (story.survivors for story in stories)
    assert disaster == 0 and typical in (1, 2) and lucky >= 3  # 38% of four survive
    for story in stories:
        assert len({line.who for line in of_kind(story, "death")}) == 4 - story.survivors


@pytest.mark.parametrize("seed", range(4))
def test_every_roll_adds_up_and_the_water_balances(seed):
    story = survsim.story(DESERT, rng=seed)
    checks = [found for line in story.lines for found in CHECK.findall(line.text)]
    assert len(checks) > 8
    for total, sign, plus, summed, target, verdict, _ in checks:
        assert not sign or int(total) + int(sign + plus) == int(summed)
        assert (int(summed or total) >= int(target)) == (verdict == "passes")

    def pints(text):
        found = re.search(r"([\d.]+) (pint|quart|gallon)", text)
        return float(found[1]) * {"pint": 1, "quart": 2, "gallon": 8}[found[2]] if found else 0

    left, living = 40, 4
    for line in story.lines[1:-1]:
        living -= line.kind == "death"
        left += pints(line.text) if "gained" in line.text else 0
        if line.kind in ("ration", "quiet"):
            ration, rest = line.text.partition("Ration: ")[2].rsplit(". ", 1)
            left -= pints(ration.partition("(")[0]) * living * line.days
            assert left == pints(rest)


def test_the_dead_do_nothing_and_time_runs_on():
    story, dead = survsim.story(DESERT, "disaster", rng=5), set()
    for line in story.lines:
        assert line.who not in dead
        assert (line.day - 1) * DAY <= line.time <= line.day * DAY
        dead |= {line.who} if line.kind == "death" else set()
    assert dead == {f"Drover {number}" for number in range(1, 5)}
    assert [line.time for line in story.lines] == sorted(line.time for line in story.lines)
    assert next(line.time for line in story.lines if "Vigor" in line.text) == 36 * HOUR


def test_a_total_is_drawn_from_those_that_give_the_result():
    """A false alarm comes once in 1,000 seeds."""
    chance, failed = random.Random(1), Rolled("", False, parse_dice("2d6"), 1, 7)
    totals = Counter(shown_total(failed, chance) for _ in range(2000))
    assert set(totals) == {2, 3, 4, 5}
    assert chisquare([totals[total] for total in (2, 3, 4, 5)], [200, 400, 600, 800]).pvalue > 0.001


def test_a_roll_that_fails_whatever_its_total_says_so():
    snake_eyes = Rolled("Vigor", False, Trait(parse_die("d6"), True), 4, 4)
    assert roll(snake_eyes, random.Random(0)).endswith("1 + 4 = 5 against 4 (d6 and the Wild Die), fails all the same")


def test_legs_events_and_arrival():
    scenario = survsim.Scenario(
        rules="deadlands",
        pace="20 miles a day",
        water={"carried": "10 gallons"},
        legs=[
            {"name": "Flats", "distance": "30 miles"},
            {"name": "Hills", "distance": "100 miles", "temperature": "95 F"},
        ],
        events=[{"kind": "rain", "at": "30 hours"}],
    )
    story = survsim.story(scenario, rng=1)
    assert [(line.time, "Hills" in line.text) for line in of_kind(story, "leg")] == [(0, False), (36 * HOUR, True)]
    assert [line.text for line in of_kind(story, "weather")] == ["70 F.", "95 F."]
    assert [(line.time, line.text) for line in of_kind(story, "event")] == [(30 * HOUR, "Rain.")]
    assert [line.time for line in of_kind(story, "arrival")] == [6.5 * DAY]
    assert not of_kind(story, "change")
    assert story.lines[-1].text.startswith("After 6.5 days, everyone lives.")


def test_a_quiet_year_is_a_few_lines():
    scenario = survsim.Scenario(rules="deadlands", duration="365 days", party={"name": "Hand", "count": 20})
    story = survsim.story(scenario, rng=1)
    assert [(line.day, line.days) for line in of_kind(story, "quiet")] == [(2, 364)]
    assert len(story.lines) < 6


def test_a_rule_in_toml_shows_its_rolls():
    rule = {
        "when": "water < need",
        "roll": "d20 + con_bonus >= 15",
        "failure": "hp -= 1d6",
        "ends": {"dead": "hp <= 0"},
    }
    scenario = survsim.Scenario(rules={"sun": rule}, duration="30 days", water={"ration": "none"}, party={"con": 14})
    told = str(survsim.story(scenario, "disaster", rng=1))
    assert re.search(r"\+ 2 = \d+ against 15 \(d20\), fails\. Takes \d \(d6\), HP now \d+", told)
    assert "Dies" in told


@pytest.mark.filterwarnings("ignore:Not used")
@pytest.mark.parametrize("name", [*survsim.examples(), *catalog.names()])
def test_every_example_and_ruleset_has_a_story(name):
    scenario = survsim.example(name) if name in survsim.examples() else survsim.example().with_rules(name)
    story = survsim.story(scenario, "disaster", rng=1)
    assert len(of_kind(story, "death")) == scenario.journey.size - story.survivors
    assert [line["kind"] for line in json.loads(json.dumps(story.to_dict()))["lines"]][-1] == "end"


def test_an_unknown_luck_gets_the_nearest():
    with pytest.raises(survsim.InputError, match='Did you mean "disaster"'):
        survsim.story(DESERT, "disastrous")


GAMES = Path(__file__).parents[1] / "games"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("game", "said", "unsaid"),
    [
        (
            "black-hack",
            ["torches (Ud8)", "Monster. Goblins.", "(d20, disadvantage)", "none left to lose", "last dies on turn"],
            ["_", "70 F", "highest(", "From monsters", "Encounters: 6", "Warrior: Goblins"],
        ),
        (
            "forbidden-lands",
            ["Peddler 1 and 2 set", "(d66)", "hits on 4d6, needing 1, fails", "Harm +1"],
            ["Cold +1", "still d8", "10 * d6"],
        ),
        (
            "ironsworn",
            [
                "up to 20 days",
                "on d6)",
                "needing over",
                "Make camp.\n             The party rests.",
                "On the move again",
            ],
            ["Target", "passes. Dies", "rest: no", "Endure harm.\n"],
        ),
    ],
)
def test_a_story_reads_as_the_table_would_tell_it(game, said, unsaid):
    told = str(survsim.story(GAMES / f"{game}.toml", "disaster", rng=1))
    assert ([text for text in said if text not in told], [text for text in unsaid if text in told]) == ([], [])


def test_nothing_is_gone_from_an_empty_store():
    rule = {"who": "party", "stores": ["rations"], "do": "use rations"}
    scenario = survsim.Scenario(rules={"eat": rule}, duration="6 days", stores={"rations": 2})
    assert str(survsim.story(scenario, rng=1)).count("gone") == 2


def test_a_story_keeps_metric_units():
    scenario = survsim.Scenario(
        rules="deadlands", duration="2 days", water={"carried": "20 liters"}, conditions={"temperature": "40 C"}
    )
    told = str(survsim.story(scenario, rng=1))
    assert "20 liters of water" in told and "40 C." in told
