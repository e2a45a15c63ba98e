"""Picks one of the kinds of chart that a result offers."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from survsim.errors import InputError, hint
from survsim.notation.names import match
from survsim.publish.chart import Chart

Kinds = dict[str, Callable[..., Chart]]  # the first is the default


def kinds_of(subject: Any, *charts: Callable[..., Chart]) -> Kinds:
    return {make.__name__.replace("_", " "): partial(make, subject) for make in charts}


def chosen(kinds: Kinds, kind: str | None = None, title: str | None = None, **options: Any) -> Chart:
    if hasattr(kind, "figure"):
        raise InputError("give axes by name, as in plot(ax=ax)")
    kind = match(kind, tuple(kinds), "kind of chart") if kind else next(iter(kinds))
    known = ["title", "style", *inspect.signature(kinds[kind]).parameters]
    if unknown := [option for option in options if option not in known]:
        raise InputError(f'a "{kind}" chart has no option "{unknown[0]}". {hint(unknown[0], known)}')
    made = kinds[kind](**options)
    return made if title is None else replace(made, title=str(title))
