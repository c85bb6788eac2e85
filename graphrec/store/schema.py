"""Whose graph this is, and in which format."""

from graphrec.errors import DatabaseError
from graphrec.store.database import Database, Transaction
from graphrec.store.queries import schema

FORMAT = 2
# Each later format has only added to the one before: labels, properties and indexes.
LABELS_SINCE = {1: {"Feedback", "Tombstone"}}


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
        create_graph(database)
    return found["format"] is not None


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
    database.read("await_indexes")
    database.write("create_root", format=FORMAT)
