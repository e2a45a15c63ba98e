"""The notes which say that something typed has no effect. Python callers get these as warnings too."""

import warnings
from collections.abc import Iterable, Mapping
from inspect import currentframe
from itertools import takewhile
from traceback import walk_stack


class UnusedWarning(UserWarning):
    """Part of a scenario has no effect."""


class Unused(str):
    """A note that lists keys without effect."""

    __slots__ = ()

    @classmethod
    def of(cls, why: str, keys: Iterable[str]) -> list[str]:
        """The note, or none where there are no keys."""
        listed = ", ".join(dict.fromkeys(keys))
        return [cls(f"Not used {why}: {listed}.")] if listed else []


def attributed(notes: Mapping[str, Iterable[str]]) -> list[str]:
    """The notes of several named scenarios, each once. One that holds for only some of them names those."""
    holders: dict[str, list[str]] = {}
    for name, own in notes.items():
        for note in dict.fromkeys(own):
            holders.setdefault(note, []).append(name)
    told = []
    for note, names in holders.items():
        is_clear = len(names) == len(notes) or (len(names) == 1 and _names_its_rules(note, names[0]))
        told.append(note if is_clear else f"{', '.join(names)}: {note}")
    return told


def _names_its_rules(note: str, name: str) -> bool:
    """Whether the note already says that it is about the rules of this name, as in "wsg+afflictions"."""
    return isinstance(note, Unused) and f" by {name.replace('+', ' + ')}: " in note


def warn_of_unused(notes: Iterable[str]) -> None:
    """Each warning points to the user's own line."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(currentframe()))
    ours = sum(1 for _ in takewhile(lambda module: module.startswith("survsim."), modules))
    for note in notes:
        if isinstance(note, Unused):
            warnings.warn(str(note), UnusedWarning, stacklevel=ours + 1)
