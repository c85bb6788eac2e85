"""graphrec browse, the pictures of the named queries, and the guide."""

import html
import json
import re
import shlex
import shutil
import webbrowser
from importlib import import_module
from urllib.parse import parse_qs, urlsplit

import networkx
import pytest
from shops import edges_of

import graphrec
from graphrec.explore.browser import FILES, link_to
from graphrec.store.named_queries import named_queries
from graphrec.store.pictures import guide, picture
from graphrec.store.values import drawing_of, leaves

ODD_ID = "o'\"`<b>&arg=1#%41+;\\u0027 $limit é\x1b[2J"
ODD_TITLE = "<img src=x> `a`"
MARKED = """
    MATCH (node) OPTIONAL MATCH (node)-[edge]->()
    WITH * WHERE node:Chosen OR coalesce(node.graphrecCaption, edge.graphrecCaption) IS NOT NULL
    RETURN node
"""
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(autouse=True)
def opened(monkeypatch):
    links = []
    monkeypatch.setattr(webbrowser, "open", links.append)
    return links


@pytest.fixture
def desktop(monkeypatch):
    monkeypatch.setattr(import_module("graphrec.cli.browse"), "_at_a_desktop", lambda: True)


@pytest.fixture
def odd(shop, generated):
    orders, catalogue = generated
    shop.load(
        orders.replace({"user_id": {"hiker-1": ODD_ID}}),
        catalogue.assign(title=ODD_TITLE + " " + catalogue["title"]),
    )
    shop.build()
    return shop


def viewed(cli, *arguments, **options):
    return json.loads(cli("browse", *arguments, "--format", "json", **options).stdout)


def test_browser_draws_the_network_in_style_and_asks_no_third_party(odd, cli, home):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("There is no chromium on PATH.")
    from playwright.sync_api import sync_playwright

    link, outside = viewed(cli, ODD_ID)["link"], []
    rows = odd.query("network", user=ODD_ID)

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()
        page.route(lambda url: urlsplit(url).hostname != "127.0.0.1", refuse)
        page.goto(link)
        page.get_by_test_id("password").fill(home.start().password)
        page.get_by_test_id("connect").click()
        page.get_by_text("Reading a network").first.wait_for()
        page.get_by_test_id("editor-Run").click()
        page.locator("g.node").first.wait_for()
        page.wait_for_timeout(500)  # time for Browser to add edges of its own, if it would
        nodes = page.locator("g.node").evaluate_all(
            """all => all.map(node => ({
                label: node.__data__.labels.sort().reverse().join("."),
                id: node.__data__.propertyMap.id,
                caption: node.textContent,
                fill: node.querySelector(".b-outline").getAttribute("fill")
            }))"""
        )
        edges = page.locator("g.relationship").evaluate_all(
            "all => all.map(e => e.__data__.caption)"
        )
        images = page.locator("img[src=x]").count()
        page.get_by_text("One of their clusters").click()
        page.locator("g.relationship", has_text="in cluster").first.wait_for()
        page.get_by_test_id("frame").first.get_by_test_id("cypherFrameSidebarTable").click()
        table = page.locator("tr.relatable__table-body-row")
        table.first.wait_for()
        heights = [row.bounding_box()["height"] for row in table.all()]

    style = json.loads((FILES / "style.grass").read_text())
    assert [node["id"] for node in nodes if node["label"] == "User.Chosen"] == [ODD_ID]
    assert {node["id"] for node in nodes if node["label"] == "User"} == set(rows["trusts"])
    assert {(node["label"], node["fill"]) for node in nodes} == {
        (label, style[f"node.{label}"]["color"]) for label in ("User", "Item", "User.Chosen")
    }
    items = [node for node in nodes if node["label"] == "Item"]
    assert len(edges) == len(rows) + len(items)
    captions = [re.fullmatch(r"trusts ([\d.]+) \xd7([\d.]+)", edge) for edge in edges]
    shown = [float(number) for found in captions if found for number in found.groups()]
    assert shown == pytest.approx(rows[["trust", "moved"]].to_numpy().ravel(), abs=0.0051)
    assert len(heights) > 5
    assert max(heights[:-1]) < 80  # a row of one line has 68 pixels
    assert all("<img" in item["caption"] for item in items)
    assert not odd.query_rows(MARKED, {})[1]
    assert not images
    assert not outside


def test_the_terminal_gets_text_and_no_password(odd, cli, home, opened):
    printed = cli("browse", ODD_ID).stdout
    assert "\\x1b[2J" in printed
    assert str(home.password_file) in printed
    assert home.start().password not in printed
    assert home.start().browser in printed
    assert not opened


def test_it_opens_at_a_desktop_and_picks_a_user(served, cli, cypher, opened, desktop):
    view = viewed(cli)
    cli("browse", "--no-open")
    cli("browse")
    assert opened == [view["link"]]
    degrees = cypher("MATCH (u:User)-[:TRUSTS]-() RETURN u.id AS id, count(*) AS n ORDER BY n DESC")
    assert {"id": view["user"], "n": degrees[0]["n"]} in degrees


def test_what_is_missing_is_named(shop, generated, cli):
    assert "Nothing is loaded" in cli("browse").stderr
    shop.load(*generated)
    assert "graphrec build" in cli("browse").stderr
    shop.build("atsrs")
    result = cli("browse", "nobody")
    assert result.exit_code
    assert "'nobody'" in result.stderr


def test_ones_own_server_gets_the_query_and_the_style_sheet(built, cli, home, opened, desktop):
    address = home.start()
    env = {"NEO4J_URI": address.uri, "NEO4J_PASSWORD": address.password}
    printed = cli("browse", "hiker-1", home=None, env=env).stdout
    assert "{id: 'hiker-1'}" in printed
    assert "style.grass" in printed
    assert "Chosen" not in printed  # the account may be one that only reads
    assert address.password not in printed
    assert not opened


def test_a_link_leaves_out_the_credentials_of_a_uri():
    link = link_to("RETURN 1", "neo4j+s://ann:secret@[::1]:7687?token=secret", None)
    assert link.startswith("https://[::1]:7473/browser/?")
    assert parse_qs(urlsplit(link).query)["connectURL"] == ["neo4j+s://[::1]:7687"]


def test_the_network_has_the_most_trusted_and_what_they_add(served, generated, cypher):
    rows = served.query("network", user="hiker-1", limit=3)
    strongest = cypher(
        "MATCH (:User {id: 'hiker-1'})-[e:TRUSTS]->(other) "
        "RETURN other.id AS id, max(e.trust) AS trust ORDER BY trust DESC, id LIMIT 3"
    )
    assert list(rows["trusts"]) == [row["id"] for row in strongest]
    orders = generated[0]
    liked = {(row.user_id, row.item_id) for row in orders.itertuples() if row.rating >= 3}
    shown = {(row.trusts, item) for row in rows.itertuples() for item in row.who_likes}
    items = {item for _, item in shown}
    assert shown <= liked
    assert len(items) == 3
    assert not items & set(orders["item_id"][orders["user_id"] == "hiker-1"])

    cypher("MATCH (:User {id: 'hiker-1'})-[e:TRUSTS]->() DELETE e")
    (alone,) = cypher(named_queries()["network"].text, user="hiker-1", limit=3)
    assert alone["graph"][0]["id"] == "hiker-1"


def drawn(driver, query, **parameters):
    """Its records, and its picture as a networkx graph. Every edge's ends must be in that."""
    records = driver.execute_query(query, parameters).records
    parts = list(leaves(record["graph"]["drawn"] for record in records[-1:]))
    nodes, edges = drawing_of(parts)
    graph = networkx.Graph((source, target) for _, source, target, _ in edges)
    graph.add_nodes_from(range(len(nodes)))
    assert all(record["graph"] is None for record in records[:-1])
    return records, graph


@pytest.mark.long
@pytest.mark.parametrize("name", [name for name in named_queries() if name != "analysis"])
def test_a_query_draws_a_connected_picture_and_leaves_no_mark(served, driver, cypher, name):
    named = named_queries()[name]
    item = served.query("network", user="hiker-1")["who_likes"].explode().dropna().iloc[0]
    known = {"user": "hiker-1", "other": "party-1", "item": item, "cluster": 0}
    given = {key: known[key] for key in named.defaults if key in known}
    if name == "isolated_users":
        cypher("MATCH (:User {id: 'hiker-2'})-[edge:TRUSTS]-() DELETE edge")
    records, graph = drawn(driver, picture(named, named.literals(given), marked=True))
    rows = served.query(name, given)
    assert records[0].keys() == [*rows.columns, "graph"]
    assert [record[0] for record in records] == rows.iloc[:, 0].map(str).tolist()
    assert not list(networkx.isolates(graph))
    assert not given or networkx.is_connected(graph)
    assert not cypher(MARKED)


@pytest.mark.long
def test_the_guides_commands_and_buttons_work(served, driver, cli, cypher):
    page = guide()
    commands = re.findall(r"<pre>graphrec (.*) --home \.graphrec-demo</pre>", page)
    assert len(commands) == page.count(">graphrec ") > 0
    for command in commands:
        assert cli(*shlex.split(command)).exit_code == 0, command
    before = edges_of(cypher)
    buttons = re.findall(r'data-populate="([^"]*)"', page)
    assert len(buttons) == page.count('class="graphrec-run"') > 0
    for query in map(html.unescape, buttons):
        _, graph = drawn(driver, query, user="")
        assert graph.edges, query
        assert not list(networkx.isolates(graph)), query
    (*_, last), _ = drawn(driver, html.unescape(buttons[0]), user="runner-2")
    first = last["graph"]["drawn"][0]
    assert (first["id"], first.labels) == ("runner-2", {"User", "Chosen"})
    assert not cypher(MARKED)
    assert edges_of(cypher) == before


@pytest.mark.parametrize(
    ("edit", "follows"),
    [
        ("MATCH (:User {id: 'hiker-1'})-[e:TRUSTS]->() DELETE e", True),
        ("MATCH (:User {id: 'hiker-1'})-[e:TRUSTS]->() SET e.trust = e.trust ^ 3", True),
        ("MATCH (:User {id: 'hiker-1'})-[e:TRUSTS]->() SET e.pheromone = e.firstPheromone", True),
        ("MATCH (:User {id: 'hiker-1'})-[e:RATED]->() DELETE e", True),
        ("MATCH (n)-[e:RATED|HAS]->() WHERE n.id <> 'hiker-1' DELETE e", False),
        ("MATCH ()-[e:SIMILAR_TO|IN_CLUSTER]->() DELETE e", False),
    ],
)
@pytest.mark.long
def test_lists_follow_the_hand_edits_that_the_guide_names(served, home, cypher, edit, follows):
    def scores():
        with graphrec.connect(home.path) as shop:
            return [(row.item_id, row.score) for row in shop.recommend("hiker-1", learn=False)]

    before = scores()
    cypher(edit)
    assert (scores() != before) == follows
