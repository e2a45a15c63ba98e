"""The odds of one roll in a rule file, as arrays to draw from or to split by."""

import math
from collections.abc import Callable, Mapping
from typing import Protocol

from survsim.engine.core.arrays import Array, uniform
from survsim.engine.core.kernel import Rows
from survsim.engine.core.lookup import Growing, Lookup


class RollOdds:
    """The chance of each whole number from 0 up. It may depend on a `kind`: some ids, such as the size of a pool."""

    def __init__(self, chances: Callable[..., Mapping[int, float]], varies: bool) -> None:
        self._chances = chances
        self.rows = Rows()
        self.rows.add((0,), (1.0,))  # row 0, for those who do not roll
        self._rows = Lookup(self._add_row)
        self._checks = Lookup(self._add_check)
        self.fails, self.passes = Growing("float64"), Growing("float64")  # by check
        self.cuts = Growing("uint32")  # by check: an odd random number passes if it is higher
        fixed = {} if varies else chances()
        is_fair = list(fixed) == list(range(len(fixed))) and len(set(fixed.values())) == 1
        self.faces = len(fixed) if is_fair else 0  # of a single fair die

    def row(self, *kind: Array) -> Array:
        return self._rows(*kind) if kind else uniform(self._rows.one())

    def check(self, needed: Array, *kind: Array) -> Array:
        """The number of the check that asks for at least so much."""
        return self._checks(needed, *kind)

    def _add_row(self, *kind: int) -> int:
        chances = self._chances(*kind)
        return self.rows.add(tuple(chances), tuple(chances.values()))

    def _add_check(self, needed: int, *kind: int) -> int:
        chances = self._chances(*kind).items()
        fails = math.fsum(chance for total, chance in chances if total < needed)
        passes = math.fsum(chance for total, chance in chances if total >= needed)
        self.fails.append(fails if passes else 1.0)
        self.passes.append(passes if fails else 1.0)
        self.cuts.append(min(round(self.fails[-1] * 2**32), 2**32 - 1))
        return len(self.cuts) - 1


class Roller(Protocol):
    """The dice of one routine: a draw when sampling, and a split when solving.

    `site` numbers the roll within the routine. `on` is 1 for those who make it; the others may get anything.
    """

    def roll(self, site: int, odds: RollOdds, on: Array, *kind: Array) -> Array: ...
    def check(self, site: int, odds: RollOdds, on: Array, needed: Array, *kind: Array) -> Array: ...
