"""graphrec demo"""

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
    from graphrec.api.compiling import compiling_meanwhile
    from graphrec.server import Home

    progress = TerminalProgress()
    if shared.home:
        progress.note(f"The demo keeps to its own home, {DEMO_HOME}.")
    with compiling_meanwhile(progress):
        Home(DEMO_HOME).start(progress)
        # Only now, so that the download does not wait for them.
        from graphrec.loaders.demo_shop import generate_shop, with_brands
        from graphrec.recommender import connect

        orders, catalogue = generate_shop()
        with connect(DEMO_HOME, progress=progress) as shop:
            shop.load(orders, with_brands(catalogue))
    user = orders["user_id"].iloc[0]
    with connect(DEMO_HOME, progress=progress) as shop:
        shop.build()
        found, status = shop.recommend(user, 3, explain=True), shop.status()

    def say(text: str) -> None:
        click.echo(text, err=shared.format != "table")

    say(f"\nA generated shop: its {status.users} customers and {status.items} items are made up.")
    say(f"\n{user} bought and rated:")
    own = orders[orders["user_id"] == user].merge(catalogue)
    for date, rating, title in zip(own["date"], own["rating"], own["title"], strict=True):
        say(f"  {date:%Y-%m-%d}  {rating} of 5  {title}")
    say(f"\ngraphrec recommends to {user}:")
    print_list(found, True, shared.format)
    say(f"\nOpen Neo4j Browser: graphrec browse {user} --home {DEMO_HOME}")
    say(f"Stop Neo4j:         graphrec db stop --home {DEMO_HOME}")
    say(f"\nSee it all in the console: run `graphrec serve --home {DEMO_HOME}`, and open")
    say(f"http://127.0.0.1:8000/console/user?id={user}")
