"""Replays one act of a rule over every way that its dice can fall."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from survsim.engine.arrays import Numbered
from survsim.engine.positions import Trace
from survsim.errors import InputError
from survsim.rule.base import Rule
from survsim.rule.dice import Amount, Change, Dice, Falls, Rolled, replay
from survsim.rule.events import Event
from survsim.rule.loose import Paused, Slate
from survsim.rule.stages import Ended, Rung, Stage


class Act(NamedTuple):
    """All that a method is shown, but for its clocks."""

    method: str | Event  # an event goes to `befall`
    state: Any
    readings: tuple[Any, ...]  # one more for each pause
    fallen: Falls  # before the last pause


class Fall(NamedTuple):
    chance: float
    state: Any  # or an Ended, or a Paused
    wound: dict[str, int | None]  # the clocks that it set
    changes: tuple[Change, ...]  # to tracks
    trace: int


class Acts:
    """An act that does not look at its clocks is replayed once, whatever they and the tracks stand at."""

    def __init__(self, tracks: Collection[str], stores: Collection[str], is_loose: bool, logged: bool) -> None:
        self.traces = Numbered(Trace())
        self._tracks, self._stores, self._is_loose, self._logged = tracks, stores, is_loose, logged
        self._known: dict[Act, list[Fall]] = {}

    def falls(self, rule: Rule, act: Act, timers: Mapping[str, int | None]) -> list[Fall]:
        falls = self._known.get(act)
        if falls is None:
            played = list(replay(self._player(rule, act), timers, self._logged, act.fallen))
            falls = [self._fall(act, state, dice) for state, dice in played]
            if not any(dice.saw_clocks for _, dice in played):
                self._known[act] = falls
        return falls

    def _player(self, rule: Rule, act: Act) -> Any:
        name, arguments = ("befall", (act.method,)) if isinstance(act.method, Event) else (act.method, ())
        method, (reading, *later) = getattr(rule, name), act.readings

        def play(dice: Dice) -> Any:
            return act.state if reading is None and not arguments else method(act.state, reading, *arguments, dice)

        def play_or_pause(dice: Dice) -> Any:
            dice.slate = Slate(dice, later)
            try:
                state = play(dice)
                if dice.slate.updates:
                    dice.slate.look()
            except Paused as paused:
                return Paused(*paused.args)  # without its traceback
            return state

        return play_or_pause if self._is_loose else play

    def _fall(self, act: Act, state: Any, dice: Dice) -> Fall:
        if type(state) is Paused:
            return Fall(dice.probability, state, {}, (), self.traces(Trace(updates=dice.slate.updates)))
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


def summed(counts: Collection[tuple[str, Amount]]) -> tuple[tuple[str, Amount], ...]:
    if len(counts) < 2:
        return tuple(counts)
    totals: dict[str, Amount] = defaultdict(int)
    for name, amount in counts:
        totals[name] += amount
    return tuple(sorted(totals.items()))
