"""Picks the members whom an event befalls."""

import numpy as np

from survsim.engine.core.arrays import Array, uniform
from survsim.engine.core.crowd import Crowd, Stream
from survsim.engine.core.state import NEVER, Slot


def pick_out(crowd: Crowd, slot: Slot, among: Array, number: Array, stream: Stream, ranks: Array | None = None) -> None:
    """Mark in a column `number` of those `among`: the highest in `ranks` first, and otherwise at random."""
    crowd.state[slot] = uniform(0, bool)
    if ranks is not None:
        ranks = np.broadcast_to(np.where(among, ranks, -NEVER), (crowd.size, crowd.width))
        cutoff = ranks.max(axis=0, keepdims=True)
        if number.max() > 1:
            places = np.broadcast_to(crowd.size - number.clip(1, crowd.size), (1, crowd.width))
            cutoff = np.take_along_axis(np.sort(ranks, axis=0), places, axis=0)
        crowd.state[slot] = (ranks > cutoff) & (number > 0)
        among, number = among & (ranks == cutoff), number - crowd.headcount(crowd.state[slot])
    crowd.choose(slot, among, number, stream)
