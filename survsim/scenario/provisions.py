"""Reads what the party sets out with: stores, rations, pack animals and their load."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache

from survsim.errors import InputError, hint
from survsim.notation.names import find, match
from survsim.notation.own_units import OwnUnits, in_force
from survsim.notation.quantities import Quantity, parse_number, parse_pace, parse_volume, parse_weight, show_weight
from survsim.notation.time import DAY
from survsim.notation.usage_store import UsageStore
from survsim.rule.fields import KeyedError, at_key
from survsim.rule.setup import Animal, Stock
from survsim.scenario.journey import RATIONED, Group, Ration
from survsim.scenario.tables import MAX_AMOUNT, MAX_CHARACTERS, Counted, PackAnimal, Store, Table, UsageTable

RATION_WORDS = {
    "full": Ration("share", Fraction(1)),
    "half": Ration("share", Fraction(1, 2)),
    "quarter": Ration("share", Fraction(1, 4)),
    "double": Ration("share", Fraction(2)),
    "none": Ration("share", Fraction(0)),
    "stretch": Ration("stretch"),
}
MAX_PACE = 100  # times the usual
_PACES = {"half": Fraction(1, 2), "quarter": Fraction(1, 4), "double": Fraction(2), "none": Fraction(0)}
_PACES |= dict.fromkeys(("usual", "normal", "full"), Fraction(1))
POUNDS_EACH = {"water": Fraction(83, 80), "food": Fraction(1)}  # a gallon of water is 8.3 lb
LEAST_BRIM = {"water": Fraction(8), "food": Fraction(1)}  # a head

# From A. Buell Ruch's dehydration rules for Deadlands. The camel's 30 gallons and 500 lb are our reading.
ANIMALS = {
    "horse": Animal("horse", Fraction(80), 1, Fraction(300)),
    "mule": Animal("mule", Fraction(80), 1, Fraction(200)),
    "burro": Animal("burro", Fraction(40), 1, Fraction(150)),
    "donkey": Animal("donkey", Fraction(40), 1, Fraction(150)),
    "camel": Animal("camel", Fraction(240), 10, Fraction(500)),
}


def quantity(store: str, text: str) -> Quantity:
    return _quantity(store, text, in_force())


@lru_cache(maxsize=1024)
def _quantity(store: str, text: str, units: OwnUnits) -> Quantity:
    read = (parse_volume if store == "water" else parse_weight)("0" if find(text, ("none", "nothing")) else text)
    if read.amount > MAX_AMOUNT:
        raise InputError(f'"{text}" is past the limit of {MAX_AMOUNT:,} {"pints" if store == "water" else "pounds"}')
    return read


def in_all(store: str, text: str, size: int) -> Fraction:
    read = quantity(store, text)
    if read.daily:
        raise InputError(f'"{text}" is an amount a day, as for a `ration`. Give the whole amount here.')
    if read.each and read.amount * size > MAX_AMOUNT:
        raise InputError(f'"{text}" for {size} characters is past the limit of {MAX_AMOUNT:,}')
    return read.amount * (size if read.each else 1)


def _ration_word(text: str) -> str | None:
    return find(re.sub(r"(?i)[ _-]rations?$", "", text), tuple(RATION_WORDS))


def is_endless(carried: str | None) -> bool:
    return carried is None or find(carried, ("endless",)) is not None


def as_typed(store: str, table: Table) -> Quantity | None:
    """What is carried. None where it is not given as a quantity."""
    carried = Store.read(table).carried
    return None if carried is None or is_endless(carried) or _is_full_load(carried) else quantity(store, carried)


def stated(store: str, table: Table, size: int) -> str | None:
    """What is carried in all, in the unit that was typed."""
    carried = as_typed(store, table)
    return carried.in_all(size) if carried else None


def typed_units(data: Table, own: OwnUnits) -> OwnUnits:
    """Those of the table's `own` in which a scenario gives its length, and those of its water and food."""
    length = str(data.get("duration") or data.get("pace") or data.get("legs")).casefold()
    times = [unit for unit in own if unit.of == "a duration" and (unit.name in length or unit.plural in length)]
    loads = (as_typed(store, data[store]) for store in POUNDS_EACH if store in data)
    return (*times, *(load.unit for load in loads if load and load.unit))


def read_ration(store: str, text: str) -> Ration:
    if word := _ration_word(text):
        return RATION_WORDS[word]
    if text.isalpha():
        raise InputError(f'unknown ration "{text}". {hint(text, RATION_WORDS)} Or give a quantity.')
    return Ration("amount", quantity(store, text).amount)


def read_pace(typed: object) -> Fraction | tuple[Fraction] | None:
    """A share of the usual pace, or so many miles a day."""
    if typed is None:
        return None
    with at_key("pace"):
        word = find(str(typed), _PACES)
        if word or str(typed).endswith("%"):
            return _PACES[word] if word else min(Fraction(MAX_PACE), abs(parse_number(str(typed)[:-1])) / 100)
        return (parse_pace(str(typed)),)


def read_store(typed: object) -> Stock:
    """One of `[stores]`: a number, or usage dice."""
    if isinstance(typed, Mapping) or re.search(r"(?i)[dδw] ?[0-9%]|dr[0-9]", str(typed)):
        table = UsageTable.read(typed if isinstance(typed, Mapping) else {"carried": typed})
        return usage_stock(UsageStore.read(table.carried, table.steps_on, table.chain))
    try:
        number = Fraction(Counted.read({"carried": typed}).carried)
    except KeyedError as error:
        raise InputError(error.problem) from None
    return Stock(number, Fraction(MAX_AMOUNT), number)


def usage_stock(usage: UsageStore) -> Stock:
    carried = Fraction(usage.carried, usage.unit)
    return Stock(carried, Fraction(usage.most, usage.unit), carried, usage)


def read_animals(tables: Sequence[Table]) -> tuple[Animal, ...]:
    animals: list[Animal] = []
    for number, table in enumerate(tables, 1):
        with at_key(f"animals.{number}"):
            typed = PackAnimal.read(table)
            if typed.every is not None and (typed.every % DAY or not typed.every):
                raise KeyedError("every", "must be a whole number of days")
            if typed.drinks is not None and typed.carries is not None and not find(typed.kind, tuple(ANIMALS)):
                usual = Animal(typed.kind, typed.drinks, 1, typed.carries)
            else:
                with at_key("kind"):
                    usual = ANIMALS[match(typed.kind, tuple(ANIMALS), "animal (or give `drinks` and `carries`)")]
            own = {"drinks": typed.drinks, "carries": typed.carries, "every": typed.every and typed.every // DAY}
            animals += [usual._replace(**{key: v for key, v in own.items() if v is not None})] * typed.count  # type: ignore[arg-type]
            if len(animals) > MAX_CHARACTERS or animals[-1].drinks > MAX_AMOUNT:
                raise InputError(f"past the limit of {MAX_CHARACTERS} animals, or of {MAX_AMOUNT:,} pints each")
    return tuple(animals)


def load_limit(groups: Sequence[Group], animals: Sequence[Animal]) -> Fraction | None:
    """Pounds that the party can bear, if anyone's load is given."""
    loads = [carry * group.size for group in groups if (carry := dict(group.sheet)["carry"]) is not None]
    loads += [animal.carries for animal in animals]
    return sum(loads, Fraction(0)) if loads else None


def weight(stocks: Mapping[str, Stock]) -> Fraction:
    return sum(((stocks[name].carried or 0) * POUNDS_EACH[name] for name in RATIONED if name in stocks), Fraction(0))


def read_stocks(
    tables: Mapping[str, Store], rations: Mapping[str, list[str]], size: int, limit: Fraction | None
) -> dict[str, Stock]:
    """Water and food. `rations` holds every ration typed for each, and `limit` is the party's load."""
    stocks: dict[str, Stock] = {}
    for name in sorted(RATIONED, key=lambda name: _is_full_load(tables[name].carried)):
        table = tables[name]
        with at_key(f"{name}.capacity"):
            capacity = None if table.capacity is None else in_all(name, table.capacity, size)
        with at_key(f"{name}.carried"):
            if table.carried is None or is_endless(table.carried):
                carried = None
            elif not _is_full_load(table.carried):
                carried = _whole_rations(name, table.carried, rations[name], size)
            elif limit is None:
                raise InputError('a "full load" needs [[animals]], or `carry` on a sheet')
            else:
                room = Fraction(max(0, (limit - weight(stocks)) // POUNDS_EACH[name]))
                carried = min(room, Fraction(MAX_AMOUNT) if capacity is None else capacity)
            if carried is not None and capacity is not None and carried > capacity:
                raise InputError(f'"{table.carried}" is more than the capacity of "{table.capacity}"')
        brim = max(carried or Fraction(0), LEAST_BRIM[name] * size) if capacity is None else capacity
        stocks[name] = Stock(carried, capacity, brim)
    return stocks


def overload(stocks: Mapping[str, Stock], limit: Fraction | None) -> list[str]:
    if limit is None or weight(stocks) <= limit:
        return []
    return [
        f"The water and food weigh {show_weight(Fraction(round(weight(stocks))))}, but the animals and any `carry` "
        f"on the sheets bear {show_weight(Fraction(round(limit)))}. The characters are taken to carry the rest."
    ]


def _is_full_load(text: str | None) -> bool:
    return text is not None and find(text, ("full load",)) is not None


def _whole_rations(store: str, text: str, rations: list[str], size: int) -> Fraction:
    """What is carried. Litres that come to whole rations still do so after either is read as whole pints."""
    whole, carried = in_all(store, text, size), quantity(store, text)
    exact = carried.exact * (size if carried.each else 1)
    for typed in rations:
        if not _ration_word(typed):
            ration = quantity(store, typed)
            if ration.exact and ration.exact.denominator > 1 and exact % ration.exact == 0:
                return exact / ration.exact * ration.amount
    return whole
