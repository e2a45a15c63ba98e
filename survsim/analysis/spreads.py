"""How much each count varies from party to party. That takes a walk of its own, so it is done only when asked."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import accumulate
from typing import Any

from survsim.analysis.curves import Curves
from survsim.analysis.measures import count, mean_square, scores_of
from survsim.engine.exact.forward import solve_tally
from survsim.engine.journey.plan import Plan
from survsim.engine.sampling.blocks import sample_tally
from survsim.engine.tables.cache import Tables
from survsim.errors import TooLargeError

PARTIES = 20_000
ALLOWANCE = 100_000_000  # numbers moved, for all the counts
PERCENTILES = {"p10": 0.1, "median": 0.5, "p90": 0.9}


def spreads(curves: Curves, seed: int | None) -> dict[str, dict[str, Any]]:
    """By count. The mean is the result's own."""
    means, tables = curves.counts(), Tables()
    followed = _solved(curves, list(means), tables) if curves.parties is None else {}
    if len(followed) < len(means):
        journey, parties = replace(curves.journey, followed=tuple(means)), min(curves.parties or PARTIES, PARTIES)
        sampled = Curves(journey, sample_tally(Plan(journey, tables), seed or 0, range(parties)), parties)
        followed = dict.fromkeys(means, sampled) | followed
    return {
        name: {"mean": mean} | _figures(scores_of(count(name), followed[name])) | {"parties": followed[name].parties}
        for name, mean in means.items()
    }


def _solved(curves: Curves, names: list[str], tables: Tables) -> dict[str, Curves]:
    """As many as come cheaply."""
    solved = {}
    for name in names:
        journey = replace(curves.journey, followed=(name,))
        try:
            solution = solve_tally(journey, tables, ALLOWANCE // len(names), spread=True)
        except TooLargeError:
            break
        solved[name] = Curves(journey, solution.tally, None)
    return solved


def _figures(shares: Mapping[float, float]) -> dict[str, Any]:
    mean = math.fsum(value * share for value, share in shares.items())
    reached = list(zip(shares, accumulate(shares.values()), strict=True))
    return {"sd": round(math.sqrt(max(mean_square(shares) - mean**2, 0)), 6)} | {
        name: next(value for value, so_far in reached if so_far >= share - 1e-12) for name, share in PERCENTILES.items()
    }
