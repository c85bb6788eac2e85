"""The options and output of the commands that give lists."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click

from graphrec.cli.options import option_group
from graphrec.cli.output import print_rows, printable, table_lines
from graphrec.lists.query import OPTIONS, Kind, options_of
from graphrec.results import Recommendation, Recommendations

COLUMNS = ["item_id", "rank", "score", "title", "source"]
PATHS_SHOWN = 3


def list_options[Command: Callable[..., Any]](kinds: Kind) -> Callable[[Command], Command]:
    """The options of these kinds of list."""
    options = []
    for name, (default, help, metavar, _, least, _) in options_of(kinds).items():
        flag = f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"
        if isinstance(default, tuple):
            help += " May be repeated."
            options.append(click.option(flag, metavar=metavar, multiple=True, help=help))
        elif isinstance(default, bool):
            options.append(click.option(flag, is_flag=True, help=help))
        else:
            help = f"{help.removesuffix('.')} [{default}]."
            options.append(
                click.option(flag, type=click.IntRange(least), default=default, help=help)
            )
    return option_group(*options)


def given_options(kind: Kind, options: Mapping[str, Any]) -> dict[str, Any]:
    """Those that the user gave, each of which this kind of list must take."""
    given = {name: value for name, value in options.items() if value != OPTIONS[name].default}
    for name in given.keys() - options_of(kind).keys():
        raise click.UsageError(f"--{name.replace('_', '-')} does not go with this kind of list.")
    return given


def note_unknown(item_ids: Sequence[str]) -> None:
    if item_ids:
        named = printable(", ".join(map(repr, item_ids)))
        click.echo(f"Passed over, since there is no such item: {named}.", err=True)


def print_list(
    found: Recommendations,
    explain: bool,
    format: str,
    paths_shown: int = PATHS_SHOWN,
    for_user: bool = True,
) -> None:
    note_unknown(found.unknown_items)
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
