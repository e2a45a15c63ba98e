"""Many parties side by side. A `Sample` draws one fate for each; the solver's `Branches` follows every fate."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from survsim.engine.core.arrays import Array, both, uniform, widened
from survsim.engine.core.codes import ARRIVED
from survsim.engine.core.kernel import Rows
from survsim.engine.core.odds import Roller
from survsim.engine.core.state import Slot, State
from survsim.engine.core.streams import Bits
from survsim.rule.stages import Rung

_DOWN, _DEAD = np.int8(Rung.DOWN), np.int8(Rung.DEAD)
FEW_ROWS = 8  # numpy wraps an index by taking the width from it again and again
EVERYONE = uniform(1, bool)

Stream = tuple[int, str]  # the time, and what the draw is for


class Crowd(ABC):
    longest_row = 0  # the most seconds of a rule in Python that may be played as one row
    splits = False  # whether a die splits a party, so that members must roll one at a time
    keeps_step = False  # whether all parties go through the same moments

    def __init__(self, size: int) -> None:
        self.size, self.width = size, 1
        self.state = State()

    def own(self, slot: Slot, height: int) -> Array:
        """The column at full size and flat, to be written in place. One that others may hold is read-only."""
        column = self.state[slot]
        if column.shape != (height, self.width) or not column.flags.carray:
            column = self.state[slot] = widened(column, height, self.width)
        return column.reshape(-1)

    def gathered(self, column: Array, flat: Array) -> Array:
        """A column's values at these flat indices, or its one value."""
        if column.size == 1:
            return column.reshape(1)
        if column.shape[1] == 1:
            return column.take(flat // self.width)
        if len(column) == 1 and self.size > FEW_ROWS:
            return column.take(self.parties(flat))
        return column.take(flat, mode="wrap")

    def parties(self, flat: Array) -> Array:
        """The party of each flat index."""
        parties: Array = flat - flat // self.width * self.width
        return parties

    def alive(self) -> Array:
        alive: Array = self.state.rung != _DEAD
        return alive

    def standing(self) -> Array:
        standing: Array = self.state.rung < _DOWN
        return standing

    def under_way(self) -> Array:
        """The parties that have anyone alive, and have not arrived."""
        fittest = np.minimum.reduce(self.state.rung, axis=0, keepdims=True)
        return both(fittest != _DEAD, self.state.scene != ARRIVED)

    def headcount(self, mask: Array) -> Array:
        """How many of each party's members the mask holds."""
        if len(mask) == 1:
            return mask * np.int16(self.size)
        counts: Array = np.add.reduce(mask.view(np.uint8), axis=0, keepdims=True, dtype=np.uint8).astype(np.int16)
        return counts

    def bits(self, stream: Stream) -> Bits | None:
        """The random bits for one draw from a table, if it draws at random."""
        return None

    def spread(self) -> None:  # noqa: B027
        """Give each party a column of its own, where one has stood for all."""

    @abstractmethod
    def draw(self, rows: Rows, numbers: Array, height: int, bits: Bits | None) -> Iterator[tuple[int | None, Array]]:
        """A cell from each row, for one member at a time or for all (None). Apply each before asking for the next."""

    @abstractmethod
    def dice(self, stream: Stream, members: range, registers: list[Any]) -> Roller:
        """For these members, or for the party if there are none. The columns in `registers` follow any split."""

    @abstractmethod
    def pick(self, slot: Slot, odds: Array, height: int, stream: Stream) -> None:
        """Fill a column with indices into `odds`."""

    @abstractmethod
    def choose(self, slot: Slot, among: Array, number: Array, stream: Stream) -> None:
        """Add to the mask in a column `number` of the members `among`, at random."""

    def choose_one(self, slot: Slot, among: Array, stream: Stream) -> None:
        """Mark in a column one of the members `among`, at random."""
        self.state[slot] = uniform(0, bool)
        self.choose(slot, among, uniform(1), stream)

    @abstractmethod
    def only(self, mask: Array, for_good: bool = False) -> AbstractContextManager[None]:
        """Nothing is to happen to the other parties, so they may be set aside."""

    @abstractmethod
    def count(self, keys: Array, flat: Array) -> Array:
        """How many parties have each key, given a key for each flat index."""

    @abstractmethod
    def total(self, column: Array) -> int | float:
        """The sum of a party column of whole numbers."""

    @abstractmethod
    def bury(self, flat: Array, times: Array) -> None:
        """Note these deaths."""

    @abstractmethod
    def deaths(self) -> Iterator[tuple[int, int, int | float]]:
        """How many parties had their first, second and later death at each time: (order, time, parties)."""

    def forget(self) -> None:  # noqa: B027
        """Called when a column has lost what told some parties apart."""

    def merge(self) -> None:  # noqa: B027
        """Called after one member's act."""

    def tidy(self) -> None:  # noqa: B027
        """Called once all members have acted."""
