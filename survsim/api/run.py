"""Running one scenario, and reading the arguments that every call shares."""

import os
import secrets
from collections.abc import Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from survsim.analysis.evaluate import METHODS, PARTIES, Bench, Evaluation
from survsim.api.result import Result
from survsim.engine.sampling.blocks import BLOCK, Progress as Progress
from survsim.errors import InputError
from survsim.notation.names import find, match
from survsim.notation.quantities import parse_chance
from survsim.rule.base import Rule
from survsim.rule.fields import at_key
from survsim.rule.files import read_toml
from survsim.scenario.notes import warn_of_unused
from survsim.scenario.scenario import Scenario, load

Source = Scenario | str | os.PathLike[str]
Rng = int | np.random.Generator | np.random.SeedSequence | None
Precision = str | float | None
Best = bool | str | Sequence[str] | Mapping[str, Any]  # whether to judge under best play, or what is chosen in it

MAX_PARTIES = 1_000_000_000
MAX_WORKERS = 256
FINEST, COARSEST = 0.0001, 0.1  # precision


def simulate(
    scenario: Source,
    parties: int | None = None,
    rng: Rng = None,
    workers: int | None = None,
    *,
    cluster: Any = None,
    precision: Precision = None,
    progress: Progress | None = None,
) -> Result:
    """Play the scenario for many parties: 100,000 unless `parties` or `precision` says otherwise.

    A long run uses every core. One seed gives one result, for any `workers` and on any Dask `cluster` (an address or a
    Client). With no seed, the result records a fresh one. `precision`, such as "0.1%", adds parties until every
    interval is within that much either way. `progress(n)` is told how many more parties are done.
    """
    bench = as_bench("simulate", parties, rng, workers, cluster, precision, progress)
    return results_of(bench.evaluate([as_scenario(scenario)]))[0]


def solve(scenario: Source) -> Result:
    """The exact odds. Raises TooLargeError, within seconds, where there are too many ways for things to go."""
    return results_of(Bench(seed=0, method="exact").evaluate([as_scenario(scenario)]))[0]


def results_of(evaluation: Evaluation) -> list[Result]:
    return [
        Result(scenario, tally, evaluation.parties, evaluation.seed, pruned, evaluation.best == "exact")
        for scenario, tally, pruned in zip(evaluation.scenarios, evaluation.tallies, evaluation.pruned, strict=True)
    ]


def as_bench(
    method: str = "auto",
    parties: int | None = None,
    rng: Rng = None,
    workers: int | None = None,
    cluster: Any = None,
    precision: Precision = None,
    progress: Progress | None = None,
    usual_parties: int = PARTIES,
    best: Best = False,
) -> Bench:
    """The arguments that the balancing calls share, checked."""
    is_whole = isinstance(workers, Integral) and not isinstance(workers, bool)
    if workers is not None and not (is_whole and 1 <= workers <= MAX_WORKERS):
        raise InputError(f"workers must be a whole number from 1 to {MAX_WORKERS}, not {workers!r}")
    if cluster is not None and workers not in (None, 1):
        raise InputError("give workers or a cluster, not both: a cluster uses all the workers that it has")
    if parties is None:
        parties = usual_parties if precision is None else BLOCK
    bench = Bench(
        seed=as_seed(rng),
        parties=as_parties(parties),
        method="simulate" if method in ("simulated", "search", "searched") else match(method, METHODS, "method"),
        workers=workers and int(workers),
        cluster=cluster,
        precision=None if precision is None else as_precision(precision),
        progress=progress,
    )
    if best is False:
        return bench
    from survsim.analysis.best.bench import BestBench

    return BestBench.like(bench, None if best is True else best)


def as_scenario(source: Source, warn: bool = True) -> Scenario:
    if not isinstance(source, (Scenario, str, os.PathLike)):
        raise InputError(f"expected a scenario or the path of a scenario file, not {source!r}")
    scenario = source if isinstance(source, Scenario) else load(source)
    if warn:
        warn_of_unused(scenario.notes)
    return scenario


def is_rules(source: object) -> bool:
    """Whether it is a rule, a rule file or a ruleset's name, and so no scenario."""
    if not isinstance(source, (str, os.PathLike)):
        return isinstance(source, Rule) or (isinstance(source, type) and issubclass(source, Rule))
    path = Path(source)
    if path.is_file():
        return not any(find(key, ("rules", "party", "duration", "distance", "legs")) for key in read_toml(path))
    return not path.suffix and len(path.parts) == 1


def as_parties(parties: float) -> int:
    whole = isinstance(parties, (Integral, float)) and not isinstance(parties, bool)
    if not whole or not 1 <= parties <= MAX_PARTIES or parties != int(parties):
        raise InputError(f"parties must be a whole number from 1 to {MAX_PARTIES:,}, not {parties!r}")
    return int(parties)


def as_precision(precision: str | float) -> float:
    with at_key("precision"):
        margin = float(parse_chance(precision.removeprefix("±") if isinstance(precision, str) else precision))
        if not FINEST <= margin <= COARSEST:
            raise InputError(f'must be from {FINEST:.2%} to {COARSEST:.0%}, as in "0.1%" or 0.001, not {precision!r}')
    return margin


def as_seed(rng: Rng) -> int:
    if rng is None:
        return secrets.randbits(32)
    if isinstance(rng, (np.random.Generator, np.random.SeedSequence)):
        return int(np.random.default_rng(rng).integers(2**53))
    if not isinstance(rng, Integral) or rng < 0:
        raise InputError(f"a seed must be a whole number, 0 or more, not {rng!r}")
    return int(rng)
