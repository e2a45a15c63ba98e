"""How results show in a notebook."""

from typing import Any

from survsim.analysis.lasting.distribution import Lasting
from survsim.api.audit import Audit
from survsim.api.chase import Chase
from survsim.api.compare import Comparison
from survsim.api.plot import chart
from survsim.api.result import Result
from survsim.api.story import Story
from survsim.api.tune import Tuning
from survsim.publish import summaries, words
from survsim.publish.lines import MAX_NAMED
from survsim.publish.pages import part


def as_html(thing: Any) -> str:
    """The answer in words, then a chart and a table. No pyplot figure is made, so the chart shows once."""
    if isinstance(thing, Story):
        return part("titled_story", thing)
    if isinstance(thing, Audit):
        return part("titled_audit", thing)
    if isinstance(thing, Result):
        return part("answer", [words.answer(thing)], chart(thing), summaries.over_time(thing), thing.notes)
    if isinstance(thing, Comparison):
        drawn = chart(thing) if len(thing.results) <= MAX_NAMED else None
        return part("answer", thing.verdicts, drawn, comparison_rows(thing), thing.notes)
    if isinstance(thing, Chase):
        return part("answer", [thing.sentence], None, summaries.chase(thing.weeks), [])
    if isinstance(thing, Tuning):
        return part("answer", [], chart(thing), [], thing.notes)
    things = [thing] if isinstance(thing, Lasting) else list(thing)
    sentences = [words.lasts(things[0])] if len(things) == 1 else []
    drawn = chart(things) if 0 < len(things) <= MAX_NAMED else None
    return part("answer", sentences, drawn, summaries.lifetimes(things), words.readings(things))


def comparison_rows(comparison: Comparison) -> list[summaries.Row]:
    return summaries.side_by_side(comparison.rows(), simulated=comparison.parties is not None)
