"""A scenario with every default filled in and every value read: what the engine runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import Any, Literal, NamedTuple

from survsim.notation.names import find, spaced
from survsim.notation.own_units import OwnUnits, Unit
from survsim.rule.base import Rule
from survsim.rule.events import Event
from survsim.rule.guard import guarded
from survsim.rule.setup import Animal, Stock
from survsim.rule.views import Day, Who
from survsim.rule.written.links import Links
from survsim.rule.written.names import STORES
from survsim.rule.written.nodes import Node, Var
from survsim.rule.written.ruleset import WrittenRule
from survsim.rule.written.script import OUTCOMES, Action, Script, found_in, names_used, reported, targets

Items = tuple[tuple[str, Any], ...]  # a mapping that can be hashed

RATIONED = ("food", "water")  # in the order of issue: what is eaten may change the need for water
PACE = "_pace"  # among a day's conditions: None, a share of the usual pace, or (miles a day,)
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


class Spell(NamedTuple):
    """One kind of weather, as it is on one leg."""

    key: str  # the same on each leg that has it
    chance: float  # where the weather is rolled afresh
    days: tuple[tuple[int, float], ...]  # the place in the leg's `weather` of each way that a day of it may be
    stays: tuple[float, ...] = ()  # the chance that it lasts another day, after its first, second and so on
    next: tuple[tuple[str, float], ...] = ()  # the odds once it is over; none rolls afresh


class Tactic(NamedTuple):
    name: str
    of_party: bool
    when: Node
    conditions: Items = ()
    rations: tuple[tuple[str, Schedule], ...] = ()
    turns_back: bool | None = None  # False holds the party to its way, whatever an earlier one says


class Leg(NamedTuple):
    name: str
    seconds: int  # at the usual pace
    by_distance: bool
    weather: tuple[tuple[Items, float], ...]  # each set of conditions, and its chance
    rations: Mapping[str, Schedule]
    spells: tuple[Spell, ...] = ()  # left out, each day is rolled afresh from `weather`
    miles: Fraction = Fraction(0)
    pace: Fraction = Fraction(0)  # miles a day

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
    days: tuple[Items, ...] = ()  # the conditions that it may meet, those that tactics and rules bring included
    tactics: tuple[Tactic, ...] = ()
    units: OwnUnits = ()
    typed_units: OwnUnits = field(default=(), compare=False)  # those that its length and stores were given in
    followed: tuple[str, ...] = ()  # the measures to keep for each party
    choices: int = 0  # how many things the party picks each dawn, each read by tactics as `choice(n)`
    features: tuple[Node, ...] = ()  # what it is shown as it picks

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

    @property
    def scripts(self) -> list[Script]:
        return [part.book.script for part, _ in self.parts if isinstance(part, WrittenRule)]

    @cached_property
    def endings(self) -> list[tuple[str, bool]]:
        """Those that its rule files name, and whether each is the party's."""
        return [(name, side) for script in self.scripts for side in (False, True) for name in script.endings(side)]

    @cached_property
    def counts(self) -> list[str]:
        """What its rule files count: some of their counters, and the rows that have names."""
        rows = (row for script in self.scripts for row in targets(script, "count"))
        return list(dict.fromkeys(var.name for var in chain(*map(reported, self.scripts), rows)))

    @cached_property
    def can_arrive(self) -> bool:
        """Whether it has a distance, or a rule that says when the party is there."""
        return self.by_distance or any(find(name, OUTCOMES) for name, of_party in self.endings if of_party)

    @cached_property
    def can_turn_back(self) -> bool:
        by_rules = (action.verb == "turn back" for action in found_in(tuple(self.scripts), Action))
        return any(tactic.turns_back for tactic in self.tactics) or any(by_rules)

    @cached_property
    def gauges(self) -> frozenset[str]:
        """What its rule files and tactics ask of the time, the road and the day's needs."""
        return gauges_in((*self.scripts, *self.tactics, *self.features))

    @property
    def time_unit(self) -> Unit | None:
        """The table's own unit in which to count the journey, if its length was given in one that suits."""
        times = (unit for unit in self.typed_units if unit.of == "a duration")
        units = [unit for unit in times if 2 <= self.usual_seconds / unit.size <= 150]
        return max(units, key=lambda unit: unit.size, default=None)

    def shown_name(self, label: str) -> str:
        """Of a ruleset, a part or a cause of death, any of which may go by a rule's label."""
        return next((rule.shown_name for rule in self.rulesets if rule.label == label), spaced(label))

    def unit_of(self, store: str) -> Unit | None:
        """That in which water or food was given, or else the table's own."""
        return next((unit for unit in (*self.typed_units, *self.units) if unit.of == STORES.get(store)), None)

    def is_ever_cut(self, store: str) -> bool:
        """Whether any day's ration is set to other than full."""
        schedules = [leg.rations[store] for leg in self.legs]
        schedules += [schedule for tactic in self.tactics for name, schedule in tactic.rations if name == store]
        return any(ration != Ration("share", Fraction(1)) for schedule in schedules for ration in schedule.rations)

    def may_lack(self, store: str) -> bool:
        """Whether water or food is ever limited or cut."""
        return store in self.stores and (self.stores[store].carried is not None or self.is_ever_cut(store))

    def links(self) -> Links:
        return Links(
            scripts=self.scripts,
            machines=[part for part, _ in self.parts if not isinstance(part, WrittenRule)],
            sheets=[dict(group.sheet) for group in self.groups],
            days=[dict(scene) for scene in self.days],
            stores=[*self.stores, *RATIONED],
        )


def choice(number: int) -> Var:
    return Var("gauge", f"choice{number}")


def gauges_in(askers: tuple[Script | Tactic | Node, ...]) -> frozenset[str]:
    return frozenset(var.name for var in names_used(askers) if var.home == "gauge")


def overlaid(scene: Items, changes: Items) -> Items:
    """A day's conditions with some replaced. Those who rest are inactive and stay where they are, unless it says."""
    day, new = dict(scene), dict(changes)
    if "rest" not in new and day["rest"] and day[PACE] == 0:
        new.pop(PACE, None)
    elif new.get("rest"):
        new = {"activity": "inactive", PACE: Fraction(0)} | new
    elif "rest" in new and day["rest"]:
        new = {"activity": "moderate", PACE: None} | new
    return tuple((day | new).items())


def as_at_start(sheet: Items) -> Who:
    values = dict(sheet)
    return Who({**values, "sheet": Who(values)})


def needs(rulesets: tuple[Rule, ...], store: str, who: Who, day: Day) -> tuple[Fraction, dict[str, Fraction]]:
    """The largest daily need among the rulesets, and each one's own."""
    method = f"{store}_need"
    stated = {rule.label: getattr(guarded(rule), method)(who, day) for rule in rulesets if rule.defines(method)}
    own = {label: Fraction(need) for label, need in stated.items() if need is not None}
    return max(own.values(), default=USUAL_NEED[store]), own
