"""Each equation of ATSRS against an example worked out here."""

import numpy as np
import pytest
from shops import (
    edge_values,
    facts_from,
    fit,
    graph_of,
    neighbours_of,
    orders,
    place,
    ranker_of,
    rows,
)

from graphrec.core.keys import keys_of
from graphrec.core.workers import Workers
from graphrec.engine.concept_similarity import describe, similarity
from graphrec.engine.trust.ants import Colony, attraction, lay_trails, spin
from graphrec.engine.trust.direct import normalise
from graphrec.methods import registry
from graphrec.model.trust_builder import cluster_order

COLONY = Colony(50, 1.0, 2.0, 0.5, 1.0, 30, 2, False, True)

# Concepts 0 to 2 are types and 3 to 5 are colours.
FACETS, WEIGHTS = np.array([0, 0, 0, 1, 1, 1]), np.array([0.6, 0.4], np.float32)
ITEMS = rows([0, 1, 3], [0, 2, 3, 4, 5], [])

# Normalised: ann 1, .5, 0 (mean .5); bob 1, .75, .5 (mean .75); cy .25, 1 (mean .625).
RATINGS = orders(
    *[("ann", "a", 5), ("ann", "b", 3), ("ann", "c", 1)],
    *[("bob", "a", 5), ("bob", "b", 4), ("bob", "d", 3)],
    *[("cy", "a", 2), ("cy", "e", 5)],
)
# Eq 4 predicts ann's a and b as .75 and .5: errors .25 and 0. They share 2 of 4 items.
ANN_BOB = (1 - 0.25**2 / 2) * 2 / 4
# It predicts bob's a as 1.25, clipped to 1, and b as .75: no error.
BOB_ANN = 2 / 4
# It predicts cy's a as 1.125, clipped to 1, from ann, and as .875 from bob. 1 of 4 items.
CY_ANN, CY_BOB = (1 - 0.75**2) / 4, (1 - 0.625**2) / 4


def test_eq1_weighs_common_concepts_by_the_larger_degree():
    described = describe(ITEMS, FACETS, WEIGHTS)
    table = similarity(described, described)
    assert table[0, 1] == table[1, 0] == pytest.approx(0.6 * 1 / 2 + 0.4 * 1 / 3)
    assert table[0, 0] == pytest.approx(1)
    assert not table[2].any()


def test_an_item_has_its_concepts_ancestors():
    items = orders(("a", "Ankle Boots"), ("b", "Sandals"), columns=("item_id", "title"))
    facts = facts_from(orders(("ann", "a")), items)
    held = facts.item_concepts.indices_of(place(facts.item_keys, "a"))
    assert {"Boots", "Footwear"} <= {facts.concepts.names[concept] for concept in held}


def test_eq2_scales_ratings_between_the_least_and_the_greatest():
    assert normalise(np.array([2, 4, 10, np.nan]), (2, 10), 6) == pytest.approx([0, 0.25, 1, 0.5])
    assert normalise(np.array([4.0, 4.0]), (4, 4), 4).tolist() == [1, 1]


def test_eq3_and_eq4_give_direct_trust():
    facts = facts_from(RATINGS)
    graph = fit(facts).model.graph
    for pair, trust in {
        ("ann", "bob"): ANN_BOB,
        ("bob", "ann"): BOB_ANN,
        ("cy", "ann"): CY_ANN,
    }.items():
        assert edge_values(facts, graph, *pair)[0] == pytest.approx(trust)


@pytest.mark.parametrize("table", [RATINGS.drop(columns="rating"), RATINGS.assign(rating=4)])
def test_trust_without_ratings_is_the_jaccard_term(table):
    facts = facts_from(table)
    graph = fit(facts).model.graph
    assert edge_values(facts, graph, "ann", "bob")[0] == 2 / 4
    assert edge_values(facts, graph, "cy", "bob")[0] == 1 / 4


def test_eq5_to_eq7_start_pheromone_at_the_targets_global_trust_before_the_cap():
    facts = facts_from(RATINGS)
    model, extras, *_ = fit(facts, edges_per_cluster=1)
    assert len(model.graph.targets) == 3
    of_ann, of_bob = (BOB_ANN + CY_ANN) / 2, (ANN_BOB + CY_BOB) / 2
    assert extras().global_trust.data[place(facts.user_keys, "ann")] == pytest.approx(of_ann)
    assert edge_values(facts, model.graph, "bob", "ann")[1] == pytest.approx(of_ann)
    assert edge_values(facts, model.graph, "ann", "bob")[1] == pytest.approx(of_bob)


def test_eq8_draws_a_step_by_pheromone_and_eta():
    weights = np.array([attraction(0.4, 0.5, COLONY), attraction(0.3, 1.0, COLONY)])
    assert weights == pytest.approx([0.4 * 0.25, 0.3])
    assert attraction(0.4, 0.5, COLONY._replace(alpha=2.0, beta=3.0)) == pytest.approx(0.16 / 8)
    state = np.array([7])
    draws = [spin(weights, weights.sum(), state) for _ in range(20_000)]
    assert np.mean(draws) == pytest.approx(0.3 / 0.4, abs=0.01)


def test_eq9_to_eq12_evaporate_and_deposit_by_tour_length():
    trails, etas = np.array([0.4, 0.2, 0.8]), np.array([0.5, 0.25, 1.0])
    # One ant walks steps 0 and 1, of length 2 + 4. Another walks step 0 alone, of length 2.
    lay_trails(trails, etas, np.array([[0, 1], [0, -1], [-1, -1]], np.int32), COLONY)
    assert trails == pytest.approx([0.2 + 1 / 6 + 1 / 2, 0.1 + 1 / 6, 0.4])


def neighbours_of_first_user(graph, liked=(0,), **settings):
    others = [[]] * (len(graph.indptr) - 2)
    return neighbours_of(two_clusters(graph, rows(liked, *others), [0, 1], **settings), 0)


def two_clusters(graph, liked, clusters, **settings):
    tables = {"clusters": np.array(clusters), "similarity": [[1, 0.4], [0.4, 1]]}
    return ranker_of(graph, liked, {"indirect_weight": 1.0} | settings, "cluster trust", **tables)


def strengths(found):
    return dict(zip(zip(found.users, found.clusters, strict=True), found.strengths, strict=True))


TWO_CLUSTERS = graph_of(4, [(0, 1, 0, 0.5), (0, 2, 0, 0.25), (1, 3, 1, 0.8), (2, 3, 1, 0.4)])


@pytest.mark.parametrize(("how", "product"), [("max", 0.4), ("mean", (0.4 + 0.1) / 2)])
def test_indirect_trust_is_weighted_by_the_clusters_similarity(how, product):
    found = strengths(neighbours_of_first_user(TWO_CLUSTERS, indirect=how))
    assert found == pytest.approx({(1, 0): 0.5, (2, 0): 0.25, (3, 1): product * 0.4})


def test_no_path_starts_in_a_cluster_where_the_user_likes_nothing():
    assert not len(neighbours_of_first_user(TWO_CLUSTERS, liked=()).users)


def test_path_strength_is_trust_times_pheromone_over_its_first_value():
    edges = [(0, 1, 0, 0.5), (1, 2, 0, 0.6), (0, 2, 0, 0.1)]
    graph = graph_of(3, edges, first=[0.2, 0.4, 0.3], pheromone=[0.3, 0.2, 0.3])
    found = strengths(neighbours_of_first_user(graph))
    assert found == pytest.approx({(1, 0): 0.5 * 1.5, (2, 0): 0.5 * 1.5 * 0.6 * 0.5})


def test_a_score_sums_strength_times_rating_in_the_paths_cluster():
    liked = rows({3: 1.0}, {0: 1.0, 2: 1.0}, {0: 0.5, 1: 0.75}, {1: 1.0, 2: 0.5})
    liked = cluster_order(liked, np.array([0, 0, 1, 0], np.int32))
    ranker = two_clusters(TWO_CLUSTERS, liked, [0, 0, 1, 0])
    candidates, first_user = ranker.candidates(np.arange(4) < 3), np.zeros(1, np.int64)
    lists = ranker.rank(ranker.queries(first_user), rows([]), candidates, 3).lists
    assert lists.items.tolist() == [[0, 1, 2]]
    assert lists.scores[0] == pytest.approx([0.5 + 0.25 * 0.5, 0.25 * 0.75, 0.16 * 0.5])


def test_eq13():
    described = describe(ITEMS, FACETS, WEIGHTS, eq13=True)
    table = similarity(described, described)
    # One common type and one common colour; the degrees are 2 and 2, and 1 and 3.
    assert table[0, 1] == pytest.approx((0.6 + 0.4) / np.sqrt(2**2 * 2**2 + 1**2 * 3**2))
    assert not table[2].any()


def test_eq14_is_the_mean_product_of_deviations_clipped_at_zero():
    facts = facts_from(RATINGS)
    graph = fit(facts, trust_formula="eq14").model.graph
    assert edge_values(facts, graph, "ann", "bob")[0] == pytest.approx((0.5 * 0.25 + 0) / 2)
    assert len(graph.targets) == 2, "cy disagrees with both"


def test_a_prediction_adds_the_neighbours_deviations_to_the_users_mean():
    settings = registry.settings_for({"method": "atsrs"})
    model = fit(facts_from(RATINGS)).model
    found = registry.predict(model, settings, keys_of(["ann"] * 2), keys_of("de"), Workers())
    assert found.ratings == pytest.approx([3 + (3 - 4), 3 + (5 - 3.5)])
