"""Rebuild the gallery from the scenario files: python experiments/gallery/build.py [FOLDER]

It writes gallery.md, and each chart with its data under gallery/, in docs/ or in FOLDER.
"""

import argparse
import textwrap
from pathlib import Path

from exhibits import SCENARIOS, SECTIONS, Exhibit

import survsim
from survsim.api.plot import chart

DOCS = Path(__file__).parents[2] / "docs"
OPENING = """\
# Gallery

Each chart links to its data and its scenario file. Figures are exact unless marked as simulated.
`python experiments/gallery/build.py` rebuilds this page, so make changes there. [Charts, tables and
reports](publishing.md) shows how to draw your own, and the pages under [rules](rules) credit each ruleset's author."""


def publish(exhibit: Exhibit, folder: Path) -> str:
    """Write the chart and its data, and return their part of the page."""
    name, options = exhibit.name, exhibit.options
    survsim.save(exhibit.thing, folder / f"{name}.svg", **options)
    exhibit.data.to_csv(folder / f"{name}.csv", index=False, float_format="%.6g", lineterminator="\n")
    drawn = chart(exhibit.thing, **{key: value for key, value in options.items() if key != "style"})
    sentence = exhibit.sentence + " Simulated." * exhibit.sampled
    file = f"{exhibit.scenario}.toml"
    home = "experiments/gallery/scenarios" if (SCENARIOS / file).exists() else "survsim/scenario/examples"
    return (
        f"![{drawn.title}](gallery/{name}.svg)\n\n"
        f"{textwrap.fill(sentence, 120, break_on_hyphens=False)}\n"
        f"[Data](gallery/{name}.csv) · [Scenario](../{home}/{file})"
    )


def build(docs: Path) -> None:
    folder, parts = docs / "gallery", [OPENING]
    folder.mkdir(parents=True, exist_ok=True)
    for heading, exhibits in SECTIONS.items():
        parts += [f"## {heading}", *(publish(exhibit, folder) for exhibit in exhibits())]
    (docs / "gallery.md").write_text("\n\n".join(parts) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=DOCS)
    build(parser.parse_args().folder)
