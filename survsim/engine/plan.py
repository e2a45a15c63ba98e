"""A journey made ready to walk: its machines, its first columns and its fixed points in time."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cached_property
from itertools import accumulate

import numpy as np

from survsim.engine.arrays import Array, uniform
from survsim.engine.choice import worth_tabling
from survsim.engine.codes import ARRIVED, in_units, track_code
from survsim.engine.shelf import Tables
from survsim.engine.travel import Travel
from survsim.engine.wiring import join
from survsim.notation.time import DAY
from survsim.rule.base import PartyRule, Rule
from survsim.rule.views import Party
from survsim.scenario.journey import Journey, Occasion, as_at_start


class Plan:
    def __init__(
        self,
        journey: Journey,
        tables: Tables,
        logged: bool = False,
        untabled: Collection[str] | None = None,
        party_size: int | None = None,
    ) -> None:
        """`logged` keeps every roll for a story. `party_size` is for a character who is solved apart from the rest.

        `untabled` names the machines to play on columns, where they can be. By default, those whose tables may be slow.
        """
        self.journey, self.shared, self.codes = journey, tables, tables.codes
        self.size, self.by_distance = journey.size, journey.by_distance
        self.untabled = worth_tabling(journey, None) if untabled is None else untabled
        parts = [(self._as_played(part), ruleset) for part, ruleset in journey.parts]
        if self.by_distance:
            travel = Travel(
                legs=tuple((leg.seconds, leg.by_distance) for leg in journey.legs), halt_when=journey.halt_when
            )
            parts.append((travel, travel))
        self.machines = join(journey, parts, party_size or self.size, logged)
        self.tables = [tables.table(machine.rule, machine.layout) for machine in self.machines]
        self.sources = {s for m in self.machines for s in m.layout.party_sources + m.layout.member_sources}
        self.groups = np.repeat(
            np.arange(len(journey.groups), dtype=np.int32), [group.size for group in journey.groups]
        )
        # The sizes of the runs of members who could swap places. Where they act in turn, none can.
        in_turn = any(machine.in_turn for machine in self.machines)
        self.alike = [1] * self.size if in_turn else [group.size for group in journey.groups]
        self.finite = {name: stock for name, stock in journey.stores.items() if stock.carried is not None}
        self.leg_starts = [0, *accumulate(leg.seconds for leg in journey.legs[:-1])]
        self.weather_odds, self.scenes = self._weather()
        self.timed: dict[int, list[Occasion]] = defaultdict(list)
        for occasion in journey.occasions:
            for time in occasion.times:
                self.timed[time].append(occasion)
        self.daily = [occasion for occasion in journey.occasions if occasion.chance is not None and not occasion.times]
        self.points = self._points(logged)
        self.on_fast_lap: Callable[[str, int], None] | None = None  # told the rule, and its fast turns in a row

    def leg_at(self, time: int) -> int:
        """On a journey by the calendar."""
        return bisect_right(self.leg_starts, time) - 1

    @property
    def minds_the_party(self) -> bool:
        """Whether any machine plays for the whole party, or senses more of it than the day."""
        return any(
            isinstance(machine.rule, PartyRule) or set(machine.layout.party_sources) - {"scene", "today"}
            for machine in self.machines
        )

    @cached_property
    def at_source(self) -> Array | None:
        """By scene, whether there is water to drink from. None if never, or if a rule decides what a source gives."""
        if any("source" in (machine.wiring.reads or ()) for machine in self.machines):
            return None
        has = np.zeros(len(self.codes.scenes), bool)
        for scene in set(self.scenes.ravel().tolist()):
            has[scene] = bool(dict(self.codes.scenes[scene]).get("source"))
        return has if has.any() else None

    @cached_property
    def first_columns(self) -> dict[str, Array]:
        groups = self.journey.groups
        columns = {
            "rung": uniform(0, np.int8),
            "sheet": self._by_member([self.codes.sheets(group.sheet) for group in groups]),
            "weather": uniform(0),
            "leg": uniform(-1),
        }
        for name, stock in self.finite.items():
            columns[f"store:{name}"] = uniform(in_units(name, stock.carried or 0), np.int64)
        for machine, table in zip(self.machines, self.tables, strict=True):
            of_party = isinstance(machine.rule, PartyRule)
            views = [Party({"size": self.size})] if of_party else [as_at_start(group.sheet) for group in groups]
            columns[f"at:{machine.rule.label}"] = self._by_member([table.start(view) for view in views])
            for name in machine.layout.exported + machine.layout.in_columns:
                codes = [track_code(name, view._values.get(name, 0)) for view in views]
                columns[f"track:{name}"] = self._by_member(codes).astype(np.int16)
        return columns

    def _as_played(self, part: Rule) -> Rule:
        untabled = part.wiring().untabled if part.label in self.untabled else None
        played: Rule = untabled.rule if untabled else part
        return played

    def _by_member(self, by_group: list[int]) -> Array:
        return uniform(by_group[0]) if len(set(by_group)) == 1 else np.array(by_group, np.int32)[self.groups, None]

    def _weather(self) -> tuple[Array, Array]:
        """One roll a day serves every leg: the odds of each band of that roll, and each leg's scene in each band."""
        legs = self.journey.legs
        bounds = [[round(total, 12) for total in accumulate(chance for _, chance in leg.weather[:-1])] for leg in legs]
        lows = sorted({0.0, *(bound for leg in bounds for bound in leg if bound < 1)})
        scenes = []
        for leg, own in zip(legs, bounds, strict=True):
            ids = [self.codes.scenes(scene) for scene, _ in leg.weather]
            scenes.append([ids[bisect_right(own, low)] for low in lows])
        return np.diff([*lows, 1.0]), np.array([*scenes, [ARRIVED] * len(lows)], np.int32)

    def _points(self, logged: bool) -> list[int]:
        """Leg ends, events, the end, and each dawn at which anything could change."""
        journey = self.journey
        every_dawn = (
            logged
            or self.finite
            or self.daily
            or any(occasion.slakes for occasion in journey.occasions)
            or len(self.weather_odds) > 1
            or "today" in self.sources
            or any(machine.wiring.hooks & {"dawn", "morning"} or machine.layout.stores for machine in self.machines)
            or any(len(schedule.rations) > 1 for leg in journey.legs for schedule in leg.rations.values())
        )
        starts = [0] if self.by_distance else self.leg_starts
        dawns = range(0, journey.end, DAY) if every_dawn else [math.ceil(start / DAY) * DAY for start in starts]
        return sorted(time for time in {*dawns, *starts, *self.timed, journey.end} if time <= journey.end)
