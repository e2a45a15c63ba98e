"""The table of commands, and how the words typed reach one."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import Annotated, Any

import typer

from survsim.cli import streams
from survsim.cli.flags import spread
from survsim.errors import InputError
from survsim.notation.names import match

# Each command is the function of that name in this module of `commands`.
COMMANDS = {
    "compare": "journeys",
    "run": "journeys",
    "lasts": "lasts",
    "odds": "odds",
    "rules": "rules",
    "sweep": "balancing",
    "tune": "balancing",
    "sensitivity": "balancing",
    "best": "best",
    "audit": "telling",
    "story": "telling",
    "chase": "chase",
    "table": "publishing",
    "report": "publishing",
    "new": "starting",
    "examples": "starting",
    "schema": "starting",
    "lab": "lab",
}


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        streams.write(f"survsim {version('survsim')}\n")
        raise typer.Exit


def _survsim(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """How deadly is this rule? Exact and simulated odds for tabletop survival rules.

    \b
    Start with:
      survsim compare
      survsim lasts d20
      survsim new trip.toml
    """


def dispatch(args: list[str]) -> int:
    """Run the command that `args` name. Only that one is loaded."""
    if not args or args[0] == "help":
        args = [*args[1:2], "--help"]
    asked = None if args[0].startswith("-") else match(args[0], COMMANDS, "command")
    app = typer.Typer(
        callback=_survsim,
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "token_normalize_func": _flag},
    )
    for name in [asked] if asked else COMMANDS:
        app.command(name)(spread(getattr(import_module(f"survsim.cli.commands.{COMMANDS[name]}"), name)))
    try:
        group = typer.main.get_command(app)
        code = group.main([asked or args[0], *args[1:]], "survsim", standalone_mode=False)
    except typer.TyperException as error:
        problem = " ".join(error.format_message().split()).removesuffix(".")
        stop = "" if problem.endswith(("?", "?)")) else "."
        command = f"survsim {asked}" if asked else "survsim"
        raise InputError(f'{problem}{stop} See "{command} --help".') from None
    except OSError as error:
        if error.filename:
            raise InputError(f"{error.filename}: {str(error.strerror).lower()}") from None
        raise streams.failed(error) from None  # typer writes the help itself
    if asked:
        streams.note(*_repeated(group.commands[asked].params, args))  # type: ignore[attr-defined]
    return int(code or 0)


def _flag(typed: str) -> str:
    return typed.lower().replace("_", "-")


def _repeated(parameters: Iterable[Any], args: list[str]) -> Iterator[str]:
    """A note on each flag that takes one value and was given more."""
    typed = [_flag(word.partition("=")[0]) for word in args if word.startswith("-")]
    for one in parameters:
        given = [name for name in typed if name in (*one.opts, *one.secondary_opts)]
        if len(given) > 1 and not one.multiple:
            yield f"{' or '.join(dict.fromkeys(given))} is given {len(given)} times, and only the last counts."
