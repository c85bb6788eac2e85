"""The options and output of the commands that give lists."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from graphrec.cli.files import deliver_table, output_option
from graphrec.cli.options import Shared, option_group
from graphrec.cli.output import print_rows, printable, table_lines
from graphrec.lists.query import Form, Kind, options_of
from graphrec.results import Recommendation, Recommendations

if TYPE_CHECKING:
    import pandas as pd

RULES = ("boost", "pin", "rule")
COLUMNS = ["item_id", "rank", "score", "title", "source"]
PATHS_SHOWN = 3


def list_options[Command: Callable[..., Any]](kinds: Kind) -> Callable[[Command], Command]:
    """The options of these kinds of list."""
    options = []
    for name, option in options_of(kinds).items():
        flag = f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"
        how: dict[str, Any] = {"help": option.help, "metavar": option.metavar or None}
        if option.form is Form.COUNT:
            how["type"] = click.IntRange(option.least)
        elif option.form is Form.FLAG:
            how["is_flag"] = True
        elif option.form is Form.TEXTS:
            how |= {"multiple": True, "help": f"{option.help} May be repeated."}
        options.append(click.option(flag, **how))
    return option_group(*options)


def all_option[Command: Callable[..., Any]](whose: str) -> Callable[[Command], Command]:
    everyone = click.option("--all", "everyone", is_flag=True, help=f"Every {whose}'s list.")
    return option_group(everyone, output_option)


def given_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value}


def deliver_all(
    shared: Shared,
    is_asked: bool,
    has_subject: bool,
    output: Path | None,
    options: Mapping[str, Any],
    **which: Any,
) -> bool:
    """Give the table of `--all`, if that `is_asked`. `which` tells the kind of list."""
    if is_asked and has_subject:
        raise click.UsageError("--all stands for every user or item, so name none.")
    if not is_asked:
        if output:
            raise click.UsageError("--output goes with --all. For one list, redirect --format csv.")
        return False
    given = given_options(options)
    for name in given.keys() - options_of(Kind.EVERYONE).keys():
        raise click.UsageError(f"--{name.replace('_', '-')} does not go with --all.")
    with shared.connect() as shop:

        def every_list() -> pd.DataFrame:
            table = shop.recommend_all(**which, **given)
            note_unknown(table.attrs.pop("unknown_items", ()))
            return table

        deliver_table(every_list, output, shared.format)
    return True


def note_unknown(item_ids: Sequence[str]) -> None:
    if item_ids:
        named = printable(", ".join(map(repr, item_ids)))
        click.echo(f"Passed over, since there is no such item: {named}.", err=True)


def print_list(found: Recommendations, explain: bool, format: str, for_user: bool = True) -> None:
    note_unknown(found.unknown_items)
    explain = explain or any(row.paths for row in found)  # a placement may ask for them itself
    rows = [row.record(explain, for_user) for row in found]
    fields = [name for row in found[:1] for name in row.fields or () if name != "title"]
    if format != "table":
        if format == "csv":
            for row, recommendation in zip(rows, found, strict=True):
                row["paths"] = " | ".join(_reasons(recommendation))
        columns = ["user_id"] * for_user + COLUMNS + ["list_id"] * any(row.list_id for row in found)
        print_rows(rows, columns + fields + ["paths"] * explain, format)
        return
    header, *lines = table_lines(rows, ["rank", "item_id", "score", "source", "title", *fields])
    click.echo(header)
    for line, recommendation in zip(lines, found, strict=True):
        click.echo(line)
        for reason in _reasons(recommendation) if explain else ():
            click.secho(f"      {printable(reason)}", dim=True)


def _reasons(recommendation: Recommendation) -> list[str]:
    if not (paths := recommendation.paths):
        return ["It fills the list, by popularity."]
    # The shop's rules, and the greatest path through another user, are shown however small.
    through_others = [path for path in paths if path.steps][:1]
    told = [*paths[:PATHS_SHOWN], *through_others, *(path for path in paths if path.kind in RULES)]
    reasons = []
    for path in filter(told.__contains__, paths):
        reasons.append(f"{path.share:.4f}  {path.text}")
        if path.steps and path.parts:
            reasons.append(f"        For one, {path.parts[0].text}")
    if rest := [path for path in paths if path not in told]:
        more = f"{len(rest)} more reason{'s' * (len(rest) > 1)}"
        reasons.append(f"{sum(path.share for path in rest):.4f}  from {more}")
    return reasons
