"""What the compilers of decks and usage dice need of an expression's reader."""

from typing import Protocol

from survsim.engine.compiled.code import Code, Value
from survsim.engine.compiled.program import Program
from survsim.engine.core.state import Slot


class Reading(Protocol):
    code: Code
    program: Program

    def read(self, slot: Slot, of_member: bool) -> Value: ...
    def store(self, slot: Slot, value: Value, of_member: bool, name: str = "") -> None: ...
