"""What an answer offers to do to the journey, in place of the flags that the command line prints."""

from collections.abc import Iterator

from survsim.analysis.audit.findings import Finding
from survsim.api.best import BestPlay
from survsim.api.tune import Tuning
from survsim.scenario.scenario import Scenario
from survsim.web.editing import with_changes, with_tactics
from survsim.web.question import Question
from survsim.web.reply import Offer


def of_tuning(question: Question, tuning: Tuning) -> Iterator[Offer]:
    if tuning.met and question.way == "journey":
        yield Offer(f"Use {tuning.value}", with_changes(question.text, {tuning.key: tuning.value}))


def of_play(question: Question, play: BestPlay) -> Iterator[Offer]:
    if play.tactics.strip() and question.way == "journey":
        yield Offer("Add these tactics", with_tactics(question.text, play.tactics))


def of_finding(question: Question, scenario: Scenario, finding: Finding) -> Iterator[Offer]:
    """The first of its runs, with the others pinned beside it."""
    if any(finding.changes):
        text = question.text if question.way == "journey" else scenario.to_toml()
        first, *others = (with_changes(text, {"variants": None, **changes}) for changes in finding.changes)
        yield Offer("Try it", first, others)
