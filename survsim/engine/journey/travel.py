"""Progress over a distance.

The day's conditions set the pace. A rule may halve it by a character's track `slowed`, stop the party by its track
`halted`, or lose or gain it time. The way that is left on a leg is counted in parts of a second at the usual pace, and
a speed is so many of those a second. `state.goal` is what is left plus the speed times the time, which does not change
while the speed does not.
"""

import math
from collections.abc import Set
from fractions import Fraction
from functools import partial
from operator import is_
from typing import Any

import numpy as np

from survsim.engine.core.arrays import Array, both, fitting, higher, lower, narrowed, uniform
from survsim.engine.core.codes import ARRIVED, MILE
from survsim.engine.core.lookup import Lookup
from survsim.engine.core.polls import anyone
from survsim.engine.core.setting import Setting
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


class Travel:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.crowd, self.state = rules, rules.crowd, rules.state
        journey = rules.setting.journey
        self._legs, paces = journey.legs, {dict(day)[PACE] for day in journey.days}
        shares = {_share(pace, leg) for pace in paces for leg in self._legs if leg.by_distance}
        exact = math.lcm(*(share.denominator for share in shares))
        self._usual = 2 * (exact if exact < FINEST else FINEST)
        fastest = math.ceil(self._usual * max([Fraction(1), *shares]))
        self._type = fitting(0, fastest)
        self._paces = Lookup(partial(_half_speed, rules.setting, self._usual)) if paces != {None} else None
        self._speed_topics = TOPICS - {OWED, TURNED} | ({SCENE} if self._paces else set())
        self.topics = TOPICS | self._speed_topics
        self._usual_goal = 2 * self._usual * journey.usual_seconds + fastest * journey.end  # at most, with no time lost
        self._lengths = np.array([self._usual * leg.seconds for leg in self._legs], _whole(self._usual_goal))
        self._on_road = np.array([leg.by_distance for leg in self._legs])
        self._miles = np.array([0, *(float(leg.miles * MILE) for leg in self._legs)])
        self._rates = np.array([float(leg.pace * MILE / DAY / self._usual) for leg in self._legs])
        self._minds_place = journey.can_turn_back or any("distance" in name for name in journey.gauges)
        self._waypoints = self._find_waypoints()
        self._has_new_leg = True
        self._dues = uniform(NEVER)
        self._dues_basis: tuple[Array, ...] = (self._dues,)  # these columns are replaced, never written in place
        self.state.goal = self._lengths[None, :1].copy()
        self.state.nearest = self.state.goal * self._minds_place

    def dues(self) -> Array:
        """When each party's leg ends or it passes a waypoint, if it keeps its speed."""
        basis = (self.state.goal, self.state.speed, self.state.nearest, self.rules.under_way())
        if not all(map(is_, basis, self._dues_basis)):
            self._dues_basis, self._dues = basis, self._worked_out_dues()
        return self._dues

    def _worked_out_dues(self) -> Array:
        state, goal = self.state, self.state.goal
        if self._waypoints.size:
            stretch = (2 * state.leg + state.turned) * np.int64(self._lengths.max() + 1)
            behind = self._waypoints.searchsorted(stretch + state.nearest.clip(1)) - 1
            goal = goal - (self._waypoints.take(behind) - stretch)
        speed = state.speed * self.rules.under_way()
        is_still = speed == 0
        seconds = goal / (speed + is_still)
        dues = np.ceil(seconds, out=seconds).clip(0, NEVER, out=seconds).astype(np.int32)
        soonest: Array = dues | is_still * np.int32(NEVER)
        return soonest

    def leaving(self, changes: Set[Slot]) -> Array:
        """Apply time lost or gained and any change of speed, and return the parties whose leg is done."""
        state, on_road = self.state, self._on_road.take(self.state.leg)
        left = self._with_owed(self._left(), on_road)
        if self._has_new_leg or not self._speed_topics.isdisjoint(changes):
            usual, self._has_new_leg = self._type.type(self._usual), False
            state.speed = narrowed(usual - (usual - self._speed()) * on_road.view(np.int8))
        self._set_left(left)
        done = both(left == 0, self.rules.under_way())
        if isinstance(diary := self.rules.logger, Diary) and diary.own(both(self.rules.under_way(), ~done))[0]:
            diary.write(Pace(Fraction(diary.own(state.speed)[0], self._usual)))
        return done

    def ending(self) -> Array:
        """The parties that have no leg after this one, on their way."""
        ending: Array = self.state.leg == (len(self._legs) - 1) * (self.state.turned == 0).astype(np.int16)
        return ending

    def enter_next_leg(self, leaving: Array) -> None:
        state, self._has_new_leg = self.state, True
        state.leg = narrowed(state.leg + leaving * (1 - 2 * state.turned))
        state.goal = state.goal + self._lengths.take(state.leg) * leaving
        if self._minds_place:
            state.nearest = state.nearest + self._lengths.take(state.leg) * leaving

    def turn_back(self, where: Array) -> None:
        """Time that is lost and not yet made up stays lost. Those who are just arriving do not turn."""
        state = self.state
        if not (where := both(both(where, state.turned == 0), self.rules.under_way())).any():
            return
        left = self._with_owed(self._left(), both(where, self._on_road.take(state.leg)))
        where = both(where, ~both(self.ending(), left == 0))
        state.owed = state.owed * ~both(where, left == 0)  # it turns where the leg ends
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
        along = state.nearest + (self._lengths.take(state.leg) - 2 * state.nearest) * (state.turned == 0)
        on_leg = (along * self._rates.take(state.leg)).clip(0, self._miles.take(state.leg + 1))
        whole = round(self._miles.sum())
        gone = np.rint(on_leg + self._miles.cumsum().take(state.leg)).astype(_whole(2 * whole))
        return gone, gone + (whole - 2 * gone) * (state.turned == 0)

    def days_left(self) -> Array:
        """At the usual pace, today included."""
        state, behind = self.state, self._lengths.cumsum(dtype=self._lengths.dtype) - self._lengths
        ahead = self._lengths.sum(dtype=behind.dtype) - behind - self._lengths
        left = state.goal - self._covered() + ahead.take(state.leg)
        left = left + (behind - ahead).take(state.leg) * state.turned + np.int64(self._usual) * state.owed
        return narrowed((-(-left // (self._usual * DAY))).clip(1))

    def _with_owed(self, left: Array, among: Array) -> Array:
        """Time lost or gained waits for a leg with a distance, and a gain carries on past the leg's end."""
        state = self.state
        if state.owed.any():
            most = int(left.max()) + self._usual * max(int(state.owed.max()), -int(state.owed.min()))
            left = left + (state.owed * among).astype(_whole(most + self._usual_goal)) * self._usual
            state.owed = uniform(0, np.int8) if among.all() else narrowed(state.owed * ~among)
            if left.min() < 0:
                state.owed, left = state.owed + left.clip(None, 0) // self._usual, left.clip(0)
            self._note(left)
        return left

    def _covered(self) -> Array:
        covered: Array = self.state.now * self.state.speed.astype(self._lengths.dtype)
        return covered

    def _left(self) -> Array:
        self._note(left := higher(self.state.goal - self._covered(), uniform(0, self.state.goal.dtype)))
        return left

    def _note(self, left: Array) -> None:
        if self._minds_place:
            self.state.nearest = narrowed(lower(self.state.nearest, left))

    def _set_left(self, left: Array) -> None:
        self.state.goal = narrowed(left + self._covered())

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
                    left = math.floor(round(along if turned else int(self._lengths[leg]) - along, 6))
                    near = (one for one in (left, left - self._usual) if 0 < one < self._lengths[leg])
                    found |= {(2 * leg + turned) * stride + one for one in near}
        ends = (stretch * stride for stretch in range(2 * len(self._legs)))
        return np.array(sorted({*found, *ends}) if found else [], np.int64)


def _half_speed(setting: Setting, usual: int, leg: int, scene: int) -> int:
    if scene == ARRIVED or not setting.journey.legs[leg].by_distance:
        return 0
    return math.ceil(_share(dict(setting.codes.scenes[scene])[PACE], setting.journey.legs[leg]) * usual / 2)


def _whole(most: int) -> np.dtype[Any]:
    return np.promote_types(np.int32, fitting(0, most))


def _share(pace: Any, leg: Leg) -> Fraction:
    """Of the leg's own pace."""
    return min(
        Fraction(MAX_PACE), Fraction(1) if pace is None else pace[0] / leg.pace if isinstance(pace, tuple) else pace
    )
