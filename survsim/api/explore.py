"""Sliders and menus for a scenario, in a notebook."""

from collections.abc import Mapping
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

from survsim.analysis.spans import figure
from survsim.api.controls import as_text, explorable, menu, scale
from survsim.api.plot import chart
from survsim.api.result import Result
from survsim.api.run import Rng, Source, as_bench, as_scenario, results_of
from survsim.api.tune import tried_values
from survsim.errors import InputError, SurvsimError
from survsim.notation.names import match
from survsim.notation.own_units import using
from survsim.publish import words
from survsim.publish.pages import part
from survsim.publish.style import style_named
from survsim.rules.catalog import Knob
from survsim.scenario.overrides import parse_value
from survsim.scenario.scenario import Scenario, example

USUAL_PARTIES = 10_000
_MOST_STOPS = 1000
_UNSET = "(unset)"


class Explorer:
    """`scenario`, `result` and `toml` follow the `controls`, which are widgets by key.

    Every setting is played on one seed and one set of tables, so the curve moves only because of the change.
    """

    def __init__(self, scenario: Scenario, parties: int, rng: Rng, method: str, style: str) -> None:
        import ipywidgets as widgets

        self._base = scenario.set({"variants": None})
        self._bench, self._style = as_bench(method, parties, rng), style
        self._first = self.result = self._play(self._base)
        self._knobs = explorable(self._base)
        self.controls: dict[str, Any] = {knob.key: _control(self._base, knob) for knob in self._knobs}
        self._untouched = {key: control.value for key, control in self.controls.items()}
        self._holding = False
        self._problem, self._view, self._file = widgets.HTML(), widgets.HTML(), widgets.HTML()
        for control in self.controls.values():
            control.observe(self._moved, "value")
        self.widget = self._arrange()
        self.redraw()

    @property
    def scenario(self) -> Scenario:
        return self.result.scenario

    @property
    def toml(self) -> str:
        return self.scenario.to_toml()

    @property
    def changes(self) -> dict[str, Any]:
        """What differs from the start, as `Scenario.set` takes it. An emptied box removes its key."""
        moved = {key: control for key, control in self.controls.items() if control.value != self._untouched[key]}
        return {key: _read(control) for key, control in moved.items()}

    def set(self, values: Mapping[str, Any]) -> None:
        """Move several controls, as a hand would, and redraw once."""
        settled = {}
        for typed, value in values.items():
            control = self.controls[key := match(typed, tuple(self.controls), "control")]
            if hasattr(control, "read"):
                settled[control] = control.read(value)
                continue
            offered = {str(option): option for option in getattr(control, "options", ())}
            settled[control] = offered[match(str(value), tuple(offered), f"{key} value")] if offered else value
        self._holding = True
        try:
            for control, value in settled.items():
                control.value = value
        finally:
            self._holding = False
        self.redraw()

    def reset(self) -> None:
        self.set(self._untouched)

    def redraw(self) -> None:
        """A setting that cannot be played leaves the last chart, under a message that says why."""
        try:
            changes = self.changes
            self.result = self._play(self._base.set(changes)) if changes else self._first
        except SurvsimError as error:
            self._problem.value = part("problem", str(error))
            return
        drawn = chart({"now": self.result, "at first": self._first} if changes else self.result)
        self._problem.value = ""
        self._view.value = part("answer", [words.answer(self.result)], drawn, [], self.result.notes, self._style)
        self._file.value = part("scenario_file", self.toml)

    def _moved(self, _change: object) -> None:
        if not self._holding:
            self.redraw()

    def _play(self, scenario: Scenario) -> Result:
        return results_of(self._bench.evaluate([scenario]))[0]

    def _arrange(self) -> Any:
        import ipywidgets as widgets

        from survsim.api.slider import STYLE

        groups: dict[str, list[Any]] = {}
        for knob in self._knobs:
            owners = [name for name in self._base.rules if knob.key.startswith(f"rules.{name}.")]
            name = words.knob(knob.key.removeprefix(f"rules.{owners[0]}.") if owners else knob.key)
            label = widgets.HTML(part("knob", name, knob.description), layout={"flex": "0 0 30%"})
            row = widgets.HBox([label, self.controls[knob.key]], layout={"flex": "none", "align_items": "center"})
            groups.setdefault(owners[0] if owners else "Journey", []).append(row.add_class("survsim-knob"))
        pages = [
            widgets.VBox(rows, layout={"max_height": "25em", "overflow": "hidden auto"}) for rows in groups.values()
        ]
        reset = widgets.Button(description="Start over")
        reset.on_click(lambda _: self.reset())
        panel = widgets.VBox([widgets.Tab(pages, titles=list(groups)), reset], layout={"flex": "1 1 28em"})
        view = widgets.VBox([self._problem, self._view], layout={"flex": "2 1 26em"})
        beside = widgets.Box([panel, view], layout={"flex_flow": "row wrap", "grid_gap": "0 1em"})
        file = widgets.Accordion([self._file], titles=["The scenario, to take away"])
        return widgets.VBox([beside, file, widgets.HTML(STYLE, layout={"display": "none"})])

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self.widget._repr_mimebundle_(**options) | {"text/plain": repr(self)}

    def __repr__(self) -> str:
        return f"<Explorer of {self.scenario.name!r}: run this cell in Jupyter to move its sliders>"


def explore(
    scenario: Source | None = None,
    parties: int = USUAL_PARTIES,
    rng: Rng = None,
    *,
    method: str = "simulate",
    style: str = "light",
) -> Explorer:
    """Controls for every knob, with the curve redrawn as they move. With no scenario, it is the desert crossing."""
    if find_spec("ipywidgets") is None:
        raise SurvsimError("the explorer needs Jupyter and ipywidgets, which come with survsim's `notebooks` extra")
    style_named(style)
    return Explorer(example() if scenario is None else as_scenario(scenario), parties, rng, method, style)


def _control(scenario: Scenario, knob: Knob) -> Any:
    """A tick box, a menu or a slider, or else a box to type in."""
    import ipywidgets as widgets

    from survsim.api.slider import Slider

    look: dict[str, Any] = {
        "layout": {"flex": "1 1 0", "width": "auto", "min_width": "0"},
        "tooltip": knob.description or knob.key,
    }
    if isinstance(knob.value, bool):
        return widgets.Checkbox(knob.value, indent=False, **look)
    if not isinstance(knob.value, (list, dict)):
        if choices := menu(scenario, knob):
            return widgets.Dropdown(
                options=[_UNSET if one is None else one for one in choices], index=choices.index(knob.value), **look
            )
        if len(values := scale(scenario, knob)) > 1:
            return Slider(_as_tuned(scenario, knob, values), knob.value, **look)
    return widgets.Text(as_text(knob.value), continuous_update=False, **look)


def _as_tuned(scenario: Scenario, knob: Knob, values: list[Any]) -> list[Any]:
    """The same range in the steps that `tune` takes, so that the slider can stop at its answer."""
    with suppress(InputError), using(scenario.journey.units):
        fine = tried_values(scenario, knob.key, (values[0], values[-1]), None)
        if len(values) < fine.size <= _MOST_STOPS:
            stops = {at.number: one for one in (*fine.values(), *values) if (at := figure(one))}
            return [stops[number] for number in sorted(stops)] if knob.value in stops.values() else values
    return values


def _read(control: Any) -> Any:
    if hasattr(control, "options") or isinstance(control.value, bool):
        return control.value
    return parse_value(control.value) if control.value.strip() else None
