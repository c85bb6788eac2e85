"""graphrec recommend, again and placement: the lists for someone."""

from pathlib import Path
from typing import Any

import click

from graphrec.cli.lists import all_option, deliver_all, given_options, list_options, print_list
from graphrec.cli.options import Shared, pass_shared, scheduler_option, shared_options
from graphrec.lists.query import USUAL_LENGTH, Kind


@click.command()
@click.argument("user", required=False)
@list_options(Kind.RECOMMEND)
@click.option("--no-learn", is_flag=True, help="Do not write the ants' pheromone back.")
@all_option("user")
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
    has_subject = user is not None or bool(options["history"])
    if has_subject == everyone and (everyone or not options["among"]):
        raise click.UsageError("Give a USER, --history or both; or else --all.")
    if deliver_all(shared, everyone, has_subject, output, options):
        return
    with shared.connect() as shop:
        found = shop.recommend(user, learn=not no_learn, **given_options(options))
    print_list(found, options["explain"], shared.format)
    if len(found) < (options["n"] or USUAL_LENGTH) and not options["among"]:
        click.echo(f"Only {len(found)} items are left to offer.", err=True)


@click.command()
@click.argument("user", required=False)
@list_options(Kind.AGAIN)
@all_option("user")
@shared_options
@pass_shared
def again(
    shared: Shared, /, user: str | None, everyone: bool, output: Path | None, **options: Any
) -> None:
    """List USER's own items that are due again."""
    if deliver_all(shared, everyone, user is not None, output, options, kind="again"):
        return
    if user is None:
        raise click.UsageError("Give a USER, or --all.")
    with shared.connect() as shop:
        found = shop.again(user, **given_options(options))
    print_list(found, options["explain"], shared.format)


@click.command()
@click.argument("name")
@click.argument("user", required=False)
@click.option("--session-id", metavar="ID", help="What keeps a visitor in one variant.")
@click.option("--preview", is_flag=True, help="Give no list_id, and do not count the list.")
@click.option("--variant", metavar="NAME", help="Preview this variant.")
@list_options(Kind.PLACEMENT)
@all_option("user")
@shared_options
@pass_shared
def placement(
    shared: Shared,
    /,
    name: str,
    user: str | None,
    session_id: str | None,
    preview: bool,
    variant: str | None,
    everyone: bool,
    output: Path | None,
    **options: Any,
) -> None:
    """Give the list NAME of graphrec.toml, for anyone."""
    has_subject = user is not None or session_id is not None
    if everyone and variant is not None:
        raise click.UsageError("--variant does not go with --all.")
    if deliver_all(shared, everyone, has_subject, output, options, placement=name, preview=preview):
        return
    with shared.connect() as shop:
        found = shop.placement(
            name,
            user,
            session_id=session_id,
            preview=preview,
            variant=variant,
            **given_options(options),
        )
    print_list(found, options["explain"], shared.format)
    if found.variant:
        click.echo(f"This is the variant {found.variant!r}.", err=True)
    if found and found[0].list_id and shared.format == "table":
        click.echo(f"Its list_id is {found[0].list_id}.", err=True)
