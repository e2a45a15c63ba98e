"""Builds a routine from arithmetic on whole numbers. Each value's range gives it the narrowest type that is exact."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from survsim.engine.compiled.routine import DICE, Instruction, Load, Routine, Routines, Write
from survsim.engine.core.arrays import Array, blended, fitting, higher, lower, uniform
from survsim.engine.core.state import Slot
from survsim.errors import InputError

_MASK = np.dtype(np.int8)
_COMPARE = {
    ">=": np.greater_equal,
    ">": np.greater,
    "<=": np.less_equal,
    "<": np.less,
    "==": np.equal,
    "!=": np.not_equal,
}


class Value(NamedTuple):
    """A column that the routine works out, or a constant where `low` is `high`. A mask is one from 0 to 1."""

    register: int
    low: int
    high: int

    @property
    def is_constant(self) -> bool:
        return self.low == self.high


def fixed(number: int) -> Value:
    return Value(-1, int(number), int(number))


ZERO, ONE = fixed(0), fixed(1)


class Code:
    """Works out what is constant at once, works out nothing twice, and drops what nothing reads."""

    def __init__(self, routines: Routines, given: Mapping[Slot, int] | None = None) -> None:
        """`given` are columns that are known to hold one value."""
        self._given = given or {}
        self._routines = routines
        self._registers: list[Any] = [None]  # each one's constant, if it has one
        self._types: dict[int, np.dtype[Any]] = {}
        self._known: dict[Hashable, int] = {}
        self._loads: list[Load] = []
        self._calls: list[tuple[Callable[..., Any], int, tuple[int, ...]]] = []
        self._checks: list[int] = []
        self._loaded: dict[tuple[Slot, bool], Value] = {}
        self._written: dict[Slot, tuple[Value, bool, str]] = {}
        self._results: list[tuple[Any, tuple[int, ...]]] = []
        self._sums: dict[tuple[int, int], Value] = {}  # by a sum's register and one term's: the other term
        self._unclipped: dict[int, Value] = {}
        self._sites = 0
        # What the rule itself looks at and changes, whatever is dropped: see `Footprint`.
        self.reads: set[Slot] = set()
        self.shares: set[Slot] = set()
        self.writes: set[Slot] = set()

    # The state

    def load(self, slot: Slot, of_all: bool = False) -> Value:
        if slot in self._written:
            return self._written[slot][0]
        if (slot, of_all) not in self._loaded:
            low, high = (self._given[slot],) * 2 if slot in self._given else self._routines.range(slot)
            register = self._new(fitting(low, high))
            self._loads.append(Load(register, slot, self._types[register], of_all))
            self._loaded[slot, of_all] = Value(register, low, high) if low < high else fixed(low)
        return self._loaded[slot, of_all]

    def store(self, slot: Slot, value: Value, of_member: bool, name: str = "") -> None:
        self._written[slot] = value, of_member, name

    def result(self, what: Any, *values: Value) -> None:
        """Hand these columns to whoever runs it."""
        self._results.append((what, tuple(self.column(value) for value in values)))

    def refuse(self, mask: Value, problem: str) -> None:
        if mask != ZERO:
            self._checks.append(self._call(_refuse, _MASK, self.column(mask), self.constant(problem)))

    # Arithmetic

    def add(self, one: Value, other: Value) -> Value:
        if ZERO in (one, other):
            return other if one == ZERO else one
        total = self._apply(np.add, one, other, one.low + other.low, one.high + other.high)
        self._sums[total.register, one.register] = other
        return total

    def subtract(self, one: Value, other: Value) -> Value:
        if other == ZERO or one == other:
            return one if other == ZERO else ZERO
        return self._apply(np.subtract, one, other, one.low - other.high, one.high - other.low)

    def multiply(self, one: Value, other: Value) -> Value:
        if ONE in (one, other):
            return other if one == ONE else one
        ends = [first * second for first in one[1:] for second in other[1:]]
        return self._apply(np.multiply, one, other, min(ends), max(ends))

    def floor_divide(self, top: Value, bottom: Value) -> Value:
        """The bottom must be 1 or more."""
        if bottom == ONE:
            return top
        ends = [first // second for first in top[1:] for second in bottom[1:]]
        return self._apply(np.floor_divide, top, bottom, min(ends), max(ends))

    def higher(self, one: Value, other: Value) -> Value:
        if one.low >= other.high or other.low >= one.high:
            return one if one.low >= other.high else other
        if one.is_constant or other.is_constant:
            return self._clipped(other, one.low, other.high) if one.is_constant else self.higher(other, one)
        return self._apply(higher, one, other, max(one.low, other.low), max(one.high, other.high))

    def lower(self, one: Value, other: Value) -> Value:
        if one.high <= other.low or other.high <= one.low:
            return one if one.high <= other.low else other
        if one.is_constant or other.is_constant:
            return self._clipped(other, other.low, one.low) if one.is_constant else self.lower(other, one)
        return self._apply(lower, one, other, min(one.low, other.low), min(one.high, other.high))

    def _clipped(self, value: Value, low: int, high: int) -> Value:
        whole = self._unclipped.get(value.register, value)
        dtype = fitting(whole.low, whole.high)
        register = self._call(
            np.ndarray.clip, dtype, *(self._typed(one, dtype) for one in (whole, fixed(low), fixed(high)))
        )
        self._unclipped[register] = whole
        return Value(register, low, high)

    def compare(self, op: str, one: Value, other: Value) -> Value:
        low, high = one.low - other.high, one.high - other.low
        outcomes = {bool(_COMPARE[op](sign, 0)) for sign in range(_sign(low), _sign(high) + 1)}
        if len(outcomes) == 1:
            return fixed(outcomes.pop())
        if other == ZERO and one[1:] == (0, 1) and op in (">", "!="):
            return one
        dtype = fitting(min(one.low, other.low), max(one.high, other.high))
        truths = self._call(_COMPARE[op], np.dtype(bool), self._typed(one, dtype), self._typed(other, dtype))
        return Value(self._call(np.ndarray.view, _MASK, truths, self.constant(_MASK)), 0, 1)

    def both(self, *masks: Value) -> Value:
        found = ONE
        for mask in masks:
            found = found if mask == found else self.multiply(found, mask)
        return found

    def either(self, one: Value, other: Value) -> Value:
        if one.is_constant or other.is_constant or one == other:
            return self.higher(one, other) if one != other else one
        return self._apply(np.bitwise_or, one, other, 0, 1)

    def low_bits(self, value: Value) -> Value:
        """The last two."""
        return fixed(value.low & 3) if value.is_constant else self._apply(np.bitwise_and, value, fixed(3), 0, 3)

    def nonzero(self, value: Value) -> Value:
        return self.compare("!=", value, ZERO)

    def negated(self, mask: Value) -> Value:
        return self.subtract(ONE, mask)

    def choose(self, mask: Value, one: Value, other: Value) -> Value:
        """`one` where the mask is 1."""
        if mask.is_constant or one == other:
            return other if mask == ZERO else one
        low, high = min(one.low, other.low), max(one.high, other.high)
        if other == ZERO:
            return self.multiply(one, mask)
        dtype = fitting(low, high)
        if dtype.itemsize > 2:
            columns = (self._typed(value, dtype, as_column=True) for value in (one, other))
            return Value(self._call(blended, dtype, self.column(mask), *columns), low, high)
        base = self._typed(other, dtype)
        gap = self._sums.get((one.register, other.register)) if not other.is_constant else None
        if gap is None and one.is_constant and other.is_constant:
            gap = fixed(one.low - other.low)
        if gap is not None and fitting(*gap[1:]).itemsize <= dtype.itemsize:
            masked = self._typed(self.multiply(gap, mask), dtype)
        else:
            whole = self._call(np.subtract, dtype, self._typed(one, dtype), base)
            masked = self._call(np.multiply, dtype, whole, self._typed(mask, dtype))
        return Value(self._call(np.add, dtype, base, masked), low, high)

    def within(self, value: Value, low: int, high: int) -> Value:
        """The same value, where it is known to be in this range."""
        low, high = max(low, value.low), min(high, value.high)
        return Value(value.register, low, high) if low < high else fixed(low)

    def computed(self, function: Callable[..., Array], low: int, high: int, *arguments: int) -> Value:
        """What any function of two or more registers gives."""
        if low == high:
            return fixed(low)
        dtype = fitting(low, high)
        found = self._call(function, np.dtype(np.void), *arguments)
        return Value(self._call(_as_type, dtype, found, self.constant(dtype)), low, high)

    def thrown(self, method: str, high: int, odds: object, *arguments: Value) -> Value:
        """A call on the dice. Its site is its number in the text, whatever is dropped before it."""
        self._sites += 1
        if arguments[0] == ZERO:
            return ZERO
        fixtures = (DICE, self.constant(method), self.constant(self._sites), self.constant(odds))
        return self.computed(_throw, 0, high, *fixtures, *map(self.column, arguments))

    @property
    def loaded(self) -> frozenset[Slot]:
        return frozenset(slot for slot, _ in self._loaded)

    @property
    def may_roll(self) -> bool:
        return self._sites > 0

    @property
    def reports(self) -> bool:
        return any(not isinstance(what, (str, Slot)) for what, _ in self._results)

    def column(self, value: Value) -> int:
        """A register that holds it as a column of its narrowest type."""
        return self._typed(value, fitting(value.low, value.high), as_column=True)

    def constant(self, held: Hashable) -> int:
        key = ("constant", type(held), held)
        if key not in self._known:
            self._known[key] = self._new(np.dtype(np.void), held)
        return self._known[key]

    def _apply(self, function: Callable[..., Any], one: Value, other: Value, low: int, high: int) -> Value:
        if low == high:
            return fixed(low)
        dtype = fitting(min(low, one.low, other.low), max(high, one.high, other.high))
        as_column = not isinstance(function, np.ufunc)
        return Value(
            self._call(function, dtype, *(self._typed(it, dtype, as_column) for it in (one, other))), low, high
        )

    def _typed(self, value: Value, dtype: np.dtype[Any], as_column: bool = False) -> int:
        if value.is_constant:
            key = ("number", value.low, dtype, as_column)
            if key not in self._known:
                number = uniform(value.low, dtype) if as_column else np.array(value.low, dtype)
                number.flags.writeable = False
                self._known[key] = self._new(dtype, number)
            return self._known[key]
        if self._types[value.register] == dtype:
            return value.register
        return self._call(np.ndarray.astype, dtype, value.register, self.constant(dtype))

    def _copy(self, register: int) -> int:
        copy = self._new(dtype := self._types[register])
        self._calls.append((np.array, copy, (register, self.constant(dtype))))
        return copy

    def _new(self, dtype: np.dtype[Any], constant: Any = None) -> int:
        self._types[len(self._registers)] = dtype
        self._registers.append(constant)
        return len(self._registers) - 1

    def _call(self, function: Callable[..., Any], dtype: np.dtype[Any], *arguments: int) -> int:
        key = (function, arguments)
        if key not in self._known:
            self._known[key] = self._new(dtype)
            self._calls.append((function, self._known[key], arguments))
        return self._known[key]

    # The end

    def finish(self, kept_locals: Collection[Slot]) -> Routine:
        writes, loaded = [], {load.register for load in self._loads}
        held = set(loaded)
        for slot, (value, of_member, name) in self._written.items():
            if (slot.field == "locals" and slot not in kept_locals) or value == self._loaded.get((slot, False)):
                continue
            register, (low, high) = self.column(value), self._routines.range(slot)
            register = self._copy(register) if register in held else register  # no two columns are one array
            held.add(register)
            writes.append(Write(register, slot, of_member, (value.low < low, value.high > high), name))
        # A member's row is written in place, so what it held before is handed back as a copy.
        self._results = [
            (what, tuple(self._copy(one) if one in loaded else one for one in some)) for what, some in self._results
        ]
        kept = {
            *self._checks,
            *(write.register for write in writes),
            *(one for _, some in self._results for one in some),
        }
        calls, needed = _needed(self._calls, kept)
        places = _places(calls, kept | {index for index, held in enumerate(self._registers) if held is not None})
        return Routine(
            self._routines,
            frozenset([*(slot for slot, _ in self._loaded), *(write.slot for write in writes)]),
            self._registers,
            [load for load in self._loads if load.register in needed],
            [
                Instruction(call, places[out], itemgetter(*(places.get(one, one) for one in ins)))
                for call, out, ins in calls
            ],
            [write._replace(register=places.get(write.register, write.register)) for write in writes],
            [(what, tuple(places.get(one, one) for one in some)) for what, some in self._results],
        )


Calls = Sequence[tuple[Callable[..., Any], int, tuple[int, ...]]]


def _needed(calls: Calls, kept: set[int]) -> tuple[Calls, set[int]]:
    needed, live = set(kept), []
    for call in reversed(calls):
        if call[1] in needed:
            needed.update(call[2])
            live.append(call)
    return live[::-1], needed


def _places(calls: Calls, kept: set[int]) -> dict[int, int]:
    """Where each call puts its result: over one that is done with, whose memory is still in the cache."""
    last_use = {register: index for index, (_, _, arguments) in enumerate(calls) for register in arguments}
    places: dict[int, int] = {}
    free: list[int] = []
    for index, (_, register, arguments) in enumerate(calls):
        done = (one for one in dict.fromkeys(arguments) if last_use[one] == index and one in places and one not in kept)
        free += [places[one] for one in done]
        places[register] = free.pop() if free else register
    return places


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)


def _as_type(column: Array, dtype: np.dtype[Any]) -> Array:
    return column.astype(dtype, copy=False)


def _throw(dice: Any, method: str, *arguments: Any) -> Any:
    return getattr(dice, method)(*arguments)


def _refuse(mask: Array, problem: str) -> None:
    if mask.any():
        raise InputError(problem)
