"""What `sense` may look at: one character, the party and the day."""

from collections.abc import Mapping
from typing import Any

from survsim.errors import InputError, hint

SCORES = ("str", "dex", "con", "int", "wis", "cha")
POLLS = ("best", "worst", "total")
ENDLESS = "it comes to an endless amount. Is a store that it reads left without `carried`?"


def behind(name: str) -> str:
    """The value that a name rests on: "con" for "con_bonus", and otherwise itself."""
    score = name.removesuffix("_bonus")
    return score if score in SCORES else name


class View:
    """Named values, read as attributes. Those that change in play are there only if the rule `reads` them."""

    def __init__(self, values: Mapping[str, Any], hidden: frozenset[str] = frozenset()) -> None:
        vars(self).update(values)  # far quicker to read than through `__getattr__`
        for name in hidden.union(POLLS).intersection(values):
            del vars(self)[name]
        self._values, self._hidden = values, hidden

    def __getattr__(self, name: str) -> Any:
        if name in self._hidden:
            raise InputError(f'"{name}" changes in play, so it must be listed in the rule\'s `reads`')
        if name in self._values:
            return self._values[name]
        if (score := behind(name)) != name:
            return (getattr(self, score) - 10) // 2
        raise InputError(f'it asks for "{name}", which is not known. {hint(name, self._values)}')


class Who(View):
    """One character: the sheet, with scores, hit points and tracks as they stand now.

    Also `con_bonus` and the like, `sheet` (the starting values) and, if read, `rung` and `down`.
    """


class Party(View):
    """The whole party: `size` and, if read, `living`, `alone`, `standing`, party tracks and stores as `water_left`."""

    def best(self, name: str) -> int | None:
        """The highest value among those standing. List it in `reads` as "best NAME"."""
        return self._poll("best", name)

    def worst(self, name: str) -> int | None:
        """The lowest value among those standing. List it in `reads` as "worst NAME"."""
        return self._poll("worst", name)

    def total(self, name: str) -> int:
        """The sum over the living. List it in `reads` as "total NAME"."""
        return self._poll("total", name) or 0

    def _poll(self, how: str, name: str) -> int | None:
        if f"{how} {name}" not in self._values:
            raise InputError(f'"{how} {name}" must be listed in the rule\'s `reads`')
        value: int | None = self._values[f"{how} {name}"]
        return value


class Day(Party):
    """Today's conditions, and all that `Party` has.

    If read: `water` and `water_need` in pints, `food` and `food_need` in pounds, as issued to this character at dawn,
    and `today`, which counts from 1.
    """
