"""STUBCF and the baselines against worked examples and plain versions."""

import numpy as np
import pytest
from shops import DATA, facts_from, fit, needs_data, orders, place, random_orders, rows

import graphrec
from graphrec.core.keys import keys_of
from graphrec.core.workers import Workers
from graphrec.engine.als import Factorisation, factorise
from graphrec.engine.user_clusters import spectral
from graphrec.engine.user_knn import through_a_third
from graphrec.methods import registry
from graphrec.methods.papers import baselines, stubcf
from graphrec.methods.papers.collaborative import USER_CLUSTERS, gather


def table_of(make_likeness, facts, **settings):
    evidence = gather(facts, registry.settings_for(settings), Workers(), semantic=True)
    table = make_likeness(evidence)(np.arange(len(facts.user_keys)))
    np.fill_diagonal(table, 0)
    return table


def dense(facts):
    ratings = np.zeros((len(facts.user_keys), len(facts.item_keys)))
    ratings[facts.pairs.users, facts.pairs.items] = np.nan_to_num(facts.pairs.ratings, nan=1)
    has = (ratings > 0).astype(float)
    return ratings, has, has @ has.T * (1 - np.eye(len(has)))


def best_product(table):
    return (table[:, :, None] * table[None]).max(axis=1) * (1 - np.eye(len(table)))


def test_the_papers_example_of_indirect_trust():
    direct = rows({1: 0.53, 2: 0.56}, {0: 0.53, 2: 0.95}, {0: 0.56, 1: 0.95})
    assert through_a_third(direct, np.array([0]))[0, 1] == pytest.approx(0.532)


def test_a_worked_similarity_and_prediction():
    facts = facts_from(
        orders(
            *[("ann", "a", 5), ("ann", "b", 3)],
            *[("bob", "a", 4), ("bob", "b", 5), ("bob", "c", 3)],
            *[("cy", "c", 1), ("cy", "d", 4)],
        )
    )
    ann, bob, cy = (place(facts.user_keys, name) for name in ("ann", "bob", "cy"))
    # Ann and bob agree on a but not on b, and share 2 of 3 items. Bob and cy agree on c, 1 of 4.
    to_bob = 0.7 * 0.5 + 0.3 * 2 / 3
    to_cy = 0.7 * (0.5 * 0 + 0.5 * 0.5 * 1) + 0.3 * (2 / 3 * 1 / 4)
    assert table_of(stubcf.similarity, facts)[ann, [bob, cy]] == pytest.approx([to_bob, to_cy])
    settings = registry.settings_for({"method": "stubcf"})
    users, items = keys_of(["ann", "ann", "ann", "new", "new"]), keys_of(["c", "d", "z", "a", "z"])
    found = registry.predict(fit(facts, method="stubcf").model, settings, users, items, Workers())
    of_c = 4 + (to_bob * (3 - 4) + to_cy * (1 - 2.5)) / (to_bob + to_cy)
    assert found.ratings[[0, 1, 2, 4]] == pytest.approx([of_c, 5, 4, 25 / 7])
    assert [registry.SOURCES[source] for source in found.sources] == [
        *("method", "method", "user mean", "item mean", "overall mean")
    ]


@pytest.mark.parametrize("rated", [True, False])
def test_similarity_against_a_plain_version(rated):
    facts = facts_from(random_orders(3, count=90, rated=rated))
    ratings, has, common = dense(facts)
    sizes = has.sum(axis=1)
    jaccard = common / (sizes[:, None] + sizes - common)
    social = np.where(common > 0, jaccard, best_product(jaccard))
    share, high, low = common / sizes[:, None], has * (ratings > 3), has * (ratings <= 3)
    direct = (
        (high @ high.T + low @ low.T) * (common > 0) / np.maximum(common, 1) if rated else share
    )
    trust = 0.25 * direct + 0.75 * np.maximum(direct, best_product(direct))
    found = table_of(stubcf.similarity, facts, mu=0.6, direct_weight=0.25)
    np.testing.assert_allclose(found, 0.6 * trust + 0.4 * social, atol=1e-6)
    propagated = np.where(common > 0, share, best_product(share))
    np.testing.assert_allclose(table_of(baselines.co_rating_trust, facts), propagated, atol=1e-6)


def test_correlations_against_plain_versions(generated):
    facts = facts_from(*generated)
    ratings, has, common = dense(facts)
    centred = (ratings - (ratings.sum(axis=1) / has.sum(axis=1))[:, None]) * has
    norms = np.sqrt((centred**2 @ has.T) * (has @ centred.T**2))
    pearson = centred @ centred.T * (common > 0) / np.maximum(norms, 1e-9)
    np.testing.assert_allclose(table_of(baselines.correlation, facts), pearson, atol=1e-4)
    profiles = gather(facts, registry.settings_for(), Workers(), True).profiles
    vectors = profiles.to_scipy(len(facts.concepts.names)).toarray()
    blend = (pearson + vectors @ vectors.T * (1 - np.eye(len(has)))) / 2
    np.testing.assert_allclose(
        table_of(baselines.correlation_and_semantics, facts), blend, atol=1e-4
    )
    unrated = facts_from(generated[0].drop(columns="rating"), generated[1])
    cosine = common / np.sqrt(np.outer(has.sum(axis=1), has.sum(axis=1)))
    np.testing.assert_allclose(table_of(baselines.correlation, unrated), cosine, atol=1e-6)


def test_a_prediction_hears_only_the_most_similar_raters_in_the_cluster():
    facts = facts_from(random_orders(4, users=60, items=20, count=700))
    given = {"method": "stubcf", "neighbours": 3, "clusters": 2}
    model, similar = fit(facts, **given).model, table_of(stubcf.similarity, facts)
    clusters, (ratings, has, _) = model.table(USER_CLUSTERS)["cluster"], dense(facts)
    means, (users, items) = ratings.sum(axis=1) / has.sum(axis=1), np.nonzero(has == 0)
    keys = facts.user_keys[users], facts.item_keys[items]
    found = registry.predict(model, registry.settings_for(given), *keys, Workers()).ratings
    assert set(clusters) == {0, 1}
    for user, item, prediction in zip(users, items, found, strict=True):
        weights = similar[user] * has[:, item] * (clusters == clusters[user])
        best = np.argsort(-weights, kind="stable")[:3]
        shift = weights[best] @ (ratings[best, item] - means[best]) / weights[best].sum()
        assert prediction == pytest.approx(np.clip(means[user] + shift, 1, 5), abs=1e-5)


def test_spectral_clustering_finds_communities_despite_stray_pairs():
    communities = [[n for n in range(u // 30 * 30, u // 30 * 30 + 30) if n != u] for u in range(90)]
    clusters = spectral(rows(*communities, *[[u ^ 1] for u in range(90, 100)]), 3, 0)
    assert sorted(len(set(part)) for part in clusters[:90].reshape(3, 30)) == [1, 1, 1]
    assert len(set(clusters[:90])) == 3


@pytest.mark.parametrize("implicit", [False, True])
def test_factors_solve_their_least_squares_and_follow_their_cluster(implicit):
    _, has, _ = dense(facts_from(random_orders(5)))
    values = has if implicit else has * np.random.default_rng(0).normal(size=has.shape)
    targets = rows(*[{i: row[i] for i in np.flatnonzero(row)} for row in values])
    clusters, spreads = np.arange(len(has)) % 2, []
    for pull in (0.0, 50.0):
        plan = Factorisation(3, 0.5, pull, implicit, 0)
        users, items = factorise(targets, has.shape[1], clusters, plan, Workers())
        sureness = (1 + 20 * has[:, 0]) if implicit else has[:, 0]
        wanted = 20 * has[:, 0] if implicit else values[:, 0]
        best = np.linalg.solve(users.T * sureness @ users + 0.5 * np.eye(3), users.T @ wanted)
        assert items[0] == pytest.approx(best, abs=1e-4)
        spreads.append(users[clusters == 0].std(axis=0).sum())
    assert spreads[1] < spreads[0] / 2


def test_user_clusters_and_their_edges_are_stored(shop, cypher, generated):
    shop.load(*generated)
    report = shop.build("stubcf")
    (found,) = cypher("""
        MATCH (a:User)-[t:TRUSTS]->(b:User),
          (b)-[:ACTIVE_IN]->(c:Cluster {id: t.cluster})<-[:ACTIVE_IN]-(a)
        RETURN count(t) AS edges, count(DISTINCT c) AS clusters,
          COUNT { ()-[:ACTIVE_IN]->() } AS users
    """)
    assert found == {"edges": report.trust_edges, "clusters": 5, "users": 100}
    assert report.trust_edges == 1000


@needs_data
def test_keeping_only_the_strongest_similarities_is_close_to_exact_on_movielens():
    methods = ["stubcf:kept_similarities=943", "stubcf:kept_similarities=100"]
    found = (
        graphrec.connect()
        .evaluate(DATA / "ml-100k" / "u1.base", split="random", methods=methods)
        .main
    )
    exact, cut = found["mae"]
    assert exact < 0.8
    assert cut == pytest.approx(exact, abs=0.01)
    assert found["recall"].iloc[1] == pytest.approx(found["recall"].iloc[0], rel=0.15)
