"""What can happen at all, however unlikely: the solver's walk with a set of states in place of their odds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np

from survsim.engine.core.arrays import Array, uniform
from survsim.engine.core.codes import Portion
from survsim.engine.core.lookup import Lookup
from survsim.engine.core.state import NEVER, Slot
from survsim.engine.exact.branches import Branches
from survsim.engine.exact.forward import alone
from survsim.engine.journey.day import Walk
from survsim.engine.journey.plan import Plan
from survsim.engine.record.tally import Moves, Record, Recorder, Records
from survsim.engine.tables.cache import Tables
from survsim.errors import TooLargeError
from survsim.notation.time import DAY
from survsim.rule.stages import Rung, Stage
from survsim.scenario.journey import Journey

Move = tuple[str, Stage, Stage]  # a rule, and a change of stage that it can make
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

    def branch(self, firsts: Array, lengths: Array, chances: Array) -> tuple[Array, Array]:
        self.weights = np.ones(self.width)
        return super().branch(firsts, lengths, np.broadcast_to(1.0, chances.shape))


class _Done(Exception):
    pass


class _Search(Recorder):
    """Each dawn it drops the states that an earlier dawn has met. When none is new, the search is closed."""

    def __init__(self, plan: Plan, found: Reach, shares: Shares, enough: Callable[[Reach], bool]) -> None:
        super().__init__(plan)
        self.plan, self.found, self._shares, self._enough = plan, found, shares, enough
        self._period = int(np.lcm.reduce([len(one.rations) for one in plan.journey.legs[0].rations.values()]))
        self._met: set[tuple[Any, ...]] = set()
        self._seen: set[tuple[Records, int]] = set()
        self._positions = self._built()
        self._acts_before_the_issue = plan.daily or plan.acts_before_the_ration
        self.days = 0

    def run(self, budget: int) -> bool:
        """Whether the search closed."""
        self.plan.budget.begin()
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

    def moved(self, moves: Moves, others: Array | None) -> None:
        built = self._built()
        self._all.spend((built - self._positions) * POSITION_WORK)
        self._positions = built
        for number in np.unique(moves.records).tolist():
            if (moves.source, number) not in self._seen:
                self._seen.add((moves.source, number))
                self.found.moves |= dict.fromkeys(moves_in(moves.source.label, moves.source.record(number)))
                if self._enough(self.found):
                    raise _Done

    def began_point(self, time: int) -> None:
        self.days = time // DAY
        if time and time % DAY == 0:
            self._drop_those_met(time)

    def issued(self, time: int) -> None:
        """Branch on every share of the need that might be issued."""
        for store, shares in self._shares.items():
            self._all.pick(Slot("marks", "share"), np.ones(len(shares)), 1, (time, "share"))
            reissue(self._walk, store, shares, self._all.state.marks.pop("share"))

    def _built(self) -> int:
        return sum(len(table.steps.positions) for table in self.plan.tables)

    def _drop_those_met(self, time: int) -> None:
        crowd = self._all
        for player in self._walk.rules.players:
            player.set_back(uniform(0))
        # What the coming dawn sets afresh is no part of a state, and clocks count from now.
        afresh = {
            "now",
            "today",
            "seen",
            "marks",
            "weather",
            "scene",
            *([] if self._acts_before_the_issue else ["portions"]),
        }
        columns = {slot: column for slot, column in crowd.state.columns().items() if slot.field not in afresh}
        columns |= {slot: one - time * (one != NEVER) for slot, one in columns.items() if slot.field == "clocks"}
        names = tuple(columns)
        shape = (crowd.size, crowd.width)
        states = np.concatenate([np.broadcast_to(columns[name], shape) for name in names], dtype=np.int64).T.copy()
        crowd.spend(states.size)
        day = time // DAY if self.plan.reads_today else time // DAY % self._period
        keys = {(day, names, state.tobytes()): party for party, state in enumerate(states)}
        new = [party for key, party in keys.items() if key not in self._met]
        self._met.update(keys)
        if not new:
            raise _Done
        crowd.keep(np.array(new), np.ones(len(new)))
        self._walk.rules.regrouped()

    def close(self) -> None:
        pass

    def left_stages(self, label: str, stages: list[Stage], numbers: Array, flat: Array, times: Array) -> None:
        pass


def reissue(walk: Walk, store: str, shares: Sequence[Fraction], taken: Array) -> None:
    """Put a share of the need in place of the ration just issued."""
    codes, slot = walk.plan.codes, Slot("portions", store)

    def portion(issued: int, share: int) -> int:
        need = codes.portions[issued].need
        return codes.portion(Portion(need.largest * shares[share], need, drawn=True))

    walk.state[slot] = Lookup(portion)(walk.state[slot], taken)
    walk.rules.see_day([slot], is_settled=False)


def moves_in(label: str, record: Record) -> list[Move]:
    return [(label, *pair) for pair in pairwise([record.before, *(stage for _, stage in record.stages)])]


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
    plan.points = sorted({*plan.points, *range(0, plan.journey.end + 1, DAY)})
    search = _Search(plan, found, shares, enough)
    if not search.run(budget - found.work):
        found.closed, found.days = False, min(found.days, search.days)


def _one_by_one(plan: Plan) -> list[Plan]:
    groups = range(len(plan.journey.groups))
    return [Plan(alone(plan.journey, index), plan.shared, party_size=plan.size) for index in groups]
