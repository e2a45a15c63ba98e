"""The words for one act: its rolls, each with what came of it."""

import random
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from survsim.analysis.story import phrases
from survsim.analysis.story.rolls import dice_of, fall, roll
from survsim.engine.record.diary import Act, Entry
from survsim.notation.names import fold
from survsim.rule.dice import Change, Rolled
from survsim.rule.written.nodes import is_rolled, terms
from survsim.rule.written.ruleset import WrittenRule
from survsim.rule.written.script import Clause
from survsim.scenario.journey import RATIONED, Journey


class Acts:
    def __init__(self, journey: Journey, chance: random.Random) -> None:
        self._chance, self._stores = chance, {*journey.stores, *RATIONED}
        files = [part.book for part, _ in journey.parts if isinstance(part, WrittenRule)]
        parts = (part for book in files for part in (book.file, *book.file.parts.values()))
        self._switches = {fold(name) for part in parts for name, it in part.start.items() if isinstance(it, bool)}
        self._tables = {(book.label, one.name): one for book in files for one in book.script.clauses if _is_table(one)}

    def comes_to_nothing(self, act: Act) -> bool:
        """A usage die that holds, or a roll that meets no row of its table."""
        if act.stages or act.delays or act.counts or len(act.log) != 1 or not isinstance(only := act.log[0], Rolled):
            return False
        table = self._tables.get((act.rule, only.label))
        if table is None or only.dice is None:
            return only.is_idle
        return not any(row.actions and row.low <= only.result <= row.high for row in table.on)

    def parts(self, act: Act, occasion: str = "") -> list[str]:
        """`occasion` has just been named, so a roll need not name it again."""
        log = [one for one in act.log if isinstance(one, Rolled) or fold(one.name) not in self._switches]
        made = [one for one in log if isinstance(one, Change)]
        rolled = {one.name for one in made if _is_rolled(one)}
        # A rolled amount is told with its dice, and not again as the change that follows from it.
        pairs = zip([None, *made], made, strict=False)
        rest = [one for last, one in pairs if not _is_rolled(one) and not _is_rolled(last, one.name)]
        tracks = dict(act.tracks)
        return [*filter(None, self._rolls(log, tracks, rolled, occasion)), *phrases.changes(rest, tracks, self._stores)]

    def _rolls(
        self, log: Sequence[Rolled | Change], tracks: dict[str, int], amounts: Collection[str], occasion: str
    ) -> Iterator[str]:
        """A roll that gives a target or an amount is told with what it is for."""
        held: list[Rolled] = []
        for at, one in enumerate(log):
            after = log[at + 1] if at + 1 < len(log) else None
            if isinstance(one, Change):
                if _is_rolled(one):
                    is_last = not any(isinstance(it, Change) and it.name == one.name for it in log[at + 2 :])
                    yield _amount(one, held, tracks.get(one.name) if is_last else None)
                    held = []
            elif _is_plain(one) and (one.label in amounts or _leads_to(one, after)):
                held.append(one)
            elif one.target is not None:
                against = held.pop() if held and _is_target(held[-1]) else None
                yield roll(one, self._chance, against, one.label != occasion)
            elif held and _is_plain(one):
                yield f"{phrases.track(one.label)}: {fall(*held, one)}"
                held = []
            elif not _is_said_beside(one, next((it for it in log[at + 1 :] if not _is_target(it)), None)):
                yield roll(one, self._chance)
        yield from (roll(one, self._chance) for one in held)


def joined(entries: Sequence[Entry]) -> list[Entry]:
    """An act that runs on into a named row, a nested table or a draw is one act."""
    kept: list[Entry] = []
    for entry in entries:
        last, act = kept[-1].what if kept and kept[-1].time == entry.time else None, entry.what
        if isinstance(last, Act) and isinstance(act, Act) and _runs_on(last, act):
            whole: list[Any] = [old + new for old, new in zip(last[2:], act[2:], strict=True)]
            kept[-1] = entry._replace(what=Act(act.rule, act.member, *whole))
        else:
            kept.append(entry)
    return kept


def last_named(act: Act) -> str:
    """The row that it ends on, if it does."""
    last = act.log[-1] if act.log else None
    return last.label if isinstance(last, Rolled) and last.result is None else ""


def _runs_on(last: Act, act: Act) -> bool:
    first = next((one for one in act.log if not _is_target(one)), None)
    if (last.rule, last.member) != (act.rule, act.member) or last.stages or not isinstance(first, Rolled):
        return False
    if not last.log or not isinstance(end := last.log[-1], Rolled):
        return False
    if first.result is None:
        return end.result is not None and end.target is None and not first.is_usage
    return end.result is None and (first.label == end.label or first.label.startswith("From "))


def _is_table(clause: Clause) -> bool:
    """Whether its dice, with nothing added, pick a row and do nothing else."""
    if not clause.roll or not clause.on or clause.has_target or clause.do or clause.success:
        return False
    return all(is_rolled(term) for _, term in terms(clause.roll))


def _is_rolled(change: Change | None, name: str = "") -> bool:
    return change is not None and change.how.startswith("rolled") and name in ("", change.name)


def _is_target(one: Rolled | Change) -> bool:
    return isinstance(one, Rolled) and one.label == "target"


def _is_plain(one: Rolled | Change | None) -> bool:
    return isinstance(one, Rolled) and one.dice is not None and one.target is None


def _leads_to(one: Rolled, after: Rolled | Change | None) -> bool:
    """Whether it is a check's target, or the first of two like dice."""
    if not isinstance(after, Rolled):
        return False
    return _is_target(one) if after.target is not None else (one.label, one.dice) == (after.label, after.dice)


def _is_said_beside(one: Rolled, after: Rolled | Change | None) -> bool:
    """A card that the next row names, or a row's name that its own roll gives."""
    if not isinstance(after, Rolled):
        return False
    if one.result is None:
        return after.label == one.label and after.result is not None
    return one.label.startswith("From ") and after.result is None and fold(after.label) == fold(str(one.result))


def _amount(change: Change, dice: Sequence[Rolled], now: int | None) -> str:
    name, amount = phrases.track(change.name), int(change.amount)
    is_bare = len(dice) == 1 and abs(dice[0].result) == abs(amount)
    how = ", ".join(dice_of(one).lstrip("-") if is_bare else f"{one.result} on {dice_of(one)}" for one in dice)
    how = f" ({how})" if how else ""
    if change.how == "rolled to":
        return f"{name} is now {amount if now is None else now}{how}"
    if change.name == "hp" and amount < 0:
        return f"Takes {-amount}{how}" + f", HP now {now}" * (now is not None)
    return f"{name} {amount:+}{how}" + f", now {now}" * (now is not None)
