"""The service: as a process of its own, or in this one."""

import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import httpx
from fastapi.testclient import TestClient

from graphrec.http import rebuilds
from graphrec.http.app import make_app


@contextmanager
def service(home, *options, env=None, stdout=None):
    """Yields a client, whose `process` is the service's."""
    command = [sys.executable, "-m", "graphrec", "serve", "--home", str(home.path), "--port", "0"]
    with subprocess.Popen(
        [*command, *options],
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, **(env or {})},
    ) as process:
        try:
            said = []
            for line in process.stderr:
                said.append(line)
                if line.startswith("Serving on "):
                    break
            else:
                raise AssertionError("".join(said))
            with httpx.Client(base_url=line.split()[-1], timeout=60, trust_env=False) as client:
                client.process = process
                yield client
        finally:
            process.kill()


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def client_of(shop):
    """The service in this process. `shop` must be following."""
    return TestClient(make_app(shop), base_url="http://127.0.0.1:8000")


@contextmanager
def rebuilding(shop, period, monkeypatch):
    """The service's thread of rebuilds, which looks at once."""
    monkeypatch.setattr(rebuilds, "LOOK_SECONDS", 0.05)
    stopped = threading.Event()
    thread = rebuilds.start_rebuilds(shop, period, stopped)
    try:
        yield
    finally:
        stopped.set()
        thread.join()
