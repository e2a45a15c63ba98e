import os
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from publish.pictures import AWKWARD, awkward, desert, drawn_texts, faults, perilous

import survsim
from survsim import InputError


@pytest.fixture(autouse=True)
def no_windows():
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def result():
    return survsim.simulate(desert(), 500, rng=7)


def words(ax):
    return [text for text, _ in drawn_texts(ax.figure)]


def test_the_curve_is_the_result():
    line = survsim.solve(perilous()).plot().lines[0]
    assert list(line.get_xdata()) == [0, 1, 2, 3, 4]
    assert list(line.get_ydata()) == pytest.approx([0.75**day for day in range(5)])
    assert line.get_drawstyle() == "steps-post"


def test_a_simulated_curve_has_its_band_and_says_how_to_make_it_again(result):
    ax = result.plot()
    heights = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert heights.min() == result.survival()["low"].min()
    assert ax.get_title() == "Desert"
    assert any(text.startswith("Desert · 500 parties, seed 7 · survsim ") for text in words(ax))


def test_the_difference_is_in_points():
    twice = perilous().set({"rules.peril.every": "12 hours"})
    ax = survsim.compare({"daily": perilous(), "twice": twice}).plot(kind="difference")
    (line,) = (line for line in ax.lines if line.get_label() == "twice")
    assert line.get_ydata()[-1] == pytest.approx(100 * (0.75**8 - 0.75**4))


def test_a_sweep_of_amounts_is_spaced_by_amount_and_a_heat_map_holds_its_figures():
    table = survsim.sweep(perilous(), {"duration": ["4 days", "1 day", "2 days"]})
    line = survsim.plot(table).lines[0]
    assert (list(line.get_xdata()), list(line.get_ydata())) == ([1, 2, 4], pytest.approx([0.75, 0.75**2, 0.75**4]))
    assert {"75%", "56%", "32%"} <= set(words(survsim.plot(table, "heat")))


def test_a_supply_is_drawn_by_its_chance_of_lasting():
    assert list(survsim.lasts("d4").plot().lines[0].get_ydata()[:4]) == pytest.approx([1, 1, 1 / 4, 1 / 16])


def test_a_rules_diagram_names_its_stages():
    assert {"fine", "Fatigued", "Exhausted", "dead"} <= set(words(survsim.plot(desert().rules["deadlands"])))


@pytest.mark.parametrize(
    ("duration", "unit", "tick"),
    [
        ("30 minutes", "Minutes", "30"),
        ("36 hours", "Hours", "36"),
        ("10 days", "Days", "10"),
        ("40 weeks", "Weeks", "40"),
    ],
)
def test_the_time_axis_fits(duration, unit, tick):
    ax = survsim.solve(perilous(duration=duration)).plot()
    assert ax.get_xlabel() == unit
    assert tick in words(ax)


@pytest.mark.parametrize(("format", "start"), [("svg", b"<?xml"), ("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_the_same_input_gives_the_same_bytes_whatever_the_settings_or_the_date(
    tmp_path, monkeypatch, result, format, start
):
    first = survsim.save(result, tmp_path / f"a.{format}").read_bytes()
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    with plt.style.context(["ggplot", {"font.family": "serif", "savefig.bbox": "tight", "figure.dpi": 50}]):
        assert survsim.save(result, tmp_path / f"b.{format}").read_bytes() == first
    assert first.startswith(start)


def test_a_fresh_process_with_no_display_gives_the_same_bytes_without_pyplot(tmp_path):
    code = "import sys, survsim; survsim.save(survsim.lasts('d8', 'd20'), 'a.svg')\n"
    code += "print('matplotlib.pyplot' in sys.modules)"
    env = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
    run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("False\n", "")
    assert (
        survsim.save(survsim.lasts("d8", "d20"), tmp_path / "b.svg").read_bytes() == (tmp_path / "a.svg").read_bytes()
    )


def test_no_setting_changes_and_only_plot_opens_a_figure(tmp_path, result):
    before = dict(matplotlib.rcParams)
    survsim.save(result, tmp_path / "a.svg", style="dark")
    result._repr_html_()
    assert plt.get_fignums() == []
    survsim.save(result.plot(style="print"), tmp_path / "b.svg")
    assert (len(plt.get_fignums()), dict(matplotlib.rcParams)) == (1, before)


def test_two_results_on_one_axes_share_its_labels(result):
    figure, ax = plt.subplots(figsize=(8, 5))
    assert result.plot(ax=ax) is survsim.solve(perilous()).plot(ax=ax) is ax
    first, second = (line for line in ax.lines if line.get_label() in ("deadlands", "peril"))
    assert first.get_color() != second.get_color()
    assert (plt.get_fignums(), ax.get_xlim(), faults(figure)) == ([figure.number], (0, 10), [])


def test_the_dark_style_darkens_the_users_white_figure(result):
    figure, ax = plt.subplots()
    result.plot(ax=ax, style="dark")
    assert figure.get_facecolor() == ax.get_facecolor() != (1, 1, 1, 1)


def test_a_legend_that_the_user_adds_has_every_name(result):
    legend = survsim.plot({"_scout": result, "$5 or $6": result}).legend()
    assert [text.get_text().lstrip("\N{ZERO WIDTH SPACE}") for text in legend.get_texts()] == ["_scout", r"\$5 or \$6"]


def test_names_stay_text_in_an_svg(tmp_path):
    svg = ElementTree.parse(survsim.save(survsim.compare(awkward()), tmp_path / "a.svg", title="bell\a $x$"))
    assert {*AWKWARD, "bell $x$"} <= {text.text for text in svg.iterfind(".//{*}text")}
    assert svg.find(".//{*}script") is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "stage"}, 'Did you mean "stages"'),
        ({"style": "drak"}, 'Did you mean "dark"'),
        ({"of": "standin"}, 'Did you mean "standing"'),
        ({"titel": "x"}, 'Did you mean "title"'),
        ({"kind": "stores", "store": "wine"}, "water"),
        ({"ax": [1, 2]}, "one set of matplotlib axes"),
    ],
)
def test_a_slip_is_named_and_leaves_no_figure(result, options, message):
    with pytest.raises(InputError, match=message):
        result.plot(**options)
    assert plt.get_fignums() == []


def test_what_cannot_be_drawn_or_saved_is_refused(tmp_path, result):
    with pytest.raises(InputError, match="no chart of this DataFrame"):
        survsim.plot(result.survival())
    with pytest.raises(InputError, match="at most 60 lines"):
        survsim.plot(dict.fromkeys(range(61), result))
    assert plt.get_fignums() == []
    with pytest.raises(InputError, match=r"\.svg, \.png or \.pdf"):
        survsim.save(result, tmp_path / "a.jpg")
    with pytest.raises(InputError, match="already drawn"):
        survsim.save(result.plot(), tmp_path / "a.svg", style="dark")
    assert list(tmp_path.iterdir()) == []


def test_a_stack_shows_how_things_stand_at_the_end():
    ax = survsim.solve(perilous()).plot("stages")
    alive = ax.collections[0].get_paths()[0]
    past_the_end = (4 + ax.get_xlim()[1]) / 2
    assert [alive.contains_point((past_the_end, 0.75**4 + off)) for off in (-0.01, 0.01)] == [True, False]


def test_several_dice_are_each_named_on_their_own_line():
    ax = survsim.lasts("d6", "d20", "d10").plot()
    for line in (line for line in ax.lines if line.get_label().startswith("d")):
        ((x, y),) = (text.get_position() for text in ax.texts if text.get_text() == line.get_label())
        assert 0.2 < y == pytest.approx(np.interp(x, *line.get_data()))
    assert faults(ax.figure) == []


def test_a_diagram_runs_from_health_to_death():
    places = {text.get_text().replace("\n", " "): text.get_position()[0] for text in survsim.plot(desert()).texts}
    stages = ["fine", "Fatigued", "Exhausted", "Incapacitated", "Death spiral", "dead"]
    assert sorted(stages, key=places.get) == stages


def test_charts_say_keys_and_switches_in_words():
    lone = desert(party=[{"name": "Scout"}], water={"carried": "10 pints", "ration": "stretch", "forage": True})
    texts = words(survsim.plot(survsim.sensitivity(lone, "water.forage")))
    assert "Water forage (now on)" in texts and any(text.endswith(" if off") for text in texts)
    assert {"on", "off"} <= set(words(survsim.plot(survsim.sweep(lone, {"water.forage": "true,false"}))))
    tuned = " ".join(words(survsim.tune(lone, "water.carried", ("8 pints", "10 pints"), 0.01).plot()))
    assert "The least water carried" in tuned


def test_steps_too_small_to_see_are_left_out_of_a_curve():
    rare = {"every": "1 hour", "roll": "d1000 >= 2", "failure": "end dead"}
    result = survsim.solve(perilous(duration="200 days", rules={"peril": rare}))
    x, y = result.plot().lines[0].get_data()
    assert len(x) < 700 and y[-1] == pytest.approx(0.999**4800)
    true = result.survival()
    assert y[np.searchsorted(x, true["day"], "right") - 1] == pytest.approx(true["alive"], abs=0.006)
