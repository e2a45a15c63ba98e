"""Each party's conditions: the leg's and the weather's, then what tactics have set, then what rules have changed."""

import numpy as np

from survsim.engine.core.arrays import Array, blended, both, narrowed, uniform
from survsim.engine.core.codes import ARRIVED, signed
from survsim.engine.core.crowd import EVERYONE
from survsim.engine.core.state import SCENE
from survsim.engine.journey.plan import Plan
from survsim.engine.play.rules import Rules
from survsim.engine.record import diary
from survsim.notation.time import DAY
from survsim.rule.written.names import WEATHER
from survsim.rule.written.script import Action

NONE = uniform(0)


class Conditions:
    def __init__(self, plan: Plan, rules: Rules) -> None:
        self.plan, self.weather, self.rules, self.state = plan, plan.weather, rules, rules.state
        self.scenes = plan.scenes

    def begin_day(self) -> None:
        """Yesterday's tactics and changes lapse, and the weather is rolled."""
        state, weather = self.state, self.weather
        due, state.orders, state.changes_due = state.changes_due, NONE, NONE
        state.changes = self.scenes.settled(due)
        if weather.is_rolled:
            memory = self._by_leg(weather.next) if weather.remembers and self.rules.has_set_out else NONE
            brought = self.scenes.brought(due)
            state.weather, state.scene = memory * (brought == 0) + brought, state.scene.clip(0, 1)
            self.rules.crowd.forget()
            state.weather = self._rolled(EVERYONE, [state.weather] * weather.remembers)
        if weather.is_rolled or self.plan.changes_days:
            self.set_scene()

    def set_scene(self) -> None:
        state, rules = self.state, self.rules
        scene = self._by_leg(self.weather.scenes)
        is_plain = not (state.orders.any() or state.changes.any())
        scene = scene if is_plain else self.scenes.scene(scene, state.orders, state.changes)
        state.scene = narrowed(scene * (state.scene != ARRIVED))
        rules.changes.add(SCENE)
        rules.see_day([SCENE], is_settled=False)
        if isinstance(logger := rules.logger, diary.Diary) and logger.own(rules.under_way())[0]:
            logger.write(diary.Route(logger.own(state.leg)[0], self.plan.codes.scenes[logger.own(state.scene)[0]]))

    def change(self, where: Array, action: Action, top: Array, bottom: Array) -> None:
        """A roll at dawn belongs to the day just ended, so what it changes is the day that begins."""
        state, rules = self.state, self.rules
        lookup = self.scenes.changed_by(action)
        amount = signed(top.astype(np.int64) * where), bottom * where
        is_due = state.now == state.today * DAY
        state.changes_due = narrowed(lookup(state.changes_due, both(where, is_due), *amount))
        if (today := both(where, ~is_due)).any():
            changes = lookup(state.changes, today, *amount)
            state.changes = narrowed(self.scenes.settled(changes))
            if action.target == WEATHER:
                held = [self.scenes.brought(changes)]
                rolled = self._rolled(held[0] > 0, held)
                state.weather = blended((held[0] > 0).view(np.int8), rolled, state.weather.astype(np.int32))
            was_settled = rules.day_is_settled
            self.set_scene()
            rules.see_day([], was_settled)

    def _by_leg(self, table: Array) -> Array:
        found: Array = table.take(self.state.leg * table.shape[1] + self.state.weather, mode="wrap")
        return found

    def _rolled(self, where: Array, memory: list[Array]) -> Array:
        dice = self.rules.crowd.dice(self.rules.stream("weather"), range(0), memory)
        return dice.roll(0, self.weather.odds, where, *memory)
