"""What some members drew, and the ways to apply it: only where something happened, or to everyone at once."""

from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from itertools import count, pairwise

import numpy as np

from survsim.engine.core.arrays import Array, rare, widened
from survsim.engine.core.crowd import Crowd
from survsim.engine.core.lookup import Growing
from survsim.engine.core.state import NEVER, RUNG, Slot
from survsim.engine.record.tally import Moves
from survsim.engine.tables.shortcut import Shortcut
from survsim.engine.tables.table import Table
from survsim.rule.dice import Amount
from survsim.rule.stages import Rung

_MANY = 0.06  # of the draws
_FEW_MARKS = 16  # counted one by one


class Draw(Moves):
    """The cells that one member drew, or all of them where `member` is None."""

    def __init__(self, crowd: Crowd, table: Table, height: int, member: int | None, cells: Array) -> None:
        self.crowd, self.table, self.source, self.height, self.member = crowd, table, table, height, member
        shape = (height if member is None else 1, crowd.width)
        self._cells = np.broadcast_to(cells, shape).copy() if cells.shape != shape and cells.min() < 0 else cells

    @property
    def cells(self) -> Array:
        return self._cells

    @cached_property
    def _busy(self) -> Array:
        return rare(self.cells < 0)

    @cached_property
    def flat(self) -> Array:  # type: ignore[override]
        """Where in the crowd more happens than a change of position."""
        return self._busy + self.member * self.crowd.width if self.member else self._busy

    @cached_property
    def outcomes(self) -> Array:
        return np.invert(self.cells.take(self._busy, mode="wrap")).astype(np.intp)

    @cached_property
    def records(self) -> Array:  # type: ignore[override]
        return self.table.recorded.at(self.outcomes)

    @cached_property
    def drawn(self) -> dict[int, int]:
        """How many parties' worth of members drew each outcome."""
        if not self.flat.size:
            return {}
        counts = self.crowd.count(self.outcomes, self.flat)
        seen = counts.nonzero()[0]
        return dict(zip(seen.tolist(), counts.take(seen).tolist(), strict=True))

    @property
    def changes_stages(self) -> bool:
        return any(self.table.traces[outcome].stages for outcome in self.drawn)

    @property
    def applied_to(self) -> Array | None:
        """The members whose columns it reads. None is all of them."""
        return self.flat

    def suited(self) -> "Draw":
        """The same draws, in whichever form is quicker to apply."""
        return self

    def counted(self, others: Array | None, firsts: Array) -> Iterator[tuple[int, int, int]]:
        if others is None and not (len(firsts) > 2 and self.changes_stages):
            return ((self.table.recorded[outcome] * 4, 0, number) for outcome, number in self.drawn.items())
        return self._counted_apart(others, firsts)

    def _counted_apart(self, others: Array | None, firsts: Array) -> Iterator[tuple[int, int, int]]:
        return super().counted(others, firsts)

    def counts(self) -> Iterator[tuple[str, Amount, int]]:
        for outcome, number in self.drawn.items():
            yield from ((name, amount, number) for name, amount in self.table.traces[outcome].counts)

    def set_rungs(self, others: Array) -> None:
        """Put each character on the worse of the rungs that this machine and the others give."""
        own = self.table.rung.at(self.table.next.at(self.outcomes))
        self.crowd.own(RUNG, self.height)[self.flat] = np.maximum(own, others)

    def add(self, slot: Slot, amounts: Growing) -> None:
        """Add each outcome's amount to a column of the machine's own height."""
        np.add.at(self.crowd.own(slot, self.height), self.flat, amounts.at(self.outcomes))

    def pooled(self, slot: Slot, amounts: Growing) -> Array:
        """A party's column, with each outcome's amount added."""
        pooled = widened(self.crowd.state[slot], 1, self.crowd.width)
        np.add.at(pooled[0], self.crowd.parties(self.flat), amounts.at(self.outcomes))
        return pooled

    def deaths(self) -> tuple[Array, Array]:
        """Who died, and how many seconds in."""
        offsets = self.table.death.at(self.outcomes)
        fatal = (offsets != NEVER).nonzero()[0]
        return self.flat.take(fatal), offsets.take(fatal)

    def soonest(self) -> int | None:
        """The least wait of any position that the draw ends in, where that is known without a search."""
        return None

    def positions(self) -> Array:
        """Where everyone ends. Ask for it last."""
        if self._busy.size:
            outcomes = self.outcomes
            self.cells.reshape(-1)[self._busy] = self.table.next.at(outcomes)
        return self.cells


class MarkedDraw(Draw):
    """A shortcut's draw. Reading two marks at a time for everyone is quicker than finding the eventful ones first."""

    def __init__(self, crowd: Crowd, table: Table, shortcut: Shortcut, marks: Array) -> None:
        self.crowd, self.table, self.source, self.height, self.member = crowd, table, table, len(marks), None
        self._shortcut, self._marks = shortcut, marks
        self._drawn: list[int] | None = None  # by mark, where all of them were counted

    @cached_property
    def cells(self) -> Array:
        return self._field("cells", lambda cells: cells)

    @cached_property
    def _pairs(self) -> Array:
        return self._marks.reshape(-1).view("<u2").astype(np.intp)

    @cached_property
    def drawn(self) -> dict[int, int]:
        cells = self._shortcut.cells.values
        eventful = self._shortcut.keep("eventful", lambda: np.flatnonzero(self._shortcut.by_mark < 0).tolist())
        common = self._shortcut.common.intersection(eventful)
        if len(common) <= _FEW_MARKS:
            counts = np.bincount(self._shortcut.settled, minlength=len(cells)).tolist()
            for mark in common:
                counts[mark] = int(np.count_nonzero(self._marks == mark))
        else:
            pairs = np.bincount(self._pairs, minlength=256 * len(cells)).reshape(-1, 256)[:, : len(cells)]
            counts = self._drawn = (pairs.sum(axis=0) + pairs.sum(axis=1)).tolist()
        return {~cells[mark]: counts[mark] for mark in eventful if counts[mark]}

    @property
    def applied_to(self) -> None:
        return None

    def suited(self) -> Draw:
        if sum(self.drawn.values()) > _MANY * self._marks.size and self.crowd.state.now.size == 1:
            return self
        sparse = Draw(self.crowd, self.table, self.height, None, self.cells)
        sparse.drawn = self.drawn
        return sparse

    def _counted_apart(self, others: Array | None, firsts: Array) -> Iterator[tuple[int, int, int]]:
        cells = self._shortcut.cells.values
        keys = self._marks if others is None else others.astype(np.uint16) * 256 + self._marks
        for group, (first, last) in enumerate(pairwise(firsts.tolist())):
            counts = np.bincount(keys[first:last].reshape(-1))
            seen = counts.nonzero()[0]
            for key, number in zip(seen.tolist(), counts.take(seen).tolist(), strict=True):
                if cells[key % 256] < 0:
                    yield self.table.recorded[~cells[key % 256]] * 4 + key // 256, group, number

    def set_rungs(self, others: Array) -> None:
        own = self._field("own rung", lambda cells: self.table.rung.at(_of_outcomes(cells, self.table.next, cells)))
        dead = (self.crowd.state.rung == Rung.DEAD.value).view(np.int8) * np.int8(Rung.DEAD)
        self.crowd.state.rung = np.maximum(np.maximum(own, others), dead)

    def add(self, slot: Slot, amounts: Growing) -> None:
        added = self._field(slot, lambda cells: _of_outcomes(cells, amounts, 0))
        self.crowd.own(slot, self.height).reshape(added.shape)[...] += added

    def pooled(self, slot: Slot, amounts: Growing) -> Array:
        # Summed as small multiples of what they have in common, to move fewer bytes.
        def reduced() -> tuple[Array, int]:
            by_mark = _of_outcomes(self._shortcut.by_mark, amounts, 0)
            factor = max(1, int(np.gcd.reduce(by_mark)))
            small = int(abs(by_mark).max()) // factor * self.height < 2**15
            return (by_mark // factor).astype(np.int16 if small else np.int64), factor

        multiples, factor = self._shortcut.keep(slot, reduced)
        added = self._field(slot, lambda _: multiples)
        summed = np.add.reduce(added, axis=0, dtype=added.dtype, keepdims=True).astype(np.int64)
        summed *= factor
        summed += self.crowd.state[slot]
        return summed

    def soonest(self) -> int | None:
        if not self.table.steps.wiring.clocks:
            return None

        def soonest_first() -> list[tuple[int, int]]:
            cells = self._shortcut.by_mark
            return sorted(zip(self.table.wait.at(_of_outcomes(cells, self.table.next, cells)).tolist(), count()))

        waits = self._shortcut.keep("waits", soonest_first)
        if self._drawn is not None:
            return next(wait for wait, mark in waits if self._drawn[mark])
        return next((wait for wait, mark in waits[:_FEW_MARKS] if wait == NEVER or (self._marks == mark).any()), None)

    def deaths(self) -> tuple[Array, Array]:
        death = self.table.death
        flat = rare(self._field("fatal", lambda cells: _of_outcomes(cells, death, NEVER) != NEVER))
        offsets = self._shortcut.keep("deaths", lambda: _of_outcomes(self._shortcut.by_mark, death, NEVER))
        return flat, offsets.take(self._marks.take(flat))

    def positions(self) -> Array:
        def smallest(cells: Array) -> Array:
            positions = _of_outcomes(cells, self.table.next, cells)
            return positions.astype(np.uint16) if positions.max() < 2**16 else positions

        return self._field("positions", smallest)

    def _field(self, name: Hashable, by_cell: Callable[[Array], Array]) -> Array:
        return self._shortcut.paired(name, by_cell).take(self._pairs, axis=0, mode="wrap").reshape(self._marks.shape)


def _of_outcomes(cells: Array, values: Growing, otherwise: Array | int) -> Array:
    found = np.empty(len(cells), values.array.dtype)
    found[...] = otherwise
    found[cells < 0] = values.at(~cells[cells < 0])
    return found
