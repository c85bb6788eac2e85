"""Whose graph this is, and in which format."""

from graphrec.errors import DatabaseError
from graphrec.store.batches import ROWS
from graphrec.store.database import Database, Transaction
from graphrec.store.old_catalogues import upgrade_catalogue
from graphrec.store.queries import schema

FORMAT = 3
# The labels that came after each older format.
LABELS_SINCE = {1: {"Feedback", "Tombstone", "Basket", "ListCount"}, 2: {"Basket", "ListCount"}}


def holds_graph(database: Database) -> bool:
    """Whether graphrec has written here. Upgrades an older format, and refuses a database that it
    must not touch.
    """
    found = database.read_one("read_format")
    foreign = found["labels"]
    if found["format"] is not None:
        foreign = [label for label in foreign if label in LABELS_SINCE.get(found["format"], ())]
    if foreign:
        raise DatabaseError(
            f"This database already has nodes labelled {', '.join(foreign)} that graphrec "
            "did not create. Give graphrec a database of its own, or use --home."
        )
    if found["format"] is not None and found["format"] > FORMAT:
        raise DatabaseError(
            f"This graph is in format {found['format']}, and this graphrec knows formats up to "
            f"{FORMAT}. Upgrade graphrec."
        )
    if found["format"] is not None and found["format"] < FORMAT:
        _upgrade_facts(database)
        create_graph(database)
    elif found["lacksSchema"]:
        create_graph(database)
    return found["format"] is not None


def is_unused(database: Database) -> bool:
    """Whether it has no node, index or constraint, and no one else is at work in it."""
    # In this order, so that a commit that is under way shows in the one or in the others.
    return not (
        database.read_one("count_transactions")["transactions"] > 1
        or database.read("has_nodes")
        or database.read("show_indexes")
    )


def _upgrade_facts(database: Database) -> None:
    """Each step can be run again. A build of an older format is derived anew: see `build.py`."""
    database.write("upgrade_tombstones")
    while database.write("upgrade_unlisted", limit=ROWS)[0]["changed"]:
        pass
    upgrade_catalogue(database)


def create_graph(database: Database) -> None:
    """The root node comes last, so that it vouches for the constraints."""

    def create_schema(transaction: Transaction) -> None:
        for statement in schema():
            transaction.run_text(statement)

    try:
        database.transact(create_schema)
    except DatabaseError:
        # IF NOT EXISTS does not cover a process that creates the same constraint at that moment.
        database.transact(create_schema)
    names = [index["name"] for index in database.read("show_indexes")]
    database.read("await_indexes", names=[name for name in names if name.startswith("graphrec_")])
    database.write("create_root", format=FORMAT)
