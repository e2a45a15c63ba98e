"""Keeps some measures for each party, which gives their spread and lets two runs be paired on them."""

from collections.abc import Mapping

import numpy as np

from survsim.engine.core.arrays import Array, uniform, widened
from survsim.engine.core.codes import ARRIVED
from survsim.engine.core.crowd import Crowd
from survsim.engine.core.state import Slot
from survsim.engine.record.tally import Moves, Record, Recorder
from survsim.rule.stages import Rung

GRAIN = 720  # parts of a character, a party or anything counted


def standing_of(crowd: Crowd, name: str, endings: Mapping[tuple[str, bool], Array], can_arrive: bool) -> Array | None:
    """A measure that the state shows, in characters or parties. None for one that is added up on the way."""
    state, living = crowd.state, crowd.headcount(crowd.alive())
    is_there = state.scene == ARRIVED
    shown: dict[str, Array] = {"alive": living, "dead": crowd.size - living, "all_alive": living == crowd.size}
    shown |= {"standing": crowd.headcount(crowd.standing()), "any_alive": living > 0, "wiped out": living == 0}
    shown |= {"still out": ~is_there & (living > 0)}
    if can_arrive:
        shown |= {"arrived": is_there & (state.turned == 0), "turned back": is_there & (state.turned == 1)}
    if name in shown:
        return shown[name]
    return crowd.headcount(endings[name, False]) if (name, False) in endings else endings.get((name, True))


class Follower(Recorder):
    """`scores` are those of the parties last finished."""

    def open(self, crowd: Crowd) -> None:
        super().open(crowd)
        self._slots = {name: Slot("marks", ("score", name)) for name in self.setting.journey.followed}
        self.scores: dict[str, Array] = {}
        self.clear()

    def clear(self) -> None:
        self.crowd.state.marks |= {slot.key: uniform(0, np.int64) for slot in self._slots.values()}

    def count(self, name: str, amounts: Array) -> None:
        super().count(name, amounts)
        if slot := self._slots.get(name):
            self.crowd.state[slot] = self.crowd.state[slot] + amounts * np.int64(GRAIN)

    def moved(self, moves: Moves, others: Array | None) -> None:
        super().moved(moves, others)
        numbers, which = np.unique(moves.records, return_inverse=True)
        gains = [_gains(moves.source.record(number)) for number in numbers.tolist()]
        for name, slot in self._slots.items():
            if any(name in gain for gain in gains):
                amounts = np.array([gain.get(name, 0) for gain in gains], np.int64).take(which)
                np.add.at(self.crowd.own(slot, 1), self.crowd.parties(moves.flat), amounts)

    def finish(self, parties: Array, endings: Mapping[tuple[str, bool], Array]) -> None:
        super().finish(parties, endings)
        crowd = self.crowd
        flat = np.flatnonzero(widened(parties, 1, crowd.width))
        for name, slot in self._slots.items() if flat.size else ():
            shown = standing_of(crowd, name, endings, self.setting.journey.can_arrive)
            self.scores[name] = crowd.state[slot] if shown is None else shown * np.int64(GRAIN)
            values, which = np.unique(widened(self.scores[name], 1, crowd.width).take(flat), return_inverse=True)
            for value, number in zip(values.tolist(), crowd.count(which, flat).tolist(), strict=True):
                self._tally["score", name, value, 0] += number


def _gains(record: Record) -> dict[str, int]:
    gains: dict[str, int] = {}
    deaths = [(f"dead of {stage.name}", 1) for _, stage in record.stages if stage.rung == Rung.DEAD]
    for name, amount in (*record.counts, *deaths):
        gains[name] = gains.get(name, 0) + round(amount * GRAIN)
    return gains
