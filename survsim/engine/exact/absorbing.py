"""The moves of a chain, for `lasts`: from many states at once, each to its own next moment."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from survsim.engine.core.arrays import Array, narrowed, uniform, widened
from survsim.engine.core.lookup import Numbered
from survsim.engine.core.state import NEVER, Slot
from survsim.engine.exact.branches import Branches
from survsim.engine.journey.day import Walk
from survsim.engine.journey.plan import Plan
from survsim.engine.record.tally import Moves, Recorder
from survsim.errors import InputError
from survsim.notation.time import DAY
from survsim.rule.stages import Rung, Stage

ORIGIN, CAUSE, COUNTS = (Slot("marks", name) for name in ("origin", "cause", "counts"))
_SET_AFRESH = ("marks", "today", "seen", "judged", "locals")


class Move(NamedTuple):
    chance: float
    to: int | str  # the number of a state, or the name of an ending
    seconds: int
    ticks: int
    counts: Mapping[str, Any]


class _OwnTime(Branches):
    """Each state is a party of its own."""

    keeps_step = False
    negligible = 1e-300

    def bury(self, flat: Array, times: Array) -> None:
        pass


class _Marks(Recorder):
    """Marks each branch with its cause of death, and with what it has counted."""

    def open(self, crowd: Any) -> None:
        self.crowd = crowd
        self.causes: Numbered[str] = Numbered("dead")
        self.counts: Numbered[tuple[tuple[str, Any], ...]] = Numbered(())
        self.clear()

    def clear(self) -> None:
        self.crowd.state.marks = {slot.key: uniform(0) for slot in (ORIGIN, CAUSE, COUNTS)}

    def moved(self, moves: Moves, others: Array | None) -> None:
        for number in np.unique(moves.records).tolist():
            _, stages, counts = moves.source.record(number)
            parties = moves.flat[moves.records == number]
            if stages and stages[-1][1].rung == Rung.DEAD:
                self.crowd.own(CAUSE, 1)[parties] = self.causes(stages[-1][1].name)
            if counts:
                self._add(parties, counts)

    def count(self, name: str, amounts: Array) -> None:
        amounts = np.broadcast_to(amounts, (1, self.crowd.width))[0]
        for amount in np.unique(amounts[amounts != 0]).tolist():
            self._add(np.flatnonzero(amounts == amount), ((name, amount),))

    def _add(self, parties: Array, counts: tuple[tuple[str, Any], ...]) -> None:
        marks = self.crowd.own(COUNTS, 1)
        earlier, which = np.unique(marks[parties], return_inverse=True)
        marks[parties] = np.array([self.counts(self.counts[one] + counts) for one in earlier.tolist()])[which]

    def left_stages(self, label: str, stages: list[Stage], numbers: Array, flat: Array, times: Array) -> None:
        pass

    def stock(self, name: str, before: Array, after: Array, issued: bool = False) -> None:
        pass


class RuleChain:
    """One character on a journey that has no end. Its states are numbered as they are met."""

    def __init__(self, plan: Plan, allowance: int, finals: Mapping[str, Slot], too_many: str) -> None:
        """`finals` are the counters whose values are counted at an ending."""
        self.crowd, self._marks, self._finals = _OwnTime([1], allowance), _Marks(plan), finals
        self.crowd.refusal = InputError(too_many)
        self._walk, self._has_dawns = Walk(plan, self.crowd, self._marks), plan.has_dawns
        self._states: Numbered[bytes] = Numbered()
        self._types: dict[Slot, np.dtype[Any]] = {}

    def __len__(self) -> int:
        return len(self._states)

    def start(self) -> list[Move]:
        self._walk.point(0, is_dawn=True)
        self._walk.rules.judge()
        self._types = {
            slot: one.dtype for slot, one in self.crowd.state.columns().items() if slot.field not in _SET_AFRESH
        }
        return [move for _, move in self._moves(uniform(0), ticks=0)]

    def onward(self, states: range) -> dict[int, list[Move]]:
        """Every move from each of these. One from which nothing more can come moves to itself."""
        moves: dict[int, list[Move]] = {}
        numbers = np.arange(states.start, states.stop)
        dues = self._load(numbers)
        acts = np.broadcast_to(dues <= (DAY if self._has_dawns else NEVER - 1), (1, len(numbers)))[0]
        for some, step in (numbers[acts], self._next_moment), (numbers[~acts], self._next_dawn):
            if 0 < len(some) < len(numbers):
                dues = self._load(some)
            for origin, move in step(dues) if len(some) else ():
                moves.setdefault(origin, []).append(move)
        return moves

    def _next_moment(self, dues: Array) -> Iterator[tuple[int, Move]]:
        state = self.crowd.state
        state.marks["seconds"], state.now = dues - state.now, narrowed(dues)
        for player in self._walk.rules.players:
            player.tick()
        return self._moves(state.marks["seconds"], ticks=1)

    def _next_dawn(self, dues: Array) -> Iterator[tuple[int, Move]]:
        state = self.crowd.state
        state.marks["seconds"] = (DAY - state.now) * self._has_dawns
        if self._has_dawns:
            self._walk.point(DAY, is_dawn=True)
            self._walk.rules.judge()
            self._set_back()
        return self._moves(state.marks["seconds"], ticks=0)

    def _set_back(self) -> None:
        state = self.crowd.state
        for player in self._walk.rules.players:
            player.set_back(state.now)
        state.now = uniform(0)

    def _load(self, numbers: Array) -> Array:
        """Make these states the crowd, and return when each next acts."""
        crowd, state = self.crowd, self.crowd.state
        table = np.frombuffer(b"".join(self._states[one] for one in numbers.tolist()), np.int64).reshape(
            len(numbers), -1
        )
        for (slot, dtype), values in zip(self._types.items(), table.T, strict=True):
            state[slot] = narrowed(values.astype(dtype)[None])
        state.seen, state.today = dict.fromkeys(state.seen, state.now), uniform(1)
        crowd.weights, crowd.width = np.ones(len(numbers)), len(numbers)
        self._marks.clear()
        state[ORIGIN] = numbers[None]
        self._walk.rules.regrouped()
        return self._walk.clocks.dues()

    def _moves(self, seconds: Array, ticks: int) -> Iterator[tuple[int, Move]]:
        crowd, state, marks = self.crowd, self.crowd.state, self._marks
        if self._has_dawns:
            for player in self._walk.rules.players:
                player.set_back(uniform(0))
        else:
            self._set_back()
        table = np.empty((len(self._types), crowd.width), np.int64)
        for row, (slot, dtype) in zip(table, self._types.items(), strict=True):
            row[...] = (column := state[slot])[0]
            self._types[slot] = column.dtype if column.itemsize > dtype.itemsize else dtype
        names: Numbered[str | None] = Numbered("")
        endings = np.zeros((1, crowd.width), np.intp)
        for name, _, ended in (ending for player in self._walk.rules.players for ending in player.endings()):
            endings += (endings == 0) * ended * names(name)
        columns = [
            state[ORIGIN],
            seconds,
            endings,
            state[CAUSE],
            state[COUNTS],
            *map(state.__getitem__, self._finals.values()),
        ]
        rows = zip(
            crowd.weights.tolist(),
            table.T.copy(),
            *(widened(one, 1, crowd.width)[0].tolist() for one in columns),
            strict=True,
        )
        for chance, values, origin, took, ending, cause, counted, *finals in rows:
            counts = dict[str, Any]()
            for name, amount in marks.counts[counted]:
                counts[name] = counts.get(name, 0) + amount
            if not ending:
                yield origin, Move(chance, self._states(values.tobytes()), took, ticks, counts)
                continue
            name = names[ending] or ("dead" if not cause else f"dead of {marks.causes[cause]}")
            yield origin, Move(chance, name, took, ticks, counts | dict(zip(self._finals, finals, strict=True)))
