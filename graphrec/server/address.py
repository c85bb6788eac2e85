"""Where a managed server listens."""

import socket
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import NamedTuple

LOOPBACK = "127.0.0.1"
USER = "neo4j"


@dataclass(frozen=True)
class Address:
    """All that a client needs to connect. `browser` is the URL of Neo4j Browser."""

    uri: str
    user: str
    password: str = field(repr=False)
    browser: str


class Ports(NamedTuple):
    bolt: int
    http: int

    def address(self, password: str) -> Address:
        return Address(
            uri=f"bolt://{LOOPBACK}:{self.bolt}",
            user=USER,
            password=password,
            browser=f"http://{LOOPBACK}:{self.http}/browser/",
        )


def free_ports(preferred: Ports | None) -> Ports:
    """Keep each preferred port that is free, and let the system choose the others."""
    chosen = []
    with ExitStack() as held:  # holding the first keeps it from being chosen twice
        for port in preferred or (0, 0):
            try:
                listener = socket.create_server((LOOPBACK, port))
            except OSError:
                listener = socket.create_server((LOOPBACK, 0))
            chosen.append(held.enter_context(listener).getsockname()[1])
    return Ports(*chosen)
