"""Compiles the start of a rule's counters, and the judging of its stages and endings."""

from survsim.engine.compiled.actions import Actions
from survsim.engine.compiled.code import ZERO, Code, Value, fixed
from survsim.engine.compiled.expressions import Expressions
from survsim.engine.compiled.program import Program
from survsim.engine.core.state import JUDGED, Slot
from survsim.rule.written.nodes import Node, Var


def start(code: Code, program: Program, of_party: bool) -> None:
    reads = Expressions(code, program)
    on = reads.able(of_party)
    for counter, node in program.script.side(of_party).start:
        Actions(reads, reads, of_party).change(counter, reads.whole(node, "toward 0", on, counter.name), on, adds=True)


def judge(code: Code, program: Program, of_party: bool) -> None:
    """Hands back who has moved, with their standing before and after, and whether each staged track has changed."""
    reads, side = Expressions(code, program, is_judged=True), program.script.side(of_party)
    slot, judged = program.slot("stage", of_party), code.load(JUDGED)
    on = code.both(reads.able(of_party), judged)
    levels = [reads.truth(level.when, on) for level in side.levels]
    harm = [_has_run_out(reads, name, floor, judged) for name, floor in program.dies_at.items() if not of_party]
    ends = [reads.truth(when, on) for _, when in side.ends]

    before, after = code.load(slot), ZERO
    for index, holds in enumerate([*levels, *reversed(ends)], 1):
        after = code.higher(after, code.multiply(holds, fixed(program.number(of_party, index))))
    if program.takes_endings(of_party):
        after = code.higher(after, reads.read(program.slot("ending", of_party), not of_party))
    for has_run_out in harm:  # which no ending but a death saves from
        is_spared = code.compare("!=", code.low_bits(after), fixed(3))
        after = code.choose(code.both(has_run_out, is_spared), fixed(program.number(of_party, -1)), after)
    moved = code.both(code.compare("!=", after, before), on)
    stage = code.choose(moved, after, before)
    code.store(slot, code.within(stage, 0, program.number(of_party, -1)), not of_party)
    code.result("moved", moved, before, stage)
    for index, staged in program.staged() if not of_party else ():
        effect = _effect(reads, [level.effects[index] for level in side.levels], stage, on)
        ended = code.compare(">", stage, fixed(program.number(False, len(levels))))
        effect = code.choose(code.either(on, ended), effect, old := code.load(staged))
        code.result(Slot("tracks", staged.key[0]), code.compare("!=", effect, old))  # type: ignore[index]
        code.store(staged, effect, True, "a penalty")


def _has_run_out(reads: Expressions, name: str, floor: int, judged: Value) -> Value:
    """Only harm that this rule has just done counts."""
    code, slot = reads.code, reads.program.slot("harmed", name)
    harmed = reads.read(slot, True)
    code.store(slot, code.both(harmed, code.negated(judged)), True)
    return code.both(harmed, code.compare("<=", reads.name(Var("character", name)).top, fixed(floor)))


def _effect(reads: Expressions, by_level: list[Node], stage: Value, on: Value) -> Value:
    """What the stage adds to one track. An ending adds nothing."""
    code, effect = reads.code, ZERO
    for node in dict.fromkeys(by_level):
        at = ZERO
        for index in (index for index, own in enumerate(by_level, 1) if own == node):
            at = code.either(at, code.compare("==", stage, fixed(reads.program.number(False, index))))
        effect = code.choose(at, reads.whole(node, "toward 0", code.both(at, on)), effect)
    return effect
