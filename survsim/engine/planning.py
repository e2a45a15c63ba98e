"""Plans a journey with each rule file on a table or on columns, and tries the other way if that meets a limit."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from survsim.engine.choice import worth_tabling
from survsim.engine.montecarlo import BLOCK
from survsim.engine.plan import Plan
from survsim.engine.positions import WrongWayError
from survsim.engine.scout import seem_to_fit
from survsim.engine.shelf import Tables
from survsim.errors import RuleError
from survsim.scenario.journey import Journey

WORTH_SCOUTING = 30_000  # characters

T = TypeVar("T")


def plan_for(journey: Journey, tables: Tables, parties: int | None, on_columns: bool | None = None) -> Plan:
    """For a sample of `parties`, or for the solver. `on_columns` settles the choice for every rule that has one."""
    if on_columns is not None:
        return Plan(journey, tables, untabled=[part.label for part, _ in journey.parts if on_columns])
    if parties is None:
        return Plan(journey, tables)
    # All runs of a block or more are planned alike, however they are shared out or added to.
    characters = journey.size * (parties if parties < BLOCK else 4 * BLOCK)
    doubtful = worth_tabling(journey, characters)
    if doubtful and characters >= WORTH_SCOUTING:
        fit = tables.kept("tables fit", (journey, doubtful), partial(seem_to_fit, journey, doubtful))
        doubtful = {} if fit else doubtful
    return Plan(journey, tables, untabled=doubtful)


def either_way(run: Callable[[bool | None], T]) -> T:
    """`run` is given `on_columns`. Rare events may outgrow a table, and a counter that doubles may outgrow a column."""
    try:
        return run(None)
    except WrongWayError as error:
        on_columns = error.wants_columns
    try:
        return run(on_columns)
    except WrongWayError as error:
        raise RuleError(str(error)) from None
