"""graphrec recommend"""

from functools import partial
from pathlib import Path
from typing import Any

import click

from graphrec.cli.files import deliver_table, output_option
from graphrec.cli.lists import list_options, print_list
from graphrec.cli.options import Shared, pass_shared, scheduler_option, shared_options


@click.command()
@click.argument("user", required=False)
@click.option("--history", metavar="ITEM", multiple=True, help="For a visitor who has this item.")
@click.option("--all", "everyone", is_flag=True, help="Every user's list. Learns nothing.")
@list_options
@click.option("--allow-repeats", is_flag=True, help="Also offer items that the user has had.")
@click.option("--no-learn", is_flag=True, help="Do not write the ants' pheromone back.")
@output_option
@scheduler_option
@shared_options
@pass_shared
def recommend(
    shared: Shared,
    /,
    user: str | None,
    history: tuple[str, ...],
    everyone: bool,
    explain: bool,
    no_learn: bool,
    output: Path | None,
    **options: Any,
) -> None:
    """Rank items for USER, for a visitor, or for all users."""
    if (user is not None) + bool(history) + everyone != 1:
        raise click.UsageError("Give one of a USER, --history and --all.")
    if everyone and (explain or options.pop("offset")):
        raise click.UsageError("--explain and --offset are for one list.")
    if output and not everyone:
        raise click.UsageError("--output goes with --all. For one list, redirect --format csv.")
    with shared.connect() as shop:
        if everyone:
            deliver_table(partial(shop.recommend_all, **options), output, shared.format)
            return
        found = shop.recommend(
            user, history=history or None, explain=explain, learn=not no_learn, **options
        )
    print_list(found, explain, shared.format)
    if len(found) < options["n"]:
        click.echo(f"Only {len(found)} items are left to offer.", err=True)
