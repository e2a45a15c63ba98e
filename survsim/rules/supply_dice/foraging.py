"""Finding supplies: a week's foraging in the wild, or at an oasis."""

from fractions import Fraction
from typing import NamedTuple

from survsim.rule.base import Rule
from survsim.rule.dice import Dice
from survsim.rule.events import Event
from survsim.rule.views import Day, Who
from survsim.rules.supply_dice.knobs import Knobs
from survsim.rules.supply_dice.starving import AT_DISADVANTAGE

FORAGER_READS = ("wis", "down", "penalty", "d20_penalty", "_too_starved", "_foraging")


class Found(Event):
    dice: tuple[int, ...]


class Search(NamedTuple):
    """One character's week. By default, they do not look."""

    where: str = ""
    plus: int = 0
    starving: bool = False
    finds: int = 0
    large: Fraction = Fraction(0)


def search(who: Who, day: Day) -> Search:
    if who.down or not (day.oasis or day._foraging):
        return Search()
    if day.oasis:
        return Search("oasis")
    plus = who.wis_bonus + who.forage_bonus - who.penalty - who.d20_penalty
    return Search("wild", plus, bool(who._too_starved), day.finds, day.large_finds)


def gather(knobs: Knobs, week: Search, dice: Dice) -> tuple[int, ...]:
    """The dice that one forager brings back."""
    found: tuple[int, ...] = ()
    roll = AT_DISADVANTAGE if week.starving else "d20"
    if week.where == "oasis":
        found = knobs.oasis_find.dice
    elif week.where and dice.check(roll, plus=week.plus, target=knobs.forage_dc, label="Foraging"):
        found = (knobs.large_find if dice.chance(week.large, "A large find") else knobs.small_find).dice * week.finds
    dice.count("supply dice found", len(found))
    return found


class Forager(Rule):
    """Brings what is found to the pooled store, before anyone eats."""

    called = "supply-dice foraging"
    reads = FORAGER_READS
    watchful = False

    knobs: Knobs

    def interval(self) -> int:
        return self.knobs.every

    def sense(self, who: Who, day: Day) -> Search:
        return search(who, day)

    def step(self, state: tuple[()], week: Search, dice: Dice) -> tuple[()]:
        if found := gather(self.knobs, week, dice):
            dice.send(Found(dice=found))
        return state
