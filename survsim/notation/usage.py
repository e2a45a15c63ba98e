"""Usage dice, which step down a chain of sizes on a low roll, and are gone after the last."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from survsim.errors import InputError
from survsim.notation.dice import check_dice
from survsim.notation.quantities import parse_faces, show_faces
from survsim.notation.text import Typed, tidy, unreadable

STANDARD_CHAIN = (20, 12, 10, 8, 6, 4)
ONE_TO_TWO = frozenset({1, 2})
ONE_TO_THREE = frozenset({1, 2, 3})

_STEPS_ON = {"*d": ONE_TO_THREE, "dr": ONE_TO_THREE, "δ": ONE_TO_THREE, "δd": ONE_TO_THREE, "ud": ONE_TO_TWO}
_MARKS = {None: "d", ONE_TO_TWO: "Ud", ONE_TO_THREE: "*d"}
# The lazy "??" leaves the star of "3*d4" to the die, and takes that of "3*Ud4" as "times".
_TERM = r"(?:([0-9]+) ?[x×*]?? ?)?(\* ?d|ud|dr|δd?|d|w) ?([0-9]+|%)"
_FACES = r"[0-9]+(?: ?(?:-|to|or) ?[0-9]+)?"
# Where a size is written with its "d", the bare numbers after "on" are all faces.
_LINK = (
    r"(1?(?:\* ?d|ud|dr|δd?|d|w) ?)?([0-9]+|%)"
    rf"(?: ?\((?:on )?([^()]*)\)| on (?:an? )?({_FACES}(?(1)(?:, ?{_FACES}\b(?! on| ?\())*)))?"
    r"(?:$| ?(?:-*>|=>|[,/-]) ?(?=.)| )"
)

Several = Typed | Iterable[Typed] | None


@dataclass(frozen=True)
class UsageDice:
    """The sizes of some usage dice. `steps_on` is None where their spelling leaves it open."""

    dice: tuple[int, ...]
    steps_on: frozenset[int] | None = None

    def __str__(self) -> str:
        mark = _MARKS.get(self.steps_on, "d")
        gap = " " if mark == "Ud" else ""
        runs = [(len(list(run)), sides) for sides, run in groupby(self.dice)]
        return " + ".join(f"{f'{count}{gap}' if count > 1 else ''}{mark}{sides}" for count, sides in runs)


def parse_usage(text: Typed | UsageDice) -> UsageDice:
    """Read "*d20", "3*d4", "*d12 + *d8", "2 Ud6", "dR10", "Δ8" or a bare "d20"."""
    if isinstance(text, UsageDice):
        return text
    dice: list[int] = []
    kinds = set()
    for part in re.split(r" ?(?:[+,]|\band\b) ?", tidy(text, "usage dice")):
        term = re.fullmatch(_TERM, part)
        if not term:
            raise unreadable(text, "usage dice", '"d20", "Ud8", "3*d4" or "d12 + d8"')
        count, sides = int(term[1] or 1), 100 if term[3] == "%" else int(term[3])
        check_dice(count and count + len(dice), sides)
        dice += [sides] * count
        kinds.add(_STEPS_ON.get(term[2].replace(" ", "")))
    if len(kinds) > 1:
        raise InputError(
            f'"{text}" mixes kinds of usage dice: Ud steps down on 1–2; *d, dR and Δ on 1–3; '
            "and a bare d leaves it open. Write them all one way."
        )
    return UsageDice(tuple(dice), kinds.pop())


def faces_on(die: int, faces: Collection[int]) -> int:
    """How many of these faces the die has."""
    return sum(face <= die for face in faces)


class Link(NamedTuple):
    """A size on a chain that steps down on faces of its own."""

    sides: int
    faces: frozenset[int]


Links = tuple[int | Link, ...]


def parse_chain(text: Typed | Iterable[Typed]) -> Links:
    """Read "d20 -> d12", "d8, d6, d6, d4", "d8 on 1-2, d6 on 1-3" or a list of sizes, largest first."""
    what, example = "a chain of dice", '"d12, d8, d4" or "d8 on 1-2, d6 on 1-3"'
    items = [text] if isinstance(text, Typed) or not isinstance(text, Iterable) else text
    rest = re.sub(r"(?:[-=>,/ ])+(?:gone|empty|nothing|0)$", "", " -> ".join(tidy(item, what) for item in items))
    links: list[int | Link] = []
    while rest or not links:
        if not (link := re.match(_LINK, rest)):
            raise unreadable(text, what, example)
        sides, faces, rest = parse_usage(f"d{link[2]}").dice[0], link[3] or link[4], rest[link.end() :]
        links.append(Link(sides, parse_faces(faces)) if faces else sides)
    if any(larger < smaller for larger, smaller in pairwise(Chain(tuple(links)).sizes)):
        raise InputError(f'a chain runs from the largest die to the smallest, like {example}, and "{text}" does not.')
    return tuple(links)


def show_chain(links: Iterable[int | Link]) -> str:
    return " → ".join(
        f"d{link.sides} ({show_faces(link.faces)})" if isinstance(link, Link) else f"d{link}" for link in links
    )


@dataclass(frozen=True)
class Chain:
    """How usage dice step down, wherever they are used. A `place` counts along the chain from its largest die."""

    links: Links = STANDARD_CHAIN
    steps_on: frozenset[int] = ONE_TO_THREE

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        return tuple(link.sides if isinstance(link, Link) else link for link in self.links)

    def place_of(self, die: int) -> int:
        """The first of that size."""
        if die not in self.sizes:
            raise InputError(f"d{die} is not on the chain {show_chain(self.links)}. Give a chain that includes it.")
        return self.sizes.index(die)

    def step_chance(self, place: int, plus: int = 0) -> Fraction:
        """A roll below 1 reads as 1."""
        link, sides = self.links[place], self.sizes[place]
        faces = link.faces if isinstance(link, Link) else self.steps_on
        return Fraction(sum(max(face + plus, 1) in faces for face in range(1, sides + 1)), sides)

    def way_down(self, dice: Sequence[int]) -> list[int]:
        """The places that these dice go through, one die at a time and the smallest first."""
        return [place for die in sorted(dice) for place in range(self.place_of(die), len(self.links))]

    def mean_uses(self, places: Sequence[int]) -> list[Fraction]:
        """From each of these places to the end of them, counting the roll that empties the last."""
        chances = {place: self.step_chance(place) for place in set(places)}
        for place in (place for place, chance in chances.items() if not chance):
            raise InputError(f"a d{self.sizes[place]} has none of the faces that step down, so it would last for ever.")
        return list(accumulate(1 / chances[place] for place in reversed(places)))[::-1]


def read_chain(spelled: frozenset[int] | None, steps_on: Several = None, links: Several = None) -> Chain:
    """`spelled` are the faces that the spelling of the dice asks for, if it does."""
    faces = (spelled or ONE_TO_THREE) if steps_on is None else parse_faces(steps_on)
    return Chain(STANDARD_CHAIN if links is None else parse_chain(links), faces)
