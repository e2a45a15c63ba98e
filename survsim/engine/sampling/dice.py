"""A rule file's dice, drawn at random.

Each character and each party has a key: an odd random number of 32 bits. Each roll has one too, from its stream. A
roller's draw is the product of the two, which is as likely to be any odd number as any other (multiply-shift hashing).
So a party meets the same dice however the parties are packed, for one pass over those who act.
"""

import hashlib
from collections.abc import Callable

import numpy as np

from survsim.engine.core.arrays import Array, fitting
from survsim.engine.core.odds import RollOdds
from survsim.engine.core.streams import Bits

KEYS_AT_ONCE = 4096  # parties; the narrowest block


def keys_of(seed: int, parties: range, members: int) -> Array:
    """A row for the parties' own, then one for each member. They depend on nothing but the seed and who they are."""
    rows = members + 1
    runs = (Bits(f"{seed} keys {first}").words(rows * KEYS_AT_ONCE // 2) for first in parties[::KEYS_AT_ONCE])
    keys = np.hstack([words.view(np.uint32).reshape(rows, -1) for words in runs])
    return keys[:, : len(parties)] | np.uint32(1)


class Draws:
    def __init__(self, stream: str, keys: Callable[[], Array]) -> None:
        self._stream, self._keys = stream, keys

    def numbers(self, site: int, parties: Array | None = None) -> Array:
        digest = hashlib.blake2s(f"{self._stream} {site}".encode(errors="replace"), digest_size=4).digest()
        keys = self._keys() if parties is None else self._keys().take(parties, axis=1)
        numbers: Array = keys * np.uint32(int.from_bytes(digest) | 1)
        return numbers

    def roll(self, site: int, odds: RollOdds, on: Array, *kind: Array) -> Array:
        numbers = self.numbers(site)
        if not odds.faces:
            return odds.rows.picked_by(odds.row(*kind), numbers)
        numbers //= np.uint32(min(-(-(2**32) // odds.faces), 2**32 - 1))
        return numbers.astype(fitting(0, odds.faces))

    def check(self, site: int, odds: RollOdds, on: Array, needed: Array, *kind: Array) -> Array:
        if odds.faces:
            passed: Array = self.roll(site, odds, on) >= needed
        else:
            checks = odds.check(needed, *kind)
            passed = self.numbers(site) > odds.cuts.at(checks)
        return passed.view(np.int8)
