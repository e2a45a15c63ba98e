"""What is tried each dawn: foraging, and the arcane powers."""

from functools import cache
from typing import NamedTuple

from survsim.notation.dice import TraitDie
from survsim.rule.base import Rule, Wiring
from survsim.rule.dice import Dice
from survsim.rule.events import Event
from survsim.rule.views import Day, Who
from survsim.rules.deadlands.knobs import Knobs
from survsim.rules.deadlands.thirst import INCAPACITATED
from survsim.rules.deadlands.traits import RAISE, Trait, roll

MOST_TRIES = 20  # of Succor on one character, past which it gets no harder


class Forager(NamedTuple):
    survival: Trait
    target: int
    able: bool


class Haul(NamedTuple):
    pints: int
    target: int  # what the dice must show for the first

    def __str__(self) -> str:
        least = self.target + RAISE * (self.pints - 1)
        return f"{least} to {least + RAISE - 1} against {self.target}" if self.pints else f"under {self.target}, fails"


@cache
def _hauls(survival: Trait, target: int) -> dict[Haul, float]:
    return {Haul(pints, target): chance for pints, chance in survival.successes(target).items()}


class Forage(Rule):
    """A Survival roll finds a pint, and one more for each raise."""

    called = "deadlands foraging"

    target: int
    may_pass_out: bool

    def wiring(self) -> Wiring:
        passed_out = ("_passed_out",) * self.may_pass_out
        reads = ("forage_water", "down", "fatigue", "penalty", *passed_out)
        return super().wiring()._replace(reads=reads, changes=("water", *passed_out))

    def sense(self, who: Who, day: Day) -> Forager | None:
        if not day.forage_water:
            return None
        able = not who.down and not (self.may_pass_out and who._passed_out)
        return Forager(Trait(who.survival, who.wild_card), self.target + who.fatigue + who.penalty, able)

    def dawn(self, state: tuple[()], forager: Forager, dice: Dice) -> tuple[()]:
        if forager.able:
            pints, _ = dice.pick(_hauls(forager.survival, forager.target), f"Survival for water ({forager.survival})")
            dice.add("water", pints)
            dice.count("pints foraged", pints)
        elif self.may_pass_out:
            dice.set("_passed_out", 0)
        return state


class Succor(Event):
    skill: Trait
    plus: int


class Succored(Rule):
    """Succor lifts a level of Fatigue, at -2 for each earlier try on the same character. It cannot reach the spiral."""

    called = "deadlands succor"
    reads = ("fatigue", "_spiralling")
    changes = ("fatigue", "_treatable")
    events = (Succor,)
    watchful = False

    class State(NamedTuple):
        tries: int = 0

    def sense(self, who: Who, day: Day) -> int:
        return 0 if who._spiralling else int(min(who.fatigue, INCAPACITATED))

    def dawn(self, state: State, levels: int, dice: Dice) -> State:
        dice.set("_treatable", levels)
        return state

    def befall(self, state: State, levels: int, succor: Succor, dice: Dice) -> State:
        if not levels:
            return state
        if roll(dice, succor.skill, succor.plus - 2 * state.tries, 0, "Succor"):
            dice.count("levels lifted by Succor")
            dice.add("fatigue", -1)
            dice.set("_treatable", levels - 1)
        return self.State(min(state.tries + 1, MOST_TRIES))


class Caster(NamedTuple):
    succor: Trait | None
    rain: Trait | None
    conjure: Trait | None
    points: int
    plus: int
    chips: int


class Powers(Rule):
    """Succor for the worst off, then a call for rain, then pints for as long as Power Points last."""

    called = "deadlands powers"

    knobs: Knobs
    spends_chips: bool

    def wiring(self) -> Wiring:
        chips = ("fate_chips",) * self.spends_chips
        reads = ("down", "fatigue", "penalty", "total _treatable", "fate_chips")
        return super().wiring()._replace(reads=reads, changes=("water", *chips))

    def sense(self, who: Who, day: Day) -> Caster | None:
        def skill(die: TraitDie | None) -> Trait | None:
            return None if die is None else Trait(die, who.wild_card)

        if who.down:
            return None
        succor = skill(who.succor) if day.total("_treatable") else None
        chips = who.fate_chips * ((day.spend_chips or self.knobs.spend_chips) == "any")
        return Caster(
            succor, skill(who.call_rain), skill(who.conjure), who.power_points, -who.fatigue - who.penalty, chips
        )

    def dawn(self, state: tuple[()], caster: Caster, dice: Dice) -> tuple[()]:
        knobs, points = self.knobs, caster.points
        if caster.succor and points >= knobs.succor_cost:
            points -= knobs.succor_cost
            dice.send(Succor(skill=caster.succor, plus=caster.plus), to=1, prefer="_treatable")
        if caster.rain and points >= knobs.rain_cost:
            points -= knobs.rain_cost
            if roll(dice, caster.rain, caster.plus, caster.chips, "Calling rain", knobs.rain_target):
                dice.count("rains called")
                dice.provide("water")
                dice.fill("water")
                return state
        if caster.conjure:
            targets = range(knobs.conjure_target, knobs.conjure_target + 2 * (points // knobs.conjure_cost), 2)
            odds = [1.0]  # of each number of pints, over the tries so far
            for chance in (caster.conjure.at_least(target - caster.plus) for target in targets):
                odds = [
                    same * (1 - chance) + fewer * chance for same, fewer in zip([*odds, 0], [0, *odds], strict=True)
                ]
            pints = dice.pick(dict(enumerate(odds)), "Pints conjured", rolls=len(targets))
            dice.add("water", pints)
            dice.count("pints conjured", pints)
        return state
