"""graphrec status"""

from dataclasses import asdict

import click

from graphrec.cli.options import Shared, pass_shared, shared_options
from graphrec.cli.output import print_record


@click.command()
@shared_options
@pass_shared
def status(shared: Shared) -> None:
    """Show what the graph holds, and where it is."""
    with shared.connect() as shop:
        found = shop.status()
    print_record(asdict(found), shared.format)
    if not found.items:
        click.echo("Nothing is loaded yet. Run `graphrec load FILE`.", err=True)
    elif found.drift and not found.live:
        click.echo("This build takes no updates: scores follow at the next one.", err=True)
