"""Reads the way that the party goes: legs, their weather, and events."""

import math
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from typing import Any

from survsim.errors import InputError
from survsim.notation.names import find, fold, match
from survsim.notation.time import DAY, Seconds
from survsim.rule.events import Rain, Resupply
from survsim.rule.fields import KeyedError, at_key
from survsim.scenario.journey import RATIONED, Group, Items, Leg, Occasion, Ration, Schedule
from survsim.scenario.provisions import in_all, read_ration
from survsim.scenario.tables import (
    MAX_DURATION,
    MAX_SCENES,
    Conditions,
    Drawing,
    LegStore,
    LegTable,
    Store,
    Table,
    Timing,
    Top,
    only,
)
from survsim.scenario.weather import Climate
from survsim.scenario.words import Words

STORES = (*RATIONED, "supplies")
PATIENCE = 10  # a party gives up after this many times the usual length of the journey
MAX_EVENTS = 5_000
MAX_REPEATS = 20_000


class Route:
    """The legs and events of a scenario, in order."""

    def __init__(
        self,
        top: Top,
        stores: Mapping[str, Store],
        groups: Sequence[Group],
        words: Words,
        set_by_rules: Collection[str],
    ) -> None:
        """`set_by_rules` are the kinds of weather that a rule can bring."""
        self.top, self.stores, self.groups, self.words = top, stores, groups, words
        self.legs: list[Leg] = []
        self.occasions: list[Occasion] = []
        self._length = self._repeats = 0
        self.rations = {name: list(stores[name].ration) for name in STORES}  # all that were typed
        self.drawn = {name for name in STORES if stores[name].model_fields_set}
        self.climate = Climate(words, top.conditions, top.weather, set_by_rules)
        self.kinds_of_day = 0
        self._standing: set[str] = set()  # the journey's own keys that some leg leaves as they are
        self._usual: dict[str, tuple[Ration, ...]] = {}
        for name in RATIONED:
            with at_key(name):
                self._usual[name] = self._schedule(name, stores[name].ration)

        tables = [self._leg_table(table, f"legs.{number}") for number, table in enumerate(top.legs, 1)]
        self.by_distance = top.distance is not None or any(table.distance is not None for table in tables)
        if top.pace is not None and not self.by_distance:
            raise KeyedError("pace", "needs a `distance`, on the journey or on a leg")
        for number, table in enumerate(tables, 1):
            with at_key(f"legs.{number}"):
                self._add_leg(table, f"legs.{number}")
        if (rest := self._what_remains(tables)) is not None:
            self._add_leg(rest, "conditions")
        self.end = self._length
        if self.by_distance:
            self.end = top.duration or min(MAX_DURATION, math.ceil(PATIENCE * self.end / DAY) * DAY)
        if self.end > MAX_DURATION:
            raise KeyedError("duration", f"is past the limit of {Seconds(MAX_DURATION)}")
        for number, event in enumerate(top.events, 1):
            with at_key(f"events.{number}"):
                self._add_event(event, None, 0, self.end)

    @property
    def overridden(self) -> list[str]:
        """The keys that are typed, and in force on no day of the journey."""
        drawing = [(name, key) for name in STORES for key in Drawing.model_fields]
        typed = [f"{name}.{key}" for name, key in drawing if key in self.stores[name].model_fields_set]
        typed += [*self.climate.typed, *["pace"] * (self.top.pace is not None)]
        return [key for key in typed if key not in self._standing and key not in self.climate.shown]

    @property
    def _size(self) -> int:
        return sum(group.size for group in self.groups)

    def _leg_table(self, table: Table, where: str) -> LegTable:
        with at_key(where):
            spelled = self.words.spell("conditions", Conditions, table, also=LegTable.model_fields)
            leg = LegTable(**only(LegTable, spelled))
            with at_key("conditions"):
                nested = self.words.spell("conditions", Conditions, leg.conditions)
            direct = {key: value for key, value in spelled.items() if key not in LegTable.model_fields}
            if twice := sorted(nested.keys() & direct.keys()):
                raise KeyedError(twice[0], "is given both in the leg and in its conditions")
            return leg.model_copy(update={"conditions": nested | direct})

    def _what_remains(self, tables: Sequence[LegTable]) -> LegTable | None:
        """The part of the journey that the legs leave, under the usual conditions."""
        top = self.top
        if top.distance is not None:
            if tables and all(table.distance is None for table in tables):
                raise KeyedError(
                    "distance", "it is unclear how much of it the legs cover; give those legs a `distance`"
                )
            miles = top.distance - sum(table.distance or 0 for table in tables)
            if miles < 0:
                raise KeyedError("distance", "is less than the legs add up to; leave it out to use their sum")
            return LegTable(distance=miles) if miles or not tables else None
        if top.duration is None and not tables:
            raise KeyedError("duration", 'is missing. Give one, such as "10 days", or a distance and a pace, or legs')
        if top.duration is None or self.by_distance or (tables and top.duration == self._length):
            return None
        if top.duration < self._length:
            raise KeyedError(
                "duration", f"is less than the legs' {Seconds(self._length)}; leave it out to use their sum"
            )
        return LegTable(duration=Seconds(top.duration - self._length))

    def _seconds(self, table: LegTable) -> int:
        if (table.duration is None) == (table.distance is None):
            raise InputError("needs either a `duration` or a `distance`")
        if table.distance is None and table.pace is not None:
            raise KeyedError("pace", "needs a `distance`")
        self._standing |= {"pace"} if table.distance is not None and table.pace is None else set()
        pace = self.top.pace if table.pace is None else table.pace
        if table.distance is not None and not pace:
            raise KeyedError("pace", 'a distance needs a pace above 0, such as "20 miles a day"')
        seconds = int(table.duration or 0) if table.distance is None else math.ceil(table.distance / (pace or 1) * DAY)
        key = "duration" if table.distance is None else "distance"
        if not seconds:
            raise KeyedError(key, "must be more than 0")
        if self._length + seconds > MAX_DURATION:
            raise KeyedError(key, f"takes the journey past the limit of {Seconds(MAX_DURATION)}")
        return seconds

    def _add_leg(self, table: LegTable, where: str) -> None:
        start, seconds = self._length, self._seconds(table)
        first_day = math.ceil(start / DAY)
        drawing: Table = {"covers_distance": table.distance is not None}
        rations: dict[str, Schedule] = {}
        for name in STORES:
            with at_key(name):
                own = LegStore.read(getattr(table, name))
                store = self.stores[name].model_copy(update={key: getattr(own, key) for key in own.model_fields_set})
                self.drawn |= {name} if own.model_fields_set else set()
                self.rations[name] += own.ration
                kept = Drawing.model_fields.keys() - own.model_fields_set - table.conditions.keys()
                self._standing |= {f"{name}.{key}" for key in kept}
                overrides = "ration" in own.model_fields_set and not self.by_distance
                if overrides and first_day * DAY >= start + seconds:
                    raise KeyedError("ration", "rations are issued at dawn, and this leg holds no dawn")
                if name in RATIONED:
                    typed = self._schedule(name, own.ration) if "ration" in own.model_fields_set else self._usual[name]
                    rations[name] = Schedule(typed, first_day if overrides else 0)
                elif len(store.ration) > 1:
                    raise KeyedError("ration", "supplies take one ration, not a list")
                else:
                    drawing["supplies_ration"] = fold(store.ration[0])
                drawing[f"forage_{name}"] = store.forage
                if store.source is not None and name != "water":
                    raise KeyedError("source", "only water has a source; use `resupply` on a leg")
                if store.source is not None and (own.source is not None or "source" not in table.conditions):
                    drawing["source"] = store.source
                if own.resupply is not None:
                    self._add_event({"kind": "resupply", name: own.resupply}, len(self.legs), start, seconds)
        for number, event in enumerate(table.events, 1):
            with at_key(f"events.{number}"):
                self._add_event(event, len(self.legs), start, seconds)
        weather, spells = self.climate.days(self.climate.layer(where, table.conditions), table.weather, drawing)
        self.kinds_of_day += len(weather)
        if self.kinds_of_day > MAX_SCENES:
            raise InputError(f"takes the legs past the limit of {MAX_SCENES:,} kinds of day in all")
        self._length += seconds
        scenes = tuple((_items(values, drawing), chance) for values, chance in weather)
        name, miles = table.name or f"leg {len(self.legs) + 1}", table.distance or Fraction(0)
        pace = (table.pace or self.top.pace) if miles else None
        self.legs.append(Leg(name, seconds, bool(miles), scenes, rations, tuple(spells), miles, pace or Fraction(0)))

    def _schedule(self, store: str, typed: list[str]) -> tuple[Ration, ...]:
        with at_key("ration"):
            return tuple(read_ration(store, text) for text in typed)

    def _add_event(self, table: Table, leg: int | None, start: int, length: int) -> None:
        shared = {key: found for key in table if (found := find(str(key), tuple(Timing.model_fields)))}
        timing = Timing.read({key: table[key] for key in shared})
        names = tuple(group.name for group in self.groups)
        if self.words.belongs_to_others(timing.kind):
            self.words.set_aside.append(f'the "{timing.kind}" event')
            return
        events = self.words.events({"kind": timing.kind} | {key: v for key, v in table.items() if key not in shared})
        restock = [item for event in events if isinstance(event, Resupply) for item in self._restock(event)]
        rain = next((event for event in events if isinstance(event, Rain)), None)
        if rain is not None:
            self.drawn.add("water")
            with at_key("amount"):
                restock = [("water", None if rain.amount is None else in_all("water", rain.amount, self._size))]
        groups = None
        if (
            isinstance(timing.who, list)
            and len(timing.who) == 1
            and timing.who[0].isdecimal()
            and timing.who[0] not in names
        ):
            timing = Timing.read(dict(timing) | {"who": int(timing.who[0])})  # a number in quotes
        if isinstance(timing.who, list):
            with at_key("who"):
                groups = tuple(sorted({names.index(match(name, names, "character")) for name in timing.who}))
        if len(self.occasions) >= MAX_EVENTS:
            raise InputError(f"takes the journey past the limit of {MAX_EVENTS:,} events, those of its legs included")
        self.occasions.append(
            Occasion(
                kind=events[0].kind or "",
                events=events,
                restock=tuple(restock),
                slakes=rain is not None and rain.amount is None,
                times=self._times(timing, leg, start, length),
                chance=None if timing.chance is None else float(timing.chance),
                each=timing.each,
                groups=groups,
                victims=timing.who if isinstance(timing.who, int) else None,
                leg=leg,
            )
        )

    def _times(self, timing: Timing, leg: int | None, start: int, length: int) -> tuple[int, ...]:
        timed = timing.at is not None or timing.every is not None
        if timing.every == 0:
            raise KeyedError("every", "must be more than 0")
        if timing.each and timing.chance is None:
            raise KeyedError("each", "needs a `chance`")
        if not timed and timing.chance is None and leg is None:
            raise InputError('needs a time, such as at = "2 days", or a daily `chance`')
        if leg is not None and self.by_distance:
            if timing.at or timing.every is not None or (timed and timing.chance is not None):
                raise InputError("on a journey over a distance, a leg's event comes as the leg begins or by `chance`")
            return ()
        if not timed:
            has_dawn = math.ceil(start / DAY) * DAY < start + length
            return () if timing.chance is not None and has_dawn else (start,)
        first = (timing.every or 0) if timing.at is None else timing.at
        if first > length:
            raise KeyedError("at", f"{Seconds(first)} is after the end, at {Seconds(length)}")
        times = range(start + first, start + length + 1, timing.every or length + 1)
        self._repeats += len(times)
        if self._repeats > MAX_REPEATS:
            raise KeyedError("every", f"takes the events past the limit of {MAX_REPEATS:,} times in all")
        return tuple(times)

    def _restock(self, event: Resupply) -> list[tuple[str, Fraction | None]]:
        added: list[tuple[str, Fraction | None]] = [
            (fold(name), None if number == "fill" else Fraction(number)) for name, number in event.stores
        ]
        for name in RATIONED:
            if (text := getattr(event, name)) is not None:
                with at_key(name):
                    added.append((name, None if find(text, ("fill", "full")) else in_all(name, text, self._size)))
        self.drawn |= {name for name in STORES if getattr(event, name) is not None}
        if not added and event.supplies is None:
            raise InputError('a resupply needs `water`, `food`, `supplies` or `stores`, as in water = "fill"')
        return added


def _items(values: Mapping[str, Any], drawing: Mapping[str, Any]) -> Items:
    merged = {**values, **drawing}
    source = merged["source"] and fold(merged["source"])
    return tuple((merged | {"source": None if source == "none" else source}).items())
