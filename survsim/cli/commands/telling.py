"""`audit` and `story`: answers in words."""

from typing import Annotated

from typer import Argument

from survsim.answers import reading
from survsim.answers.blocks import Verbatim
from survsim.answers.findings import audited
from survsim.cli import streams
from survsim.cli.flags import SEED, File, Format, Rules, Seed, Set, text
from survsim.cli.inputs import as_asked, is_file, scenario_from
from survsim.cli.page import Answer
from survsim.notation.names import find, match


def audit(
    file: Annotated[str, Argument(metavar="FILE", help="A scenario, a shipped example, a ruleset or a rule file.")],
    rules: Rules = None,
    settings: Set = None,
    seed: Seed = SEED,
    format: Format = "table",
) -> None:
    """Look for holes that players could use.

    A ruleset or a rule file is tried on a built-in journey.

    \b
    Examples:
      survsim audit crossing
      survsim audit srd-2024
    """
    from survsim.api.audit import as_audited, audit
    from survsim.cli.commands.rules import example_rules
    from survsim.rules import catalog
    from survsim.scenario.scenario import example, examples

    if is_file(file) or catalog.is_file(file):
        scenario = as_audited(file)
    else:
        name = find(file, examples()) or match(
            file, [*examples(), *catalog.names(), *example_rules()], "example or ruleset"
        )
        scenario = example(name) if name in examples() else as_audited(str(example_rules().get(name, name)))
    scenario = as_asked(scenario, rules, settings)
    found = audit(scenario, seed)

    Answer(
        reading.title(scenario, settings, f"Searched with seed {found.seed}."),
        page=lambda: audited(found),
        data=found.to_dict,
        rows=lambda: ({"kind": one.kind, "method": one.method, "text": one.text} for one in found.findings),
        notes=found.notes,
    ).print(format)


def story(
    file: File,
    luck: Annotated[str, text("--luck", shape="LUCK", help="typical, lucky or disaster.")] = "typical",
    rules: Rules = None,
    settings: Set = None,
    seed: Seed = SEED,
    format: Format = "table",
) -> None:
    """Tell one party's journey, roll by roll.

    \b
    Examples:
      survsim story crossing
      survsim story deadlands --luck disaster --seed 7
    """
    from survsim.api.story import story

    scenario = scenario_from(file, rules, settings)
    told = story(scenario, luck, seed)
    log = str(told).partition(f"{told.caption}\n\n")[2]
    Answer(
        reading.title(scenario, settings, told.caption),
        page=lambda: [Verbatim("\n".join(map(_hung, log.split("\n"))))],
        data=told.to_dict,
        rows=lambda: (line._asdict() for line in told.lines),
        notes=told.notes,
    ).print(format)


def _hung(line: str) -> str:
    """A line of the log, wrapped clear of its column of hours."""
    return streams.wrapped(line, " " * 15 if line.startswith(" ") else "")
