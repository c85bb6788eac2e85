"""A real Dask scheduler and workers: processes on loopback, each in a folder of its own."""

import socket
import socketserver
import subprocess
import sys
import threading
from contextlib import ExitStack

import pandas as pd
import psutil
import pytest
from distributed import Client, WorkerPlugin
from shops import failure, random_orders

import graphrec
from graphrec.core import remote
from graphrec.engine import linker

QUIET = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
DERIVED = """
MATCH (a)-[edge:TRUSTS|ACTIVE_IN|SIMILAR_TO]->(b)
RETURN properties(edge) AS own, [a.key, b.key] AS ends
UNION ALL MATCH (packed:Packed) WHERE packed.name IN ['user', 'item']
RETURN properties(packed) AS own, [] AS ends
"""


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:

        def start(*words):
            folder, command = (
                tmp_path_factory.mktemp("dask"),
                [sys.executable, "-m", "dask", *words],
            )
            process = stack.enter_context(
                subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)

        start("scheduler", "--port", str(port), *QUIET)
        for _ in range(2):
            start(
                "worker", address, "--no-nanny", "--nthreads", "1", "--local-directory", ".", *QUIET
            )
        client = stack.enter_context(Client(address, timeout=120, set_as_default=False))
        client.wait_for_workers(2, 120)
        yield client


def tasks_run(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.long
def test_builds_lists_and_tuning_are_the_same_on_a_cluster(dask, shop, home, cli):
    address, table = dask.scheduler.address, random_orders(0, 2300, 600, 6000, rated=False)
    shop.load(table)
    shop.build(edges_per_user=3, links=20)
    lists, grid = shop.recommend_all(), {"clusters": [2, 5], "depth": [1, 2]}
    tuned = shop.tune(table[:1500], method="atsrs", grid=grid).table
    words = ["build", "--scheduler", address, "--set", "edges_per_user=3", "--set", "links=20"]
    assert cli(*words).exit_code == 0
    counts = [0, tasks_run(dask)]
    with graphrec.connect(home.path, settings={"scheduler": address}) as spread:
        assert spread.recommend_all().equals(lists)
        counts.append(tasks_run(dask))
        assert spread.tune(table[:1500], method="atsrs", grid=grid).table.equals(tuned)
        counts.append(tasks_run(dask))
    assert counts == sorted(set(counts)), "each of the three ran there"


def test_a_scheduler_that_does_not_answer_is_named(shop, cli, monkeypatch):
    monkeypatch.setattr(remote, "CONNECT_SECONDS", 0.2)
    shop.load(random_orders(0, 50, 600, 1500, rated=False))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert f"scheduler at {address}" in failure(cli("build", "--scheduler", address))


@pytest.mark.parametrize("answer", [b"", b"HTTP/1.1 400 Bad Request\r\n\r\n"])
def test_a_port_of_another_kind_of_server_is_refused(monkeypatch, answer):
    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(answer)
            done.wait(60)

    monkeypatch.setattr(remote, "CONNECT_SECONDS", 0.5)
    done = threading.Event()
    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        address = f"tcp://127.0.0.1:{server.server_address[1]}"
        with pytest.raises(graphrec.ClusterError, match=f"No Dask scheduler at {address}"):
            list(remote.map_on_dask(address, max, [(0, 1)]))
        done.set()


@pytest.mark.long
def test_a_build_is_the_same_though_a_worker_is_killed_in_it(dask, shop, cypher, monkeypatch):
    class Doom(WorkerPlugin):
        """Ends its worker as that finishes its second block."""

        def setup(self, worker):
            self.blocks = 0 if worker.address == doomed else -(10**9)

        def transition(self, key, start, finish, **_):
            self.blocks += start == "executing" and str(key).startswith("_run")
            if self.blocks == 2:
                psutil.Process().kill()

    def stored():
        """The lists, and the edges and tables of the only build."""
        rows = [{**row["own"], "build": None, "ends": row["ends"]} for row in cypher(DERIVED)]
        return shop.recommend_all().to_dict(), sorted(repr(sorted(row.items())) for row in rows)

    doomed, table = min(dask.nthreads()), random_orders(1, 2300, 600, 6000, rated=False)
    shop.load(table.assign(date=pd.Timestamp("2024-01-01") + pd.to_timedelta(table.index, "h")))
    shop.build(edges_per_user=3, links=20)
    alone = stored()
    monkeypatch.setattr(linker, "MOST_KEPT", 0)  # as in a large catalogue
    dask.register_plugin(Doom())
    shop.build(edges_per_user=3, links=20, scheduler=dask.scheduler.address)
    assert len(dask.nthreads()) == 1
    assert stored() == alone
