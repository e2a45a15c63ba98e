"""Dice that fall at random, and dice that fall every way in turn."""

import random
from collections import defaultdict


class RandomDice:
    def __init__(self, seed):
        self.rng = random.Random(seed)

    def pick(self, options):
        """One of `options`, each as likely as the next."""
        return self.rng.choice(options)

    def weighted(self, chances):
        return self.rng.choices(list(chances), list(chances.values()))[0]

    def settle(self, throw):
        """What `throw(dice)` comes to. It must change nothing."""
        return throw(self)

    def exploding(self, sides):
        face = self.rng.randint(1, sides)
        return face + self.exploding(sides) if face == sides else face

    def ways(self, play):
        yield play(self), 1.0


class EveryWay:
    """Replays a function until its dice have fallen every way, as an odometer runs through its numbers."""

    def __init__(self):
        self.trail = []  # for each throw so far, the (value, chance) pairs not yet done with
        self.depth = 0

    def pick(self, options):
        return self._next(lambda: dict.fromkeys(options, 1 / len(options)))

    def weighted(self, chances):
        return self._next(lambda: chances)

    def settle(self, throw):
        """Falls that come to the same are played on only once."""

        def chances():
            merged = defaultdict(float)
            for value, chance in self.ways(throw):
                merged[value] += chance
            return merged

        return self._next(chances)

    def exploding(self, sides):
        raise NotImplementedError("exploding dice fall in endlessly many ways: use sampled()")

    def ways(self, play):
        """Each result of `play(dice)`, with its chance."""
        dice = EveryWay()
        while True:
            dice.depth = 0
            result = play(dice)
            chance = 1.0
            for left in dice.trail:
                chance *= left[-1][1]
            yield result, chance
            while dice.trail and len(dice.trail[-1]) == 1:
                dice.trail.pop()
            if not dice.trail:
                return
            dice.trail[-1].pop()

    def _next(self, chances):
        if self.depth == len(self.trail):
            self.trail.append([(value, float(chance)) for value, chance in chances().items() if chance > 0])
        self.depth += 1
        return self.trail[self.depth - 1][-1][0]


def happens(dice, chance):
    return dice.weighted({True: chance, False: 1 - chance})
