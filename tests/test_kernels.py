"""Each compiled kernel against a few plain lines of the same mathematics."""

from collections import defaultdict
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from shops import facts_from, fit, graph_of, neighbours_of, random_orders, ranker_of, rows

from graphrec.core.sparse import csr_from
from graphrec.core.workers import Workers
from graphrec.engine.concept_similarity import by_rarity, concept_vectors, describe, similarity
from graphrec.engine.kernel import kth_largest, largest
from graphrec.engine.kmedoids import closest_items, cluster_items, draw_sample, find_medoids
from graphrec.engine.trust import direct as trust
from graphrec.engine.trust.memberships import split_by_cluster
from graphrec.model.facts import sum_up
from graphrec.model.specs import HISTORY, ITEM_CLUSTERS, POPULARITY
from graphrec.store.batches import disjoint_rounds

seeds = st.integers(0, 10_000)
FACET_OF, WEIGHTS = np.arange(12) % 3, np.array([0.5, 0.3, 0.2], np.float32)


def random_concepts(seed, count):
    random = np.random.default_rng(seed)
    return [set(random.integers(12, size=random.integers(7)).tolist()) for _ in range(count)]


def plain_eq1(a, b):
    total = 0
    for facet, weight in enumerate(WEIGHTS):
        ours, theirs = ({c for c in item if FACET_OF[c] == facet} for item in (a, b))
        total += weight * len(ours & theirs) / max(len(ours), len(theirs), 1)
    return total


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 2))), st.integers(0, 12))
def test_largest_is_a_stable_sort(pairs, count):
    values, ties = np.array(pairs, float).reshape(-1, 2).T.copy()
    order = sorted(range(len(pairs)), key=lambda at: (-values[at], -ties[at]))
    assert largest(values, ties, count).tolist() == order[:count]
    kth = values[order[count - 1]] if 0 < count <= len(pairs) else -np.inf
    assert kth_largest(values, count) == kth


@given(seeds)
def test_similarity(seed):
    items = random_concepts(seed, 8)
    described = describe(rows(*items), FACET_OF, WEIGHTS)
    plain = [[plain_eq1(a, b) for b in items] for a in items]
    np.testing.assert_allclose(similarity(described, described), plain, atol=1e-6)


def test_items_join_their_nearest_medoid_and_know_their_closest_fellows():
    items = [concepts | {0} for concepts in random_concepts(1, 90)]
    described, buyers = describe(rows(*items), FACET_OF, WEIGHTS), rows(*[[0]] * 90)
    sample = draw_sample(described, buyers, 0)
    medoids = find_medoids(sample, 50, 0)
    assert len(medoids) == 4, "k shrinks to one cluster for every twenty items"
    clusters = cluster_items(described, buyers, sample, medoids, Workers()).of_items
    closest = closest_items(
        described, np.arange(90), clusters, np.ones(90, np.float32), 3, Workers()
    )
    for item, concepts in enumerate(items):
        to_medoids = [plain_eq1(concepts, items[medoid]) for medoid in sample.items[medoids]]
        assert to_medoids[clusters[item]] == pytest.approx(max(to_medoids))
        fellows = [n for n in np.flatnonzero(clusters == clusters[item]) if n != item]
        best = sorted((plain_eq1(concepts, items[n]) for n in fellows), reverse=True)[:3]
        assert closest.take(np.array([item])).data == pytest.approx(best)


def test_items_without_attributes_are_clustered_by_their_buyers():
    table = random_orders(0, users=30, items=25, count=300, rated=False)
    both = np.concatenate([table.to_numpy(), table.to_numpy() + "-elsewhere"])
    facts = facts_from(type(table)(both, columns=table.columns))
    clusters = fit(facts).model.table(ITEM_CLUSTERS)["cluster"]
    users_clusters = defaultdict(set)
    for user, item in zip(facts.pairs.users, facts.pairs.items, strict=True):
        users_clusters[user].add(clusters[item])
    assert len(set(clusters)) == 2
    assert all(len(own) == 1 for own in users_clusters.values())


def plain_trust(facts, clusters):
    pairs, members = facts.pairs, defaultdict(dict)
    for user, item, rating in zip(pairs.users, pairs.items, pairs.ratings, strict=True):
        members[user, clusters[item]][item] = (rating - 1) / 4
    trust = {}
    for ((u, cluster), ours), ((v, other), theirs) in permutations(members.items(), 2):
        if cluster == other and (common := ours.keys() & theirs.keys()):
            shift = np.mean(list(ours.values())) - np.mean(list(theirs.values()))
            error = np.mean([(np.clip(theirs[i] + shift, 0, 1) - ours[i]) ** 2 for i in common])
            trust[u, v, cluster] = (1 - error) * len(common) / len(ours.keys() | theirs.keys())
    return trust


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("cap", [3, 50])
def test_trust(seed, cap):
    facts = facts_from(random_orders(seed))
    model = fit(facts, edges_per_cluster=cap).model
    graph, plain = model.graph, plain_trust(facts, model.table(ITEM_CLUSTERS)["cluster"])
    kept = defaultdict(list)
    for edge, (u, v, c) in enumerate(
        zip(graph.sources, graph.targets, graph.clusters, strict=True)
    ):
        received = [t for (_, target, cluster), t in plain.items() if (target, cluster) == (v, c)]
        assert graph.trust[edge] == pytest.approx(plain[u, v, c])
        assert graph.pheromone[edge] == pytest.approx(np.mean(received))
        kept[u, c].append(graph.trust[edge])
    for member in {(u, c) for u, _, c in plain}:
        given = [t for (u, _, c), t in plain.items() if (u, c) == member and t > 0]
        assert sorted(kept[member]) == pytest.approx(sorted(given)[-cap:])


def test_affinity_is_the_cosine_of_profiles_and_breaks_ties(generated):
    facts = facts_from(generated[0].drop(columns="rating"), generated[1])
    full, capped = fit(facts).model, fit(facts, edges_per_cluster=2).model.graph
    width = len(facts.concepts.names)
    held = facts.item_concepts.to_scipy(width).toarray()
    rarity = np.log1p(len(held) / np.maximum(held.sum(axis=0), 1))
    profiles = full.table(HISTORY).csr().to_scipy(len(held)).toarray() @ (held * rarity)
    profiles /= np.linalg.norm(profiles, axis=1, keepdims=True)
    vectors = concept_vectors(
        full.table(HISTORY).csr(), by_rarity(facts.item_concepts).to_scipy(width)
    )
    np.testing.assert_allclose(vectors.to_scipy(width).toarray(), profiles, atol=1e-5)
    graph = full.graph
    cosines = (profiles[graph.sources] * profiles[graph.targets]).sum(axis=1)
    np.testing.assert_allclose(graph.affinity, cosines, atol=1e-5)

    def best_two(graph):
        members = defaultdict(list)
        for edge, member in enumerate(zip(graph.sources, graph.clusters, strict=True)):
            members[member].append((graph.trust[edge], graph.affinity[edge]))
        return {member: sorted(edges)[-2:] for member, edges in members.items()}

    assert best_two(capped) == best_two(graph)


def random_ranker(seed, users=14, **settings):
    random = np.random.default_rng(seed)
    pairs = [pair for pair in permutations(range(users), 2) if random.random() < 0.35]
    edges = [(u, v, 0, random.uniform(0.05, 1)) for u, v in pairs]
    graph = graph_of(users, edges, *random.uniform(0.2, 0.4, (2, len(edges))))
    popularity = random.integers(3, size=20).astype(np.float32)
    liked = [dict.fromkeys(sorted(random.choice(20, 2, False)), 0.75) for _ in range(users)]
    return ranker_of(graph, rows(*liked), settings, "cluster trust", popularity=popularity)


def plain_strengths(graph, path, strength, depth, best):
    for edge in range(graph.indptr[path[-1]], graph.indptr[path[-1] + 1]):
        if (target := graph.targets[edge]) not in path:
            moved = graph.pheromone[edge] / graph.first_pheromone[edge]
            reach = strength * float(graph.trust[edge]) * float(moved)
            best[target] = max(best.get(target, 0), reach)
            if depth > 1:
                plain_strengths(graph, [*path, target], reach, depth - 1, best)
    return best


@given(seeds, st.integers(1, 3), st.sampled_from(["exact", "ants"]), st.booleans())
def test_search_finds_real_paths_and_exact_search_the_strongest(seed, depth, search, prune):
    ranker = random_ranker(seed, depth=depth, search=search, neighbours=6, prune=prune)
    found, graph = neighbours_of(ranker, 0), ranker.model.graph
    for user, strength, path in zip(found.users, found.strengths, found.paths, strict=True):
        edges = path[path >= 0]
        walked = [0, *graph.targets[edges]]
        assert graph.sources[edges].tolist() == walked[:-1]
        assert walked[-1] == user
        assert len(set(walked)) == len(walked) <= depth + 1
        factors = graph.trust[edges] * graph.pheromone[edges] / graph.first_pheromone[edges]
        assert strength == pytest.approx(factors.prod())
    best = sorted(plain_strengths(graph, [0], 1, depth, {}).values(), reverse=True)[:6]
    if search == "exact" or (prune and depth <= 2):
        assert found.strengths == pytest.approx(best)
    else:
        assert found.strengths.sum() <= sum(best) + 1e-6


@given(seeds)
def test_ranking(seed):
    ranker = random_ranker(seed, search="exact", neighbours=3)
    model = ranker.model
    allowed = np.random.default_rng(seed).random(20) < 0.8
    popularity, hidden = model.table(POPULARITY)["popularity"], model.table(HISTORY).csr()
    lists = ranker.rank_users(model.user_keys, hidden, ranker.candidates(allowed), 12, Workers())
    for user in range(14):
        scores = np.zeros(20)
        found = plain_strengths(model.graph, [user], 1, 2, {})
        for neighbour in sorted(found, key=found.get)[-3:]:
            scores[hidden.indices_of(neighbour)] += found[neighbour] * 0.75
        offered = [i for i in range(20) if allowed[i] and i not in hidden.indices_of(user)]
        plain = sorted(offered, key=lambda i: (-np.float32(scores[i]), -popularity[i]))[:12]
        listed = lists.items[user][lists.items[user] >= 0]
        assert len(listed) == len(plain)
        assert set(listed) <= set(offered)
        assert lists.scores[user][: len(plain)] == pytest.approx(scores[plain])
        assert scores[listed] == pytest.approx(scores[plain])
        assert popularity[listed].tolist() == popularity[plain].tolist()


maybe = st.sampled_from([np.nan, 1.0, 2.0, 3.0])


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 2), maybe, maybe), min_size=1))
def test_summing_up_keeps_the_newest_rating(events):
    pairs = sum_up(*map(np.array, zip(*events, strict=True)))
    assert pairs.counts.sum() == len(events)
    for user, item, rating, at, count in zip(*pairs, strict=True):
        own = [(np.nan_to_num(t), r) for u, i, r, t in events if (u, i) == (user, item)]
        rated = [(t, r) for t, r in own if not np.isnan(r)]
        assert count == len(own)
        assert np.nan_to_num(rating) == max(rated, default=(0, 0))[1]
        assert np.nan_to_num(at) == max(t for t, _ in own)


def test_rows_transpose_and_take():
    table = csr_from(np.array([2, 0, 2]), np.array([1, 3, 0]), [5, 6, 7], 3)
    dense = table.to_scipy(4).toarray()
    assert (table.transposed(4).to_scipy(3).toarray() == dense.T).all()
    assert (table.take(np.array([2, 1, 2])).to_scipy(4).toarray() == dense[[2, 1, 2]]).all()


@pytest.mark.parametrize("writers", [1, 2, 3])
def test_writers_get_every_edge_once_and_share_no_node(writers):
    sources, targets = np.random.default_rng(0).integers(50, size=(2, 400))
    written = []
    for groups in disjoint_rounds(sources, targets, writers):
        nodes = [{*sources[group], *targets[group]} for group in groups]
        assert sum(map(len, nodes)) == len(set().union(*nodes))
        written += np.concatenate(groups).tolist()
    assert sorted(written) == list(range(400))


@pytest.mark.parametrize("rated", [False, True])
def test_trust_through_a_best_seller_is_exact_for_those_who_are_met(rated):
    random, count = np.random.default_rng(0), 24_000
    # Item 0 has so many raters that they are looked up. Those of item 1 are passed over.
    has = (
        np.column_stack(
            [np.ones(count), np.arange(count) % 4 == 1, random.random((count, 300)) < 0.004]
        )
        > 0
    )
    stars = np.where(has, random.integers(1, 6, has.shape) if rated else 5, np.nan)
    table = (stars - 1) / 4
    owners, items = np.nonzero(has)
    ratings = csr_from(owners, items, table[has], count)
    members = split_by_cluster(ratings, np.zeros(302, np.int32), int(rated), np.ones(302, np.bool_))
    deviations = table - np.nanmean(table, axis=1, keepdims=True)
    for user in (1, 9001, 9002, count - 1):
        found, shared = trust.trust_from(members, user), has & has[user]
        errors = (np.clip(np.nanmean(table[user]) + deviations, 0, 1) - table[user]) ** 2
        plain = (shared.sum(1) - np.nansum(errors, axis=1)) / (has | has[user]).sum(1)
        met = shared[:, 2:].any(axis=1) | (np.arange(count) < trust.MET)
        met |= shared[:, 1] & (np.arange(count) < 4 * trust.MET)
        met[user] = False
        np.testing.assert_allclose(found, plain * met, atol=1e-6)
