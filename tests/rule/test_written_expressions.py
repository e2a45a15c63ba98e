"""Expressions and actions: what they mean, what they refuse, and that any text is safe."""

import contextlib
from fractions import Fraction

import pytest
from hypothesis import given, settings, strategies as st

from survsim.errors import InputError
from survsim.rule.written.actions import read_actions
from survsim.rule.written.bounds import ANYTHING, ceiling
from survsim.rule.written.names import BUILT_IN, Name
from survsim.rule.written.nodes import Var, evaluate, names_in
from survsim.rule.written.reader import Reader

SCOPE = BUILT_IN | {"pool": Name("counter"), "days_lost": Name("counter")}
VALUES = {"pool": 3, "days_lost": 2, "con": 15, "hp": -4, "temperature": 95, "activity": "heavy", "rest": False}
VALUES |= {"water": 3, "water_need": 8, "food": 1, "food_need": 1}


def value(text, **changes):
    node = Reader(SCOPE).read(text)
    return evaluate(node, {var: (VALUES | changes)[var.name] for var in names_in(node)})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2 * 3 - 4", 3),
        ("10 - 3 - 2", 5),
        ("12/2/3", 2),
        ("pool / 2", Fraction(3, 2)),
        ("floor(pool / 2) + ceil(pool / 2)", 3),
        ("5 − 2", 3),
        ("CON Bonus", 2),
        ("con-bonus + Days Lost", 4),
        ("water-need", -5),
        ("water need", 8),
        ("temperature ≥ 95 °F", True),
        ("temperature >= 35C", True),
        ("temperature > 35 degrees Celsius", False),
        ("−40 C = -40 F", True),
        ("(pool) C", Fraction(187, 5)),
        ("water = 1½ quarts", True),
        ("water = 1 1/2 qt", True),
        ("water < half a gallon", True),
        ("water < half the need", True),
        ("473 mL", 1),
        ("food < need", False),
        ("water < need and food >= need", True),
        ("water / need", Fraction(3, 8)),
        ("1 day + con hours", 39 * 3600),
        ("activity is Heavy and not rest", True),
        ('activity != "light"', True),
        ("hp <= -con or pool at least 3", True),
        ("if pool > 5 then 1 else if pool > 2 then 2 else 3", 2),
        ("highest(1, pool, 2) + (pool > 1)", 4),
        ("pool >= DC 3 and pool < TN-4", True),
    ],
)
def test_values(text, expected):
    assert value(text) == expected


@pytest.mark.parametrize(
    ("text", "chance"),
    [
        ("d20 + con_bonus >= 13", 1 / 2),
        ("1D20 − 2 ≥ 9", 1 / 2),
        ("2d20kh1 >= 11", 3 / 4),
        ("2d20kl1 >= 11", 1 / 4),
        ("d% <= 35", 0.35),
        ("W6 != 3", 5 / 6),
        ("d6!=3", 5 / 6),
        ("d6! >= 8", 5 / 36),
        ("(pool)d6 = 18", 1 / 216),
        ("pool d6kh1 = 6", 91 / 216),
        ("2d(pool) = 4", 1 / 3),
        ("(pool - 3)d6 + d2 = 1", 1 / 2),
        ("count 5+ in (pool)d6 >= 1", 19 / 27),
        ("count 1,6 in 2d6 = 2", 1 / 9),
        ("d(pool - 3) + d2 = 1", 1 / 2),
        ("d6 > d6", 15 / 36),
        ("1d6/2 >= 2", 1 / 2),
        ("4-in-6", 2 / 3),
        ("25% or 1 in 2", 5 / 8),
    ],
)
def test_odds(text, chance):
    assert value(text).odds()[True] == pytest.approx(chance, abs=1e-12)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("exhuastion > 1", 'Did you mean "exhaustion"'),
        ("activity is hevy", 'Did you mean "heavy"'),
        ("maxx(1, 2)", 'Did you mean "max"'),
        ("2 galons", 'Did you mean "gallons"'),
        ("temperature > 90", "95 F"),
        ("water < 2", "expected a volume"),
        ("water < 1 lb", "found a weight"),
        ("d20 con", "a sign is missing"),
        ("d20 +", "stops short"),
        ("1 < 2 < 3", 'goes wrong at "< 3"'),
        ("1 / (2 - 2)", "divides by zero"),
        ("d1!", "never ends"),
        ("count 7 in 3d6", "never shows 7"),
        ("d1000 * d1000", "limit"),
        ("999999999 * 999999999", "limit"),
        ("(" * 60 + "1" + ")" * 60, "nested deeper"),
        ("1 + " * 100 + "1", "too long"),
        ("__import__('os').getcwd()", "cannot read"),
    ],
)
def test_refusals(text, says):
    with pytest.raises(InputError) as error:
        Reader(SCOPE).read(text)
    assert says in str(error.value)


@pytest.mark.parametrize(
    ("text", "most"),
    [
        ("pool >= 3", 3),
        ("pool > 3", 4),
        ("pool = 3 or 2 * pool <= 9", 5),
        ("d20 >= 10 + pool", 11),
        ("d20 + pool >= 20", 19),
        ("d20 + pool >= hp", float("inf")),
        ("pool d6 >= 3", float("inf")),
    ],
)
def test_a_counter_saturates_where_it_stops_mattering(text, most):
    assert ceiling(Var("counter", "pool"), [Reader(SCOPE).read(text)], lambda var: ANYTHING) == most
    if most < float("inf"):
        below, at, above = (value(text, pool=n) for n in (most - 1, most, most + 7))
        odds = [it.odds() if hasattr(it, "odds") else {it: 1} for it in (below, at, above)]
        assert odds[0] != odds[1] == pytest.approx(odds[2])


ATOMS = "0 1 7 1/2 d6 2d4! 3d6kh1 pool hp water need food rest temperature activity heavy con_bonus 30% true"
GLUE = (
    "+ - * / >= < = != and or not if then else ( ) , min( floor( d( ! half best lb hours F count in += end die lose :"
)
LOOSE = st.lists(st.sampled_from(f"{ATOMS} {GLUE}".split()), max_size=8).map(" ".join)
SHAPES = ["({} + {})", "{} - {}", "{} * {}", "{} / {}", "({} >= {})", "({} and {})", "max({}, {})", "({})d({})"]
SHAPES += ["(if {} then {} else 1)", "({}) lb + -{}", "count 1 in ({})d6 + abs({})", "({}) C < {}"]
NESTED = st.recursive(
    st.sampled_from(ATOMS.split()),
    lambda inner: st.builds(str.format, st.sampled_from(SHAPES), inner, inner),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=600, deadline=None, database=None)
@given(st.one_of(st.text(max_size=30), LOOSE, NESTED))
def test_any_text_gives_a_value_or_an_input_error(text):
    reader = Reader(SCOPE)
    with contextlib.suppress(InputError):
        assert "best" in text or value(text, **dict.fromkeys(SCOPE.keys() - VALUES.keys(), 1)) is not None
    for action in (text, f"pool += {text}", f"lose {text}"):
        with contextlib.suppress(InputError):
            assert all(action.verb for action in read_actions([action], reader))
