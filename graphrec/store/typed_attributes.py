"""Give types to the attributes that earlier formats stored as text."""

from functools import partial

from graphrec.core.attribute_types import apply_types, column_types
from graphrec.core.keys import keys_of
from graphrec.store import catalogue
from graphrec.store.batches import NODES, slices
from graphrec.store.database import Database, Transaction
from graphrec.store.facts import read_items


def type_attributes(database: Database) -> None:
    """It may be run again, whether or not it finished. No item counts as changed."""
    state = catalogue.read_state(database)
    columns = state.columns
    described = catalogue.read_descriptions(database, read_items(database).ids.tolist())
    items = {id: dict(item.attributes) for id, item in described.items()}
    names = set(columns.others) - columns.kept_as_text(state.group_column)
    types = column_types(items.values(), sorted(names)) | dict(columns.types)
    if not types:
        return
    # First, since a rerun could not tell the types from the converted values alone.
    stored = catalogue.column_properties(columns._replace(types=types))
    database.write("write_columns", **stored)
    apply_types(items.values(), types)

    def write(ids: list[str], transaction: Transaction) -> None:
        attributes = [catalogue.properties_of(items[id], types) for id in ids]
        transaction.run("set_attributes", keys=keys_of(ids).tolist(), attributes=attributes)

    typed = [id for id, item in items.items() if not types.keys().isdisjoint(item)]
    for batch in slices(len(typed), NODES):
        database.transact(partial(write, typed[batch]))
