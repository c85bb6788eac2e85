"""Feedback and its credit in the graph. Users and items are keys."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from graphrec.core.sparse import Ints
from graphrec.model.facts import Credit
from graphrec.store.batches import slices
from graphrec.store.database import Reader, Transaction

# The credit of a user's earlier feedback has all but evaporated.
LATEST = 500


class StoredFeedback(NamedTuple):
    """One user's verdict. `at` is in epoch milliseconds."""

    item: int
    liked: bool
    id: str
    at: int
    list_id: str = ""


class Uncredited(NamedTuple):
    """Stored feedback whose credit is yet to be given. `number` orders a user's."""

    user: int
    number: int
    item: int
    liked: bool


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
    transaction: Transaction, events: Sequence[tuple[int, int, StoredFeedback]], pending: bool
) -> None:
    """Each event comes with its user, and its number among theirs. `pending` ones await credit."""
    totals = {user: number + 1 for user, number, _ in events}
    rows = [
        {**given._asdict(), "user": user, "number": number, "given": totals[user]}
        for user, number, given in events
    ]
    transaction.defer("create_feedback", events=rows, pending=pending)


def give_credit(transaction: Transaction, credits: Mapping[Uncredited, Credit]) -> Credit:
    """Returns all that was stored: feedback that has its credit already gets no more."""

    def lists(credit: Credit, source: int) -> dict[str, Any]:
        is_own = credit.sources == source
        targets, amounts = credit.targets[is_own].tolist(), credit.amounts[is_own].tolist()
        return {"source": source, "to": targets, "amounts": amounts}

    by_user = defaultdict[int, dict[str, Any]](dict)
    for (user, number, *_), credit in credits.items():
        passed = [lists(credit, other) for other in {*credit.sources.tolist()} - {user}]
        by_user[user][str(number)] = lists(credit, user) | {"passed": passed}
    if not by_user:
        return Credit.none()
    users = [{"key": user, "credits": own} for user, own in by_user.items()]
    credited = set(map(tuple, transaction.run("give_credit", users=users)[0]["credited"]))
    stored = [credit for given, credit in credits.items() if given[:2] in credited]
    return Credit._make(map(np.concatenate, zip(Credit.none(), *stored, strict=True)))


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
    return [StoredFeedback._make(row[:5]) for row in found], as_credit(passed)
