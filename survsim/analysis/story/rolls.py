"""The words for one roll."""

import random
import re

from survsim.analysis.story.phrases import track
from survsim.rule.dice import Rolled

_HITS = "hits on "


def roll(rolled: Rolled, chance: random.Random, against: Rolled | None = None, named: bool = True) -> str:
    """`against` is the roll that set a check's target."""
    label = f"{track(rolled.label)}: " if rolled.label and named else ""
    if rolled.result is None:
        return track(rolled.label)
    if rolled.target is not None:
        return label + _check(rolled, chance, against)
    if rolled.dice is not None:
        return label + fall(rolled)
    if isinstance(rolled.result, bool):
        return f"{label}{'yes' if rolled.result else 'no'}" if rolled.label else ""
    return f"{label}{rolled.result}"


def fall(rolled: Rolled, *more: Rolled) -> str:
    """What some dice show: "4 (d6)", or "2 hits on 5d6"."""
    shown, dice = " and ".join(str(one.result) for one in (rolled, *more)), dice_of(rolled)
    if dice.startswith(_HITS):
        return f"{shown} {dice.replace('hits', 'hit', 1) if shown == '1' else dice}"
    return f"{shown} ({dice})"


def dice_of(rolled: Rolled) -> str:
    text = str(rolled.dice).replace("((10 * d6) + d6)", "d66")
    if twice := re.fullmatch(r"(highest|lowest)\((.+), \2\)", text):
        return f"{twice[2]}, {'advantage' if (twice[1] == 'highest') != rolled.under else 'disadvantage'}"
    return text[1:-1] if text.startswith("(") and text.endswith(")") else text


def _check(check: Rolled, chance: random.Random, against: Rolled | None) -> str:
    """One with no label is the condition of an action, which neither passes nor fails."""
    assert check.target is not None
    total, dice = shown_total(check, chance), dice_of(check)
    added = f" {'+' if check.plus > 0 else '-'} {abs(check.plus)} = {total + check.plus}" if check.plus else ""
    regardless = "" if check.passes(total) == check.result else " all the same"
    verdict = f", {'passes' if check.result else 'fails'}{regardless}" if check.label else ""
    target = f"{check.target}{' or under' * check.under}"
    if against:
        is_strict = check.target - against.result == (-1 if check.under else 1)
        target = f"{'under' if check.under else 'over'} {against.result}" if is_strict else target
        from_roll = "" if is_strict or check.target == against.result else f"{against.result} on "
        return f"{total}{added} ({dice}), needing {target} ({from_roll}{dice_of(against)}){verdict}"
    if dice.startswith(_HITS) and not added:
        return f"{fall(check._replace(result=total))}, needing {target}{verdict}"
    return f"{total}{added} against {target} ({dice}){verdict}"


def shown_total(check: Rolled, chance: random.Random) -> int:
    """What the dice showed. The tables keep only pass or fail, so it is drawn from the totals that give that result."""
    assert check.dice is not None and check.target is not None
    odds = check.dice.odds()
    fitting = {total: share for total, share in odds.items() if share > 0 and check.passes(total) == check.result}
    if fitting:
        return chance.choices(list(fitting), list(fitting.values()))[0]
    # Some dice fail on their lowest total, or pass on their highest, whatever the target.
    return max(odds) if check.result else min(odds)
