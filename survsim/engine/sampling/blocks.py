"""Monte Carlo: walks parties in blocks of a fixed size, so one seed gives one result however they are shared out."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from survsim.engine.core.arrays import Array
from survsim.engine.core.state import NEVER
from survsim.engine.journey.day import Walk
from survsim.engine.journey.plan import Plan
from survsim.engine.record.followed import Follower
from survsim.engine.record.tally import Brief, Recorder, Tally
from survsim.engine.sampling.sample import WIDEST, Sample
from survsim.rule.written.ruleset import WrittenRule
from survsim.scenario.journey import Journey

BLOCK = 65_536  # parties: the tables of rules in Python are quickest at this many
MOST_CHARACTERS = 1_600_000  # in a block
LONG_WALK = 500  # characters times days

Progress = Callable[[int], None]  # told how many more parties are done


def block_width(journey: Journey, members: int = 0) -> int:
    """A power of two. Rule files take many small steps, which cost less when more parties share each."""
    width = WIDEST if all(isinstance(part, WrittenRule) for part, _ in journey.parts) else BLOCK
    while width * max(members, journey.size) > MOST_CHARACTERS:
        width //= 2
    return width


def blocks(parties: range, width: int) -> list[range]:
    return [parties[first : first + width] for first in range(0, len(parties), width)]


def walk_block(plan: Plan, recorder: Recorder, seed: int, block: range, done: Progress | None = None) -> Sample:
    """Walk one block into the recorder, and return its parties as they end."""
    # Freeing one large array makes the C allocator keep its memory between draws, which saves a third of the time.
    np.empty(30_000_000, np.uint8)
    sample = Sample(plan.size, block, seed)
    plan.budget.begin()
    told = 0

    def reached(time: int) -> None:
        """A long journey's block counts as done bit by bit."""
        nonlocal told
        if done and (share := len(block) * time // plan.journey.end) > told:
            done(share - told)
            told = share

    Walk(plan, sample, recorder).run(reached if plan.size * len(plan.points) > LONG_WALK else None)
    reached(plan.journey.end)
    return sample


def sample_tally(plan: Plan, seed: int, parties: range, done: Progress | None = None, brief: bool = False) -> Tally:
    recorder = Brief(plan) if brief else _recorder(plan)
    for block in blocks(parties, block_width(plan.journey)):
        walk_block(plan, recorder, seed, block, done)
    return recorder.tally()


def _recorder(plan: Plan) -> Recorder:
    return Follower(plan) if plan.journey.followed else Recorder(plan)


def paired_tallies(
    base: Plan, plans: Sequence[Plan], members: int, seed: int, parties: range, done: Progress | None = None
) -> list[Tally]:
    """A tally for each plan. All but the `base` gain "gap squared" and "score gap", which set them against it.

    `members` is the size of the largest party that is ever set against it.
    """
    recorders = {plan: _recorder(plan) for plan in (base, *plans)}
    widths = {plan: block_width(plan.journey, members) for plan in recorders}
    gaps: dict[Plan, Tally] = {plan: Counter() for plan in recorders}
    for some in blocks(parties, max(widths.values())):
        for plan, recorder in recorders.items():
            told = done if plan in plans else None
            fates = [
                _fates(walk_block(plan, recorder, seed, one, told), recorder) for one in blocks(some, widths[plan])
            ]
            died, scores = map(np.hstack, zip(*fates, strict=True))
            if plan is base:
                base_died, base_scores = died, scores
                continue
            gaps[plan].update({("gap squared", time): n for time, n in gap_squared(base_died, died).items()})
            pairs, counts = map(np.ndarray.tolist, np.unique(base_scores + 1j * scores, return_counts=True))
            gaps[plan].update({("score gap", one.real, one.imag, 0): n for one, n in zip(pairs, counts, strict=True)})
    return [Counter({**recorders[plan].tally(), **gaps[plan]}) for plan in plans]


def _fates(sample: Sample, recorder: Recorder) -> tuple[Array, Array]:
    """Each character's time of death, and each party's score if one is followed."""
    died = sample.died()
    scores = list(recorder.scores.values()) if isinstance(recorder, Follower) else []
    return died, np.broadcast_to(scores[0][0], died.shape[1]) if scores else np.zeros(0)


def gap_squared(base: Array, other: Array) -> dict[int, int]:
    """By time, the change in the sum over parties of the squared gap between their shares dead under two plans.

    The arguments are times of death, shaped (members, parties). Shares are counted in parts of the product of the two
    party sizes, so that they are whole numbers.
    """
    matters = base != other if base.shape == other.shape else True
    marks = []
    for side, died in enumerate((base, other)):
        flat = np.flatnonzero((died != NEVER) & matters)
        marks.append((flat % died.shape[1]).astype(np.int64) << 32 | died.take(flat).astype(np.int64) << 1 | side)
    deaths = np.sort(np.concatenate(marks))  # by party, then by time
    if not deaths.size:
        return {}
    steps = np.where(deaths & 1, -len(base), len(other)).astype(np.int64)  # on 32-bit platforms too
    firsts = np.flatnonzero(np.diff(deaths >> 32, prepend=-1))
    before = steps.cumsum() - steps
    before -= before[firsts].repeat(np.diff(firsts, append=len(deaths)))
    timed = np.sort((deaths >> 1 & 0x7FFF_FFFF) << 32 | steps * (2 * before + steps) & 0xFFFF_FFFF)
    firsts = np.flatnonzero(np.diff(timed >> 32, prepend=-1))
    changes = np.add.reduceat(timed.astype(np.int32), firsts, dtype=np.int64)
    return dict(zip((timed[firsts] >> 32).tolist(), changes.tolist(), strict=True))
