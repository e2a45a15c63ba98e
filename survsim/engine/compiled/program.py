"""One rule file fitted to one journey: its constants put in, and a column for each value that can change."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from survsim.engine.core.arrays import Array
from survsim.engine.core.setting import Setting
from survsim.engine.core.state import Slot
from survsim.notation.names import find
from survsim.rule.stages import FINE, Rung, Stage
from survsim.rule.written.bounds import ceiling, span
from survsim.rule.written.links import COUNTER_HOMES, TRACK_HOMES
from survsim.rule.written.names import STAGE_TRACKS
from survsim.rule.written.nodes import (
    DIE,
    TRUTH,
    Node,
    Var,
    apply,
    constant,
    is_closed,
    is_rolled,
    named,
    names_in,
    walk,
)
from survsim.rule.written.script import (
    DEAD,
    RECEIVERS,
    Action,
    Clause,
    Script,
    found_in,
    is_death,
    names_used,
    reported,
    rewritten,
    targets,
)

ROLLS, DOWN, STANDING = Var("roll", "rolls"), Var("character", "down"), Var("headcount", "standing")
SHEET = Var("engine", "sheet")


class Sensed(NamedTuple):
    """A piece of an expression that rests only on the sheet, the day and the ration. It is worked out once a day."""

    node: Node
    is_judged: bool  # part of a stage, an ending or a `when`, and so unchanged until the day is settled


class Standing(NamedTuple):
    """A stage or an ending, as its number gives it."""

    stage: Stage
    ending: str = ""
    is_taken: bool = False  # by an action, and so before any ending with a condition


class Program:
    def __init__(self, script: Script, setting: Setting, alone: bool) -> None:
        """`alone` is for `lasts`, which gives the spread of each counter."""
        self.setting, self.links, self.label, self.alone = setting, setting.links, script.label, alone
        self.spans = self.links.spans(script.label)
        self._days = list(map(dict, setting.journey.days))
        self.script: Script = rewritten(script._replace(clauses=tuple(map(self._resting, script.clauses))), self.bound)
        # Found as it is first compiled.
        self.sensed: dict[Sensed, int] = {}
        self.sent: dict[Hashable, list[Node]] = {}  # by "everyone" or "someone": what is read as it is sent
        self.draws: dict[Hashable, Any] = {}
        self._find_what_is_kept(script)
        self.called = {clause.key: number for number, clause in enumerate(script.clauses) if clause.key}
        self.dies_at = {
            name: floor
            for name, floor in self.links.dies_at.items()
            if any(self.may_lower(one) for one in script.actions(False) if one.target == Var("character", name))
        }
        self.standings = {of_party: self._standings(of_party) for of_party in (False, True)}

    def slot(self, *name: Any) -> Slot:
        """One of its own columns."""
        return Slot("counters", (self.label, *name))

    def clock(self, clause: int) -> Slot:
        return Slot("clocks", (self.label, clause))

    def slot_of(self, var: Var) -> Slot:
        """Where a counter, a track or a store is."""
        if var.home in COUNTER_HOMES:
            return self.slot(*var)
        return Slot("stores" if var.home == "store" else "tracks", var.name)

    def is_of_member(self, var: Var) -> bool:
        if var.home in TRACK_HOMES:
            return var.name not in self.links.of_party
        return var.home in ("counter", "starting", "issue") or var == SHEET

    def is_the_partys(self, slot: Slot) -> bool:
        if slot.field == "counters":
            return slot.key[1] in ("party counter", "deck")  # type: ignore[index]
        return slot.field in ("stores", "owed") or (slot.field == "tracks" and slot.key in self.links.of_party)

    def ends_a_step(self, action: Action) -> bool:
        """Whether others must act on it: receivers, the journey, or the rule that keeps a store."""
        is_kept = action.target.home == "store" and action.target.name in self.setting.kept
        return is_kept or action.verb in (*RECEIVERS, "add day", "set day", "turn back")

    def is_steady(self, var: Var) -> bool:
        """Whether it changes only with the day."""
        if var.home in TRACK_HOMES:
            return var != DOWN and var.name not in self.links.changers and var.name not in self.links.staged
        return var.home in ("starting", "issue", "day")

    def is_steady_node(self, node: Node) -> bool:
        return all(
            part.op not in ("poll", "used", "stepped") and (part.op != "name" or self.is_steady(part.value))
            for part in walk(node)
        )

    def is_signed(self, var: Var) -> bool:
        if var.home in COUNTER_HOMES:
            return (self.label, var) in self.links.signed_counters
        return var.name in self.links.signed

    def may_lower(self, action: Action) -> bool:
        return action.verb == "set" or (action.verb == "add" and span(action.amount, self.spans)[0] < 0)

    def may_act_at_once(self, clause: Clause) -> bool:
        """Whether its first wait could be 0."""
        return clause.acts and all(span(node, self.spans)[0] <= 0 for node in (clause.after, clause.every) if node)

    def begins_with_an_act(self, clause: Clause) -> bool:
        return bool(clause.onset or clause.event or self.may_act_at_once(clause))

    def has_stages(self, of_party: bool) -> bool:
        return len(self.standings[of_party]) > 1

    def number(self, of_party: bool, index: int) -> int:
        """What the column of stages holds for a standing. Its last two bits are the rung, and the highest wins."""
        index %= len(self.standings[of_party])
        return 4 * index + self.standings[of_party][index].stage.rung

    def number_of_ending(self, of_party: bool, ending: str) -> int:
        standings = self.standings[of_party]
        name = find(ending, [name for name, _ in self.script.side(of_party).ends]) or ending
        places = [index for index, one in enumerate(standings) if one.ending == name and one.is_taken]
        return self.number(of_party, places[0])

    def takes_endings(self, of_party: bool) -> bool:
        return any(one.is_taken for one in self.standings[of_party])

    def can_end_alive(self, of_party: bool) -> bool:
        return any(one.ending and not is_death(one.ending) for one in self.standings[of_party])

    def is_steady_clock(self, clause: Clause) -> bool:
        """Whether it starts, stops and comes due by the day alone."""
        timing = [node for node in (clause.when, clause.after, clause.every) if node]
        is_plain = all(self.is_steady_node(node) and not is_rolled(node) for node in timing)
        return is_plain and not (clause.event or self.can_end_alive(clause.of_party))

    @cached_property
    def staged(self) -> dict[Slot, list[Node]]:
        """For each track that its stages add to, what each stage adds."""
        return {
            Slot("staged", (track, self.label)): [level.effects[index] for level in self.script.each.levels]
            for index, track in enumerate(STAGE_TRACKS)
            if self.label in self.links.staged.get(track, ())
        }

    @cached_property
    def plain_effects(self) -> dict[Slot, Array]:
        """By standing, where each stage adds a small whole number. These are set only for those who move."""
        endings = len(self.standings[False]) - len(self.script.each.levels) - 1
        return {
            slot: np.array([0, *(node.value for node in nodes), *[0] * endings], np.int8)
            for slot, nodes in self.staged.items()
            if all(node.op == "value" and node.value in range(-15, 16) for node in nodes)
        }

    def can_be_sensed(self, node: Node) -> bool:
        may_fail = any(part.op == "/" and not is_closed(part.args[1]) for part in walk(node))
        return not is_closed(node) and self.is_steady_node(node) and not is_rolled(node) and not may_fail

    def sheet_values(self, node: Node) -> list[Mapping[Var, Any]] | None:
        """The values of its names for each entry of the party, if it rests on nothing but the sheet."""
        names = names_in(node)
        if not self.is_steady_node(node) or any(var.home in ("issue", "day") for var in names):
            return None
        return [{var: sheet.get(var.name) or 0 for var in names} for sheet in self.links.sheets]

    def _resting(self, clause: Clause) -> Clause:
        """A party's part that asks for the best or worst score rests while nobody is standing."""
        polls = [part.value for node in found_in(clause, Node) for part in walk(node) if part.op == "poll"]
        if clause.of_party and any(map(self.links.counts_standing, polls)):
            return clause._replace(
                when=apply("and", TRUTH, clause.when, apply(">", TRUTH, named(STANDING), constant(0)))
            )
        return clause

    def bound(self, node: Node) -> Node:
        """With each name that is the same for everyone on every day put in."""
        if node.op == "name":
            values = self._values(node.value)
            return constant(values.pop(), node.kind) if len(values) == 1 and node.kind != DIE else node
        if is_closed(node):
            return node
        node = replace(node, args=tuple(map(self.bound, node.args)))
        is_safe = node.op != "/" or (node.args[1].op == "value" and node.args[1].value)
        is_plain = all(arg.op == "value" and arg.value not in (math.inf, -math.inf) for arg in node.args)
        return (
            apply(node.op, node.kind, *node.args, value=node.value)
            if is_plain and is_safe and node.op not in ("poll", "used", "stepped")
            else node
        )

    def _values(self, var: Var) -> set[Any]:
        """All that it can be, if that is known."""
        if var.home == "store":
            return set() if var.name in (*self.setting.stores, *self.setting.kept) else {math.inf}
        if var.home == "worth" and (usage := self.setting.journey.stores[var.name[0]].usage):
            return {Fraction(usage.worth(var.name[1]), usage.unit)}
        if var == Var("day", "party_size"):
            return {self.setting.party_size}
        if not self.is_steady(var) or var.home == "issue" or var.name in ("today", *self.links.changed_days):
            return set()
        return {table.get(var.name) or 0 for table in (self._days if var.home == "day" else self.links.sheets)}

    def _find_what_is_kept(self, script: Script) -> None:
        """One that only rises and is never read is only counted. One that is read stops where it no longer matters."""
        used, actions = names_used(script), list(found_in(script, Action))
        limited = {var for var, _ in (*script.each.limits, *script.party.limits)}
        counters = [var for var, _ in (*script.each.start, *script.party.start)]
        by_events = {name for clause in script.clauses if clause.event for name in clause.event.model_fields}
        reset = {*targets(script, "set"), *limited, *(var for var in counters if var.name in by_events and var in used)}
        falls = {one.target for one in actions if one.verb == "add" and self.may_lower(one)}
        asked = [var for var in counters if var.name in self.setting.journey.followed]
        shown = set(counters if self.alone else [*reported(script), *asked])
        self.counted = shown - reset - falls  # by what is added
        self.netted = set() if self.alone else shown - self.counted  # by how far it moves
        decisive = names_used((script.each.levels, script.each.ends, script.party.levels, script.party.ends))
        self.told = decisive.intersection(script.counters) - {Var("counter", "stage")}  # in a story
        self.kept = {var for var in counters if var in used or var not in self.counted}
        for var in targets(script, "add", "set"):
            if var.home in TRACK_HOMES:
                is_read = var in used or var in limited or var.name in self.links.dies_at
                (self.counted if self.alone and not is_read else self.kept).add(var)
        uses, sides = _uses(script), list(found_in((script.each, script.party), Node))
        self.ceilings = {
            var: int(most)
            for var in counters
            if var in used - limited - falls - self.netted and (most := ceiling(var, uses, self.spans)) < math.inf
        }
        self.most_rolls = [
            min(
                max(ceiling(ROLLS, _uses(clause), self.spans), ceiling(Var("rolls", number), sides, self.spans)),
                2**31 - 1,
            )
            for number, clause in enumerate(script.clauses)
        ]

    def _standings(self, of_party: bool) -> list[Standing]:
        side = self.script.side(of_party)
        declared = [name for name, _ in side.ends]
        taken = [find(one.ending, declared) or one.ending for one in self.script.actions(of_party) if one.verb == "end"]

        def stage(ending: str) -> Stage:
            if is_death(ending):
                return Stage(ending.removeprefix(f"{DEAD} of "), Rung.DEAD)
            rungs = (level.stage.rung for level in side.levels if find(ending, [level.stage.name]))
            return Stage(ending, next(rungs, Rung.FINE))

        return [
            Standing(FINE),
            *(Standing(level.stage) for level in side.levels),
            *(Standing(stage(name), name) for name in reversed(declared)),
            *(Standing(stage(name), name, is_taken=True) for name in dict.fromkeys(taken)),
            *([Standing(stage(DEAD), DEAD)] if self.dies_at and not of_party else []),  # by running out
        ]


def _uses(piece: Script | Clause) -> list[Node]:
    """Every expression in it whose value matters, and the two sides of a check where their own values do."""
    checks = (clause.roll for clause in found_in(piece, Clause) if clause.has_target and clause.needs_total)
    return [*found_in(piece, Node), *(side for check in checks for side in check.args)]
