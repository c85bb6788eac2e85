"""graphrec query, and graphrec paths"""

from collections.abc import Mapping

import click

from graphrec.cli.browse import show_view
from graphrec.cli.options import Shared, pairs, pass_shared, shared_options
from graphrec.cli.output import print_rows


@click.command()
@click.argument("query", metavar="[NAME|CYPHER]", required=False)
@click.option(
    "--param", "given", metavar="KEY=VALUE", multiple=True, callback=pairs, help="Set a parameter."
)
@click.option("--write", is_flag=True, help="Let the Cypher change the graph.")
@click.option("--show", is_flag=True, help="Print a named query, filled in for Browser.")
@click.option("--browse", is_flag=True, help="Open Neo4j Browser on a named query.")
@shared_options
@pass_shared
def query(
    shared: Shared, query: str | None, given: dict[str, str], write: bool, show: bool, browse: bool
) -> None:
    """Run a named query, or any Cypher. With neither, list the names."""
    from graphrec.explore.querying import parse_parameters
    from graphrec.store.named_queries import find_query, named_queries
    from graphrec.store.pictures import picture

    if query is None:
        rows = [
            {"name": name, "parameters": _signature(defaults), "summary": summary}
            for name, summary, defaults, _ in named_queries().values()
        ]
        print_rows(rows, list(rows[0]), shared.format)
        return
    parameters, named = parse_parameters(given.items(), query), find_query(query)
    if show:
        if named is None:
            raise click.UsageError("--show is for a named query.")
        click.echo(picture(named, named.literals(parameters)))
        return
    if browse:
        with shared.connect() as shop:
            view = shop.browse_query(query, parameters)
        show_view(view, f"The query {query}", shared.format)
        return
    with shared.connect() as shop:
        columns, found = shop.query_rows(query, parameters, write)
    print_rows(found, columns, shared.format)
    if columns and not found:
        click.echo("No rows.", err=True)


def _signature(defaults: Mapping[str, object]) -> str:
    return " ".join(key if value is None else f"[{key}={value}]" for key, value in defaults.items())


@click.command()
@click.argument("user")
@click.argument("other")
@click.option("-n", type=click.IntRange(1, 1000), default=5, help="The most paths [5].")
@shared_options
@pass_shared
def paths(shared: Shared, user: str, other: str, n: int) -> None:
    """Show the strongest trust paths from USER to OTHER, an edge to a row."""
    with shared.connect() as shop:
        columns, found = shop.query_rows(
            "strongest_paths", {"user": user, "other": other, "limit": n}
        )
    if shared.format == "table":
        found = [
            row | ({"path": None, "strength": None} if row["step"] > 1 else {}) for row in found
        ]
        columns.remove("step")
    print_rows(found, columns, shared.format)
    if not found:
        click.echo("No path of up to four edges leads from the one to the other.", err=True)
