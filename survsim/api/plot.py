"""Any result as a chart."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from survsim.analysis.lasting.distribution import Lasting
from survsim.api.compare import Comparison
from survsim.api.result import Result
from survsim.api.tune import Tuning
from survsim.errors import InputError, hint
from survsim.notation.names import match
from survsim.publish import lifetimes, studies, survival, words
from survsim.publish.diagram import diagram
from survsim.publish.files import FilePath, write_whole
from survsim.publish.frame import Chart
from survsim.publish.images import draw, image, image_format, show
from survsim.rule.base import Rule
from survsim.scenario.scenario import Scenario

Kinds = dict[str, Callable[..., Chart]]  # the first is the default


def plot(thing: Any, kind: str | None = None, *, ax: Axes | None = None, style: str = "light", **options: Any) -> Axes:
    """Draw a result in the "light", "dark" or "print" style. `title=` replaces the title.

    These are the kinds of chart for each thing, the default first, with their options:

    - a Result: "survival" (`of`), "stages" (`rule`), "causes", "characters", "stores" (`store`)
    - a Comparison, or a dict of Results by name: "survival", "causes", "stores"; a Comparison also has "difference"
    - what `lasts` gives: "at least", "exactly"
    - a sweep: "lines", "heat" (both take `of` and `x`); a sensitivity table: "bars" (`top`); a Tuning: "lines"
    - a Scenario or a Rule: "diagram"
    """
    if ax is not None and not isinstance(ax, Axes):
        raise InputError(f"ax must be one set of matplotlib axes, not {type(ax).__name__}")
    made = chart(thing, kind, **options)
    return show(made, style) if ax is None else draw(made, style, ax)


def save(thing: Any, path: FilePath, kind: str | None = None, *, style: str | None = None, **options: Any) -> Path:
    """Write a chart as SVG, PNG or PDF, by the ending of `path`. Takes axes, a figure, or what `plot` takes."""
    format = image_format(path)
    if not isinstance(thing, (Axes, Figure)):
        thing = draw(chart(thing, kind, **options), style or "light")
    elif kind or style or options:
        raise InputError("this chart is already drawn. Give its kind, style and options to plot, or save the result.")
    return write_whole(path, image(thing.figure.figure, format))


def chart(thing: Any, kind: str | None = None, title: str | None = None, **options: Any) -> Chart:
    """The chart that `plot` would draw."""
    kinds = _kinds(thing)
    if isinstance(kind, Axes):
        raise InputError("give axes by name, as in plot(ax=ax)")
    kind = match(kind, tuple(kinds), "kind of chart") if kind else next(iter(kinds))
    known = ["title", "style", *inspect.signature(kinds[kind]).parameters]
    if unknown := [option for option in options if option not in known]:
        raise InputError(f'a "{kind}" chart has no option "{unknown[0]}". {hint(unknown[0], known)}')
    made = kinds[kind](**options)
    return made if title is None else replace(made, title=str(title))


def _kinds(thing: Any) -> Kinds:
    if isinstance(thing, Result):
        runs = {words.rules_of(thing): thing}
        return _each(runs, survival.survival, survival.stages, survival.causes, survival.characters, survival.stores)
    if isinstance(thing, Comparison):
        gaps = {"difference": lambda: survival.difference(thing.results, thing.difference().to_dict("records"))}
        return _kinds(thing.results) | gaps
    if isinstance(thing, (Scenario, Rule)):
        return {"diagram": partial(_diagram, thing)}
    if isinstance(thing, Mapping) and _all(Result, thing.values()):
        named = {str(name): result for name, result in thing.items()}
        return _each(named, survival.survival, survival.causes, survival.stores)
    if isinstance(thing, Lasting) or (isinstance(thing, (list, tuple)) and _all(Lasting, thing)):
        things = [thing] if isinstance(thing, Lasting) else thing
        return {"at least": partial(lifetimes.at_least, things), "exactly": partial(lifetimes.exactly, things)}
    if isinstance(thing, Tuning):
        sentence = thing.sentence.replace(f" {thing.key} ", f" {words.knob(thing.key)} ", 1)
        return {"lines": lambda: studies.tuning(thing.table(), thing.of, thing.target, sentence)}
    made_by = getattr(thing, "attrs", {}).get("kind")
    if made_by == "sweep":
        return {"lines": partial(studies.sweep_lines, thing), "heat": partial(studies.sweep_heat, thing)}
    if made_by == "sensitivity":
        return {"bars": partial(studies.sensitivity, thing)}
    raise InputError(
        f"there is no chart of this {type(thing).__name__}. Give a scenario, a rule, "
        "or what simulate, solve, compare, lasts, sweep, tune or sensitivity returned."
    )


def _each(runs: survival.Runs, *charts: Callable[..., Chart]) -> Kinds:
    return {make.__name__: partial(make, runs) for make in charts}


def _all(kind: type, things: Any) -> bool:
    return len(things) > 0 and all(isinstance(thing, kind) for thing in things)


def _diagram(thing: Scenario | Rule) -> Chart:
    """A rule on its own is played on the journey that an audit would try it on."""
    from survsim.analysis.transitions import transitions
    from survsim.api.audit import as_audited

    thing = as_audited(thing)
    return diagram(thing.name, " + ".join(thing.rules), transitions(thing))
