"""Loose values: numbers that a machine keeps in columns, since together they would make its table too large.

Such a machine never sees them. It changes them by formulas, which the engine works out for a whole crowd at once, and
it senses gauges: formulas such as `nonlethal > hp`, which have few values.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from survsim.rule.base import Rule
    from survsim.rule.dice import Dice

MAX_LOOSE = 10_000_000
VAST = 2000  # combinations of values, past which a table never pays


class Formula(Protocol):
    """Arithmetic on columns of whole numbers. It must be hashable."""

    @property
    def names(self) -> frozenset[str]: ...
    def of(self, columns: Mapping[str, Any], /) -> Any: ...


class Update(NamedTuple):
    """Updates that differ only in their numbers, as where dice gave them, are worked out together."""

    name: str
    formula: Formula  # what the value becomes
    numbers: tuple[int, ...]  # given to the formula as "#0", "#1" and so on


class Loose(NamedTuple):
    names: tuple[str, ...]  # tracks where they are among its `changes`, and otherwise its own counters
    gauges: tuple[Formula, ...]  # sensed as `day`'s "gauge 0", "gauge 1" and so on


class Loosened(NamedTuple):
    """A machine with the same odds as another, which keeps its wide values loose."""

    rule: "Rule"
    combinations: float  # of those values, at a guess
    interval: float  # the least time between its turns
    runs_away: bool  # a value matters so far up that it seems to have no bound


class Paused(Exception):
    """The act cannot go on until its updates are worked out. It is then replayed on the dice that have fallen."""


class Slate:
    """Takes one act's updates, and gives the readings that followed from them."""

    def __init__(self, dice: "Dice", readings: Sequence[Any]) -> None:
        self._dice, self._readings = dice, list(readings)
        self.updates: tuple[Update, ...] = ()
        self._spent: list[int] = []

    def spend_last_roll(self) -> None:
        """It went into an update and nothing else, so acts that differ only in it can share a pause."""
        self._spent.append(len(self._dice._falls()) - 1)

    def look(self) -> Any:
        if not self._readings:
            falls = enumerate(self._dice._falls())
            raise Paused(tuple([(0 if roll in self._spent else taken, ways) for roll, (taken, ways) in falls]))
        self.updates, self._dice.probability = (), 1.0  # all this has happened already
        return self._readings.pop(0)
