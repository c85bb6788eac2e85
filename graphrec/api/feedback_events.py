"""Feedback and times as a caller sends them, checked."""

from collections.abc import Callable, Mapping
from itertools import compress
from math import nan
from typing import TYPE_CHECKING, Any

import numpy as np

from graphrec.core.arguments import as_new_id, check_lengths
from graphrec.core.keys import keys_of
from graphrec.core.list_ids import as_list_id
from graphrec.core.progress import Progress
from graphrec.core.times import check_not_future, plain_time
from graphrec.errors import InputError
from graphrec.store.database import Database
from graphrec.store.lookup import known_keys
from graphrec.updates.feedback import FeedbackEvent

if TYPE_CHECKING:
    from graphrec.loaders.reading import Source


def as_time(time: object) -> float | None:
    """Epoch milliseconds, from any spelling that a file may use."""
    if time is None:
        return None
    if (plain := plain_time(time)) is not None:
        return plain
    from graphrec.loaders.reading import parse_time

    return parse_time(str(time))


def make_feedback_event(
    user: object, item: object, liked: object, id: object, at: object, list_id: object
) -> FeedbackEvent:
    if not isinstance(liked, int | np.integer | np.bool_) or liked not in (0, 1):
        raise InputError(f"liked is true or false, not {liked!r}.")
    event_id, time = "" if id in (None, "") else as_new_id(id), as_time(at)
    check_not_future(time)
    details = bool(liked), event_id, time or nan, as_list_id(list_id)
    return FeedbackEvent(as_new_id(user), as_new_id(item), *details)


def read_feedback_events(
    source: Source,
    options: Mapping[str, Any],
    database: Callable[[], Database],
    progress: Progress,
) -> tuple[list[FeedbackEvent], int]:
    """Also gives the number of bad rows that were skipped. One on an unknown item is such a row."""
    from graphrec.loaders.reading import Reading, read_feedback

    table = read_feedback(source, reading := Reading(**options))
    events = list(
        map(FeedbackEvent, *(table[name].tolist() for name in FeedbackEvent._fields), strict=True)
    )
    check_lengths(id for event in events for id in (event.user_id, event.event_id))
    (found,) = reading.findings
    reading.note_skipped(progress)
    if reading.skip_bad_rows:
        keys = keys_of(table["item_id"])
        known = np.isin(keys, known_keys(database(), "item", np.unique(keys)))
        events = list(compress(events, known))
    return events, found.skipped + len(table) - len(events)
