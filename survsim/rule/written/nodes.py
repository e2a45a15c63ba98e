"""An expression once it is understood, and its value."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from survsim.errors import InputError
from survsim.notation.text import MAX_NUMBER
from survsim.rule.views import ENDLESS
from survsim.rule.written.spread import Spread, combined, handful, hits

# Kinds of value, named as messages name them.
NUMBER, TRUTH, WORD, DIE = "a plain number", "a condition", "a word", "a die"
VOLUME, WEIGHT, TIME = "a volume", "a weight", "a duration"
TEMPERATURE, HEIGHT, DISTANCE = "a temperature", "a height", "a distance"


# Where a value is kept. A "track" belongs to whoever changes it, "roll" lasts for one roll, and a "gauge" is
# worked out by the journey. "rolls" are those of one clause, and "worth" is of dice on a store's chain.
Home = Literal[
    "character", "starting", "issue", "day", "party", "track", "store", "counter", "party counter", "headcount", "roll",
    "knob", "term", "alias", "engine", "gauge", "rolls", "deck", "stage", "worth",
]  # fmt: skip


class Var(NamedTuple):
    """A name, with what it is a name of. So a name that a file declares never meets one of the engine's."""

    home: Home
    name: Any


class Poll(NamedTuple):
    how: str  # "best", "worst", "highest", "lowest" or "total"
    of: Var


@dataclass(frozen=True)
class Node:
    op: str  # "value", "name", "poll", "stepped", one of DICE, or one of OPERATIONS
    kind: str
    args: tuple["Node", ...] = ()
    value: Any = None
    from_knob: bool = field(default=False, compare=False)  # turning a knob could change it
    bracketed: bool = field(default=False, compare=False)


DICE = ("dice", "hits", "successes", "die", "draw", "used")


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
OVER, UNDER = (">=", ">"), ("<=", "<")


def constant(value: Any, kind: str = NUMBER) -> Node:
    return Node("value", kind, value=int(value) if isinstance(value, Fraction) and value.denominator == 1 else value)


def named(var: Var, kind: str = NUMBER) -> Node:
    return Node("name", kind, value=var)


ALWAYS, NEVER = constant(True, TRUTH), constant(False, TRUTH)


def apply(op: str, kind: str, *args: Node, value: Any = None) -> Node:
    """A node, worked out at once where it depends on nothing, so that its faults show when the file is read."""
    node = Node(op, kind, args, value, any(arg.from_knob for arg in args))
    if not is_closed(node):
        return node
    known = evaluate(node, {})
    return node if isinstance(known, Spread) else replace(constant(known, kind), from_knob=node.from_knob)


def walk(node: Node) -> Iterator[Node]:
    yield node
    for arg in node.args:
        yield from walk(arg)


def names_in(node: Node) -> set[Var]:
    return {part.value for part in walk(node) if part.op == "name"}


def replaced(node: Node, var: Var, by: Node) -> Node:
    if node.op == "name":
        return by if node.value == var else node
    return replace(node, args=tuple(replaced(arg, var, by) for arg in node.args))


def joined(op: str, conditions: Sequence[Node]) -> Node:
    """With "and" or "or", in halves, so that a long list stays shallow."""
    if len(conditions) < 2:
        return conditions[0] if conditions else ALWAYS if op == "and" else NEVER
    middle = len(conditions) // 2
    return Node(op, TRUTH, (joined(op, conditions[:middle]), joined(op, conditions[middle:])))


def is_closed(node: Node) -> bool:
    """Whether it has only numbers and dice."""
    return not any(part.op in ("name", "poll") for part in walk(node))


def is_rolled(node: Node) -> bool:
    return any(part.op in DICE or isinstance(part.value, Spread) for part in walk(node))


def is_whole(node: Node) -> bool:
    """Whether a plain number is sure to be a whole one."""
    if node.kind == TRUTH or node.op in ("floor", "ceil", *DICE):
        return True
    if node.op in ("value", "name"):
        return not isinstance(node.value, Fraction) and getattr(node.value, "home", "") != "roll"
    return node.op != "/" and all(map(is_whole, node.args))


def terms(node: Node, sign: int = 1) -> list[tuple[int, Node]]:
    """A sum's terms, each with its sign."""
    if node.op not in ("+", "-"):
        return [(sign, node)]
    return terms(node.args[0], sign) + terms(node.args[1], sign if node.op == "+" else -sign)


def summed(signed: list[tuple[int, Node]], kind: str = NUMBER) -> Node:
    if not signed:
        return constant(0, kind)
    (sign, total), *rest = signed
    total = total if sign > 0 else Node("-", kind, (constant(0), total))
    for sign, term in rest:
        total = Node("+" if sign > 0 else "-", kind, (total, term))
    return total


def evaluate(node: Node, values: Mapping[Var, Any]) -> Any:
    """A plain value, or a `Spread` where dice decide it."""
    if not node.args:
        return values[node.value] if node.op == "name" else node.value
    first, rest = evaluate(node.args[0], values), node.args[1:]
    if node.op == "if" and not isinstance(first, Spread):
        return evaluate(rest[0 if first else 1], values)
    if node.op in ("and", "or") and not isinstance(first, Spread):
        return evaluate(rest[0], values) if bool(first) == (node.op == "and") else bool(first)
    try:
        return operate(node, first, *(evaluate(arg, values) for arg in rest))
    except OverflowError:
        raise InputError(ENDLESS) from None


def operate(node: Node, *args: Any) -> Any:
    """The node's value, given those of its arguments."""
    op = node.op
    if op == "die":
        return Spread.shifted(handful(1, args[0].sides, node.value), args[0].plus)  # type: ignore[arg-type]
    if op in ("dice", "hits", "successes"):
        dice, sides = math.floor(args[0]), math.floor(args[1])
        if sides < 1 and node.args[1].op != "value":  # a die that has shrunk to nothing
            return 0
        if op == "successes":
            succeeds = COMPARISONS[node.value]
            return hits(dice, sides, frozenset(face for face in range(1, sides + 1) if succeeds(face, args[2])))
        return (handful if op == "dice" else hits)(dice, sides, node.value)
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
