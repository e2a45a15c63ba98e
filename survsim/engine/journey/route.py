"""Moves each party from leg to leg, with what befalls it as it leaves one and begins the next."""

from bisect import bisect_right
from itertools import accumulate

import numpy as np

from survsim.engine.core.arrays import Array, both, narrowed, uniform
from survsim.engine.core.crowd import EVERYONE
from survsim.engine.core.state import NEVER, Slot
from survsim.engine.journey.conditions import Conditions
from survsim.engine.journey.events import happen
from survsim.engine.journey.gauges import Gauges
from survsim.engine.journey.plan import Plan
from survsim.engine.journey.rations import restock
from survsim.engine.journey.travel import Travel
from survsim.engine.play.rules import Rules
from survsim.rule.written.script import Action

MOVING = Slot("locals", "moving")  # the parties that are changing legs


class Route:
    def __init__(self, plan: Plan, rules: Rules) -> None:
        self.plan, self.rules, self.state, self.legs = plan, rules, rules.state, plan.journey.legs
        self.travel = Travel(rules) if plan.by_distance else None
        self.conditions, self.gauges = Conditions(plan, rules), Gauges(plan, rules, self.travel)
        self._starts = [0, *accumulate(leg.seconds for leg in self.legs[:-1])]
        untimed = [one for one in plan.journey.occasions if one.leg is not None and not one.times]
        self._on_entering = [one for one in untimed if one.chance is None]
        self._by_chance = [one for one in untimed if one.chance is not None] if plan.by_distance else []
        self._dues = uniform(NEVER)

    def dues(self) -> Array:
        """When each party's leg ends, where that is its own time."""
        return self.travel.dues() if self.travel else self._dues

    def is_disturbed(self) -> bool:
        """Whether anything has happened that could change a party's speed."""
        return self.travel is not None and not self.travel.topics.isdisjoint(self.rules.changes)

    def note_dawn(self) -> None:
        if self._by_chance:
            self.state.had_dawn = EVERYONE

    def change_day(self, where: Array, action: Action, top: Array, bottom: Array) -> None:
        self.conditions.change(where, action, top, bottom)

    def turn_back(self, where: Array) -> None:
        if self.travel:
            self.travel.turn_back(where)

    def finish(self, where: Array, outcome: str) -> None:
        """A rule says that these parties are there."""
        if (where := both(where, self.rules.under_way())).any():
            self.state.turned = narrowed(np.where(where, np.int8(outcome == "turned back"), self.state.turned))
            self._arrive(where)

    def _arrive(self, where: Array) -> None:
        rules = self.rules
        rules.recorder.arrived(rules.crowd.headcount(rules.crowd.alive()) * where)
        self.state.scene = narrowed(self.state.scene * ~where)
        rules.see_arrival()

    def set_out(self) -> None:
        with self.state.frame():
            self.state[MOVING] = EVERYONE
            self._begin_leg()

    def follow(self, among: Array = EVERYONE) -> bool:
        """Bring these parties' legs up to date. True if any has begun another."""
        state, has_moved = self.state, False
        with state.frame():
            state.locals["among"] = among
            while (leaving := both(self._leaving(), state.locals["among"])).any():
                state[MOVING], has_moved = leaving, True
                if not self._leave_leg():
                    break
                self._begin_leg()
        return has_moved

    def _leaving(self) -> Array:
        if self.travel:
            changes, self.rules.changes = self.rules.changes, set()
            return self.travel.leaving(changes)
        behind: Array = self.state.leg < bisect_right(self._starts, self.rules.time) - 1
        return behind

    def _leave_leg(self) -> bool:
        """True if any have another to go on to."""
        state, rules = self.state, self.rules
        for occasion in self._by_chance:  # which a party meets at least once, even if no dawn finds it there
            happen(rules, occasion, both(both(state[MOVING], ~state.had_dawn), state.leg == occasion.leg))
        if not self.travel:
            state.leg = state.leg + state[MOVING]
        else:
            if (arriving := both(both(state[MOVING], rules.under_way()), self.travel.ending())).any():
                self._arrive(arriving)
            state[MOVING] = both(state[MOVING], rules.under_way())
            if not state[MOVING].any():
                return False
            self.travel.enter_next_leg(state[MOVING])
            state.had_dawn = narrowed(both(state.had_dawn, ~state[MOVING]))
        self.conditions.set_scene()
        return True

    def _begin_leg(self) -> None:
        state, rules = self.state, self.rules
        if (at_source := both(self.plan.fills_on_entering.take(state.leg), state[MOVING])).any():
            restock(rules, "water", None, both(at_source, rules.under_way()))
            rules.judge()
        for occasion in self._on_entering:
            happen(rules, occasion, both(state[MOVING], state.leg == occasion.leg))
