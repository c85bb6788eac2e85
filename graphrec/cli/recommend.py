"""graphrec recommend"""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import click

from graphrec.cli.files import deliver_table, output_option
from graphrec.cli.options import Shared, pass_shared, shared_options
from graphrec.cli.output import print_rows, printable, table_lines
from graphrec.results import Recommendation

COLUMNS = ["user_id", "item_id", "rank", "score", "title", "source"]
PATHS_SHOWN = 3


@click.command()
@click.argument("user", required=False)
@click.option("--all", "everyone", is_flag=True, help="Every user's list. Learns nothing.")
@click.option("-n", type=click.IntRange(min=1), default=10, help="The length of a list [10].")
@click.option("--within", metavar="CONCEPT", help="Only this concept, and those below it.")
@click.option("--exclude", metavar="ITEM", multiple=True, help="Leave this item out.")
@click.option("--explain", is_flag=True, help="Give the paths behind each item.")
@click.option("--no-learn", is_flag=True, help="Do not write the ants' pheromone back.")
@output_option
@shared_options
@pass_shared
def recommend(
    shared: Shared,
    user: str | None,
    everyone: bool,
    n: int,
    within: str | None,
    exclude: tuple[str, ...],
    explain: bool,
    no_learn: bool,
    output: Path | None,
) -> None:
    """Rank items for USER, or for all users."""
    if everyone == (user is not None):
        raise click.UsageError("Give either a USER or --all.")
    if everyone and explain:
        raise click.UsageError("--explain is for one USER.")
    if output and not everyone:
        raise click.UsageError("--output goes with --all. For one user, redirect --format csv.")
    with shared.connect() as shop:
        if user is not None:
            found = shop.recommend(
                user, n, within=within, exclude=exclude, explain=explain, learn=not no_learn
            )
            print_list(found, explain, shared.format)
            if len(found) < n:
                click.echo(f"Only {len(found)} items are left to offer.", err=True)
        else:
            everyones = partial(shop.recommend_all, n, within=within, exclude=exclude)
            deliver_table(everyones, output, shared.format)


def print_list(
    found: Sequence[Recommendation], explain: bool, format: str, paths_shown: int = PATHS_SHOWN
) -> None:
    rows = [asdict(row) for row in found]
    if format != "table":
        if format == "csv":
            for row, recommendation in zip(rows, found, strict=True):
                row["paths"] = " | ".join(_reasons(recommendation, paths_shown))
        print_rows(rows, [*COLUMNS, "paths"] if explain else COLUMNS, format)
        return
    header, *lines = table_lines(rows, ["rank", "item_id", "score", "source", "title"])
    click.echo(header)
    for line, recommendation in zip(lines, found, strict=True):
        click.echo(line)
        for reason in _reasons(recommendation, paths_shown) if explain else ():
            click.secho(f"      {printable(reason)}", dim=True)


def _reasons(recommendation: Recommendation, shown: int) -> list[str]:
    if not recommendation.paths:
        return ["No trust path leads here: it fills the list by popularity."]
    reasons = [f"{path.share:.4f}  {path.text}" for path in recommendation.paths[:shown]]
    if rest := recommendation.paths[shown:]:
        more = f"{len(rest)} more path{'s' * (len(rest) > 1)}"
        reasons.append(f"{sum(path.share for path in rest):.4f}  from {more}")
    return reasons
