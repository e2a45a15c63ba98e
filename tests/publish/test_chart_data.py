"""A chart is plain data, which needs numpy alone."""

import json
import subprocess
import sys

import numpy as np
import pytest

from survsim.publish.axes import share_axis
from survsim.publish.choices import choice_map

WITHOUT = """
import json, sys
sys.modules.update(dict.fromkeys(["pandas", "matplotlib", "markupsafe", "jinja2"]))
import survsim
from survsim.api.plot import chart
from survsim.api.run import as_bench
from survsim.api.sweep import sweep_on

journey, few = survsim.example("journey"), {"parties": 100, "rng": 1}
result = survsim.simulate(journey, **few)
crossing = survsim.example("crossing")
compared = survsim.compare(crossing, rules="srd-2014,srd-2024", method="simulate", **few)
swept = sweep_on(as_bench("simulate", 100, 1, 1, None, None, None), crossing, {"duration": "2..4 days"})
tuned = survsim.tune(crossing, "duration", ("2 days", "4 days"), method="simulate", **few)
things = result, compared, survsim.lasts("d6"), survsim.lasts("d6", "d8"), tuned
charts = [thing.chart(kind) for thing in things for kind in thing._charts()] + [chart(swept), chart(swept, "heat")]
print(json.dumps([one.to_dict() for one in charts], allow_nan=False))
"""


def test_every_chart_is_reached_with_no_pandas_or_matplotlib():
    run = subprocess.run([sys.executable, "-c", WITHOUT], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    charts = json.loads(run.stdout)
    assert {"lines", "stack", "bars", "heat"} <= {chart["kind"] for chart in charts}
    assert all(chart[part] for chart in charts for part in ("title", "subtitle", "caption", "alt"))
    assert charts[0]["lines"][0]["colour"]["light"] == "#0072b2"


@pytest.mark.parametrize(
    ("shares", "ends", "is_cut"),
    [
        ([1, 0.3], ("0%", "100%"), False),
        ([1, 0.86], ("85%", "100%"), True),
        ([1, 0.9999], ("99%", "100%"), True),
        ([1, 1], ("0%", "100%"), False),
        ([0, 0.07], ("0%", "8%"), False),
    ],
)
def test_an_axis_of_shares_is_fitted_where_they_would_crowd(shares, ends, is_cut):
    axis = share_axis([np.array(shares)])
    assert ((axis.ticks[0].text, axis.ticks[-1].text), axis.is_cut) == (ends, is_cut)


def test_a_map_keys_the_choices_that_it_uses():
    plot = choice_map(
        ("Day", [1, 2]), ("Die", ["d4", "d6"]), [["rest", None], ["march", "rest"]], ["march", "x", "rest"]
    )
    assert (plot.x_edges, plot.y_edges) == ([0.5, 1.5, 2.5], [-0.5, 0.5, 1.5])
    assert [(swatch.name, swatch.colour.number) for swatch in plot.key] == [("march", 0), ("rest", 2)]
