"""Short rations on which nobody can die, shown by reachability."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any

from survsim.analysis.audit.findings import AuditLog, Changes
from survsim.analysis.story.phrases import amount
from survsim.analysis.story.telling import is_ever_cut
from survsim.analysis.transitions import endless
from survsim.engine.exact.reach import Reach, reach
from survsim.engine.journey.rations import GRAIN
from survsim.engine.tables.cache import Tables
from survsim.notation.names import fold, listed
from survsim.rule.stages import Rung
from survsim.rule.views import Day
from survsim.scenario.journey import RATIONED, Journey, as_at_start, needs
from survsim.scenario.scenario import Scenario

HORIZON = 120  # days searched, where a search does not close sooner
BUDGET, BUDGET_IN_ALL = 15_000_000, 60_000_000  # numbers moved, in one search and for one store
MOST_AMOUNTS = 12
LONGEST_CYCLE = 14  # days


def daily_need(journey: Journey, store: str) -> Fraction:
    """The most that anyone needs on any day."""
    largest = Fraction(0)
    for scene in dict.fromkeys(scene for leg in journey.legs for scene, _ in leg.weather):
        for group in journey.groups:
            who = as_at_start(group.sheet)
            food = needs(journey.rulesets, "food", who, Day(dict(scene)))[0]
            day = Day(dict(scene) | {"food": food, "food_need": food})
            largest = max(largest, needs(journey.rulesets, store, who, day)[0])
    return largest


def short_amounts(journey: Journey, store: str) -> list[Fraction]:
    """Rations between none and the need, in whole pints or quarter pounds, and half the need."""
    need = daily_need(journey, store)
    step = GRAIN[store] * max(1, math.ceil(need / GRAIN[store] / MOST_AMOUNTS))
    return sorted({*(step * number for number in range(1, math.ceil(need / step))), need / 2} - {0})


def one_in(days: int) -> list[str]:
    return ["full", *["none"] * (days - 1)]


def rationed(scenario: Scenario, store: str, ration: Any) -> dict[str, Any]:
    """The changes that put the whole journey on this ration."""
    overridden = {f"legs.{store}.ration": ration} if _a_leg_has(scenario, store, "ration") else {}
    return {f"{store}.ration": ration} | overridden


def assured(scenario: Scenario, store: str, ration: Any) -> Changes:
    """The changes under which everyone gets just this ration: no running out, no finds, and all else in full."""
    journey, changes = scenario.journey, rationed(scenario, store, ration)
    scenes = [dict(scene) for leg in journey.legs for scene, _ in leg.weather]
    for name in RATIONED:
        if name not in journey.stores:
            continue
        if name != store and is_ever_cut(journey, name):
            changes |= rationed(scenario, name, "full")
        if journey.stores[name].carried is not None:
            changes[f"{name}.carried"] = "endless"
        if any(scene[f"forage_{name}"] for scene in scenes):
            changes[f"{name}.forage"] = False
            changes |= {f"legs.{name}.forage": False} if _a_leg_has(scenario, name, "forage") else {}
    if any(scene["source"] for scene in scenes):
        changes["water.source"] = "none"
        changes |= {"legs.water.source": "none"} if _a_leg_has(scenario, "water", "source") else {}
        changes |= {"legs.source": "none"} if _a_leg_has(scenario, "source") else {}
        changes |= {"legs.conditions.source": "none"} if _a_leg_has(scenario, "conditions", "source") else {}
    changes |= {"events": []} if scenario.data.get("events") else {}
    return changes | ({"legs.events": []} if _a_leg_has(scenario, "events") else {})


def _a_leg_has(scenario: Scenario, *path: str) -> bool:
    legs = scenario.data.get("legs", [])
    tables = list(legs) if isinstance(legs, (list, tuple)) else [legs]
    for key in path:
        tables = [value for table in tables for typed, value in table.items() if fold(typed) == key]
    return bool(tables)


class Rations:
    """What shortage of one store can do. Deaths that full rations allow are not laid to it."""

    def __init__(self, scenario: Scenario, store: str, tables: Tables, log: AuditLog) -> None:
        self.scenario, self.store, self.tables, self.log = scenario, store, tables, log
        self.need = daily_need(scenario.journey, store)
        self._work = 0
        self._unsettled: list[str] = []
        self._usual: Reach | None = None

    def audit(self) -> bool:
        """Whether the store matters to the rules at all."""
        self._usual = usual = self._reach("full")
        without = self._reach("none")
        if without.closed and without.stages <= usual.stages and not self._kills(without):
            return False
        if usual.causes and not self._kills(without):
            why = "no death was found that full rations cannot also bring"
            self.log.not_tried.append(f"Rations of {self.store} that never kill: {why}.")
            return True
        self._of = f" of {listed(sorted(without.causes - usual.causes))}" if usual.causes else ""
        if self._safe(without, f"no {self.store}"):
            self._report("never kills", f"even with no {self.store} at all", without, "none")
        else:
            self._steady()
            self._cycles()
        self.log.tried.append(
            f"Steady rations of {self.store} up to {amount(self.store, self.need)}, and one full day in every "
            f"2 to {LONGEST_CYCLE}: every state that they can lead to, in this journey's weather, events aside."
        )
        if self._unsettled:
            self.log.not_tried.append(f"Too many states to settle whether these can kill: {listed(self._unsettled)}.")
        return True

    def _steady(self) -> None:
        for ration in short_amounts(self.scenario.journey, self.store):
            typed = amount(self.store, ration)
            found = self._reach(typed)
            if self._safe(found, f"{typed} of {self.store} a day") and (found.closed or ration <= self.need / 2):
                share = f"{float(ration / self.need):.0%} of the {amount(self.store, self.need)} needed"
                self._report("never kills", f"on {typed} of {self.store} a day, {share}", found, typed)
                return

    def _cycles(self) -> None:
        safe: dict[int, Reach] = {}
        for days in range(2, LONGEST_CYCLE + 1):
            found = self._reach(one_in(days))
            if not self._safe(found, f"one full day of {self.store} in {days}"):
                break
            safe[days] = found
        if safe:
            days = max(safe)
            unharmed = max((days for days, found in safe.items() if not self._worst(found)), default=days)
            also = f", and on one in every {unharmed} nobody is even impaired" * (unharmed < days)
            plan = f"on one full day of {self.store} in every {days} and none between, {1 / days:.0%} of the need"
            self._report("fooled clock", plan, safe[days], one_in(days), also)

    def _report(self, kind: str, plan: str, found: Reach, ration: Any, also: str = "") -> None:
        claim = f"nobody can ever die{self._of}" if found.closed else f"nobody can die{self._of} in {found.days} days"
        worst = self._worst(found)
        harm = f"the worst is {listed(worst)}" if worst else "nobody is even impaired"
        method = "proved" if found.closed else "searched"
        changes = assured(self.scenario, self.store, ration)
        self.log.found(kind, f"{claim} {plan}: {harm}{also}", method, changes)

    def _worst(self, found: Reach) -> list[str]:
        """For each machine, the last stage met on its lowest rung."""
        usual = self._usual.stages if self._usual else set()
        ailments = [(machine, to) for machine, _, to in found.moves if to.rung and (machine, to) not in usual]
        ordered = sorted(dict.fromkeys(ailments), key=lambda ailment: ailment[1].rung)
        return list({machine: f'"{stage.name}"' for machine, stage in ordered if stage.rung < Rung.DEAD}.values())

    def _kills(self, found: Reach) -> bool:
        return self._usual is not None and not found.causes <= self._usual.causes

    def _safe(self, found: Reach, what: str) -> bool:
        if self._kills(found):
            return False
        if not found.closed and found.days < HORIZON:
            self._unsettled.append(what)
            return False
        return True

    def _reach(self, ration: Any) -> Reach:
        journey = replace(self.scenario.set(assured(self.scenario, self.store, ration)).journey, occasions=())
        budget = min(BUDGET, BUDGET_IN_ALL - self._work)
        found = reach(endless(journey, HORIZON), self.tables, budget, enough=self._kills)
        self._work += found.work
        return found
