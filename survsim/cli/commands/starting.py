"""`new`, `examples` and `schema`: help with writing files."""

import json
import os
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument

from survsim.answers.blocks import Title
from survsim.answers.reading import opening
from survsim.cli import streams
from survsim.cli.commands.rules import example_rules, listing
from survsim.cli.flags import Format, text
from survsim.cli.inputs import check_target
from survsim.errors import InputError
from survsim.notation.names import match

TEMPLATE = Path(__file__).parents[1] / "template.toml"


def new(
    file: Annotated[str, Argument(metavar="FILE", help="The .toml file to write.")],
    start: Annotated[str | None, text("--from", shape="NAME", help="Copy this example or book rule.")] = None,
) -> None:
    """Write a commented scenario to start from.

    It overwrites nothing.

    \b
    Examples:
      survsim new trip.toml
      survsim new salt-road.toml --from journey
      survsim new my-thirst.toml --from srd-2014
    """
    from survsim.rules.catalog import BOOK
    from survsim.scenario.scenario import EXAMPLES

    shipped = {path.stem: path for path in (*BOOK.glob("*.toml"), *EXAMPLES.glob("*.toml"))} | example_rules()
    source = TEMPLATE if start is None else shipped[match(start, shipped, "example")]
    check_target(file)
    if Path(file).suffix.lower() != ".toml":
        raise InputError(f'cannot write "{file}": end its name with .toml.')
    if not copy_if_absent(source, Path(os.path.expanduser(file))):
        raise InputError(f'"{file}" already exists, and is left as it is. Choose another name.')
    command = "run" if source == TEMPLATE or source.parent == EXAMPLES else "rules"
    streams.note(f"Wrote {file}. Edit it, then: survsim {command} {shlex.quote(file)}")


def copy_if_absent(source: Path, target: Path) -> bool:
    """Whole or not at all. False where something is there already."""
    from survsim.publish.files import write_whole

    try:
        target.touch(exist_ok=False)  # claims the name
    except FileExistsError:
        return False
    try:
        write_whole(target, source.read_bytes())
    except BaseException:
        target.unlink()
        raise
    return True


def examples(format: Format = "table") -> None:
    """List the scenarios and house rules that ship.

    A scenario's name works wherever a FILE is taken, and a rule's in `lasts`, `rules` and `audit`.
    """
    from survsim.rules import catalog
    from survsim.scenario.scenario import EXAMPLES, examples

    rows = [{"name": name, "kind": "scenario", "about": opening(EXAMPLES / f"{name}.toml")} for name in examples()]
    for name, path in example_rules().items():
        rows.append({"name": name, "kind": "rule", "about": opening(path) or catalog.describe(str(path))})
    listing(Title("Examples"), rows, "Copy one with: survsim new trip.toml --from journey").print(format)


def schema(kind: Annotated[str, Argument(metavar="[KIND]", help="scenario or rule.")] = "scenario") -> None:
    """Print a JSON Schema for editors.

    With it, an editor completes and checks scenario files, or rule files.

    \b
    Examples:
      survsim schema
      survsim schema rule
    """
    from survsim.scenario.schema import SCHEMAS

    streams.write(f"{json.dumps(SCHEMAS[match(kind, SCHEMAS, 'kind of file')](), indent=2)}\n")
