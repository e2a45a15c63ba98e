"""The best play: the true optimum where the states fit, and otherwise the best tactics that a search finds."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from survsim.analysis.best.boxes import cuts_between
from survsim.analysis.best.choices import Choices, Options, usual_options
from survsim.analysis.best.plans import Planner, Steps, fixed, picks, pruned
from survsim.analysis.best.sampled import estimated, exploring
from survsim.analysis.best.writing import as_tactics
from survsim.analysis.evaluate import Bench, Meter
from survsim.engine.core.arrays import Array
from survsim.engine.exact.backward import Choosing, Graph
from survsim.engine.journey.plan import Plan
from survsim.engine.sampling.exploring import Visits, explore
from survsim.notation.time import DAY
from survsim.scenario.scenario import Scenario

MOST_FITS, FITTING = 600, 30_000_000  # boxes, and boxes times states
ROUNDS, SEARCHING = 10, 50_000_000  # at most, and the days of all characters that a search may play
MOST_PARTIES, LEAST_PARTIES, RUN = 16_384, 512, 2_000_000  # in one run, and the days of all its characters
CLOSE = 0.005  # of the measure: a search ends when its tactics really score so near to what its graph promises
NOISE, PATIENCE = 0.002, 3  # a gain that counts as none, and the rounds of that after which a search ends
MOST_USUAL_WAYS = 24
SCREENING = 2_000  # parties


class Optimum:
    """Raises TooLargeError once the work passes the allowance."""

    def __init__(self, choices: Choices, allowance: int) -> None:
        self.choices, self.walk = choices, Choosing(choices.journey, choices.shape, allowance)
        self.graph = self.walk.graph
        self.graph.earned *= choices.scale
        self.value, self.worth = self.graph.worth()
        self.policy: Array = self.worth.argmax(axis=1)

    @cached_property
    def planner(self) -> Planner:
        cuts = [cuts_between(row) for row in self.graph.features]
        return Planner(self.graph, self.choices.shape, cuts, _fits(self.graph, MOST_FITS))

    @cached_property
    def steps(self) -> Steps:
        return self.planner.plans()[0]


class Searched:
    """Each round plays the tactics that look best, with some choices made at random, and plans afresh on all it saw.

    Tactics are judged only by what they score on paired parties. `effort` is a share of the full search.
    """

    def __init__(self, choices: Choices, bench: Bench, effort: float = 1) -> None:
        self.choices, self._effort, journey = choices, effort, choices.journey
        self._days = min(math.ceil(journey.end / DAY), math.ceil(1.5 * journey.usual_seconds / DAY))
        self._each = journey.size * self._days * max(1, len(journey.parts) // 2)
        self._parties = max(LEAST_PARTIES, min(MOST_PARTIES, int(RUN * effort) // self._each))
        seed = int(np.random.SeedSequence([bench.seed, 1]).generate_state(1)[0])  # so that the bench's own are fresh
        self._bench = replace(bench, seed=seed, parties=self._parties, method="simulate", precision=None, brief=True)
        self._bench = replace(self._bench, workers=1, cluster=None, progress=None)
        self._rounds = max(
            2, min(round(ROUNDS * effort**0.5), int(SEARCHING * effort) // (6 * self._parties * self._each))
        )
        self._progress, self._scores = bench.progress, dict[Steps, float]()
        if isinstance(self._progress, Meter):
            self._progress.expect(self._rounds * 3 * self._parties)
        self.fixed = max((fixed(way, choices.shape) for way in range(choices.ways)), key=self._score)
        self.graph = self._search()
        best = max(self._scores, key=self._scores.__getitem__)
        slack = min(2 * NOISE * max(1, abs(self._score(best))), (self._score(best) - self._score(self.fixed)) / 8)
        self.steps = pruned(best, self._score, slack, bounds_too=False)
        self.policy = picks(self.steps, self.graph.features, choices.shape)

    def _search(self) -> Graph:
        choices, plan, runs = self.choices, Plan(self.choices.journey, self._bench.tables), list[list[Visits]]()
        tried: list[Steps | None] = [None, None, self.fixed]
        scores = []
        for done in range(1, self._rounds + 1):
            for steps in tried:
                seed = self._bench.seed + len(runs) + 1
                policy = exploring(steps, choices.shape, self._days, seed)
                runs.append(explore(plan, choices.shape, policy, seed, range(self._parties)))
            cuts = [cuts_between(row[::7]) for row in np.hstack([one.features for run in runs[-6:] for one in run])]
            graph = estimated(runs, cuts, choices.ways, choices.scale)
            planner = Planner(graph, choices.shape, cuts, _fits(graph, int(MOST_FITS * self._effort**0.5) // 2))
            best = max(self._scores, key=self._scores.__getitem__)
            plans = planner.plans([best] * (len(best) > 1))[:3]
            best = max([best, *plans], key=self._score)
            tried = [plans[0], plans[len(plans) > 2], best]
            scores.append(self._score(best) / max(1, abs(self._score(self.fixed))))
            is_done = done > 1 and planner.best - self._score(best) < CLOSE * max(1, abs(planner.best))
            is_done |= done > PATIENCE and scores[-1] - scores[-1 - PATIENCE] < NOISE
            if self._progress:
                self._progress((self._rounds - done + 1 if is_done else 1) * 3 * self._parties)
            if is_done:
                break
        return graph

    def _score(self, steps: Steps) -> float:
        if steps not in self._scores:
            value = self._bench.evaluate([scenario_with(steps, self.choices)]).estimates[0].value
            self._scores[steps] = value if self.choices.scale > 0 else -value
        return self._scores[steps]


def scenario_with(steps: Steps, choices: Choices) -> Scenario:
    return choices.with_tactics(as_tactics(steps, choices))


def options_that_matter(scenario: Scenario, bench: Bench) -> Options:
    """Of the usual choices, those that change anything when kept up throughout. Of too many, those that change most."""
    quick = replace(bench, parties=SCREENING, method="simulate", precision=None, progress=None, workers=1, cluster=None)
    found = []
    for options in usual_options(scenario, bench.of):
        choices = Choices(scenario, options, bench.of)
        evaluation = quick.evaluate([scenario_with(fixed(way, choices.shape), choices) for way in range(choices.ways)])
        values = [one.value for one in evaluation.estimates]
        is_ration = next(iter(options)).endswith("ration") and any(
            store["ran_dry"] for curves in evaluation.curves for store in curves.milestones()["stores"].values()
        )
        lives = {tuple(curves.rungs(curves.times)["fine"].round(9)) for curves in evaluation.curves}
        if len(lives) > 1 or max(values) > min(values):
            found.append((not is_ration, min(values) - max(values), options))
    kept: Options = {}
    for *_, options in sorted(found, key=lambda one: one[:2]):
        kept |= options if math.prod(map(len, (kept | options).values())) <= MOST_USUAL_WAYS else {}
    return kept


def _fits(graph: Graph, most: int) -> int:
    return max(30, min(most, FITTING * most // MOST_FITS // (graph.size * max(1, graph.choices // 4))))
