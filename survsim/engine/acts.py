"""Replays one act of a rule over every way that its dice can fall."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping
from random import Random
from typing import Any, NamedTuple

from survsim.engine.arrays import Numbered
from survsim.engine.positions import Front, Trace
from survsim.errors import InputError
from survsim.rule.base import Rule
from survsim.rule.dice import Amount, Change, Dice, Rolled, play_once, replay
from survsim.rule.events import Event
from survsim.rule.stages import Ended, Rung, Stage

FEW_FALLS = 8  # of one act
RECHECKED = 0.03  # of the acts whose dice seem to make no difference
WORTH_SAMPLING = 8000  # falls of one method's acts that had many


class Act(NamedTuple):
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


class Scouting(NamedTuple):
    """Scouts go far for little work, by following only a few of the ways that things can go."""

    random: Random
    paths: int = 0  # through each row, where they walk a journey

    def follow(self, front: Front) -> Front:
        ends = self.random.choices(list(front), list(front.values()), k=self.paths)
        share = sum(front.values()) / self.paths
        return {end: share * ends.count(end) for end in ends}


class Acts:
    """An act that does not look at its clocks is replayed once, whatever they and the tracks stand at."""

    def __init__(self, tracks: Collection[str], stores: Collection[str], logged: bool) -> None:
        self.traces = Numbered(Trace())
        self.replays = 0
        self._tracks, self._stores, self._logged = tracks, stores, logged
        self._known: dict[Act, list[Fall]] = {}
        self._lavish: Counter[str | Event] = Counter()
        self._idle: set[str | Event] = set()

    @property
    def is_lavish(self) -> bool:
        return max(self._lavish.values(), default=0) > WORTH_SAMPLING

    def falls(
        self, rule: Rule, act: Act, timers: Mapping[str, int | None], scouting: Scouting | None
    ) -> tuple[list[Fall], bool]:
        """Its falls, and whether those are all of them. Of very many, scouts take a few at random."""
        if known := self._known.get(act):
            return known, True
        play, falls, saw_clocks = self._player(rule, act), list[Fall](), False
        if scouting and self._lavish[act.method] > WORTH_SAMPLING:
            # Where the dice made no difference last time, one fall mostly does, if no row will be trapped by it.
            is_idle = act.method in self._idle and not scouting.paths and scouting.random.random() > RECHECKED
            played = [play_once(play, timers, scouting.random) for _ in range(1 if is_idle else FEW_FALLS)]
            falls = _merged([Fall(1 / len(played), *self._fall(act, *one)[1:]) for one in played])
            (self._idle.add if len(falls) == 1 else self._idle.discard)(act.method)
            return falls, False
        for state, dice in replay(play, timers, self._logged):
            falls.append(self._fall(act, state, dice))
            saw_clocks |= dice.saw_clocks
        self.replays += len(falls)
        if len(falls) > FEW_FALLS:
            self._lavish[act.method] += len(falls)
            falls = _merged(falls)
        if not saw_clocks:
            self._known[act] = falls
        return falls, True

    def _player(self, rule: Rule, act: Act) -> Any:
        name, arguments = ("befall", (act.method,)) if isinstance(act.method, Event) else (act.method, ())
        method, reading = getattr(rule, name), act.reading

        def play(dice: Dice) -> Any:
            return act.state if reading is None and not arguments else method(act.state, reading, *arguments, dice)

        return play

    def _fall(self, act: Act, state: Any, dice: Dice) -> Fall:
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
