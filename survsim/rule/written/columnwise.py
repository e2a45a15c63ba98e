"""An expression's value for each member of a batch. Its dice are rolled, where `nodes.py` combines their odds."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from typing import Any, NamedTuple

from survsim.notation.text import MAX_NUMBER
from survsim.rule.batch import Batch
from survsim.rule.columns import Column, chosen, highest, is_numeric, lowest, measured, negated
from survsim.rule.written.nodes import ALWAYS, NEVER, OPERATIONS, Node, operate
from survsim.rule.written.spread import Spread

_BY_NUMPY: dict[str, Callable[..., Any]] = OPERATIONS | {
    "/": lambda top, bottom: top * (1 / Fraction(bottom)),
    "and": lambda one, other: one & other,
    "or": lambda one, other: one | other,
    "not": negated,
    "if": chosen,
    "min": lambda *values: reduce(lowest, values),
    "max": lambda *values: reduce(highest, values),
}


class Throw(NamedTuple):
    """Dice that differ between members, or whose fixed amount does."""

    natural: Any  # a Spread, 0, or a function that rolls them under a label
    plus: Any


def apart(value: Any) -> Throw:
    if type(value) is Spread:
        return Throw(value.natural, value.plus)
    return value if type(value) is Throw else Throw(0, value)


def rolled(value: Any, batch: Batch, label: str = "") -> Any:
    if type(value) is Spread:
        return batch.roll(value, label)
    if type(value) is Throw:
        return rolled(value.natural, batch, label) + value.plus
    return value(label) if callable(value) else value


def value_of(node: Node, batch: Batch) -> Any:
    """A plain value or a `Column`; or, where dice decide it, a `Spread` or a `Throw`."""
    if not node.args:
        return batch.values[node.value] if node.op == "name" else node.value
    first = value_of(node.args[0], batch)
    if node.op in ("if", "and", "or") and not _has_dice(first):
        return _branched(node, first, batch)
    args = [first, *[value_of(arg, batch) for arg in node.args[1:]]]
    kinds = set(map(type, args))
    if Column not in kinds and Throw not in kinds:
        return operate(node, *args)
    if node.op in ("dice", "hits", "die"):
        return _pools(batch.each(partial(operate, node), *args), batch)
    return _thrown(node, args, batch) if Spread in kinds or Throw in kinds else _calculated(node, args, batch)


def _has_dice(value: Any) -> bool:
    return type(value) is Spread or type(value) is Throw


def _branched(node: Node, holds: Any, batch: Batch) -> Any:
    """A branch that might fail is worked out only for those who take it."""
    branches = {"if": node.args[1:], "and": (node.args[1], NEVER), "or": (ALWAYS, node.args[1])}[node.op]
    if type(holds) is not Column:
        return value_of(branches[not holds], batch)
    one, other = (
        value_of(branch, batch) if branch.is_safe else _where(holds, negates, partial(value_of, branch, batch), batch)
        for negates, branch in enumerate(branches)
    )
    if not (_has_dice(one) or _has_dice(other)):
        return holds & one if node.op == "and" else holds | other if node.op == "or" else chosen(holds, one, other)
    throws = apart(one), apart(other)

    def natural(label: str) -> Any:
        sides = (partial(rolled, throw.natural, batch, label) for throw in throws)
        return chosen(holds, *(_where(holds, negates, side, batch) for negates, side in enumerate(sides)))

    return Throw(natural, chosen(holds, throws[0].plus, throws[1].plus))


def _where(holds: Column, negates: int, function: Callable[[], Any], batch: Batch) -> Any:
    value = 0
    for _ in batch.where(negated(holds) if negates else holds):
        value = function()
    return value


def _pools(pools: Any, batch: Batch) -> Any:
    """Each member's own dice."""

    def natural(label: str) -> Any:
        total = 0
        for pool in batch.cases(pools):
            total = batch.values.for_those_on(rolled(apart(pool).natural, batch, label), total)
        return total

    return Throw(natural, batch.each(lambda pool: apart(pool).plus, pools)) if type(pools) is Column else pools


def _thrown(node: Node, args: list[Any], batch: Batch) -> Throw:
    """As `operate` does, it keeps what is only added to dice apart from them."""
    plus = 0
    if node.op == "+" or (node.op == "-" and _has_dice(args[0])):
        one, other = map(apart, args)
        plus = OPERATIONS[node.op](one.plus, other.plus)
        if not all(map(_has_dice, args)):
            return Throw(one.natural if _has_dice(args[0]) else other.natural, plus)
        args = [one.natural, other.natural]
    return Throw(lambda label: _calculated(node, [rolled(arg, batch, label) for arg in args], batch), plus)


def _calculated(node: Node, args: list[Any], batch: Batch) -> Any:
    if all(map(is_numeric, args)) and (node.op != "/" or (type(args[1]) is not Column and args[1])):
        value = _BY_NUMPY[node.op](*args)
        if node.op not in ("*", "/") or _size(value) <= MAX_NUMBER:
            return value
        if (
            type(value) is Column
            and is_numeric(value)
            and _size(value := measured(value.array, value.per)) <= MAX_NUMBER
        ):
            return value
    return batch.each(partial(operate, node), *args)


def _size(value: Any) -> Any:
    if type(value) is not Column:
        return abs(value)
    return max(-value.low, value.high) / value.per if is_numeric(value) else math.inf
