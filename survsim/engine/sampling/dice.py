"""A rule file's dice, drawn at random.

Each character and each party has a key: an odd random number of 32 bits. Each roll has one too, from its stream. A
roller's draw is the product of the two, which is as likely to be any odd number as any other (multiply-shift hashing).
So a party meets the same dice however the parties are packed, for one pass over those who act.
"""

import hashlib
from collections.abc import Callable

import numpy as np

from survsim.engine.core.arrays import Array, fitting
from survsim.engine.core.odds import Odds


class Draws:
    def __init__(self, stream: str, keys: Callable[[], Array]) -> None:
        self._stream, self._keys = stream, keys

    def numbers(self, site: int, parties: Array | None = None) -> Array:
        digest = hashlib.blake2s(f"{self._stream} {site}".encode(errors="replace"), digest_size=4).digest()
        keys = self._keys() if parties is None else self._keys().take(parties, axis=1)
        numbers: Array = keys * np.uint32(int.from_bytes(digest) | 1)
        return numbers

    def roll(self, site: int, odds: Odds, on: Array, *kind: Array) -> Array:
        numbers = self.numbers(site)
        if not odds.faces:
            return odds.rows.picked_by(odds.row(*kind), numbers)
        numbers //= np.uint32(min(-(-(2**32) // odds.faces), 2**32 - 1))
        return numbers.astype(fitting(0, odds.faces))

    def check(self, site: int, odds: Odds, on: Array, needed: Array, *kind: Array) -> Array:
        if odds.faces:
            passed: Array = self.roll(site, odds, on) >= needed
        else:
            checks = odds.check(needed, *kind)
            passed = self.numbers(site) > odds.cuts.at(checks)
        return passed.view(np.int8)
