"""Sentences that draw a conclusion, and so must change their shape with the figures."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

from survsim.analysis.lasting.distribution import Lasting
from survsim.analysis.percents import percent, percents
from survsim.notation.names import listed
from survsim.notation.quantities import parse_chance
from survsim.notation.text import Typed
from survsim.publish import words

if TYPE_CHECKING:
    from survsim.analysis.measures import Estimate, Measure

_TIE = 1e-9


def ranking(estimates: Mapping[str, "Estimate"], of: "Measure") -> str:
    """Which comes last and which first. Ties are named together, and so are gaps within the margin of error."""
    values = sorted(estimates.values())
    least, most = values[0], values[-1]
    is_alive = of.name == "alive"

    def amount(one: "Estimate") -> str:
        return words.amount(one.value, of.is_share)

    def is_near(one: "Estimate", other: "Estimate") -> bool:
        return abs(one.value - other.value) <= math.hypot(one.margin, other.margin) + _TIE

    def place(end: "Estimate", which: str) -> str:
        tied = [name for name, one in estimates.items() if abs(one.value - end.value) <= _TIE]
        near = [f"“{name}”" for name, one in estimates.items() if name not in tied and is_near(one, end)]
        figure = f"where {amount(end)} survive" if is_alive else f"with {amount(end)}"
        doubt = f" (too close to call against {listed(near)})" if near else ""
        return f"The {which} {'are' if tied[1:] else 'is'} {listed(f'“{name}”' for name in tied)}, {figure}{doubt}."

    lead = "" if is_alive else f"{of.heading}. "
    if most.value - least.value <= _TIE:
        return f"{lead}They tie, with {amount(least)}{' alive' * is_alive} in each."
    if is_near(least, most):
        return f"{lead}They are too close to call, with from {amount(least)} to {amount(most)}{' alive' * is_alive}."
    low, high = ("deadliest", "kindest") if is_alive else ("lowest", "highest")
    return f"{lead}{place(least, low)} {place(most, high)}"


def soonest(run: words.Run) -> str:
    """When anyone is first unable to act, and when anyone is first dead."""
    journey, shares = run.curves.journey, run.curves.survival(run.curves.times)
    down, dead = (
        next((words.duration(day, journey) for day in shares["day"][shares[column] < 1 - 1e-12]), None)
        for column in ("standing", "alive")
    )
    end = words.duration(shares["day"][-1], journey)
    if down is None:
        return f"Nobody dies or is unable to act within {end}."
    if dead is None:
        return f"At the soonest, someone cannot act after {down}. Nobody dies within {end}."
    if dead == down:
        return f"At the soonest, someone is dead after {dead}."
    return f"At the soonest, someone cannot act after {down}, and someone is dead after {dead}."


def enough(thing: Lasting, length: int, chance: Typed) -> str:
    """Whether it lasts so long that often."""
    odds, wanted = thing.chance_of_lasting(length), float(parse_chance(chance))
    is_enough = odds >= wanted - 1e-12
    shown = percent(odds) if is_enough else percents(odds, wanted)[0]
    return (
        f"{thing.name} is {'' if is_enough else 'not '}enough: it lasts {words.counted(length, thing.unit)} or more "
        f"{shown} of the time, and you asked for {100 * wanted:g}%."
    )
