"""Users and items as nodes: creating them, and stamping them with the revision of a change."""

from collections.abc import Mapping, Sequence

from graphrec.core.keys import keys_of
from graphrec.core.sparse import Ints
from graphrec.store.database import Transaction


def create_missing(role: str, ids: Sequence[str], transaction: Transaction, revision: int) -> int:
    """`role` is "user" or "item". Returns how many were new."""
    transaction.flush()
    before = transaction.nodes_created
    if ids:
        transaction.run(f"merge_{role}s", keys=keys_of(ids).tolist(), ids=ids, revision=revision)
    return transaction.nodes_created - before


def touch_users(transaction: Transaction, user_keys: Ints, revision: int) -> None:
    """Their facts have changed."""
    if len(user_keys):
        transaction.run("touch_users", keys=user_keys.tolist(), revision=revision)


def note_users(
    transaction: Transaction, ids: Mapping[int, str], revision: int, pending: bool
) -> None:
    """Create or touch them. The edges of `pending` users are yet to follow their facts."""
    users = {"keys": list(ids), "ids": list(ids.values())}
    transaction.defer("note_users", **users, revision=revision, pending=pending)


def mark(role: str, transaction: Transaction, keys: Ints, revision: int) -> None:
    """Only their derived rows have changed."""
    if len(keys):
        transaction.defer(f"mark_{role}s", keys=keys.tolist(), revision=revision)
