"""Which likes and dislikes are new, and what they do to a user's interactions."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from math import isnan, nan
from typing import NamedTuple
from uuid import uuid4

from graphrec.core.keys import key_of
from graphrec.core.times import now
from graphrec.model.facts import DISLIKE, LIKE
from graphrec.store.feedback import StoredFeedback
from graphrec.store.rated import StoredEvent
from graphrec.store.tombstones import Tombstones

LATEST = float(2**62)


class FeedbackEvent(NamedTuple):
    """One event as it was sent. `at` is in epoch milliseconds."""

    user_id: str
    item_id: str
    liked: bool
    event_id: str = ""
    at: float = nan
    list_id: str = ""


def new_feedback(
    sent: Sequence[FeedbackEvent],
    stored: Sequence[StoredFeedback],
    tombstones: Tombstones,
    is_file: bool,
) -> tuple[list[StoredFeedback], Counter[str]]:
    """Of one user's events, with the fields of a report.

    An event is known by its id, else by its time. With neither, only a user's last word on an
    item counts, and it is known if it is also their latest stored one.
    """
    user, history, fresh, counts = key_of(sent[0].user_id), defaultdict(list), [], Counter[str]()
    for given in stored:
        history[given.item].append(given)
    last_words = {event.item_id: place for place, event in enumerate(sent)}
    present = now()
    for place, (_, item_id, liked, id, at, list_id) in enumerate(sent):
        item = key_of(item_id)
        earlier = history[item]
        if id:
            is_known = any(given.id == id for given in earlier)
        elif not isnan(at):
            is_known = any((given.at, given.liked) == (at, liked) for given in earlier)
        else:
            latest = [given.liked for given in sorted(earlier, key=lambda given: given.at)[-1:]]
            is_known = place != last_words[item_id] or latest == [liked]
        # An undated row of a file may be an old one. An event that comes alone is happening now.
        when = LATEST if isnan(at) and not is_file else at
        if is_known:
            counts["known_events"] += 1
        elif tombstones.cover(user, item, when, LIKE if liked else DISLIKE, id):
            counts["skipped_events"] += 1
        else:
            counts["new_events"] += 1
            given = StoredFeedback(
                item, liked, id or uuid4().hex, present if isnan(at) else int(at), list_id
            )
            earlier.append(given)
            fresh.append(given)
    return fresh, counts


def likes_in_force(events: Sequence[StoredFeedback]) -> set[StoredFeedback]:
    """Those that no later dislike has ended."""
    likes = defaultdict[int, list[StoredFeedback]](list)
    for given in sorted(events, key=lambda given: given.at):
        likes[given.item] = [*likes[given.item], given] if given.liked else []
    return {given for own in likes.values() for given in own}


def with_likes(
    events: Iterable[StoredEvent],
    user: int,
    added: Collection[StoredFeedback],
    ended: Collection[StoredFeedback],
) -> list[StoredEvent]:
    """A like is an interaction until the user dislikes the item."""
    changed = {(like.item, LIKE, like.id) for like in (*added, *ended)}
    kept = [event for event in events if (event.item, event.kind, event.event_id) not in changed]
    return kept + [
        StoredEvent(user, like.item, nan, float(like.at), LIKE, like.id, list_id=like.list_id)
        for like in added
    ]
