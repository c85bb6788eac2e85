"""The options that every command takes, before or after its name."""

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
        from graphrec.settings import SETTINGS_FILE, parse_assignments, read_settings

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
    elif value is not None:
        setattr(shared, str(option.name), value)


def option_group(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


_shared = partial(click.option, expose_value=False, callback=_remember)
shared_options = option_group(
    _shared("--home", metavar="FOLDER", help="The folder of the managed Neo4j [.graphrec]."),
    _shared("--format", type=click.Choice(["table", "json", "csv"]), help="How to print."),
    _shared("--config", type=click.Path(path_type=Path), help="Settings [graphrec.toml]."),
    _shared("--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Set a setting."),
)
