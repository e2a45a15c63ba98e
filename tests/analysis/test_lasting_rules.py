"""`lasts` on rules: published figures written in TOML, and the example rules against values worked out apart."""

import math
import subprocess
import sys
from fractions import Fraction as F
from functools import cache
from typing import NamedTuple

import pytest

import survsim
from survsim.api.lasts import EXAMPLE_RULES


@pytest.fixture
def lasts(tmp_path):
    def solve(text, **changes):
        (tmp_path / "rule.toml").write_text(text)
        return survsim.lasts(tmp_path / "rule.toml", set=changes)

    return solve


def close(value):
    return pytest.approx(float(value), abs=1e-10)


def test_death_saves(monkeypatch):
    monkeypatch.chdir(EXAMPLE_RULES)
    assert 1 - survsim.lasts("death-saves.toml").endings["dead"] == close(F(4761, 8000))
    assert survsim.lasts("death-saves.toml", set={"advantage": True}).endings["dead"] == close(F(845091, 16000000))
    late = survsim.lasts("death-saves.toml", set={"start.failures": 2})
    assert late.endings == pytest.approx({"stable": 0.125, "awake": 0.05 * 1.75, "dead": 0.45 * 1.75})
    assert (late.unit, late.mean, late.median) == ("rolls", close(1.75), 1)
    assert late.counters["failures"] == pytest.approx({2: 0.2125, 3: 0.4 * 1.75, 4: 0.05 * 1.75})
    with pytest.raises(survsim.InputError, match='Did you mean "failures"'):
        survsim.lasts("death-saves.toml", set={"start.failurs": 2})


POOL = 'start.dice = 1\nroll = "count 6 in (dice)d6"\ndo = "dice -= result"\nends.empty = "dice = 0"'
CHARGES = 'start.charges = 6\nroll = "d6 >= charges"\nsuccess = "charges -= 1"\nends.spent = "charges = 0"'
STREAK = 'start.streak = 0\nroll = "30%"\nsuccess = "streak += 1"\nfailure = "streak = 0"\nends.free = "streak >= 2"'
SHRINKING = 'start.size = 5\nroll = "d(size)"\ndo = "size = result"\nends.done = "size = 1"'


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        (POOL, 6),
        (POOL.replace("dice = 1", "dice = 2"), F(96, 11)),
        (POOL.replace("dice = 1", "dice = 3"), F(10566, 1001)),
        (CHARGES, F(147, 10)),
        (STREAK, F(130, 9)),
        (SHRINKING, F(37, 12)),
    ],
)
def test_published_means(lasts, text, mean):
    assert lasts(text).mean == close(mean)


def test_a_d20_plus_the_turns_gone_by(lasts):
    assert lasts('roll = "d20 + rolls >= 20"\nsuccess = "end"').mean == pytest.approx(5.293585, abs=5e-7)


WILD_CARD = """knobs = { target = 4, modifier = 0 }
sheet.trait = "d6"
roll = "highest(trait!, d6!) + modifier >= target"
success = "end success"
failure = "end failure"
"""


@pytest.mark.parametrize(
    ("changes", "chance"),
    [
        *(({"trait": die}, F(odds)) for die, odds in {4: "5/8", 6: "3/4", 8: "13/16", 10: "17/20", 12: "7/8"}.items()),
        ({"trait": "d4", "target": 8}, F(37, 192)),
        ({"trait": "d10", "target": 8}, F(143, 360)),
        ({"trait": "d4", "modifier": -2}, F(31, 96)),  # .3229
        ({"trait": "d6", "modifier": -2}, F(11, 36)),  # .3056
    ],
)
def test_wild_cards(lasts, changes, chance):
    assert lasts(WILD_CARD, **changes).endings["success"] == close(chance)


TEST_OF_FATE = """knobs.attribute = 1
start = { first = 0, second = 0 }  # cards are numbered from 0, the Fool, to 56
do = [
    "first = d57 - 1",
    "end success if ceil(first / 4) + attribute >= 14",
    "second = d56 - 1",
    "second += 1 if second >= first",
    "end success if second > 0 and ceil(first / 4) + ceil(second / 4) + attribute >= 14",
    "end failure",
]
"""


@pytest.mark.parametrize(("attribute", "chance"), [(1, 0.6466), (2, 0.7030), (3, 0.7556), (4, 0.8020)])
def test_a_test_of_fate(lasts, attribute, chance):
    assert lasts(TEST_OF_FATE, attribute=attribute).endings["success"] == pytest.approx(chance, abs=5e-5)


def test_dragonbane():
    def dies(successes, failures):
        if max(successes, failures) >= 3:
            return F(failures >= 3)
        ways = [(1, 2, 0), (13, 1, 0), (5, 0, 1), (1, 0, 2)]
        return sum(F(faces, 20) * dies(successes + won, failures + lost) for faces, won, lost in ways)

    assert survsim.lasts("dragonbane-death-rolls", set={"con": 14}).endings["dead"] == close(dies(0, 0))


def test_shadowdark():
    timer = survsim.lasts("shadowdark-death-timer", set={"con": 8})
    assert (timer.unit, timer.endings["dead"]) == ("rounds", close(sum(0.95**n for n in (1, 1, 2, 3)) / 4))


def test_13th_age():
    assert survsim.lasts("13th-age-death-saves").endings["dead"] == close(0.75**4)


def test_mork_borg():
    world = survsim.lasts("mork-borg-miseries", set={"doom_die": "d6"})
    assert (world.unit, world.mean, world.sd) == ("days", close(42), close(math.sqrt(7 * 30)))


def test_alien():
    @cache
    def rolls(air):
        dice = min(air, 6)
        odds = [F(math.comb(dice, ones) * 5 ** (dice - ones), 6**dice) for ones in range(dice + 1)]
        return air and (1 + sum(odds[ones] * rolls(air - ones) for ones in range(1, dice + 1))) / (1 - odds[0])

    assert survsim.lasts("alien-air-supply", set={"start.air": 9}).mean == close(rolls(9))


def test_underclock():
    # From 1, a 1 resets it; from 2, a 1 leads to 1 and a 2 resets it; from 3 likewise.
    three = F(49, 36) / (1 - F(49, 216))
    assert survsim.lasts("underclock", set={"start.clock": 3}).mean == close(three)


def test_the_examples_are_short():
    assert max(len(path.read_text(encoding="utf-8").splitlines()) for path in EXAMPLE_RULES.glob("*.toml")) < 25


def test_a_rule_that_may_loop_for_ever(lasts):
    stuck = lasts('start.safe = 0\nwhen = "not safe"\nroll = "d4"\non = { 1 = "die", 2 = "safe = 1" }')
    assert (stuck.never, stuck.mean, stuck.p90) == (close(0.5), math.inf, None)


def test_a_count_that_nothing_reads_has_its_whole_spread(lasts):
    spread = lasts('start.coins = 0\nroll = "d2"\non = { 1 = "end", 2 = "coins += 2" }').counters["coins"]
    assert [spread[n] for n in (0, 2, 60)] == pytest.approx([0.5, 0.25, 0.5**31], rel=1e-9)


def test_a_counter_with_no_highest_value(lasts, monkeypatch):
    monkeypatch.setattr("survsim.engine.core.budget.WORK", 100_000_000)
    walk = 'start.depth = 2\nroll = "1 in 4"\nsuccess = "depth += 1"\nfailure = "depth -= 1"\nends.out = "depth = 0"'
    assert (lasts(walk).mean, lasts(walk).endings) == (close(4), {"out": close(1)})
    with pytest.raises(survsim.SurvsimError, match="grows without bound"):
        lasts('start.depth = 1\ndo = "depth = depth + 1"\nends.out = "depth * depth = 2"')


def test_a_track_that_nothing_reads_is_counted(lasts):
    tiring = lasts('when = "not halted"\nroll = "1 in 2"\nsuccess = "end"\nfailure = "exhaustion += 1"')
    assert tiring.counters["exhaustion"][2] == close(1 / 8)


def test_an_event_befalls_at_the_start(lasts):
    assert lasts('event = "bite"\nevery = "1 hour"\ndo = "hp -= 3"', hp=10).mean == 4


def test_book_rules_are_counted_in_time():
    assert [(one.mean, one.unit) for one in survsim.lasts("srd-2014", "srd-2024", set={"food": "full"})] == [
        (4, "days"),
        (6, "days"),
    ]
    assert survsim.lasts("srd-2014", set={"water": "half", "food": "full"}).chance_of_lasting(5) == close(0.594231)


@pytest.mark.filterwarnings("ignore:Not used")
@pytest.mark.parametrize("name", ["deadlands", "savage-worlds"])
def test_it_agrees_with_a_journey(name):
    alone, journey = survsim.lasts(name), survsim.Scenario(rules=name, duration="4 days", water={"ration": "none"})
    assert alone.unit == "hours"
    assert alone.chance_of_lasting(85) == close(survsim.solve(journey).survival(at="84 hours").alive.iloc[0])


def test_a_rule_in_python():
    class Fuse(survsim.Rule):
        length: int = 2

        class State(NamedTuple):
            burnt: int = 0

        def step(self, state, reading, dice):
            burnt = state.burnt + dice.check("d6", target=5)
            dice.count("sparks")
            return survsim.Dead("blast") if burnt == self.length else state._replace(burnt=burnt)

    fuse = survsim.lasts(Fuse, set={"length": 3})
    assert (fuse.mean, fuse.endings) == (close(9), {"dead of blast": 1})
    assert fuse.counters["sparks"][3] == close(1 / 27)
    assert survsim.lasts(Fuse()).mean == close(6)


def test_side_by_side():
    both = survsim.lasts("Ud20", "death-saves")
    assert list(both.table()["mean"]) == pytest.approx([30, 3.6275])
    assert [one["name"] for one in both.to_dict()["things"]] == ["Ud20", "death-saves"]
    assert all(one.chance_of_lasting(20) >= 0.9 for one in survsim.dice_that_last(20))


@pytest.mark.parametrize(
    ("things", "options", "says"),
    [
        ((), {}, "name from 1"),
        (("d7x",), {}, "usage dice"),
        (("deth-saves",), {}, 'Did you mean "death-saves"'),
        (("heatstroke",), {}, "has no ending"),
        (("frostbite",), {}, "never acts"),
        (("swimming",), {}, "needs a party and a journey"),
        (("d20",), {"set": {"con": 3}}, "these are dice"),
        (("death-saves",), {"users": 2}, "are for dice"),
    ],
)
def test_refusals(things, options, says):
    with pytest.raises(survsim.InputError, match=says):
        survsim.lasts(*things, **options)


def test_dice_load_no_heavy_library():
    code = (
        "import sys, survsim; survsim.lasts('d20'); print({'numpy', 'pandas', 'pydantic', 'lark'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "set()\n"
