"""`compare` and `run`: how a party fares."""

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from survsim.cli import reading
from survsim.cli.flags import At, Drawing, File, Format, Of, Rules, Running, Set, text
from survsim.cli.inputs import changes, scenario_from
from survsim.cli.page import Answer, Block, Table, Title, Words
from survsim.cli.sketch import Sketch
from survsim.errors import InputError
from survsim.notation.time import DAY, Seconds
from survsim.publish.tables import percent, show

if TYPE_CHECKING:
    from survsim.api.compare import Comparison
    from survsim.api.result import Result
    from survsim.scenario.scenario import Scenario

FIRST_LOOK = 10_000  # parties for each ruleset of the built-in crossing
COMPARISON_CHARTS = ("survival", "causes", "stores", "outcomes", "endings", "counts", "difference")
RESULT_CHARTS = ("survival", "stages", "causes", "characters", "stores", "outcomes", "endings", "counts")
_IN_BRIEF = "Each ruleset reads the crossing in its own way; --notes says how."
_NEXT_STEPS = "Next: survsim compare --chart curves.svg, or survsim new trip.toml"


def compare(
    *,
    files: Annotated[
        list[str] | None, Argument(metavar="[FILE]...", help="Scenario files or shipped examples.")
    ] = None,
    rules: Annotated[str | None, text(shape="A,B,C+D", help="Rulesets or rule files; + plays two together.")] = None,
    of: Of = None,
    settings: Set = None,
    at: At = None,
    running: Running,
    drawing: Drawing,
    format: Format = "table",
    notes: Annotated[bool, Option("--notes", help="Say how each ruleset reads the built-in crossing.")] = False,
) -> None:
    """Set rulesets, variants or files side by side.

    With no file, a built-in desert crossing is played under each ruleset. One file is set beside its variants.
    Kinds of chart: survival, difference, causes, stores, outcomes, endings, counts.

    \b
    Examples:
      survsim compare
      survsim compare deadlands --chart variants.svg
      survsim compare --rules deadlands,wsg --set "water.carried=8 gallons"
    """
    from survsim.api.compare import USUAL_RULES, compare
    from survsim.scenario.scenario import EXAMPLES, example
    from survsim.scenario.turning import is_knob

    drawing.check(COMPARISON_CHARTS, *files or ())
    first_look = not files and rules is None
    asked = changes(settings)
    # The rulesets that are to be played are not the scenario's yet, so their knobs wait for them.
    knobs = {key: asked.pop(key) for key in list(asked) if is_knob(key) and (first_look or rules is not None)}
    scenarios = [scenario_from(file) for file in files or ()] or [example()]
    scenarios = [scenario.set(asked) if asked else scenario for scenario in scenarios]
    for scenario in scenarios:
        _check_times(scenario, at)
    if files and len(files) == 1 and rules is None and not scenarios[0].data.get("variants"):
        raise InputError(f"{files[0]}: has no [variants] to compare. Add some, name another file, or give --rules.")
    with running.arguments("simulate" if first_look else "auto") as arguments:
        if first_look and running.parties is None and running.precision is None:
            arguments["parties"] = FIRST_LOOK
        played = USUAL_RULES if first_look else rules
        comparison = compare(scenarios, rules=played, knobs=knobs, of=of or "alive", **arguments)
    drawing.save(comparison)
    how = reading.method(comparison.parties, comparison.seed, " each")
    if len(scenarios) == 1:
        title = reading.title(scenarios[0], settings, how, rules=not first_look and rules is None)
    else:
        title = Title(f"{len(scenarios)} scenarios", [*reading.changed(settings), how])
    if not files and not settings:
        title = Title(title.name, [reading.opening(EXAMPLES / "crossing.toml"), *title.details])
    remarks = comparison.notes
    if first_look and not (notes or settings):
        remarks = (_IN_BRIEF, _NEXT_STEPS) if format == "table" and drawing.chart is None else (_IN_BRIEF,)
    Answer(
        title,
        page=lambda: _compared(comparison, at),
        data=lambda: comparison.to_dict(at) | ({"results": _each_at(comparison, at)} if at else {}),
        rows=lambda: _rows_at(comparison, at) if at else comparison.rows(),
        notes=remarks,
    ).print(format)


def _compared(comparison: "Comparison", at: list[str] | None) -> Iterator[Block]:
    from survsim.publish import summaries

    yield Table(summaries.side_by_side(comparison.rows(), False, comparison.of))  # the verdicts give the margins
    if at:
        shares: dict[str, dict[str, str]] = {name: {"Alive after": name} for name in comparison.results}
        for row in _rows_at(comparison, at):
            shares[row["name"]][str(Seconds(round(row["day"] * DAY)))] = percent(row["alive"])
        yield Table(list(shares.values()))
    yield _sketch(comparison.results)
    points = "Points are the difference in those alive. " * (comparison.of.name == "alive")
    yield Words([f"{points}Against {comparison.base}:", *comparison.verdicts])


def _each_at(comparison: "Comparison", at: list[str]) -> dict[str, Any]:
    return {name: result.to_dict(at) for name, result in comparison.results.items()}


def _rows_at(comparison: "Comparison", at: list[str]) -> list[dict[Any, Any]]:
    results = comparison.results.items()
    return [{"name": name, **row} for name, result in results for row in result.survival(at).to_dict("records")]


def run(
    *,
    file: File,
    rules: Rules = None,
    settings: Set = None,
    at: At = None,
    running: Running,
    drawing: Drawing,
    format: Format = "table",
) -> None:
    """Give the odds of one scenario.

    It simulates 100,000 parties, unless told otherwise.
    Kinds of chart: survival, stages, causes, characters, stores, outcomes, endings, counts.

    \b
    Examples:
      survsim run crossing --at "36 hours" --at "10 days"
      survsim run crossing --set party.count=1 --exact --format json
      survsim run journey --chart stages.png --kind stages
    """
    from survsim.api.run import as_bench, results_of

    drawing.check(RESULT_CHARTS, file)
    scenario = scenario_from(file, rules, settings)
    times = _check_times(scenario, at)
    with running.arguments("simulate") as arguments:
        (result,) = results_of(as_bench(**arguments).evaluate([scenario]))
    drawing.save(result)
    variants = ["Its variants are not run here. `survsim compare` sets them beside it."]
    Answer(
        reading.title(scenario, settings, reading.method(result.parties, result.seed)),
        page=lambda: _ran(result, times),
        data=lambda: result.to_dict(at),
        rows=lambda: result.survival(at).to_dict("records"),
        notes=[*result.notes, *(variants if scenario.data.get("variants") else [])],
    ).print(format)


def _ran(result: "Result", times: list[Seconds] | None) -> Iterator[Block]:
    from survsim.publish import summaries, words

    yield Words([words.answer(result)])
    yield Table(summaries.over_time(result, times))
    yield _sketch({result.scenario.name: result})
    yield Words(list(_facts(result)))
    if len(result.scenario.journey.groups) > 1:
        ends = result.characters(Seconds(result.curves.end)).to_dict("records")
        yield Table(
            [
                {"At the end": e["name"], "Alive": percent(e["alive"]), "On their feet": percent(e["standing"])}
                for e in ends
            ]
        )
    yield from (Table(rows(result)) for rows in (summaries.endings, summaries.tactics, summaries.counts))


def _facts(result: "Result") -> Iterator[str]:
    from survsim.publish.words import duration

    summary, milestones = result.curves.summary(), result.curves.milestones()
    half, journey = summary["median_day"], result.scenario.journey
    median = "more than half live to the end" if half is None else f"half are dead within {duration(half, journey)}"
    if not journey.can_arrive:
        yield f"Expected time alive within the journey: {duration(summary['expected_days_alive'], journey)}; {median}."
    elif half is not None:
        yield f"{median.capitalize()}."
    if summary["causes"]:
        yield f"Deaths: {', '.join(f'{cause} {percent(share)}' for cause, share in summary['causes'].items())}."
    if journey.can_arrive and (day := milestones["median_arrival_day"]):
        yield f"{percent(milestones['arrived'])} of parties arrive, half within {duration(day, journey)}."
    for name, store in milestones["stores"].items():
        day = store["median_dry_day"]
        when = f", in half within {duration(day, journey)}" if day else ""
        left = f"{show(round(store['left'], 1))} {store['unit']} left on average"
        yield f"{name.capitalize()}: runs out in {percent(store['ran_dry'])} of parties{when}; {left}."


def _check_times(scenario: "Scenario", at: list[str] | None) -> list[Seconds] | None:
    """Read before the run, so that a slip costs no waiting."""
    from survsim.api.result import times_within
    from survsim.rule.fields import at_key

    with at_key("--at"):
        return times_within(scenario, at) if at else None


def _sketch(results: Mapping[str, "Result"]) -> Sketch:
    import numpy as np

    from survsim.publish import summaries, words

    def alive(result: "Result") -> Any:
        return lambda times: result.curves.survival(np.array(times).round().astype(np.int64))["alive"]

    longest = max((result.curves for result in results.values()), key=lambda curves: curves.end)
    end, times = longest.end, summaries.milestones(longest, 8)
    labels = [words.duration(time / DAY, longest.journey) for time in times]
    unit = labels[-1].split()[-1]  # said once, on the last
    labels[:-1] = (re.sub(f" {unit.removesuffix('s').removesuffix('e')}e?s?$", "", label) for label in labels[:-1])
    ticks = dict(zip(map(float, times), labels, strict=True))
    return Sketch("Characters alive", {name: alive(result) for name, result in results.items()}, end, {0: "0"} | ticks)
