"""From text to a `Node`: looks up each name, converts units, and checks that like is compared with like."""

import re
from dataclasses import replace
from fractions import Fraction

from survsim.errors import InputError, hint
from survsim.notation import quantities
from survsim.notation.dice import MAX_SIDES
from survsim.notation.names import find, letters, match
from survsim.notation.own_units import own_unit
from survsim.notation.usage import parse_usage
from survsim.rule.views import behind
from survsim.rule.written import nodes
from survsim.rule.written.grammar import Tree, advising, parse
from survsim.rule.written.measures import UNITS, alike, as_kind, comparable, measure
from survsim.rule.written.names import ILLS, STORES, WEATHER, YIELDING, Name, Scope
from survsim.rule.written.nodes import (
    DIE,
    NUMBER,
    TRUTH,
    WORD,
    Node,
    Poll,
    Var,
    apply,
    constant,
    is_rolled,
    named,
)
from survsim.rule.written.spread import spread

_COMPARE = {
    "=": "==",
    "is": "==",
    "is not": "!=",
    "=>": ">=",
    "at least": ">=",
    "vs": ">=",
    "=<": "<=",
    "at most": "<=",
    **dict.fromkeys(("above", "more than"), ">"),
    **dict.fromkeys(("below", "less than"), "<"),
}
_DECLARING = (
    "Any other name, even one that the scenario or another ruleset has, goes under the rule's own "
    "`start`, `knobs`, `stores`, `sheet` or `conditions`."
)
_FUNCTIONS = {"min": "min", "lowest": "min", "max": "max", "highest": "max"}
_FUNCTIONS |= {name: name for name in ("floor", "ceil", "abs")}


class Reader:
    """Each method with a leading underscore and a tree's children for arguments reads one rule of the grammar."""

    def __init__(self, scope: Scope, of_party: bool = False, characters: "Reader | None" = None) -> None:
        """`characters` reads the names in a poll."""
        self.scope, self.of_party, self.characters = scope, of_party, characters or self
        self.knobs_used: set[str] = set()
        self.elsewhere: dict[str, str] = {}  # names that it cannot use, each with the reason
        self.declaring = _DECLARING
        self._need = "water_need"

    def read(self, text: object, kind: str | None = None, fixed: bool = False) -> Node:
        """`fixed` refuses dice."""
        with advising(text):
            node = self.node(parse(text, "expression", YIELDING | self.characters.scope | self.scope))
        if fixed and is_rolled(node):
            raise InputError(f'"{text}" rolls dice, which belong in `roll` or in an action.')
        return node if kind is None else as_kind(node, kind)

    def node(self, tree: Tree) -> Node:
        node: Node = getattr(self, f"_{tree.data}")(*tree.children)
        return node

    def look_up(self, typed: str, what: str = "name") -> tuple[str, Name]:
        if name := find(typed, self.scope):
            return name, self.scope[name]
        if name := find(typed, self.elsewhere):
            raise InputError(f'"{name}" {self.elsewhere[name]}')
        if name := find(typed, YIELDING):
            return name, YIELDING[name]
        first = find(typed.removeprefix("starting_"), self.scope) or ""
        if self.scope.get(first) == Name("character") and first not in ILLS:
            return f"starting_{first}", Name("starting")
        advice = f" {self.declaring}" if what in ("name", "counter or track") else ""
        raise InputError(f'unknown {what} "{typed}". {hint(typed, self.scope)}{advice}')

    def word(self, tree: Tree, name: str, choices: list[str]) -> Node:
        """The place among `choices` of the word that it comes to. Any weather is added to them."""
        if tree.data == "choice":
            one, other = (self.word(option, name, choices) for option in tree.children[1:])
            return apply("if", NUMBER, self._truth(tree.children[0]), one, other)
        if tree.data not in ("name", "words"):
            raise InputError(f'"{name}" is a word. Write it like "{name} is {choices[-1] if choices else "rain"}".')
        typed = tree.children[0].strip("\"'")
        if self.look_up(name)[1] is YIELDING["weather"] and not find(typed, choices):
            choices.append(typed)
        return constant(choices.index(match(typed, choices, name)))

    def _number(self, token: str) -> Node:
        return constant(quantities.parse_number(str(token)))

    def _chance(self, token: str) -> Node:
        chance = quantities.parse_chance(str(token))
        return constant(spread(str(token), {False: float(1 - chance), True: float(chance)}), TRUTH)

    def _words(self, token: str) -> Node:
        raise InputError(f"{token} is a word, and can only be compared with a name such as `activity`.")

    def _name(self, token: str, marks: str = "") -> Node:
        if token in ("true", "false"):
            return constant(token == "true", TRUTH)
        name, it = self.look_up(str(token))
        home, kind, node = it.home, it.kind, it.node
        if it is YIELDING.get(name) and name in ("weather", "roll"):
            return named(WEATHER, WORD) if name == "weather" else named(Var("roll", "result"))
        if node is not None:
            self.knobs_used.add(name)
            return node
        if name == "need":
            return self._name(self._need)
        if home == "alias" and (store := name.removesuffix("_left")) in STORES:
            return named(Var("store", store), kind)
        if self.of_party and home in ("character", "starting", "alias", "issue"):
            raise InputError(f'"{name}" {of_each_character(name, it)}')
        if home == "alias":
            above_ten = apply("-", NUMBER, self._name(name.removesuffix("_bonus")), constant(10))
            return apply("floor", NUMBER, apply("/", NUMBER, above_ten, constant(2)))
        node = named(Var(home, name.removeprefix("starting_") if home == "starting" else name), kind)
        if it.usage:
            return apply("/", NUMBER, node, constant(it.usage.unit))
        return Node("die", NUMBER, (node,), marks) if kind == DIE else node

    def _aces(self, token: str) -> Node:
        node = self._name(token, "!")
        if node.op not in ("die", "dice"):
            raise InputError(f'"{token}" is not a die, so it cannot explode.')
        return apply(node.op, NUMBER, *node.args, value=f"{node.value}!") if node.op == "dice" else node

    def _poll(self, how: str, token: str) -> Node:
        scope, homes = self.characters.scope, ("character", "alias", "track", "counter", "stage")
        pollable = [name for name, it in scope.items() if it.home in homes and it.kind in (NUMBER, TRUTH)]
        pollable.remove("need")
        if not find(str(token), pollable) and (name := find(str(token), self.characters.elsewhere)):
            raise InputError(f'"{name}" {self.characters.elsewhere[name]}')
        name = match(str(token), pollable, "score or track")
        subject = behind(name) if scope[name].home == "alias" else name
        poll = Poll(str(how), Var(scope[subject].home, subject))
        return Node("poll", NUMBER, (self.characters._name(name),), poll)

    def _usage(self, token: str) -> Node:
        raise InputError(f'"{token[1:-1]}" is a usage die. Compare a store with it, as in "torches <= Ud6".')

    def _draw(self, token: str) -> Node:
        name = match(str(token), [name for name, it in self.scope.items() if it.deck], "deck")
        return Node("draw", NUMBER, (named(Var("deck", name)),), self.scope[name].deck)

    def _group(self, tree: Tree, close: str) -> Node:
        _no_marks(close)
        return replace(self.node(tree), bracketed=True)

    def _call(self, token: str, *rest: Tree) -> Node:
        _no_marks(rest[-1])
        op = _FUNCTIONS[match(str(token), _FUNCTIONS, "function")]
        if (len(rest) > 2) != (op in ("min", "max")):
            raise InputError(f'"{token}" takes {"two or more values" if op in ("min", "max") else "one value"}.')
        args = alike(*map(self.node, rest[:-1]))
        return apply(op, args[0].kind, *args)

    def _dice(self, token: str) -> Node:
        count, sides, marks = re.findall(r"([0-9]*)[dw]([0-9]+|%)(.*)", token)[0]
        if sides == "66":
            raise InputError('"d66" is ambiguous. Write "10 * d6 + d6" for tens and units, or "d(66)" for 66 sides.')
        size = constant(100 if sides == "%" else int(sides))
        return apply("dice", NUMBER, constant(int(count or 1)), size, value=_plainly(marks))

    def _fudge(self, token: str) -> Node:
        count = int(token.removesuffix("df") or 1)  # each shows -1, 0 or 1
        odds = nodes.evaluate(self._dice(f"{count}d3"), {}).odds()
        return constant(spread(f"{count}dF", {total - 2 * count: chance for total, chance in odds.items()}))

    def _sized(self, tree: Tree, close: str) -> Node:
        return apply("dice", NUMBER, constant(1), self._count(tree), value=_plainly(close[1:]))

    def _pool(self, count: Tree, dice: Tree) -> Node:
        if dice.data == "sized":
            size, marks = self._count(dice.children[0]), _plainly(dice.children[1][1:])
            return apply("dice", NUMBER, self._count(count), size, value=marks)
        written, sides, marks = re.findall(r"([0-9]*)([dw](?:[0-9]+|%))(.*)", dice.children[0])[0]
        if written:
            raise InputError(f'a sign is missing before "{dice.children[0]}".')
        return apply("dice", NUMBER, self._count(count), self._dice(sides).args[1], value=_plainly(marks))

    def _count(self, tree: Tree) -> Node:
        node = as_kind(self.node(tree), NUMBER)
        if is_rolled(node):
            raise InputError("the number and size of dice cannot be rolled here. Roll them into a counter first.")
        return node

    def _hits(self, token: str, tree: Tree) -> Node:
        faces = quantities.parse_faces(token[len("count") : -len("in")].replace("+", f"-{MAX_SIDES}"))
        dice = self.node(tree)
        if dice == named(Var("roll", "result")):
            return named(Var("roll", faces))
        if dice.op != "dice" or dice.value:
            raise InputError(f'"{token}" needs plain dice after it, as in "count 6 in (pool)d6".')
        if dice.args[1].op == "value" and min(faces) > dice.args[1].value:
            raise InputError(f"a d{dice.args[1].value} never shows {min(faces)}.")
        return apply("hits", NUMBER, *dice.args, value=faces)

    def _measure(self, tree: Tree, unit: str, sign: int = 1) -> Node:
        word = tree.children[0] if tree.data == "name" else ""
        if word in ("highest", "lowest") and word not in self.scope:  # "highest hp" parses as "2 pints" does
            poll = self._poll(word, unit)
            return poll if sign > 0 else apply("-", NUMBER, constant(0), poll)
        if (meant := find(str(unit), self.scope)) and unit not in UNITS and not own_unit(unit):
            raise InputError(f'a sign is missing before "{meant}".')
        amount = apply("*", NUMBER, as_kind(self.node(tree), NUMBER), constant(sign))
        if amount.op == "value" and not is_rolled(amount):
            return replace(measure(str(amount.value), unit), from_knob=amount.from_knob)
        zero, one = measure("0", unit), measure("1", unit)
        return apply("+", one.kind, apply("*", one.kind, amount, constant(one.value - zero.value)), zero)

    def _signed(self, sign: str, tree: Tree) -> Node:
        if tree.data == "measure":  # -7 C is not the negative of 7 C
            return self._measure(tree.children[0], tree.children[1], -1 if sign == "-" else 1)
        (node,) = alike(self.node(tree))
        return apply("-", node.kind, constant(0), node) if sign == "-" else node

    def _half(self, tree: Tree) -> Node:
        (node,) = alike(self.node(tree))
        return apply("/", node.kind, node, constant(2))

    def _arithmetic(self, one: Tree, sign: str, other: Tree) -> Node:
        left, right = (*alike(self.node(one)), *alike(self.node(other)))
        if sign in "+-" and other.data == "measure" and left.kind == NUMBER and left != constant(0):
            raise InputError(f'the unit needs brackets before it, as in "(3 + con_bonus) {other.children[1]}".')
        if sign in "+-" or (sign == "/" and right.kind != NUMBER):
            left, right = alike(left, right)
            return apply(str(sign), NUMBER if sign == "/" else left.kind, left, right)
        if NUMBER not in (left.kind, right.kind):
            raise InputError(f"cannot multiply {left.kind} by {right.kind}.")
        return apply(str(sign), right.kind if left.kind == NUMBER else left.kind, left, right)

    def _comparison(self, one: Tree, sign: str, other: Tree) -> Node:
        op = _COMPARE.get(sign, str(sign))
        words = {word for tree in (one, other) for word in tree.scan_values(lambda _: True)}
        self._need = "food_need" if words & {"food", "food_left"} else "water_need"
        left = self.node(one)
        if left.kind == WORD and left.op == "name":
            return self._is_word(left, op, other)
        sides = comparable(left, self._worth(one, other) if other.data == "usage" else self.node(other))
        self._need = "water_need"
        return apply(op, TRUTH, *sides)

    def _is_word(self, left: Node, op: str, other: Tree) -> Node:
        """A counter holds the place of its word."""
        name = "weather" if left.value == WEATHER else left.value.name
        choices = list(self.look_up(name)[1].choices)
        place = self.word(other, name, choices)
        if op not in ("==", "!=") or place.op != "value":
            raise InputError(f'"{name}" is a word. Write it like "{name} is {choices[-1]}".')
        if left.value.home in ("counter", "party counter"):
            return apply(op, TRUTH, replace(left, kind=NUMBER), place)
        word = choices[place.value]
        return apply(op, TRUTH, left, constant(letters(word) if left.value == WEATHER else word, WORD))

    def _worth(self, holder: Tree, dice: Tree) -> Node:
        """The uses that these dice would have on the chain of the store that they are compared with."""
        name, it = self.look_up(holder.children[-1]) if holder.data == "name" else ("", Name("engine"))
        typed = str(parse_usage(dice.children[0][1:-1]))
        if it.usage:
            return constant(Fraction(it.usage.worth(typed), it.usage.unit))
        return named(Var("worth", (name, typed))) if it.home == "store" else self.node(dice)

    def _both(self, *trees: Tree) -> Node:
        return apply("and", TRUTH, *map(self._truth, trees))

    def _either(self, *trees: Tree) -> Node:
        return apply("or", TRUTH, *map(self._truth, trees))

    def _negated(self, tree: Tree) -> Node:
        return apply("not", TRUTH, self._truth(tree))

    def _none(self, token: str) -> Node:
        (node,) = alike(self._name(token))
        return apply("==", TRUTH, node, as_kind(constant(0), node.kind))

    def _choice(self, holds: Tree, *trees: Tree) -> Node:
        options = [self.node(tree) for tree in trees]
        one, other = options if all(option.kind == TRUTH for option in options) else alike(*options)
        return apply("if", one.kind, self._truth(holds), one, other)

    def _truth(self, tree: Tree) -> Node:
        return as_kind(self.node(tree), TRUTH)


def of_each_character(name: str, it: Name) -> str:
    """Why the party cannot use this name, and what it can."""
    polls = f'"anyone is {name}"' if it.kind == TRUTH else f'"best {name}", "worst {name}" or "total {name}"'
    instead = "water_left or food_left" if it.home == "issue" else polls
    return f"differs by character, and this is for the party. Use {instead}."


def _plainly(marks: str) -> str:
    return re.sub("!!|(?<!ma)x", "!", marks)


def _no_marks(close: str) -> None:
    if close != ")":
        raise InputError(f'"{close[1:]}" belongs straight after dice, as in "2d6{close[1:]}".')
