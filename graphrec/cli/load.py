"""graphrec load"""

import os
from dataclasses import asdict
from typing import Any

import click

from graphrec.cli.ontology import print_coverage
from graphrec.cli.options import Shared, pairs, pass_shared, reading_options, shared_options
from graphrec.cli.output import print_json, print_record, printable
from graphrec.loaders.report import LoadReport


@click.command()
@click.argument("interactions", required=False)
@click.option("--items", metavar="FILE", help="The catalogue: ids, titles and attributes.")
@click.option("--trust", metavar="FILE", help="Stated trust: who follows whom.")
@click.option("--ontology", metavar="FILE", help="Your own concepts, beside the clothing ones.")
@click.option("--replace-ontology", is_flag=True, help="Use yours alone.")
@click.option("--group-by", metavar="COLUMN", help="The catalogue's column of product groups.")
@click.option(
    "--role",
    "roles",
    metavar="COLUMN=ROLE",
    multiple=True,
    callback=pairs,
    help="facet, text, display or ignored.",
)
@click.option(
    "--guest",
    "guests",
    metavar="ID",
    multiple=True,
    callback=lambda context, option, ids: ids or None,
    help="A user id that stands for a guest [0, NULL and the like, where they plainly do].",
)
@click.option("--whole-stock", is_flag=True, help="Withdraw the items that the catalogue lacks.")
@click.option("--dry-run", is_flag=True, help="Say what would be loaded, and change nothing.")
@reading_options
@click.option(
    "--from", "uri", metavar="URI", help="Another Neo4j: the tables are then Cypher queries."
)
@click.option("--from-database", metavar="NAME", help="Its database [the default one].")
@shared_options
@pass_shared
def load(shared: Shared, /, uri: str | None, from_database: str | None, **options: Any) -> None:
    """Add INTERACTIONS, a catalogue and stated trust to the graph, or load an export.

    Loading a file twice changes nothing. With --from, GRAPHREC_SOURCE_USERNAME and
    GRAPHREC_SOURCE_PASSWORD sign in there.
    """
    if from_database and not uri:
        raise click.UsageError("--from-database goes with --from.")
    for name in ("interactions", "items", "trust") if uri else ():
        if uri and options[name] is not None:
            options[name] = _query(options[name], uri, from_database)
    with shared.connect() as shop:
        report = shop.load(**options)
    if shared.format == "json":
        print_json(asdict(report))
    else:
        if shared.format == "table":
            _print_understood(report)
        counts = {name: value for name, value in vars(report).items() if isinstance(value, int)}
        print_record(counts, shared.format)
    if options["dry_run"]:
        click.echo("That was a dry run: nothing was changed.", err=True)


def _query(text: str, uri: str, database: str | None) -> Any:
    from graphrec import DatabaseError, from_cypher

    user, password = (os.environ.get(f"GRAPHREC_SOURCE_{n}") for n in ("USERNAME", "PASSWORD"))
    try:
        auth = (user or "neo4j", password) if password else None
        return from_cypher(text, uri=uri, auth=auth, database=database)
    except DatabaseError as error:
        raise DatabaseError(str(error).replace("NEO4J_", "GRAPHREC_SOURCE_")) from error


def _print_understood(report: LoadReport) -> None:
    lines = []
    for file in report.files:
        lines.append(f"{file['source']}: {file['format']}, {file['rows']:,} rows")
        lines.append("  " + ", ".join(f"{role} = {name}" for role, name in file["columns"].items()))
        if unused := [name for name in file["unused"] if name.lower() not in report.roles]:
            lines.append(f"  not used: {', '.join(unused)}")
        lines += [f"  {note}" for note in file["notes"]]
    if report.rating_scale:
        lines.append("Ratings run from {:g} to {:g}.".format(*report.rating_scale))
    if report.kinds:
        kinds = (
            f"{kind} {report.kinds[kind]:,} (weight {weight:g})"
            if kind
            else f"rows of no kind are purchases (weight {weight:g})"
            for kind, weight in sorted(report.kind_weights.items(), key=lambda pair: not pair[0])
        )
        lines.append(f"Kinds of event: {', '.join(kinds)}")
    for role in sorted(set(report.roles.values())):
        names = (name for name, own in report.roles.items() if own == role)
        lines.append(f"Catalogue, {role}: {', '.join(names)}")
    click.echo("".join(f"{printable(line)}\n" for line in lines))
    if report.coverage:
        print_coverage(report.coverage, "table")
        click.echo()
