"""A rule file once it is read and checked: the tree that is compiled."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from survsim.rule.events import Event
from survsim.rule.stages import Stage
from survsim.rule.written.nodes import ALWAYS, NEVER, OVER, UNDER, Node, Var, names_in

DEAD = "dead"
NOTHING = Var("engine", "nothing")


class Action(NamedTuple):
    verb: str  # "add", "set", "stock", "fill", "delay", "stop", "end", "everyone" or "someone"
    target: Var = NOTHING
    amount: Node = ALWAYS
    only_if: Node = ALWAYS
    ending: str = ""
    passed_on: "Action | None" = None  # what everyone or someone does
    text: str = ""  # as typed
    doubt: str = ""  # why it could mean two things


class Row(NamedTuple):
    low: float
    high: float
    actions: tuple[Action, ...]


class Clause(NamedTuple):
    """One clock of a rule: a part, or its recovery."""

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

    @property
    def acts(self) -> bool:
        return bool(self.roll or self.do)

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

    def side(self, of_party: bool) -> Side:
        return self.party if of_party else self.each

    def actions(self, of_party: bool) -> Iterator[Action]:
        """Those that the party takes, or that a character takes, whoever sends them."""
        for clause in self.clauses:
            for action in found_in(clause, Action, into_actions=False):
                if clause.of_party == of_party:
                    yield action
                if action.passed_on and not of_party:
                    yield action.passed_on._replace(only_if=action.only_if, text=action.text)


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
