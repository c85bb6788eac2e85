"""The service's routes and guards, in this process."""

import asyncio
import json
from urllib.parse import quote

import httpx
import pytest
from fastapi.testclient import TestClient
from shops import failure, listed, orders

import graphrec
from graphrec.http.access import Keys
from graphrec.http.app import make_app

LIKE = {"user_id": "hiker-1", "item_id": "item-002", "liked": True}


@pytest.fixture
def following(served, home):
    with graphrec.connect(home.path) as shop:
        shop.warm(follow=True)
        yield shop


@pytest.fixture
def http(following):
    return TestClient(make_app(following), base_url="http://127.0.0.1:8000")


def items(http, path, **parameters):
    return [row["item_id"] for row in http.get(path, params=parameters).raise_for_status().json()]


def test_the_command_the_api_and_http_give_the_same_lists(http, following, served, cli):
    http.post("/feedback", json=LIKE).raise_for_status()
    following.flush()
    before = served.status()
    for path, words in {
        "/users/hiker-1/recommendations": "recommend hiker-1 --no-learn",
        "/users/hiker-1/recommendations?n=3&offset=2&within=footwear&exclude=item-000"
        "&allow_repeats=true": "recommend hiker-1 --no-learn -n 3 --offset 2 --within footwear "
        "--exclude item-000 --allow-repeats",
        "/recommendations?history=item-001&history=item-030": "recommend --history item-001 "
        "--history item-030",
        "/items/item-001/similar?n=4": "similar item-001 -n 4",
    }.items():
        assert http.get(path).json() == json.loads(cli(*words.split(), "--format", "json").stdout)
    assert items(http, "/users/hiker-1/recommendations") == listed(served, "hiker-1", 10)
    assert len(items(http, "/recommendations")) == 10
    assert served.status() == before, "a GET changes nothing"


@pytest.mark.parametrize(
    ("method", "data"), [("hybrid", "dated"), ("hybrid", "undated"), ("atsrs", "dated")]
)
def test_lists_asked_for_together_are_those_asked_for_alone(
    shop, use_build, monkeypatch, method, data
):
    async def together(paths):
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as client:
            return await asyncio.gather(*map(client.get, paths))

    def told(answer):
        return answer.status_code, answer.json(), answer.headers

    use_build(method, data)
    shop.warm(follow=True)
    app, rank, batches = make_app(shop), shop._recommend_each, []
    monkeypatch.setattr(shop, "_recommend_each", lambda *a: batches.append(rank(*a)) or batches[-1])
    users = ["hiker-1", "party-1", "nobody", " hiker-2", "hiker-1", "party-2", "hiker-3"]
    queries = [
        "explain=true&n=200",
        "explain=true&allow_repeats=true&offset=3&exclude=typo&exclude=item-002",
        "among=item-001&among=item-030&fields=title",
        "pin=item-001:2",
        "history=item-030",
        "within=Footware",
    ]
    paths = [f"http://localhost/users/{u}/recommendations?{q}" for u in users for q in queries]
    alone = [told(TestClient(app).get(path)) for path in paths]
    assert not batches
    assert list(map(told, asyncio.run(together(paths)))) == alone
    assert list(map(len, batches))[:2] == [4, 4]


def test_reasons_add_up_and_name_no_other_customer(http, generated):
    answer = http.get("/users/hiker-1/recommendations?explain=true&n=100")
    assert [user for user in generated[0]["user_id"].unique() if f'{user}"' in answer.text] == [
        "hiker-1"
    ]
    assert not any("hiker-" in str(row["paths"]) for row in answer.json())
    for row in answer.json():
        assert sum(path["share"] for path in row["paths"]) == pytest.approx(row["score"], rel=1e-5)
    assert "trust" in {path["kind"] for path in answer.json()[0]["paths"]}


def test_every_change_counts_in_the_next_request(http):
    user, item = "a/b ?%é", "sku/1#<b>"
    own, boots = f"/users/{quote(user, safe='')}", f"/items/{quote(item, safe='')}"
    title = "Men's Olive Leather Hiking Boots"
    described = [{"item_id": item, "title": title}, {"item_id": "item-001", "brand": "Alder"}]
    assert http.post("/items", json=described).json()["described_items"] == 2
    assert {"item_id": "item-001", "title": "Men's Brown Leather Hiking Boots"}.items() <= next(
        row for row in http.get(f"{boots}/similar?n=24").json() if row["item_id"] == "item-001"
    ).items()
    bought = {"user_id": user, "item_id": "item-000", "rating": 5, "at": "2026-05-01T10:00:00Z"}
    assert [http.post("/interactions", json=bought).json()["new_events"] for _ in "12"] == [1, 0]
    assert item in items(http, f"{own}/recommendations", n=30)
    for action, is_listed in (("withdraw", False), ("restore", True)):
        http.post(f"{boots}/{action}").raise_for_status()
        assert (item in items(http, f"{own}/recommendations", n=200)) == is_listed
    verdicts = [{"user_id": user, "item_id": item, "liked": False}, LIKE | {"at": 1780000000}]
    assert http.post("/feedback", json=verdicts).json()["new_events"] == 2
    assert item not in items(http, f"{own}/recommendations", n=200)
    http.delete("/interactions", params={"user_id": user, "item_id": item}).raise_for_status()
    assert item in items(http, f"{own}/recommendations", n=200)
    assert http.delete(own).json() == {"removed_events": 1, "removed_feedback": 0}
    assert http.get(f"{own}/recommendations").status_code == 404


def test_bad_requests_get_a_message_and_change_nothing(http, served):
    def chunks():
        yield from [b" " * 2**16] * 20

    before, own = served.status(), "/users/hiker-1/recommendations"
    as_json = {"headers": {"content-type": "application/json"}}
    for method, path, more, status, words in [
        ("GET", "/users/nobody/recommendations", {}, 404, "no user 'nobody'"),
        ("GET", f"{own}?within=Footware", {}, 404, "Did you mean 'Footwear'"),
        ("GET", f"{own}?n=1001", {}, 422, "n: Input should be less"),
        ("GET", f"{own}?withn=Boots", {}, 422, "withn: Extra"),
        ("GET", f"{own}?exclude={'x' * 40_000}", {}, 414, "at most 32,768"),
        ("POST", "/feedback", {"json": LIKE | {"liked": "no"}}, 422, "liked: Input should be a"),
        ("POST", "/feedback", {"json": [LIKE, {"user_id": "a"}]}, 422, "1.item_id: Field req"),
        ("POST", "/feedback", {"json": LIKE | {"item_id": "typo"}}, 404, "no item 'typo'"),
        ("POST", "/feedback", {"json": LIKE | {"at": "soon"}}, 422, "'soon' is not a time"),
        ("POST", "/feedback", {"json": [LIKE] * 1001}, 422, "at most 1000"),
        (
            "POST",
            "/feedback",
            {"content": json.dumps(LIKE | {"user_id": "\ud800"}), **as_json},
            422,
            "user_id|UTF-8",
        ),
        ("POST", "/feedback", {"content": "{", **as_json}, 422, "JSON"),
        ("POST", "/feedback", {"content": "[" * 100_000, **as_json}, 400, "parsing"),
        ("POST", "/feedback", {"data": LIKE}, 415, "application/json"),
        ("POST", "/feedback", {"content": b" " * (2**20 + 1)}, 413, "1,048,576"),
        ("POST", "/feedback", {"content": chunks()}, 413, "1,048,576"),
        ("POST", "/interactions", {"json": {"user_id": "", "item_id": "a"}}, 422, "request, row 1"),
        (
            "POST",
            "/items",
            {"json": [{"item_id": "a"}, {"item_id": "b", "available": "soon"}]},
            422,
            "'soon'",
        ),
    ]:
        answer = http.request(method, path, **more)
        assert answer.status_code == status, answer.text
        assert any(word in answer.json()["detail"] for word in words.split("|")), answer.text
    assert served.status() == before


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:9000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Host": "other.example:8000", "Origin": "http://other.example:8000"},
        {"Host": "127.0.0.1.other.example"},
    ],
)
def test_a_page_of_another_origin_can_neither_read_nor_change(headers):
    http = TestClient(make_app(graphrec.connect()), base_url="http://127.0.0.1:8000")
    for method, path in (("GET", "/openapi.json"), ("POST", "/feedback"), ("OPTIONS", "/feedback")):
        answer = http.request(method, path, headers=headers)
        assert answer.status_code == 403
        assert "access-control-allow-origin" not in answer.headers
    assert http.get("/openapi.json", headers={"Origin": "http://127.0.0.1:8000"}).status_code == 200


def test_with_a_key_all_but_health_needs_it(following):
    http = TestClient(make_app(following, Keys("sesame")), base_url="http://shop.example")
    for path in ("/users/hiker-1/recommendations", "/metrics", "/status", "/openapi.json"):
        assert http.get(path).status_code == 401
        assert http.get(path, headers={"Authorization": "Bearer sesam"}).status_code == 401
        assert http.get(path, headers={"Authorization": "Bearer sesame"}).status_code == 200
    assert http.delete("/users/hiker-1").status_code == 401
    assert http.get("/health").json()["status"] == "ok"


def test_metrics_and_openapi(http):
    for user in ("hiker-1", "hiker-2", "nobody"):
        http.get(f"/users/{user}/recommendations")
    text = http.get("/metrics").text
    labels = 'method="GET",route="/users/{user_id}/recommendations",status="200"'
    assert f"graphrec_request_seconds_count{{{labels}}} 2.0" in text
    assert "graphrec_database_up 1.0" in text
    assert "hiker" not in text
    assert {"/feedback", "/users/{user_id}", "/health"} < set(
        http.get("/openapi.json").json()["paths"]
    )


def test_before_a_build_writes_work_and_lists_wait(shop):
    shop.load(orders(("ann", "a")))
    shop.warm(follow=True)
    http = TestClient(make_app(shop), base_url="http://localhost")
    assert http.post("/interactions", json={"user_id": 7, "item_id": "b"}).json()["new_users"] == 1
    assert [http.get(path).status_code for path in ("/health", "/recommendations")] == [503, 503]
    shop.build()
    assert items(http, "/users/7/recommendations") == ["a"]


def test_another_address_needs_a_key(cli, monkeypatch):
    monkeypatch.delenv("GRAPHREC_API_KEY", raising=False)
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("it listened"))
    assert "GRAPHREC_API_KEY" in failure(cli("serve", "--host", "0.0.0.0"))
    assert "30m, 6h or 1d" in cli("serve", "--rebuild-every", "often").stderr
