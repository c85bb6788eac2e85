"""graphrec db"""

from typing import TYPE_CHECKING

import click

from graphrec.cli.options import Shared, pass_shared, shared_options
from graphrec.cli.output import print_record
from graphrec.cli.terminal import TerminalProgress
from graphrec.errors import InputError

if TYPE_CHECKING:
    from graphrec.server import Home


@click.group()
@shared_options
def db() -> None:
    """Start or stop the managed Neo4j."""


@db.command()
@shared_options
@pass_shared
def start(shared: Shared) -> None:
    """Start the home's server, and show how to reach it."""
    home = _managed(shared)
    address = home.start(TerminalProgress())
    where = {"uri": address.uri, "browser": address.browser, "user": address.user}
    print_record({**where, "password_file": str(home.password_file)}, shared.format)


@db.command()
@shared_options
@pass_shared
def stop(shared: Shared) -> None:
    """Stop the home's server. Its data stays."""
    home, progress = _managed(shared), TerminalProgress()
    if not home.stop(progress):
        progress.note(f"No Neo4j is running in {home.path}")


def _managed(shared: Shared) -> "Home":
    from graphrec.server.choice import choose_home

    if (home := choose_home(shared.home)) is None:
        raise InputError(
            "NEO4J_URI names a server of your own, which graphrec neither starts nor stops. "
            "Unset it, or give --home."
        )
    return home
