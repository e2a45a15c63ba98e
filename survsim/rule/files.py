"""Reading scenario and rule files. They are data: nothing in one is ever run."""

import io
import re
import tomllib
from glob import escape
from pathlib import Path
from typing import Any

from survsim.errors import InputError, hint

MAX_BYTES = 1_000_000
MAX_NESTING = 20

_STEP = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+"""
_LONG_KEY = rf"(?m)(?:^[ \t\[]*+|[{{,][ \t]*+)(?:{_STEP}){{{MAX_NESTING}}}"


def read_toml(path: Path) -> dict[str, Any]:
    """The file's tables. Every error names the file."""
    return parse_toml(read_text(path), str(path))


def inside(typed: str, folder: Path) -> Path:
    """A file may name only others in or under its own folder."""
    path = folder / typed
    if "\0" in typed or not path.resolve().is_relative_to(folder.resolve()) or path.resolve().suffix != path.suffix:
        raise InputError(f'"{typed}" is outside the scenario\'s folder. Copy it beside the scenario.')
    return path


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        beside = [other.name for other in path.parent.glob(f"*{escape(path.suffix) or '.toml'}*")]
        raise InputError(f"{path}: no such file. {hint(path.name, beside) if beside else ''}".strip()) from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes")
    return io.StringIO(_decoded(data), newline=None).read()


def _decoded(data: bytes) -> str | None:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        from bs4.dammit import UnicodeDammit

        return UnicodeDammit(data, user_encodings=["windows-1252"]).unicode_markup


def read_shipped(path: Path) -> dict[str, Any]:
    """One of our own files, whose encoding is known."""
    return tomllib.loads(path.read_text(encoding="utf-8"))


def parse_toml(text: str, source: str) -> dict[str, Any]:
    too_deep = InputError(f"{source}: nested deeper than the limit of {MAX_NESTING} levels")
    # tomllib takes quadratic time over a long dotted key, so that is refused before it is parsed.
    if re.search(_LONG_KEY, text):
        raise too_deep
    try:
        tables = tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise InputError(f"{source}: not valid TOML: {error}{_advice(text, str(error))}") from None
    if _depth(tables) > MAX_NESTING:
        raise too_deep
    return tables


def _depth(value: object) -> int:
    inside = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return 0 if inside is None else 1 + max(map(_depth, inside), default=0)


def _advice(text: str, error: str) -> str:
    """Quote the line at fault, with the usual cause."""
    where = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(where[1]) - 1 if where else -1].strip()
    if re.search("[“”‘’„]", line):
        cause = 'Use straight quotes ("), not curly ones.'
    elif "\xa0" in line:
        cause = "It holds a no-break space; retype the spaces."
    elif line.startswith("```"):
        cause = "Remove the lines of backticks, which are no part of the file."
    elif "\\" in line and re.search("escape|hex", error):
        cause = "Write / in place of a backslash."
    elif re.search("overwrite|twice", error):
        cause = "It is given twice. For several entries, double the brackets, as in [[party]]."
    elif re.fullmatch(r"""[^="']+=\s*[^"'\s\[{][^"']*""", line):
        cause = 'Text needs quotes, as in duration = "10 days", and true and false are in lower case.'
    else:
        cause = ""
    return f". The line reads: {line[:120]}  {cause}".rstrip() if line else ""
