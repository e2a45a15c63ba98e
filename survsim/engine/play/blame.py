"""Lays a fault to the rule that was being played."""

from survsim.errors import RuleError, SurvsimError, TooLargeError
from survsim.rule.views import ENDLESS


class blaming:
    """Whatever goes wrong inside this context is reported as a fault of the rule."""

    def __init__(self, label: str) -> None:
        self._label = label

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, Exception) and not isinstance(error, (RuleError, TooLargeError, MemoryError)):
            cause = str(error) if isinstance(error, SurvsimError) else f"{type(error).__name__}: {error}"
            cause = ENDLESS if isinstance(error, OverflowError) and "infinity" in str(error).lower() else cause
            raise RuleError(f'rule "{self._label}": {cause}') from error
