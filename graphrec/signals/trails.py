"""Trust where events have an order: neighbours who took the same steps vote for their next ones."""

import numpy as np

from graphrec.core.sparse import (
    Csr,
    Floats,
    Ints,
    csr_from,
    indptr_from,
    row_ids_of,
    run_starts,
    stack,
)
from graphrec.core.workers import Workers
from graphrec.engine import buffers
from graphrec.engine.ranking import RowSums
from graphrec.engine.trust.trails import Steps, deposits_of, meet, strongest_trails, votes
from graphrec.model.delta import Delta
from graphrec.model.model import ModelReader
from graphrec.model.privacy import ENOUGH_HOLDERS
from graphrec.model.specs import HISTORY, HOLDERS
from graphrec.model.tables import Scope, Table, TableSpec
from graphrec.model.training import TrainingData
from graphrec.model.trust_builder import TrailFinder
from graphrec.settings import Settings
from graphrec.signals.base import Change, ChangedUsers, Fit, LostHolders, Queries, Scores
from graphrec.signals.trust import Neighbours, Trust, Votes

# What an item lays: less, the more people have it.
DEPOSITS = TableSpec("deposits", Scope.ITEM_VALUES, {"deposit": "f4"}, defaults={"deposit": 1})
# The latest users who have each item. A visitor has no edges, and meets them instead.
RECENT_HOLDERS = TableSpec("recent_holders", Scope.ITEM_ROWS, {"user": "i8"})
HOLDERS_KEPT, ITEMS_ASKED = 50, 5
# The ants' finds are weighed for themselves, so a few rounds that bring so many will do.
FINDS, ROUNDS = 125, 2


class Trails(Trust):
    name = "trails"

    def __init__(self, model: ModelReader, settings: Settings) -> None:
        super().__init__(model, settings)
        colony = self.search.colony._replace(iterations=min(settings.iterations, ROUNDS))
        size = max(FINDS, self.search.size) if self.search.size else 0
        self.search = self.search._replace(size=size, colony=colony)

    @classmethod
    def start_weights(cls, data: TrainingData) -> dict[str, float]:
        return {"after": 0.5, "before": 0.2, "ever": 0.05, "far": 0.3}

    @classmethod
    def fit(cls, data: TrainingData) -> Fit:
        history, deposits = data.history, 1 / np.log(2 + data.buyers)
        has_enough = np.bincount(history["item"], minlength=data.n_items) >= ENOUGH_HOLDERS
        users = np.arange(history.n_rows)
        finder = _finder(history, users, deposits * has_enough, data.settings, data.workers)
        # A build with a cut-off time takes no updates, and so could not forget them.
        count = HOLDERS_KEPT if data.settings.trust and not data.settings.until else 0
        holders = _latest_holders(history, data.n_items).firsts(count)
        tables = {
            DEPOSITS: DEPOSITS.table(deposit=deposits),
            RECENT_HOLDERS: RECENT_HOLDERS.table(
                holders.indptr, user=data.facts.user_keys[holders.indices]
            ),
        }
        return Fit(tables, cls.build_edges(data, finder))

    def trail_finder(self, model: ModelReader, change: ChangedUsers) -> TrailFinder:
        history, users = change.history, change.builder.chosen
        assert users is not None
        has_enough = np.bincount(history["item"], minlength=len(model.items)) >= ENOUGH_HOLDERS
        deposits = model.table(DEPOSITS)["deposit"] * has_enough
        return _finder(history, users, deposits, self.settings, Workers(1))

    def score(self, model: ModelReader, queries: Queries, weights: Floats) -> Scores:
        if not self.search.size or not weights.any() or not queries.history.n_rows:
            return Scores()
        items = queries.history["item"]
        is_public = model.table(HOLDERS)["holders"][items] >= queries.least_holders
        worth = model.table(DEPOSITS)["deposit"][items] * is_public
        deposits = _laid(queries.history, worth, self.settings)
        neighbours = None
        if queries.user_keys is not None:
            neighbours = self.neighbours(model, queries, walks=bool(weights[-1]))
        if neighbours and queries.is_stored:
            keys, users = neighbours.subgraph.user_keys, neighbours.found.users
            indptr = neighbours.indptr
        else:
            keys, indptr = _recent_holders(model, deposits, neighbours, queries)
            users, neighbours = np.arange(len(keys)), None
        history, rows = model.user_rows(HISTORY, keys, users)
        others = Steps(history.indptr, history["item"], history["like"], history["step"])
        trails, meetings, met = meet(
            deposits, indptr, rows, others, buffers.slots(len(model.items))
        )
        is_far = np.zeros(len(rows), np.bool_)
        if neighbours:  # a user's own edges hold their trails, with what feedback has added
            is_far = neighbours.found.paths[:, 1] >= 0
            trails = np.where(is_far, trails, neighbours.found.strengths)
        candidates = indptr, rows, trails, is_far, meetings
        found = votes(candidates, others, weights, self.settings.neighbours)
        voters = found[-1]
        return Scores(RowSums(*found[:-1]), Votes(neighbours, voters, met[voters]))

    def update(self, model: ModelReader, change: Change) -> Delta:
        if not isinstance(change, LostHolders):
            return super().update(model, change)
        table, rows = model.item_rows(RECENT_HOLDERS, change.items)
        holders = table.take(rows)
        is_gone = np.isin(holders["user"], change.user_keys)
        history, rows = model.user_rows(HISTORY, holders["user"], np.flatnonzero(is_gone))
        asked = csr_from(np.arange(len(rows)), change.items[holders.row_ids[is_gone]], 1, len(rows))
        is_gone[is_gone] = ~asked.is_in(history.take(rows).csr())
        changed = np.unique(holders.row_ids[is_gone])
        if not len(changed):
            return Delta()
        return Delta(
            {RECENT_HOLDERS: (change.items[changed], holders.where(~is_gone).take(changed))}
        )


def _latest_holders(history: Table, n_items: int) -> Csr:
    """Item by user, newest first."""
    liked = np.flatnonzero(history["like"] > 0)
    latest = liked[np.argsort(-history["at"][liked], kind="stable")]
    return csr_from(history["item"][latest], history.row_ids[latest], 1, n_items)


def _laid(history: Table, deposits: Floats, settings: Settings) -> Csr:
    """Query by item: what is left of each entry's deposit, newest first."""
    steps = Steps(history.indptr, history["item"], history["like"], history["step"])
    return deposits_of(steps, deposits.astype(np.float32), 1 - settings.trail_evaporation)


def _finder(
    history: Table, users: Ints, deposits: Floats, settings: Settings, workers: Workers
) -> TrailFinder:
    """Of `users`, who ascend, among all who have a row in `history`."""
    own = history if len(users) == history.n_rows else history.take(users)
    laid = _laid(own, deposits[own["item"]], settings)
    is_wanted = np.zeros(len(deposits), np.bool_)
    is_wanted[laid.indices] = True
    held = history.csr("step").where(is_wanted[history["item"]] & (history["like"] > 0))
    holders, sizes = held.transposed(len(deposits)), np.diff(history.indptr)
    count = settings.edges_per_user if settings.trust else 0

    def find(credit: Csr, most: float) -> Csr:
        def block(first: int, stop: int) -> Csr:
            some = laid._replace(indptr=laid.indptr[first : stop + 1])
            return strongest_trails(some, users[first:stop], holders, sizes, credit, most, count)

        blocks = workers.stream_blocks("Laying trails", block, len(users), 2048)
        return stack(blocks).spread(users, history.n_rows)

    return find


def _recent_holders(
    model: ModelReader, deposits: Csr, neighbours: Neighbours | None, queries: Queries
) -> tuple[Ints, Ints]:
    """For each query, the keys of those who have its latest items, and of its stored neighbours."""
    asked = deposits.firsts(ITEMS_ASKED)
    table, rows = model.item_rows(RECENT_HOLDERS, asked.indices)
    holders = table.take(rows)
    keys, row_ids = holders["user"], asked.row_ids[holders.row_ids]
    if neighbours and queries.user_keys is not None:
        keys = np.append(keys, neighbours.subgraph.user_keys[neighbours.found.users])
        row_ids = np.append(row_ids, row_ids_of(neighbours.indptr))
        is_other = keys != queries.user_keys[row_ids]
        keys, row_ids = keys[is_other], row_ids[is_other]
    order = np.lexsort((keys, row_ids))
    order = order[run_starts(row_ids[order], keys[order])[:-1]]
    return keys[order], indptr_from(np.bincount(row_ids[order], minlength=asked.n_rows))
