"""graphrec export"""

from pathlib import Path

import click

from graphrec.cli.options import Shared, pass_shared, shared_options
from graphrec.cli.output import print_record


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@shared_options
@pass_shared
def export(shared: Shared, folder: Path) -> None:
    """Write all facts to a new FOLDER, as Parquet and JSON Lines. `load FOLDER` reads it back."""
    with shared.connect() as shop:
        print_record(shop.export(folder), shared.format)
