"""Events into the graph: with their credit and edges, or with those left to follow."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from math import inf, isnan
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from graphrec.core.keys import key_of, keys_of
from graphrec.core.progress import Progress
from graphrec.errors import InputError
from graphrec.model.delta import Delta
from graphrec.model.specs import HISTORY
from graphrec.results import FeedbackReport
from graphrec.snapshot.recorded import Recorded, RecordedUser
from graphrec.store import lookup
from graphrec.store.current import find_build
from graphrec.store.database import Database, Transaction
from graphrec.store.rated import as_columns
from graphrec.updates.event_batch import EventBatch, Interaction, change_in_batch
from graphrec.updates.feedback import FeedbackEvent
from graphrec.updates.writer import Writer

if TYPE_CHECKING:
    from graphrec.snapshot.histories import Histories

BATCH = 1000

# What one caller sent: a like or a dislike, or interactions.
type Job = FeedbackEvent | list[Interaction]


class Outcome(NamedTuple):
    """For each job: the fields of its report, its fault, or None if it was left to a whole load.

    Unless the server has changes that a snapshot `must_read`, `recorded` has all that is new to it.
    """

    results: list[Counter[str] | InputError | None]
    must_read: bool
    recorded: Recorded | None = None


class Recorder:
    """For one thread. It keeps what it has read of the current build."""

    def __init__(self, updates: Writer) -> None:
        self._updates = updates
        self._build: tuple[int, ...] = ()
        self.histories: Histories | None = None

    def record(self, database: Database, jobs: Sequence[Job], may_defer: bool) -> Outcome:
        """All in one transaction."""
        sent = [own for job in jobs for own in (job if isinstance(job, list) else [job])]
        return change_in_batch(database, sent, partial(self._record, jobs, may_defer))

    def _record(
        self,
        jobs: Sequence[Job],
        may_defer: bool,
        batch: EventBatch,
        transaction: Transaction,
        revision: int,
    ) -> Outcome:
        histories = self._of_build(transaction, batch.states.build) if may_defer else None
        results = [_add(batch, job, histories) for job in jobs]
        if not (batch.changed or batch.repeating):
            return Outcome(results, False)
        # An item that the build lacks must join it first.
        if histories and (histories.stored.items.find(batch.items) >= 0).all():
            return Outcome(results, False, _defer(batch, histories, transaction, revision))
        if not batch.changed:
            return Outcome(results, True)
        credited = _derive(batch, self._updates, transaction, revision)
        for job, counts in zip(jobs, results, strict=True):
            if isinstance(job, FeedbackEvent) and isinstance(counts, Counter):
                own = credited[key_of(job.user_id)]
                counts["credited_pairs"] = own.pop(0) if own and counts["new_events"] else 0
        return Outcome(results, True)

    def _of_build(self, transaction: Transaction, current: tuple[int, ...]) -> Histories | None:
        """None where no build takes updates."""
        if current != self._build:
            from graphrec.settings import request_settings
            from graphrec.snapshot.histories import Histories
            from graphrec.store.models import StoredModel

            build, last = find_build(transaction), self.histories
            if build is None or not build.is_live:
                self.histories = None
            elif last and last.stored.build.identity == build.identity:
                self.histories = Histories(last.stored.at(transaction, build), last.settings)
            else:
                settings = request_settings(build.settings, self._updates.settings)
                self.histories = Histories(StoredModel(transaction, build), settings)
            self._build = current
        return self.histories


def give_file(
    database: Database, sent: Sequence[FeedbackEvent], updates: Writer, progress: Progress
) -> FeedbackReport:
    """Each transaction holds whole users, so a file that is cut short can simply be sent again."""

    def give(
        users: list[list[FeedbackEvent]], batch: EventBatch, transaction: Transaction, revision: int
    ) -> Counter[str]:
        found = sum((batch.add_feedback(own, is_file=True) for own in users), Counter[str]())
        if batch.changed:
            credited = _derive(batch, updates, transaction, revision)
            found["credited_pairs"] = sum(map(sum, credited.values()))
        return found

    counts, batches = Counter[str](), list(_batches(sent))
    if len(batches) > 1:
        ids = list({event.item_id: None for event in sent})
        lookup.require_items(lookup.name_items(database, keys_of(ids)), ids)
    with progress.task("Learning from feedback", len(sent) * (len(batches) > 1)) as advance:
        for users in batches:
            events = [event for own in users for event in own]
            counts.update(change_in_batch(database, events, partial(give, users)))
            advance(len(events))
    return FeedbackReport(**counts)


def _batches(sent: Sequence[FeedbackEvent]) -> Iterator[list[list[FeedbackEvent]]]:
    by_user = defaultdict(list)
    for event in sorted(sent, key=lambda event: (isnan(event.at), np.nan_to_num(event.at))):
        by_user[event.user_id].append(event)
    batch, size = [], 0
    for user_id in sorted(by_user):
        batch.append(by_user[user_id])
        size += len(by_user[user_id])
        if size >= BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _add(
    batch: EventBatch, job: Job, histories: Histories | None
) -> Counter[str] | InputError | None:
    if isinstance(job, list):
        ratings = [event.rating for _, event in job if not isnan(event.rating)]
        is_on_scale = not ratings or (histories and histories.weighting.scale.covers(ratings))
        return batch.add_interactions(job) if is_on_scale else None
    try:
        return batch.add_feedback([job], is_file=False)
    except InputError as fault:  # it has changed nothing, and must fail only its own job
        return fault


def _derive(
    batch: EventBatch, updates: Writer, transaction: Transaction, revision: int
) -> defaultdict[int, list[int]]:
    """Write the facts and all that follows. Returns, by user, each event's credited pairs."""
    update = updates.begin(transaction, revision)
    batch.write(revision, takes_credit=update is not None, is_pending=False)
    credited = defaultdict[int, list[int]](list)
    if update:
        credits = update.refresh(np.array(list(batch.changed)), batch.uncredited)
        for given, credit in credits.items():
            credited[given.user].append(len(credit.sources))
    return credited


def _defer(
    batch: EventBatch, histories: Histories, transaction: Transaction, revision: int
) -> Recorded:
    """Write the facts and the users' histories.

    A known event may have come through another process a moment ago, so its user is recorded too.
    """
    from graphrec.store.edits import apply_delta

    ids, states = batch.repeating | batch.changed, batch.states
    keys = sorted(ids)
    user_keys = np.array(keys)
    events = as_columns([event for user in keys for event in states.users[user].events])
    history = histories.of_events(user_keys, events)
    if batch.changed:
        batch.write(revision, takes_credit=True, is_pending=True)
        rows = np.flatnonzero([user in batch.changed for user in keys])
        delta = Delta({HISTORY: (user_keys[rows], history.take(rows))})
        apply_delta(transaction, histories.stored, delta)
    users = []
    for user in keys:
        state = states.users[user]
        is_plain = user in batch.changed and user not in states.tombstones.forgotten
        rejected = [given.item for given in state.feedback if not given.liked]
        users.append(RecordedUser(ids[user], (state.revision or 0) if is_plain else inf, rejected))
    build = histories.stored.build._replace(revision=revision)
    return Recorded(build, user_keys, users, events, history)
