"""graphrec browse"""

import os
import sys
import webbrowser

import click

from graphrec.cli.options import Shared, pass_shared, shared_options
from graphrec.cli.output import print_record, printable


@click.command()
@click.argument("user", required=False)
@click.option("--no-open", is_flag=True, help="Only print the link.")
@shared_options
@pass_shared
def browse(shared: Shared, user: str | None, no_open: bool) -> None:
    """Open Neo4j Browser on USER's network, or on a well-connected user's."""
    from graphrec.explore.browser import FILES, network_view
    from graphrec.server.address import USER

    with shared.connect() as shop:
        view, home = network_view(shop._connection, user), shop._connection.home
    style = FILES / "style.grass"
    if shared.format != "table":
        password_file = str(home.password_file) if home else None
        more = {"password_file": password_file, "style_sheet": str(style)}
        print_record(view._asdict() | more, shared.format)
        return
    click.echo(f"The network of {printable(view.user)}, in Neo4j Browser:\n\n{view.link}\n")
    if home is None:
        click.echo("That link assumes Browser's usual port. If yours is elsewhere, paste this:")
        click.echo(f"\n{view.query}\n")
        click.echo(f"Sign in with your server's account. For colours, drop {style} on the page.")
        click.echo('For a clear picture, untick "Connect result nodes" in its settings.')
        return
    click.echo(f"Sign in as {USER}, with the password in {printable(str(home.password_file))}")
    click.echo("Then run the query that waits in the editor.")
    if not no_open and _at_a_desktop():
        webbrowser.open(view.link)


def _at_a_desktop() -> bool:
    """A script wants no window, and with no display a text browser would take the terminal."""
    has_display = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY"))
    return sys.stdout.isatty() and (has_display or sys.platform in ("darwin", "win32"))
