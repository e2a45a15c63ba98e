"""Flags that meet: each has its effect, or is refused or named."""

from pathlib import Path

import pytest

import survsim as api
from survsim.analysis.evaluate import Bench
from survsim.api.plot import _kinds
from survsim.cli.commands import balancing, journeys, lasts

DICE = 'every = "1 day"\nroll = "d20 >= dc"\nfailure = "die"\nknobs = { dc = 1 }\n'


def alive(ran):
    return {row["name"]: row["alive"] for row in ran.json["table"]}


def test_a_knob_reaches_a_ruleset_that_only_rules_names(survsim):
    Path("dice.toml").write_text(DICE)
    ran = survsim("compare coin.toml --rules dice.toml --set rules.dice.dc=6 --set rules.coin.dc=16 -f json")
    assert alive(ran) == pytest.approx({"coin": (1 / 4) ** 3, "dice": (3 / 4) ** 3})


@pytest.mark.parametrize(
    "line", ["run coin.toml --rules wsg", "audit coin.toml --rules wsg", "compare --rules wsg,srd-2014"]
)
def test_a_knob_of_a_ruleset_that_is_not_played_is_refused(survsim, line):
    ran = survsim(line, "--set", "rules.deadlands.grace_days=2")
    assert ran.code == 2 and '"deadlands" is not among the rules that are played' in ran.err


def test_nor_may_it_be_varied(survsim):
    assert "is not among the rules" in survsim("sweep coin.toml --rules wsg --vary rules.deadlands.grace_days=1,2").err


def test_settings_apply_in_the_order_typed(survsim):
    ran = survsim("run coin.toml --exact --set party.count=2 --set party.1.count=3 --set Party.Count=4")
    assert "A party of 4," in ran.out


def test_a_flag_given_twice_is_named(survsim):
    ran = survsim("run coin.toml --parties 5 --PARTIES=7 -f json")
    assert ran.json["parties"] == 7 and "--parties is given 2 times, and only the last counts." in ran.err


def test_flags_ignore_case_and_underscores(survsim):
    assert survsim("lasts d4 --Steps_On 1 -f json").json["mean"] == pytest.approx(4)


@pytest.mark.parametrize(
    ("typed", "said"), [("12 pints", "12 pints"), ("3.8 L", "3.8 liters"), ("3 qt each", "12 quarts")]
)
def test_what_is_carried_is_restated_in_its_own_unit(survsim, typed, said):
    assert f" {said} of water" in survsim("run crossing --parties 1 --set", f"water.carried={typed}").out


def test_a_note_names_its_ruleset_once(survsim):
    err = survsim("compare crossing --rules deadlands,wsg+srd-2014 --parties 1 --set duration=1day").err
    assert "Not used by wsg + srd-2014: party.vigor." in err.splitlines()


@pytest.mark.parametrize("line", ["run coin.toml", "compare", "sweep coin.toml --vary rules.coin.dc=2,3", "lasts d4"])
def test_a_bad_kind_of_chart_is_refused_before_the_run(survsim, monkeypatch, line):
    monkeypatch.setattr(Bench, "evaluate", pytest.fail)
    assert 'unknown kind of chart "pie"' in survsim(f"{line} --chart a.svg --kind pie").err


def test_the_kinds_that_are_checked_are_those_that_are_drawn(survsim):
    key = "rules.coin.dc"
    for kinds, thing in [
        (journeys.RESULT_CHARTS, api.solve("coin.toml")),
        (journeys.COMPARISON_CHARTS, api.compare("coin.toml", "coin.toml")),
        (balancing.SWEEP_CHARTS, api.sweep("coin.toml", {key: [2, 3]})),
        (balancing.TUNING_CHARTS, api.tune("coin.toml", key, (1, 3), 0.8)),
        (balancing.SENSITIVITY_CHARTS, api.sensitivity("coin.toml")),
        (lasts.LASTING_CHARTS, api.lasts("d4")),
    ]:
        assert set(kinds) == set(_kinds(thing))


def test_a_report_without_the_audit_or_the_variants(survsim, monkeypatch):
    asked = {}
    monkeypatch.setattr(pytest.importorskip("survsim.api.report"), "report", lambda *_, **given: asked.update(given))
    ran = survsim("report deadlands --rules wsg --no-audit -o a.html")
    assert asked["audit"] is False and "The variants are left out" in ran.err


@pytest.mark.parametrize("word", ["~nobody-here/a.toml", "a" * 5000])
def test_an_odd_name_gets_a_short_message(survsim, word):
    ran = survsim("run coin.toml --rules", word)
    assert ran.code == 2 and len(ran.err) < 1100


def test_a_home_folder_that_does_not_exist(survsim):
    assert survsim("new ~nobody-here/a.toml").code == 2


def test_bytes_that_are_not_text(survsim):
    assert survsim("run coin.toml --set", "duration=\udcff").code == 2


def test_a_cluster_gives_the_same_bytes(survsim):
    distributed = pytest.importorskip("distributed")
    line = "run coin.toml --parties 40000 -f csv"
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None, "worker_dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, processes=False, **options) as cluster:
        ran = survsim(line, "--cluster", cluster.scheduler_address)
    assert ran[:2] == (0, survsim(line).out)


@pytest.mark.parametrize(
    "line", ["sweep coin.toml --vary rules.coin.dc=6,11", "tune coin.toml --vary rules.coin.dc --between 1 9"]
)
def test_a_setting_that_vary_replaces_gets_a_note(survsim, line):
    assert "--vary replaces it: rules.coin.DC" in survsim(f"{line} --set rules.coin.DC=3").err
    assert "replaces" not in survsim(f"{line} --set duration=2days").err
