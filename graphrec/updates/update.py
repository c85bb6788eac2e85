"""One transaction's changes to a build: users' rows and edges, and new items."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from graphrec.core.event_kinds import kind_weights
from graphrec.core.sparse import NO_KEYS, Ints, empty_csr, index_of
from graphrec.core.workers import Workers
from graphrec.engine.trust.credit import MOST_PASSED, bounded, on_edges
from graphrec.engine.trust.graph import trust_graph
from graphrec.model.delta import Delta
from graphrec.model.facts import Credit, Facts
from graphrec.model.privacy import LEAST_OTHERS
from graphrec.model.specs import HISTORY, HOLDERS
from graphrec.signals.base import LostHolders
from graphrec.store import edits, nodes
from graphrec.store.current import Build
from graphrec.store.database import Transaction
from graphrec.store.facts import read_raters
from graphrec.store.feedback import Uncredited, give_credit
from graphrec.store.removals import read_few_holders
from graphrec.updates.derivation import Derivation
from graphrec.updates.items import place_items


class Update(Derivation):
    """It follows facts that its transaction has already written."""

    def __init__(
        self,
        transaction: Transaction,
        build: Build,
        settings: Mapping[str, Any],
        workers: Workers,
        last: Derivation | None,
    ) -> None:
        super().__init__(transaction, build, settings, workers, last)
        self.transaction = transaction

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
        self, user_keys: Ints, feedback: Sequence[Uncredited] = ()
    ) -> dict[Uncredited, Credit]:
        """Give the credit of some of these users' feedback, and compute their rows and edges."""
        user_keys = np.unique(user_keys)
        if not len(user_keys):
            return {}
        users = self.prepare(user_keys, feedback)
        credits = self.credits(users, feedback) if feedback else {}
        self.give(credits, user_keys)
        for delta in self.edges(users):
            self.apply(delta)
        history = users.history.take(index_of(users.user_keys, user_keys))
        self.apply(Delta({HISTORY: (user_keys, history)}))
        return credits

    def renew_histories(self, user_keys: Ints) -> None:
        """These users' rows alone, which is far less work than their edges."""
        user_keys = np.unique(user_keys)
        if not len(user_keys):
            return
        self._admit_items(user_keys, facts := self._read_facts(user_keys))
        history = self._histories.history(self._histories.indexed(facts))
        self.apply(Delta({HISTORY: (user_keys, history)}))

    def give(self, credits: Mapping[Uncredited, Credit], due: Ints) -> None:
        """Store credit, and pass it on to all users but those whose edges are `due` anyway."""
        given = give_credit(self.transaction, credits)
        passed = given.take(~np.isin(given.sources, due))
        nodes.mark("user", self.transaction, np.unique(passed.sources), self.revision)
        self.pass_on(passed)

    def forget(self, user_key: int) -> None:
        self.cache = self.cache.renewed(
            np.array([user_key]), NO_KEYS, empty_csr(0), HISTORY.empty(0)
        )

    def recount_holders(self, user_keys: Ints, item_keys: Ints) -> None:
        """These items may have lost these holders. Paths through too few others end at once."""
        if not self.stored.has(HOLDERS) or not len(item_keys):
            return
        items = self.stored.items.find(item_keys)
        for signal in self.stored.blend.signals:
            self.apply(self._delta(signal, LostHolders(user_keys, items[items >= 0])))
        weights = kind_weights(self.stored.kinds, self.settings.event_weights)
        ignored = [kind for kind, weight in weights.items() if not weight]
        few = read_few_holders(self.transaction, item_keys, ignored)
        items = self.stored.items.find(np.array([own.item for own in few], np.int64))
        counts = np.array([len(own.users) + own.guests for own in few])
        before = np.where(items >= 0, self.stored.table(HOLDERS)["holders"][items], 0)
        if (fell := counts < before).any():
            self.apply(Delta({HOLDERS: (items[fell], HOLDERS.table(holders=counts[fell]))}))
        # An item may have gained holders since the build, and so have given edges until now.
        lost = [
            own.users
            for own, count in zip(few, before, strict=True)
            if len(own.users) < count or len(own.users) == LEAST_OTHERS
        ]
        left = np.unique(np.fromiter(chain.from_iterable(lost), np.int64))
        nodes.mark("user", self.transaction, left, self.revision)
        self.refresh(left)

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
        passed = (old.passed + on_edges(graph, self.edge_credit(credit, keys))[1]).round(12)
        learned = old.learned / bounded(old.passed, MOST_PASSED) * bounded(passed, MOST_PASSED)
        new = old._replace(learned=learned.round(12), passed=passed)
        edits.replace_edges(self.transaction, build, ids, old, new, True)

    def apply(self, delta: Delta) -> None:
        edits.apply_delta(self.transaction, self.stored, delta)

    @property
    def _others_revision(self) -> int:
        """Those whom the transaction itself has changed are asked for."""
        return self.revision - 1

    def _admit_items(self, user_keys: Ints, facts: Facts) -> None:
        """These users' items that are new to the build join it."""
        own = np.isin(facts.user_keys, user_keys)[facts.events.users]
        items = facts.item_keys[np.unique(facts.events.items[own])]
        if len(unknown := items[self.stored.items.find(items) < 0]):
            self._place(unknown, facts)

    def _place(self, keys: Ints, facts: Facts) -> None:
        place_items(self.transaction, self.stored, keys, facts, self.settings, self._workers)
