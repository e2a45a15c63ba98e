"""Holds a walk to its limit on turns, and notices early when it is heading there."""

from itertools import accumulate

from survsim.engine.plan import Plan
from survsim.errors import RuleError

MAX_TURNS = 300_000
LAP = 100  # turns


def too_often(label: str) -> RuleError:
    return RuleError(f'rule "{label}": it acts so often that the journey would pass the limit of {MAX_TURNS:,} turns')


class Pace:
    """A lap is fast if, at that pace, the rest of the leg alone would pass the limit."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._leg_ends = [min(end, plan.journey.end) for end in accumulate(leg.seconds for leg in plan.journey.legs)]
        self._turns = self._lap_began = self._fast_turns = 0

    def count(self, label: str, time: int) -> None:
        self._turns += 1
        if self._turns > MAX_TURNS:
            raise too_often(label)
        if self._turns % LAP == 0:
            left = min((end for end in self._leg_ends if end > time), default=time) - time
            is_fast = left * LAP > MAX_TURNS * (time - self._lap_began)
            self._lap_began, self._fast_turns = time, (self._fast_turns + LAP) * is_fast
            if is_fast and self._plan.on_fast_lap:
                self._plan.on_fast_lap(label, self._fast_turns)
