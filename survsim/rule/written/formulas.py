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
    "floor": lambda value: np.floor(value).astype(np.int32),
    "ceil": lambda value: np.ceil(value).astype(np.int32),
}


def is_formula(node: Node, names: Collection[str]) -> bool:
    """Whether it needs only these whole numbers, and nothing in it can be rounded or pass 32 bits."""
    return _largest(node, names) < math.inf


def _largest(node: Node, names: Collection[str], may_divide: bool = False) -> float:
    settles = node.op in (*COMPARISONS, "floor", "ceil")  # one division just below these comes out right in floats
    sizes = [_largest(arg, names, settles) for arg in node.args]
    size = math.inf
    if node.op == "value" and isinstance(node.value, int):
        size = abs(node.value)
    elif node.op == "name" and node.value in names:
        size = MAX_LOOSE
    elif node.op not in OPERATIONS or math.inf in sizes:
        pass
    elif node.op in COMPARISONS or node.op in _LOGIC:
        size = 1
    elif node.op != "/" or (may_divide and node.args[1].op == "value" and node.args[1].value):
        size = math.prod(sizes) if node.op == "*" else sum(sizes)
    return size if size < _MOST else math.inf


def _on_columns(node: Node, columns: Mapping[str, Any]) -> Any:
    if not node.args:
        return columns[node.value] if node.op == "name" else np.int32(node.value)
    args = [_on_columns(arg, columns) for arg in node.args]
    if node.op in _LOGIC:
        return _LOGIC[node.op](*args)
    return _ON_COLUMNS[node.op](*[arg.astype(np.int32) if arg.dtype == bool else arg for arg in args])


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
