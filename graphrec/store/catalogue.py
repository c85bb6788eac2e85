"""Items' descriptions in the graph, and the roles of the catalogue's columns."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from graphrec.core.attribute_types import Values, as_property, from_property
from graphrec.core.keys import keys_of
from graphrec.store.batches import NODES, slices
from graphrec.store.database import Database, Transaction

OWN_PROPERTIES = frozenset(
    {"id", "key", "available", "revision", "factRevision"}
    | {"inCatalogue", "listedAt", "withheldAs", "withdrawnByHand"}
)
# Catalogue columns are in lower case, so a prefix with a capital can clash with none.
CLASH_PREFIX = "Column_"


class Description(NamedTuple):
    """An item's attributes, without empty ones, and the sorted IRIs of its concepts.

    It is `listed` if a catalogue has it, and not only the interactions. `withheld` has the
    catalogue's reasons not to offer it, and `withdrawn` is by hand.
    """

    attributes: Values
    concepts: list[str]
    listed: bool = True
    withheld: tuple[str, ...] = ()
    withdrawn: bool = False


class Columns(NamedTuple):
    """The catalogue's columns so far. `chosen` holds the roles that the user gave.

    `types` has the columns that are not text. `lists` and `paths` have the mark that parts a
    column's values, and that which parts the steps of a value.
    """

    facets: list[str]
    others: list[str]
    texts: list[str]
    chosen: dict[str, str]
    types: Mapping[str, str] = {}
    lists: Mapping[str, str] = {}
    paths: Mapping[str, str] = {}

    def kept_as_text(self, group_column: str | None) -> set[str]:
        return {"title", "available", group_column or "title", *self.facets, *self.texts}


class CatalogueState(NamedTuple):
    """It counts items: all, and those with a type."""

    columns: Columns = Columns([], [], ["title"], {})
    has_own_ontology: bool = False
    items: int = 0
    typed: int = 0
    group_column: str | None = None


def property_of(column: str) -> str:
    return CLASH_PREFIX + column if column in OWN_PROPERTIES else column


def properties_of(attributes: Values, types: Mapping[str, str]) -> dict[str, Any]:
    return {
        property_of(name): as_property(value, types[name]) if name in types else value
        for name, value in attributes.items()
    }


def read_state(database: Database) -> CatalogueState:
    facets, others, texts, mappings, own, items, typed, group = database.read_one(
        "read_catalogue_state"
    )
    texts = [name.removeprefix(CLASH_PREFIX) for name in texts]
    columns = Columns(facets, others, texts, *(json.loads(text or "{}") for text in mappings))
    return CatalogueState(columns, own, items, typed, group and group.removeprefix(CLASH_PREFIX))


def count_described(database: Database, enough: int) -> int:
    """The items that have a title or a concept, but no more than `enough`."""
    return int(database.read_one("count_described", enough=enough)["described"])


def column_properties(columns: Columns) -> dict[str, Any]:
    return {
        name: json.dumps(field, sort_keys=True) if isinstance(field, dict) else field
        for name, field in columns._asdict().items()
    } | {"texts": list(map(property_of, columns.texts))}


def write_columns(database: Database, columns: Columns) -> None:
    stored = column_properties(columns)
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
                name.removeprefix(CLASH_PREFIX): from_property(value)
                for name, value in properties.items()
                if name not in OWN_PROPERTIES
            }
            found[properties["id"]] = Description(
                attributes,
                sorted(iris),
                properties.get("inCatalogue", False),
                tuple(sorted(properties.get("withheldAs", ()))),
                properties.get("withdrawnByHand", False),
            )
    return found


def write_items(
    transaction: Transaction,
    revision: int,
    items: Mapping[str, Description],
    types: Mapping[str, str],
    now: int,
) -> int:
    """Set attributes (None removes one) and replace concepts. Returns how many items are new.

    An item that was listed, or withdrawn by hand, stays so. Others are listed at `now`.
    """
    keys = keys_of(items).tolist()
    attributes = [
        properties_of(item.attributes, types)
        | {"withheldAs": list(item.withheld) or None}
        | ({"inCatalogue": True} if item.listed else {})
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
        now=now,
    )
    return transaction.nodes_created - before
