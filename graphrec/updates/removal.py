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
from graphrec.store.feedback import UserFeedbackState, delete_feedback, read_feedback_states
from graphrec.updates.feedback import likes_in_force
from graphrec.updates.writer import Writer

if TYPE_CHECKING:
    from graphrec.updates.update import Update


def forget(database: Database, user_id: str, updates: Writer) -> RemovalReport:
    """Forgetting again changes nothing."""
    user = key_of(user_id)

    def erase(transaction: Transaction, revision: int) -> RemovalReport:
        if not _state_of(transaction, user_id, []).is_known:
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
    from graphrec.store.events import change_likes, read_events, replace_pairs

    user, item = key_of(user_id), key_of(item_id)

    def erase(transaction: Transaction, revision: int) -> RemovalReport:
        state = _state_of(transaction, user_id, [item])
        stale = (events := read_events(transaction, np.array([user])))[events["item"] == item]
        gone = stale if event_id is None else stale[stale["event_id"] == event_id]
        gone = gone if at is None else gone[gone["at"] == at]
        given, passed = delete_feedback(transaction, user, item, event_id, at)
        if not len(gone) and not given:
            if state.tombstones.has_retraction(user, item, event_id, at):
                return RemovalReport()
            which = "" if event_id is None and at is None else " with that id and time"
            raise UnknownIdError(f"User {user_id!r} has no event on item {item_id!r}{which}.")
        replace_pairs(transaction, stale, stale.drop(gone.index))
        kept = [event for event in state.earlier if event not in given]
        if revived := likes_in_force(kept) - likes_in_force(state.earlier):
            change_likes(transaction, [(user, like) for like in sorted(revived)], [])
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


def _state_of(transaction: Transaction, user_id: str, items: Sequence[int]) -> UserFeedbackState:
    (state,) = read_feedback_states(transaction, {key_of(user_id): items})
    if not state.is_known and not state.tombstones.forgotten:
        raise unknown("user", user_id)
    return state


def _take_back(
    passed: Credit, updates: Writer, transaction: Transaction, revision: int
) -> Update | None:
    nodes.mark("user", transaction, np.unique(passed.sources), revision)
    if update := updates.begin(transaction, revision):
        update.pass_on(passed._replace(amounts=-passed.amounts))
    return update
