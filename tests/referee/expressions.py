"""Expressions and actions as plain tuples, such as ("compare", "<", ("name", "hp"), ("number", 3)).

Knobs and terms are written out, and amounts are numbers of pints, pounds, seconds, feet or degrees Fahrenheit.
"""

import math
import re
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from survsim.notation.quantities import parse_chance, parse_height, parse_volume, parse_weight
from survsim.notation.text import parse_number
from survsim.notation.time import parse_duration
from survsim.rule.written.grammar import parse

SCORES = ("str", "dex", "con", "int", "wis", "cha")
BONUSES = tuple(f"{score}_bonus" for score in SCORES)
ACTIVITIES = ("inactive", "light", "moderate", "heavy")
FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}
ORDERINGS = ("<", "<=", ">", ">=")

_SPELLINGS = {"==": "=", "is": "=", "is not": "!=", "=>": ">=", "at least": ">=", "vs": ">=", "=<": "<="}
_SPELLINGS |= {"at most": "<=", "above": ">", "more than": ">", "below": "<", "less than": "<"}
_MEASURES = {
    "water": lambda text: parse_volume(text).amount,
    "food": lambda text: parse_weight(text).amount,
    "time": parse_duration,
    "height": parse_height,
    "distance": lambda text: {"1 mile": 5280, "1 miles": 5280, "1 km": parse_height("1000 m")}[text],
}


class Action(NamedTuple):
    """A deed is ("change", name, "+=" or "-=" or "=", amount), ("delay", seconds), ("fill", store), ("die", cause),
    ("end", name), ("stop",), ("nothing",), ("use", name, times), ("step", name, way), ("shuffle", deck),
    ("turn_back",), ("row", row) or ("send", whom, deed)."""

    deed: tuple
    condition: tuple


def number(value):
    value = Fraction(value)
    return ("number", int(value) if value.denominator == 1 else value)


ZERO, ONE = number(0), number(1)


def nodes(tree):
    """The tree and all that is in it."""
    yield tree
    for child in tree:
        if isinstance(child, tuple):
            yield from nodes(child)


def names_in(tree):
    return {node[1] for node in nodes(tree) if node[0] == "name"}


def has_dice(tree):
    return any(node[0] in ("dice", "fudge", "sheet die") for node in nodes(tree))


def has_d20(tree):
    return any(node[0] == "dice" and node[2] == number(20) for node in nodes(tree))


def thresholds(tree, name):
    """Each comparison of `name` in the tree, as an operator and the other side, with `name` put on the left."""
    for node in nodes(tree):
        if node[0] == "compare" and node[2] == ("name", name):
            yield node[1], node[3]
        elif node[0] == "compare" and node[3] == ("name", name):
            yield FLIPPED[node[1]], node[2]


def span(tree):
    """Bounds on a value, over all sheets."""
    match tree:
        case ("number", value):
            return value, value
        case ("name", name) | ("poll", _, name) if name in BONUSES:
            return -5, 45
        case ("name", name) if name.removeprefix("starting_") in SCORES:
            return 1, 100
        case ("fudge", count):
            return -count, count
        case ("dice", count, sides, ""):
            return span(count)[0], span(count)[1] * span(sides)[1]
        case ("arithmetic", "+", left, right):
            return span(left)[0] + span(right)[0], span(left)[1] + span(right)[1]
        case ("arithmetic", "-", left, right):
            return span(left)[0] - span(right)[1], span(left)[1] - span(right)[0]
        case ("arithmetic", "*", left, right):
            corners = [a * b if a and b else 0 for a in span(left) for b in span(right)]
            return min(corners), max(corners)
        case ("arithmetic", "/", left, ("number", divisor)):
            return span(("arithmetic", "*", left, number(1 / Fraction(divisor))))
        case ("call", "min" | "max" as name, *arguments):
            lows, highs = zip(*map(span, arguments), strict=True)
            return (min(lows), min(highs)) if name == "min" else (max(lows), max(highs))
        case ("call", "floor" | "ceil", argument):
            return span(argument)
        case ("if", _, then, otherwise):
            return min(span(then)[0], span(otherwise)[0]), max(span(then)[1], span(otherwise)[1])
    return 0, math.inf


@cache
def in_range(text, value):
    """Whether a value is in a range such as "2-9", "1, 6", "96-00", "5+" or "-5 or less"."""
    for piece in str(text).split(","):
        low, open_end, high = re.fullmatch(r" *(-?\d+) ?(\+|or more|or less)?(?:(?:-|to) ?(-?\d+))? *", piece).groups()
        low, high = (100 if end == "00" else int(end) for end in (low, high or low))
        if (value >= low or open_end == "or less") and (value <= high or open_end in ("+", "or more")):
            return True
    return False


@cache
def unit(name):
    """What a unit measures and its size, or None for a word that is no unit."""
    for measure, read in _MEASURES.items():
        try:
            return measure, read(f"1 {name}")
        except (ValueError, KeyError):
            continue
    return None


class Reader:
    """Reads the text of one rule, given its knobs and terms, its sheet's dice and the words that its fields take."""

    def __init__(self, meanings=None, sheet_dice=(), words=()):
        self.meanings = meanings or {}
        self.sheet_dice = sheet_dice
        self.words = {*words, *ACTIVITIES}

    def expression(self, text):
        if isinstance(text, list):
            return ("word", text[0])
        if not isinstance(text, str):
            return number(Fraction(str(text)) if isinstance(text, float) else text)
        return self._tree(self._parse(text, "expression"))

    def _parse(self, text, start):
        text = re.sub(r"(highest|lowest) of roll", r"\1(roll)", text.lower())
        for word in self.words:
            if " " in word:
                text = text.replace(word, f'"{word}"')
        return parse(text, start, {})

    def duration(self, text):
        for spelling in (text, f"1 {text}"):
            try:
                return number(parse_duration(spelling))
            except ValueError:
                continue
        return self.expression(text)

    def actions(self, texts):
        texts = [texts] if isinstance(texts, str) else texts
        actions = []
        for text in filter(str.strip, ";".join(texts).split(";")):
            *receivers, text = text.split(":")
            move = re.match(r" *roll (\w+)", text)
            deed, condition = self._parse(text.replace(move[0], "nothing") if move else text, "action").children
            deed = ("move", move[1]) if move else self._deed(deed)
            for whom in reversed(receivers):
                deed = ("send", whom.strip().lower(), deed)
            actions.append(Action(deed, self._tree(condition) if condition else ONE))
        return actions

    def _deed(self, tree):
        match tree.data, *tree.children:
            case "change", name, operator, amount:
                return ("change", str(name), str(operator), self._amount(amount))
            case (("lose" | "gain" | "take") as verb, amount):
                return self._lose_or_gain(verb, amount)
            case "fill", store:
                return ("fill", str(store))
            case "end", text if text.startswith("die"):
                return ("die", text.removeprefix("die").strip().removeprefix("of ") or None)
            case "end", text:
                return ("end", text.removeprefix("end").strip())
            case (("everyone" | "someone") as whom, deed):
                return ("send", str(whom), self._deed(deed))
            case "use", times, name:
                return ("use", str(name), int(times or 1))
            case (("step" | "shuffle") as verb, *words):
                return (str(verb), *map(str, words))
        return (str(tree.data),)

    def _lose_or_gain(self, verb, tree):
        amount, label = _without_label(tree)
        amount = self._amount(amount)
        if measure := unit(label):
            label, amount = measure[0], ("arithmetic", "*", amount, number(measure[1]))
        if label == "time":
            return ("delay", amount if verb == "lose" else ("arithmetic", "-", ZERO, amount))
        if label == "damage":
            return ("change", "hp", "-=", amount)
        return ("change", label, "-=" if verb == "lose" else "+=", amount)

    def _amount(self, tree):
        """Bare dice against a target count the dice that succeed. In brackets, it is 1 or 0."""
        amount = self._tree(tree)
        if tree.data == "comparison" and amount[2][0] == "dice":
            return ("successes", *amount[1:])
        return amount

    def _tree(self, tree):
        if tree.data in ("arithmetic", "signed") and _is_one_amount(tree):
            amount, label = _without_label(tree)
            return _measured(self._tree(amount), label)
        match tree.data, *tree.children:
            case "number", text:
                return number(parse_number(str(text)))
            case "chance", text:
                return ("chance", parse_chance(str(text)))
            case "words", text:
                return ("word", text[1:-1])
            case "name", name:
                return self._name(str(name))
            case "draw", deck:
                return ("draw", str(deck))
            case "aces", name if name in self.meanings:
                _, count, sides, marks = self._name(str(name))
                return ("dice", count, sides, f"{marks}!")
            case "aces", name:
                return ("sheet die", ("name", str(name)), "!")
            case "dice", text:
                count, sides, marks = re.fullmatch(r"(\d*)[dw](\d+|%)(.*)", text).groups()
                return _dice(number(count or 1), number(100 if sides == "%" else sides), marks)
            case "sized", sides, close:
                return ("dice", ONE, self._tree(sides), close[1:])
            case "pool", count, dice:
                return ("dice", self._tree(count), *self._tree(dice)[2:])
            case "fudge", text:
                return ("fudge", int(text[:-2] or 1))
            case "hits", text, dice:
                return ("hits", text.removeprefix("count").removesuffix("in"), self._tree(dice))
            case "poll", how, name:
                return ("poll", str(how), str(name))
            case "measure", how, name if how.data == "name" and how.children[0] in ("highest", "lowest"):
                return ("poll", str(how.children[0]), str(name))
            case "measure", amount, label:
                return _measured(self._tree(amount), str(label))
            case "call", name, *arguments, _:
                name = {"lowest": "min", "highest": "max"}.get(name, str(name))
                return ("call", name, *map(self._tree, arguments))
            case "group", inner, _:
                return self._tree(inner)
            case "half", inner:
                return ("arithmetic", "/", self._tree(inner), number(2))
            case "signed", sign, inner:
                return ("arithmetic", str(sign), ZERO, self._tree(inner))
            case "arithmetic", left, operator, right:
                return ("arithmetic", str(operator), self._tree(left), self._tree(right))
            case "comparison", left, operator, right if right.data == "usage":
                size = number(re.search(r"\d+", right.children[0])[0])
                return ("compare", _SPELLINGS.get(operator, str(operator)), ("size", self._tree(left)), size)
            case "comparison", left, operator, right if _counts_days_of_a_store(left, right):
                days = ("lasts for", left.children[0].removesuffix("_left"), self._tree(left))
                return ("compare", _SPELLINGS.get(operator, str(operator)), days, self._tree(right))
            case "comparison", left, operator, right:
                found = ("compare", _SPELLINGS.get(operator, str(operator)), self._tree(left), self._tree(right))
                return _for_food(found) if names_in(found) & {"food", "food_left"} else found
            case "none", name:
                return ("not", self._name(str(name)))
            case "negated", inner:
                return ("not", self._tree(inner))
            case (("both" | "either" | "choice") as kind, *children):
                return ({"both": "and", "either": "or", "choice": "if"}[kind], *map(self._tree, children))
        raise NotImplementedError(tree)

    def _name(self, name):
        if name in self.meanings:
            return self.expression(self.meanings[name])
        if name in self.sheet_dice:
            return ("sheet die", ("name", name), "")
        if name in self.words:
            return ("word", name)
        if name == "doubles":
            return ("call", "doubles", ("name", "roll"))
        return {"true": ONE, "false": ZERO}.get(name, ("name", name))


def _dice(count, sides, marks):
    """The marks `cs>=5` and `t5` count the dice that succeed."""
    if found := re.fullmatch(r"(.*?)(?:cs([<>]?=?)|t)(\d+)", marks):
        return ("successes", found[2] or ">=", ("dice", count, sides, found[1]), number(found[3]))
    return ("dice", count, sides, marks)


def _counts_days_of_a_store(left, right):
    is_store = left.data == "name" and left.children[0] in ("water_left", "food_left")
    return is_store and right.data == "measure" and right.children[1] in ("day", "days")


def _for_food(tree):
    if tree == ("name", "need"):
        return ("name", "food_need")
    return tuple(_for_food(child) if isinstance(child, tuple) else child for child in tree)


def _measured(amount, label):
    if label in ("f", "fahrenheit"):
        return amount
    if label in ("c", "celsius"):
        return ("arithmetic", "+", ("arithmetic", "*", amount, number("9/5")), number(32))
    if amount[0] == "number":
        return number(amount[1] * unit(label)[1])
    return ("arithmetic", "*", amount, number(unit(label)[1]))


def _is_one_amount(tree):
    """Whether the unit at the end is for the whole, as in "-7 C" and "1d6 + 1 hours"."""
    last = tree
    while last.data in ("arithmetic", "signed"):
        last = last.children[-1]
    kinds = [inner.data for inner in tree.iter_subtrees()]
    return last.data == "measure" and kinds.count("measure") == 1 and "name" not in kinds


def _without_label(tree):
    """The "1d6 + 1" and the "hp" of "1d6 + 1 hp"."""
    if tree.data == "measure":
        return tree.children[0], str(tree.children[1])
    last, label = _without_label(tree.children[-1])
    return type(tree)(tree.data, [*tree.children[:-1], last]), label
