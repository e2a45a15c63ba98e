"""Whether the characters must take an act one at a time, or it comes to the same if all take it at once."""

from collections.abc import Iterable
from functools import reduce

from survsim.engine.core.state import Slot
from survsim.engine.play.player import Footprint


class Order:
    def __init__(self, reactions: Iterable[tuple[Footprint, Footprint]]) -> None:
        """Each reaction is something that is judged after every act, with all that it may then do."""
        self._reactions = list(reactions)
        self.judged = frozenset[Slot]().union(*(judging.watches for judging, _ in self._reactions))
        self._known: dict[Footprint, bool] = {}

    def is_in_turn(self, act: Footprint) -> bool:
        """Whether one character's act, or what follows from it, could be seen before another's."""
        if act not in self._known:
            whole, before = act, None
            while whole != before:
                set_off = (judging | then for judging, then in self._reactions if judging.watches & whole.writes)
                before, whole = whole, reduce(Footprint.__or__, set_off, whole)
            self._known[act] = whole.reaches_others or not whole.shares.isdisjoint(whole.writes)
        return self._known[act]
