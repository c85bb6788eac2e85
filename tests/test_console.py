"""The console's pages, over HTTP and in a browser."""

import html
import re
import shutil
import socket
import threading
from contextlib import contextmanager
from dataclasses import replace
from urllib.parse import parse_qs, urljoin, urlsplit

import boutique
import pytest
import uvicorn
from fastapi.testclient import TestClient
from serving import client_of, eventually

import graphrec
from graphrec.console import communities, item, overview
from graphrec.console.background import Background, PendingError
from graphrec.console.cards import Card, first_image, image_columns
from graphrec.console.picture import picture_of
from graphrec.console.timeline import timeline_of
from graphrec.http.app import make_app
from graphrec.http.service import address_of, configuration
from graphrec.results import Path, Recommendation, Step
from graphrec.store.summaries import DailyEvents

ODD_USER, ODD_ITEM = "../a/b?c=1&d#e\n\"'<b>%41 é", ".."
ODD_TITLE = '<script>alert(1)</script> "Belt" {{ 7*7 }}'
IMAGE = 'https://images.invalid/a.png?b="><i>&c'
PLACEMENTS = {"home": {"n": 3, "variants": {"cheap": {"share": 0.5, "where": ["price<20"]}}}}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture
def odd_build(home, saved_graphs):
    """The boutique, with images and with ids and a title that mean something in HTML."""

    def make():
        renamed = {"denim-0": ODD_USER, "belt-suede": ODD_ITEM, "Suede Belt": ODD_TITLE}
        orders, catalogue = (table.replace(renamed) for table in boutique.sources())
        catalogue["image_url"] = [IMAGE, "javascript:alert(1)", *[IMAGE] * (len(catalogue) - 2)]
        with graphrec.connect(home.path) as shop:
            shop.load(orders, catalogue)
            shop.build()

    saved_graphs.put_in_place("console", make)


@pytest.fixture
def staff(home, odd_build):
    with graphrec.connect(home.path, settings={"placements": PLACEMENTS}) as shop:
        shop.warm(follow=True)
        yield Staff(shop)


class Staff:
    def __init__(self, shop):
        self.shop, self.http = shop, client_of(shop)

    def page(self, path, status=200, **query):
        """Once all of it is there."""
        path, answers = path if path.startswith("/") else f"/console/{path}", []

        def is_whole():
            answers.append(self.http.get(path, params=query or None))
            return "Working this out" not in answers[-1].text

        eventually(is_whole)
        assert answers[-1].status_code == status
        return answers[-1].text


@contextmanager
def listening(shop):
    server = uvicorn.Server(configuration(make_app(shop)))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        address = address_of(listener)
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


def section(page, heading):
    return re.search(rf"(?s)<h2>{heading}.*?</section>", page)[0]


def words(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def links(markup):
    return [html.unescape(link) for link in re.findall(r'href="([^"]*)"', markup)]


def linked(markup, kind):
    """The ids of the users, items or clusters that it links to, in order."""
    own = [link for link in links(markup) if link.startswith(f"/console/{kind}?")]
    queries = [parse_qs(urlsplit(link).query) for link in own]
    return [query["id"][0] for query in queries if list(query) == ["id"]]


def test_the_overview_counts_what_the_shop_holds(staff, monkeypatch):
    page, status, orders = staff.page("/"), staff.shop.status(), boutique.sources()[0]
    assert f"customers {status.users} items {status.items}" in words(page)
    assert f"{len(orders)} dated events, by week" in words(page)
    assert sum(map(int, re.findall(r": (\d+) events?</title>", page))) == len(orders)
    assert linked(section(page, "Selling now"), "item") == boutique.ids(staff.shop.trending(6))
    received = "MATCH (u)<-[e:TRUSTS]-() RETURN u.id AS id, count(e) AS edges"
    edges = dict(staff.shop.query(received).to_numpy())
    shown = [edges[id] for id in linked(section(page, "Most trusted"), "user")]
    assert shown == sorted(edges.values(), reverse=True)[:6]
    monkeypatch.setattr(overview, "MOST_EDGES", status.interactions // 2)
    sampled = re.search(r"About (\d+) dated .* from [\d.]+% of", words(Staff(staff.shop).page("/")))
    assert int(sampled[1]) == pytest.approx(len(orders), rel=0.4)


@pytest.mark.parametrize(
    "tried", [{}, {"history": ["dress-silk"]}, {"where": "price<40"}, {"within": "Footwear"}]
)
def test_a_customers_page_has_their_list_and_stores_nothing(staff, tried):
    revision = staff.shop.status().revision
    page = staff.page("user", id=ODD_USER, **tried)
    expected = boutique.ids(staff.shop.recommend(ODD_USER, 8, learn=False, **tried))
    assert linked(section(page, "Their list"), "item") == expected
    assert linked(section(page, "How their list"), "item")[-len(expected) :] == expected
    history = linked(section(page, "Their history"), "item")
    assert (history[0], set(history[1:])) == ("socks-wool", {"jeans-slim", "belt-leather"})
    assert staff.shop.status().revision == revision


def test_an_items_page_has_its_three_lists(staff, monkeypatch):
    page, shop = staff.page("item", id=ODD_ITEM), staff.shop
    assert linked(section(page, "Similar"), "item") == boutique.ids(shop.similar(ODD_ITEM, 8))
    assert linked(section(page, "Together"), "item") == boutique.ids(shop.together(ODD_ITEM, 8))
    audience = [row.user_id for row in shop.audience(ODD_ITEM, 8)]
    assert linked(section(page, "Audience"), "user") == audience
    monkeypatch.setattr(item, "MOST_USERS_UNASKED", 1)
    unasked = section(staff.page("item", id=ODD_ITEM), "Audience")
    assert linked(unasked, "user") == []
    assert linked(section(staff.page(links(unasked)[0]), "Audience"), "user") == audience


def test_search_finds_items_by_words_and_users_by_their_start(staff):
    assert set(linked(staff.page("search", q="JEANS women"), "item")) == boutique.named("jeans")
    assert linked(staff.page("search", q="late-"), "user") == [f"late-{n}" for n in range(6)]
    assert linked(staff.page("search", q=ODD_USER), "user") == [ODD_USER]
    assert "No item has those words" in staff.page("search", q="\0 .* \\")


def test_clusters_and_communities(staff, monkeypatch):
    page, clusters = staff.page("clusters"), staff.shop.query("clusters")
    assert sorted(map(int, linked(page, "cluster"))) == list(clusters["cluster"])
    sizes = staff.shop.analyze("communities").drop_duplicates("community")["size"]
    assert re.findall(r"<h3>(\d+) customers", page) == [str(n) for n in sizes if n > 1]
    number = linked(page, "cluster")[0]
    members = "MATCH (i)-[:IN_CLUSTER]->({id: $n}) RETURN i.id AS id"
    own = set(staff.shop.query(members, n=int(number))["id"])
    shown = set(linked(staff.page("cluster", id=number), "item"))
    assert shown <= own
    assert len(shown) == min(len(own), 12)
    monkeypatch.setattr(communities, "MOST_EDGES", 1)
    assert "analyze communities --write" in Staff(staff.shop).page("clusters")
    staff.shop.analyze("communities", write=True)
    stored = Staff(staff.shop).page("clusters")
    assert section(stored, "Communities") == section(page, "Communities")


def test_a_forgotten_user_leaves_what_was_kept(staff):
    user = linked(section(staff.page("/"), "Most trusted"), "user")[0]
    staff.shop.forget(user)
    assert user not in linked(staff.page("/"), "user")
    staff.page("user", 404, id=user)


def test_previews_count_as_no_lists_and_the_report_is_shown(staff):
    shop, page = staff.shop, staff.page("placements", user=ODD_USER)
    previews = [shop.placement("home", ODD_USER, variant=name) for name in ("default", "cheap")]
    assert linked(page, "item") == [row.item_id for rows in previews for row in rows]
    assert shop.report() == []
    rows = shop.placement("home", "man-0")
    assert f"{rows.variant or 'default'} they get this one" in words(
        staff.page("placements", user="man-0")
    )
    bought = {"item_id": rows[0].item_id, "list_id": rows[0].list_id, "price": 1234.5}
    staff.http.post("/interactions", json={"user_id": "man-0", **bought}).raise_for_status()
    eventually(lambda: "1,234.50" in staff.page("placements"))
    assert sum(row.lists for row in shop.report()) == 1


def test_every_link_leads_to_a_page_on_which_text_stays_text(staff):
    starts = [staff.page("user", id=ODD_USER), staff.page("item", id=ODD_ITEM)]
    own = {link for page in starts for link in links(page) if link.startswith("/console")}
    for link in own:
        answer = staff.http.get(link, follow_redirects=False)
        assert "frame-ancestors 'none'" in answer.headers["content-security-policy"]
        assert answer.headers["cache-control"] == "no-store"
        if link.startswith("/console/browser"):
            assert answer.headers["location"].startswith(staff.shop.status().browser)
        else:
            assert answer.status_code == 200
            assert not re.search('<script>|<b>%41|"><i>|src="javascript', answer.text)
    assert len(own) > 30
    assert ODD_TITLE in words(starts[1])
    assert IMAGE in map(html.unescape, re.findall(r'<img [^>]*src="([^"]*)"', starts[1]))
    paths = staff.http.get("/openapi.json").json()["paths"]
    assert [path for path in paths if path == "/" or "console" in path] == []


def test_mistakes_are_explained(staff):
    for path, status, query, told in [
        ("user", 404, {"id": "<nobody>"}, "There is no user '<nobody>'"),
        ("item", 404, {}, "There is no item"),
        ("cluster", 404, {"id": "-1"}, "There is no cluster"),
        ("static/missing.css", 404, {}, "There is no page"),
        ("browser", 422, {"query": "MATCH (n) DELETE n"}, "name of a query"),
        ("user", 422, {"id": "loner", "where": "price"}, "Cannot read the condition"),
        ("user", 422, {"id": "loner", "within": "Zeppelin"}, "The filters are left out"),
        ("user", 422, {"history": "nothing"}, "There is no item 'nothing'"),
        ("user", 200, {"id": "loner", "where": "price<0"}, "No item is left"),
        ("user", 200, {}, "A visitor gets best-sellers"),
    ]:
        assert told in words(staff.page(path, status, **query))


def test_with_neo4j_down_lists_are_still_drawn(staff, monkeypatch):
    down = replace(staff.shop.health(), database=False)
    monkeypatch.setattr(staff.shop, "health", lambda: down)
    page = staff.page("user", id="denim-1")
    assert "needs Neo4j" in section(page, "Their history")
    assert len(linked(section(page, "How their list"), "item")) > 8
    for path in ("/", "clusters", "placements", "search"):
        assert "Neo4j does not answer" in staff.page(path)


def test_only_who_has_signed_in_can_sign_out(staff):
    app = make_app(staff.shop)

    async def signed_in(scope, receive, send):
        await app(scope | {"graphrec.signed_in": True}, receive, send)

    assert "/sign-out" in TestClient(signed_in, "http://localhost").get("/console/search").text
    assert "/sign-out" not in staff.page("search")


def test_in_a_browser_trying_changes_the_page_in_place(staff):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("There is no chromium on PATH.")
    from playwright.sync_api import expect, sync_playwright

    outside, faults = [], []

    def stand_in(route):
        outside.append((urlsplit(route.request.url).hostname, route.request.headers.get("referer")))
        route.fulfill(
            content_type="image/svg+xml", body='<svg xmlns="http://www.w3.org/2000/svg"/>'
        )

    with listening(staff.shop) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(viewport={"width": 390, "height": 800})
        page.route(lambda url: urlsplit(url).hostname != "127.0.0.1", stand_in)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        expect.set_options(timeout=30_000)
        page.goto(address)
        page.get_by_role("searchbox").fill("../a")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="../a/b").click()
        page.wait_for_load_state()
        page.evaluate("window.isTheSamePage = true")
        page.get_by_label("What if they chose").fill("silk dress")
        page.get_by_role("link", name="+ Women's Silk Dress").click()
        expect(page.locator(".node", has_text="tried just now")).to_contain_text("Silk Dress")
        page.get_by_label("Only items where").fill("price<8")
        expect(page.locator(".node.column-2")).to_have_text([re.compile("Socks")] * 2)
        page.locator(".node.column-2").first.hover()
        expect(page.locator(".node.column-2.aside")).to_have_count(1)
        assert page.evaluate("window.isTheSamePage")
        asked = {"id": [ODD_USER], "history": ["dress-silk"], "where": ["price<8"]}
        assert parse_qs(urlsplit(page.url).query) == asked
        for path in (page.url, "/", "/console/item?id=..", "/console/clusters"):
            page.goto(urljoin(address, path))
            assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert set(outside) == {("images.invalid", None)}
    assert faults == []


def test_with_no_build_the_pages_say_what_to_do(shop):
    shop.load(boutique.lines(("ann", 0, "hat")))
    shop.warm(follow=True)
    assert "holds 1 customer and 1 item" in Staff(shop).page("/")
    assert "There is no build yet" in Staff(shop).page("user", 503, id="ann")


@pytest.mark.parametrize("method", ["atsrs", pytest.param("stubcf", marks=pytest.mark.long)])
def test_other_methods_show_what_they_have(shop, use_build, method):
    use_build(method)
    shop.warm(follow=True)
    staff = Staff(shop)
    assert f"by the method {method}" in staff.page("/")
    assert "--method hybrid" in section(staff.page("item", id="item-001"), "Similar")
    assert "--method hybrid" in staff.page("user", 422, id="hiker-1", history="item-001")
    assert linked(section(staff.page("user", id="hiker-1"), "How their list"), "user")
    assert linked(staff.page("cluster", id=0), "user")


def test_bands_are_as_wide_as_their_shares():
    step = Step("ann", "bob", 0, "hats", 0.5, 1.0, ("Cap",))
    paths = (Path("next", 0.6, "", item_id="scarf"), Path("trust", 0.2, "", (step,)))
    row = Recommendation("ann", "hat", 1, 0.7, None, "personal", (*paths, Path("rule", -0.1, "")))
    cards = {id: Card(id, id.title()) for id in ("cap", "scarf", "hat")}
    picture = picture_of([(row, cards["hat"])], cards, [])
    widths = {}
    for band in (band for side in picture.bands for band in side):
        numbers = re.findall(r"[\d.]+", band.outline)
        widths[band.source.stop.name, band.target.stop.name] = float(numbers[-1]) - float(
            numbers[1]
        )
    unit = widths["bob", "hat"]
    expected = {("cap", "bob"): 1, ("bob", "hat"): 1}
    expected |= {("scarf", "Comes next"): 3, ("Comes next", "hat"): 3}
    assert {pair: width / unit for pair, width in widths.items()} == pytest.approx(expected, 0.02)


def test_a_stray_date_does_not_squeeze_the_chart():
    days = [(20_000 + day, kind, 10) for day in range(30) for kind in ("", "view")]
    timeline = timeline_of(DailyEvents([(0, "", 1), *days], 0.5))
    assert (timeline.period, timeline.total, timeline.strays) == ("day", 1200, 2)
    assert [bar.counts for bar in timeline.bars] == [[20, 20]] * 30


def test_only_web_addresses_are_images():
    names = ["title", "image alt text", "image url", "variant image url"]
    assert image_columns(names) == ["variant image url", "image url"]
    assert first_image(["javascript:x", "//a/b", "data:image/png,", "/metrics", 7, None]) is None
    assert first_image([None, ("http://a/w_1,h_2/b.png, https://a/c",)]) == "http://a/w_1,h_2/b.png"


def test_slow_work_is_done_once_and_holds_up_no_page(monkeypatch):
    monkeypatch.setattr("graphrec.console.background.WAIT_SECONDS", 0.01)
    background, may_end, runs = Background(), threading.Event(), []

    def work():
        runs.append(may_end.wait())
        return len(runs)

    for _ in range(2):
        with pytest.raises(PendingError):
            background.result("kind", None, 1, work)
    may_end.set()
    monkeypatch.undo()
    assert background.result("kind", None, 1, work) == 1
    eventually(lambda: background.result("kind", None, 2, work) == 2)
    assert len(runs) == 2
