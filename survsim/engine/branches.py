"""Every fate of one party at once: each column is a way that things may stand, with its probability."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from survsim.engine.arrays import Array, hashed, spread_out, uniform
from survsim.engine.crowd import Crowd, Stream, T
from survsim.engine.kernel import CELLS
from survsim.engine.table import Query
from survsim.engine.throwers import every_way
from survsim.engine.turns import Turn
from survsim.errors import TooLargeError
from survsim.rule.batch import Thrower

NEGLIGIBLE = 1e-16  # a branch less likely than this is dropped, and its mass reported
ACT_WORK = 10_000  # what a batch costs however small it is, in numbers moved
MAX_HELD = 40_000_000  # numbers in memory at once


class Branches(Crowd):
    """Members branch one at a time. Branches that meet again are merged, and like members count as a multiset."""

    def __init__(self, groups: Sequence[int], budget: int) -> None:
        super().__init__(sum(groups))
        self.weights = np.ones(1)
        self.pruned = 0.0
        self.work, self._budget = 0, budget
        ends = np.cumsum(groups).tolist()
        self._alike = [slice(end - size, end) for size, end in zip(groups, ends, strict=True) if size > 1]
        self._deaths: Counter[tuple[int, int]] = Counter()
        self._untidy = False

    def draw(self, query: Query, height: int, stream: Stream) -> Iterator[Turn]:
        table, rows = query.table.rows, query.rows()
        self.spend(self.width * height + 2000)
        if (cells := table.certain(rows)) is not None:
            yield Turn(self, query.table, height, None, cells)
            return
        self.columns["rows"] = rows // CELLS
        for member in range(height):
            numbers = self.own("rows", height).reshape(height, -1)[member]
            firsts, lengths = table.first.at(numbers), table.length.at(numbers)
            numbers[...] = 0  # so that branches which differed only in this row can meet
            if member == height - 1:
                del self.columns["rows"]
            branching = lengths.max() > 1
            entries = self._branch(firsts, lengths, table.chances.array) if branching else firsts
            yield Turn(self, query.table, height, member, table.cells.at(entries)[None])
            if branching and member < height - 1:
                self._merge()

    def play(
        self, who: Array, height: int, purpose: str, act: Callable[[Array, Thrower], T]
    ) -> Iterator[tuple[Array, T]]:
        self.columns["who"] = who.copy()
        for member in range(height):
            acts = self.own("who", height).reshape(height, -1)[member]
            parties, idle = acts.nonzero()[0], (~acts).nonzero()[0]
            if not parties.size:
                continue
            acts[...], flat = False, parties + member * self.width
            self._spend_on_act(parties.size)
            copies, chances, played = every_way(parties.size, partial(_of_copies, act, flat), self._spend_on_act)
            if is_split := len(copies) > len(parties):
                parents = np.append(parties.take(copies), idle)
                self._keep(parents, self.weights.take(parents) * np.append(chances, np.ones(len(idle))))
                flat = np.arange(len(copies)) + member * self.width
            yield flat, played
            self._untidy = True
            if is_split:
                self._merge()
                self._prune()
        del self.columns["who"]

    def pick(self, name: str, odds: Array, height: int, stream: Stream) -> None:
        self.columns[name] = uniform(0)
        self._merge()
        for member in range(height):
            picked = self._branch(np.zeros(self.width, int), np.full(self.width, len(odds)), odds)
            self.own(name, height).reshape(height, -1)[member] = picked

    def choose(self, name: str, among: Array, number: Array, stream: Stream) -> None:
        self.columns |= {"among": among.copy(), "wanted": number}
        for member in range(self.size):
            among = self.own("among", self.size).reshape(self.size, -1)
            chance = np.clip(among[member] * self.columns["wanted"][0] / np.maximum(among.sum(axis=0), 1), 0, 1)
            among[member] = False
            odds = np.column_stack([1 - chance, chance]).ravel()
            taken = self._branch(2 * np.arange(self.width), np.full(self.width, 2), odds) % 2 == 1
            self.own(name, self.size).reshape(self.size, -1)[member] |= taken
            self.columns["wanted"] = self.columns["wanted"] - taken
        del self.columns["among"], self.columns["wanted"]

    def count(self, keys: Array, flat: Array) -> Array:
        return np.bincount(keys, self.weights.take(self.parties(flat)))

    def total(self, column: Array) -> float:
        return float((column[0] * self.weights).sum())

    def bury(self, flat: Array, times: Array) -> None:
        parties = self.parties(flat)
        after = self.size - np.broadcast_to(self.headcount(self.alive()), (1, self.width)).take(parties)
        if len(times) > 1:  # several of one party may die in one certain turn
            order = np.argsort(parties, kind="stable")
            after[order] -= np.arange(len(order)) - np.searchsorted(parties[order], parties[order])
        for number, mass in enumerate(self.count(after, flat).tolist()):
            self._deaths[number, int(times[0])] += mass

    def deaths(self) -> Iterator[tuple[int, int, float]]:
        return ((order, time, mass) for (order, time), mass in self._deaths.items() if mass)

    def tidy(self) -> None:
        if not self._untidy or self.width == 1:
            return
        self._untidy = False
        members = [name for name, column in self.columns.items() if len(column) > 1 and column.shape[1] > 1]
        if self.size > 1:
            alive = self.alive()
            self.columns |= {name: self.columns[name] * alive for name in members if name.startswith(("at:", "track:"))}
        if self._alike and members:
            # A column that all parties share may still tell like members apart, and must then be sorted with the rest.
            members = [name for name, column in self.columns.items() if name in members or self._tells_apart(column)]
            wide = {name: self.own(name, self.size).reshape(self.size, -1) for name in members}
            marks = hashed(list(wide.values()))
            for group in self._alike:
                order = np.argsort(marks[group], axis=0) * self.width + np.arange(self.width)
                for column in wide.values():
                    column[group] = column[group].take(order)
        self._merge()

    def spend(self, work: int, held: int = 0) -> None:
        self.work += work
        if self.work > self._budget or held > MAX_HELD:
            raise TooLargeError(
                "This scenario has too many ways to go for an exact answer. "
                "Use simulate instead (on the command line, leave out --exact)."
            )

    def _tells_apart(self, column: Array) -> bool:
        return len(column) > 1 and any((column[group] != column[group][:1]).any() for group in self._alike)

    def _spend_on_act(self, members: int) -> None:
        self.spend(ACT_WORK + members, 8 * members)

    def _prune(self) -> None:
        if self.weights.min() < NEGLIGIBLE:
            self._branch(np.zeros(self.width, np.intp), np.ones(self.width, np.intp), np.ones(1))

    def _branch(self, firsts: Array, lengths: Array, chances: Array) -> Array:
        """Split each party into the entries of its row, and return the entry of each new one."""
        self.spend(branches := int(lengths.sum()), 4 * branches)
        parents, entries = spread_out(firsts, lengths)
        weights = self.weights.take(parents) * chances.take(entries)
        if weights.min() < NEGLIGIBLE:
            kept = weights >= NEGLIGIBLE
            self.pruned += float(weights[~kept].sum())
            parents, entries, weights = parents[kept], entries[kept], weights[kept]
        self._keep(parents, weights)
        self._untidy = True
        return entries

    def _keep(self, parents: Array, weights: Array) -> None:
        varying = [name for name, column in self.columns.items() if column.shape[1] > 1]
        size = sum(len(self.columns[name]) * min(4, self.columns[name].itemsize) for name in varying)
        numbers = len(parents) * size // 4  # small ones count for less
        self.spend(numbers, numbers)
        for name in varying:
            self.columns[name] = self.columns[name].take(parents, axis=1)
        self.weights, self.width = weights, len(weights)

    def _merge(self) -> None:
        """Sort by a hash, which brings equal branches together, then merge the neighbours that truly are equal."""
        lines = [line for column in self.columns.values() if column.shape[1] > 1 for line in column]
        order = hashed(lines).argsort() if lines else np.arange(self.width)
        begins = np.zeros(self.width, bool)
        begins[0] = True
        for line in lines:
            ordered = line.take(order)
            begins[1:] |= ordered[1:] != ordered[:-1]
        firsts = np.flatnonzero(begins)
        if len(firsts) < self.width:
            self._keep(order.take(firsts), np.add.reduceat(self.weights.take(order), firsts))


def _of_copies(act: Callable[[Array, Thrower], T], flat: Array, copies: Array, thrower: Thrower) -> T:
    return act(flat.take(copies), thrower)
