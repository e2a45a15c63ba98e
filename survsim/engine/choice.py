"""Which rules to play on columns, of those that can be. The odds are the same, so only the time is weighed."""

from survsim.engine.steps import MAX_FOLD_WORK, MAX_STATES
from survsim.notation.time import DAY
from survsim.rule.batch import TableSize
from survsim.scenario.journey import Journey

# In microseconds, as measured on one machine. Only their ratios matter.
STATE, FALL, FOLDED_MOVE = 150, 40, 1
TURN, MEMBER_TURN = 200, 0.015
TRIFLE, PATIENCE = 100_000, 1_000_000  # always worth a table; and the same where nothing is folded


def worth_tabling(journey: Journey, characters: int | None) -> dict[str, float]:
    """The most states that it pays to table, for each machine whose table might have more.

    `characters` is how many will be sampled, or None where steps are never folded.
    """
    sizes = {part.label: untabled.size for part, _ in journey.parts if (untabled := part.wiring().untabled)}
    most = {label: most_states(size, journey.end, characters) for label, size in sizes.items()}
    return {label: most[label] for label, size in sizes.items() if size.states(journey.end) > most[label]}


def most_states(size: TableSize, seconds: int, characters: int | None) -> float:
    """A table costs once for each state, and columns cost on every turn."""
    falls, acts = size.falls, size.acts_a_day
    if characters is None:
        return PATIENCE / (STATE + falls * FALL)
    columns = acts * seconds / DAY * (TURN + characters * MEMBER_TURN)
    folding = min(MAX_FOLD_WORK, acts * falls * min(size.states(seconds), acts * falls / 2)) if acts > 1 else 0
    return min(MAX_STATES / 2, max(TRIFLE, columns) / (STATE + falls * FALL + folding * FOLDED_MOVE))
