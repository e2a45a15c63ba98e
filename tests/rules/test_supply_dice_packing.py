"""Splitting and merging, against the table in Luka Rejec's text."""

from fractions import Fraction
from itertools import product

import pytest

from survsim.errors import InputError
from survsim.rules.supply_dice.chain import Supplies
from survsim.rules.supply_dice.packing import merge, repack, split


@pytest.mark.parametrize(
    ("dice", "merged", "thirds_lost"),
    [("3*d4", "*d6", 2), ("2*d6", "*d8", 2), ("2*d8", "*d10", 8), ("2*d10", "*d12", 16), ("2*d12", "*d20", 20)],
)
def test_the_merges_of_the_text(dice, merged, thirds_lost):
    assert (merge(dice).after, merge(dice).lost) == (merged, Fraction(thirds_lost, 3))


@pytest.mark.parametrize(
    ("die", "pieces"),
    [(6, "2*d4"), (12, "2*d8"), (12, "4*d6"), (12, "10*d4"), (20, "2*d10"), (20, "3*d8"), (20, "6*d6"), (20, "15*d4")],
)
def test_the_even_splits_of_the_text(die, pieces):
    assert split(f"*d{die}", pieces.partition("*")[2]).after == pieces


@pytest.mark.parametrize(
    ("die", "pieces", "thirds_lost"),
    [(8, "*d6 + 2*d4", 0), (10, "*d8 + *d6", 0), (10, "2*d6 + 2*d4", 0), (12, "*d10 + *d6", 2), (20, "*d12 + *d8", 2)],
)
def test_the_mixed_splits_of_the_text(die, pieces, thirds_lost):
    assert repack(f"*d{die}", pieces).lost == Fraction(thirds_lost, 3)


def test_nine_d4_from_a_d10_are_free_supplies():
    assert split("*d10", "d4").after == "7*d4"
    assert str(split("*d10", "d4", round_thirds=True)) == "*d10 as 9*d4 gains 2.67 of 9.33 uses."


def test_other_chains():
    assert split("Ud20", "d4").after == "15 Ud4"
    assert merge("2*d12", chain="d20, d16, d12, d10, d8, d6, d4").after == "*d20"
    assert merge("2*d10", chain="d20, d16, d12, d10, d8, d6, d4").after == "*d16"


def test_a_split_needs_room_and_a_merge_two_dice():
    with pytest.raises(InputError, match="no more than there were"):
        split("*d4", "d6")
    with pytest.raises(InputError, match="at least two dice"):
        merge("*d8")


def test_the_closest_fit_against_every_handful():
    thirds = (60, 40, 28, 18, 10, 4)
    fewest = {}
    for counts in product(*(range(70 // worth + 1) for worth in thirds)):
        total = sum(count * worth for count, worth in zip(counts, thirds, strict=True))
        fewest[total] = min(fewest.get(total, 99), sum(counts))
    for room in range(71):
        best, store = max(total for total in fewest if total <= room), Supplies().fit(Fraction(room, 3))
        assert (Supplies().uses(store) * 3, sum(store)) == (best, fewest[best])
