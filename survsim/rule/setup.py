"""What a ruleset may know of a scenario before the journey starts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from survsim.notation.usage_store import UsageStore
from survsim.rule.events import Event
from survsim.rule.views import Day, Who


class Stock(NamedTuple):
    """One store at the start, in pints, pounds or pieces."""

    carried: Fraction | None  # None never runs out
    capacity: Fraction | None  # None holds any amount
    brim: Fraction  # what a refill brings it up to
    usage: UsageStore | None = None  # where it is usage dice, and its amounts are mean uses


class Animal(NamedTuple):
    kind: str
    drinks: Fraction  # pints, at each watering
    every: int  # days between waterings
    carries: Fraction  # pounds


@dataclass(frozen=True)
class Setup:
    """Lets a ruleset leave out the parts that cannot matter, and refuse or remark on what it is given."""

    members: tuple[Who, ...]  # one for each character
    days: tuple[Day, ...]  # every set of conditions that the journey may meet
    stores: Mapping[str, Stock]
    supplies: str | None  # `[supplies] carried`, as typed
    animals: tuple[Animal, ...]
    events: tuple[Event, ...]
    by_distance: bool
    rulesets: tuple[str, ...]
    read_event: Callable[[Mapping[str, Any]], tuple[Event, ...]]  # a table with a `kind`, as each ruleset reads it
    daily_need: Callable[[str, Who, Day], Fraction]  # of "water" or "food": the largest among the rulesets
    is_enough: Callable[[str], bool]  # whether any day's ration, source or rain could meet anyone's need for a store
    notes: list[str] = field(default_factory=list)  # append what the user should be told
    supplies_are_listed: bool = False  # if only as "endless"

    def note_no_supplies(self) -> None:
        if not self.supplies_are_listed:
            self.notes.append("No supplies are listed as carried, so they never run out.")

    def can_run_out(self, store: str) -> bool:
        return self.stores[store].carried is not None

    def has(self, *kinds: type[Event]) -> bool:
        return any(isinstance(event, kinds) for event in self.events)
