"""Playing without a table: a batch of members who act together, with a column for each of their values."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from survsim.rule.columns import Array, Column, chosen, each, highest, kinds, listed, lowest, truths
from survsim.rule.dice import Change, Rolled, Sent
from survsim.rule.events import Event
from survsim.rule.stages import Stage

HORIZON = 2**30  # a clock holds how many seconds before this it is due, so that 0 is a clock that has stopped
ENDING = "its ending"  # a value that is 0 until the rule is done with a member


class Faces(Protocol):
    """Dice, with their totals in rising order."""

    @property
    def totals(self) -> Sequence[Any]: ...
    @property
    def chances(self) -> tuple[float, ...]: ...
    @property
    def is_run(self) -> bool:
        """Whether the totals are whole numbers with no gaps."""


class Thrower(Protocol):
    """Decides how dice fall for the members who are `on`, or for all of them."""

    def face(self, chances: tuple[float, ...], on: Array | None, time: int, label: str) -> Array: ...
    def reaches(self, chances: tuple[float, ...], face: Any, on: Array | None, time: int, label: str) -> Array:
        """Whether they show this face or a later one."""


class Count(NamedTuple):
    name: str
    amount: int


class Values(dict[str, Any]):
    """Setting one changes it only for the members who are `on`. `update` changes it for all."""

    on: Column | None = None  # None is everyone

    def __setitem__(self, name: str, value: Any) -> None:
        dict.__setitem__(self, name, self.for_those_on(value, self[name]))

    def for_those_on(self, value: Any, otherwise: Any) -> Any:
        return value if self.on is None else chosen(self.on, value, otherwise)


class Batch:
    """Offers what `Dice` does, for whichever members the enclosing `where` leaves."""

    def __init__(self, size: int, values: Mapping[str, Any], time: int, thrower: Thrower, logged: Any = False) -> None:
        """`logged` holds for the members whose rolls a story will tell."""
        self.values, self._thrower, self._logged = Values(values), thrower, logged
        self.size = self.acting = size
        self.now: Any = time  # for each member
        self.earliest = time
        self.rolls = 0
        self.counts: dict[str, Any] = {}
        self.done: Any = ()  # for each member, its changes to stores, what it has sent, and any log

    @property
    def on(self) -> Array | None:
        return None if self.values.on is None else self.values.on.array

    def where(self, holds: Any) -> Iterator[None]:
        """Runs the loop's body once, for those of whom this holds, if there are any. Do not leave it early."""
        if type(holds) is not Column:
            if holds:
                yield
            return
        outer = self.values.on, self.acting
        mask = truths(holds) if outer[0] is None else truths(holds) & outer[0].array
        if acting := int(np.count_nonzero(mask)):
            if acting < self.acting:
                self.values.on, self.acting = Column(mask, 0, 1), acting
            yield
            self.values.on, self.acting = outer

    def cases(self, value: Any) -> Iterator[Any]:
        """Runs the loop's body for each plain value that it has, for those who have it."""
        if type(value) is not Column:
            yield value
            return
        examples, places = kinds([value], self.on)
        for place, plain in enumerate(value.at(examples)):
            for _ in self.where(Column(places == place, 0, 1)):
                yield plain

    def changed(self, stores: Collection[str]) -> Any:
        """Whether they have changed any of these stores."""
        return bool(stores) and each(
            lambda done: any(isinstance(one, Change) and one.name in stores for one in done), self.done
        )

    def each(self, function: Any, *values: Any) -> Any:
        return each(function, *values, among=self.on)

    def roll(self, dice: Faces, label: str = "") -> Any:
        self.rolls += self.acting
        faces = self._thrower.face(dice.chances, self.on, self.earliest, label)
        total = Column(faces, 0, len(dice.chances) - 1) + dice.totals[0] if dice.is_run else listed(dice.totals, faces)
        self.tell(Rolled, label, total, dice)
        return total

    def reaches(self, dice: Faces, least: Any, label: str = "") -> Any:
        """Whether dice with whole totals come to `least` or more."""
        self.rolls += self.acting
        face = least - dice.totals[0] if dice.is_run else self.each(bisect_left, dice.totals, least)
        face = highest(0, lowest(face, len(dice.totals)))
        if type(face) is not Column and face in (0, len(dice.totals)):
            return not face
        face = face.array if type(face) is Column else face
        return Column(self._thrower.reaches(dice.chances, face, self.on, self.earliest, label), 0, 1)

    def wait(self, seconds: Any, clock: str) -> None:
        self.values[clock] = highest(0, HORIZON - self.now - lowest(seconds, HORIZON))

    def cancel(self, clock: str) -> None:
        self.values[clock] = 0

    def add(self, store: str, amount: Any) -> None:
        for _ in self.where(amount != 0):
            self._do(Change, "add", store, amount)
            self.tell(Change, "add", store, amount)

    def fill(self, store: str) -> None:
        self._do(Change, "fill", store, 1)
        self.tell(Change, "fill", store, 1)

    def send(self, event: Any, to: int | None = None) -> None:
        self._do(Sent, event, to, None, False)

    def count(self, name: str, amount: Any) -> None:
        self.counts[name] = self.counts.get(name, 0) + self.values.for_those_on(amount, 0)
        self.tell(Count, name, amount)

    def tell(self, kind: Any, *fields: Any) -> None:
        """Put a line in the log of those who have one."""
        for _ in self.where(self._logged):
            self._do(lambda *fields: Told(kind(*fields)), *fields)

    def _do(self, kind: Any, *fields: Any) -> None:
        done = self.each(lambda done, *fields: (*done, kind(*fields)), self.done, *fields)
        self.done = self.values.for_those_on(done, self.done)


class Told(NamedTuple):
    line: Rolled | Change | Count


class Player(Protocol):
    """Plays a machine's acts for a batch, whose values are `sensed`, `own`, its clocks and tracks, and `ENDING`."""

    @property
    def sensed(self) -> Sequence[str]:
        """The names of the values in its reading."""

    @property
    def own(self) -> Sequence[str]:
        """Whole numbers that start at 0."""

    @property
    def sends(self) -> bool: ...
    @property
    def wakes_itself(self) -> bool:
        """Whether it can matter that it wakes again after changing a track."""

    def wake(self, batch: Batch) -> None: ...
    def tick(self, batch: Batch, due: Mapping[str, Any]) -> None:
        """By clock, those who act on it."""

    def befall(self, batch: Batch, event: Event) -> None: ...
    def stage(self, batch: Batch) -> Any:
        """The number of each member's stage or ending. Fine is 0."""

    def named(self, stage: int) -> tuple[Stage, bool]:
        """That stage, and whether it is an ending."""


class TableSize(Protocol):
    """At a generous guess."""

    @property
    def falls(self) -> float:
        """Of one act."""

    @property
    def acts_a_day(self) -> float: ...
    def states(self, seconds: int) -> float:
        """On a journey so long."""


class OnColumns(NamedTuple):
    """The same machine with a `Player`, and the size of the table that it saves."""

    rule: Any
    size: TableSize
