"""Feedback and its credit in the graph. Users and items are keys."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from graphrec.core.sparse import Ints
from graphrec.model.facts import LIKE, Credit
from graphrec.store.batches import by_place, slices
from graphrec.store.database import Reader, Transaction
from graphrec.store.tombstones import Tombstones

# The credit of a user's earlier feedback has all but evaporated.
LATEST = 500


class StoredFeedback(NamedTuple):
    """One user's verdict. `at` is in epoch milliseconds."""

    item: int
    liked: bool
    id: str
    at: int


class UserFeedbackState(NamedTuple):
    """What the graph knows of one user and some items. `has` covers those items that exist."""

    is_known: bool
    given: int
    earlier: list[StoredFeedback]
    has: dict[int, bool]
    tombstones: Tombstones


def read_feedback_states(
    reader: Reader, items_of: Mapping[int, Iterable[int]]
) -> list[UserFeedbackState]:
    items = [list(set(keys)) for keys in items_of.values()]
    return [
        UserFeedbackState(
            known,
            given,
            list(map(StoredFeedback._make, earlier)),
            dict(has),
            Tombstones(tombstones),
        )
        for known, given, earlier, has, tombstones in reader.read(
            "read_feedback_of", users=list(items_of), items=items
        )
    ]


def read_credit(reader: Reader, user_keys: Ints) -> Credit:
    """All that these users' edges have been given."""
    entries = []
    for batch in slices(len(user_keys)):
        users = user_keys[batch].tolist()
        for user, own, passed in reader.read("read_credit", users=users, latest=LATEST):
            later_likes = 0
            for item, liked, targets, amounts in own:
                entries.append((user, targets, item, amounts, later_likes))
                later_likes += liked
            entries += [(user, targets, item, amounts, -1) for item, _, targets, amounts in passed]
    return as_credit(entries)


def as_credit(entries: Sequence[tuple[int, Any, int, Any, int]]) -> Credit:
    """Each entry has the fields of Credit, with several targets and as many amounts."""
    if not entries:
        return Credit.none()
    sources, targets, items, amounts, ages = zip(*entries, strict=True)
    lengths = list(map(len, targets))
    return Credit(
        np.repeat(np.array(sources, np.int64), lengths),
        np.concatenate([np.array(keys, np.int64) for keys in targets]),
        np.repeat(np.array(items, np.int64), lengths),
        np.concatenate(amounts, dtype=float),
        np.repeat(ages, lengths),
    )


def create_feedback(
    transaction: Transaction,
    revision: int,
    events: Sequence[tuple[int, int, StoredFeedback, Credit]],
) -> None:
    """Each event comes with its user, its number among theirs, and its credit."""

    def lists(credit: Credit, source: int) -> dict[str, Any]:
        own = credit.take(credit.sources == source)
        return {"source": source, "to": own.targets.tolist(), "amounts": own.amounts.tolist()}

    totals = {user: number + 1 for user, number, *_ in events}
    rows = [
        {
            **given._asdict(),
            **lists(credit, user),
            "user": user,
            "number": number,
            "given": totals[user],
            "passed": [lists(credit, other) for other in {*credit.sources.tolist()} - {user}],
        }
        for user, number, given, credit in events
    ]
    transaction.defer("create_feedback", events=rows, revision=revision)


def create_first_likes(
    transaction: Transaction, likes: Sequence[tuple[int, StoredFeedback]]
) -> None:
    """RATED edges for pairs that have none, each with one like."""
    if likes:
        transaction.defer(
            "create_rated",
            users=by_place([user for user, _ in likes]),
            items=by_place([given.item for _, given in likes]),
            counts=[1] * len(likes),
            at=[given.at for _, given in likes],
            eventKinds=[[LIKE]] * len(likes),
            eventIds=[[given.id] for _, given in likes],
            **dict.fromkeys(["ratings", "eventTimes", "eventRatings", "eventReviews"]),
            **dict.fromkeys(["eventOrders", "eventQuantities", "eventPrices"]),
        )


def delete_feedback(
    transaction: Transaction,
    user: int,
    item: int | None = None,
    id: str | None = None,
    at: float | None = None,
) -> tuple[list[StoredFeedback], Credit]:
    """Returns what was deleted, and the credit that it had passed to other users' edges."""
    found = transaction.run("delete_feedback", user=user, item=item, id=id, at=at)
    passed = [
        (by, to, row["item"], amounts, -1) for row in found for by, to, amounts in row["passed"]
    ]
    return [StoredFeedback._make(row[:4]) for row in found], as_credit(passed)
