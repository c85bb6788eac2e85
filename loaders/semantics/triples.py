"""An ontology's file as triples. Nothing here follows an import, fetches a context or runs code."""

import contextlib
import io
import json
import logging
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from graphrec.errors import InputError

FORMATS = "Save it as RDF/XML, OWL/XML, N-Triples, Turtle or JSON-LD."
BASE = "urn:graphrec:ontology"
# Protégé ends every syntax in .owl, so the first characters decide.
_XML, _JSON = re.compile(rb"\s*<([?!]|\w+>|[\w:]+\s)"), re.compile(rb"\s*(\{|\[\s*\{)")

# owlready2's own tables are read directly, because its Python classes cannot hold a cycle.
_NAME = "coalesce((SELECT iri FROM resources WHERE storid = {0}), '_:' || {0})"
_LINKS = f"SELECT {', '.join(map(_NAME.format, 'spo'))} FROM objs"
_TEXTS = f"SELECT {', '.join(map(_NAME.format, 'sp'))}, o, d FROM datas"


class Triples(NamedTuple):
    """A blank node's name starts with `_:`. A text comes with its language, or with ""."""

    links: list[tuple[str, str, str]]
    texts: list[tuple[str, str, str, str]]


def read_triples(content: bytes, source: str) -> Triples:
    try:
        if _XML.match(content):
            return _from_xml(content)
        return _from_rdf(content, source)
    except InputError:
        raise
    except Exception as error:  # the parsers raise a dozen kinds, and some with no message
        place = re.search(r"line \d+(, column \d+)?", str(error))
        where = f" at {place[0]}" if place else ""
        raise InputError(f"The ontology {source} is malformed{where}. {FORMATS}") from error


def _from_xml(content: bytes) -> Triples:
    import owlready2

    world = owlready2.World()
    try:
        # Unlike `load`, `graph.parse` follows no owl:imports and imports no Python module.
        # On bad XML it prints a traceback before it raises.
        with contextlib.redirect_stderr(io.StringIO()):
            graph = world.get_ontology(f"{BASE}#").graph
            graph.parse(io.BytesIO(content), default_base=BASE)
        texts = [
            (subject, predicate, str(text), kind[1:] if str(kind).startswith("@") else "")
            for subject, predicate, text, kind in world.graph.execute(_TEXTS)
        ]
        return Triples(world.graph.execute(_LINKS).fetchall(), texts)
    finally:
        world.close()


def _from_rdf(content: bytes, source: str) -> Triples:
    from rdflib import BNode, Dataset, Literal

    logging.getLogger("rdflib").setLevel(logging.CRITICAL)  # it logs odd values with tracebacks
    if is_json := bool(_JSON.match(content)):
        for address in _contexts(json.loads(content)):
            raise InputError(
                f"The ontology {source} takes its context from {address[:200]!r}, and graphrec "
                "fetches nothing. Put that context in the file itself."
            )
    graph, found = Dataset(), Triples([], [])
    graph.parse(data=content, format="json-ld" if is_json else "turtle", publicID=f"file:///{BASE}")

    def name(node: Any) -> str:
        return f"_:{node}" if isinstance(node, BNode) else str(node).removeprefix("file:///")

    for subject, predicate, value, _ in graph.quads():
        if isinstance(value, Literal):
            found.texts.append((name(subject), str(predicate), str(value), value.language or ""))
        else:
            found.links.append((name(subject), str(predicate), name(value)))
    return found


def _contexts(value: object, is_context: bool = False) -> Iterator[str]:
    """The addresses that a JSON-LD processor would fetch."""
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _contexts(part, key in ("@context", "@import"))
    elif isinstance(value, list):
        for part in value:
            yield from _contexts(part, is_context)
    elif isinstance(value, str) and is_context:
        yield value
