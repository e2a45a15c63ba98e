"""The rules in play for one crowd: what follows every act, and how a change reaches those who wait on it."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce

import numpy as np

from survsim.engine.core.arrays import Array, both, higher, narrowed, uniform
from survsim.engine.core.crowd import Crowd, Stream
from survsim.engine.core.setting import Setting
from survsim.engine.core.state import DEATH, NEVER, OWED, RUNG, SCENE, Slot
from survsim.engine.play.leader import Leader
from survsim.engine.play.player import Player
from survsim.engine.record.diary import Logger
from survsim.engine.record.tally import Recorder
from survsim.errors import RuleError
from survsim.rule.events import Delay, Event
from survsim.rule.written.script import is_death

NO_ACT: tuple[str | None, str] = (None, "")
MAX_ROUNDS = 100  # in which rules answer each other at one moment
MAX_ONSETS = 500  # for each character at one moment
MAX_DEPTH = 40  # of acts within acts
ACT_WORK = 5000  # what an act costs however few parties play it, in numbers moved
TOO_OFTEN = (
    "it acts too often to be played in reasonable time. Roll less often, shorten the journey or play fewer parties."
)


class Rules:
    def __init__(self, setting: Setting, crowd: Crowd, recorder: Recorder) -> None:
        self.setting, self.crowd, self.state, self.recorder = setting, crowd, crowd.state, recorder
        self.logger = recorder if setting.logged and isinstance(recorder, Logger) else None
        self.players: list[Player] = []  # in the order of the file
        self.leader: Leader
        self.changes: set[Slot] = set()  # since whoever leads the party last looked
        self.time = 0  # of the earliest party
        self.day_is_settled = False  # not while the weather, the leg and the ration change one by one
        self.has_set_out = False  # once the first ration is issued
        self.is_hurried = False  # in a day of very many moments
        self.last_act = NO_ACT  # until it is judged: its rule, if it was a character's, and its cause
        self._in_onset = False
        self._under_way: Array | None = None
        self._earliest: Array | None = None

    def changed(self, topics: Collection[Slot], member: int | None = None) -> None:
        self.changes.update(topics)
        if DEATH in topics:
            self._under_way = None
        for player in self.players:
            player.changed(topics, member)

    def changed_by_file(self, topics: Collection[Slot], member: int | None = None) -> None:
        self.changed(topics, member)
        for player in self.players if not self.day_is_settled else ():
            player.changed_by_file(topics)

    def judge(self, leaving_out: Player | None = None) -> None:
        """After every act: the stages and endings of all rules, then every `when`, then the onsets that have begun."""
        self._judge_all([player for player in self.players if player is not leaving_out])
        if self._in_onset:
            return
        self._in_onset = True
        for _ in range(MAX_ONSETS * self.crowd.size):
            if not (begun := next((player for player in self.players if player.play_onset()), None)):
                self._in_onset = False
                return
        raise RuleError(f'rule "{begun and begun.label}": its onsets set each other off without end')

    def _judge_all(self, players: list[Player]) -> None:
        for _ in range(MAX_ROUNDS):
            if not (moved := [player for player in players if player.judge()]):
                self.last_act = NO_ACT
                if not (moved := [player for player in self.players if player.watch()]):
                    return
        raise RuleError(
            f'rule "{moved[0].label}": it and another rule, or its own stages, answer each other without end'
        )

    def see_day(self, topics: Collection[Slot], is_settled: bool) -> None:
        self.day_is_settled = is_settled
        if SCENE in topics:
            self._under_way = None
        for player in self.players:
            player.see_day(topics, is_settled)

    def see_arrival(self) -> None:
        self._under_way = None
        for player in self.players:
            player.see_arrival()

    def is_heard(self, event: Event) -> bool:
        is_delay = isinstance(event, Delay) and self.setting.by_distance
        return is_delay or any(isinstance(event, player.events) for player in self.players)

    def deliver(self, events: Sequence[Event], parties: Slot, members: Slot) -> None:
        """Have one event, as each rule reads it, befall the parties and the members that two columns mark."""
        if isinstance(events[0], Delay) and self.setting.by_distance:
            self.state.owed = self.state.owed + self.state[parties] * np.int64(events[0].seconds)
            self.changed([OWED])
        for player in self.players:
            if self.state.depth > MAX_DEPTH:
                raise RuleError(f'rule "{player.label}": its events set each other off without end')
            player.hear(events, parties, members)

    def set_store(self, name: str, amounts: Array, issued: bool = False) -> None:
        """A store's column is replaced, never written in place."""
        self.recorder.stock(name, self.state.stores[name], amounts, issued)
        self.state.stores[name] = amounts

    def rungs_beside(self, player: Player, flat: Array | None) -> Array | None:
        """The worst rung that the other rules give these characters, or all."""
        rungs = [rung for other in self.players if other is not player and (rung := other.rungs(flat)) is not None]
        return reduce(higher if flat is None else np.maximum, rungs) if rungs else None

    def bury(self, killer: Player, flat: Array, offsets: Array | int = 0) -> None:
        times = self.crowd.gathered(self.state.now, flat) + offsets
        self.crowd.bury(flat, times)
        for player in self.players:
            if player is not killer:
                player.bury(flat, times)

    def endings(self) -> dict[tuple[str, bool], Array]:
        """Who is at each ending that is no death, by its name and whether it is a party's."""
        found: dict[tuple[str, bool], Array] = {}
        for name, of_party, ended in (ending for player in self.players for ending in player.endings()):
            if name and not is_death(name):
                ended = ended if of_party else both(ended, self.crowd.alive())
                found[name, of_party] = found.get((name, of_party), False) | ended
        return found

    def under_way(self) -> Array:
        known = self._under_way
        if known is None or self.crowd.splits:
            known = self._under_way = self.crowd.under_way()
        return known

    def earliest(self) -> Array:
        """NEVER for a party that was no longer under way at the last look round, and 0 for the rest."""
        if self._earliest is None or self.crowd.splits:
            self._earliest = narrowed((~self.under_way()).view(np.int8)).astype(np.int32) * np.int32(NEVER)
        return self._earliest

    @contextmanager
    def only(self, mask: Array, for_good: bool = False) -> Iterator[None]:
        with self.crowd.only(mask, for_good):
            self.regrouped()
            yield
        self.regrouped()

    def regrouped(self) -> None:
        self._under_way = self._earliest = None
        self.changes.add(RUNG)  # which may have been seen for only some
        for player in self.players:
            player.regrouped()

    def look_round(self) -> None:
        """See afresh which parties' clocks no longer matter."""
        self._earliest = None

    def go_to(self, time: int) -> None:
        """Bring all parties to one time."""
        self.time, self.state.now = time, uniform(time)

    def stream(self, purpose: str) -> Stream:
        return self.time, purpose

    def spend_on_act(self, numbers: int) -> None:
        """Ordinary days are free, however many parties are asked for."""
        if self.is_hurried:
            self.setting.budget.spend(ACT_WORK + numbers, TOO_OFTEN)
