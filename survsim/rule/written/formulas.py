"""Expressions that numpy can work out exactly for a whole crowd, and the changes that they make to loose values."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from survsim.rule.loose import MAX_LOOSE, Update
from survsim.rule.written.nodes import COMPARISONS, NUMBER, OPERATIONS, Node, names_in

_MOST = 2**30
_LOGIC: dict[str, Callable[..., Any]] = {"and": np.logical_and, "or": np.logical_or, "not": np.logical_not}
_ON_COLUMNS: dict[str, Callable[..., Any]] = OPERATIONS | {
    "/": np.true_divide,
    "if": np.where,
    "min": lambda *args: reduce(np.minimum, args),
    "max": lambda *args: reduce(np.maximum, args),
    "floor": np.floor,
    "ceil": np.ceil,
}


def is_formula(node: Node, names: Collection[str]) -> bool:
    """Whether it needs only these whole numbers, and nothing in it can be rounded or overflow."""
    return names_in(node).issubset(names) and _largest(node) < _MOST


def _largest(node: Node, may_divide: bool = False) -> float:
    """Infinite for what numpy cannot do."""
    if not node.args:
        return MAX_LOOSE if node.op == "name" else abs(node.value) if isinstance(node.value, int) else math.inf
    settles = node.op in (*COMPARISONS, "floor", "ceil")  # one division just below these comes out right in floats
    sizes = [_largest(arg, settles) for arg in node.args]
    is_exact = node.op != "/" or (may_divide and node.args[1].op == "value" and node.args[1].value)
    if node.op not in OPERATIONS or math.inf in sizes or not is_exact:
        return math.inf
    return 1 if node.op in COMPARISONS or node.op in _LOGIC else math.prod(sizes) if node.op == "*" else sum(sizes)


def _on_columns(node: Node, columns: Mapping[str, Any], dtype: type = np.int32) -> Any:
    """The sides of a comparison may be too large for 32 bits. Floats hold all that a rule may come to."""
    if not node.args:
        return np.asarray(columns[node.value] if node.op == "name" else node.value, dtype)
    dtype = np.float64 if node.op in COMPARISONS and max(map(_largest, node.args, (True, True))) >= _MOST else dtype
    args = [_on_columns(arg, columns, dtype) for arg in node.args]
    if node.op in _LOGIC:
        return _LOGIC[node.op](*args)
    value = _ON_COLUMNS[node.op](*[arg.astype(dtype) if arg.dtype == bool else arg for arg in args])
    return value.astype(dtype) if node.op in ("floor", "ceil") else value


class Gauge(NamedTuple):
    node: Node

    @property
    def names(self) -> frozenset[str]:
        return frozenset(names_in(self.node))

    def of(self, columns: Mapping[str, Any]) -> Any:
        return _on_columns(self.node, columns)


def changed(name: str, before: Any, verb: str, amount: Any, limits: list[Any], low: Any = min, high: Any = max) -> Any:
    """A limit stops a rise, and takes nothing away. Only hit points go below 0."""
    after = amount + before if verb == "add" else amount
    for limit in limits:
        after = low(after, high(before, limit))
    return after if name == "hp" else high(after, 0)


class Change(NamedTuple):
    name: str
    verb: str
    terms: tuple[Node, ...]  # the amount, then any limits

    @property
    def names(self) -> frozenset[str]:
        return frozenset(name for term in self.terms for name in names_in(term) if name[0] != "#") | {self.name}

    def of(self, columns: Mapping[str, Any]) -> Any:
        amount, *limits = (_on_columns(term, columns) for term in self.terms)
        return changed(self.name, columns[self.name], self.verb, amount, limits, np.minimum, np.maximum)


def update(name: str, verb: str, terms: Sequence[Node | int]) -> Update:
    """Each term is a formula or a number. One too large for 32 bits stays past every limit."""
    nodes = [term if isinstance(term, Node) else Node("name", NUMBER, value=f"#{n}") for n, term in enumerate(terms)]
    numbers = [0 if isinstance(term, Node) else max(-_MOST, min(term, _MOST)) for term in terms]
    return Update(name, Change(name, verb, tuple(nodes)), tuple(numbers))
