"""What causes and what treats each affliction: the text's six, and a designer's own."""

import math
from bisect import bisect_left, bisect_right
from fractions import Fraction

from survsim.notation.names import fold
from survsim.notation.quantities import celsius
from survsim.notation.time import DAY, YEAR, RolledDuration, parse_rolled_duration
from survsim.rule.base import Wiring
from survsim.rule.dice import Dice
from survsim.rule.events import Event
from survsim.rule.stages import Dead
from survsim.rule.views import Day, Who
from survsim.rules.afflictions.course import LAST_STAGE, Affliction, Course, roll_time
from survsim.rules.afflictions.recipe import Exposure, Recipe
from survsim.rules.afflictions.words import Contagion, Horror, Irradiation, Rest, Warmth, Wound

ONE_DAY = parse_rolled_duration("1 day")
WARMEST_C = (-10, -5, 0, 5)  # of tiers VI, V, IV and III
LEAST_RADS = (1, 100, 200, 400, 600)  # of tiers I to V
CANCER_HORIZONS = {"cancer deaths within 1 year": YEAR, "cancer deaths within 3 years": 3 * YEAR}


class Thirst(Affliction):
    reads = ("water",)
    name: str = "thirst"
    onset: int = DAY

    def cause(self, who: Who, day: Day) -> int:
        return self.knobs.thirst_tier if day.water < self.knobs.water else 0

    def remedy(self, who: Who, day: Day) -> RolledDuration | None:
        return None if self.cause(who, day) else self.knobs.drinking


class Hunger(Affliction):
    reads = ("food",)
    name: str = "hunger"
    onset: int = DAY

    def cause(self, who: Who, day: Day) -> int:
        return self.knobs.hunger_tier if day.food < self.knobs.food else 0

    def remedy(self, who: Who, day: Day) -> RolledDuration | None:
        if self.cause(who, day):
            return None
        return ONE_DAY if day.food >= self.knobs.overeating else self.knobs.eating


class Stress(Affliction):
    reads = ("rest",)
    events = (Horror, Rest)
    name: str = "stress"

    def cause(self, who: Who, day: Day) -> int:
        return self.knobs.stress_tier if day.at_sea else 0

    def remedy(self, who: Who, day: Day) -> RolledDuration | None:
        return self.knobs.stress_rest if day.rest else None

    def expose(self, state: Course, event: Event, dice: Dice) -> Course:
        return self.strike(state, self.knobs.stress_tier, dice)


class Hypothermia(Affliction):
    reads = ("temperature",)
    events = (Warmth,)
    name: str = "hypothermia"

    def cause(self, who: Who, day: Day) -> int:
        band = bisect_left(WARMEST_C, _felt(who, day))
        return 6 - band if band < len(WARMEST_C) else 0

    def remedy(self, who: Who, day: Day) -> RolledDuration | None:
        least = self.knobs.rewarm_from
        mild = least is not None and not self.cause(who, day) and _felt(who, day) >= _celsius(least)
        return self.knobs.rewarming if day.warmth or mild else None


def _felt(who: Who, day: Day) -> int:
    """The effective temperature."""
    return _celsius(day.temperature) + int(who.insulation - day.chill)


def _celsius(fahrenheit: Fraction) -> int:
    """In whole degrees. Halves round away from zero."""
    degrees = celsius(fahrenheit)
    return math.floor(abs(degrees) + Fraction(1, 2)) * (1 if degrees > 0 else -1)


class Infection(Affliction):
    reads = ("rest",)
    events = (Contagion, Rest)
    name: str = "infection"
    needs_cause: bool = False

    def remedy(self, who: Who, day: Day) -> RolledDuration | None:
        return self.knobs.infection_rest if day.rest else None

    def expose(self, state: Course, event: Event, dice: Dice) -> Course:
        if not isinstance(event, Contagion) or (isinstance(event, Wound) and event.sterilized):
            return state
        if not dice.chance(self.knobs.infection_chance, "Infection"):
            return state
        return self.catch(state, event.tier or dice.roll(f"d{self.knobs.virulence}", "Virulence"), dice)


class Radiation(Affliction):
    events = (Irradiation,)
    name: str = "radiation"
    needs_cause: bool = False

    def responds_to_care(self, stage: int) -> bool:
        return stage == LAST_STAGE and self.knobs.radiation_care

    def expose(self, state: Course, event: Event, dice: Dice) -> Course:
        if not isinstance(event, Irradiation):
            return state
        rads = min(state.rads + event.rads, LEAST_RADS[-1])
        state = self.catch(state, bisect_right(LEAST_RADS, rads), dice)
        dice.wait(roll_time(dice, self.knobs.radiation_fades, "Time for radiation to fade", state.tier), "fade")
        return state._replace(rads=rads, overdue=False)

    def move(self, state: Course, stage: int, dice: Dice) -> Course:
        return super().move(self._revise_outlook(state, max(stage, state.peak), dice), stage, dice)

    def die(self, state: Course, dice: Dice) -> Dead:
        return super().die(self._revise_outlook(state, 0, dice), dice)

    def _revise_outlook(self, state: Course, peak: int, dice: Dice) -> Course:
        """Take back the cancer counts of the old peak stage and give those of the new, so they hold at any time."""
        cancer = self.knobs.cancer
        for stage, sign in ((state.peak, -1), (peak, 1)):
            if stage and peak != state.peak:
                odds = {Fraction(n * cancer.unit, stage): Fraction(p) for n, p in cancer.dice.odds().items()}
                dice.count("cancer cases", sign)
                dice.count(
                    "years left to cancer cases", sign * sum(left * p for left, p in odds.items()) / Fraction(YEAR)
                )
                for name, horizon in CANCER_HORIZONS.items():
                    dice.count(name, sign * sum(p for left, p in odds.items() if left <= horizon))
        return state._replace(peak=peak)


class Custom(Affliction):
    recipe: Recipe

    def wiring(self) -> Wiring:
        wiring, recipe = super().wiring(), self.recipe
        reads = tuple(store for store in ("food", "water") if store in (recipe.short_of, *recipe.treated_by))
        respites = tuple(event for event in (Rest, Warmth) if event.kind in recipe.treated_by)
        return wiring._replace(reads=reads, events=(*wiring.events, Exposure, *respites))

    def cause(self, who: Who, day: Day) -> int:
        recipe = self.recipe
        holds = (
            recipe.lasting
            and (recipe.short_of is None or not self._has(recipe.short_of, day))
            and (recipe.during is None or getattr(day, recipe.during))
            and (recipe.above is None or day.temperature > recipe.above)
            and (recipe.below is None or day.temperature < recipe.below)
        )
        return recipe.tier if holds else 0

    def remedy(self, who: Who, day: Day) -> RolledDuration | None:
        return self.recipe.takes if any(self._has(remedy, day) for remedy in self.recipe.treated_by) else None

    def expose(self, state: Course, event: Event, dice: Dice) -> Course:
        recipe = self.recipe
        if not (isinstance(event, Exposure) and self.comes_of(event)):
            return state
        if recipe.chance < 1 and not dice.chance(recipe.chance, self.name):
            return state
        return self.strike(state, event.tier or recipe.tier, dice)

    def catch(self, state: Course, tier: int, dice: Dice) -> Course:
        if self.recipe.fades is not None:
            dice.wait(roll_time(dice, self.recipe.fades, f"Time for {self.name} to fade"), "fade")
        return super().catch(state._replace(overdue=False), tier, dice)

    def comes_of(self, event: Event) -> bool:
        return fold(event.kind or "") == self.recipe.event

    def _has(self, remedy: str, day: Day) -> bool:
        if remedy in ("food", "water"):
            return bool(getattr(day, remedy) >= getattr(self.knobs, remedy))
        return remedy in ("rest", "warmth") and getattr(day, remedy)
