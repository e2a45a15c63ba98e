"""What rule files and tactics can ask of the time, the road and the day's needs.

Each gauge has two columns. Acts read it as it stands. Conditions are judged by it only once a moment's rolls are made.
"""

import numpy as np

from survsim.engine.core.arrays import Array, narrowed
from survsim.engine.core.crowd import EVERYONE
from survsim.engine.core.state import gauge
from survsim.engine.journey.plan import Plan
from survsim.engine.journey.travel import Travel
from survsim.engine.play.rules import Rules
from survsim.notation.time import DAY, HOUR
from survsim.scenario.journey import gauges_in

DISTANCES = ("distance_gone", "distance_left")


class Gauges:
    def __init__(self, plan: Plan, rules: Rules, travel: Travel | None) -> None:
        self.plan, self.rules, self.state, self.travel = plan, rules, rules.state, travel
        self.asked = plan.journey.gauges
        journey = plan.journey
        self._of_rules, self._of_tactics = (
            gauges_in(tuple(journey.scripts)),
            gauges_in((*journey.tactics, *journey.features)),
        )
        self._judged = [name for name in sorted(self.asked - {"turned_back"}) if gauge(name, True) in plan.sensed]

    def show(self, name: str, column: Array) -> None:
        if name in self.asked:
            self.plan.routines.hold(gauge(name), 0, most := int(column.max()))
            self.plan.routines.hold(gauge(name, True), 0, most)
            self.state[gauge(name)] = narrowed(column)

    def measure(self, for_tactics: bool = False) -> None:
        """Those that move with the time."""
        asked = self._of_tactics if for_tactics else self._of_rules
        if "hour" in asked:
            self.show("hour", (self.state.now - (self.state.today - 1) * DAY) // HOUR)
        if self.travel and not asked.isdisjoint(DISTANCES):
            for name, column in zip(DISTANCES, self.travel.distances(), strict=True):
                self.show(name, column)

    def settle(self, among: Array = EVERYONE, names: tuple[str, ...] | None = None) -> bool:
        """True if there is anything to judge."""
        state, changed = self.state, []
        if self._judged:
            self.measure()
        for name in (name for name in self._judged if names is None or name in names):
            before = state[gauge(name, True)]
            if ((after := np.where(among, state[gauge(name)], before)) != before).any():
                state[gauge(name, True)] = narrowed(after)
                changed.append(gauge(name, True))
        self.rules.changed(changed)
        return bool(changed)
