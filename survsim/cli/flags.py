"""The flags that commands share. A command takes a whole group by naming its class as a parameter's type."""

import dataclasses
import inspect
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any

from typer import Argument, Option

from survsim.cli import streams
from survsim.cli.inputs import check_target
from survsim.errors import InputError
from survsim.notation.names import match

FORMATS = ("table", "json", "csv", "markdown")
SEED = 1
BAR_AFTER = 0.7  # seconds


def _format(typed: str) -> str:
    return "markdown" if typed.lower() == "md" else match(typed, FORMATS, "--format")


def text(*names: str, shape: str, help: str) -> Any:
    """An option whose value we read ourselves."""
    return Option(*names, metavar=shape, help=help)


File = Annotated[str, Argument(metavar="FILE", help="A scenario file, or the name of a shipped example.")]
Format = Annotated[str, Option("--format", "-f", metavar="FORMAT", callback=_format, help=f"{', '.join(FORMATS)}.")]
Seed = Annotated[int, Option(metavar="N", help="One seed gives one result.")]
Set = Annotated[list[str] | None, text("--set", shape="KEY=VALUE", help="Change a dotted key. May be repeated.")]
Rules = Annotated[str | None, text("--rules", shape="A+B", help="Play by these rulesets or rule files instead.")]
At = Annotated[list[str] | None, text("--at", shape="TIME", help='A time to show, as in "36 hours". May be repeated.')]
Of = Annotated[
    str | None, text("--of", shape="MEASURE", help="alive (the default), all_alive, an outcome, an ending or a count.")
]
Style = Annotated[str | None, text("--style", shape="STYLE", help="light (the default), dark or print.")]
Choose = Annotated[
    list[str] | None,
    text("--choose", shape="KEY[=VALUES]", help="What the party picks each dawn, in best play. May be repeated."),
]
Vary = Annotated[
    list[str] | None,
    text("--vary", shape="KEY=VALUES", help='A list (A,B,C) or a range ("8..80 pints by 4"). May be repeated.'),
]


@dataclass(frozen=True)
class Running:
    """How the odds are worked out."""

    exact: Annotated[bool | None, Option("--exact/--simulate", help="Insist on one method.", show_default=False)] = None
    parties: Annotated[str | None, text(shape="N", help="How many parties to simulate, as in 100,000 or 1e6.")] = None
    precision: Annotated[str | None, text(shape="MARGIN", help="Simulate until this sure, as in 0.1%.")] = None
    seed: Seed = SEED
    workers: Annotated[int | None, Option(metavar="N", help="How many cores to use. A long run takes all.")] = None
    cluster: Annotated[str | None, text(shape="ADDRESS", help="A Dask scheduler to run on.")] = None

    @contextmanager
    def arguments(self, usual_method: str = "auto") -> Iterator[dict[str, Any]]:
        """As the Python calls take them. A long run inside the block shows a bar."""
        from survsim.analysis.evaluate import Meter

        method = {True: "exact", False: "simulate", None: usual_method}[self.exact]
        given = {"method": method, "rng": self.seed, "workers": self.workers, "cluster": self.cluster}
        given |= {"parties": None if self.parties is None else parse_parties(self.parties), "precision": self.precision}
        with _bar() as show:
            yield given | {"progress": Meter(show)}
        if self.exact and (self.parties or self.precision):
            streams.note("An exact answer has no use for --parties or --precision.")


@dataclass(frozen=True)
class Playing:
    """Whether to judge under best play."""

    best: Annotated[bool, Option("--best", help="Judge under best play.")] = False
    choose: Choose = None

    @property
    def asked(self) -> bool | list[str]:
        return self.choose or self.best


@dataclass(frozen=True)
class Drawing:
    """A chart to write as well."""

    chart: Annotated[str | None, text(shape="OUT", help="Write a chart as .svg, .png or .pdf.")] = None
    kind: Annotated[str | None, text("--kind", shape="KIND", help="Which chart, where there are several.")] = None
    style: Style = None
    title: Annotated[str | None, text("--title", shape="TEXT", help="The chart's title.")] = None

    def check(self, kinds: Sequence[str], *sources: str) -> None:
        """Faults are found before the run. `sources` are the files that are read."""
        if self.chart is None:
            if self.kind or self.style or self.title:
                raise InputError("--kind, --style and --title are for a chart. Add one, as in --chart out.svg")
            return
        from survsim.publish.drawing.images import image_format
        from survsim.publish.style import style_named

        image_format(self.chart)
        style_named(self.style or "light")
        match(self.kind or kinds[0], kinds, "kind of chart")
        check_target(self.chart, *sources)

    def save(self, thing: Any, **options: Any) -> None:
        if self.chart is not None:
            from survsim.api.plot import save

            save(thing, self.chart, self.kind, style=self.style, title=self.title, **options)


def parse_parties(typed: str) -> int:
    if re.fullmatch(r"\d{1,15}|\d{1,3}([,_ ]\d{3}){1,4}|\d{1,9}(\.\d{1,9})?[eE]\+?\d{1,2}", typed.strip()):
        number = Decimal(re.sub("[,_ ]", "", typed))
        if number == int(number):
            return int(number)
    raise InputError(f'--parties: cannot read "{typed}" as a whole number. Write it like 100000, 100,000 or 1e5.')


@contextmanager
def _bar() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal's standard error, which appears once the run has gone on a while and leaves no trace."""
    due = time.monotonic() + BAR_AFTER
    bars: list[Any] = []

    def show(done: int, total: int) -> None:
        if not bars and time.monotonic() > due and streams.is_watched():
            from rich.console import Console
            from rich.progress import Progress

            bars.append(stack.enter_context(Progress(console=Console(stderr=True), transient=True)))
            bars[0].add_task("Simulating")
        for bar in bars:
            bar.update(bar.task_ids[0], completed=done, total=total)

    with ExitStack() as stack:
        yield show


def spread(command: Callable[..., None]) -> Callable[..., None]:
    """The command as typer needs it, with each group's fields as parameters of its own."""
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: one.annotation for name, one in parameters.items() if dataclasses.is_dataclass(one.annotation)
    }
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}

    def gathered(**values: Any) -> None:
        built = {name: group(**{key: values.pop(key) for key in members[name]}) for name, group in groups.items()}
        command(**values, **built)

    flat = [one for name in parameters for one in members.get(name, {name: parameters[name]}).values()]
    gathered.__signature__ = inspect.Signature([one.replace(kind=one.KEYWORD_ONLY) for one in flat])  # type: ignore[attr-defined]
    gathered.__annotations__ = {one.name: one.annotation for one in flat}
    gathered.__doc__ = command.__doc__
    return gathered
