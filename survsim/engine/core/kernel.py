"""The kernel: one draw from a table row for every member of every party."""

from collections.abc import Callable
from itertools import accumulate

import numpy as np

from survsim.engine.core.arrays import Array, rare
from survsim.engine.core.lookup import Growing
from survsim.engine.core.streams import Bits

CELLS = 256  # in each row's guide, so one random byte picks a cell
FINE_BITS = 36  # of the second draw
LEFT_OVER = np.iinfo(np.int32).min


class Rows:
    """Distributions over cells. A row is known by where its guide begins: its number times CELLS.

    Each entry fills as many whole cells of the guide as its chance covers. The fractions that are left over share the
    last few, where a second, finer draw decides, so nothing is rounded to 1 in 256.
    """

    def __init__(self) -> None:
        self.first, self.length = Growing("int64"), Growing("int64")  # by row
        self.cells, self.chances = Growing(), Growing("float64")  # by entry
        self._bounds = Growing("int64")  # where each entry's fraction ends, at 2**FINE_BITS steps to a guide cell
        self._guide = np.empty(0, np.int32)
        self._guided = 0  # rows
        self._known: dict[tuple[tuple[int, ...], tuple[float, ...]], int] = {}

    def __len__(self) -> int:
        return len(self.first)

    def add(self, cells: tuple[int, ...], chances: tuple[float, ...]) -> int:
        new = len(self.first) * CELLS
        row = self._known.setdefault((cells, chances), new)
        if row == new:
            self.first.append(len(self.cells))
            self.length.append(len(cells))
            self.cells += cells
            self.chances += chances
        return row

    def certain(self, rows: Array) -> Array | None:
        """The cells of these rows, if each has only one."""
        numbers = rows // CELLS
        return self.cells.at(self.first.at(numbers)) if self.length.at(numbers).max() == 1 else None

    def draw(self, rows: Array, shape: tuple[int, int], bits: Bits) -> Array:
        """A cell from each row, for a crowd of this shape."""
        return self._cells(rows + bits.bytes(shape), lambda unsure: bits.below(FINE_BITS, unsure.size))

    def picked_by(self, rows: Array, numbers: Array) -> Array:
        """The cells that these random numbers of 32 bits pick."""
        spots = rows + (numbers >> np.uint32(24)).view(np.int32)
        return self._cells(spots, lambda unsure: (numbers.take(unsure) & 0xFF_FFFF).astype(np.int64) << FINE_BITS - 24)

    def finer(self, spots: Array, fine: Array) -> Array:
        """The entries that a second draw picks among the fractions."""
        entries: Array = self._bounds.array.searchsorted(spots.astype(np.int64) << FINE_BITS | fine, side="right")
        return entries

    def _cells(self, spots: Array, second_draw: Callable[[Array], Array]) -> Array:
        cells = self.guides().take(spots, mode="wrap")
        if (unsure := rare(cells == LEFT_OVER)).size:
            cells.reshape(-1)[unsure] = self.cells.at(self.finer(spots.take(unsure), second_draw(unsure)))
        return cells

    def guides(self) -> Array:
        """All the guides, end to end. They are made when first drawn from, since the solver needs none."""
        if self._guided < len(self):
            cells, repeats = [], []
            for number in range(self._guided, len(self)):
                entries = slice(self.first[number], self.first[number] + self.length[number])
                covered = [round(chance * CELLS * 2**FINE_BITS) for chance in self.chances[entries]]
                whole = [steps >> FINE_BITS for steps in covered]
                start, end = number * CELLS + sum(whole) << FINE_BITS, (number + 1) * CELLS << FINE_BITS
                fractions = accumulate([steps % 2**FINE_BITS for steps in covered[:-1]])
                self._bounds += [*[min(end, start + total) for total in fractions], end]
                cells += [*self.cells[entries], LEFT_OVER]
                repeats += [*whole, CELLS - sum(whole)]
            if len(self._guide) < len(self) * CELLS:
                self._guide = np.resize(self._guide, 2 * len(self) * CELLS)
            self._guide[self._guided * CELLS : len(self) * CELLS] = np.repeat(cells, repeats)
            self._guided = len(self)
        return self._guide
