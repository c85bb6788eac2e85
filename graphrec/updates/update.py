"""One transaction's changes to a build: users' rows and edges, by the code that built them."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from graphrec.core.sparse import NO_KEYS, Csr, Ints, Mask, empty_csr, index_of
from graphrec.core.workers import Workers
from graphrec.engine.concept_similarity import concept_vectors
from graphrec.engine.trust.credit import MOST_PASSED, bounded, on_edges
from graphrec.engine.trust.direct import HUB_RATERS
from graphrec.engine.trust.graph import trust_graph
from graphrec.methods import parts
from graphrec.methods.kits import UserKit
from graphrec.model import weighting as votes
from graphrec.model.facts import Concepts, Credit, Events, Facts
from graphrec.model.model import Model
from graphrec.model.trust_builder import TrustBuilder, edge_credit
from graphrec.settings import request_settings
from graphrec.store import edits, nodes
from graphrec.store.current import Build, read_changes
from graphrec.store.database import Transaction
from graphrec.store.edits import KeyedEdges
from graphrec.store.facts import (
    assemble_follows,
    read_event_columns,
    read_first_raters,
    read_follows,
    read_raters,
)
from graphrec.store.feedback import read_credit
from graphrec.store.models import StoredModel
from graphrec.store.packing import pack_rows
from graphrec.updates.items import Placer
from graphrec.updates.ratings_cache import RatingsCache

# So many make an item a crowd even after some have been filtered out or forgotten.
FIRST_RATERS = HUB_RATERS * 6 // 5


class Update:
    """The facts are written first. Users and items are given by their keys."""

    def __init__(
        self, transaction: Transaction, build: Build, settings: Mapping[str, Any], workers: Workers
    ) -> None:
        self.transaction, self.stored = transaction, StoredModel(transaction, build)
        self.settings, self._workers = request_settings(build.settings, settings), workers
        self._kit = self.stored.read_record("user kit", UserKit)
        self._placer = Placer(self._kit, self.settings, workers)
        self.ledger = RatingsCache.empty(build.revision)

    def continued(self, transaction: Transaction, build: Build) -> Update:
        later = copy(self)
        later.transaction, later.stored = transaction, self.stored.at(transaction, build)
        later._placer = copy(self._placer)
        return later

    @property
    def revision(self) -> int:
        return self.stored.build.revision

    def add_items(self, keys: Ints) -> None:
        """Place those that the build itself lacks. Their buyers' rows depend on their clusters."""
        found = self.stored.overview.find(keys)
        if not len(keys := keys[(found < 0) | (found >= self.stored.overview.built)]):
            return
        buyers = np.sort(read_raters(self.transaction, keys)[0])
        self._placer.place(self.transaction, self.stored, keys, self._read_facts(buyers))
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

        `learn` may add credit first. By then the ledger covers `more_items` too.
        """
        if not len(user_keys := np.unique(user_keys)):
            return
        kit, build = self._kit, self.stored.build.number
        follows = self.stored.build.has_follows and not kit.rule.by_cluster
        stated = read_follows(self.transaction, user_keys) if follows else [NO_KEYS] * 3
        facts = self._catch_up(user_keys)
        self._cover(user_keys, more_items, stated[1])
        ledger, overview = self.ledger, self.stored.overview
        chosen, keys = index_of(ledger.user_keys, user_keys), ledger.user_keys
        builder = TrustBuilder(
            ledger.ratings, overview.item_clusters, kit.rule, self.settings, self._workers, chosen
        )
        if learn:
            learn(builder)
        trails = edge_credit(
            read_credit(self.transaction, user_keys), keys, overview, self.settings
        )
        graph, learned, passed, active = builder.trust(
            self._tastes, assemble_follows(keys, *stated), trails
        )
        ends = keys[graph.sources], keys[graph.targets]
        new = KeyedEdges(*ends, graph.clusters, graph.trust, graph.affinity, learned, passed)
        ids, old = edits.read_edges(self.transaction, build, user_keys)
        edits.join_clusters(self.transaction, build, user_keys, active().take(chosen))
        edits.replace_edges(self.transaction, build, ids, old, new, kit.rule.by_cluster)
        if kit.rule.by_cluster:
            rows = parts.cluster_order(ledger.votes.take(chosen), overview.item_clusters)
        else:
            rows = kit.weighting.history(facts, kit.dislikes).take(
                index_of(facts.user_keys, user_keys)
            )
        edits.replace_packed(self.transaction, build, "preferences", user_keys, pack_rows(rows))

    def near(self, user_keys: Ints) -> Model:
        """All that these users' credit can reach."""
        return self.stored.near(user_keys, max(self.settings.depth, 2))

    def pass_on(self, credit: Credit) -> None:
        """Add to the credit that edges have from other users' feedback."""
        if not len(sources := np.unique(credit.sources)):
            return
        build = self.stored.build.number
        ids, old = edits.read_edges(self.transaction, build, sources, np.unique(credit.targets))
        order = np.lexsort((old.targets, old.clusters, old.sources))
        ids, old, keys = ids[order], old.take(order), np.union1d(sources, old.targets)
        ends = index_of(keys, old.sources), index_of(keys, old.targets)
        graph = trust_graph(len(keys), *ends, old.clusters, *[old.trust] * 4)
        trails = edge_credit(credit, keys, self.stored.overview, self.settings)
        passed = (old.passed + on_edges(graph, trails)[1]).round(12)
        learned = old.learned / bounded(old.passed, MOST_PASSED) * bounded(passed, MOST_PASSED)
        new = old._replace(learned=learned.round(12), passed=passed)
        edits.replace_edges(self.transaction, build, ids, old, new, True)

    def _read_facts(self, user_keys: Ints) -> Facts:
        """The events that the build's settings admit. Items are numbered by their own keys."""
        users, items, ratings, at, kinds, reviews = read_event_columns(
            self.transaction, user_keys, False, Workers(1)
        )
        item_keys, items = np.unique(items, return_inverse=True)
        events, nobody = Events(index_of(user_keys, users), items, ratings, at), empty_csr(0)
        facts = Facts(
            user_keys,
            item_keys,
            events,
            kinds,
            reviews,
            Concepts.none(0),
            reviews[:0],
            NO_KEYS,
            nobody,
        )
        return votes.with_likes(votes.passing(facts, self.settings), self._kit.weighting.scale.high)

    def _enter(self, facts: Facts, gone: Ints) -> Facts:
        """Put users in the ledger. Returns their facts with items numbered as in the build."""
        overview, weighting = self.stored.overview, self._kit.weighting
        events = facts.events._replace(items=overview.find(facts.item_keys)[facts.events.items])
        facts = replace(facts, events=events, item_keys=overview.item_keys).keeping(
            events.items >= 0
        )
        ratings = weighting.ratings(facts)
        if self._kit.rule.by_cluster:
            ratings = parts.cluster_order(ratings, overview.item_clusters)
        self.ledger = self.ledger.renewed(gone, facts.user_keys, ratings, weighting.votes(facts))
        return facts

    def _catch_up(self, user_keys: Ints) -> Facts:
        """Read these users, and any whose facts have changed. Items new to the build join it."""
        changed = gone = NO_KEYS
        # Those whom the transaction itself has changed are among `user_keys`.
        if len(self.ledger.user_keys) and self.ledger.revision < self.revision - 1:
            changed, _, gone = read_changes(self.transaction, self.ledger.revision, False, False)
        facts = self._read_facts(np.union1d(user_keys, changed))
        own = np.isin(facts.user_keys, user_keys)[facts.events.users]
        items = facts.item_keys[np.unique(facts.events.items[own])]
        if len(unknown := items[self.stored.overview.find(items) < 0]):
            self._placer.place(self.transaction, self.stored, unknown, facts)
        self.ledger = self.ledger._replace(revision=self.revision)
        return self._enter(facts, gone)

    def _cover(self, user_keys: Ints, more_items: Ints, more_users: Ints) -> None:
        ledger = self.ledger
        own = ledger.ratings.take(index_of(ledger.user_keys, user_keys)).indices
        items = np.union1d(self.stored.overview.item_keys[own], more_items)
        items = items[index_of(ledger.covered, items) < 0]
        raters, crowds = read_raters(self.transaction, items, FIRST_RATERS)
        self._admit(np.append(raters, more_users))
        crowded = ledger.crowded
        for item_key in crowds.tolist():
            if self._admit_first_raters(item_key):
                crowded = np.append(crowded, item_key)
            else:
                self._admit(read_raters(self.transaction, np.array([item_key]))[0])
        if len(crowded) and np.isin(more_items, crowded).any():
            # Credit follows the paths to an item's likers, who need not be among its first raters.
            self._admit(self.near(user_keys).user_keys)
        covered = np.insert(ledger.covered, np.searchsorted(ledger.covered, items), items)
        self.ledger = self.ledger._replace(covered=covered, crowded=crowded)

    def _admit_first_raters(self, item_key: int) -> bool:
        """Returns whether they are a crowd still, after the build's filters."""
        self._admit(firsts := read_first_raters(self.transaction, item_key, FIRST_RATERS))
        rated = self.ledger.ratings.take(index_of(self.ledger.user_keys, firsts)).indices
        return bool(
            np.count_nonzero(self.stored.overview.item_keys[rated] == item_key) > HUB_RATERS
        )

    def _admit(self, user_keys: Ints) -> None:
        if len(missing := self.ledger.lacks(user_keys)):
            self._enter(self._read_facts(missing), NO_KEYS)

    def _tastes(self, needed: Mask) -> Csr:
        users = np.flatnonzero(needed)
        concepts = self._placer.concept_matrix(self.stored)
        return concept_vectors(self.ledger.votes.take(users), concepts).spread(users, len(needed))
