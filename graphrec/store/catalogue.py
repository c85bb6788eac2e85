"""Items' descriptions in the graph, and the roles of the catalogue's columns."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from graphrec.core.keys import keys_of
from graphrec.store.batches import NODES, slices
from graphrec.store.database import Database, Transaction

Attributes = dict[str, str | list[str] | None]

OWN_PROPERTIES = frozenset(
    {"id", "key", "available", "revision", "factRevision", "inCatalogue", "withdrawnByHand"}
)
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
    """It counts items: all, and those with a type."""

    columns: Columns = Columns([], [], ["title"], {})
    has_own_ontology: bool = False
    items: int = 0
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


def count_described(database: Database, enough: int) -> int:
    """The items that have a title or a concept, but no more than `enough`."""
    return int(database.read_one("count_described", enough=enough)["described"])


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
    places: dict[str, int] = {}
    concepts = [[places.setdefault(iri, len(places)) for iri in i.concepts] for i in items.values()]
    transaction.run(
        "describe_items",
        keys=keys,
        ids=list(items),
        attributes=attributes,
        iris=list(places),
        concepts=concepts,
        revision=revision,
    )
    return transaction.nodes_created - before
