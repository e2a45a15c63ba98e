"""Any text gives a value or an InputError, and what we print reads back the same."""

import math
import pickle
import subprocess
import sys

import pytest
from hypothesis import given, settings, strategies as st

from survsim.errors import InputError
from survsim.notation import quantities as q
from survsim.notation.dice import parse_dice, parse_die
from survsim.notation.time import Seconds, parse_duration, parse_rolled_duration
from survsim.notation.usage import parse_chain, parse_usage

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)

PRINTED = [parse_dice, parse_die, parse_duration, parse_rolled_duration, parse_usage, q.parse_volume, q.parse_weight]
OTHERS = [
    parse_chain,
    q.parse_number,
    q.parse_distance,
    q.parse_pace,
    q.parse_height,
    q.parse_temperature,
    q.parse_rolled_temperature,
    q.parse_chance,
    q.parse_target,
    q.parse_faces,
]
PIECES = (
    "0|1|2|6|12|999|99999999999| | |d|d6|2d4|Ud|*|Δ|w|%|!|kh|kl1|dl|+|-|−|x|(|)|/|,|.|½|²|٣|°|F|C|con|a|half|and| days"
    "|h| hours| ml| quarts| lb| each|/day| in |->|DC|\n"
)
near_misses = st.lists(st.sampled_from(PIECES.split("|")), max_size=7).map("".join)
anything = (
    near_misses | st.text(max_size=12) | st.integers() | st.floats() | st.none() | st.lists(near_misses, max_size=2)
)


def assert_reads_back(parse, value):
    assert parse(str(value)) == value
    assert hash(pickle.loads(pickle.dumps(value))) == hash(value)


@settings(seeded, max_examples=1500)
@given(anything)
def test_a_value_or_an_input_error(text):
    for parse in PRINTED + OTHERS:
        try:
            value = parse(text)
        except InputError as error:
            assert str(error).endswith((".", "?"))
        else:
            if parse in PRINTED:
                assert_reads_back(parse, value)


handfuls = st.builds(
    "{}d{}{}".format,
    st.integers(2, 4),
    st.integers(2, 6),
    st.sampled_from(["", "!", "kh1", "kl2", "!kh2", "kh1!", "kl1!", "dl1"]),
)
rolls = st.recursive(
    handfuls | st.sampled_from(["0", "3", "con", "dex"]),
    lambda inner: st.builds("({}){}{}".format, inner, st.sampled_from(["+", "-", "*2+", "*-1-", "*0+"]), inner),
    max_leaves=3,
)


@seeded
@given(rolls)
def test_rolls_read_back_and_their_odds_agree(text):
    assert_reads_back(parse_dice, parse_dice(text))
    assert_reads_back(parse_rolled_duration, parse_rolled_duration(f"d2+con+{text} days"))
    roll = parse_dice(text).bind({"con": 2, "dex": -1})
    odds = roll.odds()
    assert math.fsum(odds.values()) == pytest.approx(1, abs=1e-13)
    assert math.fsum(total * chance for total, chance in odds.items()) == pytest.approx(roll.mean, abs=1e-9)
    assert roll.at_least(5) == pytest.approx(sum(chance for total, chance in odds.items() if total >= 5), abs=1e-13)


@seeded
@given(
    st.fractions(0, 1000, max_denominator=10**6), st.integers(0, 10**6), st.frozensets(st.integers(1, 20), min_size=1)
)
def test_amounts_read_back(amount, whole, faces):
    for pints in (amount, whole * q.MILLILITER):
        assert q.parse_volume(q.show_volume(pints)).amount == pints
    for pounds in (amount, whole * q.GRAM):
        assert q.parse_weight(q.show_weight(pounds)).amount == pounds
    assert_reads_back(parse_duration, Seconds(whole * 30))
    assert q.parse_faces(q.show_faces(faces)) == faces


def test_simple_questions_load_nothing_heavy():
    script = (
        "import sys; from survsim.notation import dice, time;"
        "from survsim.analysis.lasting.distribution import supply_lasts;"
        "dice.parse_die('d6'); time.parse_duration('10 days'); supply_lasts('d20').to_dict();"
        "print(*{'lark', 'numpy', 'pandas', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"
