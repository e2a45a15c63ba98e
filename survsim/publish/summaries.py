"""Results as short tables for people to read."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from survsim.analysis.lasting.distribution import Lasting
from survsim.notation.time import DAY, HOUR, MINUTE, WEEK, Seconds
from survsim.publish import words
from survsim.publish.tables import percent, show
from survsim.publish.words import Run

Row = dict[str, Any]
_STRIDES = (1, 10, MINUTE, 5 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR)
_STRIDES_IN_DAYS = (DAY, 2 * DAY, 3 * DAY, WEEK, 2 * WEEK, 4 * WEEK, 60 * DAY, 180 * DAY, 365 * DAY, 730 * DAY)


def milestones(end: int, most: int = 7) -> list[Seconds]:
    """Round times up to `end`, and `end` itself."""
    strides = _STRIDES_IN_DAYS if end >= 3 * DAY else _STRIDES
    stride = next((stride for stride in strides if end <= most * stride), end)
    return [Seconds(time) for time in (*range(stride, end, stride), end)]


def over_time(run: Run, times: Sequence[int] | None = None) -> list[Row]:
    import numpy as np  # `lasts` needs this module and no numpy

    columns = run.curves.survival(np.array(times or milestones(run.curves.end)))
    rows = []
    for values in zip(*columns.values(), strict=True):
        now = dict(zip(columns, values, strict=True))
        row = {"After": words.duration(now["day"]), "Alive": percent(now["alive"])}
        if run.parties:
            row["±"] = margin(now["low"], now["high"])
        row["On their feet"] = percent(now["standing"])
        if run.curves.size > 1:
            row |= {"Any death": percent(1 - now["all_alive"]), "Wipe-out": percent(1 - now["any_alive"])}
        rows.append(row)
    return rows


def side_by_side(table: Sequence[Mapping[Any, Any]], simulated: bool) -> list[Row]:
    """The rows of a comparison's table. The first is the base."""
    return [
        {"": row["name"], "Alive": percent(row["alive"]), "Points": words.points(row["difference"]) if number else None}
        | ({"±": margin(row["difference_low"], row["difference_high"]) if number else None} if simulated else {})
        | {
            "Any death": percent(row["any_death"]),
            "Wipe-out": percent(row["wipe_out"]),
            "Half dead by": words.duration(row["median_day"]) if show(row["median_day"]) else "not reached",
        }
        for number, row in enumerate(table)
    ]


def counts(run: Run) -> list[Row]:
    return [{"Count": name, "For the average party": value} for name, value in run.curves.counts().items()]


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


def margin(low: float, high: float) -> str:
    """Half of a 95% interval, in percentage points."""
    margin = 50 * (high - low)
    return "<0.1" if 0 < margin < 0.05 else f"{margin:.1f}"
