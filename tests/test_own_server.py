"""graphrec on a server of the user's own, reached by routing and shared with someone else."""

import logging
from importlib.resources import files

import neo4j
import pandas as pd
import pytest
from crashes import TEST_ALL
from other_servers import AUTH, CALENDAR, calendar_server, long_term_server

import graphrec
from graphrec.errors import DatabaseError, UnknownIdError
from graphrec.loaders.demo_shop import generate_shop
from graphrec.store.named_queries import named_queries

RELEASES = [
    pytest.param(("5.26", "5"), id="5.26"),
    pytest.param((CALENDAR, "25"), id="calendar-cypher25", marks=pytest.mark.long),
]
if TEST_ALL:
    RELEASES.append(pytest.param((CALENDAR, "5"), id="calendar-cypher5", marks=pytest.mark.long))
EDGE_TYPES = ["RATED", "TRUSTS", "FOLLOWS", "HAS", "ACTIVE_IN", "IN_CLUSTER", "SIMILAR_TO"]
# All but its label is like graphrec's own, so that a query that forgets a label finds it.
LOOKALIKE = "{id: 'hiker-1', key: 0, build: 1, number: 1, revision: 1, rating: 5, trust: 1.0}"


@pytest.fixture(scope="module", params=RELEASES)
def server(request, tmp_path_factory):
    (release, cypher), folder = request.param, tmp_path_factory.mktemp("own")
    own = calendar_server(folder, cypher) if release == CALENDAR else long_term_server(folder)
    with (
        own as uri,
        neo4j.GraphDatabase.driver(uri, auth=AUTH, telemetry_disabled=True) as driver,
        pytest.MonkeyPatch.context() as patch,
    ):
        summary = driver.execute_query("EXPLAIN RETURN 1").summary
        assert summary.server.agent.startswith(f"Neo4j/{release}")
        assert (summary.database, summary.plan["args"]["version"]) == ("shop", cypher)
        patch.setenv("NEO4J_URI", uri)
        patch.setenv("NEO4J_PASSWORD", AUTH[1])
        yield driver


@pytest.fixture
def ask(server):
    def run(text):
        with server.session(notifications_min_severity="OFF") as session:
            return session.run(text).values()

    run("MATCH ()-[edge]->() CALL (edge) { DELETE edge } IN TRANSACTIONS")
    run("MATCH (node) CALL (node) { DELETE node } IN TRANSACTIONS")
    return run


def listed(shop, user, n=10):
    return [found.item_id for found in shop.recommend(user, n, explain=True)]


@pytest.mark.long
def test_a_shops_whole_life_leaves_other_nodes_untouched(ask, generated, tmp_path, caplog):
    edges = ", ".join(f"(a)-[:{kind} {LOOKALIKE}]->(b)" for kind in EDGE_TYPES)
    ask(f"CREATE (a:Person {LOOKALIKE}), (b {LOOKALIKE}), (:Person), {edges}")
    theirs = f"""
        MATCH (node) WHERE elementId(node) IN {ask("MATCH (n) RETURN collect(elementId(n))")[0][0]}
        OPTIONAL MATCH (node)-[edge]-()
        RETURN labels(node), properties(node), type(edge), properties(edge)
        ORDER BY elementId(node), elementId(edge)"""
    before = ask(theirs)
    orders, catalogue = generated
    caplog.set_level(logging.INFO, "neo4j.notifications")

    with graphrec.connect() as shop:
        assert shop.load(orders, catalogue).new_events == len(orders)
        assert shop.status().interactions == len(orders)
        for method in ("hybrid", "atsrs"):
            assert shop.build(method).trust_edges == shop.status().trust_edges > 0
            first = listed(shop, "hiker-1")[0]
            assert shop.feedback("hiker-1", first, False).new_events == 1
            assert first not in listed(shop, "hiker-1")
            assert shop.retract("hiker-1", first).removed_feedback == 1

            user, item = f"{method}-user", f"{method}-item"
            report = shop.load(
                pd.DataFrame({"user_id": user, "item_id": [first, item], "rating": 5}),
                pd.DataFrame({"item_id": [item], "title": "Men's Brown Hiking Boots"}),
            )
            assert (report.new_users, report.new_items) == (1, 1)
            assert shop.recommend(user)[0].source == "personal"
            assert method == "atsrs" or shop.similar(item)
            assert shop.forget(user).removed_events == 2
            with pytest.raises(UnknownIdError):
                shop.recommend(user)
        assert shop.rebuild().build == 3
        shop.export(tmp_path / "export")
        assert len(pd.read_parquet(tmp_path / "export/interactions.parquet")) == len(orders)

        shop.feedback("hiker-1", first := listed(shop, "hiker-1")[0], True)
        other = ask("MATCH (:User {id: 'hiker-1'})-[:TRUSTS]->(other) RETURN other.id")[0][0]
        given = {"user": "hiker-1", "other": other, "item": first, "cluster": 0}
        empty = {
            name
            for name, query in named_queries().items()
            if shop.query(name, {key: given[key] for key in given if key in query.defaults}).empty
        }
        assert empty <= {"isolated_users", "analysis"}
        assert len(shop.recommend_all(1)) == 100
        with pytest.raises(DatabaseError, match="no Graph Data Science plugin"):
            shop.analyze("influence")

    assert ask(theirs) == before
    assert [record.message for record in caplog.records if record.name.startswith("neo4j")] == []


@pytest.mark.long
def test_every_query_is_planned_and_none_is_deprecated(server, ask, generated):
    with graphrec.connect() as shop:
        shop.load(items=generated[1].head(1))
    faults, queries = {}, files("graphrec.cypher")
    for file in [*(queries / "store").iterdir(), *(queries / "explore").iterdir()]:
        try:
            with server.session() as session:
                summary = session.run(f"EXPLAIN {file.read_text('utf-8')}").consume()
        except neo4j.exceptions.Neo4jError as error:
            faults[file.name] = error.message
            continue
        for status in summary.gql_status_objects:
            if status.raw_classification == "DEPRECATION":
                faults[file.name] = status.status_description
    of_gds = ["drop_projection", "drop_stale_projections", "name_nodes", "project_trust"]
    for name in [*of_gds, "stream_communities", "stream_components", "stream_influence"]:
        assert "gds." in faults.pop(f"{name}.cypher")
    assert faults == {}


@pytest.mark.parametrize("label", ["User", "Item", "Feedback"])
@pytest.mark.long
def test_a_database_where_others_use_our_labels_is_refused(ask, generated, label):
    ask(f"CREATE (:{label} {{id: 'theirs'}})")
    with graphrec.connect() as shop, pytest.raises(DatabaseError, match=f"labelled {label} that"):
        shop.load(*generated)
    assert ask("MATCH (node) RETURN properties(node)") == [[{"id": "theirs"}]]


@pytest.mark.long
@pytest.mark.parametrize("method", ["hybrid", "atsrs"] if TEST_ALL else ["hybrid"])
def test_thousands_of_users_fit_a_small_heap(ask, tmp_path, method):
    with graphrec.connect() as shop:
        shop.load(*generate_shop(customers=3000))
        shop.build(method)
        assert shop.feedback("hiker-1", listed(shop, "hiker-1")[0], True).new_events == 1
        assert shop.forget("hiker-2").removed_events
        assert shop.rebuild().trust_edges == shop.status().trust_edges
        assert len(shop.recommend_all(1)) == 2999
        shop.export(tmp_path / "export")
