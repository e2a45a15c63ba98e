"""Links, drafts, files and exports, in Chromium."""

import json
import random
from pathlib import Path
from xml.etree import ElementTree

import pytest
from web.page import CROSSING, HEATSTROKE, Page, fragment

expect = pytest.importorskip("playwright.sync_api").expect

LINKS = json.loads((Path(__file__).parents[1] / "formats" / "1" / "links.json").read_text(encoding="utf-8"))
SMALL = CROSSING | {"parties": 1000}
MARKUP = "<img src=x onerror=alert(1)></svg><script>alert(2)</script>"
HAZARDS = 'duration = "2 days"\n[rules.road]\nevery = "day"\nroll = "d4"\non = { file = "NAME", Wolves = "die" }\n'
FOUNDRY = {
    "formula": "1d4",
    "results": [{"range": [1, 1], "text": "<p>Wolves</p>"}, {"range": [2, 4], "text": "<p>Quiet</p>"}],
}


def choose_files(page, files):
    with page.tab.expect_file_chooser() as chooser:
        page.press("Open")
    chooser.value.set_files([{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()])


@pytest.mark.parametrize("sample", LINKS, ids=lambda sample: sample["about"])
def test_a_stored_link_opens(page, sample):
    page.follow(sample["link"])
    for words in sample["shows"]:
        expect(page.answer).to_contain_text(words, ignore_case=True)
    page.settled()


def test_a_shared_link_gives_a_stranger_the_same_answer(page, visit):
    page.ask(SMALL, seed=77).press("Pin this curve").box("Carried").fill("20 gallons")
    expect(page.chart).to_contain_text("20 gallons")
    link = page.settled().press("Share").box("Link").input_value()
    page.press("Close")
    stranger = visit(link.removeprefix(page.site))
    assert stranger.settled().markdown == page.markdown
    assert "seed 77" in stranger.markdown
    stranger.tab.close()


NOISE = random.Random(0).randbytes(50_000).hex()
BAD_LINKS = {
    "cut": (fragment(SMALL)[:-40], "cut short"),
    "cut at a z": (f"{fragment(SMALL)[:-5]}z", "cut short"),
    "changed": (f"{fragment(SMALL)[:99]}AAAA{fragment(SMALL)[103:]}", "cut short or damaged"),
    "no question": (fragment({"way": "run", "text": 1}), "damaged"),
    "long": (fragment(SMALL | {"text": NOISE}), "too large"),
    "swelling": (fragment(SMALL | {"text": " " * 20_000_000}), "too large"),
    "newer": ("#2.abc", "newer survsim"),
}


@pytest.mark.parametrize("name", BAD_LINKS)
def test_a_bad_link_gets_a_plain_message(page, name):
    link, message = BAD_LINKS[name]
    page.ask(HEATSTROKE).tab.goto(page.site + link)
    expect(page.tab.locator(".notice")).to_contain_text(message)
    assert page.text == HEATSTROKE["text"]


def test_what_is_too_large_to_share_says_so(page):
    choose_files(page, {"large.toml": f"{CROSSING['text']}# {NOISE}".encode()})
    expect(page.box("Name").first).to_have_value("The Llano crossing")
    expect(page.press("Share").tab.locator(".notice")).to_contain_text("too large for a link")


def test_a_strangers_text_stays_text(page):
    name = json.dumps(f"{MARKUP}\x01")
    text = CROSSING["text"].replace('"The Llano crossing"', name).replace('"Drover"', name)
    pins = [{"name": f"=1+{MARKUP}", "text": CROSSING["text"]}]
    page.ask(SMALL, name=MARKUP, text=text, pins=pins)
    expect(page.chart).to_contain_text("<script>")
    svg = ElementTree.fromstring(page.saved("SVG"))
    assert {one.tag.rpartition("}")[2] for one in svg.iter()} <= {
        "svg",
        "g",
        "rect",
        "text",
        "tspan",
        "path",
        "line",
        "circle",
        "style",
    }
    assert "<script>" in "".join(svg.itertext())
    assert page.saved("PNG").startswith(b"\x89PNG")
    assert "<" not in page.markdown.replace("<0.1", "")
    assert f"\n'=1+{MARKUP}," in page.saved("CSV").decode()
    expect(page.press("Story").settled().answer).to_contain_text(MARKUP)
    expect(page.press("Recent").tab.get_by_role("dialog")).to_contain_text("<img")
    assert page.press("Close").tab.locator("main :is(img, script), dialog img").count() == 0


def test_files_open_as_what_they_are(page):
    choose_files(page, {"chill.toml": '# Café\r\nevery = "day"\r\nroll = "d6 > 1"\r\nfailure = "die"'.encode("cp1252")})
    expect(page.box("Its name")).to_have_value("chill")
    assert page.settled().text.startswith("# Café\nevery")
    trip = 'name = "Cold"\nduration = "3 days"\n[rules.chill]\n'
    choose_files(page, {"chill.toml": page.text.encode(), "trip.toml": trip.encode("utf-16")})
    expect(page.answer).to_contain_text("under chill", ignore_case=True)
    assert page.text == trip


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("road.csv", "d4,Result\n1,Wolves\n2-4,Quiet\n"),
        ("road.md", "| d4 | Result |\n|---|---|\n| 1 | Wolves |\n| 2-4 | Quiet |\n"),
        ("road.json", json.dumps(FOUNDRY)),
    ],
    ids=["csv", "markdown", "foundry"],
)
def test_a_roll_table_is_opened_beside_a_journey(page, name, table):
    page.follow(fragment(CROSSING | {"text": HAZARDS.replace("NAME", name), "parties": 0}))
    expect(page.settled("mistake").answer).to_contain_text("no such file")
    choose_files(page, {name: table.encode()})
    expect(page.answer).to_contain_text("alive after 2 days is 56.2%")


def test_work_outlives_a_reload_and_a_link(visit):
    page = visit()
    mine = f"{CROSSING['text']}# half a thou"
    page.press("TOML").box("The journey, as TOML").fill(mine)
    page.tab.reload()
    assert page.text == mine
    other = Page(page.tab.context, page.site)
    other.tab.goto(page.site + fragment(CROSSING | {"name": "theirs"}))
    other.press("TOML").box("The journey, as TOML").fill("# theirs, changed")
    assert other.press("Back to my work").text == mine
    other.press("Recent").tab.get_by_role("button", name="theirs A journey").click()
    assert other.text == "# theirs, changed"
    page.tab.reload()
    assert page.text == mine
    page.tab.context.close()


def test_an_answer_shows_before_python_loads_and_a_second_visit_needs_no_network(visit):
    page = visit(service_workers="allow", color_scheme="dark")
    first = page.chart.text_content()
    assert "59.0%" in first
    assert page.settled().chart.text_content() == first
    page.tab.evaluate("navigator.serviceWorker.ready.then(() => true)")
    page.tab.context.set_offline(True)
    again = Page(page.tab.context, page.site)
    page.tab.close()
    again.tab.goto(page.site + fragment(HEATSTROKE))
    expect(again.settled().chart).to_contain_text("heatstroke", ignore_case=True)
    expect(again.box("The rule, as TOML")).to_be_visible()
    assert again.faults == []
    again.tab.context.close()
