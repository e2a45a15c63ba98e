"""Checks and saves: which dice are the natural roll, and how penalties count."""

from collections.abc import Collection
from dataclasses import replace

from survsim.errors import InputError
from survsim.rule.written.bounds import direction
from survsim.rule.written.measures import as_kind
from survsim.rule.written.nodes import (
    NUMBER,
    OVER,
    TRUTH,
    UNDER,
    Node,
    Var,
    apply,
    constant,
    is_rolled,
    named,
    terms,
    walk,
)

Terms = list[tuple[int, Node]]


def as_roll(node: Node, heeds: bool) -> Node:
    """A check comes back with its dice on the left, and with penalties that make success less likely."""
    if not is_rolled(node):
        raise InputError('has no dice. Write it like "d20" or "d20 + con_bonus >= 12", or use `when` and `do`.')
    if node.op not in OVER + UNDER:
        return node if node.kind == TRUTH else as_kind(node, NUMBER)
    op, (dice, target) = node.op, node.args
    if not is_rolled(dice):
        op, dice, target = op.translate(str.maketrans("<>", "><")), target, dice
    if heeds:
        dice = _with_penalties(dice, "-" if op in OVER else "+", dice)
    return Node(op, TRUTH, (dice, target))


def heeding(node: Node, own: Collection[Var]) -> Node:
    """Each comparison of dice with one of a character's `own` scores takes their penalties against that score."""
    if node.op == "poll" or not is_rolled(node):
        return node
    node = replace(node, args=tuple(heeding(arg, own) for arg in node.args))
    if node.op not in OVER + UNDER:
        return node
    left, right = node.args
    helps = direction(Node("-", NUMBER, node.args), own)
    if helps == 0:
        return node
    is_on_left = direction(left, own) != 0 if helps is None else helps > 0
    return replace(node, args=(_with_penalties(left, "-" if is_on_left else "+", node), right))


def natural_and_rest(total: Node) -> tuple[Terms, Terms]:
    """The terms that are of the first kind of dice written, and all the others."""
    signed = terms(total)
    first = next(_kind(term) for _, term in signed if is_rolled(term))
    is_natural = [is_rolled(term) and _kind(term) == first for _, term in signed]
    return (
        [term for term, natural in zip(signed, is_natural, strict=True) if natural],
        [term for term, natural in zip(signed, is_natural, strict=True) if not natural],
    )


def _kind(term: Node) -> Node:
    """The size of its first die."""
    die = next((part for part in walk(term) if part.op in ("dice", "die")), term)
    return die.args[1] if die.op == "dice" else die


def _with_penalties(side: Node, sign: str, check: Node) -> Node:
    side = apply(sign, side.kind, side, named(Var("character", "penalty")))
    if any(part.op == "dice" and part.args[1] == constant(20) for part in walk(check)):
        side = apply(sign, side.kind, side, named(Var("character", "d20_penalty")))
    return side
