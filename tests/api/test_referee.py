import csv

import pytest
from publish.pictures import AWKWARD, awkward, desert, perilous

import survsim
from survsim import InputError


def test_the_usual_rows_are_rations_kept_up_on_every_leg():
    legs = [{"duration": "6 days", "water": {"ration": "full"}}]
    lone = {"party": [{"name": "Drover"}], "water": {}, "duration": "6 days"}
    table = survsim.referee_table(desert(legs=legs, **lone))
    dry = survsim.solve(desert(**lone).set({"water.ration": "none"})).summary()["alive"]
    assert list(table.shares) == ["full", "half", "quarter", "none"]
    assert 0 < dry < 1 == table.shares["full"]["6 days"]
    assert table.shares["none"]["6 days"] == pytest.approx(dry)


def test_any_key_and_any_times():
    table = survsim.referee_table(perilous(), {"rules.peril.every": "12, 24 hours"}, at=["36 hours", "4 days"])
    assert table.table().to_numpy().ravel() == pytest.approx([0.75**3, 0.75**8, 0.75, 0.75**4])
    assert "| 24 hours |      75% |    32% |" in table.to_markdown()


def test_a_journey_that_is_over_leaves_its_cell_empty():
    assert survsim.referee_table(perilous(), {"duration": "1, 2 days"}, at=["1 day", "2 days"]).rows == [
        {"Duration": "1 day", "1 day": "75%", "2 days": None},
        {"Duration": "2 days", "1 day": "75%", "2 days": "56%"},
    ]


def test_each_format_keeps_names_as_text(tmp_path):
    table = survsim.referee_table(survsim.compare(awkward()))
    with table.save(tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row[0] for row in csv.reader(file)][2:] == [name.replace("=", "'=") for name in AWKWARD]
    for name in ("t.md", "t.html"):
        text = table.save(tmp_path / name).read_text(encoding="utf-8")
        assert "<script>" not in text
        assert "Żółć" in text


def test_slips_are_named(tmp_path):
    with pytest.raises(InputError, match="do not ration water"):
        survsim.referee_table(perilous())
    with pytest.raises(InputError, match="after the journey's end"):
        survsim.referee_table(survsim.solve(perilous()), at="5 days")
    with pytest.raises(InputError, match=r"\.md, \.csv or \.html"):
        survsim.referee_table(survsim.solve(perilous())).save(tmp_path / "t.doc")
