"""The columns that machines sense, worked out from the crowd as it stands."""

from fractions import Fraction
from functools import partial

import numpy as np

from survsim.engine.core import polls
from survsim.engine.core.arrays import Array, narrowed, uniform
from survsim.engine.core.codes import Codes, signed
from survsim.engine.core.lookup import Lookup
from survsim.engine.core.state import Slot
from survsim.engine.play.rules import Rules
from survsim.engine.tables.cache import Tables
from survsim.engine.tables.views import is_signed
from survsim.engine.tables.wiring import Layout, Source
from survsim.errors import RuleError
from survsim.rule.views import SCORES, behind
from survsim.rule.written.names import ILLS


def sensed(rules: Rules, tables: Tables, source: Source, layout: Layout) -> Array:
    """As ids, which are from 0 up."""
    crowd, state, (kind, name) = rules.crowd, rules.state, source
    if kind in ("scene", "sheet", "rung", "today"):
        return state[Slot(kind)]
    if kind == "portion":
        return state.portions[name]
    if kind in ("track", "staged"):
        values = state.tracks[name] if kind == "track" else state.added_by_stages(name)
        return (
            signed(values.astype(np.int64 if values.itemsize > 2 else np.int32))
            if is_signed(source, layout)
            else values
        )
    if kind == "left":
        if not (store := rules.setting.stores.get(name)):
            return uniform(0)
        amounts: Lookup = tables.kept(
            (source, store.unit), None, lambda: Lookup(partial(_amount, tables.codes, store.unit))
        )
        return amounts(state.stores[name])
    if kind == "poll":
        return narrowed(_poll(rules, *name.split(maxsplit=1)))
    number = crowd.headcount(crowd.standing() if kind == "standing" else crowd.alive())
    return narrowed(number == 1 if kind == "alone" else number == 0 if kind == "wiped" else number)


def _poll(rules: Rules, how: str, name: str) -> Array:
    """The answer's id, which is 0 where nobody is there to ask."""
    crowd, values = rules.crowd, attribute(rules, name)
    is_of_all = how == "total" or (name in ("hp", *ILLS, *rules.setting.links.changers) and name not in SCORES)
    counted = (crowd.alive() if is_of_all else crowd.standing()).view(np.int8)
    wide = np.int32 if values.itemsize < 4 else np.int64
    if how == "total":
        return signed(polls.total(values, counted, crowd.size, wide)) + 1
    found = polls.extreme(values, counted, highest=(how == "best") != (name in ILLS)).astype(wide)
    code: Array = (signed(found) + 1) * polls.anyone(counted)
    return code


def attribute(rules: Rules, name: str) -> Array:
    """Each character's value of a track, score, bonus or sheet field."""
    state, rests_on = rules.state, behind(name)
    values = state.tracks.get(rests_on)
    for player in rules.players if values is None else ():
        values = player.own_track(rests_on) if values is None else values
    if values is None:
        on_sheets = [sheet.get(rests_on, 0) for sheet in rules.setting.links.sheets]
        if not all(isinstance(value, int) for value in on_sheets):
            raise RuleError(f'a rule asks for the party\'s "{name}", which is not a whole number')
        values = rules.setting.by_member(list(map(int, on_sheets)))
    if name in rules.setting.links.staged:
        values = values + state.added_by_stages(name)
    return values if name == rests_on else (values - 10) // 2


def _amount(codes: Codes, unit: int, units: int) -> int:
    return codes.amounts(Fraction(units, unit))
