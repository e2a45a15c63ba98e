"""The knobs, sheet and conditions of the Wilderness Survival Guide's rules."""

import json
from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PlainSerializer, PlainValidator, WithJsonSchema

from survsim.errors import InputError
from survsim.notation.time import HOUR, MINUTE, YEAR, hours
from survsim.rule.base import Rule
from survsim.rule.fields import Chance, DiceRoll, Duration, Fahrenheit, Feet, Fields, Pints, Pounds
from survsim.rule.views import Day

Climate = Literal["arctic", "subarctic", "temperate", "subtropical", "tropical"]
Terrain = Literal["desert", "forest", "hills", "mountains", "plains", "swamp"]
Season = Literal["winter", "spring", "summer", "autumn"]
Race = Literal["human", "elf", "half-elf", "half-orc", "dwarf", "gnome", "halfling", "hobbit"]


def _as_json(table: object) -> str:
    if not isinstance(table, Mapping):
        raise InputError(f'expected an event, such as {{ kind = "wound" }}, not {table!r}')
    return json.dumps(dict(table), sort_keys=True, default=str)


def _within(least: int, most: int, spelled: str) -> AfterValidator:
    def check(value: int | Fraction) -> int | Fraction:
        if not least <= value <= most:
            raise InputError(f"must be from {spelled}")
        return value

    return AfterValidator(check)


# Held as JSON, since knobs must be hashable.
EventTable = Annotated[str, PlainValidator(_as_json), PlainSerializer(json.loads), WithJsonSchema({"type": "object"})]
Interval = Annotated[Duration, _within(MINUTE, YEAR, "a minute to a year")]
BoilTime = Annotated[Duration, _within(1, HOUR, "a second to an hour")]
Container = Annotated[Pints, _within(1, 80_000, "a pint to 10,000 gallons")]
Depth = Annotated[Feet, _within(0, 100, "0 to 100 feet")]
Elevation = Annotated[Feet, _within(-30_000, 30_000, "30,000 feet below the sea to 30,000 above")]


class Knobs(Rule):
    # Thirst
    tolerance: int = Field(3, ge=1, le=60, description="Days without water before weakening, before modifiers.")
    hot_from: Fahrenheit = Field(Fraction(90), description="The temperature that costs a day of tolerance.")
    last_column_above: Fahrenheit = Field(Fraction(90), description="Where Table 29's hottest column begins.")
    enough_water: Chance = Field(Fraction(1), description="The share of the need below which water counts as none.")
    moist_share: Chance = Field(Fraction(1, 4), description="The share of the need that a day's moist food covers.")
    every: Interval = Field(hours(12), description="The time between checks against thirst or hunger.")
    check_step: int = Field(2, ge=0, le=20, description="How much harder each check is, once weakened.")
    thirst_loss: DiceRoll = Field("1d8", description="Hit points lost an hour when incapacitated by thirst.")  # type: ignore[assignment]
    loss_after: Interval = Field(hours(12), description="The time from a thirsty collapse to the first loss.")
    dies_at: int = Field(-10, ge=-100, le=0, description="The hit points at which the incapacitated die.")
    recovery: int = Field(1, ge=1, le=3, description="States lifted by each full day's water, or food.")

    # Hunger
    food: Pounds = Field(Fraction(1), description="A day's food.")
    enough_food: Chance = Field(Fraction(1), description="The share of the need below which hunger sets in.")
    hunger_step: int = Field(1, ge=0, le=20, description="How much harder each hunger check is, until weakened.")
    hunger_loss: DiceRoll = Field("1d6", description="Hit points lost an hour when incapacitated by hunger.")  # type: ignore[assignment]
    hunger_loss_after: Interval = Field(hours(1), description="The time from a hungry collapse to the first loss.")

    # Finding water
    tries: int = Field(2, ge=1, le=6, description="The party's tries at finding water each day.")
    digs: int = Field(1, ge=0, le=6, description="How many of the day's last tries are digs, where there may be water.")
    desert_water: Chance = Field(Fraction(2, 5), description="The chance that water lies under a spot in the desert.")
    expert_water: Chance = Field(Fraction(4, 5), description="The same, for a party with desert survival.")
    deepest: Depth = Field(Fraction(15), description="The depth at which the party gives up on a hole.")
    container: Container = Field(Fraction(8), description="The size of each container, for encumbrance.")

    # Taint
    ground_taint: Chance = Field(Fraction(1, 2), description="Dug water's chance of taint, as a share of Table 34's.")
    taint_keeps: bool = Field(True, description="Whether a store filled with tainted water sickens on later days.")
    mild_for: Interval = Field(hours(6), description="How long mildly tainted water impairs the drinker.")
    severe_for: Interval = Field(hours(18), description="How long severely tainted water impairs the drinker.")
    after_mild: EventTable | None = Field(None, description="An event that befalls those who drink mild taint.")
    after_severe: EventTable | None = Field(None, description="An event that befalls those who drink severe taint.")
    boil: bool = Field(False, description="Whether the party boils water that may be tainted.")
    boil_for: BoilTime | None = Field(None, description="How long they boil it. Left out, the longest it could need.")
    survives_boiling: Chance = Field(Fraction(1, 10), description="The chance that taint outlasts a full boil.")

    def boils(self, day: Day) -> bool:
        return self.boil if day.boil is None else bool(day.boil)

    class Sheet(Fields):
        race: Race = "human"
        sex: Literal["male", "female"] = "male"
        body_weight: Pounds | None = Field(None, description="Over 200 lb adds a day of tolerance.")
        stout: bool = Field(False, description="Heavy for their race or for their height, which adds the same day.")
        desert_survival: bool = Field(False, description="The proficiency, which helps the party to dig for water.")
        makes_water: Pints = Field(Fraction(0), description="Water made by magic each dawn.")

    day_choices = ("boil",)

    class Conditions(Fields):
        moist_food: bool = Field(False, description="Standard rations, fruit, greens or raw meat.")
        exertion: Duration | None = Field(None, description="Time spent active each day, in place of `activity`.")
        climate: Climate | None = Field(None, description="For Table 34. Left out, temperate.")
        terrain: Terrain | None = Field(None, description="For Table 34. Left out, plains.")
        season: Season | None = Field(None, description="For Table 34. Left out, summer.")
        elevation: Elevation = Field(Fraction(0), description="Height above the sea, for boiling.")
        boil: bool | None = Field(None, description="Whether they boil it today, in place of the knob.")
        fire: bool = Field(True, description="Whether the party can boil water, and melt snow or permafrost.")
        find_chance: Chance | None = Field(None, description="A search's chance, in place of Table 34's.")
        dig_chance: Chance | None = Field(None, description="The chance of water underground, in any terrain.")
        taint_chance: Chance | None = Field(None, description="The chance of taint, in place of Table 34's.")
        taint: Literal["mild", "severe"] | None = Field(None, description="Left out, severe in swamps and tropics.")
        source_gives: Pints | None = Field(None, description="All that a scant source or find yields in a day.")
