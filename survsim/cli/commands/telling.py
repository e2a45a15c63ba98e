"""`audit` and `story`: answers in words."""

from typing import Annotated

from typer import Argument

from survsim.answers import reading
from survsim.answers.blocks import Verbatim
from survsim.answers.findings import as_rows, audited
from survsim.cli import streams
from survsim.cli.flags import SEED, File, Format, Rules, Seed, Set, text
from survsim.cli.inputs import as_asked, changes, is_file, scenario_from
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
    from survsim.api.audit import as_audited, audit_as, origin_of
    from survsim.api.run import as_seed
    from survsim.cli.commands.rules import example_rules
    from survsim.rules import catalog
    from survsim.scenario.scenario import example, examples
    from survsim.scenario.shell import set_words

    if is_file(file) or catalog.is_file(file):
        scenario = as_audited(source := file)
    else:
        name = find(file, examples()) or match(
            file, [*examples(), *catalog.names(), *example_rules()], "example or ruleset"
        )
        source = str(example_rules().get(name, name))
        scenario = example(name) if name in examples() else as_audited(source)
    origin = origin_of(scenario, source)
    origin = [*(origin if rules is None else [origin[0], "--rules", rules]), *set_words(changes(settings))]
    scenario = as_asked(scenario, rules, settings)
    found = audit_as(scenario, as_seed(seed), origin)

    Answer(
        reading.title(scenario, settings, f"Searched with seed {found.seed}."),
        page=lambda: audited(found),
        data=found.to_dict,
        rows=lambda: as_rows(found),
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
