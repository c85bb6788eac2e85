"""The kernels of `hybrid` against plain versions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import check_grad
from shops import facts_from, fit, neighbours_of, orders, random_orders, rows

from graphrec.core.sparse import from_scipy
from graphrec.core.workers import Workers
from graphrec.engine import link_candidates as kinds
from graphrec.engine.bpmf import _sample_rows
from graphrec.engine.ease import RIDGE, regress
from graphrec.engine.item_knn import bought_together, nearest_by_terms
from graphrec.engine.kernel import roughly_largest
from graphrec.engine.link_mlp import INPUTS, SIZE, Examples, _forward, loss_of, train
from graphrec.engine.terms import gather_terms, term_lifts
from graphrec.engine.trust.graph import main_clusters
from graphrec.methods import registry
from graphrec.methods.validation import _choose
from graphrec.model.facts import DAY
from graphrec.model.specs import HISTORY
from graphrec.signals.links import LINKS
from graphrec.signals.popularity import ItemFeatures
from graphrec.signals.ranker import Ranker


def dense(table, width):
    return table.to_scipy(width).toarray()


def sparse(table):
    from scipy.sparse import csr_array

    return from_scipy(csr_array(table))


def random_table(seed, shape, share):
    random = np.random.default_rng(seed)
    return (random.uniform(0.1, 1, shape) * (random.random(shape) < share)).astype(np.float32)


@given(st.lists(st.sampled_from([-1, 0, 1e-6, 0.5, 0.501, 0.6, 3, 900])), st.integers(0, 9))
def test_roughly_largest_is_within_its_tolerance(values, count):
    values = np.array(values, np.float32)
    chosen = roughly_largest(values, count)
    assert len(set(chosen)) == len(chosen) == min(count, (values > 0).sum())
    assert np.delete(values, chosen).max(initial=0) <= 1.07 * values[chosen].min(initial=np.inf)


def test_nearest_items_by_terms():
    vectors = sparse(random_table(0, (40, 25), 0.2)).unit()
    cosines = dense(vectors, 25) @ dense(vectors, 25).T * (1 - np.eye(40))
    found = nearest_by_terms(vectors, np.arange(40), np.ones(40, np.float32), 5, Workers())
    np.testing.assert_allclose(found.data, cosines[found.row_ids, found.indices], atol=1e-6)
    np.testing.assert_allclose(found.data, (best := -np.sort(-cosines)[:, :5])[best > 0], atol=1e-6)


def test_items_bought_together():
    has = np.sign(random_table(1, (30, 20), 0.2))
    scale = np.maximum(has.sum(axis=0), 1) ** -0.5
    plain = (has.T * np.maximum(has.sum(axis=1), 1) ** -0.6) @ has * np.outer(scale, scale)
    found = bought_together(sparse(has), 20, 20, Workers())
    np.testing.assert_allclose(dense(found, 20), plain * (1 - np.eye(20)), atol=1e-6)


def test_candidate_links_sum_their_paths():
    similar, together = (random_table(seed, (15, 15), 0.15) * (1 - np.eye(15)) for seed in (2, 3))
    vectors = sparse(random_table(4, (15, 8), 0.4)).unit()
    steps = kinds.KnnGraphs(sparse(similar), sparse(together), vectors)
    boost = np.linspace(1, 2, 15, dtype=np.float32)
    found, found_kinds, features = kinds.find_candidates(steps, boost, 15, np.arange(15))
    paths = np.array([similar, together, similar @ together, together @ similar]) * (1 - np.eye(15))
    cells = found.row_ids, found.indices
    np.testing.assert_allclose(features[:4], paths[:, *cells], atol=1e-6)
    np.testing.assert_allclose(
        features[4], (dense(vectors, 8) @ dense(vectors, 8).T)[cells], atol=1e-6
    )
    guess = np.tensordot(kinds.GUESS_WEIGHTS, paths, 1) * boost
    np.testing.assert_allclose(dense(found, 15), guess, atol=1e-5)
    assert (paths[found_kinds, *cells] > 0).all(), "a link is named for a path that it has"


@pytest.mark.parametrize("share", [0.015, 0.3])
def test_regression_is_ridge_with_no_self_links(share):
    has = np.sign(random_table(5, (2500, 12), share))
    found = dense(regress(sparse(has), 12, 12), 12)
    others, ridge = has[:, 1:], RIDGE * np.sqrt(has.sum(axis=0).mean())
    plain = np.linalg.solve(others.T @ others + ridge * np.eye(11), others.T @ has[:, 0])
    np.testing.assert_allclose(found[:, 0], [0, *plain], atol=1e-5)


def test_words_that_buyers_keep_to_weigh_more():
    titles = np.array(["Acme red", "acme blue", "Zed's red", "Zeds blue", "lone"], object)
    terms = gather_terms(titles, rows(*[[]] * 5), [])
    loyalty, _ = term_lifts(terms, rows(*[[0, 1], [2, 3]] * 10), Workers())
    holders = [tuple(np.flatnonzero(column)) for column in terms.of_items.toarray().T]
    found = dict(zip(holders, loyalty, strict=True))
    assert set(found) == {(0, 1), (2, 3), (0, 2), (1, 3)}
    # All 20 purchases of a brand have it again, where chance gives (400 - 200) / 40 = 5.
    assert found[0, 1] == pytest.approx((20 - 5 + 4 * 0.05) / (20 + 4))
    assert found[0, 2] < 0.01


def test_the_network_learns_the_odds_of_a_link():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(INPUTS, 12_000)).astype(np.float32)
    # Links that led somewhere are shifted by 1 in one input, so their odds are e to its power.
    inputs[2, :4000] += 1
    network = train(Examples(inputs, np.ones(12_000, "f4"), np.arange(4000), np.ones(8000)), 0)
    learned = _forward(network.parameters, (inputs - network.centre) / network.spread)[0]
    assert np.polyfit(inputs[2], learned, 1)[0] == pytest.approx(1, abs=0.1)


def test_the_networks_gradient_is_that_of_its_loss():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(INPUTS, 600)).astype(np.float32)
    guesses, importances = random.uniform(0.1, 1, 600), random.uniform(0.5, 2, 400)
    loss = loss_of(Examples(inputs, guesses, np.arange(200) // 2, importances))
    start = random.normal(0, 0.3, SIZE)
    # The network computes in single precision, so the step must be long.
    error = check_grad(lambda at: loss(at)[0], lambda at: loss(at)[1], start, epsilon=1e-3)
    assert error < 0.02 * np.linalg.norm(loss(start)[1])


def test_scores_against_a_plain_version():
    facts = facts_from(random_orders(6, users=40, items=12, count=260, rated=False))
    model = fit(facts, method="hybrid", signals=["links", "trust", "popularity"]).model
    ranker = Ranker(model, registry.settings_for({"search": "exact"}))
    owned, blend = model.table(HISTORY).csr(), model.blend.weights
    has, links = dense(owned, 12), dense(model.table(LINKS).csr(), 12)
    boost, prior = ItemFeatures.of(model).weighted(**blend["popularity"])
    everything = ranker.candidates(np.ones(12, bool))
    lists = ranker.rank_users(model.user_keys, owned, everything, 3, Workers())
    for user, key in enumerate(model.user_keys.tolist()):
        found = neighbours_of(ranker, key)
        is_far, weights = found.paths[:, 1] >= 0, found.strengths**2
        direct, far = (
            weights[side] @ has[found.users[side]] / (weights[side].sum() + shrinkage)
            for side, shrinkage in ((~is_far, 0.01), (is_far, 0.0001))
        )
        total = blend["links"]["all"] * has[user] @ links / np.sqrt(has[user].sum())
        total += blend["trust"]["direct"] * direct + blend["trust"]["far"] * far
        scores = (total * boost + prior) * (1 - has[user])
        assert lists.scores[user] == pytest.approx(-np.sort(-scores)[:3], rel=1e-5)
        listed = lists.items[user] >= 0
        assert lists.scores[user][listed] == pytest.approx(scores[lists.items[user]][listed], 1e-5)


def test_an_edge_goes_in_the_cluster_where_its_users_share_most():
    owned, clusters = rows([0, 1, 2], [0, 3, 4], [0, 1, 2], [3, 4]), np.array([0, 1, 1, 2, 2], "i4")
    found = main_clusters(owned, clusters, np.zeros(3, "i4"), np.array([1, 2, 3], "i4"))
    assert found.tolist() == [0, 1, 2]


def test_a_rows_factors_are_drawn_from_their_posterior():
    random = np.random.default_rng(0)
    others, prior, tightness = random.normal(size=(5, 3)), random.normal(size=(1, 3)), np.eye(3) * 2
    given = rows(*[{0: 1.0, 3: -0.5}] * 4000)
    draws, means, _ = _sample_rows(
        given, others, prior.repeat(4000, 0), tightness, 1.5, random.normal(size=(4000, 3)), 0, 4000
    )
    seen, targets = np.column_stack([others[[0, 3], :2], [1, 1]]), [1, -0.5] - others[[0, 3], 2]
    covariance = np.linalg.inv(tightness + 1.5 * seen.T @ seen)
    np.testing.assert_allclose(
        means[0], covariance @ (tightness @ prior[0] + 1.5 * seen.T @ targets)
    )
    np.testing.assert_allclose(np.cov(draws.T), covariance, atol=0.03)


def test_the_validation_set_is_the_latest_days_and_last_baskets_and_never_splits_one(generated):
    facts = facts_from(generated[0])
    held, future = _choose(facts, 0)
    assert facts.events.at[future].min() // DAY > facts.events.at[~future].max() // DAY
    assert held[future].all()
    # Here each user comes on two days of their own, so few are on both sides of any date.
    visits = [
        (f"u{u}", f"i{i}", 5, np.datetime64("2026-01-01") + np.timedelta64(2 * u + i // 3, "D"))
        for u in range(50)
        for i in range(6)
    ]
    facts = facts_from(orders(*visits))
    held, future = _choose(facts, 0)
    users, at = facts.events.users, facts.events.at
    assert not future.any()
    assert (held == (at > np.bincount(users, at)[users] / 6)).all()
