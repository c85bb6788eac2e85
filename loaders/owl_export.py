"""The catalogue as OWL: concepts as classes, and items as their individuals."""

from collections.abc import Iterator, Mapping
from urllib.parse import quote

from graphrec.core.attribute_types import as_text
from graphrec.core.xml_text import xml_text
from graphrec.loaders.semantics.statements import ITEM, OWL, RDF, RDFS, SKOS
from graphrec.store.catalogue import read_descriptions
from graphrec.store.concepts import read_all_concepts
from graphrec.store.database import Database
from graphrec.store.facts import read_items, words_of


def catalogue_as_owl(database: Database) -> Iterator[str]:
    """RDF/XML, a piece at a time."""
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield f'<rdf:RDF xmlns:rdf="{RDF}" xmlns:rdfs="{RDFS}" xmlns:owl="{OWL}" xmlns:skos="{SKOS}">\n'
    yield '<owl:Ontology rdf:about="urn:graphrec:catalogue"/>\n'
    for name in ("altLabel", "notation"):
        yield f'<owl:AnnotationProperty rdf:about="{SKOS}{name}"/>\n'
    yield _entity("Class", ITEM, "Item", {})
    concepts = read_all_concepts(database)
    for facet in sorted({facet for _, _, facet, *_ in concepts}):
        yield _entity("Class", _iri("facet", facet), facet, {})
    for iri, name, facet, parents, labels, _ in concepts:
        links = {"rdfs:subClassOf": parents or [_iri("facet", facet)]}
        synonyms = [label for label in labels if label != name]
        yield _entity("Class", iri, name, links, {"skos:altLabel": synonyms})
    items = read_descriptions(database, read_items(database).ids.tolist())
    for id, (attributes, iris, *_) in sorted(items.items()):
        name = words_of([as_text(attributes.get("title"))]) or id
        links = {"rdf:type": [ITEM, *iris]}
        yield _entity("NamedIndividual", _iri("item", id), name, links, {"skos:notation": [id]})
    yield "</rdf:RDF>\n"


def _iri(kind: str, name: str) -> str:
    return f"urn:graphrec:{kind}:{quote(name, safe='')}"


def _entity(
    kind: str,
    iri: str,
    name: str,
    links: Mapping[str, list[str]],
    texts: Mapping[str, list[str]] = {},
) -> str:
    parts = [
        f'<{tag} rdf:resource="{xml_text(to)}"/>' for tag, all_ in links.items() for to in all_
    ]
    parts += [
        f"<{tag}>{xml_text(text)}</{tag}>"
        for tag, all_ in {"rdfs:label": [name], **texts}.items()
        for text in all_
    ]
    return f'<owl:{kind} rdf:about="{xml_text(iri)}">{"".join(parts)}</owl:{kind}>\n'
