"""How a batch's dice fall: at random for a sample, and every way for the solver."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

from survsim.engine.arrays import Array, spread_out, uniform
from survsim.engine.kernel import FINE_BITS, Rows
from survsim.engine.streams import Bits
from survsim.rule.batch import Thrower
from survsim.rule.columns import fitting

FEW_FACES = 1000

T = TypeVar("T")


class AtRandom:
    """Each member gets the random bits that are theirs, whoever else is in the batch."""

    def __init__(self, bits: Callable[[int, str], Bits], shape: tuple[int, int], flat: Array) -> None:
        self._bits, self._shape, self._flat = bits, shape, flat

    def face(self, chances: tuple[float, ...], on: Array | None, time: int, label: str) -> Array:
        bits, ways = self._bits(time, label), len(chances)
        if ways > FEW_FACES or not _is_even(chances):
            faces: Array = _guide(chances).draw(uniform(0), self._shape, bits, self._flat)[0]
            return faces.astype(fitting(ways))
        # Each face has as many of the 65,536 values. The few that are left over are drawn again.
        faces = bits.bytes((self._shape[0], 2 * self._shape[1])).view(np.uint16).take(self._flat)
        faces //= np.uint16(2**16 // ways)
        if faces.max() >= ways:
            over = (faces >= ways).nonzero()[0]
            faces[over] = bits.below(FINE_BITS, over.size) * ways >> FINE_BITS
        return faces.view(np.int16)

    def reaches(self, chances: tuple[float, ...], face: Any, on: Array | None, time: int, label: str) -> Array:
        reached: Array = self.face(chances, on, time, label) >= face
        return reached


@lru_cache(maxsize=256)
def _is_even(chances: tuple[float, ...]) -> bool:
    return len(chances) > 1 and len(set(chances)) == 1


@lru_cache(maxsize=256)
def _guide(chances: tuple[float, ...]) -> Rows:
    rows = Rows()
    rows.add(tuple(range(len(chances))), chances)
    return rows


def every_way(members: int, act: Callable[[Array, Thrower], T], spend: Callable[[int], None]) -> tuple[Array, Array, T]:
    """Play an act with a copy of each member for each way that their dice can fall.

    `act` is told which member each copy is of, and `spend` how many copies are about to be made. Returns those
    members, each copy's chance, and what `act` returned.
    """
    copies, chances, fallen = np.arange(members), np.ones(members), list[Array]()
    while True:
        try:
            return copies, chances, act(copies, _Fallen(fallen, len(copies)))
        except _Fork as fork:
            spend(int(fork.lengths.sum()))
            split, entries = spread_out(fork.firsts, fork.lengths)
            copies, chances = copies.take(split), chances.take(split) * fork.chances.take(entries)
            fallen = [*(roll.take(split) for roll in fallen), fork.falls.take(entries)]


class _Fork(BaseException):
    """A roll that has yet to fall, which is no fault. For each member: the first of its `chances`, and how many."""

    def __init__(self, firsts: Array, lengths: Array, chances: Array, falls: Array) -> None:
        self.firsts, self.lengths, self.chances, self.falls = firsts, lengths, chances, falls


class _Fallen:
    """Gives the rolls that have fallen so far. At the next, each copy is split, and the act starts again."""

    def __init__(self, fallen: list[Array], size: int) -> None:
        self._fallen, self._size = iter(fallen), size

    def face(self, chances: tuple[float, ...], on: Array | None, time: int, label: str) -> Array:
        if (faces := next(self._fallen, None)) is not None:
            return faces
        rolls = np.ones(self._size, bool) if on is None else on
        faces = np.arange(-1, len(chances), dtype=fitting(len(chances))).clip(0)
        raise _Fork(rolls * 1, np.where(rolls, len(chances), 1), np.array([1, *chances]), faces)

    def reaches(self, chances: tuple[float, ...], face: Any, on: Array | None, time: int, label: str) -> Array:
        if (reached := next(self._fallen, None)) is not None:
            return reached
        face = np.broadcast_to(face, self._size) * (1 if on is None else on)
        short, enough = np.cumsum([0, *chances]), np.cumsum([0, *chances[::-1]])[::-1]
        short[-1] = enough[0] = 1
        odds = np.column_stack([short, enough]).ravel()  # by face, and then by whether it is reached
        is_sure = (face == 0) | (face == len(chances))
        raise _Fork(2 * face.astype(np.intp) + (face == 0), 2 - is_sure, odds, np.arange(len(odds)) % 2 == 1)
