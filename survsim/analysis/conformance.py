"""The one check that every ruleset must pass, in any scenario."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from survsim.analysis.curves import Curves
from survsim.engine.core.arrays import Array
from survsim.engine.core.codes import unit
from survsim.engine.exact.forward import ALLOWANCE, solve_tally
from survsim.engine.journey.plan import Plan
from survsim.engine.record.tally import Recorder
from survsim.engine.sampling.blocks import block_width, blocks, walk_block
from survsim.engine.tables.cache import Tables
from survsim.errors import RuleError, TooLargeError
from survsim.notation.time import DAY
from survsim.scenario.journey import RATIONED, Journey

FALSE_ALARM = 1e-6  # the most often that a sound rule fails one scenario by bad luck
ROUNDING = 1e-9
STORE_ROUNDING = 1e-4  # pints or pounds


class Check(NamedTuple):
    name: str
    passed: bool | None  # None where it could not be made
    detail: str = ""


class Conformance(NamedTuple):
    checks: tuple[Check, ...]
    simulated: Curves | None = None
    exact: Curves | None = None

    @property
    def passed(self) -> bool:
        return all(check.passed is not False for check in self.checks)


def conform(journey: Journey, parties: int = 20_000, seed: int = 0, budget: int = ALLOWANCE) -> Conformance:
    """Simulate the journey, solve it if that fits the budget, and check the tables and both answers."""
    try:
        plan = Plan(journey, Tables())
        books = _Books(plan)
        for block in blocks(range(parties), block_width(plan.journey)):
            walk_block(plan, books, seed, block)
        simulated = Curves(journey, books.tally(), parties)
        try:
            exact = Curves(journey, solve_tally(journey, plan.shared, budget).tally, None)
        except TooLargeError:
            exact = None
    except RuleError as error:
        return Conformance((Check("the rule keeps its contract", False, str(error)),))
    answers = [simulated] if exact is None else [simulated, exact]
    faults = {
        "the rule keeps its contract": [],
        "rows sum to 1": list(_bad_rows(plan)),
        "the dead stay dead": [fault for curves in answers for fault in _risen(curves)],
        "stores never go negative, and balance": books.faults + [f for one in answers for f in _leaks(plan, one)],
        "stage shares add up": [fault for curves in answers for fault in _bad_shares(curves)],
        "simulate agrees with solve": None if exact is None else list(_disagreements(simulated, exact, parties)),
    }
    checks = (
        Check(name, None, "too large to solve") if found is None else Check(name, not found, found[0] if found else "")
        for name, found in faults.items()
    )
    return Conformance(tuple(checks), simulated, exact)


class _Books(Recorder):
    """Also checks each party's own stores: that they hold what can be, and lose at dawn what is handed out."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.faults: list[str] = []
        self._issued: dict[str, Array] = {}

    def stock(self, name: str, before: Array, after: Array, issued: bool = False) -> None:
        super().stock(name, before, after, issued)
        day, store = self.crowd.state.now.max() / DAY, self.setting.stores.get(name)
        if after.min() < 0:
            self.faults.append(f"{name} is below 0 at day {day:g}")
        if store and after.max() > store.most:
            self.faults.append(f"{name} is over its capacity at day {day:g}")
        if issued:
            self._issued[name] = before - after

    def issued(self, time: int) -> None:
        while self._issued:
            name, taken = self._issued.popitem()
            each = self.setting.codes.drawn_units.at(self.crowd.state.portions[name]) * self.crowd.alive()
            spare = (taken - each.sum(axis=0) * (self.crowd.size // len(each))) / unit(name)
            for_animals = sum(animal.drinks for animal in self.setting.journey.animals) * (name == "water")
            if spare.min() < -STORE_ROUNDING or spare.max() > for_animals + STORE_ROUNDING:
                self.faults.append(f"the {name} handed out at day {time / DAY:g} is not what left the store")


def _bad_rows(plan: Plan) -> Iterator[str]:
    for table in plan.tables:
        if len(table.rows):
            chances = table.rows.chances.array
            sums = np.add.reduceat(chances, table.rows.first.array)
            if chances.min() < 0 or abs(sums - 1).max() > ROUNDING:
                yield f'a row of "{table.label}" sums to {sums[abs(sums - 1).argmax()]:.10g}'


def _risen(curves: Curves) -> Iterator[str]:
    """Deaths are tallied in three ways, which must never fall and must agree."""
    times = curves.times
    survival = curves.survival(times)
    for column in ("alive", "all_alive", "any_alive"):
        if (rises := np.diff(survival[column]) > ROUNDING).any():
            yield f"{column} rises at day {times[1:][rises][0] / DAY:g}"
    by_cause = curves.level("death", curves.keys("death"), times) / curves.size
    for dead in (by_cause, curves.rungs(times)["dead"]):
        if (apart := abs(1 - survival["alive"] - dead) > ROUNDING).any():
            yield f"the dead are counted differently by party, cause and stage at day {times[apart][0] / DAY:g}"


def _leaks(plan: Plan, curves: Curves) -> Iterator[str]:
    """What nothing adds to or takes from but the ration is either left or used."""
    journey = plan.journey
    changed = {name for machine in plan.machines for name in machine.layout.stores}
    changed |= {name for part, _ in journey.parts for name in part.wiring().changes}
    changed |= {name for occasion in journey.occasions for name, _ in occasion.restock}
    changed |= {"water" for leg in journey.legs for scene, _ in leg.weather if dict(scene)["source"]}
    for store in curves.stores(curves.times):
        if (name := store["store"]) in RATIONED and name in plan.stores and name not in changed:
            missing = abs(store["left"] + store["used"] - float(journey.stores[name].carried or 0)).max()
            if missing > STORE_ROUNDING:
                yield f"{missing:g} {store['unit']} of {name} are neither left nor used"


def _bad_shares(curves: Curves) -> Iterator[str]:
    """The tallies as they are, since the shares that results show are held to 0 to 1."""
    times, size = curves.times, curves.size
    dead = curves.level("death", curves.keys("death"), times)
    sizes = {("rung", index): group.size for index, group in enumerate(curves.journey.groups)}
    rooms = {owner: np.full(len(times), float(number)) for owner, number in sizes.items()}
    for series, room in (("rung", dead), ("stage", size - dead), ("party stage", np.ones(len(times)))):
        for key in curves.keys(series):
            if series != "rung" or key[1]:  # the fine are those who are left
                level = curves.level(series, [key], times)
                rooms[series, key[0]] = rooms.get((series, key[0]), room) - level
                if level.min() < -ROUNDING * size:
                    yield f"the share at the {series} {key[1]!r} falls below 0"
    for (series, owner), room in rooms.items():
        if room.min() < -ROUNDING * size:
            yield f"the shares at each {series} of {owner!r} come to more than everyone"


def _shares(curves: Curves, times: Array) -> dict[str, Array]:
    """Every figure that is the mean of a value from 0 to 1 for each party."""
    shares = {name: column for name, column in curves.survival(times).items() if name not in ("low", "high")}
    shares |= curves.rungs(times)
    shares |= {"arrived": curves.share("arrival", [()], times)}
    shares |= {f"{stage['rule']}: {stage['stage']}": stage["share"] for stage in curves.stages(times)}
    shares |= {f"dead of {key[0]}": curves.share("death", [key], times, curves.size) for key in curves.keys("death")}
    for store in curves.stores(times):
        shares |= {f"{store['store']} {column}": store[column] for column in ("empty", "ran_dry")}
    for index, group in enumerate(curves.journey.groups):
        shares[f"{group.name} dead"] = curves.rungs(times, index)["dead"]
    return {
        name: column for name, column in shares.items() if name != "day" and not name.endswith((": fine", ": dead"))
    }


def _disagreements(simulated: Curves, exact: Curves, parties: int) -> Iterator[str]:
    """By the Chernoff-Hoeffding bound, which holds for the mean of any values from 0 to 1."""
    times = np.union1d(simulated.times, exact.times)
    sampled, solved = _shares(simulated, times), _shares(exact, times)
    names = list(solved | sampled)
    limit = math.log(2 * len(names) * len(times) / FALSE_ALARM)
    for name in names:
        seen, due = (np.clip(shares.get(name, 0 * times), 1e-15, 1 - 1e-15) for shares in (sampled, solved))
        surprise = parties * (seen * np.log(seen / due) + (1 - seen) * np.log((1 - seen) / (1 - due)))
        if surprise[worst := surprise.argmax()] > limit:
            yield f"{name} at day {times[worst] / DAY:g} is {seen[worst]:.4f} simulated but {due[worst]:.4f} solved"
