"""Small house rules whose answers were worked out apart from the product, asked as on the command line."""

import csv
import json
import shlex
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest
from scipy.stats import binom

import survsim
from survsim.cli.main import main

INPUTS = Path(__file__).parent / "inputs"
with (INPUTS / "expected.csv").open() as file:
    ROWS = [tuple(row.values()) for row in csv.DictReader(file)]
ANSWERED = [row for row in ROWS if row[1]]
PARTIES = 50_000
FALSE_ALARM = 1e-3 / len(ANSWERED)  # one in a thousand, over the whole file
MESSAGES = {
    "slash-loss": "`success` and `failure`",
    "explode-or-compare": '"1d6!"',
    "floor-hides-ending": '"sanity <= 1"',
    "half-a-level": '"exhaustion += 1 if 50%"',
    "track-in-two-spellings": 'Write "chill" for both',
}
pytestmark = pytest.mark.filterwarnings("ignore:Not used")


@pytest.fixture
def answer(monkeypatch, capsys):
    monkeypatch.chdir(INPUTS)

    def ask(command, key):
        assert main([*shlex.split(command)[1:], "--format", "json"]) == 0
        return reduce(getitem, key.split("."), json.loads(capsys.readouterr().out))

    return ask


@pytest.mark.parametrize(("command", "key", "right"), ANSWERED)
def test_the_exact_answer(command, key, right, answer):
    assert answer(command, key) == pytest.approx(float(right), abs=1e-9)


@pytest.mark.parametrize(("command", "key", "right"), [row for row in ANSWERED if "--exact" in row[0]])
def test_the_simulated_answer(command, key, right, answer):
    low, high = binom.interval(1 - FALSE_ALARM, PARTIES, float(right))
    share = answer(command.replace("--exact", f"--parties {PARTIES} --seed 1"), key)
    assert low - 1e-6 <= share * PARTIES <= high + 1e-6


@pytest.mark.parametrize("command", [row[0] for row in ROWS if not row[1]])
def test_what_is_unclear_or_dead_loads_and_then_says_what_to_write(command, monkeypatch, capsys):
    monkeypatch.chdir(INPUTS)
    _, verb, file, *flags = shlex.split(command)
    assert (survsim.load(file) if verb == "run" else survsim.Scenario(rules=file, duration="1 day")).rules
    assert main([verb, file, *flags]) == 2
    assert MESSAGES[Path(file).stem] in " ".join(capsys.readouterr().err.split())
