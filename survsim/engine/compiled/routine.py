"""A compiled piece of a rule file: a straight run of numpy calls from columns of the state to columns of the state."""

from collections.abc import Callable, Hashable
from itertools import count
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from survsim.engine.core.arrays import Array, fitting, widened
from survsim.engine.core.state import Slot
from survsim.engine.play.rules import Rules
from survsim.errors import InputError

MOST = 10**18
_STEPS = (1, 15, 63, 100, 1000, 16_000, 10**6, 10**9, 10**12, 10**15, MOST)  # by which a range widens
DICE = 0  # the register that holds them

Range = tuple[int, int]


class Load(NamedTuple):
    register: int
    slot: Slot
    dtype: np.dtype[Any]
    of_all: bool  # every member's, even while one acts


class Write(NamedTuple):
    register: int
    slot: Slot
    of_member: bool
    may_pass: tuple[bool, bool]  # the low and the high end of the column's range
    name: str  # for a message


class Instruction(NamedTuple):
    function: Callable[..., Any]
    register: int
    arguments: "itemgetter[Any]"


class Routines:
    """The routines of one journey, each compiled for the ranges that its columns have had so far.

    Narrow ranges give narrow types and constants. When a value passes its range, the range widens and the routines that
    use it are compiled again. Arithmetic is exact at any range, so none of this shows in a result.
    """

    def __init__(self) -> None:
        self.ranges: dict[Slot, Range] = {}
        self.known: dict[Hashable, Routine] = {}
        self.keys = count()

    def range(self, slot: Slot) -> Range:
        return self.ranges.get(slot, (0, 0))

    def hold(self, slot: Slot, low: int, high: int, name: str = "") -> None:
        """Make a column's range wide enough for these values."""
        least, most = self.range(slot)
        if low < least or high > most:
            if max(high, -low) > MOST:
                raise InputError(f'"{name}" comes to more than the limit of 10¹⁸.')
            least = least if low >= least else -next(step for step in _STEPS if step >= -low)
            most = most if high <= most else next(step for step in _STEPS if step >= high)
            self.ranges[slot] = least, most
            self.known = {key: routine for key, routine in self.known.items() if slot not in routine.slots}


class Routine(NamedTuple):
    routines: Routines
    slots: frozenset[Slot]  # whose ranges it rests on
    constants: list[Any]  # the registers as it begins
    loads: list[Load]
    calls: list[Instruction]
    writes: list[Write]
    results: list[tuple[Any, tuple[int, ...]]]  # for the caller: what each is, and its registers

    def run(self, rules: Rules, purpose: str | None, members: range, rollers: range) -> list[tuple[Any, list[Array]]]:
        """Play it for one member, for all, or for the party if there are none. A `purpose` gives the `rollers` dice."""
        state, crowd, registers = rules.state, rules.crowd, self.constants.copy()
        rows = slice(members.start, members.stop) if 0 < len(members) < crowd.size else None
        rules.spend_on_act(len(self.calls) * max(1, len(members)) * crowd.width // 100)
        if purpose is not None:
            registers[DICE] = crowd.dice(rules.stream(purpose), rollers, registers)
        for register, slot, dtype, of_all in self.loads:
            column = state[slot]
            if rows and not of_all and len(column) > 1:
                column = column[rows]
            registers[register] = column if column.dtype is dtype else column.astype(dtype)
        for function, register, arguments in self.calls:
            registers[register] = function(*arguments(registers))
        for write in self.writes:
            self._write(rules, write, registers[write.register], rows)
        return [(what, [registers[index] for index in indices]) for what, indices in self.results]

    def _write(self, rules: Rules, write: Write, values: Array, rows: slice | None) -> None:
        _, slot, of_member, (may_be_lower, may_be_higher), name = write
        state = rules.state
        if may_be_lower or may_be_higher:
            low, high = int(values.min()) if may_be_lower else 0, int(values.max()) if may_be_higher else 0
            self.routines.hold(slot, low, high, name)
        dtype = fitting(*self.routines.range(slot))
        values = values if values.dtype is dtype else values.astype(dtype)
        if rows and of_member:
            column = state[slot]
            shape = (rules.crowd.size, max(column.shape[1], values.shape[1]))
            if column.shape != shape or column.dtype is not dtype or not column.flags.carray:
                column = state[slot] = widened(column.astype(dtype, copy=False), *shape)
            column[rows] = values
        elif slot.field == "stores":
            rules.set_store(str(slot.key), values)
        else:
            state[slot] = values
