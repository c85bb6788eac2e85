"""The options and output of the commands that give lists."""

from collections.abc import Sequence

import click

from graphrec.cli.options import option_group
from graphrec.cli.output import print_rows, printable, table_lines
from graphrec.results import Recommendation

COLUMNS = ["item_id", "rank", "score", "title", "source"]
PATHS_SHOWN = 3

list_options = option_group(
    click.option("-n", type=click.IntRange(min=1), default=10, help="The length of a list [10]."),
    click.option("--offset", type=click.IntRange(min=0), default=0, help="Skip the best so many."),
    click.option("--within", metavar="CONCEPT", help="Only this concept, and those below it."),
    click.option("--exclude", metavar="ITEM", multiple=True, help="Leave this item out."),
    click.option("--explain", is_flag=True, help="Give the paths behind each item."),
)


def print_list(
    found: Sequence[Recommendation],
    explain: bool,
    format: str,
    paths_shown: int = PATHS_SHOWN,
    for_user: bool = True,
) -> None:
    rows = [row.record(explain, for_user) for row in found]
    if format != "table":
        if format == "csv":
            for row, recommendation in zip(rows, found, strict=True):
                row["paths"] = " | ".join(_reasons(recommendation, paths_shown))
        print_rows(rows, ["user_id"] * for_user + COLUMNS + ["paths"] * explain, format)
        return
    header, *lines = table_lines(rows, ["rank", "item_id", "score", "source", "title"])
    click.echo(header)
    for line, recommendation in zip(lines, found, strict=True):
        click.echo(line)
        for reason in _reasons(recommendation, paths_shown) if explain else ():
            click.secho(f"      {printable(reason)}", dim=True)


def _reasons(recommendation: Recommendation, shown: int) -> list[str]:
    if not recommendation.paths:
        return ["No path leads here: it fills the list by popularity."]
    # The greatest path through another user is always shown, however small.
    paths = recommendation.paths
    told = [*paths[:shown], *[path for path in paths if path.steps][:1]]
    reasons = [f"{path.share:.4f}  {path.text}" for path in paths if path in told]
    if rest := [path for path in paths if path not in told]:
        more = f"{len(rest)} more path{'s' * (len(rest) > 1)}"
        reasons.append(f"{sum(path.share for path in rest):.4f}  from {more}")
    return reasons
