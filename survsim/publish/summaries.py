"""Results as short tables for people to read."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from survsim.analysis.lasting.distribution import Lasting
from survsim.notation.names import capital, spaced
from survsim.notation.time import DAY, HOUR, MINUTE, WEEK, Seconds
from survsim.publish import words
from survsim.publish.tables import percent, show
from survsim.publish.words import Run

if TYPE_CHECKING:
    from survsim.analysis.curves import Curves
    from survsim.analysis.measures import Measure
    from survsim.scenario.journey import Journey

Row = dict[str, Any]
_MOST_SPREAD = 2000  # characters times days
_STRIDES = (1, 10, MINUTE, 5 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR)
_STRIDES_IN_DAYS = (DAY, 2 * DAY, 3 * DAY, WEEK, 2 * WEEK, 4 * WEEK, 60 * DAY, 180 * DAY, 365 * DAY, 730 * DAY)


def milestones(curves: "Curves", most: int = 7) -> list[Seconds]:
    """Round times up to the end, and the end itself."""
    end, unit = curves.end, curves.journey.time_unit
    strides: Sequence[int] = _STRIDES_IN_DAYS if end >= 3 * DAY else _STRIDES
    if unit:
        strides = [math.ceil(unit.size * times) for times in (1, 2, 3, 6, 12, 18, 24, 48, 96, 240)]
    stride = next((stride for stride in strides if end <= most * stride), end or 1)
    return [Seconds(time) for time in (*range(stride, end, stride), end)]


def over_time(run: Run, times: Sequence[int] | None = None) -> list[Row]:
    import numpy as np  # `lasts` needs this module and no numpy

    columns = run.curves.survival(np.array(times or milestones(run.curves)))
    rows = []
    for values in zip(*columns.values(), strict=True):
        now = dict(zip(columns, values, strict=True))
        row = {"After": words.duration(now["day"], run.curves.journey), "Alive": percent(now["alive"])}
        if run.parties:
            row["±"] = margin(now["low"], now["high"])
        row["On their feet"] = percent(now["standing"])
        if run.curves.size > 1:
            row |= {"Any death": percent(1 - now["all_alive"]), "Wipe-out": percent(1 - now["any_alive"])}
        rows.append(row)
    return rows


def side_by_side(table: Sequence[Mapping[Any, Any]], simulated: bool, of: "Measure", journey: "Journey") -> list[Row]:
    """The rows of a comparison's table. The first is the base."""
    rows = []
    for number, row in enumerate(table):
        shown: Row = {
            "": row["name"],
            "Alive" if of.name == "alive" else of.heading: words.amount(row[of.name], of.is_share),
        }
        shown["Points" if of.is_share else "Change"] = words.change(row["difference"], of.is_share) if number else None
        if simulated:
            shown["±"] = margin(row["difference_low"], row["difference_high"], of.is_share) if number else None
        shown |= {"Alive": percent(row["alive"]), "Any death": percent(row["any_death"])}
        shown["Wipe-out"] = percent(row["wipe_out"])
        if any(show(one["median_day"]) for one in table):
            half = row["median_day"]
            shown["Half dead by"] = words.duration(half, journey) if show(half) else "not reached"
        rows.append(shown)
    return rows


def endings(run: Run) -> list[Row]:
    """Those that the outcomes and the causes of death do not already give."""
    given = {name for name in run.curves.endings() if name.partition(" of ")[0] == "dead"}
    given |= set(run.curves.final_outcomes()) if run.curves.journey.can_arrive else set()
    shares = {name: share for name, share in run.curves.endings().items() if name not in given}
    return [{"Ending": capital(spaced(name)), "Share": percent(share)} for name, share in shares.items()]


def measured(run: Run, of: str) -> str:
    """One measure at the journey's end, in a sentence."""
    from survsim.analysis.measures import measure_of, value_of

    measure = measure_of(of, [run.curves.journey])
    value = words.amount(value_of(measure, run.curves), measure.is_share)
    return f"{measure.heading}{'' if measure.is_share else ', for the average party'}: {value}."


def tactics(run: Run) -> list[Row]:
    return [{"Tactic": name, "Days used, on average": f"{days:,.2f}"} for name, days in run.curves.tactics().items()]


def counts(run: Run) -> list[Row]:
    """A spread takes a walk of its own, so a long journey's is left out."""
    is_short = run.curves.journey.size * run.curves.end <= _MOST_SPREAD * DAY
    figures = run.count_spreads if is_short else {name: {"mean": mean} for name, mean in run.curves.counts().items()}
    return [
        {
            "Over the whole journey": name,
            "For the average party": f"{one['mean']:,.2f}" if not 0 < abs(one["mean"]) < 0.01 else f"{one['mean']:.1g}",
        }
        | ({"For 8 parties in 10": words.between(one["p10"], one["p90"])} if is_short else {})
        for name, one in named_counts(run, figures).items()
    ]


def named_counts(run: Run, spreads: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """A row of a nested table follows the row that leads to it, as "Monster: Rats"."""
    from survsim.rule.written.script import targets

    parents = dict[str, set[str]]()
    for clause in (clause for script in run.curves.journey.scripts for clause in script.clauses):
        for row in targets(clause, "count"):
            parents.setdefault(row.name, set()).add(clause.name if clause.key else "")

    def path(name: str, below: tuple[str, ...] = ()) -> tuple[str, ...]:
        parent, *others = parents.get(name, {""}) - {name} or {""}
        is_nested = parent in spreads and not others and parent not in below
        return path(parent, (name, *below)) if is_nested else (name, *below)

    order = list(spreads)
    paths = sorted(map(path, order), key=lambda steps: list(map(order.index, steps)))
    labels = [": ".join(capital(spaced(step)) for step in steps) for steps in paths]
    return {
        label if labels.count(label) == 1 else steps[-1]: spreads[steps[-1]]
        for label, steps in zip(labels, paths, strict=True)
    }


def lifetimes(things: Sequence[Lasting]) -> list[Row]:
    rows = []
    for thing in things:
        row: Row = {"": thing.name, "In": thing.unit}
        row |= {name: n if math.isfinite(n) else "no limit" for name, n in (("Mean", thing.mean), ("SD", thing.sd))}
        ends = {"10% end by": thing.p10, "Median": thing.median, "90% end by": thing.p90}
        row |= {name: "never" if n is None else n for name, n in ends.items()}
        if len(thing.endings) > 1:
            row |= {f"Ends {spaced(name)}": percent(share) for name, share in thing.endings.items()}
        rows.append(row | ({"Never ends": percent(thing.never)} if thing.never else {}))
    return rows


def chase(weeks: Sequence[Mapping[str, float]]) -> list[Row]:
    return [
        {"By day": week["day"], "Caught": percent(week["caught"])}
        | ({"Pursuer out of supplies": percent(week["gave_up"])} if weeks[-1]["gave_up"] else {})
        for week in weeks
    ]


def margin(low: float, high: float, is_share: bool = True) -> str:
    """Half of a 95% interval. That of a share is in percentage points."""
    if not is_share:
        return f"{(high - low) / 2:.2g}"
    margin = 50 * (high - low)
    return "<0.1" if 0 < margin < 0.05 else f"{margin:.1f}"
