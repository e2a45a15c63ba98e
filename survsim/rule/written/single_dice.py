"""One roll read in several ways: its total, its highest and lowest die, doubles, and how many show some faces."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from survsim.errors import InputError
from survsim.notation.dice import MAX_SIDES, check_dice, parse_dice
from survsim.notation.quantities import show_faces
from survsim.rule.written.nodes import NEVER, Node, is_rolled, terms
from survsim.rule.written.script import Clause
from survsim.rule.written.spread import MAX_WORK

Way = Any  # "total", "highest_of_roll", "lowest_of_roll", "doubles", or a set of faces to count
_PAIR = frozenset({0})  # in place of the faces seen, once two match


class Like(NamedTuple):
    """Like dice, as a term of the roll."""

    sign: int
    dice: int
    sides: int
    marks: str | frozenset[int]  # or the faces that "count" counts


def handfuls_of(clause: Clause) -> list[tuple[int, Node]]:
    """The terms of its roll that are dice, each with its sign."""
    assert clause.roll
    rolled = [term for term in terms(clause.roll.args[0] if clause.has_target else clause.roll) if is_rolled(term[1])]
    for _, term in rolled:
        if term.op not in ("dice", "hits") or (term.op == "dice" and set("!kd") & set(term.value)):
            raise InputError('to read its single dice, make it a plain sum, such as "3d6" or "(pool)d6 + d8".')
    if (clause.advantage, clause.disadvantage) != (NEVER, NEVER):
        raise InputError("its single dice cannot be read with advantage. Add a die to the roll instead.")
    return rolled


@lru_cache(maxsize=1024)
def readings(handfuls: Sequence[Like], ways: Sequence[Way]) -> dict[tuple[int, ...], float]:
    """The odds of each set of answers. With no dice, all are 0."""
    odds: dict[tuple[Any, ...], float] = {tuple(frozenset() if way == "doubles" else 0 for way in ways): 1.0}
    work = 0
    for sign, dice, sides, marks in (one for one in handfuls if one.dice > 0 and one.sides > 0):
        check_dice(dice, sides)
        ((_, die),) = parse_dice(f"d{sides}{marks if isinstance(marks, str) else ''}").handfuls
        faces = [
            (face, die.worth(face) if isinstance(marks, str) else face in marks, chance)
            for face, chance in die.faces().items()
        ]
        for _ in range(dice):
            if (work := work + len(odds) * len(faces)) > 5 * MAX_WORK:
                raise InputError("its dice can be read in too many ways. Use fewer or smaller dice.")
            odds, before = defaultdict(float), odds
            for answers, share in before.items():
                for face, worth, chance in faces:
                    odds[tuple(_with(*pair, face, sign * worth) for pair in zip(ways, answers, strict=True))] += (
                        share * chance
                    )
    found: dict[tuple[int, ...], float] = defaultdict(float)
    for answers, share in odds.items():
        found[tuple(int(one == _PAIR) if isinstance(one, frozenset) else one for one in answers)] += share
    return dict(sorted(found.items()))


def shown_way(way: Way, answer: int) -> str:
    if way == "doubles":
        return "doubles" if answer else "no doubles"
    if isinstance(way, str):
        return f"{way.partition('_')[0]} {answer}"
    return f"{answer} showing {show_faces(way).replace(f'–{MAX_SIDES}', '+')}"


def _with(way: Way, so_far: Any, face: int, worth: int) -> Any:
    match way:
        case "total":
            return so_far + worth
        case "highest_of_roll":
            return max(so_far, face)
        case "lowest_of_roll":
            return min(so_far or face, face)
        case "doubles":
            return _PAIR if so_far == _PAIR or face in so_far else so_far | {face}
    return so_far + (face in way)
