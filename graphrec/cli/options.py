"""The options that every command takes, before or after its name."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from graphrec.cli.terminal import TerminalProgress
from graphrec.core.progress import Progress

if TYPE_CHECKING:
    from graphrec.recommender import Recommender


@dataclass
class Shared:
    home: str | None = None
    format: str = "table"
    config: Path | None = None
    assignments: list[str] = field(default_factory=list)
    given: dict[str, Any] = field(default_factory=dict)

    def settings(self) -> dict[str, Any]:
        from graphrec.settings_text import SETTINGS_FILE, parse_assignments, read_settings

        path = self.config or (SETTINGS_FILE if SETTINGS_FILE.exists() else None)
        return parse_assignments(self.assignments, read_settings(path) if path else {})

    def connect(self, progress: Progress | None = None) -> Recommender:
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
        if shared.given.setdefault(str(option.name), value) != value:
            raise click.BadParameter("It is given both before and after the command. Give it once.")
        setattr(shared, str(option.name), value)


def option_group[Command: Callable[..., Any]](
    *options: Callable[[Any], Any],
) -> Callable[[Command], Command]:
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
    found: dict[str, str] = {}
    for key, _, value in (text.partition("=") for text in texts):
        if found.setdefault(key.strip(), value) != value:
            raise click.BadParameter(f"It gives {key.strip()} two values. Give one.")
    return found


def _only_once(option: click.Option) -> None:
    """Let click gather every use of a single-valued option, where it would keep the last."""
    default, callback = option.default, option.callback

    def take_one(context: click.Context, _: click.Parameter, values: tuple[Any, ...]) -> Any:
        if len(set(values)) > 1:
            raise click.BadParameter("It is given more than once. Give one value.")
        value = values[0] if values else None
        return callback(context, option, value) if callback else value

    option.multiple, option.callback = True, take_one
    option.default = (default,) if isinstance(default, str | int | float | Path) else ()


def refuse_repeats[Command: Callable[..., Any]](command: click.Command) -> None:
    """No option of this command, or of one below it, drops a value that it was given."""
    for option in command.params:
        if isinstance(option, click.Option) and not (option.multiple or option.is_flag):
            _only_once(option)
    for below in getattr(command, "commands", {}).values():
        refuse_repeats(below)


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
