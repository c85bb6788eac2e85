"""Running the service: its socket and its server."""

import ipaddress
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import uvicorn

from graphrec.core.interrupts import handlers_never_raise
from graphrec.core.progress import Progress
from graphrec.errors import GraphrecError, InputError
from graphrec.http.access import Keys
from graphrec.http.protocol import BoundedProtocol
from graphrec.http.supervisor import GRACE_SECONDS, Worker

if TYPE_CHECKING:
    from graphrec.recommender import Recommender

# A list gives up the interpreter at each kernel, and waits this long for a thread that took it.
SWITCH_SECONDS = 0.00005


def listen(host: str, port: int, keys: Keys | None) -> socket.socket:
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(
            host, port, type=socket.SOCK_STREAM
        )[0]
        if not keys and not ipaddress.ip_address(address[0]).is_loopback:
            raise InputError(
                f"Anyone who reaches {host} could read and change the shop. Set GRAPHREC_API_KEY "
                "to a long random text, which callers then send as a bearer token."
            )
        # asyncio turns off Nagle's delay only on a socket that names its protocol.
        return socket.socket(
            family, kind, protocol, socket.create_server(address[:2], family=family).detach()
        )
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"Cannot listen on {host}:{port}: {cause}. Try another --port or --host."
        ) from None


def configuration(app: object) -> uvicorn.Config:
    """uvicorn picks uvloop where it exists. Requests are not logged: their paths name users."""
    return uvicorn.Config(
        app,  # type: ignore[arg-type]
        http=BoundedProtocol,
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=GRACE_SECONDS,
    )


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def run(
    shop: Recommender,
    listener: socket.socket,
    keys: Keys,
    rebuild_seconds: int | None,
    progress: Progress,
    on_ready: Callable[[], None],
    worker: Worker | None = None,
) -> None:
    """As the only process, or as one worker among several, of which the first alone rebuilds."""
    # A supervisor needs this module's socket, and none of these.
    from graphrec.api.warm_up import warm_up
    from graphrec.http.app import make_app
    from graphrec.http.rebuilds import start_rebuilds

    is_first = worker is None or worker.number == 0
    if worker:
        shop._exchange = worker.models
    if worker and worker.is_replacement:  # a server that someone stopped stays so
        shop._connection.starts_server = False
        shop._connection.revive()
    shop.warm(follow=True)
    if is_first and shop.health().build is None:
        progress.note("There is no build yet. Lists will come once there is one.")
    try:
        warm_up(shop)
    except GraphrecError as error:  # lists can be served all the same
        progress.note(f"Writes could not be tried out, so the first may be slow. {error}")
    server = uvicorn.Server(configuration(make_app(shop, keys, worker)))
    sys.setswitchinterval(SWITCH_SECONDS)
    stopped = threading.Event()
    if is_first:
        start_rebuilds(shop, rebuild_seconds, stopped)
    try:
        on_ready()
        with suppress(KeyboardInterrupt), handlers_never_raise():
            server.run([listener])
    finally:
        stopped.set()
