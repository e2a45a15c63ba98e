"""A quicker way to the kernel's very same draws, where few rows and outcomes are in play."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np

from survsim.engine.core.arrays import Array, rare
from survsim.engine.core.kernel import CELLS, FINE_BITS, LEFT_OVER, Rows
from survsim.engine.core.lookup import Numbered, Packing
from survsim.engine.core.streams import Bits

MAX_BITS = 22
UNSURE = 0

T = TypeVar("T")


class Shortcut:
    """Copies of the guides, laid out by the ids that lead to each row, so that a draw needs no look-up before it.

    They hold each cell as a mark of one byte. Two marks side by side then index a table of 16 bits, which halves the
    gathers that follow.
    """

    def __init__(self, rows: Rows, row_of: Callable[..., int], columns: int) -> None:
        self._rows, self._row_of = rows, row_of
        self._packing = Packing([0] * columns, spare=8)
        self._row = self._guide = self._mark_of_entry = np.empty(0, np.uint8)
        self._kept: dict[Hashable, Any] = {}
        self.cells = Numbered(int(LEFT_OVER))  # by mark
        self.by_mark = np.zeros(1, np.int32)  # the same, with a harmless cell for UNSURE
        self.common: set[int] = set()  # the marks that have a guide cell to themselves
        self.settled = self._guide  # the marks that the last draw settled by a finer one

    def draw(self, columns: Sequence[Array], shape: tuple[int, int], bits: Bits) -> Array | None:
        """A mark for each member of each party, or None if too much is in play."""
        packing = self._packing.holding(columns)
        if packing.total > MAX_BITS or len(self.cells) > 256:
            return None
        if packing is not self._packing or not self._row.size:
            self._packing = packing
            self._guide = np.zeros(1 << packing.total, np.uint8)
            self._row = np.full(len(self._guide) // CELLS, -1, np.int32)
        spots = packing.pack(columns)
        spots = np.add(spots, bits.bytes(shape), out=spots if spots.shape == shape else None)
        while True:
            marks = self._guide.take(spots, mode="wrap")
            unsure = rare(marks == UNSURE)
            keys = spots.take(unsure).astype(np.intp)
            rows = self._row.take(keys >> 8)
            if not unsure.size or rows.min() >= 0:
                entries = self._rows.finer(rows + (keys & CELLS - 1), bits.below(FINE_BITS, unsure.size))
                marks.reshape(-1)[unsure] = self.settled = self._mark_of_entry.take(entries)
                return marks
            if not self._learn(np.bincount(keys[rows < 0] >> 8).nonzero()[0]):
                return None

    def paired(self, name: Hashable, by_cell: Callable[[Array], Array]) -> Array:
        """For every two marks side by side, their two values."""

        def pairs() -> Array:
            values = by_cell(self.by_mark)
            both = np.zeros((len(values), 256, 2), values.dtype)
            both[:, : len(values), 0], both[:, : len(values), 1] = values, values[:, None]
            return both.reshape(-1, 2)

        return self.keep(("paired", name), pairs)

    def keep(self, name: Hashable, work_out: Callable[[], T]) -> T:
        """Something that follows from the marks, worked out once until there are more."""
        if name not in self._kept:
            self._kept[name] = work_out()
        value: T = self._kept[name]
        return value

    def _learn(self, keys: Array) -> bool:
        table = self._rows
        ids = self._packing.unpack(keys << 8)
        rows = list(map(self._row_of, *ids)) if ids else [self._row_of()]
        firsts = [(table.first[row // CELLS], table.length[row // CELLS]) for row in rows]
        entries = [entry for first, length in firsts for entry in range(first, first + length)]
        known = len(self.cells)
        marks = [self.cells(table.cells[entry]) for entry in entries]
        if len(self.cells) > 256:
            return False
        if len(self.cells) > known:
            self._kept.clear()
            self.by_mark = np.array([0, *self.cells.values[1:]], np.int32)
        self._mark_of_entry = np.resize(self._mark_of_entry, len(table.cells))
        self._mark_of_entry[entries] = marks
        self._row[keys] = rows
        guides = table.guides().reshape(-1, CELLS)[self._row[keys] // CELLS]
        cells = np.array(self.cells.values)
        order = cells.argsort()
        self._guide.reshape(-1, CELLS)[keys] = guides = order[cells[order].searchsorted(guides)]
        self.common.update(np.bincount(guides.ravel()).nonzero()[0].tolist())
        return True
