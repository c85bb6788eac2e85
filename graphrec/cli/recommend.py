"""graphrec recommend"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from graphrec.cli.files import deliver_table, output_option
from graphrec.cli.lists import given_options, list_options, note_unknown, print_list
from graphrec.cli.options import Shared, pass_shared, scheduler_option, shared_options
from graphrec.lists.query import Kind

if TYPE_CHECKING:
    import pandas as pd


@click.command()
@click.argument("user", required=False)
@click.option("--all", "everyone", is_flag=True, help="Every user's list. Learns nothing.")
@list_options(Kind.USER | Kind.VISITOR)
@click.option("--no-learn", is_flag=True, help="Do not write the ants' pheromone back.")
@output_option
@scheduler_option
@shared_options
@pass_shared
def recommend(
    shared: Shared,
    /,
    user: str | None,
    everyone: bool,
    no_learn: bool,
    output: Path | None,
    **options: Any,
) -> None:
    """Rank items for USER, for a visitor, or for all users."""
    if (user is not None or bool(options["history"])) == everyone:
        raise click.UsageError("Give a USER, --history or both; or else --all.")
    if output and not everyone:
        raise click.UsageError("--output goes with --all. For one list, redirect --format csv.")
    kind = Kind.EVERYONE if everyone else Kind.VISITOR if user is None else Kind.USER
    given = given_options(kind, options)
    with shared.connect() as shop:

        def every_list() -> pd.DataFrame:
            table = shop.recommend_all(**given)
            note_unknown(table.attrs.pop("unknown_items", ()))
            return table

        if everyone:
            deliver_table(every_list, output, shared.format)
            return
        found = shop.recommend(user, learn=not no_learn, **given)
    print_list(found, options["explain"], shared.format)
    if len(found) < options["n"]:
        click.echo(f"Only {len(found)} items are left to offer.", err=True)
