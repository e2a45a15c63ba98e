"""Works out the value past which a rising counter makes no further difference."""

import math
from collections.abc import Collection, Iterable
from typing import Any

from survsim.rule.views import SCORES
from survsim.rule.written.nodes import COMPARISONS, NUMBER, TRUTH, Node, evaluate, names_in
from survsim.rule.written.spread import Spread

HIGHEST_SCORE = 100
_ANYTHING = (-math.inf, math.inf)


def ceiling(
    counter: str, uses: Iterable[Node], floored: Collection[str], raised: Collection[str], highest: int = HIGHEST_SCORE
) -> float:
    """The least value that stands for all above it in these expressions, or infinity.

    `floored` names never go below 0, and no score passes `highest` unless it is `raised`.
    """

    def needed(node: Node) -> float:
        if counter not in names_in(node):
            return 0
        if node.op not in COMPARISONS:
            return math.inf if node.op == "name" else max(map(needed, node.args))
        gap = Node("-", NUMBER, node.args)
        if not (slope := _slope(gap, counter)):
            return max(map(needed, node.args))
        low, high = span(gap, floored, raised, counter, highest)
        crossing = -(low if slope > 0 else high) / slope
        if not math.isfinite(crossing):
            return math.inf
        settled_at_crossing = node.op in ((">=", "<") if slope > 0 else ("<=", ">"))
        return max(0, math.ceil(crossing) if settled_at_crossing else math.floor(crossing) + 1)

    return max(map(needed, uses), default=0)


def passed_at(counter: str, conditions: Iterable[Node], floored: Collection[str], sign: int) -> float:
    """How far above 0 it can go, or with a `sign` of -1 how far below, before one of these is sure to hold."""

    def sure(node: Node) -> float:
        if node.op in ("and", "or"):
            return (max if node.op == "and" else min)(map(sure, node.args))
        if node.op not in (">=", ">", "<=", "<"):
            return math.inf
        lead = Node("-", NUMBER, node.args if ">" in node.op else node.args[::-1])
        slope = (_slope(lead, counter) or 0) * sign
        return -span(lead, floored, zero=counter)[0] / slope if slope > 0 else math.inf

    return min(map(sure, conditions), default=math.inf)


def _slope(node: Node, counter: str) -> Any:
    """How much the node rises for each 1 of the counter. None unless that is a fixed number."""
    if node.op == "name" or counter not in names_in(node):
        return int(node.op == "name" and node.value == counter)
    slopes = [_slope(arg, counter) for arg in node.args]
    if None in slopes:
        return None
    if node.op in ("+", "-"):
        return slopes[0] + (slopes[1] if node.op == "+" else -slopes[1])
    fixed = [arg.value for arg in node.args if arg.op == "value" and not isinstance(arg.value, Spread)]
    return sum(slopes) * fixed[0] if node.op == "*" and fixed else None


def span(
    node: Node, floored: Collection[str], raised: Collection[str] = (), zero: str = "", highest: int = HIGHEST_SCORE
) -> tuple[Any, Any]:
    """Bounds on the node's value, with the name `zero` taken as 0."""
    if not names_in(node):
        value = evaluate(node, {})
        values = list(value.odds()) if isinstance(value, Spread) else [value]
        return min(values), max(values)
    if node.kind == TRUTH or node.op in (*COMPARISONS, "and", "or", "not"):
        return 0, 1
    if node.op == "name":
        if node.value == zero:
            return 0, 0
        if node.value in SCORES and node.value not in raised:
            return 0, highest
        return (0, math.inf) if node.value in floored else _ANYTHING
    if node.op in ("dice", "hits", "abs"):
        return 0, math.inf
    if node.op == "die":
        return _ANYTHING
    lows, highs = zip(*(span(arg, floored, raised, zero, highest) for arg in node.args), strict=True)
    match node.op:
        case "+":
            return sum(lows), sum(highs)
        case "-":
            return lows[0] - highs[1], highs[0] - lows[1]
        case "if":
            return min(lows[1:]), max(highs[1:])
        case "min" | "max":
            return (min(lows), min(highs)) if node.op == "min" else (max(lows), max(highs))
        case "floor" | "ceil":
            rounded = math.floor if node.op == "floor" else math.ceil
            low, high = (end if math.isinf(end) else rounded(end) for end in (lows[0], highs[0]))
            return low, high
        case "*":
            ends = [one * other if one and other else 0 for one in (lows[0], highs[0]) for other in (lows[1], highs[1])]
            return min(ends), max(ends)
        case "/" if lows[1] == highs[1] > 0:
            return lows[0] / lows[1], highs[0] / lows[1]
    return _ANYTHING
