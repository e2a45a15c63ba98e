"""The one function that the page's worker calls. JSON goes in and JSON comes out."""

import json
import warnings
from collections.abc import Callable
from typing import Any

from survsim.answers.blocks import for_json
from survsim.errors import SurvsimError, brief
from survsim.scenario.notes import UnusedWarning
from survsim.web.question import Question
from survsim.web.reply import Reply

Progress = Callable[[int, int], object]  # told the parties done, and their total so far
_last: dict[str, Reply] = {}  # so that another kind of chart costs no second run


def call(request: str, progress: Progress = lambda done, total: None) -> str:
    """`request` has a `call`, a `question` and that call's own keys. A fault comes back as `problem`."""
    asked = json.loads(request)
    question = Question.model_validate(asked["question"])
    try:
        with warnings.catch_warnings(action="ignore", category=UnusedWarning), question.folder():
            found = {"value": _CALLS[asked["call"]](question, asked | {"progress": progress})}
    except SurvsimError as error:
        found = {"problem": _problem(str(error), question)}
    except MemoryError:
        found = {"problem": _problem("out of memory. Try a smaller party or a shorter journey.", question)}
    return json.dumps(for_json(found), default=str)


def _problem(message: str, question: Question) -> dict[str, Any]:
    from survsim.web.places import line_of

    line = None if question.way == "lasts" else line_of(message, question.text)
    return {"message": brief(message.removeprefix(f"{question.file}: ")), "line": line}


def _answer(question: Question, asked: dict[str, Any]) -> object:
    kind = question.options.pop("kind", None)
    if (key := question.model_dump_json()) not in _last:
        _last.clear()
        _last[key] = _reply(question, asked["progress"])
    return _last[key].to_dict(kind, asked.get("whole", True))


def _reply(question: Question, progress: Progress) -> Reply:
    from survsim.web import lasting

    if question.way == "lasts":
        return lasting.of_things(question)
    if question.way == "rule" and question.journey is None and question.tool == "odds":
        return lasting.of_rule(question)
    from survsim.analysis.evaluate import Meter
    from survsim.web.bench import TOOLS

    return TOOLS[question.tool](question, Meter(progress))


def _form(question: Question, _: dict[str, Any]) -> object:
    from survsim.web import bench, choices, forms

    scenario = bench.scenario_of(question)
    return {"sections": forms.form(scenario) if question.way == "journey" else [], **choices.offered(scenario)}


def _scales(question: Question, asked: dict[str, Any]) -> object:
    from survsim.web.forms import scales

    return scales(question.scenario(), asked["values"])


def _edit(question: Question, asked: dict[str, Any]) -> object:
    from survsim.web.editing import Edit, edited

    for edit in asked["edits"]:
        question.text = edited(question, Edit.model_validate(edit))
    return question.text


def _way(question: Question, _: dict[str, Any]) -> object:
    """The way in for a file that was opened. One that cannot be read is shown as a journey, with its fault."""
    from survsim.api.run import is_rules

    try:
        return "rule" if is_rules(question.written()) else "journey"
    except SurvsimError:
        return "journey"


_CALLS = {"answer": _answer, "form": _form, "scales": _scales, "edit": _edit, "way": _way}
