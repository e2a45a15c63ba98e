"""Water and food in the Wilderness Survival Guide (1986), by Kim Mohan, for TSR's Advanced Dungeons & Dragons."""

import json
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, ClassVar

from survsim.errors import InputError, hint
from survsim.notation.quantities import show_volume
from survsim.rule.base import Rule
from survsim.rule.events import Event, Rain, Resupply
from survsim.rule.fields import KeyedError
from survsim.rule.readings import Reading
from survsim.rule.setup import Setup
from survsim.rule.views import Day, Who
from survsim.rules.wsg.boiling import boil_at
from survsim.rules.wsg.finding import MAY_BE_TAINTED, PURE, SALT, Finding, Making, has_source, taint_chance
from survsim.rules.wsg.knobs import Knobs
from survsim.rules.wsg.needs import daily_water, encumbrance
from survsim.rules.wsg.places import LIKELY_MISPRINT, TABLE_34, Place, place_of
from survsim.rules.wsg.privation import Privation
from survsim.rules.wsg.taint import Aftermath, Sickness

SOURCES = (*MAY_BE_TAINTED, *PURE, *SALT)


class Wsg(Knobs):
    """Days of tolerance, then ability checks and hourly damage. From Kim Mohan's AD&D Wilderness Survival Guide."""

    reads = ("forage_water",)
    notice: ClassVar[str] = (
        "These mechanics are restated in our own words. survsim is not affiliated with or endorsed by the book's "
        "author or publisher."
    )
    readings: ClassVar[tuple[str, ...]] = (
        "Table 29 has no column for 81 to 90 F, so the third is read as 71 to 90 F.",
        Reading(
            "One full day's water resets the count of dry days, stops the loss of hit points and lifts one state.",
            "short of water",
        ),
        "Checks roll d20 at or under the higher of STR and CON (assumed), 2 harder each time, as in the food rule.",
        Reading(
            "The parched lose hit points from 12 hours after collapse (second-hand), and die at -10 (assumed).",
            "short of water",
        ),
        Reading(
            "The rule for going without food alone is second-hand, and a short ration counts as none.", "short of food"
        ),
        Reading(
            "A foraging party searches once and then digs once in the desert, and searches twice elsewhere.",
            "forage_water",
        ),
        Reading(
            "A find fills everyone and the store, and the store is as clean as the last water that went into it.",
            "wsg water",
        ),
        Reading(
            "Tainted water impairs for its least duration. It is severe in swamps and the tropics, and mild elsewhere.",
            "wsg taint",
        ),
    )

    def water_need(self, who: Who, day: Day) -> Fraction:
        return daily_water(self, who, day)

    def food_need(self, who: Who, day: Day) -> Fraction:
        return self.food

    def attached_events(self) -> Mapping[str, Mapping[str, Any]]:
        typed = {"after_mild": self.after_mild, "after_severe": self.after_severe}
        return {knob: json.loads(table) for knob, table in typed.items() if table is not None}

    def parts(self, setup: Setup) -> Sequence[Rule]:
        for day in setup.days:
            _check_place(day)
        if self.boil_for is not None and not any(map(self.boils, setup.days)):
            raise KeyedError("boil_for", "needs `boil = true`")
        aftermath = self._aftermath(setup)
        wet_days = [day for day in setup.days if day.forage_water or has_source(day)]
        may_sicken = any(map(taint_chance, wet_days))
        setup.notes.extend(self._notes(setup, wet_days, may_sicken))

        parts: list[Rule] = [Privation(knobs=self)]
        if any(who.makes_water for who in setup.members) and setup.can_run_out("water"):
            parts.append(Making())
        if may_sicken or not all(map(_is_plain, setup.days)):
            keeps_taint = may_sicken and self.taint_keeps and setup.can_run_out("water")
            parts.append(Finding(knobs=self, keeps_taint=keeps_taint))
        if may_sicken:
            parts.append(Sickness(knobs=self, has_aftermath=any(aftermath.values())))
            parts += [Aftermath(**aftermath)] if any(aftermath.values()) else []
        return parts

    def _aftermath(self, setup: Setup) -> dict[str, tuple[Event, ...]]:
        events: dict[str, tuple[Event, ...]] = {"after_mild": (), "after_severe": ()}
        for knob, table in self.attached_events().items():
            events[knob] = setup.read_event(table)
            if isinstance(events[knob][0], (Rain, Resupply)):
                raise KeyedError(f"{knob}.kind", "must be an event that befalls a character")
        return events

    def _notes(self, setup: Setup, wet_days: Sequence[Day], may_sicken: bool) -> Iterator[str]:
        if carried := setup.stores["water"].carried:
            yield (
                f"In containers of {show_volume(self.container)}, the water has an encumbrance of "
                f"{float(encumbrance(carried, self.container)):,.0f} gp."
            )
        scant = any(day.source_gives is not None for day in wet_days)
        if carried is None and (scant or any(who.makes_water for who in setup.members)):
            yield "Made water and `source_gives` go into the store, so they help only where `water.carried` is given."
        if not may_sicken and (any(map(self.boils, setup.days)) or self.attached_events()):
            yield "No water on this journey can be tainted, so nothing is boiled and nobody falls sick."
        for day in setup.days:
            yield from _source_notes(day)
        for day in filter(self.boils, filter(taint_chance, wet_days)):
            if not day.fire:
                yield "Without a fire, water is drunk unboiled."
            elif not boil_at(day.elevation, self).kept:
                yield f"At {float(day.elevation):,.0f} feet the water all boils away. Set a shorter `boil_for`."


def _is_plain(day: Day) -> bool:
    """Whether the party simply drinks from the day's source, or from its store."""
    return day.source_gives is None if has_source(day) else not (day.source or day.forage_water)


def _check_place(day: Day) -> None:
    place = place_of(day)
    if place.terrain not in TABLE_34[place.climate]:
        terrains = ", ".join(TABLE_34[place.climate])
        raise InputError(f"Table 34 has no {place.terrain} in the {place.climate}; `terrain` may be {terrains}")
    if day.source == "permafrost" and place.climate not in ("arctic", "subarctic"):
        raise InputError(f'there is no permafrost in a {place.climate} climate; set climate = "subarctic"')


def _source_notes(day: Day) -> Iterator[str]:
    if day.source in SALT:
        yield 'Sea water cannot be drunk. For a hole dug above the tide line, use source = "coast".'
    elif day.source and not has_source(day):
        yield f"Without a fire, {day.source} gives no water."
    elif day.source and day.source not in SOURCES:
        yield f'wsg knows no source "{day.source}", so only `taint_chance` taints it. {hint(day.source, SOURCES)}'
    if day.source in MAY_BE_TAINTED if has_source(day) else day.forage_water:
        if missing := [f"`{key}`" for key in Place._fields if getattr(day, key) is None]:
            yield f"With no {' or '.join(missing)} given, Table 34 is read for {place_of(day)}."
        if place_of(day) == LIKELY_MISPRINT:
            yield f"Table 34's 20% taint for {LIKELY_MISPRINT} is likely a misprint. `taint_chance` overrides it."
