"""What an audit found."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from survsim.answers.blocks import Block, Row, Tight, Verbatim, Words

if TYPE_CHECKING:
    from survsim.api.audit import Audit


def audited(found: "Audit") -> Iterator[Block]:
    count = len(found.findings)
    yield Words([f"{count or 'No'} finding{'s' * (count != 1)}. {found.load}"])
    for number, finding in enumerate(found.findings, 1):
        said = f"{number}. {finding.heading}. {finding.text} {finding.basis}"
        # The commands stay unwrapped, so that they can be pasted.
        yield Tight([Words([said]), Verbatim("\n".join(f"   {command}" for command in finding.commands))])
    for heading, lines in ("Tried", found.tried), ("Not tried", found.not_tried):
        yield Words([f"{heading}:", *(f"- {line}" for line in lines)] if lines else [])


def as_rows(found: "Audit") -> list[Row]:
    return [
        {"kind": one.kind, "method": one.method, "text": one.text, "commands": "\n".join(one.commands)}
        for one in found.findings
    ]
