"""From an expression's tree to arithmetic on columns."""

from collections.abc import Hashable
from functools import reduce

from survsim.engine.compiled import decks, ratios, usage
from survsim.engine.compiled.code import ONE, ZERO, Code, Value, fixed
from survsim.engine.compiled.program import DOWN, ROLLS, SHEET, Program, Sensed
from survsim.engine.compiled.ratios import Ratio, exactly
from survsim.engine.compiled.rolls import Rolls
from survsim.engine.core import polls
from survsim.engine.core.arrays import fitting
from survsim.engine.core.codes import ARRIVED, MILE
from survsim.engine.core.state import DEATH, RUNG, SCENE, TODAY, Slot, gauge
from survsim.rule.stages import Rung
from survsim.rule.written.links import TRACK_HOMES
from survsim.rule.written.nodes import COMPARISONS, Node, Var, is_closed, is_rolled, names_in

SHEETS = Slot("sheet")


class Expressions:
    """Reads names as one clause sees them. `on` is 1 for those to whom a value matters: only they roll, or can fail."""

    def __init__(self, code: Code, program: Program, clause: int | None = None, is_judged: bool = False) -> None:
        self.code, self.program, self.clause, self.is_judged = code, program, clause, is_judged
        self.rolls = Rolls(code, program, self.number)
        self._in_poll = False

    def number(self, node: Node, on: Value, label: str = "") -> Ratio:
        code = self.code
        if node.op == "draw":
            return Ratio(decks.draw(self, node.args[0].value.name, node.value, on))
        if node.op in ("used", "stepped"):
            way = node.args[1].value if node.op == "stepped" else 0
            return Ratio(usage.after(self, node.value, self.number(node.args[0], on).top, way, on, label))
        if is_rolled(node) and (rolled := self.rolls.amount(node, on, label)) is not None:
            return rolled
        if node.op == "value":
            return exactly(node.value)
        if self.program.can_be_sensed(node):
            return self._sensed(node)
        if node.op == "name":
            return self.name(node.value)
        if node.op == "poll":
            return Ratio(self._poll(node))
        first, rest = self.number(node.args[0], on, label), node.args[1:]
        if node.op in ("and", "or", "if"):
            holds = code.within(first.top, 0, 1)
            asked = (code.negated(holds),) if node.op == "or" else (holds, code.negated(holds))
            one, *other = (self.number(arg, code.both(on, mask), label) for arg, mask in zip(rest, asked, strict=False))
            if node.op == "if":
                return ratios.chosen(code, holds, one, other[0])
            return Ratio(code.both(holds, one.top) if node.op == "and" else code.either(holds, one.top))
        return self._operate(node.op, on, first, *(self.number(arg, on, label) for arg in rest))

    def truth(self, node: Node, on: Value, label: str = "") -> Value:
        return self.code.within(self.number(node, on, label).top, 0, 1)

    def whole(self, node: Node, how: str, on: Value, label: str = "") -> Value:
        return ratios.rounded(self.code, self.number(node, on, label), how, on)

    def name(self, var: Var) -> Ratio:
        program, code = self.program, self.code
        if var == DOWN:
            return Ratio(code.compare(">=", self.read(RUNG, True), fixed(Rung.DOWN)))
        if var == SHEET:
            return Ratio(code.load(SHEETS))
        if var == ROLLS:
            return Ratio(self.read(program.slot("rolls", self.clause), True))
        if var.home == "rolls":
            return Ratio(self.read(program.slot("rolls", var.name), not program.script.clauses[var.name].of_party))
        if var.home == "deck":
            return Ratio(decks.left(self, var.name, dict(program.script.decks)[var.name]))
        if var.home == "stage":
            return Ratio(self.read(gauge(var), False))
        if var.home == "gauge":
            unit = (
                program.setting.unit(var.name.split()[0]) if " " in var.name else MILE if "distance" in var.name else 1
            )
            return Ratio(self.read(gauge(var.name, self.is_judged), False), fixed(unit))
        if var.home in ("roll", "engine"):
            return self.held(var)
        if var.home == "headcount":
            return Ratio(self._over_party("total", ONE, var.name == "standing"))
        own = self.read(program.slot_of(var), program.is_of_member(var))
        if var.home == "store":
            return Ratio(own, fixed(program.setting.unit(var.name)))
        staged = program.links.staged.get(var.name, ()) if var.home in TRACK_HOMES else ()
        return Ratio(reduce(code.add, (code.load(Slot("staged", (var.name, it)), self._in_poll) for it in staged), own))

    def read(self, slot: Slot, of_member: bool) -> Value:
        """Load what a rule looks at."""
        (self.code.reads if of_member and not self._in_poll else self.code.shares).add(slot)
        return self.code.load(slot, self._in_poll)

    def store(self, slot: Slot, value: Value, of_member: bool, name: str = "") -> None:
        """Change what another piece of a rule may look at."""
        self.code.writes.add(slot)
        self.code.store(slot, value, of_member, name)

    def able(self, of_party: bool) -> Value:
        """Who is alive and on the way, and has not come to one of this rule's endings."""
        code, program = self.code, self.program
        rung = code.load(RUNG, of_all=of_party)
        if of_party:
            rung = code.computed(polls.lowest, 0, Rung.DEAD, code.column(rung), code.constant(0))
        able = code.compare("!=", rung, fixed(Rung.DEAD))
        if program.setting.journey.can_arrive:
            able = code.both(able, code.compare("!=", code.load(SCENE), fixed(ARRIVED)))
        if program.can_end_alive(of_party):
            last_stage = program.number(of_party, len(program.script.side(of_party).levels))
            able = code.both(able, code.compare("<=", code.load(program.slot("stage", of_party)), fixed(last_stage)))
        return able

    def hold(self, var: Var, amount: Ratio) -> None:
        """Keep a value for the rest of the act."""
        for part, value in zip(("top", "bottom"), (amount.top, self.code.subtract(amount.bottom, ONE)), strict=True):
            self.code.store(Slot("locals", (self.program.label, self.clause, var, part)), value, False, "an amount")

    def held(self, var: Var) -> Ratio:
        top, bottom = (
            self.code.load(Slot("locals", (self.program.label, self.clause, var, it))) for it in ("top", "bottom")
        )
        return Ratio(top, self.code.add(bottom, ONE))

    def _sensed(self, node: Node) -> Ratio:
        index = self.program.sensed.setdefault(Sensed(node, self.is_judged), len(self.program.sensed))
        self.code.reads.update(topics_behind(node))
        top, bottom = (
            self.code.load(self.program.slot("sensed", index, it), self._in_poll) for it in ("top", "bottom")
        )
        return Ratio(top, self.code.add(bottom, ONE))

    def _poll(self, node: Node) -> Value:
        links = self.program.links
        self._in_poll = True
        values = self.whole(node.args[0], "floor", ZERO)
        self._in_poll = False
        return self._over_party(
            str(links.polled(node.value, self.program.label)), values, links.counts_standing(node.value)
        )

    def _over_party(self, how: str, values: Value, of_standing: bool) -> Value:
        code, size = self.code, self.program.setting.size
        code.shares.update((DEATH, RUNG) if of_standing else (DEATH,))
        counted = code.compare("<", code.load(RUNG, of_all=True), fixed(Rung.DOWN if of_standing else Rung.DEAD))
        low, high, columns = min(0, values.low), max(0, values.high), (code.column(values), code.column(counted))
        if how != "total":
            return code.computed(polls.extreme, low, high, *columns, code.constant(how == "highest"))
        dtype = fitting(low * size, high * size)
        return code.computed(polls.total, low * size, high * size, *columns, code.constant(size), code.constant(dtype))

    def _operate(self, op: str, on: Value, first: Ratio, *rest: Ratio) -> Ratio:
        code = self.code
        if op in COMPARISONS:
            return Ratio(code.compare(op, *ratios.alike(code, first, rest[0])[:2]))
        match op:
            case "+" | "-":
                return ratios.added(code, first, rest[0], 1 if op == "+" else -1)
            case "*":
                return ratios.multiplied(code, first, rest[0])
            case "/":
                return ratios.divided(code, first, rest[0], on)
            case "min" | "max":
                return reduce(lambda one, other: ratios.extreme(code, one, other, op == "max"), rest, first)
            case "abs":
                return Ratio(ratios.size(code, first.top), first.bottom)
            case "not":
                return Ratio(code.negated(first.top))
        return Ratio(ratios.rounded(code, first, op, on))


class Received(Expressions):
    """Reads the amount in "everyone" or "someone". What the sender has is read as it is sent."""

    def __init__(self, code: Code, program: Program, clause: int, stretch: Hashable, from_party: bool) -> None:
        super().__init__(code, program, clause)
        self._stretch, self._from_party = stretch, from_party

    def number(self, node: Node, on: Value, label: str = "") -> Ratio:
        if is_closed(node) or is_rolled(node) or (self._from_party and self._is_own(node)):
            return super().number(node, on, label)
        sent = self.program.sent.setdefault((self.clause, self._stretch), [])
        if node not in sent:
            sent.append(node)
        return self.held(Var("engine", (self._stretch, sent.index(node))))

    def _is_own(self, node: Node) -> bool:
        """Whether it has a name of the receiver's."""
        if node.op == "name":
            return self.program.is_of_member(node.value)
        return node.op != "poll" and any(map(self._is_own, node.args))


def topics_behind(node: Node) -> set[Slot]:
    """The changes after which a steady expression must be worked out again."""
    topics = set()
    for home, name in names_in(node):
        if home == "issue":
            topics.add(Slot("portions", name.removesuffix("_need")))
        elif home == "day":
            topics.add(TODAY if name == "today" else SCENE)
    return topics
