"""Progress over a distance.

A rule may slow the party by a character's track `slowed`, stop it by the party's `halted`, or lose or gain it time.
The way that is left on a leg is counted in half seconds at the usual pace, and a speed is so many of those a second.
`state.goal` is what is left plus the speed times the time, which does not change while the speed does not.
"""

from fractions import Fraction

import numpy as np

from survsim.engine.core.arrays import Array, both, higher, lower, narrowed, uniform
from survsim.engine.core.polls import anyone
from survsim.engine.core.state import DEATH, NEVER, OWED, RUNG, Slot
from survsim.engine.play.rules import Rules
from survsim.engine.record.diary import Diary, Pace
from survsim.notation.time import DAY

USUAL = 2
TOPICS = frozenset({DEATH, RUNG, OWED, Slot("tracks", "slowed"), Slot("tracks", "halted")})
_NONE = uniform(0, np.int64)


class Travel:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.crowd, self.state = rules, rules.crowd, rules.state
        legs = rules.setting.journey.legs
        self._lengths = np.array([*(USUAL * leg.seconds for leg in legs), 0], np.int64)
        self._on_road = np.array([*(leg.by_distance for leg in legs), False])
        self._ahead = self._lengths[::-1].cumsum()[::-1] - self._lengths
        self.state.goal = self._lengths[None, :1].copy()

    def dues(self) -> Array:
        """When each party's leg ends, if it keeps its speed."""
        goal, speed = self.state.goal, self.state.speed
        moves = both(speed > 0, self.rules.under_way())
        dues = lower(goal + (speed >> 1) >> (speed >> 1), uniform(NEVER, np.int64)).astype(np.int32)
        return higher(dues, (~moves).view(np.int8).astype(np.int32) * np.int32(NEVER))

    def leaving(self) -> Array:
        """Apply time lost or gained and any change of speed, and return the parties whose leg is done."""
        state, on_road = self.state, self._on_road.take(self.state.leg)
        left = higher(state.goal - state.now * state.speed.astype(np.int64), _NONE)
        if state.owed.any():  # it waits for a leg with a distance, and a gain carries on past the leg's end
            left = left + USUAL * state.owed * on_road
            state.owed = narrowed(state.owed * ~on_road + lower(left, _NONE) // USUAL)
            left = higher(left, _NONE)
        state.speed = narrowed(np.int8(USUAL) - (np.int8(USUAL) - self._speed()) * on_road.view(np.int8))
        state.goal = narrowed(left + state.now * state.speed.astype(np.int64))
        done = both(left == 0, self.rules.under_way())
        if isinstance(diary := self.rules.logger, Diary) and diary.own(both(self.rules.under_way(), ~done))[0]:
            diary.write(Pace(Fraction(diary.own(state.speed)[0], USUAL)))
        return done

    def enter_next_leg(self, leaving: Array) -> None:
        state = self.state
        state.leg = narrowed(state.leg + leaving)
        state.goal = state.goal + self._lengths.take(state.leg) * leaving

    def days_left(self) -> Array:
        """At the usual pace, today included."""
        state = self.state
        left = state.goal - state.now * state.speed.astype(np.int64) + USUAL * state.owed + self._ahead.take(state.leg)
        return narrowed(higher(-(-left // (USUAL * DAY)), uniform(1, np.int64)))

    def _speed(self) -> Array:
        crowd, state, halt_when = self.crowd, self.state, self.rules.setting.journey.halt_when
        goes = anyone(crowd.standing()) if halt_when == "all down" else uniform(1, np.int8)
        if halt_when == "any down":
            goes = 1 - anyone(both(crowd.alive(), ~crowd.standing()))
        if (halted := state.tracks.get("halted")) is not None:
            goes = goes * (halted == 0).view(np.int8)
        slowed = state.added_by_stages("slowed") + state.tracks.get("slowed", 0)
        speed: Array = goes * (np.int8(USUAL) - anyone(both(slowed > 0, crowd.alive())))
        return speed
