"""Evaluating the next item, basket and view, and the baselines for them."""

import json

import numpy as np
import pandas as pd
import pytest

import graphrec
from graphrec import InputError
from graphrec.core.keys import keys_of
from graphrec.evaluation.folds import make_folds
from graphrec.evaluation.protocol import Protocol


def baskets(**users):
    """A word for each of a user's days, with a letter for each item. A dot is a day off."""
    rows = [
        (user, item, pd.Timestamp("2026-01-01") + pd.Timedelta(days=day))
        for user, days in users.items()
        for day, basket in enumerate(days.split())
        for item in basket.strip(".")
    ]
    return pd.DataFrame(rows, columns=["user_id", "item_id", "date"])


def evaluate(table, method, **protocol):
    return graphrec.connect().evaluate(table, methods=[method], **protocol)


def held_pairs(fold):
    return set(zip(fold.test.users, fold.test.items, strict=True))


def keyed(*pairs):
    return {tuple(keys_of(pair.split())) for pair in pairs}


@pytest.fixture
def walks():
    """Users step along a ring of items, and now and then stay where they are."""
    random, rows = np.random.default_rng(0), []
    for user in range(150):
        places = random.integers(40) + np.cumsum(random.choice([0, 1, 1, 1, 2], 6))
        rows += [
            (f"u{user}", f"i{place % 40}", 1_700_000_000 + 3600 * user + 60 * step)
            for step, place in enumerate(places)
        ]
    return pd.DataFrame(rows, columns=["user_id", "item_id", "timestamp"])


def test_the_last_basket_is_held_out_and_earlier_purchases_stay():
    table = baskets(ann="ab a ac", bob="b", cy="c d")
    (new,) = make_folds(Protocol(table, split="last-basket"), None)
    (every,) = make_folds(Protocol(table, split="last-basket", allow_repeats=True), None)
    assert held_pairs(new) == keyed("ann c", "cy d")
    assert held_pairs(every) == keyed("ann a", "ann c", "cy d")
    assert len(new.train.events.users) == len(every.train.events.users) == 5
    assert "--allow-repeats" in evaluate(table, "popular", split="last-basket").notes[1]


def test_an_order_is_one_basket_and_a_return_is_none():
    table = baskets(ann="a b c b").assign(
        order_id=[1, 2, 2, 3], event=["purchase"] * 3 + ["return"]
    )
    (fold,) = make_folds(Protocol(table, split="last-basket"), None)
    assert held_pairs(fold) == keyed("ann b", "ann c")
    assert fold.train.item_keys.tolist() == keys_of(["a"]).tolist()


@pytest.mark.parametrize("split", ["last-basket", "sessions"])
def test_splits_by_order_need_dates(split):
    with pytest.raises(InputError, match="needs dates"):
        evaluate(baskets(ann="a b").drop(columns="date"), "popular", split=split)


def test_buy_again_lists_the_most_frequent_and_then_best_sellers():
    train = baskets(ann="ab a a b c", bob="cd", cy="cd", dee="de")

    def rank_of(item, **protocol):
        test = baskets(ann=item)
        return 1 / evaluate(train, "buy-again", test=test, **protocol).main["mrr"].item()

    assert [rank_of(item, allow_repeats=True) for item in "abcde"] == [1, 2, 3, 4, 5]
    assert [rank_of(item) for item in "de"] == [1, 2]


def test_markov_counts_only_the_step_from_the_last_basket():
    others = {f"u{n}": days for n, days in enumerate(["a b z"] * 3 + ["a c z"] * 2 + ["y z"] * 6)}
    train = baskets(ann="y a", **others)
    found = [evaluate(train, "markov", test=baskets(ann=item)).main["mrr"].item() for item in "bcz"]
    assert found == pytest.approx([1, 1 / 2, 1 / 3])


def test_the_latest_users_become_visitors():
    table = baskets(ann="a b", bob="a b c", cy=". . b a c", dee=". . . . . d")
    (fold,) = make_folds(Protocol(table, split="sessions", test_share=0.5), None)
    assert set(fold.train.user_keys) == set(keys_of(["ann", "bob"]))
    assert held_pairs(fold) == keyed("cy c")
    assert fold.sessions.rows["item"].tolist() == keys_of(["b", "a"]).tolist()


def test_each_row_of_sessions_is_a_visitor_and_never_a_stored_user():
    train = baskets(**{str(n): "a b c" for n in range(1, 6)})
    test = pd.DataFrame({"history": ["a", "a", "b a", "new b", ""], "item_id": [*"bbbca"]})
    found = evaluate(train, "markov", test=test, n=1)
    assert found.table["group"].tolist() == ["visitors", "unseen users"]
    assert found.main[["users", "hit_rate"]].to_numpy().tolist() == [[3, 1]]
    assert "1 held-out pairs are left out" in found.notes[1]
    as_lists = test.assign(history=test["history"].str.split())
    found = evaluate(train, "markov", test=as_lists, n=1, allow_repeats=True)
    assert found.main[["users", "hit_rate"]].to_numpy().tolist() == [[4, 1]]


def test_a_fault_in_sessions_names_its_line(tmp_path):
    (test := tmp_path / "test.csv").write_text("history,item_id\na,b\na b,\n")
    with pytest.raises(InputError, match="line 3: item_id"):
        evaluate(baskets(ann="a b"), "popular", test=test)


def test_a_method_without_visitors_gives_them_best_sellers(walks):
    found = graphrec.connect().evaluate(walks, split="sessions", methods=["ubcf"], n=5)
    assert found.main["users"].item() > 15
    assert found.main["coverage"].item() <= 10 / 40


@pytest.mark.parametrize("method", ["hybrid", "markov", "buy-again"])
def test_visitors_and_repeats_are_scored_as_they_are_served(shop, walks, method):
    last = walks.groupby("user_id").tail(1)
    train = walks.drop(last.index)
    shop.load(train)
    shop.build(method)
    histories = train.groupby("user_id", sort=False)["item_id"].agg(list)[:20]
    sessions = pd.DataFrame({"history": histories.array, "item_id": last["item_id"][:20].array})
    for_visitors = pd.DataFrame(
        [
            (visitor, row.item_id)
            for visitor, history in enumerate(histories, 1)
            for row in shop.recommend(history=history, n=5, allow_repeats=True)
        ],
        columns=["user_id", "item_id"],
    )
    for_users = shop.recommend_all(5, allow_repeats=True)
    for test, served in ((sessions, for_visitors), (last, for_users)):
        found = shop.evaluate(
            test=test, methods=[method], lists={"served": served}, n=5, allow_repeats=True
        )
        ours, theirs = found.main[["mrr", "coverage", "novelty"]].to_numpy()
        assert ours == pytest.approx(theirs)
        assert ours[0] > 0.1


def test_the_gap_tells_a_later_day_from_the_same():
    train, test = baskets(ann="a", bob="a", cy="a", dee="b"), baskets(ann="b", bob=". b", cy=". c")
    table = evaluate(train, "popular", test=test, by=["gap"]).table.set_index("group")
    assert table.loc["gap: the same day", ["users", "recall"]].tolist() == [1, 1]
    assert table.loc["gap: a later day", ["users", "recall"]].tolist() == [2, 0.5]


def test_the_commands_take_sessions_and_repeats(cli, walks, tmp_path):
    walks.to_csv(file := tmp_path / "walks.csv", index=False)
    options = [file, "--split", "sessions", "--allow-repeats", "-n", "3"]
    rows = json.loads(cli("evaluate", *options, "--format", "json").stdout)
    recalls = {row["method"]: row["recall"] for row in rows}
    assert list(recalls) == ["hybrid", "popular", "markov", "buy-again"]
    assert min(recalls["hybrid"], recalls["markov"]) > 0.6 > recalls["popular"]
    assert "Visitors" in cli("evaluate", *options, "--method", "markov").stdout
    tuned = cli("tune", *options, "--method", "markov", "--output", tmp_path / "tuned.toml")
    assert "sessions of the latest" in tuned.stderr


@pytest.mark.parametrize(
    ("split", "ignores"),
    [
        ("random", True),
        ("k-fold", True),
        ("time", False),
        ("last-basket", False),
        ("sessions", False),
    ],
)
def test_order_is_ignored_where_held_out_items_lie_amid_histories(walks, split, ignores):
    for fold in make_folds(Protocol(walks, split=split), None):
        assert (fold.train.ignores_order, fold.train.is_ordered) == (ignores, not ignores)
