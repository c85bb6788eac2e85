"""One conformance suite, which every method passes."""

import numpy as np
import pandas as pd
import pytest
from shops import facts_from, fit, orders, random_orders

import graphrec
from graphrec import InputError, UnknownIdError
from graphrec.loaders.demo_shop import generate_shop
from graphrec.methods.registry import METHODS
from graphrec.model.specs import POPULARITY

pytestmark = pytest.mark.parametrize("method", METHODS)
# About 0.04 below what each reaches on the generated shop, where chance gives 0.17.
LEAST_RECALL = {"hybrid": 0.82, "atsrs": 0.74, "stubcf": 0.74, "popular": 0.1, "cfrs": 0.69}
LEAST_RECALL |= {"s-cfrs": 0.8, "t-cfrs": 0.8, "ubcf": 0.56, "k-ubcf": 0.66, "ucmf": 0.8}
LEAST_RECALL |= {"subcf": 0.74, "tubcf": 0.76, "markov": 0.32, "buy-again": 0.1}


def test_serving_agrees_with_itself_and_with_evaluation(shop, generated, method):
    # Asked for items from the midst of histories, an evaluation would ignore their order.
    test = generated[0].groupby("user_id").tail(1)
    train = generated[0].drop(test.index)
    shop.load(train, generated[1])
    shop.build(method)
    lists = shop.recommend_all(10)
    assert (lists.groupby("user_id").size() == 10).all()
    assert lists["user_id"].nunique() == 100
    assert lists.merge(train).empty
    assert (lists.groupby("user_id")["score"].diff().dropna() <= 0).all()
    for user in ("hiker-1", "party-7"):
        found, own = (
            shop.recommend(user, explain=True, learn=False),
            lists[lists["user_id"] == user],
        )
        assert [(row.item_id, row.score) for row in found] == list(
            own[["item_id", "score"]].itertuples(False)
        )
        assert [sum(path.share for path in row.paths) for row in found] == pytest.approx(
            own["score"]
        )
    with pytest.raises(UnknownIdError):
        shop.recommend("nobody")

    predicted = shop.predict(test)["prediction"].to_numpy()
    assert ((predicted >= 1) & (predicted <= 5)).all()
    scored = shop.evaluate(test=test, methods=[method], lists={"served": lists}, n=10).main
    for metric in ("recall", "ndcg", "coverage", "novelty"):
        assert scored[metric].iloc[0] == scored[metric].iloc[1]
    assert scored["mae"].iloc[0] == pytest.approx(np.abs(predicted - test["rating"]).mean())


@pytest.mark.parametrize("rated", [True, False])
def test_accuracy_floor(method, rated):
    table, items = generate_shop()
    table = table if rated else table.drop(columns="rating")
    found = graphrec.connect().evaluate(table, items=items, methods=[method], split="random").main
    assert found["recall"].item() > LEAST_RECALL[method]
    assert not rated or found["mae"].item() < (0.71 if method == "hybrid" else 0.8)


def test_threads_and_the_order_of_rows_change_nothing(method):
    # Trust is computed in blocks of 2,048 users, and links in blocks of 256 items.
    users = 2500 if method in ("hybrid", "atsrs") else 300
    table = random_orders(1, users=users, items=300, count=8 * users)
    items = pd.DataFrame({"item_id": [f"i{n}" for n in range(300)], "brand": [*"abcd"] * 75})
    ours, theirs = (
        fit(facts_from(table.sample(frac=1, random_state=n), items), method=method, threads=n).model
        for n in (1, 2)
    )
    assert ours.blend == theirs.blend
    assert ours.table(POPULARITY)["popularity"].any()
    np.testing.assert_equal(ours.graph, theirs.graph)
    assert ours.tables.keys() == theirs.tables.keys()
    for spec, table in ours.tables.items():
        np.testing.assert_equal(table.indptr, theirs.table(spec).indptr, spec.name)
        np.testing.assert_equal(table.columns, theirs.table(spec).columns, spec.name)


@pytest.mark.parametrize(
    "train",
    [
        orders(("ann", "a", 5)),
        orders(("ann", "a", 5), ("ann", "a", 1), ("bob", "b", 1)),
        orders(("ann", "a", 3), ("bob", "a", 3), ("bob", "b", None), ("cy", "b", None)),
    ],
)
def test_tiny_data_gives_finite_answers(method, train):
    test = orders(("ann", "b", 4), ("ann", "new", 2), ("cy", "a", 1), ("stranger", "a", 3))
    found = graphrec.connect().evaluate(train, test=test, methods=[method]).table
    assert np.isfinite(found[["recall", "mae", "rmse"]].to_numpy()).all()


def test_without_ratings_it_ranks_and_refuses_to_predict(shop, generated, method):
    shop.load(generated[0].drop(columns="rating"))
    shop.build(method)
    assert len(shop.recommend("hiker-1")) == 10
    with pytest.raises(InputError, match="no ratings"):
        shop.predict(generated[0])
