"""Usage dice as one whole number: the uses that they have left on average, in small units."""

import math
from dataclasses import dataclass
from functools import cached_property

from survsim.notation.usage import Chain, Several, UsageDice, parse_usage, read_chain

FINEST = 720  # parts of a use


@dataclass(frozen=True)
class UsageStore:
    """Each step down lowers that number, so it also says which dice are left."""

    chain: Chain
    dice: tuple[int, ...]

    @classmethod
    def read(cls, typed: str | UsageDice, steps_on: Several = None, chain: Several = None) -> "UsageStore":
        usage = parse_usage(typed)
        store = cls(read_chain(usage.steps_on, steps_on, chain), usage.dice)
        store.levels  # noqa: B018 (refuses a die that is off the chain, or that never steps down)
        return store

    def __str__(self) -> str:
        return str(UsageDice(self.dice, self.chain.steps_on))

    @cached_property
    def _places(self) -> list[int]:
        """From the highest that it can be stepped up to."""
        way = self.chain.way_down(self.dice)
        return [*range(way[0] if way else len(self.chain.links)), *way]

    @cached_property
    def unit(self) -> int:
        """To a use."""
        exact = math.lcm(*(uses.denominator for uses in self.chain.mean_uses(range(len(self.chain.links)))))
        return exact if FINEST % exact == 0 else FINEST

    @cached_property
    def levels(self) -> dict[int, int]:
        """Each number that it can hold, with how many steps that is below the highest."""
        worths = [*(round(uses * self.unit) for uses in self.chain.mean_uses(self._places)), 0]
        return {worth: level for level, worth in enumerate(worths)}

    @cached_property
    def _worths(self) -> list[int]:
        return list(self.levels)

    @property
    def carried(self) -> int:
        return self._worths[self._places.index(self.chain.place_of(min(self.dice)))] if self.dice else 0

    @property
    def most(self) -> int:
        return self._worths[0]

    def worth(self, typed: str) -> int:
        """Of other dice on the same chain."""
        return UsageStore(self.chain, parse_usage(typed).dice).carried

    def stepped(self, held: int, way: int) -> int:
        """Down (1) or up (-1)."""
        return self._worths[max(0, min(self.levels[held] + way, len(self._places)))]

    def after_use(self, held: int) -> dict[int, float]:
        chance = self.chain.step_chance(self._places[self.levels[held]]) if held else 1
        odds = {held: float(1 - chance)} | {self.stepped(held, 1): float(chance)}
        return {after: share for after, share in odds.items() if share}

    def shown(self, held: int) -> str:
        """The dice that are left, as in "d8 + d6"."""
        left = self._places[self.levels[held] :]
        firsts = [place for index, place in enumerate(left) if not index or place <= left[index - 1]]
        return str(UsageDice(tuple(self.chain.sizes[place] for place in reversed(firsts))))
