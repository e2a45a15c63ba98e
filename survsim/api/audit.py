"""A search for the holes in a rule."""

from dataclasses import dataclass
from typing import Any

from survsim.analysis.audit.findings import Finding
from survsim.analysis.audit.survey import rolls_made, rolls_per_day, survey
from survsim.api.run import Rng, Source, as_scenario, as_seed, is_rules
from survsim.api.shown import as_html
from survsim.notation.names import find
from survsim.rule.base import Rule
from survsim.scenario.journey import RATIONED
from survsim.scenario.scenario import Scenario, example, examples


@dataclass(frozen=True, repr=False)
class Audit:
    """Each of `findings` has a `kind`, a `text`, a `method`, and the `changes` to `scenario` that reproduce it."""

    scenario: Scenario
    seed: int
    findings: tuple[Finding, ...]
    rolls: dict[str, float]  # a day, for the whole party, by rule
    tried: tuple[str, ...]
    not_tried: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def rolls_per_day(self) -> float:
        """The load on the table: rolls by the whole party on an average day under way."""
        return sum(self.rolls.values())

    @property
    def load(self) -> str:
        parts = ", ".join(f"{rule} {count:.2g}" for rule, count in self.rolls.items())
        party = f"a party of {self.scenario.journey.size}"
        return f"About {self.rolls_per_day:.3g} rolls a day for {party}{f' ({parts})' if len(self.rolls) > 1 else ''}."

    def __str__(self) -> str:
        count = len(self.findings)
        found = f"{count or 'no'} finding{'s' * (count != 1)}"
        rows = [f"{self.scenario.name}, under {' + '.join(self.scenario.rules)}: {found}"]
        for number, finding in enumerate(self.findings, 1):
            rows += ["", f"{number}. [{finding.kind}, {finding.method}] {finding.text}"]
        rows += ["", self.load]
        for heading, lines in ("Tried", self.tried), ("Not tried", self.not_tried):
            rows += ["", f"{heading}:", *(f"- {line}" for line in lines)]
        return "\n".join(rows)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return as_html("titled_audit", self)

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.scenario.name,
            "rules": list(self.scenario.rules),
            "seed": self.seed,
            "findings": [one._asdict() | {"changes": list(one.changes)} for one in self.findings],
            "rolls_per_day": self.rolls_per_day,
            "rolls": self.rolls,
            "tried": list(self.tried),
            "not_tried": list(self.not_tried),
            "notes": list(self.notes),
        }


def audit(scenario: Source | Rule | type[Rule], rng: Rng = 0) -> Audit:
    """Look for holes in a scenario's rules. A ruleset's name, a rule file or a `Rule` gets a built-in journey."""
    seed, played = as_seed(rng), as_audited(scenario)
    scores = rolls_made(played, seed)
    log = survey(played, seed, scores)
    notes = played.notes
    if not isinstance(scenario, Scenario) and played.path is None:
        notes = (f'The rules were tried on the built-in journey "{played.name}".',)
    rolls = rolls_per_day(scores)
    return Audit(played, seed, tuple(log.findings), rolls, tuple(log.tried), tuple(log.not_tried), notes)


def as_audited(source: Source | Rule | type[Rule]) -> Scenario:
    """The scenario, or else the built-in crossing under these rules. A ruleset with no use for it gets its own."""
    if not is_rules(source):
        return as_scenario(source)  # type: ignore[arg-type]
    crossing = example("crossing").with_rules(source)  # type: ignore[arg-type]
    own = find(str(source), examples())
    return example(own) if own and crossing.journey.stores.keys().isdisjoint(RATIONED) else crossing
