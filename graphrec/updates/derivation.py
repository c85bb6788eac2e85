"""Users' credit and edges, by the code that built them. It only reads."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from graphrec.core.sparse import NO_KEYS, Csr, Ints, Mask, index_of
from graphrec.core.workers import Workers
from graphrec.engine.concept_similarity import concept_vectors
from graphrec.engine.trust.credit import EdgeCredit
from graphrec.engine.trust.direct import HUB_RATERS
from graphrec.model.delta import Delta
from graphrec.model.facts import Credit, Facts
from graphrec.model.model import Model, ModelReader
from graphrec.model.specs import CONCEPT_KEYS, CONCEPTS, ITEM_CLUSTERS
from graphrec.model.tables import Scope
from graphrec.model.trust_builder import TrustBuilder, edge_credit
from graphrec.settings import Settings, request_settings
from graphrec.signals.base import Change, ChangedUsers
from graphrec.signals.registry import SIGNALS
from graphrec.snapshot.histories import Histories
from graphrec.store.current import Build, read_changes
from graphrec.store.database import Reader
from graphrec.store.facts import (
    assemble_follows,
    read_event_columns,
    read_first_raters,
    read_follows,
    read_raters,
)
from graphrec.store.feedback import Uncredited, read_credit
from graphrec.store.models import StoredModel
from graphrec.updates.credit import CreditAssignment
from graphrec.updates.ratings_cache import RatingsCache

# So many make an item a hub even after some have been filtered out or forgotten.
FIRST_RATERS = HUB_RATERS * 6 // 5
# From this many users with feedback, their neighbours overlap enough to read them together.
SEVERAL = 8


class Derivation:
    """Users and items are keys. It goes on from what the `last` one of the same build had read,
    and leaves that one as it is, in case this one fails.
    """

    def __init__(
        self,
        reader: Reader,
        build: Build,
        settings: Mapping[str, Any],
        workers: Workers,
        last: Derivation | None,
    ) -> None:
        self.reader = reader
        self.stored: StoredModel = (
            last.stored.at(reader, build) if last else StoredModel(reader, build)
        )
        self.settings: Settings = (
            last.settings if last else request_settings(build.settings, settings)
        )
        self.cache: RatingsCache = last.cache if last else RatingsCache.empty(build.revision)
        self._workers = workers
        self._histories = Histories(self.stored, self.settings)

    @property
    def revision(self) -> int:
        return self.stored.build.revision

    def prepare(self, user_keys: Ints, feedback: Sequence[Uncredited] = ()) -> ChangedUsers:
        """Read all that the credit and the edges of these users depend on, but earlier credit."""
        config = self._histories.config
        follows = self.stored.build.has_follows and not config.by_cluster
        stated = read_follows(self.reader, user_keys) if follows else [NO_KEYS] * 3
        self._catch_up(user_keys)
        self._cover(user_keys, feedback, stated[1])
        keys, ratings, history = self.cache.user_keys, self.cache.ratings, self.cache.history
        chosen = index_of(keys, user_keys)
        builder = TrustBuilder(
            ratings, self._item_clusters, config, self.settings, self._workers, chosen
        )
        stated_trust = assemble_follows(keys, *stated)
        return ChangedUsers(keys, builder, self._profiles, stated_trust, EdgeCredit.none(), history)

    def credits(
        self, users: ChangedUsers, feedback: Sequence[Uncredited], model: ModelReader | None = None
    ) -> dict[Uncredited, Credit]:
        """`feedback` is by user. `model` is the build in memory, if it is there."""
        givers = np.unique([given.user for given in feedback])
        model = model or (self.stored if len(givers) < SEVERAL else self._near(givers))
        items = self.stored.items.find(np.array([given.item for given in feedback]))
        assignment = CreditAssignment(model, self.settings, users, items)
        credits = [
            credit
            for user, own in groupby(feedback, lambda given: given.user)
            for credit in assignment.credits(user, [(given.item, given.liked) for given in own])
        ]
        return dict(zip(feedback, credits, strict=True))

    def edges(self, users: ChangedUsers) -> list[Delta]:
        """With the credit that is stored by now."""
        credit = read_credit(self.reader, users.user_keys[users.builder.chosen])
        change = users._replace(credit=self.edge_credit(credit, users.user_keys))
        return [self._delta(name, change) for name in self.stored.blend.signals]

    def edge_credit(self, credit: Credit, user_keys: Ints) -> EdgeCredit:
        return edge_credit(credit, user_keys, self.stored.items, self._item_clusters, self.settings)

    @property
    def _item_clusters(self) -> Ints:
        return self.stored.table(ITEM_CLUSTERS)["cluster"]

    @property
    def _others_revision(self) -> int:
        """The last revision that may have changed other users than those who are asked for."""
        return self.revision

    def _admit_items(self, user_keys: Ints, facts: Facts) -> None:
        """Those that the build lacks are left out here."""

    def _delta(self, signal: str, change: Change) -> Delta:
        return SIGNALS[signal](self.stored, self.settings).update(self.stored, change)

    def _near(self, user_keys: Ints) -> Model:
        """All that these users' credit can reach, so that their edges are read only once."""
        stored = self.stored
        keys, graph = stored.subgraph(user_keys, max(self.settings.depth, 2))
        own = index_of(keys, np.sort(user_keys))
        rows = stored.read_rows(stored.sliced(Scope.USER_ROWS), keys[own])[1]
        tables = {spec: table.spread(own, len(keys)) for spec, table in rows.items()}
        tables |= {spec: stored.table(spec) for spec in stored.specs if spec.is_read_first}
        return Model(stored.items, keys, tables, graph, stored.blend)

    def _read_facts(self, user_keys: Ints) -> Facts:
        columns = read_event_columns(self.reader, user_keys, False, Workers(1))
        return self._histories.admitted(user_keys, columns)

    def _enter(self, facts: Facts, gone: Ints) -> None:
        """Put users in the cache."""
        facts = self._histories.indexed(facts)
        ratings, history = self._histories.ratings(facts), self._histories.history(facts)
        self.cache = self.cache.renewed(gone, facts.user_keys, ratings, history)

    def _catch_up(self, user_keys: Ints) -> None:
        """Read these users, and any whose facts have changed."""
        changed = gone = NO_KEYS
        if len(self.cache.user_keys) and self.cache.revision < self._others_revision:
            changed, _, gone = read_changes(self.reader, self.cache.revision, False, False)
        facts = self._read_facts(np.union1d(user_keys, changed))
        self._admit_items(user_keys, facts)
        self.cache = self.cache._replace(revision=self.revision)
        self._enter(facts, gone)

    def _cover(self, user_keys: Ints, feedback: Sequence[Uncredited], more_users: Ints) -> None:
        cache = self.cache
        own = cache.ratings.take(index_of(cache.user_keys, user_keys)).indices
        judged = np.array([given.item for given in feedback], np.int64)
        items = np.union1d(self.stored.items.keys[own], judged)
        items = items[index_of(cache.covered, items) < 0]
        raters, new_hubs = read_raters(self.reader, items, FIRST_RATERS)
        self._admit(np.append(raters, more_users))
        hubs = cache.hubs
        for item_key in new_hubs.tolist():
            if self._admit_first_raters(item_key):
                hubs = np.append(hubs, item_key)
            else:
                self._admit(read_raters(self.reader, np.array([item_key]))[0])
        if of_hubs := {given.user for given in feedback if given.item in hubs}:
            # Credit follows the paths to an item's likers, who need not be among its first raters.
            self._admit(self._near(np.array(list(of_hubs))).user_keys)
        covered = np.insert(cache.covered, np.searchsorted(cache.covered, items), items)
        self.cache = self.cache._replace(covered=covered, hubs=hubs)

    def _admit_first_raters(self, item_key: int) -> bool:
        """Returns whether they are a hub still, after the build's filters."""
        self._admit(firsts := read_first_raters(self.reader, item_key, FIRST_RATERS))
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
