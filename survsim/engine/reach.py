"""What can happen at all, however unlikely: the solver's walk with a set of states in place of their odds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from survsim.engine.arrays import Array, Lookup
from survsim.engine.branches import Branches
from survsim.engine.codes import Portion
from survsim.engine.exact import alone
from survsim.engine.ledger import Ledger
from survsim.engine.outcomes import Record
from survsim.engine.plan import Plan
from survsim.engine.sample import Sample
from survsim.engine.scout import keep_watch
from survsim.engine.shelf import Tables
from survsim.engine.table import Table
from survsim.engine.turns import Turn
from survsim.engine.walk import Walk
from survsim.errors import TooLargeError
from survsim.notation.time import DAY
from survsim.rule.stages import Rung, Stage
from survsim.scenario.journey import Journey

Move = tuple[str, Stage, Stage]  # a machine, and a change of stage that it can make
Shares = Mapping[str, Sequence[Fraction]]  # by store: the shares of the need that a day's ration may be
POSITION_WORK = 2000  # what adding a position to a table costs, in numbers moved


@dataclass
class Reach:
    """`closed` means that every state has been met: nothing else can happen, however long the journey."""

    moves: dict[Move, None] = field(default_factory=dict)  # in the order met
    closed: bool = True
    days: int = 0  # that were searched
    work: int = 0

    @property
    def causes(self) -> set[str]:
        return {after.name for _, _, after in self.moves if after.rung == Rung.DEAD}

    @property
    def stages(self) -> set[tuple[str, Stage]]:
        return {(machine, after) for machine, _, after in self.moves}


class _Possible(Branches):
    """No branch is too unlikely to keep."""

    def _branch(self, firsts: Array, lengths: Array, chances: Array) -> Array:
        self.weights = np.ones(self.width)
        return super()._branch(firsts, lengths, np.broadcast_to(1.0, chances.shape))

    def keep(self, parties: list[int]) -> None:
        self._keep(np.array(parties), np.ones(len(parties)))


class _Done(Exception):
    pass


class _Search(Ledger):
    """Each dawn it drops the states that an earlier dawn has met. When none is new, the search is closed."""

    def __init__(self, plan: Plan, found: Reach, shares: Shares, enough: Callable[[Reach], bool]) -> None:
        super().__init__(plan)
        self.found, self._shares, self._enough = found, shares, enough
        self._period = int(np.lcm.reduce([len(one.rations) for one in plan.journey.legs[0].rations.values()]))
        self._met: set[tuple[Any, ...]] = set()
        self._noted: set[tuple[Table, int]] = set()
        self._positions = self._built()
        self._acts_before_the_issue = plan.daily or any("dawn" in one.wiring.hooks for one in plan.machines)
        self.days = 0

    def run(self, budget: int) -> bool:
        """Whether the search closed."""
        self._all = _Possible(self.plan.alike, budget)
        self._walk = Walk(self.plan, self._all, self)
        try:
            self._walk.run()
        except _Done:
            return not self._enough(self.found)
        except TooLargeError:
            return False
        finally:
            self.found.work += self._all.work
        return not self._all.alive().any()

    def note(self, turn: Turn, time: int, counts: dict[int, int], others: Array | None) -> None:
        table = turn.table
        built = self._built()
        self._all.spend((built - self._positions) * POSITION_WORK)
        self._positions = built
        for index in sorted({table.record[outcome] for outcome in counts}):
            if (table, index) not in self._noted:
                self._noted.add((table, index))
                self.found.moves |= dict.fromkeys(_moves(table, table.records[index]))
                if self._enough(self.found):
                    raise _Done

    def saw(self, what: str, time: int, detail: Any, mask: Array) -> None:
        if what == "point" and time % DAY == 0:
            self.days = time // DAY
            if time:
                self._drop_those_met(time)
        elif what == "dawn":
            for store, shares in self._shares.items():
                self._issue_each(store, shares, time)

    def _built(self) -> int:
        return sum(len(table.steps.positions) for table in self.plan.tables)

    def _drop_those_met(self, time: int) -> None:
        crowd = self._all
        # What the coming dawn sets afresh is no part of a state, and clocks are brought up to now.
        columns = {name: column for name, column in crowd.columns.items() if name not in ("weather", "scene")}
        for machine in self._walk.machines.all:
            passed = Lookup(partial(machine.table.steps.passed, seconds=time - machine.seen))
            columns[machine.column] = passed(columns[machine.column])
            columns |= machine.untabled.clocks_as_of(time) if machine.untabled else {}
        if not self._acts_before_the_issue:
            columns = {name: column for name, column in columns.items() if not name.startswith("portion:")}
        names = tuple(sorted(columns))
        shape = (crowd.size, crowd.width)
        states = np.concatenate([np.broadcast_to(columns[name], shape) for name in names], dtype=np.int64).T.copy()
        crowd.spend(states.size)
        day = time // DAY if "today" in self.plan.sources else time // DAY % self._period
        keys = {(day, names, state.tobytes()): party for party, state in enumerate(states)}
        new = [party for key, party in keys.items() if key not in self._met]
        self._met.update(keys)
        if not new:
            raise _Done
        crowd.keep(new)

    def _issue_each(self, store: str, shares: Sequence[Fraction], time: int) -> None:
        """Branch on every share of the need that might be issued."""
        self._all.pick("share", np.ones(len(shares)), 1, (time, "share"))
        _reissue(self._walk, store, shares, self._all.columns.pop("share"))

    def close(self) -> None:
        pass

    def left_stages(self, table: Table, flat: Array, positions: Array, times: Array) -> None:
        pass


class _Wandering(Ledger):
    """Each party keeps to one share of the need for some days, and then takes another at random."""

    def __init__(self, plan: Plan, shares: Shares, parties: int) -> None:
        super().__init__(plan)
        self._shares, self._random = shares, np.random.default_rng(0)
        self._taken = {store: np.zeros((1, parties), np.int32) for store in shares}
        self._restless = self._random.random((1, parties)) ** 2
        sample = Sample(plan.size, parties, 0, 0)
        sample.spread()
        sample.longest_row = 0  # few parties meet each row, so long rows would not pay
        self.walk = Walk(plan, sample, self)

    def saw(self, what: str, time: int, detail: Any, mask: Array) -> None:
        for store, taken in self._taken.items() if what == "dawn" else ():
            changing = self._random.random(taken.shape) < (self._restless if time else 0.75)
            taken[changing] = self._random.integers(len(self._shares[store]), size=changing.sum())
            _reissue(self.walk, store, self._shares[store], taken)


def _reissue(walk: Walk, store: str, shares: Sequence[Fraction], taken: Array) -> None:
    """Put a share of the need in place of the ration just issued."""
    codes, column = walk.plan.codes, f"portion:{store}"

    def portion(issued: int, share: int) -> int:
        need = codes.portions[issued].need
        return codes.portion(Portion(need.largest * shares[share], need, drawn=True))

    walk.crowd.columns[column] = Lookup(portion)(walk.crowd.columns[column], taken)
    walk.machines.changed([column])


def wander(plan: Plan, shares: Shares, parties: int) -> list[Move]:
    """Walk parties on rations that change at random. It proves nothing absent, but soon meets most of what can be."""
    if shares:
        plan.points = sorted({*plan.points, *range(0, plan.journey.end, DAY)})
    keep_watch(plan)
    _Wandering(plan, shares, parties).walk.run()
    return [move for table in plan.tables for record in table.records.values for move in _moves(table, record)]


def _moves(table: Table, record: Record) -> list[Move]:
    return [(table.rule.label, *pair) for pair in pairwise([record.before, *(stage for _, stage in record.stages)])]


def reach(
    journey: Journey,
    tables: Tables,
    budget: int,
    shares: Shares | None = None,
    enough: Callable[[Reach], bool] = lambda found: False,
) -> Reach:
    """Search a journey of one leg, whose events all come by chance, until it closes, ends or passes the budget.

    `shares` lets each day's ration be any of these shares of the need. `enough` ends the search early.
    """
    found = Reach(days=journey.end // DAY)
    whole = Plan(journey, tables)
    for plan in [whole] if whole.size == 1 or whole.minds_the_party else _one_by_one(whole):
        _search(plan, found, budget, shares or {}, enough)
        if plan is not whole and not enough(found) and any(len(table.sends) > 1 for table in plan.tables):
            found = Reach(found.moves, days=journey.end // DAY, work=found.work)  # they act on each other after all
            _search(whole, found, budget, shares or {}, enough)
            break
    return found


def _search(plan: Plan, found: Reach, budget: int, shares: Shares, enough: Callable[[Reach], bool]) -> None:
    plan.points = list(range(0, plan.journey.end + 1, DAY))
    search = _Search(plan, found, shares, enough)
    if not search.run(budget - found.work):
        found.closed, found.days = False, min(found.days, search.days)


def _one_by_one(plan: Plan) -> list[Plan]:
    groups = range(len(plan.journey.groups))
    return [Plan(alone(plan.journey, index), plan.shared, party_size=plan.size) for index in groups]
