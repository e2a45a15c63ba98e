"""What a rule file's checks and triggers come to, as one value is varied."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from survsim.errors import InputError
from survsim.rule.dice import Rolled
from survsim.rule.written.nodes import COMPARISONS, Node, Var, evaluate, is_rolled, names_in, summed, terms, walk
from survsim.rule.written.script import Clause
from survsim.rule.written.spread import Spread, spread
from survsim.scenario.journey import Journey


class FileCheck(NamedTuple):
    """A part's check, as it was once made in play."""

    rule: str
    roll: Node
    line: Rolled
    values: dict[Var, Any]  # the first character's at the start

    def lines(self, field: str, values: Sequence[Any]) -> list[Rolled]:
        """With each value in place of the character's own. None of them where it makes no difference."""
        var, line = Var("character", field), self.line
        if var not in names_in(self.roll) or any(part.op == "poll" for part in walk(self.roll)):
            return []
        signed = terms(Node("-", self.roll.kind, self.roll.args))
        dice, rest = (summed([term for term in signed if is_rolled(term[1]) == rolled]) for rolled in (True, False))
        lines = []
        with suppress(InputError):
            for value in values:
                given = self.values | {var: value}
                shift, fall = evaluate(rest, given) - evaluate(rest, self.values), evaluate(dice, given)
                fall = fall if isinstance(fall, Spread) else spread(str(fall), {fall: 1.0})
                plus = line.plus + shift
                lines.append(line._replace(dice=fall, plus=int(plus) if plus == int(plus) else float(plus)))  # type: ignore[arg-type]
        return lines if len(lines) == len(values) else []


def checks_made(journey: Journey, lines: Iterable[tuple[str, Rolled]]) -> Iterator[FileCheck]:
    clauses: dict[tuple[str, str], Clause] = {
        (script.label, clause.name): clause for script in journey.links().scripts for clause in script.clauses
    }
    known = defaultdict(Fraction, journey.groups[0].sheet + journey.legs[0].weather[0][0])
    for rule, line in lines:
        if (clause := clauses.get((rule, line.label))) and clause.roll and clause.has_target:
            yield FileCheck(rule, clause.roll, line, {var: known[var.name] for var in names_in(clause.roll)})


def sets_off_a_part(journey: Journey, var: Var, both: Sequence[Any], known: Mapping[Var, Any] | None = None) -> bool:
    """Whether some part's `when` draws its line between these two values."""
    known = known or {}
    pieces = (node for script in journey.scripts for clause in script.clauses for node in walk(clause.when))
    tests = (node for node in pieces if node.op in COMPARISONS and names_in(node) - known.keys() == {var})
    plain = (test for test in tests if not any(part.op == "poll" for part in walk(test)))
    return any(len({evaluate(test, {**known, var: value}) for value in both}) > 1 for test in plain)
