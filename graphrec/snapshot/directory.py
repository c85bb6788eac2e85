"""What a list needs beside the model: ids and titles, what users have had, and concepts."""

from collections.abc import Mapping

import numpy as np

from graphrec.core.keys import keys_of
from graphrec.core.sparse import NO_KEYS, Ints
from graphrec.core.workers import Workers
from graphrec.errors import unknown
from graphrec.results import ItemName
from graphrec.snapshot.fields import Fields, MemoryFields
from graphrec.snapshot.recorded import Recorded
from graphrec.snapshot.users import PackedUsers, User, Users
from graphrec.store import facts, lookup
from graphrec.store.batches import NODES
from graphrec.store.current import ChangeSet
from graphrec.store.database import Database
from graphrec.store.lookup import Hiding, SeenItems


class Directory:
    """Asks the server each time."""

    def __init__(self, database: Database, hiding: Hiding) -> None:
        self.database = database
        self.hiding = hiding
        self.fields = Fields(database)

    def seen_by(self, user_id: str) -> SeenItems:
        found = self._read_seen(keys_of([user_id]))
        if user_id not in found:
            raise unknown("user", user_id)
        return found[user_id]

    def item_names(self, keys: Ints) -> Mapping[int, ItemName]:
        """Has an entry for each of `keys` that is an item."""
        return lookup.name_items(self.database, keys)

    def user_ids(self, keys: Ints) -> Mapping[int, str]:
        """Has an entry for each of `keys` that is a user."""
        return lookup.name_users(self.database, keys)

    def read_users(self, user_keys: Ints, workers: Workers) -> Users:
        """`user_keys` are sorted. Each block is made compact as it arrives."""
        blocks = workers.here.map_blocks(
            "Reading interactions",
            lambda first, stop: PackedUsers.of(self._read_seen(user_keys[first:stop])),
            len(user_keys),
            NODES,
        )
        return Users(PackedUsers.joined(blocks), {})

    def renewed(self, users: Users, changes: ChangeSet) -> Users:
        found = self._read_seen(changes.users)
        users.changed.update({seen.key: User(id, seen) for id, seen in found.items()})
        users.forget(np.setdiff1d(changes.forgotten, keys_of(found)))
        return users.merged_if_due()

    def _read_seen(self, user_keys: Ints) -> dict[str, SeenItems]:
        return lookup.read_seen(self.database, user_keys, self.hiding)


class MemoryDirectory(Directory):
    """All snapshots of a build share one, since a copy for each would cost more than a change.

    An older snapshot may so know of newer purchases, which only hides them sooner.
    """

    def __init__(self, source: Directory, users: Users) -> None:
        super().__init__(source.database, source.hiding)
        self.users = users
        self.fields: MemoryFields = MemoryFields(self.database)
        self._names = lookup.name_items(self.database, facts.read_items(self.database).keys)

    def catch_up(self, changes: ChangeSet, left_stock: Ints) -> None:
        """Of items. One that has left the stock may have left the graph, with its last buyer."""
        self._names.update(lookup.name_items(self.database, changes.items))
        if len(changes.items):
            self.fields.catch_up(changes.items)
        if len(left_stock):
            remaining = lookup.known_keys(self.database, "item", left_stock)
            for key in np.setdiff1d(left_stock, remaining).tolist():
                self._names.pop(key, None)

    def take(self, recorded: Recorded) -> None:
        events = recorded.events
        rows = list(
            zip(*(events[name].tolist() for name in ("item", "kind", "rating")), strict=True)
        )
        bounds = np.append(events["user"].searchsorted(recorded.user_keys), len(rows)).tolist()
        for place, key in enumerate(recorded.user_keys.tolist()):
            user = recorded.users[place]
            rejected = earlier.rejected if (earlier := self.users.seen_by(user.id)) else NO_KEYS
            if user.rejected:
                rejected = np.union1d(rejected, user.rejected)
            owned = self.hiding.owned(rows[bounds[place] : bounds[place + 1]])
            self.users.changed[key] = User(user.id, SeenItems(key, owned, rejected))

    def seen_by(self, user_id: str) -> SeenItems:
        if (found := self.users.seen_by(user_id)) is None:
            raise unknown("user", user_id)
        return found

    def item_names(self, keys: Ints) -> Mapping[int, ItemName]:
        return self._names

    def user_ids(self, keys: Ints) -> Mapping[int, str]:
        return {key: id for key in keys.tolist() if (id := self.users.id_of(key)) is not None}
