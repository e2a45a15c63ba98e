"""A slider with a box beside it, for the explorer. Importing this needs ipywidgets."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import ipywidgets as widgets
import traitlets

from survsim.analysis.spans import figure, span
from survsim.errors import InputError
from survsim.scenario.overrides import parse_value

# The slider's own readout takes typing and then ignores it, so it shows only during a drag, over the box.
STYLE = """<style>
.survsim-slider { overflow: visible; min-width: 0; }
.survsim-slider .widget-readout { display: none; }
.survsim-slider:active .widget-readout {
  display: block; position: absolute; left: 100%; z-index: 1; width: 8em; max-width: none; margin: 0 4px;
  background: var(--jp-layout-color1, white); pointer-events: none;
}
</style>"""


class Slider(widgets.HBox):  # type: ignore[misc]
    """`value` is the last thing that was slid to or typed. A typed value need not be one of the `options`."""

    value = traitlets.Any()

    def __init__(self, options: Sequence[Any], value: Any, layout: Mapping[str, str], tooltip: str) -> None:
        self.options, self._first = tuple(options), value
        both = {"continuous_update": False, "tooltip": tooltip}  # JupyterLab cannot draw an HBox that has a tooltip
        self.bar = widgets.SelectionSlider(options=self.options, value=value, layout={"flex": "1 1 0"}, **both)
        self.bar.add_class("survsim-slider")
        self.box = widgets.Text(str(value), layout={"flex": "0 0 8em", "width": "8em"}, **both)
        super().__init__([self.bar, self.box], value=value, layout=layout)
        self._is_showing = False
        self.bar.observe(self._slid, "value")
        self.box.observe(self._typed, "value")
        self.observe(self._show, "value")

    def _slid(self, _change: object) -> None:
        if not self._is_showing:
            self.value = self.bar.value

    def _typed(self, _change: object) -> None:
        if not self._is_showing:
            self.value = self.read(self.box.value)
            self._show()  # the same value may have been typed in another way

    def read(self, typed: Any) -> Any:
        """A bare number takes the slider's unit, and an emptied box goes back to the first value."""
        text = str(typed).strip()
        if not text or text == str(self._first):
            return self._first
        value = parse_value(text)
        with suppress(InputError):
            if type(value) in (int, float) and (like := figure(self._first)) and (bare := figure(value)):
                return like.at(bare.number)
        return value

    def _show(self, _change: object = None) -> None:
        self._is_showing = True
        try:
            self.box.value = str(self.value)
            self.bar.value = self._nearest()
        finally:
            self._is_showing = False

    def _nearest(self) -> Any:
        """The last option that the value reaches, in whatever unit it was typed."""
        if self.value in self.options:
            return self.value
        try:
            reached = bisect_left(self.options, True, key=lambda option: not span(option, self.value).rising)
        except InputError:
            return self.bar.value
        return self.options[max(reached - 1, 0)]
