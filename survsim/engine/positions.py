"""The plain values that describe one machine: where it stands, what it sees and what came of an act."""

from collections.abc import Callable
from typing import Any, NamedTuple

from survsim.errors import InputError, RuleError, SurvsimError
from survsim.rule.base import Rule
from survsim.rule.dice import Amount, Change, Rolled, Sent
from survsim.rule.events import Event
from survsim.rule.stages import FINE, Stage
from survsim.rule.values import sort_key
from survsim.rule.views import ENDLESS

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
    """What a row covers: `lag` seconds pass idly; then the machine acts on `cue`, and runs on for `span` seconds."""

    cue: "str | Event"  # "first", "look", "dawn", "restage" or an event
    lag: int = 0
    span: int = 0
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


class OutgrownError(InputError):
    """A table or a column cannot hold what it must."""


class WrongWayError(RuleError):
    """A rule has met a limit of its table or of its columns, and can be played the other way."""

    wants_columns = False


class blaming:
    """Whatever goes wrong inside this context is reported as a fault of the rule."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, Exception) and not isinstance(error, (RuleError, MemoryError)):
            cause = str(error) if isinstance(error, SurvsimError) else f"{type(error).__name__}: {error}"
            cause = ENDLESS if isinstance(error, OverflowError) and "infinity" in str(error).lower() else cause
            message, wiring = f'rule "{self._rule.label}": {cause}', self._rule.wiring
            if isinstance(error, OutgrownError) and (wiring().untabled or wiring().player):
                wrong_way = WrongWayError(message)
                wrong_way.wants_columns = not wiring().player
                raise wrong_way from error
            raise RuleError(message) from error
