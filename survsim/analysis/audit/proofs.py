"""Searches every state of a changed scenario for a death, and says how far the answer can be trusted."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from survsim.analysis.audit.findings import Changes, Evidence
from survsim.analysis.audit.trials import AuditRun, Trials
from survsim.analysis.transitions import endless, left_out
from survsim.analysis.wandering import wander
from survsim.engine.exact.reach import Reach, reach
from survsim.engine.journey.plan import Plan
from survsim.notation.names import listed

HORIZON = 120  # days searched, where a search does not close sooner
SAMPLED_DAYS = 40
BUDGET, BUDGET_IN_ALL = 3_000_000, 15_000_000  # numbers moved, in one search and in all for one purpose


class ProofSearch(NamedTuple):
    changes: Changes
    found: Reach
    left_out: list[str]
    sampled: int = 0  # the parties that were played instead, where the states were too many

    @property
    def is_settled(self) -> bool:
        return bool(self.sampled) or self.found.closed or self.found.days >= HORIZON

    @property
    def method(self) -> str:
        if self.sampled:
            return "simulated"
        return "proved" if self.found.closed and not self.left_out else "searched"

    def claim(self, causes: Collection[str] = ()) -> str:
        """That nobody dies, of anything or of these causes."""
        of = f" of {listed(sorted(causes))}" if causes else ""
        if self.sampled:
            return f"nobody was seen to die{of}, in {self.sampled} parties over {SAMPLED_DAYS} days,"
        if self.left_out:
            return f"no way was found to die{of}"
        return f"nobody can ever die{of}" if self.found.closed else f"nobody can die{of} within {HORIZON} days"

    @property
    def caveat(self) -> str:
        return f" The search did not cover {listed(self.left_out)}." if self.left_out else ""


class Prover:
    """Its searches share one budget. Where one cannot be finished, a sample of parties stands in."""

    def __init__(self, trials: Trials) -> None:
        self._trials, self._work, self._has_settled = trials, 0, False

    def search(self, changes: Changes, enough: Callable[[Reach], bool] = lambda found: False) -> ProofSearch:
        journey = self._trials.scenario.set(changes).journey
        tables, found = self._trials.tables, Reach(closed=False)
        if self._work < BUDGET_IN_ALL:
            found = reach(endless(journey, HORIZON), tables, BUDGET, enough=enough)
            self._work += found.work
        search = ProofSearch(changes, found, left_out(journey))
        self._has_settled |= search.is_settled
        if search.is_settled or enough(found) or not self._trials.affords(1):
            return search
        if not self._has_settled:  # then no later search is likely to
            self._work = BUDGET_IN_ALL
        parties = self._trials.bench.parties
        found.moves |= dict.fromkeys(wander(Plan(endless(journey, SAMPLED_DAYS), tables), {}, parties))
        return search._replace(sampled=parties)


def deaths_shown(trial: AuditRun, causes: Collection[str]) -> Evidence:
    """A run, with the share that each of these causes kills in it."""
    return trial.evidence({f"summary.causes.{cause}": trial.curves.causes().get(cause, 0.0) for cause in causes})
