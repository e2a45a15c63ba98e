"""What each position and outcome of one machine means, as arrays that a whole crowd can be looked up in."""

from survsim.engine.core.arrays import Array
from survsim.engine.core.budget import Budget
from survsim.engine.core.codes import Codes, unit
from survsim.engine.core.lookup import Growing, Numbered
from survsim.engine.core.state import DEATH, NEVER, RUNG, Slot
from survsim.engine.play.blame import blaming
from survsim.engine.record.tally import Record
from survsim.engine.tables.positions import GONE, Position, Trace
from survsim.engine.tables.steps import Steps
from survsim.engine.tables.store_changes import StoreChanges
from survsim.engine.tables.wiring import Layout
from survsim.rule.base import PartyRule, Rule
from survsim.rule.dice import Sent
from survsim.rule.stages import FINE, Rung, Stage


class Outcomes:
    """A cell is the next position where nothing else happens, and otherwise the complement of an outcome's number."""

    def __init__(self, rule: Rule, layout: Layout, codes: Codes, budget: Budget) -> None:
        self.rule, self.layout, self.codes = rule, layout, codes
        self.label, self.of_party = rule.label, isinstance(rule, PartyRule)
        with blaming(self.label):
            self.steps = Steps(rule, layout, budget)
        self.stages = Numbered(FINE)
        self.records = Numbered(Record(FINE, ()))
        self.sends: Numbered[tuple[Sent, ...]] = Numbered(())
        self.topics = [DEATH, RUNG, *(Slot("tracks", name) for name in layout.exported)]
        self.topics += [Slot("stores", name) for name in layout.stores]

        # By position.
        self.wait, self.stage, self.rung, self.stock = Growing(), Growing(), Growing("int8"), Growing("int64")
        # By outcome.
        self.shift = {name: Growing("int16") for name in layout.exported}
        self.fall = Growing("int8")  # in rungs
        self.senses_anew = Growing("int8")  # whether it changes a store that the machine senses
        self.traces: list[Trace] = []
        self.next, self.recorded, self.sent, self.death = Growing(), Growing(), Growing(), Growing()
        self.touches: list[int] = []  # a bit for each topic
        self.store_changes = {name: StoreChanges(name) for name in layout.stores}

        self._tracks: dict[str, Growing] = {}
        self._outcomes: dict[tuple[int, int, Stage, tuple[int, ...]], int] = {}
        self._no_shifts = (0,) * len(layout.exported)

    def record(self, number: int) -> Record:
        return self.records[number]

    def kept(self, positions: Array, size: int) -> Array:
        """What each party holds of the store that the rule keeps in its state."""
        held: Array = self.stock.at(positions)
        return held if self.of_party else held.sum(axis=0, keepdims=True) * (size // len(held))

    def track(self, name: str) -> Growing:
        """One of its own tracks, by position."""
        values, place = self._tracks.setdefault(name, Growing()), self.layout.tracks.index(name)
        values.extend(position.tracks[place] for position in self.steps.positions.values[len(values) :])
        return values

    def touched(self, bits: int) -> list[Slot]:
        return [topic for bit, topic in enumerate(self.topics) if bits >> bit & 1] if bits else []

    def _cell(self, before: Position, end: int, trace_id: int) -> int:
        after, shifts = self.steps.positions.values[end], self._no_shifts
        if shifts and end != GONE and before.tracks != after.tracks:
            changes = zip(self.layout.tracks, before.tracks, after.tracks, strict=True)
            shifts = tuple(new - old for name, old, new in changes if name in self.shift)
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
            bits |= bool(shift) << self.topics.index(Slot("tracks", name))
        if not self.of_party:
            bits |= end == GONE
            bits |= any(stage.rung not in (before.rung, Rung.DEAD) for _, stage in trace.stages) << 1
        for name, changes in self.store_changes.items():
            changes.append(own := [change for change in trace.stores if change.name == name])
            bits |= bool(own) << self.topics.index(Slot("stores", name))
        self.traces.append(trace)
        self.senses_anew.append(self.steps.changes_what_it_senses(trace))
        self.next.append(end)
        self.fall.append(self.rung[end] - before.rung)
        self.recorded.append(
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
                    0
                    if position.state is None
                    else round(self.steps.rule.stock(position.state) * unit(self.steps.wiring.keeps))
                )
