"""The shapes in which catalogues and concepts pass between loaders."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Concept:
    """A class of an ontology, or a catalogue value that the ontology lacks.

    The user's own apply `always`, and the clothing ones only to a shop that they fit.
    """

    iri: str
    name: str
    facet: str
    parents: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    always: bool = False


@dataclass(frozen=True)
class Catalogue:
    """Items as columns. `facets` holds each item's values under each column's name.

    The values of the columns in `paths` are paths of categories.
    """

    ids: list[str]
    titles: list[str | None]
    facets: dict[str, list[tuple[str, ...]]]
    paths: frozenset[str] = frozenset()
