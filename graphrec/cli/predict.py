"""graphrec predict"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from graphrec.cli.files import deliver_table, output_option
from graphrec.cli.options import Shared, pass_shared, reading_options, shared_options

if TYPE_CHECKING:
    import pandas as pd


@click.command()
@click.argument("pairs")
@output_option
@reading_options
@shared_options
@pass_shared
def predict(shared: Shared, /, pairs: str, output: Path | None, **reading: Any) -> None:
    """Predict the rating of each user and item in the file PAIRS."""

    def predicted() -> pd.DataFrame:
        with shared.connect() as shop:
            table = shop.predict(pairs, **reading)
        for source, count in table["source"].value_counts().items():
            if source != "method":
                click.echo(f"{count:,} of {len(table):,} predictions are the {source}.", err=True)
        return table

    deliver_table(predicted, output, shared.format)
