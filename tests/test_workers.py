"""`serve --workers`: one copy of the model, and one service to its callers."""

import re
import signal
from contextlib import ExitStack, closing, contextmanager, suppress

import httpx
import numpy as np
import psutil
import pytest
from serving import eventually, service
from shops import failure, listed, orders

import graphrec
from graphrec.core import exchange
from graphrec.core.exchange import Exchange
from graphrec.snapshot import refresher
from graphrec.store.models import StoredModel

USERS = ["hiker-1", "hiker-3", "party-1", "party-2"]


@pytest.fixture
def shared(tmp_path):
    with closing(Exchange(tmp_path)) as shared:
        yield shared


def test_only_new_arrays_are_copied_and_the_old_are_let_go(shared):
    assert shared.fetch() is None
    n_files = psutil.Process().num_fds()
    large = np.arange(2**16).reshape(2, -1)
    first = shared.publish({"kept": large, "again": large, "old": large.T, "small": large[0, :3]})
    assert first["kept"] is first["again"] is shared.fetch()["kept"]
    assert first["kept"].flags.writeable
    assert np.array_equal(first["old"], large.T)
    second = shared.publish({"kept": first["kept"], "part": first["kept"][1]})
    assert second["kept"] is first["kept"]
    assert np.array_equal(second["part"], large[1])
    del first, second
    assert (shared.version, psutil.Process().num_fds()) == (2, n_files)
    assert np.array_equal(shared.fetch()["kept"], large)


@pytest.mark.long
def test_workers_adopt_each_others_models_and_give_the_stored_lists(
    served, home, shared, monkeypatch
):
    """They are threads here, and catch up only when they are told to."""

    def worker():
        shop = stack.enter_context(graphrec.connect(home.path))
        shop._exchange = shared
        shop.warm(follow=True)
        return shop

    def check():
        served.flush()
        for shop in workers * 3:
            shop._refresher.await_changes()
        for user in USERS:
            expected = served.recommend(user, 20, learn=False)
            assert all(shop.recommend(user, 20, learn=False) == expected for shop in workers)
        contents = [shop._refresher._snapshot.contents(0) for shop in workers]
        assert len({id(own.model.base.graph.targets) for own in contents}) == 1
        assert len({id(own.users.packed.owned[1]) for own in contents}) == 1
        version = shared.version
        for shop in workers:
            shop._refresher.await_changes()
        assert shared.version == version, "they come to rest"

    monkeypatch.setattr(exchange, "SMALLEST_SHARED", 1000)
    monkeypatch.setattr(refresher, "POLL_SECONDS", 1000)
    monkeypatch.setattr("graphrec.snapshot.manager.SETTLING_SECONDS", 0)
    with ExitStack() as stack:
        workers = [worker()]
        monkeypatch.setattr(StoredModel, "whole", lambda *_: pytest.fail("it was read again"))
        workers.append(worker())
        check()
        for number, user in enumerate(USERS):
            workers[number % 2].feedback(user, listed(served, user, 1)[0], number < 2)
        check()
        assert shared.version > 1
        workers[0].load(items=orders(("", "new"))[["item_id"]].assign(title="Hiking Boots"))
        workers[1].load(orders(("hiker-1", "new"), ("newcomer", "new")))
        workers[0].forget("hiker-2")
        workers.append(worker())
        check()
        for shop in workers:
            assert shop.recommend("newcomer", learn=False)
            with pytest.raises(graphrec.UnknownIdError):
                shop.recommend("hiker-2", learn=False)


def workers_of(http):
    found = []
    for child in psutil.Process(http.process.pid).children():
        with suppress(psutil.NoSuchProcess):
            found += [child] * ("spawn_main" in " ".join(child.cmdline()))
    return found


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def client_at(worker, http):
    """A connection stays with the worker that took it, which the others cannot while stopped."""
    others = [other for other in workers_of(http) if other != worker]
    with httpx.Client(base_url=http.base_url, timeout=120, trust_env=False) as client:
        try:
            for other in others:
                other.suspend()
            client.get("/health")
        finally:
            for other in others:
                other.resume()
        yield client


def top(http, user):
    return [row["item_id"] for row in http.get(f"/users/{user}/recommendations").json()]


@pytest.mark.long
def test_workers_are_one_service_and_end_with_a_killed_supervisor(served, home, tmp_path):
    with service(home, "--workers", "2", env={"TMPDIR": str(tmp_path)}) as http:
        first, second = workers_of(http)
        with client_at(first, http) as one, client_at(second, http) as other:
            for number in range(10):
                one, other, user = other, one, f"hiker-{number + 1}"
                disliked, bought, withdrawn, *_ = top(other, user)
                event = {"user_id": user, "item_id": disliked}
                one.post("/feedback", json=event | {"liked": False}).raise_for_status()
                assert disliked not in top(other, user)
                one.post("/interactions", json=event | {"item_id": bought}).raise_for_status()
                assert bought not in top(other, user)
                one.post(f"/items/{withdrawn}/withdraw").raise_for_status()
                assert withdrawn not in top(other, user)
            one.delete("/users/hiker-1").raise_for_status()
            assert other.get("/users/hiker-1/recommendations").status_code == 404
        first.kill()
        eventually(lambda: len(set(workers_of(http)) - {first}) == 2)
        (replacement,) = set(workers_of(http)) - {first, second}
        with client_at(replacement, http) as new:
            assert top(new, "party-1")
        metrics = http.get("/metrics").text
        assert re.search(r'_count\{.*GET.*recommendations.*"200"\} 41.0', metrics), metrics
        assert 'process_cpu_seconds_total{worker="1"}' in metrics
        assert not any(b"hiker" in file.read_bytes() for file in tmp_path.glob("*/*"))
        http.process.kill()
        eventually(lambda: is_gone(second) and is_gone(replacement))
        assert not list(tmp_path.iterdir())
        assert "Traceback" not in http.process.stderr.read()


@pytest.mark.long
def test_one_worker_rebuilds_for_all_and_sigterm_ends_them(served, home, tmp_path):
    options = "--workers", "2", "--rebuild-every", "2s"
    with service(home, *options, env={"TMPDIR": str(tmp_path)}) as http:
        workers, build = workers_of(http), served.status().build
        served.feedback("hiker-1", disliked := top(http, "hiker-1")[0], False)
        eventually(lambda: served.status().build > build)
        for worker in workers:
            with client_at(worker, http) as client:
                eventually(lambda: client.get("/health").json()["build"] == build + 1)
                assert disliked not in top(client, "hiker-1")
        http.process.send_signal(signal.SIGTERM)
        assert http.process.wait(60) == 0
        assert all(map(is_gone, workers))
        assert not list(tmp_path.iterdir())
        assert "Traceback" not in http.process.stderr.read()


@pytest.mark.long
def test_a_worker_that_cannot_start_is_explained(cli):
    assert "Nothing is loaded" in failure(cli("serve", "--port", 0, "--workers", 2))
