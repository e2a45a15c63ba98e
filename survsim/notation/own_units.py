"""A table's own units, such as watches and hexes. They hold while the file that declares them is being read."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from typing import NamedTuple


class Unit(NamedTuple):
    name: str
    of: str  # "a duration", "a distance", "a volume" or "a weight"
    size: Fraction  # in seconds, miles, pints or pounds

    @property
    def plural(self) -> str:
        if self.name.endswith("y") and self.name[-2:-1] not in "aeiou":
            return f"{self.name[:-1]}ies"
        if stem := re.fullmatch(r"(.*(?:oa|ea|l))f|(.*i)fe", self.name):
            return f"{stem[1] or stem[2]}ves"
        return self.name + ("es" if self.name.endswith(("s", "x", "z", "ch", "sh")) else "s")

    def shown(self, amount: Fraction | float) -> str:
        """An amount in seconds, miles, pints or pounds, as in "2.5 watches"."""
        number = round(float(amount / self.size), 1)
        return f"{number:,.10g} {self.name if number == 1 else self.plural}"


OwnUnits = tuple[Unit, ...]
_IN_FORCE: ContextVar[OwnUnits] = ContextVar("units", default=())


def in_force() -> OwnUnits:
    return _IN_FORCE.get()


@contextmanager
def using(units: OwnUnits) -> Iterator[None]:
    token = _IN_FORCE.set(units)
    try:
        yield
    finally:
        _IN_FORCE.reset(token)


def own_unit(typed: str) -> Unit | None:
    """Of two with one name, the later."""
    return next((unit for unit in reversed(in_force()) if typed in (unit.name, unit.plural, f"{unit.name}s")), None)


def own_of(kind: str) -> Unit | None:
    """The first that is "a duration", say."""
    return next((unit for unit in in_force() if unit.of == kind), None)
