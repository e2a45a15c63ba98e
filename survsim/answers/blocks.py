"""The parts of an answer. The command line prints them, and the web page lays them out."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from survsim.publish import tables

Row = Mapping[Any, Any]


class Block(Protocol):
    def markdown(self) -> str:
        """Its lines with no last newline, or nothing to be left out."""


@dataclass(frozen=True)
class Words:
    """Paragraphs, each on a new line."""

    lines: Sequence[str]

    def markdown(self) -> str:
        return "\n\n".join(map(tables.markdown_text, self.lines))


@dataclass(frozen=True)
class Title:
    """What was asked, and how it was read."""

    name: str
    details: Sequence[str] = ()

    def markdown(self) -> str:
        return f"**{tables.markdown_text(self.name)}**\n\n{Words(self.details).markdown()}".rstrip()


@dataclass(frozen=True)
class Verbatim:
    """Text that is already laid out."""

    text: str

    def markdown(self) -> str:
        return "\n".join(f"    {line}".rstrip() for line in self.text.splitlines())


@dataclass(frozen=True)
class Tight:
    """Blocks that belong together, with no empty line between them in the terminal."""

    blocks: Sequence[Block]

    def markdown(self) -> str:
        return as_markdown(self.blocks).rstrip()


@dataclass(frozen=True)
class Table:
    rows: Sequence[Row]

    def markdown(self) -> str:
        return tables.to_markdown(self.rows).rstrip()


def as_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, (block.markdown() for block in blocks))) + "\n"


def for_json(value: Any) -> Any:
    """JSON has no word for a number that is missing or infinite."""
    if isinstance(value, Mapping):
        return {key: for_json(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [for_json(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
