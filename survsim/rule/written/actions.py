"""What a rule does: "exhaustion += 1", "lose 1 day", "end safe"."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from survsim.errors import InputError
from survsim.notation.names import find, match
from survsim.rule.written.grammar import Tree, parse
from survsim.rule.written.names import STORES
from survsim.rule.written.nodes import ALWAYS, NUMBER, TIME, TRUTH, Node, apply, constant
from survsim.rule.written.reader import Reader, as_kind

MAX_ACTIONS = 20
DEAD = "dead"


class Action(NamedTuple):
    verb: str  # "add", "set", "stock", "fill", "delay", "stop", "end", "everyone" or "someone"
    name: str = ""
    amount: Node = ALWAYS
    only_if: Node = ALWAYS
    passed_on: "Action | None" = None  # what everyone or someone does


def ending_name(typed: str) -> str:
    """Every way of writing a death begins "dead"."""
    return re.sub(r"(?i)^(?:dead|death|die[sd]?)(?:$|[ _-](?:of|from|by)[ _-](?=\S))", _dead, typed.strip())


def _dead(found: re.Match[str]) -> str:
    return DEAD if found.end() == len(found.string) else f"{DEAD} of "


def is_death(ending: str) -> bool:
    return ending == DEAD or ending.startswith(f"{DEAD} of ")


def read_actions(texts: Iterable[str], reader: Reader, of_character: Reader) -> tuple[Action, ...]:
    """`of_character` reads what a party rule has everyone or someone do."""
    pieces = [piece for text in texts for piece in re.split(r"[;\n]", text) if piece.strip()]
    if len(pieces) > MAX_ACTIONS:
        raise InputError(f"has more than the limit of {MAX_ACTIONS} actions.")
    actions = []
    for piece in pieces:
        deed, condition = parse(piece.strip(), "action", of_character.scope | reader.scope).children
        only_if = ALWAYS if condition is None else as_kind(reader.node(condition), TRUTH)
        if deed.data in ("everyone", "someone"):
            if deed.children[0].data == "stop":
                raise InputError(f'"stop" cannot follow "{deed.data}".')
            actions.append(Action(str(deed.data), only_if=only_if, passed_on=_deed(deed.children[0], of_character)))
        elif deed.data != "nothing":
            actions.append(_deed(deed, reader)._replace(only_if=only_if))
    return tuple(actions)


def _deed(deed: Tree, reader: Reader) -> Action:
    match deed.data, deed.children:
        case "change", [name, sign, amount]:
            return _change(name, sign, reader.node(amount), reader)
        case "lose" | "gain", [amount]:
            sign = "-=" if deed.data == "lose" else "+="
            if amount.data == "measure" and find(str(amount.children[1]), reader.scope):  # "lose 1d6 hp"
                return _change(amount.children[1], sign, reader.node(amount.children[0]), reader)
            node = reader.node(amount)
            if store := next((store for store, kind in STORES.items() if kind == node.kind), None):  # "lose 1 pint"
                return _change(store, sign, node, reader)
            time = as_kind(node, TIME)
            return Action("delay", amount=time if deed.data == "lose" else _negative(time))
        case "take", [amount]:
            if amount.data != "measure" or amount.children[1] != "damage":
                raise InputError('"take" is for damage, as in "take 1d6 damage".')
            return _change("hp", "-=", reader.node(amount.children[0]), reader)
        case "fill", [name]:
            stores = [*STORES, *(store for store, it in reader.scope.items() if it.home == "store")]
            return Action("fill", match(str(name), stores, "store"))
        case "end", [text]:
            ending = ending_name(text.removeprefix("end")) or "ended"
            if text.startswith("die") and not is_death(ending):
                raise InputError(f'cannot read "{text}". Write "die", or give a cause, as in "die of thirst".')
            if reader.of_party and is_death(ending):
                raise InputError(f'a party cannot die as one. Write "everyone: {text}" or "someone: {text}".')
            return Action("end", ending)
        case "stop", []:
            return Action("stop")
    raise InputError(f'"{deed.data}" cannot follow "everyone" or "someone".')


def _change(typed: str, sign: str, amount: Node, reader: Reader) -> Action:
    name = match(str(typed), reader.scope, "counter or track")
    home, kind, *_ = reader.scope[name]
    amount = as_kind(amount, kind if name in STORES else NUMBER)
    amount = _negative(amount) if sign == "-=" else amount
    if name in STORES or home == "store":
        if sign == "=":
            raise InputError(f'a store can only be added to, taken from or filled, as in "fill {name}".')
        return Action("stock", name, amount)
    if home not in ("character", "party", "track", "counter") or kind != NUMBER:
        raise InputError(f'"{name}" cannot be changed. Counters, tracks, scores and stores can.')
    if home == "character" and reader.of_party:
        raise InputError(f'"{name}" belongs to each character. Write "everyone: {name} {sign} ..." or "someone: ...".')
    if home == "party" and not reader.of_party:
        raise InputError(f'"{name}" belongs to the party, so only a rule with who = "party" can change it.')
    return Action("set" if sign == "=" else "add", name, amount)


def _negative(amount: Node) -> Node:
    return apply("-", NUMBER if amount.kind == TRUTH else amount.kind, constant(0), amount)
