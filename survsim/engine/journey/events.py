"""The scenario's own events."""

import numpy as np

from survsim.engine.core.arrays import Array, both, uniform
from survsim.engine.core.crowd import EVERYONE
from survsim.engine.core.state import Slot
from survsim.engine.journey.rations import restock
from survsim.engine.play.rules import Rules
from survsim.engine.play.victims import pick_out
from survsim.engine.record.diary import Befell, Diary
from survsim.scenario.journey import Occasion

BEFALLS, VICTIMS, LUCK = (Slot("locals", name) for name in ("befalls", "victims", "luck"))


def happen(rules: Rules, occasion: Occasion, where: Array) -> None:
    """Roll its chance in these parties, pick whom it befalls, and have it take effect."""
    crowd, state = rules.crowd, rules.state
    where = both(where, rules.under_way())
    if not where.any():
        return
    with state.frame():
        _pick_victims(rules, occasion, where)
        state[BEFALLS] = crowd.headcount(state[VICTIMS]) > 0
        if isinstance(diary := rules.logger, Diary) and any(struck := diary.own(state[VICTIMS])):
            diary.write(Befell(occasion, np.flatnonzero(struck).tolist()))
        for store, amount in occasion.restock:
            restock(rules, store, amount, state[BEFALLS])
        if occasion.slakes and "water" in state.provided:
            state.provided["water"] = ~both(~state.provided["water"], ~state[BEFALLS])
        rules.judge()
        rules.deliver(occasion.events, BEFALLS, VICTIMS)
        rules.judge()
    crowd.tidy()


def _pick_victims(rules: Rules, occasion: Occasion, where: Array) -> None:
    crowd, state, purpose = rules.crowd, rules.state, f"{occasion.kind} event"
    state[BEFALLS] = where
    if occasion.chance is not None:
        odds = np.array([1 - occasion.chance, occasion.chance])
        crowd.pick(LUCK, odds, crowd.size if occasion.each else 1, rules.stream(purpose))
        state[BEFALLS] = both(state[BEFALLS], state.locals.pop(LUCK.key) == 1)
    named = EVERYONE if occasion.groups is None else np.isin(rules.setting.groups, occasion.groups)[:, None]
    state[VICTIMS] = both(both(state[BEFALLS], named), crowd.alive())
    if occasion.victims is not None:
        pick_out(crowd, VICTIMS, state[VICTIMS], uniform(occasion.victims), rules.stream(f"{purpose} victims"))
