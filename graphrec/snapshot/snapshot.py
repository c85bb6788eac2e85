"""One look at the shop, through Cypher or from memory. Requests cannot tell which."""

from copy import copy
from functools import cached_property
from typing import cast

import numpy as np

from graphrec.core.keys import keys_of
from graphrec.core.sparse import Ints, Mask, index_of
from graphrec.core.workers import Workers
from graphrec.engine.ranking import Shelf
from graphrec.errors import unknown
from graphrec.methods.scoring import Ranker, make_shelf
from graphrec.model.model import Model, ModelSlices
from graphrec.settings import Settings
from graphrec.snapshot.overlay import OverlayModel
from graphrec.store import facts, lookup
from graphrec.store.current import Build, read_changes
from graphrec.store.database import Database
from graphrec.store.lookup import Holdings, ItemName
from graphrec.store.models import StoredModel
from graphrec.store.stock import has_changes, read_stock

CONCEPTS_REMEMBERED = 256


class View:
    """The current build at one revision.

    Items are numbered as in the build. Where it takes no updates, those loaded since come after,
    and can only fill a list.
    """

    def __init__(self, database: Database, build: Build, settings: Settings) -> None:
        self.database, self.settings = database, settings
        self.stored = StoredModel(database, build)
        self.model: ModelSlices = self.stored
        self._take_stock(read_stock(database, build))

    def _take_stock(self, stock: tuple[Ints, Ints]) -> None:
        overview = self.stored.overview
        later, self._withdrawn = stock
        self._fillers = np.sort(later[overview.find(later) < 0])
        self.item_keys = np.concatenate([overview.item_keys, self._fillers])
        self._shelf = make_shelf(overview, self.settings, ~np.isin(self.item_keys, self._withdrawn))

    def at(self, build: Build, since: int) -> View:
        """The same build, with what has changed after the revision `since`."""
        view = copy(self)
        vars(view).pop("ranker", None)
        view.model = view.stored = self.stored.at(self.database, build)
        if view.stored.overview is not self.stored.overview or has_changes(self.database, since):
            view._take_stock(read_stock(self.database, build))
        return view

    @cached_property
    def ranker(self) -> Ranker:
        return Ranker(self.model, self.settings)

    def positions(self, keys: Ints) -> Ints:
        """-1 for an item that is newer still."""
        found = self.stored.overview.find(keys)
        if len(self._fillers):
            later = index_of(self._fillers, keys)
            found[later >= 0] = later[later >= 0] + len(self.stored.overview.item_keys)
        return found

    def shelf(self, within: str | None, excluded: Ints) -> Shelf:
        if within is None and not len(excluded):
            return self._shelf
        allowed = self._shelf.allowed & (True if within is None else self.within(within))
        allowed[(items := self.positions(excluded))[items >= 0]] = False
        order = self._shelf.by_popularity
        return self._shelf._replace(allowed=allowed, by_popularity=order[allowed[order]])

    def within(self, concept: str) -> Mask:
        return np.isin(self.item_keys, lookup.items_within(self.database, concept))

    def holdings(self, user_id: str) -> Holdings:
        found = lookup.read_holdings(self.database, keys_of([user_id]), Workers(1))
        if user_id not in found:
            raise unknown("user", user_id)
        return found[user_id]

    def names(self, keys: Ints) -> dict[int, ItemName]:
        """Has an entry for each of `keys` that is an item."""
        return lookup.name_items(self.database, keys)

    def user_ids(self, keys: Ints) -> dict[int, str]:
        """Has an entry for each of `keys` that is a user."""
        return lookup.name_users(self.database, keys)

    def model_of_all(self, needs_edges: bool, workers: Workers) -> Model:
        """Unless `needs_edges`, it may lack trust and links."""
        keys = facts.read_users(self.database).keys
        return self.stored.whole(keys, workers) if needs_edges else self.stored.without_edges(keys)

    def in_memory(self, workers: Workers) -> MemoryView:
        return MemoryView(self, workers)


class MemoryView(View):
    """Holds the whole model, every user's items and every item's name."""

    def __init__(self, view: View, workers: Workers) -> None:
        vars(self).update(vars(view))
        vars(self).pop("ranker", None)
        self._workers = Workers(workers.threads)
        user_keys = facts.read_users(self.database).keys
        self.users = lookup.read_holdings(self.database, user_keys, workers)
        self._ids = {holdings.key: id for id, holdings in self.users.items()}
        self._names = lookup.name_items(self.database, facts.read_items(self.database).keys)
        whole = self.stored.whole(user_keys, workers)
        self.model: OverlayModel = OverlayModel(whole.overview, whole)
        # This view may outlive its build, and the labels with it.
        self.stored.cluster_labels  # noqa: B018
        self._within: dict[str, Mask] = {}

    def at(self, build: Build, since: int) -> MemoryView:
        """Catch up: only the changed users and items are read again."""
        view = cast(MemoryView, super().at(build, since))
        news = read_changes(self.database, since, True, True)
        changed = lookup.read_holdings(self.database, news.users, self._workers)
        if len(news.items) or view.item_keys is not self.item_keys:
            self._names.update(lookup.name_items(self.database, news.items))
            view._within = {}
        # An item that has left the stock may have left the graph, along with its last buyer.
        if view._withdrawn is not self._withdrawn and len(
            left := np.setdiff1d(view._withdrawn, self._withdrawn)
        ):
            for key in np.setdiff1d(left, lookup.known_keys(self.database, "item", left)).tolist():
                self._names.pop(key, None)
        view.model = view.stored.renewed(self.model, news)
        self.users.update(changed)
        self._ids.update({holdings.key: id for id, holdings in changed.items()})
        for key in np.setdiff1d(news.forgotten, keys_of(changed)).tolist():
            self.users.pop(self._ids.pop(key, ""), None)
        return view

    def within(self, concept: str) -> Mask:
        if (found := self._within.get(concept)) is None:
            if len(self._within) >= CONCEPTS_REMEMBERED:
                self._within.clear()
            found = self._within[concept] = super().within(concept)
        return found

    def holdings(self, user_id: str) -> Holdings:
        if (found := self.users.get(user_id)) is None:
            raise unknown("user", user_id)
        return found

    def names(self, keys: Ints) -> dict[int, ItemName]:
        return self._names

    def user_ids(self, keys: Ints) -> dict[int, str]:
        return self._ids

    def model_of_all(self, needs_edges: bool, workers: Workers) -> Model:
        return self.model.whole()

    def in_memory(self, workers: Workers) -> MemoryView:
        return self
