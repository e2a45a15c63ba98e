"""All that one machine needs of a rule file, arranged so that its readings and states stay small."""

import math
from typing import NamedTuple

from survsim.rule.loose import MAX_LOOSE
from survsim.rule.stages import Stage
from survsim.rule.written.actions import Action
from survsim.rule.written.bounds import HIGHEST_SCORE, ceiling, span
from survsim.rule.written.clauses import OVER, UNDER, Clause, found_in, names_used, rewritten
from survsim.rule.written.formulas import is_formula
from survsim.rule.written.names import STAGE_TRACKS, Name, Scope
from survsim.rule.written.nodes import NUMBER, TRUTH, Node, constant, is_rolled, names_in, walk


class Level(NamedTuple):
    stage: Stage
    when: Node
    effects: tuple[Node, ...]  # what it adds to each of STAGE_TRACKS


class Script(NamedTuple):
    """What a file says of each character, or of the party."""

    clauses: tuple[Clause, ...] = ()
    start: tuple[tuple[str, Node], ...] = ()
    limits: tuple[tuple[str, Node], ...] = ()
    levels: tuple[Level, ...] = ()
    ends: tuple[tuple[str, Node], ...] = ()
    orders: tuple[Action, ...] = ()  # what "everyone" and "someone" do

    def changes(self, *verbs: str) -> list[str]:
        return list(dict.fromkeys(action.name for action in found_in(self, Action) if action.verb in verbs))


class Program:
    """A script whose expressions use only counters and the machine's reading.

    Each largest piece of an expression that nothing in the script changes is sensed whole. So "temperature >= 95 F
    and water < need" gives two readings, however many temperatures and rations a journey has. Likewise each largest
    formula of the `loose` values is a gauge.
    """

    def __init__(self, script: Script, scope: Scope, loose: tuple[str, ...] = (), highest: int = HIGHEST_SCORE) -> None:
        self.written, self.scope, self.loose, self.limits = script, scope, loose, dict(script.limits)
        self._fitted = {(loose, highest): self}
        counters = [name for name, _ in script.start]
        used = names_used(script) | set(self.limits)
        self.staged = [
            track
            for index, track in enumerate(STAGE_TRACKS)
            if any(level.effects[index].op != "value" or level.effects[index].value for level in script.levels)
        ]
        self.tracks = [
            name for name in dict.fromkeys(script.changes("add", "set") + self.staged) if name not in counters
        ]
        self.stores = script.changes("stock", "fill")
        self.outside = sorted(name for name in used if " " in name or scope[name].home not in ("counter", "roll"))

        actions = list(found_in(script, Action))
        by_events = {name for clause in script.clauses if clause.event for name in clause.event.model_fields}
        floored = {*counters, "rolls", *STAGE_TRACKS, "fatigue", "exhaustion"}
        raises = [action for action in actions if action.verb == "set" or span(action.amount, floored)[1] > 0]
        falls = {action.name for action in actions if action.verb == "add" and span(action.amount, floored)[0] < 0}
        reset = {*script.changes("set"), *self.limits, *(by_events & used)}
        self.tallies = {name for name in counters if name not in reset and (name not in used or name not in falls)}
        self.stored = [name for name in counters if name in used or name not in self.tallies]
        raised = {action.name for action in raises}
        uses = _uses(script)
        self.ceilings = {
            name: math.inf
            if name in falls or name not in used - set(self.limits)
            else ceiling(name, uses, floored, raised)
            for name in self.stored
        }
        self.most_rolls = [ceiling("rolls", _uses(clause), floored, raised, highest) for clause in script.clauses]

        self.stored = [name for name in self.stored if name not in loose]
        self._changing = {*self.tracks, *(name for name in self.stores if name in _stores(scope))} & used
        self.sensed = {name: Node("name", NUMBER, value=name) for name in sorted(self._changing) if name not in loose}
        self.gauges: dict[str, Node] = {}
        self.whole = {name for name in self.outside if name in scope and _is_whole(scope[name])} - {"down"}
        self._in_columns = self.whole.difference(self._changing).union(loose)
        limits = tuple((name, self._quoted(name, node)) for name, node in script.limits)
        gauged = rewritten(rewritten(script._replace(limits=limits), self._deferred, Action), self._gauging)
        uses = _uses(gauged)
        for slot, node in self.gauges.items():  # past some value, a gauge may make no further difference
            most = ceiling(slot, uses, floored, raised, highest)
            if node.kind != TRUTH and most < MAX_LOOSE:
                self.gauges[slot] = Node("min", NUMBER, (node, constant(int(most))))
        self.script: Script = rewritten(gauged, self._sensing)
        self.limits = dict(self.script.limits)
        self.orders = list(script.orders)
        self.slots = (*self.gauges, *self.sensed, *self.stored)  # a reading's values, then a state's
        self.looked_up = sorted(names_used(tuple(self.sensed.values())))

    def fitted(self, loose: tuple[str, ...], highest: int = HIGHEST_SCORE) -> "Program":
        """The same script for one journey. A rising DC is hopeless the sooner, the lower the `highest` score."""
        if (loose, highest) not in self._fitted:
            self._fitted[loose, highest] = Program(self.written, self.scope, loose, highest)
        return self._fitted[loose, highest]

    def _is_gauge(self, node: Node) -> bool:
        return not names_in(node).isdisjoint(self.loose) and is_formula(node, self._in_columns)

    def _quoted(self, name: str, node: Node) -> Node:
        """A formula that goes straight into a loose value need not be sensed. It then evaluates to itself."""
        goes_straight_in = name in self.loose and self._is_gauge(node)
        return Node("value", node.kind, value=self._as_the_engine_names(node)) if goes_straight_in else node

    def _as_the_engine_names(self, node: Node) -> Node:
        if node.op == "name" and self.scope[node.value].home == "starting":
            return node._replace(value=node.value.replace("starting_", "sheet."))
        return node._replace(args=tuple(map(self._as_the_engine_names, node.args)))

    def _deferred(self, action: Action) -> Action:
        return action._replace(amount=self._quoted(action.name, action.amount))

    def _gauging(self, node: Node) -> Node:
        if self._is_gauge(node):
            return _slot(self._as_the_engine_names(node), self.gauges, "gauge ")
        return node._replace(args=tuple(map(self._gauging, node.args)))

    def _sensing(self, node: Node) -> Node:
        names = names_in(node)
        if not names:
            return node
        may_fail = any(part.op == "/" and part.args[1] != constant(part.args[1].value) for part in walk(node))
        if is_rolled(node) or may_fail or names & self._changing or not names <= set(self.outside):
            return node._replace(args=tuple(map(self._sensing, node.args)))
        return _slot(node, self.sensed, "#")


def _slot(node: Node, slots: dict[str, Node], prefix: str) -> Node:
    slot = next((slot for slot, other in slots.items() if other == node), f"{prefix}{len(slots)}")
    slots[slot] = node
    return Node("name", node.kind, value=slot)


def _is_whole(it: Name) -> bool:
    """Whether it is a whole number that a sheet or a track holds."""
    return it.home in ("character", "starting", "track") and it.kind in (NUMBER, TRUTH)


def _stores(scope: Scope) -> list[str]:
    return [name for name, it in scope.items() if it.home == "store"]


def _uses(piece: Script | Clause) -> list[Node]:
    """Every expression in it whose value matters."""
    return [*found_in(piece, Node), *(node for clause in found_in(piece, Clause) for node in _totals(clause))]


def _totals(clause: Clause) -> tuple[Node, ...]:
    """The two sides of a check, where their values matter apart from which is greater."""
    is_check = clause.roll is not None and clause.roll.op in OVER + UNDER
    return clause.roll.args if clause.roll and is_check and clause.needs_total else ()
