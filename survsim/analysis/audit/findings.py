"""What an audit gathers, and the commands that show each finding."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from survsim.scenario.shell import command, set_words

Changes = Mapping[str, Any]  # as `Scenario.set` takes them

HEADINGS = {
    "harmless": "Good play takes the danger away",
    "never kills": "A short ration never kills",
    "safe choice": "One choice makes going without safe",
    "fooled clock": "One full day now and then is enough",
    "safe score": "A high score is all that anyone needs",
    "free supplies": "Supplies come from nothing",
    "sure roll": "A roll is settled before it is made",
    "full is short": "A full ration is not enough",
    "more gives less": "More does worse than less",
    "always right": "A choice is no choice",
    "cheaper": "Carrying less is as safe",
    "cliff": "One small step decides who lives",
    "unreachable": "Part of the rule never comes into play",
}
METHODS = {
    "proved": "Every way that the dice can fall was checked.",
    "searched": "A search found no exception, but did not cover everything.",
    "exact": "The odds are exact.",
    "simulated": "The odds are from simulated parties.",
}
# How bad a finding is. One that moves survival counts for the share of the party that it moves.
DISARMED, POINTLESS, UNTIDY = 2.0, 1.0, 0.01


class Finding(NamedTuple):
    """Each of `commands` gives the `figures` in the same place, which are named by their paths in its JSON."""

    kind: str
    text: str
    method: str
    changes: tuple[Changes, ...] = ()  # one set of them, or two to be compared
    commands: tuple[str, ...] = ()
    figures: tuple[dict[str, float], ...] = ()

    @property
    def heading(self) -> str:
        return HEADINGS[self.kind]

    @property
    def basis(self) -> str:
        """The method, in a sentence."""
        return METHODS[self.method]


class Evidence(NamedTuple):
    """One command, and what it gives."""

    verb: str
    changes: Changes | None  # None for a command that takes no scenario
    words: Sequence[str]
    figures: dict[str, float]


@dataclass
class AuditLog:
    origin: Sequence[str]  # the arguments that name the scenario
    tried: list[str] = field(default_factory=list)
    not_tried: list[str] = field(default_factory=list)
    _found: list[tuple[float, Finding]] = field(default_factory=list)

    @property
    def findings(self) -> list[Finding]:
        """Worst first."""
        kinds = list(HEADINGS)
        return [one for _, one in sorted(self._found, key=lambda pair: (-pair[0], kinds.index(pair[1].kind)))]

    def found(
        self,
        kind: str,
        text: str,
        method: str,
        harm: float,
        shown: Sequence[Evidence],
        changes: Sequence[Changes] | None = None,
    ) -> None:
        """Left out, `changes` are those of the first two commands."""
        if changes is None:
            changes = [one.changes for one in shown if one.changes is not None][:2]
        commands, figures = tuple(map(self._command, shown)), tuple(one.figures for one in shown)
        finding = Finding(kind, text[0].upper() + text[1:], method, tuple(changes), commands, figures)
        self._found.append((harm, finding))

    def _command(self, shown: Evidence) -> str:
        scenario = [] if shown.changes is None else [*self.origin, *set_words(shown.changes)]
        return command("survsim", shown.verb, *scenario, *shown.words)
