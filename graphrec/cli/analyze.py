"""graphrec analyze, and graphrec graphml"""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from graphrec.cli.files import deliver_table, output_option
from graphrec.cli.options import Shared, pass_shared, shared_options
from graphrec.cli.output import printable

if TYPE_CHECKING:
    import pandas as pd

MEMBERS_SHOWN = 4


@click.command()
@click.argument("kind", type=click.Choice(["influence", "communities", "components"]))
@click.option("--cluster", metavar="N|each", help="Within one cluster, or each [overall].")
@click.option(
    "--weight", type=click.Choice(["trust", "pheromone"]), default="trust", help="[trust]"
)
@click.option("--write", is_flag=True, help="Store the results in the graph too, for Browser.")
@click.option("-n", type=click.IntRange(min=1), default=20, help="Rows that a table shows [20].")
@output_option
@shared_options
@pass_shared
def analyze(shared: Shared, /, kind: str, n: int, output: Path | None, **options: Any) -> None:
    """Find influence (PageRank), communities (Louvain) or components in the trust graph.

    A table shows the top users or the largest groups. Other formats and files have every user.
    """

    def find() -> pd.DataFrame:
        with shared.connect() as shop:
            found = shop.analyze(kind, **options)
        if options["write"]:
            cluster = {None: "", "each": " --param cluster=N"}.get(
                options["cluster"], f" --param cluster={options['cluster']}"
            )
            command = f"graphrec query analysis --param kind={kind}{cluster} --browse"
            home = f" --home {shlex.quote(shared.home)}" if shared.home else ""
            click.echo(printable(f"Stored. To see it: {command}{home}"), err=True)
        if output or shared.format != "table":
            return found
        if kind != "influence":
            groups = found.groupby(list(found.columns.drop("user_id")), sort=False)["user_id"]
            found = groups.agg(lambda ids: ", ".join(ids[:MEMBERS_SHOWN])).reset_index(
                name="such as"
            )
        return found.groupby("cluster").head(n) if "cluster" in found else found.head(n)

    deliver_table(find, output, shared.format)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--user", help="Only this user's network.")
@shared_options
@pass_shared
def graphml(shared: Shared, file: Path, user: str | None) -> None:
    """Write the trust graph to FILE as GraphML, for Gephi."""
    with shared.connect() as shop:
        shop.to_graphml(file, user)
    click.echo(f"Wrote {file}", err=True)
