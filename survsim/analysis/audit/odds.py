"""One check's chance, and the `odds` command that gives it."""

import re
from contextlib import suppress

from survsim.analysis.audit.findings import Evidence
from survsim.analysis.differences import ROUNDING
from survsim.errors import InputError
from survsim.rule.dice import Rolled
from survsim.rule.written.nodes import evaluate
from survsim.rule.written.reader import Reader
from survsim.rule.written.spread import Spread


def ways(line: Rolled) -> set[bool]:
    """How it can come out."""
    assert line.dice is not None
    return {line.passes(total) for total in line.dice.odds()}


def chance_of(line: Rolled) -> float:
    assert line.dice is not None
    return sum(chance for total, chance in line.dice.odds().items() if line.passes(total))


def typed(line: Rolled) -> str:
    """As `odds` takes it. A game's own roll may give `either`: plain dice, any one of which may pass."""
    plus = f" {'+' if line.plus > 0 else '-'} {abs(line.plus)}" if line.plus else ""
    dice = getattr(line.dice, "either", [str(line.dice)])
    text = " or ".join(f"{one}{plus} {'<=' if line.under else '>='} {line.target}" for one in dice)
    return re.sub("!(?! )", "! ", text).replace("d%", "d100")  # as a shell leaves them alone


def odds_shown(line: Rolled | None, chance: float) -> Evidence | None:
    """None unless the command really gives this chance."""
    if line is None or line.dice is None or line.target is None:
        return None
    with suppress(InputError):
        fall = evaluate(Reader({}).read(typed(line)), {})
        given = fall.odds().get(True, 0.0) if isinstance(fall, Spread) else float(fall)
        if abs(given - chance) < max(ROUNDING, 1e-9):
            return Evidence("odds", None, [typed(line)], {"chance": given})
    return None
