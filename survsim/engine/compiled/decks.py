"""Compiles a deck. Each kind of card has a column of how many are out of it."""

from functools import reduce

from survsim.engine.compiled.code import ZERO, Value, fixed
from survsim.engine.compiled.lines import Line
from survsim.engine.compiled.program import Program
from survsim.engine.compiled.reading import Reading
from survsim.engine.core.odds import RollOdds
from survsim.engine.core.state import Slot
from survsim.rule.dice import Rolled
from survsim.rule.written.names import Deck


def columns(program: Program, name: str, deck: Deck) -> dict[Slot, int]:
    """Each with the most that it holds."""
    return {program.slot("deck", name, value): number for value, number in deck.cards}


def left(reads: Reading, name: str, deck: Deck) -> Value:
    out = reduce(reads.code.add, (reads.read(slot, False) for slot in columns(reads.program, name, deck)))
    return reads.code.within(reads.code.subtract(fixed(deck.size), out), 0, deck.size)


def shuffle(reads: Reading, name: str, deck: Deck, on: Value) -> None:
    for slot in columns(reads.program, name, deck):
        reads.store(slot, reads.code.multiply(reads.code.load(slot), reads.code.negated(on)), False)


def draw(reads: Reading, name: str, deck: Deck, on: Value) -> Value:
    """The card's value. An empty deck is shuffled first."""
    code, program = reads.code, reads.program
    shuffle(reads, name, deck, code.both(on, code.compare("==", left(reads, name, deck), ZERO)))
    odds = program.draws.setdefault(
        "cards", RollOdds(lambda cards: dict.fromkeys(range(cards or 1), 1 / (cards or 1)), True)
    )
    place, card = code.thrown("roll", deck.size - 1, odds, on, left(reads, name, deck)), ZERO
    below, is_past = ZERO, on
    for (slot, number), (value, _) in zip(columns(program, name, deck).items(), deck.cards, strict=True):
        out = code.load(slot)
        below = code.within(code.add(below, code.subtract(fixed(number), out)), 0, deck.size)
        was_past, is_past = is_past, code.both(on, code.compare(">=", place, below))
        is_it = code.within(code.subtract(was_past, is_past), 0, 1)
        reads.store(slot, code.within(code.add(out, is_it), 0, number), False)
        card = code.add(card, code.multiply(is_it, fixed(value)))
    card = code.within(card, min(0, deck.cards[0][0]), max(0, deck.cards[-1][0]))
    if program.setting.logged:
        line = Line("log", lambda value: Rolled(f"From {name}", deck.words[value - 1] if deck.words else value), True)
        code.result(line, on, card)
    return card
