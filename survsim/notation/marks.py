"""The marks that may follow dice: keeping, exploding, rerolls, floors and success counts."""

import re

from survsim.errors import InputError
from survsim.notation.odds import Handful

_FACES = r"(?:[<>]=?|=)?[0-9]+"
# An x before a number multiplies.
MARK = (
    rf"!!?(?!=)|x(?![<>=]|[ ]?[0-9(])|(?:ro|rr|r|cs|t){_FACES}|(?:min|max)[0-9]+|(?:k[hl]?|d[hl])(?:[0-9]+|(?![a-wyz]))"
)
_DIE = r"[dw](?:[0-9]+|%)(?:[a-z!]+[<>=]*[0-9]*)*?"
_OTHER_ROLLERS = {
    rf"{_DIE}mi[0-9]": 'For a least result on each die, write it like "1d20min10".',
    rf"{_DIE}ma[0-9]": 'For a greatest result on each die, write it like "1d20max10".',
    rf"{_DIE}(?:!p|!o|xo|x[<>=0-9]|i?e[<>=0-9]*\b|![0-9])": 'A die can explode only on its top face, as in "1d6!".',
    rf"{_DIE}(?:cf|df|sf|f)[<>=0-9]": 'Take failures away in a rule, as in "count 6 in roll - count 1 in roll".',
    rf"{_DIE}(?:cs|ro|rr|r)\b": 'Say which faces, as in "5d6cs>=5" or "1d20ro1".',
    rf"{_DIE}(?:ra|ir)[0-9]": 'To reroll once, write it like "1d20ro1". To reroll until it is not 1, "1d20r1".',
    rf"{_DIE}(?:[bw]|p[hl]?|d)[0-9]": 'To keep or drop dice, write it like "4d6kh3" or "4d6dl1".',
    rf"{_DIE}(?:s[ad]?|mt?)\b": "Sorting and matching change no odds, so leave that mark out.",
    rf"{_DIE} ?(?:adv|dis)": 'For advantage write "2d20kh1", and for disadvantage "2d20kl1".',
    r"\{.*\}k": 'For the better of unlike dice, write "max(d8, d6)" in a rule.',
    r"^[/!.]r(?:oll)? |\[\[": 'Leave out the chat command and its brackets, as in "1d20 + 5".',
    r"@": 'Write a score by its own name, as in "d20 + con_bonus".',
}


def marked(handful: Handful, marks: list[str], typed: str) -> Handful:
    """Marks apply from left to right."""
    kinds = [_kind(mark) for mark in marks]
    if len(set(kinds)) < len(kinds):
        raise InputError(f'"{typed}" has too many marks: dice may explode once, and keep or drop once.')
    if ("explode" in kinds and not {"explode", "keep"}.issuperset(kinds)) or {"count", "keep"}.issubset(kinds):
        raise InputError(f'"{typed}" mixes marks that survsim cannot join. Explode, or count successes, on their own.')
    if "reroll" in kinds[1:] or "count" in kinds[:-1]:
        raise InputError(f'in "{typed}", put a reroll first and a count last, as in "4d6r1kh3" or "5d6ro1cs>=5".')
    for kind, mark in zip(kinds, marks, strict=True):
        if kind in ("explode", "keep"):
            handful = _explode(handful, typed) if kind == "explode" else _keep(handful, mark, typed)
        elif kind in ("min", "max"):
            if not 1 <= (limit := int(mark[3:])) <= handful.sides or limit < handful.least:
                raise InputError(f'in "{typed}", {kind} must be a face of the die.')
            handful = handful._replace(least=limit) if kind == "min" else handful._replace(most=limit)
        elif kind == "count":
            handful = handful._replace(hits=_faces(re.sub("^t(?=[0-9])", "cs>=", mark), handful.sides, typed))
        else:
            handful = handful._replace(reroll=_faces(mark, handful.sides, typed), rerolls_once=mark.startswith("ro"))
    return handful


def advice(text: str) -> str | None:
    """What to write for another roller's notation, if the text has some."""
    return next((words for pattern, words in _OTHER_ROLLERS.items() if re.search(pattern, text)), None)


def _kind(mark: str) -> str:
    kinds = {"!": "explode", "x": "explode", "r": "reroll", "c": "count", "t": "count", "m": mark[:3]}
    return kinds.get(mark[0], "keep")


def _faces(mark: str, sides: int, typed: str) -> tuple[int, ...]:
    """Rollers differ on whether < and > take in the number, so only one reading may do anything."""
    word, sign, digits = re.findall(r"([a-z]+)([<>=]*)([0-9]+)", mark)[0]
    number, faces = int(digits), range(1, sides + 1)
    readings = {"<=": faces[:number], ">=": faces[max(0, number - 1) :], "=": faces[max(0, number - 1) : number]}
    readings |= {"<": faces[: max(0, number - 1)], ">": faces[number:]}
    signs = [sign, f"{sign}="] if sign in ("<", ">") else [sign or "="]
    useful = [readings[one] for one in signs if 0 < len(readings[one]) < sides]
    if len(useful) > 1:
        beside = number + (1 if sign == ">" else -1)
        raise InputError(
            f'dice rollers differ on whether "{typed}" takes in the {number}. '
            f'Write "{word}{sign}={number}" if it does, and "{word}{sign}={beside}" if not.'
        )
    if not useful:
        raise InputError(f'"{mark}" in "{typed}" picks out all of the faces of a d{sides}, or none.')
    return tuple(useful[0])


def _explode(handful: Handful, typed: str) -> Handful:
    if handful.sides == 1:
        raise InputError(f'"{typed}" never ends: a one-sided die always explodes.')
    return handful._replace(explodes="after" if handful.keep < handful.dice else "before")


def _keep(handful: Handful, mark: str, typed: str) -> Handful:
    kind, digits = re.findall("([a-z]+)([0-9]*)", mark)[0]
    keep = handful.dice - int(digits or 1) if kind.startswith("d") else int(digits or 1)
    if not 1 <= keep <= handful.dice:
        raise InputError(f'"{typed}" must keep at least one die, and no more than the {handful.dice} that it rolls.')
    return handful._replace(keep=keep, lowest=kind in ("kl", "dh") and keep < handful.dice)
