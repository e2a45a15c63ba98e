"""What a sharp player would find: a choice that is always right, and play that takes the danger away."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from survsim.analysis.audit.changes import playing
from survsim.analysis.audit.findings import DISARMED, AuditLog, Changes, Evidence
from survsim.analysis.audit.trials import AuditRun, Trials
from survsim.analysis.best.choices import Choices, Options, usual_options
from survsim.analysis.best.writing import said
from survsim.analysis.evaluate import Bench
from survsim.analysis.measures import ALIVE, PARTY_OUTCOMES, value_of
from survsim.notation.names import listed
from survsim.rule.written.nodes import Var, names_in
from survsim.rule.written.script import judged, names_used, reported
from survsim.scenario.journey import RATIONED, Journey

MATTERS = 0.02  # of the measure
SEARCH = 25  # trials that it costs as much as
MOST_WAYS = 8  # to choose at one dawn
SAFE, DANGEROUS = 0.99, 0.9  # alive


class Played(NamedTuple):
    """What best play comes to."""

    tactics: Sequence[Mapping[str, Any]]
    words: Sequence[str]
    always: Mapping[str, Any]
    value: float
    is_exact: bool


class Play:
    def __init__(self, trials: Trials, log: AuditLog) -> None:
        self.trials, self.scenario, self.log = trials, trials.scenario, log
        journey = self.scenario.journey
        # To stand still keeps anyone alive, so a party that may rest is judged by whether it gets there.
        may_rest = journey.by_distance and Var("day", "rest") in names_used(tuple(journey.scripts))
        self.of = PARTY_OUTCOMES["arrived"] if may_rest and trials.base.arrived else ALIVE
        self._kept_up: dict[str, list[AuditRun]] = {}  # by key, a trial for each of its values

    @property
    def bench(self) -> Bench:
        """For best play. The optimum is tried only where the solver has managed the journey as it is."""
        method = "auto" if self.trials.base.method == "exact" else "simulate"
        return replace(self.trials.fresh, parties=4 * self.trials.bench.parties, method=method, of=self.of)

    def choices(self) -> Choices | None:
        """Rations that fall short, and then the choices that move the measure most when they are kept up."""
        if not self.trials.affords(SEARCH):
            self.log.not_tried.append("Best play, since the journey is past the limit of work. Use `survsim best`.")
            return None
        options: Options = {}
        for offered in usual_options(self.scenario, self.of):
            options |= {key: values for key, values in offered.items() if self._matters(key, values)}
        kept: Options = {}
        for key in sorted(options, key=lambda key: -self._spread(key) if key in self._kept_up else -math.inf):
            kept |= {key: options[key]} if math.prod(map(len, kept.values())) * len(options[key]) <= MOST_WAYS else {}
        if left := [key for key in options if key not in kept]:
            self.log.not_tried.append(f"Best play with a choice of {listed(left)} too. Use `survsim best`.")
        return Choices(self.scenario, kept, self.of) if kept else None

    def audit(self, choices: Choices, played: Played) -> None:
        how = "The best possible play" if played.is_exact else "A short search for the best play"
        goal = "stay alive" if self.of == ALIVE else "arrive"
        self.log.tried.append(
            f"{how}, for a party that wants to {goal} and chooses {listed(choices.options)} each dawn."
        )
        self._harmless(played)
        for key, value in played.always.items():
            if not key.endswith("ration") and (key, value) != ("rest", False):  # which only restate the rules
                self._always_right(choices, key, value, played)

    def _harmless(self, played: Played) -> None:
        settings = [pair for tactic in played.tactics for pair in tactic.items() if pair[0] != "name"]
        if all(key.endswith("ration") and value == "full" for key, value in settings):
            return  # that is only what the rule asks for
        tactics = [{key: value for key, value in tactic.items() if key != "name"} for tactic in played.tactics]
        changes = playing(self.scenario, tactics)
        (trial,) = self.trials.run([changes])
        if trial.alive < SAFE - MATTERS or self.trials.base.alive > DANGEROUS + MATTERS:
            return
        verdict = self.trials.confirm({}, changes)
        own, best = verdict.first, verdict.second
        if best.alive >= SAFE and own.alive <= DANGEROUS and self._gives_up_nothing(best, own):
            text = (
                f"With the same supplies, good play leaves {best.share} alive, where the scenario as it is written "
                f"leaves {own.share}. {' '.join(played.words)}"
            )
            self.log.found("harmless", text, verdict.method, DISARMED + verdict.gap, verdict.evidence[::-1])

    def _always_right(self, choices: Choices, key: str, value: Any, played: Played) -> None:
        """Only where the choice moves survival, and costs nothing else that the rules keep count of."""
        trials = dict(zip(choices.options[key], self._kept_up[key], strict=True))
        chosen = trials.pop(value)
        rival = max(trials, key=lambda other: trials[other].alive)
        if chosen.alive < trials[rival].alive + MATTERS:
            return
        if not all(self._gives_up_nothing(chosen, other) for other in trials.values()):
            return
        verdict = self.trials.confirm(trials[rival].changes, chosen.changes)
        if verdict.least <= 0:
            return
        choice, (worse, better) = said({key: value}), verdict.shares
        shown = verdict.evidence[::-1]
        if played.is_exact:
            claim = f"Choosing {choice} is right on every day of this journey, whatever has happened"
            chosen_from = [
                word for one, values in choices.options.items() for word in ("--choose", _listed(one, values))
            ]
            words = [*chosen_from, *["--of", self.of.name] * (self.of != ALIVE), "--exact"]
            shown.append(Evidence("best", {}, words, {"value": played.value}))
        else:
            claim = f"The best play that was found chooses {choice} on every day of this journey"
        text = f"{claim}. That leaves {better} alive, and always choosing {said({key: rival})} leaves {worse}."
        method = verdict.method if played.is_exact else "simulated"
        self.log.found("always right", text, method, verdict.gap, shown)

    def _gives_up_nothing(self, trial: AuditRun, other: AuditRun) -> bool:
        """Neither the way, nor any prize."""
        counts, others = trial.curves.counts(), other.curves.counts()
        if any(counts.get(name, 0) < others.get(name, 0) for name in _prizes(self.scenario.journey)):
            return False
        return not self.scenario.journey.can_arrive or trial.arrived >= other.arrived - MATTERS

    def _keeping_to(self, key: str, value: Any) -> Changes:
        return playing(self.scenario, [{key: value}])

    def _spread(self, key: str) -> float:
        values = [value_of(self.of, trial.curves) for trial in self._kept_up[key]]
        return max(values) - min(values)

    def _matters(self, key: str, values: Sequence[Any]) -> bool:
        store, base = key.removesuffix(".ration"), self.trials.base
        if store in RATIONED:
            runs_out = base.curves.milestones()["stores"].get(store, {}).get("ran_dry", 0) > MATTERS
            return base.alive < 1 - MATTERS and (runs_out or self.scenario.journey.is_ever_cut(store))
        trials = self.trials.run([self._keeping_to(key, value) for value in values])
        if len(trials) < len(values):
            return False
        self._kept_up[key] = trials
        # Where every fixed choice is fatal, a mix may not be.
        return self._spread(key) >= MATTERS or all(value_of(self.of, trial.curves) < MATTERS for trial in trials)


def _prizes(journey: Journey) -> list[str]:
    """The counters that the rules add to and never act on, such as gold."""
    read = {var for script in journey.scripts for node in judged(script) for var in names_in(node)}
    return [var.name for script in journey.scripts for var in reported(script) if var not in read]


def _listed(key: str, values: Sequence[Any]) -> str:
    return f"{key}={','.join(str(value).lower() for value in values)}"
