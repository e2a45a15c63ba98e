"""The line of a file that a message concerns."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from survsim.errors import InputError
from survsim.notation.names import find
from survsim.rule.files import parse_toml
from survsim.scenario.overrides import parts_of

Steps = tuple[str | int, ...]
_LONGEST = 2000  # lines, past which no search is made


def line_of(message: str, text: str) -> int | None:
    """Counted from 1. A message begins with the dotted keys that lead to the fault."""
    lines = text.split("\n")
    try:
        data = parse_toml(text, "")
    except InputError as error:
        where = re.search(r"at line (\d+)", str(error))
        return int(where[1]) if where else len(text.rstrip().split("\n"))
    keys = [parts_of(key) for key in message.split(": ")[:-1][:4]]
    # A rule's own file is named from outside as "rules.NAME".
    keys += [key[2:] for key in keys if key[0] == "rules"]
    path = max((_followed(data, key) for key in keys), key=len, default=())
    if not path or len(lines) > _LONGEST:
        return None
    first = bisect_left(range(len(lines) + 1), True, key=lambda count: _has(_opening(lines, count)[1], path))
    last = _opening(lines, first)[0]
    # A value may run over several lines, of which the message may quote one.
    clues = [*re.findall(r'"([^"]+)"', message)[:1], str(path[-1])]
    return next((at for clue in clues for at in range(first, last + 1) if clue in lines[at - 1]), first)


def _followed(node: Any, key: Sequence[str]) -> Steps:
    """As much of the key as the file has."""
    if not key:
        return ()
    if isinstance(node, dict):
        for length in range(1, len(key) + 1):  # a name may hold dots
            if (step := find(".".join(key[:length]), node)) is not None:
                return (step, *_followed(node[step], key[length:]))
    if isinstance(node, list):
        for at, entry in enumerate(node):
            names = [str(entry.get(name)) for name in ("name", "kind")] if isinstance(entry, dict) else []
            if key[0] in (str(at + 1), *names):
                return (at, *_followed(entry, key[1:]))
        return max(((at, *rest) for at, one in enumerate(node) if (rest := _followed(one, key))), key=len, default=())
    return _followed(node, key[1:]) if isinstance(node, dict) and key[0].isdecimal() else ()


def _opening(lines: list[str], least: int) -> tuple[int, dict[str, Any]]:
    """The fewest lines, from `least` on, that can be read on their own, and what they hold."""
    for count in range(least, len(lines)):
        try:
            return count, tomllib.loads("\n".join(lines[:count]))
        except ValueError:
            continue
    return len(lines), tomllib.loads("\n".join(lines))


def _has(node: Any, path: Steps) -> bool:
    try:
        for step in path:
            node = node[step]
    except LookupError:
        return False
    return True
