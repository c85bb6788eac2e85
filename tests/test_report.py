"""Placements' lists are counted, events name them, and the report adds both up."""

import io
import json
import signal
import tomllib
from contextlib import ExitStack
from dataclasses import asdict

import pandas as pd
import pytest
from serving import client_of, eventually, service

import graphrec
from graphrec import DatabaseError, InputError
from graphrec.core.keys import key_of
from graphrec.lists import counter
from graphrec.lists.placements import read_placements
from graphrec.loaders.load import Load

TOML = """
[placements.home]
n = 3
[placements.cart]
n = 3
[placements.cart.variants.cheaper]
share = 0.5
where = "price<20"
"""
DAY = "2026-05-02T10:00:00Z"


@pytest.fixture
def placing(boutique, home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "graphrec.toml").write_text(TOML)
    with ExitStack() as stack:

        def connect(toml=TOML):
            shop = stack.enter_context(graphrec.connect(home.path, settings=tomllib.loads(toml)))
            shop.warm(follow=True)
            return shop

        yield connect


def totals(shop):
    return {
        (row.placement, row.variant): (row.lists, row.clicks, row.purchases, row.revenue)
        for row in shop.report()
    }


def at_home(shop):
    return totals(shop)["home", "default"]


def list_for(shop, user):
    (list_id,) = {row.list_id for row in shop.placement("home", user)}
    return list_id


def send(shop, user, item, **more):
    return shop.submit_interactions([{"user_id": user, "item_id": item} | more]).result()


def test_every_face_gives_ids_takes_them_back_and_reports_the_same(placing, cli, tmp_path):
    shop = placing()
    http = client_of(shop)
    ids = [
        list_for(shop, "man-0"),
        http.get("/placements/home?user_id=man-1").json()[0]["list_id"],
        json.loads(cli("placement", "home", "man-2", "--format", "json").stdout)[0]["list_id"],
        cli("placement", "home", "man-3").stderr.split()[-1].rstrip("."),
    ]
    assert len(set(ids)) == 4
    shop.feedback("man-0", "hat", True, list_id=ids[0])
    named = {"user_id": "man-1", "item_id": "hat", "list_id": ids[1]}
    http.post("/feedback", json=named | {"liked": True, "item_id": "scarf"}).raise_for_status()
    http.post("/interactions", json=named | {"price": 5, "quantity": 2}).raise_for_status()
    cli("feedback", "man-2", "hat", "--like", "--list-id", ids[2])
    (tmp_path / "likes.csv").write_text(f"user,item,liked,list_id\nman-3,hat,yes,{ids[3]}\n")
    (tmp_path / "sales.csv").write_text(f"user,item,price,List ID\nman-3,scarf,7,{ids[3]}\n")
    for _ in range(2):
        assert cli("feedback", "--file", "likes.csv").exit_code == 0
        assert cli("load", "sales.csv").exit_code == 0
    assert totals(shop) == {("home", "default"): (4, 4, 2, 17)}
    rows = list(map(asdict, shop.report()))
    assert (
        http.get("/report").json() == json.loads(cli("report", "--format", "json").stdout) == rows
    )
    table = pd.read_csv(io.StringIO(cli("report", "--format", "csv").stdout))
    assert table["purchase_rate_low"][0] < table["purchase_rate"][0] == 0.5
    assert "0.5000 (" in cli("report").stdout


def test_shoppers_keep_their_variants_and_a_lift_is_found(placing, cli):
    shop, sales = placing(), []
    for session in map(str, range(100)):
        first, again = (shop.placement("cart", session_id=session) for _ in range(2))
        assert first.variant == again.variant
        if first.variant:
            sales.append((f"visitor-{session}", first[0].item_id, 4, again[0].list_id))
    shop.placement("cart")
    shop.load(pd.DataFrame(sales, columns=["user_id", "item_id", "price", "list_id"]))
    n = len(sales)
    assert totals(shop) == {
        ("cart", "default"): (200 - 2 * n, 0, 0, 0),
        ("cart", "cheaper"): (2 * n, 0, n, 4 * n),
        ("cart", "unassigned"): (1, 0, 0, 0),
    }
    assert "cheaper against default: more purchases, more revenue." in cli("report").stdout
    later = placing(TOML.replace("0.5", "1"))
    later.placement("cart", "ann")
    assert [(row.variant, row.lists, row.against) for row in later.report()[:3]] == [
        ("cheaper", 1, None),
        ("default", 200 - 2 * n, None),
        ("cheaper", 2 * n, "default"),
    ]


def test_previews_do_not_count_and_lists_for_everyone_do(placing, cli):
    shop = placing()
    cheaper = shop.placement("cart", variant="cheaper", fields="price")
    assert all(row.fields["price"] < 20 and row.list_id is None for row in cheaper)
    assert shop.placement("home", "man-0", preview=True)[0].list_id is None
    assert "list_id" not in client_of(shop).get("/placements/home?preview=true").json()[0]
    assert "list_id" not in shop.recommend_all(placement="home", preview=True)
    assert "list_id" not in cli("placement", "home", "--preview").output
    assert shop.report() == []
    table = shop.recommend_all(placement="home")
    shop.load(table.query("rank == 1")[["user_id", "item_id", "list_id"]][:5].assign(kind="click"))
    assert table["list_id"].nunique() == shop.status().users
    assert at_home(shop) == (shop.status().users, 5, 0, 0)
    with pytest.raises(InputError, match="keeps the name 'default'"):
        read_placements({"cart": {"variants": {"default": {"share": 0.5}}}})


@pytest.mark.parametrize("is_quick", [True, False])
def test_an_event_sent_twice_counts_once(placing, monkeypatch, is_quick):
    shop = placing()
    first, second = (list_for(shop, "man-0") for _ in range(2))
    if is_quick:
        monkeypatch.delattr(Load, "run")
    else:
        monkeypatch.setattr("graphrec.loaders.plain_events.plain_events", lambda rows: None)
    sale, view = {"at": DAY, "price": 9}, {"kind": "view"}
    for event, counted in [
        (sale, "new"),
        (sale | {"list_id": first}, "updated"),
        (sale | {"list_id": first}, "known"),
        (sale, "known"),
        (view | {"list_id": first}, "new"),
        (view | {"list_id": second}, "new"),
        (view | {"list_id": second}, "known"),
        (view, "known"),
    ]:
        assert getattr(send(shop, "man-0", "hat", **event), f"{counted}_events") == 1, event
    assert at_home(shop) == (2, 2, 1, 9)


def test_a_bad_or_foreign_list_id_never_loses_its_event(placing, tmp_path):
    shop = placing()
    http, good = client_of(shop), list_for(shop, "man-0")
    odd = [7, True, ["a"], {"a": 1}, "", "=1\x00", "x" * 5000, good[:-1], "gr" + "0" * 28]
    for n, list_id in enumerate(odd):
        named = {"user_id": f"odd-{n}", "item_id": "hat", "list_id": list_id}
        for route, body in [
            ("/interactions", named),
            ("/interactions", named | {"at": "2 May 2026"}),
            ("/feedback", named | {"liked": True}),
            ("/feedback", [named | {"liked": True, "item_id": "scarf"}]),
        ]:
            assert http.post(route, json=body).json()["new_events"] == 1, body
    (path := tmp_path / "ga.csv").write_text(f"user,item,list_id\na,hat,related\nb,hat,{good}\n")
    loaded = shop.load(path)
    assert loaded.new_events == 2
    assert "list_id is not graphrec's: 1" in loaded.files[0]["notes"][0]
    assert at_home(shop) == (1, 0, 1, 0)
    assert (shop.report().unmatched, shop.report()[0].unpriced) == (4, 1)


def test_what_is_returned_taken_back_or_forgotten_leaves_the_report(placing, cypher):
    shop = placing()
    ann, guest = list_for(shop, "ann"), list_for(shop, None)
    send(shop, "ann", "hat", at=DAY, quantity=3, price=10, order_id="1", list_id=ann)
    send(shop, "ann", "scarf", at=DAY, price=20, order_id="2", list_id=ann)
    send(shop, "", "scarf", at=DAY, price=100, order_id="3", list_id=guest)
    shop.feedback("ann", "tee-s", True, list_id=ann)
    assert at_home(shop) == (2, 1, 3, 150)
    send(shop, "ann", "hat", at="2026-05-03", quantity=-1)
    send(shop, "bob", "scarf", at=DAY, price=100, order_id="3")
    shop.feedback("ann", "tee-s", False, event_id="no")
    assert at_home(shop) == (2, 0, 3, 140)
    shop.retract("ann", "tee-s", event_id="no")
    shop.retract("ann", "hat")
    assert at_home(shop) == (2, 1, 2, 120)
    send(shop, "bob", "scarf", at=DAY, order_id="3", status="refunded")
    assert at_home(shop) == (2, 1, 1, 20)
    shop.forget("ann")
    assert at_home(shop) == (2, 0, 0, 0)
    left = cypher("MATCH (n) WHERE NOT n:Tombstone RETURN properties(n) AS own")
    left = str(left + cypher("MATCH ()-[edge]->() RETURN properties(edge) AS own"))
    assert guest in left
    assert not any(trace in left for trace in (ann[14:22], str(key_of("ann")), "'ann'"))


def test_an_export_keeps_the_report(placing, saved_graphs, home, tmp_path):
    shop = placing()
    list_id = shop.placement("cart", "ann")[0].list_id
    send(shop, "ann", "hat", price=10, list_id=list_id)
    send(shop, "", "hat", price=5, order_id="9", list_id=list_id)
    shop.feedback("ann", "scarf", True, list_id=list_id)
    shop.export(tmp_path / "export")
    before = shop.report()
    assert sum(row.clicks + row.revenue for row in before) == 16
    shop.close()
    saved_graphs.clear()
    with graphrec.connect(home.path) as copy:
        for _ in range(2):
            copy.load(tmp_path / "export")
            assert copy.report() == before


def test_counts_are_stored_in_batches_and_a_failed_one_counts_once(placing, boutique, monkeypatch):
    writes, add = [], counter.add_list_counts

    def losing_the_first_answer(*given):
        add(*given)
        writes.append(given)
        if len(writes) == 1:
            raise DatabaseError("The connection was lost.")

    monkeypatch.setattr(counter, "add_list_counts", losing_the_first_answer)
    monkeypatch.setattr(counter, "STORE_SECONDS", 3600)
    shop, other = placing(), placing()
    for n in range(30):
        list_for(shop if n % 3 else other, "man-0")
    assert writes == []
    with pytest.raises(DatabaseError):
        shop.report()
    list_for(shop, "man-1")
    shop.close()
    other.close()
    assert (at_home(boutique)[0], len(writes)) == (31, 4)
    monkeypatch.setattr(counter, "STORE_SECONDS", 0.01)
    list_for(placing(), "man-0")
    eventually(lambda: at_home(boutique)[0] == 32)


@pytest.mark.long
@pytest.mark.parametrize("workers", ["1", "2"])
def test_counts_survive_a_clean_stop(placing, boutique, home, workers):
    with service(home, "--workers", workers) as http:
        for n in range(40):
            http.get(f"/placements/home?session_id={n}", headers={"Connection": "close"})
        http.process.send_signal(signal.SIGTERM)
        http.process.wait(60)
    assert at_home(boutique)[0] == 40
