"""Compiles the use of a usage die, and a step of one."""

from functools import partial

from survsim.engine.compiled.code import Value
from survsim.engine.compiled.lines import Line
from survsim.engine.compiled.reading import Reading
from survsim.engine.core.arrays import Array
from survsim.engine.core.lookup import Lookup
from survsim.engine.core.odds import RollOdds
from survsim.notation.names import spaced
from survsim.notation.usage_store import UsageStore
from survsim.rule.dice import Rolled


def after(reads: Reading, usage: UsageStore, held: Value, way: int, on: Value, name: str) -> Value:
    """What it holds after a use (0), or a step down (1) or up (-1), for those who are `on`."""
    code, known = reads.code, reads.program.draws
    if (usage, way) not in known:
        known[usage, way] = Lookup(partial(usage.stepped, way=way)) if way else RollOdds(usage.after_use, True)
    if way:
        found = code.computed(_looked_up, 0, usage.most, code.constant(known[usage, way]), code.column(held))
    else:
        found = code.thrown("roll", usage.most, known[usage, way], on, held)

    def words(before: int, now: int) -> Rolled:
        store, is_idle = spaced(name), now == before and not way
        went = "still" if now == before else "down to" if now < before else "up to"
        left = f"{went} {usage.shown(now)}" if now else "none left" if before else "none left to lose"
        return Rolled(f"{store}{'' if way else ' roll'}: {left}", None, is_usage=True, is_idle=is_idle)

    if reads.program.setting.logged:
        told = on if way else code.both(on, code.nonzero(held))
        code.result(Line("log", words, is_roll=not way), told, held, found)
    return found


def _looked_up(lookup: Lookup, column: Array) -> Array:
    return lookup(column)
