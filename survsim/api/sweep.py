"""A scenario at every combination of some values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, Any

from survsim.analysis.evaluate import Bench
from survsim.analysis.spans import listed
from survsim.analysis.subjects import LoneRule, Measured, Point, Subject, measured, units_of
from survsim.api.lasts import as_rule
from survsim.api.run import Best, Precision, Progress, Rng, Source, as_bench, as_scenario, is_rules
from survsim.errors import InputError
from survsim.notation.names import fold
from survsim.notation.own_units import OwnUnits, using
from survsim.publish import names
from survsim.publish.studies import Study
from survsim.rule.base import Rule
from survsim.rule.fields import at_key
from survsim.scenario.notes import warn_of_unused
from survsim.scenario.scenario import Scenario

if TYPE_CHECKING:
    import pandas as pd

USUAL_PARTIES = 10_000  # for each point
MAX_POINTS = 2_500


def sweep(
    scenario: Source | Subject | Rule | type[Rule],
    vary: Mapping[str, Any],
    of: str | None = None,
    *,
    best: Best = False,
    method: str = "auto",
    parties: int | None = None,
    rng: Rng = None,
    workers: int | None = None,
    cluster: Any = None,
    precision: Precision = None,
    progress: Progress | None = None,
) -> "pd.DataFrame":
    """A row for each combination: the varied keys, then the shares alive, the outcomes, endings and counts.

    `vary` gives each dotted key a list, or text such as "8..80 pints", "8..80 pints by 4", "d4..d12" or "1,2,4 quarts".
    `of` is the measure that its chart shows. A rule file, or a rule's name, is played as `lasts` plays it.
    The other arguments are those of `compare`, with 10,000 parties a point unless told.
    """
    bench = as_bench(method, parties, rng, workers, cluster, precision, progress, USUAL_PARTIES, best)
    study = sweep_on(bench, scenario, vary, of)
    warn_of_unused(study.facts["notes"])
    return tabulate(study)


def sweep_on(
    bench: Bench, scenario: Source | Subject | Rule | type[Rule], vary: Mapping[str, Any], of: str | None = None
) -> Study:
    """`sweep` as plain rows, with no need of pandas."""
    subject = as_subject(scenario, warn=False)
    points = combinations(vary, units_of(subject))
    return study_of(subject, points, measured(replace(bench, brief=True), subject, points, of))


def as_subject(source: Source | Subject | Rule | type[Rule], warn: bool = True) -> Subject:
    if isinstance(source, LoneRule):
        return source
    if is_rules(source) and (rule := as_rule(source)):
        return LoneRule(rule)
    return as_scenario(source, warn)  # type: ignore[arg-type]


def combinations(vary: Mapping[str, Any], units: OwnUnits = ()) -> list[dict[str, Any]]:
    """Every way to pick one value for each key."""
    if not isinstance(vary, Mapping) or not vary:
        raise InputError('give the keys to vary and their values, as in {"water.carried": "8..80 pints"}')
    if len({fold(str(key)) for key in vary}) < len(vary):
        raise InputError("one key is varied twice, in two spellings")
    axes = {}
    for key, typed in vary.items():
        with at_key(str(key)), using(units):
            axes[key] = listed(typed, MAX_POINTS)
            if not axes[key]:
                raise InputError("needs at least one value")
    check_points(math.prod(map(len, axes.values())))
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def check_points(count: int) -> None:
    if count > MAX_POINTS:
        raise InputError(f"that is past the limit of {MAX_POINTS:,} points. Vary fewer keys, or take larger steps.")


def study_of(subject: Subject, points: Sequence[Point], found: Measured) -> Study:
    keys = list(points[0])
    rows = ({f"{name} (count)" if name in keys else name: value for name, value in row.items()} for row in found.rows)
    facts = {"kind": "sweep", "keys": keys, "name": found.name, **found.how, "notes": found.notes}
    facts |= {"of": found.of._asdict(), "shares": found.shares, "labels": names.of_keys(keys, scenario_in(subject))}
    return Study([{**point, **row} for point, row in zip(points, rows, strict=True)], facts)


def scenario_in(subject: Subject) -> Scenario | None:
    return subject if isinstance(subject, Scenario) else None


def tabulate(study: Study) -> "pd.DataFrame":
    import pandas as pd

    frame = pd.DataFrame(study.rows)
    frame.attrs = study.facts
    return frame
