"""A rule's table, read into its parts, stages and endings."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from referee.expressions import (
    BONUSES,
    ONE,
    ORDERINGS,
    SCORES,
    ZERO,
    Action,
    Reader,
    has_d20,
    has_dice,
    names_in,
    nodes,
    number,
)
from referee.usage import is_usage_die

HOUR, DAY = 3600, 86_400


class Stage(NamedTuple):
    name: str
    when: tuple
    rung: str
    effects: dict  # what it adds to `penalty`, `d20_penalty`, `slowed` and `save_disadvantage`


class Ending(NamedTuple):
    name: str
    when: tuple
    kills: bool
    cause: str | None  # None for a plain `dead`


@dataclass
class Side:
    """What a rule keeps for each character, or for the party."""

    start: dict = field(default_factory=dict)
    stages: list = field(default_factory=list)
    endings: list = field(default_factory=list)


class Part:
    """One clock and what it does: the top-level table, a table under `parts`, or the recovery of either."""

    def __init__(self, rule, table, cause, who, when):
        read = rule.reader
        self.rule, self.cause, self.who, self.when = rule, cause, who, when
        self.for_party = who == "party"
        self.owner = self  # of the clock
        self.event = table.get("event")
        self.event_sets = list(table.get("start", ()))
        self.after = read.duration(table["after"]) if "after" in table else ZERO
        self.every = read.duration(table["every"]) if "every" in table else number(DAY)
        self.acts_once = "every" not in table and ("after" in table or "event" in table)
        self.roll = read.expression(table["roll"]) if "roll" in table else None
        self.advantage = read.expression(table.get("advantage", False))
        self.disadvantage = read.expression(table.get("disadvantage", False))
        self.heeds_penalties = table.get("penalties", True)
        self.onset, self.success, self.failure, self.do = (
            self._row(table.get(key, [])) for key in ("onset", "success", "failure", "do")
        )
        self.on = {faces: self._row(row) for faces, row in table.get("on", {}).items()}
        self.margin = {faces: self._row(row) for faces, row in table.get("margin", {}).items()}
        if isinstance(table.get("stages"), list):
            self._climb_ladder()
        named = {name for action in self.actions() for name in names_in(action)}
        self.reads_of_roll = [name for name in ("result", "natural", "margin", "roll") if name in named]

    def _row(self, table):
        """Actions, or a table that stands in their place."""
        if not isinstance(table, dict):
            return [self._with_move(action) for action in self.rule.reader.actions(table)]
        self.rule.rows.append(Row(self, table))
        return [Action(("row", self.rule.rows[-1]), ONE)]

    def _with_move(self, action):
        if action.deed[0] != "move":
            return action
        (row,) = self._row(self.rule.moves[action.deed[1]])
        return action._replace(deed=row.deed)

    def is_for(self, game, place):
        return self.who in ("each", game.journey.names[place].lower())

    def _climb_ladder(self):
        own = [action for actions in self.action_lists() if actions is not self.onset for action in actions]
        if not any(node[:2] == ("change", "stage") for action in own for node in nodes(action)):
            (self.failure if self.roll else self.do).insert(0, Action(("change", "stage", "+=", ONE), ONE))

    def action_lists(self):
        return [self.onset, self.success, self.failure, self.do, *self.on.values(), *self.margin.values()]

    def actions(self):
        return [action for actions in self.action_lists() for action in actions]

    def trees(self):
        return [
            self.when,
            self.after,
            self.every,
            self.roll or ZERO,
            self.advantage,
            self.disadvantage,
            *self.actions(),
        ]


class Row(Part):
    """A row of `on` that is a table of its own."""

    def __init__(self, part, table):
        self.name, self.sent_to = table.get("name"), table.get("who", "").lower()
        self.is_an_act = "who" in table or "roll" in table
        cause = self.name if self.name and self.is_an_act else part.cause
        super().__init__(part.rule, table, cause, self.sent_to or part.who, ONE)
        self.owner = part.owner


class Rule:
    def __init__(self, name, table, weathers=(), every_count=True):
        self.name = name
        self.cause = table.get("cause", name)
        self.sheet = _defaults(table.get("sheet", {}))
        self.conditions = _defaults(table.get("conditions", {}))
        self.tracks = table.get("tracks", [])
        knobs = {knob: table.get(knob, value) for knob, value in _defaults(table.get("knobs", {})).items()}
        tables = {name: part for name, part in table.get("parts", {}).items() if part and part.get("enabled", True)}
        starts = [start for each in [table, *tables.values()] for start in each.get("start", {}).values()]
        fields = [*self.sheet.values(), *self.conditions.values(), *knobs.values(), *starts, list(weathers)]
        self.moves = table.get("moves", {})
        self.decks = {deck: _cards(cards) for deck, cards in table.get("decks", {}).items()}
        self.reader = Reader(
            meanings=knobs | table.get("terms", {}),
            sheet_dice=[key for key, value in self.sheet.items() if re.match(r"\d*d\d", str(value))],
            words=[word for value in fields if isinstance(value, list) for word in value],
        )
        self.needs = {store: self.reader.expression(text) for store, text in table.get("needs", {}).items()}
        self.characters, self.party = Side(), Side()
        self.limits = {}
        self.parts, self.rows = [], []

        who = table.get("who", "each")
        self._add(table, self.cause, who.lower())
        for part_name, part in tables.items():
            self._add(part, part.get("cause", part_name), part.get("who", who).lower())

        self.nodes = self._nodes()  # of every expression and action, as written
        self.changed = {node[1] for node in self.nodes if node[0] == "change"}
        self._mark_saves()
        self.counts = self._counts() if every_count else self._unread_counts()

    def sides(self):
        return [self.characters, self.party]

    def side(self, for_party):
        return self.party if for_party else self.characters

    def _nodes(self):
        trees = [*self.needs.values(), *self.limits.values()]
        for part in self.parts + self.rows:
            trees += part.trees()
        for side in self.sides():
            trees += side.start.values()
            trees += [each.when for each in side.stages + side.endings]
            trees += [effect for stage in side.stages for effect in stage.effects.values()]
        return [node for tree in trees for node in nodes(tree)]

    def _add(self, table, cause, who):
        read, side = self.reader.expression, self.side(who == "party")
        part = Part(self, table, cause, who, read(table.get("when", True)))
        side.start |= {counter: read(text) for counter, text in table.get("start", {}).items()}
        self.limits |= {name: read(text) for name, text in table.get("limits", {}).items()}

        stages = table.get("stages", {})
        if isinstance(stages, list):
            side.start.setdefault("stage", ZERO)
            self.limits.setdefault("stage", number(len(stages)))
            stages = {name: f"stage >= {step}" for step, name in enumerate(stages, 1)}
        for name, keys in stages.items():
            stage = self._stage(name, keys if isinstance(keys, dict) else {"when": keys})
            stage = stage._replace(when=_with_rolls_of(part, stage.when))
            if _ending(stage.name, stage.when).kills:
                side.endings.append(_ending(stage.name, stage.when))
            elif stage.rung == "dead":
                side.endings.append(Ending(stage.name, stage.when, True, stage.name))
            else:
                side.stages.append(stage)
        for name, text in table.get("ends", {}).items():
            side.endings.append(_ending(name, _with_rolls_of(part, read(text))))

        if part.actions() or part.roll:
            self.parts.append(part)
        if recovery := table.get("recovery"):
            recovery = recovery if isinstance(recovery, dict) else {"do": recovery}
            when = read(recovery["when"]) if "when" in recovery else ("not", part.when)
            self.parts.append(Part(self, recovery, cause, who, when))

    def _stage(self, name, keys):
        name, _, brackets = name.removesuffix(")").partition(" (")
        for word in filter(None, map(str.strip, brackets.split(","))):
            keys = keys | {"rung" if word.isalpha() else "penalty": word}
        effects = {}
        for track in ("penalty", "d20_penalty", "slowed", "save_disadvantage"):
            if track in keys:
                size = ("call", "abs", self.reader.expression(keys[track]))
                is_bonus = str(keys[track]).startswith("+")
                effects[track] = ("arithmetic", "-", ZERO, size) if is_bonus else size
        return Stage(name, self.reader.expression(keys["when"]), keys.get("rung", "impaired"), effects)

    def _mark_saves(self):
        """Writes the character's penalties into each save among the actions."""
        numbers = {key for key, value in self.sheet.items() if type(value) is int}
        own = {*SCORES, *BONUSES} | (numbers - self.changed - {"fatigue", "exhaustion"})
        for part in self.parts + self.rows:
            if part.heeds_penalties:
                for actions in part.action_lists():
                    actions[:] = [Action(*_with_penalties(action, own)) for action in actions]

    def _counts(self):
        """The counters that only rise, or that only their own changes read."""
        counts = set()
        starts = self.characters.start | self.party.start
        actions = [action for part in self.parts + self.rows for action in part.actions()]
        for name in {name for name, start in starts.items() if start[0] != "word"} & self.changed:
            changes = [node for node in self.nodes if node[:2] == ("change", name)]
            own = [
                node for action in actions if any(each in changes for each in nodes(action)) for node in nodes(action)
            ]
            only_rises = all(symbol == "+=" for _, _, symbol, _ in changes)
            if only_rises or own.count(("name", name)) == self.nodes.count(("name", name)):
                counts.add(name)
        return counts

    def _unread_counts(self):
        """The counters that are only added to or taken from."""
        counters = {counter for side in self.sides() for counter in side.start}
        read = {node[1] for node in self.nodes if node[0] == "name"}
        assigned = {node[1] for node in self.nodes if node[0] == "change" and node[2] == "="}
        return (counters & self.changed) - read - assigned - set(self.limits)


def _cards(deck):
    if isinstance(deck, str):
        low, high = map(int, deck.split("-"))
        return tuple(range(low, high + 1))
    if isinstance(deck, dict):
        deck = [card for card, count in deck.items() for _ in range(count)]
    return tuple(sorted(deck))


def _with_rolls_of(part, tree):
    """Ties `rolls` in a stage or an ending to the part's clock."""
    if tree == ("name", "rolls"):
        return ("rolls of", part)
    return tuple(_with_rolls_of(part, child) if isinstance(child, tuple) else child for child in tree)


def penalties_on(comparison):
    penalty = ("name", "penalty")
    return ("arithmetic", "+", penalty, ("name", "d20_penalty")) if has_d20(comparison) else penalty


def _with_penalties(tree, own):
    tree = tuple(_with_penalties(child, own) if isinstance(child, tuple) else child for child in tree)
    if tree[0] == "compare" and tree[1] in ORDERINGS and has_dice(tree):
        _, operator, left, right = tree
        if lean := _lean(("arithmetic", "-", left, right), own):
            return ("compare", operator, ("arithmetic", "-" if lean > 0 else "+", left, penalties_on(tree)), right)
    return tree


def _lean(tree, own):
    """1 if the character's own score raises the value, -1 if it lowers it, and 0 if it holds none."""
    match tree:
        case ("sheet die", *_):
            return 1
        case ("name", name):
            return 1 if name in own else 0
        case ("arithmetic", "-", left, right):
            return _lean(left, own) or -_lean(right, own)
        case ("compare", *_):
            return 0
    leans = (_lean(child, own) for child in tree if isinstance(child, tuple))
    return next(filter(None, leans), 0)


def _ending(name, when):
    if name.startswith("dead of "):
        return Ending(name, when, True, name.removeprefix("dead of "))
    return Ending(name, when, name == "dead", None)


def _defaults(fields):
    return {
        name: value["value"] if isinstance(value, dict) and not is_usage_die(value) else value
        for name, value in fields.items()
    }
