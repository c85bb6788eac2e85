"""graphrec tune"""

from pathlib import Path
from typing import Any

import click

from graphrec.cli.experiments import data_options
from graphrec.cli.options import Shared, pass_shared, scheduler_option, shared_options
from graphrec.cli.output import print_frame, printable
from graphrec.core.atomic import replacing
from graphrec.evaluation.protocol import METRICS


@click.command()
@data_options
@click.option("--validation", metavar="FILE", help="Choose on this file, in place of a split.")
@click.option("--method", metavar="NAME", help="The method to tune [the default one].")
@click.option(
    "--grid", multiple=True, metavar="KEY=A,B,C", help="Values to try [the method's usual ones]."
)
@click.option("--trials", type=click.IntRange(min=1), help="Try this many random points [all].")
@click.option(
    "--metric", type=click.Choice(METRICS), default="recall", metavar="NAME", help="[recall]"
)
@click.option(
    "--output", type=click.Path(path_type=Path), help="The settings file [graphrec.toml]."
)
@scheduler_option
@shared_options
@pass_shared
def tune(shared: Shared, /, grid: tuple[str, ...], output: Path | None, **options: Any) -> None:
    """Search settings on validation data, and write the best to a settings file.

    The rest of that file, comments included, is kept.
    """
    from graphrec.evaluation.report_data import readable
    from graphrec.settings_text import SETTINGS_FILE, parse_grid, updated_toml

    target = output or shared.config or SETTINGS_FILE
    updated_toml(target, {})
    with replacing(target) as draft, shared.connect() as shop:
        tuning = shop.tune(grid=parse_grid(grid), **options)
        for note in tuning.notes:
            click.echo(printable(note), err=True)
        print_frame(
            readable(tuning.table) if shared.format == "table" else tuning.table, shared.format
        )
        # The winner won under the settings in force, so those go with it.
        chosen = shared.settings() | tuning.settings
        draft.write_text(updated_toml(target, chosen), encoding="utf-8")
    click.echo(f"Wrote the first row's settings to {target}", err=True)
