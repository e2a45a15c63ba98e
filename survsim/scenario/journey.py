"""A scenario with every default filled in and every value read: what the engine runs."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from survsim.rule.base import Rule
from survsim.rule.events import Event
from survsim.rule.guard import guarded
from survsim.rule.setup import Animal, Stock
from survsim.rule.views import Day, Who
from survsim.rule.written.links import Links
from survsim.rule.written.ruleset import WrittenRule

Items = tuple[tuple[str, Any], ...]  # a mapping that can be hashed

RATIONED = ("food", "water")  # in the order of issue: what is eaten may change the need for water
USUAL_NEED = {"water": Fraction(8), "food": Fraction(1)}  # where no ruleset gives one


class Group(NamedTuple):
    """Like characters."""

    name: str
    size: int
    sheet: Items


class Ration(NamedTuple):
    how: Literal["share", "amount", "stretch"]
    value: Fraction = Fraction(0)

    def of(self, need: Fraction) -> Fraction:
        """What it gives one who needs this much, while the store holds plenty."""
        return need if self.how == "stretch" else self.value * need if self.how == "share" else self.value


class Schedule(NamedTuple):
    rations: tuple[Ration, ...]
    first_day: int = 0

    def on(self, day: int) -> Ration:
        return self.rations[(day - self.first_day) % len(self.rations)]


class Occasion(NamedTuple):
    """One `[[events]]` entry."""

    kind: str
    events: tuple[Event, ...]  # as each ruleset reads it
    restock: tuple[tuple[str, Fraction | None], ...]  # None fills the store
    slakes: bool  # meets the next day's need for water, apart from the store
    times: tuple[int, ...]  # none: it comes by chance each dawn, or else as its leg begins
    chance: float | None
    each: bool
    groups: tuple[int, ...] | None
    victims: int | None
    leg: int | None


class Leg(NamedTuple):
    name: str
    seconds: int  # at the usual pace
    by_distance: bool
    weather: tuple[tuple[Items, float], ...]  # each set of conditions, and its chance
    rations: Mapping[str, Schedule]

    @property
    def has_source(self) -> bool:
        """Whether it has water whatever the weather."""
        return all(dict(scene)["source"] for scene, _ in self.weather)


@dataclass(frozen=True)
class Journey:
    name: str
    rulesets: tuple[Rule, ...]
    parts: tuple[tuple[Rule, Rule], ...]  # each machine or rule file, with the ruleset that it plays for
    groups: tuple[Group, ...]
    animals: tuple[Animal, ...]
    stores: Mapping[str, Stock]
    legs: tuple[Leg, ...]
    occasions: tuple[Occasion, ...]
    end: int  # over a distance, the latest that it can end
    halt_when: str
    load: Mapping[str, Fraction | None]  # pounds: "weight" at the start, and the "limit"
    notes: tuple[str, ...]

    @property
    def size(self) -> int:
        return sum(group.size for group in self.groups)

    @property
    def entries(self) -> int:
        """How much there was to read: the party's entries, the events, and each leg's kinds of day."""
        return len(self.groups) + len(self.occasions) + sum(len(leg.weather) for leg in self.legs)

    @property
    def usual_seconds(self) -> int:
        """Its length at the usual pace, with no delay."""
        return sum(leg.seconds for leg in self.legs)

    @property
    def by_distance(self) -> bool:
        return any(leg.by_distance for leg in self.legs)

    def links(self) -> Links:
        parts = [part for part, _ in self.parts]
        return Links(
            scripts=[part.book.script for part in parts if isinstance(part, WrittenRule)],
            machines=[part for part in parts if not isinstance(part, WrittenRule)],
            sheets=[dict(group.sheet) for group in self.groups],
            days=[dict(scene) for leg in self.legs for scene, _ in leg.weather],
            stores=[*self.stores, *RATIONED],
        )


def as_at_start(sheet: Items) -> Who:
    values = dict(sheet)
    return Who({**values, "sheet": Who(values)})


def needs(rulesets: tuple[Rule, ...], store: str, who: Who, day: Day) -> tuple[Fraction, dict[str, Fraction]]:
    """The largest daily need among the rulesets, and each one's own."""
    method = f"{store}_need"
    stated = {rule.label: getattr(guarded(rule), method)(who, day) for rule in rulesets if rule.defines(method)}
    own = {label: Fraction(need) for label, need in stated.items() if need is not None}
    return max(own.values(), default=USUAL_NEED[store]), own
