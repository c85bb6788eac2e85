"""Metrics and statistics against worked examples, scikit-learn and SciPy."""

import numpy as np
import pytest
from scipy import stats
from shops import orders
from sklearn import metrics as sklearn

import graphrec
from graphrec.core.significance import holm
from graphrec.evaluation.metrics import Listed, Ratio, list_metrics, rating_metrics
from graphrec.evaluation.statistics import estimate


def test_a_worked_example_of_another_tools_lists():
    train = orders(("ann", "a"), ("bob", "a"), ("bob", "b"), *[("cy", item) for item in "acde"])
    test = orders(("ann", "b"), ("ann", "c"), ("bob", "e"), ("cy", "b"), ("new", "a"), ("ann", "a"))
    lists = orders(*[("ann", item) for item in "dbec"], ("bob", "e"), ("new", "b"), ("new", "a"))
    found = graphrec.connect().evaluate(train, test=test, lists={"theirs": lists}, n=3)
    seen, unseen = found.table.to_dict("records")
    # Ann's c is past the cut, and cy has no list.
    ann_ndcg = (1 / np.log2(3)) / (1 + 1 / np.log2(3))
    expected = {
        "users": 3,
        "recall": (1 / 2 + 1 + 0) / 3,
        "precision": (1 / 3 + 1 / 3 + 0) / 3,
        "ndcg": (ann_ndcg + 1) / 3,
        "hit_rate": 2 / 3,
        "mrr": (1 / 2 + 1) / 3,
        "pooled_recall": 2 / 4,
        "pooled_precision": 2 / 4,
        "coverage": 3 / 5,
        "novelty": np.log2(4 / 2),
    }
    assert {name: seen[name] for name in expected} == pytest.approx(expected)
    assert (unseen["group"], unseen["users"], unseen["mrr"]) == ("unseen users", 1, 0.5)
    assert any("1 held-out pairs are left out" in note for note in found.notes)
    assert any("1 test users have no list" in note for note in found.notes)


def test_list_metrics_against_scikit_learn():
    random, n = np.random.default_rng(0), 5
    scores, truth = random.random((40, 30)), random.random((40, 30)) < 0.2
    truth[:, 0] = True
    top = np.argsort(-scores)[:, :n]
    users, ranks = np.indices(top.shape).reshape(2, -1)
    listed = Listed(users, ranks + 1, truth[users, top.ravel()], np.ones(len(users)))
    chosen = np.zeros_like(truth)
    chosen[users, top.ravel()] = True
    found = {k: estimate(v).value for k, v in list_metrics(listed, truth.sum(axis=1), n).items()}
    assert found["ndcg"] == pytest.approx(sklearn.ndcg_score(truth, scores, k=n))
    for name, score in {
        "recall": sklearn.recall_score,
        "precision": sklearn.precision_score,
    }.items():
        assert found[name] == pytest.approx(score(truth, chosen, average="samples"))
        assert found[f"pooled_{name}"] == pytest.approx(score(truth, chosen, average="micro"))


def test_rating_metrics_against_scikit_learn_and_a_bootstrap():
    random = np.random.default_rng(0)
    users = random.integers(300, size=3000)
    truth = random.normal(size=3000) + random.normal(size=300)[users]
    found = rating_metrics(users, -truth, 300)
    assert estimate(found["mae"]).value == pytest.approx(
        sklearn.mean_absolute_error(truth, truth * 0)
    )
    rmse, draws = estimate(found["rmse"]), random.integers(300, size=(2000, 300))
    assert rmse.value == pytest.approx(sklearn.root_mean_squared_error(truth, truth * 0))
    resampled = np.sqrt(found["rmse"].tops[draws].sum(1) / found["rmse"].bottoms[draws].sum(1))
    assert rmse.error == pytest.approx(resampled.std(), rel=0.06)


def test_intervals_and_paired_tests_of_means_are_students():
    ours, noise = np.random.default_rng(0).random((2, 25))
    theirs = ours + noise / 4 - 0.1
    a, b = (estimate(Ratio(values, np.ones(25))) for values in (ours, theirs))
    assert a.interval == pytest.approx(tuple(stats.ttest_1samp(ours, 0).confidence_interval()))
    assert (a - b).p_value == pytest.approx(stats.ttest_rel(ours, theirs).pvalue)
    assert (a - a).p_value == 1


def test_holm():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])) == pytest.approx([0.09, 0.04, 0.09, 0.6])
