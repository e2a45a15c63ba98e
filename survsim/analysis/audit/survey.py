"""The order of an audit: first what a search of every state proves, then what trials find."""

from survsim.analysis.audit.findings import AuditLog
from survsim.analysis.audit.gifts import audit_gifts, audit_refills
from survsim.analysis.audit.ladders import Climb, ladders
from survsim.analysis.audit.rations import RationAudit
from survsim.analysis.audit.rolls import RollAudit
from survsim.analysis.audit.schedules import audit_schedules, candidates
from survsim.analysis.audit.scores import Extremes
from survsim.analysis.audit.splitting import audit_splitting
from survsim.analysis.audit.stages import audit_stages
from survsim.analysis.audit.trials import Trials
from survsim.analysis.transitions import met
from survsim.engine.journey.plan import Plan
from survsim.engine.record.diary import Scores
from survsim.engine.sampling.logged import affordable, walk_logged
from survsim.engine.tables.cache import Tables
from survsim.notation.names import listed
from survsim.scenario.journey import RATIONED
from survsim.scenario.scenario import Scenario

WANDERERS = 100  # characters who are walked to meet the rolls and stages


def survey(trials: Trials, scores: Scores, log: AuditLog) -> None:
    """The trials' tables must be new."""
    journey, rolls = trials.scenario.journey, RollAudit(trials, log)
    moves = met(journey, trials.tables, WANDERERS, rolls.watch)
    rolls.look_away()
    rolls.add_files(journey, scores.checks)
    rolls.audit({name: value for group in journey.groups for name, value in group.sheet if value is not None})

    audits = (RationAudit(trials, name, log) for name in reversed(RATIONED) if name in journey.stores)
    least_safe = {one.store: one.least_safe for one in audits if one.audit()}
    if journey.scripts or rolls.met_a_sure_one:
        Extremes(trials, rolls.fields, list(least_safe), log).audit()
    audit_splitting(trials.scenario, trials.tables, log)
    audit_refills(trials, log)
    audit_stages(trials, moves, any(scores.rolls.values()), log)

    searched: list[str] = []
    skipped: list[str] = []

    def affords(what: str, count: int) -> bool:
        (searched if trials.affords(count) else skipped).append(what)
        return trials.affords(count)

    for ladder in ladders(trials.scenario, least_safe, rolls.fields):
        if affords(ladder.what, len(ladder.places)):
            Climb(ladder, trials, log).audit()
    for store in least_safe:
        audit_gifts(trials, store, log)
        if least_safe[store] is None and affords(f"cheaper ways to ration {store}", len(candidates(store))):
            audit_schedules(trials, store, log)
    if searched:
        log.tried.append(f"How survival on this journey changes with {listed(searched)}. {trials.how}")
    if skipped:
        log.not_tried.append(f"Past the limit of work: {listed(skipped)}. Use sweep, or audit a shorter journey.")
    log.not_tried.append("Changes to the rules' own knobs, and two changes at once: use sensitivity and sweep.")


def rolls_made(scenario: Scenario, seed: int) -> Scores:
    plan = Plan(scenario.journey, Tables(), logged=True)
    walk_logged(plan, scores := Scores(plan), seed, affordable(plan, 500, 20))
    return scores


def rolls_per_day(scores: Scores) -> dict[str, float]:
    """By rule, the rolls that a whole party makes on an average day under way."""
    return {rule: count / max(1, scores.days) for rule, count in scores.rolls.items() if count}
