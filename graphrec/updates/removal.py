"""Forgetting a user, and taking an interaction back."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from graphrec.core.keys import key_of
from graphrec.core.times import now
from graphrec.errors import UnknownIdError, unknown
from graphrec.model.facts import DISLIKE, LIKE, Credit
from graphrec.results import RemovalReport
from graphrec.store import nodes, removals
from graphrec.store.database import Database, Transaction
from graphrec.store.feedback import delete_feedback
from graphrec.store.pending import count_removal
from graphrec.store.user_states import States, asking_for_states, states_in
from graphrec.updates.feedback import likes_in_force, with_likes
from graphrec.updates.writer import Writer

if TYPE_CHECKING:
    from graphrec.updates.update import Update


def forget(database: Database, user_id: str, updates: Writer) -> RemovalReport:
    """Forgetting again changes nothing."""
    user = key_of(user_id)

    def erase(transaction: Transaction, revision: int) -> RemovalReport:
        if _states_of(transaction, user_id, []).users[user].revision is None:
            return RemovalReport()
        given, passed = delete_feedback(transaction, user)
        update = _take_back(passed, updates, transaction, revision)
        events, items = removals.delete_user(transaction, revision, user, now(), given)
        # A build under way learns of these items by their mark.
        nodes.mark("item", transaction, items, revision)
        if update:
            update.forget(user)
            update.recount_holders(np.array([user]), items)
        return RemovalReport(events, len(given))

    return database.change(erase)


def retract(
    database: Database,
    user_id: str,
    item_id: str,
    event_id: str | None,
    at: float | None,
    updates: Writer,
) -> RemovalReport:
    """A user's events and feedback on an item: all, or those with this id and at this time."""
    from graphrec.store.events import as_table, replace_pairs

    user, item = key_of(user_id), key_of(item_id)

    def erase(transaction: Transaction, revision: int) -> RemovalReport:
        states = _states_of(transaction, user_id, [item])
        state = states.users[user]
        stale = as_table(own := [event for event in state.events if event.item == item])
        gone = stale if event_id is None else stale[stale["event_id"] == event_id]
        gone = gone if at is None else gone[gone["at"] == at]
        given, passed = delete_feedback(transaction, user, item, event_id, at)
        if not len(gone) and not given:
            if states.tombstones.has_retraction(user, item, event_id, at):
                return RemovalReport()
            which = "" if event_id is None and at is None else " with that id and time"
            raise UnknownIdError(f"User {user_id!r} has no event on item {item_id!r}{which}.")
        left = [own[place] for place in stale.drop(gone.index).index]
        kept = [event for event in state.feedback if event not in given]
        revived = likes_in_force(kept) - likes_in_force(state.feedback)
        replace_pairs(transaction, stale, as_table(with_likes(left, user, revived, ())))
        taken_back = {
            (id, None if np.isnan(when) else when, kind)
            for id, when, kind in gone[["event_id", "at", "kind"]].to_numpy()
        }
        taken_back |= {(event.id, event.at, LIKE if event.liked else DISLIKE) for event in given}
        removals.add_tombstones(transaction, user, item, taken_back)
        nodes.touch_users(transaction, np.array([user]), revision)
        nodes.mark("item", transaction, np.array([item]), revision)
        if update := _take_back(passed, updates, transaction, revision):
            update.refresh(np.array([user]))
            update.recount_holders(np.array([user]), np.array([item]))
        removals.delete_bare_items(transaction, revision, [item])
        return RemovalReport(len(gone), len(given))

    return database.change(erase)


def _states_of(transaction: Transaction, user_id: str, items: Sequence[int]) -> States:
    user = key_of(user_id)
    states = states_in(transaction.read_together(asking_for_states({user: items})))
    if states.users[user].revision is None and not states.tombstones.forgotten:
        raise unknown("user", user_id)
    return states


def _take_back(
    passed: Credit, updates: Writer, transaction: Transaction, revision: int
) -> Update | None:
    count_removal(transaction)
    nodes.mark("user", transaction, np.unique(passed.sources), revision)
    if update := updates.begin(transaction, revision):
        update.pass_on(passed._replace(amounts=-passed.amounts))
    return update
