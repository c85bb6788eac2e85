"""What triples say of concepts: what is below what, what is the same, and what each is called."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from graphrec.loaders.semantics.triples import Triples

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
# The class of the catalogue's items, in what graphrec exports.
ITEM = "urn:graphrec:Item"

_KINDS = {f"{OWL}Class", f"{RDFS}Class", f"{SKOS}Concept", f"{SKOS}ConceptScheme"}
_BELOW = {f"{RDFS}subClassOf", f"{SKOS}broader", f"{SKOS}broaderTransitive", f"{SKOS}broadMatch"}
_ABOVE = {f"{SKOS}narrower", f"{SKOS}narrowerTransitive", f"{SKOS}hasTopConcept"}
_SAME = {f"{OWL}equivalentClass", f"{OWL}sameAs", f"{SKOS}exactMatch"}
_UNIONS = (f"{OWL}unionOf", f"{OWL}disjointUnionOf", f"{OWL}oneOf")
# Names, in order of preference, and then synonyms.
_LABELS = (f"{SKOS}prefLabel", f"{RDFS}label", f"{SKOS}altLabel", f"{SKOS}hiddenLabel")


class Label(NamedTuple):
    is_foreign: bool
    rank: int
    text: str

    @property
    def is_name(self) -> bool:
        return self.rank < 2


@dataclass
class Statements:
    """Every concept has an entry in `parents`."""

    parents: dict[str, set[str]] = field(default_factory=dict)
    labels: dict[str, list[Label]] = field(default_factory=lambda: defaultdict(list))
    same: list[tuple[str, str]] = field(default_factory=list)

    def add(self, child: str, *parents: str) -> None:
        if _is_named(child):
            self.parents.setdefault(child, set()).update(named := set(filter(_is_named, parents)))
            for parent in named:
                self.parents.setdefault(parent, set())

    def __or__(self, other: Statements) -> Statements:
        both = Statements(same=self.same + other.same)
        for part in (self, other):
            for iri, parents in part.parents.items():
                both.add(iri, *parents)
                both.labels[iri] += part.labels.get(iri, ())
        return both


def _is_named(iri: str) -> bool:
    return not iri.startswith(("_:", RDF, RDFS, OWL, SKOS)) and iri != ITEM


def read_statements(triples: Triples) -> Statements:
    """An individual is a concept below its classes, as Navy may be an individual of Blue."""
    objects = defaultdict(list)
    for subject, predicate, target in triples.links:
        objects[subject, predicate].append(target)

    def members(node: str, *predicates: str) -> Iterator[str]:
        waiting, seen = (
            [cell for each in predicates for cell in objects.get((node, each), ())],
            set(),
        )
        while waiting:
            if (cell := waiting.pop()) not in seen:
                seen.add(cell)
                yield from objects.get((cell, f"{RDF}first"), ())
                waiting += objects.get((cell, f"{RDF}rest"), ())

    found = Statements()
    for subject, predicate, target in triples.links:
        if predicate == f"{RDF}type":
            if ITEM not in objects[subject, predicate] and (target in _KINDS or _is_named(target)):
                found.add(subject, target)
        elif predicate in _BELOW:
            found.add(subject, target, *members(target, f"{OWL}intersectionOf"))
        elif predicate in _ABOVE:
            found.add(target, subject)
        elif predicate in _UNIONS:
            for member in members(subject, predicate) if _is_named(subject) else ():
                found.add(member, subject)
        elif predicate in _SAME and _is_named(subject):
            found.add(subject, *members(target, f"{OWL}intersectionOf"))
            for member in members(target, *_UNIONS):
                found.add(member, subject)
            if _is_named(target):
                found.add(target)
                found.same.append((subject, target))
    for subject, parents in list(found.parents.items()):
        for predicate in (f"{SKOS}topConceptOf", f"{SKOS}inScheme") if not parents else ():
            found.add(subject, *objects.get((subject, predicate), ()))
    for subject, predicate, text, language in triples.texts:
        if predicate in _LABELS and text.strip():
            is_foreign = language[:2].lower() not in ("", "en")
            found.labels[subject].append(Label(is_foreign, _LABELS.index(predicate), text.strip()))
    return found
