"""Tagging items from their titles and columns."""

import subprocess
import sys
from pathlib import Path

import pytest

from graphrec.loaders.semantics.concepts import Catalogue, Concept
from graphrec.loaders.semantics.ontology import clothing_ontology
from graphrec.loaders.semantics.tagging import column_facet, tag_items

ONTOLOGY = clothing_ontology()
PROJECT = Path(__file__).parents[1]
CLOTHING = PROJECT.parent / "shared" / "data" / "amazon-clothing"

Item = tuple[str | None, dict[str, tuple[str, ...]]]


def catalogue(*items: Item) -> Catalogue:
    names = {name for _, columns in items for name in columns}
    return Catalogue(
        ids=[str(number) for number in range(len(items))],
        titles=[title for title, _ in items],
        facets={name: [columns.get(name, ()) for _, columns in items] for name in names},
    )


def tags(title: str | None, **columns: str | tuple[str, ...]) -> set[str]:
    """One new item of a clothes shop: ontology concepts by name, the others as facet=name."""
    cells = {name: (cell,) if isinstance(cell, str) else cell for name, cell in columns.items()}
    tagging = tag_items(catalogue((title, cells)), ONTOLOGY, stored_typed=99, stored_items=99)
    names = {concept.iri: concept.name for concept in ONTOLOGY}
    names |= {concept.iri: f"{concept.facet}={concept.name}" for concept in tagging.concepts}
    return {names[iri] for iri in tagging.item_concepts[0]}


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Women's 100% Cotton Dress, Navy", {"Women", "Cotton", "Dresses", "Navy"}),
        ("MEN\u2019S GRAY JUMPER", {"Men", "Grey", "Sweaters"}),
        ("Dress Shirt", {"Dress Shirts"}),
        ("Shirt Dress", {"Shirt Dresses"}),
        ("Tee Short Sleeve", {"T-Shirts", "Short Sleeve"}),
        ("Jeans Boot-Cut", {"Jeans", "Bootcut"}),
        ("Blouse Cap Sleeve Tie Dye", {"Blouses", "Cap Sleeve", "Tie-Dye"}),
        ("Belt O Ring", {"Belts", "Ring Hardware"}),
        ("Baby Blue Boy Shorts", {"Light Blue", "Boyshorts"}),
        ("Faux Leather Jacket", {"Faux Leather", "Jackets"}),
        ("Boot Socks", {"Socks"}),
        ("Dress with Belt", {"Dresses"}),
        ("Ankle Boot Shoes", {"Ankle Boots"}),
        ("Blue Scarf (Navy)", {"Scarves", "Navy"}),
        ("Dress, Shirt Collar", {"Dresses"}),
        ("Redwood Address Book", set()),
        (None, set()),
    ],
)
def test_titles(title: str | None, expected: set[str]) -> None:
    assert tags(title) == expected


def test_columns_beat_titles_facet_by_facet() -> None:
    assert tags("Red Silk Dress", color="Black", type="Skirt") == {"Black", "Silk", "Skirts"}
    assert tags("Men's Boot", categories=("Women", "Socks")) == {"Women", "Socks"}


def test_a_title_refines_a_column() -> None:
    assert tags("Navy Rain Boot", colour="Blue", categories="Shoes") == {"Navy", "Rain Boots"}


def test_a_facets_own_column_beats_a_general_one() -> None:
    assert tags(None, product_type_name="Skirt", department="Dresses") == {"Skirts"}


def test_unknown_values_of_a_facets_column_join_that_facet() -> None:
    assert tags("Red Dress", color="Sea Mist") == {"Dresses", "colour=Sea Mist"}
    assert tags("Ring Lamp", type="Lighting") == {"type=Lighting"}
    assert tags(None, fabric="wool/nylon") == {"Wool", "Nylon", "material=wool/nylon"}
    assert tags("Blouse", closure="Tie") == {"Blouses", "style=Tie"}


def test_a_placeholder_says_nothing() -> None:
    assert tags("Red Dress", colour="Unknown", tags=" ") == {"Red", "Dresses"}


def test_a_brand_is_only_a_name() -> None:
    assert tags("Red Wing Boots", brand="Red Wing") == {"Boots", "brand=Red Wing"}
    assert tags(None, brand="Coral", tags="Coral") == {"brand=Coral", "tags=Coral"}


@pytest.mark.parametrize(
    "shelf",
    [
        "Clothing, Shoes & Jewelry",
        "Shoes & Accessories: International Shipping Available",
        "Shoes & More",
        "Boot Shop",
        "Old Navy",
    ],
)
def test_a_mixed_shelf_says_nothing_but_stays_a_concept(shelf: str) -> None:
    assert tags("Dress", categories=shelf) == {"Dresses", f"categories={shelf}"}
    assert tags(None, categories=shelf) == {f"categories={shelf}"}


@pytest.mark.parametrize(
    ("title", "shelf", "expected"),
    [
        (None, "Boots & Sandals", {"Footwear"}),
        ("Bifold", "Handbags & Wallets", {"Wallets"}),
        (None, "Everyday Boot Socks", {"Socks", "Casual"}),
        (None, "Women > Shoes > Boots", {"Women", "Boots"}),
    ],
)
def test_a_shelf_gives_what_is_certain(title: str | None, shelf: str, expected: set[str]) -> None:
    assert tags(title, categories=shelf) == {*expected, f"categories={shelf}"}


def test_shelves_that_disagree_give_one_type() -> None:
    assert tags(None, categories=("Dress", "Shoes", "Boots")) == {"Boots"}
    assert tags("Pump", categories=("Sandals", "Pumps")) == {"Pumps"}
    assert tags(None, categories=("Sandals", "Pumps")) == {"Footwear"}
    assert tags(None, categories=("Clothing", "Backpacks")) == {"Backpacks"}
    assert tags("Bikini", categories=("Lingerie", "Underpants", "Panties", "Bikinis")) == {
        "Panties"
    }


@pytest.mark.parametrize(
    ("column", "facet"),
    [
        ("Color", "colour"),
        ("colour_group_name", "colour"),
        ("productType", "type"),
        ("material_type", "material"),
        ("Patterns", "pattern"),
        ("gender", "audience"),
        ("brand_name", "brand"),
        ("colour_group_code", None),
        ("skin_type", None),
        ("categories", None),
    ],
)
def test_column_names(column: str, facet: str | None) -> None:
    assert column_facet(column, {concept.facet for concept in ONTOLOGY}) == facet


def test_films_get_only_their_own_values() -> None:
    films = catalogue(
        ("The Red Shoes", {"Genres": ("Children's",)}),
        ("Black Hawk Down", {"Genres": ("Western", "War/Drama")}),
    )
    tagging = tag_items(films, ONTOLOGY)
    prefix = "urn:graphrec:value:genres:"
    assert tagging.typed == 0
    assert tagging.item_concepts == [
        [f"{prefix}children%27s"],
        [f"{prefix}war%2Fdrama", f"{prefix}western"],
    ]
    assert tagging.concepts[0] == Concept(f"{prefix}children%27s", "Children's", "genres")


def test_an_update_goes_with_the_stored_items() -> None:
    update = catalogue(("The Red Shoes", {}))
    assert tag_items(update, ONTOLOGY, stored_typed=0, stored_items=50).item_concepts == [[]]
    assert tag_items(update, ONTOLOGY, stored_typed=15, stored_items=50).typed == 1


def test_a_shop_that_sells_some_clothes_gets_the_ontology() -> None:
    kettle: Item = ("Kettle", {"category": ("Kitchen",)})
    shop = catalogue(("Marlow", {"category": ("Boots",)}), kettle, kettle, kettle)
    assert tag_items(shop, ONTOLOGY).typed == 1


def test_an_ontology_without_types_always_applies() -> None:
    noir = Concept("urn:example:noir", "Film Noir", "genre", always=True)
    tagging = tag_items(catalogue((None, {"genres": ("film-noir",)})), [noir])
    assert (tagging.concepts, tagging.item_concepts) == ([], [[noir.iri]])


def test_row_order_case_and_spacing_change_nothing() -> None:
    items: list[Item] = [
        ("Boots", {"tags": ("NEW  IN", "Shoes")}),
        ("Dress", {"tags": (" New In",)}),
        ("Hat", {"tags": ("new in",)}),
    ]
    forward = tag_items(catalogue(*items), ONTOLOGY)
    backward = tag_items(catalogue(*reversed(items)), ONTOLOGY)
    assert [concept.name for concept in forward.concepts] == ["New In"]
    assert forward.concepts == backward.concepts
    assert forward.item_concepts == backward.item_concepts[::-1]


def test_an_empty_catalogue() -> None:
    tagging = tag_items(catalogue(), ONTOLOGY)
    assert (tagging.concepts, tagging.item_concepts, tagging.typed) == ([], [], 0)


@pytest.mark.skipif(not CLOTHING.is_dir(), reason="the Amazon Clothing data is absent")
def test_amazon_clothing_meets_the_targets() -> None:
    command = [sys.executable, str(PROJECT / "benchmarks/tagging.py"), str(CLOTHING), "--runs=1"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
