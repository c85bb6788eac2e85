"""graphrec similar"""

from typing import Any

import click

from graphrec.cli.lists import list_options, print_list
from graphrec.cli.options import Shared, pass_shared, shared_options
from graphrec.lists.query import Kind


@click.command()
@click.argument("item")
@list_options(Kind.SIMILAR)
@shared_options
@pass_shared
def similar(shared: Shared, /, item: str, **options: Any) -> None:
    """List the items that go with ITEM, by what it is and by who has it."""
    with shared.connect() as shop:
        found = shop.similar(item, **options)
    print_list(found, options["explain"], shared.format, for_user=False)
