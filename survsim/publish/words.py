"""The phrases that charts, tables and pages share."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

from survsim.analysis.lasting.distribution import Lasting
from survsim.notation.names import listed
from survsim.notation.time import DAY, HOUR, Seconds
from survsim.publish import names
from survsim.publish.tables import percent, show

if TYPE_CHECKING:
    from survsim.analysis.curves import Curves
    from survsim.scenario.journey import Journey
    from survsim.scenario.scenario import Scenario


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


def in_unit(store: str, usual: str, journey: "Journey") -> tuple[float, str]:
    """The size and the plural of the unit to show a store in. `usual` is that of its figures."""
    unit = journey.unit_of(store)
    return (float(unit.size), unit.plural) if unit else (1, usual)


def rules_of(run: Run) -> str:
    return names.of_rules(run.curves.journey)


def answer(run: Run) -> str:
    """The result in a sentence."""
    final, journey = run.curves.final(), run.curves.journey
    outcomes = run.curves.final_outcomes()
    is_over = journey.can_arrive and not run.curves.is_cut_short()
    when = "at the journey's end" if is_over else f"after {duration(final['day'], journey)}"
    ways = _ways(outcomes, run.curves.size) if journey.can_arrive else ""
    if run.curves.size == 1:
        return f"The chance of being alive {when} is {percent(final['alive'])}.{ways}"
    return (
        f"{percent(final['alive'])} of characters are alive {when}; {percent(final['all_alive'])} of parties lose "
        f"nobody, and {percent(1 - final['any_alive'])} are wiped out.{ways}"
    )


def _ways(outcomes: Mapping[str, float], size: int) -> str:
    """Nothing, if all who live arrive."""
    if outcomes["turned back"] + outcomes["still out"] < 0.0005:
        return ""
    fates = {"arrived": "arrive", "turned back": "turn back and get home", "still out": "are still out"}
    shares = [f"{percent(outcomes[name])} {verb}" for name, verb in fates.items() if outcomes[name] >= 0.0005]
    return f" Of all {'parties' if size > 1 else 'who set out'}, {listed(shares)}."


def killers(run: Run, most: int = 3) -> str:
    """What kills, in a sentence."""
    journey = run.curves.journey
    causes = [(journey.shown_name(cause), share) for cause, share in run.curves.causes().items()]
    if len(causes) < 2:
        return f"The only cause of death: {causes[0][0]}." if causes else "Nobody dies."
    shares = [f"{cause} ({percent(share)}{' of characters' * (not at)})" for at, (cause, share) in enumerate(causes)]
    return f"The {'main ' * (len(causes) > most)}causes of death: {listed(shares[:most])}."


def trip(scenario: "Scenario", rules: bool = True) -> str:
    """Who goes, for how long and with what, in a sentence."""
    from survsim.notation.own_units import using
    from survsim.notation.quantities import show_volume, show_weight
    from survsim.scenario.provisions import stated

    journey = scenario.journey
    length = f"{'up to ' * journey.can_arrive}{duration(journey.end / DAY, journey)}"
    with using(journey.units):
        carried = [
            f"{stated(store, scenario.data.get(store, {}), journey.size) or show(stock.carried)} of {store}"
            for store, show in (("water", show_volume), ("food", show_weight))
            if (stock := journey.stores.get(store)) and stock.carried
        ]
    way = [distance] if isinstance(distance := scenario.data.get("distance"), str) else []
    facts = [f"A party of {journey.size}", " in ".join([*way, length]), *carried]
    return ", ".join([*facts, *[f"under {names.of_rules(journey)}"] * rules]) + "."


def counted(number: float, plural: str) -> str:
    """As in "1 use" and "2 uses"."""
    return f"{number:,.10g} {re.sub('(?<=[cs]h)es$|s$', '', plural) if number == 1 else plural}"


def lasts(thing: Lasting) -> str:
    """How long something lasts, in a sentence."""
    if thing.never:
        return f"{thing.name} goes on for ever {percent(thing.never)} of the time."
    if thing.sd < 1e-9:
        return f"{thing.name} always lasts {counted(round(thing.mean), thing.unit)}."
    return (
        f"{thing.name} lasts {thing.mean:,.1f} {thing.unit} on average; the median is {thing.median}, "
        f"and from {thing.p10} to {thing.p90} covers at least four times in five."
    )


def lasts_with(thing: Lasting, chance: str) -> str:
    if (length := thing.lasts_with(chance)) is None:
        return f"{thing.name} goes on for ever {percent(thing.never)} of the time."
    often = percent(thing.chance_of_lasting(length))
    return f"{thing.name} lasts {counted(length, thing.unit)} or more {often} of the time."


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
    """A dotted key as words, where there is no scenario to name it."""
    return names.of_key(key)


def value(setting: Any) -> str:
    """A knob's value as words."""
    return ("off", "on")[setting] if isinstance(setting, bool) else re.sub(r"^-(?=\d)", "−", show(setting))


def setting(values: Mapping[str, Any], labels: Mapping[str, str]) -> str:
    """Keys, by their `labels`, and their values. A lone value that has a unit or a die speaks for itself."""
    if len(values) == 1 and isinstance(lone := next(iter(values.values())), str):
        return lone
    return ", ".join(f"{labels[key]}{':' * (labels[key].count(' ') > 1)} {value(one)}" for key, one in values.items())


def listing(values: Mapping[str, str]) -> str:
    return "; ".join(f"{name}: {value}" for name, value in values.items())
