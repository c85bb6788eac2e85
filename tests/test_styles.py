"""Variants of one product, found from title and brand."""

import pandas as pd
import pytest
from shops import facts_from, orders, place

from graphrec.model.specs import GROUPS
from graphrec.model.styles import LARGEST_MEAN, LARGEST_STYLE, style_tables, styles_of

ACME, ZED = ("brand", "Acme"), ("brand", "Zed")
RED, BLUE = ("colour", "Red"), ("colour", "Blue")


def are_one_style(first, second):
    keys = styles_of([first[0], second[0]], [first[1:], second[1:]])
    assert keys.all()
    return keys[0] == keys[1]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["Cotton Tee"], ["COTTON  tee!"]),
        (["Cotton Tee - Red", RED], ["Cotton Tee - Blue", BLUE]),
        (["Cotton Tee / Red / XL", RED], ["Cotton Tee, Small"]),
        (["Cotton Tee (1)"], ["Cotton Tee (One Size)"]),
        (["Women's Tee - S", ACME, ("size", "S")], ["Women's Tee - M", ACME, ("size", "M")]),
        (["Women's T-Shirt - S", ACME, ("size", "S")], ["Women's T-Shirt", ACME]),
        (["Red Cotton Tee", ACME, RED], ["Cotton Blue Tee", ACME, BLUE]),
    ],
)
def test_variants_share_a_style(first, second):
    assert are_one_style(first, second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["Cotton Tee", ACME], ["Cotton Tee", ZED]),
        (["Red Wool Coat", RED], ["Blue Wool Coat", BLUE]),
        (["Red Coat", ACME, RED], ["Blue Coat", ACME, BLUE]),
        (["Saga - The Return"], ["Saga - The Fall"]),
        (["Saga, Volume 1"], ["Saga, Volume 2"]),
        (["Heat (1995)"], ["Heat (1986)"]),
        (["Model S"], ["Model X"]),
        (["红色外套"], ["蓝色裤子"]),
    ],
)
def test_other_products_do_not(first, second):
    assert not are_one_style(first, second)


def test_a_title_with_no_words_has_no_style():
    assert styles_of(["", " - ", "(1)"], [[ACME]] * 3).tolist() == [0, 0, 0]


@pytest.mark.parametrize("piece", [",", " ", " - s", "(1)", "/\n", "( "])
def test_a_huge_title_is_read_in_one_pass(piece):
    """Work that grew with the square of its length would take hours."""
    tail = piece * (1_000_000 // len(piece))
    assert not are_one_style([f"Tee{tail}"], [f"Tee{tail} cap"])


def groups_of(titles, **columns):
    names = [f"i{n}" for n in range(len(titles))]
    catalogue = pd.DataFrame({"item_id": names, "title": titles, **columns})
    facts = facts_from(orders(*[("ann", name) for name in names]), catalogue)
    if tables := style_tables(facts):
        return [tables[GROUPS]["group"][place(facts.item_keys, name)] for name in names]
    return None


def test_untitled_items_stand_alone():
    first, second, *others = groups_of(["Tee - S", "Tee - M", "Cap", None, None])
    assert first == second
    assert len({first, *others}) == 4


def test_a_column_of_groups_overrules_titles():
    assert groups_of(["Tee", "Tee", "Cap"], item_group_id=["a", "b", "b"]) is None


def test_a_title_that_very_many_share_names_no_product():
    assert groups_of(["Tee", "Cap"] * (LARGEST_MEAN + 1)) is None
    titles = ["Tee"] * (LARGEST_STYLE + 1) + [f"Cap {n}" for n in range(LARGEST_STYLE)]
    assert len(set(groups_of(titles))) == len(titles)
