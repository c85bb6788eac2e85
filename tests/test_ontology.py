"""Reading ontologies: the shipped one, and small ones written here."""

import socket
import sys
from collections import Counter
from pathlib import Path

import pytest

from graphrec.errors import InputError
from graphrec.loaders.semantics.concepts import Concept
from graphrec.loaders.semantics.hierarchy import Hierarchy
from graphrec.loaders.semantics.ontology import clothing_ontology, read_ontology
from graphrec.loaders.semantics.phrases import split_words

BASE = "https://shop.example/terms#"


@pytest.fixture(scope="module")
def clothing() -> list[Concept]:
    return clothing_ontology()


def owl_class(name: str, *parents: str, body: str = "") -> str:
    links = "".join(f'<rdfs:subClassOf rdf:resource="{BASE}{parent}"/>' for parent in parents)
    return f'<owl:Class rdf:about="{BASE}{name}">{links}{body}</owl:Class>'


def write_ontology(folder: Path, *elements: str) -> Path:
    path = folder / "shop.owl"
    path.write_text(
        '<?xml version="1.0"?>\n<rdf:RDF xmlns:owl="http://www.w3.org/2002/07/owl#"'
        ' xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'
        ' xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#"'
        ' xmlns:skos="http://www.w3.org/2004/02/skos/core#">\n'
        + "\n".join(elements)
        + "\n</rdf:RDF>",
        encoding="utf-8",
    )
    return path


def test_facets_are_the_roots_and_roots_are_not_concepts(clothing: list[Concept]) -> None:
    facet_of = {concept.iri: concept.facet for concept in clothing}
    facets = {"type", "colour", "material", "pattern", "audience", "occasion", "style"}
    assert set(facet_of.values()) == facets
    assert facets.isdisjoint(concept.name.lower() for concept in clothing)
    assert all(facet_of[parent] == c.facet for c in clothing for parent in c.parents)


def test_no_label_belongs_to_two_concepts(clothing: list[Concept]) -> None:
    owners = Counter(
        words for concept in clothing for words in {split_words(text) for text in concept.labels}
    )
    assert [words for words, count in owners.items() if count > 1] == []


@pytest.mark.parametrize(
    ("label", "ancestor", "within"),
    [
        ("boots", "footwear", True),
        ("wellies", "shoes", True),
        ("gown", "dresses", True),
        ("earrings", "jewellery", True),
        ("ring", "jewelry", True),
        ("jeans", "trousers", True),
        ("navy", "blue", True),
        ("baby girls", "girls", True),
        ("baby girls", "babies", True),
        ("dress shirt", "dresses", False),
        ("shoelaces", "footwear", False),
        ("faux leather", "leather", False),
    ],
)
def test_hierarchy(clothing: list[Concept], label: str, ancestor: str, within: bool) -> None:
    iri = {text.lower(): concept.iri for concept in clothing for text in concept.labels}
    hierarchy = Hierarchy({concept.iri: concept.parents for concept in clothing})
    assert hierarchy.is_within(iri[label], iri[ancestor]) is within


def test_names_labels_and_parents(tmp_path: Path) -> None:
    labels = (
        '<rdfs:label xml:lang="de">Krimi</rdfs:label><rdfs:label xml:lang="en">Thriller'
        "</rdfs:label><skos:altLabel>suspense</skos:altLabel>"
    )
    restriction = (
        f'<rdfs:subClassOf><owl:Restriction><owl:onProperty rdf:resource="{BASE}mood"/>'
        f'<owl:hasValue rdf:resource="{BASE}dark"/></owl:Restriction></rdfs:subClassOf>'
    )
    thing = '<rdfs:subClassOf rdf:resource="http://www.w3.org/2002/07/owl#Thing"/>'
    path = write_ontology(
        tmp_path,
        owl_class("Genre", body=thing),
        owl_class("Crime", "Genre", body=labels),
        owl_class("FilmNoir", "Crime", body=restriction),
    )
    assert read_ontology(path, alone=True) == [
        Concept(
            f"{BASE}Crime",
            "Thriller",
            "genre",
            (),
            ("Krimi", "Thriller", "Thrillers", "suspense"),
            True,
        ),
        Concept(
            f"{BASE}FilmNoir",
            "Film Noir",
            "genre",
            (f"{BASE}Crime",),
            ("Film Noir", "Film Noirs"),
            True,
        ),
    ]


def test_classes_in_a_cycle_become_siblings(tmp_path: Path) -> None:
    path = write_ontology(
        tmp_path,
        owl_class("Shoes", "Type", "Shoes"),
        owl_class("Sneakers", "Trainers", "Shoes"),
        owl_class("Trainers", "Sneakers"),
    )
    assert {concept.name: concept.parents for concept in read_ontology(path, alone=True)} == {
        "Shoes": (),
        "Sneakers": (f"{BASE}Shoes",),
        "Trainers": (f"{BASE}Shoes",),
    }


def test_reading_follows_no_import_and_runs_no_module(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    (tmp_path / "named_by_ontology.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: pytest.fail("used the network"))
    header = (
        '<owl:Ontology rdf:about="https://shop.example/terms">'
        '<owl:imports rdf:resource="https://other.example/more.owl"/>'
        '<python_module xmlns="http://www.lesfleursdunormal.fr/static/_downloads/'
        'owlready_ontology.owl#">named_by_ontology</python_module></owl:Ontology>'
    )
    path = write_ontology(tmp_path, header, owl_class("Hats", "Type"))
    assert [concept.name for concept in read_ontology(path, alone=True)] == ["Hats"]
    assert "named_by_ontology" not in sys.modules


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "No OWL classes"),
        (b"<html><p>Not found</p></html>", "No OWL classes"),
        (b"<a>\n<b></a>", "malformed at line 2"),
        (b"\xff\xfe\x00", "malformed"),
    ],
)
def test_a_bad_file_gets_one_message(
    tmp_path: Path, capsys: pytest.CaptureFixture[str], content: bytes, cause: str
) -> None:
    path = tmp_path / "bad.owl"
    path.write_bytes(content)
    with pytest.raises(InputError, match=cause) as raised:
        read_ontology(path, alone=True)
    assert "bad.owl" in str(raised.value)
    assert capsys.readouterr() == ("", "")


def test_a_missing_file_is_named(tmp_path: Path) -> None:
    with pytest.raises(InputError, match=r"absent\.owl does not exist"):
        read_ontology(tmp_path / "absent.owl")


def test_a_flat_list_of_classes_is_refused(tmp_path: Path) -> None:
    with pytest.raises(InputError, match="no subclasses"):
        read_ontology(write_ontology(tmp_path, owl_class("Hats"), owl_class("Shoes")), True)
