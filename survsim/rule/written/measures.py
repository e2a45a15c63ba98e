"""Amounts with units, and the check that like is compared with like."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from survsim.errors import InputError, hint
from survsim.notation import quantities
from survsim.notation.own_units import in_force, own_unit
from survsim.notation.time import DAY, HOUR, parse_duration
from survsim.rule.written import nodes
from survsim.rule.written.names import STORES
from survsim.rule.written.nodes import NUMBER, TEMPERATURE, TRUTH, Node, Var, apply, constant, named, names_in
from survsim.rule.written.spread import Spread

_COUNTED_IN = {Var("gauge", "hour"): HOUR, Var("gauge", "days_left"): DAY}
_MEASURES: dict[str, tuple[Callable[[str], Any], str]] = {
    nodes.HEIGHT: (quantities.parse_height, "5000 feet"),  # first, so that "m" is meters
    nodes.TIME: (parse_duration, "6 hours"),
    nodes.VOLUME: (lambda text: quantities.parse_volume(text).amount, "2 pints"),
    nodes.WEIGHT: (lambda text: quantities.parse_weight(text).amount, "1 lb"),
    nodes.DISTANCE: (quantities.parse_distance, "10 miles"),
    TEMPERATURE: (quantities.parse_temperature, "95 F"),
}
_FEET = {(nodes.HEIGHT, nodes.DISTANCE): Fraction(1, 5280), (nodes.DISTANCE, nodes.HEIGHT): Fraction(5280)}
UNITS = ("minutes", "hours", "days", "weeks", "pints", "quarts", "gallons", "liters", "lb", "kg", "feet", "F", "C")


def measure(amount: str, unit: str) -> Node:
    """A fixed amount with its unit, in seconds, pints, pounds, feet, miles or degrees Fahrenheit."""
    for kind, (read, _) in _MEASURES.items():
        if (own := own_unit(unit)) and own.of != kind:
            continue
        try:
            read(f"1 {unit}")
        except InputError:
            continue
        below_zero = amount.startswith("-") and kind != TEMPERATURE
        return constant(Fraction(read(f"{amount[below_zero:]} {unit}")) * (-1 if below_zero else 1), kind)
    offer = hint(unit, [*UNITS, *(own.plural for own in in_force())])
    raise InputError(
        f'"{unit}" is no unit that survsim knows, or a sign is missing before it. {offer} Your own go under [units].'
    )


def as_kind(node: Node, kind: str) -> Node:
    """The node, if it is of this kind. A number holds as a condition unless it is 0, and 0 needs no unit."""
    if kind != TRUTH and node.kind == TRUTH and isinstance(node.value, Spread) and node.value.text.endswith("%"):
        raise InputError(
            f'"{node.value.text}" is a chance, not an amount. Write a share like "starting_hp / 10", '
            'and a percentile roll like "d100 <= 30".'
        )
    if node.kind == kind or (node.kind, kind) == (TRUTH, NUMBER):
        return node
    if (node.kind, kind) in _FEET:
        return apply("*", kind, node, constant(_FEET[node.kind, kind]))
    if (node.kind, kind) == (NUMBER, TRUTH):
        return apply("!=", TRUTH, node, constant(0))
    if node == constant(0) and kind in _MEASURES and kind != TEMPERATURE:
        return replace(node, kind=kind)
    example = f', such as "{_MEASURES[kind][1]}",' if kind in _MEASURES else ""
    raise InputError(f"expected {kind}{example} and found {node.kind}.")


def alike(*amounts: Node) -> list[Node]:
    """Amounts of one kind. A condition counts as 1 or 0."""
    kind = next((node.kind for node in amounts if node.kind in _MEASURES), NUMBER)
    return [replace(as_kind(node, kind), kind=kind) for node in amounts]


def comparable(one: Node, other: Node) -> list[Node]:
    """A store is compared with a time as so many days of full rations, and `hour` or `days_left` as that long."""
    for store, kind in STORES.items():
        if kind in (one.kind, other.kind) and Var("store", store) in names_in(one) | names_in(other):
            one, other = (_days_of(store, _as_time(side)) for side in (one, other))
    if nodes.TIME in (one.kind, other.kind):
        one, other = _as_time(one), _as_time(other)
    return alike(one, other)


def _as_time(node: Node) -> Node:
    units = {_COUNTED_IN[var] for var in names_in(node) if var in _COUNTED_IN}
    return apply("*", nodes.TIME, node, constant(units.pop())) if node.kind == NUMBER and len(units) == 1 else node


def _days_of(store: str, node: Node) -> Node:
    if node.kind != nodes.TIME:
        return node
    is_in_days = node.op == "*" and node.args[1] == constant(DAY)
    days = node.args[0] if is_in_days else apply("/", NUMBER, node, constant(DAY))
    return apply("*", STORES[store], days, named(Var("gauge", f"{store} a day"), STORES[store]))
