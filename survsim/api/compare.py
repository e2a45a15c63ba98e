"""Rulesets, variants or files side by side, on shared random streams."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, NamedTuple

from survsim.analysis.differences import Gap, planned_length
from survsim.analysis.evaluate import Bench, Evaluation
from survsim.analysis.measures import ALIVE
from survsim.api.result import Result, Times
from survsim.api.run import Best, Precision, Progress, Rng, Source, as_bench, as_scenario, results_of
from survsim.api.shown import Drawn
from survsim.errors import InputError
from survsim.publish import summaries, words
from survsim.rule.base import Rule
from survsim.rules import catalog
from survsim.scenario.notes import attributed
from survsim.scenario.scenario import Scenario, example
from survsim.scenario.turning import with_knobs

if TYPE_CHECKING:
    import pandas as pd

    from survsim.publish.chart import Chart
    from survsim.publish.kinds import Kinds

USUAL_RULES = ("deadlands", "wsg", "afflictions", "supply-dice", "srd-2014")
MAX_COMPARED = 200
_FIGURES = ("standing", "any_death", "wipe_out", "expected_days_alive", "median_day")


class Comparison(Drawn):
    """Several results, the first of which is the base. Its table and verdicts give differences in the measure `of`."""

    def __init__(self, names: Sequence[str], evaluation: Evaluation, notes: Iterable[str] = ()) -> None:
        self.results: dict[str, Result] = dict(zip(names, results_of(evaluation), strict=True))
        self.base, self.of, self._estimates = names[0], evaluation.of, evaluation.estimates
        self.method, self.parties, self.seed = evaluation.method, evaluation.parties, evaluation.seed
        self._differences = dict(zip(names[1:], evaluation.differences, strict=True))
        self._notes = (*evaluation.notes, *notes)

    @cached_property
    def labels(self) -> dict[str, str]:
        """What each result is shown as. One that goes by its rules takes any `name` that they have."""
        shown = {
            name: "+".join(rule.shown_name for rule in result.scenario.rules.values())
            for name, result in self.results.items()
            if name == "+".join(result.scenario.rules)
        }
        labels = {name: shown.get(name, name) for name in self.results}
        return labels if len(set(labels.values())) == len(labels) else {name: name for name in labels}

    @property
    def verdicts(self) -> list[str]:
        """A sentence for each result after the base."""
        return [f"{self.labels[name]}: {difference.verdict()}" for name, difference in self._differences.items()]

    @property
    def notes(self) -> tuple[str, ...]:
        """How the scenarios were read. A note that holds for only some of them names those."""
        notes, journeys = list(self._notes), [result.scenario.journey for result in self.results.values()]
        if len(set(map(planned_length, journeys))) > 1:
            notes.append("The journeys differ in length. Each is judged at its own end.")
        if len({result.curves.size for result in self.results.values()}) > 1:
            shares = " Differences are between the shares of each that are alive." if self.of == ALIVE else ""
            notes.append(f"The parties differ in size.{shares}")
        return (*notes, *attributed({name: result.notes for name, result in self.results.items()}))

    @property
    def sentence(self) -> str:
        """Which is deadliest and which kindest, or lowest and highest in another measure."""
        from survsim.publish.conclusions import ranking

        return ranking(dict(zip(self.labels.values(), self._estimates, strict=True)), self.of)

    def table(self) -> "pd.DataFrame":
        """A row for each result at its journey's end, with its `difference` from the base and that interval."""
        import pandas as pd

        return pd.DataFrame(self.rows()).astype({"median_day": float})

    def difference(self, at: Times = None) -> "pd.DataFrame":
        """Each result's share alive less the base's, over time, with the paired 95% interval."""
        import pandas as pd

        return pd.DataFrame(self._gaps(at), columns=["name", *Gap._fields])

    def to_dict(self, at: Times = None) -> dict[str, Any]:
        """The comparison as JSON takes it."""
        return {
            "base": self.base,
            "of": self.of.name,
            "method": self.method,
            "parties": self.parties,
            "seed": self.seed,
            "version": version("survsim"),
            "table": self.rows(),
            "verdicts": self.verdicts,
            "difference": self._gaps(at),
            "results": {name: result.to_dict() for name, result in self.results.items()},
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        value = words.amount(self._estimates[0].value, self.of.is_share)
        said = f"{value} survive" if self.of == ALIVE else f"{self.of.heading.lower()} {value}"
        how = "exact" if self.parties is None else f"{self.parties:,} parties each, seed {self.seed}"
        return "\n".join([f"{self.labels[self.base]}: {said} ({how})", *self.verdicts])

    def rows(self) -> list[dict[str, Any]]:
        """`table` as plain rows, with no need of pandas."""
        rows = []
        for (name, result), estimate in zip(self.results.items(), self._estimates, strict=True):
            summary = result.curves.summary()
            gap = self._differences[name].final if name != self.base else Gap(0.0, 0.0, 0.0, 0.0)
            rows.append(
                {"name": name}
                | {figure: summary[figure] for figure in ("days", "alive", "low", "high")}
                | {"difference": gap.difference, "difference_low": gap.low, "difference_high": gap.high}
                | {figure: summary[figure] for figure in _FIGURES}
                | {self.of.name: estimate.value}
            )
        return rows

    def shown_rows(self, margins: bool = True) -> list[dict[str, Any]]:
        """`rows` as people read them."""
        rows = [row | {"name": self.labels[row["name"]]} for row in self.rows()]
        journey = self.results[self.base].scenario.journey
        return summaries.side_by_side(rows, margins and self.parties is not None, self.of, journey)

    def _repr_html_(self) -> str:
        return self._answer(self.verdicts, self.shown_rows(), self.notes, len(self.results))

    def _charts(self) -> "Kinds":
        from survsim.publish.survival import difference

        shown = {self.labels[name]: result for name, result in self.results.items()}

        def gaps() -> "Chart":
            return difference(shown, [row | {"name": self.labels[row["name"]]} for row in self._gaps(None)])

        return charts_of_several(shown, self.of.name) | {"difference": gaps}

    def _gaps(self, at: Times) -> list[dict[str, Any]]:
        longest = max(self.results.values(), key=lambda result: result.scenario.journey.end)
        times = None if at is None else longest._times(at)
        return [
            {"name": name, **gap._asdict()}
            for name, difference in self._differences.items()
            for gap in difference.at(difference.times if times is None else times)
        ]


def charts_of_several(results: Mapping[str, Result], of: str = "alive") -> "Kinds":
    from survsim.publish import outcomes, survival
    from survsim.publish.kinds import kinds_of

    kinds = kinds_of(results, survival.causes, survival.stores, outcomes.outcomes, outcomes.endings, outcomes.counts)
    return {"survival": partial(survival.survival, results, of=of), **kinds}


def compare(
    *scenarios: Source | Sequence[Source] | Mapping[str, Source],
    rules: Any = None,
    knobs: Mapping[str, Any] | None = None,
    of: str = "alive",
    best: Best = False,
    method: str = "auto",
    parties: int | None = None,
    rng: Rng = None,
    workers: int | None = None,
    cluster: Any = None,
    precision: Precision = None,
    progress: Progress | None = None,
) -> Comparison:
    """Set scenarios against the first of them: several files, a dict of named ones, or one with its `[variants]`.

    `rules` plays each under several rulesets: "a,b,c+d", a list of names and `Rule` objects, or a dict of named ones.
    `knobs`, such as {"rules.wsg.boil": True}, are turned wherever that ruleset is played. `of` is the measure.
    With no scenario, it is the built-in desert crossing. `method` is "exact", "simulate", or "auto" for exact where
    that is cheap for all of them. `best=True` has each played as well as it can be, and `best="water.ration"` says what
    is chosen, as `survsim.best` takes it. The other arguments are those of `simulate`.
    """
    bench = as_bench(method, parties, rng, workers, cluster, precision, progress, best=best)
    if not scenarios:
        return compare_on(bench, [example("crossing")], USUAL_RULES if rules is None else rules, knobs, of)
    return compare_on(bench, scenarios, rules, knobs, of)


def compare_on(
    bench: Bench, scenarios: Iterable[Any], rules: Any = None, knobs: Mapping[str, Any] | None = None, of: str = "alive"
) -> Comparison:
    entries = _given(scenarios, warn=rules is None)
    notes = []
    if rules is None and len(entries) == 1:
        entries += [_Entry(name, variant) for name, variant in entries[0].scenario.variants().items()]
    else:
        left_out = [entry.name for entry in entries if entry.scenario.data.get("variants")]
        notes = [f"The variants of {name} are left out. Compare it alone to see them." for name in left_out]
    if rules is not None:
        entries = _under_rules(entries, rules)
    turned = with_knobs([entry.scenario for entry in entries], knobs or {})
    entries = [entry._replace(scenario=scenario) for entry, scenario in zip(entries, turned, strict=True)]
    if len(entries) < 2:
        raise InputError("there is nothing to compare. Give several scenarios, several rules, or one with [variants].")
    _check_count(len(entries))
    return Comparison(_distinct(entries), bench.measuring(of, turned).evaluate(turned, paired=True), notes)


class _Entry(NamedTuple):
    name: str
    scenario: Scenario
    detail: str = ""  # tells it from another of the same name


def _check_count(count: int) -> None:
    if count > MAX_COMPARED:
        raise InputError(f"{count:,} scenarios is past the limit of {MAX_COMPARED} in one comparison. Use a sweep.")


def _given(things: Iterable[Any], warn: bool) -> list[_Entry]:
    entries = []
    for thing in things:
        if isinstance(thing, Mapping):
            entries += [_Entry(str(name), as_scenario(source, warn)) for name, source in thing.items()]
        elif isinstance(thing, (list, tuple)):
            entries += _given(thing, warn)
        else:
            scenario = as_scenario(thing, warn)
            entries.append(_Entry(scenario.name, scenario, str(scenario.path or "")))
    return entries


def _under_rules(entries: list[_Entry], rules: Any) -> list[_Entry]:
    """A lone ruleset for a lone scenario is set against the scenario's own."""
    choices: list[tuple[str, Any]] = []
    if isinstance(rules, Mapping):
        choices = [(str(name), choice) for name, choice in rules.items()]
    else:
        for typed in rules if isinstance(rules, (list, tuple)) else [rules]:
            choices += [("", name.strip()) for name in typed.split(",")] if isinstance(typed, str) else [("", typed)]
    if not choices or any(choice == "" for _, choice in choices):
        raise InputError(f'rules needs a name in each place, as in "{",".join(catalog.names()[:2])}"')
    _check_count(len(entries) * len(choices))
    played = [_by_rules(entry.scenario) for entry in entries if len(entries) == len(choices) == 1]
    for name, entry in zip(_distinct(entries), entries, strict=True):
        for label, choice in choices:
            one = _by_rules(entry.scenario.with_rules(choice), label)
            played.append(one._replace(name=f"{name}: {one.name}") if len(entries) > 1 else one)
    return played


def _by_rules(scenario: Scenario, label: str = "") -> _Entry:
    knobs = ", ".join(knob for rule in scenario.rules.values() for knob in _turned(rule))
    return _Entry(label or "+".join(scenario.rules), scenario, knobs)


def _turned(rule: Rule) -> list[str]:
    knobs = rule.model_dump(mode="json", exclude_unset=True)
    return [f"{knob}={value}" for knob, value in knobs.items() if isinstance(value, (str, int, float))]


def _distinct(entries: Sequence[_Entry]) -> list[str]:
    """Names that collide gain their file or their knobs, or failing that a number."""
    uses = Counter(entry.name for entry in entries)
    alike = Counter((entry.name, entry.detail) for entry in entries)
    names: list[str] = []
    for name, _, detail in entries:
        name = numbered = f"{name} ({detail})" if detail and uses[name] > alike[name, detail] else name
        number = 1
        while numbered in names:
            number += 1
            numbered = f"{name} ({number})"
        names.append(numbered)
    return names
