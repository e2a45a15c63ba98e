"""The kinds of day that a leg may have, from the journey's conditions, the weather and the leg's own."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from survsim.errors import InputError
from survsim.notation.quantities import parse_chance, parse_rolled_temperature
from survsim.rule.fields import KeyedError, at_key
from survsim.scenario.tables import MAX_WEATHERS, Conditions, Table
from survsim.scenario.words import Words

Days = list[tuple[Table, float]]  # each set of conditions, and its chance

_temperatures = lru_cache(maxsize=256)(parse_rolled_temperature)


class Layer(NamedTuple):
    """Conditions, and the key that they were typed under."""

    where: str
    table: Table


Weather = list[tuple[Layer, Fraction]]


class Climate:
    """Lays conditions over each other, and keeps track of those that never show."""

    def __init__(self, words: Words, conditions: Table, weather: Sequence[Table]) -> None:
        self.words = words
        self.typed: list[str] = []
        self.shown: set[str] = set()
        with at_key("conditions"):
            self.usual = self.layer("conditions", words.spell("conditions", Conditions, conditions))
        self.weather = self._entries(weather, "")

    def layer(self, where: str, table: Table) -> Layer:
        """Each is checked alone, so that a fault is found even where it is overridden."""
        self._rolled(table, where)
        self.typed += [f"{where}.{key}" for key in table]
        return Layer(where, table)

    def days(self, leg: Layer, weather: Sequence[Table], settled: Collection[str]) -> Days:
        """A leg's conditions override the journey's weather, and its own weather overrides them.

        The keys that are `settled` elsewhere override them all.
        """
        own = self._entries(weather, f"{leg.where}.")
        kinds = [
            ([self.usual, leg, it] if own else [self.usual, it, leg], chance) for it, chance in own or self.weather
        ]
        kinds.append(([self.usual, leg], 1 - sum((chance for _, chance in kinds), Fraction(0))))
        days: Days = []
        for layers, chance in kinds:
            if chance:
                days += [(values, share * float(chance)) for values, share in self._stacked(layers, settled) if share]
            if len(days) > MAX_WEATHERS:
                raise InputError(f"the weather has more than the limit of {MAX_WEATHERS} kinds of day")
        return days

    def _entries(self, tables: Sequence[Table], within: str) -> Weather:
        entries: Weather = []
        left = Fraction(1)
        for number, table in enumerate(tables, 1):
            with at_key(f"weather.{number}"):
                own = self.words.spell("conditions", Conditions, table, also=["chance", "name"])
                own.pop("name", None)
                if "chance" not in own:
                    raise KeyedError("chance", 'is missing. Give the share of days, such as "1 in 6"')
                with at_key("chance"):
                    chance = parse_chance(own.pop("chance"))
                    if (left := left - chance) < 0:
                        raise InputError("the weather's chances add up to more than 1")
                entry = self.layer(f"{within}weather.{number}", own)
                self.shown |= set() if chance else {f"{entry.where}.{key}" for key in own}  # switched off on purpose
                entries.append((entry, chance))
        return entries

    def _stacked(self, layers: Sequence[Layer], settled: Collection[str]) -> Days:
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
