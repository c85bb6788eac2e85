"""Deleting a user, or some events, and leaving tombstones."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Ints
from graphrec.model.privacy import ENOUGH_HOLDERS
from graphrec.store.database import Reader, Transaction
from graphrec.store.feedback import StoredFeedback


def delete_user(
    transaction: Transaction, revision: int, user: int, now: int, feedback: Sequence[StoredFeedback]
) -> tuple[int, Ints]:
    """Returns the number of their events, and the keys of the items that they had or judged.

    Users and items that only this user told of go too. `feedback` is theirs, deleted already.
    """
    transaction.run("delete_credit_to", user=user)
    transaction.run("count_out_trusts", users=[user])
    events, later, rated, others = transaction.run("delete_user", user=user, now=now)[0]
    later = [*chain.from_iterable(later), *(event.at for event in feedback)]
    transaction.run("create_user_tombstone", user=user, until=now, later=later, revision=revision)
    items = sorted({*rated, *(event.item for event in feedback)})
    delete_bare_items(transaction, revision, items)
    transaction.run("delete_user_rows", users=[user], build=None)
    delete_bare_users(transaction, revision, others)
    return int(events), np.array(items, np.int64)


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


def add_tombstones(
    transaction: Transaction, user: int, item: int, events: Iterable[tuple[str, float | None, str]]
) -> None:
    """Each is an id, a time and a kind. One with neither id nor time cannot be known again."""
    known = [{"id": id, "at": at, "kind": kind} for id, at, kind in events if id or at is not None]
    transaction.run("create_event_tombstones", user=user, item=item, events=known)


class FewHolders(NamedTuple):
    """An item's key, the keys of the users who have it, and the number of guests who do."""

    item: int
    users: list[int]
    guests: int


def read_few_holders(reader: Reader, item_keys: Ints, ignored: Iterable[str]) -> list[FewHolders]:
    """Of the items that too few users have for privacy. Events of `ignored` kinds do not count."""
    asked = {"items": item_keys.tolist(), "ignored": list(ignored), "enough": ENOUGH_HOLDERS}
    return list(map(FewHolders._make, reader.read("read_few_holders", **asked)))
