"""A generous guess at the size of a rule file's table. It affects only speed, never the odds."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from survsim.notation.time import DAY
from survsim.rule.setup import Setup
from survsim.rule.written.actions import Action
from survsim.rule.written.bounds import passed_at, span
from survsim.rule.written.clauses import OVER, UNDER, Clause, found_in, rewritten
from survsim.rule.written.nodes import Node, constant, evaluate, is_rolled, names_in
from survsim.rule.written.program import Program, Script

UNKNOWN_DICE = 20  # ways to fall, where their number or size is not fixed
LEVELS, MOST_LEVELS = ("exhaustion", "fatigue"), 10  # where another ruleset is there to end them


class Width(NamedTuple):
    """How many values one counter or track can take."""

    most: float
    at_first: float
    each_day: float  # more


class Size(NamedTuple):
    widths: tuple[Width, ...]
    falls: float  # of one act
    acts_a_day: float

    def states(self, seconds: int) -> float:
        return math.prod(min(most, first + more * (seconds // DAY + 1)) for most, first, more in self.widths)


def table_size(program: Program, setup: Setup) -> Size:
    sheet = _largest_on_any_sheet(program, setup)
    steady = {name: value for name, value in sheet.items() if name not in program.tracks}
    script: Script = rewritten(program.written, lambda node: _filled_in(node, steady))
    floored = {*program.stored, *program.tracks, *program.outside, "rolls"} - {"hp", "temperature"}
    ceilings = program.ceilings | dict.fromkeys(LEVELS if len(setup.rulesets) > 1 else (), MOST_LEVELS)
    kept = [*program.stored, *(name for name in script.changes("add", "set") if name in program.tracks)]
    widths = [_width(name, script, sheet, floored, ceilings.get(name, math.inf)) for name in kept]
    # Clocks that began together keep step, so only the longest count of rolls is counted.
    widths += sorted(Width(timer.most_rolls + 1, 1, _acts_a_day(timer.clause)) for timer in program.timers)[-1:]
    widths.append(Width(math.prod(_ways((one.after, one.every)) for one in script.clauses), math.inf, 0))
    falls = [_ways(node for _, node in script.start), *map(_falls, script.clauses), *map(_ways_of, script.orders)]
    return Size(tuple(widths), max(falls), max(map(_acts_a_day, script.clauses), default=1))


def _largest_on_any_sheet(program: Program, setup: Setup) -> dict[str, int]:
    names = {*program.outside, *program.tracks}
    found: dict[str, list[Any]] = {
        name: [who._values.get(name.removeprefix("starting_")) for who in setup.members] for name in names
    }
    return {name: max(values) for name, values in found.items() if all(type(value) is int for value in values)}


def _filled_in(node: Node, values: Mapping[str, int]) -> Node:
    if node.op == "name" and node.value in values:
        return constant(values[node.value])
    is_safe = node.op not in ("/", "dice", "hits")  # another sheet's value might not fail
    return node._replace(args=tuple(_filled_in(arg, values) for arg in node.args)) if is_safe else node


def _width(name: str, script: Script, sheet: Mapping[str, int], floored: set[str], ceiling: float) -> Width:
    orders = Clause("", "", every=constant(DAY), roll=constant(1), do=script.orders)
    steps = [
        (clause, action, *span(action.amount, floored))
        for clause in (*script.clauses, orders)
        for action in found_in(clause, Action)
        if action.name == name and action.verb in ("add", "set")
    ]
    first = dict(script.start).get(name, constant(sheet.get(name, 0)))
    start = max([span(first, floored)[1], *(high for _, action, _, high in steps if action.verb == "set")])
    ends = [when for _, when in script.ends]
    top = start
    if any(high > 0 for *_, high in steps):
        limits = [span(node, floored)[1] for other, node in script.limits if other == name]
        top = min(ceiling, *(max(start, most) for most in (math.inf, *limits)), passed_at(name, ends, floored, 1))
    depth = passed_at(name, ends, floored, -1) if name == "hp" else 0
    each_day = sum(
        _acts_a_day(clause) * (max(-low, high) if clause.roll or _ways_of(action) > 1 else 1)
        for clause, action, low, high in steps
    )
    return Width(max(top, 0) + max(depth, 0) + 1, _ways([first]), each_day)


def _acts_a_day(clause: Clause) -> float:
    if clause.every is None:
        return 1
    return DAY / max(1, span(clause.every, names_in(clause.every))[0])


def _falls(clause: Clause) -> float:
    def ways(actions: Iterable[Action]) -> float:
        return math.prod(map(_ways_of, actions))

    branches = [clause.success, clause.failure, *(row.actions for row in clause.on + clause.margin)]
    falls = max(map(ways, branches)) * ways(clause.do + clause.onset) * _ways((clause.after, clause.every))
    if clause.roll is None:
        return falls
    is_check = clause.roll.op in OVER + UNDER
    return falls * _ways(clause.roll.args[not clause.needs_total :] if is_check else [clause.roll]) + 1


def _ways_of(action: Action) -> float:
    return _ways((action.amount, action.only_if))


def _ways(nodes: Iterable[Node | None]) -> float:
    def ways(node: Node) -> float:
        if not names_in(node):
            return len(getattr(evaluate(node, {}), "table", [0]))
        return UNKNOWN_DICE if node.op in ("dice", "hits", "die") else _ways(node.args)

    return math.prod(ways(node) for node in nodes if node and is_rolled(node))
