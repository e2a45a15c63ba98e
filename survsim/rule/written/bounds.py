"""What can be told of an expression without playing it: its range, and which way it moves with a name."""

import math
from collections.abc import Callable, Collection, Iterable
from typing import Any

from survsim.rule.written.nodes import COMPARISONS, NUMBER, TRUTH, Node, Var, evaluate, is_closed, names_in
from survsim.rule.written.spread import Spread

HIGHEST_SCORE = 100
Span = tuple[Any, Any]
Spans = Callable[[Var], Span]
ANYTHING: Span = (-math.inf, math.inf)


def given(spans: Spans, var: Var, own: Span) -> Spans:
    return lambda other: own if other == var else spans(other)


def span(node: Node, spans: Spans, any_knobs: bool = False) -> Span:
    """Bounds on the node's value. With `any_knobs`, they hold however the knobs are turned."""
    if node.kind == TRUTH or node.op in (*COMPARISONS, "and", "or", "not"):
        return _truth(node, spans, any_knobs)
    if is_closed(node):
        return ANYTHING if any_knobs and node.from_knob else _closed(node)
    if node.op == "name":
        return spans(node.value)
    if node.op in ("die", "draw"):
        return ANYTHING
    lows, highs = zip(*(span(arg, spans, any_knobs) for arg in node.args), strict=True)
    match node.op:
        case "dice" | "hits" | "successes" | "abs" | "used" | "stepped":
            return 0, math.inf
        case "poll" if node.value.how != "total":
            return min(0, lows[0]), max(0, highs[0])
        case "poll":
            return -math.inf if lows[0] < 0 else 0, math.inf if highs[0] > 0 else 0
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
    return ANYTHING


def _closed(node: Node) -> Span:
    value = evaluate(node, {})
    values = list(value.odds()) if isinstance(value, Spread) else [value]
    return min(values), max(values)


def _truth(node: Node, spans: Spans, any_knobs: bool) -> Span:
    """(0, 0) where it never holds, and (1, 1) where it always does."""
    if is_closed(node) and not (any_knobs and node.from_knob):
        return _closed(node)
    if node.op in ("and", "or", "not"):
        lows, highs = zip(*(_truth(arg, spans, any_knobs) for arg in node.args), strict=True)
        joined = min if node.op == "and" else max
        return (1 - highs[0], 1 - lows[0]) if node.op == "not" else (joined(lows), joined(highs))
    if node.op not in COMPARISONS or any(isinstance(arg.value, str) and arg.op == "value" for arg in node.args):
        return 0, 1
    low, high = span(gap(node), spans, any_knobs)
    outcomes = [COMPARISONS[node.op](value, 0) for value in (low, high, max(low, min(0, high)))]
    return int(all(outcomes)), int(any(outcomes))


def gap(comparison: Node) -> Node:
    """Its left side less its right."""
    return Node("-", NUMBER, comparison.args, from_knob=comparison.from_knob)


def direction(node: Node, names: Collection[Var]) -> int | None:
    """1 if it rises with these names, -1 if it falls, 0 if it has none of them, and None if that cannot be told."""
    if node.op == "poll" or names_in(node).isdisjoint(names):
        return 0
    if node.op == "name":
        return 1
    signs = [direction(arg, names) for arg in node.args]
    if node.op in ("-", "/") and signs[1]:
        signs[1] = -signs[1]
    if node.op in ("*", "/") and any(is_closed(arg) and _closed(arg)[1] < 0 for arg in node.args):
        signs = [sign and -sign for sign in signs]
    if node.op in COMPARISONS or node.op in ("and", "or", "not"):
        return 0
    found = set(signs) - {0}
    return None if len(found) > 1 or node.op == "abs" else next(iter(found), 0)


def ceiling(counter: Var, uses: Iterable[Node], spans: Spans) -> float:
    """The least value that stands for all above it in these expressions, or infinity."""

    def needed(node: Node) -> float:
        if counter not in names_in(node):
            return 0
        if node.op not in COMPARISONS:
            return math.inf if node.op == "name" else max(map(needed, node.args))
        if not (slope := _slope(gap(node), counter)):
            return max(map(needed, node.args))
        low, high = span(gap(node), given(spans, counter, (0, 0)))
        crossing = -(low if slope > 0 else high) / slope
        if not math.isfinite(crossing):
            return math.inf
        settled_at_crossing = node.op in ((">=", "<") if slope > 0 else ("<=", ">"))
        return max(0, math.ceil(crossing) if settled_at_crossing else math.floor(crossing) + 1)

    return max(map(needed, uses), default=0)


def _slope(node: Node, counter: Var) -> Any:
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
