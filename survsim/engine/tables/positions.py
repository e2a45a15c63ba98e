"""The plain values that describe one machine: where it stands, what it sees and what came of an act."""

from collections.abc import Callable
from typing import Any, NamedTuple

from survsim.rule.dice import Amount, Change, Rolled, Sent
from survsim.rule.events import Event
from survsim.rule.stages import FINE, Stage
from survsim.rule.values import sort_key

GONE = 0  # the position of the dead


class Position(NamedTuple):
    """All that the engine keeps of one machine for one character."""

    state: Any
    timers: tuple[int | None, ...]
    tracks: tuple[int, ...]  # those that this machine changes
    stage: Stage = FINE
    reading: Any = None  # None while asleep; True in place of the reading where the rule has no `wake`
    over: bool = False


class Trace(NamedTuple):
    """What happened on the way from one position to another."""

    stages: tuple[tuple[int, Stage], ...] = ()  # each change, with its offset in seconds
    counts: tuple[tuple[str, Amount], ...] = ()
    stores: tuple[Change, ...] = ()
    sent: tuple[Sent, ...] = ()
    log: tuple[Rolled | Change, ...] = ()


class Phase(NamedTuple):
    """What a row covers: `lag` seconds pass idly, and the machine acts on `cue`.

    With a `span`, it then acts on each clock that is due, and runs on for so many seconds.
    """

    cue: "str | Event"  # "first", "look", "dawn", "restage" or an event
    lag: int = 0
    span: int | None = None
    morning: bool = False

    @property
    def looks(self) -> bool:
        return self.cue in ("first", "look")


class Situation:
    """All that one machine can see, but for its own tracks."""

    def __init__(self, sense: Callable[[tuple[int, ...]], Any]) -> None:
        self._sense = sense
        self._readings: dict[tuple[int, ...], Any] = {}
        self.moves: dict[tuple[int, Any], tuple[Moves, set[tuple[int, ...]]]] = {}  # and the tracks that they sensed
        self.sensed: set[tuple[int, ...]] = set()  # by the moves made since this was last cleared

    def reading(self, tracks: tuple[int, ...]) -> Any:
        if tracks not in self._readings:
            self._readings[tracks] = self._sense(tracks)
            sort_key(self._readings[tracks])
        return self._readings[tracks]


Moves = list[tuple[float, int, int]]  # probability, position, trace
Front = dict[tuple[int, int], float]  # (position, trace) -> probability
