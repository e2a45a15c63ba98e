"""Scores and dice at which a roll cannot go two ways, or at which nobody can die."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from survsim.analysis.audit.changes import WEATHER, assured, set_aside
from survsim.analysis.audit.findings import DISARMED, POINTLESS, AuditLog, Changes
from survsim.analysis.audit.odds import chance_of, odds_shown, typed, ways
from survsim.analysis.audit.proofs import ProofSearch, Prover, deaths_shown
from survsim.analysis.audit.trials import Trials
from survsim.analysis.percents import percent
from survsim.engine.journey.plan import Plan
from survsim.engine.record.diary import Scores
from survsim.engine.sampling.logged import walk_logged
from survsim.notation.dice import TraitDie
from survsim.notation.names import listed
from survsim.rule.dice import Rolled

HIGHEST = 18  # that 3d6 can roll; above it, a sure thing is no surprise
PARTIES = 30  # walked to meet the rolls
WALKS = 20  # that it takes, at a guess

Roll = tuple[str, str]  # a rule, and the roll's name
Lines = dict[Roll, list[Rolled]]


def is_usual(value: Any) -> bool:
    return isinstance(value, TraitDie) or bool(value <= HIGHEST)


def everyone_at(values: Mapping[str, Any]) -> dict[str, Any]:
    return {f"party.{field}": str(one) if isinstance(one, TraitDie) else one for field, one in values.items()}


class Extremes:
    """Plays the journey with every score at its highest and its lowest, and then finds the score that matters."""

    def __init__(
        self, trials: Trials, fields: Mapping[str, Sequence[Any]], stores: Sequence[str], log: AuditLog
    ) -> None:
        self.trials, self.scenario, self.stores, self.log = trials, trials.scenario, stores, log
        self.fields = {field: list(filter(is_usual, values)) for field, values in fields.items()}
        self._lines: dict[str, Lines] = {}
        self._unfailing: set[str] = set()  # fields that are already found to settle a roll

    def audit(self) -> None:
        if not self.trials.affords(WALKS):
            self.log.not_tried.append("Rolls that cannot be failed or passed: the journey is past the limit of work.")
            return
        as_they_are = self._settled({})
        ends = {end: self._settled({field: values[end] for field, values in self.fields.items()}) for end in (-1, 0)}
        for roll, passes in as_they_are.items():
            if not any(
                self._by_score(roll, passes, end)
                for end in ends
                if ends[end].get(roll) == passes != ends[-1 - end].get(roll)
            ):
                self._tell("As this party is", roll, passes, {})
        for end, settled in ends.items():
            for roll in (roll for roll in settled if as_they_are.get(roll) != settled[roll]):
                self._by_score(roll, settled[roll], end)
        self._safe_scores()
        every = f", and with {listed(self.fields)} at the highest and the lowest" if self.fields else ""
        self.log.tried.append(f"Whether each check can both pass and fail, for this party{every}.")

    def _by_score(self, roll: Roll, passes: bool, end: int) -> bool:
        """Whether one score alone settles it. If so, it tells of the least extreme value that does."""
        for field, values in self.fields.items():
            inward = values[::-1] if end else values
            if self._settled({field: inward[0]}).get(roll) != passes:
                continue
            sure, unsure = 0, len(inward)
            while unsure - sure > 1:
                middle = (sure + unsure) // 2
                is_sure = self._settled({field: inward[middle]}).get(roll) == passes
                sure, unsure = (middle, unsure) if is_sure else (sure, middle)
            if unsure < len(inward):
                beyond = (" or more" if end else " or less") * bool(sure)
                self._unfailing |= {field} if end else set()
                self._tell(f"With {field} {inward[sure]}{beyond}", roll, passes, {field: inward[sure]})
                return True
        return False

    def _tell(self, who: str, roll: Roll, passes: bool, values: Mapping[str, Any]) -> None:
        line = min(self._met(values)[roll], key=_slack)
        rule, label = roll
        name = f'the "{label}" roll' if label else f"the roll of {rule}"
        inline = (one for one in self.scenario.journey.scripts if one.label == rule)
        is_in_an_if = any(clause.name == label and not clause.has_target for one in inline for clause in one.clauses)
        claim = (
            f"{name} always comes out the same way"
            if is_in_an_if
            else f"nobody can {'fail' if passes else 'pass'} {name}"
        )
        rations = ", on any ration that was tried," * bool(self.stores)
        text = f"{who}, {claim}. The nearest that it came on this journey{rations} was {typed(line)}"
        shown = odds_shown(line, chance_of(line))
        text += f", which comes up {percent(float(passes))} of the time." if shown else "."
        changes = everyone_at(values)
        evidence = shown or self.trials.show(changes).evidence()
        self.log.found("sure roll", text, "searched", POINTLESS, [evidence], [changes])

    def _settled(self, values: Mapping[str, Any]) -> dict[Roll, bool]:
        """The rolls that could go only one way whenever they were made, and that way."""
        outcomes = {roll: set().union(*map(ways, lines)) for roll, lines in self._met(values).items()}
        return {roll: way.pop() for roll, way in outcomes.items() if len(way) == 1}

    def _met(self, values: Mapping[str, Any]) -> Lines:
        if (key := repr(values)) not in self._lines:
            lines = self._lines[key] = defaultdict(list)
            for changes in self._hardships("half", "none"):
                if scenario := self.trials.accepts({**changes, **everyone_at(values)}):
                    plan = Plan(scenario.journey, self.trials.tables, logged=True)
                    scores = Scores(plan)
                    scores.wants_all = True
                    walk_logged(plan, scores, self.trials.bench.seed, PARTIES)
                    for rule, line in (one for one in scores.checks if one[1].dice is not None):
                        lines[rule, line.label].append(line)
        return self._lines[key]

    def _hardships(self, *rations: str) -> Iterator[Changes]:
        yield {}
        yield from (assured(self.scenario, store, ration) for store in self.stores for ration in rations)

    def _safe_scores(self) -> None:
        """A cause of death that this party meets, and that the highest value of one score rules out."""
        prover = Prover(self.trials)
        hardships = [assured(self.scenario, store, "none") for store in self.stores] or [{}]
        for field, values in self.fields.items():
            for own in self.trials.run(hardships) if field not in self._unfailing else ():
                changes = {**own.changes, **everyone_at({field: values[-1]})}
                high = self.trials.run([changes])
                if high and (causes := own.curves.causes().keys() - high[0].curves.causes().keys()):
                    search = prover.search(changes, lambda found, causes=causes: causes <= found.causes)  # type: ignore[misc]
                    if search.is_settled and not search.sampled and (causes := causes - search.found.causes):
                        self._tell_safe(f"{field} {values[-1]}", own.changes, search, causes)

    def _tell_safe(self, score: str, hardship: Changes, search: ProofSearch, causes: set[str]) -> None:
        high, own = self.trials.show(search.changes), self.trials.show(hardship)
        if causes.isdisjoint(high.curves.causes()):
            lacking = [store for store in self.stores if hardship.get(f"{store}.ration") == "none"]
            even = f", even with no {lacking[0]} at all" if lacking else ""
            claim = search.claim(causes if search.found.causes else ())
            text = (
                f"With {score}, {claim}{even}. That leaves {high.share} alive, and the party's own scores {own.share}."
            )
            shown = [deaths_shown(high, causes), own.evidence()]
            text += set_aside(hardship, WEATHER) + search.caveat
            self.log.found("safe score", text, search.method, DISARMED, shown)


def _slack(line: Rolled) -> int:
    """How far the dice are from changing the outcome."""
    assert line.dice is not None and line.target is not None
    return min(abs(total + line.plus - line.target) for total in line.dice.odds())
