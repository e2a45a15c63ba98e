"""Compiles dice: an amount that is rolled, a check, and the `roll` of a part."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from survsim.engine.compiled import ratios
from survsim.engine.compiled.code import ONE, ZERO, Code, Value, fixed
from survsim.engine.compiled.draws import MOST, Joint, Throw, fixed_draw, pool_draw
from survsim.engine.compiled.lines import Line
from survsim.engine.compiled.program import SHEET, Program
from survsim.engine.compiled.ratios import Ratio, exactly
from survsim.notation.dice import MAX_DICE, MAX_SIDES
from survsim.rule.dice import Rolled
from survsim.rule.written.nodes import OVER, TRUTH, UNDER, Node, Var, is_closed, is_rolled, named, summed, terms
from survsim.rule.written.saves import Terms, natural_and_rest
from survsim.rule.written.script import Clause, names_used
from survsim.rule.written.single_dice import handfuls_of, shown_way

_POOLS = ("dice", "hits", "successes")
_DEEPEST = 64  # explosions in a row that the odds of a die follow

Edge = int | Value  # 1 for the higher of two throws, and -1 for the lower


class Thrown(NamedTuple):
    """What a part's `roll` comes to."""

    passed: Value
    natural: Ratio = Ratio(ZERO)
    result: Ratio = Ratio(ZERO)
    margin: Ratio = Ratio(ZERO)
    ways: tuple[tuple[Var, Value], ...] = ()  # what its single dice show


class Rolls:
    def __init__(self, code: Code, program: Program, number: Callable[[Node, Value, str], Ratio]) -> None:
        self.code, self.program, self._number = code, program, number

    def amount(self, node: Node, on: Value, label: str) -> Ratio | None:
        """None where its arguments are to be rolled apart."""
        if node.op in ("+", "-", "*") and not all(map(is_rolled, node.args)):
            return None
        if node.op in OVER + UNDER and is_rolled(node.args[0]):
            passed = self._check(node, on, label, 0)
            return None if passed is None else Ratio(passed)
        if not (found := self._draw(node, on, 0)):
            return None
        if node.kind != TRUTH:
            return self._rolled(*found, on, label)
        passed = self._reaches(*found, exactly(1), False, on)
        self._tell(lambda passed: Rolled(label, bool(passed)), on, passed)
        return Ratio(passed)

    def throw(self, clause: Clause, on: Value) -> Thrown:
        code, roll, label = self.code, clause.roll, clause.name
        assert roll
        if roll.kind == TRUTH and not clause.has_target:
            return Thrown(self._number(roll, on, label).top)
        edge = self._edge(clause, on)
        if clause.has_target and not clause.needs_total and (passed := self._check(roll, on, label, edge)) is not None:
            return Thrown(passed)
        dice = roll.args[0] if clause.has_target else roll
        tells_apart = Var("roll", "natural") in names_used(clause) or bool(clause.on and clause.has_target)
        if clause.ways_read:
            natural, result, ways = self._read_in_ways(clause, dice, on)
        else:
            (natural, result), ways = self._total(dice, tells_apart, on, label, edge), ()
        if not clause.has_target:
            return Thrown(ONE, natural, result, ways=ways)
        lead = ratios.added(code, result, self._number(roll.args[1], on, "target"), -1)
        margin = lead if roll.op in OVER else Ratio(code.subtract(ZERO, lead.top), lead.bottom)
        return Thrown(code.compare(roll.op, lead.top, ZERO), natural, result, margin, ways)

    def _read_in_ways(
        self, clause: Clause, dice: Node, on: Value
    ) -> tuple[Ratio, Ratio, tuple[tuple[Var, Value], ...]]:
        """One draw settles all that is asked of it. Its natural roll is the total of its dice."""
        code, handfuls, asked = self.code, handfuls_of(clause), clause.ways_read
        needs_total = clause.has_target or clause.on or self.program.setting.logged
        needs_total = needs_total or not names_used(clause).isdisjoint({Var("roll", "result"), Var("roll", "natural")})
        ways = (*(var.name for var in asked), *["total"] * bool(needs_total))
        key = (tuple(handfuls), ways)
        joint = self.program.draws[key] = self.program.draws.get(key) or Joint(handfuls, ways)
        sizes = [self._pool(node, on) for _, node in handfuls]
        number = code.thrown("roll", MOST, joint.odds, on, *(value for size in sizes for value in size))
        dice_in_all, sides = sum(size[0].high for size in sizes), max(size[1].high for size in sizes)
        answers = []
        for place, way in enumerate(ways):
            high = {"total": dice_in_all * sides, "doubles": 1}.get(way, sides if isinstance(way, str) else dice_in_all)
            low = -high if way == "total" else 0
            answers.append(
                code.computed(Joint.answer, low, high, code.constant(joint), code.constant(place), code.column(number))
            )

        def words(*values: int) -> Rolled:
            return Rolled(clause.name, f"{values[-1]} ({', '.join(map(shown_way, ways[:-1], values))})")

        self._tell(words, on, *answers)
        natural, plus = Ratio(answers[-1]), summed(_rolled_and_rest(terms(dice))[1])
        return (
            natural,
            ratios.added(code, natural, self._number(plus, on, "")),
            tuple(zip(asked, answers, strict=False)),
        )

    def _edge(self, clause: Clause, on: Value) -> Edge:
        assert clause.roll
        better, worse = (self._number(node, on, "").top for node in (clause.advantage, clause.disadvantage))
        edge = self.code.subtract(*((worse, better) if clause.roll.op in UNDER else (better, worse)))
        return edge.low if is_closed(clause.advantage) and is_closed(clause.disadvantage) else edge

    def _total(self, node: Node, tells_apart: bool, on: Value, label: str, edge: Edge) -> tuple[Ratio, Ratio]:
        """The natural roll and the total. With an edge, all the dice are thrown twice."""
        if not is_rolled(node):
            return exactly(0), self._number(node, on, label)
        code, (dice, rest) = self.code, natural_and_rest(node) if tells_apart else _rolled_and_rest(terms(node))
        plus, sign = summed(rest, node.kind), exactly(dice[0][0])

        def once(on: Value, first: Ratio | None = None) -> tuple[Ratio, Ratio]:
            first = first or self._number(summed(dice), on, label)
            return ratios.multiplied(code, first, sign), ratios.added(code, first, self._number(plus, on, label))

        if edge == 0:
            return once(on)
        if not is_rolled(plus) and (found := self._draw(summed(dice), on, edge)):
            return once(on, self._rolled(*found, on, label))
        edge = fixed(edge) if isinstance(edge, int) else edge
        one, other = once(on), once(code.both(on, code.nonzero(edge)))
        by_natural, by_total = (
            ratios.added(code, second, first, -1).top for first, second in zip(one, other, strict=True)
        )
        lead = code.choose(code.compare("==", by_total, ZERO), by_natural, by_total)
        is_kept = code.compare(">", code.multiply(lead, edge), ZERO)
        return ratios.chosen(code, is_kept, other[0], one[0]), ratios.chosen(code, is_kept, other[1], one[1])

    def _check(self, node: Node, on: Value, label: str, edge: Edge) -> Value | None:
        """Two ways for the solver, however many the dice have. None unless they are one draw."""
        code, (dice, rest) = self.code, _rolled_and_rest(terms(node.args[0]))
        if not dice or not (found := self._draw(summed(dice), on, edge)):
            return None
        draw, kind = found
        plus, target = self._number(summed(rest), on, label), self._number(node.args[1], on, "target")
        reached = self._reaches(draw, kind, ratios.added(code, target, plus, -1), node.op in (">", "<="), on)
        passed = reached if node.op in OVER else code.negated(reached)

        def words(passed: int, *numbers: int) -> Rolled:
            if not numbers[1] or not numbers[3]:  # an endless amount
                return Rolled(label, bool(passed))
            added, goal = _plain(Fraction(*numbers[:2])), _plain(Fraction(*numbers[2:4]))
            if not isinstance(added, int) or not isinstance(goal, int) or draw.step.denominator > 1:
                return Rolled(label, bool(passed))
            goal += (node.op == ">") - (node.op == "<")
            return Rolled(label, bool(passed), draw.spread(*numbers[4:]), added, goal, under=node.op in UNDER)

        self._tell(words, on, passed, *plus, *target, *kind)
        return passed

    def _draw(self, node: Node, on: Value, edge: Edge) -> tuple[Throw, list[Value]] | None:
        """The draw, and the values that give its kind."""
        code, program = self.code, self.program
        known_edge = edge if isinstance(edge, int) else None
        if (node, known_edge) not in program.draws:
            draw = fixed_draw(program, node, known_edge)
            program.draws[node, known_edge] = draw or (pool_draw(node, known_edge) if node.op in _POOLS else None)
        if not (draw := program.draws[node, known_edge]):
            return None
        kind = [self._number(named(SHEET), on, "").top] if draw.by_sheet else []
        if draw.high == MOST:
            kind = self._pool(node, on)
            sides = 1 if node.op != "dice" else kind[1].high * (_DEEPEST if "!" in node.value else 1)
            draw = draw._replace(high=min(MOST, kind[0].high * sides))
        return draw, kind if isinstance(edge, int) else [*kind, code.add(edge, ONE)]

    def _pool(self, node: Node, on: Value) -> list[Value]:
        """The number of dice, their sides, and any target. Past a limit, one value stands for all."""
        code = self.code
        ways = ("floor", "floor", "ceil" if node.value in (">=", "<") else "floor")
        limits = (MAX_DICE + 1, MAX_SIDES + 1, MAX_SIDES + 1)
        kind = [
            code.lower(code.higher(ratios.rounded(code, self._number(arg, on, ""), way, on), ZERO), fixed(most))
            for arg, way, most in zip(node.args, ways, limits, strict=False)
        ]
        return [code.multiply(kind[0], on), *kind[1:]]

    def _rolled(self, draw: Throw, kind: list[Value], on: Value, label: str) -> Ratio:
        code = self.code
        index = code.thrown("roll", draw.high, draw.odds, on, *kind)
        self._tell(
            lambda at, *ids: Rolled(label, _plain(draw.first + draw.step * at), draw.spread(*ids)), on, index, *kind
        )
        return ratios.added(code, ratios.multiplied(code, Ratio(index), exactly(draw.step)), exactly(draw.first))

    def _reaches(self, draw: Throw, kind: list[Value], amount: Ratio, must_pass: bool, on: Value) -> Value:
        """Whether the dice come to this amount, or with `must_pass` to more."""
        code = self.code
        steps = ratios.multiplied(code, ratios.added(code, amount, exactly(draw.first), -1), exactly(1 / draw.step))
        if steps.bottom.low == 0:  # it may be endless
            steps = ratios.extreme(code, ratios.extreme(code, steps, exactly(-1), True), exactly(draw.high + 1), False)
        needed = code.add(ratios.rounded(code, steps, "floor" if must_pass else "ceil", on), fixed(must_pass))
        needed = code.lower(code.higher(needed, ZERO), fixed(draw.high + 1))
        is_sure = needed.is_constant and needed.low in (0, draw.high + 1)
        passed = code.thrown("check", 1, draw.odds, ZERO if is_sure else on, needed, *kind)
        return fixed(needed.low == 0) if is_sure else passed

    def _tell(self, words: Callable[..., Rolled], on: Value, *values: Value) -> None:
        if self.program.setting.logged:
            self.code.result(Line("log", words, is_roll=True), on, *values)


def _rolled_and_rest(signed: Terms) -> tuple[Terms, Terms]:
    return [term for term in signed if is_rolled(term[1])], [term for term in signed if not is_rolled(term[1])]


def _plain(number: Fraction) -> Any:
    return int(number) if number.denominator == 1 else number
