"""Replays one act of a rule over every way that its dice can fall."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping
from typing import Any, NamedTuple

from survsim.engine.core.budget import Budget
from survsim.engine.core.lookup import Numbered
from survsim.engine.tables.positions import Trace
from survsim.errors import InputError
from survsim.rule.base import Rule
from survsim.rule.dice import Amount, Change, Dice, Rolled, replay
from survsim.rule.events import Event
from survsim.rule.stages import Ended, Rung, Stage

FEW_FALLS = 8  # of one act
REPLAY_WORK = 2500  # in numbers moved
TOO_MANY_STATES = (
    "its state grows without bound, or has too many values to work out. "
    "Give each a highest value, roll smaller dice, or write it as a rule file."
)


class Call(NamedTuple):
    """All that a method is shown, but for its clocks."""

    method: str | Event  # an event goes to `befall`
    state: Any
    reading: Any


class Fall(NamedTuple):
    chance: float
    state: Any  # or an Ended
    wound: dict[str, int | None]  # the clocks that it set
    changes: tuple[Change, ...]  # to tracks
    trace: int


class Replays:
    """An act that does not look at its clocks is replayed once, whatever they and the tracks stand at."""

    def __init__(self, tracks: Collection[str], stores: Collection[str], logged: bool, budget: Budget) -> None:
        self.traces = Numbered(Trace())
        self._tracks, self._stores, self._logged, self._budget = tracks, stores, logged, budget
        self._known: dict[Call, list[Fall]] = {}

    def falls(self, rule: Rule, act: Call, timers: Mapping[str, int | None]) -> list[Fall]:
        if known := self._known.get(act):
            return known
        falls, saw_clocks = list[Fall](), False
        for state, dice in replay(self._player(rule, act), timers, self._logged):
            falls.append(self._fall(act, state, dice))
            saw_clocks |= dice.saw_clocks
        self._budget.spend(len(falls) * REPLAY_WORK, TOO_MANY_STATES)
        if len(falls) > FEW_FALLS:
            falls = _merged(falls)
        if not saw_clocks:
            self._known[act] = falls
        return falls

    def _player(self, rule: Rule, act: Call) -> Any:
        name, arguments = ("befall", (act.method,)) if isinstance(act.method, Event) else (act.method, ())
        method, reading = getattr(rule, name), act.reading

        def play(dice: Dice) -> Any:
            return act.state if reading is None and not arguments else method(act.state, reading, *arguments, dice)

        return play

    def _fall(self, act: Call, state: Any, dice: Dice) -> Fall:
        stages: tuple[tuple[int, Stage], ...] = ()
        if isinstance(state, Ended):
            stages = ((0, Stage(state.name, Rung(state.rung))),)
        elif type(state) is not type(act.state):
            raise InputError(f"it must return its state, Dead(...) or Ended(...), not {state!r}")
        tracks, stores = self._sorted(dice.changes) if dice.changes else ((), ())
        log: tuple[Rolled | Change, ...] = () if dice.log is None else (*dice.log, *dice.changes)
        trace = 0
        if stages or stores or dice.counts or dice.sent or log:
            trace = self.traces(Trace(stages, summed(dice.counts), stores, tuple(dice.sent), log))
        return Fall(dice.probability, state, dice.wound, tracks, trace)

    def _sorted(self, changes: list[Change]) -> tuple[tuple[Change, ...], tuple[Change, ...]]:
        """Those to tracks, and those to stores."""
        tracks, stores = [], []
        for change in changes:
            how, name, _ = change
            if name in self._stores and how != "set":
                stores.append(change)
            elif name in self._tracks and how in ("add", "set"):
                tracks.append(change)
            else:
                raise InputError(f'it cannot {how} "{name}": list each track and store that it changes in `changes`')
        return tuple(tracks), tuple(stores)


def _merged(falls: list[Fall]) -> list[Fall]:
    """Large dice often make no difference, and keeping each of their falls would fill memory."""
    alike: dict[Hashable, list[Fall]] = defaultdict(list)
    try:
        for fall in falls:
            alike[fall.state, *fall.wound.items(), fall.changes, fall.trace].append(fall)
    except TypeError:  # a state that cannot be hashed is explained when it is numbered
        return falls
    return [Fall(sum(fall.chance for fall in same), *same[0][1:]) for same in alike.values()]


def summed(counts: Collection[tuple[str, Amount]]) -> tuple[tuple[str, Amount], ...]:
    if len(counts) < 2:
        return tuple(counts)
    totals: dict[str, Amount] = defaultdict(int)
    for name, amount in counts:
        totals[name] += amount
    return tuple(sorted(totals.items()))
