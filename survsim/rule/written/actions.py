"""Reads what a rule does: "exhaustion += 1", "lose 1 day", "end safe"."""

import re
from collections.abc import Iterable

from survsim.errors import InputError
from survsim.notation.names import find, match
from survsim.rule.written.amounts import as_amount, doubt_about
from survsim.rule.written.grammar import Tree, advising, parse
from survsim.rule.written.measures import as_kind
from survsim.rule.written.names import STORES, WEATHER, YIELDING, Name, role
from survsim.rule.written.nodes import (
    ALWAYS,
    DIE,
    NUMBER,
    TEMPERATURE,
    TIME,
    TRUTH,
    WORD,
    Node,
    Var,
    apply,
    constant,
    is_rolled,
    named,
)
from survsim.rule.written.reader import Reader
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
        with advising(piece):
            actions += _read(piece, reader)
    return tuple(actions)


def receivers(who: str) -> tuple[str, Node]:
    """The verb that reaches them, and what must hold of each."""
    words = {"each": "everyone", "all": "everyone", "party": "everyone", "the weakest": "weakest"}
    words |= {word: word for word in ("everyone", "someone", "weakest")}
    return (words[word], ALWAYS) if (word := find(who, words)) else ("everyone", named(role(who.strip()), TRUTH))


def _read(piece: str, reader: Reader) -> list[Action]:
    who, text = (
        found.groups() if (found := re.fullmatch(r"(?i)(?!end |die )([^:=]+?) *:(.*)", piece)) else (None, piece)
    )
    move = re.fullmatch(r"(?i) *(?:roll(?: on| for)?|do) ([^\W\d][\w -]*?)( if .*)?", text)
    text = f"nothing{move[2] or ''}" if move else re.sub(r"(?i)^ *(?:heal|regain|recover) (?![-+=])", "gain ", text)
    deed, condition = parse(text, "action", YIELDING | reader.characters.scope | reader.scope).children
    only_if = ALWAYS if condition is None else as_kind(reader.node(condition), TRUTH)
    if move:
        return [Action("move", only_if=only_if, words=(move[1], who or ""), text=piece)]
    if who is None and deed.data in ("everyone", "someone"):
        who, deed = str(deed.data), deed.children[0]
    if deed.data == "nothing":
        return []
    times = _times(deed.children[0]) if deed.data == "use" else 1
    action = _deed(deed, reader, reader) if who is None else _passed_on(who, deed, reader)
    if times > 1 and is_rolled(only_if):
        raise InputError(f'"{piece}" would roll its `if` for each use. Put the roll under `roll`.')
    return [action._replace(only_if=only_if, text=piece)] * times


def _times(typed: str | None) -> int:
    if typed is not None and not (typed.isdecimal() and 0 < int(typed) <= MAX_ACTIONS):
        raise InputError(f'"use" takes a whole number from 1 to {MAX_ACTIONS}, as in "use 2 torches".')
    return int(typed or 1)


def _passed_on(who: str, deed: Tree, sender: Reader) -> Action:
    """What is changed is the receiver's. In the amount, a name that the sender has is the sender's."""
    if deed.data == "stop":
        raise InputError(f'"stop" cannot follow "{who}".')
    both = Reader(sender.characters.scope | sender.scope, characters=sender.characters)
    both.knobs_used = sender.knobs_used
    verb, only_if = receivers(who)
    action = _deed(deed, sender.characters, both)
    if find(who, ["party"]) and action.is_for_party:
        return _deed(deed, sender, sender)
    return Action(verb, passed_on=action._replace(only_if=only_if))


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
            return _of_store("fill", str(name), doer)
        case "use", [_, name]:
            return _of_store("use", str(name), doer)
        case "step", [name, way]:
            name, way = (way, name) if name in ("up", "down") else (name, way)
            return _of_store(
                "step", str(name), doer, 1 if match(str(way), ("down", "up"), "way to step") == "down" else -1
            )
        case "shuffle", [name]:
            decks = [name for name, it in doer.scope.items() if it.deck]
            return Action("shuffle", Var("deck", match(str(name), decks, "deck")))
        case "turn_back", []:
            return Action("turn back")
        case "end", [text]:
            ending = ending_name(text.removeprefix("end").replace("turned_back", "turned back")) or "ended"
            if text.startswith("die") and not is_death(ending):
                raise InputError(f'cannot read "{text}". Write "die", or give a cause, as in "die of thirst".')
            if doer.of_party and is_death(ending):
                raise InputError(f'a party cannot die as one. Write "everyone: {text}" or "someone: {text}".')
            return Action("end", ending=ending)
        case "stop", []:
            return Action("stop")
    raise InputError(f'"{deed.data}" cannot follow "everyone" or "someone".')


def _of_store(verb: str, typed: str, doer: Reader, way: int = 1) -> Action:
    """A usage die on the sheet is a track, which each of these sets."""
    name, it = doer.look_up(typed, "store")
    if it.usage and doer.of_party:
        raise InputError(f'"{name}" belongs to each character. Begin the action with "everyone:" or "someone:".')
    if it.usage:
        own = Var("character", name)
        after = {
            "fill": apply("max", NUMBER, named(own), named(Var("starting", name))),
            "use": Node("used", NUMBER, (named(own),), it.usage),
            "step": Node("stepped", NUMBER, (named(own), constant(way)), it.usage),
        }
        return Action("set", own, after[verb], of_usage=True)
    if it.home != "store" and not (name in STORES and verb == "fill"):
        instead = f'Write it like "{name} -= {"1 pint" if name == "water" else "1 lb" if name == "food" else 1}".'
        raise InputError(
            f'"{verb}" is for a store under `stores`, or a usage die. {instead * (verb != "fill")}'.strip()
        )
    return Action(verb, Var("store", name), constant(way))


def _of_day(name: str, it: Name, sign: str, tree: Tree, amounts: Reader) -> Action:
    var, words = WEATHER if it is YIELDING["weather"] else Var("day", name), list(it.choices)
    if name in ("today", "party_size") or it.kind == DIE or (sign != "=" and it.kind in (WORD, TRUTH)):
        raise InputError(f'"{name}" cannot be changed so. Write it like "temperature += 10 F" or "rest = true".')
    if it.kind == WORD:
        amount = amounts.word(tree, name, words)
        return Action("set day", var, amount, words=tuple(words))
    amount = as_kind(amounts.node(tree), it.kind)
    if sign != "=" and it.kind == TEMPERATURE and re.search(r"\bc(elsius)?\b", " ".join(tree.scan_values(bool))):
        amount = apply("-", TEMPERATURE, amount, constant(32, TEMPERATURE))  # 10 C warmer is 18 F warmer
    return Action("set day" if sign == "=" else "add day", var, _negative(amount) if sign == "-=" else amount)


def _change(typed: str, sign: str, tree: Tree, doer: Reader, amounts: Reader) -> Action:
    name, it = doer.look_up(str(typed), "counter or track")
    home, kind = it.home, it.kind
    if home == "day":
        return _of_day(name, it, sign, tree, amounts)
    if kind == WORD and home in ("counter", "party counter") and sign == "=":
        return Action("set", Var(home, name), amounts.word(tree, name, list(it.choices)))
    if it.usage:
        raise InputError(f'"{name}" is a usage die. Write "use {name}" to roll it, or "step {name} down".')
    node = amounts.node(tree)
    doubt = doubt_about(node)
    amount = as_kind(as_amount(node), kind if name in STORES else NUMBER)
    amount = _negative(amount) if sign == "-=" else amount
    if name in STORES or home == "store":
        if sign == "=":
            raise InputError(f'a store can only be added to, taken from or filled, as in "fill {name}".')
        return Action("stock", Var("store", name), amount, doubt=doubt)
    if home not in ("character", "party", "track", "counter", "party counter") or kind != NUMBER:
        raise InputError(f'"{name}" cannot be changed. Counters, tracks, scores, stores and conditions can.')
    if home == "character" and doer.of_party:
        raise InputError(f'"{name}" belongs to each character. Write "everyone: {name} {sign} ..." or "someone: ...".')
    return Action("set" if sign == "=" else "add", Var(home, name), amount, doubt=doubt)


def _negative(amount: Node) -> Node:
    return apply("-", NUMBER if amount.kind == TRUTH else amount.kind, constant(0), amount)
