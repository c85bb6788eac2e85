"""Deleting a user, or some events, and leaving tombstones."""

from collections.abc import Iterable

from graphrec.core.sparse import Ints
from graphrec.store.database import Transaction


def delete_user(
    transaction: Transaction, revision: int, user: int, until: int, items: list[int]
) -> int:
    """Returns the number of their events. `until` is the time of forgetting.

    Users and items that only this user told of go too: `items` names more of those to check.
    """
    transaction.run("delete_credit_to", user=user)
    transaction.run("count_out_trusts", users=[user])
    events, latest, rated, others = transaction.run("delete_user", user=user)[0]
    transaction.run("bury_user", user=user, until=max(until, latest or 0), revision=revision)
    delete_bare_items(transaction, revision, [*{*rated, *items}])
    transaction.run("delete_user_rows", users=[user], build=None)
    delete_bare_users(transaction, revision, others)
    return int(events)


def delete_bare_users(transaction: Transaction, revision: int, keys: list[int]) -> None:
    """Those of whom no fact tells."""
    bare = transaction.read_one("read_bare_users", keys=keys)["keys"]
    transaction.run("count_out_trusts", users=bare)
    transaction.run("delete_bare_users", keys=bare, revision=revision)
    transaction.run("delete_user_rows", users=bare, build=None)


def delete_from_build(transaction: Transaction, build: int, user_keys: Ints) -> None:
    """What a build holds of users who were forgotten while it was under way."""
    transaction.run("delete_user_rows", users=user_keys.tolist(), build=build)
    transaction.run("recount_trusts", build=build)


def delete_bare_items(transaction: Transaction, revision: int, keys: list[int]) -> None:
    transaction.run("delete_bare_items", keys=keys, revision=revision)


def bury_events(
    transaction: Transaction, user: int, item: int, events: Iterable[tuple[str, float | None, str]]
) -> None:
    """Each is an id, a time and a kind. One with neither id nor time cannot be known again."""
    known = [{"id": id, "at": at, "kind": kind} for id, at, kind in events if id or at is not None]
    transaction.run("bury_events", user=user, item=item, events=known)
