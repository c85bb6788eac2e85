"""The named queries, free Cypher, and exports, on a graph whose answers are known."""

import json
from math import exp

import neo4j
import networkx
import pandas as pd
import pytest
from shops import edges_of, failure, orders

import graphrec
from graphrec import InputError
from graphrec.store.named_queries import literal, named_queries

ODD = "o'b`\"\\u0041 <b>$limit;\x1b[2J"
# Boots and dresses make two clusters. Ann trusts Bob on boots; Bob trusts Cy on dresses, and Cy
# the odd one. Di shares nothing.
ORDERS = orders(
    *[("ann", "b0", 5), ("bob", "b0", 5), ("bob", "b1", 5), ("bob", "d0", 5), ("cy", "d0", 5)],
    *[("cy", "d1", 5), (ODD, "d1", 5), ("di", "b2", 5), ("di", "b3", 5)],
)
ITEMS = pd.DataFrame(
    {
        "item_id": [f"{kind}{n}" for kind in "bd" for n in range(20)],
        "title": [f"{title} {n}" for title in ("Men's Boots", "Women's Dress") for n in range(20)],
    }
)


@pytest.fixture
def known(shop, cypher):
    shop.load(ORDERS, ITEMS)
    shop.build("atsrs", similar_items=1)
    # An older build that is still being removed must not show.
    cypher("""
        MATCH (a {id: 'ann'}), (b {id: 'di'}) CREATE (:Build {number: 0, current: false}),
          (a)-[:TRUSTS {build: 0, cluster: 0, trust: 1.0, pheromone: 9.0, firstPheromone: 1.0}]->(b)
    """)
    found = cypher(
        "MATCH (i)-[:IN_CLUSTER]->(c) WHERE i.id IN ['b0', 'd0'] RETURN c.id ORDER BY i.id"
    )
    shop.boots, shop.dresses = (row["c.id"] for row in found)
    return shop


def test_every_named_query_gives_the_known_answer(known):
    def rows(name, *columns, **parameters):
        asked.add(name)
        return known.query(name, **parameters)[list(columns)].to_numpy().tolist()

    asked, boots, dresses = {"network", "analysis"}, known.boots, known.dresses
    assert rows("trust_circle", "cluster", "trusted", "trust", "shared", user="bob") == sorted(
        [[boots, "ann", 0.5, ["Men's Boots 0"]], [dresses, "cy", 0.5, ["Women's Dress 0"]]]
    )
    steps = rows(
        "strongest_paths", "strength", "source", "target", "cluster", user="ann", other=ODD
    )
    assert steps == [
        [1 / 8, "ann", "bob", boots],
        [1 / 8, "bob", "cy", dresses],
        [1 / 8, "cy", ODD, dresses],
    ]
    assert rows("strongest_paths", "path", user="ann", other="di") == []
    assert rows("why_item", "kind", "through", "strength", user="ann", item="d1") == [
        ["trust", ["bob", "cy"], 0.25]
    ]
    assert rows("why_item", "kind", "through", "strength", user="ann", item="b1") == [
        ["trust", ["bob"], 0.5],
        ["similar", ["Men's Boots 0"], pytest.approx(1)],
        ["together", ["Men's Boots 0"], 1],
    ]
    assert rows("most_trusted", "user", "trusted_by", cluster=dresses, limit=2) == [
        ["cy", 2],
        ["bob", 1],
    ]
    assert rows("bridges", "user", "crossings") == [["bob", 2]]
    assert sorted(rows("clusters", "items", "users")) == [[20, 3], [20, 3]]
    profile = rows("cluster_profile", "kind", "name", "count", cluster=boots, limit=2)
    assert profile[2:] == [
        ["type", "Boots", 20],
        ["audience", "Men", 20],
        ["best-seller", "Men's Boots 0", 2],
        ["best-seller", "Men's Boots 1", 1],
    ]
    tree = dict(rows("concept_tree", "concept", "items", facet="type"))
    assert tree["Footwear"] == tree["Footwear > Boots"] == 20
    assert rows("isolated_users", "user", "items") == [["di", 2]]
    assert rows("moved_pheromone", "source") == []
    known.feedback("ann", "b1", False, at="2026-01-02")
    assert rows("moved_pheromone", "source", "target", "moved") == [
        ["ann", "bob", pytest.approx(exp(-0.075))]
    ]
    assert rows("history", "item", "disliked", user="ann") == [["b1", True], ["b0", False]]
    assert "bob" in str(known.query("network", user="ann").to_numpy().tolist())
    assert asked == set(named_queries())


def test_strongest_paths_are_those_of_a_plain_search(served, cypher):
    graph = networkx.DiGraph()
    for (a, b, _), edge in edges_of(cypher).items():
        graph.add_edge(a, b, weight=edge["trust"] * edge["moved"])
    plain = [
        pd.Series([graph[a][b]["weight"] for a, b in path]).prod()
        for path in networkx.all_simple_edge_paths(graph, "hiker-1", "party-1", 4)
    ]
    found = served.paths("hiker-1", "party-1", 400).groupby("path")["strength"].first()
    assert found.tolist() == pytest.approx(sorted(plain, reverse=True)[:400])


def test_every_query_runs_as_shown_for_pasting(known, cli, cypher):
    given = {"user": ODD, "other": "ann", "item": "d0", "cluster": 0}
    for name, query in named_queries().items():
        own = {key: given[key] for key in query.defaults if key in given}
        words = [word for pair in own.items() for word in ("--param", "{}={}".format(*pair))]
        shown = cli("query", name, "--show", *words).stdout
        assert "\x1b" not in shown
        assert len(cypher(shown)) == len(known.query(name, own))


@pytest.mark.parametrize("text", [ODD, "\\", "\\\\u0027'", "a\nb//c\U0001f600{}", "é'; :clear"])
def test_a_literal_is_its_text(cypher, text):
    assert cypher(f"RETURN {literal(text)} AS text") == [{"text": text}]


def test_the_commands(known, cli):
    assert "trust_circle" in cli("query").stdout
    table = cli("paths", "ann", ODD).stdout
    assert "\x1b" not in table
    assert table.splitlines()[1].split()[:5] == ["1", "0.1250", "ann", "bob", "0.5000"]
    assert "No path" in cli("paths", "ann", "di").stderr
    known.load(orders((7, "b0", 5)))
    free = "MATCH p = (:User {id: $who})-[:RATED]->() RETURN p, $n + 1 AS `=n`, "
    free += "date('2026-01-02') AS d"
    words = ["query", free, "--param", "who=7", "--param", "n=7"]
    (row,) = json.loads(cli(*words, "--format", "json").stdout)
    assert (row["p"][0]["id"], row["p"][1]["_type"], row["=n"], row["d"]) == (
        "7",
        "RATED",
        8,
        "2026-01-02",
    )
    assert "(User 7); [RATED]; (Item b0)" in cli(*words).stdout
    assert cli(*words, "--format", "csv").stdout.startswith("p,'=n,d")
    for words, message in [
        (["trust_circel"], "Did you mean 'trust_circle'"),
        (["trust_circle"], "needs the parameter user"),
        (["trust_circle", "--param", "user=Ann"], "no user 'Ann'"),
        (["trust_circle", "--param", "usr=ann"], "no parameter 'usr'"),
        (["bridges", "--param", "limit=-1"], "whole number"),
        (["most_trusted", "--param", "cluster=9"], "no cluster '9'"),
        (["MATCH (n RETURN n"], "Invalid input 'RETURN'"),
        (["RETURN $x"], "Expected parameter"),
        (["RETURN 1", "--param", "x=1"], "no parameter $x"),
        (["RETURN 1 / 0"], "by zero"),
    ]:
        assert message in failure(cli("query", *words))


def test_a_query_changes_nothing_unless_asked_to(known, cli, cypher):
    before = cypher("MATCH (n) RETURN count(n) AS nodes, COUNT { ()-->() } AS edges")
    for text in (
        "MATCH (n) DETACH DELETE n",
        "PROFILE MATCH (n) DETACH DELETE n",
        "MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS",
        "DROP INDEX graphrec_packed_key",
        "CREATE USER extra SET PASSWORD 'a long password'",
        "TERMINATE TRANSACTIONS 'neo4j-transaction-0'",
        "CALL db.createLabel('Extra')",
        "CALL gds.graph.project('extra', '*', '*')",
        "MATCH (a)-->(b) RETURN gds.graph.project('extra', a, b)",
    ):
        assert "add --write" in failure(cli("query", text)), text
    assert cypher("MATCH (n) RETURN count(n) AS nodes, COUNT { ()-->() } AS edges") == before
    assert known.query("CALL gds.graph.list()").empty
    assert "User" in known.query("CALL db.labels()")["label"].tolist()
    assert len(known.query("SHOW INDEXES")) > 5
    written = cli("query", "MATCH (u:User) SET u.note = 1", "--write", "--format", "json").stdout
    assert json.loads(written) == [{"properties_set": 5}]


def test_influence_communities_and_components(known, cypher, cli):
    graph = networkx.DiGraph()
    graph.add_weighted_edges_from((a, b, e["trust"]) for (a, b, _), e in edges_of(cypher).items())
    plain, found = networkx.pagerank(graph), known.analyze("influence", write=True)
    scores = found.set_index("user_id")["influence"].drop("di")
    assert (scores / scores.sum()).to_dict() == pytest.approx(plain, abs=1e-3)
    assert cypher("MATCH (u {id: 'bob'}) RETURN u.influence AS i") == [{"i": scores["bob"]}]
    known.feedback("bob", "d1", False)
    by_pheromone = known.analyze("influence", weight="pheromone").set_index("user_id")["influence"]
    assert by_pheromone["cy"] < scores["cy"] < 1.2 * by_pheromone["cy"]

    def groups(found, name):
        return found.groupby(name)["user_id"].agg(set).tolist()

    assert groups(known.analyze("components"), "component") == [{"ann", "bob", "cy", ODD}, {"di"}]
    assert groups(known.analyze("communities"), "community") == [
        {"ann", "bob"},
        {"cy", ODD},
        {"di"},
    ]
    each = known.analyze("components", cluster="each", write=True)
    assert groups(each[each["cluster"] == known.boots], "component") == [{"ann", "bob"}, {"di"}]
    assert cypher("MATCH ({id: 'di'})-[a:ACTIVE_IN]->() RETURN a.component AS c") == [{"c": 1}]
    assert "ann, bob" in cli("analyze", "communities", "--cluster", known.boots).stdout
    assert "no cluster '7'" in failure(cli("analyze", "influence", "--cluster", 7))
    assert cypher("CALL gds.graph.list()") == []


def test_a_stored_analysis_is_shown_and_marked_once_it_is_stale(known, cli, tmp_path):
    def rows(**parameters):
        return known.query("analysis", parameters).to_numpy().tolist()

    def stale_in_graphml():
        known.to_graphml(file := tmp_path / "trust.graphml")
        return {stale for _, stale in networkx.read_graphml(file).nodes(data="stale")}

    assert rows() == []
    best = known.analyze("influence", write=True).head(2).to_numpy().tolist()
    assert rows(limit=2) == [[user, value, 1, False] for user, value in best]
    assert (
        "query analysis --param kind=components" in cli("analyze", "components", "--write").stderr
    )
    assert rows(kind="components") == [["bob", 0, 4, False], ["di", 1, 1, False]]
    known.analyze("components", cluster=known.boots, write=True)
    assert [row[1:] for row in rows(kind="components", cluster=known.boots)] == [
        [0, 2, False],
        [1, 1, False],
    ]
    assert stale_in_graphml() == {None}
    for change in (
        lambda: known.feedback("ann", "b1", False),
        lambda: known.forget("di"),
        lambda: known.build("atsrs"),
    ):
        known.analyze("influence", write=True)
        assert not rows()[0][-1]
        change()
        assert rows()[0][-1]
    assert stale_in_graphml() == {"influence, component"}
    assert "'influenza'" in failure(cli("query", "analysis", "--param", "kind=influenza"))


def test_a_projection_is_dropped_when_an_analysis_is_interrupted(known, cypher, monkeypatch):
    def interrupt(*_):
        assert len(cypher("CALL gds.graph.list()")) == 1
        raise KeyboardInterrupt

    monkeypatch.setattr("graphrec.store.gds.Gds._of_users", interrupt)
    with pytest.raises(KeyboardInterrupt):
        known.analyze("influence")
    assert cypher("CALL gds.graph.list()") == []


def test_all_that_uses_a_projection_is_routed_to_one_member(known, monkeypatch):
    def execute_query(driver, execute=neo4j.Driver.execute_query, **options):
        if "graphrec-" in str(options.get("parameters_")):
            modes.append(options["routing_"])
        return execute(driver, **options)

    modes = []
    monkeypatch.setattr(neo4j.Driver, "execute_query", execute_query)
    known.analyze("influence")
    # Clearing up, projecting, streaming and dropping.
    assert modes == [neo4j.RoutingControl.WRITE] * 4


def test_a_graph_with_no_edges_can_be_analysed(known):
    known.build("popular")
    assert known.analyze("communities")["size"].tolist() == [1] * 5
    assert known.analyze("influence")["influence"].nunique() == 1


def test_graphml_and_py2neo(known, cypher, cli, tmp_path, driver):
    file = tmp_path / "trust.graphml"
    assert cli("graphml", file).exit_code == 0
    graph = networkx.read_graphml(file, force_multigraph=True)
    names = {node: name.replace("\ufffd", "\x1b") for node, name in graph.nodes(data="name")}
    found = {(names[a], names[b], e["cluster"]): e["trust"] for a, b, e in graph.edges(data=True)}
    assert found == {ends: edge["trust"] for ends, edge in edges_of(cypher).items()}
    assert len(graph) == 5
    known.to_graphml(file, "bob")
    own, subgraph = networkx.read_graphml(file, force_multigraph=True), known.subgraph("bob")
    assert (len(own), len(own.edges)) == (len(subgraph.nodes), len(subgraph.relationships))
    trusts = [edge for edge in subgraph.relationships if type(edge).__name__ == "TRUSTS"]
    assert {e.end_node["id"] for e in trusts if e.start_node["id"] == "bob"} == {"ann", "cy"}
    with pytest.raises(InputError, match="own connection"):
        graphrec.connect(driver=driver).subgraph("bob")
