"""What a rule may ask of the journey that it is played on."""

from typing import Protocol

from survsim.engine.core.arrays import Array
from survsim.rule.written.script import Action


class Leader(Protocol):
    """Each method takes a mask of the parties that it is for."""

    def change_day(self, where: Array, action: Action, top: Array, bottom: Array) -> None: ...
    def turn_back(self, where: Array) -> None: ...
    def finish(self, where: Array, outcome: str) -> None: ...
