"""Everything about one scenario, in one HTML file that needs no network."""

from typing import Any

from survsim.analysis.evaluate import Bench
from survsim.api.audit import audit_as
from survsim.api.compare import compare_on
from survsim.api.plot import chart
from survsim.api.referee import by_ration
from survsim.api.result import Result
from survsim.api.run import Precision, Progress, Rng, Source, as_bench, as_scenario, results_of
from survsim.api.story import story
from survsim.notation.names import match
from survsim.publish import readings
from survsim.publish.chart import MAX_NAMED, Chart
from survsim.publish.files import FilePath, check_folder, write_whole
from survsim.publish.pages import page, part
from survsim.publish.style import STYLES
from survsim.rule.base import Rule
from survsim.rule.written.ruleset import WrittenRule
from survsim.rules import catalog
from survsim.scenario.journey import Journey

USUAL_PARTIES = 20_000  # for the scenario, each variant and each ration
_TITLES = {
    "survival": "Who survives",
    "outcomes": "How it ends",
    "stages": "How they stand",
    "characters": "Who is most at risk",
    "causes": "What kills them",
    "stores": "What is left",
    "difference": "What each change does",
}


class Report(str):
    """The page's HTML. A notebook shows it in a frame."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"<Report: {len(self.encode()) // 1000} kB of HTML>"

    def _repr_html_(self) -> str:
        return part("framed", str(self))


def report(
    scenario: Source,
    path: FilePath | None = None,
    *,
    style: str = "light",
    audit: bool = True,
    method: str = "auto",
    parties: int | None = None,
    rng: Rng = None,
    workers: int | None = None,
    cluster: Any = None,
    precision: Precision = None,
    progress: Progress | None = None,
) -> Report:
    """The answer, charts, tables, variants, the audit, a story, the readings and the scenario, written to any `path`.

    One seed gives one page, byte for byte. The audit takes about half of the time; `audit=False` leaves it out.
    The other arguments are those of `compare`, with 20,000 parties unless told.
    """
    style, scenario = match(style, tuple(STYLES), "style"), as_scenario(scenario)
    bench = as_bench(method, parties, rng, workers, cluster, precision, progress, USUAL_PARTIES)
    if path is not None:
        check_folder(path)
    comparison = compare_on(bench, [scenario]) if scenario.data.get("variants") else None
    result = comparison.results[comparison.base] if comparison else results_of(bench.evaluate([scenario]))[0]
    drawn = comparison and len(comparison.results) <= MAX_NAMED
    html = page(
        "report.html",
        scenario=scenario,
        result=result,
        charts=_charts(result),
        comparison=comparison,
        variant_charts=[chart(comparison, kind, _TITLES[kind]) for kind in ("survival", "difference") if drawn],
        referee=by_ration(bench, scenario),
        audit=audit_as(scenario, bench.seed) if audit else None,
        story=story(scenario, rng=bench.seed),
        rules=[_about(rule, scenario.journey) for rule in scenario.rules.values()],
        notes=(comparison or result).notes,
        command=_command(bench, parties, style, audit),
        style=style,
        colours=STYLES[style],
    )
    if path is not None:
        write_whole(path, html)
    return Report(html)


def _charts(result: Result) -> list[Chart]:
    """Those that have something to show."""
    kinds = {
        "survival": True,
        "outcomes": result.scenario.journey.can_arrive,
        "stages": True,
        "characters": 1 < len(result.scenario.journey.groups) <= MAX_NAMED,
        "causes": 1 < len(result.curves.causes()) <= MAX_NAMED,
        "stores": bool(result.curves.keys("left")),
    }
    shown = {"survival": {"alive": result}}  # the page has named the rules already
    return [chart(shown.get(kind, result), kind, _TITLES[kind]) for kind, useful in kinds.items() if useful]


def _command(bench: Bench, parties: int | None, style: str, audit: bool) -> str:
    flags = f"--seed {bench.seed}" + (f" --parties {bench.parties}" if parties else "")
    flags += f" --precision {100 * bench.precision:.10g}%" if bench.precision else ""
    flags += f" --{bench.method}" if bench.method != "auto" else ""
    flags += f" --style {style}" * (style != "light") + " --no-audit" * (not audit)
    return f"survsim report scenario.toml {flags} -o report.html"


def _about(rule: Rule, journey: Journey) -> dict[str, Any]:
    prefix = f"rules.{rule.label}."
    knobs = [
        {"Knob": knob.key.removeprefix(prefix), "Value": knob.value, "Meaning": knob.description}
        for knob in catalog.knobs(rule)
    ]
    told = {"readings": readings.that_matter(rule, journey), "notice": getattr(rule, "notice", "")}
    about = "" if catalog.about(rule) == WrittenRule.__doc__ else catalog.about(rule)
    return {"name": rule.shown_name, "about": about, "knobs": knobs, **told}
