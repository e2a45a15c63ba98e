"""What each position and outcome of one machine means, as arrays that a whole crowd can be looked up in."""

from typing import NamedTuple

import numpy as np

from survsim.engine.arrays import Growing, Numbered
from survsim.engine.codes import MILLIONTHS, Codes, in_units, track_code
from survsim.engine.positions import GONE, Position, Trace, blaming
from survsim.engine.steps import Steps
from survsim.rule.base import PartyRule, Rule
from survsim.rule.dice import Amount, Sent
from survsim.rule.stages import FINE, Rung, Stage

NEVER = np.iinfo(np.int32).max
ADDS = ("add first", "add")  # to a store: before it is filled, and after
STORE_ORDER = ("add first", "fill", "add", "provide")


class Layout(NamedTuple):
    """How a machine is joined to the rest of one scenario. Scenarios that agree on it share the table."""

    ruleset: str
    size: int
    party_sources: tuple[str, ...]  # the columns that it senses
    member_sources: tuple[str, ...]
    tracks: tuple[str, ...]  # that it changes and keeps in its positions
    exported: tuple[str, ...]  # the tracks that it changes and another machine reads or changes
    senses_own_tracks: bool
    stores: tuple[str, ...]  # that it changes
    unchanging: tuple[str, ...]  # tracks that it reads and nothing changes
    hidden: frozenset[str]  # what changes in play and is not among its `reads`
    watched: frozenset[str]  # the changes that would wake a machine at once
    logged: bool
    in_columns: tuple[str, ...]  # the tracks that it changes, where it has no table
    minded: tuple[str, ...]  # stores that can run out, which it both senses and changes


class Record(NamedTuple):
    """What the ledger keeps of an outcome."""

    before: Stage
    stages: tuple[tuple[int, Stage], ...]
    counts: tuple[tuple[str, Amount], ...]


class Outcomes:
    """A cell is the next position where nothing else happens, and otherwise the complement of an outcome's number."""

    def __init__(self, rule: Rule, layout: Layout, codes: Codes, steps: Steps | None = None) -> None:
        self.rule, self.layout, self.codes = rule, layout, codes
        with blaming(rule):
            self.steps = steps or Steps(rule, layout.tracks, layout.stores, layout.logged, layout.minded)
        self.stages = Numbered(FINE)
        self.records = Numbered(Record(FINE, (), ()))
        self.sends: Numbered[tuple[Sent, ...]] = Numbered(())
        self.topics = ["death", "rung", *(f"track:{name}" for name in layout.exported)]
        self.topics += [f"store:{name}" for name in layout.stores]

        # By position.
        self.wait, self.stage, self.rung, self.stock = Growing(), Growing(), Growing("int8"), Growing("int64")
        # By outcome.
        self.shift = {name: Growing("int16") for name in layout.exported}  # in each track's code
        self.fall = Growing("int8")  # in rungs
        self.stirs = Growing("int8")  # whether it changes a store that the machine senses
        self.traces: list[Trace] = []
        self.next, self.record, self.sent, self.death = Growing(), Growing(), Growing(), Growing()
        self.touches: list[int] = []  # a bit for each topic
        self.store_changes: dict[tuple[str, str], Growing] = {}  # by what is done, and to which store

        self._outcomes: dict[tuple[int, int, Stage, tuple[int, ...]], int] = {}
        self._no_shifts = (0,) * len(layout.exported)

    def touched(self, bits: int) -> list[str]:
        return [topic for bit, topic in enumerate(self.topics) if bits >> bit & 1] if bits else []

    def _cell(self, before: Position, end: int, trace_id: int) -> int:
        after, shifts = self.steps.positions.values[end], self._no_shifts
        if shifts and end != GONE and before.tracks != after.tracks:
            changes = zip(self.layout.tracks, before.tracks, after.tracks, strict=True)
            shifts = tuple(
                track_code(name, new) - track_code(name, old) for name, old, new in changes if name in self.shift
            )
        if not trace_id and not any(shifts):
            return end
        key = (end, trace_id, before.stage, shifts)
        if key not in self._outcomes:
            self._outcomes[key] = len(self.traces)
            self._describe_outcome(before.stage, end, self.steps.traces[trace_id], shifts)
        return ~self._outcomes[key]

    def _describe_outcome(self, before: Stage, end: int, trace: Trace, shifts: tuple[int, ...]) -> None:
        bits = 0
        for (name, column), shift in zip(self.shift.items(), shifts, strict=True):
            column.append(shift)
            bits |= bool(shift) << self.topics.index(f"track:{name}")
        if not isinstance(self.rule, PartyRule):
            bits |= end == GONE
            bits |= any(stage.rung not in (before.rung, Rung.DEAD) for _, stage in trace.stages) << 1
        amounts: dict[tuple[str, str], Amount] = {}
        for place, (how, store, amount) in enumerate(trace.stores):
            if how == "fill":
                amount = max(amount, amounts.get((how, store), 0))
            elif how == "add" and any(later[:2] == ("fill", store) for later in trace.stores[place:]):
                how = "add first"
            bits |= 1 << self.topics.index(f"store:{store}")
            amounts[how, store] = amounts.get((how, store), 0) + amount if how in ADDS else amount
            if (how, store) not in self.store_changes:
                self.store_changes[how, store] = Growing("int64" if how in ADDS else "float64")
                self.store_changes[how, store].extend([0] * len(self.traces))
        for (how, store), column in self.store_changes.items():
            amount = amounts.get((how, store), 0)
            column.append(in_units(store, amount) if how in ADDS else float(amount))
        self.traces.append(trace)
        self.stirs.append(self.steps.stirs(trace))
        self.next.append(end)
        self.fall.append(self.rung[end] - before.rung)
        self.record.append(
            self.records(Record(before, trace.stages, trace.counts)) if trace.stages or trace.counts else 0
        )
        self.sent.append(self.sends(trace.sent))
        self.death.append(trace.stages[-1][0] if end == GONE else NEVER)
        self.touches.append(bits)

    def _describe_positions(self) -> None:
        for index in range(len(self.wait), len(self.steps.waits)):
            position, wait = self.steps.positions[index], self.steps.waits[index]
            self.wait.append(NEVER if wait is None else min(wait, NEVER))
            self.stage.append(0 if index == GONE else self.stages(position.stage))
            self.rung.append(position.stage.rung)
            if self.steps.wiring.keeps:
                self.stock.append(
                    0 if position.state is None else round(self.steps.rule.stock(position.state) * MILLIONTHS)
                )
