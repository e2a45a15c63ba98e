"""Monte Carlo: walks parties in blocks of a fixed size, so one seed gives one result however they are shared out."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from survsim.engine.core.arrays import Array
from survsim.engine.core.state import NEVER
from survsim.engine.journey.day import Walk
from survsim.engine.journey.plan import Plan
from survsim.engine.record.tally import Brief, Recorder, Tally
from survsim.engine.sampling.sample import Sample

BLOCK = 131_072  # parties
LONG_WALK = 500  # characters times days

Progress = Callable[[int], None]  # told how many more parties are done


def blocks(parties: int, start: int = 0, members: int = 1) -> list[tuple[int, int]]:
    """The number and size of each block, from the one that begins with party `start`.

    Large parties go in smaller blocks, which divide the usual one, so that memory does not grow with them.
    """
    width = BLOCK if members <= 6 else BLOCK // 2 if members <= 12 else BLOCK // 4 if members <= 48 else BLOCK // 16
    return [(first // width, min(width, parties - first)) for first in range(start, parties, width)]


def walk_block(
    plan: Plan, recorder: Recorder, seed: int, block: tuple[int, int], done: Progress | None = None
) -> Sample:
    """Walk one block into the recorder, and return its parties as they end."""
    # Freeing one large array makes the C allocator keep its memory between draws, which saves a third of the time.
    np.empty(30_000_000, np.uint8)
    sample = Sample(plan.size, block[1], seed, block[0])
    plan.budget.begin()
    told = 0

    def reached(time: int) -> None:
        """A long journey's block counts as done bit by bit."""
        nonlocal told
        if done and (share := block[1] * time // plan.journey.end) > told:
            done(share - told)
            told = share

    Walk(plan, sample, recorder).run(reached if plan.size * len(plan.points) > LONG_WALK else None)
    reached(plan.journey.end)
    return sample


def sample_tally(
    plan: Plan, seed: int, todo: Iterable[tuple[int, int]], done: Progress | None = None, brief: bool = False
) -> Tally:
    return paired_tallies([plan], seed, todo, done, brief)[0]


def paired_tallies(
    plans: Sequence[Plan], seed: int, todo: Iterable[tuple[int, int]], done: Progress | None = None, brief: bool = False
) -> list[Tally]:
    """A tally for each plan. Those after the first gain the series "gap squared", which sets them against it."""
    recorders = [(Brief if brief else Recorder)(plan) for plan in plans]
    gaps: list[Tally] = [Counter() for _ in plans]
    for block in todo:
        base = None
        for plan, recorder, gap in zip(plans, recorders, gaps, strict=True):
            sample = walk_block(plan, recorder, seed, block, done)
            if len(plans) > 1:
                died = sample.died()
                if base is None:
                    base = died
                else:
                    gap.update({("gap squared", time): change for time, change in gap_squared(base, died).items()})
    tallies = [recorder.tally() for recorder in recorders]
    for tally, gap in zip(tallies, gaps, strict=True):
        tally.update(gap)
    return tallies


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
    steps = np.where(deaths & 1, -len(base), len(other))
    firsts = np.flatnonzero(np.diff(deaths >> 32, prepend=-1))
    before = steps.cumsum() - steps
    before -= before[firsts].repeat(np.diff(firsts, append=len(deaths)))
    times, which = np.unique(deaths >> 1 & 0x7FFF_FFFF, return_inverse=True)
    changes = np.bincount(which, steps * (2 * before + steps)).astype(np.int64)
    return dict(zip(times.tolist(), changes.tolist(), strict=True))
