"""The odds of each day's weather, given the day before. One roll a day serves every leg."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

import numpy as np

from survsim.engine.core.codes import Codes
from survsim.engine.core.lookup import Numbered
from survsim.engine.core.odds import RollOdds
from survsim.errors import InputError
from survsim.scenario.journey import Leg, Spell

MAX_CELLS = 10_000_000

Memory = tuple[str, int] | None  # a spell's key, and how many days it has lasted


class Weather:
    """A party's `weather` numbers what the roll comes to on every leg."""

    def __init__(self, legs: Sequence[Leg], codes: Codes, brought: Iterable[str]) -> None:
        """`brought` are the spells that a rule can begin."""
        self.memories: Numbered[Memory] = Numbered(None, *((key, 0) for key in brought))
        scenes = [tuple(codes.scenes(scene) for scene, _ in leg.weather) for leg in legs]
        climates: Numbered[tuple[tuple[int, ...], tuple[Spell, ...]]] = Numbered()
        of_leg = [climates((ids, leg.spells or _afresh(leg))) for ids, leg in zip(scenes, legs, strict=True)]
        rolls: Numbered[tuple[tuple[int, int], ...]] = Numbered()
        self._rows: list[dict[int, float]] = []
        for memory in self.memories.values:  # which grow
            self._rows.append(self._row([self._days(*climate, memory) for climate in climates.values], rolls))
            if len(rolls) * len(legs) > MAX_CELLS:
                raise InputError("the weather has too many ways to go. Give the legs fewer tables of their own.")
        self.scenes, self.next = np.array(rolls.values, np.int32).transpose(2, 1, 0)[:, of_leg].copy()
        self.is_rolled, self.remembers = len(rolls) > 1, len(self.memories) > 1
        self.odds = RollOdds(lambda memory=0: self._rows[memory], self.remembers)

    def _days(
        self, scenes: Sequence[int], spells: Sequence[Spell], memory: Memory
    ) -> list[tuple[tuple[int, int], float]]:
        """Each scene that may come, with what is then remembered, and its chance."""
        by_key = {spell.key: spell for spell in spells}
        ways = [(spell, 1, spell.chance) for spell in spells]
        if memory and (last := by_key.get(memory[0])):
            stays = (1.0, *last.stays, 0.0)[min(memory[1], len(last.stays) + 1)]
            ways = [(by_key[key], 1, chance) for key, chance in last.next] or ways
            ways = [(last, memory[1] + 1, stays), *((spell, 1, chance * (1 - stays)) for spell, _, chance in ways)]
        return [
            (
                (scenes[place], self.memories((spell.key, age) if age <= len(spell.stays) or spell.next else None)),
                chance * share,
            )
            for spell, age, chance in ways
            if chance
            for place, share in spell.days
        ]

    def _row(
        self, climates: list[list[tuple[tuple[int, int], float]]], rolls: Numbered[tuple[tuple[int, int], ...]]
    ) -> dict[int, float]:
        bounds = [[round(total, 12) for total in accumulate(chance for _, chance in days[:-1])] for days in climates]
        row: dict[int, float] = {}
        for low, high in pairwise(sorted({0.0, 1.0, *(bound for own in bounds for bound in own if bound < 1)})):
            number = rolls(tuple(days[bisect_right(own, low)][0] for days, own in zip(climates, bounds, strict=True)))
            row[number] = row.get(number, 0) + high - low
        return row


def _afresh(leg: Leg) -> tuple[Spell, ...]:
    return (Spell("", 1.0, tuple(enumerate(chance for _, chance in leg.weather))),)
