"""Whether to table a rule that can also be played on columns. The odds are the same, so only the time is weighed."""

from survsim.engine.steps import MAX_FOLD_WORK, MAX_STATES
from survsim.notation.time import DAY
from survsim.rule.base import Rule
from survsim.rule.batch import TableSize

# In microseconds, as measured on one machine. Only their ratios matter.
STATE, FALL, FOLDED_MOVE = 150, 40, 1
TURN, MEMBER_TURN = 200, 0.015
TRIFLE, PATIENCE = 100_000, 1_000_000  # always worth a table; and the same where every fate is followed


def as_played(rule: Rule, seconds: int, characters: int | None) -> Rule:
    """`characters` is how many will be sampled, or None where steps are never folded."""
    untabled = rule.wiring().untabled
    return untabled.rule if untabled and not is_worth_a_table(untabled.size, seconds, characters) else rule


def is_worth_a_table(size: TableSize, seconds: int, characters: int | None) -> bool:
    """A table costs once for each state, and columns cost on every turn."""
    states, falls, acts = size.states(seconds), size.falls, size.acts_a_day
    if states > MAX_STATES / 2:
        return False
    if characters is None:
        return states * (STATE + falls * FALL) <= PATIENCE
    folding = min(MAX_FOLD_WORK, acts * falls * min(states, acts * falls / 2)) if acts > 1 else 0
    columns = acts * seconds / DAY * (TURN + characters * MEMBER_TURN)
    return states * (STATE + falls * FALL + folding * FOLDED_MOVE) <= max(TRIFLE, columns)
