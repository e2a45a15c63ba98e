"""The grammar of expressions and actions. Text is only ever parsed into a tree; none of it is run as code."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from survsim.errors import InputError
from survsim.notation.marks import MARK, advice
from survsim.notation.names import find
from survsim.notation.text import tidy
from survsim.rule.written.nodes import WORD

if TYPE_CHECKING:
    from lark import Lark

MAX_DEPTH = 40
KEYWORDS = frozenset(
    "if then else and or not is vs half best worst total count true false lose gain fill stop nothing".split()  # noqa: SIM905
) | {"everyone", "someone", "no", "take", "above", "below"}

Tree = Any  # lark's: `data` names the rule, and `children` are trees and tokens

_MARKS = rf"({MARK})*"
_GRAMMAR = rf"""
    action: deed ["if" expression]
    ?deed: NAME ASSIGN expression -> change
        | "lose" expression -> lose
        | "gain" expression -> gain
        | "take" expression -> take
        | "fill" NAME -> fill
        | "stop" -> stop
        | "nothing" -> nothing
        | ENDING -> end
        | _USE [NUMBER] NAME -> use
        | _STEP NAME NAME -> step
        | _SHUFFLE NAME -> shuffle
        | _TURN_BACK -> turn_back
        | "everyone" ":"? deed -> everyone
        | "someone" ":"? deed -> someone

    ?expression: either | "if" either "then" expression "else" expression -> choice
    ?either: both | either "or" both -> either
    ?both: negated | both "and" negated -> both
    ?negated: comparison | "not" negated -> negated | "no" NAME -> none
    ?comparison: sum | sum COMPARE sum -> comparison
    ?sum: product | sum SIGN product -> arithmetic
    ?product: signed | product TIMES signed -> arithmetic
    ?signed: measured | SIGN signed -> signed | "half" signed -> half
    ?measured: pool | pool NAME -> measure
    ?pool: atom | dice | atom dice -> pool | HITS pool -> hits
    ?dice: DICE -> dice | _SIZED expression CLOSE -> sized
    ?atom: NUMBER -> number
        | CHANCE -> chance
        | FUDGE -> fudge
        | WORDS -> words
        | USAGE -> usage
        | _DRAW NAME -> draw
        | NAME -> name
        | NAME _ACES -> aces
        | POLL NAME -> poll
        | NAME "(" expression ("," expression)* CLOSE -> call
        | "(" expression CLOSE -> group

    ENDING.3: /(end|die)\b(?! ?[-+]?=)((?! if )[^=])*/
    _USE.3: /use (?=\w)/
    _STEP.3: /step (?=\w)/
    _SHUFFLE.3: /shuffle (?:the )?(?=\w)/
    _TURN_BACK.3: /turn[ _]back\b(?! ?[-+]?=)/
    _DRAW.3: /draw from (?:the )?/
    USAGE.3: /‹[^›]*›/
    HITS.3: /count [0-9][-0-9,+ ]* in\b/
    CHANCE.3: /[0-9]+(\.[0-9]+)? ?%|[0-9]+[ -]in[ -][0-9]+/
    FUDGE.3: /([1-9][0-9]*)?df\b/
    POLL.2: /(best|worst|total)\b/
    DICE.2: /[0-9]*[dw]([0-9]+|%)(?![0-9_]){_MARKS}/
    _SIZED.2: /d\(/
    CLOSE: /\){_MARKS}/
    COMPARE.2: /[<>=!]=|=[<>]|[<>=]|(is not|is|at least|at most|above|below|more than|less than|vs)\b/
    NUMBER: /(?<!\/)(?<!\/ )([0-9]+ )?[0-9]+\/[0-9]+(?![0-9.]|[dw][0-9])|[0-9]*\.?[0-9]+/
    NAME: /[^\W\d]\w*/
    WORDS: /"[^"]*"|'[^']*'/
    ASSIGN: /[-+]?=/
    SIGN: /[-+]/
    TIMES: /[*\/]/
    _ACES: /!(?!=)/
    %ignore " "
"""
_SIGNS = str.maketrans({"≥": ">=", "≤": "<=", "≠": "!=", "×": "*", "÷": "/", "°": " "})
_EXAMPLES = {
    "expression": '"water < need" or "d20 + con_bonus >= 12"',
    "action": '"exhaustion += 1", "lose 1d6 hp" or "die if hp < 5", with ";" between actions',
}


@contextmanager
def advising(text: object) -> Iterator[None]:
    """Where text fails that is in another dice roller's notation, say what to write."""
    try:
        yield
    except InputError as error:
        if re.search("no unit|cannot read|sign is missing", str(error)) and (instead := advice(str(text).lower())):
            raise InputError(f'cannot read "{text}". {instead}') from None
        raise


def parse(text: object, start: Literal["expression", "action"], names: Mapping[str, Any]) -> Tree:
    """`names` are those in use, which may be typed with spaces or hyphens in place of `_`."""
    from lark import UnexpectedInput

    tidied = _respelled(tidy(str(text).lower() if isinstance(text, bool) else text, f"an {start}"), names)
    try:
        tree = _parser().parse(tidied, start=start)
    except UnexpectedInput as error:
        at_end = getattr(getattr(error, "token", None), "type", "") == "$END"
        where = "it stops short" if at_end else f'it goes wrong at "{tidied[error.pos_in_stream :]}"'
        raise InputError(f'cannot read "{text}": {where}. Write it like {_EXAMPLES[start]}.') from None
    if _depth(tree) > MAX_DEPTH:
        raise InputError(f'"{text}" is nested deeper than the limit of {MAX_DEPTH} levels.')
    return tree


def _respelled(text: str, names: Mapping[str, Any]) -> str:
    text = " ".join(re.sub(r"\bdegrees?\b", " ", text.translate(_SIGNS)).split())
    text = re.sub(r"\bhalf (?:of )?(an? |the )?", lambda half: "1/2 " if half[1] in ("a ", "an ") else "half ", text)
    text = re.sub(r"\b(dc|tn)( |-?)(?=[0-9])", lambda at: at[0] if at[1] in names and at[2] != " " else "", text)
    for name in sorted((name for name in names if "_" in name), key=len, reverse=True):
        words = name.split("_")
        if words[-1] in text:
            # "water-need" is a subtraction, since each word is a name of its own.
            gap = "[ _]" if all(find(word, names) for word in words) else "[-_ ]"
            text = re.sub(rf"\b{gap.join(map(re.escape, words))}\b", name, text)
    return _in_full(text, names)


def _in_full(text: str, names: Mapping[str, Any]) -> str:
    """The short ways of saying things, in the grammar's own."""
    for name in (name for name, it in names.items() if it.kind == WORD and name in text):
        word = r"(?!(?:and|or|if|then|else|not)\b)[^\W\d][\w-]*"
        text = re.sub(rf"\b({name} ?(?:is not|is|[!=]?=) ?)({word}(?: {word})+)", r'\1"\2"', text)
    text = re.sub(r"\b(high|low)est of ([0-9]*d[0-9]+)\b", lambda at: f"{at[2]}k{at[1][0]}1", text)
    text = re.sub(r"\b([0-9]*d[0-9]+) ?x ?(?=[0-9(])", r"\1 * ", text)
    if "draw" not in names:
        text = re.sub(r"\bdraw (?!from )", "draw from ", text)
    for word, test in {
        "anyone": "> 0",
        "someone": "> 0",
        "everyone": "= living",
        "nobody": "= 0",
        "no one": "= 0",
    }.items():
        if word not in names:
            text = re.sub(rf"\b{word} is not (\w+)", rf"(living - total \1 {test})", text)
            text = re.sub(rf"\b{word} is (\w+)", rf"(total \1 {test})", text)
    text = re.sub(r"(?<=[<>=]) ?((?:\* ?d|(?:[0-9]+ )?(?:ud|dr|δ))[0-9]+)\b", lambda at: _usage(at, names), text)
    text = re.sub(r"(?<=[0-9)]) u\.?s\.? (?=gal|q|p|cup|fl)", " ", text)
    amount = r"[0-9][0-9./ ]* ?([a-z]+)"
    two = rf"\b({amount}) and ({amount})(?=$|\)| (?:and|or|if|then|else)\b)"
    return re.sub(two, lambda at: f"({at[1]} + {at[3]})" if _are_units(at[2], at[4], names) else at[0], text)


def _usage(found: re.Match[str], names: Mapping[str, Any]) -> str:
    return found[0] if found[1] in names else f" ‹{found[1]}›"


def _are_units(one: str, other: str, names: Mapping[str, Any]) -> bool:
    return not any(word in names or word in ("d", "df") for word in (one, other))


def _depth(tree: Tree) -> int:
    return 1 + max(map(_depth, tree.children), default=0) if hasattr(tree, "children") else 0


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr", start=["expression", "action"])
