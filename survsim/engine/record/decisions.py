"""A recorder for a party that makes choices. It credits the measure to the last choice made before it was earned."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping

import numpy as np

from survsim.engine.core.arrays import Array, uniform, widened
from survsim.engine.core.crowd import Crowd
from survsim.engine.core.state import Slot
from survsim.engine.record.followed import Follower

ORIGIN = Slot("marks", "origin")  # the number of that choice, or 0 before the first


class Decisions(Follower, ABC):
    """`earned` is by origin, in parts of `followed.GRAIN`."""

    def open(self, crowd: Crowd) -> None:
        super().open(crowd)
        crowd.state[ORIGIN], self.earned = uniform(0), np.zeros(1)
        (self._measure,) = self.setting.journey.followed

    @abstractmethod
    def choose(self, features: Callable[[], Array]) -> list[Array]:
        """A column for each thing that is picked. The crowd may be changed."""

    @abstractmethod
    def chances(self) -> Array | float:
        """Of each party, given its origin."""

    def finish(self, parties: Array, endings: Mapping[tuple[str, bool], Array]) -> None:
        super().finish(parties, endings)
        self._credit(self.scores[self._measure] * parties)

    def settle(self) -> Array:
        """Credit what has been added up since the last choice, and return each party's origin."""
        self._credit(self.crowd.state[self._slots[self._measure]])
        self.clear()
        return self._origins()

    def new_origins(self, count: int) -> Array:
        self.earned = np.append(self.earned, np.zeros(count))
        return np.arange(len(self.earned) - count, len(self.earned), dtype=np.int32)

    def _origins(self) -> Array:
        origins: Array = widened(self.crowd.state[ORIGIN], 1, self.crowd.width)[0]
        return origins

    def _credit(self, scores: Array) -> None:
        if scores.any():
            amounts = widened(scores, 1, self.crowd.width)[0] * self.chances()
            self.earned += np.bincount(self._origins(), amounts, len(self.earned))
