"""graphrec ontology"""

from collections.abc import Sequence
from pathlib import Path

import click

from graphrec.cli.options import Shared, pass_shared, shared_options
from graphrec.cli.output import print_rows
from graphrec.loaders.report import Coverage


@click.group()
@shared_options
def ontology() -> None:
    """Report on the catalogue's concepts, or export them."""


@ontology.command()
@shared_options
@pass_shared
def report(shared: Shared) -> None:
    """Show how much of the catalogue each facet covers, and the commonest unmatched values."""
    with shared.connect() as shop:
        print_coverage(found := shop.coverage(), shared.format)
    if not found:
        click.echo("No item has a concept. Load a catalogue with --items.", err=True)


@ontology.command()
@click.argument("file", type=click.Path(path_type=Path))
@shared_options
@pass_shared
def export(shared: Shared, file: Path) -> None:
    """Write the concepts and the items to FILE as OWL, in RDF/XML."""
    with shared.connect() as shop:
        shop.to_owl(file)
    click.echo(f"Wrote {file}", err=True)


def print_coverage(found: Sequence[Coverage], format: str) -> None:
    rows = [dict(vars(row)) for row in found]
    for row in rows if format == "table" else ():
        row.update({name: f"{row[name]:7.1%}" for name in ("covered", "matched")})
    print_rows(rows, ["facet", "covered", "matched", "unmatched"], format)
