"""Judges which of a file's counters and tracks are best kept loose. It affects only speed, never the odds."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from survsim.notation.time import DAY, MINUTE
from survsim.rule.loose import MAX_LOOSE, VAST
from survsim.rule.views import Who
from survsim.rule.written.actions import Action
from survsim.rule.written.bounds import span
from survsim.rule.written.clauses import Clause, found_in
from survsim.rule.written.names import BODY
from survsim.rule.written.nodes import COMPARISONS, NUMBER, TRUTH, Node, is_rolled, names_in, walk
from survsim.rule.written.program import Program

WIDE, MANY = 12, 200  # values of one counter or track that dice change, and combinations of such wide ones
FAR_TOO_MANY = 5000  # combinations of all that dice change
ADRIFT = 50  # the guess for a value that is set against another, so that no number bounds it
RUNAWAY = 5000
HUGE = MAX_LOOSE // 1000  # a start or a step
MAX_GAUGES = 16
MAX_FALLS = 500  # of one clause's dice, since each is applied apart
SHORTEST_INTERVAL = 10 * MINUTE  # since loose values cannot be folded


class Wide(NamedTuple):
    names: tuple[str, ...]
    combinations: float
    interval: float
    runs_away: bool


def best_kept_loose(program: Program, members: Sequence[Who]) -> Wide | None:
    kept, clauses = may_be_loose(program), program.written.clauses
    widths = {name: min(program.ceilings.get(name, math.inf), _width(name, program, members)) for name in kept}
    if not all(map(_suits, clauses)):
        return None
    by_dice = {
        action.name
        for clause in clauses
        for action in found_in(clause, Action)
        if clause.roll or is_rolled(action.amount) or is_rolled(action.only_if)
    }
    for least, many in ((1, FAR_TOO_MANY), (WIDE, MANY)):
        names = tuple(name for name in kept if widths[name] > least and not _is_huge(name, program, members))
        spread = [widths[name] for name in names if name in by_dice]
        runs_away = any(widths[name] > RUNAWAY for name in names)
        if math.prod(spread) > (many if len(spread) > 1 else VAST) and _hides_enough(program, names, runs_away):
            return Wide(names, math.prod(spread), min(map(_interval, clauses)), runs_away)
    return None


def may_be_loose(program: Program) -> list[str]:
    return [
        *program.stored,
        *(name for name in program.tracks if name in program.sensed and name not in program.staged),
    ]


def _hides_enough(program: Program, names: tuple[str, ...], runs_away: bool) -> bool:
    gauges = program.fitted(names).gauges.values()
    numbers = [node for node in gauges if node.kind != TRUTH]
    few_values = math.prod(span(node, ())[1] + 1 for node in numbers) < MANY
    return len(gauges) <= MAX_GAUGES and (few_values or (len(numbers) < len(names) and not runs_away))


def _suits(clause: Clause) -> bool:
    """Dice that rest on names count as a d20."""

    def ways(nodes: Iterable[Node]) -> float:
        spans = [(1, 20) if names_in(node) else span(node, ()) for node in nodes if is_rolled(node)]
        return math.prod(high - low + 1 for low, high in spans)

    branches = [clause.success, clause.failure, *(row.actions for row in clause.on + clause.margin)]
    falls = max(ways(action.amount for action in (*branch, *clause.do)) for branch in branches)
    if clause.roll and clause.needs_total:
        falls *= ways([clause.roll.args[0] if clause.roll.op in COMPARISONS else clause.roll])
    return falls <= MAX_FALLS and _interval(clause) >= SHORTEST_INTERVAL


def _interval(clause: Clause) -> float:
    return span(clause.every, ())[0] if clause.every and not names_in(clause.every) else DAY


def _width(name: str, program: Program, members: Sequence[Who]) -> float:
    """A guess at how far it ranges: the largest number that it starts from, or is held to or compared with."""
    script = program.written
    parts = (part for node in found_in(script, Node) for part in walk(node))
    met = [part for part in parts if part.op in (*COMPARISONS, "min", "max") and name in names_in(part)]
    limits = [node for other, node in script.limits if other == name]
    if limits and name not in BODY:
        return _largest_in([*limits, _start(name, program)], program, members)
    width = _largest_in([*met, _start(name, program)], program, members)
    meets_another = any(len(names_in(node).intersection(may_be_loose(program))) > 1 for node in met)
    return ADRIFT if meets_another and width <= WIDE else width


def _is_huge(name: str, program: Program, members: Sequence[Who]) -> bool:
    """Whether it starts or steps very high, or is a counter with no limit that may double and double again."""
    steps = [action for action in found_in(program.written, Action) if action.name == name]
    is_bounded = name in program.limits or program.ceilings.get(name, 0) < math.inf
    if not is_bounded and any(_feeds_on_itself(step, program) for step in steps):
        return True
    return _largest_in([*(step.amount for step in steps), _start(name, program)], program, members) > HUGE


def _feeds_on_itself(step: Action, program: Program) -> bool:
    only_lowers = _is_capped(step) if step.verb == "set" else span(step.amount, program.stored)[1] <= 0
    return not (only_lowers or names_in(step.amount).isdisjoint(program.stored))


def _is_capped(step: Action) -> bool:
    return step.amount.op == "min" and any(arg.op in ("name", "value") for arg in step.amount.args)


def _start(name: str, program: Program) -> Node:
    return dict(program.written.start).get(name, Node("name", NUMBER, value=name))


def _largest_in(nodes: Iterable[Node], program: Program, members: Sequence[Who]) -> float:
    """Of the numbers that they hold, and those that their names have on any sheet."""
    parts = [part for node in nodes for part in walk(node)]
    numbers = [part.value for part in parts if part.op == "value" and isinstance(part.value, int)]
    names = {
        part.value.removeprefix("starting_") for part in parts if part.op == "name" and part.value in program.whole
    }
    return max(map(abs, [0, *numbers, *(who._values.get(name, 0) for who in members for name in names)]))
