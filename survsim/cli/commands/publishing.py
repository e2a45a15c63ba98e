"""`table` and `report`: things to print and to pass on."""

from pathlib import Path
from typing import Annotated

from typer import Option

from survsim.answers import reading
from survsim.answers.blocks import Block, Table, Title, Words
from survsim.cli import streams
from survsim.cli.flags import At, File, Format, Rules, Running, Set, Style, Vary, text
from survsim.cli.inputs import as_asked, check_target, scenario_from, varied
from survsim.cli.page import Answer
from survsim.errors import InputError


def table(
    *,
    file: File,
    vary: Vary = None,
    at: At = None,
    of: Annotated[str, text("--of", shape="SHARE", help="alive, standing, all_alive or any_alive.")] = "alive",
    output: Annotated[str | None, text("--output", "-o", shape="OUT", help="Also save as .md, .csv or .html.")] = None,
    rules: Rules = None,
    settings: Set = None,
    running: Running,
    format: Format = "table",
) -> None:
    """Make a referee's table of the odds by day.

    Without --vary, there is a row for each water ration.

    \b
    Examples:
      survsim table crossing
      survsim table crossing --vary party.vigor=d4..d12 --at "1 week" -o screen.md
    """
    from survsim.api.referee import on_rations, referee_table

    _check_output(output, file, (".md", ".csv", ".html"))
    scenario = scenario_from(file, rules, settings, varied(vary))
    if not vary and not on_rations(scenario):
        raise InputError(f"{file}: its rules do not ration water. Say what to vary, as in --vary party.con=8..16")
    with running.arguments() as arguments:
        made = referee_table(scenario, varied(vary) or None, at, of, **arguments)
    if output is not None:
        made.save(output)
    shares = [{made.heading: name} | row for name, row in made.shares.items()]
    title = Title(made.title, [*reading.changed(settings), made.caption])
    page: list[Block] = [Table(made.rows), Words([made.explanation] if made.explanation else [])]
    Answer(title, lambda: page, lambda: shares, lambda: shares, made.notes).print(format)


def report(
    *,
    file: File,
    output: Annotated[str, text("--output", "-o", shape="OUT.html", help="The page to write.")],
    style: Style = None,
    audit: Annotated[bool, Option("--audit/--no-audit", help="The audit takes most of the time.")] = True,
    rules: Rules = None,
    settings: Set = None,
    running: Running,
) -> None:
    """Write one HTML page with all of it.

    The page holds the answer, charts, tables, a story, the audit and the scenario, and opens offline.

    \b
    Example:
      survsim report crossing -o crossing.html
    """
    from survsim.api.report import report

    _check_output(output, file, (".html", ".htm"))
    as_written = scenario_from(file)
    scenario = as_asked(as_written, rules, settings)
    with running.arguments() as arguments:
        report(scenario, output, style=style or "light", audit=audit, **arguments)
    if rules is not None and as_written.data.get("variants"):
        streams.note("The variants are left out, since --rules replaces the rules that they were written for.")
    streams.note(*scenario.notes, f"Wrote {output}")


def _check_output(output: str | None, source: str, endings: tuple[str, ...]) -> None:
    check_target(output, source)
    if output is not None and Path(output).suffix.lower() not in endings:
        raise InputError(f'cannot write "{output}": end its name with {" or ".join(endings)}.')
