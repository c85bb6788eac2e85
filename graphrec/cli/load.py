"""graphrec load"""

from dataclasses import asdict
from typing import Any

import click

from graphrec.cli.options import Shared, pass_shared, shared_options
from graphrec.cli.output import print_record


@click.command()
@click.argument("interactions", required=False)
@click.option("--items", metavar="FILE", help="The catalogue: ids, titles and attributes.")
@click.option("--trust", metavar="FILE", help="Stated trust: who follows whom.")
@click.option("--group-by", metavar="COLUMN", help="The catalogue's column of product groups.")
@click.option("--whole-stock", is_flag=True, help="Withdraw the items that the catalogue lacks.")
@shared_options
@pass_shared
def load(shared: Shared, /, **sources: Any) -> None:
    """Add interactions, a catalogue and stated trust to the graph.

    Loading a file twice changes nothing.
    """
    with shared.connect() as shop:
        print_record(asdict(shop.load(**sources)), shared.format)
