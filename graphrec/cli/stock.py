"""graphrec withdraw, and graphrec restore"""

import click

from graphrec.cli.options import Shared, pass_shared, shared_options
from graphrec.cli.output import print_record


@click.command()
@click.argument("items", nargs=-1, required=True)
@shared_options
@pass_shared
def withdraw(shared: Shared, items: tuple[str, ...]) -> None:
    """Keep ITEMS out of every list. What was learned from them stays."""
    with shared.connect() as shop:
        print_record({"withdrawn_items": shop.withdraw(items)}, shared.format)


@click.command()
@click.argument("items", nargs=-1, required=True)
@shared_options
@pass_shared
def restore(shared: Shared, items: tuple[str, ...]) -> None:
    """Offer withdrawn ITEMS again."""
    with shared.connect() as shop:
        print_record({"restored_items": shop.restore(items)}, shared.format)
