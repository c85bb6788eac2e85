"""graphrec db"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from graphrec.cli.options import Shared, pass_shared, shared_options
from graphrec.cli.output import print_record
from graphrec.cli.terminal import TerminalProgress
from graphrec.errors import InputError

if TYPE_CHECKING:
    from graphrec.server import Home

_OWN_DUMPS = (
    "A dump or a restore needs it stopped, and its files: use neo4j-admin there, "
    "or `graphrec export` and `graphrec load`. "
)


@click.group()
@shared_options
def db() -> None:
    """Start, stop, dump or restore the managed Neo4j."""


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


@db.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
@shared_options
@pass_shared
def dump(shared: Shared, file: Path, overwrite: bool) -> None:
    """Write the whole graph, with its build, to FILE. The server is stopped meanwhile."""
    _managed(shared, _OWN_DUMPS).dump(file, overwrite, TerminalProgress())
    print_record({"file": str(file), "bytes": file.stat().st_size}, shared.format)


@db.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace the data that the home holds.")
@shared_options
@pass_shared
def restore(shared: Shared, file: Path, overwrite: bool) -> None:
    """Put the graph of a dump FILE into a new or empty home."""
    home = _managed(shared, _OWN_DUMPS)
    home.restore(file, overwrite, TerminalProgress())
    print_record({"file": str(file), "home": str(home.path)}, shared.format)


def _managed(shared: Shared, advice: str = "") -> Home:
    from graphrec.server.choice import choose_home

    if (home := choose_home(shared.home)) is None:
        raise InputError(
            "NEO4J_URI names a server of your own, which graphrec neither starts nor stops. "
            f"{advice}Unset NEO4J_URI, or give --home."
        )
    return home
