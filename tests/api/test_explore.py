import tomllib

import pytest
from publish.pictures import desert, perilous

import survsim
from survsim import InputError
from survsim.api.tune import tried_values

widgets = pytest.importorskip("ipywidgets")


@pytest.fixture(scope="module")
def opened():
    return survsim.explore(desert(), parties=300, rng=4)


@pytest.fixture
def explorer(opened):
    opened.reset()
    return opened


def shown(widget):
    return widget.value if isinstance(widget, widgets.HTML) else "".join(map(shown, getattr(widget, "children", ())))


def test_each_kind_of_knob_gets_its_kind_of_control(explorer):
    controls = explorer.controls
    assert controls["rules.deadlands.every"].options == tuple(f"{n} hours" for n in range(6, 25))
    assert {"0 pints", "40 pints", "80 pints"} <= set(controls["water.carried"].options)
    assert {"d4", "d6", "d12"} <= set(controls["party.Drover.vigor"].options)
    assert controls["rules.deadlands.spend_chips"].options == ("spiral", "collapse", "any")
    assert controls["rules.deadlands.dire_thirst"].value is False


def test_a_moved_slider_gives_what_a_fresh_run_of_its_toml_gives(explorer):
    before = shown(explorer.widget)
    explorer.controls["water.carried"].value = "24 pints"
    taken = survsim.Scenario(tomllib.loads(explorer.toml))
    assert taken.data == desert().set({"water.carried": "24 pints"}).data
    assert explorer.result.survival().equals(survsim.simulate(taken, 300, rng=4).survival())
    assert shown(explorer.widget) != before
    explorer.reset()
    assert shown(explorer.widget) == before


@pytest.mark.parametrize(
    ("typed", "played", "bar"),
    [("63", "63 pints", "63 pints"), ("500 pints", "500 pints", "160 pints"), ("3 gallons", "3 gallons", "24 pints")],
)
def test_a_value_typed_beside_a_slider_is_played_and_saved(explorer, typed, played, bar):
    slider = explorer.controls["water.carried"]
    slider.box.value = typed
    assert (slider.box.value, slider.bar.value) == (played, bar)
    assert f'carried = "{played}"' in explorer.toml
    slider.bar.value = "20 pints"
    assert slider.box.value == explorer.scenario.data["water"]["carried"] == "20 pints"
    slider.box.value = ""
    assert (slider.box.value, explorer.changes) == ("40 pints", {})


def test_a_slip_beside_a_slider_says_why(explorer):
    explorer.controls["water.carried"].box.value = "lots"
    assert "lots" in shown(explorer.widget)
    assert 'carried = "40 pints"' in explorer.toml


@pytest.mark.parametrize("between", [("8 pints", "96 pints"), ("2 gallons", "12 gallons")])
def test_a_slider_stops_at_each_value_that_tune_tries(between):
    scenario = desert(duration="3 days").set({"water.carried": between[1]})
    tried = tried_values(scenario, "water.carried", between, None)
    assert set(tried.values()) <= set(survsim.explore(scenario, parties=10).controls["water.carried"].options)


def test_a_setting_that_cannot_be_played_says_why_and_keeps_the_chart():
    explorer = survsim.explore(desert(water={"ration": ["full", "none"]}, duration="3 days"), parties=50, rng=1)
    first = explorer.result
    explorer.set({"water.ration": "hlaf"})
    assert explorer.result is first
    assert "Did you mean &#34;half&#34;" in shown(explorer.widget)
    explorer.set({"water.ration": '["half", "none"]'})
    assert explorer.scenario.data["water"]["ration"] == ["half", "none"]
    assert "Did you mean" not in shown(explorer.widget)


def test_a_rule_written_in_toml_has_controls_too():
    explorer = survsim.explore(perilous(), method="exact")
    explorer.set({"rules.peril.every": "2 days"})
    assert explorer.result.summary()["alive"] == pytest.approx(0.75**2)


def test_an_unknown_control_is_named(explorer):
    with pytest.raises(InputError, match=r'Did you mean "water\.carried"'):
        explorer.set({"water.caried": "8 pints"})
