"""Compiles the start of a rule's counters, and the judging of its stages and endings."""

from collections.abc import Callable, Collection
from functools import reduce

from survsim.engine.compiled.actions import Actions
from survsim.engine.compiled.code import ONE, ZERO, Code, Value, fixed
from survsim.engine.compiled.expressions import Expressions
from survsim.engine.compiled.program import Program
from survsim.engine.core.state import JUDGED, Slot
from survsim.rule.stages import Rung
from survsim.rule.written.nodes import Node, Var

Condition = Callable[[Expressions, Value], Value]  # gives the number of a standing, or 0


def start(code: Code, program: Program, of_party: bool) -> None:
    reads = Expressions(code, program)
    on = reads.able(of_party)
    for counter, node in program.script.side(of_party).start:
        Actions(reads, reads, of_party).change(counter, reads.whole(node, "toward 0", on, counter.name), on, adds=True)


def conditions(program: Program, of_party: bool) -> list[Condition]:
    """All that the judging of one side rests on. Each is looked at only if something that it reads has changed."""
    side = program.script.side(of_party)

    def level(reads: Expressions, on: Value) -> Value:
        numbers = (_number_if(reads, one.when, index, of_party, on) for index, one in enumerate(side.levels, 1))
        return reduce(reads.code.higher, numbers, ZERO)

    def ending(index: int, when: Node) -> Condition:
        return lambda reads, on: _number_if(reads, when, index, of_party, on)

    def taken(reads: Expressions, on: Value) -> Value:
        return reads.read(program.slot("ending", of_party), not of_party)

    ends = (ending(index, when) for index, (_, when) in enumerate(reversed(side.ends), 1 + len(side.levels)))
    return [level, *ends, *[taken] * program.takes_endings(of_party)]


def judge(code: Code, program: Program, of_party: bool, stale: Collection[int]) -> None:
    """Hands back who moves and to which standing, and whether each effect that is not a plain number has changed."""
    reads, side = Expressions(code, program, is_judged=True), program.script.side(of_party)
    slot, judged = program.slot("stage", of_party), code.load(JUDGED)
    on, before = code.both(reads.able(of_party), judged), code.load(slot)
    numbers = [look(reads, on) for index, look in enumerate(conditions(program, of_party)) if index in stale]
    after = reduce(code.higher, numbers, ZERO if 0 in stale else before)
    for name, floor in program.dies_at.items() if not of_party else ():  # which no ending but a death saves from
        is_spared = (
            code.compare("!=", code.low_bits(after), fixed(Rung.DEAD))
            if side.ends or program.takes_endings(False)
            else ONE
        )
        after = code.choose(
            code.both(_has_run_out(reads, name, floor, judged), is_spared), fixed(program.number(False, -1)), after
        )
    code.result("moved", code.both(code.compare("!=", after, before), on), after)
    for staged, by_level in program.staged.items() if not of_party else ():
        if staged in program.plain_effects:
            continue
        effect = _effect(reads, by_level, code.choose(on, after, before), on)
        effect = code.choose(judged, effect, old := code.load(staged))
        code.result(Slot("tracks", staged.key[0]), code.compare("!=", effect, old))  # type: ignore[index]
        code.store(staged, effect, True, "a penalty")


def _number_if(reads: Expressions, when: Node, index: int, of_party: bool, on: Value) -> Value:
    return reads.code.multiply(reads.truth(when, on), fixed(reads.program.number(of_party, index)))


def _has_run_out(reads: Expressions, name: str, floor: int, judged: Value) -> Value:
    """Only harm that this rule has just done counts."""
    code, slot = reads.code, reads.program.slot("harmed", name)
    harmed = reads.read(slot, True)
    code.store(slot, code.both(harmed, code.negated(judged)), True)
    return code.both(harmed, code.compare("<=", reads.name(Var("character", name)).top, fixed(floor)))


def _effect(reads: Expressions, by_level: list[Node], stage: Value, on: Value) -> Value:
    """What the stage adds to one track. An ending adds nothing."""
    code, effect, amounts = reads.code, ZERO, []
    for node in dict.fromkeys(by_level):
        at = ZERO
        for index in (index for index, own in enumerate(by_level, 1) if own == node):
            at = code.either(at, code.compare("==", stage, fixed(reads.program.number(False, index))))
        amounts.append(reads.whole(node, "toward 0", code.both(at, on)))
        effect = code.add(effect, code.multiply(amounts[-1], at))
    return code.within(effect, min(0, *(one.low for one in amounts)), max(0, *(one.high for one in amounts)))
