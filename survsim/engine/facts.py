"""The columns that machines sense, worked out from the crowd as it stands."""

from fractions import Fraction
from functools import partial
from operator import attrgetter

import numpy as np

from survsim.engine.arrays import Array, Lookup, narrowed, uniform
from survsim.engine.codes import Codes, signed, track_value, unit
from survsim.engine.crowd import Crowd
from survsim.engine.plan import Plan
from survsim.engine.table import Table
from survsim.errors import InputError, RuleError
from survsim.rule.stages import Rung
from survsim.rule.views import Who, behind


def fact(plan: Plan, crowd: Crowd, source: str) -> Array:
    if source in crowd.columns:
        return crowd.columns[source]
    kind, _, name = source.partition(":")
    if kind == "left":
        if name not in plan.finite:
            return uniform(0)
        amounts: Lookup = plan.shared.kept(source, None, lambda: Lookup(partial(_amount, plan.codes, name)))
        return amounts(crowd.columns[f"store:{name}"])
    if kind == "poll":
        how, polled = name.split(maxsplit=1)
        return narrowed(_poll(crowd, how, attribute(plan, crowd, polled)))
    number = crowd.headcount(standing(crowd) if kind == "standing" else crowd.alive())
    return narrowed(number == 1 if kind == "alone" else number == 0 if kind == "wiped" else number)


def _poll(crowd: Crowd, how: str, values: Array) -> Array:
    """The answer's id, which is 0 where nobody is there to ask."""
    wide = np.int32 if values.dtype.itemsize < 4 else np.int64
    if how == "total":
        counted = values * crowd.alive()
        total: Array = counted.sum(axis=0, keepdims=True, dtype=wide) * (crowd.size // len(counted))
        return signed(total) + 1
    sign, lift = wide(1 if how == "best" else -1), np.iinfo(wide).max // 2  # so that 0 can stand for nobody
    highest = ((values * sign + lift) * standing(crowd)).max(axis=0, keepdims=True)
    code: Array = (signed(sign * (highest - lift)) + 1) * (highest > 0)
    return code


def standing(crowd: Crowd) -> Array:
    able: Array = crowd.columns["rung"] < Rung.DOWN.value
    return able


def attribute(plan: Plan, crowd: Crowd, name: str) -> Array:
    """Each character's value of a track, score or sheet field."""
    track = f"track:{behind(name)}"
    if track in crowd.columns and name == behind(name):
        return track_value(name, crowd.columns[track])
    for table in () if track in crowd.columns else plan.tables:
        if name in table.layout.tracks:  # no other machine senses it, so it is only in this one's positions
            own: Lookup = plan.shared.kept((name, table), None, partial(Lookup, partial(_own_track, table, name)))
            return own(crowd.columns[f"at:{table.rule.label}"])
    sources = ("sheet", track) if track in crowd.columns else ("sheet",)
    values: Lookup = plan.shared.kept((name, sources), None, lambda: Lookup(partial(_value, plan.codes, name, sources)))
    return values(*(crowd.columns[source] for source in sources))


def _own_track(table: Table, name: str, position: int) -> int:
    return table.steps.positions[position].tracks[table.layout.tracks.index(name)]


def _amount(codes: Codes, store: str, units: int) -> int:
    return codes.amounts(Fraction(units, unit(store)))


def _value(codes: Codes, name: str, sources: tuple[str, ...], *ids: int) -> int:
    who, _ = codes.of_character(zip(sources, ids, strict=True), "")
    try:
        value = attrgetter(name)(Who(who))
    except InputError:  # a track that no rule in play changes
        return 0
    if not isinstance(value, int):
        raise RuleError(f'a rule asks for the party\'s "{name}", which is not a whole number')
    return int(value)
