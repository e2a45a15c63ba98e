"""What one machine does, in plain Python: its moves, and their composition over a span of time."""

from collections import defaultdict
from operator import add
from typing import Any

from survsim.engine.core.budget import Budget
from survsim.engine.core.lookup import Numbered
from survsim.engine.tables.positions import GONE, Front, Moves, Phase, Position, Situation, Trace
from survsim.engine.tables.replay import TOO_MANY_STATES, Call, Replays, summed
from survsim.engine.tables.wiring import Layout
from survsim.errors import InputError
from survsim.notation.time import DAY
from survsim.rule.base import PartyRule, Rule
from survsim.rule.dice import Change
from survsim.rule.guard import guarded
from survsim.rule.stages import Ended, Rung, Stage
from survsim.rule.values import sort_key

# What each costs in numbers moved, and in bytes.
POSITION_COST, MOVE_COST, FOLLOWED_COST = (3000, 2000), (500, 250), (150, 0)
MAX_FOLD_WORK = 30_000  # moves followed in one row, past which it is cheaper to play tick by tick
MAX_LONG_FOLD_WORK = 3000  # the same for a row of more than a day, against playing day by day
MAX_WAKES = 50
MAX_TRACK = 15_000
ON_THE_CLOCK = ("wake", "morning", "tick")  # the acts of a "look"


class Steps:
    """Replays one rule's methods, and numbers the positions and traces that they lead to."""

    def __init__(self, rule: Rule, layout: Layout, budget: Budget) -> None:
        """After changing a store that it also senses, it leaves off until it is shown what the store now holds."""
        rule, tracks, self._sensed_stores = guarded(rule), layout.tracks, layout.sensed_stores
        self.rule, self.wiring, self.tracks, self._signed = rule, rule.wiring(), tracks, layout.signed
        self._acts, self._budget, self.memory = Replays(tracks, layout.stores, layout.logged, budget), budget, 0
        self.positions = Numbered(Position(None, (), (0,) * len(tracks), Stage("dead", Rung.DEAD), over=True))
        self.order: list[tuple[Any, ...]] = [(Rung.DEAD,)]  # by position: better off first, the same in every process
        self.waits: list[int | None] = [None]
        self.ended: dict[int, str] = {}  # by position, the name of each ending that is no death
        self.traces = self._acts.traces
        self._acted: dict[tuple[int, Any, Any], Moves] = {}
        self._sort_keys: dict[Any, tuple[Any, ...]] = {}
        self._joins: dict[tuple[int, int, int], int] = {}
        self._passed: dict[tuple[int, int], int] = {}
        self._step = self.wiring.clocks.index("step") if "step" in self.wiring.clocks else None
        if self._step is not None and not (isinstance(rule.interval(), int) and rule.interval() > 0):
            raise InputError("`every` must be a Duration of more than 0")

    def spend(self, cost: tuple[int, int], times: int = 1) -> None:
        self.memory += cost[1] * times
        self._budget.spend(cost[0] * times, TOO_MANY_STATES, self.memory)

    def start(self, who: Any, tracks: tuple[int, ...]) -> int:
        return self.number(Position(self.rule.start(who), (None,) * len(self.wiring.clocks), tracks))

    def number(self, position: Position) -> int:
        try:
            index = self.positions(position)
        except TypeError:
            sort_key(position.state)
            raise
        if index == len(self.order):
            key = self._sort_keys.get(position.state)
            if key is None:
                key = self._sort_keys[position.state] = sort_key(position.state)
            self.order.append((position.stage.rung, position.tracks, key))
            running = [timer for timer in position.timers if timer is not None]
            self.waits.append(min(running) if running else None)
            self.spend(POSITION_COST)
        return index

    def passed(self, index: int, seconds: int) -> int:
        """The position after a time in which no clock comes due."""
        if not seconds or self.waits[index] is None:
            return index
        later = self._passed.get((index, seconds))
        if later is None:
            now = self.positions.values[index]
            timers = tuple([None if timer is None else timer - seconds for timer in now.timers])
            later = self._passed[index, seconds] = self.number(Position(now.state, timers, *now[2:]))
        return later

    def row(self, index: int, situation: Situation, phase: Phase) -> Front | None:
        """Every way that the phase can end, from a position whose lag has passed. None if too much for one row."""
        front: Front = {(index, 0): 1.0}
        if not phase.looks:
            return self._then(front, situation, phase.cue)
        if self.wiring.watchful or phase.cue == "first":
            front = self._then(front, situation, "look")
        if phase.morning:
            front = self._then(front, situation, "morning")
        if phase.span is None:
            return front
        pending: dict[int, Front] = {0: front}
        done: Front = defaultdict(float)
        work = 0
        while pending:
            now = min(pending)
            front = pending.pop(now)
            for (index, trace), chance in front.items():
                wait = self.waits[index]
                if self._sensed_stores and self.changes_what_it_senses(self.traces[trace]):
                    done[index, trace] += chance
                    continue
                if wait is None or now + wait > phase.span:
                    done[self.passed(index, phase.span - now), trace] += chance
                    continue
                moves = self.moves(self.passed(index, wait), situation, "tick")
                work += len(moves)
                if phase.span and work > (MAX_LONG_FOLD_WORK if phase.span > DAY else MAX_FOLD_WORK):
                    self.spend(FOLLOWED_COST, work)
                    return None
                later = pending.setdefault(now + wait, defaultdict(float))
                for share, following, piece in moves:
                    later[following, self.join(trace, piece, now + wait) if piece else trace] += chance * share
        self.spend(FOLLOWED_COST, work)
        return done

    def moves(self, index: int, situation: Situation, cue: Any, depth: int = 0) -> Moves:
        """One act and the look that follows it. "tick" is the first clock that is due; "look" is no act."""
        known = situation.moves.get((index, cue))
        if known is None:
            earlier, situation.sensed = (
                situation.sensed,
                {self.positions.values[index].tracks} if index != GONE else set(),
            )
            known = situation.moves[index, cue] = self._moves(index, situation, cue, depth), situation.sensed
            situation.sensed = earlier
            self.spend(MOVE_COST, len(known[0]))
        situation.sensed |= known[1]
        return known[0]

    def changes_what_it_senses(self, trace: Trace) -> bool:
        return any(change.name in self._sensed_stores for change in trace.stores)

    def join(self, first: int, second: int, offset: int = 0) -> int:
        joined = self._joins.get((first, second, offset))
        if joined is None:
            one, two = self.traces[first], self.traces[second]
            stages = one.stages + tuple((at + offset, stage) for at, stage in two.stages)
            counts = summed(one.counts + two.counts)
            whole = Trace(stages, counts, *map(add, one[2:], two[2:]))
            joined = self._joins[first, second, offset] = self.traces(whole)
        return joined

    def _then(self, front: Front, situation: Situation, cue: Any) -> Front:
        after: Front = defaultdict(float)
        for (index, trace), chance in front.items():
            for share, following, piece in self.moves(index, situation, cue):
                after[following, self.join(trace, piece) if trace and piece else trace or piece] += chance * share
        return after

    def _moves(self, index: int, situation: Situation, cue: Any, depth: int) -> Moves:
        position = self.positions.values[index]
        if position.over:
            return [(1.0, index, 0)]
        if depth > MAX_WAKES:
            raise wakes_without_end()
        reading = situation.reading(position.tracks)
        if cue == "restage":
            return [self._restaged(index, reading)]
        if cue == "look":
            noted = reading if reading is None or "wake" in self.wiring.hooks else True
            if noted == position.reading:
                return [self._restaged(index, reading)]
            index = self.number(
                Position(
                    position.state, self._timers_on_waking(position, reading), position.tracks, position.stage, noted
                )
            )
            if reading is None or "wake" not in self.wiring.hooks:
                return [self._restaged(index, reading)]
            cue = "wake"
        # Before the day's ration is issued the picture is half made, so nothing wakes on it.
        wakes = self.wiring.watchful and cue in ON_THE_CLOCK
        merged: Front = defaultdict(float)
        for chance, acted, first in self._act(index, reading, cue):
            if acted == GONE:
                merged[acted, first] += chance
                continue
            then = (
                "look"
                if wakes and not (self._sensed_stores and self.changes_what_it_senses(self.traces[first]))
                else "restage"
            )
            for share, following, second in self.moves(acted, situation, then, depth + 1):
                merged[following, self.join(first, second) if first and second else first or second] += chance * share
        return [(chance, following, trace) for (following, trace), chance in merged.items()]

    def _timers_on_waking(self, position: Position, reading: Any) -> tuple[int | None, ...]:
        if reading is None and self.wiring.watchful:
            return (None,) * len(position.timers)
        timers, step = position.timers, self._step
        if position.reading is None and step is not None and timers[step] is None:
            return (*timers[:step], int(self.rule.interval()), *timers[step + 1 :])
        return timers

    def _restaged(self, index: int, reading: Any) -> tuple[float, int, int]:
        position = self.positions.values[index]
        stage = self.rule.stage(position.state, reading) if "stage" in self.wiring.hooks else position.stage
        if stage == position.stage:
            return 1.0, index, 0
        return 1.0, self.staged(position, stage), self.traces(Trace(((0, stage),)))

    def staged(self, position: Position, stage: Stage) -> int:
        if not isinstance(stage, Stage):
            raise InputError(f"`stage` must return a Stage, not {stage!r}")
        if stage.rung == Rung.DEAD and isinstance(self.rule, PartyRule):
            raise InputError("a party rule cannot die; it must `send` an event to a rule for characters")
        return GONE if stage.rung == Rung.DEAD else self.number(Position(*position[:3], stage, *position[4:]))

    def _act(self, index: int, reading: Any, cue: Any) -> Moves:
        moves = self._acted.get((index, reading, cue))
        if moves is not None:
            return moves
        position, method = self.positions.values[index], cue
        timers = dict(zip(self.wiring.clocks, position.timers, strict=True))
        if cue == "tick":
            method = self.wiring.clocks[position.timers.index(0)]
            timers[method] = int(self.rule.interval()) if method == "step" else None
        moves = []
        unwound = tuple(timers.values())
        act = Call(method, position.state, reading)
        for chance, state, wound, changes, trace in self._acts.falls(self.rule, act, timers):
            tracks = self._changed(position.tracks, changes) if changes else position.tracks
            if isinstance(state, Ended):
                end = self.staged(Position(None, (), tracks, over=True), self.traces[trace].stages[0][1])
                self.ended |= {} if end == GONE else {end: self.positions[end].stage.name}
            else:
                clocks = tuple((timers | wound).values()) if wound else unwound
                end = self.number(Position(state, clocks, tracks, position.stage, position.reading))
            moves.append((chance, end, trace))
        self._acted[index, reading, cue] = moves
        return moves

    def _changed(self, before: tuple[int, ...], changes: tuple[Change, ...]) -> tuple[int, ...]:
        tracks = list(before)
        for how, name, amount in changes:
            place = self.tracks.index(name)
            value = amount + (tracks[place] if how == "add" else 0)
            if value != int(value) or abs(int(value)) > MAX_TRACK:
                raise InputError(
                    f'"{name}" comes to {value}; it must be a whole number up to the limit of {MAX_TRACK:,}'
                )
            tracks[place] = int(value if name in self._signed else max(value, 0))
        return tuple(tracks)


def wakes_without_end() -> InputError:
    return InputError("it wakes itself without end: each `wake` changes what it senses")
