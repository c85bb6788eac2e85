"""graphrec browse"""

import os
import sys
import webbrowser
from typing import TYPE_CHECKING

import click

from graphrec.cli.options import Shared, pass_shared, shared_options
from graphrec.cli.output import print_record, printable

if TYPE_CHECKING:
    from graphrec.explore.browser import BrowserView


@click.command()
@click.argument("user", required=False)
@click.option("--no-open", is_flag=True, help="Only print the link.")
@shared_options
@pass_shared
def browse(shared: Shared, user: str | None, no_open: bool) -> None:
    """Open Neo4j Browser on USER's network, or on a well-connected user's."""
    with shared.connect() as shop:
        view = shop.browse(user)
    show_view(view, f"The network of {view.user}", shared.format, opens=not no_open)


def show_view(view: BrowserView, title: str, format: str, opens: bool = True) -> None:
    from graphrec.server.address import USER

    if format != "table":
        print_record(view._asdict(), format)
        return
    click.echo(f"{printable(title)}, in Neo4j Browser:\n\n{view.link}\n")
    if view.password_file is None:
        click.echo("That link assumes Browser's usual port. If yours is elsewhere, paste this:")
        click.echo(f"\n{view.query}\n")
        click.echo("Sign in with your server's account.")
        click.echo(f"For colours, drop {view.style_sheet} on the page.")
        click.echo('For a clear picture, untick "Connect result nodes" in its settings.')
        return
    click.echo(f"Sign in as {USER}, with the password in {printable(view.password_file)}")
    click.echo("Then run the query that waits in the editor.")
    if opens and _at_a_desktop():
        webbrowser.open(view.link)


def _at_a_desktop() -> bool:
    """A script wants no window, and with no display a text browser would take the terminal."""
    has_display = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY"))
    return sys.stdout.isatty() and (has_display or sys.platform in ("darwin", "win32"))
