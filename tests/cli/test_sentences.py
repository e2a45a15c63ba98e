"""What the commands say stays true on inputs unlike the examples."""

from pathlib import Path

import pytest

import survsim

GAS = """
duration = "5 turns"
units = { turn = "10 minutes" }
party = { name = "Ash", hp = 1 }

[rules.gas]
knobs = { dc = 30 }
every = "turn"
roll = "d20 >= dc"
failure = "hp -= 1"
ends = { dead = "hp <= 0" }

[variants]
Slow = { rules.gas.every = "2 turns" }
"""
FAR = """
distance = "100 miles"
pace = "10 miles a day"
rules = { srd-2014 = {} }
water = { carried = "2 gallons" }

[variants]
Wet = { water.carried = "endless" }
"""


@pytest.mark.parametrize(
    ("command", "said", "unsaid"),
    [
        ("run gas.toml --exact --set rules.gas.dc=1", "; nobody dies.", "more than half"),
        ("run far.toml --exact --set food.carried=endless", "", "No food is listed"),
        ("run far.toml --exact", "No food is listed", "No water is listed"),
        ("run far.toml --exact --rules supply-dice --set supplies.carried=endless", "", "No supplies"),
        ("compare gas.toml", "100.0 points more are alive after 1 turn", "minutes"),
        ("compare far.toml", "Wet: 100.0 points more", "differ in length"),
        ("compare far.toml --set 'variants.Wet.distance=20 miles'", "differ in length", "No water is listed"),
        ("tune gas.toml --vary rules.gas.dc --between 25 30", "Each gives 0% (exact).", "The best is"),
        ("tune gas.toml --vary rules.gas.dc --between -5 0", "makes no difference", "Use it with"),
        ("tune gas.toml --vary rules.gas.dc --between 1 30 --simulate --parties 1 --target 0%", "1 party)", "parties)"),
        ("tune gas.toml --vary duration --between 1turn 9turns --set rules.gas.dc=2", "The longest duration", "most"),
        ("tune far.toml --vary water.carried --between 1pint 3pints", "No amount of water carried", "No water"),
        ("sensitivity gas.toml --vary rules.gas.dc", "One step makes no difference to", "Points are"),
        ("sweep far.toml --rules supply-dice --vary water.carried=8gallons,90gallons", "At some values: ", "\0"),
        ("table far.toml --vary 'duration=1,30 days'", "1 day: The count stops", "\0"),
        ("table far.toml --set duration=1day --at 9days", "The count stops", "100%"),
        ("compare gas.toml --set variants.Slow.party.count=2 --of dead", "differ in size", "that are alive"),
        ("tune gas.toml --vary rules.gas.dc --between 1 30 --target '<50%' --prefer most", "not always meet", "safer"),
        ("lasts d4 --steps-on 1-4 --chance 90%", "lasts 1 use or more", "1 uses"),
        ("chase --within '10 days'", "within 7 days", "10 days"),
    ],
)
def test_it_says_only_what_is_true(survsim, command, said, unsaid):
    Path("gas.toml").write_text(GAS, encoding="utf-8")
    Path("far.toml").write_text(FAR, encoding="utf-8")
    ran = survsim(command)
    text = " ".join(f"{ran.out} {ran.err}".split())
    assert "survsim: " not in text
    assert said in text
    assert unsaid not in text


def test_a_death_in_a_rule_for_the_party_is_sent_to_one_for_each_character(survsim):
    Path("gas.toml").write_text(GAS.replace('failure = "hp', 'who = "party"\nfailure = "someone: hp'), encoding="utf-8")
    message = " ".join(survsim("run gas.toml").err.split())
    assert "rules.gas.ends.dead: a party cannot die as one. Move this to a rule or a part of its own" in message


def test_no_figure_is_given_for_a_time_that_was_not_played():
    trip = survsim.example("journey")
    assert len(survsim.simulate(trip, 100, 1).survival("200 days")) == 1
    with pytest.raises(survsim.InputError, match="after the count stops, at 3 days"):
        survsim.simulate(trip.set({"duration": "3 days"}), 100, 1).survival("4 days")
