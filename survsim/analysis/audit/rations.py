"""Short rations on which nobody can die, shown by a search of every state."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from survsim.analysis.audit.changes import WEATHER, assured, daily_need, one_in, rationed, set_aside, short_amounts
from survsim.analysis.audit.findings import DISARMED, AuditLog
from survsim.analysis.audit.proofs import ProofSearch, Prover, deaths_shown
from survsim.analysis.audit.trials import Trials
from survsim.analysis.best.choices import nested, usual_options
from survsim.analysis.best.writing import said
from survsim.analysis.measures import ALIVE
from survsim.analysis.story.phrases import amount
from survsim.engine.exact.reach import Reach
from survsim.notation.names import listed
from survsim.rule.stages import Rung
from survsim.rule.written.nodes import Var
from survsim.rule.written.script import names_used

LONGEST_CYCLE = 14  # days


class RationAudit:
    """What shortage of one store can do. Deaths that full rations allow are not laid to it."""

    def __init__(self, trials: Trials, store: str, log: AuditLog) -> None:
        self.trials, self.scenario, self.store, self.log = trials, trials.scenario, store, log
        self.need = daily_need(self.scenario.journey, store)
        self.least_safe: Fraction | None = None  # a steady ration
        self._prover, self._unsettled = Prover(trials), list[str]()
        self._usual = self._prover.search(assured(self.scenario, store, "full")).found
        self._causes: set[str] = set()  # of the deaths that only shortage brings

    def audit(self) -> bool:
        """Whether the store matters to the rules at all."""
        usual, store = self._usual, self.store
        without = self._search("none")
        is_read = Var("issue", store) in names_used(tuple(self.scenario.journey.scripts))
        if without.found.closed and without.found.moves.keys() <= usual.moves.keys() and not is_read:
            return False
        self._causes = without.found.causes - usual.causes
        if usual.causes and not self._causes and self._costs_lives():
            why = "its deaths cannot be told from those that come on full rations too"
            self.log.not_tried.append(f"Whether some short ration of {store} never kills: {why}.")
            return True
        if self._is_safe(without, f"no {store}"):
            self.least_safe = Fraction(0)
            self._report("never kills", f"even with no {store} at all", without, "none")
        else:
            self._steady()
            self._cycles()
            self._choices()
        self.log.tried.append(
            f"Everything that can follow from steady rations of {store} up to {amount(store, self.need)}, and from "
            f"one full day in every 2 to {LONGEST_CYCLE}, with this journey's kinds of day in any order."
        )
        if self._unsettled:
            self.log.not_tried.append(f"Too much can happen to settle whether these kill: {listed(self._unsettled)}.")
        return True

    def _costs_lives(self) -> bool:
        """It may only make another death more likely."""
        fed, starved = self.trials.run([assured(self.scenario, self.store, ration) for ration in ("full", "none")])
        return starved.alive < fed.alive or fed.alive == 0

    def _steady(self) -> None:
        for ration in short_amounts(self.scenario.journey, self.store):
            typed = amount(self.store, ration)
            search, plan = self._search(typed), f"{typed} of {self.store} a day"
            if self._is_safe(search, plan) and (search.found.closed or ration <= self.need / 2):
                self.least_safe = ration
                self._report(
                    "never kills", f"on {plan}, though the need is {amount(self.store, self.need)}", search, typed
                )
                return

    def _cycles(self) -> None:
        safe: dict[int, ProofSearch] = {}
        for days in range(2, LONGEST_CYCLE + 1):
            search = self._search(one_in(days))
            if not self._is_safe(search, f"one full day of {self.store} in {days}"):
                break
            safe[days] = search
        if safe:
            days = max(safe)
            plan = f"on one full day of {self.store} in every {days}, with none between"
            self._report("fooled clock", plan, safe[days], one_in(days))

    def _choices(self) -> None:
        """Something that the party can do each day, such as rest, which makes up for having none."""
        bare = assured(self.scenario, self.store, "none")
        for choice in self._standing_choices():
            changes = bare | {"tactics": [nested(choice)]}
            if not self.trials.accepts(changes):
                continue
            plan = f"with no {self.store} at all, so long as the party chooses {said(choice)} every day"
            search = self._prover.search(changes, self._kills)
            if self._is_safe(search, f"no {self.store} with {said(choice)}"):
                self._report("safe choice", plan, search)

    def _standing_choices(self) -> Iterator[dict[str, Any]]:
        journey = self.scenario.journey
        read = {var.name for var in names_used(tuple(journey.scripts)) if var.home == "day"}
        read |= {name for part, _ in journey.parts for name in part.wiring().reads or ()}
        if read & {"rest", "activity"}:
            yield {"rest": True}
        for options in usual_options(self.scenario, ALIVE) if journey.scripts else ():
            ((key, values),) = options.items()
            if key in read:
                yield from ({key: value} for value in values if any(dict(day)[key] != value for day in journey.days))

    def _report(self, kind: str, plan: str, search: ProofSearch, ration: Any = None) -> None:
        """A run must bear the search out. A `ration` is also tried on the journey as it is written."""
        causes = self._causes if self._usual.causes else set()
        claim = search.claim(causes or ["the shortage"] * bool(self._usual.causes))
        trial = self.trials.show(search.changes)
        if trial.curves.causes().keys() - self._usual.causes:
            self.log.not_tried.append(f"The search found no death {plan}, but this journey has some.{search.caveat}")
            return
        worst = self._worst(search.found)
        text = f"{claim} {plan}."
        text += f" The worst that it brings is {listed(worst)}." if worst else ""
        text += set_aside(search.changes, f"for this party {WEATHER}") + search.caveat
        shown = [deaths_shown(trial, causes)]
        if ration is not None and (as_written := rationed(self.scenario, self.store, ration)) != search.changes:
            real = self.trials.show(as_written)
            text += f" On the journey as it is written, that ration leaves {real.share} alive."
            shown.append(real.evidence())
        self.log.found(kind, text, search.method, DISARMED, shown, [search.changes])

    def _worst(self, found: Reach) -> list[str]:
        """For each machine, the last stage met on its lowest rung."""
        ailments = [(rule, to) for rule, _, to in found.moves if to.rung and (rule, to) not in self._usual.stages]
        ordered = sorted(dict.fromkeys(ailments), key=lambda ailment: ailment[1].rung)
        return list({rule: f'"{stage.name}"' for rule, stage in ordered if stage.rung < Rung.DEAD}.values())

    def _kills(self, found: Reach) -> bool:
        return not found.causes <= self._usual.causes

    def _is_safe(self, search: ProofSearch, what: str) -> bool:
        if self._kills(search.found):
            return False
        self._unsettled += [what] * (not search.is_settled)
        return search.is_settled

    def _search(self, ration: Any) -> ProofSearch:
        return self._prover.search(assured(self.scenario, self.store, ration), self._kills)
