"""The kinds of day that a leg may have, from the journey's conditions, the weather and the leg's own."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from survsim.errors import InputError
from survsim.notation.names import letters, match
from survsim.notation.quantities import parse_rolled_temperature
from survsim.notation.time import DAY, parse_rolled_duration
from survsim.rule.fields import KeyedError, at_key
from survsim.rule.written.names import WEATHER
from survsim.scenario.chances import read_chances
from survsim.scenario.journey import PACE, Spell
from survsim.scenario.provisions import read_pace
from survsim.scenario.tables import MAX_WEATHERS, Conditions, Table
from survsim.scenario.words import Words

Days = list[tuple[Table, float]]  # each set of conditions, and its chance

OWN_KEYS = ("chance", "name", "duration", "next", "pace")
LONGEST_SPELL = 100  # days
_temperatures = lru_cache(maxsize=256)(parse_rolled_temperature)


class WeatherLayer(NamedTuple):
    """Conditions, and the key that they were typed under."""

    where: str
    table: Table


class WeatherEntry(NamedTuple):
    """One `[[weather]]` table."""

    layer: WeatherLayer
    name: str
    chance: Fraction
    stays: tuple[float, ...] = ()
    next: tuple[tuple[str, float], ...] = ()
    pace: Any = None
    is_namesake: bool = False  # of an earlier one

    @property
    def key(self) -> str:
        return self.layer.where if self.is_namesake or not self.name else letters(self.name)


class Climate:
    """Lays conditions over each other, and keeps track of those that never show."""

    def __init__(
        self, words: Words, conditions: Table, weather: Sequence[Table], set_by_rules: Collection[str]
    ) -> None:
        self.words, self.set_by_rules = words, set_by_rules
        self.names: list[str] = []
        self.typed: list[str] = []
        self.shown: set[str] = set()
        with at_key("conditions"):
            self.usual = self.layer("conditions", words.spell("conditions", Conditions, conditions))
        self.weather = self._entries(weather, "")

    def layer(self, where: str, table: Table) -> WeatherLayer:
        """Each is checked alone, so that a fault is found even where it is overridden."""
        self._rolled(table, where)
        self.typed += [f"{where}.{key}" for key in table]
        return WeatherLayer(where, table)

    def days(self, leg: WeatherLayer, weather: Sequence[Table], settled: Collection[str]) -> tuple[Days, list[Spell]]:
        """A leg's conditions override the journey's weather, and its own weather overrides them.

        The keys that are `settled` elsewhere override them all.
        """
        own = self._entries(weather, f"{leg.where}.")
        entries = own or self.weather
        ordinary = WeatherEntry(
            WeatherLayer("ordinary day", {}), "", 1 - sum((entry.chance for entry in entries), Fraction(0))
        )
        days: Days = []
        spells = []
        for entry in (one for one in [*entries, ordinary] if one.chance or self._can_come(one, entries)):
            layers = [self.usual, leg, entry.layer] if own else [self.usual, entry.layer, leg]
            ways = [(values, share) for values, share in self._stacked(layers, settled) if share]
            stays_put = ways[0][0]["rest"] and not (self.usual.table | leg.table).get("rest")
            marks = {
                WEATHER.name: letters(entry.name),
                PACE: Fraction(0) if stays_put and entry.pace is None else entry.pace,
            }
            places = tuple(enumerate((share for _, share in ways), len(days)))
            spells.append(Spell(entry.key, float(entry.chance), places, entry.stays, entry.next))
            days += [({"weather": entry.name} | values | marks, share * float(entry.chance)) for values, share in ways]
            if len(days) > MAX_WEATHERS:
                raise InputError(f"the weather has more than the limit of {MAX_WEATHERS} kinds of day")
        return days, spells

    def _can_come(self, entry: WeatherEntry, entries: Sequence[WeatherEntry]) -> bool:
        return entry.key in self.set_by_rules or any(dict(one.next).get(entry.key) for one in entries)

    def _entries(self, tables: Sequence[Table], within: str) -> list[WeatherEntry]:
        spelled = []
        for number, table in enumerate(tables, 1):
            with at_key(f"weather.{number}"):
                spelled.append(self.words.spell("conditions", Conditions, table, also=OWN_KEYS))
        chances = read_chances({f"weather.{n}.chance": own.get("chance") for n, own in enumerate(spelled, 1)})
        names, entries = [str(own.get("name", "")) for own in spelled], []
        for number, (own, name, chance) in enumerate(zip(spelled, names, chances, strict=True), 1):
            with at_key(f"weather.{number}"):
                mine = {key: value for key, value in own.items() if key in OWN_KEYS and not self._is_declared(key)}
                layer = self.layer(f"{within}weather.{number}", {key: own[key] for key in own if key not in mine})
                entry = WeatherEntry(
                    layer, name, chance, _stays(mine.get("duration")), pace=read_pace(mine.get("pace"))
                )
                entry = entry._replace(is_namesake=letters(name) in map(letters, names[: number - 1]))
                entries.append(entry._replace(next=_next(mine.get("next"), entry, names)))
        for number, (entry, own) in enumerate(zip(entries, spelled, strict=True), 1):
            if not entry.chance and not self._can_come(entry, entries):
                if "chance" not in own:
                    raise KeyedError(f"weather.{number}.chance", 'is missing. Give the share of days, such as "1 in 6"')
                self.shown |= {f"{entry.layer.where}.{key}" for key in own}  # switched off on purpose
        self.names += filter(None, names)
        return entries

    def _is_declared(self, key: str) -> bool:
        """A rule's own condition keeps its name."""
        return key not in ("chance", "name") and any(key in one.conditions.model_fields for one in self.words.active)

    def _stacked(self, layers: Sequence[WeatherLayer], settled: Collection[str]) -> Days:
        level = {key: number for number, layer in enumerate(layers) for key in layer.table}
        days = self._rolled({key: layers[number].table[key] for key, number in level.items()}, None)
        if days[0][0]["rest"] and level["rest"] > level.get("activity", -1):
            days = [(values | {"activity": "inactive"}, share) for values, share in days]
            level.pop("activity", None)
        self.shown |= {f"{layers[number].where}.{key}" for key, number in level.items() if key not in settled}
        return days

    def _rolled(self, table: Table, where: str | None) -> Days:
        with at_key("temperature"):
            odds = _temperatures(str(table.get("temperature", "70 F")))
            if len(odds) > MAX_WEATHERS:
                raise InputError(f"has more than the limit of {MAX_WEATHERS} kinds of day")
        typed = table | {"temperature": min(odds)} if "temperature" in table else table
        values = self.words.read("conditions", Conditions, typed, where)
        return [(values | {"temperature": degrees}, share) for degrees, share in odds.items()]


def _stays(duration: Any) -> tuple[float, ...]:
    """The chance of another day after each, so that nothing is rolled before it shows."""
    if duration is None:
        return ()
    with at_key("duration"):
        rolled = parse_rolled_duration(duration)
        odds = {Fraction(total * rolled.unit, DAY): chance for total, chance in rolled.dice.odds().items()}
        if min(odds) < 1 or max(odds) > LONGEST_SPELL or any(days.denominator > 1 for days in odds):
            raise InputError(f"weather changes at dawn, so it lasts from 1 to {LONGEST_SPELL} whole days")
    lasts = [sum(chance for days, chance in odds.items() if days > gone) for gone in range(int(max(odds)))]
    return tuple(later / earlier for earlier, later in pairwise(lasts))


def _next(typed: Any, entry: WeatherEntry, names: Sequence[str]) -> tuple[tuple[str, float], ...]:
    """What is left over stays as it is."""
    if typed is None:
        return ()
    with at_key("next"):
        table = typed if isinstance(typed, Mapping) else {str(typed): "100%"}
        keys = [letters(match(name, filter(None, names), "weather")) for name in table]
        odds = Counter[str]()
        for key, chance in zip(keys, read_chances(table), strict=True):
            odds[key] += chance  # type: ignore[assignment]
    odds[entry.key] += 1 - odds.total()
    return tuple((key, float(chance)) for key, chance in odds.items() if chance)
