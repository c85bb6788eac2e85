"""Every user's id and seen items in memory: a few arrays, and a dict of those who have changed."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.core.keys import key_of
from graphrec.core.sparse import NO_KEYS, Ints, indptr_from, renewed_keys, spliced, stacked
from graphrec.store.lookup import SeenItems

# Changes are merged in, which copies the arrays, once they are of this share of users.
CHANGED_SHARE = 1 / 100


class User(NamedTuple):
    id: str
    seen: SeenItems


class PackedUsers(NamedTuple):
    """In the order of their keys. Each of the others is an indptr and its entries: UTF-8 bytes for
    `ids`, and the keys of items.
    """

    keys: Ints
    ids: Sequence[NDArray[Any]]
    owned: Sequence[Ints]
    rejected: Sequence[Ints]

    @classmethod
    def of(cls, found: Mapping[str, SeenItems]) -> PackedUsers:
        ids = sorted(found, key=lambda id: found[id].key)
        texts, seen = [id.encode() for id in ids], [found[id] for id in ids]
        letters = np.frombuffer(b"".join(texts), np.uint8)
        return cls(
            np.array([own.key for own in seen], np.int64),
            (indptr_from(list(map(len, texts))), letters),
            _rows([own.owned for own in seen]),
            _rows([own.rejected for own in seen]),
        )

    @classmethod
    def joined(cls, blocks: Sequence[PackedUsers]) -> PackedUsers:
        """Each block's keys come after those of the one before."""
        keys, *parts = zip(*blocks, strict=True)
        return cls(np.concatenate(keys), *(stacked(list(part)) for part in parts))

    def renewed(self, gone: Ints, fresh: PackedUsers) -> PackedUsers:
        keys, picks = renewed_keys(self.keys, gone, fresh.keys)
        parts, lengths = [], np.zeros(len(keys), np.int64)
        for old, (indptr, entries) in zip(self[1:], fresh[1:], strict=True):
            lengths[picks < 0] = np.diff(indptr)
            parts.append(spliced(old, (indptr_from(lengths), entries), picks))
        return PackedUsers(keys, *parts)

    def id_at(self, place: int) -> str:
        return _row(self.ids, place).tobytes().decode()

    def seen_at(self, place: int) -> SeenItems:
        key = self.keys.item(place)
        return SeenItems(key, _row(self.owned, place), _row(self.rejected, place))

    def all_ids(self) -> list[str]:
        indptr, text = self.ids[0].tolist(), self.ids[1].tobytes()
        return [text[first:stop].decode() for first, stop in pairwise(indptr)]


class Users(NamedTuple):
    """`changed` is by key, and has None for those who are gone. Threads may read as one writes."""

    packed: PackedUsers
    changed: dict[int, User | None]

    def seen_by(self, id: str) -> SeenItems | None:
        key = key_of(id)
        if key in self.changed:
            user = self.changed[key]
            return user.seen if user else None
        place = self._place_of(key)
        return self.packed.seen_at(place) if place >= 0 else None

    def id_of(self, key: int) -> str | None:
        if key in self.changed:
            user = self.changed[key]
            return user.id if user else None
        place = self._place_of(key)
        return self.packed.id_at(place) if place >= 0 else None

    def merged(self) -> PackedUsers:
        if not (changed := self.changed.copy()):
            return self.packed
        fresh = PackedUsers.of(dict(filter(None, changed.values())))
        return self.packed.renewed(np.array(list(changed), np.int64), fresh)

    def merged_if_due(self) -> Users:
        """Nothing of a user who is gone is kept for later."""
        is_due = len(self.changed) > CHANGED_SHARE * len(self.packed.keys)
        return Users(self.merged(), {}) if is_due or None in self.changed.values() else self

    def forget(self, keys: Ints) -> None:
        self.changed.update({key: None for key in keys.tolist() if self.id_of(key) is not None})

    def _place_of(self, key: int) -> int:
        keys = self.packed.keys
        place = int(keys.searchsorted(key))
        return place if place < len(keys) and keys.item(place) == key else -1


def _rows(rows: Sequence[Ints]) -> tuple[Ints, Ints]:
    return indptr_from(list(map(len, rows))), np.concatenate([NO_KEYS, *rows])


def _row(rows: Sequence[Ints], place: int) -> Ints:
    indptr, entries = rows
    return entries[indptr.item(place) : indptr.item(place + 1)]
