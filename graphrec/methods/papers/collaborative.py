"""User-based collaborative filtering, given how users are alike and how they are clustered."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, csr_from, empty_csr, run_starts
from graphrec.core.workers import Workers
from graphrec.engine import user_knn as alike
from graphrec.engine.prediction import deviations, predict_by_table
from graphrec.engine.trust.graph import trust_graph
from graphrec.engine.user_clusters import k_means, spectral
from graphrec.engine.user_knn import Likeness
from graphrec.errors import InputError
from graphrec.methods.base import Fitted, GraphExtras, Method, popularity_table
from graphrec.methods.labels import label_clusters
from graphrec.model import weighting as votes
from graphrec.model.content import user_profiles
from graphrec.model.facts import Facts
from graphrec.model.history import history_of_votes
from graphrec.model.model import Blend, ItemIndex, Model
from graphrec.model.specs import CLUSTERS, HISTORY, POPULARITY, RATINGS
from graphrec.model.tables import Scope, Tables, TableSpec
from graphrec.settings import Settings
from graphrec.signals.trust import PlainTrust

# By default users keep this many similarities between them, and at least so many each.
KEPT_IN_ALL, LEAST_KEPT = 2_000_000, 100
# A user cluster's items are a mixed lot, so its label needs no majority.
LABEL_SHARE = 0.15
PROFILES = TableSpec(
    "profiles", Scope.USER_ROWS, {"concept": "i4", "weight": "f4"}, for_lists=False
)
USER_CLUSTERS = TableSpec(
    "user_clusters", Scope.USER_ROWS, {"cluster": "i4", "weight": "f4"}, for_lists=False
)


@dataclass(frozen=True)
class Evidence:
    """What likeness is worked out from. A model keeps it, to work it out again for predictions."""

    given: Csr
    profiles: Csr
    item_count: int
    settings: Settings
    workers: Workers

    @cached_property
    def ratings(self) -> Csr:
        return votes.Scale.of(self.given, self.settings).likings(self.given)

    @cached_property
    def is_rated(self) -> bool:
        return bool(np.ptp(self.ratings.data))

    @property
    def cluster_count(self) -> int:
        if self.settings.clusters == "auto":
            raise InputError("clusters=auto is for clusters of items. Give this method a number.")
        return self.settings.clusters

    def co_rating(self, measure: int) -> Likeness:
        return alike.co_rating(self.ratings, self.item_count, measure)

    def strongest(self, likeness: Likeness, count: int | None = None) -> Csr:
        default = max(LEAST_KEPT, KEPT_IN_ALL // self.given.n_rows)
        count = count or self.settings.kept_similarities or default
        return alike.strongest(likeness, self.given.lengths.astype("f4"), count, self.workers)

    def through_a_third(self, likeness: Likeness) -> Likeness:
        links = self.strongest(likeness)
        return lambda users: alike.through_a_third(links, users.astype(np.int64))


Clusterer = Callable[[Evidence, Likeness], Ints]


def unclustered(evidence: Evidence, likeness: Likeness) -> Ints:
    return np.zeros(evidence.given.n_rows, np.int32)


def by_ratings(evidence: Evidence, likeness: Likeness) -> Ints:
    # A lowest rating must differ from none.
    vectors = evidence.ratings.with_data(evidence.ratings.data + 0.25)
    return k_means(
        vectors.to_scipy(evidence.item_count), evidence.cluster_count, evidence.settings.seed
    )


def spectrally(evidence: Evidence, likeness: Likeness) -> Ints:
    k, others = (
        evidence.cluster_count,
        alike.among_fellows(likeness, unclustered(evidence, likeness)),
    )
    return spectral(evidence.strongest(others), k, evidence.settings.seed)


def gather(facts: Facts, settings: Settings, workers: Workers, semantic: bool) -> Evidence:
    given = facts.given
    profiles = empty_csr(given.n_rows)
    if semantic:
        profiles = user_profiles(facts, votes.votes_of(facts, settings))
    return Evidence(given, profiles, len(facts.item_keys), settings, workers)


def neighbour_model(
    facts: Facts,
    evidence: Evidence,
    neighbours: Csr,
    clusters: Ints,
    for_ratings: Tables,
) -> Fitted:
    """Each user's most alike users become TRUSTS edges, in that user's cluster."""
    sources, targets, trust = neighbours.row_ids, neighbours.indices, neighbours.data
    user_count, k = neighbours.n_rows, int(clusters.max()) + 1
    received = np.nan_to_num(neighbours.transposed(user_count).means())
    first, affinity = received[targets], np.ones(len(trust))
    graph = trust_graph(
        user_count, sources, targets, clusters[sources], trust, affinity, first, first
    )
    liked = votes.votes_of(facts, evidence.settings)
    tables = {
        HISTORY: history_of_votes(liked),
        POPULARITY: popularity_table(liked, evidence.item_count),
        CLUSTERS: CLUSTERS.table(similarity=np.eye(k)),
    }
    if not np.isnan(evidence.given.data).all():
        tables |= for_ratings

    def extras() -> GraphExtras:
        bought = csr_from(clusters[liked.row_ids], liked.indices, 1, k)
        labels = label_clusters(bought, facts, LABEL_SHARE) if k > 1 else ["All users"]
        membership = csr_from(np.arange(user_count), clusters, received, user_count)
        return GraphExtras(labels, membership, empty_csr(evidence.item_count))

    blend = Blend({PlainTrust.name: {}})
    return Fitted(Model(ItemIndex(facts.item_keys), facts.user_keys, tables, graph, blend), extras)


def neighbours_within(evidence: Evidence, likeness: Likeness, clusters: Ints) -> Csr:
    if not evidence.settings.trust:
        return empty_csr(len(clusters))
    return evidence.strongest(alike.among_fellows(likeness, clusters), evidence.settings.neighbours)


def collaborative(
    make_likeness: Callable[[Evidence], Likeness],
    cluster: Clusterer = unclustered,
    semantic: bool = False,
    neighbours: int = 10,
) -> Method:
    """Lists come from a user's most alike fellows; a rating from those who rated the item."""

    def fit(facts: Facts, settings: Settings, workers: Workers) -> Fitted:
        evidence = gather(facts, settings, workers, semantic)
        likeness = make_likeness(evidence)
        clusters = cluster(evidence, likeness)
        membership = csr_from(np.arange(len(clusters)), clusters, 1, len(clusters))
        tables = {
            PROFILES: PROFILES.from_csr(evidence.profiles),
            USER_CLUSTERS: USER_CLUSTERS.from_csr(membership),
        }
        closest = neighbours_within(evidence, likeness, clusters)
        return neighbour_model(facts, evidence, closest, clusters, tables)

    def predict(
        model: Model, settings: Settings, users: Ints, items: Ints, workers: Workers
    ) -> Floats:
        given, item_count = model.table(RATINGS).csr(), len(model.items)
        evidence = Evidence(given, model.table(PROFILES).csr(), item_count, settings, workers)
        clusters = model.table(USER_CLUSTERS)["cluster"]
        likeness = alike.among_fellows(make_likeness(evidence), clusters)
        means, raters = deviations(evidence.given, item_count)
        bounds = run_starts(users)

        def block(first: int, stop: int) -> Floats:
            table = likeness(users[bounds[first:stop]])
            own = np.repeat(np.arange(stop - first), np.diff(bounds[first : stop + 1]))
            wanted = items[bounds[first] : bounds[stop]]
            return predict_by_table(
                table, raters, own, wanted, settings.neighbours * settings.trust
            )

        height = alike.block_height(evidence.given.n_rows)
        blocks = workers.map_blocks("Predicting", block, len(bounds) - 1, height)
        return np.asarray(means[users] + np.concatenate(blocks))

    grid = {"neighbours": (10, 25, 50, 100)}
    if cluster is not unclustered:
        grid["clusters"] = (1, 3, 6, 12)
    return Method(
        fit,
        predict,
        {"search": "direct", "neighbours": neighbours, "clusters": 6},
        grid,
    )
