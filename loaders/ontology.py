"""Read an OWL ontology as concepts, one facet to each root class."""

import contextlib
import io
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path

from graphrec.errors import InputError
from graphrec.loaders.concepts import Concept
from graphrec.loaders.hierarchy import Hierarchy

_RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_OWL = "http://www.w3.org/2002/07/owl#"
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_IS_A = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_SUBCLASS_OF = f"{_RDFS}subClassOf"
_CLASS_KINDS = {f"{_OWL}Class", f"{_RDFS}Class"}
_BUILT_IN_CLASSES = {f"{_OWL}Thing", f"{_OWL}Nothing", f"{_RDFS}Resource"}
# In order of preference as the display name.
_NAME_PROPERTIES = (f"{_SKOS}prefLabel", f"{_RDFS}label")
_LABEL_PROPERTIES = (*_NAME_PROPERTIES, f"{_SKOS}altLabel")
_FORMATS = "Save it as RDF/XML, OWL/XML or N-Triples."

# owlready2's own tables are read directly, because its Python classes cannot hold a cycle.
# Blank nodes (restrictions, unions) are not in `resources`, so the joins leave them out.
_LINKS = """SELECT s.iri, p.iri, o.iri FROM objs JOIN resources s ON s.storid = objs.s
    JOIN resources p ON p.storid = objs.p JOIN resources o ON o.storid = objs.o"""
_LITERALS = """SELECT s.iri, p.iri, datas.o, datas.d FROM datas
    JOIN resources s ON s.storid = datas.s JOIN resources p ON p.storid = datas.p"""


@dataclass(frozen=True)
class _Label:
    property: str
    text: str
    foreign: bool


@dataclass(frozen=True)
class _Statements:
    """What a file says about its named classes."""

    parents: dict[str, set[str]]
    labels: dict[str, list[_Label]]


def read_ontology(path: Path | None = None) -> list[Concept]:
    """The concepts of an OWL file, or of the clothing ontology, sorted by IRI.

    Root classes name the facets: they are not returned, and are nobody's parent.
    """
    return list(_clothing() if path is None else _read(path))


@cache
def _clothing() -> list[Concept]:
    return _read(resources.files("graphrec.ontology") / "clothing.owl")


def _read(source: Traversable) -> list[Concept]:
    try:
        content = source.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the ontology {source}: {error.strerror}.") from error
    concepts = _concepts(_parse(content, str(source)))
    if not concepts:
        raise InputError(
            f"The ontology {source} has no subclasses. "
            "Give it a root class for each facet, with that facet's concepts below it."
        )
    return concepts


def _parse(content: bytes, source: str) -> _Statements:
    import owlready2

    world = owlready2.World()
    try:
        # Unlike `load`, `graph.parse` follows no owl:imports and imports no Python module.
        # On bad XML it prints a traceback before it raises.
        with contextlib.redirect_stderr(io.StringIO()):
            graph = world.get_ontology("urn:graphrec:ontology#").graph
            graph.parse(io.BytesIO(content), default_base="urn:graphrec:ontology")
        links = world.graph.execute(_LINKS).fetchall()
        literals = world.graph.execute(_LITERALS).fetchall()
    except (owlready2.OwlReadyOntologyParsingError, IndexError) as error:
        place = re.search(r"line \d+(, column \d+)?", str(error))
        raise InputError(
            f"The ontology {source} is malformed{f' at {place[0]}' if place else ''}. {_FORMATS}"
        ) from error
    finally:
        world.close()

    parents: dict[str, set[str]] = defaultdict(set)
    for subject, predicate, target in links:
        if subject in _BUILT_IN_CLASSES:
            continue
        if predicate == _SUBCLASS_OF and target not in _BUILT_IN_CLASSES:
            parents[subject].add(target)
            parents.setdefault(target, set())
        elif predicate == _IS_A and target in _CLASS_KINDS:
            parents.setdefault(subject, set())
    if not parents:
        raise InputError(f"No OWL classes were found in {source}. {_FORMATS}")
    labels: dict[str, list[_Label]] = defaultdict(list)
    for subject, predicate, value, language in literals:
        if predicate in _LABEL_PROPERTIES and (text := str(value).strip()):
            foreign = str(language).startswith("@") and not language.startswith("@en")
            labels[subject].append(_Label(predicate, text, foreign))
    return _Statements(parents, labels)


def _concepts(statements: _Statements) -> list[Concept]:
    parents = _without_cycles(statements.parents)
    hierarchy = Hierarchy(parents)
    names = {iri: _display_name(iri, statements.labels[iri]) for iri in parents}
    roots = {iri for iri in parents if not parents[iri]}
    return [
        Concept(
            iri=iri,
            name=names[iri],
            facet=min(names[root].lower() for root in hierarchy.lineage(iri) & roots),
            parents=tuple(sorted(parents[iri] - roots)),
            labels=tuple(sorted({names[iri], *(label.text for label in statements.labels[iri])})),
        )
        for iri in sorted(parents.keys() - roots)
    ]


def _without_cycles(parents: dict[str, set[str]]) -> dict[str, set[str]]:
    """Make the classes of a cycle siblings, below everything that the cycle was below."""
    hierarchy = Hierarchy(parents)
    acyclic = {}
    for iri in parents:
        cycle = {above for above in hierarchy.lineage(iri) if hierarchy.is_within(above, iri)}
        acyclic[iri] = {parent for member in cycle for parent in parents[member]} - cycle
    return acyclic


def _display_name(iri: str, labels: list[_Label]) -> str:
    """The preferred label, in English if possible; with none, the words that end the IRI."""
    local_name = re.split(r"[#/:]", iri.rstrip("#/"))[-1]
    spelled_out = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", local_name)
    ranked = [
        (
            label.foreign,
            _NAME_PROPERTIES.index(label.property),
            label.text.casefold() != spelled_out.casefold(),
            label.text,
        )
        for label in labels
        if label.property in _NAME_PROPERTIES
    ]
    return min(ranked)[-1] if ranked else spelled_out
