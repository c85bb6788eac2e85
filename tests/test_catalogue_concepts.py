"""Lists and paths in a catalogue's cells, titles among interactions, and SKOS's finer points."""

import json

import pandas as pd
import pytest

from graphrec.core.keys import keys_of
from graphrec.errors import UnknownIdError
from graphrec.loaders.reading import read_interactions_with_items
from graphrec.loaders.reading.separators import find_marks
from graphrec.loaders.semantics.ontology import read_ontology
from graphrec.loaders.semantics.statements import SKOS, SKOS_XL
from graphrec.store.lookup import items_within

PETS = pd.DataFrame(
    {
        "id": ["a", "b", "c", "d"],
        "category": ["Pets > Dogs > Toys", "Pets>Dogs>Beds", "Pets > Cats > Toys", "Toys"],
        "mood": ["Calm, Playful", "Calm", "Playful, Wild", "Wild"],
    }
)


def within(shop, concept):
    found = items_within(shop._connection.loaded(), concept)
    return "".join(id for id in "abcde" if keys_of([id])[0] in found)


@pytest.mark.parametrize(
    ("name", "cells", "marks"),
    [
        ("genre", ["Comedy, Drama"], (",", None)),
        ("listed_in", ["Dramas, Kids & Family", "Dramas", "Comedies, Dramas"], (",", None)),
        ("colour", ["red; blue", "red"], (";", None)),
        ("category", ["Clothing, Shoes & Jewelry", "Clothing", "Books"], (None, None)),
        ("categories", ["Clothing, Shoes & Jewelry"], (None, None)),
        ("maker", ["Acme, Inc.", "Acme", "Zed, Inc.", "Zed"], (None, None)),
        ("author", ["Austen, Jane", "Gardam, Jane", "Homer"], (None, None)),
        ("tags", [["Salt, fine"], "Salt, coarse"], (None, None)),
        ("category", ["Food, Drink & Tobacco > Tea", "Home > Pots, Pans"], (None, ">")),
        ("category", ["Home > Lamps, Home > Sale", "Garden > Pots"], (",", ">")),
        ("category_code", ["home.kitchen.kettle", "garden"], (None, ".")),
        ("category", ["Men/Tops", "Men/Shoes"], (None, "/")),
        ("category", ["Hats/Caps", "St. Ives", "Books"], (None, None)),
        ("age", [">12", "<3"], (None, None)),
    ],
)
def test_the_column_decides_what_parts_a_cell(name, cells, marks):
    assert find_marks(name, cells) == marks


def test_within_follows_paths_and_lists(shop, cypher):
    shop.load(items=PETS)
    expected = {"Pets": "abc", "dogs": "ab", "Pets > Dogs": "ab", "Dogs>Toys": "a", "Toys": "acd"}
    expected |= {"pets.cats": "c", "Playful": "ac"}
    assert {concept: within(shop, concept) for concept in expected} == expected
    with pytest.raises(UnknownIdError, match="Did you mean 'Dogs'"):
        within(shop, "Dog")
    shop.load(items=pd.DataFrame([{"id": "e", "category": "Pets > Fish", "mood": "Shy, Slow"}]))
    assert (within(shop, "Pets"), within(shop, "Slow")) == ("abce", "e")


def test_concepts_that_were_flat_leave_nothing_behind(shop, cypher):
    shop.load(items=PETS[:1], roles={"mood": "facet"})
    assert within(shop, "Calm, Playful") == "a"
    cypher("MATCH (top:Concept) WHERE top.name IN ['Pets', 'Pets > Dogs'] DETACH DELETE top")
    cypher("MATCH (graph:Graphrec) REMOVE graph.pathColumns")
    shop.load(items=PETS)
    assert (within(shop, "Pets"), within(shop, "Calm")) == ("abc", "ab")
    assert not cypher("MATCH (concept:Concept) WHERE concept.name CONTAINS ',' RETURN concept")


def test_a_path_that_loses_its_last_item_goes(shop):
    shop.load(items=PETS)
    shop.load(items=pd.DataFrame([{"id": "c", "category": "Pets > Dogs > Toys"}]))
    with pytest.raises(UnknownIdError):
        within(shop, "Cats")


@pytest.mark.parametrize("column", ["Description", "Lineitem name", "item_name"])
def test_a_lines_name_is_the_title(column):
    names = {"a": ["TEA TIN"] * 3 + ["damaged"], "b": ["OAK TRAY", "damaged"], "c": ["JUG", ""]}
    rows = [(f"u{n}", item, name) for item in names for n, name in enumerate(names[item])]
    _, items = read_interactions_with_items(pd.DataFrame(rows, columns=["user", "item", column]))
    assert items == {"a": {"title": "TEA TIN"}, "b": {"title": "OAK TRAY"}, "c": {"title": "JUG"}}


def test_a_write_off_names_no_item():
    rows = [("u", "a", "TEA TIN", 2), ("u", "b", "thrown away", -9)]
    table = pd.DataFrame(rows, columns=["user", "item", "description", "quantity"])
    assert read_interactions_with_items(table)[1] == {"a": {"title": "TEA TIN"}}


def test_a_description_of_the_event_is_no_title():
    rows = [(f"u{n}", f"i{n % 2}", f"Note {n}") for n in range(8)]
    table = pd.DataFrame(rows, columns=["user", "item", "description"])
    assert read_interactions_with_items(table)[1] == {}


def test_skos_labels_mappings_and_metadata(tmp_path):
    (tmp_path / "tea.ttl").write_text(
        f"""@prefix : <urn:tea:> . @prefix skos: <{SKOS}> . @prefix xl: <{SKOS_XL}> .
        :s a skos:ConceptScheme; xl:prefLabel [ a xl:Label; xl:literalForm "Leaf" ] .
        :c1 a skos:Concept, <urn:publisher:Term>; skos:inScheme :s;
            xl:prefLabel :l1; xl:altLabel :l2;
            skos:broadMatch <urn:other:Q1>; skos:exactMatch <urn:other:Q2> .
        :l1 a xl:Label; xl:literalForm "Oolong"@en . :l2 a xl:Label; xl:literalForm "wulong" .
        :ann a <http://xmlns.com/foaf/0.1/Person> ."""
    )
    [concept] = read_ontology(tmp_path / "tea.ttl", alone=True)
    assert (concept.facet, concept.labels) == ("leaf", ("Oolong", "Oolongs", "wulong"))


def test_a_named_graph(tmp_path):
    nodes = [{"@id": "urn:tea:Sencha", f"{SKOS}broader": {"@id": "urn:tea:Leaf"}}]
    (tmp_path / "tea.json").write_text(json.dumps({"@id": "urn:tea", "@graph": nodes}))
    [concept] = read_ontology(tmp_path / "tea.json", alone=True)
    assert (concept.facet, concept.name) == ("leaf", "Sencha")
