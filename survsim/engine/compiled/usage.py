"""Compiles the use of a usage die, and a step of one."""

from functools import partial

from survsim.engine.compiled.code import Value
from survsim.engine.compiled.lines import Line
from survsim.engine.compiled.reading import Reading
from survsim.engine.core.arrays import Array
from survsim.engine.core.lookup import Lookup
from survsim.engine.core.odds import Odds
from survsim.notation.usage_store import UsageStore
from survsim.rule.dice import Rolled


def after(reads: Reading, usage: UsageStore, held: Value, way: int, on: Value, name: str) -> Value:
    """What it holds after a use (0), or a step down (1) or up (-1), for those who are `on`."""
    code, known = reads.code, reads.program.draws
    if (usage, way) not in known:
        known[usage, way] = Lookup(partial(usage.stepped, way=way)) if way else Odds(usage.after_use, True)
    if way:
        found = code.computed(_looked_up, 0, usage.most, code.constant(known[usage, way]), code.column(held))
    else:
        found = code.thrown("roll", usage.most, known[usage, way], on, held)

    def words(before: int, now: int) -> Rolled:
        went = "holds at" if now == before else "is down to" if now < before else "is up to"
        return Rolled(f"{name.replace('_', ' ')}: {f'{went} {usage.shown(now)}' if now else 'none left'}", None)

    if reads.program.setting.logged:
        code.result(
            Line("log", words, is_roll=not way),
            code.both(on, code.either(*map(code.nonzero, (held, found)))),
            held,
            found,
        )
    return found


def _looked_up(lookup: Lookup, column: Array) -> Array:
    return lookup(column)
