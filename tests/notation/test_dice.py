import math
from fractions import Fraction
from itertools import product

import icepool
import pytest
from icepool import d

from survsim.errors import InputError
from survsim.notation.dice import TraitDie, parse_dice, parse_die


def ace(sides, depth=30):
    return d(sides).explode(depth=depth)


ORACLE = {
    "d6": lambda: d(6),
    "D6": lambda: d(6),
    "W6": lambda: d(6),
    "1D20": lambda: d(20),
    "1d4+ 1": lambda: d(4) + 1,
    "1d20 - 1": lambda: d(20) - 1,
    "1d20−2": lambda: d(20) - 2,
    "1d10+-1": lambda: d(10) - 1,
    "d%": lambda: d(100),
    "d12+2": lambda: d(12) + 2,
    "7": lambda: icepool.Die([7]),
    "13d6": lambda: 13 @ d(6),
    "3*d4": lambda: 3 * d(4),
    "2d6x10": lambda: (2 @ d(6)) * 10,
    "2 × (d6 + 1) - d4": lambda: 2 * (d(6) + 1) - d(4),
    "10 - d6 - 2": lambda: 8 - d(6),
    "2d20kh1": lambda: d(20).highest(2),
    "2d20kl": lambda: d(20).lowest(2),
    "4d6dl1": lambda: d(6).highest(4, 3),
    "5d8dh2": lambda: d(8).lowest(5, 3),
    "d8!": lambda: ace(8),
    "d2!": lambda: ace(2, 70),
    "3d6!+1": lambda: 3 @ ace(6) + 1,
    "d6!-d6!": lambda: ace(6) - ace(6),
    "8d4!kh4": lambda: ace(4).highest(8, 4),
    "3d6!kl2": lambda: ace(6).lowest(3, 2),
}


def assert_same(roll, die):
    odds = roll.odds()
    assert list(odds) == sorted(odds)
    assert math.fsum(odds.values()) == pytest.approx(1, abs=1e-14)
    for total in {*odds, *die.outcomes()}:
        assert odds.get(total, 0) == pytest.approx(float(die.probability(total)), abs=3e-15)
    for n in range(-12, 45):
        assert roll.at_least(n) == pytest.approx(float(die.probability(">=", n)), rel=1e-12, abs=0)
    assert roll.mean == pytest.approx(float(die.mean()))


@pytest.mark.parametrize("text", ORACLE)
def test_odds_equal_icepool(text):
    assert_same(parse_dice(text), ORACLE[text]())


@pytest.mark.parametrize(("text", "kept"), [("8d4kh4!", slice(4, None)), ("8d4kl3!", slice(3))])
def test_only_the_kept_dice_explode_when_the_mark_comes_last(text, kept):
    def explode(faces):
        return sum(faces) + faces.count(4) @ ace(4)

    assert_same(parse_dice(text), d(4).pool(8)[kept].expand().map(explode, star=False))


def test_marks_go_left_to_right():
    assert parse_dice("8d4!kh4").mean > parse_dice("8d4kh4!").mean + 0.01


@pytest.mark.parametrize(
    ("text", "n", "chance"),
    [
        ("d6!", 601, 6.0**-100),
        ("d4!+3", 4 * 400 + 6, 4.0**-400 / 2),
        ("2d6!kh1", 601, 2 * 6.0**-100),
        ("2d6!kl1", 301, 6.0**-100),
        ("2d2!", 2 * 500 + 2, 502 * 2.0**-501),
        ("2d100!", 10**9, 0),
        ("d20", 21, 0),
        ("d20", -(10**9), 1),
    ],
)
def test_at_least_is_never_cut_off(text, n, chance):
    assert parse_dice(text).at_least(n) == pytest.approx(chance, rel=1e-11, abs=0)


def test_wild_card_figures():
    def wild_card(sides, target):
        return 1 - (1 - parse_dice(f"d{sides}!").at_least(target)) * (1 - parse_dice("d6!").at_least(target))

    assert [wild_card(sides, 4) for sides in (4, 6, 8, 10, 12)] == pytest.approx([5 / 8, 3 / 4, 13 / 16, 0.85, 7 / 8])
    assert [wild_card(4, 8), wild_card(10, 8)] == pytest.approx([37 / 192, 143 / 360])
    assert [wild_card(4, 6), wild_card(6, 6)] == pytest.approx([0.3229, 0.3056], abs=5e-5)


def test_keeping_equals_brute_force():
    best_two = [sum(sorted(faces)[-2:]) for faces in product(range(1, 4), repeat=5)]
    assert parse_dice("5d3kh2").odds() == pytest.approx({n: Fraction(best_two.count(n), 243) for n in set(best_two)})


def test_names_are_folded_and_bound():
    roll = parse_dice("1d6+CON - 2*Armour + dex + wis_bonus")
    assert roll.names == {"con", "armor", "dex", "wis_bonus"}
    assert roll.bind({"Con": 3, "armor": 1, "dex": 0, "wis_bonus": 1, "unused": 9}) == parse_dice("d6+2")
    with pytest.raises(InputError, match="needs a value for con"):
        parse_dice("d6+con").odds()
    with pytest.raises(InputError, match='Did you mean "con"'):
        parse_dice("d6+conn").bind({"con": 1})


def test_changing_the_odds_does_not_spoil_the_cache():
    parse_dice("d2").odds().clear()
    assert parse_dice("d2").odds() == {1: 0.5, 2: 0.5}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("d1!", "never ends"),
        ("d7y", "cannot read"),
        ("1d", "cannot read"),
        ("", "cannot read"),
        ("d6²", "cannot read"),
        ("d0", "sides"),
        ("0d6", "number of dice"),
        ("1001d2", "number of dice"),
        ("d10001", "sides"),
        ("1000d1000", "limit"),
        ("500d20!kh250", "limit"),
        ("2d6kh3", "keep"),
        ("2d6dl2", "keep"),
        ("d6!x", "too many marks"),
        ("d6*d6", "plain number"),
        ("d6+" * 100 + "1", "too long"),
        (True, "expected dice"),
        (["d6"], "expected dice"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        parse_dice(text)


@pytest.mark.parametrize(
    ("text", "shown"), [("d8", "d8"), ("D12+2", "d12+2"), ("1d6", "d6"), (8, "d8"), ("d4−2", "d4-2")]
)
def test_trait_die(text, shown):
    assert str(parse_die(text)) == shown
    assert parse_die("d12+2") == TraitDie(12, 2)


@pytest.mark.parametrize("text", ["2d6", "d6!", "d6+con", "d6*2", "d1", 0, "-d6", "good", 2.5])
def test_a_trait_die_is_one_plain_die(text):
    with pytest.raises(InputError):
        parse_die(text)
