"""How long dice last, or a rule with no journey."""

import re
from typing import Any

from survsim.answers import lasting
from survsim.api.lasts import Lasting, Lastings, as_rule, lasts
from survsim.errors import InputError
from survsim.publish import words
from survsim.scenario.overrides import parse_setting
from survsim.web.question import Question
from survsim.web.reply import Reply


def of_things(question: Question) -> Reply:
    things = [question.named(typed.strip()) for typed in question.text.split(",") if typed.strip()]
    used_up = {name: question.option(name) for name in ("steps_on", "chain", "remove_on")}
    users = _whole(question, "users", "How many roll") or 1
    if things and all(map(as_rule, things)):  # the options for dice wait until there are dice again
        return _reply(question, lasts(*things, set=_settings(question)))
    return _reply(question, lasts(*things, **used_up, users=users))  # type: ignore[arg-type]


def of_rule(question: Question) -> Reply:
    book = question.option("book")
    return _reply(question, lasts(*[question.named(book)] if book else [], question.written(), set=_settings(question)))


def _reply(question: Question, asked: Lasting | Lastings) -> Reply:
    found = asked if isinstance(asked, Lastings) else Lastings([asked])
    length = _whole(question, "at", "Chance of lasting")
    chances = [{} if length is None else {length: one.chance_of_lasting(length)} for one in found]
    lead = words.lasts(found[0]) if len(found) == 1 else ""
    blocks = list(lasting.lasted(found, chances, question.option("chance")))
    return Reply(lasting.title(found), blocks, list(map(lasting.figures, found, chances)), drawn=found, lead=lead)


def _settings(question: Question) -> dict[str, Any]:
    return dict(parse_setting(typed) for typed in (question.option("set") or "").split(";") if typed.strip())


def _whole(question: Question, name: str, label: str) -> int | None:
    typed = question.option(name)
    if typed and not re.fullmatch("[0-9]{1,9}", typed):
        raise InputError(f'{label}: expected a whole number, not "{typed}".')
    return int(typed) if typed else None
