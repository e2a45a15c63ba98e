"""An expression once it is understood, and its value."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

from survsim.errors import InputError
from survsim.notation.text import MAX_NUMBER
from survsim.rule.views import ENDLESS
from survsim.rule.written.spread import Spread, combined, handful, hits

# Kinds of value, named as messages name them.
NUMBER, TRUTH, WORD, DIE = "a plain number", "a condition", "a word", "a die"
VOLUME, WEIGHT, TIME = "a volume", "a weight", "a duration"
TEMPERATURE, HEIGHT, DISTANCE = "a temperature", "a height", "a distance"


class _Fields(NamedTuple):
    op: str  # "value", "name", "dice", "hits", "die", "if", or one of OPERATIONS
    kind: str
    args: tuple["Node", ...] = ()
    value: Any = None


class Node(_Fields):
    @cached_property
    def compiled(self) -> Callable[[Mapping[str, Any]], Any]:
        return _compiled(self)

    @cached_property
    def is_safe(self) -> bool:
        """Whether it has no dice, and cannot fail whatever its names stand for."""
        is_own_safe = self.op in (*_SAFE, "and", "or", "if", "name") or (self.op == "value" and not is_rolled(self))
        return is_own_safe and all(arg.is_safe for arg in self.args)


def _divide(top: Any, bottom: Any) -> Any:
    if not bottom:
        raise InputError("it divides by zero.")
    return top / bottom if isinstance(top, float) else top / Fraction(bottom)


COMPARISONS: dict[str, Callable[..., Any]] = {
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
    "==": operator.eq,
    "!=": operator.ne,
}
OPERATIONS: dict[str, Callable[..., Any]] = COMPARISONS | {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "and": lambda one, other: bool(one and other),
    "or": lambda one, other: bool(one or other),
    "not": operator.not_,
    "if": lambda holds, one, other: one if holds else other,
    "min": min,
    "max": max,
    "abs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
}
_SAFE = {*COMPARISONS, "+", "-", "not", "min", "max"}  # on plain values these cannot fail


def constant(value: Any, kind: str = NUMBER) -> Node:
    return Node("value", kind, value=int(value) if isinstance(value, Fraction) and value.denominator == 1 else value)


ALWAYS, NEVER = constant(True, TRUTH), constant(False, TRUTH)


def apply(op: str, kind: str, *args: Node, value: Any = None) -> Node:
    """A node, worked out at once where it depends on nothing, so that its faults show when the file is read."""
    node = Node(op, kind, args, value)
    if names_in(node):
        return node
    known = evaluate(node, {})
    return node if isinstance(known, Spread) else constant(known, kind)


def walk(node: Node) -> Iterator[Node]:
    yield node
    for arg in node.args:
        yield from walk(arg)


def names_in(node: Node) -> set[str]:
    return {part.value for part in walk(node) if part.op == "name"}


def is_rolled(node: Node) -> bool:
    return any(part.op in ("dice", "hits", "die") or isinstance(part.value, Spread) for part in walk(node))


def evaluate(node: Node, values: Mapping[str, Any]) -> Any:
    """A plain value, or a `Spread` where dice decide it."""
    return node.compiled(values)


def _compiled(node: Node) -> Callable[[Mapping[str, Any]], Any]:
    op, value = node.op, node.value
    if not node.args:
        return operator.itemgetter(value) if op == "name" else lambda values: value
    first, *rest = [arg.compiled for arg in node.args]
    if op in _SAFE and len(rest) == 1 and not is_rolled(node):
        operation, second = OPERATIONS[op], rest[0]
        return lambda values: operation(first(values), second(values))
    if op == "if" and not is_rolled(node.args[0]):
        one, other = rest
        return lambda values: one(values) if first(values) else other(values)
    if not names_in(node):  # dice
        dice = operate(node, first({}), *[part({}) for part in rest])
        return lambda values: dice
    known_result = lru_cache(maxsize=256, typed=True)(partial(operate, node))

    def general(values: Mapping[str, Any]) -> Any:
        known = first(values)
        if op == "if" and type(known) is not Spread:
            return rest[0 if known else 1](values)
        if op in ("and", "or") and type(known) is not Spread:
            return rest[0](values) if bool(known) == (op == "and") else bool(known)
        return known_result(known, *[part(values) for part in rest])

    return general


def operate(node: Node, *args: Any) -> Any:
    """The node's value, given those of its arguments."""
    try:
        return _operate(node, *args)
    except OverflowError:
        raise InputError(ENDLESS) from None


def _operate(node: Node, *args: Any) -> Any:
    op = node.op
    if op == "die":
        return Spread.shifted(handful(1, args[0].sides, node.value), args[0].plus)  # type: ignore[arg-type]
    if op in ("dice", "hits"):
        if args[1] < 1 and node.args[1].op != "value":  # a die that has shrunk to nothing
            return 0
        return (handful if op == "dice" else hits)(math.floor(args[0]), math.floor(args[1]), node.value)
    rolled = [isinstance(arg, Spread) for arg in args]
    if op in "+-" and rolled == [True, False]:
        return args[0].shifted(args[1] if op == "+" else -args[1])
    if op == "+" and rolled == [False, True]:
        return args[1].shifted(args[0])
    if op in "+-" and all(rolled):  # the fixed amounts stay apart, so that the natural roll is known
        bare = combined(op, OPERATIONS[op], *(arg.natural for arg in args))
        return bare.shifted(OPERATIONS[op](args[0].plus, args[1].plus))
    if any(rolled):
        return combined(op, OPERATIONS[op], *args)
    result = OPERATIONS[op](*args)
    if isinstance(result, float) and math.isnan(result):
        raise InputError(ENDLESS)
    if op in "*/" and MAX_NUMBER < abs(result) < math.inf:
        raise InputError(f"it comes to more than the limit of {MAX_NUMBER:,}.")
    return result
