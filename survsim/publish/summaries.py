"""Results as short tables for people to read."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from survsim.analysis.lasting.distribution import Lasting
from survsim.notation.time import DAY, HOUR, MINUTE, WEEK, Seconds
from survsim.publish import words
from survsim.publish.tables import percent, show
from survsim.publish.words import Run

if TYPE_CHECKING:
    from survsim.analysis.curves import Curves
    from survsim.analysis.measures import Measure

Row = dict[str, Any]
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


def side_by_side(table: Sequence[Mapping[Any, Any]], simulated: bool, of: "Measure") -> list[Row]:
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
        shown["Half dead by"] = words.duration(row["median_day"]) if show(row["median_day"]) else "not reached"
        rows.append(shown)
    return rows


def endings(run: Run) -> list[Row]:
    """Those that the outcomes and the causes of death do not already give."""
    given = {name for name in run.curves.endings() if name.partition(" of ")[0] == "dead"}
    given |= set(run.curves.final_outcomes()) if run.curves.journey.can_arrive else set()
    return [
        {"Ending": name, "Share": percent(share)} for name, share in run.curves.endings().items() if name not in given
    ]


def tactics(run: Run) -> list[Row]:
    return [{"Tactic": name, "Days used, on average": days} for name, days in run.curves.tactics().items()]


def counts(run: Run) -> list[Row]:
    return [
        {"Count": name, "For the average party": one["mean"], "For 8 in 10": words.between(one["p10"], one["p90"])}
        for name, one in run.count_spreads.items()
    ]


def lifetimes(things: Sequence[Lasting]) -> list[Row]:
    rows = []
    for thing in things:
        row: Row = {"": thing.name, "In": thing.unit}
        row |= {name: n if math.isfinite(n) else "no limit" for name, n in (("Mean", thing.mean), ("SD", thing.sd))}
        ends = {"10% end by": thing.p10, "Median": thing.median, "90% end by": thing.p90}
        row |= {name: "never" if n is None else n for name, n in ends.items()}
        if len(thing.endings) > 1:
            row |= {f"Ends {name}": percent(share) for name, share in thing.endings.items()}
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
