"""Runs under Pyodide while the site is built. Modules are compiled here, so that no visitor waits for that."""

import json
import marshal
import sys
from collections.abc import Iterable, Iterator
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

BUILD = Path("/web/build")
UNUSED_FOLDERS = {"bin", "tests", "testing", "f2py", "include", "_pyinstaller", "_examples", "v1", "notebooks"}
UNUSED_FILES = {"direct_url.json", "RECORD"}  # the first holds a path on this machine
UNUSED_SUFFIXES = {".pyi", ".pxd", ".a", ".pyc"}


def pack_libraries() -> None:
    with ZipFile("/web/node_modules/pyodide/python_stdlib.zip") as given:
        _pack("stdlib.zip", ((name, given.read(name)) for name in given.namelist()))
    _pack("libraries.zip", _files(BUILD / "libraries"))


def pack_survsim() -> None:
    _pack("survsim.zip", _files(BUILD / "survsim"))


def write_starters() -> None:
    """The examples, with the answer and the forms of each that a way in opens on."""
    for name in ("libraries.zip", "survsim.zip"):
        ZipFile(BUILD / name).extractall("/site")
    sys.path.insert(0, "/site")
    from survsim.web.bridge import call
    from survsim.web.starters import starters

    def value(name: str, question: object, **more: object) -> Any:
        return json.loads(call(json.dumps({"call": name, "question": question, **more})))["value"]

    found = starters()
    firsts = {one["question"]["way"]: one["question"] for one in reversed(found["examples"])}
    found["answers"] = {way: value("answer", question) for way, question in firsts.items()}
    found["forms"] = {way: value("form", firsts[way]) for way in ("journey", "rule")}
    groups = (group for section in found["forms"]["journey"]["sections"] for group in section["groups"])
    sliding = {one["key"]: one["value"] for group in groups for one in group["controls"] if one["slides"]}
    found["scales"] = value("scales", firsts["journey"], values=sliding)
    (BUILD / "language.json").write_text(json.dumps(found.pop("language")))
    (BUILD / "starters.json").write_text(json.dumps(found))


def _files(folder: Path) -> Iterator[tuple[str, bytes]]:
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        is_unused = UNUSED_FOLDERS & set(name.parts) or name.name in UNUSED_FILES or name.suffix in UNUSED_SUFFIXES
        if path.is_file() and (not is_unused or "licenses" in name.parts):
            yield name.as_posix(), path.read_bytes()


def _pack(archive: str, files: Iterable[tuple[str, bytes]]) -> None:
    with ZipFile(BUILD / archive, "w") as packed:
        for name, data in files:
            if name.endswith(".py"):
                header = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)  # to be checked against no source
                name, data = f"{name}c", header + marshal.dumps(compile(data, name, "exec", dont_inherit=True))
            packed.writestr(ZipInfo(name), data, ZIP_DEFLATED)  # with no date, so that a rebuild is the same
