"""Bring up to date the items that formats 1 and 2 stored."""

from functools import partial

from graphrec.core.attribute_types import apply_types, column_types
from graphrec.core.availability import SOLD_OUT, is_available
from graphrec.core.keys import keys_of
from graphrec.store import catalogue
from graphrec.store.batches import NODES, slices
from graphrec.store.database import Database, Transaction
from graphrec.store.facts import read_items


def upgrade_catalogue(database: Database) -> None:
    """Give attributes their types, and unavailable items their reason.

    It may be run again, whether or not it finished. No item counts as changed.
    """
    state = catalogue.read_state(database)
    columns = state.columns
    described = catalogue.read_descriptions(database, read_items(database).ids.tolist())
    items = {id: dict(item.attributes) for id, item in described.items()}
    names = set(columns.others) - columns.kept_as_text(state.group_column)
    types = column_types(items.values(), sorted(names)) | dict(columns.types)
    if types:
        # First, since a rerun could not tell the types from the converted values alone.
        stored = catalogue.column_properties(columns._replace(types=types))
        database.write("write_columns", **stored)
    apply_types(items.values(), types)
    changes = {}
    for id, item in items.items():
        if is_available(item.get("available")) is False and not described[id].withheld:
            reason = {"withheldAs": [SOLD_OUT], "available": False}
            changes[id] = catalogue.properties_of(item, types) | reason
        elif not types.keys().isdisjoint(item):
            changes[id] = catalogue.properties_of(item, types)

    def write(ids: list[str], transaction: Transaction) -> None:
        attributes = [changes[id] for id in ids]
        transaction.run("set_attributes", keys=keys_of(ids).tolist(), attributes=attributes)

    changed = list(changes)
    for batch in slices(len(changed), NODES):
        database.transact(partial(write, changed[batch]))
