"""A journey made ready to walk: its rules joined to each other, its first columns and its fixed points in time."""

import math
from collections import defaultdict
from functools import cached_property
from itertools import accumulate, chain

import numpy as np

from survsim.engine.compiled.compiler import Compiled
from survsim.engine.compiled.player import FilePlayer
from survsim.engine.compiled.routine import Routines
from survsim.engine.compiled.tactics import CompiledTactics
from survsim.engine.core.arrays import Array, fitting, uniform
from survsim.engine.core.lookup import Lookup
from survsim.engine.core.setting import Setting
from survsim.engine.core.state import JUDGED, NEVER, NOW, OWED, RUNG, SCENE, TODAY, TURNED, Slot, gauge
from survsim.engine.journey import travel
from survsim.engine.journey.scenes import Scenes
from survsim.engine.journey.weather import Weather
from survsim.engine.play.blame import blaming
from survsim.engine.play.order import Order
from survsim.engine.play.player import Footprint, Player
from survsim.engine.play.rules import Rules
from survsim.engine.tables.cache import Tables
from survsim.engine.tables.machine import Machine
from survsim.engine.tables.steps import MAX_TRACK
from survsim.engine.tables.wiring import Source, join
from survsim.errors import RuleError
from survsim.notation.names import letters
from survsim.notation.time import DAY, HOUR
from survsim.rule.base import PartyRule
from survsim.rule.stages import Rung
from survsim.rule.views import Party
from survsim.rule.written import slips
from survsim.rule.written.names import WEATHER
from survsim.rule.written.nodes import COMPARISONS, Var, evaluate, names_in
from survsim.rule.written.ruleset import WrittenRule
from survsim.rule.written.script import judged, names_used
from survsim.scenario.checks import usage_faults
from survsim.scenario.journey import RATIONED, Journey, Occasion, as_at_start
from survsim.scenario.possible_days import day_changes


class Plan(Setting):
    def __init__(
        self, journey: Journey, tables: Tables, logged: bool = False, party_size: int | None = None, alone: bool = False
    ) -> None:
        """`alone` is for `lasts`, which keeps each counter's spread."""
        super().__init__(journey, tables.codes, tables.budget, logged, party_size)
        for fault in chain(slips.faults(self.links), usage_faults(journey)):
            raise RuleError(fault)
        self.shared = tables
        by_rules = day_changes(self.links.scripts)
        brought = {letters(word) for action in by_rules if action.target == WEATHER for word in action.words}
        self.weather = Weather(journey.legs, self.codes, sorted(brought))
        self.scenes = Scenes(self.codes, self.weather, journey.tactics)
        self.changes_days = bool(by_rules) or any(tactic.conditions for tactic in journey.tactics)
        self._sheets = self.by_member([self.codes.sheets(group.sheet) for group in journey.groups])
        self.stages_asked = sorted(
            var for var in names_used((journey.tactics, journey.features)) if var.home == "stage"
        )
        self.routines = Routines()
        self._declare_ranges()
        self.files: list[Compiled] = []
        for script in self.links.scripts:
            with blaming(script.label):
                self.files.append(Compiled(script, self, self.routines, alone))
        self.tactics = CompiledTactics(self, self.routines) if journey.tactics else None
        machines = [join(self, part, ruleset) for part, ruleset in journey.parts if not isinstance(part, WrittenRule)]
        reactions = [(one.footprint, Footprint()) for one in machines]
        self.order = Order([*reactions, *(reaction for file in self.files for reaction in file.reactions())])
        on_road = travel.TOPICS if self.by_distance else frozenset()
        self.sensed = on_road.union(
            [Slot("tracks", "animals_lost")],
            self.tactics.uses if self.tactics else (),
            *(one.senses for one in machines),
            *(file.uses for file in self.files),
        )
        self.machines = [one.among(self.sensed, self.order.judged | on_road) for one in machines]
        self.tables = [tables.table(machine.rule, machine.layout) for machine in self.machines]
        self.timed: dict[int, list[Occasion]] = defaultdict(list)
        for occasion in journey.occasions:
            for time in occasion.times:
                self.timed[time].append(occasion)
        self.daily = [occasion for occasion in journey.occasions if occasion.chance is not None and not occasion.times]
        self.acts_before_the_ration = (
            any("dawn" in machine.wiring.hooks for machine in self.machines) or self.by_distance or bool(self.tactics)
        )
        self.points = self._points()

    def players(self, rules: Rules) -> list[Player]:
        """In the order of the file."""
        found: list[Player] = [FilePlayer(file, self.order, rules) for file in self.files]
        found += [Machine(*pair, self.shared, rules) for pair in zip(self.machines, self.tables, strict=True)]
        labels = [part.label for part, _ in self.journey.parts]
        return sorted(found, key=lambda player: labels.index(player.label))

    @cached_property
    def alike(self) -> list[int]:
        """The sizes of the runs of members who could swap places. Where they act in turn, none can."""
        acts = (act for file in self.files for act in file.acts_of_members())
        in_turn = any(machine.in_turn for machine in self.machines) or any(map(self.order.is_in_turn, acts))
        return [1] * self.size if in_turn else [group.size for group in self.journey.groups]

    @property
    def minds_the_party(self) -> bool:
        """Whether any rule plays for the whole party, or looks at more of it than the day."""
        by_machines = any(
            isinstance(machine.rule, PartyRule)
            or set(machine.layout.party_sources) - {Source("scene"), Source("today")}
            for machine in self.machines
        )
        by_tactics = self.tactics and (
            self.tactics.minds_the_party or any(one.of_party for one in self.journey.tactics)
        )
        return bool(self.by_distance or by_machines or by_tactics or any(file.minds_the_party for file in self.files))

    @property
    def reads_today(self) -> bool:
        return TODAY in self.sensed

    @cached_property
    def at_source(self) -> Lookup | None:
        """By scene, whether there is water to drink from. None if never, or if a rule decides what a source gives."""
        if any("source" in (machine.wiring.reads or ()) for machine in self.machines):
            return None
        if not any(dict(day).get("source") for day in self.journey.days):
            return None
        return Lookup(lambda scene: bool(dict(self.codes.scenes[scene]).get("source")))

    @cached_property
    def fills_on_entering(self) -> Array:
        """By leg."""
        return np.array([leg.has_source and self.at_source is not None for leg in self.journey.legs])

    @cached_property
    def first_columns(self) -> dict[Slot, Array]:
        groups = self.journey.groups
        columns = {Slot("sheet"): self._sheets, SCENE: self.weather.scenes[:1, :1].copy()}
        columns |= {
            gauge(name, is_judged): uniform(0, np.int8) for name in self.journey.gauges for is_judged in (False, True)
        }
        columns |= {Slot("stores", name): store.column(store.carried) for name, store in self.stores.items()}
        columns |= {Slot("provided", name): uniform(0, bool) for name in RATIONED if name in self.journey.stores}
        for machine, table in zip(self.machines, self.tables, strict=True):
            views = [Party({"size": self.size})] if table.of_party else [as_at_start(group.sheet) for group in groups]
            columns[Slot("positions", table.label)] = self.by_member([table.start(view) for view in views])
            columns |= {Slot("seen", table.label): uniform(0)} if machine.wiring.clocks else {}
            if keeps := machine.wiring.keeps:
                columns[Slot("stores", keeps)] = table.kept(columns[Slot("positions", table.label)], self.size)
        for name in {*self.links.changers, *self.links.staged}:
            if (slot := Slot("tracks", name)) in self.sensed:
                starts = self.by_member([sheet.get(name, 0) for sheet in self.links.sheets])
                columns[slot] = starts.astype(fitting(*self.routines.range(slot)))
        for file in (*self.files, *filter(None, [self.tactics])):
            for slot, value in file.first_columns.items():
                columns[slot] = uniform(value, fitting(*self.routines.range(slot)))
        for column in columns.values():
            column.flags.writeable = False
        return columns

    def _declare_ranges(self) -> None:
        """Of the columns that rule files share with the rest of the engine."""
        ranges = self.routines.ranges
        ranges |= {RUNG: (0, Rung.DEAD.value), JUDGED: (1, 1), NOW: (0, NEVER // 4), SCENE: (0, NEVER)}
        ranges |= {Slot("sheet"): (0, int(self._sheets.max()))}
        has_delays = self.links.machines or self.journey.occasions  # which change it unseen
        ranges[OWED] = (-(10**15), 10**15) if has_delays else (0, 10**6)
        ranges |= dict.fromkeys([TURNED, *map(gauge, self.stages_asked)], (0, 1))
        ranges |= {Slot("stores", name): (0, 2 * 10**6 * self.unit(name)) for name in self.kept}
        restocked = {name for occasion in self.journey.occasions for name, _ in occasion.restock}
        for name, store in self.stores.items():  # one that only rule files change starts narrow, like their counters
            is_theirs = store.unit == 1 and name not in restocked
            most = store.most if store.usage else max(store.carried, 100) if is_theirs else 2 * 10**6 * store.unit
            ranges[Slot("stores", name)] = 0, most
        by_machines = {name for machine in self.links.machines for name in machine.wiring().changes}
        for name in {*self.links.changers, *self.links.staged}:
            starts = [sheet.get(name, 0) for sheet in self.links.sheets]
            most = MAX_TRACK if name in by_machines else 15 * (name in self.links.changers)
            self.routines.hold(
                Slot("tracks", name), min(*starts, -most * (name in self.links.signed)), max(*starts, most)
            )

    @cached_property
    def has_dawns(self) -> bool:
        """Whether anything could change at every dawn."""
        journey = self.journey
        return bool(
            self.by_distance
            or not self.stores.keys().isdisjoint(RATIONED)
            or self.daily
            or any(occasion.slakes for occasion in journey.occasions)
            or self.weather.is_rolled
            or self.changes_days
            or journey.tactics
            or self.reads_today
            or any(machine.wiring.hooks & {"dawn", "morning"} or machine.layout.stores for machine in self.machines)
            or any(len(schedule.rations) > 1 for leg in journey.legs for schedule in leg.rations.values())
        )

    def _points(self) -> list[int]:
        """Leg ends, events, the end, and each dawn at which anything could change or parties could be packed."""
        journey = self.journey
        starts = [0] if self.by_distance else [0, *accumulate(leg.seconds for leg in journey.legs[:-1])]
        every_dawn = self.has_dawns or self.logged or self.files
        dawns = range(0, journey.end, DAY) if every_dawn else [math.ceil(start / DAY) * DAY for start in starts]
        hours = [dawn + hour * HOUR for hour in self._hours_judged() for dawn in dawns]
        return sorted(time for time in {*dawns, *starts, *hours, *self.timed, journey.end} if time <= journey.end)

    def _hours_judged(self) -> set[int]:
        """Those at which a condition may change with the hour."""
        hour, found = Var("gauge", "hour"), set()
        for script in self.links.scripts if "hour" in self.journey.gauges else ():
            tests = [node for node in judged(script) if node.op in COMPARISONS and hour in names_in(node)]
            if any(names_in(test) != {hour} for test in tests) or any(
                hour in names_used(one.effects) for one in script.each.levels
            ):
                return set(range(24))
            found |= {
                at
                for test in tests
                for at in range(1, 24)
                if evaluate(test, {hour: at}) != evaluate(test, {hour: at - 1})
            }
        return found
