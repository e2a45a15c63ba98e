"""The dice of an expression as single draws: whatever can be worked out before the run is one table of odds."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from survsim.engine.compiled.program import Program
from survsim.engine.core.arrays import Array
from survsim.engine.core.lookup import Growing, Numbered
from survsim.engine.core.odds import RollOdds
from survsim.rule.written.nodes import Node, evaluate, operate
from survsim.rule.written.single_dice import Like, Way, readings
from survsim.rule.written.spread import Spread, kept_of_two, spread

MOST = 2**31 - 2


class Throw(NamedTuple):
    """It gives a whole number from 0 to `high`, which stands for `first` and so many times `step`."""

    odds: RollOdds
    spread: Callable[..., Spread]  # by kind, whose last id is the edge plus 1 where that varies
    first: Fraction
    step: Fraction
    high: int
    by_sheet: bool = False


def fixed_draw(program: Program, node: Node, edge: int | None) -> Throw | None:
    """For dice that rest on nothing but the sheet. `edge` is 1 for the better of two throws, and None if it varies."""
    if (sheets := program.sheet_values(node)) is None:
        return None
    ids = [program.setting.codes.sheets(group.sheet) for group in program.setting.journey.groups]
    spreads = {sheet: _as_spread(evaluate(node, values)) for sheet, values in zip(ids, sheets, strict=True)}
    by_sheet = len(set(spreads.values())) > 1
    totals = sorted({total for one in spreads.values() for total in one.odds()})
    first, gaps = Fraction(totals[0]), [total - totals[0] for total in totals[1:]]
    step = Fraction(math.gcd(*(gap.numerator for gap in gaps)) or 1, math.lcm(*(gap.denominator for gap in gaps)))
    if (totals[-1] - first) / step > MOST:
        return None

    def of_kind(*kind: int) -> Spread:
        return kept_of_two(spreads[kind[0] if by_sheet else ids[0]], kind[-1] - 1 if edge is None else edge)

    def chances(*kind: int) -> dict[int, float]:
        return {int((total - first) / step): chance for total, chance in of_kind(*kind).odds().items()}

    return Throw(
        RollOdds(chances, by_sheet or edge is None), of_kind, first, step, int((totals[-1] - first) / step), by_sheet
    )


def pool_draw(node: Node, edge: int | None) -> Throw:
    """For dice whose number or size is known only in play. Its kind begins with those."""

    @lru_cache(maxsize=256)
    def of_kind(*kind: int) -> Spread:
        dice = _as_spread(operate(node, *kind[: len(node.args)]))
        return kept_of_two(dice, kind[-1] - 1 if edge is None else edge)

    return Throw(RollOdds(lambda *kind: of_kind(*kind).odds(), True), of_kind, Fraction(0), Fraction(1), MOST)


def _as_spread(value: Any) -> Spread:
    return value if isinstance(value, Spread) else spread(str(value), {value: 1.0})


class Joint:
    """A roll that is read in several ways. A draw numbers a set of answers, by each term's dice and sides."""

    def __init__(self, handfuls: Sequence[tuple[int, Node]], ways: tuple[Way, ...]) -> None:
        self._handfuls, self._ways = handfuls, ways
        self._numbers = Numbered((0,) * len(ways))
        self._answers = [Growing() for _ in ways]
        self.odds = RollOdds(self._chances, True)

    def answer(self, place: int, numbers: Array) -> Array:
        """To one of its ways."""
        column = self._answers[place]
        column += [answers[place] for answers in self._numbers.values[len(column) :]]
        return column.at(numbers)

    def _chances(self, *sizes: int) -> dict[int, float]:
        terms = zip(self._handfuls, sizes[::2], sizes[1::2], strict=True)
        like = tuple(Like(sign, dice, sides, node.value) for (sign, node), dice, sides in terms)
        return {self._numbers(answers): chance for answers, chance in readings(like, self._ways).items()}
