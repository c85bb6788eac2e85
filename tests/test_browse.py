"""graphrec browse, the network that it shows, and the labels of clusters."""

import html
import json
import re
import shutil
import webbrowser
from importlib import import_module
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest

from graphrec.explore.browser import FILES, link_to
from graphrec.explore.library import named_queries

ODD_ID = "o'\"`<b>&arg=1#%41+;\\u0027 $limit é\x1b[2J"
ODD_TITLE = "<img src=x> `a`"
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
        page.get_by_text("Reading a network").wait_for()
        page.get_by_test_id("editor-Run").click()
        page.locator("g.node").first.wait_for()
        page.wait_for_timeout(500)  # time for Browser to add edges of its own, if it would
        nodes = page.locator("g.node").evaluate_all(
            """all => all.map(node => ({
                label: node.__data__.labels[0], id: node.__data__.propertyMap.id,
                caption: node.textContent,
                fill: node.querySelector(".b-outline").getAttribute("fill")
            }))"""
        )
        edges = page.locator("g.relationship").all_text_contents()
        images = page.locator("img[src=x]").count()

    style = json.loads((FILES / "style.grass").read_text())
    assert {node["id"] for node in nodes if node["label"] == "User"} == {ODD_ID, *rows["trusts"]}
    assert {(node["label"], node["fill"]) for node in nodes} == {
        (label, style[f"node.{label}"]["color"]) for label in ("User", "Item", "Cluster")
    }
    items = [node for node in nodes if node["label"] == "Item"]
    assert len(edges) == len(rows) + rows["who_likes"].map(len).sum() + len(items)
    assert all("<img" in item["caption"] for item in items)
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


def test_the_guides_queries_find_something(served, cypher):
    queries = re.findall(r'runnable">(.*?)</pre>', (FILES / "guide.html").read_text(), re.DOTALL)
    assert queries
    assert all(cypher(html.unescape(query)) for query in queries)


@pytest.mark.parametrize(
    ("column", "values", "labels"),
    [
        (
            "title",
            ["Women's Leather Boots", "Boys' Red Hiking Shoes"],
            {"women's leather boots", "boys' red hiking shoes"},
        ),
        ("genres", ["Film-Noir", "Comedy"], {"Film-Noir", "Comedy"}),
    ],
)
def test_clusters_are_named_after_their_concepts(shop, cypher, column, values, labels):
    catalogue = pd.DataFrame({"item_id": range(40), column: values * 20})
    orders = pd.DataFrame(
        [(user, item) for user in range(8) for item in range(user % 2, 40, 2) if item != user],
        columns=["user_id", "item_id"],
    )
    shop.load(orders, catalogue)
    shop.build("atsrs", clusters=2)
    assert {row["label"] for row in cypher("MATCH (c:Cluster) RETURN c.label AS label")} == labels
