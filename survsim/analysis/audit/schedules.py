"""Ways of rationing that need less to be carried than the scenario's own, and lose no more lives."""

import math
from fractions import Fraction
from statistics import fmean

from survsim.analysis.audit.changes import daily_need, one_in, rationed
from survsim.analysis.audit.findings import AuditLog
from survsim.analysis.audit.trials import Trials
from survsim.analysis.differences import ROUNDING
from survsim.analysis.story.phrases import alike
from survsim.engine.journey.rations import GRAIN
from survsim.notation.time import DAY
from survsim.scenario.journey import Journey

LOAD = Fraction(3, 4)  # of what the scenario carries
MATTERS = 0.01  # of the party
WORTH_TELLING = 0.1  # alive, below which to be as safe says nothing


def candidates(store: str) -> dict[str, str | list[str]]:
    """Each schedule as it is said, and as it is typed."""
    return {
        f"no {store} at all": "none",
        **{f"{share} rations of {store}": share for share in ("quarter", "half")},
        **{f"one full day of {store} in every {days}": one_in(days) for days in (2, 3, 4)},
        f"two days without {store} and then a full one": one_in(3)[::-1],
    }


def audit_schedules(trials: Trials, store: str, log: AuditLog) -> None:
    """Only where this store's shortage costs lives: where it does not, almost any cut is as safe for a while."""
    scenario, key, grain = trials.scenario, f"{store}.carried", GRAIN[store]
    carried = scenario.journey.stores[store].carried
    load = math.ceil(_planned(scenario.journey, store) / grain) * grain if carried is None else carried
    own, less = alike(store, [load, math.floor(load * LOAD / grain) * grain])
    as_written = {key: own} if carried is None else {}
    found = trials.run([as_written, rationed(scenario, store, "full") | {key: "endless"}]) if load else []
    if len(found) < 2 or found[1].alive < found[0].alive + MATTERS:
        return
    plans = {said: rationed(scenario, store, typed) | {key: less} for said, typed in candidates(store).items()}
    best = max(trials.run(list(plans.values())), key=lambda one: round(one.alive, 3), default=None)
    if best is None or best.alive < max(WORTH_TELLING, found[0].alive - ROUNDING):
        return
    verdict = trials.confirm(as_written, best.changes)
    if verdict.least >= -ROUNDING:
        said = next(said for said, changes in plans.items() if changes == best.changes)
        before, after = verdict.shares
        text = (
            f"Carrying only {less}, and keeping to {said}, leaves {after} alive. "
            f"The scenario's own plan, with {own}, leaves {before}."
        )
        log.found("cheaper", text, verdict.method, verdict.gap, verdict.evidence[::-1])


def _planned(journey: Journey, store: str) -> Fraction:
    """What the journey's own rations take, on its hardest kind of day."""
    need = daily_need(journey, store)
    days = (fmean(one.of(need) for one in leg.rations[store].rations) * leg.seconds / DAY for leg in journey.legs)
    return Fraction(journey.size * sum(days))
