"""Works out a machine's gauges and updates on the columns that hold its loose values."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from survsim.engine.arrays import Array
from survsim.engine.codes import signed, track_code, track_value
from survsim.engine.crowd import Crowd
from survsim.engine.facts import attribute
from survsim.engine.plan import Plan
from survsim.engine.positions import blaming
from survsim.engine.steps import MAX_TRACK, check_track
from survsim.engine.turns import Turn
from survsim.engine.wiring import Joined
from survsim.rule.base import PartyRule
from survsim.rule.loose import MAX_LOOSE, Updates
from survsim.rule.views import SCORES


def gauges(plan: Plan, crowd: Crowd, machine: Joined) -> list[Array]:
    """The ids of each gauge's values. True is 1, and so is the number 1."""
    if not (loose := machine.wiring.loose):
        return []
    names = {name for gauge in loose.gauges for name in gauge.names}
    columns = {name: track_value(name, crowd.columns[machine.loose_column(name)]) for name in names & {*loose.names}}
    columns |= {name: _beside(plan, crowd, machine, name) for name in names - {*loose.names}}
    values = [gauge.of(columns) for gauge in loose.gauges]
    return [value.view(np.uint8) if value.dtype == bool else signed(-value) for value in values]


def work_out(plan: Plan, machine: Joined, turn: Turn, drawn: Iterable[int]) -> None:
    """Make the updates that the outcomes `drawn` call for."""
    assert machine.wiring.loose
    crowd, loose, traces = turn.crowd, machine.wiring.loose.names, turn.table.traces
    outcomes: dict[Updates, list[int]] = defaultdict(list)
    for outcome in drawn:
        outcomes[traces[outcome].updates].append(outcome)
    kinds = np.zeros(len(traces), np.int32)
    for kind, alike in enumerate(outcomes.values()):
        kinds[alike] = kind
    kinds = kinds.take(turn.outcomes)
    for kind, updates in enumerate(outcomes):
        flat = turn.flat.take((kinds == kind).nonzero()[0])
        columns = {
            name: track_value(name, crowd.at(machine.loose_column(name), flat))
            if name in loose
            else crowd.gathered(_beside(plan, crowd, machine, name), flat)
            for name in {name for _, formula in updates for name in formula.names}
        }
        for name, formula in updates:
            columns[name] = formula.of(columns)
            with blaming(machine.rule):
                farthest = max(int(columns[name].max()), int(columns[name].min()), key=abs)
                check_track(name, farthest, MAX_TRACK if name in machine.wiring.changes else MAX_LOOSE)
        for name in dict(updates):
            crowd.own(machine.loose_column(name), turn.height)[flat] = track_code(name, columns[name])


def _beside(plan: Plan, crowd: Crowd, machine: Joined, name: str) -> Array:
    """A value that a formula uses and the machine does not change."""
    is_starting = name.startswith("starting_") and name.removeprefix("starting_") in ("hp", *SCORES)
    values = attribute(plan, crowd, name.replace("starting_", "sheet.") if is_starting else name)
    return values[:1] if isinstance(machine.rule, PartyRule) else values
