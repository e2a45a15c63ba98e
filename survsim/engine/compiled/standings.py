"""Applies a rule file's changes of stage to the party, and puts them on record."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from survsim.engine.compiled.program import Program
from survsim.engine.core.arrays import Array, both, fitting, rare, widened
from survsim.engine.core.state import DEATH, RUNG, Slot
from survsim.engine.play.player import Player
from survsim.engine.play.rules import Rules
from survsim.engine.record.tally import Moves, Record
from survsim.notation.names import find
from survsim.rule.stages import Rung, Stage
from survsim.rule.written.nodes import Var, names_in
from survsim.rule.written.script import DEAD, OUTCOMES

_RUNG_BITS = np.int8(3)


class Changes(NamedTuple):
    """Every change between two stages as a record, with each plain death given its cause."""

    label: str
    of_party: bool
    stages: tuple[Stage, ...]

    def record(self, number: int) -> Record:
        before, after = divmod(number, len(self.stages))
        return Record(self.stages[before], ((0, self.stages[after]),))


class Standings:
    """Of the characters, or of the party. Their column holds the numbers that `Program.number` gives."""

    def __init__(self, program: Program, of_party: bool, rules: Rules) -> None:
        self.program, self.of_party, self.rules = program, of_party, rules
        self.slot, self.all = program.slot("stage", of_party), program.standings[of_party]
        self._has_rungs = any(Rung.FINE < one.stage.rung < Rung.DEAD for one in self.all)
        self._records = fitting(0, 4 * len(self.all) ** 2)
        self._topics = [self.slot, *(Slot("tracks", slot.key[0]) for slot in program.plain_effects)]  # type: ignore[index]
        named = {index: find(one.ending, OUTCOMES) for index, one in enumerate(self.all)}
        self._outcomes = {index: outcome for index, outcome in named.items() if outcome}
        self._changes: dict[tuple[str | None, str], Changes] = {}

    def move(self, player: Player, member: int | None, moved: Array, after: Array) -> list[Slot]:
        """The columns are of one member, or of all. Returns the topics that have changed."""
        rules, crowd = self.rules, self.rules.crowd
        height = 1 if self.of_party else crowd.size
        shape = (height if member is None else 1, crowd.width)
        if moved.shape != shape and not moved.any():
            return []
        within = rare((moved if moved.shape == shape else widened(moved, *shape)).view(bool))
        if not within.size:
            return []
        flat = within + member * crowd.width if member else within
        new = (after if after.shape == shape else widened(after, *shape)).take(within, mode="wrap")
        numbers, column = new >> 2, crowd.own(self.slot, height)
        records = (column.take(flat, mode="wrap") >> 2).astype(self._records) * len(self.all) + numbers
        column[flat] = new
        others = None if self.of_party else rules.rungs_beside(player, flat)
        rules.recorder.moved(Moves(crowd, self._with_causes(), flat, records), others)
        if self.of_party:
            for index, outcome in self._outcomes.items():
                rules.leader.finish(both(moved.view(bool), after >> 2 == index), outcome)
            return [self.slot]
        for slot, effects in self.program.plain_effects.items():
            crowd.own(slot, height)[flat] = effects.take(numbers, mode="wrap")
        rungs = new & _RUNG_BITS
        dead = flat.take((rungs == _RUNG_BITS).nonzero()[0])
        if self._has_rungs:
            crowd.own(RUNG, height)[flat] = rungs if others is None else np.maximum(rungs, others)
        elif dead.size:
            crowd.own(RUNG, height)[dead] = _RUNG_BITS
        if dead.size:
            rules.bury(player, dead)
        return [*self._topics, *[DEATH] * bool(dead.size), *[RUNG] * (self._has_rungs and dead.size < flat.size)]

    def rungs(self, flat: Array | None) -> Array | None:
        if not self._has_rungs:
            return None
        column = self.rules.state[self.slot]
        numbers = column if flat is None else self.rules.crowd.gathered(column, flat)
        return (numbers & _RUNG_BITS).astype(np.int8, copy=False)

    def leave(self, flat: Array, times: Array) -> None:
        numbers = self.rules.crowd.gathered(self.rules.state[self.slot], flat) >> 2
        self.rules.recorder.left_stages(self.program.label, [one.stage for one in self.all], numbers, flat, times)

    def endings(self) -> Iterator[tuple[str, bool, Array]]:
        column = self.rules.state[self.slot]
        return ((one.ending, self.of_party, column >> 2 == index) for index, one in enumerate(self.all) if one.ending)

    def at_stage(self, name: str) -> Iterator[Array]:
        column = self.rules.state[self.slot]
        return (column >> 2 == index for index, one in enumerate(self.all) if find(name, [one.stage.name]))

    def _with_causes(self) -> Changes:
        """A plain death is laid to the part that has just acted, if that is this rule's or took the last hit points."""
        act = self.rules.last_act
        if act not in self._changes:
            (label, cause), own = act, self.program.script.cause
            stages = tuple(
                Stage(cause if cause and (label == self.program.label or by_harm) else own, Rung.DEAD)
                if one.ending == DEAD
                else one.stage
                for one, by_harm in zip(self.all, self._is_by_harm, strict=True)
            )
            self._changes[act] = Changes(self.program.label, self.of_party, stages)
        return self._changes[act]

    @cached_property
    def _is_by_harm(self) -> list[bool]:
        side = self.program.script.side(self.of_party)
        by_ending = [Var("character", "hp") in names_in(when) for _, when in reversed(side.ends)]
        known = [False] * (1 + len(side.levels)) + by_ending
        return known + [True] * (len(self.all) - len(known))
