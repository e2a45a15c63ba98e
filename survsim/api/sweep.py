"""A scenario at every combination of some values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, Any

from survsim.analysis.evaluate import Evaluation
from survsim.analysis.spans import listed
from survsim.api.run import Precision, Progress, Rng, Source, as_bench, as_scenario
from survsim.errors import InputError
from survsim.notation.names import fold
from survsim.rule.fields import at_key
from survsim.scenario.notes import warn_of_unused

if TYPE_CHECKING:
    import pandas as pd

USUAL_PARTIES = 10_000  # for each point
MAX_POINTS = 2_500


def sweep(
    scenario: Source,
    vary: Mapping[str, Any],
    *,
    method: str = "auto",
    parties: int | None = None,
    rng: Rng = None,
    workers: int = 1,
    cluster: Any = None,
    precision: Precision = None,
    progress: Progress | None = None,
) -> "pd.DataFrame":
    """A row for each combination: the varied keys, the survival columns at the journey's end, and the rules' counts.

    `vary` gives each dotted key a list, or text such as "8..80 pints", "8..80 pints by 4", "d4..d12" or "1,2,4 quarts".
    The other arguments are those of `compare`, with 10,000 parties a point unless told.
    """
    bench = as_bench(method, parties, rng, workers, cluster, precision, progress, USUAL_PARTIES)
    scenario = as_scenario(scenario, warn=False)
    points = combinations(vary)
    frame = tabulate(
        scenario.name, points, replace(bench, brief=True).evaluate([scenario.set(point) for point in points])
    )
    warn_of_unused(frame.attrs["notes"])
    return frame


def combinations(vary: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Every way to pick one value for each key."""
    if not isinstance(vary, Mapping) or not vary:
        raise InputError('give the keys to vary and their values, as in {"water.carried": "8..80 pints"}')
    if len({fold(str(key)) for key in vary}) < len(vary):
        raise InputError("one key is varied twice, in two spellings")
    axes = {}
    for key, typed in vary.items():
        with at_key(str(key)):
            axes[key] = listed(typed, MAX_POINTS)
            if not axes[key]:
                raise InputError("needs at least one value")
    check_points(math.prod(map(len, axes.values())))
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def check_points(count: int) -> None:
    if count > MAX_POINTS:
        raise InputError(f"that is past the limit of {MAX_POINTS:,} points. Vary fewer keys, or take larger steps.")


def tabulate(name: str, points: Sequence[Mapping[str, Any]], evaluation: Evaluation) -> "pd.DataFrame":
    """A count that a point never makes is 0 there."""
    import pandas as pd

    rows = [{**point, **curves.final()} for point, curves in zip(points, evaluation.curves, strict=True)]
    counts = [curves.counts() for curves in evaluation.curves]
    counters = {one: f"{one} (count)" if one in rows[0] else one for one in sorted(set().union(*counts))}
    for row, counted in zip(rows, counts, strict=True):
        row |= {column: counted.get(one, 0.0) for one, column in counters.items()}
    frame = pd.DataFrame(rows)
    notes = list(dict.fromkeys(note for scenario in evaluation.scenarios for note in scenario.notes))
    frame.attrs = {"kind": "sweep", "keys": list(points[0]), "name": name, **evaluation.how, "notes": notes}
    return frame
