"""The knobs, sheet and events of the Deadlands dehydration rules."""

from fractions import Fraction
from typing import Literal

from pydantic import Field, field_validator

from survsim.notation.dice import TraitDie
from survsim.notation.time import HOUR, hours
from survsim.rule.base import Rule
from survsim.rule.events import Event
from survsim.rule.fields import Chance, Die, Duration, Fahrenheit, Fields, Pints, Target

D6 = TraitDie(6)


class Knobs(Rule):
    every: Duration = Field(hours(12), description="The time between Vigor rolls, from 6 to 24 hours.")
    need: Pints = Field(Fraction(4), description="A day's water in ordinary weather.")
    hot_need: Pints = Field(Fraction(8), description="A day's water in heat or heavy activity.")
    hot_from: Fahrenheit = Field(Fraction(90), description="The temperature at which the larger need begins.")
    grace_days: int = Field(1, ge=0, le=30, description="Short days that pass without a roll.")
    night_travel: bool = Field(False, description="+2 on Vigor rolls. A leg or the conditions may set it too.")
    vigor_modifier: int = Field(0, ge=-20, le=20, description="Added to every Vigor roll.")
    between_regimes: int = Field(-1, ge=-20, le=0, description="Added to Vigor rolls on a ration between two regimes.")
    down_penalty: int = Field(-2, ge=-20, le=0, description="Added to the rolls of the Incapacitated.")
    dire_thirst: bool = Field(True, description="Whether the Exhausted roll Spirit against dire consequences.")
    theft: Chance = Field(Fraction(1), description="The chance that an attempt to steal water succeeds.")
    murder: Chance = Field(Fraction(0), description="The chance that an attempt at murder succeeds.")
    suicide: Chance = Field(Fraction(0), description="The chance that an attempt at suicide succeeds.")
    spend_chips: Literal["spiral", "collapse", "any"] = Field(
        "spiral",
        description="What Fate Chips reroll: the spiral; also rolls that lead to it; or also any Vigor or rain roll.",
    )
    recovery_rolls: bool = Field(
        False, description="A period of recovery without its 2 quarts may pass on a Vigor roll."
    )
    slow_recovery: bool = Field(False, description="After a spiral, each level takes 24 hours and a Vigor roll.")
    lasting_injury: bool = Field(False, description="Surviving a spiral costs a die type of Vigor.")
    forage_target: Target = Field(8, description="The Survival roll that finds a pint.")
    succor_cost: int = Field(1, ge=0, description="Power Points for Succor.")
    conjure_cost: int = Field(3, ge=1, description="Power Points to try for a pint.")
    conjure_target: Target = Field(6, description="The day's first try for a pint; each further try is 2 harder.")
    rain_cost: int = Field(8, ge=0, description="Power Points to call rain.")
    rain_target: Target = Field(8, description="The roll that calls rain.")

    @field_validator("every")
    @classmethod
    def _within_the_text(cls, every: int) -> int:
        if not 6 * HOUR <= every <= 24 * HOUR:
            raise ValueError("must be from 6 hours to 24 hours")
        return every

    class Sheet(Fields):
        vigor: Die = D6
        spirit: Die = D6
        survival: Die = D6
        wild_card: bool = True
        fatigue: int = Field(0, ge=0, le=3, description="Levels at the start.")
        fate_chips: int = Field(0, ge=0, le=10, description="Rerolls for the whole journey.")
        succor: Die | None = Field(None, description="The arcane skill of one who has Succor.")
        conjure: Die | None = Field(None, description="The arcane skill of one who can make water.")
        call_rain: Die | None = Field(None, description="The arcane skill of one who can call rain.")
        power_points: int = Field(10, ge=0, le=30, description="Spent each dawn, and back by the next.")

    day_choices = ("night_travel", "spend_chips")

    class Conditions(Fields):
        night_travel: bool | None = None
        spend_chips: Literal["spiral", "collapse", "any"] | None = None


class OtherFluid(Event):
    """Something other than water is at hand. Whoever fails a Survival roll drinks it."""

    kind = "other fluid"

    fluid: Literal["saltwater", "blood", "urine", "alcohol", "fish"] = "saltwater"
