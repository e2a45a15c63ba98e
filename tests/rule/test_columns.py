"""Arithmetic on columns gives each member what plain Python would."""

import math
import operator
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from survsim.rule.columns import Column, chosen, each, highest, listed, lowest

SIZE = 4
EDGES = [sign * (2**bits + step) for bits in (7, 15, 31, 62) for step in (-1, 0) for sign in (1, -1)]
WHOLE = st.one_of(st.integers(-3, 3), st.integers(-200, 200), st.sampled_from(EDGES))
KINDS = [st.booleans(), WHOLE, st.builds(Fraction, WHOLE, st.sampled_from([1, 2, 3, 473_176_473, 2**40 + 1]))]
LEAVES = st.one_of(
    *(st.lists(kind, min_size=SIZE, max_size=SIZE) for kind in KINDS), *(k.map(lambda v: [v] * SIZE) for k in KINDS)
)
SAME = [getattr(operator, name) for name in ("add", "sub", "mul", "ge", "gt", "le", "lt", "eq", "ne")]
STEPS = [
    *((function, function) for function in SAME),
    (lowest, min),
    (highest, max),
    *((lambda one, _, f=f: f(one),) * 2 for f in (math.floor, math.ceil, math.trunc, abs)),
    (lambda one, other: chosen(one > 0, one, other), lambda one, other: one if one > 0 else other),
    (lambda one, other: chosen(one < other, other, -5), lambda one, other: other if one < other else -5),
]
TREES = st.recursive(LEAVES, lambda inner: st.tuples(st.sampled_from(STEPS), inner, inner), max_leaves=5)


def members(value):
    return value.at(np.arange(SIZE)) if isinstance(value, Column) else [value] * SIZE


def checked(tree):
    if isinstance(tree, list):
        return listed(tree, np.arange(SIZE))
    (on_columns, plainly), one, other = tree[0], checked(tree[1]), checked(tree[2])
    value = on_columns(one, other)
    assert members(value) == list(map(plainly, members(one), members(other)))
    if isinstance(value, Column):
        assert value.low <= value.array.min() and value.array.max() <= value.high
    return value


@settings(derandomize=True, max_examples=1500, deadline=None, database=None)
@given(TREES)
def test_each_member_gets_the_exact_answer(tree):
    checked(tree)


def test_a_function_is_called_once_for_each_combination_among_those_asked_for():
    calls, divisors = [], listed([0, 2, 2, 4], np.arange(SIZE))
    shares = each(
        lambda top, bottom: calls.append(bottom) or Fraction(top, bottom), 1, divisors, among=divisors.array > 0
    )
    assert members(shares)[1:] == [Fraction(1, 2), Fraction(1, 2), Fraction(1, 4)]
    assert calls == [2, 4]


def test_a_column_is_neither_true_nor_false():
    with pytest.raises(TypeError):
        bool(listed([0, 1], np.arange(2)))
