"""Every state that a party can be in at each dawn, where each choice leads, and what each is worth."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from survsim.engine.core.arrays import Array, uniform
from survsim.engine.exact.branches import Branches
from survsim.engine.exact.forward import changes_a_store_in_order
from survsim.engine.journey.day import Walk
from survsim.engine.journey.plan import Plan
from survsim.engine.record.decisions import ORIGIN, Decisions
from survsim.engine.record.tally import Tally
from survsim.engine.tables.cache import Tables
from survsim.scenario.journey import Journey

DUST = 1e-200  # the chance given to what is never chosen, since the engine skips what has none


class Night(NamedTuple):
    """The ways into one dawn's states, each from an origin: a state and a choice at the dawn before."""

    origins: Array
    states: Array
    chances: Array


class Graph:
    """States are numbered dawn by dawn. Origin 0 is the start, and then each state has one for each choice."""

    def __init__(self, nights: Sequence[Night], features: Sequence[Array], earned: Array, choices: int) -> None:
        """`features` has a row for each and a column for each state, dawn by dawn. `earned` is by origin."""
        self.features, self.earned, self.choices = np.hstack(features), earned, choices
        self.firsts = np.cumsum([0, *(one.shape[1] for one in features)]).tolist()
        self.size, self.edges = self.firsts[-1], sum(len(night.origins) for night in nights)
        self._dawns = list(pairwise(self.firsts))
        starts = [0, *(1 + first * choices for first in self.firsts[:-2])]
        self._nights = [
            (start, night._replace(origins=night.origins.astype(np.intp) - start))
            for start, night in zip(starts, nights, strict=True)
        ]

    @property
    def days(self) -> Array:
        """Of each state, from 1."""
        return np.arange(1, len(self.firsts)).repeat(np.diff(self.firsts))

    def worth(self, policy: Array | None = None, allowed: Array | slice = slice(None)) -> tuple[float, Array]:
        """The whole journey's, and each choice's in each state, if the `policy` or else the best follows it."""
        totals = self.earned.copy()
        by_state = totals[1:].reshape(-1, self.choices)
        for (first, last), (start, night) in zip(self._dawns[::-1], self._nights[::-1], strict=True):
            own = by_state[first:last]
            values = own[:, allowed].max(axis=1) if policy is None else own[np.arange(len(own)), policy[first:last]]
            added = np.bincount(night.origins, night.chances * values.take(night.states))
            totals[start : start + len(added)] += added
        return float(totals[0]), by_state

    def flows(self, policy: Array | None) -> Array:
        """By origin, the chance of passing through it. With no policy, each choice is as likely."""
        flows = np.zeros(len(self.earned))
        flows[0], by_state = 1, flows[1:].reshape(-1, self.choices)
        for (first, last), (start, night) in zip(self._dawns, self._nights, strict=True):
            reached = np.bincount(night.states, night.chances * flows[start:].take(night.origins), last - first)
            if policy is None:
                by_state[first:last] = reached[:, None] / self.choices
            else:
                by_state[np.arange(first, last), policy[first:last]] = reached
        return flows

    def reached(self, policy: Array | None) -> Array:
        """The chance of each state."""
        chances: Array = self.flows(policy)[1:].reshape(-1, self.choices).sum(axis=1)
        return chances


class _Conditional(Branches):
    """Its weights are given each branch's origin. Only the tally needs the chances of those."""

    flows: Array | None = None

    def shares(self) -> Array:
        return self.weights if self.flows is None else self.weights * self.flows.take(self.state[ORIGIN][0])


class _Trying(Decisions):
    """Each dawn it gathers the branches that have met, and tries every choice in each."""

    def __init__(self, plan: Plan, shape: Sequence[int], crowd: _Conditional) -> None:
        super().__init__(plan)
        self._shape, self._branches = shape, crowd
        self.nights: list[Night] = []
        self.features: list[Array] = []

    def chances(self) -> Array:
        return self._branches.weights

    def choose(self, features: Callable[[], Array]) -> list[Array]:
        crowd, choices = self._branches, math.prod(self._shape)
        crowd.put_in_order()
        origins, chances, crowd.state[ORIGIN] = self.settle(), crowd.weights, uniform(0)
        self.nights.append(Night(origins, crowd.gather(), chances))
        self.features.append(features())
        crowd.spend(0, 4 * sum(len(night.origins) for night in self.nights) + len(self.earned))
        states = np.arange(crowd.width)
        crowd.keep(states.repeat(choices), np.ones(len(states) * choices))
        crowd.state[ORIGIN] = self.new_origins(crowd.width)[None]
        return [picks[None] for picks in np.unravel_index(np.arange(crowd.width) % choices, self._shape)]


class Choosing:
    """The exact walk of a journey whose party picks one of `shape[n]` values for each of its choices."""

    def __init__(self, journey: Journey, shape: Sequence[int], allowance: int) -> None:
        """Raises TooLargeError once the work passes the allowance."""
        self._journey, self._shape, self._allowance = journey, shape, allowance
        self._alike = (plan := Plan(journey, Tables())).alike
        walked = self._walk(plan)
        if max(self._alike) > 1 and changes_a_store_in_order(plan):
            self._alike = [1] * plan.size
            walked = self._walk(Plan(journey, Tables()))
        self.graph = Graph(walked.nights, walked.features, walked.earned, math.prod(shape))

    def tally(self, policy: Array) -> Tally:
        """The same walk again, now that the chance of each origin is known. New tables number everything as before."""
        walked = self._walk(Plan(self._journey, Tables()), self.graph.flows(policy) + DUST)
        return Counter({key: amount for key, amount in walked.tally().items() if abs(amount) > math.sqrt(DUST)})

    def _walk(self, plan: Plan, flows: Array | None = None) -> _Trying:
        crowd = _Conditional(self._alike, self._allowance)
        crowd.state[ORIGIN], crowd.flows = uniform(0), flows
        Walk(plan, crowd, recorder := _Trying(plan, self._shape, crowd)).run()
        return recorder
