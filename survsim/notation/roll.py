"""A sum of dice, names and a constant, and its odds."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from survsim.errors import InputError, hint
from survsim.notation.names import fold
from survsim.notation.odds import Handful, Odds, add

MAX_WORK = 10_000_000
TAIL = 1e-15
# How far explosions are followed, in decimal places. The last is past the smallest float.
_DEPTHS = (18, 40, 100, 330)


@dataclass(frozen=True)
class Roll:
    """What `parse_dice` gives. Each handful of dice and each name comes with its multiplier."""

    handfuls: tuple[tuple[int, Handful], ...] = ()
    named: tuple[tuple[int, str], ...] = ()
    plus: int = 0

    def __str__(self) -> str:
        terms = [
            f"{'-' if times < 0 else '+'}{part}{'' if abs(times) == 1 else f'*{abs(times)}'}"
            for times, part in (*self.handfuls, *self.named)
        ]
        return ("".join(terms) + (f"{self.plus:+}" if self.plus or not terms else "")).removeprefix("+")

    def __add__(self, other: "Roll") -> "Roll":
        return Roll(self.handfuls + other.handfuls, self.named + other.named, self.plus + other.plus)

    def times(self, factor: int) -> "Roll":
        """This roll's total, multiplied."""
        return Roll(
            tuple((times * factor, handful) for times, handful in self.handfuls),
            tuple((times * factor, name) for times, name in self.named),
            self.plus * factor,
        )

    @property
    def names(self) -> frozenset[str]:
        """The names that still need a value, such as con in "1d6+con"."""
        return frozenset(name for _, name in self.named)

    def bind(self, values: Mapping[str, int]) -> "Roll":
        """The same roll with a value put in for each of its names."""
        if not self.named:
            return self
        known = {fold(name): value for name, value in values.items()}
        for _, name in self.named:
            if name not in known:
                raise InputError(f'unknown name "{name}" in the roll "{self}". {hint(name, known)}')
        return Roll(self.handfuls, (), self.plus + sum(times * known[name] for times, name in self.named))

    @property
    def mean(self) -> float:
        self._require_values()
        return self.plus + math.fsum(times * handful.mean(_DEPTHS[0]) for times, handful in self.handfuls)

    def odds(self) -> dict[int, float]:
        """The chance of each total, ascending. The last total of exploding dice also holds the tail beyond it."""
        self._require_values()
        return {total + self.plus: chance for total, chance in _trimmed(self.handfuls).items()}

    def at_least(self, n: int) -> float:
        """The chance of a total of n or more. Exploding dice are followed as far as n needs."""
        self._require_values()
        return _at_least(self.handfuls, n - self.plus)

    def span(self, digits: int = _DEPTHS[0]) -> tuple[int, int]:
        """Bounds on the total, names aside, that fail less than once in 10 ** digits rolls."""
        ends = [(times * handful.lowest_total(), times * handful.highest(digits)) for times, handful in self.handfuls]
        return self.plus + sum(map(min, ends)), self.plus + sum(map(max, ends))

    def check_work(self, digits: int = _DEPTHS[0]) -> None:
        """Refuse a roll whose odds would take too long, before any are worked out."""
        work, totals, reach = 0, 1, 1
        for times, handful in self.handfuls:
            width = handful.highest(digits) - handful.lowest_total() + 1
            work += handful.work(digits) + totals * width
            reach += abs(times) * (width - 1)
            totals = min(totals * width, reach)
        if work > MAX_WORK:
            raise InputError(
                f'the odds of "{self}" would take about {work:,} steps, and the limit is {MAX_WORK:,}. '
                "Use fewer or smaller dice."
            )

    def _require_values(self) -> None:
        if self.named:
            raise InputError(f'the roll "{self}" needs a value for {", ".join(sorted(self.names))}.')


_Handfuls = tuple[tuple[int, Handful], ...]


@lru_cache(maxsize=256)
def _odds(handfuls: _Handfuls, digits: int) -> Odds:
    Roll(handfuls).check_work(digits)
    odds = {0: 1.0}
    for times, handful in handfuls:
        odds = add(odds, handful.odds(digits), times)
    return {total: odds[total] for total in sorted(odds) if odds[total]}


def _endless(handfuls: _Handfuls, sign: int) -> bool:
    """Whether the totals go on without end upward (1) or downward (-1)."""
    return any(times * sign > 0 and handful.explodes != "never" for times, handful in handfuls)


@lru_cache(maxsize=256)
def _trimmed(handfuls: _Handfuls) -> Odds:
    odds = dict(_odds(handfuls, _DEPTHS[0]))
    for sign in (1, -1):
        if _endless(handfuls, sign):
            totals, tail = sorted(odds, reverse=sign < 0), 0.0
            while tail + odds[totals[-1]] < TAIL:
                tail += odds.pop(totals.pop())
            odds[totals[-1]] += tail
    return odds


@lru_cache(maxsize=8192)
def _at_least(handfuls: _Handfuls, n: int) -> float:
    if n <= Roll(handfuls).span()[0]:
        return 1.0
    chance = 0.0
    for digits in _DEPTHS if _endless(handfuls, 1) else _DEPTHS[:1]:
        if n <= Roll(handfuls).span(digits)[1]:
            chance = math.fsum(share for total, share in _odds(handfuls, digits).items() if total >= n)
            if chance * TAIL > 10.0**-digits:
                break
    return min(chance, 1.0)
