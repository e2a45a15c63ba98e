"""The names that an expression may use."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from survsim.errors import InputError
from survsim.notation.names import find, fold
from survsim.notation.usage_store import UsageStore
from survsim.rule.views import SCORES
from survsim.rule.written.grammar import KEYWORDS
from survsim.rule.written.nodes import DISTANCE, NUMBER, TEMPERATURE, TRUTH, VOLUME, WEIGHT, WORD, Home, Node, Var


class Deck(NamedTuple):
    cards: tuple[tuple[int, int], ...]  # each value, and how many cards have it
    words: tuple[str, ...] = ()  # where the cards have names, their values count these from 1

    @property
    def size(self) -> int:
        return sum(number for _, number in self.cards)


class Name(NamedTuple):
    home: Home
    kind: str = NUMBER
    choices: tuple[str, ...] = ()
    node: Node | None = None  # what a knob or a term stands for
    usage: UsageStore | None = None  # of a usage die on the sheet
    deck: Deck | None = None


Scope = dict[str, Name]

BODY = ("hp", *SCORES)
STAGE_TRACKS = ("penalty", "d20_penalty", "slowed", "save_disadvantage")
ILLS = ("fatigue", "exhaustion", *STAGE_TRACKS)  # the tracks on which more is worse
STORES = {"water": VOLUME, "food": WEIGHT}
OF_THE_ROLL = ("result", "natural", "margin")

BUILT_IN: Scope = {
    **dict.fromkeys((*BODY, *ILLS), Name("character")),
    **{f"starting_{name}": Name("starting") for name in BODY},
    **{f"{score}_bonus": Name("alias") for score in SCORES},
    **{f"{store}{end}": Name("issue", kind) for store, kind in STORES.items() for end in ("", "_need")},
    **{f"{store}_left": Name("alias", kind) for store, kind in STORES.items()},
    **{f"forage_{store}": Name("day", TRUTH) for store in STORES},
    **dict.fromkeys(("today", "party_size"), Name("day")),
    **dict.fromkeys(("living", "standing"), Name("headcount")),
    **dict.fromkeys(("halted", "animals_lost"), Name("party")),
    **dict.fromkeys((*OF_THE_ROLL, "rolls"), Name("roll")),
    "need": Name("alias"),
    "down": Name("character", TRUTH),
    "temperature": Name("day", TEMPERATURE),
    "activity": Name("day", WORD, ("inactive", "light", "moderate", "heavy")),
    "rest": Name("day", TRUTH),
}
# A name that a file declares wins over these.
YIELDING: Scope = {
    **dict.fromkeys(("hour", "days_left"), Name("gauge")),
    **dict.fromkeys(("distance_left", "distance_gone"), Name("gauge", DISTANCE)),
    **dict.fromkeys(("roll", "highest_of_roll", "lowest_of_roll"), Name("roll")),
    "doubles": Name("roll", TRUTH),
    "turned_back": Name("gauge", TRUTH),
    "weather": Name("day", WORD),
}
WEATHER = Var("day", "_weather")


def role(entry: str) -> Var:
    """Holds for the characters of one entry of the party."""
    return Var("character", f"_is {entry}")


def entry_of(var: Var) -> str | None:
    return var.name[4:] if var.home == "character" and var.name.startswith("_is ") else None


def new_name(typed: str, taken: Iterable[str]) -> str:
    """How a name that a file declares is spelled in expressions."""
    name = fold(typed)
    if not re.fullmatch(r"[^\W\d_]\w{0,39}", name) or re.fullmatch(r"[dw][0-9]*", name) or name in KEYWORDS:
        raise InputError("cannot be a name. Use up to 40 letters, digits and _, and no die or word such as `if`.")
    if (same := find(name, taken)) is not None:
        advice = " For its starting value, use `sheet`." if BUILT_IN.get(same) == Name("character") else ""
        raise InputError(f'"{same}" already has a meaning, so choose another name.{advice}')
    return name
