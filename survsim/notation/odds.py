"""The odds of each total of a handful of like dice."""

import math
from collections import defaultdict
from itertools import accumulate
from typing import Literal, NamedTuple

Odds = dict[int, float]


class Handful(NamedTuple):
    """Like dice, of which the highest or lowest `keep` count. They may explode before or after that choice."""

    dice: int
    sides: int
    keep: int
    lowest: bool = False
    explodes: Literal["never", "before", "after"] = "never"
    reroll: tuple[int, ...] = ()  # faces
    rerolls_once: bool = False
    least: int = 0  # that a die counts as
    most: int = 0
    hits: tuple[int, ...] = ()  # the faces that count 1, where the dice are counted and not added

    def __str__(self) -> str:
        keep = f"k{'l' if self.lowest else 'h'}{self.keep}" if self.keep < self.dice else ""
        marks = {"never": keep, "before": f"!{keep}", "after": f"{keep}!"}[self.explodes]
        reroll = f"r{'o' * self.rerolls_once}{self._shown(self.reroll)}" if self.reroll else ""
        limits = f"min{self.least}" * bool(self.least) + f"max{self.most}" * bool(self.most)
        hits = f"cs{self._shown(self.hits)}" if self.hits else ""
        return f"{self.dice if self.dice > 1 else ''}d{self.sides}{reroll}{limits}{marks}{hits}"

    def _shown(self, faces: tuple[int, ...]) -> str:
        return str(faces[0]) if len(faces) == 1 else f"<={faces[-1]}" if faces[0] == 1 else f">={faces[0]}"

    @property
    def is_plain(self) -> bool:
        """Whether each face is as likely, and counts as itself."""
        return not (self.reroll or self.least or self.most or self.hits)

    def faces(self) -> Odds:
        """What one die comes to show, before it explodes or is counted."""
        again, odds = len(self.reroll) / self.sides, defaultdict[int, float](float)
        for face in range(1, self.sides + 1):
            stands = not (self.reroll and self.reroll[0] <= face <= self.reroll[-1])
            share = stands + again if self.rerolls_once else stands / (1 - again)
            odds[min(max(face, self.least), self.most or math.inf)] += share / self.sides  # type: ignore[index]
        return {face: chance for face, chance in odds.items() if chance}

    def worth(self, face: int) -> int:
        return int(self.hits[0] <= face <= self.hits[-1]) if self.hits else face

    def odds(self, digits: int) -> Odds:
        """Explosions are followed until what is left out is under 10 ** -digits."""
        if self.keep < self.dice:
            return self._kept(digits)
        if self.explodes == "never":
            die = defaultdict[int, float](float)
            for face, chance in self.faces().items():
                die[self.worth(face)] += chance
            return _summed(self.dice, die)
        return _exploding(self.dice, self.sides, digits)

    def mean(self, digits: int) -> float:
        if self.keep < self.dice or not self.is_plain:
            return math.fsum(total * chance for total, chance in self.odds(digits).items())
        plain = self.dice * (self.sides + 1) / 2
        return plain if self.explodes == "never" else plain * self.sides / (self.sides - 1)

    def lowest_total(self) -> int:
        return self.keep * (1 if self.is_plain else min(map(self.worth, self.faces())))

    def highest(self, digits: int) -> int:
        """The last total in `odds(digits)`, or a little more."""
        if self.explodes == "never":
            return self.keep * (self.sides if self.is_plain else max(map(self.worth, self.faces())))
        if self.explodes == "before" and self.keep < self.dice:
            return self.keep * self._faces(digits)
        return self.sides * (self.keep + len(_explosions(self.keep, self.sides, digits)))

    def work(self, digits: int) -> int:
        """About how many multiplications `odds(digits)` takes."""
        width = self.keep * (2 if self.hits else self.sides)
        if self.keep == self.dice:
            return (width * width // 2 if self.dice > 1 else width) + self.keep * self.highest(digits)
        faces = self._faces(digits)
        choosing = faces * self.keep * (5 * self.dice + (self.keep - 1) * self.keep * faces // 6)
        return choosing + (self.keep**2 * width * self.highest(digits) if self.explodes == "after" else 0)

    def _faces(self, digits: int) -> int:
        return self.sides * (len(_explosions(1, self.sides, digits + 3)) if self.explodes == "before" else 1)

    def _kept(self, digits: int) -> Odds:
        """Go through the faces, best first, asking how many of the dice not yet placed show each."""
        die = _exploding(1, self.sides, digits + 3) if self.explodes == "before" else self.faces()
        worst_first = sorted((face for face in die if die[face]), reverse=self.lowest)
        no_better = list(accumulate(die[face] for face in worst_first))
        # By the number of dice kept so far. The last entry collects the finished totals.
        totals: list[Odds] = [defaultdict(float) for _ in range(self.keep + 1)]
        totals[0][0] = 1.0
        for face, mass in zip(reversed(worst_first), reversed(no_better), strict=True):
            for kept in reversed(range(self.keep)):
                before, room = totals[kept], self.keep - kept
                showing = _binomial(self.dice - kept, die[face] / mass)
                for more, chance in enumerate([*showing[1:room], math.fsum(showing[room:])], start=1):
                    again = self.explodes == "after" and face == self.sides
                    gain = _exploding(more, self.sides, digits) if again else {0: 1.0}
                    gain = {more * face + extra: chance * share for extra, share in gain.items()}
                    add(before, gain, into=totals[kept + more])
                totals[kept] = defaultdict(float, {total: share * showing[0] for total, share in before.items()})
        return dict(totals[-1])


def add(first: Odds, second: Odds, times: int = 1, into: Odds | None = None) -> Odds:
    """The odds of `first + times * second`."""
    sums = defaultdict(float) if into is None else into
    for other, share in second.items():
        other *= times
        for total, chance in first.items():
            sums[total + other] += chance * share
    return sums


def _binomial(dice: int, chance: float) -> list[float]:
    return [math.comb(dice, hits) * chance**hits * (1 - chance) ** (dice - hits) for hits in range(dice + 1)]


def _summed(dice: int, die: Odds) -> Odds:
    if dice == 1:
        return die
    half = _summed(dice // 2, die)
    both = add(half, half)
    return add(both, die) if dice % 2 else both


def _exploding(dice: int, sides: int, digits: int) -> Odds:
    """Each die shows its top face some number of times, and then one of the others."""
    return add(
        _summed(dice, dict.fromkeys(range(1, sides), 1 / (sides - 1))),
        dict(enumerate(_explosions(dice, sides, digits))),
        times=sides,
    )


def _explosions(dice: int, sides: int, digits: int) -> list[float]:
    """The chance of 0, 1, 2 ... explosions among the dice: a negative binomial."""
    chances = [(1 - 1 / sides) ** dice]
    negligible = 10.0 ** -(digits + 1)
    while len(chances) <= dice / (sides - 1) or chances[-1] > negligible:
        following = chances[-1] * ((len(chances) + dice - 1) / (len(chances) * sides))
        if following == chances[-1] < 1e-320:  # the smallest float can round back to itself
            break
        chances.append(following)
    return chances
