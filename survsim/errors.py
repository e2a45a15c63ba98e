"""The errors that survsim raises on purpose. Each carries one plain message for the user."""

from collections.abc import Iterable

LONGEST_MESSAGE = 1000

# Words that people use for one of ours, and that spelling alone would not lead to.
_ALSO_CALLED = {
    "str": "strength",
    "dex": "dexterity",
    "con": "constitution",
    "int": "intelligence",
    "wis": "wisdom",
    "cha": "charisma",
    "hp": "hit_points hitpoints health",
    "fate_chips": "bennies benny rerolls",
    "wild_card": "extra",
    "sex": "gender female male",
    "stout": "height build",
    "hands": "held holding",
    "steel": "plate",
    "night_travel": "night",
    "elevation": "altitude",
    "autumn": "fall",
    "forest": "jungle woods",
    "heavy": "strenuous",
    "travel": "haste careful speed",
    "at_sea": "sea sailing",
    "care": "expert_care",
    "tier": "virulence",
    "wound": "infection",
    "spoiled provisions": "spoiled",
    "save_dc": "dc",
}


class SurvsimError(Exception):
    """The command line prints the message and exits with 2."""

    def _render_traceback_(self) -> list[str]:
        """A notebook shows this in place of the traceback. `%debug` still finds where it was raised."""
        return [f"survsim: {self}"]


class InputError(SurvsimError, ValueError):
    """Something that the user typed cannot be read, or is past a stated limit."""


class RuleError(SurvsimError):
    """A rule broke its contract, so no result from it could be trusted."""


class TooLargeError(SurvsimError):
    """The exact answer would take more work than the solver allows."""


def hint(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest valid spelling, or else lists the choices."""
    import difflib

    known = {choice.casefold(): choice for choice in choices}
    typed = word.casefold().replace(" ", "_").replace("-", "_")
    meant = [ours for ours, others in _ALSO_CALLED.items() if ours in known and typed in others.split()]
    close = meant or difflib.get_close_matches(word.casefold(), known, n=1)
    if close:
        return f'Did you mean "{known[close[0]]}"?'
    return f"Choose from: {', '.join(sorted(known.values()))}." if known else "There is nothing to choose from."


def brief(message: str) -> str:
    """A message may quote what was typed, which can be of any length."""
    half = LONGEST_MESSAGE // 2
    return message if len(message) <= LONGEST_MESSAGE else f"{message[:half]} … {message[-half:]}"
