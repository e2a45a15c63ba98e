"""`rules`: what ships, and what can be changed in it."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from survsim.answers.blocks import Block, Table, Title, Words
from survsim.cli import streams
from survsim.cli.flags import Format
from survsim.cli.page import Answer
from survsim.notation.names import match
from survsim.publish.tables import show

if TYPE_CHECKING:
    from survsim.rule.base import Rule


def rules(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="A ruleset, an example rule or a rule file.")] = None,
    format: Format = "table",
) -> None:
    """List the rulesets, or show one's knobs.

    A rule that is written in TOML prints as a file, ready to save and edit.

    \b
    Examples:
      survsim rules
      survsim rules deadlands
      survsim rules srd-2014
    """
    from survsim.rules import catalog

    if name is None:
        rows = [{"name": one, "about": catalog.describe(one)} for one in catalog.names()]
        listing(Title("Rulesets"), rows, "For one's knobs: survsim rules deadlands").print(format)
        return
    files = example_rules()
    name = name if catalog.is_file(name) else match(name, [*catalog.names(), *files], "ruleset")
    source = str(files.get(name, name))
    rule, about = catalog.ruleset(source), catalog.describe(source)
    text = files[name].read_text("utf-8") if name in files else None if catalog.is_file(name) else catalog.text(name)
    knobs = [knob._asdict() for knob in catalog.knobs(rule)]
    prefix = f"rules.{rule.label}."
    if text and format == "table":
        lines = [f"#   {knob['key']} = {show(knob['value'])}\n" for knob in knobs]
        streams.write_file_text(text + "".join(["\n# Knobs, as --set takes them:\n", *lines] if lines else []))
        return
    words = _vocabulary(rule)

    def page() -> Iterator[Block]:
        yield _fields("Knob", [knob | {"key": knob["key"].removeprefix(prefix)} for knob in knobs])
        yield _fields("Sheet", words["sheet"])
        yield _fields("Condition", words["conditions"])
        yield Table([{"Event": kind, "Its keys": ", ".join(keys)} for kind, keys in words["events"].items()])
        yield Words([f"Change a knob under [{prefix[:-1]}], or with --set {prefix}KNOB=VALUE."] if knobs else [])

    data = {"name": rule.label, "about": about, "knobs": knobs, **words, "text": text}
    Answer(Title(rule.label, [about]), page, lambda: data, lambda: knobs).print(format)


def example_rules() -> dict[str, Path]:
    from survsim.api.lasts import EXAMPLE_RULES

    return {path.stem: path for path in sorted(EXAMPLE_RULES.glob("*.toml"))}


def listing(title: Title, rows: list[dict[str, str]], *notes: str) -> Answer:
    headed = [{name.capitalize(): cell for name, cell in row.items()} for row in rows]
    return Answer(title, lambda: [Table(headed)], lambda: rows, lambda: rows, notes)


def _fields(heading: str, fields: list[dict[str, Any]]) -> Table:
    return Table([{heading: it["key"], "Default": it["value"], "What it does": it["description"]} for it in fields])


def _vocabulary(rule: "Rule") -> dict[str, Any]:
    """What the ruleset adds to a scenario file."""
    from survsim.rule.fields import choices_of

    def fields(model: Any) -> list[dict[str, Any]]:
        values, choices = model().model_dump(mode="json"), choices_of(model)
        listed = {key: f"One of {', '.join(words)}." for key, words in choices.items() if words}
        return [
            {
                "key": key,
                "value": values[key],
                "description": f"{field.description or ''} {listed.get(key, '')}".strip(),
            }
            for key, field in model.model_fields.items()
        ]

    words = rule.vocabulary()
    events = {event.kind: list(event.model_fields) for event in words.events if event.kind}
    return {"sheet": fields(words.sheet), "conditions": fields(words.conditions), "events": events}
