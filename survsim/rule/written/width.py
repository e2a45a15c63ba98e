"""Judges which of a file's counters and tracks are best kept loose. It affects only speed, never the odds."""

import math
from collections.abc import Iterator, Sequence

from survsim.rule.views import Who
from survsim.rule.written.clauses import found_in
from survsim.rule.written.names import BODY
from survsim.rule.written.nodes import COMPARISONS, TRUTH, Node, names_in, walk
from survsim.rule.written.program import Program

WIDE = 12  # values of one counter or track
TOO_MANY = 200  # combinations of the wide ones
MAX_GAUGES = 16


def best_kept_loose(program: Program, members: Sequence[Who]) -> tuple[str, ...]:
    kept = may_be_loose(program)
    widths = {name: min(program.ceilings.get(name, math.inf), _width(name, program, members)) for name in kept}
    wide = tuple(name for name in kept if widths[name] > WIDE)
    if not _are_too_many([widths[name] for name in wide]):
        return ()
    gauges = program.loosened(wide).gauges.values()
    return wide if len(gauges) <= MAX_GAUGES and sum(node.kind != TRUTH for node in gauges) < len(wide) else ()


def _are_too_many(widths: list[float]) -> bool:
    """One wide value is quicker in a table, however wide."""
    return len(widths) > 1 and math.prod(widths) > TOO_MANY


def may_be_loose(program: Program) -> list[str]:
    """None, if what a paused act senses or does could depend on which members finish first."""
    sways = {"down", "living", "standing"}.intersection(program.outside) or any(" " in name for name in program.outside)
    if sways or program.stores or program.script.changes("delay", "everyone", "someone"):
        return []
    return [*program.stored, *(name for name in program.tracks if name in program.sensed and name not in program.staged)]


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
    met += [node for other, node in script.start if other == name]
    return max([at_start(name) if name in program.whole else 0, *(size for node in met for size in sizes(node))])
