import pytest

import survsim
from survsim.analysis.measures import ALIVE, PARTY_OUTCOMES, Estimate
from survsim.publish.conclusions import ranking


@pytest.mark.parametrize(
    ("shares", "margin", "sentence"),
    [
        ((1, 1, 1), 0, "They tie, with 100% alive in each."),
        ((0.5, 0.51), 0.01, "They are too close to call, with from 50.0% to 51.0% alive."),
        ((0.5, 0.51), 0, "The deadliest is “a”, where 50.0% survive. The kindest is “b”, where 51.0% survive."),
        ((0, 1, 0), 0, "The deadliest are “a” and “c”, where 0% survive. The kindest is “b”, where 100% survive."),
        (
            (0.5, 0.51, 0.9),
            0.01,
            "The deadliest is “a”, where 50.0% survive (too close to call against “b”). "
            "The kindest is “c”, where 90.0% survive.",
        ),
    ],
)
def test_a_ranking_names_ties_and_close_calls(shares, margin, sentence):
    estimates = {
        name: Estimate(share, share - margin, share + margin) for name, share in zip("abc", shares, strict=False)
    }
    assert ranking(estimates, ALIVE) == sentence


def test_another_measure_is_not_called_deadly():
    assert ranking({"a": Estimate(1, 1, 1), "b": Estimate(0, 0, 0)}, PARTY_OUTCOMES["arrived"]) == (
        "Parties that arrive. The lowest is “b”, with 0%. The highest is “a”, with 100%."
    )


@pytest.mark.parametrize(
    ("days", "sentence"),
    [
        (1, "Nobody dies or is unable to act within 1 day."),
        (2, "At the soonest, someone cannot act after 2 days. Nobody dies within 2 days."),
        (5, "At the soonest, someone cannot act after 2 days, and someone is dead after 3 days."),
    ],
)
def test_the_soonest_harm_is_told_only_if_it_comes(days, sentence):
    rule = {
        "do": "fatigue += 1",
        "stages": {"Numb": {"when": "fatigue >= 2", "rung": "down"}},
        "ends": {"dead": "fatigue >= 3"},
    }
    assert survsim.solve(survsim.Scenario(duration=f"{days} days", rules={"frost": rule})).soonest == sentence


@pytest.mark.parametrize(
    ("chance", "sentence"),
    [
        ("25%", "d4 is enough: it lasts 2 uses or more 25.0% of the time, and you asked for 25%."),
        ("26%", "d4 is not enough: it lasts 2 uses or more 25.0% of the time, and you asked for 26%."),
    ],
)
def test_a_supply_is_enough_only_if_it_meets_the_chance(chance, sentence):
    assert survsim.lasts("d4").verdict(2, chance) == sentence


def test_a_supply_says_on_what_it_steps_down():
    assert [survsim.lasts(die).steps_on for die in ("d12", "Ud12")] == [(1, 2, 3), (1, 2)]
    assert survsim.lasts("3d6", remove_on=1).steps_on is None


def test_what_is_said_is_shown_as_typed():
    said = survsim.say("3*d4 <b>", "$5 or $6")
    assert repr(said) == "3*d4 <b>\n- $5 or $6"
    assert "3*d4 &lt;b&gt;" in said._repr_html_() and "<li>$5 or $6</li>" in said._repr_html_()
