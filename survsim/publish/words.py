"""The phrases that charts, tables and pages share."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

from survsim.analysis.lasting.distribution import Lasting
from survsim.notation.names import listed
from survsim.notation.time import DAY, HOUR, Seconds
from survsim.publish.tables import percent, show

if TYPE_CHECKING:
    from survsim.analysis.curves import Curves
    from survsim.scenario.journey import Journey

_ONE_OF = {"legs": "leg", "animals": "animal"}
_INITIALS = ("dc", "tn", "hp")


class Run(Protocol):
    """What publishing needs of a result."""

    curves: "Curves"
    parties: int | None
    seed: int | None

    @property
    def count_spreads(self) -> dict[str, dict[str, Any]]: ...


@cache
def _version() -> str:
    from importlib.metadata import version

    return version("survsim")


def method(parties: int | None, seed: int | None) -> str:
    return "exact odds" if parties is None else f"{parties:,} {'party' if parties == 1 else 'parties'}, seed {seed}"


def caption(*parts: str) -> str:
    return " · ".join([*dict.fromkeys(filter(None, parts)), f"survsim {_version()}"])


def source(runs: Iterable[Run]) -> str:
    """The caption that lets a reader make these results again."""
    listed = list(runs)
    names = ", ".join(dict.fromkeys(run.curves.journey.name for run in listed))
    return caption(names, *(method(run.parties, run.seed) for run in listed))


def duration(days: float, journey: "Journey | None" = None) -> str:
    """In the journey's own unit, if it has one."""
    seconds = round(days * DAY)
    if journey and journey.time_unit:
        return journey.time_unit.shown(seconds)
    return f"{round(days, 1):g} days" if seconds > 2 * DAY and seconds % DAY else _short(seconds)


def _short(seconds: int) -> str:
    return f"{round(seconds / HOUR, 1):g} hours" if seconds > 3 * HOUR and seconds % HOUR else str(Seconds(seconds))


def rules_of(run: Run) -> str:
    return " + ".join(rule.label for rule in run.curves.journey.rulesets)


def answer(run: Run) -> str:
    """The result in a sentence."""
    final, journey = run.curves.final(), run.curves.journey
    outcomes = run.curves.final_outcomes()
    is_over = journey.can_arrive and outcomes["still out"] < 0.0005
    when = "at the journey's end" if is_over else f"after {duration(final['day'], journey)}"
    fates = {"arrived": "arrive", "turned back": "turn back and get home", "still out": "are still out"}
    shares = [f"{percent(outcomes[name])} {verb}" for name, verb in fates.items() if outcomes[name] >= 0.0005]
    unfinished = journey.can_arrive and outcomes["turned back"] + outcomes["still out"] >= 0.0005
    ways = f" Of all parties, {listed(shares)}." if unfinished and shares else ""
    if run.curves.size == 1:
        return f"The chance of being alive {when} is {percent(final['alive'])}.{ways}"
    return (
        f"{percent(final['alive'])} of characters are alive {when}; {percent(final['all_alive'])} of parties lose "
        f"nobody, and {percent(1 - final['any_alive'])} are wiped out.{ways}"
    )


def lasts(thing: Lasting) -> str:
    """How long something lasts, in a sentence."""
    if thing.never:
        return f"{thing.name} goes on for ever {percent(thing.never)} of the time."
    return (
        f"{thing.name} lasts {thing.mean:,.1f} {thing.unit} on average; the median is {thing.median}, "
        f"and from {thing.p10} to {thing.p90} covers at least four times in five."
    )


def lasts_with(thing: Lasting, chance: str) -> str:
    if (length := thing.lasts_with(chance)) is None:
        return f"{thing.name} goes on for ever {percent(thing.never)} of the time."
    return f"{thing.name} lasts {length} {thing.unit} or more {percent(thing.chance_of_lasting(length))} of the time."


def readings(things: Iterable[Lasting]) -> list[str]:
    """How each was read. Only the first says how to ask for another reading."""
    told: list[str] = []
    for thing in things:
        hinted = any("; for " in text for text in told)
        told += [re.sub("; for [^;]*", "", thing.reading) if hinted else thing.reading] * bool(thing.reading)
    return told


def points(difference: float) -> str:
    """A difference between shares, in percentage points."""
    return f"{100 * difference:+.1f}".replace("-", "−") if round(100 * difference, 1) else "0.0"


def amount(value: float, is_share: bool, digits: int = 1) -> str:
    """A share as a percentage, or a count to three figures."""
    return percent(value, digits) if is_share and show(value) else show(float(f"{value:.3g}"))


def between(low: float, high: float) -> str:
    return show(low) if low == high else f"{show(low)} to {show(high)}"


def change(difference: float, is_share: bool) -> str:
    """In percentage points, or in the count's own unit."""
    return points(difference) if is_share else f"{round(difference, 9):+.3g}".replace("-", "−")


def knob(key: str) -> str:
    """A dotted key as words: "party.Drover.fate_chips" gives "Drover fate chips"."""
    *path, last = key.split(".")
    if path[:1] in (["rules"], ["party"], ["conditions"]) or (path[:1] == ["events"] and not path[-1].isdigit()):
        path = path[1:]  # a name or an event's kind says enough
    path = [_ONE_OF.get(part, part) for part in path]
    return " ".join([*path, *(word.upper() if word in _INITIALS else word for word in last.split("_"))])


def value(setting: Any) -> str:
    """A knob's value as words."""
    return ("off", "on")[setting] if isinstance(setting, bool) else re.sub(r"^-(?=\d)", "−", show(setting))


def setting(values: Mapping[str, Any]) -> str:
    """Keys and their values as words. A lone value that has a unit or a die speaks for itself."""
    if len(values) == 1 and isinstance(lone := next(iter(values.values())), str):
        return lone
    return ", ".join(f"{knob(key)} {value(one)}" for key, one in values.items())


def listing(values: Mapping[str, str]) -> str:
    return "; ".join(f"{name}: {value}" for name, value in values.items())
