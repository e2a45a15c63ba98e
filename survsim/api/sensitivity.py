"""Which knob matters: each moved one step either way."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from survsim.analysis.knob_steps import is_bookkeeping, knobs, knobs_named, step_all, together
from survsim.api.run import Precision, Progress, Rng, Source, as_bench, as_scenario
from survsim.api.sweep import check_points
from survsim.errors import InputError
from survsim.publish import names

if TYPE_CHECKING:
    import pandas as pd

USUAL_PARTIES = 30_000  # for each step
_WAYS = {"lower": -1, "higher": 1}
_COLUMNS = ["knob", "value", *_WAYS, "lower_effect", "higher_effect", "lower_margin", "higher_margin", "effect"]


def sensitivity(
    scenario: Source,
    keys: Sequence[str] | str | None = None,
    of: str = "alive",
    *,
    method: str = "auto",
    parties: int | None = None,
    rng: Rng = None,
    workers: int | None = None,
    cluster: Any = None,
    precision: Precision = None,
    progress: Progress | None = None,
) -> "pd.DataFrame":
    """Move each of the rulesets' knobs and the scenario's own values (or only `keys`) one step either way.

    A row for each, largest `effect` first. Effects are changes in the measure `of`, and margins are their
    paired 95% half-intervals. Where there is no step one way, its value and effect are missing.
    The other arguments are those of `compare`, with 30,000 parties unless told.
    """
    import pandas as pd

    bench = as_bench(method, parties, rng, workers, cluster, precision, progress, USUAL_PARTIES)
    scenario = as_scenario(scenario)
    bench = bench.measuring(of, [scenario])
    if keys is None:
        known = {knob.key: [knob] for knob in knobs(scenario) if not is_bookkeeping(knob)}
    else:
        known = dict(knobs_named(scenario, key) for key in (keys.split(",") if isinstance(keys, str) else keys))
    check_points(2 * len(known))
    stepped = {(key, side): step_all(scenario, known[key], way) for key in known for side, way in _WAYS.items()}
    moved = {place: one for place, one in stepped.items() if one}
    if not moved:
        raise InputError(f"there is no step to take from {', '.join(known) or 'an empty list of keys'}")
    evaluation = bench.evaluate([scenario, *(one.scenario for one in moved.values())], paired=True)

    rows: dict[str, dict[str, Any]] = {}
    for ((key, side), one), difference in zip(moved.items(), evaluation.differences, strict=True):
        value = together([knob.value for knob in known[key]])
        row = rows.setdefault(key, {"knob": key, "value": value, "lower": None, "higher": None, "effect": 0})
        gap = difference.final
        row |= {side: one.value, f"{side}_effect": gap.difference, f"{side}_margin": gap.margin}
        row["effect"] = max(row["effect"], abs(gap.difference))
    ranked = sorted(rows.values(), key=lambda row: -row["effect"])
    frame = pd.DataFrame([[row.get(name, math.nan) for name in _COLUMNS] for row in ranked], None, _COLUMNS, object)
    frame = frame.astype(dict.fromkeys(_COLUMNS[4:], float))
    frame["description"] = [known[row["knob"]][0].description for row in ranked]
    still = [key for key in known if key not in rows]
    notes = [*scenario.notes, *([f"Not moved, since they have no next step: {', '.join(still)}."] if still else [])]
    alive = evaluation.curves[0].final()["alive"]
    frame.attrs = {"kind": "sensitivity", "name": scenario.name, **evaluation.how, "alive": alive, "notes": notes}
    frame.attrs |= {
        "of": bench.of._asdict(),
        "value": evaluation.estimates[0].value,
        "labels": names.of_keys(known, scenario),
    }
    return frame
