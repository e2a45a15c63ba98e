"""Rule files that hand out as much of a store as the party needs."""

import math

import numpy as np

from survsim.analysis.audit.changes import assured, set_aside
from survsim.analysis.audit.findings import DISARMED, POINTLESS, AuditLog
from survsim.analysis.audit.trials import AuditRun, Trials
from survsim.analysis.story.phrases import amount
from survsim.rule.written.bounds import span
from survsim.rule.written.script import Action, found_in, names_used, targets
from survsim.scenario.journey import RATIONED

NEGLIGIBLE, DEADLY = 0.01, 0.1  # of the party
HELD = 0.9  # of what was carried


def audit_gifts(trials: Trials, store: str, log: AuditLog) -> None:
    scenario = trials.scenario
    if store not in {var.name for var in targets(tuple(scenario.journey.scripts), "stock")} or not trials.affords(6):
        return
    plenty = assured(scenario, store, "full")
    nothing = plenty | {f"{store}.carried": amount(store, 0)}
    found = trials.run([plenty, nothing, assured(scenario, store, "none")])
    if len(found) < 3 or not found[2].alive + DEADLY < found[0].alive <= found[1].alive + NEGLIGIBLE:
        return
    verdict = trials.confirm(plenty, nothing)
    if verdict.least >= -NEGLIGIBLE:
        text = (
            f"The rules give the party all the {store} that it needs on this journey. Setting out with none leaves "
            f"{verdict.second.share} alive, and an endless store leaves {verdict.first.share}.{set_aside(nothing)}"
        )
        log.found("free supplies", text, verdict.method, DISARMED, verdict.evidence[::-1])


def audit_refills(trials: Trials, log: AuditLog) -> None:
    """A store of the rules' own, such as torches, that they draw on and top up as fast."""
    journey = trials.scenario.journey
    scripts = tuple(journey.scripts)
    watched = {var.name for var in names_used(scripts) if var.home == "store"} & journey.stores.keys()
    restocked = {name for occasion in journey.occasions for name, _ in occasion.restock}
    for store in sorted(watched - restocked - set(RATIONED)):
        actions = [one for one in found_in(scripts, Action) if one.target.name == store]
        if not any(map(_draws, actions)) or all(map(_draws, actions)) or not _holds_up(trials.base, store):
            continue
        if _holds_up(trial := trials.show({}), store):
            left = trial.curves.milestones()["stores"][store]["left"]
            text = (
                f"The rules keep topping up the {store} that they use. On this journey they run out in 0% of "
                f"parties, and {left:.1f} uses are left on average."
            )
            figures = {f"summary.stores.{store}.ran_dry": 0.0, f"summary.stores.{store}.left": left}
            log.found("free supplies", text, trial.method, POINTLESS, [trial.evidence(figures)])


def _draws(action: Action) -> bool:
    least, most = span(action.amount, lambda var: (0, math.inf))
    return action.verb == "use" or (action.verb == "step" and most > 0) or (action.verb == "stock" and least < 0)


def _holds_up(trial: AuditRun, store: str) -> bool:
    held = [one for one in trial.curves.stores(np.array([0, trial.curves.end])) if one["store"] == store]
    return any(not one["ran_dry"][1] and one["left"][1] >= HELD * one["left"][0] for one in held)
