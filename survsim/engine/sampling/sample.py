"""A block of parties that each meet one fate, drawn from keyed random streams."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from survsim.engine.core.arrays import Array, both, narrowed, rare, uniform, widened
from survsim.engine.core.crowd import Crowd, Stream
from survsim.engine.core.kernel import Rows
from survsim.engine.core.state import NEVER, NOW, Slot
from survsim.engine.core.streams import Bits
from survsim.engine.sampling.dice import Draws, keys_of
from survsim.notation.time import DAY, YEAR

WIDEST = 262_144  # parties in a block
WORTH_A_LONG_ROW = 60_000  # characters
FEW_MEMBERS = 24


class Sample(Crowd):
    """Until the first roll that can go two ways, one column stands for all the parties."""

    def __init__(self, size: int, block: range, seed: int) -> None:
        super().__init__(size)
        self._seed, self._first, self._block = seed, block.start, len(block)
        self._parties = len(block)  # in play
        self._numbers: Array | None = None  # in the block, where some are set aside
        self._keys: dict[Any, Array] = {}  # of all in the block, and of those in play
        self._used: Counter[Stream] = Counter()
        self.longest_row = YEAR if size * len(block) >= WORTH_A_LONG_ROW else DAY
        self._deaths: list[tuple[Array, Array]] = []  # flat indices in the block, and times

    def spread(self) -> None:
        self.width = self._parties

    def _key(self, stream: Stream) -> str:
        """A stream depends on the seed, the parties, the time and the purpose, and on no other draw."""
        self._used[stream] += 1
        return f"{self._seed} {self._first // WIDEST} {stream[0]} {self._used[stream]} {stream[1]}"

    def bits(self, stream: Stream) -> Bits:
        return Bits(f"{self._first} {self._key(stream)}", self._block, self._numbers)

    def draw(self, rows: Rows, numbers: Array, height: int, bits: Bits | None) -> Iterator[tuple[int | None, Array]]:
        assert bits
        cells = rows.certain(numbers) if numbers.shape[1] == 1 else None
        if cells is None:
            self.spread()
            cells = rows.draw(numbers, (height, self.width), bits)
        yield None, cells

    def dice(self, stream: Stream, members: range, registers: list[Any]) -> Draws:
        return Draws(self._key(stream), lambda: self._keys_of(members))

    def _keys_of(self, members: range) -> Array:
        self.spread()
        if "block" not in self._keys:
            self._keys["block"] = keys_of(self._seed, range(self._first, self._first + self._block), self.size)
        if "in play" not in self._keys:
            block = self._keys["block"]
            self._keys["in play"] = block if self._numbers is None else block.take(self._numbers, axis=1)
        return self._keys["in play"][members.start + 1 : members.stop + 1] if members else self._keys["in play"][:1]

    def pick(self, slot: Slot, odds: Array, height: int, stream: Stream) -> None:
        numbers = self.dice(stream, range(height if height > 1 else 0), []).numbers(0)
        if len(odds) == 2:
            self.state[slot] = (numbers > np.uint32(min(round(odds[0] * 2**32), 2**32 - 1))).view(np.int8)
        else:
            table = Rows()
            self.state[slot] = table.picked_by(
                uniform(table.add(tuple(range(len(odds))), tuple(odds.tolist()))), numbers
            )

    def choose(self, slot: Slot, among: Array, number: Array, stream: Stream) -> None:
        enough = number >= self.headcount(among)
        chosen = both(among, enough)
        self.state[slot] = chosen | self.state[slot] if self.state[slot].any() else chosen
        contested = both(number > 0, ~enough)
        draws = self.dice(stream, range(self.size), [])
        if not contested.any():
            return
        self.spread()
        shape = (self.size, self.width)
        parties = rare(widened(contested, 1, self.width))
        among = np.broadcast_to(among, shape).take(parties, axis=1)
        wanted, left = np.broadcast_to(number, (1, self.width)).take(parties), self.headcount(among)[0]
        chances = draws.numbers(0, parties)
        chosen = self.own(slot, self.size).reshape(shape)
        for member in range(self.size):
            places = chances[member].astype(np.int64) * left >> 32  # each of those left is as likely, to 1 in 2**23
            taken = both(among[member], places < wanted)
            chosen[member, parties.take(taken.nonzero()[0])] = True
            wanted, left = wanted - taken, left - among[member]

    def choose_one(self, slot: Slot, among: Array, stream: Stream) -> None:
        places = self.dice(stream, range(0), []).numbers(0) >> np.uint32(8)
        ranks = widened(among.view(np.uint8), self.size, self.width)
        for member in range(1, self.size):
            ranks[member] += ranks[member - 1]
        places *= ranks[-1]
        places >>= np.uint32(24)
        self.state[slot] = both(ranks == places.astype(np.uint8) + np.uint8(1), among)

    @contextmanager
    def only(self, mask: Array, for_good: bool = False) -> Iterator[None]:
        """They are gathered side by side, and put back afterwards."""
        if mask.size == 1:
            yield
            return
        state, parties = self.state, rare(mask)
        whole, numbers, width, keys = state.columns(), self._numbers, self.width, self._keys.pop("in play", None)
        state.change_all(lambda column: narrowed(column.take(parties, axis=1, mode="wrap")))
        gathered = state.columns()
        for column in gathered.values():
            column.flags.writeable = False
        self._numbers = parties if numbers is None else numbers.take(parties)
        self._parties = self.width = len(parties)
        yield
        played = state.columns()
        self._numbers, self._parties, self.width = numbers, width, width
        self._keys = {"block": self._keys["block"]} if "block" in self._keys else {}
        self._keys |= {} if keys is None else {"in play": keys}
        for slot, column in played.items():
            state[slot] = whole[slot]
            if column is not gathered[slot] and slot != NOW:
                state[slot] = _put_back(whole[slot], column, parties, width)

    def count(self, keys: Array, flat: Array) -> Array:
        return np.bincount(keys) if self.width == self._parties else np.bincount(keys) * self._parties

    def total(self, column: Array) -> int:
        if column.dtype == bool or (column.itemsize == 1 and column.view(np.uint8).max() <= 1):
            summed = int(np.count_nonzero(column))
        elif column.itemsize == 4 and max(int(column.max()), -int(column.min())) * column.size < 2**31:
            summed = int(column.sum(dtype=np.int32))  # several times as quick as a sum in a wider type
        elif column.itemsize < 8:
            summed = int(column.sum(dtype=np.int64))
        else:  # in short runs, whose sums cannot overflow
            summed = sum(np.add.reduceat(column[0], np.arange(0, column.size, 240)).tolist())
        return summed * (self._parties // len(column[0]))

    def bury(self, flat: Array, times: Array) -> None:
        if self._numbers is not None:
            flat = flat // self.width * self._block + self.gathered(self._numbers[None], flat)
        elif self.width < self._block:  # one column stands for all
            flat, times = (flat[:, None] * self._block + np.arange(self._block)), times[:, None]
        self._deaths.append((flat, times))

    def died(self) -> Array:
        """When each member of each party in the block died, or NEVER."""
        died = np.full((self.size, self._block), NEVER, np.int32)
        for flat, times in self._deaths:
            died.reshape(-1)[flat] = times
        return died

    def deaths(self) -> Iterator[tuple[int, int, int]]:
        if not self._deaths:
            return
        died = self.died()
        if self.size > FEW_MEMBERS:
            died = np.sort(died.T.copy()).T
        # For a few, numpy runs an odd-even sort of whole rows far faster than many short sorts.
        for sweep in range(self.size if self.size <= FEW_MEMBERS else 0):
            earlier, later = died[sweep % 2 : -1 : 2], died[sweep % 2 + 1 :: 2]
            earlier[...], later[...] = np.minimum(earlier, later), np.maximum(earlier, later)
        for order, column in enumerate(died, 1):
            times, counts = np.unique(column, return_counts=True)
            for time, parties in zip(times.tolist(), counts.tolist(), strict=True):
                if time != NEVER:
                    yield order, time, parties


def _put_back(whole: Array, some: Array, parties: Array, width: int) -> Array:
    if whole.shape[1] == some.shape[1] == 1 and (whole == some).all():
        return whole
    height = max(len(whole), len(some))
    merged = whole.astype(np.result_type(whole, some), copy=False)
    if merged.shape != (height, width) or not merged.flags.carray:
        merged = widened(merged, height, width)
    for member in range(height):
        merged[member][parties] = some[member % len(some)]
    return merged
