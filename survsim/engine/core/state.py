"""All that there is to know of some parties. Nothing else remembers anything from one day to the next."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from survsim.engine.core.arrays import Array, uniform

NEVER = np.iinfo(np.int32).max  # the time of a clock that is stopped

Columns = dict[Any, Array]


class Slot(NamedTuple):
    """Names a column of the state. It also names a change to that column, for those who wait on one."""

    field: str
    key: Hashable = None


NOW, RUNG, SCENE, TODAY, OWED, JUDGED = map(Slot, ("now", "rung", "scene", "today", "owed", "judged"))
TURNED = Slot("turned")
_slot = lru_cache(maxsize=1024, typed=True)(Slot)  # quicker than making one
DEATH = Slot("death")  # a change of rung that is kept apart from the others


def gauge(name: Hashable, is_judged: bool = False) -> Slot:
    return TURNED if name == "turned_back" else Slot("gauges", (name, is_judged))


def _all(value: int, dtype: type = np.int32) -> Any:
    return field(default_factory=lambda: uniform(value, dtype))


@dataclass
class State:
    """Columns are shaped (members, parties). Either side is 1 where all are alike, as for a party's own columns."""

    # Of each character.
    sheet: Array = _all(0)
    rung: Array = _all(0, np.int8)
    portions: Columns = field(default_factory=dict)  # by store: today's issue

    # Of the party.
    now: Array = _all(0)  # in seconds; between dawns, each party is on its own time
    today: Array = _all(1)
    weather: Array = _all(0)
    leg: Array = _all(0)
    scene: Array = _all(0)  # the conditions that the leg and the weather come to
    orders: Array = _all(0)  # what today's tactics have set of those conditions
    changes: Array = _all(0)  # and what rules have changed
    changes_due: Array = _all(0)  # the same, for the day that is about to begin
    gauges: Columns = field(default_factory=dict)  # by name, and whether it is as conditions are judged by it
    stores: Columns = field(default_factory=dict)
    provided: Columns = field(default_factory=dict)  # by store: whether the next need is met without it

    # Of a journey over a distance. `travel.py` gives their units.
    goal: Array = _all(0, np.int64)
    speed: Array = _all(0, np.int8)
    owed: Array = _all(0, np.int64)
    had_dawn: Array = _all(0, bool)  # on this leg
    nearest: Array = _all(0, np.int64)  # the least of this leg that has been left, since lost time is no lost ground
    turned: Array = _all(0, np.int8)  # back

    # Of the rules.
    tracks: Columns = field(default_factory=dict)  # by name
    staged: Columns = field(default_factory=dict)  # by track and rule file: what its stage adds to the track
    counters: Columns = field(default_factory=dict)  # a rule file's own values
    clocks: Columns = field(default_factory=dict)  # when each part of a rule file next acts
    positions: Columns = field(default_factory=dict)  # by rule in Python
    seen: Columns = field(default_factory=dict)  # the time at which those positions hold

    # Of the record, and of what is under way.
    marks: Columns = field(default_factory=dict)
    judged: Array = _all(1, np.int8)  # 0 for a party whose act is broken off, while others' receivers act
    locals: Columns = field(default_factory=dict)  # of the act in progress
    outer: Columns = field(default_factory=dict)  # of the acts that it has broken into
    depth: int = 0

    def __getitem__(self, slot: Slot) -> Array:
        held: Array = getattr(self, slot[0])
        return held if slot[1] is None else held[slot[1]]  # type: ignore[call-overload]

    def __setitem__(self, slot: Slot, column: Array) -> None:
        if slot[1] is None:
            setattr(self, slot[0], column)
        else:
            getattr(self, slot[0])[slot[1]] = column

    def columns(self) -> dict[Slot, Array]:
        found = {}
        for name, held in vars(self).items():
            if type(held) is np.ndarray:
                found[_slot(name)] = held
            elif type(held) is dict:
                for key, column in held.items():
                    found[_slot(name, key)] = column
        return found

    def change_all(self, change: Callable[[Array], Array]) -> None:
        """Apply it to each column that differs by party."""
        fields = vars(self)
        for name, held in fields.items():
            if type(held) is dict:
                for key, column in held.items():
                    if column.shape[1] > 1:
                        held[key] = change(column)
            elif type(held) is np.ndarray and held.shape[1] > 1:
                fields[name] = change(held)

    def added_by_stages(self, track: str) -> Array:
        added = (column for (name, _), column in self.staged.items() if name == track)
        return sum(added, uniform(0))

    @contextmanager
    def frame(self) -> Iterator[None]:
        """Give an act `locals` of its own. They are columns like any other, so they follow a party that is split."""
        names, self.depth = list(self.locals), self.depth + 1
        self.outer.update({(self.depth, name): self.locals[name] for name in names})
        self.locals = {}
        yield
        self.locals = {name: self.outer.pop((self.depth, name)) for name in names}
        self.depth -= 1
