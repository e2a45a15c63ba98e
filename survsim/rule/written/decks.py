"""Reads a deck: "1-10", ["rain", "sun", "sun"] or { "1-13" = 4, 0 = 2 }."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from survsim.errors import InputError
from survsim.notation.names import find
from survsim.notation.ranges import parse_ranges
from survsim.rule.written.names import Deck

MAX_CARDS, MAX_KINDS = 1000, 100


def read_deck(typed: Any) -> Deck:
    listed = typed.items() if isinstance(typed, Mapping) else [(one, 1) for one in _as_list(typed)]
    cards: Counter[int] = Counter()
    words: list[str] = []
    for card, number in listed:
        if type(number) is not int or number < 0 or type(card) not in (int, str):
            raise InputError('expected cards, such as "1-10", ["rain", "sun", "sun"] or { rain = 1, sun = 2 }.')
        if str(card).strip()[:1].isalpha():
            words += [] if find(card, words) else [card]
            cards[words.index(find(card, words) or card) + 1] += number
            continue
        for low, high in parse_ranges(str(card)):
            if not 0 <= high - low < MAX_KINDS:
                raise InputError(f'"{card}" must run upward, over at most {MAX_KINDS} values.')
            cards.update(dict.fromkeys(range(int(low), int(high) + 1), number))
    if words and not all(str(card).strip()[:1].isalpha() for card, _ in listed):
        raise InputError("give every card a number, or every card a name.")
    if not 0 < cards.total() <= MAX_CARDS or len(cards) > MAX_KINDS:
        raise InputError(f"a deck has from 1 to {MAX_CARDS:,} cards, of up to {MAX_KINDS} kinds.")
    return Deck(tuple(sorted((+cards).items())), tuple(words))


def _as_list(typed: Any) -> list[Any]:
    return typed if isinstance(typed, list) else [card.strip() for card in str(typed).split(",")]
