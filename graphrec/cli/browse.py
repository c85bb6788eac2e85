"""graphrec browse"""

import click


@click.command()
def browse() -> None:
    """Open Neo4j Browser."""
