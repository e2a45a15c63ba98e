"""Any result as a chart."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from survsim.api.compare import charts_of_several
from survsim.api.lasts import Lasting, Lastings
from survsim.api.result import Result
from survsim.api.shown import Drawn
from survsim.errors import InputError
from survsim.publish import studies
from survsim.publish.chart import Chart
from survsim.publish.diagram import diagram
from survsim.publish.files import FilePath, write_whole
from survsim.publish.kinds import Kinds, chosen
from survsim.rule.base import Rule
from survsim.scenario.scenario import Scenario

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot(
    thing: Any, kind: str | None = None, *, ax: "Axes | None" = None, style: str = "light", **options: Any
) -> "Axes":
    """Draw a result in the "light", "dark" or "print" style. `title=` replaces the title.

    These are the kinds of chart for each thing, the default first, with their options:

    - a Result: "survival" (`of`), "stages" (`rule`), "causes", "characters", "stores" (`store`), "outcomes",
      "endings", "counts"
    - a Comparison, or a dict of Results by name: all but "stages" and "characters"; a Comparison adds "difference"
    - what `lasts` gives: "at least", "exactly"
    - a sweep: "lines", "heat" (both take `of` and `x`); a sensitivity table: "bars" (`top`); a Tuning: "lines"
    - a Scenario or a Rule: "diagram"
    """
    from survsim.publish.drawing.images import plotted

    return plotted(chart(thing, kind, **options), ax, style)


def save(thing: Any, path: FilePath, kind: str | None = None, *, style: str | None = None, **options: Any) -> Path:
    """Write a chart as SVG, PNG or PDF, by the ending of `path`. Takes axes, a figure, or what `plot` takes."""
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from survsim.publish.drawing.images import draw, image, image_format

    format = image_format(path)
    if not isinstance(thing, (Axes, Figure)):
        thing = draw(chart(thing, kind, **options), style or "light")
    elif kind or style or options:
        raise InputError("this chart is already drawn. Give its kind, style and options to plot, or save the result.")
    return write_whole(path, image(thing.figure.figure, format))


def chart(thing: Any, kind: str | None = None, title: str | None = None, **options: Any) -> Chart:
    """The chart that `plot` would draw, as plain data. It needs neither matplotlib nor pandas."""
    return chosen(_kinds(thing), kind, title, **options)


def _kinds(thing: Any) -> Kinds:
    if isinstance(thing, Drawn):
        return thing._charts()
    if isinstance(thing, (Scenario, Rule)):
        return {"diagram": partial(_diagram, thing)}
    if isinstance(thing, Mapping) and _all(Result, thing.values()):
        return charts_of_several({str(name): result for name, result in thing.items()})
    if isinstance(thing, (list, tuple)) and _all(Lasting, thing):
        return Lastings(thing)._charts()
    if isinstance(thing, Chart):
        return {thing.kind: lambda: thing}
    if isinstance(thing, studies.Study):
        return studies.kinds(thing)
    if getattr(thing, "attrs", {}).get("kind") in ("sweep", "sensitivity"):
        return studies.kinds(studies.Study(thing.to_dict("records"), thing.attrs))
    raise InputError(
        f"there is no chart of this {type(thing).__name__}. Give a scenario, a rule, "
        "or what simulate, solve, compare, lasts, sweep, tune or sensitivity returned."
    )


def _all(kind: type, things: Any) -> bool:
    return len(things) > 0 and all(isinstance(thing, kind) for thing in things)


def _diagram(thing: Scenario | Rule) -> Chart:
    """A rule on its own is played on the journey that an audit would try it on."""
    from survsim.analysis.transitions import transitions
    from survsim.api.audit import as_audited

    thing = as_audited(thing)
    return diagram(thing.journey, transitions(thing))
