"""Each dawn's tactics: which hold, and what they set."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from survsim.engine.core.arrays import Array, both, narrowed, uniform
from survsim.engine.core.state import gauge
from survsim.engine.journey.plan import Plan
from survsim.engine.journey.route import Route
from survsim.engine.play.rules import Rules
from survsim.engine.record.decisions import Decisions
from survsim.engine.record.diary import Decided, Diary
from survsim.scenario.journey import Tactic, choice

NOBODY = uniform(0, np.int8)


def days_of(tactic: Tactic) -> str:
    """The name under which its use is counted."""
    return f"days of {tactic.name}"


class Tactics:
    """A later one stands over an earlier. Those that set a ration leave their masks in `locals` for the issue."""

    def __init__(self, plan: Plan, rules: Rules, route: Route) -> None:
        self.plan, self.rules, self.route, self.state = plan, rules, route, rules.state
        self.all = plan.journey.tactics

    def decide(self) -> None:
        state, chosen, turning = self.state, uniform(0), uniform(0, bool)
        for number, (tactic, holds) in enumerate(zip(self.all, self._holding(), strict=True)):
            if tactic.turns_back and not (tactic.conditions or tactic.rations):
                holds = both(holds, state.turned == 0)
            self._note(tactic, holds)
            if tactic.rations:
                state.locals["tactic", number] = narrowed(holds)
            if tactic.conditions:
                chosen = chosen + holds * np.int32(1 << number)
            if tactic.turns_back is not None:
                turning = turning | holds if tactic.turns_back else both(turning, ~holds)
        self.route.turn_back(turning)
        if chosen.any():
            state.orders = narrowed(self.plan.scenes.orders(chosen))
            self.route.conditions.set_scene()

    def _holding(self) -> list[Array]:
        if not (compiled := self.plan.tactics):
            return []
        rules, picked = self.rules, [choice(number).name for number in range(self.plan.journey.choices)]
        if isinstance(rules.recorder, Decisions):
            for name, column in zip(picked, rules.recorder.choose(self._features), strict=True):
                self.route.gauges.show(name, column)
            rules.regrouped()
        with self._stages_shown():
            holding = compiled.holding(rules)
        for name in picked:
            self.route.gauges.show(name, NOBODY)
        return holding

    def _features(self) -> Array:
        assert self.plan.tactics
        with self._stages_shown():
            return self.plan.tactics.features(self.rules)

    @contextmanager
    def _stages_shown(self) -> Iterator[None]:
        for var in self.plan.stages_asked:
            masks = (mask.view(np.int8) for player in self.rules.players for mask in player.at_stage(var.name))
            self.state[gauge(var)] = sum(masks, NOBODY).clip(0, 1)
        yield
        for var in self.plan.stages_asked:
            del self.state.gauges[gauge(var).key]

    def _note(self, tactic: Tactic, holds: Array) -> None:
        rules = self.rules
        rules.recorder.count(days_of(tactic), holds if tactic.of_party else rules.crowd.headcount(holds))
        if isinstance(diary := rules.logger, Diary) and any(whom := diary.own(holds)):
            diary.write(Decided(tactic.name, None if tactic.of_party else np.flatnonzero(whom).tolist()))
