"""graphrec build"""

from dataclasses import asdict

import click

from graphrec.cli.options import Shared, pass_shared, shared_options
from graphrec.cli.output import print_record


@click.command()
@click.option("--method", metavar="NAME", help="The method [atsrs].")
@click.option("--seed", type=int, help="The seed of clustering and of the ants [0].")
@shared_options
@pass_shared
def build(shared: Shared, method: str | None, seed: int | None) -> None:
    """Derive clusters and trust from what is loaded.

    The previous build serves until the new one is whole.
    """
    with shared.connect() as shop:
        report = shop.build(method, **({} if seed is None else {"seed": seed}))
    print_record(asdict(report), shared.format)
