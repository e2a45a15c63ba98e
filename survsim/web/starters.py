"""What the page has before Python loads: the examples, and the words that its editor completes."""

from importlib.metadata import version
from typing import Any

from survsim.answers.reading import opening
from survsim.api.lasts import EXAMPLE_RULES
from survsim.rule.written.grammar import KEYWORDS
from survsim.rule.written.names import BUILT_IN, YIELDING
from survsim.rules import catalog
from survsim.scenario.scenario import EXAMPLES, examples
from survsim.scenario.schema import SCHEMAS
from survsim.web.question import Document, Question

_DICE = {
    "A d20 supply": ("d20", {}),
    "Three sizes of die": ("d8, d12, d20", {}),
    "One big die, or three small": ("d12, 3*d4", {}),
    "A pool that loses its sixes": ("5d6", {"remove_on": "6"}),
    "Death saves": ("death-saves", {}),
    "The Underclock": ("underclock", {}),
}
_BOOK = "srd-2014"


def starters() -> dict[str, Any]:
    """The first example of each way in is the one that it opens on."""
    shipped = {name: (EXAMPLES / f"{name}.toml").read_text(encoding="utf-8") for name in examples()}
    crossing = Document(name="crossing", text=shipped["crossing"])
    listed = [
        (title, "", Question(way="lasts", text=text, options=options)) for title, (text, options) in _DICE.items()
    ]
    for name in sorted(shipped, key=lambda name: name != "crossing"):
        listed.append(
            (name, opening(EXAMPLES / f"{name}.toml"), Question(way="journey", name=name, text=shipped[name]))
        )
    for path in sorted(EXAMPLE_RULES.glob("*.toml"), key=lambda path: (path.stem != "heatstroke", path.stem)):
        question = Question(way="rule", name=path.stem, text=path.read_text(encoding="utf-8"))
        if path.stem == "heatstroke":
            question.journey, question.options = crossing, {"book": _BOOK}
            question.text = question.text.replace(
                opening(path), "Heat adds to the same exhaustion as the book's thirst."
            )
        elif path.stem == "trailfinding":
            question.journey = Document(name="hexcrawl", text=shipped["hexcrawl"])
        else:
            question.name, question.options = f"my-{path.stem}", {"book": path.stem}
        if path.stem == "frostbite":
            question.options["set"] = "temperature=-10 F"
        listed.append((path.stem, catalog.describe(str(path)), question))
    for name in catalog.names():
        if text := catalog.text(name):
            options = {"book": name, "how": "instead"}
            question = Question(way="rule", name=f"my-{name}", text=text, journey=crossing, options=options)
            listed.append((name, catalog.describe(name), question))
    return {
        "version": version("survsim"),
        "examples": [{"title": title, "about": about, "question": one.model_dump()} for title, about, one in listed],
        "rulesets": {
            name: {"title": catalog.ruleset(name).shown_name, "about": catalog.describe(name)}
            for name in catalog.names()
        },
        "rules": sorted(path.stem for path in EXAMPLE_RULES.glob("*.toml")),
        "language": {
            "schemas": {"journey": SCHEMAS["scenario"](), "rule": SCHEMAS["rule"]()},
            "names": {name: one.kind for name, one in (BUILT_IN | YIELDING).items()},
            "keywords": sorted(KEYWORDS),
        },
    }
