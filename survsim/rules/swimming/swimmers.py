"""One character's swims: going in, being rescued or rescuing, and what rest clears."""

from typing import NamedTuple

from survsim.rule.base import Rule, Wiring
from survsim.rule.dice import Dice
from survsim.rule.events import Event
from survsim.rule.stages import FINE, Dead, Rung, Stage
from survsim.rule.views import Day, Who
from survsim.rules.swimming.knobs import Knobs, Swim
from survsim.rules.swimming.water import Body, Crossing, Progress, Swimmer, endings

# Tracks by which the events of a rescue find the right character.
NEED, FITNESS = "_need_of_rescue", "_fitness_to_rescue"
WAITING, CALLING = 1, 2


class NextInLine(Event):
    """Those in trouble call for help one at a time."""


class Muster(Event):
    """Everyone says whether they could go in."""


class Help(Event):
    """Goes to the fittest."""

    swim: Swim
    victim: Swimmer
    at: Progress


class Released(Event):
    """The caller swims on from `at`, or from where they were if nobody came."""

    at: Progress | None = None


class Trouble(NamedTuple):
    swim: Swim
    at: Progress
    calling: bool = False


class State(NamedTuple):
    body: Body
    resting: bool = False
    trouble: Trouble | None = None  # only while a rescue is being settled


class Now(NamedTuple):
    swimmer: Swimmer
    resolve: int  # when whole
    rescuer: bool
    others: int  # who are standing
    rest: bool


class Swimmers(Rule):
    called = "swimming"
    stage_names = ("Stressed", "wounded", "Critical Wound", "Death's Door")
    events = (Swim, NextInLine, Muster, Help, Released)

    knobs: Knobs
    rests: bool
    rescues: bool
    needs_allies: bool
    other_rules: bool

    def wiring(self) -> Wiring:
        reads = ("rest", "penalty", *("down",) * (self.other_rules or self.needs_allies))
        reads += ("standing",) * self.needs_allies
        return super().wiring()._replace(reads=reads, changes=(NEED, FITNESS) * self.rescues, watchful=self.rests)

    def start(self, who: Who) -> State:
        return State(Body(who.hands, who.pack, who.resolve))

    def sense(self, who: Who, day: Day) -> Now:
        knobs, down = self.knobs, (self.other_rules or self.needs_allies) and who.down
        armor = {"iron": knobs.iron_slots, "steel": knobs.steel_slots}.get(who.armor, 0)
        policy = who.gives_up or knobs.gives_up
        swimmer = Swimmer(who.swords - who.penalty, armor, who.motif + who.swim_gear, who.flotation, policy, down)
        others = day.standing - (not down) if self.needs_allies else 0
        return Now(swimmer, who.resolve, who.rescuer, others, self.rests and day.rest)

    def stage(self, state: State, now: Now) -> Stage:
        body = state.body
        if body.wounds >= self.knobs.deaths_door:
            return Stage("Death's Door", Rung.DOWN)
        if body.critical or body.wounds:
            return Stage("Critical Wound" if body.critical else "wounded")
        return Stage("Stressed") if body.stressed else FINE

    def wake(self, state: State, now: Now, dice: Dice) -> State:
        """Rest heals as it begins, and again as it ends in case of a swim in between."""
        if state.resting == now.rest:
            return state
        return State(Body(state.body.hands, state.body.pack, now.resolve), resting=now.rest)

    def befall(self, state: State, now: Now, event: Event, dice: Dice) -> State | Dead:
        trouble = state.trouble
        if isinstance(event, Swim):
            return self._go_in(self.wake(state, now, dice) if state.resting else state, now, event, dice)
        if isinstance(event, Muster):
            dice.set(FITNESS, _fitness(now.swimmer, state.body) if self._could_rescue(state, now) else 0)
        elif isinstance(event, Help) and self._could_rescue(state, now):
            return self._rescue(state, now, event, dice)
        elif isinstance(event, NextInLine) and trouble:
            dice.set(NEED, CALLING)
            dice.send(Muster())
            dice.send(Help(swim=trouble.swim, victim=self._swimmer(state, now), at=trouble.at), 1, FITNESS, True)
            dice.send(Released(), to=1, prefer=NEED)
            return state._replace(trouble=trouble._replace(calling=True))
        elif isinstance(event, Released) and trouble and trouble.calling:
            dice.set(NEED, 0)
            at = _swim(self._crossing(state, now, trouble.swim), event.at or trouble.at, dice)
            return _come_out(state, at.body, dice)
        return state

    def _go_in(self, state: State, now: Now, swim: Swim, dice: Dice) -> State | Dead:
        crossing, start = self._crossing(state, now, swim), Progress(state.body)
        if self.knobs.ferry_the_down and not crossing.can_act(state.body):
            dice.count("ferried across")
            return state
        dice.count("swims")
        dice.note(f"In the water: penalties {crossing.penalties(start)}, boons {crossing.boons(start)}")
        rescue = self.rescues and self.knobs.allows_rescue(swim)
        at = _swim(crossing, start, dice, until_in_trouble=rescue)
        if at.body.drowned or at.safe >= swim.rounds:
            return _come_out(state, at.body, dice)
        dice.set(NEED, WAITING)
        dice.send(NextInLine(), to=1, prefer=NEED)
        return state._replace(trouble=Trouble(swim, at))

    def _rescue(self, state: State, now: Now, call: Help, dice: Dice) -> State | Dead:
        """The rescuer leaves pack and held items ashore. The two swim as one until they land or one is lost."""
        alone = self._crossing(state, now, call.swim)
        alone = alone._replace(allies=max(alone.allies - (call.swim.allies is None), 0))  # the victim is no help
        pair = alone._replace(victim=call.victim)
        start = call.at._replace(body=state.body._replace(hands=0, pack=False), towed=call.at.body)
        if pair.shortfall(start) > 1 and not self.knobs.hopeless_rescues:
            dice.count("rescues too hopeless to try")
            return state
        dice.count("rescues tried")
        dice.note(f"Goes to the rescue: penalties {pair.penalties(start)}, boons {pair.boons(start)}")
        at = _swim(pair, start, dice)
        dice.count("rescues made", int(at.safe >= call.swim.rounds))
        dice.send(Released(at=at._replace(body=at.towed or call.at.body, towed=None)), to=1, prefer=NEED)
        body = _swim(alone, at._replace(towed=None), dice).body
        dice.count("rescuers drowned", int(body.drowned))
        return _come_out(state, body._replace(hands=state.body.hands, pack=state.body.pack), dice)

    def _could_rescue(self, state: State, now: Now) -> bool:
        return now.rescuer and not (state.trouble or now.swimmer.down or state.body.wounds >= self.knobs.deaths_door)

    def _swimmer(self, state: State, now: Now) -> Swimmer:
        """One at Death's Door already bears their wounds as penalties, so being down adds none."""
        return now.swimmer._replace(down=now.swimmer.down and state.body.wounds < self.knobs.deaths_door)

    def _crossing(self, state: State, now: Now, swim: Swim) -> Crossing:
        return Crossing(self.knobs, swim, self._swimmer(state, now), now.others if swim.allies is None else swim.allies)


def _fitness(swimmer: Swimmer, body: Body) -> int:
    """Above 0. Boons less penalties come first, and Swords breaks a tie."""
    margin = swimmer.boons + swimmer.flotation - swimmer.armor - body.wounds
    return 10_000 + 100 * margin + max(swimmer.swords, 0)


def _swim(crossing: Crossing, start: Progress, dice: Dice, until_in_trouble: bool = False) -> Progress:
    odds = endings(crossing, start, until_in_trouble)
    label = "The swim so far" if until_in_trouble else "The swim"
    return start if start in odds else dice.pick(odds, label, rolls=lambda end: end.tests - start.tests)


def _come_out(state: State, body: Body, dice: Dice) -> State | Dead:
    """Count and tell what the swim has cost."""
    before = state.body
    costs = (
        ("held items lost", before.hands - body.hands, "Drops held items: {}"),
        ("packs lost", before.pack - body.pack, "Shrugs off the pack"),
        ("times Stressed", body.stressed - before.stressed, "Marks Stressed"),
        ("Resolve burned", before.resolve - body.resolve, "Burns {} Resolve"),
        ("Critical Wounds", body.critical - before.critical, "Takes a Critical Wound"),
        ("Piercing Wounds", body.wounds - before.wounds, "Takes Piercing Wounds: {}"),
    )
    for name, amount, line in costs:
        if amount:
            dice.count(name, amount)
            dice.note(line.format(amount))
    if body.drowned:
        return Dead("drowning")
    dice.note("Reaches the shore")
    return state._replace(body=body._replace(burned=False), trouble=None)
