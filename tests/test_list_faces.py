"""The kinds of list on the command line, over HTTP, and for everyone at once."""

import io
import json
import tomllib

import pandas as pd
import pytest
from boutique import EVERY_ITEM, ids, sources
from serving import client_of
from shops import failure

import graphrec
from graphrec import InputError

PLACEMENTS = """
[placements.cart]
kind = "together"
n = 3
where = ["price<40"]

[placements.cart.variants."très bon"]
share = 1
where = ["price<30"]

[placements.mail]
n = 2
fields = "price"
explain = true
"""
USERS = set(sources()[0]["user_id"])
# The words of a command, its route, and what that takes.
LISTS = [
    (
        "recommend man-0 --history hat --no-learn",
        "/users/man-0/recommendations",
        {"history": ["hat"]},
    ),
    ("recommend --among hat --among scarf", "/recommendations", {"among": ["hat", "scarf"]}),
    ("similar jeans-slim --without Dresses", "/items/jeans-slim/similar", {"without": ["Dresses"]}),
    ("together jeans-slim --pin hat:2", "/items/jeans-slim/together", {"pin": ["hat:2"]}),
    ("together jeans-slim dress-silk", "/together", {"item": ["jeans-slim", "dress-silk"]}),
    ("again denim-0 --fields price,added", "/users/denim-0/again", {"fields": ["price,added"]}),
    ("trending --window 1d --boost size=M:2", "/trending", {"window": "1d", "boost": ["size=M:2"]}),
    (
        "newest --where price<50 --max-per brand=1",
        "/newest",
        {"where": ["price<50"], "max_per": ["brand=1"]},
    ),
    ("audience men-flannel -n 2 --offset 1", "/items/men-flannel/audience", {"n": 2, "offset": 1}),
    (
        "placement cart ann --history jeans-slim",
        "/placements/cart",
        {"user_id": "ann", "history": ["jeans-slim"]},
    ),
    ("placement mail --session-id s1", "/placements/mail", {"session_id": "s1"}),
]


@pytest.fixture
def placed(boutique, home, tmp_path, monkeypatch):
    """With the same placements as the commands find."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "graphrec.toml").write_text(PLACEMENTS, encoding="utf-8")
    with graphrec.connect(home.path, settings=tomllib.loads(PLACEMENTS)) as shop:
        shop.warm(follow=True)
        yield shop


@pytest.fixture
def http(placed):
    return client_of(placed)


def test_commands_gets_and_posts_give_the_same_lists(http, cli):
    def rows(text):
        """Each list of a placement has an id of its own."""
        return [row | {"list_id": "list_id" in row} for row in json.loads(text)]

    for words, path, options in LISTS:
        printed = rows(cli(*words.split(), "--format", "json").stdout)
        assert printed, words
        assert rows(http.get(path, params=options).text) == printed, words
        assert rows(http.post(path, json=options).text) == printed, words


def test_openapi_has_every_list_with_its_options(http):
    schema = http.get("/openapi.json").json()
    paths = schema["paths"].items()
    routes = {path: own for path, own in paths if "lists" in own.get("get", {}).get("tags", ())}
    assert len(routes) == len(LISTS) - 1
    for path, route in routes.items():
        taken = {given["name"] for given in route["get"]["parameters"] if given["in"] == "query"}
        body = route["post"]["requestBody"]["content"]["application/json"]["schema"]["$ref"]
        assert taken == set(schema["components"]["schemas"][body.split("/")[-1]]["properties"])
        assert ("where" in taken) == ("audience" not in path)
    names = [own["operationId"] for route in routes.values() for own in route.values()]
    assert len(set(names)) == len(names)


def test_headers_tell_the_variant_and_unknown_items(http):
    answer = http.get("/placements/cart?session_id=s&history=jeans-slim&history=no,pe")
    assert answer.headers["Graphrec-Variant"] == "tr%C3%A8s%20bon"
    assert answer.headers["Graphrec-Unknown-Items"] == "no%2Cpe"
    assert "Graphrec-Variant" not in http.get("/placements/cart").headers


def test_reasons_over_http_name_no_other_customer(http):
    for path in ("/users/denim-0/recommendations?explain=1", "/placements/mail?user_id=denim-0"):
        answer = http.get(f"{path}&n=20")
        assert answer.json()[0]["paths"]
        assert {user for user in USERS if user in answer.text} == {"denim-0"}


def test_a_bad_request_is_told_what_is_wrong(http):
    for answer, status, told in [
        (http.get("/trending?where=prize<5"), 422, "The fields are: added, brand"),
        (http.get("/trending?where=price"), 422, "The fields are: added, brand"),
        (http.get("/newest?window=1d"), 422, "window"),
        (http.get("/newest?n=1&n=2"), 422, "more than once"),
        (http.get("/together"), 422, "item"),
        (http.get("/together?item=nothing"), 404, "nothing"),
        (http.get("/users/nobody/again"), 404, "nobody"),
        (http.get("/placements/nowhere"), 404, "There are: cart, mail"),
        (http.post("/trending?n=2", json={}), 422, "in the body"),
        (http.post("/trending", json={"wher": []}), 422, "wher"),
        (http.post("/trending", json={"n": 0}), 422, "n:"),
        (http.post("/trending", json=[]), 422, "body"),
    ]:
        assert (answer.status_code, told in answer.json()["detail"]) == (status, True), answer.text


def test_a_posted_price_counts_in_the_next_list(http):
    def cheap():
        return {row["item_id"] for row in http.get("/trending?where=price<6").json()}

    assert cheap() == {"socks-ankle"}
    http.post("/items", json={"item_id": "scarf", "price": 2}).raise_for_status()
    assert cheap() == {"socks-ankle", "scarf"}


def test_tables_and_csv_show_fields_reasons_and_notes(placed, cli):
    words = ["together", "jeans-slim", "nothing", "--fields", "price,title", "--pin", "scarf:1"]
    result = cli(*words, "--explain")
    header, first, reason, *_ = result.stdout.splitlines()
    assert header.split() == ["rank", "item_id", "score", "source", "title", "price"]
    assert {"scarf", "pinned"} <= set(first.split())
    assert "shop" in reason
    assert "“Women's Slim Jeans”" in result.stdout
    assert "'nothing'" in result.stderr
    table = pd.read_csv(io.StringIO(cli(*words, "--explain", "--format", "csv").stdout))
    assert list(table) == ["item_id", "rank", "score", "title", "source", "price", "paths"]
    assert table["price"][0] == 22
    assert "très bon" in cli("placement", "cart", "ann").stderr


def test_commands_refuse_in_words(placed, cli, tmp_path):
    for words, told in {
        "similar": "Give an ITEM",
        "together": "Give an item",
        "again": "Give a USER",
        "similar hat --all": "name none",
        "similar hat --output x.csv": "goes with --all",
        "again --all --offset 2": "--offset does not go with --all",
        "placement cart --all --history hat": "--history does not go with --all",
        "trending --where prize<5": "The fields are",
        "placement nowhere": "There are: cart, mail",
    }.items():
        assert told in failure(cli(*words.split())), words
    (tmp_path / "graphrec.toml").write_text('[placements.cart]\nkind = "audience"\n')
    assert "In the placement 'cart'" in failure(cli("status"))


def test_everyones_lists_are_the_single_ones(placed):
    def recommend(user, **options):
        return placed.recommend(user, learn=False, **options)

    def cart(user, **options):
        return placed.placement("cart", user, **options)

    rules = {"n": 3, "where": "price<100", "boost": "brand=Zed:2", "max_per": "brand=2"}
    for which, options, single, everyone in [
        ({}, rules, recommend, USERS),
        ({}, {"among": ["hat", "socks-wool"]}, recommend, USERS),
        ({}, rules | {"pin": "scarf:2"}, recommend, USERS),
        ({"kind": "again"}, rules, placed.again, USERS),
        ({"kind": "similar"}, rules, placed.similar, EVERY_ITEM),
        ({"kind": "together"}, rules, placed.together, EVERY_ITEM),
        ({"placement": "cart", "preview": True}, {"where": "brand=Acme"}, cart, USERS),
    ]:
        table = placed.recommend_all(**which, **options)
        owner = "user_id" if everyone is USERS else "for_item_id"
        assert list(table) == [owner, "item_id", "rank", "score", "source"]
        assert table.to_numpy().tolist() == [
            [id, row.item_id, row.rank, row.score, row.source]
            for id in sorted(everyone)
            for row in single(id, **options)
        ], which
    with pytest.raises(InputError, match="trending"):
        placed.recommend_all(kind="trending")


def test_a_table_for_an_e_mail_has_titles_fields_and_reasons(placed):
    table = placed.recommend_all(placement="mail")
    assert list(table)[5:] == ["list_id", "title", "price", "reasons"]
    first, single = table.query("user_id == 'denim-0'").iloc[0], placed.placement("mail", "denim-0")
    assert [first.item_id, first.title] == [ids(single)[0], single[0].title]
    assert first.reasons.startswith(single[0].paths[0].text)
    assert not table["reasons"].str.contains("|".join(USERS)).any()
    at_once = placed.recommend_all(3, fields="price,tags,added")
    one_by_one = placed.recommend_all(3, fields="price,tags,added", explain=True)
    pd.testing.assert_frame_equal(at_once, one_by_one.drop(columns="reasons"))


def test_an_empty_table_has_the_same_columns(placed):
    options = {"fields": "price", "explain": True}
    empty = placed.recommend_all(where="price<0", **options)
    assert empty.empty
    assert list(empty) == list(placed.recommend_all(1, **options))


def test_every_file_format_holds_the_same_table(boutique, cli, tmp_path):
    extras = {"item_id": ["belt-leather", "belt-suede"], "fits": [["S", "M"], ["L"]]}
    boutique.load(items=pd.DataFrame(extras))
    expected = boutique.recommend_all(2, kind="together", fields="price,brand", explain=True)
    for suffix, read in {
        "csv": pd.read_csv,
        "json": pd.read_json,
        "jsonl": lambda path: pd.read_json(path, lines=True),
        "parquet": pd.read_parquet,
    }.items():
        path, options = tmp_path / f"lists.{suffix}", "-n 2 --fields price,brand,fits,organic"
        assert (
            cli("together", "--all", *options.split(), "--explain", "--output", path).exit_code == 0
        )
        table = read(path)
        pd.testing.assert_frame_equal(
            table[list(expected)].fillna(""), expected.fillna(""), check_dtype=False
        )
        fits = table.query("item_id == 'belt-leather'")["fits"].iloc[0]
        assert fits == (["S", "M"] if "json" in suffix else "S|M")
