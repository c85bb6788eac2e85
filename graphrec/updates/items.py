"""Items join a stored build."""

from functools import partial
from typing import Any

import numpy as np

from graphrec.core.sparse import Csr, Ints, csr_from, empty_csr, spliced, stack
from graphrec.core.workers import Workers
from graphrec.methods import newcomers as joining
from graphrec.methods.kits import ItemKit, Linking, UserKit
from graphrec.model.facts import Facts
from graphrec.model.model import Newcomers
from graphrec.settings import Settings
from graphrec.store import edits, nodes
from graphrec.store.batches import NODES, slices
from graphrec.store.builds import write_placing, write_similar
from graphrec.store.database import Transaction
from graphrec.store.facts import words_of
from graphrec.store.models import StoredModel
from graphrec.store.packing import pack_links, pack_record, pack_rows


class Placer:
    """Remembers the build's kit and its newcomers' rows. A copy may go on without harm to it."""

    def __init__(self, users: UserKit, settings: Settings, workers: Workers) -> None:
        self._users, self._settings, self._workers = users, settings, workers
        self._kit: ItemKit | None = None
        self._rows: dict[str, tuple[Ints, Csr]] = {}
        self._matrix: tuple[Newcomers, Any] | None = None

    def concept_matrix(self, stored: StoredModel) -> Any:
        """Every item by concept, weighted by rarity."""
        if self._matrix is None or self._matrix[0] is not stored.newcomers:
            rows = self._every(stored, "concepts", self._users.concepts)
            self._matrix = stored.newcomers, rows.to_scipy(int(rows.indices.max(initial=0)) + 1)
        return self._matrix[1]

    def place(
        self, transaction: Transaction, stored: StoredModel, keys: Ints, facts: Facts
    ) -> None:
        """Add items, or place newcomers again. `facts` tell who has them."""
        kit = self._kit = self._kit or stored.read_record("item kit", ItemKit)
        number, revision, built = stored.build.number, stored.build.revision, stored.overview.built
        write = partial(transaction.run, build=number)
        found = {row["key"]: row for row in transaction.read("read_newcomers", keys=keys.tolist())}
        unknown = np.sort(keys[stored.overview.find(keys) < 0])
        added = zip(stored.newcomers, Newcomers.blank(unknown), strict=True)
        stored.admit(newcomers := Newcomers._make(map(np.concatenate, added)))
        fresh = np.sort(stored.overview.find(keys))
        keys = stored.overview.item_keys[fresh]
        described = [found[key] for key in keys.tolist()]

        concepts = joining.concepts_of([item["concepts"] for item in described], kit, self._users)
        edits.replace_packed(transaction, number, "concepts", keys, pack_rows(concepts))
        items = stored.overview.find(facts.item_keys)[facts.pairs.items]
        users, height = facts.pairs.users[items >= 0], len(stored.overview.item_keys)
        buyers = csr_from(items[items >= 0], users, 1, height)
        clusters = joining.clusters_of(fresh, concepts, buyers, stored.overview, kit, self._workers)
        newcomers.clusters[fresh - built] = clusters
        newcomers.groups[fresh - built] = _groups(stored, fresh, [i["group"] for i in described])
        newcomers.revisions[fresh - built] = revision
        self._forget_rows(fresh - built)
        stored.admit(newcomers)

        count = self._settings.similar_items
        if kit.linking:
            titles = np.array([words_of(item["texts"]) for item in described], object)
            vectors = joining.vectors_of(titles, concepts, len(kit.concept_keys), kit.linking)
            edits.replace_packed(transaction, number, "terms", keys, pack_rows(vectors))
            similar = self._link(transaction, stored, fresh, kit.linking).firsts(count)
        else:
            every = self._every(stored, "concepts", self._users.concepts)
            similar = joining.closest_by_concepts(
                fresh, every, stored.overview, kit, count, self._workers
            )
        write("unplace_items", keys=keys.tolist(), revision=revision)
        all_keys = stored.overview.item_keys
        write_placing(write, all_keys, fresh, clusters, len(stored.overview.cluster_similarity))
        write_similar(write, all_keys, fresh, similar)
        packed = [pack_record(stored.newcomers)]
        edits.replace_packed(transaction, number, "newcomers", np.zeros(1, np.int64), packed)
        stored.build = stored.build._replace(placed=revision)

    def _link(
        self, transaction: Transaction, stored: StoredModel, fresh: Ints, linking: Linking
    ) -> Csr:
        """Returns the fresh items' nearest."""
        keys, (number, _, revision, *_) = stored.overview.item_keys, stored.build
        vectors = self._every(stored, "terms", linking.vectors)
        nearest, links, newcomers = joining.link(
            fresh, vectors, stored.newcomers, linking, self._settings, self._workers
        )
        stored.admit(newcomers)
        earlier = stored.read_rows("nearest", keys, fresh).indices
        edits.replace_packed(transaction, number, "nearest", keys[fresh], pack_rows(nearest))
        changed = np.unique(np.concatenate([fresh, nearest.indices, earlier]))
        old = stored.links_of(changed)[0]
        old = old._replace(rows=old.rows.spread(changed, len(keys)))
        merged = joining.merged_links(old, links, fresh, stored.overview.built)
        for items in (changed[batch] for batch in slices(len(changed), NODES)):
            packed = pack_links(merged.take(items))
            edits.replace_packed(transaction, number, "links", keys[items], packed)
        if stored.build.is_current:
            nodes.mark("item", transaction, keys[changed], revision)
        return nearest

    def _every(self, stored: StoredModel, name: str, of_build: Csr) -> Csr:
        """The build's rows and then the newcomers'. Only those placed since last time are read."""
        keys, revisions = stored.newcomers.keys, stored.newcomers.revisions
        seen, rows = self._rows.get(name, (revisions[:0], empty_csr(0)))
        picks = np.arange(len(keys))
        picks[np.pad(seen, (0, len(keys) - len(seen))) != revisions] = -1
        rows = Csr(*spliced(rows, stored.read_rows(name, keys, np.flatnonzero(picks < 0)), picks))
        self._rows = {**self._rows, name: (revisions, rows)}
        return stack([of_build, rows])

    def _forget_rows(self, places: Ints) -> None:
        """One transaction may place an item twice, at the same revision."""
        self._rows = {
            name: (np.where(np.isin(np.arange(len(seen)), places), 0, seen), rows)
            for name, (seen, rows) in self._rows.items()
        }


def _groups(stored: StoredModel, fresh: Ints, names: list[str | None]) -> list[int]:
    """The number of each one's product group: a placed sibling's, or else a new one."""
    overview, numbers = stored.overview, {}
    if "groups" in overview.extras and (wanted := [name for name in set(names) if name]):
        for name, keys in stored.reader.read("read_group_members", groups=wanted):
            siblings = np.setdiff1d(overview.find(np.array(keys)), [-1, *fresh])
            if len(siblings):
                numbers[name] = int(overview.extras["groups"][siblings[0]])
    places = zip(fresh.tolist(), names, strict=True)
    return [numbers.setdefault(name, place) if name else place for place, name in places]
