"""Where the day's water comes from: a source at hand, a search, a hole in the ground or a spell."""

from fractions import Fraction
from typing import NamedTuple

from survsim.rule.base import PartyRule, Rule, Wiring
from survsim.rule.dice import Dice
from survsim.rule.events import Event, Rain, Resupply
from survsim.rule.views import Day, Who
from survsim.rules.wsg.boiling import NO_BOIL, Boil, boil_at
from survsim.rules.wsg.knobs import Knobs
from survsim.rules.wsg.places import place_of

CLEAN, MILD, SEVERE = 0, 1, 2
FREEZING = 30  # F
DESERT_DEPTH = "2d6+3"  # feet

MAY_BE_TAINTED = ("river", "stream", "lake", "pond", "ice", "permafrost")
NEEDS_FIRE = ("snow", "permafrost")
SALT = ("sea", "ocean")
PURE = ("snow", "coast", "plants", "oasis", "spring", "well")


class Water(NamedTuple):
    """What the party gets when it comes by water."""

    taint_chance: Fraction
    taint: int
    boil: Boil
    pints: Fraction | None  # None is as much as they can drink and carry


class Prospects(NamedTuple):
    source: Water | None = None
    pool: Water | None = None  # what a search finds
    search_chance: Fraction = Fraction(0)
    ground: Water | None = None  # what a dig finds
    dig_chance: Fraction = Fraction(0)
    desert: bool = False
    frozen: bool = False


class MadeWater(Event):
    pass


def taint_chance(day: Day) -> Fraction:
    """Of the day's source, or else of standing water."""
    if day.taint_chance is not None:
        return Fraction(day.taint_chance)
    return place_of(day).chances()[1] if not has_source(day) or day.source in MAY_BE_TAINTED else Fraction(0)


def has_source(day: Day) -> bool:
    return day.source is not None and day.source not in SALT and (day.fire or day.source not in NEEDS_FIRE)


class Finding(PartyRule):
    """Each dawn the party draws from a source, or else has its tries at searching and digging."""

    called = "wsg water"

    knobs: Knobs
    keeps_taint: bool  # whether tainted water is carried into later days

    def wiring(self) -> Wiring:
        return (
            super()
            .wiring()
            ._replace(
                reads=("source", "forage_water", "temperature", "best desert_survival"),
                changes=("water", "_water_taint"),
                events=(Rain, Resupply, MadeWater) * self.keeps_taint,
            )
        )

    def sense(self, party: Day, day: Day) -> Prospects:
        if has_source(day):
            return Prospects(source=self._water(day, taint_chance(day)))
        expert = party.best("desert_survival")
        if not day.forage_water or expert is None:  # nobody is on their feet
            return Prospects()
        knobs, place, tainted = self.knobs, place_of(day), taint_chance(day)
        desert = place.terrain == "desert"
        underground = (knobs.expert_water if expert else knobs.desert_water) * desert
        return Prospects(
            pool=self._water(day, tainted),
            search_chance=place.chances()[0] if day.find_chance is None else day.find_chance,
            ground=self._water(day, tainted * knobs.ground_taint),
            dig_chance=underground if day.dig_chance is None else day.dig_chance,
            desert=desert,
            frozen=day.temperature <= FREEZING,
        )

    def dawn(self, state: tuple[()], prospects: Prospects, dice: Dice) -> tuple[()]:
        if not self.keeps_taint:
            dice.set("_water_taint", CLEAN)
        if water := prospects.source or self._look(prospects, dice):
            _take(water, dice)
        return state

    def befall(self, state: tuple[()], prospects: Prospects, event: Event, dice: Dice) -> tuple[()]:
        """The store is as clean as the last water that went into it."""
        if not isinstance(event, Resupply) or event.water is not None:
            dice.set("_water_taint", CLEAN)
        return state

    def _water(self, day: Day, chance: Fraction) -> Water:
        place = place_of(day)
        severe = day.taint == "severe" if day.taint else place.terrain == "swamp" or place.climate == "tropical"
        boil = boil_at(day.elevation, self.knobs) if self.knobs.boils(day) and day.fire and chance else NO_BOIL
        return Water(chance, SEVERE if severe else MILD, boil, day.source_gives)

    def _look(self, prospects: Prospects, dice: Dice) -> Water | None:
        if prospects.pool is None:
            return None
        digs = min(self.knobs.digs, self.knobs.tries) if prospects.dig_chance else 0
        for _ in range(self.knobs.tries - digs):
            if dice.chance(prospects.search_chance, "A search finds water"):
                dice.count("ice found" if prospects.frozen else "pools found")
                return prospects.pool
        for _ in range(digs):
            if self._dig(prospects, dice):
                dice.count("wells struck")
                return prospects.ground
        return None

    def _dig(self, prospects: Prospects, dice: Dice) -> bool:
        """Only the desert has a depth in the book."""
        dice.count("holes dug")
        wet = dice.chance(prospects.dig_chance, "Water lies underground")
        if not prospects.desert:
            return wet
        depth = dice.roll(DESERT_DEPTH, "Feet down to it") if wet else None
        struck = depth is not None and depth <= self.knobs.deepest
        dice.count("feet dug", depth if depth and struck else self.knobs.deepest)
        return struck


def _take(water: Water, dice: Dice) -> None:
    boil = water.boil
    dice.count("minutes boiling", boil.minutes)
    if not boil.kept:
        dice.note("The pot boils dry")
        return
    tainted = dice.chance(water.taint_chance, "The water is tainted" * bool(water.taint_chance))
    if tainted and boil.minutes:
        tainted = not dice.chance(boil.cures, "Boiling makes it safe")
    dice.set("_water_taint", water.taint if tainted else CLEAN)
    if water.pints is None:
        dice.provide("water")
        dice.fill("water", boil.kept)
    else:
        dice.add("water", water.pints * boil.kept)


class Making(Rule):
    """One who is on their feet makes water each dawn. What the containers cannot hold is lost."""

    called = "wsg made water"
    reads = ("down",)
    changes = ("water",)

    def sense(self, who: Who, day: Day) -> Fraction | None:
        return None if who.down else who.makes_water or None

    def dawn(self, state: tuple[()], pints: Fraction, dice: Dice) -> tuple[()]:
        dice.add("water", pints)
        dice.count("pints made", pints)
        dice.send(MadeWater())
        return state
