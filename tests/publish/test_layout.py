"""No label overlaps another or is cut off, by the measured extent of what is drawn."""

from functools import cache

import pytest
from hypothesis import given, settings, strategies as st
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from publish.pictures import AWKWARD, awkward, desert, drawn_texts, faults, perilous

import survsim
from survsim.api.plot import chart
from survsim.publish.chart import Chart
from survsim.publish.choices import choice_map
from survsim.publish.drawing.frame import NARROW, WIDE
from survsim.publish.drawing.images import draw
from survsim.publish.drawing.labels import spread
from survsim.publish.style import STYLES

LONG = "The long way round by the salt flats, with the mule, in high summer " + "W" * 40


@cache
def dry():
    return survsim.simulate(desert(), 300, rng=1)


@cache
def twelve():
    hours = {f"every {n} hours": perilous().set({"rules.peril.every": f"{n} hours"}) for n in range(8, 20)}
    return survsim.compare(hours, method="simulate", parties=200, rng=1)


@cache
def flat():
    safe = survsim.solve(desert(name=LONG, water={}))
    return {f"{LONG} {n}": safe for n in range(5)}


@cache
def swept(carried="8..48 pints by 8"):
    vary = {"water.carried": carried, "party.vigor": "d4..d6"}
    return survsim.sweep(desert(duration="5 days"), vary, method="simulate", parties=50, rng=1)


def choices():
    names = ["full rations", "half rations", LONG]
    cells = [[None if day + level > 20 else names[(day + level) // 7] for day in range(10)] for level in range(15)]
    return Chart("Best play", "", "", "", choice_map(("Day", range(1, 11)), ("Pints", range(15)), cells, names))


CHARTS = {
    "one curve": lambda: chart(dry()),
    "twelve curves": lambda: chart(twelve()),
    "twelve differences": lambda: chart(twelve(), "difference"),
    "long and flat": lambda: chart(flat()),
    "no deaths": lambda: chart(flat(), "causes"),
    "ladder": lambda: chart(dry(), "stages"),
    "stages": lambda: chart(dry(), "stages", rule="deadlands"),
    "causes": lambda: chart(dry(), "causes"),
    "stores": lambda: chart(dry(), "stores"),
    "characters": lambda: chart(survsim.solve(awkward()), "characters"),
    "lasts": lambda: chart(survsim.lasts("d4", "d8", "d12", "d20", "3d20")),
    "lasts exactly": lambda: chart(survsim.lasts("d20"), "exactly"),
    "sweep": lambda: chart(swept()),
    "sweep by die": lambda: chart(swept(), x="party.vigor"),
    "heat": lambda: chart(swept(), "heat"),
    "wide heat": lambda: chart(swept("1..20 pints"), "heat"),
    "sensitivity": lambda: chart(
        survsim.sensitivity(desert(), "water.carried,party.Drover.vigor", method="simulate", parties=200, rng=1)
    ),
    "tuning": lambda: chart(survsim.tune(perilous(), "duration", ("1 day", "6 days"), target=0.5)),
    "choices": choices,
    "diagram": lambda: chart(desert()),
}


@pytest.mark.parametrize("name", CHARTS)
def test_nothing_overlaps_or_is_cut_off_on_a_page_or_a_phone(name):
    made = CHARTS[name]()
    assert [faults(draw(made, width=width).figure) for width in (WIDE, NARROW)] == [[], []]


@pytest.mark.parametrize("layout", [None, "constrained", "tight"])
def test_charts_on_the_users_own_axes_keep_apart(layout):
    figure = Figure((12, 4.5), layout=layout)
    for ax, name in zip(figure.subplots(1, 2), ("twelve curves", "ladder"), strict=True):
        draw(CHARTS[name](), ax=ax)
    assert faults(figure) == []
    assert tuple(figure.get_size_inches()) == (12, 4.5)


def test_the_measuring_finds_planted_faults():
    ax = draw(chart(dry()))
    ax.text(5, 0.5, "one"), ax.text(5, 0.5, "other"), ax.text(40, 0.5, "far")
    assert faults(ax.figure) == ["cut off: far", "overlap: one / other"]


def test_names_are_drawn_as_typed():
    texts = [text for text, _ in drawn_texts(draw(CHARTS["characters"]()).figure)]
    assert set(AWKWARD) <= set(texts)


def test_a_long_name_loses_no_letter():
    texts = ["".join(text.split()) for text, _ in drawn_texts(draw(chart(flat())).figure)]
    assert {"".join(name.split()) for name in flat()} <= set(texts)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(st.floats(0, 100), st.floats(1, 8)), min_size=1, max_size=12))
def test_spread_boxes_keep_their_order_apart_and_within_bounds(boxes):
    wanted, sizes = zip(*sorted(boxes), strict=True)
    centres = spread(wanted, sizes, 0, 100)
    edges = [0, *(c + side * s / 2 for c, s in zip(centres, sizes, strict=True) for side in (-1, 1)), 100]
    assert edges == pytest.approx(sorted(edges))


def test_spread_moves_only_boxes_that_touch():
    assert spread([20, 50, 50], [10, 10, 10], 0, 100) == [20, 45, 55]


@pytest.mark.parametrize("style", STYLES)
def test_twelve_lines_differ_without_colour(style):
    pens = [STYLES[style].pen(number, 12) for number in range(12)]
    assert len({(pen["linestyle"], pen["marker"]) for pen in pens}) == 12


def test_the_print_style_is_grey():
    style = STYLES["print"]
    assert all(
        len(set(to_rgb(colour))) == 1 for colour in (*style.colours, *style.choices, *sum(style.ramps.values(), ()))
    )
