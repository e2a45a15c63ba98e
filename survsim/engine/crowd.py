"""Many parties side by side. A `Sample` draws one fate for each; the solver's `Branches` follows every fate."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from survsim.engine.arrays import Array
from survsim.engine.positions import Phase
from survsim.engine.table import Few, Query, Table
from survsim.engine.turns import Turn
from survsim.rule.batch import Thrower
from survsim.rule.stages import Rung

_DEAD = np.int8(Rung.DEAD)

T = TypeVar("T")
Stream = tuple[int, str]  # the time, and what the draw is for


class Crowd(ABC):
    """Named columns shaped (members, parties). Either side is 1 where all are alike, as for a party's own columns."""

    longest_row = 0  # the most seconds of steps that may be played as one row

    def __init__(self, size: int) -> None:
        self.size, self.width = size, 1
        self.columns: dict[str, Array] = {}

    def own(self, name: str, height: int) -> Array:
        """The column at full size and flat, to be written in place."""
        column = self.columns[name]
        if column.shape != (height, self.width) or not column.flags.c_contiguous:
            self.columns[name] = np.empty((height, self.width), column.dtype)
            self.columns[name][...] = column
        return self.columns[name].reshape(-1)

    def at(self, name: str, flat: Array) -> Array:
        """A member column's values at these flat indices, or its one value."""
        return self.gathered(self.columns[name], flat)

    def of(self, column: Array, few: Few | None) -> Array:
        """The column for those few alone, as if each were a party of one."""
        return column if few is None else self.gathered(column, few.flat)[None]

    def gathered(self, column: Array, flat: Array) -> Array:
        if column.size == 1:
            return column.reshape(1)
        if column.shape[1] == 1:
            return column.take(flat // self.width)
        return column.take(self.parties(flat) if len(column) == 1 else flat)

    def parties(self, flat: Array) -> Array:
        """The party of each flat index."""
        parties: Array = flat - flat // self.width * self.width
        return parties

    def alive(self) -> Array:
        alive: Array = self.columns["rung"] != _DEAD
        return alive

    def headcount(self, mask: Array) -> Array:
        """How many of each party's members the mask holds."""
        if len(mask) == 1:
            return mask * np.int16(self.size)
        counts: Array = np.add.reduce(mask.view(np.uint8), axis=0, keepdims=True, dtype=np.uint8).astype(np.int16)
        return counts

    def few_who_act(self, table: Table, phase: Phase, positions: Array, height: int) -> Few | None:
        """Given that nothing which they sense has changed. None where it is as quick to play everyone."""
        return None

    @abstractmethod
    def draw(self, query: Query, height: int, stream: Stream) -> Iterator[Turn]:
        """An outcome from each row. The caller applies each turn before it asks for the next."""

    @abstractmethod
    def play(
        self, who: Array, height: int, purpose: str, act: Callable[[Array, Thrower], T]
    ) -> Iterator[tuple[Array, T]]:
        """Give `act` the flat indices of `who`, and dice. It must change nothing, since it may be begun again.

        Yields what it returns, with the indices that those members now have.
        """

    @abstractmethod
    def pick(self, name: str, odds: Array, height: int, stream: Stream) -> None:
        """Fill a column with indices into `odds`."""

    @abstractmethod
    def choose(self, name: str, among: Array, number: Array, stream: Stream) -> None:
        """Add to the mask in a column `number` of the members `among`, at random."""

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

    def tidy(self) -> None:  # noqa: B027
        """Called between acts, when no column is half written."""
