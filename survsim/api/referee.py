"""A table to keep behind the screen: the chance to survive, by days and by ration or anything else."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations as pairs
from pathlib import Path
from typing import TYPE_CHECKING, Any

from survsim.analysis.evaluate import Bench
from survsim.api.compare import Comparison
from survsim.api.result import Result, Times, times_within
from survsim.api.run import Precision, Progress, Rng, Source, as_bench, as_scenario, results_of
from survsim.api.sweep import USUAL_PARTIES, combinations
from survsim.errors import InputError
from survsim.notation.names import capital, listed, match
from survsim.notation.time import DAY
from survsim.publish import names, summaries, tables, words
from survsim.publish.files import FilePath, write_whole
from survsim.scenario.notes import attributed
from survsim.scenario.scenario import Scenario

if TYPE_CHECKING:
    import pandas as pd

RATIONS = ("full", "half", "quarter", "none")
_CHANCE_OF = {
    "alive": "to survive",
    "standing": "to stay on your feet",
    "all_alive": "that nobody dies",
    "any_alive": "that anyone survives",
}


@dataclass(frozen=True, repr=False)
class RefereeTable:
    """`shares` holds a share for each row's name and each time; None where that journey is over by then."""

    title: str
    heading: str  # of the column of names
    shares: dict[str, dict[str, float | None]]
    caption: str
    notes: tuple[str, ...]
    explanation: str = ""  # of what a reader would take for a mistake

    @property
    def rows(self) -> list[dict[str, Any]]:
        """As they are printed, in whole percentages."""
        return [
            {self.heading: name}
            | {time: None if share is None else tables.percent(share, 0) for time, share in row.items()}
            for name, row in self.shares.items()
        ]

    def table(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame.from_dict(self.shares, orient="index", dtype=float).rename_axis(self.heading)

    def to_markdown(self) -> str:
        title, caption = map(tables.markdown_text, (self.title, self.caption))
        why = f"{tables.markdown_text(self.explanation)}\n\n" if self.explanation else ""
        return f"**{title}**\n\n{tables.to_markdown(self.rows)}\n{why}*{caption}*\n"

    def to_csv(self) -> str:
        """Shares from 0 to 1, with every digit."""
        return tables.to_csv({self.heading: name} | row for name, row in self.shares.items())

    def to_html(self) -> str:
        return tables.to_html(self.rows, " ".join(filter(None, [f"{self.title}.", self.explanation, self.caption])))

    def save(self, path: FilePath) -> Path:
        """Write the table as Markdown, CSV or HTML, by the ending of `path`."""
        match Path(path).suffix.lower():
            case ".md":
                return write_whole(path, self.to_markdown())
            case ".csv":
                return write_whole(path, self.to_csv().encode("utf-8-sig"))  # the mark tells Excel that it is UTF-8
            case ".html":
                return write_whole(path, f'<meta charset="utf-8">\n{self.to_html()}')
        raise InputError(f'cannot tell what kind of table "{path}" is. End its name with .md, .csv or .html.')

    __repr__ = to_markdown
    _repr_html_ = to_html


def referee_table(
    scenario: Source | Result | Comparison,
    vary: Mapping[str, Any] | None = None,
    at: Times = None,
    of: str = "alive",
    *,
    method: str = "auto",
    parties: int | None = None,
    rng: Rng = None,
    workers: int | None = None,
    cluster: Any = None,
    precision: Precision = None,
    progress: Progress | None = None,
) -> RefereeTable:
    """A column for each of the times `at`, and a row for each setting of `vary`, which is as `sweep` takes it.

    Without `vary`, the rows are water rations kept up for the whole journey. A Result or a Comparison gives a row for
    each result, and runs nothing. The other arguments are those of `sweep`.
    """
    of = match(of, tuple(_CHANCE_OF), "measure")
    if isinstance(scenario, (Result, Comparison)):
        if vary is not None:
            raise InputError("these results are already worked out. To vary keys, give the scenario.")
        if isinstance(scenario, Result):
            return _tabulate({words.rules_of(scenario): scenario}, [], at, of)
        return _tabulate({scenario.labels[name]: one for name, one in scenario.results.items()}, [], at, of)
    bench = as_bench(method, parties, rng, workers, cluster, precision, progress, USUAL_PARTIES)
    base = as_scenario(scenario)
    if vary is None:
        if not (table := by_ration(bench, base, at, of)):
            raise InputError('these rules do not ration water. Say what to vary, as in {"party.con": "8..16"}.')
        return table
    points, labels = combinations(vary, base.journey.units), names.of_keys(vary, base)
    played = {words.setting(point, labels): base.set(point) for point in points}
    return _tabulate(_results(bench, played), list(labels.values()), at, of)


def on_rations(scenario: Scenario) -> dict[str, Scenario]:
    """The journey on each water ration, whatever its legs say. Empty where no rule heeds the ration."""
    if "water" not in scenario.journey.stores:
        return {}
    legs = {"legs.water.ration": None} if scenario.data.get("legs") else {}
    return {ration: scenario.set({"water.ration": ration} | legs) for ration in RATIONS}


def by_ration(bench: Bench, scenario: Scenario, at: Times = None, of: str = "alive") -> RefereeTable | None:
    if not (played := on_rations(scenario)):
        return None
    results = _results(bench, played)
    table = _tabulate(results, ["water ration"], at, of)
    return replace(table, explanation=_why_less_saves_more(table, results))


def _why_less_saves_more(table: RefereeTable, results: Mapping[str, Result]) -> str:
    """Nothing, unless a smaller ration does better by more than a point and more than chance."""
    parties = next(iter(results.values())).parties
    doubt = max(0.01, 2 / math.sqrt(parties) if parties else 0)  # wider than any 95% interval of a difference
    leads = [
        ((table.shares[less][when] or 0) - (share or 0), more, less)
        for more, less in pairs(RATIONS, 2)
        for when, share in table.shares[more].items()
    ]
    lead, more, less = max(leads)
    if lead <= doubt:
        return ""
    said = f"“{capital(less)}” can do better than “{more}” here"
    curves = results[more].curves
    water, other = (results[name].curves.milestones()["stores"].get("water", {}) for name in (more, less))
    if water.get("ran_dry", 0) <= other.get("ran_dry", 0) and not water.get("median_dry_day"):
        return f"{said}, though the water lasts as well. That comes from the rules themselves."
    day = water["median_dry_day"]
    gone = f": on “{more}”, half of all parties have none after {words.duration(day, curves.journey)}" if day else ""
    return f"{said}, because every row sets out with the same water, and a larger ration uses it up sooner{gone}."


def _results(bench: Bench, played: Mapping[str, Scenario]) -> dict[str, Result]:
    return dict(zip(played, results_of(bench.evaluate(list(played.values()))), strict=True))


def _tabulate(results: Mapping[str, Result], varied: list[str], at: Times, of: str) -> RefereeTable:
    longest = max(results.values(), key=lambda result: result.curves.end)
    times = summaries.milestones(longest.curves) if at is None else times_within(longest.scenario, at)
    heads = [words.duration(time / DAY, longest.curves.journey) if at is None else str(time) for time in times]
    shares: dict[str, dict[str, float | None]] = {}
    for name, result in results.items():
        journey = result.scenario.journey
        is_over = journey.can_arrive and not result.curves.is_cut_short()  # so its shares stand
        shares[name] = {
            when: float(result.survival(time)[of].iloc[0]) if is_over or time <= journey.end else None
            for when, time in zip(heads, times, strict=True)
        }
    title, heading = f"Chance {_CHANCE_OF[of]}, by {listed(['time', *varied])}", listed(varied or [""])
    notes = tuple(attributed({name: result.notes for name, result in results.items()}))
    return RefereeTable(title, capital(heading), shares, words.source(results.values()), notes)
