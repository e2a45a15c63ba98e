"""What a machine's outcomes do to one store."""

from collections.abc import Iterable

import numpy as np

from survsim.engine.core.arrays import Array, widened
from survsim.engine.core.codes import in_units
from survsim.engine.core.lookup import Growing
from survsim.engine.core.setting import Store
from survsim.rule.dice import Change
from survsim.scenario.tables import MAX_AMOUNT


class StoreChanges:
    """By outcome. Each is a few steps, in order: so much is added, and then it is filled to a share of its brim."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.steps = [(Growing("int64"), Growing("float64"))]
        self.provides = Growing("bool")
        self._ways: set[str] = set()

    @property
    def is_in_order(self) -> bool:
        """Whether the order of its changes could matter, once the floor or the capacity is met."""
        return len(self._ways) > 1

    @property
    def is_a_sum(self) -> bool:
        return len(self.steps) == 1 and not self.is_in_order and "fill" not in self._ways

    def append(self, changes: Iterable[Change]) -> None:
        steps, provides = [(0, 0.0)], False
        for how, _, amount in changes:
            provides |= how == "provide"
            added, share = steps[-1]
            if how == "fill":
                steps[-1] = added, max(share, float(amount))
                self._ways.add("fill")
            elif how == "add":
                units = in_units(self._name, amount)
                self._ways.add("take" if units < 0 else "add")
                if share or added * units < 0 or abs(added + units) > in_units(self._name, MAX_AMOUNT):
                    steps.append((units, 0.0))
                else:
                    steps[-1] = added + units, 0.0
        while len(self.steps) < len(steps):
            self.steps.append((Growing("int64"), Growing("float64")))
            for column in self.steps[-1]:
                column.extend([0] * len(self.provides))
        for (amounts, shares), (added, share) in zip(self.steps, steps + [(0, 0.0)] * len(self.steps), strict=False):
            amounts.append(added)
            shares.append(share)
        self.provides.append(provides)

    def applied(self, store: Store, before: Array, width: int, flat: Array, outcomes: Array) -> Array:
        """The store after each member's changes in turn. `flat` is in order."""
        after = widened(before, 1, width)
        members = flat // width
        for run in np.split(np.arange(len(flat)), np.flatnonzero(np.diff(members)) + 1):
            parties = flat[run] % width
            held = after[0, parties]
            for amounts, shares in self.steps:
                levels = np.rint(shares.at(outcomes[run]) * store.brim).astype(np.int64)
                held = np.maximum(held + amounts.at(outcomes[run]), levels).clip(0, store.most)
            after[0, parties] = held
        return after
