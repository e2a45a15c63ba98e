"""The page, which is 32-bit, gives the figures and margins of the command line."""

import csv
import io
from functools import partial

import pytest
from web.page import CROSSING, EXAMPLES, HEATSTROKE

RUNNING = ["--simulate", "--parties", "1000", "--seed", "5000000007"]
AS_RUNNING = {"parties": 1000, "seed": 5_000_000_007}


def examples(way):
    found = {title: question for (its_way, title), question in EXAMPLES.items() if its_way == way}
    return pytest.mark.parametrize("question", found.values(), ids=found)


def cells(text, number):
    def read(cell):
        try:
            return number(float(cell))
        except ValueError:
            return cell

    return [list(map(read, row)) for row in csv.reader(io.StringIO(text))]


def same_csv(page, printed):
    """But for the last digits of a sum, whose order the platform picks."""
    assert cells(page.saved("CSV").decode(), float) == cells(printed, partial(pytest.approx, rel=1e-9, abs=1e-12))


@examples("journey")
def test_a_journey(page, command, question):
    words = ["run", f"{question['name']}.toml", *RUNNING]
    assert page.ask(question, **AS_RUNNING).markdown == command(question, *words)
    same_csv(page, command(question, *words, format="csv"))


@examples("journey")
def test_a_journey_beside_its_variants(page, command, question):
    if "[variants" not in question["text"]:
        question = question | {"text": f'{question["text"]}\n[variants]\nCrowded = {{ "party.count" = 5 }}\n'}
    page.ask(question, tool="compare", **AS_RUNNING)
    same_csv(page, command(question, "compare", f"{question['name']}.toml", *RUNNING, format="csv"))


@examples("lasts")
def test_how_long_it_lasts(page, command, question):
    flags = [word for name, value in question["options"].items() for word in (f"--{name}", value)]
    same_csv(page.ask(question), command(question, "lasts", *question["text"].split(", "), *flags, format="csv"))


@examples("rule")
def test_a_house_rule(page, command, question):
    book, mine = question["options"].get("book", "mire"), f"{question['name']}.toml"
    words = ["lasts", book, mine, *(["--set", typed] if (typed := question["options"].get("set")) else [])]
    if journey := question["journey"]:
        mine = mine if question["options"].get("how") else f"{book}+{mine}"
        words = ["compare", f"{journey['name']}.toml", "--rules", f"{book},{mine}", *RUNNING]
    same_csv(page.ask(question, **AS_RUNNING), command(question, *words, format="csv"))


def test_the_margins_of_more_parties_than_one_block_holds(page, command):
    page.ask(HEATSTROKE, parties=100_000)
    words = ["crossing.toml", "--rules", "srd-2014,srd-2014+heatstroke.toml", "--simulate"]
    assert page.markdown == command(HEATSTROKE, "compare", *words)


def test_stores_and_counts_past_32_bits(page, command):
    text = """
    duration = "20 days"
    party = [{ name = "Pilgrim", count = 200 }]
    water = { carried = "100000 gallons" }
    food = { carried = "900000 lb" }
    animals = [{ kind = "mule", name = "A", drinks = "20 ml" }, { kind = "mule", name = "B", drinks = "20 ml" }]
    [rules.srd-2014]
    [rules.alms]
    start = { coins = 0 }
    every = "day"
    do = "coins += 10000 * d6"
    """
    question = CROSSING | {"text": text}
    assert page.ask(question, **AS_RUNNING).markdown == command(question, "run", "crossing.toml", *RUNNING)


def test_exact_odds(page, command):
    question = CROSSING | {"text": CROSSING["text"].replace("count = 4", "count = 1")}
    assert page.ask(question, parties=0).markdown == command(question, "run", "crossing.toml", "--exact")
