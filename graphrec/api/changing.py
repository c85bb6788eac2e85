"""Single changes that count at once."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from graphrec.api.event_stream import EventStream
from graphrec.core.arguments import as_id, as_ids, as_new_id
from graphrec.core.keys import keys_of
from graphrec.errors import InputError
from graphrec.results import FeedbackReport, RemovalReport

if TYPE_CHECKING:
    from graphrec.loaders.reading import Source


class Changing(EventStream):
    def feedback(
        self,
        user_id: str | None = None,
        item_id: str | None = None,
        liked: bool | None = None,
        *,
        event_id: str | None = None,
        at: object = None,
        list_id: str | None = None,
        events: Source | None = None,
        **reading: Any,
    ) -> FeedbackReport:
        """Learn from one like or dislike, or from a file or DataFrame of `events`.

        Args:
            user_id: Who gave it. A new user is created.
            item_id: A stored item.
            liked: True for a like, False for a dislike.
            event_id: By which the event is known if it is sent again.
            at: When it was given, as a datetime or in any spelling that a file may use. By default,
                now.
            list_id: That of the placement's list which showed the item.
            events: In place of all those, a table of users, items and `liked`.
            reading: How to read it, as for `load`.
        """
        from graphrec.api.feedback_events import read_feedback_events
        from graphrec.updates.recording import give_file

        if (events is None) == (user_id is None and item_id is None and liked is None):
            raise InputError("Give either a user, an item and a verdict, or a table of events.")
        if events is None:
            return self.submit_feedback(
                user_id, item_id, liked, event_id=event_id, at=at, list_id=list_id
            ).result()
        progress = self._workers.progress
        sent, bad_rows = read_feedback_events(events, reading, self._connection.loaded, progress)
        with self._changing():
            report = give_file(self._connection.loaded(), sent, self._updates, progress)
        return replace(report, bad_rows=bad_rows)

    def submit_feedback(
        self,
        user_id: str | None,
        item_id: str | None,
        liked: bool | None,
        *,
        event_id: str | None = None,
        at: object = None,
        list_id: str | None = None,
    ) -> Future[FeedbackReport]:
        """Queue one like or dislike. Events that wait together share a commit.

        Args:
            user_id: Who gave it. A new user is created.
            item_id: A stored item.
            liked: True for a like, False for a dislike.
            event_id: By which the event is known if it is sent again.
            at: When it was given, as a datetime or in any spelling that a file may use. By default,
                now.
            list_id: That of the placement's list which showed the item.
        """
        from graphrec.api.feedback_events import make_feedback_event

        event = make_feedback_event(user_id, item_id, liked, event_id, at, list_id)
        self._note_bad_lists([list_id])
        return self._submit_events(event)

    def retract(
        self, user_id: str, item_id: str, *, event_id: str | None = None, at: object = None
    ) -> RemovalReport:
        """Take back a user's events and feedback on an item.

        Args:
            user_id: That user.
            item_id: That item.
            event_id: Only the events with this id.
            at: Only the events at this time.
        """
        from graphrec.api.feedback_events import as_time
        from graphrec.updates.removal import retract

        event = None if event_id is None else as_new_id(event_id), as_time(at)
        with self._changing():
            return retract(
                self._connection.loaded(), as_id(user_id), as_id(item_id), *event, self._updates
            )

    def forget(self, user_id: str) -> RemovalReport:
        """Erase a user's facts, edges and credit. Their old rows are skipped in later files.

        Args:
            user_id: That user. Forgetting them again changes nothing.
        """
        from graphrec.updates.removal import forget

        with self._changing():
            return forget(self._connection.loaded(), as_id(user_id), self._updates)

    def withdraw(self, item_ids: str | Sequence[str]) -> int:
        """Keep items out of every list. Returns how many were available before.

        Args:
            item_ids: One stored item, or several.
        """
        return self._set_available(as_ids(item_ids), False)

    def restore(self, item_ids: str | Sequence[str]) -> int:
        """Offer withdrawn items again. Returns how many had been withdrawn.

        Args:
            item_ids: One stored item, or several.
        """
        return self._set_available(as_ids(item_ids), True)

    def _set_available(self, ids: list[str], available: bool) -> int:
        from graphrec.store import lookup, stock

        database = self._connection.loaded()
        keys = lookup.require_items(lookup.name_items(database, keys_of(ids)), ids)
        with self._changing():
            return stock.set_available(database, keys, available)
