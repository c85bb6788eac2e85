"""The facts of many callers' events: read in one round trip, judged in turn, written in another."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from math import isnan
from typing import NamedTuple

import numpy as np

from graphrec.core.event_kinds import is_order_line
from graphrec.core.keys import key_of
from graphrec.core.sparse import Ints
from graphrec.errors import unknown
from graphrec.store.baskets import ORDER
from graphrec.store.database import Database, Transaction
from graphrec.store.feedback import StoredFeedback, Uncredited, create_feedback
from graphrec.store.nodes import note_users
from graphrec.store.rated import StoredEvent, rewrite_pairs
from graphrec.store.user_states import States, asking_for_states, states_in
from graphrec.updates.feedback import FeedbackEvent, likes_in_force, new_feedback, with_likes


class Interaction(NamedTuple):
    """One as it was sent, with its keys."""

    user_id: str
    event: StoredEvent


class EventBatch:
    """`change_in_batch` makes one.

    Attributes:
        states: What the graph has, with the events that have been added so far.
        changed: The ids of the users who have new events, by key.
        repeating: The same of those who were sent a known event.
        feedback: The new feedback.
    """

    def __init__(self, transaction: Transaction, states: States) -> None:
        self._transaction = transaction
        self.states = states
        self._stored_pairs = {event[:2] for own in states.users.values() for event in own.events}
        self.changed: dict[int, str] = {}
        self.repeating: dict[int, str] = {}
        self.feedback: list[tuple[int, int, StoredFeedback]] = []
        self._changed_items = defaultdict[int, set[int]](set)

    def add_feedback(self, sent: Sequence[FeedbackEvent], is_file: bool) -> Counter[str]:
        """One user's. Returns the fields of a report."""
        for event in sent:
            if key_of(event.item_id) not in self.states.items:
                raise unknown("item", event.item_id)
        user = key_of(sent[0].user_id)
        state = self.states.users[user]
        fresh, counts = new_feedback(sent, state.feedback, self.states.tombstones, is_file)
        if counts["known_events"]:
            self.repeating[user] = sent[0].user_id
        if not fresh:
            return counts
        before, after = likes_in_force(state.feedback), likes_in_force([*state.feedback, *fresh])
        state.events = with_likes(state.events, user, after - before, before - after)
        self._changed_items[user].update(like.item for like in after ^ before)
        self.feedback += [(user, state.given + place, given) for place, given in enumerate(fresh)]
        state.feedback += fresh
        state.given += len(fresh)
        counts["new_users"] = self._touch(user, sent[0].user_id)
        return counts

    def add_interactions(self, sent: Sequence[Interaction]) -> Counter[str] | None:
        """Each is of another pair. Returns the fields of a report; or None, and adds nothing, if
        any of them needs the judgement of a whole load.
        """
        strangers = {id for id, event in sent if self.states.users[event.user].revision is None}
        # Several new numbers may be stored ids that have lost their leading zeros.
        if sum(map(str.isdecimal, strangers)) > 1:
            return None
        verdicts = [self._verdict(event) for _, event in sent]
        if None in verdicts:
            return None
        counts = Counter(map(str, verdicts))
        for (user_id, event), verdict in zip(sent, verdicts, strict=True):
            if verdict in ("new_events", "updated_events"):
                events = self.states.users[event.user].events
                if verdict == "updated_events":
                    del events[_place_of(event._replace(list_id=""), events)]
                events.append(event)
                self._changed_items[event.user].add(event.item)
                counts["new_users"] += self._touch(event.user, user_id)
            elif verdict == "known_events":
                self.repeating[event.user] = user_id
        return counts

    @property
    def uncredited(self) -> list[Uncredited]:
        return sorted(Uncredited(user, number, *given[:2]) for user, number, given in self.feedback)

    @property
    def items(self) -> Ints:
        """Those whose interactions have changed."""
        return np.fromiter(chain.from_iterable(self._changed_items.values()), np.int64)

    def write(self, revision: int, takes_credit: bool, is_pending: bool) -> None:
        """With `is_pending`, the users' edges are left to follow."""
        changed = ((user, item) for user, own in self._changed_items.items() for item in own)
        stale = self._stored_pairs.intersection(changed)
        fresh = (
            event
            for user, own in self._changed_items.items()
            for event in self.states.users[user].events
            if event.item in own
        )
        note_users(self._transaction, self.changed, revision, is_pending)
        rewrite_pairs(self._transaction, stale, fresh)
        create_feedback(self._transaction, self.feedback, takes_credit)

    def _touch(self, user: int, user_id: str) -> int:
        """Returns 1 if that creates them."""
        is_new = self.states.users[user].revision is None and user not in self.changed
        self.changed[user] = user_id
        return int(is_new)

    def _verdict(self, event: StoredEvent) -> str | None:
        """The field of a report in which it counts, if that is plain."""
        users, tombstones, items, baskets, _ = self.states
        if event.item not in items or (event.order_id and _basket_of(event) in baskets):
            return None
        if event.user in tombstones.forgotten and isnan(event.at):
            return None
        if tombstones.cover(event.user, event.item, event.at, event.kind, event.event_id):
            return "skipped_events"
        earlier = [stored for stored in users[event.user].events if stored.item == event.item]
        if not earlier:
            return "new_events"
        if _place_of(event, earlier) >= 0:
            return "known_events"
        # The same event may come again with or without its list.
        if event.list_id and _place_of(event._replace(list_id=""), earlier) >= 0:
            return "updated_events"
        if _place_of(event, [stored._replace(list_id="") for stored in earlier]) >= 0:
            return "known_events"
        return None if any(_may_correct(event, stored) for stored in earlier) else "new_events"


def change_in_batch[Result](
    database: Database,
    sent: Sequence[FeedbackEvent | Interaction],
    work: Callable[[EventBatch, Transaction, int], Result],
) -> Result:
    """Run `work` as a change, on a batch to which any of the `sent` events may be added."""
    items_of, baskets = defaultdict(set), set()
    for own in sent:
        if isinstance(own, FeedbackEvent):
            items_of[key_of(own.user_id)].add(key_of(own.item_id))
        else:
            items_of[own.event.user].add(own.event.item)
            if own.event.order_id:
                baskets.add(_basket_of(own.event))
    return database.read_and_change(
        asking_for_states(items_of, baskets),
        lambda transaction, revision, found: work(
            EventBatch(transaction, states_in(found)), transaction, revision
        ),
    )


def _basket_of(event: StoredEvent) -> int:
    """The key of the guest's basket that the event's order may be."""
    return key_of(ORDER + event.order_id)


def _place_of(event: StoredEvent, events: Sequence[StoredEvent]) -> int:
    """That of its equal, or -1."""
    wanted = event.comparable()
    return next((place for place, own in enumerate(events) if own.comparable() == wanted), -1)


def _may_correct(event: StoredEvent, stored: StoredEvent) -> bool:
    """False only where no rule of `loaders.merging` can take the two for one event."""
    if event.event_id:
        return event.event_id == stored.event_id
    if event.order_id and event.order_id == stored.order_id:
        return True
    if isnan(event.at) and isnan(stored.at):
        is_same_time = not event.list_id or stored.list_id in ("", event.list_id)
    else:
        is_same_time = event.at == stored.at
    are_lines = is_order_line(event.kind) and is_order_line(stored.kind)
    return is_same_time and (event.kind == stored.kind or are_lines)
