"""The service as a process: other writers, schedules, crashes and outages."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
import pytest
from serving import eventually, service
from shops import failure, orders

import graphrec
from graphrec.server import Home
from graphrec.server.folder import Folder


def best(http, user):
    return http.get(f"/users/{user}/recommendations").json()[0]["item_id"]


def test_it_follows_other_writers_and_rebuilds_on_schedule(served, home):
    served.build("atsrs", clusters=3)
    with service(home, "--rebuild-every", "2s") as http:
        served.feedback("hiker-1", first := best(http, "hiker-1"), False)
        eventually(lambda: best(http, "hiker-1") != first)
        served.forget("hiker-2")
        eventually(lambda: http.get("/users/hiker-2/recommendations").status_code == 404)
        eventually(lambda: best(http, "party-1") and http.get("/health").json()["build"] > 2)
        assert (served.status().method, served.status().clusters) == ("atsrs", 3)
        http.process.terminate()
        assert "Traceback" not in http.process.stderr.read()


@pytest.mark.long
def test_acknowledged_events_survive_a_kill(served, home, cypher):
    acknowledged = []

    def write(writer):
        with suppress(httpx.TransportError):
            for number in range(120):
                id = f"{writer}-{number}"
                event = {"user_id": f"hiker-{writer + 1}", "item_id": f"item-{number:03}"}
                event |= {"liked": number % 3 > 0, "event_id": id}
                http.post("/feedback", json=event).raise_for_status()
                acknowledged.append(id)
                assert http.get(f"/users/hiker-{writer + 2}/recommendations?explain=1").is_success

    with service(home) as http, ThreadPoolExecutor(8) as pool:
        writers = pool.map(write, range(8))
        eventually(lambda: len(acknowledged) >= 60)
        http.process.kill()
        list(writers)
    stored = cypher("""
        MATCH (user)-[:GAVE]->(given)-[:ABOUT]->(item)
        WHERE NOT given.liked OR EXISTS { (user)-[:RATED]->(item) } RETURN given.id AS id
    """)
    assert set(acknowledged) <= {row["id"] for row in stored}
    assert len(stored) == served.status().feedback


@pytest.mark.long
def test_with_neo4j_down_lists_go_on_writes_wait_and_it_recovers(tmp_path):
    def like(item):
        return http.post("/feedback", json={"user_id": "ann", "item_id": item, "liked": True})

    home = Home(tmp_path / "home")
    try:
        with graphrec.connect(home.path) as shop:
            shop.load(orders(("ann", "a"), *[("bob", item) for item in "abcd"]))
            shop.build("atsrs")
        with service(home) as http:
            first = best(http, "ann")
            home.stop()
            assert (like(first).status_code, best(http, "ann")) == (503, first)
            eventually(lambda: http.get("/health").json()["status"] == "degraded")
            assert not home.running(), "a server that was stopped stays so"
            home.start()
            eventually(lambda: like(first).is_success)
            assert best(http, "ann") != first

            psutil.Process(Folder(home.path).read_record().pid).kill()
            second = best(http, "ann")
            assert like(second).status_code == 503
            eventually(lambda: like(second).is_success)
            assert best(http, "ann") not in (first, second)
    finally:
        home.stop()


def test_a_taken_port_and_an_empty_home_are_explained(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in failure(cli("serve", "--port", taken.getsockname()[1]))
    assert "Nothing is loaded" in failure(cli("serve", "--port", 0))
