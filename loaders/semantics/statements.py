"""What triples say of concepts: what is below what, what is the same, and what each is called."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from graphrec.loaders.semantics.triples import Triples

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
# The class of the catalogue's items, in what graphrec exports.
ITEM = "urn:graphrec:Item"

_KINDS = {f"{OWL}Class", f"{RDFS}Class", f"{SKOS}Concept", f"{SKOS}ConceptScheme"}
_BELOW = {f"{RDFS}subClassOf", f"{SKOS}broader", f"{SKOS}broaderTransitive"}
_ABOVE = {f"{SKOS}narrower", f"{SKOS}narrowerTransitive", f"{SKOS}hasTopConcept"}
_SAME = {f"{OWL}equivalentClass", f"{OWL}sameAs"}
_EXACT, _BROAD, _NARROW = (f"{SKOS}{kind}Match" for kind in ("exact", "broad", "narrow"))
# The vocabularies in which a file describes itself, its authors and its labels.
_METADATA = re.compile(
    r"https?://(www\.)?(xmlns\.com/foaf/|purl\.org/(dc|vocommons)/|rdfs\.org/ns/void#"
    r"|creativecommons\.org/ns#|schema\.org/(Person|Organization)$"
    r"|w3\.org/(ns/(prov|dcat|adms|org)#|2006/vcard/|2008/05/skos-xl#))"
)
_IN_SCHEME = (f"{SKOS}topConceptOf", f"{SKOS}inScheme")
_NO_CONCEPTS = {ITEM, f"{OWL}Ontology", f"{SKOS_XL}Label", f"{SKOS}Collection"}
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
    return (
        not iri.startswith(("_:", RDF, RDFS, OWL, SKOS))
        and iri != ITEM
        and not _METADATA.match(iri)
    )


def read_statements(triples: Triples, known: Container[str] = ()) -> Statements:
    """An individual is a concept below its classes, as Navy may be an individual of Blue.

    `known` are the concepts of the ontology that this one joins.
    """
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

    def kinds(node: str) -> set[str]:
        return set(objects.get((node, f"{RDF}type"), ()))

    def is_declared(node: str) -> bool:
        return node in known or not _KINDS.isdisjoint(kinds(node))

    def schemes(node: str) -> set[str]:
        return {scheme for link in _IN_SCHEME for scheme in objects.get((node, link), ())}

    found = Statements()
    for subject, predicate, target in triples.links:
        if predicate == f"{RDF}type":
            if not kinds(subject).isdisjoint(_NO_CONCEPTS):
                continue
            if target in _KINDS:
                found.add(subject)
            # A SKOS concept's further types are often its publisher's own words for "concept".
            elif _is_named(target) and (
                is_declared(target) or f"{SKOS}Concept" not in kinds(subject)
            ):
                found.add(subject, target)
        elif predicate == _EXACT:
            if is_declared(subject) and is_declared(target):
                found.add(subject)
                found.add(target)
                found.same.append((subject, target))
        elif predicate in (_BROAD, _NARROW):
            # A mapping to another scheme places nothing in this one.
            below, above = (subject, target) if predicate == _BROAD else (target, subject)
            is_inside = (
                is_declared(below) and is_declared(above) and schemes(below) == schemes(above)
            )
            if above in known or is_inside:
                found.add(below, above)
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
        if not parents:
            found.add(subject, *schemes(subject))
    for subject, predicate, text, language in _texts(triples):
        if predicate in _LABELS and text.strip():
            is_foreign = language[:2].lower() not in ("", "en")
            found.labels[subject].append(Label(is_foreign, _LABELS.index(predicate), text.strip()))
    return found


def _texts(triples: Triples) -> Iterator[tuple[str, str, str, str]]:
    """The texts, with each SKOS-XL label as the plain one that it stands for."""
    forms = defaultdict(list)
    for subject, predicate, text, language in triples.texts:
        if predicate == f"{SKOS_XL}literalForm":
            forms[subject].append((text, language))
    yield from triples.texts
    for subject, predicate, label in triples.links:
        if predicate.startswith(SKOS_XL):
            for text, language in forms[label]:
                yield subject, predicate.replace(SKOS_XL, SKOS), text, language
