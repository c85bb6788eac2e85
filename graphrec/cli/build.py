"""graphrec build"""

from dataclasses import asdict

import click

from graphrec.cli.options import Shared, pass_shared, scheduler_option, shared_options
from graphrec.cli.output import print_record


@click.command()
@click.option("--method", metavar="NAME", help="The method [hybrid].")
@click.option("--seed", type=int, help="The seed of clustering and of the ants [0].")
@click.option("--until", metavar="TIME", help="Use only events up to this time.")
@scheduler_option
@shared_options
@pass_shared
def build(shared: Shared, /, method: str | None, **settings: object) -> None:
    """Derive clusters and trust from what is loaded.

    The previous build serves until the new one is whole.
    """
    with shared.connect() as shop:
        report = shop.build(method, **{k: v for k, v in settings.items() if v is not None})
    print_record(asdict(report), shared.format)
