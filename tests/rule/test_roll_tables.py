"""Roll tables in files, for a rule's `on` and for the weather."""

import json
import re
import time

import pytest

import survsim
from survsim import InputError

HAZARDS = 'duration = "2 days"\nparty = [{{ hp = 5 }}]\n[rules.hazards]\non = {}\n'
SKIES = 'duration = "2 days"\nweather = {}\n[rules.sun]\ndo = "die if temperature > 100 F"\n'
CLEAN = "d100,name,effect\n1-10,Pit,die\n11-95,Quiet,nothing\n96-100,Dragón,die\n"  # 15% a day
WEATHER = "d100,name,temperature\n1-10,Blaze,110 F\n11-95,Mild,70 F\n96-100,Scírocco,105 F\n"
SAVED = {
    "clean": lambda text: text.encode(),
    "title": lambda text: f"Table 3: the wastes,,\n,,\n{text}".encode(),
    "title with a date": lambda text: f"The wastes\n2024-03-01\n{text}".encode(),
    "semicolons": lambda text: text.replace(",", ";").encode(),
    "sep line": lambda text: f"sep=;\n{text.replace(',', ';')}".encode(),
    "tabs": lambda text: text.replace(",", "\t").encode(),
    "en dashes": lambda text: text.replace("-", "–").encode(),
    "00": lambda text: text.replace("-100", "-00").replace("\n1-", "\n01-").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Windows": lambda text: text.replace("-", "–").replace("\n", "\r\n").encode("cp1252"),
    "empty cells": lambda text: (text.replace("\n", ",,\n") + ",,,,\n").encode(),
    "empty first column": lambda text: "".join(f",{line}\n" for line in text.splitlines()).encode(),
    "rolls last": lambda text: re.sub(r"(?m)^([^,]+),(.*)$", r"\2,\1", text).encode(),
    "remarks": lambda text: text.replace("\n", ",Remarks\n").encode(),
    "pasted": lambda text: f"```csv\n{text}```\n".encode(),
    "quoted": lambda text: "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines()).encode(),
    "capitals": lambda text: text.replace("d100,name", "D100,Name").encode(),
}


@pytest.fixture
def load(tmp_path):
    def load(scenario, table, name="table.csv", on=None):
        (tmp_path / name).write_bytes(table if isinstance(table, bytes) else table.encode())
        (tmp_path / "trip.toml").write_text(scenario.format(on or f'"{name}"'), encoding="utf-8")
        return survsim.load(tmp_path / "trip.toml")

    return load


def alive(scenario):
    return survsim.solve(scenario).survival().alive.iloc[-1]


def markdown(text):
    head, *rows = (f"| {line.replace(',', ' | ')} |" for line in text.splitlines())
    return "\n".join(["# The wastes", "", "Roll each day.", "", head, "|:-:|---|---|", *rows])


def foundry(*rows, **more):
    return json.dumps({"formula": "1d100", "results": [{"range": [a, b], "text": text} for a, b, text in rows]} | more)


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize(("scenario", "table"), [(HAZARDS, CLEAN), (SKIES, WEATHER)], ids=["on", "weather"])
def test_a_table_from_a_spreadsheet_reads_as_the_clean_one(load, scenario, table, saved):
    read = load(scenario, SAVED[saved](table))
    assert alive(read) == pytest.approx(0.85**2)
    assert read.to_toml() == load(scenario, table).to_toml()


@pytest.mark.parametrize(("scenario", "table"), [(HAZARDS, CLEAN), (SKIES, WEATHER)], ids=["on", "weather"])
def test_markdown_and_a_copy_that_stands_alone(load, tmp_path, scenario, table):
    copy = load(scenario, markdown(table), "table.md").to_toml()
    (tmp_path / "table.md").unlink()
    (tmp_path / "copy.toml").write_text(copy, encoding="utf-8")
    assert alive(survsim.load(tmp_path / "copy.toml")) == pytest.approx(0.85**2)


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("t.json", foundry((1, 15, "<p><b>Wolves</b></p>"), (16, 100, "Quiet"))),
        ("t.json", foundry((1, 15, "@UUID[Compendium.bestiary.Actor.x1]{Wolves}"), (16, 100, "Quiet"))),
        ("t.md", "Roll d20:\n\n1-3. Wolves\n4-20. Quiet\n"),
        ("t.md", "| d20 | Encounter |\n|---|---|\n| 1–3 | **Wolves** |\n| 4–20 | Quiet |\n"),
        ("t.md", "| d20 | Encounter |\n|---|---|\n| 1–3 | [Wolves](wolves.md) |\n| 4–20 | *Quiet* |\n"),
        ("t.csv", "1-3,Wolves\n4-20,Quiet\n"),
        ("t.csv", "Roll (1d20),Result,Notes\n1-3,Wolves,See page 4\n4+,Quiet,\n"),
        ("t.csv", "From,To,Result\n1,3,Wolves\n4,20,Quiet\n"),
    ],
)
def test_a_table_of_names_takes_its_actions_from_the_rule(load, name, table):
    result = survsim.solve(load(HAZARDS, table, name, f'{{ file = "{name}", Wolves = "die" }}'))
    assert result.survival().alive.iloc[-1] == pytest.approx(0.85**2)
    assert sorted(result.counts()) == pytest.approx([0.15 * 1.85, 0.85 * 1.85])


def test_foundry_weather_takes_its_conditions_from_the_scenario(load):
    entries = '[{ file = "t.json" }, { name = "blaze", temperature = "110 F" }]'
    assert alive(load(SKIES, foundry((1, 15, "Blaze"), (16, 100, "Mild")), "t.json", entries)) == pytest.approx(0.85**2)


@pytest.mark.parametrize(
    ("rows", "deadly"),
    [
        (("2d6", "2-4", "5-12"), 6 / 36),
        (("Roll", "2-4", "5-12"), 6 / 36),
        (("d66", "11-23", "24-66"), 9 / 36),
        (("d%", "01-15", "16-00"), 0.15),
        (("d100", "00-14", "15-99"), 0.15),
        (("d10", "1-3", "4-0"), 0.3),
        (("d6", '"1, 6"', "2-5"), 2 / 6),
        (("d6", "2 or less", "3 or more"), 2 / 6),
        (("d8 + d12", "2-3", "4-20"), 3 / 96),
    ],
    ids=str,
)
def test_the_die_of_a_table(load, rows, deadly):
    for scenario, cells in ((HAZARDS, ("effect", "die", "nothing")), (SKIES, ("temperature", "110 F", "70 F"))):
        table = "\n".join(map(",".join, zip(rows, cells, strict=True)))
        assert alive(load(scenario, table)) == pytest.approx((1 - deadly) ** 2)


def test_the_die_may_be_named_above_a_markdown_list(load):
    assert alive(load(HAZARDS, "Roll d4 + d8:\n\n2. die\n3-12. nothing\n", "t.md")) == pytest.approx((31 / 32) ** 2)


@pytest.mark.parametrize("shares", ["12,5%|87,5%", "1 in 8|7 in 8", "1/8|7/8", "0.125|0.875", "1 on d8|2-8 on d8"])
def test_weather_by_shares_that_lingers(load, shares):
    table = "name;chance;temperature;duration\nBlaze;{};110 F;\nMild;{};70 F;2 days\n".format(*shares.split("|"))
    assert alive(load(SKIES, table)) == pytest.approx(0.875)


def test_a_save_within_a_row(load):
    table = "d6,name,who,roll,failure,effect\n1-2,Rockfall,everyone,d20 + dex_bonus >= 16,die,\n3-6,Quiet,,,,nothing\n"
    assert alive(load(HAZARDS + 'who = "party"', table)) == pytest.approx(0.75**2)


@pytest.mark.parametrize(("scenario", "table"), [(HAZARDS, CLEAN), (SKIES, WEATHER)], ids=["on", "weather"])
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("11-95", "13-95", "no row has 11-12, before row 3"),
        ("11-95", "10-95", "row 3 overlaps row 2"),
        ("96-100", "96-99", "no row has 100, after row 4"),
        ("11-95", "95-11", "row 3"),
        ("11-95", "eleven", "row 3"),
        ("11-95", "", "row 3"),
        ("1-10,", "10-Jan,", "row 2: a spreadsheet"),
        ("1-10,", "l-10,", "no row has 1-10, before row 3"),
    ],
)
def test_a_faulty_table_is_refused_with_its_row(load, scenario, table, old, new, message):
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        load(scenario, table.replace(old, new, 1))


@pytest.mark.parametrize("scenario", [HAZARDS, SKIES], ids=["on", "weather"])
def test_a_missing_or_empty_file(load, scenario):
    with pytest.raises(InputError, match=r"tabel\.csv: no such file.*table\.csv"):
        load(scenario, CLEAN, on='"tabel.csv"')
    for name in ("table.csv", "table.md", "table.json"):
        with pytest.raises(InputError, match=name):
            load(scenario, "", name)


@pytest.mark.parametrize(
    ("scenario", "heading", "cells"),
    [(HAZARDS, "effect", ("nothing", "die")), (SKIES, "temperature", ("70 F", "110 F"))],
    ids=["on", "weather"],
)
def test_a_thousand_rows(load, scenario, heading, cells):
    rows = [f"d1000,name,{heading}", *(f"{n},Row {n},{cells[n % 10 == 0]}" for n in range(1, 1001))]
    began = time.process_time()
    read = load(scenario, "\n".join(rows))
    assert alive(read) == pytest.approx(0.81)
    assert survsim.simulate(read, 4000, rng=1).survival().alive.iloc[-1] == pytest.approx(0.81, abs=0.03)
    assert time.process_time() - began < 20
    with pytest.raises(InputError, match="1,000 rows"):
        load(scenario, "\n".join([*rows, "1001,More,"]))
