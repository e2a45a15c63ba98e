"""Best play, held to a search of every history that shares no code with the engine."""

import random
import tomllib
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest

import survsim
from survsim import InputError, TooLargeError
from survsim.analysis.best.features import features_of

INPUTS = Path(__file__).parents[1] / "inputs"
KNOWN = {
    "best-alone": "water.ration=none,half,full",
    "best-pair-with-rain": "water.ration=none,half,full",
    "best-deadlands": "water.ration=0,1,2,8 pints",
}
POUNDS = {"none": 0, "half": Fraction(1, 2), "full": 1}
pytestmark = pytest.mark.filterwarnings("ignore:Not used")


class March:
    """A small journey: each day a party eats, rests or walks, and each who went short saves or loses a hit point."""

    def __init__(self, seed):
        chance = random.Random(seed)
        self.size, self.hp, self.food = chance.randint(1, 2), chance.randint(1, 3), chance.randint(1, 4)
        self.way, self.spare = chance.randint(2, 4), chance.randint(0, 2)
        self.dc, self.find = chance.randint(2, 5), chance.choice([0, 1, 2])
        self.of = chance.choice(["arrived", "alive", "wiped out"])

    def scenario(self):
        rule = {
            "roll": f"food >= need or d6 >= {self.dc} + (no food)",
            "failure": "hp -= 1",
            "ends": {"dead": "hp <= 0"},
            "parts": {
                "mend": {"do": "hp += 1 if rest and food >= need"},
                "luck": {"who": "party", "do": f"food += 1 lb if d6 <= {self.find}"},
            },
        }
        keys = {"distance": f"{self.way} miles", "pace": "1 mile a day", "duration": f"{self.way + self.spare} days"}
        party = {"name": "Walker", "count": self.size, "hp": self.hp}
        return survsim.Scenario(rules={"march": rule}, party=party, food={"carried": f"{self.food} lb"}, **keys)

    def optimum(self):
        pick = min if self.of == "wiped out" else max

        @cache
        def worth(day, gone, food, hps):
            if not hps or gone == self.way or day == self.way + self.spare:
                there = bool(hps) and gone == self.way
                return {"arrived": there, "alive": Fraction(len(hps), self.size), "wiped out": not hps}[self.of]
            return pick(after(day, gone, food, hps, ration, rest) for ration in POUNDS.values() for rest in (0, 1))

        def after(day, gone, food, hps, ration, rest):
            eaten = min(ration, Fraction(food) / len(hps))
            fails = 0 if eaten == 1 else Fraction(self.dc - 1 + (eaten == 0), 6)
            ways = [(1, ())]
            for hp in hps:
                falls = [(fails, hp - 1), (1 - fails, min(self.hp, hp + (rest and eaten == 1)))]
                ways = [(p * q, (*left, *[new] * (new > 0))) for p, left in ways for q, new in falls if q]
            finds = [(Fraction(self.find, 6), 1), (Fraction(6 - self.find, 6), 0)]
            food -= eaten * len(hps)
            return sum(p * q * worth(day + 1, gone + 1 - rest, food + lb, left) for p, left in ways for q, lb in finds)

        return float(worth(0, 0, self.food, (self.hp,) * self.size))


def is_no_better(value, than, of):
    return (than - value) * (-1 if of == "wiped out" else 1) >= -1e-9


def value_of(scenario, of):
    result = survsim.solve(scenario)
    return result.summary()["alive"] if of == "alive" else result.outcomes()[of]


@pytest.mark.parametrize("seed", range(30))
def test_the_optimum_is_that_of_every_history_and_no_tactics_beat_it(seed):
    march, chance = March(seed), random.Random(seed)
    play = survsim.best(march.scenario(), {"food.ration": list(POUNDS), "rest": None}, march.of)
    assert (play.method, play.value) == ("exact", pytest.approx(march.optimum(), abs=1e-9))
    assert is_no_better(play.best_fixed, play.tactics_value, march.of)
    assert is_no_better(play.tactics_value, play.value, march.of)
    assert abs(play.tactics_value - play.best_fixed) >= 0.85 * abs(play.value - play.best_fixed) - 1e-9
    whens = ["worst hp <= 1", "food_left < 2 lb", "today >= 2", "living = 1", "distance_left > 1 mile"]
    tactics = [
        {"when": when, "food": {"ration": chance.choice(list(POUNDS))}, "rest": chance.random() < 0.3}
        for when in chance.sample(whens, 3)
    ]
    assert is_no_better(value_of(march.scenario().set({"tactics": tactics}), march.of), play.value, march.of)


@cache
def known(name):
    return survsim.best(INPUTS / f"{name}.toml", KNOWN[name])


@pytest.mark.parametrize("name", KNOWN)
def test_the_printed_tactics_score_what_is_said_and_keep_most_of_the_gain(name):
    play = known(name)
    pasted = tomllib.loads(f"{(INPUTS / f'{name}.toml').read_text()}\n{play.tactics}")
    assert len(pasted["tactics"]) <= 8
    assert value_of(survsim.Scenario(pasted), "alive") == pytest.approx(play.tactics_value, abs=1e-12)
    assert play.tactics_value - play.best_fixed >= 0.85 * (play.value - play.best_fixed)


@pytest.mark.parametrize("name", KNOWN)
def test_a_search_comes_within_two_points_and_is_not_called_the_optimum(name):
    found = survsim.best(INPUTS / f"{name}.toml", KNOWN[name], method="search", parties=20_000, rng=1)
    assert found.method == "searched"
    assert value_of(found.scenario, "alive") > known(name).value - 0.02
    assert found.low <= found.value == found.tactics_value >= found.best_fixed
    assert not any(claim in repr(found) for claim in ("under best play", "optimum", "always right"))


def test_it_says_what_is_never_needed_and_what_is_always_right():
    assert known("best-alone").never_right == {"water.ration": ["half"]}
    plenty = survsim.load(INPUTS / "best-alone.toml").set({"water.carried": "20 gallons", "party.exhaustion": 5})
    play = survsim.best(plenty.set({"duration": "1 day"}), "water.ration")
    assert play.always_right == {"water.ration": "full"}
    assert play.conclusions[0].startswith("Skill is worth nothing")


def test_a_choice_overrules_the_files_own_tactics():
    trip = survsim.load(INPUTS / "turn-back.toml")
    onward = value_of(trip.set({"tactics": []}), "arrived")
    play = survsim.best(trip, "turn_back", "arrived")
    assert (play.value, play.tactics_value) == pytest.approx((onward, onward))
    assert play.as_written < onward


def test_compare_sweep_and_tune_judge_under_best_play():
    pair, choose = survsim.load(INPUTS / "best-pair-with-rain.toml"), KNOWN["best-pair-with-rain"]
    less = survsim.best(pair.set({"water.carried": "6 gallons"}), choose).value
    right = pytest.approx([less, known("best-pair-with-rain").value])
    assert list(survsim.sweep(pair, {"water.carried": "6,8 gallons"}, best=choose)["alive"]) == right
    assert list(survsim.compare(pair.set({"water.carried": "6 gallons"}), pair, best=choose).table()["alive"]) == right
    tuning = survsim.tune(pair, "water.carried", ("4 gallons", "20 gallons"), 0.74, step="2 gallons", best=choose)
    assert tuning.value == "8 gallons"


def test_a_rules_own_choice_is_found_unasked():
    rule = {"conditions": {"careful": {"value": False, "choice": True}}, "do": "die if not careful and d2 = 1"}
    play = survsim.best(survsim.Scenario(duration="3 days", rules={"ledge": rule}), rng=1)
    assert (play.choose, play.value, play.as_written) == ({"careful": [False, True]}, 1, pytest.approx(1 / 8))


@pytest.mark.parametrize(
    ("choose", "said"),
    [
        ("water.rashun", "ration"),
        ("water.ration=half", "two or more"),
        ("night_travel", "no rule in play has a use"),
        ("water.ration=1..80 pints", "limit"),
    ],
)
def test_a_bad_choice_is_named(choose, said):
    with pytest.raises(InputError, match=said):
        survsim.best(INPUTS / "best-alone.toml", choose)


def test_too_many_states_for_the_optimum_is_said():
    with pytest.raises(TooLargeError, match="let it search"):
        survsim.best(survsim.example("crossing").set({"party.count": 8}), "water.ration", method="exact")


def test_the_map_shows_the_best_choice():
    chart = known("best-alone").chart().to_dict()
    assert chart["y"]["name"] == "Water left (pints)"
    assert [chart["cells"][row][4] for row in (5, 7)] == ["no water", "full rations of water"]


def test_tactics_count_the_way_in_the_table_s_own_unit():
    way = next(one for one in features_of(survsim.example("hexcrawl").journey) if one.text == "distance_left")
    assert way.condition(1, 3) == "distance_left >= 1 hex and distance_left < 3 hexes"
