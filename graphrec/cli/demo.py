"""graphrec demo"""

import sys
from pathlib import Path

import click

from graphrec.cli.lists import print_list
from graphrec.cli.options import Shared, pass_shared, shared_options
from graphrec.cli.terminal import TerminalProgress

DEMO_HOME = Path(".graphrec-demo")


@click.command()
@shared_options
@pass_shared
def demo(shared: Shared) -> None:
    """Load a small generated shop, build, and recommend with reasons.

    The demo has a home of its own, .graphrec-demo, and touches no other home or server.
    """
    from graphrec.loaders.demo_shop import generate_shop, with_brands
    from graphrec.recommender import connect
    from graphrec.server import Home

    progress = TerminalProgress()
    if shared.home:
        progress.note(f"The demo keeps to its own home, {DEMO_HOME}.")
    orders, catalogue = generate_shop()
    user = orders["user_id"].iloc[0]
    with connect(DEMO_HOME, progress=progress) as shop:
        shop.load(orders, with_brands(catalogue))
        shop.build()
        found, status = shop.recommend(user, 5, explain=True), shop.status()
        link = shop.browse_link(user)

    def say(text: str) -> None:
        click.echo(text, err=shared.format != "table")

    say(f"\nA generated shop: its {status.users} customers and {status.items} items are made up.")
    say(f"\n{user} bought and rated:")
    own = orders[orders["user_id"] == user].merge(catalogue)
    for date, rating, title in zip(own["date"], own["rating"], own["title"], strict=True):
        say(f"  {date:%Y-%m-%d}  {rating} of 5  {title}")
    say(f"\ngraphrec recommends to {user}:")
    print_list(found, True, shared.format)
    if sys.stdout.isatty() and shared.format == "table":
        # The link holds a whole query, and would push the list off the screen.
        link = f"\x1b]8;;{link}\x1b\\{status.browser}\x1b]8;;\x1b\\"
    say(f"\nSee {user}'s network in Neo4j Browser: {link}")
    say(f"  user neo4j, password in {Home(DEMO_HOME).password_file}")
    say(f"Open it:         graphrec browse {user} --home {DEMO_HOME}")
    say(f"Ask for more:    graphrec recommend {user} --within Footwear --home {DEMO_HOME}")
    say(f"Stop its server: graphrec db stop --home {DEMO_HOME}")
