"""The options that every command takes, before or after its name."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from graphrec.cli.terminal import TerminalProgress
from graphrec.progress import Progress

if TYPE_CHECKING:
    from graphrec.recommender import Recommender

Command = TypeVar("Command", bound=Callable[..., Any])


@dataclass
class Shared:
    home: str | None = None
    format: str = "table"
    config: Path | None = None
    assignments: list[str] = field(default_factory=list)

    def settings(self) -> dict[str, Any]:
        from graphrec.settings_text import SETTINGS_FILE, parse_assignments, read_settings

        path = self.config or (SETTINGS_FILE if SETTINGS_FILE.exists() else None)
        return parse_assignments(self.assignments, read_settings(path) if path else {})

    def connect(self, progress: Progress | None = None) -> "Recommender":
        from graphrec.recommender import connect

        return connect(self.home, settings=self.settings(), progress=progress or TerminalProgress())


pass_shared = click.make_pass_decorator(Shared, ensure=True)


def _remember(context: click.Context, option: click.Parameter, value: Any) -> None:
    shared = context.ensure_object(Shared)
    if option.name == "assignments":
        shared.assignments += value
    elif option.name == "scheduler":
        shared.assignments += [f"scheduler={json.dumps(value)}"] if value else []
    elif value is not None:
        setattr(shared, str(option.name), value)


def option_group(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def pairs(
    context: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, str]:
    """The callback of an option that is given as KEY=VALUE."""
    if not all("=" in text for text in texts):
        raise click.BadParameter(f"Write it as {option.metavar}.")
    return {key.strip(): value for key, _, value in (text.partition("=") for text in texts)}


reading_options = option_group(
    click.option(
        "--column",
        "columns",
        metavar="ROLE=NAME",
        multiple=True,
        callback=pairs,
        help="Name a column, as in user=kunde.",
    ),
    click.option(
        "--date-order",
        type=click.Choice(["dmy", "mdy", "ymd"]),
        help="For dates that could be read two ways.",
    ),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--encoding", metavar="NAME", help="Of text files [utf-8]."),
    click.option("--skip-bad-rows", is_flag=True, help="Leave faulty rows out, and go on."),
)
_shared = partial(click.option, expose_value=False, callback=_remember)
shared_options = option_group(
    _shared("--home", metavar="FOLDER", help="The folder of the managed Neo4j [.graphrec]."),
    _shared("--format", type=click.Choice(["table", "json", "csv"]), help="How to print."),
    _shared("--config", type=click.Path(path_type=Path), help="Settings [graphrec.toml]."),
    _shared("--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Set a setting."),
)
scheduler_option = option_group(
    _shared("--scheduler", metavar="ADDRESS", help="Compute on this Dask cluster.")
)
