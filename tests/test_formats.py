"""Graphs that earlier releases stored. Each file was written by the release of its format."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from crashes import points, signalled, striking
from graphs import BUILDS_PRESENT
from shops import in_hours, listed, orders
from stored_graphs import from_text

import graphrec
from graphrec.core.keys import key_of
from graphrec.store.schema import FORMAT

FORMATS = Path(__file__).parent / "formats"
FILES = sorted(FORMATS.glob("*.graph.jsonl"))
IN_2099 = pd.Timestamp("2099-01-01", tz="UTC").value // 10**6
FACTS = """
MATCH (node) WHERE node.build IS NULL AND NOT node:Build AND NOT node:Graphrec
RETURN elementId(node) AS id, properties(node) AS own
UNION ALL MATCH ()-[edge]->() WHERE edge.build IS NULL
RETURN elementId(edge) AS id, properties(edge) AS own
"""


def facts(cypher):
    """The upgrade may add properties."""
    rows = cypher(FACTS)
    return {row["id"] for row in rows} | {
        (row["id"], name, str(value)) for row in rows for name, value in row["own"].items()
    }


def lists_of(home):
    with graphrec.connect(home.path) as shop:
        return shop.recommend_all(5)


def has_one_new_build(cypher):
    (build,) = cypher("MATCH (build:Build) RETURN build {.number, .current, .format}")
    present = cypher(BUILDS_PRESENT)[0]["builds"]
    return build["build"] == {"number": max(present), "current": True, "format": FORMAT} and (
        len(present) == 1
    )


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_a_stored_graph_opens_whole_and_goes_on(home, driver, cypher, file):
    from_text(driver, file.read_text())
    before = facts(cypher)
    (old,) = cypher("MATCH (build:Build) RETURN build.settings AS settings")
    old_lists = pd.read_csv(FORMATS / file.name.replace("graph.jsonl", "lists.csv"))
    with graphrec.connect(home.path) as shop:
        lists = shop.recommend_all(5)
        assert before - facts(cypher) == set()
        assert has_one_new_build(cypher)
        (new,) = cypher("MATCH (build:Build) RETURN build.settings AS settings")
        assert json.loads(old["settings"]).items() <= json.loads(new["settings"]).items()
        assert lists["user_id"].tolist() == old_lists["user_id"].tolist()
        assert len(lists.merge(old_lists, on=["user_id", "item_id"])) > len(lists) / 2
        errors = (
            shop.predict(old_lists[["user_id", "item_id"]])["prediction"] - old_lists["prediction"]
        )
        assert errors.abs().mean() < 0.25
        shop.rebuild()
        pd.testing.assert_frame_equal(shop.recommend_all(5), lists)

        best = listed(shop, "hiker-1", 1)[0]
        shop.feedback("hiker-1", best, False)
        shop.forget("hiker-2")
        assert best not in listed(shop, "hiker-1")
        assert shop.rebuild().build == 4


@pytest.fixture
def reopened(home, driver, cypher):
    """Stores the latest old graph afresh. Gives the lists and commits of an undisturbed upgrade."""
    from_text(driver, FILES[-1].read_text())
    with striking() as commits:
        lists = lists_of(home)
    from_text(driver, FILES[-1].read_text())
    return lists, len(commits)


@pytest.mark.long
def test_an_upgrade_that_is_killed_is_finished_by_the_next_command(home, driver, cypher, reopened):
    lists, commits = reopened
    for point in points(commits, "upgrade", True, sides=[True]):
        assert signalled(home, ["status"], point, signal.SIGKILL)[0] == -signal.SIGKILL
        pd.testing.assert_frame_equal(lists_of(home), lists, obj=str(point))
        from_text(driver, FILES[-1].read_text())


@pytest.mark.long
def test_two_first_commands_may_run_at_once(home, cypher, reopened):
    with ThreadPoolExecutor(2) as pool:
        for found in pool.map(lists_of, [home, home]):
            pd.testing.assert_frame_equal(found, reopened[0])
    assert has_one_new_build(cypher)


@pytest.mark.long
def test_the_facts_stay_within_reach_if_the_build_cannot_be_derived_again(home, driver, cypher):
    from_text(driver, FILES[-1].read_text())
    cypher("""MATCH (build:Build) SET build.settings = '{"min_interactions": 99}'""")
    with graphrec.connect(home.path) as shop:
        status = shop.status()
        assert (status.build, status.users) == (None, 20)
        assert "No interaction passes" in status.build_problem
        shop.build()
    assert has_one_new_build(cypher)


def comes_back(shop, user):
    """Whether a forgotten user's new events count."""
    dated = shop.load(orders((user, "item-000", 5, in_hours(1))))
    return dated.new_events == shop.feedback(user, "item-003", True).new_events == 1


@pytest.mark.long
def test_an_old_event_of_2099_does_not_bar_a_forgotten_user(home, driver, cypher):
    from_text(driver, FILES[-1].read_text())
    cypher(
        "MATCH (gone:Tombstone {of: 'user'}) SET gone.key = $key, gone.until = $until",
        key=key_of("ann"),
        until=IN_2099,
    )
    cypher("MATCH ({id: 'hiker-1'})-[r:RATED]->() WITH r LIMIT 1 SET r.at = datetime('2099-01-01')")
    with graphrec.connect(home.path) as shop:
        shop.forget("hiker-1")
        assert comes_back(shop, "ann")
        assert comes_back(shop, "hiker-1")
    assert (
        cypher("MATCH (gone:Tombstone {of: 'user'}) RETURN gone.later AS later")
        == [{"later": [IN_2099]}] * 2
    )


def test_nor_does_one_in_an_export(shop, home, cypher, tmp_path):
    shop.load(orders(("ann", "item-000"), ("bob", "item-003")))
    shop.forget("ann")
    cypher("MATCH (gone:Tombstone {of: 'user'}) SET gone.until = $until", until=IN_2099)
    for name in ("as 0.3.0 wrote it", "written again"):
        with graphrec.connect(home.path) as old:
            old.export(tmp_path / name)
        cypher("MATCH (node) DETACH DELETE node")
        with graphrec.connect(home.path) as new:
            new.load(tmp_path / name)
        (gone,) = cypher("MATCH (gone:Tombstone {of: 'user'}) RETURN gone.later AS later")
        assert gone["later"] == [IN_2099]
    assert comes_back(shop, "ann")


def test_a_graph_is_not_upgraded_over_someone_elses_nodes(home, driver, cypher, shop):
    shop.load(pd.DataFrame({"user_id": ["ann"], "item_id": ["a"]}))
    cypher("MATCH (graph:Graphrec) SET graph.format = 1 CREATE (:Tombstone {name: 'theirs'})")
    with (
        graphrec.connect(home.path) as again,
        pytest.raises(graphrec.DatabaseError, match="Tombstone"),
    ):
        again.status()
    assert cypher("MATCH (graph:Graphrec) RETURN graph.format AS format") == [{"format": 1}]
