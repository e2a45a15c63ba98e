"""Reads what a rule does: "exhaustion += 1", "lose 1 day", "end safe"."""

import re
from collections.abc import Iterable

from survsim.errors import InputError
from survsim.notation.names import find, match
from survsim.rule.written.amounts import as_amount, doubt_about
from survsim.rule.written.grammar import Tree, parse
from survsim.rule.written.names import STORES
from survsim.rule.written.nodes import ALWAYS, NUMBER, TIME, TRUTH, Node, Var, apply, constant
from survsim.rule.written.reader import Reader, as_kind
from survsim.rule.written.script import DEAD, Action, is_death

MAX_ACTIONS = 20


def ending_name(typed: str) -> str:
    """Every way of writing a death begins "dead"."""
    return re.sub(r"(?i)^(?:dead|death|die[sd]?)(?:$|[ _-](?:of|from|by)[ _-](?=\S))", _dead, typed.strip())


def _dead(found: re.Match[str]) -> str:
    return DEAD if found.end() == len(found.string) else f"{DEAD} of "


def read_actions(texts: Iterable[str], reader: Reader) -> tuple[Action, ...]:
    pieces = [piece.strip() for text in texts for piece in re.split(r"[;\n]", text) if piece.strip()]
    if len(pieces) > MAX_ACTIONS:
        raise InputError(f"has more than the limit of {MAX_ACTIONS} actions.")
    actions = []
    for piece in pieces:
        deed, condition = parse(piece, "action", reader.characters.scope | reader.scope).children
        only_if = ALWAYS if condition is None else as_kind(reader.node(condition), TRUTH)
        if deed.data in ("everyone", "someone"):
            action = Action(str(deed.data), passed_on=_passed_on(deed, reader))
        elif deed.data != "nothing":
            action = _deed(deed, reader, reader)
        else:
            continue
        actions.append(action._replace(only_if=only_if, text=piece))
    return tuple(actions)


def _passed_on(deed: Tree, sender: Reader) -> Action:
    """What is changed is the receiver's. In the amount, a name that the sender has is the sender's."""
    if deed.children[0].data == "stop":
        raise InputError(f'"stop" cannot follow "{deed.data}".')
    both = Reader(sender.characters.scope | sender.scope, characters=sender.characters)
    both.knobs_used = sender.knobs_used
    return _deed(deed.children[0], sender.characters, both)


def _deed(deed: Tree, doer: Reader, amounts: Reader) -> Action:
    match deed.data, deed.children:
        case "change", [name, sign, amount]:
            return _change(name, sign, amount, doer, amounts)
        case "lose" | "gain", [amount]:
            sign = "-=" if deed.data == "lose" else "+="
            if amount.data == "measure" and find(str(amount.children[1]), doer.scope):  # "lose 1d6 hp"
                return _change(amount.children[1], sign, amount.children[0], doer, amounts)
            node = amounts.node(amount)
            if store := next((store for store, kind in STORES.items() if kind == node.kind), None):  # "lose 1 pint"
                return _change(store, sign, amount, doer, amounts)
            time = as_kind(node, TIME)
            return Action("delay", amount=time if deed.data == "lose" else _negative(time))
        case "take", [amount]:
            if amount.data != "measure" or amount.children[1] != "damage":
                raise InputError('"take" is for damage, as in "take 1d6 damage".')
            return _change("hp", "-=", amount.children[0], doer, amounts)
        case "fill", [name]:
            stores = [*STORES, *(store for store, it in doer.scope.items() if it.home == "store")]
            return Action("fill", Var("store", match(str(name), stores, "store")))
        case "end", [text]:
            ending = ending_name(text.removeprefix("end")) or "ended"
            if text.startswith("die") and not is_death(ending):
                raise InputError(f'cannot read "{text}". Write "die", or give a cause, as in "die of thirst".')
            if doer.of_party and is_death(ending):
                raise InputError(f'a party cannot die as one. Write "everyone: {text}" or "someone: {text}".')
            return Action("end", ending=ending)
        case "stop", []:
            return Action("stop")
    raise InputError(f'"{deed.data}" cannot follow "everyone" or "someone".')


def _change(typed: str, sign: str, tree: Tree, doer: Reader, amounts: Reader) -> Action:
    node = amounts.node(tree)
    name = match(str(typed), doer.scope, "counter or track")
    home, kind, *_ = doer.scope[name]
    doubt = doubt_about(node)
    amount = as_kind(as_amount(node), kind if name in STORES else NUMBER)
    amount = _negative(amount) if sign == "-=" else amount
    if name in STORES or home == "store":
        if sign == "=":
            raise InputError(f'a store can only be added to, taken from or filled, as in "fill {name}".')
        return Action("stock", Var("store", name), amount, doubt=doubt)
    if home not in ("character", "party", "track", "counter", "party counter") or kind != NUMBER:
        raise InputError(f'"{name}" cannot be changed. Counters, tracks, scores and stores can.')
    if home == "character" and doer.of_party:
        raise InputError(f'"{name}" belongs to each character. Write "everyone: {name} {sign} ..." or "someone: ...".')
    if home == "party" and not doer.of_party:
        raise InputError(f'"{name}" belongs to the party, so only a rule with who = "party" can change it.')
    return Action("set" if sign == "=" else "add", Var(home, name), amount, doubt=doubt)


def _negative(amount: Node) -> Node:
    return apply("-", NUMBER if amount.kind == TRUTH else amount.kind, constant(0), amount)
