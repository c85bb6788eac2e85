"""Items' attributes and concepts in the graph."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from graphrec.engine.arrays import Ints
from graphrec.keys import keys_of
from graphrec.store.batches import NODES, slices
from graphrec.store.database import Database, Transaction

Attributes = dict[str, str | list[str] | None]

OWN_PROPERTIES = frozenset({"id", "key", "available", "revision", "factRevision", "inCatalogue"})
# Catalogue columns are in lower case, so a prefix with a capital can clash with none.
CLASH_PREFIX = "Column_"


class Description(NamedTuple):
    """An item's attributes, without empty ones, and the sorted IRIs of its concepts."""

    attributes: Attributes
    concepts: list[str]


class Columns(NamedTuple):
    """The catalogue's columns so far. `chosen` holds the roles that the user gave."""

    facets: list[str]
    others: list[str]
    texts: list[str]
    chosen: dict[str, str]


class CatalogueState(NamedTuple):
    """It counts items: all, described, and with a type."""

    columns: Columns = Columns([], [], ["title"], {})
    has_own_ontology: bool = False
    items: int = 0
    described: int = 0
    typed: int = 0


def is_available(value: str | list[str] | None) -> bool | None:
    """What a catalogue's `available` cell says, or None if that is unclear. Empty means yes."""
    word = str(value or "yes").lower()
    if word in ("true", "t", "yes", "y", "in stock", "available"):
        return True
    if word in ("false", "f", "no", "n", "out of stock", "unavailable", "sold out"):
        return False
    return float(word) > 0 if re.fullmatch(r"-?\d+(\.\d+)?", word) else None


def property_of(column: str) -> str:
    return CLASH_PREFIX + column if column in OWN_PROPERTIES else column


def read_state(database: Database) -> CatalogueState:
    facets, others, texts, chosen, *rest = database.read_one("read_catalogue_state")
    texts = [name.removeprefix(CLASH_PREFIX) for name in texts]
    return CatalogueState(Columns(facets, others, texts, json.loads(chosen)), *rest)


def write_columns(database: Database, columns: Columns) -> None:
    stored = columns._asdict() | {
        "texts": list(map(property_of, columns.texts)),
        "chosen": json.dumps(columns.chosen),
    }
    database.change(lambda change, _: change.run("write_columns", **stored))


def write_group_column(database: Database, column: str) -> bool:
    """False if it was that already."""
    name = property_of(column)
    return bool(database.change(lambda change, _: change.run("write_group_column", column=name)))


def read_descriptions(database: Database, ids: Sequence[str]) -> dict[str, Description]:
    found = {}
    for batch in slices(len(ids), NODES):
        for properties, iris in database.read(
            "read_descriptions", keys=keys_of(ids[batch]).tolist()
        ):
            attributes = {
                name.removeprefix(CLASH_PREFIX): value
                for name, value in properties.items()
                if name not in OWN_PROPERTIES
            }
            found[properties["id"]] = Description(attributes, sorted(iris))
    return found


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


def write_items(transaction: Transaction, revision: int, items: Mapping[str, Description]) -> int:
    """Set attributes (None removes one) and replace concepts. Returns how many items are new."""
    keys = keys_of(items).tolist()
    attributes = [
        {property_of(name): value for name, value in item.attributes.items()}
        | {"available": is_available(item.attributes.get("available"))}
        for item in items.values()
    ]
    transaction.run("delete_has", keys=keys)
    before = transaction.nodes_created
    concepts = [item.concepts for item in items.values()]
    transaction.run(
        "describe_items",
        keys=keys,
        ids=list(items),
        attributes=attributes,
        concepts=concepts,
        revision=revision,
    )
    return transaction.nodes_created - before


def read_withdrawn(database: Database) -> Ints:
    return np.array(database.read_one("read_withdrawn")["keys"], np.int64)


def set_available(database: Database, keys: Ints, available: bool) -> int:
    """Returns how many items were not so before."""

    def write(some: list[int], transaction: Transaction, revision: int) -> int:
        found = transaction.run("set_available", keys=some, available=available, revision=revision)
        return int(found[0]["changed"])

    return sum(database.change(partial(write, keys[b].tolist())) for b in slices(len(keys)))
