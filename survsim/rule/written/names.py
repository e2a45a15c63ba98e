"""The names that an expression may use."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from survsim.errors import InputError
from survsim.notation.names import find, fold
from survsim.rule.views import SCORES
from survsim.rule.written.grammar import KEYWORDS
from survsim.rule.written.nodes import NUMBER, TEMPERATURE, TRUTH, VOLUME, WEIGHT, WORD, Home, Node


class Name(NamedTuple):
    home: Home
    kind: str = NUMBER
    choices: tuple[str, ...] = ()
    node: Node | None = None  # what a knob or a term stands for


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


def new_name(typed: str, taken: Iterable[str]) -> str:
    """How a name that a file declares is spelled in expressions."""
    name = fold(typed)
    if not re.fullmatch(r"[^\W\d_]\w{0,39}", name) or re.fullmatch(r"[dw][0-9]*", name) or name in KEYWORDS:
        raise InputError("cannot be a name. Use up to 40 letters, digits and _, and no die or word such as `if`.")
    if (same := find(name, taken)) is not None:
        advice = " For its starting value, use `sheet`." if BUILT_IN.get(same) == Name("character") else ""
        raise InputError(f'"{same}" already has a meaning, so choose another name.{advice}')
    return name
