"""The order of a day, for any crowd."""

from collections.abc import Callable
from contextlib import ExitStack

import numpy as np

from survsim.engine.core.arrays import uniform
from survsim.engine.core.crowd import EVERYONE, Crowd
from survsim.engine.core.state import TODAY
from survsim.engine.journey.clocks import Clocks
from survsim.engine.journey.events import happen
from survsim.engine.journey.plan import Plan
from survsim.engine.journey.rations import Rations
from survsim.engine.journey.route import Route
from survsim.engine.journey.tactics import Tactics
from survsim.engine.play.rules import Rules
from survsim.engine.record.tally import Recorder
from survsim.notation.time import DAY

MOSTLY_DONE = 0.5  # of the parties in play; at so many, they are set aside for good


class Walk:
    """Takes a crowd through a journey: its fixed points, and the clocks that run between them."""

    def __init__(self, plan: Plan, crowd: Crowd, recorder: Recorder) -> None:
        self.plan, self.crowd, self.state, self.recorder = plan, crowd, crowd.state, recorder
        for slot, column in plan.first_columns.items():
            self.state[slot] = column
        recorder.open(crowd)
        self.rules = Rules(plan, crowd, recorder)
        self.rules.players = plan.players(self.rules)
        self.route = Route(plan, self.rules)
        self.rules.leader = self.route
        self.rations = Rations(plan, self.rules, self.route.travel)
        self.tactics = Tactics(plan, self.rules, self.route)
        self.clocks = Clocks(self.rules, self.route)

    def run(self, reached: Callable[[int], None] | None = None) -> None:
        """`reached` is told each time that the walk gets to."""
        points = self.plan.points
        with ExitStack() as set_aside:
            for time, following in zip(points, [*points[1:], points[-1]], strict=True):
                self.point(time, is_dawn=time % DAY == 0 and time < points[-1])
                self.clocks.run(time, following)
                if reached:
                    reached(following)
                under_way = self.rules.under_way()
                if not under_way.any():
                    break
                if self.crowd.splits and not under_way.all():  # those set aside will not be back
                    self.recorder.finish(~under_way, self.rules.endings())
                if np.count_nonzero(under_way) <= (1 - MOSTLY_DONE) * under_way.size or self.crowd.splits:
                    set_aside.enter_context(self.rules.only(under_way, for_good=True))
        self.recorder.finish(EVERYONE, self.rules.endings())
        self.recorder.close()
        del self.rules.players, self.rules.leader  # they point back to it, which would keep the block in memory

    def point(self, time: int, is_dawn: bool) -> None:
        """This time's rolls have been made. Then: weather, the leg, events, tactics, foraging, the ration."""
        plan, rules = self.plan, self.rules
        rules.go_to(time)
        self.recorder.began_point(time)
        self.state.today = uniform(time // DAY + 1)
        rules.see_day([TODAY], is_settled=False)
        if is_dawn:
            self.route.conditions.begin_day()
        self.route.gauges.measure()
        if not rules.has_set_out:
            self._set_out()
        self.route.follow()
        for occasion in [*plan.timed.get(time, ()), *(plan.daily if is_dawn else ())]:
            is_by_leg = occasion.leg is not None and not occasion.times
            happen(rules, occasion, self.state.leg == occasion.leg if is_by_leg else EVERYONE)
        if is_dawn:
            self.route.note_dawn()
            self._take_stock()
            self.tactics.decide()
            for player in rules.players:
                player.dawn()
                rules.judge()
        if self.route.is_disturbed():
            self.route.follow()
        issued = self.rations.issue() if is_dawn else []
        rules.has_set_out = True
        if is_dawn:
            self.recorder.issued(time)
        self.route.gauges.settle()
        rules.see_day(issued, is_settled=True)

    def _take_stock(self) -> None:
        gauges = self.route.gauges
        gauges.measure(for_tactics=True)
        if "days_left" in gauges.asked:
            gauges.show("days_left", self.rations.days_left())
        for store in (store for store in self.rations.issued if f"{store} a day" in gauges.asked):
            gauges.show(f"{store} a day", self.rations.daily_need(store))

    def _set_out(self) -> None:
        """Rule files start by the ration that is about to be issued."""
        rules = self.rules
        self.route.conditions.set_scene()
        self.rations.foresee()
        self._take_stock()
        self.route.gauges.settle()
        for player in rules.players:
            player.start()
        self.rations.issue_as_before_the_journey()
        if self.plan.acts_before_the_ration:  # so that one who sets out down does not act at the first dawn
            for player in rules.players:
                player.restage()
        rules.judge()
        self.route.set_out()
