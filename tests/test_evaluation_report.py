"""What an evaluation's report says, and how it looks on a phone."""

import shutil
from math import nan

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import graphrec
from graphrec.evaluation.report import render
from graphrec.evaluation.report_data import findings_of
from graphrec.evaluation.report_summary import best_of, best_within

COLUMNS = ["user_id", "item_id", "rating"]
TRAIN = pd.DataFrame([(user, "a", 3) for user in "uvw"] + [("x", "b", 5)], columns=COLUMNS)
TEST = pd.DataFrame([("u", "b", 5), ("v", "b", 4), ("w", "b", 1), ("x", "a", 2)], columns=COLUMNS)


@pytest.mark.parametrize(
    ("metric", "p_values", "sentence"),
    [
        (
            "recall",
            [1e-9, 0.012, nan],
            "c is best on recall, with 0.3000 against 0.2000 for b, and its lead over every other "
            "is unlikely to be chance (p = 0.012).",
        ),
        (
            "mae",
            [nan, 0.2, 0.01],
            "a is best on mae, with 0.1000 against 0.2000 for b, but a paired test cannot tell it "
            "from b.",
        ),
        (
            "coverage",
            [nan] * 3,
            "c is best on coverage, with 0.3000 against 0.2000 for b, but no test tells whether "
            "that is chance.",
        ),
    ],
)
def test_the_summary_names_the_best_and_how_sure_that_is(metric, p_values, sentence):
    table = pd.DataFrame({"method": [*"abc"], metric: [0.1, 0.2, 0.3], f"{metric}_p": p_values})
    assert best_of(table, metric) == sentence


def test_a_summary_counts_the_cases_that_a_method_wins():
    table = pd.DataFrame({"noise": [0, 0, 1, 1, 2, 2], "method": [*"ababab"]})
    table = table.assign(recall=[1, 2, 1, 2, 2, 1], recall_p=[0.01, nan, 0.5, nan, nan, 0.01])
    assert best_within(table, "recall", "noise", "levels") == (
        "b is best on recall for 2 of 3 levels, and a paired test tells it from every other method "
        "for 1 of them."
    )


def test_with_a_least_rating_the_rule_and_the_users_are_those_that_were_used():
    def evaluate(**options):
        return graphrec.connect().evaluate(TRAIN, test=TEST, methods=["popular"], **options)

    found = evaluate(min_rating=4)
    assert found.table[["users", "rated_users"]].to_numpy().tolist() == [[2, 4]]
    page = render(findings_of(found))
    assert "Only a held-out item rated 4 or more counts" in page
    assert "the 2 held-out pairs that are rated 4 or more. 2 of the 4 test users have one" in page
    assert "Each held-out item" not in page
    assert all(header in page for header in ("<th>recall ↑</th>", "<th>mae ↓</th>"))
    for metric, users in {"recall": 2, "coverage": 2, "mae": 4}.items():
        assert evaluate(min_rating=4, metrics=[metric]).table["users"].tolist() == [users]
    assert evaluate().table.filter(like="users").to_numpy().tolist() == [[4]]


@pytest.mark.long
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_a_report_can_be_read_on_a_phone(generated):
    methods = ["popular", "ubcf", "ubcf:neighbours=5:clusters=1:seed=123456789"]
    found = graphrec.connect().evaluate(
        generated[0], items=generated[1], methods=methods, by=["activity", "concept"]
    )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 390, "height": 800})
        page.set_content(render(findings_of(found)))
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        scales = page.evaluate("[...document.images].map(own => own.width / own.naturalWidth)")
        assert min(scales) > 0.9
        assert " best " in page.locator("p").first.inner_text()
        first_value = page.locator("td:nth-child(3)").first.bounding_box()
        assert first_value["x"] + first_value["width"] <= 390
