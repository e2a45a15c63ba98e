"""Progress over a distance.

The day's conditions set the pace. A rule may halve it by a character's track `slowed`, stop the party by its track
`halted`, or lose or gain it time. The way that is left on a leg is counted in parts of a second at the usual pace, and
a speed is so many of those a second. `state.goal` is what is left plus the speed times the time, which does not change
while the speed does not.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from survsim.engine.core.arrays import Array, both, fitting, higher, lower, narrowed, uniform
from survsim.engine.core.codes import ARRIVED, MILE
from survsim.engine.core.lookup import Lookup
from survsim.engine.core.polls import anyone
from survsim.engine.core.state import DEATH, NEVER, OWED, RUNG, SCENE, TURNED, Slot
from survsim.engine.play.rules import Rules
from survsim.engine.record.diary import Decided, Diary, Pace
from survsim.notation.time import DAY
from survsim.rule.written.nodes import COMPARISONS, DISTANCE, evaluate
from survsim.rule.written.script import judged
from survsim.scenario.journey import PACE, Leg
from survsim.scenario.provisions import MAX_PACE

TOPICS = frozenset({DEATH, RUNG, OWED, TURNED, Slot("tracks", "slowed"), Slot("tracks", "halted")})
FINEST = 5040  # parts of the usual pace
_NONE = uniform(0, np.int64)


class Travel:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.crowd, self.state = rules, rules.crowd, rules.state
        journey = rules.setting.journey
        self._legs, paces = journey.legs, {dict(day)[PACE] for day in journey.days}
        shares = {_share(pace, leg) for pace in paces for leg in self._legs if leg.by_distance}
        exact = math.lcm(*(share.denominator for share in shares))
        self._usual = 2 * (exact if exact < FINEST else FINEST)
        self._type = fitting(0, math.ceil(self._usual * max([Fraction(1), *shares])))
        self._paces = Lookup(self._pace) if paces != {None} else None
        self.topics = TOPICS | {SCENE} if self._paces else TOPICS
        self._lengths = np.array([*(self._usual * leg.seconds for leg in self._legs), 0], np.int64)
        self._on_road = np.array([*(leg.by_distance for leg in self._legs), False])
        self._miles = np.array([0, *(float(leg.miles * MILE) for leg in self._legs)])
        self._rates = np.array([*(float(leg.pace * MILE / DAY / self._usual) for leg in self._legs), 0])
        self._minds_place = journey.can_turn_back or any("distance" in name for name in journey.gauges)
        self._waypoints = self._find_waypoints()
        self.state.goal = self._lengths[None, :1].copy()
        self.state.nearest = self.state.goal.copy() if self._minds_place else _NONE

    def dues(self) -> Array:
        """When each party's leg ends or it passes a waypoint, if it keeps its speed."""
        state, goal = self.state, self.state.goal
        if self._waypoints.size:
            stretch = (2 * state.leg + state.turned) * (self._lengths.max() + 1)
            goal = goal - (
                self._waypoints.take(self._waypoints.searchsorted(stretch + state.nearest.clip(1)) - 1) - stretch
            )
        speed = state.speed * self.rules.under_way()
        with np.errstate(divide="ignore", invalid="ignore"):
            dues: Array = np.ceil(np.fmin(abs(goal / speed), NEVER)).astype(np.int32)
        return dues

    def leaving(self) -> Array:
        """Apply time lost or gained and any change of speed, and return the parties whose leg is done."""
        state, on_road = self.state, self._on_road.take(self.state.leg)
        left = self._left()
        if state.owed.any():  # it waits for a leg with a distance, and a gain carries on past the leg's end
            left = left + self._usual * state.owed * on_road
            state.owed = narrowed(state.owed * ~on_road + lower(left, _NONE) // self._usual)
            left = higher(left, _NONE)
        usual = self._type.type(self._usual)
        state.speed = narrowed(usual - (usual - self._speed()) * on_road.view(np.int8))
        self._set_left(left)
        done = both(left == 0, self.rules.under_way())
        if isinstance(diary := self.rules.logger, Diary) and diary.own(both(self.rules.under_way(), ~done))[0]:
            diary.write(Pace(Fraction(diary.own(state.speed)[0], self._usual)))
        return done

    def enter_next_leg(self, leaving: Array) -> None:
        """Those who are home are past the last leg, like those who have arrived."""
        state = self.state
        leg = state.leg + leaving * (1 - 2 * state.turned)
        state.leg = narrowed(leg + (len(self._legs) + 1) * (leg < 0).astype(np.int32))
        state.goal = state.goal + self._lengths.take(state.leg) * leaving
        if self._minds_place:
            state.nearest = state.nearest + self._lengths.take(state.leg) * leaving

    def turn_back(self, where: Array) -> None:
        """Time that is lost and not yet made up stays lost. Those who are just arriving do not turn."""
        state = self.state
        if not (where := both(both(where, state.turned == 0), self.rules.under_way())).any():
            return
        left = self._left()
        where = both(where, (state.leg < len(self._legs) - 1) | (left > 0) | (state.owed > 0))
        further = (self._lengths.take(state.leg) - 2 * state.nearest) * where
        state.nearest, state.turned = state.nearest + further, narrowed(state.turned + where.view(np.int8))
        self._set_left(left + further)
        self.rules.changed([TURNED])
        if isinstance(diary := self.rules.logger, Diary) and diary.own(where)[0]:
            diary.write(Decided(""))

    def distances(self) -> tuple[Array, Array]:
        """From the start, and to where each party is heading."""
        state = self.state
        self._left()
        along = np.where(state.turned, state.nearest, self._lengths.take(state.leg) - state.nearest)
        on_leg = np.minimum(along * self._rates.take(state.leg), self._miles.take(state.leg + 1, mode="wrap"))
        gone = self._miles.cumsum().take(state.leg) + on_leg
        left = np.where(state.turned, gone, self._miles.sum() - gone)
        return np.rint(gone).astype(np.int64), np.rint(left).astype(np.int64)

    def days_left(self) -> Array:
        """At the usual pace, today included."""
        state, behind = self.state, self._lengths.cumsum() - self._lengths
        beyond = np.stack([self._lengths.sum() - behind - self._lengths, behind], axis=1).take(
            2 * state.leg + state.turned
        )
        left = state.goal - state.now * state.speed.astype(np.int64) + self._usual * state.owed + beyond
        return narrowed(higher(-(-left // (self._usual * DAY)), uniform(1, np.int64)))

    def _left(self) -> Array:
        state = self.state
        left = higher(state.goal - state.now * state.speed.astype(np.int64), _NONE)
        if self._minds_place:
            state.nearest = narrowed(lower(state.nearest, left))
        return left

    def _set_left(self, left: Array) -> None:
        state = self.state
        state.goal = narrowed(left + state.now * state.speed.astype(np.int64))
        if self._minds_place:
            state.nearest = narrowed(lower(state.nearest, left))

    def _speed(self) -> Array:
        crowd, state, halt_when = self.crowd, self.state, self.rules.setting.journey.halt_when
        goes = anyone(crowd.standing()) if halt_when == "all down" else uniform(1, np.int8)
        if halt_when == "any down":
            goes = 1 - anyone(both(crowd.alive(), ~crowd.standing()))
        if (halted := state.tracks.get("halted")) is not None:
            goes = goes * (halted == 0).view(np.int8)
        slowed = state.added_by_stages("slowed") + state.tracks.get("slowed", 0)
        half = (
            self._paces(state.leg, state.scene).astype(self._type) if self._paces else self._type.type(self._usual // 2)
        )
        speed: Array = goes * (2 - anyone(both(slowed > 0, crowd.alive()))) * half
        return speed

    def _pace(self, leg: int, scene: int) -> int:
        """Half the speed."""
        if scene == ARRIVED or leg == len(self._legs) or not self._legs[leg].by_distance:
            return 0
        return math.ceil(_share(dict(self.rules.setting.codes.scenes[scene])[PACE], self._legs[leg]) * self._usual / 2)

    def _find_waypoints(self) -> Array:
        """Where a judged condition on the distance may change, as what is left of a leg, after its leg and its way."""
        starts, stride, found = self._miles.cumsum(), int(self._lengths.max()) + 1, set()
        tests = (
            node for script in self.rules.setting.links.scripts for node in judged(script) if node.op in COMPARISONS
        )
        for asked, fixed in (pair for node in tests for pair in (node.args, node.args[::-1])):
            if asked.op != "name" or asked.value.home != "gauge" or asked.kind != DISTANCE:
                continue
            distance = float(evaluate(fixed, {}) * MILE)
            for turned in (0, 1):
                place = starts[-1] - distance if asked.value.name == "distance_left" and not turned else distance
                for leg in (leg for leg in range(len(self._legs)) if self._rates[leg]):
                    along = (place - starts[leg]) / self._rates[leg]
                    left = math.floor(round(along if turned else self._lengths[leg] - along, 6))
                    near = (one for one in (left, left - self._usual) if 0 < one < self._lengths[leg])
                    found |= {(2 * leg + turned) * stride + one for one in near}
        ends = (stretch * stride for stretch in range(2 * len(self._lengths)))
        return np.array(sorted({*found, *ends}) if found else [], np.int64)


def _share(pace: Any, leg: Leg) -> Fraction:
    """Of the leg's own pace."""
    return min(
        Fraction(MAX_PACE), Fraction(1) if pace is None else pace[0] / leg.pace if isinstance(pace, tuple) else pace
    )
