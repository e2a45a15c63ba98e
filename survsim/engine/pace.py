"""Holds a walk to its limit on turns, without waiting for it to get there."""

from itertools import accumulate

from survsim.engine.plan import Plan
from survsim.errors import RuleError

MAX_TURNS = 300_000
LAP = 100  # turns
MAX_FAST_LAPS = 80  # in a row


class Pace:
    """A lap is fast if, at that pace, the rest of the leg alone would pass the limit."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._leg_ends = [min(end, plan.journey.end) for end in accumulate(leg.seconds for leg in plan.journey.legs)]
        self._turns = self._lap_began = self._fast_laps = 0

    def count(self, label: str, time: int) -> None:
        self._turns += 1
        if self._turns % LAP:
            return
        plan = self._plan
        is_fast = (min((end for end in self._leg_ends if end > time), default=time) - time) * LAP > MAX_TURNS * (
            time - self._lap_began
        )
        self._lap_began, self._fast_laps = time, (self._fast_laps + 1) * is_fast
        if self._turns > MAX_TURNS or self._fast_laps == MAX_FAST_LAPS:
            raise RuleError(
                f'rule "{label}": it acts so often that the journey would pass the limit of {MAX_TURNS:,} turns'
            )
        if is_fast and plan.on_fast_pace:
            plan.on_fast_pace()
