"""One look at the shop, through Cypher or from memory. Requests cannot tell which."""

from copy import copy
from functools import cached_property

import numpy as np

from graphrec.engine.arrays import Ints, positions
from graphrec.engine.ranking import Shelf
from graphrec.engine.workers import Workers
from graphrec.methods.model import Model, ModelSlices
from graphrec.methods.scoring import Ranker, make_shelf
from graphrec.settings import Settings
from graphrec.store import facts, lookup
from graphrec.store.lookup import ItemName
from graphrec.store.models import StoredModel


class View:
    """The current build at one revision.

    Items are numbered as in the build. Those loaded since come after, and can only fill a list.
    """

    def __init__(self, stored: StoredModel, settings: Settings, revision: int) -> None:
        self.stored, self.database, self.settings = stored, stored.database, settings
        self.model: ModelSlices = stored
        self._stock: tuple[Ints, ...] = ()
        self._take_stock(revision)

    def _take_stock(self, revision: int) -> None:
        overview, earlier = self.stored.overview, self._stock
        self.revision = revision
        self._stock = later, withdrawn = lookup.read_stock(self.database, self.stored.built_at)
        if earlier and all(map(np.array_equal, earlier, self._stock)):
            return
        self._newcomers = np.sort(later[positions(overview.item_keys, later) < 0])
        self.item_keys = np.concatenate([overview.item_keys, self._newcomers])
        self._shelf = make_shelf(overview, self.settings, ~np.isin(self.item_keys, withdrawn))

    def at(self, revision: int) -> "View":
        """The same build, with what has changed since."""
        view = copy(self)
        view._take_stock(revision)
        return view

    @cached_property
    def ranker(self) -> Ranker:
        return Ranker(self.model, self.settings)

    def positions(self, keys: Ints) -> Ints:
        """-1 for an item that is newer still."""
        built = positions(self.stored.overview.item_keys, keys)
        if not len(self._newcomers):
            return built
        new = positions(self._newcomers, keys)
        return np.where(new >= 0, new + len(self.stored.overview.item_keys), built).astype(np.int32)

    def shelf(self, within: str | None, excluded: Ints) -> Shelf:
        if within is None and not len(excluded):
            return self._shelf
        allowed = self._shelf.allowed & ~np.isin(self.item_keys, excluded)
        if within is not None:
            allowed &= np.isin(self.item_keys, lookup.items_within(self.database, within))
        order = self._shelf.by_popularity
        return self._shelf._replace(allowed=allowed, by_popularity=order[allowed[order]])

    def owned(self, user_id: str) -> Ints:
        """The keys of a user's items."""
        return lookup.owned_by(self.database, user_id)

    def names(self, keys: Ints) -> dict[int, ItemName]:
        """Has an entry for each of `keys` that is an item."""
        return lookup.name_items(self.database, keys)

    def in_memory(self, workers: Workers) -> "MemoryView":
        return MemoryView(self, workers)


class MemoryView(View):
    """Holds the whole model, every user's items and every item's name."""

    def __init__(self, view: View, workers: Workers) -> None:
        vars(self).update(vars(view))
        vars(self).pop("ranker", None)
        self._workers = workers
        users = facts.read_users(self.database)
        self.users: dict[str, tuple[int, Ints]] = self._read_users(users)
        self._names = lookup.name_items(self.database, self.item_keys)
        self.whole: Model = self.stored.whole(users.keys, workers)
        self.model = self.whole

    def at(self, revision: int) -> "MemoryView":
        """Catch up: only the changed users and items are read again."""
        view = copy(self)
        view._take_stock(revision)
        changed = facts.read_changed_users(self.database, self.revision)
        self.users.update(self._read_users(changed))
        changed_items, _ = lookup.read_stock(self.database, self.revision)
        self._names.update(lookup.name_items(self.database, changed_items))
        self.stored.refresh_pheromone(self.whole, changed.keys)
        return view

    def owned(self, user_id: str) -> Ints:
        return self.users[user_id][1] if user_id in self.users else super().owned(user_id)

    def names(self, keys: Ints) -> dict[int, ItemName]:
        return self._names

    def in_memory(self, workers: Workers) -> "MemoryView":
        return self

    def _read_users(self, users: facts.Names) -> dict[str, tuple[int, Ints]]:
        """Each id's key, and the keys of its items."""
        owned = facts.read_owned(self.database, users.keys, self._workers)
        return dict(zip(users.ids, zip(users.keys.tolist(), owned, strict=True), strict=True))
