"""Splits, leaks, tuning, studies and reports."""

import json
import re
import tomllib
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from shops import failure, orders

import graphrec
from graphrec import InputError
from graphrec.core.keys import keys_of
from graphrec.evaluation.folds import make_folds
from graphrec.evaluation.protocol import Protocol
from graphrec.evaluation.report import render
from graphrec.evaluation.studies import STUDIES
from graphrec.methods import registry
from graphrec.model.facts import DAY

SPLITS = ["time", "random", "leave-one-out", "k-fold"]


def folds_of(table, **protocol):
    return make_folds(Protocol(table, **protocol), None)


def trained_pairs(facts):
    return set(
        zip(facts.user_keys[facts.pairs.users], facts.item_keys[facts.pairs.items], strict=True)
    )


def held_pairs(fold):
    return set(zip(fold.test.users, fold.test.items, strict=True))


def flattened(value):
    if isinstance(value, tuple):
        return [part for field in value for part in flattened(field)]
    return [repr(value.tolist() if isinstance(value, np.ndarray) else value)]


@pytest.fixture
def fitted_on(monkeypatch):
    """The facts of every fit."""
    seen, fit = [], registry.fit
    monkeypatch.setattr(
        registry, "fit", lambda facts, *rest: seen.append(facts) or fit(facts, *rest)
    )
    return seen


@pytest.mark.parametrize("split", SPLITS)
def test_nothing_held_out_reaches_the_build(generated, fitted_on, split):
    """The build gets, to the last bit, what it would if the held-out rows had never existed."""
    base, items = generated
    repeats = base[:60].assign(date=base["date"][:60] - pd.Timedelta(days=3))
    rare = base[:100].assign(item_id=[f"rare-{n}" for n in range(100)])
    strangers = base[:40].assign(user_id=[f"stranger-{n}" for n in range(40)])
    table = pd.concat([base, repeats, rare, strangers], ignore_index=True)
    table["review"] = "review of row " + table.index.astype(str)
    graphrec.connect().evaluate(table, items=items, split=split, methods=["popular"])
    built_from = list(fitted_on)

    for fold, facts in zip(folds_of(table, items=items, split=split), built_from, strict=True):
        held = held_pairs(fold)
        pairs = zip(keys_of(table["user_id"]), keys_of(table["item_id"]), strict=True)
        hidden = np.array([pair in held for pair in pairs])
        if split == "time":
            hidden |= table["date"] >= table["date"][hidden].min()
        assert table["item_id"][hidden].str.startswith("rare").any()
        graphrec.connect().evaluate(
            table[~hidden], items=items, test=table[hidden], methods=["popular"]
        )
        assert flattened(tuple(vars(facts).values())[:8]) == flattened(
            tuple(vars(fitted_on[-1]).values())[:8]
        )
        assert not held & trained_pairs(facts)


@pytest.mark.parametrize("split", SPLITS)
def test_splits_lose_nothing_and_ignore_the_order_of_rows(generated, split):
    folds = folds_of(generated[0], split=split)
    shuffled = folds_of(generated[0].sample(frac=1, random_state=0), split=split)
    assert list(map(held_pairs, folds)) == list(map(held_pairs, shuffled))
    for fold in folds:
        assert len(held_pairs(fold) | trained_pairs(fold.train)) == len(generated[0])


def test_what_each_split_holds_out(generated):
    table = generated[0].assign(
        user=keys_of(generated[0]["user_id"]), item=keys_of(generated[0]["item_id"])
    )

    def held(fold):
        return table.merge(pd.DataFrame({"user": fold.test.users, "item": fold.test.items}))

    (by_time,) = folds_of(table.drop(columns=["user", "item"]))
    assert by_time.description.startswith("by time")
    assert len(held(by_time)) == pytest.approx(0.2 * len(table), rel=0.05)
    assert (
        held(by_time)["date"].min().timestamp() * 1000 // DAY > by_time.train.events.at.max() // DAY
    )
    (cut,) = folds_of(generated[0], cut_off="2026-07-01")
    assert len(held(cut)) == (table["date"] > "2026-07-01").sum()
    (last,) = folds_of(generated[0], split="leave-one-out")
    assert (
        held(last)
        .set_index("user")["date"]
        .sort_index()
        .equals(table.groupby("user")["date"].max())
    )
    (random,) = folds_of(generated[0].drop(columns="date"), test_share=0.4)
    assert (
        held(random)
        .groupby("user")
        .size()
        .equals((table.groupby("user").size() * 0.4).round().astype(int))
    )
    folds = folds_of(generated[0], split="k-fold", folds=3)
    assert (
        len(set().union(*map(held_pairs, folds)))
        == sum(len(f.test.users) for f in folds)
        == len(table)
    )


def test_unseen_users_get_the_visitors_list_and_are_reported_apart():
    train = orders(("ann", "a"), ("bob", "a"), ("bob", "b"), ("cy", "a"), ("cy", "c"), ("di", "c"))
    test = orders(("ann", "b"), ("new", "a"), ("newer", "b"))
    found = graphrec.connect().evaluate(train, test=test, methods=["ubcf"], n=1).table
    assert found[["group", "users"]].to_numpy().tolist() == [["seen users", 1], ["unseen users", 2]]
    assert found["recall"].iloc[1] == 0.5


def test_breakdowns_add_up_and_the_better_method_is_told_apart(generated):
    table, items = generated
    found = graphrec.connect().evaluate(
        table,
        items=items,
        split="random",
        methods=["popular", "atsrs"],
        by=["activity"],
        concepts=["shoes"],
    )
    rows = found.table[found.table["method"] == "atsrs"].set_index("group")
    active = rows[rows.index.str.startswith("activity")]
    assert active["users"].sum() == 100
    assert (active["recall"] @ active["users"]) / 100 == pytest.approx(rows["recall"]["seen users"])
    assert 0 < rows["users"]["concept: shoes"] < 100
    test = found.comparisons.query("group == 'seen users' and metric == 'recall'").iloc[0]
    assert test["high"] < 0
    assert test["p"] == found.main["recall_p"].iloc[0] < 0.001


def test_evaluating_what_is_loaded_leaves_the_graph_alone(built, generated):
    before, lists = built.status(), built.recommend_all()
    options = {"methods": ["atsrs", "s-cfrs"], "by": ["concept"]}
    stored = built.evaluate(**options).table
    from_files = built.evaluate(generated[0], items=generated[1], **options).table
    pd.testing.assert_frame_equal(*(t.filter(regex="^(?!.*seconds)") for t in (stored, from_files)))
    assert built.status() == before
    assert built.recommend_all().equals(lists)


PLAIN = orders(("ann", "a"), ("ann", "b"), ("bob", "a"), ("bob", "c"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrics": ["mae"]}, "MAE needs ratings"),
        ({"split": "time"}, "needs dates"),
        ({"test": PLAIN}, "is empty: every held-out pair is in training"),
        ({"test": orders(("ann", "z"))}, "No item of the test set"),
        ({"min_rating": 4}, "test set is empty"),
        ({"metrics": ["f1"]}, "no metric 'f1'"),
        ({"methods": ["ubcf:neighbors=3"]}, "Did you mean 'neighbours'"),
        ({"methods": ["stubcf:clusters=auto"]}, "Give this method a number"),
        ({"lists": {"theirs": PLAIN}}, "need the test file"),
        ({"test": orders(("ann", "c")), "lists": {"x": orders(("ANN", "c"))}}, "No user id of x"),
        ({"test": PLAIN, "split": "random"}, "only one of"),
        ({"concepts": ["Boots"]}, "no concept 'Boots'"),
    ],
)
def test_asking_for_what_the_data_cannot_give(options, message):
    with pytest.raises(InputError, match=message):
        graphrec.connect().evaluate(PLAIN, **options)


def test_one_day_or_one_row_each_leaves_no_test_set():
    for table in (PLAIN.assign(date="2026-01-01"), orders(("ann", "a"), ("bob", "a"))):
        with pytest.raises(InputError, match="nothing is held out"):
            graphrec.connect().evaluate(table)


@pytest.mark.parametrize("split", SPLITS[:3])
def test_tuning_never_sees_what_evaluation_tests_on(generated, fitted_on, split):
    tuning = graphrec.connect().tune(generated[0], split=split, method="ubcf", trials=2)
    (outer,) = folds_of(generated[0], split=split)
    assert all(trained_pairs(facts) < trained_pairs(outer.train) for facts in fitted_on)
    # With the test rows replaced, the scores stay: they are not the validation rows either.
    pairs = zip(keys_of(generated[0]["user_id"]), keys_of(generated[0]["item_id"]), strict=True)
    tested = [pair in held_pairs(outer) for pair in pairs]
    changed = generated[0].assign(rating=generated[0]["rating"].mask(tested, 1))
    runs = [
        graphrec.connect().tune(t, split=split, method="ubcf", metric="mae")
        for t in (generated[0], changed)
    ]
    assert runs[0].table.equals(runs[1].table)
    assert len(tuning.table) in (2, 3)


@pytest.fixture
def files(generated, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    generated[0].to_csv("orders.csv", index=False)
    generated[1].to_csv("items.csv", index=False)
    return ["orders.csv", "--items", "items.csv"]


def test_tune_writes_settings_that_build_reads(cli, files, tmp_path):
    (tmp_path / "graphrec.toml").write_text("# ours\nseed = 3\n\n[facet_weights]\ntype = 2\n")
    grid = ["--grid", "neighbours=1,30", "--grid", "clusters=1,2"]
    trials = json.loads(cli("tune", *files, "--method", "subcf", *grid, "--format", "json").stdout)
    text = (tmp_path / "graphrec.toml").read_text()
    assert len(trials) == 5
    assert trials[0]["recall"] == max(trial["recall"] for trial in trials)
    best = {key: trials[0][key] for key in ("neighbours", "clusters")}
    assert tomllib.loads(text) == {
        "seed": 3,
        "facet_weights": {"type": 2},
        "method": "subcf",
        **best,
    }
    assert text.startswith("# ours")
    assert "rho cannot be 7" in failure(cli("tune", *files, "--grid", "rho=7"))
    assert (tmp_path / "graphrec.toml").read_text() == text
    cli("load", *files)
    assert json.loads(cli("build", "--format", "json").stdout)["method"] == "subcf"
    assert cli("predict", "orders.csv", "--output", "predicted.csv").exit_code == 0
    assert list(pd.read_csv("predicted.csv")) == ["user_id", "item_id", "prediction", "source"]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links = set(), []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]


def test_evaluate_prints_and_reports_with_users_text_as_text(cli, files, generated, tmp_path):
    hostile = "<script>alert(1)</script> $x^$"
    generated[1][["item_id"]].assign(genre=[hostile, "plain", "other"] * 40).to_csv(
        "items.csv", index=False
    )
    result = cli(
        "evaluate", *files, "--method", "popular", "--method", "ubcf", "--report", "r.html"
    )
    assert result.stdout.index("ubcf") < result.stdout.index("popular")
    assert "By concept" not in result.stdout
    text = (tmp_path / "r.html").read_text()
    assert "&lt;script&gt;" in text
    assert "script" not in Page(text).tags
    rows = json.loads(cli("evaluate", *files, "--method", "ubcf", "--format", "json").stdout)
    assert rows[0]["recall_low"] < rows[0]["recall"] < rows[0]["recall_high"]
    assert "No interactions are loaded" in failure(cli("evaluate"))


@pytest.mark.parametrize("name", STUDIES)
def test_each_study_gives_a_table_and_a_self_contained_report(generated, name):
    findings = graphrec.connect().study(name, generated[0], items=generated[1], split="random")
    (section,) = findings.sections
    assert len(section.table) >= 3
    for chart in section.charts:
        assert np.isfinite(section.table[list(chart.ys)].to_numpy(float)).all()
    links = Page(render(findings)).links
    assert len(links) == sum(len(chart.ys) for chart in section.charts) > 0
    assert re.search(r" (is|shares the) best ", findings.summary)
    assert all(link.startswith("data:image/svg+xml") for link in links)


def test_noise_hurts_and_ants_converge(generated):
    def table(name):
        return (
            graphrec.connect().study(name, generated[0], items=generated[1], split="random").table
        )

    recall = table("noise").groupby("noise")["recall"].mean()
    assert recall.iloc[-1] < 0.8 * recall.iloc[0]
    shares = table("convergence").query("ants == 'pruned'")["share_of_exact"]
    assert shares.is_monotonic_increasing
    assert shares.iloc[0] < 0.9 < 0.999 < shares.iloc[-1]


def test_the_order_of_methods_changes_nothing(generated):
    def recalls(*methods):
        found = graphrec.connect().evaluate(generated[0], methods=methods, metrics=["ndcg"])
        return found.main.set_index("method")["ndcg"].to_dict()

    assert recalls("hybrid", "hybrid:depth=1") == recalls("hybrid:depth=1", "hybrid")


def test_a_user_known_only_by_stated_trust_is_unseen():
    trust = orders(("new", "bob"), columns=("truster", "trustee"))
    test = orders(("ann", "c"), ("new", "c"))
    found = graphrec.connect().evaluate(PLAIN, trust=trust, test=test, methods=["hybrid"]).table
    assert found["users"].tolist() == [1, 1]


def test_other_commands_read_files_with_the_options_of_load(served, cli, generated, tmp_path):
    table, usual, odd = generated[0], tmp_path / "usual.csv", tmp_path / "odd.csv"
    table.to_csv(usual, index=False)
    bad = pd.concat([table, table[:1].assign(item_id="")])
    bad.rename(columns={"user_id": "Käufer"}).to_csv(odd, index=False, encoding="cp1252")
    options = ["--column", "user=Käufer", "--encoding", "cp1252", "--skip-bad-rows"]
    served.recommend_all().to_csv(tmp_path / "lists.csv", index=False)
    for words in (
        ["predict"],
        ["evaluate", "--method", "popular"],
        ["evaluate", "--lists", tmp_path / "lists.csv", "--test", tmp_path / "test.csv"],
        ["tune", "--method", "popular", "--output", tmp_path / "tuned.toml"],
    ):
        results = []
        for file, user, more in ((usual, "user_id", []), (odd, "Käufer", options)):
            test = served.recommend_all(1).rename(columns={"user_id": user})
            test.to_csv(tmp_path / "test.csv", index=False, encoding="cp1252")
            done = cli(*words, file, "--format", "json", *more)
            assert done.exit_code == 0, done.stderr
            assert ("Skipped: " in done.stderr) == bool(more)
            results.append(pd.DataFrame(json.loads(done.stdout)).filter(regex="(?<!seconds)$"))
        assert results[0].equals(results[1]), words


def test_splitting_what_is_loaded_drops_the_credit_of_feedback(built, fitted_on):
    assert built.feedback("hiker-1", built.recommend("hiker-1")[0].item_id, True).credited_pairs
    built.evaluate(methods=["atsrs"])
    assert len(fitted_on[0].credit.sources) == 0
