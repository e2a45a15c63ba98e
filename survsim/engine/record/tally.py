"""What a walk leaves behind: counts of what changed and when, whose size does not depend on the number of parties."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np

from survsim.engine.core.arrays import Array, rare, uniform
from survsim.engine.core.codes import unit
from survsim.engine.core.crowd import Crowd
from survsim.engine.core.setting import Setting
from survsim.rule.dice import Amount
from survsim.rule.stages import FINE, Rung, Stage

Tally = Counter[tuple[Any, ...]]
"""Changes, summed over parties. Each key is a series, then what it is of, then the time in seconds:

rung, group, rung             characters who enter, less those who leave
stage, rule, name, rung       the same, for each rule's stages but "fine"
party stage, rule, name, rung parties, likewise
death, cause                  characters
order, k                      parties whose k-th death it is
count, name, amount           how often that amount was counted (always at time 0)
left | used, store            units of the store, as `codes.unit` gives them
empty | dry, store            parties whose store is empty, or has ever been
arrival | home                parties that arrive, or that have turned back and get home
arrived                       the living characters of both
ending, name, is a party's    characters or parties who are at it in the end (at time 0)
score, measure, value         parties that come to it, in parts of `followed.GRAIN` (at time 0)
"""
MAX_PENDING, MAX_UNSORTED = 2000, 100_000


class Record(NamedTuple):
    """What is kept of one member's act, or of a run of acts."""

    before: Stage
    stages: tuple[tuple[int, Stage], ...]  # each change, with its offset in seconds
    counts: tuple[tuple[str, Amount], ...] = ()


class Records(Protocol):
    """One rule's records, by number. Number 0 is of nothing."""

    @property
    def label(self) -> str: ...
    @property
    def of_party(self) -> bool: ...
    def record(self, number: int) -> Record: ...


class Moves:
    """The members whose stage has changed or who have counted something, each with the number of a record."""

    def __init__(self, crowd: Crowd, source: Records, flat: Array, records: Array) -> None:
        self.crowd, self.source, self.flat, self.records = crowd, source, flat, records

    def keys(self, others: Array | None) -> Array:
        """`others` is the worst rung that any other rule gives each of them."""
        keys: Array = self.records << 2
        return keys if others is None else keys + others

    def runs(self, firsts: Array) -> list[tuple[int, slice]]:
        """Each entry of the party, and where its members are among these. `firsts` are each entry's first member."""
        if len(firsts) == 2:
            return [(0, slice(None))]
        bounds = self.flat.searchsorted(firsts * self.crowd.width).tolist()
        return [(group, slice(*run)) for group, run in enumerate(pairwise(bounds)) if run[0] < run[1]]

    def counted(self, others: Array | None, firsts: Array) -> Iterator[tuple[int, int, int]]:
        """Each key and group, with how many parties' worth of members have it."""
        keys = self.keys(others)
        for group, run in self.runs(firsts):
            counts = self.crowd.count(keys[run], self.flat[run])
            seen = counts.nonzero()[0]
            yield from ((key, group, number) for key, number in zip(seen.tolist(), counts[seen].tolist(), strict=True))

    def counts(self) -> Iterator[tuple[str, Amount, int]]:
        """What was counted, and how often."""
        return iter(())


class Recorder:
    """Sampled counts are whole numbers, so they add up the same in any order."""

    times_deaths = True

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self._tally: Tally = Counter()
        self._pending: dict[tuple[Records, int], Counter[tuple[int, int]]] = defaultdict(Counter)
        self._unsorted: dict[tuple[Records, int], list[Array]] = defaultdict(list)  # of parties that are out of step
        self._waiting = 0
        self._noted: dict[str, tuple[Array, Any, Any]] = {}  # by store: its last column, its sum and how many are empty

    def open(self, crowd: Crowd) -> None:
        self.crowd = crowd
        for name, amounts in crowd.state.stores.items():
            crowd.state.marks["dry", name] = uniform(0, bool)
            self.add("empty", name, of=uniform(1, bool))
            self.stock(name, uniform(0, amounts.dtype), amounts)

    def close(self) -> None:
        for order, time, parties in self.crowd.deaths():
            self._tally["order", order, time] += parties  # type: ignore[assignment]

    def tally(self) -> Tally:
        self._sort()
        self._decode()
        return self._tally

    def add(self, *key: Any, of: Array, times: int = 1) -> None:
        """Add a party column of whole numbers, each at its party's time."""
        now = self.crowd.state.now
        if now.size == 1:
            self._tally[*key, now.item()] += self.crowd.total(of) * times  # type: ignore[assignment]
            return
        amounts = np.broadcast_to(of, now.shape)[0]
        parties = rare(amounts != 0)
        moments, which = np.unique(now.take(parties), return_inverse=True)
        # In two halves, whose sums a float holds exactly.
        halves = [np.bincount(which, half).tolist() for half in np.divmod(amounts[parties].astype(np.int64), 2**30)]
        for time, high, low in zip(moments.tolist(), *halves, strict=True):
            self._tally[*key, time] += (int(high) * 2**30 + int(low)) * times

    def count(self, name: str, amounts: Array) -> None:
        """Note what each party has counted."""
        self._tally["count", name, 1, 0] += self.crowd.total(amounts)  # type: ignore[assignment]

    def moved(self, moves: Moves, others: Array | None) -> None:
        now = self.crowd.state.now
        if now.size == 1:
            pending = self._pending[moves.source, now.item()]
            for key, group, number in moves.counted(others, self.setting.firsts):
                pending[key, group] += number
        else:
            keys = self.crowd.gathered(now, moves.flat).astype(np.int64) << 32
            keys += moves.keys(others)
            for group, run in moves.runs(self.setting.firsts):
                self._unsorted[moves.source, group].append(keys[run])
            self._waiting += len(keys)
        if self._waiting > MAX_UNSORTED:
            self._sort()
        if len(self._pending) > MAX_PENDING:
            self._decode()

    def left_stages(self, label: str, stages: list[Stage], numbers: Array, flat: Array, times: Array) -> None:
        """Note that death by another rule took these characters out of this one's stages."""
        if not numbers.any():
            return
        distinct = np.unique(times)
        keys = numbers.astype(np.intp) * len(distinct) + distinct.searchsorted(times)
        counts = self.crowd.count(np.broadcast_to(keys, flat.shape), flat)
        for key in counts.nonzero()[0].tolist():
            if (stage := stages[key // len(distinct)]) != FINE:
                self._tally["stage", label, *stage, int(distinct[key % len(distinct)])] -= counts[key].item()

    def stock(self, name: str, before: Array, after: Array, issued: bool = False) -> None:
        """Note a change in a store."""
        crowd, marks, empty = self.crowd, self.crowd.state.marks, after == 0
        scale = unit(name) // self.setting.unit(name)
        any_empty = bool(empty.any())
        if crowd.state.now.size > 1:
            self.add("left", name, of=after - before, times=scale)
            self.add("empty", name, of=empty.view(np.int8) - (before == 0).view(np.int8))
        else:
            time, last = crowd.state.now.item(), self._noted.get(name)
            if last is None or last[0] is not before or before.size == 1:
                last = before, crowd.total(before), crowd.total(before == 0)
            self._noted[name] = after, crowd.total(after), any_empty and crowd.total(empty)
            _, left, empties = self._noted[name]
            self._tally["left", name, time] += (left - last[1]) * scale
            self._tally["empty", name, time] += empties - last[2]
            if issued:
                self._tally["used", name, time] += (last[1] - left) * scale
        if any_empty:
            self.add("dry", name, of=empty > marks["dry", name])
            marks["dry", name] = np.maximum(marks["dry", name].view(np.int8), empty.view(np.int8)).view(bool)

    def arrived(self, living: Array) -> None:
        """`living` is 0 but for the parties that arrive."""
        turned = self.crowd.state.turned
        self.add("arrival", of=(living > 0) > turned)
        self.add("home", of=(living > 0) * turned)
        self.add("arrived", of=living)

    def finish(self, parties: Array, endings: Mapping[tuple[str, bool], Array]) -> None:
        """Nothing more will befall these parties. Each is told of once."""
        for (name, of_party), ended in endings.items():
            at_it = ended if of_party else self.crowd.headcount(ended)
            self._tally["ending", name, of_party, 0] += self.crowd.total(at_it * parties)  # type: ignore[assignment]

    def began_point(self, time: int) -> None:
        """A dawn, or another time that all parties share."""

    def issued(self, time: int) -> None:
        """The day's rations are out, and no rule has yet seen them."""

    def _sort(self) -> None:
        for (source, group), parts in self._unsorted.items():
            keys, counts = np.unique(np.concatenate(parts), return_counts=True)
            for key, number in zip(keys.tolist(), counts.tolist(), strict=True):
                self._pending[source, key >> 32][key & 0xFFFF_FFFF, group] += number
        self._unsorted.clear()
        self._waiting = 0

    def _decode(self) -> None:
        tally = self._tally
        for (source, start), counts in self._pending.items():
            series = "party stage" if source.of_party else "stage"
            for (key, group), number in counts.items():
                before, stages, counted = source.record(key // 4)
                for name, amount in counted:
                    tally["count", name, amount, 0] += number
                for offset, after in stages:
                    time = start + offset
                    for stage, sign in ((before, -1), (after, 1)):
                        if not source.of_party:
                            tally["rung", group, max(int(stage.rung), key % 4), time] += sign * number
                        if stage.rung == Rung.DEAD:
                            tally["death", stage.name, time] += number
                        elif stage != FINE:
                            tally[series, source.label, *stage, time] += sign * number
                    before = after
        self._pending.clear()


class Brief(Recorder):
    """Only deaths, arrivals, counts and who is down at the end: all that one row of a sweep needs."""

    @cached_property
    def times_deaths(self) -> bool:  # type: ignore[override]
        return self.setting.journey.can_arrive  # where the last death may be the journey's end

    def open(self, crowd: Crowd) -> None:
        self.crowd = crowd

    def close(self) -> None:
        crowd = self.crowd
        crowd.state.now = uniform(0)
        if self.times_deaths:
            super().close()
        else:
            living = crowd.headcount(crowd.alive())
            for order in range(1, crowd.size + 1):
                self.add("order", order, of=living <= crowd.size - order)
        self.add("rung", 0, Rung.DOWN.value, of=crowd.headcount(crowd.state.rung == Rung.DOWN.value))

    def moved(self, moves: Moves, others: Array | None) -> None:
        for name, amount, number in moves.counts():
            self._tally["count", name, amount, 0] += number

    def left_stages(self, label: str, stages: list[Stage], numbers: Array, flat: Array, times: Array) -> None:
        pass

    def stock(self, name: str, before: Array, after: Array, issued: bool = False) -> None:
        pass
