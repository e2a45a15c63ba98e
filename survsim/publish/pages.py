"""HTML from the templates, with every value escaped."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from survsim.publish import names, summaries, tables, words
from survsim.publish.drawing.frame import NARROW
from survsim.publish.drawing.images import data_uri


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("survsim.publish"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "data_uri": data_uri,
        "NARROW": NARROW,
        "html_table": lambda rows: Markup(tables.to_html(rows)),
        "names": names,
        "summaries": summaries,
        "words": words,
    }
    return environment


def page(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def part(macro: str, *values: Any) -> str:
    """One of the macros in parts.html, for a notebook. The classes keep MathJax from reading "$5 or $6"."""
    body = getattr(_environment().get_template("parts.html").module, macro)(*values)
    return f'<div class="tex2jax_ignore mathjax_ignore">\n{body}</div>'
