"""How a party fares, alone or beside others. `picture` is the block that shows the curves."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from survsim.answers.blocks import Block, Table, Words
from survsim.notation.names import capital, spaced
from survsim.notation.time import DAY, Seconds
from survsim.publish.tables import percent

if TYPE_CHECKING:
    from survsim.api.compare import Comparison
    from survsim.api.result import Result


def ran(result: "Result", picture: Block, times: list[Seconds] | None = None, of: str | None = None) -> Iterator[Block]:
    """All but the counts, which take a run of their own."""
    from survsim.publish import summaries, words

    yield Words([words.answer(result)])
    if of:
        yield Words([summaries.measured(result, of)])
    yield Table(summaries.over_time(result, times))
    yield picture
    yield Words(list(_facts(result)))
    if len(result.scenario.journey.groups) > 1:
        ends = result.character_rows(Seconds(result.curves.end))
        yield Table(
            [
                {"At the end": e["name"], "Alive": percent(e["alive"]), "On their feet": percent(e["standing"])}
                for e in ends
            ]
        )
    yield from (Table(rows(result)) for rows in (summaries.endings, summaries.tactics))


def counted(result: "Result") -> Block:
    from survsim.publish import summaries

    return Table(summaries.counts(result))


def _facts(result: "Result") -> Iterator[str]:
    from survsim.publish.words import counted, duration, in_unit

    summary, milestones = result.curves.summary(), result.curves.milestones()
    half, journey = summary["median_day"], result.scenario.journey
    living = "more than half live to the end" if summary["causes"] else "nobody dies"
    median = living if half is None else f"half are dead within {duration(half, journey)}"
    if not journey.can_arrive:
        yield f"Expected time alive within the journey: {duration(summary['expected_days_alive'], journey)}; {median}."
    elif half is not None:
        yield f"{median.capitalize()}."
    if summary["causes"]:
        causes = (f"{journey.shown_name(cause)} {percent(share)}" for cause, share in summary["causes"].items())
        yield f"Deaths: {', '.join(causes)}."
    if journey.can_arrive and (day := milestones["median_arrival_day"]):
        yield f"Half of all parties arrive within {duration(day, journey)}."
    for name, store in milestones["stores"].items():
        day = store["median_dry_day"]
        when = f", and in half of all parties within {duration(day, journey)}" if day else ""
        size, unit = in_unit(name, store["unit"], journey)
        is_counted = unit == "uses" and name in journey.stores and not journey.stores[name].usage
        left = f"{counted(round(store['left'] / size, 1), '' if is_counted else unit).strip()} left on average"
        yield f"{capital(spaced(name))}: runs out in {percent(store['ran_dry'])} of parties{when}; {left}."


def compared(comparison: "Comparison", picture: Block, at: list[str] | None = None) -> Iterator[Block]:
    yield Table(comparison.shown_rows(margins=False))  # the verdicts give the margins
    if at:
        shares: dict[str, dict[str, str]] = {name: {"Alive after": label} for name, label in comparison.labels.items()}
        for row in rows_at(comparison, at):
            shares[row["name"]][str(Seconds(round(row["day"] * DAY)))] = percent(row["alive"])
        yield Table(list(shares.values()))
    yield picture
    points = "Points are the difference in those alive. " * (comparison.of.name == "alive")
    yield Words([f"{points}Against {comparison.labels[comparison.base]}:", *comparison.verdicts])


def rows_at(comparison: "Comparison", at: list[str]) -> list[dict[Any, Any]]:
    results = comparison.results.items()
    return [{"name": name, **row} for name, result in results for row in result.survival_rows(at)]
