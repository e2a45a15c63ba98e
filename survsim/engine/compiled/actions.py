"""Compiles one action: a change to a counter, a track, a store or the road, or an ending."""

from fractions import Fraction

from survsim.engine.compiled import decks, ratios, usage
from survsim.engine.compiled.code import ONE, ZERO, Value, fixed
from survsim.engine.compiled.expressions import Expressions
from survsim.engine.compiled.lines import Count, Line
from survsim.engine.compiled.ratios import Ratio, exactly
from survsim.engine.core.state import OWED
from survsim.notation.time import YEAR
from survsim.rule.dice import Change, Rolled
from survsim.rule.written.links import TRACK_HOMES
from survsim.rule.written.names import BODY
from survsim.rule.written.nodes import Var, is_rolled, named
from survsim.rule.written.script import Action
from survsim.scenario.tables import MAX_AMOUNT

LONGEST = 60 * YEAR  # a wait or a delay stands for any longer one


class Actions:
    """`own` reads the names of whoever takes the action, and `amounts` those in its amount."""

    def __init__(self, own: Expressions, amounts: Expressions, of_party: bool) -> None:
        self.own, self.amounts, self.of_party = own, amounts, of_party
        self.code, self.program = own.code, own.program

    def take(self, action: Action, on: Value) -> None:
        name = action.target.name
        if action.of_usage:  # a die of their own, whoever sends the action
            after = self.own.whole(action.amount, "floor", on, name)
            slot = self.program.slot_of(action.target)
            self.own.store(slot, self.code.choose(on, after, self.code.load(slot)), True, name)
        elif action.verb in ("add", "set"):
            amount = self.amounts.whole(action.amount, "toward 0", on, name)
            if is_rolled(action.amount) and not action.words:
                how = "rolled by" if action.verb == "add" else "rolled to"
                self._tell("log", lambda number: Change(how, name, number), on, amount)
            self.change(action.target, amount, on, action.verb == "add", self.program.may_lower(action))
        elif action.verb == "count":
            self.code.result(Count(name), on)
            self._tell("log", lambda: Rolled(name, None), on)
        elif action.verb == "shuffle":
            decks.shuffle(self.own, name, dict(self.program.script.decks)[name], on)
            self._tell("log", lambda: Rolled(f"{name} is shuffled", None), on)
        elif action.verb in ("use", "step"):
            self._use(action.target, action.amount.value if action.verb == "step" else 0, on)
        elif action.verb == "stock":
            self._stock(action.target, self.amounts.number(action.amount, on, name), on)
        elif action.verb == "fill":
            self._fill(action.target, on)
        elif action.verb == "delay":
            self._delay(self.amounts.whole(action.amount, "nearest", on, "delay"), on)
        else:
            slot, number = (
                self.program.slot("ending", self.of_party),
                self.program.number_of_ending(self.of_party, action.ending),
            )
            self.own.store(slot, self.code.choose(on, fixed(number), self.code.load(slot)), not self.of_party)

    def change(
        self, var: Var, amount: Value, on: Value, adds: bool, may_lower: bool = False, counts: bool = False
    ) -> None:
        """A limit stops a rise, and takes nothing away."""
        code, program, slot = self.code, self.program, self.program.slot_of(var)
        if var in program.counted and (adds or counts):
            counted = code.multiply(amount, on)
            code.result(Count(var.name), counted)
            self._tell("counts", lambda number: (var.name, number), code.nonzero(counted), counted)
        if var not in program.kept:
            return
        before = code.load(slot)
        after = code.add(before, code.multiply(amount, on)) if adds else amount
        if (limit := self._limit(var, adds, on)) is not None and (amount.high > 0 or not adds):
            after = code.lower(after, code.higher(before, limit))
        if not program.is_signed(var):
            after = code.higher(after, ZERO)
        if var in program.ceilings:
            after = code.lower(after, fixed(program.ceilings[var]))
        after = after if adds else code.choose(on, after, before)
        self.own.store(slot, after, program.is_of_member(var), var.name)
        if var in program.netted:
            code.result(Count(var.name), code.multiply(code.subtract(after, before), on))
        if may_lower and var.home == "character" and var.name in program.dies_at:
            harmed = program.slot("harmed", var.name)
            self.own.store(harmed, code.either(code.load(harmed), code.compare("<", after, before)), True)
        if (var.home in TRACK_HOMES or var in program.told) and program.setting.logged:
            moved = code.compare("!=", after, before)
            self._tell("log", lambda new, old: Change("add", var.name, new - old), moved, after, before)
            self._tell("tracks", lambda new: (var.name, new), moved, after)

    def _limit(self, var: Var, adds: bool, on: Value) -> Value | None:
        """Hit points and scores heal no higher than they started, unless `limits` says how high."""
        script = self.program.script
        limit = dict((*script.party.limits, *script.side(self.of_party).limits)).get(var)
        if limit is None and adds and var.home == "character" and var.name in BODY:
            limit = self.program.bound(named(Var("starting", var.name)))
        return None if limit is None else self.own.whole(limit, "floor", on)

    def _stock(self, var: Var, amount: Ratio, on: Value) -> None:
        code, store = self.code, self.program.setting.stores.get(var.name)
        amount = ratios.extreme(
            code, ratios.extreme(code, amount, exactly(-MAX_AMOUNT), True), exactly(MAX_AMOUNT), False
        )
        told = code.both(on, code.nonzero(amount.top))
        if store:
            slot, before = self.program.slot_of(var), code.load(self.program.slot_of(var))
            units = ratios.rounded(code, ratios.multiplied(code, amount, exactly(store.unit)), "nearest", on)
            after = code.lower(code.higher(code.add(before, code.multiply(units, on)), ZERO), fixed(store.most))
            self.own.store(slot, after, False)
            amount, told = Ratio(code.subtract(after, before), fixed(store.unit)), code.compare("!=", after, before)
        self._tell("log", lambda *parts: Change("add", var.name, Fraction(*parts)), told, *amount)

    def _use(self, var: Var, way: int, on: Value) -> None:
        store, slot = self.program.setting.stores.get(var.name), self.program.slot_of(var)
        if store and store.usage:
            held = self.code.load(slot)
            self.own.store(
                slot, self.code.choose(on, usage.after(self.own, store.usage, held, way, on, var.name), held), False
            )
        else:
            self._stock(var, exactly(-1), on)

    def _fill(self, var: Var, on: Value) -> None:
        code, slot = self.code, self.program.slot_of(var)
        if store := self.program.setting.stores.get(var.name):
            self.own.store(slot, code.higher(code.load(slot), code.multiply(fixed(store.brim), on)), False)
        self._tell("log", lambda: Change("fill", var.name, 1), on)

    def _delay(self, seconds: Value, on: Value) -> None:
        code = self.code
        if self.program.setting.by_distance:
            owed = code.add(code.load(OWED), code.multiply(seconds, on))
            self.own.store(OWED, code.lower(code.higher(owed, fixed(-LONGEST)), fixed(LONGEST)), False)
            self._tell("delays", int, code.both(on, code.nonzero(seconds)), seconds)

    def _tell(self, field: str, words: object, on: Value = ONE, *values: Value) -> None:
        if self.program.setting.logged:
            self.code.result(Line(field, words), on, *values)  # type: ignore[arg-type]
