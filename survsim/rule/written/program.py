"""All that one machine needs of a rule file, arranged so that its readings and states stay small."""

import math
from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from survsim.notation.names import find
from survsim.rule.batch import ENDING, HORIZON
from survsim.rule.stages import Stage
from survsim.rule.written.actions import Action
from survsim.rule.written.bounds import HIGHEST_SCORE, ceiling, span
from survsim.rule.written.clauses import OVER, UNDER, Clause, found_in, names_used, rewritten
from survsim.rule.written.names import STAGE_TRACKS, Scope
from survsim.rule.written.nodes import NUMBER, Node, constant, is_rolled, names_in, walk

BEGUN = "has begun"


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


class Timer(NamedTuple):
    """A clause, and the names of the values that it keeps."""

    clause: Clause
    number: int
    clock: str
    rolls: str
    phase: str
    most_rolls: int  # that make any difference


class Program:
    """A script whose expressions use only counters and the machine's reading.

    Each largest piece of an expression that nothing in the script changes is sensed whole. So "temperature >= 95 F
    and water < need" gives two readings, however many temperatures and rations a journey has.
    """

    def __init__(self, script: Script, scope: Scope, highest: int = HIGHEST_SCORE) -> None:
        self.written, self.scope, self.limits = script, scope, dict(script.limits)
        self._fitted = {highest: self}
        counters = [name for name, _ in script.start]
        used = names_used(script) | set(self.limits)
        staged = [
            track
            for index, track in enumerate(STAGE_TRACKS)
            if any(level.effects[index].op != "value" or level.effects[index].value for level in script.levels)
        ]
        self.tracks = [name for name in dict.fromkeys(script.changes("add", "set") + staged) if name not in counters]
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
        self.capped = [(name, int(most)) for name, most in self.ceilings.items() if most < math.inf]

        self._changing = {*self.tracks, *(name for name in self.stores if name in _stores(scope))} & used
        self.sensed = {name: Node("name", NUMBER, value=name) for name in sorted(self._changing)}
        self.script: Script = rewritten(script, self._sensing)
        self.limits = dict(self.script.limits)
        self.orders = list(script.orders)
        self.looked_up = sorted(names_used(tuple(self.sensed.values())))

        most_rolls = [ceiling("rolls", _uses(clause), floored, raised, highest) for clause in script.clauses]
        self.timers = [
            Timer(clause, number, f"clock_{number}", f"rolls {number}", f"phase {number}", int(min(most, HORIZON)))
            for number, (clause, most) in enumerate(zip(self.script.clauses, most_rolls, strict=True), 1)
        ]
        levels, ends = self.script.levels[::-1], self.script.ends
        self.level = _first((level.when, constant(len(levels) - index)) for index, level in enumerate(levels))
        self.effects = [
            (track, f"staged {track}", _first((level.when, level.effects[index]) for level in levels))
            for index, track in enumerate(STAGE_TRACKS)
            if track in staged
        ]
        declared = [name for name, _ in ends]
        as_declared = {name: find(name, declared) or name for name in script.changes("end")}
        self.endings = [*declared, *as_declared.values()]  # numbered from 1
        self.ending_numbers = {name: self.endings.index(ending) + 1 for name, ending in as_declared.items()}
        self.ending = _first((when, constant(number)) for number, (_, when) in enumerate(ends, 1))
        self.own = (
            *self.stored,
            *(timer.rolls for timer in self.timers),
            *(timer.phase for timer in self.timers),
            BEGUN,
            *(slot for _, slot, _ in self.effects),
        )
        self.slots = (*self.sensed, *self.own, ENDING)

    def fitted(self, highest: int) -> "Program":
        """The same script for one journey. A rising DC is hopeless the sooner, the lower the `highest` score."""
        if highest not in self._fitted:
            self._fitted[highest] = Program(self.written, self.scope, highest)
        return self._fitted[highest]

    def _sensing(self, node: Node) -> Node:
        names = names_in(node)
        if not names:
            return node
        may_fail = any(part.op == "/" and part.args[1] != constant(part.args[1].value) for part in walk(node))
        if is_rolled(node) or may_fail or names & self._changing or not names <= set(self.outside):
            return node._replace(args=tuple(map(self._sensing, node.args)))
        slot = next((slot for slot, other in self.sensed.items() if other == node), f"#{len(self.sensed)}")
        self.sensed[slot] = node
        return Node("name", node.kind, value=slot)


def _first(cases: Iterable[tuple[Node, Node]]) -> Node:
    """The value of the first case that holds, or else 0."""
    return reduce(lambda rest, case: Node("if", NUMBER, (*case, rest)), list(cases)[::-1], constant(0))


def _stores(scope: Scope) -> list[str]:
    return [name for name, it in scope.items() if it.home == "store"]


def _uses(piece: Script | Clause) -> list[Node]:
    """Every expression in it whose value matters."""
    return [*found_in(piece, Node), *(node for clause in found_in(piece, Clause) for node in _totals(clause))]


def _totals(clause: Clause) -> tuple[Node, ...]:
    """The two sides of a check, where their values matter apart from which is greater."""
    is_check = clause.roll is not None and clause.roll.op in OVER + UNDER
    return clause.roll.args if clause.roll and is_check and clause.needs_total else ()
