"""What a walk leaves behind: counts of what changed and when, whose size does not depend on the number of parties."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from survsim.engine.arrays import Array
from survsim.engine.codes import MILLIONTHS
from survsim.engine.crowd import Crowd
from survsim.engine.plan import Plan
from survsim.engine.table import Table
from survsim.engine.turns import Turn
from survsim.rule.base import PartyRule
from survsim.rule.stages import FINE, Rung

Tally = Counter[tuple[Any, ...]]
"""Changes, summed over parties. Each key is a series, then what it is of, then the time in seconds:

rung, group, rung             characters who enter, less those who leave
stage, machine, name, rung    the same, for each rule's stages but "fine"
party stage, machine, name    parties, likewise
death, cause                  characters
order, k                      parties whose k-th death it is
count, name, amount           how often that amount was counted (always at time 0)
left | used, store            millionths of a pint, pound or piece
empty | dry, store            parties whose store is empty, or has ever been
arrival | arrived             parties, and their living characters
"""
MAX_PENDING = 2000


class Ledger:
    """Sampled counts are whole numbers, so they add up the same in any order."""

    times_deaths = True

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._tally: Tally = Counter()
        self._pending: dict[tuple[Table, int], dict[int, int]] = defaultdict(lambda: defaultdict(int))
        self._levels: Tally = Counter()

    def open(self, crowd: Crowd) -> None:
        self.crowd = crowd
        self._levels.clear()

    def close(self) -> None:
        for order, time, parties in self.crowd.deaths():
            self._tally["order", order, time] += parties  # type: ignore[assignment]

    def tally(self) -> Tally:
        self._decode()
        return self._tally

    def add(self, *key: Any, of: Array) -> None:
        self._tally[key] += self.crowd.total(of)  # type: ignore[assignment]

    def count(self, name: str, amounts: Array, flat: Array) -> None:
        """Note what these members have counted, where no outcome holds it."""
        if amounts.any():
            by_party = np.zeros((1, self.crowd.width), np.int64)
            np.add.at(by_party[0], self.crowd.parties(flat), amounts.astype(np.int64))
            self.add("count", name, 1, 0, of=by_party)

    def logs(self, flat: Array) -> Any:
        """For which of these members the rolls must be kept."""
        return False

    def note(self, turn: Turn, time: int, counts: dict[int, int], others: Array | None) -> None:
        """`counts` are of each outcome; `others` is the worst rung that any other machine gives who drew one."""
        table, groups = turn.table, len(self.plan.journey.groups)
        if len(table.records) == 1:
            return
        pending = self._pending[table, time]
        if others is None and (groups == 1 or not any(table.traces[outcome].stages for outcome in counts)):
            for outcome, number in counts.items():
                pending[table.record[outcome] * 4 * groups] += number
        else:
            for record, rung, group, number in turn.records(others, self.plan.groups):
                pending[(record * 4 + rung) * groups + group] += number
        if len(self._pending) > MAX_PENDING:
            self._decode()

    def left_stages(self, table: Table, flat: Array, positions: Array, times: Array) -> None:
        """Note that death by another rule took these characters out of this one's stages."""
        stages = table.stage.at(positions)
        if not stages.any():
            return
        distinct = np.unique(times)
        counts = self.crowd.count(stages * len(distinct) + distinct.searchsorted(times), flat)
        for key in counts.nonzero()[0].tolist():
            if stage := key // len(distinct):
                time = int(distinct[key % len(distinct)])
                self._tally["stage", table.rule.label, *table.stages[stage], time] -= counts[key].item()

    def stock(self, name: str, time: int, amounts: Array, unit: int, issued: bool = False) -> None:
        """Note what is left in a store."""
        crowd = self.crowd
        total = crowd.total(amounts) * MILLIONTHS
        now = {"left": (total + unit // 2) // unit if isinstance(total, int) else total / unit, "empty": 0}
        if (empty := amounts == 0).any():
            dry = crowd.columns[f"dry:{name}"] = crowd.columns.get(f"dry:{name}", False) | empty
            now |= {"empty": crowd.total(empty), "dry": crowd.total(dry)}
        if issued:
            self._tally["used", name, time] += self._levels["left", name] - now["left"]  # type: ignore[assignment]
        for series, value in now.items():
            self._tally[series, name, time] += value - self._levels[series, name]  # type: ignore[assignment]
            self._levels[series, name] = value  # type: ignore[assignment]

    def saw(self, what: str, time: int, detail: Any, mask: Array) -> None:
        """For a ledger that keeps a diary."""

    def _decode(self) -> None:
        tally, groups = self._tally, len(self.plan.journey.groups)
        for (table, start), counts in self._pending.items():
            label, of_party = table.rule.label, isinstance(table.rule, PartyRule)
            for key, number in counts.items():
                before, stages, counted = table.records[key // groups // 4]
                others, group = key // groups % 4, key % groups
                for name, amount in counted:
                    tally["count", name, amount, 0] += number
                for offset, after in stages:
                    time = start + offset
                    for stage, sign in ((before, -1), (after, 1)):
                        if not of_party:
                            tally["rung", group, max(int(stage.rung), others), time] += sign * number
                        if stage.rung == Rung.DEAD:
                            tally["death", stage.name, time] += number
                        elif stage != FINE:
                            tally["party stage" if of_party else "stage", label, *stage, time] += sign * number
                    before = after
        self._pending.clear()


class Brief(Ledger):
    """Only deaths, arrivals, counts and who is down at the end: all that one row of a sweep needs."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.times_deaths = plan.by_distance  # where the last death may be the journey's end

    def close(self) -> None:
        if self.times_deaths:
            super().close()
        else:
            living = self.crowd.headcount(self.crowd.alive())
            for order in range(1, self.plan.size + 1):
                self.add("order", order, 0, of=living <= self.plan.size - order)
        down = self.crowd.headcount(self.crowd.columns["rung"] == Rung.DOWN.value)
        self.add("rung", 0, Rung.DOWN.value, 0, of=down)

    def note(self, turn: Turn, time: int, counts: dict[int, int], others: Array | None) -> None:
        for outcome, number in counts.items():
            for name, amount in turn.table.traces[outcome].counts:
                self._tally["count", name, amount, 0] += number

    def left_stages(self, table: Table, flat: Array, positions: Array, times: Array) -> None:
        pass

    def stock(self, name: str, time: int, amounts: Array, unit: int, issued: bool = False) -> None:
        pass
