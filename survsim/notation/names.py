"""Keys and names, whatever their case, separators or side of the Atlantic."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from survsim.errors import InputError, hint

_SEPARATORS = re.compile(r"[\s_\-‐‑–—]+")
# Stems, so that "armoured" and "millilitres" follow.
_AMERICAN = {
    "armour": "armor",
    "vigour": "vigor",
    "succour": "succor",
    "favour": "favor",
    "colour": "color",
    "honour": "honor",
    "labour": "labor",
    "behaviour": "behavior",
    "sterilis": "steriliz",
    "stabilis": "stabiliz",
    "cannibalise": "cannibalize",
    "litre": "liter",
    "metre": "meter",
    "defence": "defense",
    "greyscale": "grayscale",
}
_BRITISH = re.compile("|".join(_AMERICAN))


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """The canonical form of a key or name: "Iron Armour" gives "iron_armor"."""
    joined = _SEPARATORS.sub("_", unicodedata.normalize("NFC", text).casefold().strip())
    return _BRITISH.sub(lambda stem: _AMERICAN[stem[0]], joined)


def in_british(key: str) -> str:
    """The other spelling of a folded key, where it has one: "iron_armor" gives "iron_armour"."""
    for british, american in _AMERICAN.items():
        key = key.replace(american, british)
    return key


def find(text: str, choices: Iterable[str]) -> str | None:
    """The choice that `text` spells, ignoring case and separators, or None."""
    return _find(str(text), tuple(choices))


def match(text: str, choices: Iterable[str], what: str) -> str:
    """The choice that `text` spells. Otherwise an error that offers the nearest one."""
    known = tuple(choices)
    found = find(text, known)
    if found is None:
        raise InputError(f'unknown {what} "{text}". {hint(str(text), known)}')
    return found


@lru_cache(maxsize=4096)
def _find(text: str, choices: tuple[str, ...]) -> str | None:
    # The closest spelling wins where two choices differ only in case or separators.
    for form in (str, fold, letters):
        wanted = form(text)
        for choice in choices:
            if form(choice) == wanted:
                return choice
    return None


def letters(text: str) -> str:
    """A separator counts only where no letter is beside it: "2-9" is not "29", nor "-5" "5"."""
    return re.sub(r"(?<=[^\W\d_])_|_(?=[^\W\d_])", "", fold(text))


def spaced(name: str) -> str:
    """A key as words: "lamp_oil" is "lamp oil"."""
    return re.sub(r"(?<=[^\W_])_(?=[^\W_])", " ", name)


def capital(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the rest as it is."""
    return text[:1].upper() + text[1:]


def listed(words: Iterable[str]) -> str:
    """As in "a, b and c"."""
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last
