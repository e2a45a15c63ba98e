"""Each way in and each tool, in Chromium."""

import re
import tomllib

import pytest
from web.page import CROSSING, EXAMPLES, HEATSTROKE

from survsim.rules import catalog

expect = pytest.importorskip("playwright.sync_api").expect

RUNNING = ["crossing.toml", "--simulate", "--parties", "1000"]
SMALL = CROSSING | {"parties": 1000}
LONE = SMALL | {"text": CROSSING["text"].replace("count = 4", "count = 1").replace("16 ", "9 ").replace("9 g", "2 g")}


def title(ruleset):
    return catalog.ruleset(ruleset).shown_name


def test_dice_and_rules_by_name_are_typed(page):
    page.ask(EXAMPLES["lasts", "A d20 supply"])
    expect(page.answer).to_contain_text("d20 lasts 20.0 uses on average")
    page.box("Dice, or a rule by name").fill("d6, d8")
    page.box("Chance of lasting").fill("3")
    expect(page.answer).to_contain_text("Lasts 3")
    expect(page.chart).to_contain_text("d8: mean")
    expect(page.press("Death saves").settled().answer).to_contain_text("40.5%")


def test_the_forms_and_the_toml_keep_in_step(page):
    page.ask(SMALL).box("Carried").fill("24 gallons")
    expect(page.answer).to_contain_text("24 gallons of water")
    page.box("Count, as a slider").press("ArrowRight")
    expect(page.answer).to_contain_text("A party of 5")
    assert page.text == CROSSING["text"].replace("16 gallons", "24 gallons").replace("count = 4", "count = 5")
    page.press("Undo")
    expect(page.box("Count")).to_have_value("4")
    page.press("TOML").box("The journey, as TOML").fill(CROSSING["text"].replace("d8", "d12"))
    expect(page.press("Forms").box("Vigor")).to_have_value("d12")


def test_characters_rulesets_and_tactics_come_and_go(page):
    page.ask(SMALL).press("Add a character")
    expect(page.answer).to_contain_text("A party of 5")
    page.press("Add a tactic").box("When").fill("water_left < 2 days")
    expect(page.answer).to_contain_text("Days used, on average")
    page.press(title("srd-2024")).settled().press(title("deadlands"))
    expect(page.answer).to_contain_text(f"under {title('srd-2024')}.")
    page.press("Remove Traveller 2")
    expect(page.answer).to_contain_text("A party of 4")
    tactic = {"name": "Tactic 1", "when": "water_left < 2 days", "water": {"ration": "half"}}
    assert tomllib.loads(page.text)["tactics"] == [tactic]


def test_a_pinned_curve_stays_to_be_compared(page):
    page.ask(SMALL).press("Pin this curve").box("Carried").fill("30 gallons")
    expect(page.chart).to_contain_text("30 gallons (now)")
    expect(page.chart).to_contain_text("16 gallons (pin 1)")
    expect(page.answer).to_contain_text("points more survive, ±")
    expect(page.press("Remove pin 1").chart).not_to_contain_text("pin 1")


@pytest.mark.parametrize("name", ["hexcrawl", "delve"])
def test_every_kind_of_chart_is_drawn(page, name):
    page.ask(EXAMPLES["journey", name], parties=1000)
    drawn = set()
    for kind in (kinds := page.box("Kind of chart").get_by_role("button").all()):
        kind.click()
        expect(kind).to_have_attribute("aria-pressed", "true")
        drawn.add(page.settled().chart.inner_html())
    assert len(drawn) == len(kinds) > 5
    assert not any("NaN" in one for one in drawn)


def test_the_editor_completes_keys_and_names(page):
    editor = page.ask(HEATSTROKE).box("The rule, as TOML")
    editor.press("Control+End")
    editor.press_sequentially("succ")
    page.tab.get_by_role("option", name=re.compile("success.*passed check")).click()
    editor.press_sequentially('"exhau')
    page.tab.get_by_role("option", name=re.compile("^exhaustion")).click()
    editor.press_sequentially(" -= 1")
    assert page.settled().text.endswith('success = "exhaustion -= 1"')
    expect(page.chart).to_contain_text("heatstroke", ignore_case=True)


def test_a_mistake_keeps_the_chart_and_the_typing(page):
    before = page.ask(HEATSTROKE).chart.text_content()
    wrong = HEATSTROKE["text"].replace("con_bonus", "con_bonsu")
    page.box("The rule, as TOML").fill(wrong)
    page.settled("mistake")
    expect(page.tab.locator(".line-at-fault")).to_contain_text("roll =")
    expect(page.tab.locator(".line-message")).to_contain_text('Did you mean "con_bonus"?')
    expect(page.answer).to_contain_text("Stale")
    assert (page.chart.text_content(), page.text) == (before, wrong)
    page.box("The rule, as TOML").press("Control+z")
    expect(page.settled().answer).not_to_contain_text("Stale")


def test_a_mistake_in_a_form_stays_in_its_box(page):
    page.ask(SMALL).box("Carried").fill("16 galons")
    expect(page.answer).to_contain_text("Stale")
    page.box("Count").fill("3")
    expect(page.box("Carried")).to_have_value("16 galons")
    page.box("Carried").fill("17 gallons")
    expect(page.answer).to_contain_text("A party of 3, 16 days, 17 gallons")


def test_a_long_run_shows_progress_and_can_be_stopped(page):
    before = page.ask(EXAMPLES["journey", "hexcrawl"], parties=100).chart.text_content()
    page.box("Parties").select_option("1,000,000")
    page.tab.wait_for_selector("progress[value]")
    page.press("Stop").settled("stopped")
    assert page.chart.text_content() == before
    page.box("Parties").select_option("1,000")
    expect(page.settled().chart).to_contain_text("1,000 parties")


def test_a_new_question_overtakes_a_long_one(page):
    page.ask(SMALL | {"tool": "story"}, parties=10**9).press("Odds")
    page.tab.wait_for_selector("progress[value]")
    expect(page.press("Story").settled().answer).to_contain_text("A typical journey")


def test_compare(page, command):
    page.ask(SMALL).press("Compare").settled().answer.get_by_role("button", name=title("wsg")).click()
    rules = "deadlands,afflictions,supply-dice,srd-2014"
    assert page.settled().markdown == command(SMALL, "compare", *RUNNING, "--rules", rules)


def test_tune(page, command):
    page.ask(SMALL, options={"low": "30 gallons", "high": "50 gallons", "step": "4 gallons"}).press("Tune").settled()
    asked = ["--vary", "water.carried", "--between", "30 gallons", "50 gallons", "--step", "4 gallons"]
    assert command(SMALL, "tune", *RUNNING, *asked).startswith(page.markdown)
    expect(page.press("Use 42 gallons").box("Carried")).to_have_value("42 gallons")


def test_best_play(page, command):
    page.ask(LONE, options={"choose": "water.ration=none,full"}).press("Best play").settled()
    assert page.markdown == command(LONE, "best", "crossing.toml", "--choose", "water.ration=none,full")
    expect(page.chart).to_contain_text("The best choice")
    assert tomllib.loads(page.press("Add these tactics").settled().text)["tactics"]


def test_audit(page, command):
    page.ask(LONE).press("Audit").settled()
    assert page.markdown == command(LONE, "audit", "crossing.toml")
    page.button("Try it").first.click()
    assert page.settled().text != LONE["text"]
    assert page.press("Back to my work").text == LONE["text"]


def test_story(page, command):
    question = EXAMPLES["journey", "delve"]
    page.ask(question).press("Story").box("Luck").select_option("disaster")
    assert page.settled().markdown.split() == command(question, "story", "delve.toml", "--luck", "disaster").split()
    expect(page.answer).to_contain_text("Day 1")


@pytest.mark.parametrize("question", [CROSSING, HEATSTROKE, EXAMPLES["lasts", "Three sizes of die"]])
def test_it_fits_a_phone(page, question):
    page.tab.set_viewport_size({"width": 360, "height": 740})
    try:
        page.ask(question)
        assert page.tab.evaluate("document.documentElement.scrollWidth") <= 360
    finally:
        page.tab.set_viewport_size({"width": 1400, "height": 1000})
