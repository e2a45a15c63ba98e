"""What an expression comes to, for one character or for the party."""

import math
import operator
import re
from fractions import Fraction

from referee import way
from referee.dice import happens
from referee.expressions import BONUSES, in_range
from referee.journey import USUAL_NEED
from referee.rules import DAY, HOUR
from referee.usage import UsageDie

OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": lambda a, b: a / Fraction(b)}
OPERATORS |= {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
OPERATORS |= {"=": operator.eq, "!=": operator.ne}
FUNCTIONS = {"min": min, "max": max, "floor": math.floor, "ceil": math.ceil, "abs": abs}
FUNCTIONS |= {"doubles": lambda faces: len(set(faces)) < len(faces)}
MILE = 5280


class Scope:
    """The names of one rule, as one actor sees them."""

    def __init__(self, game, rule, actor, part=None, conditions=None):
        self.game, self.rule, self.actor, self.part = game, rule, actor, part
        self.conditions = conditions or game.conditions
        self.is_judging = conditions is not None
        self.faces = []  # of every die kept
        self.known = {}  # values that stand in for nodes: the roll just made, or what a sender has read
        self.thrown = []  # the sides and total of each throw

    def value(self, tree, dice=None):
        match tree:
            case ("number" | "word", value):
                return value
            case ("name", name):
                value = self.known[tree] if tree in self.known else self.read(name)
                if isinstance(value, UsageDie):
                    return value.uses_left
                return self.value(value) if isinstance(value, tuple) else value
            case ("size", name):
                return (self.known.get(name) or self.read(name[1])).size
            case ("lasts for", store, left):
                return Fraction(DAY) * self.value(left) / sum(self._need(store, each) for each in self.game.living())
            case ("rolls of", part):
                return self.actor.clocks[part].rolls if part in self.actor.clocks else 0
            case ("compare" | "arithmetic", symbol, left, right):
                return OPERATORS[symbol](self.value(left, dice), self.value(right, dice))
            case ("and", left, right):
                return bool(self.value(left, dice) and self.value(right, dice))
            case ("or", left, right):
                return bool(self.value(left, dice) or self.value(right, dice))
            case ("not", inner):
                return not self.value(inner, dice)
            case ("if", condition, then, otherwise):
                return self.value(then if self.value(condition, dice) else otherwise, dice)
            case ("call", name, *arguments):
                return FUNCTIONS[name](*(self.value(argument, dice) for argument in arguments))
            case ("poll", how, name):
                return self.known[tree] if tree in self.known else self.poll(how, name)
            case ("chance", chance):
                return happens(dice, chance)
            case ("dice", *_):
                return sum(self._faces(tree, dice))
            case ("fudge", count):
                self.thrown.append(("F", sum(dice.pick((-1, 0, 1)) for _ in range(count))))
                return self.thrown[-1][1]
            case ("hits", faces, ("name", "roll") as roll):
                return sum(in_range(faces, face) for face in self.value(roll))
            case ("hits", faces, pool):
                return self._count(pool, lambda face: in_range(faces, face), dice)
            case ("successes", symbol, pool, target):
                target = self.value(target, dice)
                return self._count(pool, lambda face: OPERATORS[symbol](face, target), dice)
            case ("sheet die", name, marks):
                return self.value(_marked(self.known.get(name) or self.read(name[1]), marks), dice)
        raise NotImplementedError(tree)

    def _need(self, store, actor):
        rules = [rule for rule in self.game.journey.rules if store in rule.needs]
        return max(
            (Scope(self.game, rule, actor).value(rule.needs[store]) for rule in rules), default=USUAL_NEED[store]
        )

    def _count(self, pool, succeeds, dice):
        _, count, sides, marks = pool
        if marks:
            return sum(map(succeeds, self._faces(pool, dice)))
        count, sides = int(self.value(count, dice)), int(self.value(sides, dice))
        if sides < 1:
            return 0
        chance = sum(map(succeeds, range(1, sides + 1))) / sides
        return sum(happens(dice, chance) for _ in range(count))

    def _faces(self, pool, dice):
        """The dice that are kept."""
        _, count, sides, marks = pool
        count, sides = int(self.value(count, dice)), int(self.value(sides, dice))
        faces = sorted(dice.pick(range(1, sides + 1)) for _ in range(count)) if sides > 0 else []
        for mark, symbol, digits in re.findall(r"(min|max|!|x|k[hl]?|d[hl]|ro?)([<>]?=?)(\d*)", marks):
            number = int(digits or 1)
            many = min(number, len(faces))
            match mark:
                case "!" | "x":
                    faces = sorted(face + dice.exploding(sides) if face == sides else face for face in faces)
                case "ro" | "r":
                    every = range(1, sides + 1)
                    kept = [face for face in every if not OPERATORS[symbol or "="](face, number)]
                    faces = sorted(
                        face if face in kept else dice.pick(kept if mark == "r" else every) for face in faces
                    )
                case "min":
                    faces = [max(face, number) for face in faces]
                case "max":
                    faces = [min(face, number) for face in faces]
                case "k" | "kh":
                    faces = faces[len(faces) - many :]
                case "kl":
                    faces = faces[:many]
                case "dh":
                    faces = faces[: len(faces) - many]
                case "dl":
                    faces = faces[many:]
        self.thrown.append((sides, sum(faces)))
        self.faces += faces
        return faces

    def read(self, name):
        """None for a name that this actor does not have."""
        game, actor = self.game, self.actor
        if (self.rule, name) in actor.counters:
            return actor.counters[self.rule, name]
        if (self.rule, name) in game.party.counters:
            return game.party.counters[self.rule, name]
        if (self.rule, name) in game.decks:
            return len(game.decks[self.rule, name])
        if name in game.usage_dice:
            return game.usage_dice[name]
        if name in actor.values:
            return actor.track(name)
        if name in game.party.values:
            return game.party.values[name]
        if name in self.conditions:
            return self.conditions[name]
        match name:
            case "water_left" | "food_left":
                return game.stores[name.removesuffix("_left")]
            case "forage_water" | "forage_food":
                store = name.removeprefix("forage_")
                usual = game.journey.scenario.get(store, {}).get("forage", False)
                usual = game.journey.legs[game.leg].table.get(store, {}).get("forage", usual)
                return game.plan.get((store, "forage"), usual)
            case "hour" if self.is_judging:
                return game.hour
            case "hour":
                return 24 if game.day_is_ending else game.now % DAY // HOUR
            case "days_left":
                return game.days_left
            case "distance_gone":
                return way.miles_gone(game) * MILE
            case "distance_left":
                return way.miles_left(game) * MILE
            case "turned_back":
                return game.turned_back
            case "party_size":
                return len(game.characters)
            case "living":
                return len(game.living())
            case "standing":
                return len(game.standing())
            case "rolls":
                return self.value(("rolls of", self.part and self.part.owner))
        if name in game.stores and name not in ("water", "food"):
            return game.stores[name]
        return None if actor.is_party else self._read_character(name)

    def _read_character(self, name):
        actor = self.actor
        if name in BONUSES:
            return (actor.values[name.removesuffix("_bonus")] - 10) // 2
        if name.startswith("starting_"):
            return self.game.journey.sheets[actor.place][name.removeprefix("starting_")]
        if name in ("water", "food"):
            return actor.rations[name]
        if name in ("need", "water_need", "food_need"):
            store = "food" if name == "food_need" else "water"
            return actor.needs[store, self.rule if store in self.rule.needs else None]
        if name == "down":
            return actor.down
        if name in self.game.journey.stage_names:
            return any(stage.name.lower() == name for stage in actor.stages.values())
        raise NameError(name)

    def poll(self, how, name):
        game = self.game
        polled = game.standing() if how != "total" and name in game.journey.abilities else game.living()
        values = [Scope(game, self.rule, each).read(name) for each in polled]
        if how == "total":
            return sum(values)
        worst = "highest" if name in game.journey.worse_when_high else "lowest"
        if how == "best":
            how = "lowest" if worst == "highest" else "highest"
        elif how == "worst":
            how = worst
        return max(values, default=0) if how == "highest" else min(values, default=0)


def _marked(tree, marks):
    if not isinstance(tree, tuple):
        return ("number", tree)
    if tree[0] == "dice":
        return (*tree[:3], tree[3] + marks)
    return tuple(_marked(child, marks) if isinstance(child, tuple) else child for child in tree)
