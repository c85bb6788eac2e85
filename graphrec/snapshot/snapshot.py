"""The current build at one revision, through Cypher or from memory. Requests cannot tell which."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from graphrec.core.sparse import NO_KEYS
from graphrec.core.workers import Workers
from graphrec.model.model import Model, ModelReader
from graphrec.model.specs import CLOCK, HISTORY
from graphrec.model.tables import Scope
from graphrec.settings import Settings
from graphrec.signals.ranker import Ranker
from graphrec.snapshot.directory import Directory, MemoryDirectory
from graphrec.snapshot.histories import Histories
from graphrec.snapshot.overlay import ChangedRows, OverlayModel
from graphrec.snapshot.recorded import Recorded
from graphrec.snapshot.sales import RecentSales
from graphrec.snapshot.sharing import Contents
from graphrec.snapshot.stock import Stock
from graphrec.snapshot.users import Users
from graphrec.store.current import Build, ChangeSet, read_changes
from graphrec.store.database import Database
from graphrec.store.facts import read_users
from graphrec.store.lookup import Hiding
from graphrec.store.models import StoredModel
from graphrec.store.stock import has_changes


@dataclass(frozen=True)
class Snapshot:
    """The ranker's model is `stored` itself, or all of it in memory."""

    stored: StoredModel
    ranker: Ranker
    stock: Stock
    directory: Directory
    kept_sales: RecentSales | None = None

    @classmethod
    def open(cls, database: Database, build: Build, settings: Settings) -> Snapshot:
        stored = StoredModel(database, build)
        ranker = Ranker(stored, settings)
        directory = Directory(database, Hiding(stored.kinds, settings.event_weights))
        return cls(stored, ranker, Stock(database, build, ranker, False), directory)

    @property
    def database(self) -> Database:
        return self.directory.database

    @property
    def build(self) -> Build:
        return self.stored.build

    @property
    def settings(self) -> Settings:
        return self.ranker.settings

    @property
    def is_in_memory(self) -> bool:
        return self.ranker.model is not self.stored

    @property
    def clock(self) -> float:
        """The end of the shop's usual dates at its build, or NaN."""
        model = self.ranker.model
        return float(model.table(CLOCK)["now"]) if model.has(CLOCK) else np.nan

    @property
    def sales(self) -> RecentSales:
        return self.kept_sales or RecentSales(
            self.database, self.clock, self.stored.kinds, self.settings.event_weights
        )

    def in_memory(
        self, workers: Workers, fitted: Model | None = None, shared: Contents | None = None
    ) -> Snapshot:
        """Given the model that the build was written from, or what another worker has in memory,
        only what has changed since is read.
        """
        if self.is_in_memory:
            return self
        if shared and _fits(shared, self.stored):
            model, users = self._adopted(shared, self.stored)
        else:
            user_keys = read_users(self.database).keys
            users = self.directory.read_users(user_keys, workers)
            if fitted is None:
                model = OverlayModel(self.stored.whole(user_keys, workers))
            else:
                changes = read_changes(self.database, self.build.built_at, True, True)
                model = _renewed(OverlayModel(fitted), self.stored, changes)
        directory = MemoryDirectory(self.directory, users)
        ranker = self.ranker.moved_to(model)
        # This snapshot may outlive its build, and the labels with it.
        self.stored.cluster_labels  # noqa: B018
        if self.build.is_live:  # and so may the tables by which it reads events
            Histories(self.stored, self.settings)
        stock = Stock(self.database, self.build, ranker, True)
        return Snapshot(self.stored, ranker, stock, directory, self.sales)

    def merged(self, workers: Workers) -> Snapshot:
        """In memory, with all changes merged in, for work on every user."""
        whole = self.in_memory(workers)
        model = whole.ranker.model
        assert isinstance(model, OverlayModel)
        return replace(whole, ranker=whole.ranker.moved_to(OverlayModel(model.merged())))

    def with_events(self, recorded: Recorded) -> Snapshot:
        """Of a live build in memory. It asks the server nothing, and keeps its revision."""
        model, history = self.ranker.model, recorded.history
        assert isinstance(model, OverlayModel)
        assert isinstance(self.directory, MemoryDirectory)
        histories = Histories(self.stored, self.settings)
        if not self.build.has_items_of(recorded.build):
            history = histories.of_events(recorded.user_keys, recorded.events)
        self.directory.take(recorded)
        self.sales.take(recorded, histories.weighting.scale.middle)
        later = model.with_rows(ChangedRows(recorded.user_keys, {HISTORY: history}))
        return replace(self, ranker=self.ranker.moved_to(later))

    def at(
        self, build: Build, since: int, known: Mapping[int, int], shared: Contents | None = None
    ) -> Snapshot:
        """The same build, with what has changed after the revision `since`. It already has the
        users who are at their `known` revision. `shared` takes the place of its model and users.
        """
        stored = self.stored.at(self.database, build)
        model: ModelReader = stored
        if isinstance(overlay := self.ranker.model, OverlayModel):
            assert isinstance(self.directory, MemoryDirectory)
            changes = read_changes(self.database, since, True, True, known)
            if shared and _fits(shared, stored):
                model, self.directory.users = self._adopted(shared, stored)
            else:
                model = _renewed(overlay, stored, changes)
                self.directory.users = self.directory.renewed(self.directory.users, changes)
        ranker, stock = self.ranker.moved_to(model), self.stock
        if stored.items is not self.stored.items or has_changes(self.database, since):
            stock = Stock(self.database, build, ranker, stock.remembers)
        if isinstance(self.directory, MemoryDirectory):
            is_new = stock is not self.stock
            left = np.setdiff1d(stock.withdrawn, self.stock.withdrawn) if is_new else NO_KEYS
            self.directory.catch_up(changes, left)
            self.sales.catch_up(build, changes, since)
        return Snapshot(stored, ranker, stock, self.directory, self.kept_sales)

    def contents(self, settled: int) -> Contents:
        """Of one in memory."""
        assert isinstance(self.ranker.model, OverlayModel)
        assert isinstance(self.directory, MemoryDirectory)
        # A copy, since requests may add cached values to the model while it is being published.
        return Contents(self.build, settled, replace(self.ranker.model), self.directory.users)

    def holding(self, same: Contents) -> Snapshot:
        """With its own contents in other arrays."""
        assert isinstance(self.directory, MemoryDirectory)
        self.directory.users = same.users
        return replace(self, ranker=self.ranker.moved_to(_taken_over(same.model, self.stored)))

    def _adopted(self, shared: Contents, stored: StoredModel) -> tuple[OverlayModel, Users]:
        model, changes = shared.model, read_changes(self.database, shared.settled, True, True)
        if shared.build.has_items_of(stored.build) and len(model.items) == len(stored.items):
            model = _taken_over(model, stored)
        return _renewed(model, stored, changes), self.directory.renewed(shared.users, changes)


def _fits(shared: Contents, stored: StoredModel) -> bool:
    """Reads are no snapshot, so another worker may have met an item that is unknown here."""
    return len(shared.model.items) <= len(stored.items)


def _taken_over(model: OverlayModel, stored: StoredModel) -> OverlayModel:
    """Of a model with the same items. `stored` keeps its index, and lets go of its tables."""
    stored.hold(model.base.tables)
    return replace(model, base=replace(model.base, items=stored.items))


def _renewed(model: OverlayModel, stored: StoredModel, changes: ChangeSet) -> OverlayModel:
    """Only the rows of what has changed are read again."""
    n_known = len(model.items)
    if stored.items is not model.items:
        model = model.with_tables(stored.items, stored.unsliced_for_lists())
    if stored.build.patched and (specs := stored.sliced(Scope.ITEM_ROWS)):
        items = stored.items.find(changes.items)
        items = np.union1d(items[items >= 0], np.arange(n_known, len(stored.items)))
        if len(items):
            rows = stored.read_rows(specs, stored.items.keys[items])[1]
            model = model.with_items(ChangedRows(items, rows))
    if len(changes.forgotten):
        model = model.with_users_merged(gone=changes.forgotten)
    users = ChangedRows(*stored.read_known_users(stored.sliced(Scope.USER_ROWS), changes.users))
    if len(users.keys):
        model = model.with_rows(users).with_edges(users.keys, stored.read_edges(users.keys))
    return model.merged_if_due()
