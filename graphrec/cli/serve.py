"""graphrec serve"""

import os

import click

from graphrec.cli.options import Shared, pass_shared, shared_options
from graphrec.cli.terminal import Notes
from graphrec.errors import InputError
from graphrec.lists.syntax import seconds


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
@shared_options
@pass_shared
def serve(shared: Shared, host: str, port: int, rebuild_every: int | None) -> None:
    """Answer over HTTP, from memory. /openapi.json describes the endpoints."""
    from graphrec.http.service import listen, run

    key, notes = os.environ.get("GRAPHREC_API_KEY", "").strip() or None, Notes()
    with listen(host, port, key) as listener, shared.connect(notes) as shop:
        run(shop, listener, key, rebuild_every, notes)
