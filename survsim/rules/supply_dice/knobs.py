"""The knobs, sheet, conditions and events of the supply dice rules."""

from fractions import Fraction
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, field_validator

from survsim.notation.roll import Roll
from survsim.notation.time import DAY, weeks
from survsim.notation.usage import ONE_TO_THREE, STANDARD_CHAIN, Links, UsageDice, parse_chain, parse_usage, show_chain
from survsim.rule.base import Rule
from survsim.rule.events import Event
from survsim.rule.fields import Chance, DiceRoll, Duration, Faces, Fields, Pints, Pounds, Target, spelled
from survsim.rules.supply_dice.chain import Supplies

MAX_LINKS, MAX_SIDES, MAX_DAYS = 12, 100, 30
SPEEDS = {"careful": -1, "normal": 0, "haste": 1}


def _sizes(typed: object) -> object:
    return show_chain(typed) if isinstance(typed, tuple) else typed


def _how_far(typed: object) -> object:
    return ("never", "weakest")[typed] if isinstance(typed, bool) else typed


Usage = Annotated[UsageDice, spelled(UsageDice, parse_usage)]
Sizes = Annotated[Links, spelled(tuple, parse_chain, show_chain, list), BeforeValidator(_sizes)]
Loss = Annotated[int, Field(ge=0, le=100)]
D4, D6, D8 = UsageDice((4,)), UsageDice((6,)), UsageDice((8,))


class Knobs(Rule):
    every: Duration = Field(weeks(1), description="The time between supply rolls.")
    steps_on: Faces | None = Field(None, description="Faces that step a die down. Left out: 1–3, or 1–2 for Ud dice.")
    chain: Sizes = Field(STANDARD_CHAIN, description="The sizes that a die goes through. A d16 or a d2 may be added.")
    stashes: Literal["pooled", "separate"] = Field("pooled", description="One store for all, or one for each.")
    last_roll_feeds: bool = Field(True, description="The roll that empties the store still feeds its roller.")
    round_thirds: bool = Field(False, description="Judge a repacking by rounded uses, which can make supplies.")
    water_a_day: Pints | None = Field(None, description="For turning water into dice. Left out: the usual need.")
    food_a_day: Pounds | None = Field(None, description="For turning food into dice. Left out: the usual need.")

    save_dc: Target = Field(15, description="The Constitution save of one who gets no supplies.")
    hungry_loss: Loss = Field(6, description="Lost from STR, DEX and CON on a success.")
    starving_loss: Loss = Field(9, description="Lost from STR, DEX and CON on a failure.")
    starving_mental_loss: Loss = Field(6, description="Lost from INT, WIS and CHA on a failure.")
    losses_add_up: bool = Field(True, description="Each unfed week costs scores anew. If not, the worst counts once.")
    disadvantage_on_saves: bool = Field(False, description="The hungry and the starving save at disadvantage.")
    recovery: bool = Field(False, description="A fed week ends hunger and starvation, though lost scores stay lost.")

    forage_dc: Target = Field(15, description="The Wisdom check that finds supplies.")
    small_find: Usage = Field(D4, description="What a forager finds, unless it is a large find.")
    large_find: Usage = Field(D6, description="A forager's large find.")
    oasis_find: Usage = Field(D6, description="What each forager gathers in a week at an oasis.")
    cannibalism: Annotated[Literal["never", "animals", "dead", "weakest"], BeforeValidator(_how_far)] = Field(
        "never", description="How far a party with nothing goes: its animals; then its dead; then its weakest."
    )
    bodies_a_week: int = Field(1, ge=1, le=20, description="How many are butchered in a week with nothing.")
    animal_yield: Usage = Field(D8, description="The supplies in a pack animal.")
    human_yield: Usage = Field(D4, description="The supplies in a person.")

    haste_bonus: int = Field(1, ge=0, le=20, description="Added to supply rolls in haste; careful travel subtracts it.")
    haste_days: DiceRoll = Field("1d4", description="Days a week that haste gains and careful travel loses.")  # type: ignore[assignment]
    bank_days: int = Field(
        7, ge=1, le=MAX_DAYS, description="Days gained or lost count only once they reach this many."
    )

    def chain_for(self, spelled: frozenset[int] | None) -> Supplies:
        """The chain of dice whose spelling says that they step down on these faces, or leaves it open."""
        return Supplies(self.chain, self.steps_on or spelled or ONE_TO_THREE)

    @field_validator("every")
    @classmethod
    def _at_least_daily(cls, every: int) -> int:
        if every < DAY:
            raise ValueError("must be at least 1 day")
        return every

    @field_validator("chain")
    @classmethod
    def _within_limits(cls, chain: Links) -> Links:
        if len(chain) > MAX_LINKS or Supplies(chain).sizes[0] > MAX_SIDES:
            raise ValueError(f"is past the limit of {MAX_LINKS} sizes, the largest a d{MAX_SIDES}")
        return chain

    @field_validator("haste_days")
    @classmethod
    def _some_days(cls, days: Roll) -> Roll:
        least, most = days.span()
        if days.names or least < 0 or most > MAX_DAYS:
            raise ValueError(f"must come to between 0 and {MAX_DAYS} days")
        return days

    @field_validator("water_a_day", "food_a_day")
    @classmethod
    def _something(cls, need: Fraction | None) -> Fraction | None:
        if need == 0:
            raise ValueError("must be more than 0")
        return need

    class Sheet(Fields):
        stash: Usage | None = Field(None, description="Supply dice of their own, on top of `supplies.carried`.")
        forage_bonus: int = Field(0, ge=-20, le=20, description="Added to foraging rolls, as for skill in Survival.")

    day_choices = ("travel",)

    class Conditions(Fields):
        travel: Literal["haste", "normal", "careful"] = Field("normal", description="How fast the party goes.")
        oasis: bool = Field(False, description="A safe place, where every forager finds supplies without a roll.")
        finds: int = Field(1, ge=0, le=10, description="Finds for each successful forager: more in rich country.")
        large_finds: Chance = Field(Fraction(1, 2), description="The chance that a forager's finds are large.")


class Repack(Event):
    """Dice are split or merged: `dice` become `into` if they are there; with no `dice`, all become as many as fit."""

    kind = "repack"

    dice: Usage | None = None
    into: Usage
