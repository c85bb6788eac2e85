"""graphrec load"""

from dataclasses import asdict

import click

from graphrec.cli.options import Shared, pass_shared, shared_options
from graphrec.cli.output import print_record


@click.command()
@click.argument("interactions", required=False)
@click.option("--items", metavar="FILE", help="The catalogue: ids, titles and attributes.")
@click.option("--trust", metavar="FILE", help="Stated trust: who follows whom.")
@click.option("--group-by", metavar="COLUMN", help="The catalogue's column of product groups.")
@shared_options
@pass_shared
def load(
    shared: Shared,
    interactions: str | None,
    items: str | None,
    trust: str | None,
    group_by: str | None,
) -> None:
    """Add interactions, a catalogue and stated trust to the graph.

    Loading a file twice changes nothing.
    """
    with shared.connect() as shop:
        print_record(
            asdict(shop.load(interactions, items, trust, group_by=group_by)), shared.format
        )
