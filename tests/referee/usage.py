"""One usage die, at some place on its chain."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction

from referee.dice import happens

USUAL_CHAIN = "d20, d12, d10, d8, d6, d4"


@dataclass(frozen=True)
class UsageDie:
    chain: tuple  # pairs of a size and how many of its faces step it down, largest first
    place: int  # past the end of the chain once it is gone
    carried: int  # the place at the start

    @property
    def size(self):
        return self.chain[self.place][0] if self.place < len(self.chain) else 0

    @property
    def uses_left(self):
        """On average."""
        return sum(Fraction(size, faces) for size, faces in self.chain[self.place :])

    def used(self, dice):
        if not self.size:
            return self
        size, faces = self.chain[self.place]
        return self.stepped("down") if happens(dice, faces / size) else self

    def stepped(self, way):
        place = self.place + (1 if way == "down" else -1)
        return replace(self, place=max(0, min(place, len(self.chain))))

    def filled(self):
        return replace(self, place=min(self.place, self.carried))


def is_usage_die(value):
    if isinstance(value, dict):
        return "chain" in value or is_usage_die(value.get("carried"))
    return isinstance(value, str) and re.fullmatch(r"(Ud|\*d|dR|Δ)\d+", value) is not None


def usage_die(value):
    """Reads "Ud8", "*d6", or a table with a `chain` such as "d8 on 1-2, d6 on 1-3"."""
    table = value if isinstance(value, dict) else {"carried": value}
    carried = table.get("carried") or table["value"]
    usual_faces = 2 if carried.startswith("Ud") else 3
    links = re.findall(r"d(\d+)(?: on (\d+)(?:-(\d+))?)?", table.get("chain", USUAL_CHAIN))
    chain = tuple((int(size), int(high or low) - int(low) + 1 if low else usual_faces) for size, low, high in links)
    place = [size for size, _ in chain].index(int(re.search(r"\d+", carried)[0]))
    return UsageDie(chain, place, place)
