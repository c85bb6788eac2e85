"""graphrec serve"""

import socket
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import click

from graphrec.cli.options import Shared, pass_shared, shared_options
from graphrec.cli.terminal import Notes
from graphrec.errors import InputError
from graphrec.lists.syntax import seconds

if TYPE_CHECKING:
    from graphrec.http.access import Keys
    from graphrec.http.supervisor import Worker


def _seconds(context: click.Context, option: click.Parameter, text: str | None) -> int | None:
    try:
        return None if text is None else seconds(text)
    except InputError as error:
        raise click.BadParameter(str(error)) from None


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, help="0 picks a free one [8000]."
)
@click.option("--host", default="127.0.0.1", help="Any but loopback needs GRAPHREC_API_KEY.")
@click.option(
    "--rebuild-every", metavar="PERIOD", callback=_seconds, help="Such as 6h, if anything changed."
)
@click.option(
    "--workers",
    type=click.IntRange(1, 256),
    default=1,
    help="Processes, which share one copy of the model [1].",
)
@shared_options
@pass_shared
def serve(shared: Shared, host: str, port: int, rebuild_every: int | None, workers: int) -> None:
    """Answer over HTTP, from memory, and show the console.

    Open its address in a browser for the console. /docs describes the endpoints.
    """
    from graphrec.http.access import Keys
    from graphrec.http.service import address_of, listen
    from graphrec.http.supervisor import supervise

    keys = Keys.from_environment()
    with listen(host, port, keys) as listener:
        answer = partial(_answer, shared, listener, keys, rebuild_every)
        announce = partial(Notes().note, f"Serving on {address_of(listener)}")
        if workers == 1:
            answer(None, announce)
        else:
            supervise(workers, answer, announce)


def _answer(
    shared: Shared,
    listener: socket.socket,
    keys: Keys,
    rebuild_every: int | None,
    worker: Worker | None,
    on_ready: Callable[[], None],
) -> None:
    from graphrec.http.service import run

    notes = Notes()
    with shared.connect(notes) as shop:
        run(shop, listener, keys, rebuild_every, notes, on_ready, worker)
