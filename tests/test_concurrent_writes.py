"""Writers that crowd, stall or lose their connection. None may hang the service."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from urllib.parse import quote

import neo4j
import psutil
import pytest
from crashes import contents, differences
from fastapi.testclient import TestClient
from serving import eventually, service
from shops import orders

import graphrec
from graphrec import BusyError, DatabaseError
from graphrec.api.warm_up import warm_up
from graphrec.http import deadlines
from graphrec.http.app import make_app
from graphrec.store import watchdog
from graphrec.updates import write_queue

STALLING = """
import os, signal, sys, graphrec

def work(transaction, revision):
    transaction.run_text("CREATE (:Note)")
    if not stalled:
        stalled.append(True)
        print(flush=True)
        os.kill(os.getpid(), signal.SIGSTOP)

stalled = []
graphrec.connect(sys.argv[1])._connection.loaded().change(work)
"""
NOTES = "MATCH (note:Note) RETURN count(note) AS notes"


@pytest.fixture
def client(shop):
    shop.load(orders(("ann", "a", 5), ("ann", "b", 4), ("bob", "a", 4), ("bob", "c", 5)))
    shop.build("popular")
    shop.warm(follow=True)
    with TestClient(make_app(shop), base_url="http://127.0.0.1") as client:
        yield client


@pytest.fixture
def short_leases(monkeypatch):
    monkeypatch.setattr(watchdog, "RENEW_SECONDS", 0.1)
    monkeypatch.setattr(watchdog, "LEASE_SECONDS", 2)


@contextmanager
def locked(driver):
    with driver.session() as session, session.begin_transaction() as holder:
        holder.run("MATCH (graph:Graphrec) SET graph.revision = graph.revision").consume()
        yield


def buy(client, user, item="a"):
    return client.post("/interactions", json={"user_id": user, "item_id": item, "rating": 5})


@pytest.mark.long
def test_thirty_two_connections_all_succeed_and_find_the_kernels_loaded(served, home, tmp_path):
    items = [row.item_id for row in served.recommend(history=[], n=8)]
    before = served.status().interactions

    def write(number):
        user, item = f"new-{number}", items[number % 7]
        return [
            buy(client, user, item),
            client.post("/feedback", json={"user_id": user, "item_id": items[7], "liked": True}),
            client.post("/items", json={"item_id": f"hat-{number}", "title": "Red wool hat"})
            if number % 2
            else client.delete("/interactions", params={"user_id": user, "item_id": item}),
        ]

    log = tmp_path / "kernels.log"
    telling_of_kernels = {"NUMBA_DEBUG_CACHE": "1", "PYTHONUNBUFFERED": "1"}
    with (
        log.open("w") as stdout,
        service(home, env=telling_of_kernels, stdout=stdout) as client,
        ThreadPoolExecutor(32) as pool,
    ):
        loaded = log.read_text()
        assert "[cache]" in loaded
        answers = [answer for own in pool.map(write, range(32)) for answer in own]
        assert [answer.text for answer in answers if answer.status_code != 200] == []
        assert log.read_text().removeprefix(loaded) == ""
    assert served.status().interactions == before + 16 + 32  # purchases that stay, and likes


def test_warming_up_stores_nothing(served, home, cypher):
    revision = "MATCH (graph:Graphrec) RETURN graph.revision"
    before = contents(home), cypher(revision)
    warm_up(served)
    assert differences(contents(home), before[0]) == {}
    assert cypher(revision) == before[1]


def test_a_failed_transaction_leaves_alone_the_next_user_of_its_connection(shop, cypher):
    def fail(transaction):
        try:
            transaction.run_text("RETURN 1 / 0")
        finally:  # the driver has put the connection back in its pool by now
            others.append(session.begin_transaction())
            others[0].run("CREATE (:Note)").consume()

    shop.load(orders(("ann", "a", 5)))
    with graphrec.connect(shop._connection.home.path) as fresh:
        database, others = fresh._connection.loaded(), []
        with database.session(neo4j.WRITE_ACCESS) as session:
            with pytest.raises(DatabaseError, match="by zero"):
                database.transact(fail)
            others[0].commit()
    assert cypher(NOTES) == [{"notes": 1}]


def test_writes_behind_a_lock_are_refused_while_reads_go_on(
    client, shop, driver, monkeypatch, short_leases
):
    monkeypatch.setattr(deadlines, "QUEUE_SECONDS", 3)
    monkeypatch.setattr(deadlines, "LOCK_SECONDS", 2)
    monkeypatch.setattr(write_queue, "STALL_SECONDS", 1)
    users = [f"new-{number}" for number in range(50)]  # more than Starlette has threads
    with locked(driver), ThreadPoolExecutor(len(users)) as pool:
        answers = pool.map(partial(buy, client), users)
        eventually(lambda: client.get("/health").json()["writes_stalled"])
        assert client.get("/status").json()["users"] == 2
        assert client.get("/users/ann/recommendations?explain=true").status_code == 200
        assert {(a.status_code, a.headers["retry-after"]) for a in answers} == {(503, "1")}
    assert shop.submit(shop.status).result().users == 2, "what was refused is never written"
    assert buy(client, users[0]).json()["new_users"] == 1
    assert client.get("/health").json()["status"] == "ok"


def test_writes_go_on_waiting_in_a_queue_that_moves(client, monkeypatch):
    monkeypatch.setattr(deadlines, "QUEUE_SECONDS", 0)
    monkeypatch.setattr(write_queue, "STALL_SECONDS", 600)
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(partial(buy, client), "stuvwxyz")
        assert {answer.status_code for answer in answers} == {200}


def test_a_full_queue_refuses_at_once(monkeypatch):
    monkeypatch.setattr(write_queue, "MOST_WAITING", 2)
    queue, release = write_queue.WriteQueue(), threading.Event()
    first = queue.submit(release.wait)
    eventually(first.running)
    waiting = [queue.submit(partial(str, number)) for number in range(2)]
    with pytest.raises(BusyError):
        queue.submit(str)
    release.set()
    assert [future.result() for future in waiting] == ["0", "1"]


def test_a_read_that_gets_no_answer_is_refused(client, shop, monkeypatch):
    release, ended = threading.Event(), []
    monkeypatch.setattr(deadlines, "READ_SECONDS", 0.1)
    monkeypatch.setattr(shop, "status", lambda: ended.append(release.wait(60)))
    assert client.get("/status").status_code == 503
    assert not ended
    release.set()


def test_a_suspended_writer_gives_way_and_finishes_once_resumed(client, home, cypher, short_leases):
    command = [sys.executable, "-c", STALLING, str(home.path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
        try:
            writer.stdout.readline()
            assert buy(client, "cat").status_code == 200
            assert cypher(NOTES) == [{"notes": 0}]
            psutil.Process(writer.pid).resume()
            assert writer.wait(60) == 0
        finally:
            writer.kill()
    assert cypher(NOTES) == [{"notes": 1}]


def test_a_long_transaction_of_a_live_writer_survives(client, home, cypher, short_leases):
    def has_waited_past_the_lease():
        waits = cypher("SHOW TRANSACTIONS YIELD currentQueryWaitTime AS w RETURN w.seconds AS s")
        return any((row["s"] or 0) > watchdog.LEASE_SECONDS + 1 for row in waits)

    def work(transaction, revision):
        answers.append(pool.submit(buy, client, "cat"))
        eventually(has_waited_past_the_lease)
        transaction.run_text("CREATE (:Note)")

    answers = []
    with graphrec.connect(home.path) as other, ThreadPoolExecutor(1) as pool:
        other._connection.loaded().change(work)
    assert [answer.result().status_code for answer in answers] == [200]


def test_a_transaction_whose_connection_is_dropped_is_run_again(shop, cypher):
    def work(transaction, revision):
        transaction.run_text("CREATE (:Note)")
        attempts.append(revision)
        if len(attempts) == 1:
            cypher("CALL dbms.killConnections($ids)", ids=writers())
            eventually(lambda: not writers())
        transaction.run_text("RETURN 1")

    def writers():
        return [r["connectionId"] for r in cypher("SHOW TRANSACTIONS YIELD *") if r["metaData"]]

    attempts = []
    shop.load(orders(("ann", "a", 5)))
    shop._connection.loaded().change(work)
    assert len(attempts) == 2
    assert cypher(NOTES) == [{"notes": 1}]


def test_an_id_with_a_line_break_works_in_every_path(client, shop, generated):
    id = "two/\r\nlines"
    shop.load(*generated)
    shop.load(orders((id, id, 5), (id, "a", 4)))
    shop.build()
    name = quote(id, safe="")
    assert client.get(f"/users/{name}/recommendations").json()[0]["user_id"] == id
    assert client.get(f"/items/{name}/similar").status_code == 200
    assert client.post(f"/items/{name}/withdraw").json() == {"withdrawn_items": 1}
    assert client.post(f"/items/{name}/restore").json() == {"restored_items": 1}
    assert client.delete(f"/users/{name}").json()["removed_events"] == 2


def test_a_repeated_parameter_retracts_nothing(client, shop):
    answer = client.delete("/interactions?user_id=ann&item_id=a&item_id=b")
    assert answer.status_code == 422
    assert "item_id is given more than once" in answer.text
    assert shop.status().interactions == 4
