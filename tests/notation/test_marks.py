"""Other rollers' marks, joined amounts, usage chains and a table's own units."""

import re
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

import survsim
from survsim import InputError, Scenario
from survsim.notation.dice import parse_dice
from survsim.notation.quantities import parse_distance, parse_volume, parse_weight
from survsim.notation.time import parse_duration

D6 = range(1, 7)
UNITS = {"watch": "4 hours", "hex": "6 miles", "skin": "2 quarts", "loaf": "1 lb", "century": "2 watches"}
# Each with the faces of the dice behind it, and how those are read.
MARKED = {
    "1d6ro1": ([D6] * 2, lambda a, b: b if a == 1 else a),
    "1d6ro<1": ([D6] * 2, lambda a, b: b if a == 1 else a),
    "1d6ro<=2": ([D6] * 2, lambda a, b: b if a <= 2 else a),
    "1d6ro>6": ([D6] * 2, lambda a, b: b if a == 6 else a),
    "2D6R1": ([range(2, 7)] * 2, lambda a, b: a + b),
    "2d6rr<=2 + 1": ([range(3, 7)] * 2, lambda a, b: a + b + 1),
    "3d6r1kh2": ([range(2, 7)] * 3, lambda *dice: sum(dice) - min(dice)),
    "2d6min3": ([D6] * 2, lambda a, b: max(a, 3) + max(b, 3)),
    "2d6min2max5kl1": ([D6] * 2, lambda a, b: min(max(min(a, b), 2), 5)),
    "3d6cs>=5": ([D6] * 3, lambda *dice: sum(die >= 5 for die in dice)),
    "3d6cs≥5": ([D6] * 3, lambda *dice: sum(die >= 5 for die in dice)),
    "3d6t5": ([D6] * 3, lambda *dice: sum(die >= 5 for die in dice)),
    "3d6cs>6": ([D6] * 3, lambda *dice: dice.count(6)),
    "3d6cs=1": ([D6] * 3, lambda *dice: dice.count(1)),
    "2d6ro1cs>=5": ([D6] * 4, lambda a, b, c, d: ((b if a == 1 else a) >= 5) + ((d if c == 1 else c) >= 5)),
    "1d6x10": ([D6], lambda a: 10 * a),
}


def end(scenario):
    return survsim.solve(scenario).survival().iloc[-1]


def chance_in_a_rule(check):
    return 1 - end(Scenario(duration="1 day", rules={"test": {"roll": check, "success": "die"}})).alive


@pytest.mark.parametrize("text", MARKED)
def test_marks_give_the_odds_of_an_enumeration(text):
    dice, read = MARKED[text]
    totals = Counter(read(*faces) for faces in product(*dice))
    odds = {total: ways / totals.total() for total, ways in totals.items()}
    assert parse_dice(text).odds() == pytest.approx(odds)
    assert parse_dice(str(parse_dice(text))).odds() == pytest.approx(odds)
    assert chance_in_a_rule(f"{text} >= {max(odds)}") == pytest.approx(odds[max(odds)])


@pytest.mark.parametrize("text", ["1d6x", "1d6x + 0", "d6!", "1d6X"])
def test_a_bare_x_explodes(text):
    assert parse_dice(text).at_least(9) == pytest.approx(4 / 36)
    assert chance_in_a_rule(f"{text} >= 9") == pytest.approx(4 / 36)


@pytest.mark.parametrize("action", ["lose 1d6x hp", "hp -= 1d6x if today = 1"])
def test_a_bare_x_before_a_word(action):
    assert end(Scenario(duration="1 day", party=[{"hp": 9}], rules={"fall": {"do": action}})).alive == pytest.approx(
        8 / 9
    )


@pytest.mark.parametrize("read", [parse_dice, lambda text: chance_in_a_rule(f"{text} >= 3")], ids=["dice", "rule"])
@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("1d20ro<3", 'Write "ro<=3" if it does, and "ro<=2" if not'),
        ("1d20ro<2", 'Write "ro<=2" if it does, and "ro<=1" if not'),
        ("5d6cs>4", 'Write "cs>=4" if it does, and "cs>=5" if not'),
        ("1d6r<=6", "all of the faces"),
        ("1d6ro7", "or none"),
        ("1d6min7", "must be a face"),
        ("1d20mi10", "1d20min10"),
        ("1d20ma10", "1d20max10"),
        ("1d6!p", "top face"),
        ("1d6e6", "top face"),
        ("1d6x>=5", "top face"),
        ("1d6xo", "top face"),
        ("5d10cs>=8df=1", "count 1 in roll"),
        ("1d20ro", "which faces"),
        ("4d6d1", "4d6dl1"),
        ("4d6b3", "4d6kh3"),
        ("4d6sd", "Sorting"),
        ("1d20 adv", "2d20kh1"),
        ("{1d8, 1d6}kh1", "max(d8, d6)"),
        ("/r 1d20", "chat command"),
        ("[[1d20]]", "chat command"),
        ("1d20 + @abilities.con.mod", "con_bonus"),
    ],
)
def test_other_notation_gets_advice(read, text, advice):
    with pytest.raises(InputError, match=re.escape(advice)):
        read(text)


@pytest.mark.parametrize(
    ("text", "pints"),
    [
        ("1 US gallon and 2 pints", 10),
        ("1 U.S. gal + 1 qt", 10),
        ("2 US quarts + 2 US quarts", 8),
        ("1 gallon (US)", 8),
        ("16 US fl oz", 1),
        ("1 gallon, 1 quart and 1 pint", 11),
        ("1 gallon+1 pint", 9),
        ("one and a half US gallons", 12),
        ("1 gallon and a half", 12),
    ],
)
def test_amounts_may_say_us_and_be_joined(text, pints):
    assert parse_volume(text).amount == pints


@pytest.mark.parametrize("text", ["1 US gallon", "1 quart + 6 pints", "2 quarts and 4 pints", "2 skins"])
def test_such_amounts_in_a_rule(text):
    rules = {"leak": {"who": "party", "do": f"water -= {text}; everyone: die if water_left = 2 gallons"}}
    water = {"carried": "3 gallons", "ration": "none"}
    assert end(Scenario(duration="1 day", units=UNITS, rules=rules, water=water)).alive == 0


def test_other_kinds_are_joined_too():
    assert parse_weight("1 lb and 8 oz").amount == Fraction(3, 2)
    assert parse_duration("1 day + 12 hours") == 36 * 3600
    assert parse_distance("1 league and 2 miles") == 5
    with pytest.raises(InputError):
        parse_volume("1 gallon +")


@pytest.mark.parametrize(
    ("chain", "mean"),
    [
        ("d8, d6, d6, d4", 8 / 3 + 2 + 2 + 4 / 3),
        ("d8 on 1-2, d6 on 1-3, d6 on 1-3", 4 + 2 + 2),
        ("d8 (1) -> d8 (1-4) -> d4 -> gone", 8 + 2 + 4 / 3),
        ("d8 on 1–2 → d4 on 1", 4 + 4),
        ("d8 on 1,2, d4 on 1, 2", 4 + 2),
    ],
)
def test_a_chain_with_repeats_and_its_own_faces(chain, mean):
    assert survsim.lasts("d8", chain=chain).mean == pytest.approx(mean)
    rule = {"who": "party", "stores": ["oil"], "every": "1 hour", "start": {"lit": 0}}
    rule["do"] = "lit += 1 if not no oil; use oil"
    lamp = Scenario(duration="8 days", stores={"oil": {"carried": "d8", "chain": chain}}, rules={"lamp": rule})
    assert survsim.solve(lamp).counts().sum() == pytest.approx(mean, abs=1e-4)


TRIP = {
    "rules": {"srd-2014": {}, "night": {"every": "8 hours", "do": "hp -= 1d4"}},
    "distance": "60 miles",
    "pace": "12 miles a day",
    "water": {"carried": "2 gallons"},
    "food": {"carried": "3 lb"},
}


@pytest.mark.parametrize(
    ("key", "own", "plain"),
    [
        ("duration", "18 watches", "3 days"),
        ("duration", "1 day and 3 Centuries", "2 days"),
        ("distance", "4 hexes", "24 miles"),
        ("distance", "1 hex", "6 miles"),
        ("pace", "3 hexes a day", "18 miles a day"),
        ("pace", "3 hexes", "18 miles a day"),
        ("pace", "1 hex per watch", "36 miles a day"),
        ("pace", "1 hex every 2 watches", "18 miles a day"),
        ("water.carried", "2 skins each", "1 gallon"),
        ("water.ration", "1 skin a day", "2 quarts"),
        ("water.ration", "half a skin", "1 quart"),
        ("food.carried", "2 loaves", "2 lb"),
        ("rules.night.every", "watch", "4 hours"),
        ("rules.night.every", "3 watches", "12 hours"),
        ("rules.night.after", "1d4 watches", "(4 * 1d4) hours"),
        ("rules.night.when", "distance_gone >= 2 hexes", "distance_gone >= 12 miles"),
        ("rules.night.when", "water_left < 2 skins", "water_left < 1 gallon"),
        ("rules.night.do", "lose 1 watch", "lose 4 hours"),
        ("rules.night.do", "food -= 1d2 loaves", "food -= 1d2 lb"),
        ("legs", [{"distance": "2 hexes", "pace": "1 hex a day"}], [{"distance": "12 miles", "pace": "6 miles"}]),
        ("events", [{"kind": "rain", "at": "6 watches"}], [{"kind": "rain", "at": "1 day"}]),
        (
            "tactics",
            [{"when": "distance_left < 5 hexes", "pace": "4 hexes a day"}],
            [{"when": "distance_left < 30 miles", "pace": "24 miles a day"}],
        ),
    ],
    ids=str,
)
def test_own_units_work_wherever_their_kind_does(key, own, plain):
    ours, usual = Scenario(TRIP, units=UNITS).set({key: own}), Scenario(TRIP).set({key: plain})
    assert survsim.solve(ours).survival().to_numpy() == pytest.approx(survsim.solve(usual).survival().to_numpy())


def test_own_units_in_rule_files_results_and_flags(tmp_path, capsys):
    from survsim.cli.main import main

    (tmp_path / "cold.toml").write_text('every = "1 watch"\nroll = "1 in 2"\nsuccess = "die"\n')
    (trip := tmp_path / "trip.toml").write_text('duration = "1 day"\nunits.watch = "4 hours"\n[rules.cold]\n')
    assert survsim.solve(trip).survival(at="2 watches").alive.item() == pytest.approx(0.25)
    main(["run", str(trip), "--exact", "--set", "duration=3 watches", "--at", "2 watches", "--format", "json"])
    assert '"alive": 0.25' in capsys.readouterr().out


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"duration": "3 hexes"}, "hex"),
        ({"duration": "3 turns"}, r"\[units\]"),
        ({"duration": "3 wathces"}, "watch"),
        ({"units.day": "8 hours"}, "a unit already"),
        ({"units.turn": "10"}, "units.turn"),
        ({"units.turn": "0 minutes"}, "units.turn"),
    ],
)
def test_slips_with_units(changes, message):
    with pytest.raises(InputError, match=message):
        Scenario(TRIP, units=UNITS).set(changes)
