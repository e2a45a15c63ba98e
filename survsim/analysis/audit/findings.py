"""What an audit gathers, and how a finding tells the reader to reproduce it."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Changes = Mapping[str, Any]  # as `Scenario.set` takes them

# In the order of a report.
KINDS = ("never kills", "fooled clock", "free supplies", "more gives less", "cliff", "cheaper", "unreachable")


class Finding(NamedTuple):
    """`changes` reproduce it: one set of them, or two to be compared."""

    kind: str
    text: str
    method: str  # "proved", "exact", "searched" or "simulated"
    changes: tuple[Changes, ...] = ()


@dataclass
class AuditLog:
    findings: list[Finding] = field(default_factory=list)
    tried: list[str] = field(default_factory=list)
    not_tried: list[str] = field(default_factory=list)

    def found(self, kind: str, sentence: str, method: str, *changes: Changes) -> None:
        how = " against ".join(flags(one) or "the scenario as it is" for one in changes)
        text = f"{sentence[0].upper()}{sentence[1:]}{f' (run {how})' if how else ''}."
        self.findings.append(Finding(kind, text, method, changes))


def flags(changes: Changes) -> str:
    """As typed on the command line, safe to paste into a shell."""
    return " ".join(
        f"--set {shlex.quote(key)}={shlex.quote(value if isinstance(value, str) else _inline(value))}"
        for key, value in changes.items()
    )


def _inline(value: Any) -> str:
    """As a TOML value on one line."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_inline(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(_inline, value))}]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)
