"""Exact arithmetic on a value for each of many members. A value that they all share stays a plain Python one."""

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

LARGEST = 2**62
_COUNTED = 2**16  # a range so short is counted, which is quicker than sorting


class Column:
    """Numbers, each `array` over `per`; or, with `values`, places in those. `low` and `high` bound the array."""

    __slots__ = ("array", "high", "low", "per", "values")

    def __init__(self, array: Any, low: int, high: int, per: int = 1, values: Sequence[Any] | None = None) -> None:
        self.array, self.low, self.high, self.per, self.values = array, low, high, per, values

    def at(self, members: Array) -> list[Any]:
        found: list[Any] = self.array.take(members).tolist()
        if self.values is not None:
            return [self.values[place] for place in found]
        return found if self.per == 1 else [Fraction(top, self.per) for top in found]

    def __bool__(self) -> bool:
        raise TypeError("a column may be true for some members and false for others")

    def __add__(self, other: Any) -> Any:
        return _worked(operator.add, _sum, self, other)

    def __sub__(self, other: Any) -> Any:
        return _worked(operator.sub, _difference, self, other)

    def __rsub__(self, other: Any) -> Any:
        return _worked(operator.sub, _difference, other, self)

    def __mul__(self, other: Any) -> Any:
        return _worked(operator.mul, _product, self, other)

    def __ge__(self, other: Any) -> Any:
        return _worked(operator.ge, _at_least, self, other)

    def __le__(self, other: Any) -> Any:
        return _worked(operator.ge, _at_least, other, self)

    def __gt__(self, other: Any) -> Any:
        return _worked(operator.gt, _above, self, other)

    def __lt__(self, other: Any) -> Any:
        return _worked(operator.gt, _above, other, self)

    def __eq__(self, other: Any) -> Any:
        return _worked(operator.eq, _equal, self, other)

    def __ne__(self, other: Any) -> Any:
        return negated(self == other)

    def __and__(self, other: Any) -> Any:
        return Column(truths(self) & truths(other), 0, 1) if type(other) is Column else other and self

    def __or__(self, other: Any) -> Any:
        return Column(truths(self) | truths(other), 0, 1) if type(other) is Column else other or self

    def __floor__(self) -> Any:
        if self.values is not None:
            return each(math.floor, self)
        return (
            self
            if self.per == 1
            else _made(np.floor_divide, self, _fixed(self.per), self.low // self.per, self.high // self.per)
        )

    def __ceil__(self) -> Any:
        return self if self.per == 1 and self.values is None else 0 - math.floor(0 - self)

    def __trunc__(self) -> Any:
        return self if self.per == 1 and self.values is None else chosen(self >= 0, math.floor(self), math.ceil(self))

    def __abs__(self) -> Any:
        return highest(self, 0 - self)

    __radd__, __rmul__, __rand__, __ror__ = __add__, __mul__, __and__, __or__


def is_numeric(value: Any) -> bool:
    """Whether numpy can work with it."""
    return value.values is None if type(value) is Column else isinstance(value, (int, Fraction))


def fits(value: Any) -> bool:
    """Whether an array can hold these whole numbers."""
    return value.values is None if type(value) is Column else abs(value) < LARGEST


def truths(column: Column) -> Array:
    array: Array = column.array
    return array if array.dtype == bool else array != 0


def negated(holds: Any) -> Any:
    return Column(~truths(holds), 0, 1) if type(holds) is Column else not holds


def lowest(one: Any, other: Any) -> Any:
    return _worked(min, _lower, one, other) if type(one) is Column or type(other) is Column else min(one, other)


def highest(one: Any, other: Any) -> Any:
    return _worked(max, _higher, one, other) if type(one) is Column or type(other) is Column else max(one, other)


def chosen(holds: Any, one: Any, other: Any) -> Any:
    """`one` where it holds, and else `other`."""
    if type(holds) is not Column or one is other:
        return one if one is other or holds else other
    if (left := _numbers(one)) is not None and (right := _numbers(other)) is not None:
        try:
            return _either(truths(holds), *_aligned(left, right))
        except OverflowError:
            pass
    return each(lambda holds, one, other: one if holds else other, holds, one, other)


def measured(array: Array, per: int = 1) -> Any:
    """Whole numbers over `per`, in as few bytes as hold them."""
    low, high = int(array.min()), int(array.max())
    if low == high:
        return _plain(low, per)
    return Column(array.astype(fitting(max(-low, high)), copy=False), low, high, per)


def listed(values: Sequence[Any], places: Array) -> Any:
    """The value at each place."""
    if all(value == values[0] for value in values):
        return values[0]
    if all(isinstance(value, bool) for value in values):
        return Column(np.array(values).take(places), 0, 1)
    if all(isinstance(value, (int, Fraction)) for value in values):
        per = math.lcm(*{value.denominator for value in values})
        tops = [value.numerator * (per // value.denominator) for value in values]
        if (size := max(per, *map(abs, tops))) < LARGEST:
            return Column(np.array(tops, fitting(size)).take(places), min(tops), max(tops), per)
    return Column(places, 0, len(values) - 1, values=values)


def taken(value: Any, members: Array) -> Any:
    """The value for some of the members alone."""
    if type(value) is not Column:
        return value
    return Column(value.array.take(members), value.low, value.high, value.per, value.values)


def whole(value: Any, size: int) -> Array:
    """Whole numbers as an array."""
    array: Array = value.array if type(value) is Column else np.full(size, value, fitting(abs(value)))
    return array


def kinds(columns: Sequence[Column], among: Array | None = None) -> tuple[Array, Array]:
    """One member for each combination of values, and each member's place among those. The rest count as the first."""
    size = len(columns[0].array)
    members = np.arange(size) if among is None else among.nonzero()[0]
    (count, places), *others = (_ranked(column.array.take(members), column.low, column.high) for column in columns)
    for ways, own in others:
        count, places = _ranked(places * ways + own, 0, count * ways)
    examples, all_places = np.empty(count, np.intp), np.zeros(size, np.intp)
    examples[places], all_places[members] = members, places
    return examples, all_places


def each(function: Callable[..., Any], *values: Any, among: Array | None = None) -> Any:
    """Calls a Python function once for each combination of values."""
    if not (columns := [value for value in values if type(value) is Column]):
        return function(*values)
    examples, places = kinds(columns, among)
    arguments = [value.at(examples) if type(value) is Column else [value] * len(examples) for value in values]
    return listed(list(map(function, *arguments)), places)


def fitting(size: int) -> type:
    if size >= LARGEST:
        raise OverflowError
    return np.int16 if size < 2**15 else np.int32 if size < 2**31 else np.int64


def _ranked(array: Array, low: int, high: int) -> tuple[int, Array]:
    if high - low > _COUNTED:
        present, ranks = np.unique(array, return_inverse=True)
        return len(present), ranks
    offsets = np.subtract(array, low, dtype=np.intp)
    ranks = (np.bincount(offsets) > 0).cumsum() - 1
    return int(ranks[-1]) + 1, ranks.take(offsets)


def _worked(plainly: Callable[[Any, Any], Any], quickly: Callable[[Column, Column], Any], one: Any, other: Any) -> Any:
    if (left := _numbers(one)) is not None and (right := _numbers(other)) is not None:
        try:
            return quickly(left, right)
        except OverflowError:
            pass
    return each(plainly, one, other)


def _numbers(value: Any) -> Column | None:
    """None for what numpy cannot work with."""
    if type(value) is Column:
        return value if value.values is None else None
    return _fixed(value.numerator, value.denominator) if isinstance(value, (int, Fraction)) else None


def _fixed(top: int, per: int = 1) -> Column:
    """A plain number stands in for an array of it."""
    return Column(top, top, top, per)


def _plain(top: int, per: int) -> int | Fraction:
    return top if per == 1 else Fraction(top, per)


def _itself(column: Column) -> Any:
    return _plain(column.low, column.per) if column.low == column.high else column


def _made(function: np.ufunc, one: Column, other: Column, low: int, high: int, per: int = 1) -> Any:
    if low == high:
        return _plain(low, per)
    dtype = fitting(max(-low, high, -one.low, one.high, -other.low, other.high, per))
    return Column(function(one.array, other.array, dtype=dtype, casting="unsafe"), low, high, per)


def _aligned(one: Column, other: Column) -> tuple[Column, Column]:
    """Over one denominator."""
    if one.per == other.per:
        return one, other
    per = math.lcm(one.per, other.per)

    def scaled(column: Column) -> Column:
        tops = _product(Column(column.array, column.low, column.high), _fixed(per // column.per))
        return Column(tops.array, tops.low, tops.high, per) if type(tops) is Column else _fixed(tops, per)

    return scaled(one), scaled(other)


def _sum(one: Column, other: Column) -> Any:
    one, other = _aligned(one, other)
    if other.low == other.high == 0:
        return _itself(one)
    return _made(np.add, one, other, one.low + other.low, one.high + other.high, one.per)


def _difference(one: Column, other: Column) -> Any:
    one, other = _aligned(one, other)
    if other.low == other.high == 0:
        return _itself(one)
    return _made(np.subtract, one, other, one.low - other.high, one.high - other.low, one.per)


def _product(one: Column, other: Column) -> Any:
    if other.low == other.high == 1:
        return _itself(Column(one.array, one.low, one.high, one.per * other.per))
    ends = (one.low * other.low, one.low * other.high, one.high * other.low, one.high * other.high)
    return _made(np.multiply, one, other, min(ends), max(ends), one.per * other.per)


def _compared(function: np.ufunc, one: Column, other: Column) -> Any:
    one, other = _aligned(one, other)
    if one.high < other.low or other.high < one.low:
        return bool(function(one.low > other.low, one.low < other.low))
    return Column(function(one.array, other.array), 0, 1)


def _bounded(is_lower: bool, one: Column, other: Column) -> Any:
    one, other = _aligned(one, other)
    if one.high <= other.low or other.high <= one.low:
        return _itself(one if (one.high <= other.low) == is_lower else other)
    pick = min if is_lower else max
    low, high = pick(one.low, other.low), pick(one.high, other.high)
    if one.low != one.high and other.low != other.high:
        return _made(np.minimum if is_lower else np.maximum, one, other, low, high, one.per)
    varying = other if one.low == one.high else one  # numpy clips five times as fast as it compares with one number
    return Column(varying.array.clip(low, high), low, high, one.per)


def _either(holds: Array, one: Column, other: Column) -> Any:
    """Arithmetic, since `np.where` is twenty times slower."""
    low, high = min(one.low, other.low), max(one.high, other.high)
    if low == high:
        return _plain(low, one.per)
    dtype = fitting(max(-low, high, high - low))
    array: Array = holds.view(np.int8).astype(dtype)
    array *= np.subtract(one.array, other.array, dtype=dtype, casting="unsafe")
    if other.low or other.high:
        np.add(array, other.array, out=array, casting="unsafe")
    return Column(array, low, high, one.per)


_at_least, _above, _equal = (partial(_compared, function) for function in (np.greater_equal, np.greater, np.equal))
_lower, _higher = partial(_bounded, True), partial(_bounded, False)
