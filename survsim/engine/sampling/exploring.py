"""Parties that choose partly at random, with a note of what each saw, what it picked and what came of that."""

import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from survsim.engine.core.arrays import Array, widened
from survsim.engine.core.crowd import Crowd
from survsim.engine.journey.plan import Plan
from survsim.engine.record.decisions import ORIGIN, Decisions
from survsim.engine.sampling.blocks import walk_block

Policy = Callable[[Array, Array], Array]  # from the features and each party's last pick, or -1, to its pick


class Visits(NamedTuple):
    """The parties that are under way at one dawn."""

    before: Array  # each one's place among those of the dawn before
    marks: Array  # the same for those who stand just alike
    features: Array
    picks: Array
    earned: Array  # before the next dawn


class _Exploring(Decisions):
    def __init__(self, plan: Plan, shape: Sequence[int], policy: Policy) -> None:
        super().__init__(plan)
        self._shape, self._policy = shape, policy
        self.dawns: list[tuple[Array, Array, Array, Array]] = []

    def chances(self) -> float:
        return 1.0

    def choose(self, features: Callable[[], Array]) -> list[Array]:
        crowd = self.crowd
        crowd.spread()
        origins, going = self.settle(), np.flatnonzero(widened(crowd.under_way(), 1, crowd.width))
        last = self.dawns[-1][-1] if self.dawns else np.array([-1])
        before = origins.take(going) - (len(self.earned) - len(last))
        seen, picks = features().take(going, axis=1), np.zeros(crowd.width, np.intp)
        picks[going] = self._policy(seen, last.take(before))
        self.dawns.append((before, _marks(crowd).take(going), seen.astype(np.float32), picks.take(going)))
        origins[going] = self.new_origins(len(going))
        crowd.state[ORIGIN] = origins[None]
        return [column[None] for column in np.unravel_index(picks, self._shape)]


def _marks(crowd: Crowd) -> Array:
    marks = np.zeros(crowd.width, np.uint32)
    for slot, column in crowd.state.columns().items():
        if slot.field != "marks":
            factors = np.random.SFC64(zlib.crc32(repr(slot).encode())).random_raw(crowd.size).astype(np.uint32) | 1
            folded = (column if column.itemsize < 8 else column ^ column >> 32).astype(np.uint32)
            marks += (folded * factors[:, None] if len(column) > 1 else folded * factors.sum(dtype=np.uint32)).sum(
                0, np.uint32
            )
    return marks


def explore(plan: Plan, shape: Sequence[int], policy: Policy, seed: int, parties: range) -> list[Visits]:
    """One block of parties, dawn by dawn."""
    walk_block(plan, recorder := _Exploring(plan, shape, policy), seed, parties)
    earned = np.split(recorder.earned[1:], np.cumsum([len(picks) for *_, picks in recorder.dawns])[:-1])
    return [Visits(*dawn, own) for dawn, own in zip(recorder.dawns, earned, strict=True) if len(own)]
