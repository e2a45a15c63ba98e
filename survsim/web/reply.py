"""An answer as the plain values that the page lays out and saves."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from survsim.answers.blocks import Block, Row, Table, Tight, Title, Verbatim, Words, as_markdown
from survsim.errors import InputError
from survsim.publish import tables
from survsim.publish.chart import Chart, Nothing

if TYPE_CHECKING:
    from survsim.api.shown import Drawn
    from survsim.api.story import Story


class Picture:
    """Where the command line sketches a chart. The page has a place of its own for that."""

    def markdown(self) -> str:
        return ""


@dataclass(frozen=True)
class Log:
    story: "Story"

    def markdown(self) -> str:
        return Verbatim(str(self.story).partition(f"{self.story.caption}\n\n")[2]).markdown()


@dataclass(frozen=True)
class Offer:
    """A changed journey that the page takes up at a click. With `pins`, it is a trial, and opens as new work."""

    label: str
    text: str
    pins: Sequence[str] | None = None

    def markdown(self) -> str:
        return ""


@dataclass(frozen=True)
class Reply:
    title: Title
    blocks: Sequence[Block]
    rows: Sequence[Row]  # for CSV
    notes: Sequence[str] = ()
    drawn: "Drawn | None" = None
    lead: str = ""  # the sentence that stands with the chart
    assumed: Mapping[str, str] = field(default_factory=dict)  # the options that were left blank, as they were taken
    of: str | None = None  # the measure, for a result that does not know it
    later: Callable[[], Block] | None = None  # a last block that is slow, and that the chart need not wait for

    def to_dict(self, kind: str | None, whole: bool) -> dict[str, Any]:
        blocks = [*self.blocks, self.later()] if whole and self.later else self.blocks
        kinds = list(self.drawn._charts()) if self.drawn else []
        kind = kind if kind in kinds else next(iter(kinds), None)
        return {
            "title": self.title.name,
            "details": self.title.details,
            "lead": self.lead,
            "blocks": _plain(
                one for one in blocks if not (isinstance(one, Words) and " ".join(one.lines) == self.lead)
            ),
            "whole": whole or not self.later,
            "notes": self.notes,
            "kinds": kinds,
            "kind": kind,
            "chart": self._chart(kind),
            "assumed": self.assumed,
            "markdown": as_markdown([self.title, *blocks]),
            "csv": tables.to_csv(self.rows),
        }

    def _chart(self, kind: str | None) -> dict[str, Any] | None:
        try:
            options: dict[str, Any] = {"of": self.of} if self.of and kind == "survival" else {}
            return self.drawn.chart(kind, **options).to_dict() if self.drawn else None
        except InputError as error:  # the figures still stand
            said = str(error)
            return Chart(self.title.name, "", "", said, Nothing(f"{said[0].upper()}{said[1:]}.")).to_dict()


def _plain(blocks: Iterable[Block]) -> list[dict[str, Any]]:
    return [plain for block in blocks if (plain := _block(block))]


def _block(block: Block) -> dict[str, Any] | None:
    match block:
        case Words(lines) if lines:
            return {"type": "words", "lines": lines}
        case Verbatim(text) if text:
            return {"type": "verbatim", "text": text}
        case Tight(blocks):
            if any(isinstance(one, Offer) for one in blocks):  # it stands in for the command
                blocks = [one for one in blocks if not isinstance(one, Verbatim)]
            return {"type": "group", "blocks": _plain(blocks)}
        case Table(rows) if rows:
            return {"type": "table", "columns": tables.shown_columns(rows)}
        case Offer(label, text, pins):
            return {"type": "offer", "label": label, "text": text, "pins": pins}
        case Log(story):
            days = [
                {"heading": day, "lines": [[hour, line.who, line.text, line.kind] for hour, line in told]}
                for day, told in story.by_day().items()
            ]
            return {"type": "log", "opening": story.lines[0].text, "days": days, "ending": story.lines[-1].text}
    return None
