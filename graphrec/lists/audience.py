"""The users who would want an item."""

import numpy as np

from graphrec.core.keys import keys_of
from graphrec.core.sparse import Csr, Floats
from graphrec.core.times import DAY
from graphrec.core.workers import Workers
from graphrec.engine import buffers
from graphrec.engine.ranking import sums_at
from graphrec.errors import InputError
from graphrec.lists.kinds import hidden_from
from graphrec.lists.query import Query
from graphrec.model.outliers import bots
from graphrec.model.tables import Table
from graphrec.results import AudienceMember
from graphrec.signals.base import Queries
from graphrec.signals.ranker import BLOCK, Ranker
from graphrec.snapshot.directory import MemoryDirectory
from graphrec.snapshot.snapshot import Snapshot
from graphrec.store.lookup import require_items

# A score tells what a user would choose, and their activity whether they will choose anything.
# That is their number of items, each halving with so much time, to this power.
HALF_LIFE, ACTIVITY_POWER = 90 * DAY, 0.5
# Added to each score, since whoever buys much may buy anything. A list's best score is about 1.
ANYONE = 0.01


def audience_of(snapshot: Snapshot, query: Query, workers: Workers) -> list[AudienceMember]:
    """Each user's score for the query's one item, as in their own list, times their activity."""
    keys = require_items(snapshot.directory.item_names(keys_of(query.history)), query.history)
    snapshot = snapshot.merged(workers)
    assert isinstance(snapshot.directory, MemoryDirectory)
    ranker, item = snapshot.ranker, int(snapshot.ranker.model.items.find(keys)[0])
    if item < 0:
        raise InputError(f"Item {query.history[0]!r} is newer than the build. Build again.")
    users = snapshot.directory.users.merged()

    def block(first: int, stop: int) -> Floats:
        queries = ranker.queries(users.keys[first:stop], query.allow_repeats)
        return _scores_for(ranker, queries, item, snapshot.clock)

    scores = np.concatenate(workers.here.map_blocks("Scoring users", block, len(users.keys), BLOCK))
    scores[bots(np.diff(users.owned[0]))] = 0
    found: list[AudienceMember] = []
    for place in np.argsort(-scores, kind="stable").tolist():
        if len(found) == query.stop or scores[place] <= 0:
            break
        if keys[0] not in hidden_from(users.seen_at(place), query):
            found.append(AudienceMember(users.id_at(place), len(found) + 1, float(scores[place])))
    return found[query.offset :]


def _scores_for(ranker: Ranker, queries: Queries, item: int, clock: float) -> Floats:
    count, (scorers, (boost, prior)) = queries.history.n_rows, ranker.blend(queries.allow_repeats)
    cells = Csr(np.arange(count + 1), np.full(count, item, np.int32), np.empty(0, np.float32))
    totals, accumulator = np.zeros(count), buffers.accumulator(len(boost))
    for scorer, weights in scorers:
        totals += sums_at(scorer.score(ranker.model, queries, weights).sums[:], cells, accumulator)
    scores = np.maximum(totals * boost[item] + prior[item], 0) + ANYONE
    return np.asarray(scores * _activity(queries.history, clock) ** ACTIVITY_POWER, np.float32)


def _activity(history: Table, clock: float) -> Floats:
    ages = np.nan_to_num(clock - history["at"]).clip(0, 20 * HALF_LIFE)
    worth = history["like"] * np.exp2(-ages / HALF_LIFE)
    return np.bincount(history.row_ids, worth, history.n_rows).astype(float)
