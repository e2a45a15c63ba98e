"""Works out a machine's gauges and updates on the columns that hold its loose values."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from survsim.engine.arrays import Array
from survsim.engine.codes import signed, track_code, track_value
from survsim.engine.crowd import Crowd
from survsim.engine.facts import attribute
from survsim.engine.plan import Plan
from survsim.engine.positions import blaming
from survsim.engine.steps import MAX_TRACK, check_track
from survsim.engine.table import Few
from survsim.engine.turns import Turn
from survsim.engine.wiring import Joined
from survsim.rule.base import PartyRule
from survsim.rule.loose import MAX_LOOSE, Formula


def gauges(plan: Plan, crowd: Crowd, machine: Joined, few: Few | None) -> list[Array]:
    """The ids of each gauge's values. True is 1, and so is the number 1."""
    if not (loose := machine.wiring.loose):
        return []
    columns = _columns(plan, crowd, machine, loose.gauges, partial(crowd.of, few=few))
    values = [gauge.of(columns) for gauge in loose.gauges]
    return [value.view(np.uint8) if value.dtype == bool else signed(-value) for value in values]


def work_out(plan: Plan, machine: Joined, turn: Turn, drawn: Iterable[int]) -> None:
    """Make the updates that the outcomes `drawn` call for."""
    crowd, traces = turn.crowd, turn.table.traces
    alike: dict[tuple[tuple[str, Formula], ...], list[int]] = defaultdict(list)
    for outcome in drawn:
        alike[tuple(update[:2] for update in traces[outcome].updates)].append(outcome)
    for changes, outcomes in alike.items():
        if not changes:
            continue
        flat, which = _drawn_by(turn, outcomes, everyone=len(alike) == 1)
        columns = _columns(
            plan, crowd, machine, [formula for _, formula in changes], partial(crowd.gathered, flat=flat)
        )
        for step, (name, formula) in enumerate(changes):
            for place, numbers in enumerate(
                np.array([traces[one].updates[step].numbers for one in outcomes], np.int32).T
            ):
                columns[f"#{place}"] = numbers[:1] if (numbers == numbers[0]).all() else numbers.take(which)
            columns[name] = formula.of(columns)
            with blaming(machine.rule):
                farthest = max(int(columns[name].max()), int(columns[name].min()), key=abs)
                check_track(name, farthest, MAX_TRACK if name in machine.wiring.changes else MAX_LOOSE)
        for name in dict(changes):
            crowd.own(machine.loose_column(name), turn.height)[flat] = track_code(name, columns[name])


def _drawn_by(turn: Turn, outcomes: list[int], everyone: bool) -> tuple[Array, Array]:
    """Who drew one of these outcomes, and its place among them."""
    places = np.full(len(turn.table.traces), -1)
    places[outcomes] = range(len(outcomes))
    which = places.take(turn.outcomes)
    if everyone:
        return turn.flat, which
    some = (which >= 0).nonzero()[0]
    return turn.flat.take(some), which.take(some)


def _columns(
    plan: Plan, crowd: Crowd, machine: Joined, formulas: Iterable[Formula], part: Callable[[Array], Array]
) -> dict[str, Array]:
    """That `part` of each value that the formulas use."""
    columns = {}
    for name in {name for formula in formulas for name in formula.names}:
        if machine.wiring.loose and name in machine.wiring.loose.names:
            columns[name] = track_value(name, part(crowd.columns[machine.loose_column(name)]))
        else:
            values = attribute(plan, crowd, name)
            columns[name] = part(values[:1] if isinstance(machine.rule, PartyRule) else values)
    return columns
