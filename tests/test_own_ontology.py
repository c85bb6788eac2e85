"""The user's own ontology: its syntaxes, its meaning, and its life in the graph."""

import json
import socket

import pandas as pd
import pytest
import rdflib
from ontologies import PREFIXES, turtle
from shops import DATA, failure, listed, needs_data, orders

from graphrec import InputError
from graphrec.loaders.semantics.ontology import clothing_ontology, read_ontology

FILMS = """
:Genre a owl:Class ; owl:disjointUnionOf (:Dark :Light) .
:Crime rdfs:subClassOf :Dark ; rdfs:label "Krimi"@de, "Crime"@en ; owl:equivalentClass :Gangster .
:Heist owl:equivalentClass
  [ owl:intersectionOf (:Gangster [ owl:onProperty :has ; owl:hasValue :Vault ]) ] .
:Comedy a :Light, owl:NamedIndividual ; skos:altLabel "funny" .
:Moods a skos:ConceptScheme ; skos:prefLabel "Mood" ; skos:hasTopConcept :Tense .
:Tense skos:narrower :Scary . :Eerie skos:broader :Scary . :Scary skos:broader :Eerie .
"""
MEANT = {
    "Dark": ("genre", []),
    "Light": ("genre", []),
    "Crime": ("genre", ["Dark"]),
    "Heist": ("genre", ["Crime"]),
    "Comedy": ("genre", ["Light"]),
    "Tense": ("mood", []),
    "Scary": ("mood", ["Tense"]),
    "Eerie": ("mood", ["Tense"]),
}
CATALOGUE = pd.DataFrame(
    {"item_id": [*"abcde"], "genres": ["Gangster", "Heists", "Funny", "Western", "Western"]}
).assign(title=["One", "Two", "Three", "The Red Shoes", "Five"])


def shape(concepts):
    names = {concept.iri: concept.name for concept in concepts}
    return {c.name: (c.facet, [names[iri] for iri in c.parents]) for c in concepts}


@pytest.mark.parametrize("syntax", ["turtle", "xml", "nt", "json-ld"])
def test_every_syntax_means_the_same(tmp_path, syntax):
    path = tmp_path / "own.owl"
    rdflib.Graph().parse(data=PREFIXES + FILMS).serialize(path, syntax, encoding="utf-8")
    assert shape(read_ontology(path, alone=True)) == MEANT


@pytest.mark.parametrize(
    "context", ["https://other.example/c", [{}, "file:///c"], {"@import": "c"}]
)
def test_json_ld_fetches_nothing(tmp_path, monkeypatch, context):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: pytest.fail("used the network"))
    (path := tmp_path / "own.jsonld").write_text(json.dumps({"@graph": [{"@context": context}]}))
    with pytest.raises(InputError, match="fetches nothing"):
        read_ontology(path)


def test_faults_and_limits(tmp_path):
    with pytest.raises(InputError, match="malformed at line 6"):
        read_ontology(turtle(tmp_path, ":A a owl:Class .\n:B rdfs:subClassOf ."))
    ring = "".join(f":C{n} rdfs:subClassOf :C{(n + 1) % 5000} ." for n in range(5000))
    with pytest.raises(InputError, match="over 100 ancestors"):
        read_ontology(turtle(tmp_path, ring))


def test_it_extends_the_clothing_ontology(tmp_path):
    ours = {concept.name: concept for concept in clothing_ontology()}
    path = turtle(
        tmp_path,
        f""":Valenki rdfs:subClassOf <{ours["Boots"].iri}> .
        :Stiefel rdfs:subClassOf :Schuhe ; owl:equivalentClass <{ours["Boots"].iri}> .
        :Blue rdfs:subClassOf :Color . :Zaffre rdfs:subClassOf :Blue .""",
    )
    found = shape(concepts := read_ontology(path))
    assert (found["Valenki"], found["Zaffre"]) == (("type", ["Boots"]), ("colour", ["Blue"]))
    assert len(concepts) == len(ours) + 2
    assert {c.name: c.facet for c in concepts if "Stiefel" in c.labels} == {"Boots": "type"}


@needs_data
@pytest.mark.parametrize("ending", ["rdf", "owx"])
def test_an_outside_ontology_tags_a_catalogue(shop, generated, ending):
    path = DATA / "ontologies" / f"TheClothesProject.{ending}"
    report = shop.load(*generated, ontology=path, replace_ontology=True)
    assert {row.facet: row.matched for row in report.coverage}["clothes"] > 0.5
    shop.build()
    assert all("Boots" in row.title for row in shop.recommend("party-1", 6, within="boot"))


def test_it_stays_in_force_until_another_is_loaded(shop, cypher, cli, tmp_path):
    shop.load(orders(("ann", "z"), *[("bob", item) for item in "abcdez"]), CATALOGUE)
    shop.build()
    path = turtle(tmp_path, FILMS)
    assert shop.load(ontology=path).described_items == 5
    assert set(listed(shop, "ann", within="dark")) == {"a", "b"}
    assert cypher("MATCH (:Item)-[:HAS]->(c {facet: 'type'}) RETURN c") == [], (
        "films are no clothes"
    )
    revision = shop.status().revision
    assert (shop.load(ontology=path).described_items, shop.status().revision) == (0, revision)
    shop.load(items=pd.DataFrame({"item_id": ["f"], "genres": ["comedies"]}))
    assert set(listed(shop, "ann", within="Light")) == {"c", "f"}
    assert json.loads(cli("ontology", "report", "--format", "json").stdout) == [
        {"facet": "genre", "covered": 1, "matched": 4 / 6, "unmatched": {"Western": 2}}
    ]
    shop.load(ontology=turtle(tmp_path, ":Western rdfs:subClassOf :Genre ."), replace_ontology=True)
    names = {row["c.name"] for row in cypher("MATCH (c:Concept) RETURN c.name")}
    assert names == {"Western", "Gangster", "Heists", "Funny", "comedies"}
    assert "--ontology" in failure(cli("load", "--replace-ontology"))


def test_the_catalogue_exports_as_owl(shop, cli, tmp_path):
    title = '<b>Tom & "Jerry"</b> Rain Boots'
    shop.load(items=pd.DataFrame({"item_id": ["a b/é"], "title": [title], "brand": ["A&B"]}))
    path = tmp_path / "catalogue.owl"
    assert cli("ontology", "export", path).exit_code == 0
    found = (
        rdflib.Graph()
        .parse(path)
        .query(
            """SELECT ?title ?name { ?item skos:notation "a b/é" ; rdfs:label ?title ; a ?class .
        ?class rdfs:subClassOf*/rdfs:label ?name }"""
        )
    )
    assert {str(row[0]) for row in found} == {title}
    assert {"Rain Boots", "Footwear", "A&B", "brand"} < {str(row[1]) for row in found}
    again = shape(read_ontology(path, alone=True))
    assert again == shape(clothing_ontology()) | {"A&B": ("brand", [])}
