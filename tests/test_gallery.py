"""The published gallery is what experiments/gallery/build.py makes today."""

import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

from survsim.rules import catalog

ROOT = Path(__file__).parents[1]
DOCS, GALLERY = ROOT / "docs", ROOT / "experiments" / "gallery"
STALE = "The gallery is out of date. Run: python experiments/gallery/build.py"
SAMPLED = ("crossing", "every-ruleset", "hexcrawl", "delve")
# Two runs of 50,000 parties differ by an SD of at most 0.0032. Five of those, over under 1,500 figures, is a false
# alarm in under 1 of 1,000 changes to the random streams.
TOLERANCE = 0.016
PERCENT = re.compile(r"([\d.]+)%")


def files(docs):
    return sorted(path.name for path in (docs / "gallery").iterdir())


def paragraphs(docs):
    return [" ".join(part.split()) for part in (docs / "gallery.md").read_text(encoding="utf-8").split("\n\n")]


def figures_drawn(data):
    texts = ElementTree.parse(data.with_suffix(".svg")).iterfind(".//{*}text")
    return set(re.findall(r"(?<![\d.])\d+\.\d+(?![\d.])", " ".join(text.text or "" for text in texts)))


def check_paragraph(old, new):
    if any(f"gallery/{stem}.csv" in old for stem in SAMPLED):
        figures = [float(figure) for figure in PERCENT.findall(new)]
        assert [float(figure) for figure in PERCENT.findall(old)] == pytest.approx(figures, abs=100 * TOLERANCE), STALE
        old, new = PERCENT.sub("", old), PERCENT.sub("", new)
    assert old == new, STALE


def test_the_page_data_and_charts_are_current(tmp_path):
    subprocess.run([sys.executable, GALLERY / "build.py", tmp_path], check=True)
    assert files(DOCS) == files(tmp_path), STALE
    for old, new in zip(paragraphs(DOCS), paragraphs(tmp_path), strict=True):
        check_paragraph(old, new)
    for new in (tmp_path / "gallery").glob("*.csv"):
        old = DOCS / "gallery" / new.name
        close = {"rtol": 0, "atol": TOLERANCE} if new.stem in SAMPLED else {"rtol": 1e-5, "atol": 1e-9}
        pd.testing.assert_frame_equal(
            pd.read_csv(old), pd.read_csv(new), check_dtype=False, obj=f"{STALE}\n{new.name}", **close
        )
        if new.stem not in SAMPLED:  # the drawing varies with matplotlib's version, but its figures do not
            assert figures_drawn(old) == figures_drawn(new), f"{STALE}\n{new.stem}.svg"


def names(*stems):
    return {name for stem in stems for name in pd.read_csv(DOCS / "gallery" / f"{stem}.csv")["name"]}


def test_it_covers_every_ruleset_regime_and_tier():
    assert names("every-ruleset") == set(catalog.names()) - {"swimming"}  # which has a chart of its own
    assert {name.split()[0] for name in names("rationing")} == {"Moderate", "Strict", "Extreme", "Survival"}
    assert names("tiers-slow", "tiers-fast") == {f"Tier {tier}" for tier in ("I", "II", "III", "IV", "V", "VI")}


@pytest.mark.parametrize(
    ("chain", "mean"), [("standard-chain", 20), ("the-black-hack", 30), ("with-a-d16", 20 + 16 / 3), ("with-a-d2", 21)]
)
def test_each_chain_has_its_known_mean(chain, mean):
    d20 = pd.read_csv(DOCS / "gallery" / f"chain-{chain}.csv").query("name == 'd20' and n > 0")
    assert d20["at_least"].sum() == pytest.approx(mean, abs=0.02)  # the last 0.1% is not listed
