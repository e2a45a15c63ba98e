"""Good files with a word or two changed at random either play, or get one of our messages."""

import json
import os
import random
import re
import warnings
from pathlib import Path

import pytest

import survsim

SEEDS = range(int(os.environ.get("MISTYPED_FROM", 0)), int(os.environ.get("MISTYPED_TO", 60)))
GAMES = sorted((Path(__file__).parent / "games").glob("*.toml"))
PIECES = (
    "0|1|-1|6|00|999|99999999999|0.5|1/0|d0|d1|d6|2d6kh1|d20!|4d6>=5|d6ro1|d6r<3|4dF|Ud8|d66|(|)|,|;|:|+|-|*|/|=|+=|-=|>="
    "|<|and|or|not|if|else|anyone|everyone|highest|total|hp|con|roll|margin|water|water_left|distance_left|weather|days"
    "|hours|miles|pints|F|%|lose|gain|die|end|use|step|draw|turn back|nothing|true|–|é|٣|.| "
)
RULE = '[rules.hazard]\nevery = "1 day"\non = "{}"\n[[party]]\nhp = 9\n'
ROWS = [(1, 2, "Calm", "nothing"), (3, 5, "Fall", "hp -= 1d6"), (6, 6, "Slide", "die")]
TABLES = {
    "table.csv": "d6,name,do\n" + "".join(f"{low}-{high},{name},{do}\n" for low, high, name, do in ROWS),
    "table.md": "| d6 | name | do |\n|---|---|---|\n" + "".join("| {}–{} | {} | {} |\n".format(*row) for row in ROWS),
    "table.json": json.dumps(
        {"formula": "1d6", "results": [{"range": row[:2], "name": row[2], "text": row[3]} for row in ROWS]}
    ),
}


def mistyped(text, rng, pieces):
    words = re.findall(r"\w+|\W", text)
    for _ in range(rng.randint(1, 2)):
        place = rng.randrange(len(words) + 1)
        words[place : place + rng.randint(0, 2)] = rng.choice([[], [rng.choice(pieces)], [f" {rng.choice(pieces)} "]])
    return "".join(words)


def plays(path):
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return survsim.simulate(survsim.load(path), 5, rng=1).to_dict()["parties"] >= 0
    except survsim.SurvsimError as error:
        if not isinstance(error.__cause__, survsim.SurvsimError | None) and re.search(r"\w+Error: ", str(error)):
            raise error.__cause__ from None  # a fault of ours, blamed on the rule
        return False


def test_a_mistyped_scenario(tmp_path):
    texts = [survsim.example(name).to_toml() for name in ("hexcrawl", "delve")] + [
        one.read_text("utf-8") for one in GAMES
    ]
    played = []
    for seed in SEEDS:
        text = (rng := random.Random(seed)).choice(texts)
        start, end = rng.choice([quoted.span(1) for quoted in re.finditer(r'= \[?"([^"\n]+)"', text)])
        print(seed, typed := mistyped(text[start:end], rng, PIECES.split("|")))
        (tmp_path / "trip.toml").write_text(text[:start] + typed + text[end:], "utf-8")
        played.append(plays(tmp_path / "trip.toml"))
    assert set(played) == {True, False}


@pytest.mark.parametrize("name", TABLES)
def test_a_mistyped_roll_table(name, tmp_path):
    (tmp_path / "trip.toml").write_text('duration = "2 days"\n' + RULE.format(name))
    played = []
    for seed in SEEDS:
        pieces = [*PIECES.split("|"), *'\n\r\t\0"|[]{}', "null", "1e999", "<b>", "or more"]
        print(seed, repr(typed := mistyped(TABLES[name], random.Random(seed), pieces)))
        (tmp_path / name).write_text(typed, "utf-8")
        played.append(plays(tmp_path / "trip.toml"))
    assert set(played) == {True, False}
