"""Runs the rules' clocks from one fixed point of a journey to the next. Each party goes on its own time."""

from functools import reduce

import numpy as np

from survsim.engine.core.arrays import Array, blended, lower, uniform
from survsim.engine.core.state import NEVER
from survsim.engine.journey.gauges import DISTANCES
from survsim.engine.journey.route import Route
from survsim.engine.play.rules import Rules
from survsim.engine.tables.folding import Folding
from survsim.notation.time import DAY

# The share of the parties that act, under which it pays to pack them: for one moment, and for many.
WORTH_PACKING, WORTH_PACKING_FOR_LONG = 0.4, 0.8
IN_STEP = 0.5  # the share of those with a moment to come who must have the same one, for the rest to wait
MANY = 1000  # parties
LOOK_ROUND = 6  # moments
ORDINARY_DAY = 500  # moments, past which they count against the budget


class Clocks:
    def __init__(self, rules: Rules, route: Route) -> None:
        self.rules, self.route, self.state = rules, route, rules.state
        self._folding = Folding(rules)
        self._day = self._moments = 0

    def run(self, start: int, end: int) -> None:
        """Everything that comes due up to and at `end`."""
        rules = self.rules
        rules.look_round()
        self._folding.wake_and_run_on(end)
        rules.judge()
        if start < end and self.route.is_disturbed():
            self._follow_route(end)
        while (now := self._soonest(end)) <= end:
            if not self._folding.run_on(now, end):
                self._run_until(min(end, self._folding.soonest()), end)

    def _run_until(self, until: int, end: int) -> None:
        """Those whose quick clocks run are packed together, and played first."""
        for player in self.rules.players if not self.rules.crowd.keeps_step else ():
            for dues in player.quick_clocks():
                if 0 < np.count_nonzero(running := dues < until) < WORTH_PACKING_FOR_LONG * running.size:
                    with self.rules.only(running):
                        self._play_moments(until, end)
                elif running.any():
                    self._play_moments(until, end)
        self._play_moments(until, end)

    def _play_moments(self, until: int, end: int) -> None:
        """Each party goes to its own next moment in the same pass, or to `until` if it has none by then."""
        rules, crowd = self.rules, self.rules.crowd
        while not (self._folding.plays_all and self._soonest(end) > until):
            dues = self._next_moments(until, end)
            if (now := int(dues.min())) > until:
                return
            if dues.size == 1 or crowd.keeps_step:
                rules.go_to(now)
            elif (
                count := np.count_nonzero(acting := dues <= until)
            ) < WORTH_PACKING * crowd.width > MANY and now < until:
                with rules.only(acting):
                    self._play_moments(until, end)
                return
            elif self.state.now.max() <= now and np.count_nonzero(dues == now) >= IN_STEP * count:
                rules.go_to(now)
            else:
                rules.time, self.state.now = now, lower(dues, uniform(until))
            self._play_moment(end)

    def _next_moments(self, until: int, end: int) -> Array:
        if self._folding.plays_all and self._soonest(end) == until:
            return uniform(until)
        dues, leg_ends = self.dues(), self.route.dues()
        # Those whose leg ends before the next roll move on first, so that the rest can stay in step.
        is_in_step = leg_ends.size > 1 == self.state.now.size and not self.rules.crowd.keeps_step
        if is_in_step and (early := leg_ends < min(int(dues.min()), until)).any():
            self.state.now = blended(early.view(np.int8), leg_ends, self.state.now)
            self._follow_route(end)
            dues, leg_ends = self.dues(), self.route.dues()
        if leg_ends.size == 1 and leg_ends.item() >= end:  # a leg that ends with the stretch is left after its weather
            return dues
        return lower(dues, leg_ends + (NEVER - leg_ends) * (leg_ends >= end))

    def _soonest(self, end: int) -> int:
        leg_end = int(self.route.dues().min())
        return min(leg_end if leg_end < end else NEVER, NEVER, *(player.soonest() for player in self.rules.players))

    def dues(self) -> Array:
        """When any rule next acts in each party."""
        return reduce(lower, [player.dues() for player in self.rules.players] or [uniform(NEVER)])

    def _play_moment(self, end: int) -> None:
        """Rules act in the order of the file. Then those whose leg is done move on."""
        rules = self.rules
        day = rules.time // DAY
        self._day, self._moments = day, self._moments + 1 if day == self._day else 1
        rules.is_hurried = self._moments > ORDINARY_DAY
        if self._moments % LOOK_ROUND == 0:
            rules.look_round()
        self.route.gauges.measure()
        for player in rules.players:
            player.tick()
        rules.is_hurried = False
        if self.route.travel and rules.time < end:
            self._follow_route(end)

    def _follow_route(self, end: int) -> None:
        route, state = self.route, self.state
        while route.follow(among=state.now < end) or route.gauges.settle(state.now < end, DISTANCES):
            self.rules.see_day([], is_settled=True)
            self.rules.judge()
