"""A search for the holes in a rule."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from survsim.analysis.audit.findings import AuditLog, Finding
from survsim.analysis.audit.play import Play, Played
from survsim.analysis.audit.survey import rolls_made, rolls_per_day, survey
from survsim.analysis.audit.trials import Trials
from survsim.api.best import BestPlay, best_on
from survsim.api.run import Rng, Source, as_scenario, as_seed, is_rules
from survsim.api.shown import as_html
from survsim.engine.tables.cache import Tables
from survsim.errors import InputError
from survsim.notation.names import find
from survsim.rule.base import Rule
from survsim.rule.files import read_shipped
from survsim.scenario.journey import RATIONED
from survsim.scenario.scenario import EXAMPLES, Scenario, example, examples, load

SAVED = "scenario.toml"  # what commands call a scenario that is in no file
EFFORT = 0.004  # of a full search for the best play


@dataclass(frozen=True, repr=False)
class Audit:
    """`findings` go worst first. `best` is the best play that a short search found, where any choice matters."""

    scenario: Scenario
    seed: int
    findings: tuple[Finding, ...]
    rolls: dict[str, float]  # a day, for the whole party, by rule
    tried: tuple[str, ...]
    not_tried: tuple[str, ...]
    notes: tuple[str, ...]
    best: BestPlay | None = None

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
            rows += ["", f"{number}. {finding.heading}. {finding.text} {finding.basis}"]
            rows += [f"   {command}" for command in finding.commands]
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
            "findings": [_as_dict(one) for one in self.findings],
            "rolls_per_day": self.rolls_per_day,
            "rolls": self.rolls,
            "tried": list(self.tried),
            "not_tried": list(self.not_tried),
            "notes": list(self.notes),
        }


def audit(scenario: Source | Rule | type[Rule], rng: Rng = 0) -> Audit:
    """Look for holes in a scenario's rules. A ruleset's name, a rule file or a `Rule` gets a built-in journey."""
    played, notes = as_audited(scenario), []
    if not isinstance(scenario, Scenario) and played.path is None:
        notes.append(f'The rules were tried on the built-in journey "{played.name}".')
    origin = origin_of(played, scenario)
    if origin == [SAVED]:
        notes.append(f"The commands need this scenario saved as {SAVED}. Its `to_toml()` gives the text.")
    return audit_as(played, as_seed(rng), origin, notes)


def audit_as(scenario: Scenario, seed: int, origin: Sequence[str] = (SAVED,), notes: Sequence[str] = ()) -> Audit:
    """`origin` is the arguments by which its commands name the scenario."""
    scores, trials, log = rolls_made(scenario, seed), Trials(scenario, Tables(), seed), AuditLog(origin)
    survey(trials, scores, log)
    best = _best_play(trials, log)
    covered = tuple(log.tried), tuple(log.not_tried)
    return Audit(scenario, seed, tuple(log.findings), rolls_per_day(scores), *covered, (*notes, *scenario.notes), best)


def _best_play(trials: Trials, log: AuditLog) -> BestPlay | None:
    play = Play(trials, log)
    if not (choices := play.choices()):
        return None
    best = best_on(play.bench, choices, EFFORT)
    play.audit(choices, Played(best.tables, best.words, best.always_right, best.value, best.method == "exact"))
    return best


def origin_of(scenario: Scenario, source: object = None) -> list[str]:
    """The arguments that name it on the command line."""
    for name in examples() if scenario.path is None else ():
        if read_shipped(EXAMPLES / f"{name}.toml").get("name") == scenario.name and example(name).data == scenario.data:
            return [name]
    if isinstance(source, (str, os.PathLike)) and scenario.path is None:
        return ["crossing", "--rules", Path(source).as_posix()]
    with suppress(InputError):
        if scenario.path and (source is not scenario or load(scenario.path).data == scenario.data):
            return [scenario.path.as_posix()]
    return [SAVED]


def _as_dict(finding: Finding) -> dict[str, Any]:
    fields = {name: list(value) if isinstance(value, tuple) else value for name, value in finding._asdict().items()}
    return fields | {"heading": finding.heading}


def as_audited(source: Source | Rule | type[Rule]) -> Scenario:
    """The scenario, or else the built-in crossing under these rules. A ruleset with no use for it gets its own."""
    if not is_rules(source):
        return as_scenario(source)  # type: ignore[arg-type]
    crossing = example("crossing").with_rules(source)  # type: ignore[arg-type]
    own = find(str(source), examples())
    return example(own) if own and crossing.journey.stores.keys().isdisjoint(RATIONED) else crossing
