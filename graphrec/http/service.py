"""Running the service: its socket, its server and its scheduled rebuilds."""

import ipaddress
import logging
import socket
import threading
from contextlib import suppress
from datetime import UTC, datetime

import uvicorn

from graphrec.errors import GraphrecError, InputError
from graphrec.http.app import make_app
from graphrec.progress import Progress
from graphrec.recommender import Recommender

LONGEST_PAUSE = 60

log = logging.getLogger("graphrec")


def listen(host: str, port: int, key: str | None) -> socket.socket:
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(
            host, port, type=socket.SOCK_STREAM
        )[0]
        if key is None and not ipaddress.ip_address(address[0]).is_loopback:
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
    """Requests are not logged, since their paths name users."""
    return uvicorn.Config(
        app,  # type: ignore[arg-type]
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=30,
    )


def run(
    shop: Recommender,
    listener: socket.socket,
    key: str | None,
    rebuild_seconds: int | None,
    progress: Progress,
) -> None:
    shop.warm(follow=True)
    if shop.health().build is None:
        progress.note("There is no build yet. Lists will come once there is one.")
    stopped = threading.Event()
    if rebuild_seconds:
        arguments = shop, rebuild_seconds, stopped
        threading.Thread(
            target=_rebuild, args=arguments, name="graphrec rebuilds", daemon=True
        ).start()
    host, port = listener.getsockname()[:2]
    progress.note(f"Serving on http://{f'[{host}]' if ':' in host else host}:{port}")
    try:
        with suppress(KeyboardInterrupt):
            uvicorn.Server(configuration(make_app(shop, key))).run([listener])
    finally:
        stopped.set()


def _rebuild(shop: Recommender, period: int, stopped: threading.Event) -> None:
    """Whenever the build is older than the period and something has changed, or there is none."""
    pause = min(period / 4, LONGEST_PAUSE)
    while not stopped.wait(pause):
        pause = min(period / 4, LONGEST_PAUSE)
        try:
            status = shop.status()
            if status.built_at is None:
                is_due = status.interactions > 0
            else:
                age = datetime.now(UTC) - datetime.fromisoformat(status.built_at)
                is_due = status.drift > 0 and age.total_seconds() >= period
            if is_due:
                log.info("Build %d now serves.", shop.rebuild().build)
        except Exception as error:  # whatever it is, the schedule must outlive it
            pause = min(period, 10 * LONGEST_PAUSE)
            if not stopped.is_set():
                log.warning(
                    "The rebuild failed: %s", error, exc_info=not isinstance(error, GraphrecError)
                )
