"""The one count of work and memory that stops a run which is too large."""

from survsim.errors import InputError

WORK = 3_000_000_000  # numbers moved: about ten seconds
MEMORY = 600_000_000  # bytes


class OverBudgetError(InputError):
    """Whoever catches it names the rule that was playing."""


class Budget:
    """Counted afresh for each block of parties, and for each exact answer."""

    def __init__(self) -> None:
        self.work = 0

    def begin(self) -> None:
        self.work = 0

    def spend(self, work: int, why: str, held: int = 0) -> None:
        """`held` is all the memory that the spender now holds."""
        self.work += work
        if self.work > WORK or held > MEMORY:
            raise OverBudgetError(why)
