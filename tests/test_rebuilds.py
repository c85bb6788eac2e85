"""A build's held-out score, and the rebuilds that fail or are refused."""

import json
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from graphs import after_writing_trust
from serving import client_of, eventually, rebuilding
from shops import failure, orders, random_orders

import graphrec
from graphrec import InputError
from graphrec.http import rebuilds
from graphrec.results import Status
from graphrec.store.models import StoredModel


def load_noise(shop):
    """Many customers with no taste, such as a wrong file would give."""
    noise = random_orders(0, users=300, items=120, count=1500, rated=False)
    noise["item_id"] = "item-" + noise["item_id"].str[1:].str.zfill(3)
    shop.load(noise.assign(rating=5, date=[f"2026-{n % 12 + 1:02}-15" for n in range(len(noise))]))


def problem_as_shown(shop, cli):
    """Checks that /health, /metrics, /status and the command agree."""
    http = client_of(shop)
    problem = json.loads(cli("status", "--format", "json").stdout)["build_problem"]
    assert http.get("/status").json()["build_problem"] == problem
    eventually(lambda: http.get("/health").json()["build_failed"] == bool(problem))
    health = http.get("/health")
    assert (health.status_code, health.json()["status"]) == (200, "degraded" if problem else "ok")
    assert f"graphrec_build_failed {float(bool(problem))}" in http.get("/metrics").text
    return problem


def test_a_build_reports_its_score_beside_best_sellers_and_the_last_builds(live, cli):
    first = live.status().held_out_recall
    report = live.build("popular")
    assert report.previous.recall == first > 2 * report.held_out.best_sellers > 0
    assert report.held_out.recall == report.held_out.best_sellers == live.status().held_out_recall
    sellers = f"{report.held_out.recall:.3f}"
    words = rf"Recall@20 0\.\d+ for \d+ users; best-sellers {sellers}; the build before {sellers}"
    assert re.search(words, cli("build").stdout)


def test_a_far_worse_rebuild_is_refused_until_someone_asks_for_it(served, cli, monkeypatch):
    load_noise(served)
    served.warm(follow=True)
    assert problem_as_shown(served, cli) is None
    with rebuilding(served, 1, monkeypatch):
        eventually(lambda: served.health().build_failed)
    assert "refused: its held-out recall" in problem_as_shown(served, cli)
    with pytest.raises(InputError, match="run `graphrec build`"):
        served.rebuild()
    assert "refused" in failure(cli("build", "--again"))
    assert served.status().build == 1
    assert len(served.recommend("hiker-1", learn=False)) == 10
    assert cli("build").exit_code == 0
    assert problem_as_shown(served, cli) is None


def test_a_failed_rebuild_shows_until_one_succeeds(served, cli, cypher):
    served.build(require_rating=True)
    served.warm(follow=True)
    assert "flavour" in failure(cli("build", "--set", "facet_weights.flavour=1"))
    assert problem_as_shown(served, cli) is None, "a mistyped trial is no fault of the service"
    cypher("MATCH ()-[r:RATED]->() SET r.kept = r.rating REMOVE r.rating")
    assert "No interaction passes" in failure(cli("build", "--again"))
    assert "No interaction passes" in problem_as_shown(served, cli)
    cypher("MATCH ()-[r:RATED]->() SET r.rating = r.kept")
    served.rebuild()
    assert problem_as_shown(served, cli) is None


def test_when_a_rebuild_is_due():
    an_hour_ago = (datetime.now(UTC) - timedelta(hours=1)).isoformat()
    changed = Status(interactions=5, built_at=an_hour_ago, drift=0.1)
    assert [rebuilds.is_due(changed, period) for period in (3000, 4000, None)] == [1, 0, 0]
    assert not rebuilds.is_due(replace(changed, drift=0), 3000)
    assert rebuilds.is_due(replace(changed, forgotten_users=1), None)
    assert rebuilds.is_due(Status(interactions=5), 3000)
    assert not rebuilds.is_due(Status(), 3000)
    assert rebuilds.LOOK_SECONDS + rebuilds.REST_SECONDS <= 600, "as the manual says"


def test_the_schedule_holds_on_a_server_with_a_named_time_zone(built, cypher):
    cypher("""MATCH (build:Build)
        SET build.startedAt = datetime({timezone: 'Asia/Kolkata'}) - duration('PT1H')""")
    built.feedback("hiker-1", "item-100", False)
    assert [rebuilds.is_due(built.status(), period) for period in (3000, 4000)] == [True, False]


@pytest.mark.parametrize("follow", [False, pytest.param(True, marks=pytest.mark.long)])
def test_a_warm_recommender_takes_over_the_model_that_it_fitted(live, home, monkeypatch, follow):
    def meanwhile():
        live.load(orders(("fresh", "item-001", 5), ("fresh", "new", 5), ("hiker-1", "new", 5)))
        live.feedback("hiker-3", "item-100", True)
        live.forget("hiker-2")

    def answers(shop):
        return [shop.recommend(user, 130, explain=True, learn=False) for user in users]

    users = ["fresh", "hiker-1", "hiker-3", "hiker-4", "party-3"]
    with graphrec.connect(home.path) as warm:
        warm.warm(follow)
        with monkeypatch.context() as patch:
            patch.delattr(StoredModel, "whole")
            after_writing_trust(patch, meanwhile)
            assert warm.rebuild().build == 2
            assert answers(warm) == answers(live)
            everyone = warm.recommend_all(130)
    assert everyone.equals(live.recommend_all(130))


@pytest.mark.long
def test_a_rebuild_gives_the_lists_of_a_first_build(home, cypher, generated, saved_graphs):
    def lists_after(*loads):
        saved_graphs.clear()
        with graphrec.connect(home.path) as shop:
            for events in loads:
                shop.load(events, catalogue)
                shop.build()
            return shop.recommend_all(30)

    events, catalogue = generated
    latest = events.sort_values("date").tail(len(events) // 50)
    assert lists_after(events.drop(latest.index), latest).equals(lists_after(events))
