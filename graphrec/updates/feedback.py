"""Likes and dislikes into the graph: as facts, as interactions, and as credit."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from math import isnan, nan
from typing import TYPE_CHECKING, NamedTuple
from uuid import uuid4

import numpy as np

from graphrec.core.keys import key_of, keys_of
from graphrec.core.progress import Progress
from graphrec.errors import unknown
from graphrec.model.facts import DISLIKE, LIKE, Credit
from graphrec.results import FeedbackReport
from graphrec.store import feedback as stored
from graphrec.store import lookup, nodes
from graphrec.store.database import Database, Transaction
from graphrec.store.feedback import StoredFeedback, UserFeedbackState
from graphrec.updates.writer import Writer

if TYPE_CHECKING:
    from graphrec.model.trust_builder import TrustBuilder

BATCH = 1000
# From this many users in a batch, their neighbours overlap enough to read them together.
SEVERAL = 8
LATEST = float(2**62)


class FeedbackEvent(NamedTuple):
    """One event as it was sent. `at` is in epoch milliseconds."""

    user_id: str
    item_id: str
    liked: bool
    event_id: str = ""
    at: float = nan


def give_singly(
    database: Database, sent: Sequence[FeedbackEvent], updates: Writer
) -> list[FeedbackReport]:
    """Events that were each sent alone, by different users, in one transaction."""
    batch = {event.user_id: [event] for event in sent}
    return [
        FeedbackReport(**own) for own in database.change(partial(_apply, batch, False, updates))
    ]


def give_file(
    database: Database, sent: Sequence[FeedbackEvent], updates: Writer, progress: Progress
) -> FeedbackReport:
    """Each transaction holds whole users, so a file that is cut short can simply be sent again."""
    counts, batches = Counter[str](), list(_batches(sent))
    if len(batches) > 1:
        ids = list({event.item_id: None for event in sent})
        lookup.require_items(lookup.name_items(database, keys_of(ids)), ids)
    with progress.task("Learning from feedback", len(sent) * (len(batches) > 1)) as advance:
        for batch in batches:
            for own in database.change(partial(_apply, batch, True, updates)):
                counts.update(own)
            advance(sum(map(len, batch.values())))
    return FeedbackReport(**counts)


def _batches(sent: Sequence[FeedbackEvent]) -> Iterator[dict[str, list[FeedbackEvent]]]:
    by_user = defaultdict(list)
    for event in sorted(sent, key=lambda event: (isnan(event.at), np.nan_to_num(event.at))):
        by_user[event.user_id].append(event)
    batch, size = {}, 0
    for user_id in sorted(by_user):
        batch[user_id], size = by_user[user_id], size + len(by_user[user_id])
        if size >= BATCH:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


def _apply(
    batch: dict[str, list[FeedbackEvent]],
    is_file: bool,
    updates: Writer,
    transaction: Transaction,
    revision: int,
) -> list[Counter[str]]:
    """Returns the fields of a report for each user."""
    user_keys = keys_of(batch).tolist()
    items_of = [keys_of(event.item_id for event in own).tolist() for own in batch.values()]
    states = stored.read_feedback_states(transaction, dict(zip(user_keys, items_of, strict=True)))
    counts, fresh, strangers = {user: Counter[str]() for user in user_keys}, {}, []
    for user, own, state in zip(user_keys, batch.values(), states, strict=True):
        if events := _new_events(user, own, state, is_file, counts[user]):
            fresh[user] = state, events
            if not state.is_known:
                strangers.append(own[0].user_id)
                counts[user]["new_users"] = 1
    if not fresh:
        return list(counts.values())
    nodes.create_missing("user", strangers, transaction, revision)
    users = np.array(list(fresh))
    _write_likes(transaction, fresh)
    numbered = [
        (user, state.given + place, given)
        for user, (state, events) in fresh.items()
        for place, given in enumerate(events)
    ]
    if (update := updates.begin(transaction, revision)) is None:
        stored.create_feedback(
            transaction, revision, [(*event, Credit.none()) for event in numbered]
        )
        return list(counts.values())

    def learn(builder: TrustBuilder) -> None:
        from graphrec.updates.credit import CreditAssignment

        keys, votes = update.cache.user_keys, update.cache.history.csr()
        model = update.stored if len(users) < SEVERAL else update.near(users)
        assignment = CreditAssignment(model, update.settings, builder, keys, votes)
        credits = [
            credit
            for user, (_, events) in fresh.items()
            for credit in assignment.credits(user, [given[:2] for given in events])
        ]
        events = [(*event, credit) for event, credit in zip(numbered, credits, strict=True)]
        stored.create_feedback(transaction, revision, events)
        for user, *_, credit in events:
            counts[user]["credited_pairs"] += len(credit.sources)
        every = Credit._make(map(np.concatenate, zip(*credits, strict=True)))
        passed = every.take(~np.isin(every.sources, users))
        nodes.mark("user", transaction, np.unique(passed.sources), revision)
        update.pass_on(passed)

    update.refresh(users, np.array([given.item for *_, given in numbered]), learn)
    return list(counts.values())


def _new_events(
    user: int,
    sent: Sequence[FeedbackEvent],
    state: UserFeedbackState,
    is_file: bool,
    counts: Counter[str],
) -> list[StoredFeedback]:
    """An event is known by its id, else by its time. With neither, only a user's last word on an
    item counts, and it is known if it is also their latest stored one.
    """
    now, history, fresh = round(time.time() * 1000), defaultdict(list), []
    for given in state.earlier:
        history[given.item].append(given)
    last_words = {event.item_id: place for place, event in enumerate(sent)}
    for place, (_, item_id, liked, id, at) in enumerate(sent):
        if (item := key_of(item_id)) not in state.has:
            raise unknown("item", item_id)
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
        elif state.tombstones.cover(user, item, when, LIKE if liked else DISLIKE, id):
            counts["skipped_events"] += 1
        else:
            counts["new_events"] += 1
            earlier.append(
                given := StoredFeedback(
                    item, liked, id or uuid4().hex, now if isnan(at) else int(at)
                )
            )
            fresh.append(given)
    return fresh


def _write_likes(
    transaction: Transaction, fresh: dict[int, tuple[UserFeedbackState, list[StoredFeedback]]]
) -> None:
    """A like is an interaction until the user dislikes the item."""
    firsts, added, withdrawn = (list[tuple[int, StoredFeedback]]() for _ in range(3))
    for user, (state, events) in fresh.items():
        before = likes_in_force(state.earlier)
        after = likes_in_force([*state.earlier, *events])
        withdrawn += [(user, given) for given in before - after]
        uses = Counter(given.item for given in after)
        for given in sorted(after - before):
            is_first = uses[given.item] == 1 and not state.has[given.item]
            (firsts if is_first else added).append((user, given))
    stored.create_first_likes(transaction, firsts)
    if added or withdrawn:
        from graphrec.store.events import change_likes

        change_likes(transaction, added, withdrawn)


def likes_in_force(events: Sequence[StoredFeedback]) -> set[StoredFeedback]:
    """Those that no later dislike has ended."""
    likes = defaultdict[int, list[StoredFeedback]](list)
    for given in sorted(events, key=lambda given: given.at):
        likes[given.item] = [*likes[given.item], given] if given.liked else []
    return {given for own in likes.values() for given in own}
