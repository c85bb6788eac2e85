"""The rest of ATSRS: k by silhouette, time, reviews, filters and ablations."""

import numpy as np
import pandas as pd
import pytest
from shops import facts_from, fit, orders, place
from sklearn.metrics import silhouette_score

from graphrec import InputError
from graphrec.engine.kmedoids import draw_sample, find_medoids, silhouette
from graphrec.methods import clustering, registry
from graphrec.methods.reviews import with_review_words
from graphrec.model.specs import CLUSTERS, HISTORY, POPULARITY

RATINGS = orders(
    *[("ann", "a", 5), ("ann", "b", 3), ("ann", "c", 1)],
    *[("bob", "a", 5), ("bob", "b", 4), ("bob", "d", 3)],
    *[("cy", "a", 2), ("cy", "e", 5)],
)


def popularity(facts, **settings):
    return fit(facts, **settings).model.table(POPULARITY)["popularity"]


def test_k_by_silhouette_finds_the_kinds_that_there_are(generated):
    ids = [f"i{n}" for n in range(250)]
    items = pd.DataFrame({"item_id": ids, "genre": [*"abcde"] * 50, "brand": [*"xy"] * 125})
    facts = facts_from(orders(*[("ann", id) for id in ids]), items)
    model = fit(facts, clusters="auto", facet_weights={"brand": 0}).model
    assert len(model.table(CLUSTERS)["similarity"]) == 5

    facts = facts_from(*generated)
    buyers = facts.given.transposed(120)
    sample = draw_sample(
        clustering.describe_items(facts, registry.settings_for(), buyers), buyers, 0
    )
    medoids = find_medoids(sample, 4, 0)
    labels = sample.similarity[:, medoids].argmax(axis=1)
    expected = silhouette_score(sample.distances, labels, metric="precomputed")
    assert silhouette(sample, medoids) == pytest.approx(expected, abs=1e-5)


def test_a_cut_off_build_is_that_of_a_shop_with_no_later_events(shop, generated):
    table, items = generated
    rerated = table[:200].assign(date=pd.Timestamp("2026-12-31"), rating=1)
    shop.load(pd.concat([table, rerated]), items)
    shop.build("atsrs", until="2026-09-30")
    earlier = fit(facts_from(table[table["date"] <= "2026-09-30"], items)).model
    assert shop.status().trust_edges == len(earlier.graph.targets)
    cut = fit(facts_from(pd.concat([table, rerated]), items), until="2026-09-30").model
    for ours, theirs in zip(
        (*cut.graph, *cut.table(HISTORY).csr()),
        (*earlier.graph, *earlier.table(HISTORY).csr()),
        strict=True,
    ):
        np.testing.assert_array_equal(ours, theirs)
    lists = shop.recommend_all()
    assert lists.merge(table).empty
    assert lists[lists["user_id"] == "hiker-1"]["item_id"].tolist() == [
        row.item_id for row in shop.recommend("hiker-1")
    ]


def test_votes_halve_with_age_and_popular_favours_the_recent():
    old, new = [(user, "old", 5, "2026-01-01") for user in "abc"], ("a", "new", 5, "2026-01-21")
    facts = facts_from(orders(*old, new))
    at = [place(facts.item_keys, "old"), place(facts.item_keys, "new")]
    assert popularity(facts)[at].tolist() == [3, 1]
    assert popularity(facts, half_life_days=10)[at].tolist() == [0.75, 1]
    assert popularity(facts, method="popular").argmax() == at[1]


@pytest.mark.parametrize("setting", [{"until": "2026-01-01"}, {"half_life_days": 30}])
def test_time_settings_need_dates(setting):
    with pytest.raises(InputError, match="needs dates"):
        fit(facts_from(RATINGS), **setting)


def test_the_papers_row_filters():
    facts = facts_from(pd.concat([RATINGS, orders(("cy", "b"))]))
    assert len(fit(facts, min_interactions=3).model.user_keys) == 3
    assert len(fit(facts, min_interactions=3, require_rating=True).model.user_keys) == 2
    with pytest.raises(InputError, match="No interaction passes"):
        fit(facts, min_interactions=9)


REVIEWED = orders(
    ("ann", "a", "These BOOTS were waterproof!"),
    ("ann", "b", "A warm boot; it isn't the one I wanted."),
    ("bob", "c", "Warmer than the others, and it isn't heavy"),
    ("bob", "d", ""),
    columns=("user_id", "item_id", "review"),
)


def test_reviews_give_items_their_lemmas():
    facts = with_review_words(facts_from(REVIEWED), 10)
    words = {
        id: {
            facts.concepts.names[c]
            for c in facts.item_concepts.indices_of(place(facts.item_keys, id))
        }
        for id in "abcd"
    }
    assert words == {"a": {"boot"}, "b": {"boot", "warm"}, "c": {"warm"}, "d": set()}


def test_stored_reviews_reach_the_build(shop, cypher):
    shop.load(REVIEWED)
    similar = "MATCH (:Item {id: 'c'})-[:SIMILAR_TO]->(item) RETURN item.id AS id"
    shop.build("atsrs")
    assert cypher(similar) == [{"id": "b"}]
    shop.build("atsrs", review_words=0)
    assert cypher(similar) == [{"id": "d"}]


def test_the_three_ablations(shop, generated):
    shop.load(*generated)

    def lengths():
        found = shop.recommend("hiker-1", 30, explain=True, learn=False)
        return {len(path.steps) for row in found for path in row.paths}

    assert shop.build("atsrs", trust=False).trust_edges == 0
    assert lengths() == set()
    shop.build("atsrs", search="direct")
    assert lengths() == {1}
    bare = fit(facts_from(generated[0])).model.graph
    blind = fit(facts_from(*generated), semantics=False).model.graph
    assert (blind.affinity == 1).all()
    assert len(blind.targets) == pytest.approx(len(bare.targets), rel=0.2)
