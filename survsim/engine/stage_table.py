"""All that is tabled of a machine that is played on columns: its readings, its stages, and what came of its acts."""

from functools import cached_property
from typing import Any

from survsim.engine.acts import summed
from survsim.engine.arrays import Array, Lookup
from survsim.engine.positions import Position, Trace
from survsim.engine.table import Table
from survsim.rule.batch import Count, Player, Told
from survsim.rule.columns import Column, kinds, listed
from survsim.rule.dice import Change, Sent
from survsim.rule.views import Party, Who

SPARED, FINISHED = 0, -1  # in place of a reading's number


class StageTable(Table):
    """A position is a stage and nothing more, and there are no rows."""

    @cached_property
    def player(self) -> Player:
        assert self.steps.wiring.player
        return self.steps.wiring.player

    def start(self, who: Who | Party) -> int:
        return self._position(0)

    def readings(self, columns: list[Array]) -> Array:
        """The number of each member's reading, from the columns of a query."""
        return self._numbers(self._context(*columns[:-1]))

    def sensed(self, readings: Any) -> dict[str, Any]:
        """The values in these readings."""
        if not isinstance(readings, Column):
            return dict(zip(self.player.sensed, self._reading(readings), strict=True))
        examples, places = kinds([readings])
        by_name = zip(*map(self._reading, readings.at(examples)), strict=True)
        return {name: listed(values, places) for name, values in zip(self.player.sensed, by_name, strict=True)}

    def outcome(self, before: int, after: int, offset: int, done: tuple[Any, ...]) -> int:
        key = (before, after, offset, done)
        if key not in self._known:
            told = [one.line for one in done if isinstance(one, Told)]
            trace = Trace(
                stages=((offset, self.player.named(after)[0]),) * (before != after),
                counts=summed([line for line in told if isinstance(line, Count)]),
                stores=tuple(one for one in done if isinstance(one, Change)),
                sent=tuple(one for one in done if isinstance(one, Sent)),
                log=tuple(line for line in told if not isinstance(line, Count)),
            )
            start = self.steps.positions[self._position(before)]
            self._known[key] = ~self._cell(start, self._position(after), self.steps.traces(trace))
        return self._known[key]

    @cached_property
    def _known(self) -> dict[tuple[Any, ...], int]:
        return {}

    @cached_property
    def _numbers(self) -> Lookup:
        def number(context: int) -> int:
            situation, _, arrived = self._contexts[context]
            return FINISHED if arrived else context + 1 if situation else SPARED

        return Lookup(number)

    def _reading(self, number: int) -> Any:
        situation = self._contexts[number - 1].situation
        assert situation
        return situation.reading(())

    def _position(self, number: int) -> int:
        stage, is_over = self.player.named(number)
        position = self.steps.staged(Position(None, (), (), over=is_over), stage)
        self._describe_positions()
        return position
