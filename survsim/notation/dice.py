"""Dice as people type them: "d20", "2d20kh1", "d8!", "1d6+con"."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from survsim.errors import InputError
from survsim.notation.marks import MARK, advice, marked
from survsim.notation.names import fold
from survsim.notation.odds import Handful
from survsim.notation.roll import Roll
from survsim.notation.text import MAX_NUMBER, Typed, tidy, unreadable

if TYPE_CHECKING:
    from lark import Lark

__all__ = ["MAX_DICE", "MAX_SIDES", "Roll", "TraitDie", "check_dice", "has_dice", "parse_dice", "parse_die"]

MAX_DICE = 1_000
MAX_SIDES = 10_000

_DICE = r"(?:([0-9]+) ?)?[dw]([0-9]+|%)"
_GRAMMAR = rf"""
    ?start: product | start "+" product -> plus | start "-" product -> minus
    ?product: signed | product _TIMES signed -> times
    ?signed: atom | "+" signed | "-" signed -> negative
    ?atom: NUMBER -> number | NAME -> name | DICE MARK* -> dice | "(" start ")"
    DICE.2: /{_DICE}/
    MARK.2: /{MARK}/
    NUMBER: /[0-9]+/
    NAME: /[a-z][a-z0-9_]*/
    _TIMES: /[*×x]/
    %ignore " "
"""


def has_dice(tidied: str) -> bool:
    """Whether tidied text holds a die."""
    return re.search(rf"(?<![a-z]){_DICE}", tidied) is not None


def check_dice(dice: int, sides: int) -> None:
    """Refuse a number of dice, or of sides, that is past the limits."""
    if not 1 <= dice <= MAX_DICE:
        raise InputError(f"the number of dice must be from 1 to {MAX_DICE:,}, not {dice}.")
    if not 1 <= sides <= MAX_SIDES:
        raise InputError(f"a die must have from 1 to {MAX_SIDES:,} sides, not {sides}.")


def parse_dice(text: Typed | Roll) -> Roll:
    """Read a sum of dice, whole numbers and names."""
    if isinstance(text, Roll):
        return text
    roll = _parse(tidy(text, "dice"))
    if roll is None and (instead := advice(tidy(text, "dice"))):
        raise InputError(f'cannot read "{text}". {instead}')
    if roll is None:
        raise unreadable(text, "dice", '"d20", "2d6+1", "d8!" or "2d20kh1"')
    return roll


@lru_cache(maxsize=1024)
def _parse(tidied: str) -> Roll | None:
    # A lone token needs no grammar, which saves loading one.
    if re.fullmatch(_DICE, tidied):
        roll = _Builder.dice([tidied])
    elif re.fullmatch("[0-9]+", tidied):
        roll = _Builder.number([tidied])
    else:
        from lark import UnexpectedInput

        try:
            parsed = _parser().parse(tidied)
        except UnexpectedInput:
            return None
        assert isinstance(parsed, Roll)
        roll = parsed
    if max(abs(times) for times, _ in (*roll.handfuls, *roll.named, (roll.plus, ""))) > MAX_NUMBER:
        raise InputError(f'"{tidied}" is too large: a number may be at most {MAX_NUMBER:,}.')
    roll.check_work()
    return roll


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr", transformer=_Builder)


class _Builder:
    """One method for each arrow in the grammar."""

    @staticmethod
    def plus(rolls: list[Roll]) -> Roll:
        return rolls[0] + rolls[1]

    @staticmethod
    def minus(rolls: list[Roll]) -> Roll:
        return rolls[0] + rolls[1].times(-1)

    @staticmethod
    def negative(rolls: list[Roll]) -> Roll:
        return rolls[0].times(-1)

    @staticmethod
    def times(rolls: list[Roll]) -> Roll:
        for roll, factor in (rolls, rolls[::-1]):
            if not factor.handfuls and not factor.named:
                return roll.times(factor.plus)
        raise InputError(f'cannot multiply "{rolls[0]}" by "{rolls[1]}": one side must be a plain number.')

    @staticmethod
    def number(tokens: list[str]) -> Roll:
        return Roll(plus=int(tokens[0]))

    @staticmethod
    def name(tokens: list[str]) -> Roll:
        return Roll(named=((1, fold(str(tokens[0]))),))

    @staticmethod
    def dice(tokens: list[str]) -> Roll:
        count, size = re.findall(_DICE, tokens[0])[0]
        dice, sides = int(count or 1), 100 if size == "%" else int(size)
        check_dice(dice, sides)
        return Roll(((1, marked(Handful(dice, sides, keep=dice), tokens[1:], "".join(tokens))),))


class TraitDie(NamedTuple):
    """A single die as on a character sheet."""

    sides: int
    plus: int = 0

    def __str__(self) -> str:
        return f"d{self.sides}{self.plus:+}" if self.plus else f"d{self.sides}"


def parse_die(text: Typed | TraitDie) -> TraitDie:
    """Read "d8", "D12+2", "1d6" or 8."""
    if isinstance(text, TraitDie):
        return text
    tidied = tidy(text, "a die")
    roll = parse_dice(f"d{tidied}" if re.fullmatch("[0-9]+", tidied) else text)
    match roll.handfuls:
        case ((1, Handful(dice=1, sides=sides, explodes="never", is_plain=True)),) if sides > 1 and not roll.named:
            return TraitDie(sides, roll.plus)
    raise unreadable(text, "a single die of two or more sides", '"d8" or "d12+2"')
