"""What stays the same throughout a journey, in the engine's terms."""

from typing import NamedTuple

import numpy as np

from survsim.engine.core.arrays import Array, fitting, uniform
from survsim.engine.core.budget import Budget
from survsim.engine.core.codes import Codes, unit
from survsim.notation.usage_store import UsageStore
from survsim.rule.dice import Amount
from survsim.rule.written.links import Links
from survsim.rule.written.nodes import is_whole
from survsim.rule.written.script import Action, found_in
from survsim.scenario.journey import RATIONED, Journey
from survsim.scenario.tables import MAX_AMOUNT


class Store(NamedTuple):
    """One that can run out, in whole units."""

    unit: int  # to the pint, pound or piece
    carried: int
    brim: int  # what a refill brings it up to
    most: int
    usage: UsageStore | None = None

    def units(self, amount: Amount | float) -> int:
        return round(max(-MAX_AMOUNT, min(amount, MAX_AMOUNT)) * self.unit)

    def column(self, units: int) -> Array:
        return uniform(units, fitting(0, 2 * MAX_AMOUNT * self.unit))


class Setting:
    def __init__(self, journey: Journey, codes: Codes, budget: Budget, logged: bool, party_size: int | None) -> None:
        """`logged` keeps every roll for a story. `party_size` is for a character who is solved apart from the rest."""
        self.journey, self.codes, self.budget, self.logged = journey, codes, budget, logged
        self.size, self.by_distance = journey.size, journey.by_distance
        self.party_size = party_size or self.size
        self.links = journey.links()
        self.groups = np.repeat(np.arange(len(journey.groups), dtype=np.int32), [one.size for one in journey.groups])
        self.firsts = np.cumsum([0, *(one.size for one in journey.groups)])  # of each entry, and past the last
        self.kept = {keeps for machine in self.links.machines if (keeps := machine.wiring().keeps)}  # stores
        self.stores: dict[str, Store] = {}
        for name, stock in journey.stores.items():
            if (usage := stock.usage) and stock.carried is not None:
                self.stores[name] = Store(usage.unit, usage.carried, usage.carried, usage.most, usage)
            elif stock.carried is not None:
                most = MAX_AMOUNT if stock.capacity is None else stock.capacity
                size = 1 if _stays_whole(name, self.links) else unit(name)
                carried, brim, most = (round(min(one, MAX_AMOUNT) * size) for one in (stock.carried, stock.brim, most))
                self.stores[name] = Store(size, carried, brim, most)

    def unit(self, store: str) -> int:
        return self.stores[store].unit if store in self.stores else unit(store)

    def by_member(self, by_group: list[int]) -> Array:
        return uniform(by_group[0]) if len(set(by_group)) == 1 else np.array(by_group, np.int32)[self.groups, None]


def _stays_whole(store: str, links: Links) -> bool:
    if store in RATIONED or any(store in machine.wiring().changes for machine in links.machines):
        return False
    actions = found_in(tuple(links.scripts), Action)
    return all(is_whole(one.amount) for one in actions if one.verb == "stock" and one.target.name == store)
