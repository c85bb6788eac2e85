"""graphrec forget, and graphrec retract"""

from dataclasses import asdict

import click

from graphrec.cli.options import Shared, pass_shared, shared_options
from graphrec.cli.output import print_record


@click.command()
@click.argument("user")
@shared_options
@pass_shared
def forget(shared: Shared, user: str) -> None:
    """Erase USER's facts, edges and feedback. Their old rows are skipped in later files."""
    with shared.connect() as shop:
        print_record(asdict(shop.forget(user)), shared.format)


@click.command()
@click.argument("user")
@click.argument("item")
@click.option("--event-id", metavar="ID", help="Only the event with this id.")
@click.option("--at", metavar="TIME", help="Only the events at this time.")
@shared_options
@pass_shared
def retract(shared: Shared, /, user: str, item: str, **event: str | None) -> None:
    """Take back USER's interactions with ITEM, and their feedback on it."""
    with shared.connect() as shop:
        print_record(asdict(shop.retract(user, item, **event)), shared.format)
