"""Each simulated character's own fate, for those who want rows and not counts."""

import numpy as np

from survsim.engine.core.arrays import Array, uniform
from survsim.engine.core.crowd import Crowd
from survsim.engine.core.lookup import Numbered
from survsim.engine.core.state import NEVER, Slot
from survsim.engine.journey.plan import Plan
from survsim.engine.record.tally import Moves, Recorder
from survsim.engine.sampling.blocks import block_width, blocks, walk_block
from survsim.rule.stages import Rung

CAUSE, LEFT_AT = Slot("marks", "cause"), Slot("marks", "left at")


class _Register(Recorder):
    """Keeps each character's cause of death, and each party's time of arrival."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.causes: Numbered[str | None] = Numbered(None)

    def open(self, crowd: Crowd) -> None:
        super().open(crowd)
        crowd.state[CAUSE], crowd.state[LEFT_AT] = uniform(0), uniform(self.setting.journey.end)

    def moved(self, moves: Moves, others: Array | None) -> None:
        for number in np.unique(moves.records).tolist():
            stages = moves.source.record(number).stages
            if stages and stages[-1][1].rung == Rung.DEAD:
                self.crowd.own(CAUSE, self.crowd.size)[moves.flat[moves.records == number]] = self.causes(
                    stages[-1][1].name
                )

    def arrived(self, living: Array) -> None:
        state = self.crowd.state
        state[LEFT_AT] = np.where(living > 0, state.now, state[LEFT_AT])


def per_character(plan: Plan, seed: int, parties: int) -> tuple[Array, Array, Array]:
    """Seconds until death or the journey's end, whether it was death, and its cause; each (parties, members)."""
    register = _Register(plan)
    parts = []
    for block in blocks(range(parties), block_width(plan.journey)):
        sample = walk_block(plan, register, seed, block)
        state, died = sample.state, sample.died()
        causes = np.broadcast_to(state[CAUSE], died.shape)
        names = np.array(register.causes.values, object).take(causes)
        parts.append((np.where(died == NEVER, state[LEFT_AT], died).T, (died != NEVER).T, names.T))
    seconds, dead, causes = (np.concatenate(column) for column in zip(*parts, strict=True))
    return seconds, dead, causes
