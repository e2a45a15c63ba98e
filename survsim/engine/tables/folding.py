"""Lets a machine whose acts no other rule would answer run ahead in a single row."""

from survsim.engine.core.state import DEATH, NEVER, RUNG
from survsim.engine.play.player import Player
from survsim.engine.play.rules import Rules
from survsim.engine.tables.machine import Machine
from survsim.notation.time import DAY


class Folding:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._machines = [player for player in rules.players if isinstance(player, Machine)]
        self.plays_all = len(self._machines) == len(rules.players)
        # How far each may run in one row. It shrinks when a row proves too large.
        self._longest = {
            machine: rules.crowd.longest_row
            for machine in self._machines
            if machine.wiring.clocks and machine.joined.can_fold and not rules.setting.by_distance
        }

    def soonest(self) -> int:
        """When any that can fold next acts. They keep all parties in step."""
        return min((machine.soonest() for machine, longest in self._longest.items() if longest), default=NEVER)

    def wake_and_run_on(self, end: int) -> None:
        """The busiest machine that is about to wake can do both in one row, once the others have looked."""
        waking = [machine for machine in self._machines if machine.is_waking()]
        able = [machine for machine in waking if self._longest.get(machine)]
        lead = min(able, key=lambda machine: (not machine.morning, machine.soonest()), default=None)
        if lead is None or not lead.joined.footprint.watches.isdisjoint({RUNG, DEATH}):
            return
        others = [machine for machine in waking if machine is not lead]
        if any(other.morning or other.layout.exported for other in others):
            return
        if any(player.may_act_on_judging() for player in self.rules.players):
            return
        self.rules.judge(leaving_out=lead)
        self._fold(lead, self.rules.time, end)

    def run_on(self, now: int, end: int) -> bool:
        """Fold the first to act at `now`, if it can be."""
        first = next((player for player in self.rules.players if player.soonest() == now), None)
        return isinstance(first, Machine) and self._fold(first, now, end)

    def _fold(self, machine: Machine, now: int, end: int) -> bool:
        """Never across another's roll."""
        if not self._longest.get(machine):
            return False
        players: list[Player] = self.rules.players
        place = players.index(machine)
        dues = [other.soonest() - (index < place) for index, other in enumerate(players) if index != place]
        self.rules.go_to(now)
        while (span := min(end - now, self._longest[machine], *(due - now for due in dues))) > 0:
            if machine.run(span):
                self.rules.go_to(now + span)
                self.rules.judge()
                return True
            self._longest[machine] = DAY if span > DAY else 0
        return False
