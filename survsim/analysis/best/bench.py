"""A bench on which every scenario is played as well as it can be."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from survsim.analysis.best.choices import Choices, Choose, read_options
from survsim.analysis.best.play import Optimum, Searched, options_that_matter, scenario_with
from survsim.analysis.evaluate import Bench, Evaluation
from survsim.engine.exact.forward import ALLOWANCE, solve_tally
from survsim.engine.journey.tactics import days_of
from survsim.engine.record.tally import Tally
from survsim.errors import InputError, TooLargeError
from survsim.scenario.scenario import Scenario

MOST_SEARCHED = 60  # scenarios in one call
EFFORT = 0.25  # of a full search, for each


@dataclass(frozen=True)
class BestBench(Bench):
    choose: Choose = None
    most_scanned: int = 7
    _found: dict[str, Scenario] = field(default_factory=dict)  # with the tactics searched for, by what was searched

    @classmethod
    def like(cls, bench: Bench, choose: Choose) -> "BestBench":
        return cls(**_settings(bench), choose=choose)

    def evaluate(self, scenarios: Sequence[Scenario], paired: bool = False) -> Evaluation:
        plain = Bench(**_settings(self))
        played = [choices_in(scenario, self.choose, plain) for scenario in scenarios]
        if self.method != "simulate":
            try:
                tallies = [self._optimal(*pair) for pair in zip(scenarios, played, strict=True)]
                return Evaluation(scenarios, tallies, [0.0] * len(tallies), of=self.of, best="exact")
            except TooLargeError:
                if self.method == "exact":
                    raise
        if len(scenarios) > MOST_SEARCHED:
            raise InputError(
                f"best play must be searched for here, and that is past the limit of {MOST_SEARCHED} searches."
            )
        found = [
            self._searched(choices, plain) if choices else one for one, choices in zip(scenarios, played, strict=True)
        ]
        return replace(replace(plain, method="simulate").evaluate(found, paired), best="searched")

    def _optimal(self, scenario: Scenario, choices: Choices | None) -> Tally:
        allowance = ALLOWANCE if self.method == "exact" else ALLOWANCE // 4
        if choices is None:
            return solve_tally(self._journey(scenario), self.tables, allowance).tally
        optimum = Optimum(choices, allowance)
        picked = set(map(days_of, choices.journey.tactics[-sum(choices.shape) :]))
        return Counter({key: n for key, n in optimum.walk.tally(optimum.policy).items() if key[1] not in picked})

    def _searched(self, choices: Choices, plain: Bench) -> Scenario:
        if (key := repr(choices.scenario.data)) not in self._found:
            self._found[key] = scenario_with(Searched(choices, plain, EFFORT).steps, choices)
        return self._found[key]


def choices_in(scenario: Scenario, choose: Choose, bench: Bench) -> Choices | None:
    """None where nothing was named, and no choice matters."""
    options = read_options(scenario, choose) if choose else options_that_matter(scenario, bench)
    return Choices(scenario, options, bench.of) if options else None


def _settings(bench: Bench) -> dict[str, Any]:
    return {one.name: getattr(bench, one.name) for one in fields(Bench) if one.name != "most_scanned"}
