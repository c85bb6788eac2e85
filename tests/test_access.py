"""The storefront's key, the sign-in, and what pages of other origins may do."""

import time
from urllib.parse import quote

import pytest
from fastapi.testclient import TestClient

import graphrec
from graphrec.http import access
from graphrec.http.access import Keys
from graphrec.http.app import make_app

KEYS = Keys("staff-kéy", "storefront-key")
STOREFRONT = {"Authorization": "Bearer storefront-key"}
BROWSER = {"Accept": "text/html"}
# All else is for staff, and so is any route that is added.
FOR_SHOPPERS = {
    "/users/{user_id}/recommendations",
    "/users/{user_id}/again",
    "/items/{item_id}/similar",
    "/items/{item_id}/together",
    "/placements/{name}",
    *("/recommendations", "/together", "/trending", "/newest"),
}


@pytest.fixture
def http(served, home):
    with graphrec.connect(home.path) as shop:
        shop.warm(follow=True)
        yield TestClient(make_app(shop, KEYS), base_url="http://shop.example")


@pytest.fixture
def pages():
    """With no shop behind it."""
    app = make_app(graphrec.connect(), KEYS)
    return TestClient(app, base_url="http://shop.example", follow_redirects=False)


def test_the_storefront_gets_lists_and_sends_events_and_nothing_else(http, served):
    before, allowed = served.status(), set()
    for path, operations in http.get("/openapi.json", headers=STOREFRONT).json()["paths"].items():
        address = path.format(user_id="hiker-1", item_id="item-001", name="home")
        for method in operations:
            if http.request(method, address, headers=STOREFRONT).status_code != 403:
                allowed.add((method, path))
    lists = {(method, path) for method in ("get", "post") for path in FOR_SHOPPERS}
    assert allowed == lists | {("post", "/feedback"), ("post", "/interactions"), ("get", "/health")}
    for method, path in (
        ("GET", "/"),
        ("GET", "/console/anything"),
        ("GET", "/docs"),
        ("DELETE", "/users/hiker-1/recommendations"),
        ("POST", "/items/item-001/similar/withdraw"),
        ("GET", "/items/item-001/similar/audience"),
    ):
        assert http.request(method, path, headers=STOREFRONT).status_code == 403
    assert served.status() == before
    event = {"user_id": "hiker-1", "item_id": "item-101"}
    assert http.post("/interactions", json=event, headers=STOREFRONT).json()["new_events"] == 1
    assert len(http.get("/users/hiker-1/recommendations", headers=STOREFRONT).json()) == 10
    restocked = event | {"available": True}
    assert http.post("/interactions", json=restocked, headers=STOREFRONT).status_code == 422


def test_a_session_opens_the_pages_and_nothing_else(pages, monkeypatch):
    to_sign_in = pages.get("/docs?a=b", headers=BROWSER).headers["location"]
    assert "<form" in pages.get(to_sign_in).text
    for key in ("", "staff-key", "storefront-key"):
        refused = pages.post(to_sign_in, data={"key": key})
        assert (refused.status_code, dict(pages.cookies)) == (403, {})
    answer = pages.post(to_sign_in, data={"key": "staff-kéy"})
    assert answer.headers["location"] == "/docs?a=b"
    assert {"httponly", "samesite=lax"} <= set(answer.headers["set-cookie"].lower().split("; "))
    assert pages.get("/docs").status_code == pages.get("/openapi.json").status_code == 200
    assert pages.get("/docs", headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert pages.delete("/users/hiker-1").status_code == pages.get("/status").status_code == 401
    with monkeypatch.context() as patch:
        later = time.time() + access.SESSION_SECONDS + 1
        cookie = {b"cookie": f"{access.COOKIE}={pages.cookies[access.COOKIE]}".encode()}
        assert KEYS.role_in(cookie)
        assert not Keys("another").role_in(cookie)
        patch.setattr(time, "time", lambda: later)
        assert not KEYS.role_in(cookie)
    pages.post("/sign-out")
    assert pages.get("/docs").status_code == 401


@pytest.mark.parametrize("session", ["", "9999999999", "9999999999.00", "x.é", "."])
def test_a_session_that_was_not_signed_is_none(session):
    assert KEYS.role_in({b"cookie": f"{access.COOKIE}={session}".encode()}) is None


@pytest.mark.parametrize("next", ["//other.example", "http://other.example/docs", "/\\other", ""])
def test_signing_in_leads_to_no_other_site(pages, next):
    answer = pages.post(f"/sign-in?next={quote(next, '')}", data={"key": "staff-kéy"})
    assert answer.headers["location"] == "/"


def test_another_origin_may_link_to_a_page_and_no_more(pages):
    def status(method, path, destination):
        sent = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": destination}
        return pages.request(method, path, headers=sent).status_code

    pages.post("/sign-in", data={"key": "staff-kéy"})
    assert status("GET", "/docs", "document") == 200
    assert {status("GET", "/docs", other) for other in ("iframe", "script", "empty")} == {403}
    assert status("GET", "/status", "document") == status("POST", "/sign-out", "document") == 403


@pytest.mark.parametrize("staff", [None, "same"])
def test_a_storefront_key_that_would_limit_nothing_is_refused(staff):
    with pytest.raises(graphrec.InputError, match="GRAPHREC_API_KEY"):
        Keys(staff, "same")


def test_the_console_is_behind_the_sign_in(http):
    asked = http.get("/console/user?id=hiker-1", headers=BROWSER)
    assert (asked.url.path, "hiker-1" in asked.text) == ("/sign-in", False)
    page = http.post(asked.url, data={"key": "staff-kéy"}).text
    assert "hiker-1" in page
    assert 'action="/sign-out"' in page
    assert http.post("/sign-out").url.path == "/sign-in"
    assert http.get("/").status_code == 401
