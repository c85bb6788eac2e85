"""graphrec feedback"""

from dataclasses import asdict
from typing import Any

import click

from graphrec.cli.options import Shared, pass_shared, reading_options, shared_options
from graphrec.cli.output import print_record


@click.command()
@click.argument("user", required=False)
@click.argument("item", required=False)
@click.option("--like", is_flag=True, help="Raise the paths that lead to the item.")
@click.option("--dislike", is_flag=True, help="Lower them, and never offer it to the user again.")
@click.option("--event-id", metavar="ID", help="Your id for the event.")
@click.option("--at", metavar="TIME", help="When it happened [now].")
@click.option("--list-id", metavar="ID", help="That of the placement's list which showed the item.")
@click.option("--file", metavar="FILE", help="Many events: user_id, item_id and liked.")
@reading_options
@shared_options
@pass_shared
def feedback(
    shared: Shared,
    /,
    user: str | None,
    item: str | None,
    like: bool,
    dislike: bool,
    file: str | None,
    event_id: str | None,
    at: str | None,
    list_id: str | None,
    **reading: Any,
) -> None:
    """Learn at once that USER likes or dislikes ITEM. An event sent twice applies once."""
    is_one = item is not None and like != dislike
    if not is_one if file is None else any([user, like, dislike, event_id, at, list_id]):
        raise click.UsageError("Give USER ITEM and one of --like and --dislike, or else --file.")
    with shared.connect() as shop:
        report = (
            shop.feedback(user, item, like, event_id=event_id, at=at, list_id=list_id)
            if is_one
            else shop.feedback(events=file, **reading)
        )
    print_record(asdict(report), shared.format)
