"""Walks one block of parties roll by roll, for a story or an audit."""

from survsim.engine.journey.day import Walk
from survsim.engine.journey.plan import Plan
from survsim.engine.record.tally import Recorder
from survsim.engine.sampling.sample import Sample
from survsim.notation.time import DAY


def walk_logged(plan: Plan, recorder: Recorder, seed: int, parties: int) -> Sample:
    sample = Sample(plan.size, range(parties), seed)
    sample.spread()
    plan.budget.begin()
    Walk(plan, sample, recorder).run()
    return sample


def affordable(plan: Plan, most: int, least: int) -> int:
    """How many parties to walk: fewer as the party and the journey grow."""
    days = plan.journey.usual_seconds // DAY + 1
    return max(least, min(most, 200_000 // (plan.size * days)))
