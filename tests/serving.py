"""`graphrec serve` as a process of its own."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx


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
