"""Every fate of one party at once: each column is a way that things may stand, with its probability."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from survsim.engine.core.arrays import Array, hashed, narrowed, spread_out, uniform
from survsim.engine.core.crowd import Crowd, Stream
from survsim.engine.core.kernel import CELLS, Rows
from survsim.engine.core.odds import RollOdds
from survsim.engine.core.state import NEVER, Slot
from survsim.engine.core.streams import Bits
from survsim.errors import SurvsimError, TooLargeError

NEGLIGIBLE = 1e-16  # a branch less likely than this is dropped, and its mass reported
ACT_WORK = 2000  # what an act costs however few the branches, in numbers moved
MAX_HELD = 40_000_000  # numbers in memory at once
ROWS, AMONG, WANTED = (Slot("marks", name) for name in ("rows", "among", "wanted"))
_BLANKS = {"positions": 0, "tracks": 0, "staged": 0, "counters": 0, "clocks": NEVER}  # what the dead hold


class Branches(Crowd):
    """Members branch one at a time. Branches that meet again are merged, and like members count as a multiset."""

    splits = keeps_step = True  # branches can merge only if they are at the same time
    negligible = NEGLIGIBLE

    def __init__(self, groups: Sequence[int], allowance: int) -> None:
        """`allowance` is the work after which it gives up."""
        super().__init__(sum(groups))
        self.weights = np.ones(1)
        self.pruned = 0.0
        self.refusal: SurvsimError = TooLargeError(
            "This scenario has too many ways to go for an exact answer. "
            "Use simulate instead (on the command line, leave out --exact)."
        )
        self.work, self._allowance = 0, allowance
        ends = np.cumsum(groups).tolist()
        self._alike = [slice(end - size, end) for size, end in zip(groups, ends, strict=True) if size > 1]
        self._deaths: Counter[tuple[int, int]] = Counter()
        self._unmerged = self._untidy = False

    def draw(self, rows: Rows, numbers: Array, height: int, bits: Bits | None) -> Iterator[tuple[int | None, Array]]:
        self.spend(self.width * height + ACT_WORK)
        if (cells := rows.certain(numbers)) is not None:
            yield None, cells
            return
        self.state[ROWS] = numbers // CELLS
        for member in range(height):
            own = self.own(ROWS, height).reshape(height, -1)[member]
            firsts, lengths = rows.first.at(own), rows.length.at(own)
            own[...] = 0  # so that branches which differed only in this row can meet
            if member == height - 1:
                del self.state.marks[ROWS.key]
            entries = self.branch(firsts, lengths, rows.chances.array)[1] if lengths.max() > 1 else firsts
            yield member if height > 1 else None, rows.cells.at(entries)[None]
            if member < height - 1:
                self.merge()

    def dice(self, stream: Stream, members: range, registers: list[Any]) -> "_Splits":
        self.spend(self.width * max(1, len(members)) + ACT_WORK)
        self._untidy = True
        return _Splits(self, registers)

    def pick(self, slot: Slot, odds: Array, height: int, stream: Stream) -> None:
        self.state[slot] = uniform(0)
        self._merge()
        for member in range(height):
            _, picked = self.branch(np.zeros(self.width, int), np.full(self.width, len(odds)), odds)
            self.own(slot, height).reshape(height, -1)[member] = picked

    def choose(self, slot: Slot, among: Array, number: Array, stream: Stream) -> None:
        state = self.state
        state[AMONG], state[WANTED] = among.copy(), number
        for member in range(self.size):
            among = self.own(AMONG, self.size).reshape(self.size, -1)
            chance = np.clip(among[member] * state[WANTED][0] / np.maximum(among.sum(axis=0), 1), 0, 1)
            among[member] = False
            _, taken = self.either(1 - chance, chance)
            self.own(slot, self.size).reshape(self.size, -1)[member] |= taken
            state[WANTED] = state[WANTED] - taken
        del state.marks[AMONG.key], state.marks[WANTED.key]

    @contextmanager
    def only(self, mask: Array, for_good: bool = False) -> Iterator[None]:
        if for_good and mask.size > 1:
            self.keep(kept := mask[0].nonzero()[0], self.weights.take(kept))
        yield

    def count(self, keys: Array, flat: Array) -> Array:
        return np.bincount(keys, self.shares().take(self.parties(flat)))

    def total(self, column: Array) -> float:
        return float((column[0] * self.shares()).sum())

    def shares(self) -> Array:
        """The probability of each branch."""
        return self.weights

    def bury(self, flat: Array, times: Array) -> None:
        parties = self.parties(flat)
        after = self.size - np.broadcast_to(self.headcount(self.alive()), (1, self.width)).take(parties)
        if len(flat) > 1:  # several of one party may die in one certain turn
            order = np.argsort(parties, kind="stable")
            after[order] -= np.arange(len(order)) - np.searchsorted(parties[order], parties[order])
        for number, mass in enumerate(self.count(after, flat).tolist()):
            self._deaths[number, int(times[0])] += mass

    def deaths(self) -> Iterator[tuple[int, int, float]]:
        return ((order, time, mass) for (order, time), mass in self._deaths.items() if mass)

    def forget(self) -> None:
        self._merge()

    def merge(self) -> None:
        if self._unmerged:
            self._merge()

    def tidy(self) -> None:
        if self._untidy and self.width > 1:
            self.put_in_order()

    def put_in_order(self) -> None:
        """Blank what the dead hold and sort like members, so that more branches meet."""
        self._untidy, state = False, self.state
        members = {slot: column for slot, column in state.columns().items() if len(column) > 1}
        varying = [slot for slot, column in members.items() if column.shape[1] > 1]
        dead = ~self.alive()
        for slot in varying if dead.any() else ():
            if slot.field in _BLANKS:
                state[slot] = state[slot] - (state[slot] - state[slot].dtype.type(_BLANKS[slot.field])) * dead
        if self._alike and varying:
            # A column that all parties share may still tell like members apart, and must then be sorted with the rest.
            apart = [slot for slot, column in members.items() if slot in varying or self._tells_apart(column)]
            wide = [self.own(slot, self.size).reshape(self.size, -1) for slot in apart]
            marks = hashed(wide)
            for group in self._alike:
                order = np.argsort(marks[group], axis=0) * self.width + np.arange(self.width)
                for column in wide:
                    column[group] = column[group].take(order)
        self._merge()

    def spend(self, work: int, held: int = 0) -> None:
        self.work += work
        if self.work > self._allowance or held > MAX_HELD:
            raise self.refusal

    def _tells_apart(self, column: Array) -> bool:
        return any((column[group] != column[group][:1]).any() for group in self._alike)

    def either(self, no: Array, yes: Array) -> tuple[Array, Array]:
        """Split each party in two by these chances. Returns the parent of each new one, and whether it is a yes."""
        firsts = 2 * np.arange(self.width) + (no == 0)
        parents, entries = self.branch(firsts, 1 + ((no > 0) & (yes > 0)), np.column_stack([no, yes]).ravel())
        return parents, entries % 2 == 1

    def branch(self, firsts: Array, lengths: Array, chances: Array) -> tuple[Array, Array]:
        """Split each party into the entries of its row. Returns the parent and the entry of each new one."""
        self.spend(branches := int(lengths.sum()), 4 * branches)
        parents, entries = spread_out(firsts, lengths)
        weights = self.weights.take(parents) * chances.take(entries)
        if weights.min() < self.negligible:
            kept = weights >= min(self.negligible, weights.max())
            self.pruned += float(weights[~kept].sum())
            parents, entries, weights = parents[kept], entries[kept], weights[kept]
        self.keep(parents, weights)
        self._unmerged = self._untidy = True
        return parents, entries

    def keep(self, parents: Array, weights: Array) -> None:
        numbers = 0

        def taken(column: Array) -> Array:
            nonlocal numbers
            numbers += (more := len(parents) * len(column) * min(4, column.itemsize) // 4)  # small ones count for less
            self.spend(more, numbers)
            return column.take(parents, axis=1)

        self.state.change_all(taken)
        self.weights, self.width = weights, len(weights)

    def gather(self) -> Array:
        """Merge, and return which branch each has become."""
        order, begins = self._in_runs()
        became = np.empty(self.width, np.intp)
        became[order] = begins.cumsum() - 1 if not begins.all() else order
        self._join(order, begins)
        return became

    def _merge(self) -> None:
        self._join(*self._in_runs())

    def _in_runs(self) -> tuple[Array, Array]:
        """An order by hash, which brings equal branches together, and where each run that truly is equal begins."""
        self._unmerged = False
        self.state.change_all(narrowed)
        lines = [line for column in self.state.columns().values() if column.shape[1] > 1 for line in column]
        order = hashed(lines).argsort() if lines else np.arange(self.width)
        begins = np.zeros(self.width, bool)
        begins[0] = True
        for line in lines:
            ordered = line.take(order)
            begins[1:] |= ordered[1:] != ordered[:-1]
        return order, begins

    def _join(self, order: Array, begins: Array) -> None:
        if len(firsts := np.flatnonzero(begins)) < self.width:
            self.keep(order.take(firsts), np.add.reduceat(self.weights.take(order), firsts))


class _Splits:
    """A rule file's dice for one member, or for the party."""

    def __init__(self, branches: Branches, registers: list[Any]) -> None:
        self._branches, self._registers = branches, registers

    def roll(self, site: int, odds: RollOdds, on: Array, *kind: Array) -> Array:
        rows, numbers = odds.rows, odds.row(*kind) * on
        if (cells := rows.certain(numbers)) is not None:
            return cells
        numbers = np.broadcast_to(numbers // CELLS, (1, self._branches.width))[0]
        parents, entries = self._branches.branch(rows.first.at(numbers), rows.length.at(numbers), rows.chances.array)
        self._follow(parents)
        return rows.cells.at(entries)[None]

    def check(self, site: int, odds: RollOdds, on: Array, needed: Array, *kind: Array) -> Array:
        checks, shape = odds.check(needed, *kind), (1, self._branches.width)
        no = np.broadcast_to(np.where(on, odds.fails.at(checks), 1), shape)
        yes = np.broadcast_to(np.where(on, odds.passes.at(checks), 0), shape)
        if not ((no > 0) & (yes > 0)).any():
            return (yes > 0).view(np.int8)
        parents, passed = self._branches.either(no[0], yes[0])
        self._follow(parents)
        return passed[None].view(np.int8)

    def _follow(self, parents: Array) -> None:
        for index, held in enumerate(self._registers):
            if type(held) is np.ndarray and held.ndim == 2 and held.shape[1] > 1:
                self._branches.spend(numbers := len(parents) * len(held) // 4, numbers * len(self._registers))
                self._registers[index] = held.take(parents, axis=1)
