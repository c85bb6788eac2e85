"""One transaction's changes to a build: users' rows and edges, by the code that built them."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from graphrec.core.event_kinds import kind_weights
from graphrec.core.sparse import NO_KEYS, Csr, Ints, Mask, empty_csr, index_of
from graphrec.core.workers import Workers
from graphrec.engine.concept_similarity import concept_vectors
from graphrec.engine.trust.credit import MOST_PASSED, EdgeCredit, bounded, on_edges
from graphrec.engine.trust.direct import HUB_RATERS
from graphrec.engine.trust.graph import trust_graph
from graphrec.model.delta import Delta
from graphrec.model.facts import Concepts, Credit, Events, Facts
from graphrec.model.history import history_of_votes
from graphrec.model.model import Model
from graphrec.model.privacy import LEAST_OTHERS
from graphrec.model.specs import (
    CONCEPT_KEYS,
    CONCEPTS,
    HISTORY,
    HOLDERS,
    ITEM_CLUSTERS,
    TRUST_CONFIG,
    WEIGHTING,
)
from graphrec.model.tables import Scope
from graphrec.model.trust_builder import TrustBuilder, TrustConfig, cluster_order, edge_credit
from graphrec.model.weighting import EventWeighting, passing, with_likes
from graphrec.settings import request_settings
from graphrec.signals.base import Change, ChangedUsers, LostHolders
from graphrec.signals.registry import SIGNALS
from graphrec.store import edits, nodes
from graphrec.store.current import Build, read_changes
from graphrec.store.database import Transaction
from graphrec.store.facts import (
    assemble_follows,
    read_event_columns,
    read_first_raters,
    read_follows,
    read_raters,
)
from graphrec.store.feedback import read_credit
from graphrec.store.models import StoredModel
from graphrec.store.removals import read_few_holders
from graphrec.updates.items import place_items
from graphrec.updates.ratings_cache import RatingsCache

# So many make an item a hub even after some have been filtered out or forgotten.
FIRST_RATERS = HUB_RATERS * 6 // 5


class Update:
    """It follows facts that its transaction has already written. Users and items are keys."""

    def __init__(
        self, transaction: Transaction, build: Build, settings: Mapping[str, Any], workers: Workers
    ) -> None:
        self.transaction = transaction
        self.stored = StoredModel(transaction, build)
        self.settings = request_settings(build.settings, settings)
        self.cache = RatingsCache.empty(build.revision)
        self._workers = workers
        self._weighting = EventWeighting.from_table(self.stored.table(WEIGHTING))
        self._config = TrustConfig.from_table(self.stored.table(TRUST_CONFIG))

    def continued(self, transaction: Transaction, build: Build) -> Update:
        """For a later transaction. This one stays as it is, in case that one fails."""
        later = copy(self)
        later.transaction, later.stored = transaction, self.stored.at(transaction, build)
        return later

    @property
    def revision(self) -> int:
        return self.stored.build.revision

    def add_items(self, keys: Ints) -> None:
        """Place those that the build itself lacks. Their buyers' rows depend on their clusters."""
        found = self.stored.items.find(keys)
        keys = keys[(found < 0) | (found >= self.stored.items.n_built)]
        if not len(keys):
            return
        buyers = np.sort(read_raters(self.transaction, keys)[0])
        self._place(keys, self._read_facts(buyers))
        if self.stored.build.is_current:
            nodes.touch_users(self.transaction, buyers, self.revision)
        self.refresh(buyers)

    def refresh(
        self,
        user_keys: Ints,
        more_items: Ints = NO_KEYS,
        learn: Callable[[TrustBuilder], None] | None = None,
    ) -> None:
        """Compute these users' rows and edges again.

        `learn` may add credit first. By then the cache covers `more_items` too.
        """
        user_keys = np.unique(user_keys)
        if not len(user_keys):
            return
        follows = self.stored.build.has_follows and not self._config.by_cluster
        stated = read_follows(self.transaction, user_keys) if follows else [NO_KEYS] * 3
        self._catch_up(user_keys)
        self._cover(user_keys, more_items, stated[1])
        keys, clusters = self.cache.user_keys, self._item_clusters
        chosen = index_of(keys, user_keys)
        builder = TrustBuilder(
            self.cache.ratings, clusters, self._config, self.settings, self._workers, chosen
        )
        if learn:
            learn(builder)
        credit = self._edge_credit(read_credit(self.transaction, user_keys), keys)
        history, stated_trust = self.cache.history, assemble_follows(keys, *stated)
        self._tell_signals(
            ChangedUsers(keys, builder, self._profiles, stated_trust, credit, history)
        )
        self._apply(Delta({HISTORY: (user_keys, history.take(chosen))}))

    def forget(self, user_key: int) -> None:
        self.cache = self.cache.renewed(
            np.array([user_key]), NO_KEYS, empty_csr(0), HISTORY.empty(0)
        )

    def recount_holders(self, user_keys: Ints, item_keys: Ints) -> None:
        """These items may have lost these holders. Paths through too few others end at once."""
        if not self.stored.has(HOLDERS) or not len(item_keys):
            return
        items = self.stored.items.find(item_keys)
        self._tell_signals(LostHolders(user_keys, items[items >= 0]))
        weights = kind_weights(self.stored.kinds, self.settings.event_weights)
        ignored = [kind for kind, weight in weights.items() if not weight]
        few = read_few_holders(self.transaction, item_keys, ignored)
        items = self.stored.items.find(np.array([own.item for own in few], np.int64))
        counts = np.array([len(own.users) + own.guests for own in few])
        before = np.where(items >= 0, self.stored.table(HOLDERS)["holders"][items], 0)
        if (fell := counts < before).any():
            self._apply(Delta({HOLDERS: (items[fell], HOLDERS.table(holders=counts[fell]))}))
        # An item may have gained holders since the build, and so have given edges until now.
        lost = [
            own.users
            for own, count in zip(few, before, strict=True)
            if len(own.users) < count or len(own.users) == LEAST_OTHERS
        ]
        left = np.unique(np.fromiter(chain.from_iterable(lost), np.int64))
        nodes.mark("user", self.transaction, left, self.revision)
        self.refresh(left)

    def near(self, user_keys: Ints) -> Model:
        """All that these users' credit can reach, so that their edges are read only once."""
        stored = self.stored
        keys, graph = stored.subgraph(user_keys, max(self.settings.depth, 2))
        own = index_of(keys, np.sort(user_keys))
        rows = stored.read_rows(stored.sliced(Scope.USER_ROWS), keys[own])[1]
        tables = {spec: table.spread(own, len(keys)) for spec, table in rows.items()}
        tables |= {spec: stored.table(spec) for spec in stored.specs if spec.is_read_first}
        return Model(stored.items, keys, tables, graph, stored.blend)

    def pass_on(self, credit: Credit) -> None:
        """Add to the credit that edges have from other users' feedback."""
        sources, build = np.unique(credit.sources), self.stored.build.number
        if not len(sources):
            return
        ids, old = edits.read_edges(self.transaction, build, sources, np.unique(credit.targets))
        order = np.lexsort((old.targets, old.clusters, old.sources))
        ids, old, keys = ids[order], old.take(order), np.union1d(sources, old.targets)
        ends = index_of(keys, old.sources), index_of(keys, old.targets)
        graph = trust_graph(len(keys), *ends, old.clusters, *[old.trust] * 4)
        passed = (old.passed + on_edges(graph, self._edge_credit(credit, keys))[1]).round(12)
        learned = old.learned / bounded(old.passed, MOST_PASSED) * bounded(passed, MOST_PASSED)
        new = old._replace(learned=learned.round(12), passed=passed)
        edits.replace_edges(self.transaction, build, ids, old, new, True)

    @property
    def _item_clusters(self) -> Ints:
        return self.stored.table(ITEM_CLUSTERS)["cluster"]

    def _apply(self, delta: Delta) -> None:
        edits.apply_delta(self.transaction, self.stored, delta)

    def _tell_signals(self, change: Change) -> None:
        for name in self.stored.blend.signals:
            self._apply(SIGNALS[name](self.stored, self.settings).update(self.stored, change))

    def _place(self, keys: Ints, facts: Facts) -> None:
        place_items(self.transaction, self.stored, keys, facts, self.settings, self._workers)

    def _edge_credit(self, credit: Credit, user_keys: Ints) -> EdgeCredit:
        return edge_credit(credit, user_keys, self.stored.items, self._item_clusters, self.settings)

    def _read_facts(self, user_keys: Ints) -> Facts:
        """The events that the build's settings admit. Items are numbered by their own keys."""
        users, items, *values, kinds, reviews, _ = read_event_columns(
            self.transaction, user_keys, False, Workers(1)
        )
        item_keys, items = np.unique(items, return_inverse=True)
        events = Events(index_of(user_keys, users), items, *values)
        undescribed = Concepts.none(0), reviews[:0], NO_KEYS
        facts = Facts(user_keys, item_keys, events, kinds, reviews, *undescribed, empty_csr(0))
        facts = passing(facts, self.settings, self.stored.kinds)
        return with_likes(facts, self._weighting.scale.high)

    def _enter(self, facts: Facts, gone: Ints) -> None:
        """Put users in the cache."""
        index, weighting = self.stored.items, self._weighting
        events = facts.events._replace(items=index.find(facts.item_keys)[facts.events.items])
        facts = replace(facts, events=events, item_keys=index.keys).keeping(events.items >= 0)
        ratings = weighting.ratings(facts)
        if self._config.by_cluster:
            ratings = cluster_order(ratings, self._item_clusters)
            history = history_of_votes(cluster_order(weighting.votes(facts), self._item_clusters))
        else:
            history = weighting.history(facts)
        self.cache = self.cache.renewed(gone, facts.user_keys, ratings, history)

    def _catch_up(self, user_keys: Ints) -> None:
        """Read these users, and any whose facts have changed. Items new to the build join it."""
        changed = gone = NO_KEYS
        # Those whom the transaction itself has changed are among `user_keys`.
        if len(self.cache.user_keys) and self.cache.revision < self.revision - 1:
            changed, _, gone = read_changes(self.transaction, self.cache.revision, False, False)
        facts = self._read_facts(np.union1d(user_keys, changed))
        own = np.isin(facts.user_keys, user_keys)[facts.events.users]
        items = facts.item_keys[np.unique(facts.events.items[own])]
        if len(unknown := items[self.stored.items.find(items) < 0]):
            self._place(unknown, facts)
        self.cache = self.cache._replace(revision=self.revision)
        self._enter(facts, gone)

    def _cover(self, user_keys: Ints, more_items: Ints, more_users: Ints) -> None:
        cache = self.cache
        own = cache.ratings.take(index_of(cache.user_keys, user_keys)).indices
        items = np.union1d(self.stored.items.keys[own], more_items)
        items = items[index_of(cache.covered, items) < 0]
        raters, new_hubs = read_raters(self.transaction, items, FIRST_RATERS)
        self._admit(np.append(raters, more_users))
        hubs = cache.hubs
        for item_key in new_hubs.tolist():
            if self._admit_first_raters(item_key):
                hubs = np.append(hubs, item_key)
            else:
                self._admit(read_raters(self.transaction, np.array([item_key]))[0])
        if len(hubs) and np.isin(more_items, hubs).any():
            # Credit follows the paths to an item's likers, who need not be among its first raters.
            self._admit(self.near(user_keys).user_keys)
        covered = np.insert(cache.covered, np.searchsorted(cache.covered, items), items)
        self.cache = self.cache._replace(covered=covered, hubs=hubs)

    def _admit_first_raters(self, item_key: int) -> bool:
        """Returns whether they are a hub still, after the build's filters."""
        self._admit(firsts := read_first_raters(self.transaction, item_key, FIRST_RATERS))
        rated = self.cache.ratings.take(index_of(self.cache.user_keys, firsts)).indices
        return bool(np.count_nonzero(self.stored.items.keys[rated] == item_key) > HUB_RATERS)

    def _admit(self, user_keys: Ints) -> None:
        if len(missing := self.cache.lacks(user_keys)):
            self._enter(self._read_facts(missing), NO_KEYS)

    def _profiles(self, needed: Mask) -> Csr:
        users = np.flatnonzero(needed)
        concepts = self.stored.table(CONCEPTS).csr()
        votes = self.cache.history.csr().take(users)
        # Only their items' rows, so that the work does not grow with the catalogue.
        items, columns = np.unique(votes.indices, return_inverse=True)
        own = concepts.take(items).to_scipy(len(self.stored.table(CONCEPT_KEYS)["key"]))
        return concept_vectors(votes._replace(indices=columns), own).spread(users, len(needed))
