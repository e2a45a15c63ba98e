"""What the page asks, and the folder in which it is answered."""

import re
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from pydantic import BaseModel

from survsim.errors import InputError
from survsim.rule.roll_tables import SUFFIXES
from survsim.rules import catalog
from survsim.scenario.scenario import Scenario, load


class Document(BaseModel):
    name: str = ""
    text: str = ""

    @property
    def file(self) -> str:
        stem = re.sub(r"[^\w -]+", "-", self.name)[:60].strip()
        return f"{stem or 'untitled'}.toml"

    def written(self) -> str:
        Path(self.file).write_text(self.text, encoding="utf-8", errors="replace")
        return self.file

    def scenario(self) -> Scenario:
        return load(self.written())


class Question(Document):
    """`text` is dice, a scenario or a rule, as `way` says. It may name `files`, and nothing else."""

    way: Literal["lasts", "journey", "rule"]
    tool: Literal["odds", "compare", "tune", "best", "audit", "story"] = "odds"
    seed: int = 1
    parties: int = 10_000  # or 0, for exact odds
    options: dict[str, str] = {}
    files: dict[str, str] = {}
    pins: list[Document] = []  # earlier states of a journey
    journey: Document | None = None  # that a rule is played on

    def option(self, name: str) -> str | None:
        return self.options.get(name, "").strip() or None

    def named(self, typed: str) -> str:
        """Rules as they were typed, once it is sure that they name no file but the question's own."""
        for name in map(str.strip, re.split("[,+]", typed)):
            if re.search(r"[/\\]", name) or (catalog.is_file(name) and name not in self.files):
                raise InputError(f'"{name}" is not a file that is open here. Add it with Open.')
        return typed

    @contextmanager
    def folder(self) -> Iterator[None]:
        """Works in an empty folder, with only `files` in it."""
        with TemporaryDirectory() as folder, chdir(folder):
            for name, text in self.files.items():
                if re.search(r"[/\\:\0]", name) or len(name) > 80 or not name.lower().endswith((".toml", *SUFFIXES)):
                    raise InputError(f'"{name}" is not the plain name of a rule file or a roll table.')
                Path(name).write_text(text, encoding="utf-8", errors="replace")
            yield
