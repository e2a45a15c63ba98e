"""Turns one party's diary into lines."""

import random
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any, NamedTuple

from survsim.analysis.story import phrases
from survsim.engine.record.diary import Act, Arrival, Befell, Decided, Diary, Entry, Issue, Pace, Route
from survsim.notation.names import listed
from survsim.notation.own_units import own_of, using
from survsim.notation.time import DAY
from survsim.rule.dice import Change, Rolled
from survsim.rule.fields import Fields
from survsim.rule.stages import FINE, Rung, Stage
from survsim.scenario.journey import RATIONED, Journey, Leg
from survsim.scenario.provisions import RATION_WORDS
from survsim.scenario.tables import Conditions


class Line(NamedTuple):
    """`who` is a character's name, or empty for the whole party."""

    time: int  # seconds since the first dawn
    who: str
    text: str
    kind: str  # start, leg, weather, event, tactic, ration, roll, change, stage, death, quiet, arrival or end
    day: int  # from 1; a roll that falls at dawn belongs to the day just ended
    days: int = 1  # that the line covers


def is_ever_cut(journey: Journey, store: str) -> bool:
    """Whether any day's ration is set to other than full."""
    schedules = [leg.rations[store] for leg in journey.legs]
    schedules += [schedule for tactic in journey.tactics for name, schedule in tactic.rations if name == store]
    return any(ration != RATION_WORDS["full"] for schedule in schedules for ration in schedule.rations)


def names(journey: Journey) -> list[str]:
    """Like characters are numbered."""
    return [
        group.name if group.size == 1 else f"{group.name} {number}"
        for group in journey.groups
        for number in range(1, group.size + 1)
    ]


class Telling:
    def __init__(self, diary: Diary) -> None:
        self.diary, self.journey = diary, diary.setting.journey
        self.names = names(self.journey)
        self._chance = random.Random(f"{diary.seed} {diary.party}")
        self._leg = -1
        self._scene: dict[str, Any] = {}
        self._stages: dict[tuple[int | None, str], Stage] = {}
        self._deaths: dict[int, tuple[int, str]] = {}
        self._rations: dict[int, list[str]] = {}  # by day
        self._left: dict[str, Fraction] = {}
        self._arrived: Entry | None = None
        self._speed: str | None = None

    def lines(self) -> list[Line]:
        with using(self.journey.units):
            told = [line for entry in _settled(self.diary.entries) for line in self._tell(entry)]
            return [self._opening(), *self._collapsed(told), self._closing()]

    def _tell(self, entry: Entry) -> list[Line]:
        def line(kind: str, *parts: str, who: str = "") -> list[Line]:
            return [Line(entry.time, who, phrases.sentences(parts), kind, entry.day)] if any(parts) else []

        match entry.what:
            case Route(leg, scene):
                return line("leg", self._new_leg(leg)) + line("weather", self._weather(dict(scene)))
            case Pace(speed):
                return line("change", self._pace(speed))
            case Befell() as befell:
                return line("event", self._event(befell))
            case Issue(portions, left):
                given = self._rations[entry.day] = [
                    phrases.ration(store, list(portions[store].values()))
                    for store in reversed(RATIONED)
                    if store in portions and self._worth_telling(store)
                ]
                stale, self._left = not given and left == self._left, left
                ration = f"Ration: {', '.join(given)}" if given else ""
                return [] if stale else line("ration", ration, phrases.left(left, self.journey.stores))
            case Act() as act:
                kind, parts = self._act(act, entry.day)
                return line(kind, *parts, who="" if act.member is None else self.names[act.member])
            case Decided("", _):
                return line("tactic", "The party turns back")
            case Decided(name, members):
                whom = f" for {listed(self.names[member] for member in members)}" if members else ""
                return line("tactic", f"Tactic{whom}: {name}")
            case Arrival(is_home):
                self._arrived = entry
                return line("arrival", "The party gets home" if is_home else "The party arrives")

    def _worth_telling(self, store: str) -> bool:
        """Whether the scenario ever limits or cuts it."""
        return self.journey.stores[store].carried is not None or is_ever_cut(self.journey, store)

    def _new_leg(self, leg: int) -> str:
        legs, before, self._leg = self.journey.legs, self._leg, leg
        if leg == before or (len(legs) == 1 and legs[0].name == "leg 1"):
            return ""
        name = "" if legs[leg].name == f"leg {leg + 1}" else f": {legs[leg].name}"
        return f"Leg {leg + 1} of {len(legs)} begins{name} ({_length(legs[leg : leg + 1])})"

    def _weather(self, scene: dict[str, Any]) -> str:
        """What has changed. On the first day, what differs from an ordinary one."""
        scene = {name: value for name, value in scene.items() if name != "covers_distance" and name[0] != "_"}
        before = self._scene or _ordinary_day(self.journey)
        self._scene = scene
        return ", ".join(
            phrases.setting(name, value) for name, value in scene.items() if value != before.get(name, False)
        )

    def _event(self, befell: Befell) -> str:
        occasion = befell.occasion
        fields = {
            name: value
            for event in occasion.events
            for name, value in event.model_dump(mode="json", exclude_unset=True, exclude_none=True).items()
        }
        details = ", ".join(phrases.setting(name, value) for name, value in fields.items() if name != "stores")
        counted = [phrases.of_store(store, n) for store, n in occasion.restock if n and store not in RATIONED]
        details = ", ".join(filter(None, [details, *counted]))
        everyone = len(befell.members) == len(self.names) - len(self._deaths)
        whom = "" if everyone else f" for {listed(self.names[member] for member in befell.members)}"
        return f"{occasion.kind}{whom}{f' ({details})' if details else ''}"

    def _act(self, act: Act, day: int) -> tuple[str, list[str]]:
        rolled = [one for one in act.log if isinstance(one, Rolled)]
        parts = [phrases.roll(one, self._chance) for one in rolled]
        made = [one for one in act.log if isinstance(one, Change)]
        parts += phrases.changes(made, dict(act.tracks), {*self.journey.stores, *RATIONED})
        for seconds in act.delays if self.journey.by_distance else ():
            parts += [f"The party {'loses' if seconds > 0 else 'gains'} {phrases.span(abs(seconds))}"] * bool(seconds)
        if not parts and not act.stages:
            parts += [f"{name} +{float(number):.6g}" for name, number in act.counts if number > 0]
        kind = "roll" if any(one.result is not None for one in rolled) else "change"
        for rule, before, stage in act.stages:
            kind = "death" if stage.rung == Rung.DEAD else "stage"
            parts.append(_became(before, stage))
            self._stages[act.member, rule] = stage
            if stage.rung == Rung.DEAD and act.member is not None:
                self._deaths[act.member] = (day, stage.name)
        return kind, parts

    def _pace(self, share: Fraction) -> str:
        paces = {0: "halts", Fraction(1, 2): "slows to half pace", 2: "goes at double pace"}
        speed = None if share == 1 else f"The party {paces.get(share, f'goes at {float(share):.0%} of its pace')}"
        before, self._speed = self._speed, speed
        return "" if speed == before else speed or "The party is back at its usual pace"

    def _collapsed(self, lines: list[Line]) -> list[Line]:
        """Two or more days in a row with nothing but weather and an unchanged ration become one line."""
        by_day: dict[int, list[Line]] = {day: [] for day in range(1, self.diary.entries[-1].day + 1)}
        for line in lines:
            by_day[line.day].append(line)

        def quiet(day: int) -> tuple[str, ...] | None:
            calm = day > 1 and all(line.kind in ("weather", "ration") for line in by_day[day])
            return tuple(self._rations.get(day, ())) if calm else None

        kept = []
        for ration, run in groupby(by_day, quiet):
            days = list(run)
            within = [line for day in days for line in by_day[day]]
            if ration is None or (len(days) == 1 and within):
                kept += within
                continue
            weather = [line.text for line in within if line.kind == "weather"]
            parts = ["Nothing to roll"]
            parts += [f"The weather shifts, lastly to {weather[-1]}"] if weather else []
            parts += [line.text for line in within if line.kind == "ration"][-1:]
            kept.append(Line((days[0] - 1) * DAY, "", phrases.sentences(parts), "quiet", days[0], len(days)))
        return kept

    def _opening(self) -> Line:
        journey = self.journey
        party = listed(one.name if one.size == 1 else f"{one.name} 1 to {one.size}" for one in journey.groups)
        loads = [phrases.held(name, stock.carried, stock) for name, stock in journey.stores.items() if stock.carried]
        loads += [
            f"{len(herd := list(animals))} {kind}{'s' * (len(herd) > 1)}"
            for kind, animals in groupby(animal.kind for animal in journey.animals)
        ]
        text = f"{party} set{'s' * (journey.size == 1)} out{f' with {listed(loads)}' if loads else ''}."
        return Line(0, "", f"{text} The journey is {_length(journey.legs)}.", "start", 1)

    def _closing(self) -> Line:
        size, last = len(self.names), self.diary.entries[-1]
        living = [member for member in range(size) if member not in self._deaths]
        time = last.time if self._arrived or not living else self.journey.end
        day = last.day if self._arrived or not living else -(-time // DAY)
        if not living:
            return Line(time, "", f"No one is left. The last dies on day {day}.", "end", day)
        count = f"{len(living)} of {size} live" if self._deaths else "everyone lives"
        fate = "still on the way" if self.journey.can_arrive and not self._arrived else ""
        parts = [", ".join(filter(None, [f"After {phrases.span(time)}", fate, count]))]
        ailing = [
            f"{self.names[member]} ({', '.join(stages)})"
            for member in living
            if (stages := [one.name for (who, _), one in self._stages.items() if who == member and one.rung])
        ]
        lost = [f"{self.names[member]} ({cause}, day {when})" for member, (when, cause) in self._deaths.items()]
        parts += [f"Lost: {listed(lost)}"] if lost else []
        parts += [f"Still ailing: {listed(ailing)}"] if ailing else []
        return Line(
            time, "", phrases.sentences([*parts, phrases.left(self.diary.left, self.journey.stores)]), "end", day
        )


def _length(legs: Sequence[Leg]) -> str:
    time, miles = phrases.span(sum(leg.seconds for leg in legs)), sum(leg.miles for leg in legs)
    distance = f"{unit.shown(miles)}, " if miles and (unit := own_of("a distance")) else ""
    return f"{distance}{time}{' at the usual pace' if miles else ''}"


def _settled(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Of the conditions that one moment goes through on one leg, only the last are told."""
    for _, moment in groupby(entries, lambda entry: (entry.time, entry.day)):
        at_once = list(moment)
        last = {entry.what.leg: entry for entry in at_once if isinstance(entry.what, Route)}
        yield from (last[entry.what.leg] if isinstance(entry.what, Route) else entry for entry in at_once)


def _ordinary_day(journey: Journey) -> dict[str, Any]:
    """The conditions that go without saying. The temperature is always told."""
    models: list[type[Fields]] = [Conditions, *(rule.vocabulary().conditions for rule in journey.rulesets)]
    usual = {name: value for model in models for name, value in model()}
    return usual | {"temperature": None, "supplies_ration": "full", "weather": ""}


def _became(before: Stage, after: Stage) -> str:
    if after.rung == Rung.DEAD:
        return "Dies" if after.name == "dead" else f"Dies ({after.name})"
    if after == FINE:
        return f"No longer {before.name}"
    down = ", and cannot act" if after.rung == Rung.DOWN != before.rung else ""
    return f"Now {after.name}{down}"
