"""The ontology, and the concepts that a catalogue adds to it, in the graph."""

from collections.abc import Mapping, Sequence
from typing import Any

from graphrec.store.database import Database, Transaction


def write_concepts(
    database: Database, concepts: Sequence[Mapping[str, Any]], in_ontology: bool
) -> None:
    """Each concept has an iri, name, facet, labels and parents."""

    def write(transaction: Transaction, revision: int) -> None:
        transaction.run("merge_concepts", concepts=concepts, inOntology=in_ontology)
        transaction.run("merge_subclasses", concepts=concepts)

    if concepts:
        database.change(write)


def read_ontology(database: Database) -> Sequence[tuple[Any, ...]]:
    """Each concept's iri, name, facet, parents, labels, and whether it always applies."""
    return database.read("read_ontology", inOntology=True)


def read_all_concepts(database: Database) -> Sequence[tuple[Any, ...]]:
    """As `read_ontology`, but with the catalogue's own concepts, and sorted by IRI."""
    return sorted(database.read("read_ontology", inOntology=None), key=lambda row: row["iri"])


def replace_ontology(database: Database, concepts: Sequence[Mapping[str, Any]]) -> None:
    """Concepts that it lacks keep their items, until `drop_unused_concepts`."""

    def write(transaction: Transaction, revision: int) -> None:
        transaction.run("retire_ontology")
        transaction.run("merge_concepts", concepts=concepts, inOntology=True)
        transaction.run("adopt_concepts", concepts=concepts)
        transaction.run("merge_subclasses", concepts=concepts)

    database.change(write)


def drop_unused_concepts(database: Database) -> None:
    database.change(lambda change, _: change.run("delete_unused_concepts"))
