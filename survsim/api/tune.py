"""The value of one knob that meets a target."""

import re
from collections.abc import Sequence
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from survsim.analysis.differences import ROUNDING
from survsim.analysis.percents import percent
from survsim.analysis.search import Search, Target, is_in_doubt, misses
from survsim.analysis.spans import DIE, Span, figure, span
from survsim.analysis.subjects import Subject, units_of
from survsim.api.run import Best, Precision, Progress, Rng, Source, as_bench
from survsim.api.shown import Drawn
from survsim.api.sweep import as_subject, scenario_in, study_of, tabulate
from survsim.errors import InputError
from survsim.notation.names import fold, match
from survsim.notation.own_units import own_unit, using
from survsim.notation.quantities import parse_chance
from survsim.publish import names, studies
from survsim.rule.fields import at_key
from survsim.scenario.scenario import Scenario

if TYPE_CHECKING:
    import pandas as pd

    from survsim.publish.chart import Chart
    from survsim.publish.kinds import Kinds

# Keys whose wanted end is plain whatever the odds do: few provisions, and a long way.
_PREFERRED = {
    "least": re.compile(r"stores\..*|.*\.(carried|capacity|ration|resupply)"),
    "most": re.compile(r"(legs\.(.*\.)?)?(duration|distance)"),
}
_LEAST, _LOWEST = ("least", "most"), ("lowest", "highest")


class Tuning(Drawn):
    """`value` is spelled so that `Scenario.set` takes it, and is None where no value meets the target.

    `achieved`, `low` and `high` are what it gave on fresh draws; with no value, what the `closest` one gave.
    """

    def __init__(self, base: Subject, key: str, values: Span, target: Target, prefer: str, search: Search) -> None:
        self.name, self.key, self.of, self.prefer = search.scanned.name, key, search.of.name, prefer
        self.target, self.at_most = target.value, target.way < 0
        self.method, self.seed = search.scanned.how["method"], search.scanned.how["seed"]
        self._base, self._label = base, names.in_a_sentence(key, scenario_in(base))
        self._values, self._search, self._target = values, search, target
        self._order = search.scan if prefer == "least" else search.scan[::-1]
        found = search.first(self._order, target)
        best = max(search.close_calls or self._order, key=lambda trial: target.surplus(trial.value))
        self._trial = trial = found or (best if search.close_calls else search.rerun(best))
        self.met = found is not None
        self.closest = values.value(trial.place)
        self.value = self.closest if self.met else None
        self.scenario = base.set({key: self.value}) if self.met and isinstance(base, Scenario) else None
        self.achieved, self.low, self.high, self.parties = trial.value, trial.low, trial.high, trial.parties

    @property
    def sentence(self) -> str:
        target, of = self._target, self._search.of
        bound = "" if target.is_extreme else "at most " if self.at_most else "at least "
        goal = of.goal.replace("{}", bound + (f"{100 * self.target:g}%" if of.is_share else f"{self.target:g}"))
        ends = f"from {self._values.value(0)} to {self._values.value(self._values.size - 1)}"
        with using(units_of(self._base)):
            ways = _LOWEST if self._label.startswith("value of") else _superlatives(self.closest)
        each = f"amount of {self._label}" if ways == _LEAST else self._label  # as "no water" would mean none
        if not self.met:
            unsure = "clearly " * is_in_doubt(self._trial, target)
            best = "Each gives" if self.is_idle else f"The best is {self.closest}, with"
            return f"No {each} {ends} {unsure}{goal}. {best} {self._achieved}."
        if self.is_idle:
            return f"Every {each} {ends} {goal}, with {self._achieved}."
        which = ways[self.prefer != "least"]
        return f"The {which} {self._label} {ends} that {goal} is {self.value}, with {self._achieved}."

    @property
    def is_idle(self) -> bool:
        """Whether every value that was tried gave the same."""
        values = [trial.value for trial in self._search.scan]
        return len(values) > 1 and max(values) - min(values) < ROUNDING

    @property
    def _figure(self) -> str:
        return percent(self.achieved, 2) if self._search.of.is_share else f"{self.achieved:.4g}"

    @property
    def _achieved(self) -> str:
        trial, is_share, shown = self._trial, self._search.of.is_share, self._figure
        if trial.parties is None:
            return f"{shown} (exact)"
        parties = "1 party" if trial.parties == 1 else f"{trial.parties:,} parties"
        return f"{shown} (±{trial.margin * (100 if is_share else 1):.2g}, on fresh draws of {parties})"

    @property
    def notes(self) -> tuple[str, ...]:
        search, value, target = self._search, self._values.value, self._target
        notes = list(search.scanned.notes)
        if self.is_idle:
            notes.append(f"The {self._label} makes no difference in this range.")
        elif self.met and self._trial.place == self._order[0].place:
            notes.append(f"{self.value} is the end of the range, so a value beyond it may do as well.")
        way = 1 if self.prefer == "least" else -1
        dips = [one for one in self._order if (one.place - self._trial.place) * way > 0 and misses(one, target)]
        if self.met and dips:
            worst = min(dips, key=lambda trial: target.surplus(trial.value))
            more, gives = "More" if way > 0 else "Less", "gives as much as" if self.at_most else "gives only"
            shown = percent(worst.value) if search.of.is_share else f"{worst.value:.3g}"
            aims_at_safety = search.of.is_share and self.at_most != search.of.is_wanted
            fails = "is not always safer" if aims_at_safety else "does not always meet the target"
            notes.append(f"{more} {fails}: {value(worst.place)} {gives} {shown}.")
        if search.close_calls:
            close = ", ".join(str(value(trial.place)) for trial in search.close_calls)
            notes.append(f"Too close to the target to call: {close}. More parties may settle it.")
        if search.stride > 1:
            notes.append(
                f"The range is long, so it was scanned at one value in {search.stride:,}"
                f"{', and at every value near the answer' if self.met else ''}. A narrow peak could be missed."
            )
        return tuple(notes)

    def table(self) -> "pd.DataFrame":
        """The scan of the range, as a sweep."""
        return tabulate(self._scan())

    def _scan(self) -> studies.Study:
        points = [{self.key: self._values.value(trial.place)} for trial in self._search.scan]
        return study_of(self._base, points, self._search.scanned)

    def to_dict(self) -> dict[str, Any]:
        """The answer as JSON takes it."""
        shown = "name key value met closest target at_most of prefer achieved low high sentence method parties seed"
        figures = {name: getattr(self, name) for name in shown.split()}
        return figures | {"version": version("survsim"), "notes": list(self.notes)}

    def __repr__(self) -> str:
        return self.sentence

    def _repr_html_(self) -> str:
        return self._answer([], [], self.notes)

    def _charts(self) -> "Kinds":
        return {"lines": self._chart}

    def _chart(self) -> "Chart":
        """The answer is drawn as it was confirmed, so that the chart and the sentence give one figure."""
        scan, trial = self._scan(), self._trial
        rows = dict(zip((one.place for one in self._search.scan), scan.rows, strict=True))
        rows[trial.place] = scan.rows[0] | {self.key: self.closest, "low": trial.low, "high": trial.high}
        rows[trial.place][self.of] = trial.value
        scan = scan._replace(rows=[rows[place] for place in sorted(rows)])
        return studies.tuning(scan, self.target, None if self.is_idle else self.value, self._figure, self.sentence)


def tune(
    scenario: Source | Subject,
    key: str,
    between: Sequence[Any],
    target: float | str | None = None,
    of: str | None = None,
    *,
    step: Any = None,
    prefer: str | None = None,
    best: Best = False,
    method: str = "auto",
    parties: int | None = None,
    rng: Rng = None,
    workers: int | None = None,
    cluster: Any = None,
    precision: Precision = None,
    progress: Progress | None = None,
) -> Tuning:
    """The value of `key`, `between` two, at which the measure `of` meets `target`.

    Left out, that is 90% alive. A target may say "at least" or "at most"; a bare one is a most for deaths and for
    parties that do not arrive. `scenario` may be a rule with no journey, as in `sweep`.

    Of the values that meet it, `prefer` takes the "least" or the "most". Left out, that is the least of any provision,
    the longest journey, and otherwise the harshest. Values go up by `step`, or as in a sweep's range; gallons go by
    the pint and chances by 1%. The other arguments are those of `compare`.
    """
    bench = as_bench(method, parties, rng, workers, cluster, precision, progress, best=best)
    base = as_subject(scenario)
    prefer = prefer and match(prefer, _PREFERRED, "preference")
    with at_key("target"):
        if not re.search("[0-9]", str(target or 0)):  # a slip costs no waiting
            parse_chance(target or 0)
    with at_key("between"), using(units_of(base)):
        values = tried_values(base, key, between, step)
    search = Search(bench, base, lambda place: {key: values.value(place)}, values.size, of)
    with at_key("target"):
        wanted = Target.read(target, search.of)
    by_key = [way for way, keys in _PREFERRED.items() if keys.fullmatch(fold(key))]
    by_odds = "most" if wanted.surplus(search.scan[0].value) > wanted.surplus(search.scan[-1].value) else "least"
    return Tuning(base, key, values, wanted, prefer or (*by_key, by_odds)[0], search)


def tried_values(base: Subject, key: str, between: Sequence[Any], step: Any) -> Span:
    """The values to try, least first."""
    ends = between.split("..") if isinstance(between, str) else between
    if not isinstance(ends, Sequence) or len(ends) != 2:
        raise InputError(f'expected two values, as in ("8 pints", "80 pints"), not {between!r}')
    low, high = (figure(end) for end in ends)
    if step is None and low and high and not (low.before or low.after or high.before or high.after):
        in_hundredths = all(0 <= end.number <= 1 and (100 * end.number).denominator == 1 for end in (low, high))
        step = 0.01 if in_hundredths and _takes(base, key, 0.5) else None  # a chance
    values = span(ends[0], ends[1], step, fine=step is None)
    return values if values.rising else values.reversed()


def _takes(base: Subject, key: str, value: float) -> bool:
    try:
        base.set({key: value})
    except InputError:
        return False
    return isinstance(base, Scenario)


def _superlatives(value: object) -> tuple[str, str]:
    """What the least and the most of such values are called."""
    text = str(value)
    if DIE.fullmatch(text):
        return "smallest", "largest"
    if re.search(r"(mile|km|league)s? a day$", text):
        return "slowest", "fastest"
    own = own_unit(text.partition(" ")[2])
    is_length = re.search(r"(second|minute|hour|day|week|year|mile|km|league)s?$", text) and " a day" not in text
    if is_length or (own and own.of in ("a duration", "a distance")):
        return "shortest", "longest"
    is_amount = re.search(r"[0-9] ?[a-z]", text) and not re.search(r"in[ -]?[0-9]", text)
    return _LEAST if is_amount else _LOWEST
