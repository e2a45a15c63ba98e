"""A block of parties that each meet one fate, drawn from keyed random streams."""

from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from survsim.engine.arrays import Array, both, rare, uniform
from survsim.engine.crowd import Crowd, Stream, T
from survsim.engine.kernel import Rows
from survsim.engine.outcomes import NEVER
from survsim.engine.positions import Phase
from survsim.engine.streams import Bits
from survsim.engine.table import ACTS, Few, Query, Table
from survsim.engine.throwers import AtRandom
from survsim.engine.turns import FewTurn, MarkedTurn, Turn
from survsim.notation.time import DAY, YEAR
from survsim.rule.batch import Thrower

WORTH_A_SHORTCUT = 4096  # parties
WORTH_A_LONG_ROW = 60_000  # characters
FEW_MEMBERS = 24
WORTH_PICKING_OUT = 16_384  # characters
FEW_ACT = 0.15  # of them, judged from the first parties


class Sample(Crowd):
    """Until the first roll that can go two ways, one column stands for all the parties."""

    def __init__(self, size: int, parties: int, seed: int, block: int) -> None:
        super().__init__(size)
        self._parties, self._seed, self._block = parties, seed, block
        self.longest_row = YEAR if size * parties >= WORTH_A_LONG_ROW else DAY
        self._used: Counter[Stream] = Counter()
        self.columns["died"] = uniform(NEVER)

    def spread(self) -> None:
        self.width = self._parties

    def _key(self, stream: Stream) -> str:
        """A stream depends on the seed, the block, the time and the purpose, and on no other draw."""
        self._used[stream] += 1
        return f"{self._seed} {self._block} {stream[0]} {self._used[stream]} {stream[1]}"

    def _bits(self, key: str) -> Bits:
        self.spread()
        return Bits(key)

    def few_who_act(self, table: Table, phase: Phase, positions: Array, height: int) -> Few | None:
        if positions.shape != (height, self._parties) or positions.size < WORTH_PICKING_OUT:
            return None
        if (table.idling(phase, positions[:, :256]) == ACTS).mean() > FEW_ACT:
            return None
        others = table.idling(phase, positions)
        flat = rare(others == ACTS)
        return Few(flat, others) if flat.size else None

    def draw(self, query: Query, height: int, stream: Stream) -> Iterator[Turn]:
        table, shape, key = query.table, (height, self._parties), self._key(stream)
        if query.few:  # each still gets the byte that is theirs
            drawn = table.rows.draw(query.rows(), shape, self._bits(key), query.few.flat)
            yield FewTurn(self, table, height, query.few, drawn)
            return
        cells = None
        if all(column.shape[1] == 1 for column in query.columns):
            cells = table.rows.certain(query.rows())
        if cells is None and self._parties >= WORTH_A_SHORTCUT and height * self._parties % 2 == 0:
            shortcut, columns = table.shortcut(query.phase, query.columns)
            if shortcut and (marks := shortcut.draw(columns, shape, self._bits(key))) is not None:
                yield MarkedTurn(self, table, shortcut, marks)
                return
        yield Turn(
            self, table, height, None, table.rows.draw(query.rows(), shape, self._bits(key)) if cells is None else cells
        )

    def play(
        self, who: Array, height: int, purpose: str, act: Callable[[Array, Thrower], T]
    ) -> Iterator[tuple[Array, T]]:
        self.spread()
        shape = (height, self._parties)
        flat = np.flatnonzero(np.broadcast_to(who, shape))
        yield flat, act(flat, AtRandom(lambda time, label: Bits(self._key((time, f"{purpose} {label}"))), shape, flat))

    def pick(self, name: str, odds: Array, height: int, stream: Stream) -> None:
        table = Rows()
        row = table.add(tuple(range(len(odds))), tuple(odds.tolist()))
        self.columns[name] = table.draw(uniform(row), (height, self._parties), self._bits(self._key(stream)))

    def choose(self, name: str, among: Array, number: Array, stream: Stream) -> None:
        enough = number >= self.headcount(among)
        chosen = both(among, enough)
        self.columns[name] = chosen | self.columns[name] if self.columns[name].any() else chosen
        contested = both(number > 0, ~enough)
        key = self._key(stream)
        if not contested.any():
            return
        bits = self._bits(key)
        shape = (self.size, self.width)
        parties = rare(np.broadcast_to(contested, (1, self.width)).copy())
        among = np.broadcast_to(among, shape).take(parties, axis=1)
        wanted, left = np.broadcast_to(number, (1, self.width)).take(parties), self.headcount(among)[0]
        chances = bits.words(-(-among.size // 2)).view(np.uint32)[: among.size].reshape(among.shape)
        chosen = self.own(name, self.size).reshape(shape)
        for member in range(self.size):
            places = chances[member].astype(np.int64) * left >> 32  # each of those left is as likely, to 1 in 2**24
            taken = both(among[member], places < wanted)
            chosen[member, parties.take(taken.nonzero()[0])] = True
            wanted, left = wanted - taken, left - among[member]

    def count(self, keys: Array, flat: Array) -> Array:
        return np.bincount(keys) if self.width > 1 else np.bincount(keys) * self._parties

    def total(self, column: Array) -> int:
        if column.dtype == bool:
            summed = int(np.count_nonzero(column))
        else:  # in short runs, whose sums cannot overflow
            summed = sum(np.add.reduceat(column[0], np.arange(0, column.size, 240), dtype=np.int64).tolist())
        return summed * (self._parties // len(column[0]))

    def bury(self, flat: Array, times: Array) -> None:
        self.own("died", self.size)[flat] = times

    def deaths(self) -> Iterator[tuple[int, int, int]]:
        if self.columns["died"].shape == (1, 1) and self.columns["died"].item() == NEVER:
            return
        died = self.columns["died"].copy()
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
                    yield order, time, parties * (self._parties // len(column))
