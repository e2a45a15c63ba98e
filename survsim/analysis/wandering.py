"""Walks parties on rations that change at random. It proves nothing absent, but soon meets most of what can be."""

import numpy as np

from survsim.engine.core.arrays import Array
from survsim.engine.core.crowd import Crowd
from survsim.engine.exact.reach import Move, Shares, moves_in, reissue
from survsim.engine.journey.day import Walk
from survsim.engine.journey.plan import Plan
from survsim.engine.record.tally import Moves, Recorder
from survsim.engine.sampling.sample import Sample
from survsim.notation.time import DAY


class _Wandering(Recorder):
    """Each party keeps to one share of the need for some days, and then takes another at random."""

    def __init__(self, plan: Plan, shares: Shares, parties: int) -> None:
        super().__init__(plan)
        self._shares, self._random = shares, np.random.default_rng(0)
        self.moves: dict[Move, None] = {}
        sample = Sample(plan.size, range(parties), 0)
        sample.spread()
        sample.longest_row = 0  # few parties meet each row, so long rows would not pay
        self.walk = Walk(plan, sample, self)

    def open(self, crowd: Crowd) -> None:
        super().open(crowd)
        crowd.state.marks["restless"] = self._random.random((1, crowd.width)) ** 2
        crowd.state.marks |= {("share", store): np.zeros((1, 1), np.int64) for store in self._shares}

    def issued(self, time: int) -> None:
        marks, shape = self.crowd.state.marks, (1, self.crowd.width)
        for store, shares in self._shares.items():
            changing = self._random.random(shape) < (marks["restless"] if time else 0.75)
            marks["share", store] = np.where(
                changing, self._random.integers(len(shares), size=shape), marks["share", store]
            )
            reissue(self.walk, store, shares, marks["share", store])

    def moved(self, moves: Moves, others: Array | None) -> None:
        for number in np.unique(moves.records).tolist():
            self.moves |= dict.fromkeys(moves_in(moves.source.label, moves.source.record(number)))


def wander(plan: Plan, shares: Shares, parties: int) -> list[Move]:
    """The changes of stage that they meet, and all those in the table rows that they come to."""
    if shares:
        plan.points = sorted({*plan.points, *range(0, plan.journey.end, DAY)})
    plan.budget.begin()
    wandering = _Wandering(plan, shares, parties)
    wandering.walk.run()
    in_rows = (
        move for table in plan.tables for record in table.records.values for move in moves_in(table.label, record)
    )
    return [*in_rows, *wandering.moves]
