"""graphrec similar, together, trending, newest and audience: the lists that are for no one user."""

from pathlib import Path
from typing import Any

import click

from graphrec.cli.lists import all_option, deliver_all, given_options, list_options, print_list
from graphrec.cli.options import Shared, pass_shared, shared_options
from graphrec.cli.output import print_rows
from graphrec.lists.query import Kind


@click.command()
@click.argument("item", required=False)
@list_options(Kind.SIMILAR)
@all_option("item")
@shared_options
@pass_shared
def similar(
    shared: Shared, /, item: str | None, everyone: bool, output: Path | None, **options: Any
) -> None:
    """List what could stand in for ITEM."""
    if deliver_all(shared, everyone, item is not None, output, options, kind="similar"):
        return
    if item is None:
        raise click.UsageError("Give an ITEM, or --all.")
    with shared.connect() as shop:
        found = shop.similar(item, **given_options(options))
    print_list(found, options["explain"], shared.format, for_user=False)


@click.command()
@click.argument("items", nargs=-1, metavar="ITEM...")
@list_options(Kind.TOGETHER)
@all_option("item")
@shared_options
@pass_shared
def together(
    shared: Shared, /, items: tuple[str, ...], everyone: bool, output: Path | None, **options: Any
) -> None:
    """List what is bought with ITEM, or with a cart of several."""
    if deliver_all(shared, everyone, bool(items), output, options, kind="together"):
        return
    with shared.connect() as shop:
        found = shop.together(items, **given_options(options))
    print_list(found, options["explain"], shared.format, for_user=False)


@click.command()
@list_options(Kind.TRENDING)
@shared_options
@pass_shared
def trending(shared: Shared, /, **options: Any) -> None:
    """List what sells now."""
    with shared.connect() as shop:
        found = shop.trending(**given_options(options))
    print_list(found, options["explain"], shared.format, for_user=False)


@click.command()
@list_options(Kind.NEWEST)
@shared_options
@pass_shared
def newest(shared: Shared, /, **options: Any) -> None:
    """List what has just come in."""
    with shared.connect() as shop:
        found = shop.newest(**given_options(options))
    print_list(found, options["explain"], shared.format, for_user=False)


@click.command()
@click.argument("item")
@list_options(Kind.AUDIENCE)
@shared_options
@pass_shared
def audience(shared: Shared, /, item: str, **options: Any) -> None:
    """List the users who would want ITEM, for staff."""
    with shared.connect() as shop:
        found = shop.audience(item, **given_options(options))
    print_rows(list(map(vars, found)), ["user_id", "rank", "score"], shared.format)
