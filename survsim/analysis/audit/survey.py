"""The order of an audit: first what the tables prove, then what a bounded search finds."""

from survsim.analysis.audit.findings import KINDS, AuditLog
from survsim.analysis.audit.ladders import Climb, ladders
from survsim.analysis.audit.rations import Rations
from survsim.analysis.audit.rolls import Rolls
from survsim.analysis.audit.schedules import audit_schedules, candidates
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


def survey(scenario: Scenario, seed: int, scores: Scores) -> AuditLog:
    journey, tables, log = scenario.journey, Tables(), AuditLog()
    rolls = Rolls(log)
    moves = met(journey, tables, WANDERERS, rolls.watch)
    rolls.look_away()
    rolls.add_files(journey, scores.checks)
    rolls.audit({name: value for group in journey.groups for name, value in group.sheet if value is not None})

    stores = [name for name in reversed(RATIONED) if name in journey.stores]
    stores = [name for name in stores if Rations(scenario, name, tables, log).audit()]
    audit_splitting(scenario, tables, log)
    audit_stages(journey, moves, tables, log)

    trials = Trials(scenario, tables, seed)
    searched: list[str] = []
    skipped: list[str] = []

    def affords(what: str, count: int) -> bool:
        (searched if trials.affords(count) else skipped).append(what)
        return trials.affords(count)

    for ladder in ladders(scenario, stores, rolls.fields):
        if affords(ladder.what, len(ladder.places)):
            Climb(ladder, trials, log).audit()
    for store in stores:
        if affords(f"cheaper {store} schedules", len(candidates(trials, store))):
            audit_schedules(trials, store, log)
    if searched:
        log.tried.append(f"Survival on this journey over {listed(searched)}: {trials.how}.")
    if skipped:
        log.not_tried.append(f"Past the limit of work: {listed(skipped)}. Use sweep, or audit a shorter journey.")
    log.not_tried.append("Changes to the rules' own knobs, and two changes at once: use sensitivity and sweep.")
    log.findings.sort(key=lambda finding: KINDS.index(finding.kind))
    return log


def rolls_made(scenario: Scenario, seed: int) -> Scores:
    plan = Plan(scenario.journey, Tables(), logged=True)
    walk_logged(plan, scores := Scores(plan), seed, affordable(plan, 500, 20))
    return scores


def rolls_per_day(scores: Scores) -> dict[str, float]:
    """By rule, the rolls that a whole party makes on an average day under way."""
    return {rule: count / max(1, scores.days) for rule, count in scores.rolls.items() if count}
