"""Judges which of a file's counters and tracks are best kept loose. It affects only speed, never the odds."""

import math
from collections.abc import Iterable, Iterator, Sequence

from survsim.rule.views import Who
from survsim.rule.written.bounds import span
from survsim.rule.written.clauses import Clause, found_in
from survsim.rule.written.names import BODY
from survsim.rule.written.nodes import COMPARISONS, TRUTH, Node, constant, is_rolled, names_in, walk
from survsim.rule.written.program import Program

WIDE, MANY = 12, 200  # values of one counter or track, and combinations of such wide ones
FAR_TOO_MANY = 5000  # combinations of them all
RUNAWAY = 5000  # a counter that only rises, and matters this far, stays in the table and soon meets its limit
ADRIFT = 50  # the guess for a value that is set against another, so that no number bounds it
MAX_GAUGES = 16
MAX_FALLS = 500  # of one clause's dice, since each pauses apart


def best_kept_loose(program: Program, members: Sequence[Who]) -> tuple[str, ...]:
    kept = may_be_loose(program)
    widths = {name: min(program.ceilings.get(name, math.inf), _width(name, program, members)) for name in kept}
    if any(widths[name] > RUNAWAY for name in kept if name not in program.falls):
        return ()
    if any(_falls(clause) > MAX_FALLS for clause in program.written.clauses):
        return ()
    for least, many in ((1, FAR_TOO_MANY), (WIDE, MANY)):
        names = tuple(name for name in kept if widths[name] > least)
        # One value alone is quicker in a table, however wide.
        if len(names) > 1 and math.prod(widths[name] for name in names) > many and _hides_enough(program, names):
            return names
    return ()


def may_be_loose(program: Program) -> list[str]:
    return [
        *program.stored,
        *(name for name in program.tracks if name in program.sensed and name not in program.staged),
    ]


def _hides_enough(program: Program, names: tuple[str, ...]) -> bool:
    gauges = program.fitted(names).gauges.values()
    return len(gauges) <= MAX_GAUGES and sum(node.kind != TRUTH for node in gauges) < len(names)


def _falls(clause: Clause) -> float:
    """Roughly how many ways its dice can fall. Dice that rest on names count as a d20."""

    def ways(nodes: Iterable[Node]) -> float:
        spans = [(1, 20) if names_in(node) else span(node, ()) for node in nodes if is_rolled(node)]
        return math.prod(high - low + 1 for low, high in spans)

    branches = [clause.success, clause.failure, *(row.actions for row in clause.on + clause.margin)]
    roll = (
        [clause.roll.args[0] if clause.roll.op in COMPARISONS else clause.roll]
        if clause.roll and clause.needs_total
        else []
    )
    return ways(roll) * max(ways(action.amount for action in (*branch, *clause.do)) for branch in branches)


def _width(name: str, program: Program, members: Sequence[Who]) -> float:
    """A guess at how far it ranges: the largest number that it starts from, or is held to or compared with."""

    def at_start(name: str) -> int:
        return max(abs(who._values.get(name.removeprefix("starting_"), 0)) for who in members)  # type: ignore[no-any-return]

    def sizes(node: Node) -> Iterator[float]:
        for part in walk(node):
            if part.op == "value" and isinstance(part.value, int):
                yield abs(part.value)
            elif part.op == "name" and part.value in program.whole:
                yield at_start(part.value)

    script = program.written
    parts = (part for node in found_in(script, Node) for part in walk(node))
    met = [part for part in parts if part.op in (*COMPARISONS, "min", "max") and name in names_in(part)]
    limits = [node for other, node in script.limits if other == name]
    if limits and name not in BODY:
        met = limits
    elif any(len(names_in(node).intersection(may_be_loose(program))) > 1 for node in met):
        met.append(constant(ADRIFT))
    met += [node for other, node in script.start if other == name]
    return max([at_start(name) if name in program.whole else 0, *(size for node in met for size in sizes(node))])
