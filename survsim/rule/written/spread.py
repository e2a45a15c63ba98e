"""Values that depend on dice, with their odds."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import product
from typing import Any

from survsim.errors import InputError
from survsim.notation.dice import check_dice, parse_dice

MAX_WORK = 200_000  # ways that the dice of one operation can fall


@dataclass(frozen=True)
class Spread:
    """What some dice come to, plus a fixed amount. It is a `Rollable`."""

    text: str
    table: tuple[tuple[Any, float], ...] = field(hash=False)
    plus: Any = 0

    def __str__(self) -> str:
        return f"{self.text}{'+' if self.plus > 0 else ''}{self.plus or ''}"

    def odds(self) -> Mapping[Any, float]:
        return self._odds

    @cached_property
    def _odds(self) -> dict[Any, float]:
        if abs(self.plus) == math.inf:  # as a store that never runs out is
            return {self.plus: 1.0}
        return {value + self.plus: chance for value, chance in self.table}

    @cached_property
    def natural(self) -> "Spread":
        """The dice alone."""
        return Spread(self.text, self.table)

    def at_least(self, total: Any, /) -> float:
        return _at_least(self, total - self.plus)

    def shifted(self, amount: Any) -> "Spread":
        return Spread(self.text, self.table, self.plus + amount)


@lru_cache(maxsize=4096)
def _at_least(dice: Spread, natural: Any) -> float:
    return 1.0 if natural <= dice.table[0][0] else min(1.0, math.fsum(p for value, p in dice.table if value >= natural))


def spread(text: str, odds: Mapping[Any, float]) -> Spread:
    return Spread(text, tuple(sorted((value, chance) for value, chance in odds.items() if chance)))


@lru_cache(maxsize=1024)
def handful(dice: int, sides: int, marks: str) -> Spread | int:
    """A pool with no dice in it comes to 0."""
    if dice <= 0:
        return 0
    check_dice(dice, sides)
    roll = parse_dice(f"{dice}d{sides}{marks}")
    return spread(str(roll), roll.odds())


@lru_cache(maxsize=1024)
def hits(dice: int, sides: int, faces: frozenset[int]) -> Spread | int:
    """How many of the dice show one of these faces."""
    if dice <= 0:
        return 0
    check_dice(dice, sides)
    hit = sum(face <= sides for face in faces) / sides
    odds = {n: math.comb(dice, n) * hit**n * (1 - hit) ** (dice - n) for n in range(dice + 1)}
    return spread(f"hits on {dice}d{sides}", odds)


def kept_of_two(dice: Spread, edge: int) -> Spread:
    """The higher of two throws if `edge` is 1, the lower if it is -1, and one throw if it is 0."""
    return combined(*(("highest", max) if edge > 0 else ("lowest", min)), dice, dice) if edge else dice


@lru_cache(maxsize=4096)
def combined(name: str, function: Callable[..., Any], *values: Any) -> Spread:
    """The odds of a function of values, each rolled apart from the others."""
    tables = [value.odds() if isinstance(value, Spread) else {value: 1.0} for value in values]
    if math.prod(map(len, tables)) > MAX_WORK:
        raise InputError(f"its dice can fall in more than the limit of {MAX_WORK:,} ways. Use fewer or smaller dice.")
    odds: dict[Any, float] = defaultdict(float)
    for fall in product(*(table.items() for table in tables)):
        odds[function(*(value for value, _ in fall))] += math.prod(chance for _, chance in fall)
    shown = [str(value) for value in values]
    if name == "-" and shown[0] == "0" and not values[1].plus:
        return spread(f"-{shown[1]}", odds)
    return spread(f"{name}({', '.join(shown)})" if name.isalpha() else f"({f' {name} '.join(shown)})", odds)
