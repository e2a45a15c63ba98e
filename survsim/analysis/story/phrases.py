"""The words for one change, one day's weather or one ration."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from survsim.engine.core.codes import Portion
from survsim.notation.names import listed, spaced
from survsim.notation.own_units import own_of
from survsim.notation.quantities import show_volume
from survsim.notation.text import show_amount
from survsim.notation.time import DAY, HOUR, MINUTE
from survsim.rule.dice import Amount, Change
from survsim.rule.setup import Stock
from survsim.rule.views import SCORES
from survsim.rule.written.names import STORES

SHARED_TRACKS = ("hp", *SCORES, "fatigue", "exhaustion", "penalty", "d20_penalty", "animals_lost")


def clock(seconds: int) -> str:
    """Time since dawn."""
    if seconds and (unit := own_of("a duration")) and not seconds % unit.size:
        return f"{unit.name} {seconds // unit.size}"
    hours, minutes = seconds // HOUR, seconds % HOUR // MINUTE
    return f"hour {hours}:{minutes:02}" if minutes else f"hour {hours}" if seconds else "dawn"


def span(seconds: int) -> str:
    if (own := own_of("a duration")) and own.size <= seconds and not (seconds >= 2 * DAY > own.size * 2):
        return own.shown(seconds)
    unit, name = (DAY, "day") if seconds >= DAY else (HOUR, "hour") if seconds >= HOUR else (MINUTE, "minute")
    return show_amount(round(Fraction(seconds, unit), 1), name)


def amount(store: str, value: Amount) -> str:
    """As a quantity of this store, to two decimal places."""
    if own := own_of(STORES.get(store, "")):
        return own.shown(value)
    value = round(Fraction(value), 2)
    if store == "water":
        return show_volume(value) if value <= 8 or value % 8 == 0 else show_amount(value, "pint")
    return f"{float(value):.10g} lb" if store == "food" else f"{float(value):.10g}"


def alike(store: str, values: Sequence[Amount]) -> list[str]:
    """Quantities that are to be compared, in one unit."""
    if store == "water" and not own_of(STORES[store]) and any(value % 8 for value in values):
        return [show_amount(round(Fraction(value), 2), "pint") for value in values]
    return [amount(store, value) for value in values]


def of_store(store: str, value: Amount) -> str:
    if not value:
        return f"no {spaced(store)}"
    unit = {"water": "of", "food": "of", "supplies": "use of" if value == 1 else "uses of"}.get(store)
    return f"{amount(store, value)} {unit} {store}" if unit else f"{spaced(store)} ({amount(store, value)})"


def changes(made: Sequence[Change], tracks: Mapping[str, int], stores: Iterable[str]) -> list[str]:
    """What an act did to stores and tracks. A track that a rule only sets for its own use is left out."""
    added: Counter[str] = Counter()
    alike: dict[str, list[str]] = defaultdict(list)  # tracks, by how they changed
    words = []
    for how, name, value in made:
        if name.startswith("_"):  # a ruleset's own
            continue
        if how == "add":
            added[name] += value  # type: ignore[assignment]
        elif how == "fill":
            words.append(f"The {name} is {'filled' if value == 1 else f'topped up to {float(value):.0%} full'}")
        elif how == "provide":
            words.append(f"There is {name} for everyone")
        elif name in SHARED_TRACKS and value:
            words.append(f"{track(name)} is now {value}")
    for name, value in added.items():
        if value and name in stores:
            vast = abs(value) >= 100_000
            words.append(
                f"{f'all the {name}' if vast else of_store(name, abs(value))} {'gained' if value > 0 else 'gone'}"
            )
        elif value:
            alike[f"{int(value):+}{f' (now {tracks[name]})' if name in tracks else ''}"].append(track(name))
    return words + [f"{listed(names)} {change}" for change, names in alike.items()]


def track(name: str) -> str:
    return name.upper() if name in ("hp", *SCORES) else spaced(name)


def setting(name: str, value: Any, in_celsius: bool = False) -> str:
    """One condition of the day, or one field of an event."""
    words = spaced(name)
    if name == "weather":
        return value or "ordinary weather"
    if name == "temperature":
        return f"{float(value - 32) / 1.8:.0f} C" if in_celsius else f"{float(value):.4g} F"
    if name == "rest":
        return "the party rests" if value else "on the move again"
    if name == "activity":
        return "inactive" if value == "inactive" else f"{value} activity"
    if name.startswith("forage_"):
        return f"{'foraging' if value else 'no foraging'} for {name.removeprefix('forage_')}"
    if value is None or isinstance(value, bool):
        return words if value else f"no {words}" if value is None else f"{words}: no"
    return f"{words} {f'{float(value):.6g}' if isinstance(value, Fraction) else value}"


def ration(store: str, portions: Sequence[Portion]) -> str:
    low, high = min(one.amount for one in portions), max(one.amount for one in portions)
    if not high:
        return f"no {store}"
    given = (
        f"{'' if low == high else f'{amount(store, low)} to '}{of_store(store, high)}{' each' * (len(portions) > 1)}"
    )
    short = sorted({one.need.largest for one in portions if one.amount < one.need.largest})
    if short:
        return f"{given} (the need is {'up to ' * (len(short) > 1)}{amount(store, short[-1])})"
    return given if any(one.drawn for one in portions) else f"{given}, found on the way"


def held(store: str, value: Amount, stock: Stock | None) -> str:
    if value and stock and (usage := stock.usage) and usage.dice:
        return f"{spaced(store)} ({re.sub(r'^d', 'Ud', usage.shown(round(value * usage.unit)))})"
    return of_store(store, value)


def left(stores: Mapping[str, Fraction], stocks: Mapping[str, Stock]) -> str:
    return listed(held(name, value, stocks.get(name)) for name, value in stores.items()) + " left" if stores else ""


def sentences(parts: Iterable[str]) -> str:
    return " ".join(part[0].upper() + part[1:] + "." * (part[-1] not in ".!?") for part in parts if part)
