"""Turns one party's diary into lines."""

import random
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any, NamedTuple

from survsim.analysis.story import phrases
from survsim.analysis.story.acts import Acts, joined, last_named
from survsim.engine.record.diary import Act, Arrival, Befell, Decided, Diary, Entry, Issue, Pace, Route
from survsim.notation.names import listed, spaced
from survsim.notation.own_units import OwnUnits, own_of, using
from survsim.notation.time import DAY
from survsim.rule.dice import Rolled
from survsim.rule.fields import Fields
from survsim.rule.stages import FINE, Rung, Stage
from survsim.rule.written.ruleset import WrittenRule
from survsim.rule.written.script import names_used
from survsim.scenario.journey import RATIONED, Journey, Leg
from survsim.scenario.tables import Conditions


class Line(NamedTuple):
    """`who` is a character's name, or empty for the whole party."""

    time: int  # seconds since the first dawn
    who: str
    text: str
    kind: str  # start, leg, weather, event, tactic, ration, roll, change, stage, death, quiet, arrival or end
    day: int  # from 1; a roll that falls at dawn belongs to the day just ended
    days: int = 1  # that the line covers


def names(journey: Journey) -> list[str]:
    """Like characters are numbered."""
    return [
        group.name if group.size == 1 else f"{group.name} {number}"
        for group in journey.groups
        for number in range(1, group.size + 1)
    ]


class Telling:
    def __init__(self, diary: Diary, in_celsius: bool = False) -> None:
        self.diary, self.journey = diary, diary.setting.journey
        self.names = names(self.journey)
        self._acts = Acts(self.journey, random.Random(f"{diary.seed} {diary.party}"))
        self._in_celsius = in_celsius
        self._occasion = (0, "")  # the row of a table that the party last met, and when
        self.idle_days: set[int] = set()  # on which a roll came to nothing, and is left out
        self._leg = -1
        self._scene: dict[str, Any] = {}
        self._stages: dict[tuple[int | None, str], Stage] = {}
        self._deaths: dict[int, tuple[Entry, str]] = {}
        self._rations: dict[int, list[str]] = {}  # by day
        self._left = {name: stock.carried for name, stock in self.journey.stores.items() if stock.carried is not None}
        self._arrived: Entry | None = None
        self._speed: str | None = None

    def lines(self) -> list[Line]:
        with using(units_for(self.journey)):
            told = [line for entry in joined(list(_settled(self.diary.entries))) for line in self._tell(entry)]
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
                    if store in portions and self.journey.may_lack(store)
                ]
                stale, self._left = left == self._left, left
                ration = f"Ration: {', '.join(given)}" if given else ""
                return line("ration", ration, "" if stale else phrases.left(left, self.journey.stores))
            case Act() as act if self._acts.comes_to_nothing(act):
                self.idle_days.add(entry.day)
                return []
            case Act() as act:
                kind, parts = self._act(act, entry)
                return line(kind, *parts, who="" if act.member is None else self.names[act.member])
            case Decided("", _):
                return line("tactic", "The party turns back")
            case Decided(name, members):
                whom = f" for {listed(self.names[member] for member in members)}" if members else ""
                return line("tactic", f"Tactic{whom}: {name}")
            case Arrival(is_home):
                self._arrived = entry
                return line("arrival", "The party gets home" if is_home else "The party arrives")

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
        changed = {name: value for name, value in scene.items() if value != before.get(name, False)}
        self._scene = scene
        if "rest" in changed and changed.get("activity") == ("inactive" if changed["rest"] else "moderate"):
            del changed["activity"]
        if not _heeds_temperature(self.journey):
            changed.pop("temperature", None)
        return ", ".join(phrases.setting(name, value, self._in_celsius) for name, value in changed.items())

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

    def _act(self, act: Act, entry: Entry) -> tuple[str, list[str]]:
        rolled = [one for one in act.log if isinstance(one, Rolled)]
        time, occasion = self._occasion
        parts = self._acts.parts(act, occasion if time == entry.time else "")
        if act.member is None:
            self._occasion = entry.time, last_named(act)
        for seconds in act.delays if self.journey.by_distance else ():
            parts += [f"The party {'loses' if seconds > 0 else 'gains'} {phrases.span(abs(seconds))}"] * bool(seconds)
        if not parts and not act.stages:
            parts += [f"{spaced(name)} +{float(number):.6g}" for name, number in act.counts if number > 0]
        kind = "roll" if any(one.result is not None for one in rolled) else "change"
        for rule, before, stage in act.stages:
            kind = "death" if stage.rung == Rung.DEAD else "stage"
            parts.append(_became(before, stage, self.journey.shown_name(stage.name)))
            self._stages[act.member, rule] = stage
            if stage.rung == Rung.DEAD and act.member is not None:
                self._deaths[act.member] = (entry, self.journey.shown_name(stage.name))
        return kind, parts

    def _when(self, entry: Entry) -> str:
        """A journey that is counted in turns is not told in days."""
        unit = self.journey.time_unit
        return f"{unit.name} {-(-entry.time // unit.size)}" if unit and unit.size < DAY else f"day {entry.day}"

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
            parts = ["Nothing to roll" if self.idle_days.isdisjoint(days) else "Nothing happens"]
            parts += [f"The weather shifts, lastly to {weather[-1]}"] if weather else []
            rations = [line.text for line in within if line.kind == "ration"]
            parts += ([text for text in rations if text.endswith(" left.")] or rations)[-1:]
            kept.append(Line((days[0] - 1) * DAY, "", phrases.sentences(parts), "quiet", days[0], len(days)))
        return kept

    def _opening(self) -> Line:
        journey = self.journey
        party = listed(f"{one.name}{_numbers(one.size)}" for one in journey.groups)
        loads = [phrases.held(name, stock.carried, stock) for name, stock in journey.stores.items() if stock.carried]
        loads += [
            f"{len(herd := list(animals))} {kind}{'s' * (len(herd) > 1)}"
            for kind, animals in groupby(animal.kind for animal in journey.animals)
        ]
        text = f"{party} set{'s' * (journey.size == 1)} out{f' with {listed(loads)}' if loads else ''}."
        limit = "up to " * (journey.can_arrive and not journey.by_distance)
        return Line(0, "", f"{text} The journey is {limit}{_length(journey.legs)}.", "start", 1)

    def _closing(self) -> Line:
        size, last = len(self.names), self.diary.entries[-1]
        living = [member for member in range(size) if member not in self._deaths]
        time = last.time if self._arrived or not living else self.journey.end
        day = last.day if self._arrived or not living else -(-time // DAY)
        if not living:
            return Line(time, "", f"No one is left. The last dies on {self._when(last)}.", "end", day)
        count = f"{len(living)} of {size} live" if self._deaths else "everyone lives"
        fate = "still on the way" if self.journey.can_arrive and not self._arrived else ""
        parts = [", ".join(filter(None, [f"After {phrases.span(time)}", fate, count]))]
        ailing = [
            f"{self.names[member]} ({', '.join(stages)})"
            for member in living
            if (stages := [spaced(one.name) for (who, _), one in self._stages.items() if who == member and one.rung])
        ]
        lost = [f"{self.names[member]} ({cause}, {self._when(when)})" for member, (when, cause) in self._deaths.items()]
        parts += [f"Lost: {listed(lost)}"] if lost else []
        parts += [f"Still ailing: {listed(ailing)}"] if ailing else []
        return Line(
            time, "", phrases.sentences([*parts, phrases.left(self.diary.left, self.journey.stores)]), "end", day
        )


def units_for(journey: Journey) -> OwnUnits:
    """Gallons and pounds go without saying."""
    return (*journey.units, *(unit for unit in journey.typed_units if unit.name in ("liter", "kilogram")))


def _numbers(size: int) -> str:
    return "" if size == 1 else " 1 and 2" if size == 2 else f" 1 to {size}"


def _heeds_temperature(journey: Journey) -> bool:
    """A rule in Python need not say that it does."""
    rules = (rule for rule, _ in journey.parts)
    by_tactics = "temperature" in (var.name for var in names_used(journey.tactics))
    return by_tactics or any(
        not isinstance(it, WrittenRule) or "temperature" in (it.wiring().reads or ()) for it in rules
    )


def _length(legs: Sequence[Leg]) -> str:
    time, miles = phrases.span(sum(leg.seconds for leg in legs)), sum(leg.miles for leg in legs)
    distance = f"{unit.shown(miles)}, " if miles and (unit := own_of("a distance")) else ""
    return f"{distance}{time}{' at the usual pace' if miles else ''}"


def _settled(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Of the conditions that one moment goes through on one leg, only the last are told, after their cause."""
    for _, moment in groupby(entries, lambda entry: (entry.time, entry.day)):
        at_once = list(moment)
        last = {entry.what.leg: entry for entry in at_once if isinstance(entry.what, Route)}
        told = [last[entry.what.leg] if isinstance(entry.what, Route) else entry for entry in at_once]
        tactics = [entry for entry in told if isinstance(entry.what, Decided) and entry.what.name]
        first = next((at for at, entry in enumerate(told) if isinstance(entry.what, Route) or entry in tactics), 0)
        yield from (*told[:first], *tactics, *(entry for entry in told[first:] if entry not in tactics))


def _ordinary_day(journey: Journey) -> dict[str, Any]:
    """The conditions that go without saying. The temperature is always told."""
    models: list[type[Fields]] = [Conditions, *(rule.vocabulary().conditions for rule in journey.rulesets)]
    usual = {name: value for model in models for name, value in model()}
    return usual | {"temperature": None, "supplies_ration": "full", "weather": ""}


def _became(before: Stage, after: Stage, name: str) -> str:
    if after.rung == Rung.DEAD:
        return "Dies" if after.name == "dead" else f"Dies ({name})"
    if after == FINE:
        return f"No longer {spaced(before.name)}"
    down = ", and cannot act" if after.rung == Rung.DOWN != before.rung else ""
    return f"Now {spaced(after.name)}{down}"
