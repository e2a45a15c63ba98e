"""Savage Worlds trait rolls, by Shane Lacy Hensley and Pinnacle Entertainment Group."""

from functools import cache
from itertools import count, takewhile
from typing import NamedTuple

from survsim.notation.dice import TraitDie
from survsim.rule.dice import Dice

SUCCESS = 4
RAISE = 4
_NEGLIGIBLE = 1e-16


class Trait(NamedTuple):
    """The better of an acing trait die and, for a Wild Card, an acing d6."""

    die: TraitDie
    wild_card: bool

    def __str__(self) -> str:
        return f"{self.die} and the Wild Die" if self.wild_card else str(self.die)

    @property
    def either(self) -> list[str]:
        """As plain dice, leaving aside that two natural 1s always fail."""
        return [f"d{self.die.sides}!" + f" + {self.die.plus}" * bool(self.die.plus), *["d6!"] * self.wild_card]

    def at_least(self, total: int, /) -> float:
        return _at_least(self, total)

    def odds(self) -> dict[int, float]:
        totals = takewhile(lambda total: self.at_least(total) > _NEGLIGIBLE, count(self.die.plus + 2))
        lowest = {self.die.plus + 1: 1 - self.at_least(self.die.plus + 2)}
        return lowest | {total: self.at_least(total) - self.at_least(total + 1) for total in totals}

    def successes(self, target: int) -> dict[int, float]:
        """The odds of 0 for a failure, 1 for a success, and 1 more for each raise."""
        reached = [1.0, *takewhile(lambda chance: chance > _NEGLIGIBLE, map(self.at_least, count(target, RAISE))), 0.0]
        return {number: reached[number] - reached[number + 1] for number in range(len(reached) - 1)}

    def lowered(self, steps: int) -> "Trait":
        """So many die types down, to no less than a d4."""
        sides, plus = self.die
        spent = min(steps, max(plus, 0))
        return self._replace(die=TraitDie(max(min(sides, 4), sides - 2 * (steps - spent)), plus - spent))


def roll(dice: Dice, trait: Trait, plus: int, chips: int, label: str, target: int = SUCCESS) -> bool:
    """A trait roll, tried again for a Fate Chip while it fails and chips last."""
    passed = dice.check(trait, plus=plus, target=target, label=label)
    if passed or not chips:
        return passed
    dice.add("fate_chips", -1)
    dice.count("Fate Chips spent")
    return roll(dice, trait, plus, chips - 1, label, target)


@cache
def _at_least(trait: Trait, total: int) -> float:
    needed = total - trait.die.plus
    if not trait.wild_card:
        return _acing(trait.die.sides, needed)
    needed = max(needed, 2)  # two natural 1s always fail
    own, wild = _acing(trait.die.sides, needed), _acing(6, needed)
    return own + wild - own * wild


def _acing(sides: int, total: int) -> float:
    """It takes so many aces in a row, and then one die that beats what is left over."""
    aces, left_over = divmod(max(total - 1, 0), sides)
    return (1 / sides) ** aces * (1 - left_over / sides)
