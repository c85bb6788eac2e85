"""Items' attributes and concepts in the graph."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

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


class CatalogueState(NamedTuple):
    """The columns seen so far by role, and counts of items: all, described, and with a type."""

    facets: list[str]
    others: list[str]
    items: int
    described: int
    typed: int


def is_available(value: str | list[str] | None) -> bool | None:
    """What a catalogue's `available` cell says, or None if that is unclear. Empty means yes."""
    word = str(value or "yes").lower()
    if word in ("true", "t", "yes", "y", "in stock", "available"):
        return True
    if word in ("false", "f", "no", "n", "out of stock", "unavailable", "sold out"):
        return False
    return float(word) > 0 if re.fullmatch(r"-?\d+(\.\d+)?", word) else None


def read_state(database: Database) -> CatalogueState:
    return CatalogueState(*database.read_one("read_catalogue_state"))


def write_columns(database: Database, facets: list[str], others: list[str]) -> None:
    database.change(lambda change, _: change.run("write_columns", facets=facets, others=others))


def write_group_column(database: Database, column: str) -> bool:
    """False if it was that already."""
    name = CLASH_PREFIX + column if column in OWN_PROPERTIES else column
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


def write_items(transaction: Transaction, revision: int, items: Mapping[str, Description]) -> int:
    """Set attributes (None removes one) and replace concepts. Returns how many items are new."""
    keys = keys_of(items).tolist()
    attributes = [
        {
            CLASH_PREFIX + name if name in OWN_PROPERTIES else name: value
            for name, value in item.attributes.items()
        }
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


def set_available(database: Database, keys: Ints, available: bool) -> int:
    """Returns how many items were not so before."""

    def write(some: list[int], transaction: Transaction, revision: int) -> int:
        found = transaction.run("set_available", keys=some, available=available, revision=revision)
        return int(found[0]["changed"])

    return sum(database.change(partial(write, keys[b].tolist())) for b in slices(len(keys)))
