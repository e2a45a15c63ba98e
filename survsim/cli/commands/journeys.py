"""`compare` and `run`: how a party fares."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from survsim.answers import reading
from survsim.answers.blocks import Title
from survsim.answers.journeys import compared, counted, ran, rows_at
from survsim.cli.flags import At, Drawing, File, Format, Of, Playing, Rules, Running, Set, text
from survsim.cli.inputs import changes, scenario_from
from survsim.cli.page import Answer
from survsim.cli.sketch import Sketch
from survsim.errors import InputError
from survsim.notation.names import find
from survsim.notation.time import DAY, Seconds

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
    playing: Playing,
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
        comparison = compare(scenarios, rules=played, knobs=knobs, of=of or "alive", best=playing.asked, **arguments)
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
        page=lambda: compared(
            comparison, _sketch({comparison.labels[name]: one for name, one in comparison.results.items()}), at
        ),
        data=lambda: comparison.to_dict(at) | ({"results": _each_at(comparison, at)} if at else {}),
        rows=lambda: rows_at(comparison, at) if at else comparison.rows(),
        notes=remarks,
    ).print(format)


def _each_at(comparison: "Comparison", at: list[str]) -> dict[str, Any]:
    return {name: result.to_dict(at) for name, result in comparison.results.items()}


def run(
    *,
    file: File,
    of: Of = None,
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
    from survsim.analysis.measures import measure_of
    from survsim.api.run import as_bench, results_of

    drawing.check(RESULT_CHARTS, file)
    scenario = scenario_from(file, rules, settings)
    times = _check_times(scenario, at)
    if of:
        measure_of(of, [scenario.journey])  # a slip costs no waiting
    with running.arguments("simulate") as arguments:
        (result,) = results_of(as_bench(**arguments).evaluate([scenario]))
    drawing.save(result, **({"of": of} if of and find(drawing.kind or "survival", ["survival"]) else {}))
    variants = ["Its variants are not run here. `survsim compare` sets them beside it."]
    Answer(
        reading.title(scenario, settings, reading.method(result.parties, result.seed)),
        page=lambda: [*ran(result, _sketch({scenario.name: result}), times, of), counted(result)],
        data=lambda: result.to_dict(at),
        rows=lambda: result.survival_rows(at),
        notes=[*result.notes, *(variants if scenario.data.get("variants") else [])],
    ).print(format)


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
