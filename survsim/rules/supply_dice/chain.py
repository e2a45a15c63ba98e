"""A store of usage dice on one chain: what it is worth, and what rolling on it leaves."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple

from survsim.errors import InputError
from survsim.notation.names import fold
from survsim.notation.usage import Chain, UsageDice, parse_usage

Store = tuple[int, ...]  # how many dice there are of each size on the chain, largest first


class Load(NamedTuple):
    """Dice as typed, in all or for each character."""

    usage: UsageDice
    each: bool = False


def parse_load(text: str) -> Load:
    """Read "3*d8", "*d8 each" or "none"."""
    if fold(text) in ("0", "none", "nothing"):
        return Load(UsageDice(()))
    dice, each = re.subn(r"(?i)\seach$", "", text.strip())
    return Load(parse_usage(dice), bool(each))


def joined(store: Store, other: Store, times: int = 1) -> Store:
    """Both stores together. Dice never merge by themselves."""
    return tuple(own + times * added for own, added in zip(store, other, strict=True))


def show_uses(uses: Fraction) -> str:
    return f"{round(float(uses), 2):g}"


@dataclass(frozen=True)
class Supplies(Chain):
    @cached_property
    def worth(self) -> list[Fraction]:
        """The mean uses in one die at each place."""
        return self.mean_uses(range(len(self.links)))

    def store(self, dice: Iterable[int]) -> Store:
        return self._at(map(self.place_of, dice))

    def _at(self, places: Iterable[int]) -> Store:
        counts = Counter(places)
        return tuple(counts[place] for place in range(len(self.links)))

    def uses(self, store: Store, round_thirds: bool = False) -> Fraction:
        worth = [Fraction(round(uses)) for uses in self.worth] if round_thirds else self.worth
        return sum((count * uses for count, uses in zip(store, worth, strict=True) if count), Fraction(0))

    def show(self, store: Store) -> str:
        dice = tuple(die for die, count in zip(self.sizes, store, strict=True) for _ in range(count))
        return str(UsageDice(dice, self.steps_on)) or "nothing"

    def roll(self, store: Store, plus: int = 0) -> tuple[float, Store]:
        """The chance that the smallest die steps down, and the store if it does. A d2 does whatever is added."""
        place = max(place for place, count in enumerate(store) if count)
        return 1.0 if self.sizes[place] == 2 else float(self.step_chance(place, plus)), self.stepped(store, 1)

    def stepped(self, store: Store, way: int) -> Store:
        """With its smallest die one place down (1) or up (-1). Up from nothing is the last die of the chain."""
        place = max((place for place, count in enumerate(store) if count), default=len(store))
        to = max(0, place + way)
        return tuple(count - (at == place) + (at == to) for at, count in enumerate(store))

    def fit(self, uses: Fraction) -> Store:
        """The fewest dice whose mean uses come closest to `uses` without going over."""
        scale = math.lcm(*(worth.denominator for worth in self.worth))
        steps = [int(worth * scale) for worth in self.worth]
        bulk = max(0, uses // self.worth[0] - len(self.sizes))  # the largest dice, which leave room to search
        room = math.floor(uses * scale) - bulk * steps[0]
        found = {0: self._at([0] * bulk)}
        totals = [0]
        for total in totals:  # breadth first, so each total is reached by its fewest dice
            for place, step in enumerate(steps):
                if total + step <= room and total + step not in found:
                    found[total + step] = joined(found[total], self._at([place]))
                    totals.append(total + step)
        return found[max(found)]

    def share(self, store: Store, among: int) -> Store:
        """One equal share: whole dice are dealt out, and the rest is repacked."""
        odd = tuple(count % among for count in store)
        return joined(tuple(count // among for count in store), self.fit(self.uses(odd) / among))

    def swap(self, store: Store, old: Store | None, new: Store, round_thirds: bool = False) -> Store:
        """The store with `old` repacked as `new`; with no `old`, all of it as many `new` as fit. Else as it was."""
        if old is None:
            times = self.uses(store, round_thirds) // self.uses(new, round_thirds)
            return tuple(count * times for count in new) if times else store
        rest = joined(store, old, -1)
        return store if min(rest) < 0 else joined(rest, new)

    def check_fair(self, old: Store, new: Store, round_thirds: bool = False) -> None:
        before, after = self.uses(old, round_thirds), self.uses(new, round_thirds)
        if after > before:
            raise InputError(
                f"repacking {self.show(old)} as {self.show(new)} would turn {show_uses(before)} uses into "
                f"{show_uses(after)}; it must leave no more than there were"
            )


class Meal(NamedTuple):
    """How a week's supply rolls end."""

    store: Store
    unfed: int
    chain: Supplies

    def __str__(self) -> str:
        return f"{self.chain.show(self.store)} left" + f", and {self.unfed} unfed" * bool(self.unfed)


@lru_cache(maxsize=16)  # a step asks once for each way that it can fall
def meals(chain: Supplies, store: Store, mouths: int, plus: int = 0, last_roll_feeds: bool = True) -> dict[Meal, float]:
    """The odds of each end, when so many roll in turn on one store."""
    import numpy as np

    # The smallest die is always rolled, so a store has one way down.
    way = [store]
    chances: list[float] = []
    while any(way[-1]) and len(chances) < mouths:
        chance, after = chain.roll(way[-1], plus)
        chances.append(chance)
        way.append(after)
    steps, reached = np.array(chances), np.zeros(len(way))
    reached[0] = 1
    odds: dict[Meal, float] = defaultdict(float)
    for waiting in range(mouths, -1, -1):
        if reached[-1] and not any(way[-1]):
            odds[Meal(way[-1], min(waiting + (not last_roll_feeds), mouths), chain)] += float(reached[-1])
            reached[-1] = 0
        if waiting:
            stepped = reached[:-1] * steps
            reached[:-1] *= 1 - steps
            reached[1:] += stepped
    return odds | {Meal(left, 0, chain): chance for left, chance in zip(way, reached.tolist(), strict=True) if chance}
