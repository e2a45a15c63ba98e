"""Ration schedules that use less than the scenario's own and lose no more lives."""

from statistics import fmean

from survsim.analysis.audit.findings import AuditLog
from survsim.analysis.audit.rations import daily_need, one_in, rationed, short_amounts
from survsim.analysis.audit.trials import Trial, Trials
from survsim.analysis.differences import ROUNDING
from survsim.analysis.story.phrases import alike, amount
from survsim.notation.time import DAY

SAVING = 0.1  # of what the scenario's own plan uses
MATTERS = 0.01  # of the party
WORTH_TELLING = 0.1  # alive, below which to be as safe says nothing
CYCLES = range(2, 6)


def candidates(trials: Trials, store: str) -> dict[str, str | list[str]]:
    """Each schedule as it is said, and as it is typed."""
    steady = [amount(store, ration) for ration in short_amounts(trials.scenario.journey, store)]
    return {
        f"no {store} at all": "none",
        **{f"{ration} of {store} a day": ration for ration in steady},
        **{f"one full day of {store} in every {days}": one_in(days) for days in CYCLES},
        **{f"{days - 1} days without {store} and then a full one": one_in(days)[::-1] for days in CYCLES[1:]},
    }


def audit_schedules(trials: Trials, store: str, log: AuditLog) -> None:
    """Only where this store's shortage costs lives: where it does not, almost any cut is as safe for a while."""
    scenario = trials.scenario
    base, plenty = trials.run([{}, rationed(scenario, store, "full") | {f"{store}.carried": "endless"}])
    if plenty.alive < base.alive + MATTERS:
        return
    plans = {said: rationed(scenario, store, typed) for said, typed in candidates(trials, store).items()}

    def used(trial: Trial) -> float:
        if store in trial.used:
            return trial.used[store]
        journey = scenario.set(trial.changes).journey
        need = daily_need(journey, store)
        daily = [fmean(one.of(need) for one in leg.rations[store].rations) for leg in journey.legs]
        return journey.size * sum(one * leg.seconds / DAY for one, leg in zip(daily, journey.legs, strict=True))

    def is_cheaper(trial: Trial, than: Trial) -> bool:
        return used(trial) <= (1 - SAVING) * used(than) > 0 and trial.alive >= WORTH_TELLING

    hopefuls = [
        one for one in trials.run(list(plans.values())) if is_cheaper(one, base) and one.alive >= base.alive - ROUNDING
    ]
    if not hopefuls:
        return
    best = max(hopefuls, key=lambda one: (round(one.alive, 3), -used(one)))
    verdict = trials.confirm(base, best)
    if verdict.least >= -ROUNDING and is_cheaper(verdict.second, verdict.first):
        said = next(said for said, changes in plans.items() if changes is best.changes)
        own, cheaper = alike(store, [round(used(one)) for one in (verdict.first, verdict.second)])
        sentence = (
            "{0} uses about {1} in all and leaves {4} alive, where the scenario's own plan uses {2} and leaves {3}"
        )
        log.found("cheaper", sentence.format(said, cheaper, own, *verdict.shares), verdict.method, best.changes, {})
