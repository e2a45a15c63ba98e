"""Exact arithmetic on fractions. The bottom is nearly always a constant, and then costs nothing."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

from survsim.engine.compiled.code import ONE, ZERO, Code, Value, fixed
from survsim.rule.views import ENDLESS


class Ratio(NamedTuple):
    """A bottom of 0 stands for an endless amount."""

    top: Value
    bottom: Value = ONE


def exactly(number: Any) -> Ratio:
    if abs(number) == math.inf:
        return Ratio(fixed(1 if number > 0 else -1), ZERO)
    return Ratio(*map(fixed, Fraction(number).as_integer_ratio()))


def alike(code: Code, one: Ratio, other: Ratio) -> tuple[Value, Value, Value]:
    """Their tops over one bottom, and that bottom."""
    if one.bottom == other.bottom:
        return one.top, other.top, one.bottom
    first, second = one.bottom, other.bottom
    if first.is_constant and second.is_constant:
        shared = math.gcd(first.low, second.low) if first.low and second.low else 1
        first, second = fixed(first.low // shared), fixed(second.low // shared)
    return code.multiply(one.top, second), code.multiply(other.top, first), code.multiply(one.bottom, second)


def added(code: Code, one: Ratio, other: Ratio, sign: int = 1) -> Ratio:
    first, second, bottom = alike(code, one, other)
    return Ratio((code.add if sign > 0 else code.subtract)(first, second), bottom)


def multiplied(code: Code, one: Ratio, other: Ratio) -> Ratio:
    one, other = _cancelled(one.top, other.bottom), _cancelled(other.top, one.bottom)
    return Ratio(code.multiply(one.top, other.top), code.multiply(one.bottom, other.bottom))


def _cancelled(top: Value, bottom: Value) -> Ratio:
    shared = math.gcd(top.low, bottom.low) if top.is_constant and bottom.is_constant and bottom.low else 1
    return Ratio(top, bottom) if shared == 1 else Ratio(fixed(top.low // shared), fixed(bottom.low // shared))


def divided(code: Code, one: Ratio, other: Ratio, on: Value) -> Ratio:
    """`on` is 1 for those to whom it matters."""
    code.refuse(code.both(on, code.compare("==", other.top, ZERO)), "it divides by zero.")
    signed = code.choose(code.compare("<", other.top, ZERO), code.subtract(ZERO, other.bottom), other.bottom)
    return multiplied(code, one, Ratio(signed, size(code, other.top)))


def size(code: Code, value: Value) -> Value:
    return code.within(code.higher(value, code.subtract(ZERO, value)), 0, max(value.high, -value.low))


def chosen(code: Code, mask: Value, one: Ratio, other: Ratio) -> Ratio:
    if all(it.bottom.is_constant and it.bottom.low for it in (one, other)):
        first, second, bottom = alike(code, one, other)
        return Ratio(code.choose(mask, first, second), bottom)
    return Ratio(code.choose(mask, one.top, other.top), code.choose(mask, one.bottom, other.bottom))


def extreme(code: Code, one: Ratio, other: Ratio, highest: bool) -> Ratio:
    first, second, bottom = alike(code, one, other)
    if bottom.low > 0:
        return Ratio((code.higher if highest else code.lower)(first, second), bottom)
    return chosen(code, code.compare(">=" if highest else "<=", first, second), one, other)


def rounded(code: Code, amount: Ratio, how: str, on: Value) -> Value:
    """`how` is "floor", "ceil", "nearest" or "toward 0"."""
    top, bottom = amount
    code.refuse(code.both(on, code.compare("==", bottom, ZERO)), ENDLESS)
    bottom = code.higher(bottom, ONE)
    if how == "nearest":
        top = code.add(top, code.floor_divide(bottom, fixed(2)))
    elif how != "floor":
        goes_up = ONE if how == "ceil" else code.compare("<", top, ZERO)
        top = code.add(top, code.multiply(code.subtract(bottom, ONE), goes_up))
    return code.floor_divide(top, bottom)
