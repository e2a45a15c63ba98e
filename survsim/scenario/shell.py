"""Command lines that can be pasted into bash, PowerShell and cmd.exe alike."""

import json
import re
import shlex
from collections.abc import Mapping
from typing import Any

from survsim.scenario.overrides import parse_value

_BARE = re.compile(r"[\w./=+:-]+", re.ASCII)
_EXPANDED = re.compile(r'["$`\n]|\\(\\|$)|![^ =]')  # even between double quotes


def quoted(word: str) -> str:
    """One argument. What no double quotes can hold is quoted for bash alone."""
    if _BARE.fullmatch(word):
        return word
    return shlex.quote(word) if _EXPANDED.search(word) else f'"{word}"'


def command(*words: str) -> str:
    return " ".join(map(quoted, words))


def set_words(changes: Mapping[str, Any]) -> list[str]:
    """The arguments that make these changes."""
    return [word for key, value in changes.items() for word in ("--set", f"{_key(key)}={_typed(value)}")]


def flags(changes: Mapping[str, Any]) -> str:
    return command(*set_words(changes))


def _key(dotted: str) -> str:
    return dotted if "'" in dotted else dotted.replace('"', "'")


def _typed(value: Any) -> str:
    """Text goes bare wherever it is read back as itself."""
    return value if isinstance(value, str) and parse_value(value) == value else _inline(value)


def _inline(value: Any) -> str:
    """As a TOML value on one line, with single quotes."""
    if isinstance(value, Mapping):
        pairs = (
            f"{key if re.fullmatch(r'[A-Za-z0-9_-]+', key) else _inline(key)}={_inline(item)}"
            for key, item in value.items()
        )
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, str) and value.isprintable() and "'''" not in value:
        return f"'''{value}'''" if "'" in value else f"'{value}'"
    return json.dumps(value, ensure_ascii=False)
