"""A rule file once it is read and checked: the tree that is compiled."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from survsim.notation.names import find
from survsim.rule.events import Event
from survsim.rule.stages import Stage
from survsim.rule.written.bounds import span
from survsim.rule.written.names import Deck
from survsim.rule.written.nodes import ALWAYS, NEVER, OVER, UNDER, Node, Var, joined, names_in, walk

DEAD = "dead"
NOTHING = Var("engine", "nothing")
CHANGES = ("add", "set", "stock", "fill", "use", "step", "add day", "set day", "shuffle")
RECEIVERS = ("everyone", "someone", "weakest", "the same")
OUTCOMES = ("arrived", "turned back")  # a party's ending of this name ends its journey


class Action(NamedTuple):
    """The verbs change a counter or track ("add", "set"), a store ("stock", "fill", "use", "step") or the day
    ("add day", "set day"); or they are "count", "shuffle", "delay", "turn back", "stop", "end" or one of RECEIVERS.
    """

    verb: str
    target: Var = NOTHING
    amount: Node = ALWAYS
    only_if: Node = ALWAYS
    ending: str = ""
    passed_on: "Action | None" = None  # what the receivers do, where their own `only_if` holds
    calls: str = ""  # or else the key of the clause that they play
    of_usage: bool = False  # it sets a usage die on the sheet
    words: tuple[str, ...] = ()  # that its amount picks from
    text: str = ""  # as typed
    doubt: str = ""  # why it could mean two things

    @property
    def is_for_party(self) -> bool:
        return self.verb in ("delay", "turn back") or self.target.home in (
            "store",
            "day",
            "party",
            "party counter",
            "deck",
        )


class Row(NamedTuple):
    low: float
    high: float
    actions: tuple[Action, ...]


class Clause(NamedTuple):
    """One clock of a rule: a part, or its recovery. One with a `key` has no clock, and is played when it is called."""

    name: str
    cause: str
    of_party: bool = False
    when: Node = ALWAYS
    event: type[Event] | None = None
    after: Node | None = None
    every: Node | None = None  # None acts once
    roll: Node | None = None  # a check has its dice on the left, penalties included
    advantage: Node = NEVER
    disadvantage: Node = NEVER
    success: tuple[Action, ...] = ()
    failure: tuple[Action, ...] = ()
    on: tuple[Row, ...] = ()
    margin: tuple[Row, ...] = ()
    do: tuple[Action, ...] = ()
    onset: tuple[Action, ...] = ()
    heeds_penalties: bool = True
    doubts: tuple[str, ...] = ()  # what in its keys could mean two things
    key: str = ""

    @property
    def acts(self) -> bool:
        """On its clock."""
        return bool(self.roll or self.do) and not self.key

    @property
    def ways_read(self) -> list[Var]:
        """What it asks of its roll's single dice."""
        asked = (var for var in names_used(self) if var.home == "roll")
        return sorted((var for var in asked if var.name not in ("rolls", "result", "natural", "margin")), key=repr)

    @property
    def has_target(self) -> bool:
        return self.roll is not None and self.roll.op in OVER + UNDER

    @property
    def needs_total(self) -> bool:
        """Whether more of its roll matters than whether it passed."""
        read = {var.name for var in names_used(self) if var.home == "roll"}
        return bool(self.on or self.margin or read - {"rolls"})


class Level(NamedTuple):
    stage: Stage
    when: Node
    effects: tuple[Node, ...]  # what it adds to each of STAGE_TRACKS


class Side(NamedTuple):
    """What a file says of each character, or of the party, apart from its clocks."""

    start: tuple[tuple[Var, Node], ...] = ()
    limits: tuple[tuple[Var, Node], ...] = ()
    levels: tuple[Level, ...] = ()
    ends: tuple[tuple[str, Node], ...] = ()


class Script(NamedTuple):
    label: str
    cause: str
    clauses: tuple[Clause, ...]  # in the order in which they act
    each: Side
    party: Side
    doubts: tuple[str, ...] = ()
    words: frozenset[Var] = frozenset()  # the counters that hold names
    decks: tuple[tuple[str, Deck], ...] = ()

    @property
    def counters(self) -> list[Var]:
        """Those that hold numbers."""
        return [var for var, _ in (*self.each.start, *self.party.start) if var not in self.words]

    def side(self, of_party: bool) -> Side:
        return self.party if of_party else self.each

    def endings(self, of_party: bool) -> list[str]:
        """Those that it declares, then those that only an action names."""
        declared = [name for name, _ in self.side(of_party).ends]
        taken = (find(one.ending, declared) or one.ending for one in self.actions(of_party) if one.verb == "end")
        return list(dict.fromkeys([*declared, *taken]))

    def actions(self, of_party: bool) -> Iterator[Action]:
        """Those that the party takes, or that a character takes, whoever sends them."""
        for clause in self.clauses:
            for action in found_in(clause, Action, into_actions=False):
                if clause.of_party == of_party:
                    yield action
                if action.passed_on and not of_party:
                    yield action.passed_on._replace(
                        only_if=joined("and", [action.only_if, action.passed_on.only_if]), text=action.text
                    )


def judged(script: Script) -> Iterator[Node]:
    """Every piece of its triggers, stages and endings."""
    sides = [(side.levels, side.ends) for side in (script.each, script.party)]
    for node in found_in((*sides, *(clause.when for clause in script.clauses)), Node):
        yield from walk(node)


def reported(script: Script) -> list[Var]:
    """The counters that results give: those that only their own changes read, and those that only rise."""
    actions = [action for action in found_in(script, Action) if action.verb in ("add", "set")]
    limited = {var for var, _ in (*script.each.limits, *script.party.limits)}
    by_events = {name for clause in script.clauses if clause.event for name in clause.event.model_fields}
    reads = Counter(var for node in found_in(script, Node) for var in names_in(node))
    reads.subtract(one.target for one in actions for node in (one.amount, one.only_if) if one.target in names_in(node))
    falls = {one.target for one in actions if one.verb == "set" or span(one.amount, lambda var: (0, math.inf))[0] < 0}
    rises = {var for var in targets(script, "add") if var not in falls | limited and var.name not in by_events}
    return [var for var in script.counters if not reads[var] or var in rises]


def is_death(ending: str) -> bool:
    return ending == DEAD or ending.startswith(f"{DEAD} of ")


def found_in(value: Any, kind: type, into_actions: bool = True) -> Iterator[Any]:
    """Every `kind` in nested tuples."""
    if isinstance(value, kind):
        yield value
    if isinstance(value, tuple) and (into_actions or not isinstance(value, Action)):
        for item in value:
            yield from found_in(item, kind, into_actions)


def names_used(value: Any) -> set[Var]:
    return {var for node in found_in(value, Node) for var in names_in(node)}


def targets(value: Any, *verbs: str) -> list[Var]:
    return list(dict.fromkeys(action.target for action in found_in(value, Action) if action.verb in verbs))


def rewritten(value: Any, change: Callable[[Node], Node]) -> Any:
    """Nested tuples with each node in them changed."""
    if isinstance(value, Node):
        return change(value)
    if not isinstance(value, tuple):
        return value
    items = [rewritten(item, change) for item in value]
    return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
