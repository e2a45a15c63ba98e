"""The order of a journey, for any crowd: its fixed points, and the clocks that run between them."""

from collections.abc import Callable

import numpy as np

from survsim.engine.arrays import Array, both, narrowed, uniform
from survsim.engine.codes import ARRIVED
from survsim.engine.crowd import Crowd
from survsim.engine.ledger import Ledger
from survsim.engine.machines import EVERYONE, Machine, Machines
from survsim.engine.plan import Plan
from survsim.engine.relay import deliver, pick_out
from survsim.engine.stores import Stores
from survsim.errors import RuleError
from survsim.notation.time import DAY
from survsim.rule.stages import Rung
from survsim.scenario.journey import Occasion

MAX_ROUNDS = 100  # of machines waking each other at one moment


class Walk:
    def __init__(self, plan: Plan, crowd: Crowd, ledger: Ledger) -> None:
        self.plan, self.crowd, self.ledger = plan, crowd, ledger
        crowd.columns |= {name: column.copy() for name, column in plan.first_columns.items()}
        ledger.open(crowd)
        self.stores = Stores(plan, crowd, ledger)
        self.machines = Machines(plan, crowd, ledger, self.stores)
        self.clocked = [machine for machine in self.machines.all if machine.joined.wiring.clocks]
        # How far each may run in one row. It shrinks when a row proves too large.
        self._longest = {
            machine: min(crowd.longest_row, DAY) if machine.untabled else crowd.longest_row
            for machine in self.clocked
            if machine.joined.can_fold
        }

    def run(self, reached: Callable[[int], None] | None = None) -> None:
        """`reached` is told each time that the walk gets to."""
        points = self.plan.points
        for name in self.plan.finite:
            self.stores.settle(name, 0)
        for machine in self.machines.all:
            self.machines.note_stock(machine, 0)
        for time, following in zip(points, [*points[1:], points[-1]], strict=True):
            self._point(time, is_dawn=time % DAY == 0 and time < points[-1])
            self._run_clocks(time, following)
            if reached:
                reached(following)
            if self._is_over():
                break
        self.ledger.close()

    def _is_over(self) -> bool:
        columns = self.crowd.columns
        if not self.plan.by_distance:
            return bool(columns["rung"].item(0) == Rung.DEAD and not self.crowd.alive().any())
        return not both(self.crowd.alive(), columns["scene"] != ARRIVED).any()

    def _point(self, time: int, is_dawn: bool) -> None:
        """Rolls that fall at this time have been made. Then: weather, the leg, events, foraging, the ration."""
        plan, machines = self.plan, self.machines
        self.ledger.saw("point", time, None, EVERYONE)
        if "today" in plan.sources:  # only now, since the rolls just made belong to the day that has ended
            self.crowd.columns["today"] = uniform(time // DAY + 1)
        new_weather = is_dawn and len(plan.weather_odds) > 1
        if new_weather:
            self.crowd.columns.pop("scene", None)
            self.crowd.pick("weather", plan.weather_odds, 1, (time, "weather"))
        self._follow_route(time, new_weather)
        if time == 0 and any("dawn" in machine.joined.wiring.hooks for machine in machines.all):
            for machine in machines.all:  # so that one who sets out down does not act at the first dawn
                if "stage" in machine.joined.wiring.hooks:
                    machines.cue(machine, "restage", time)
        for occasion in [*plan.timed.get(time, ()), *(plan.daily if is_dawn else ())]:
            by_leg = occasion.leg is not None and not occasion.times
            self._happen(occasion, time, self.crowd.columns["leg"] == occasion.leg if by_leg else EVERYONE)
        if is_dawn:
            machines.changed(["today"])
            for machine in machines.all:
                machine.morning = "morning" in machine.joined.wiring.hooks
                if "dawn" in machine.joined.wiring.hooks:
                    machines.cue(machine, "dawn", time)
                    self.crowd.tidy()
            self._follow_route(time)
            machines.changed(self.stores.issue(time))
            self.ledger.saw("dawn", time, None, EVERYONE)

    def _run_clocks(self, start: int, end: int) -> None:
        """Everything that comes due up to and at `end`. Ties go in the order of the machines."""
        machines = self.machines
        lead = self._lead(machines.waking())
        if lead is not None:  # it can wake and run on in one row, once the others have looked
            for machine in machines.all:
                if machine is not lead and machine.stale:
                    machines.run(machine, start)
            if not any(machine.stale for machine in machines.all if machine is not lead):
                self._fold(lead, start, end)
        self._settle(start, end)
        while self.clocked:
            first = min(self.clocked, key=machines.due)
            now = machines.due(first)
            if now > end:
                break
            machines.pace.count(first.label, now)
            if self._fold(first, now, end):
                continue
            for machine in self.clocked:
                if machines.due(machine) == now:
                    machines.run(machine, now)
                    self.crowd.tidy()
            self._settle(now, end)

    def _lead(self, waking: list[Machine]) -> Machine | None:
        """The busiest machine that is about to wake, if nothing that the others do on waking can matter to it."""
        able = [machine for machine in waking if self._longest.get(machine)]
        lead = min(able, key=lambda machine: (not machine.morning, self.machines.due(machine)), default=None)
        if lead is None or not lead.joined.wakes_on.isdisjoint({"rung", "death"}):
            return None
        others = [machine for machine in waking if machine is not lead]
        return None if any(other.morning or other.joined.layout.exported for other in others) else lead

    def _fold(self, machine: Machine, now: int, end: int) -> bool:
        """Let one machine run ahead in a single row, but never across another's roll."""
        if not self._longest.get(machine):
            return False
        place = self.clocked.index(machine)
        dues = [
            self.machines.due(other) - (index < place) for index, other in enumerate(self.clocked) if index != place
        ]
        while (span := min(end - now, self._longest[machine], *(due - now for due in dues))) > 0:
            if self.machines.run(machine, now, span):
                return True
            self._longest[machine] = DAY if span > DAY else 0
        return False

    def _settle(self, time: int, next_point: int) -> None:
        """Let every machine see what has changed, until nothing more does."""
        for _ in range(MAX_ROUNDS):
            if self.plan.by_distance and (time < next_point or time == self.plan.journey.end):
                self._follow_route(time)
            waiting = self.machines.waking()
            if not waiting:
                return
            for machine in waiting:
                self.machines.run(machine, time)
                self.crowd.tidy()
        raise RuleError(f'rule "{waiting[0].label}": it and another rule wake each other without end')

    def _follow_route(self, time: int, new_weather: bool = False) -> None:
        """Bring each party's leg and scene up to date, with the events that begin a leg."""
        plan, columns = self.plan, self.crowd.columns
        before = columns["leg"]
        if not new_weather and not plan.by_distance and plan.leg_at(time) == before.item():
            return
        leg = narrowed(columns["track:leg"].astype(np.int32)) if plan.by_distance else uniform(plan.leg_at(time))
        if not new_weather and (leg == before).all():
            return
        last = len(plan.journey.legs) - 1
        # A party that leaps to the end still passes through the legs between, and arrives after their events.
        columns |= {"left leg": before, "leg": leg}
        self._set_scene(np.where(before > last, before, np.minimum(leg, last)))
        self.ledger.saw("route", time, None, EVERYONE)
        if "portion:water" not in columns and "portion:food" not in columns:
            self.stores.issue_as_before_the_journey()
        for occasion in plan.journey.occasions:
            if occasion.leg is not None and not occasion.times and occasion.chance is None:
                self._happen(occasion, time, (columns["left leg"] < occasion.leg) & (occasion.leg <= columns["leg"]))
        arriving = (columns.pop("left leg") <= last) & (columns["leg"] > last)
        if arriving.any():
            living = self.crowd.headcount(self.crowd.alive()) * arriving
            self.ledger.add("arrival", time, of=living > 0)
            self.ledger.add("arrived", time, of=living)
            self.ledger.saw("arrival", time, None, living > 0)
            self._set_scene(columns["leg"])

    def _set_scene(self, leg: Array) -> None:
        self.crowd.columns["scene"] = narrowed(
            self.plan.scenes.take(leg * self.plan.scenes.shape[1] + self.crowd.columns["weather"])
        )
        self.machines.changed(["scene"])

    def _happen(self, occasion: Occasion, time: int, where: Array) -> None:
        crowd, columns = self.crowd, self.crowd.columns
        columns["befalls"] = both(where, columns["scene"] != ARRIVED)
        if columns["befalls"].any():
            purpose = f"{occasion.kind} event"
            if occasion.chance is not None:
                odds = np.array([1 - occasion.chance, occasion.chance])
                crowd.pick("luck", odds, crowd.size if occasion.each else 1, (time, purpose))
                columns["befalls"] = both(columns["befalls"], columns.pop("luck") == 1)
            named = EVERYONE if occasion.groups is None else np.isin(self.plan.groups, occasion.groups)[:, None]
            columns["victims"] = both(both(columns["befalls"], named), crowd.alive())
            if occasion.victims is not None:
                pick_out(
                    self.plan,
                    crowd,
                    "victims",
                    columns["victims"],
                    uniform(occasion.victims),
                    None,
                    time,
                    f"{purpose} victims",
                )
            columns["befalls"] = crowd.headcount(columns["victims"]) > 0
            self.ledger.saw("event", time, occasion, columns["victims"])
            for store, amount in occasion.restock:
                self.stores.restock(store, amount, columns["befalls"], time)
                self.machines.changed([f"store:{store}"])
            if occasion.slakes:
                columns["provided:water"] = columns.get("provided:water", False) | columns["befalls"]
            for event in occasion.events:
                deliver(self.machines, event, time, "befalls", "victims")
            del columns["victims"]
        del columns["befalls"]
        crowd.tidy()
