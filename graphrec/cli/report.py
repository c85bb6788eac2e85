"""graphrec report"""

from dataclasses import asdict, fields
from itertools import groupby
from typing import Any

import click

from graphrec.cli.options import Shared, pass_shared, shared_options
from graphrec.cli.output import print_json, print_rows, printable
from graphrec.results import Lift, Rate, Report, VariantReport

COUNTS = ["placement", "variant", "lists", "clicks", "purchases", "revenue"]
# Each measure, and the start of the names of its rate and its lift.
MEASURES = {"clicks": "click", "purchases": "purchase", "revenue": "revenue"}
LEGEND = (
    "Ranges are 95% intervals. A lift is for each shopper, and p is corrected for all of a "
    "placement's comparisons."
)


@click.command()
@shared_options
@pass_shared
def report(shared: Shared) -> None:
    """Show what each placement sells, and whether its variants differ."""
    with shared.connect() as shop:
        found = shop.report()
    if shared.format == "json":
        print_json(list(map(asdict, found)))
    elif shared.format == "csv":
        columns = [name for field in fields(VariantReport) for name in _columns(field.name)]
        print_rows([dict.fromkeys(columns) | _flat(row) for row in found], columns, "csv")
    elif found:
        _print_tables(found)
    if not found:
        click.echo("No placement has given a list yet. Declare one in graphrec.toml.", err=True)
    elif not any(row.clicks or row.purchases for row in found):
        click.echo("No click or purchase names a list yet. Send each with its list_id.", err=True)
    if unpriced := sum(row.unpriced for row in found):
        click.echo(f"Purchases with no price, and so no revenue: {unpriced:,}", err=True)
    if found.unmatched:
        click.echo(f"Clicks and purchases of unknown lists: {found.unmatched:,}", err=True)


def _columns(name: str) -> list[str]:
    parts = {"rate": ["low", "high"], "lift": ["low", "high", "p"]}
    return [name, *(f"{name}_{part}" for part in parts.get(name.rpartition("_")[2], ()))]


def _flat(row: VariantReport) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for name, value in asdict(row).items():
        if isinstance(value, dict):
            cells.update(zip(_columns(name), value.values(), strict=True))
        else:
            cells[name] = value
    return cells


def _print_tables(found: Report) -> None:
    """For each placement and set of shares: the counts, and then the rates and lifts."""
    for (name, since, until), group in groupby(found, lambda r: (r.placement, r.since, r.until)):
        rows = list(group)
        click.echo(f"{printable(name)}, from {since} to {until}\n")
        counts = [vars(row) | {"revenue": round(row.revenue, 2)} for row in rows]
        print_rows(counts, [*COUNTS, "share"], "table")
        click.echo()
        lines = [_measured(row, measure) for measure in MEASURES for row in rows]
        is_compared = any(row.against for row in rows)
        print_rows(lines, list(lines[0])[: None if is_compared else 3], "table")
        click.echo()
        for row in rows:
            if row.against:
                click.echo(printable(f"{row.variant} against {row.against}: {row.verdict}."))
        click.echo("\n" * is_compared, nl=False)
    click.echo(LEGEND)


def _measured(row: VariantReport, measure: str) -> dict[str, str]:
    rate: Rate | None = getattr(row, f"{MEASURES[measure]}_rate")
    lift: Lift | None = getattr(row, f"{MEASURES[measure]}_lift")
    cells = {"measure": measure, "variant": row.variant, "for each list": "", "lift": "", "p": ""}
    if rate:
        cells["for each list"] = f"{rate.value:.4f} ({rate.low:.4f} to {rate.high:.4f})"
    if lift:
        value, low, high = (
            "unbounded" if part is None else f"{part:+.1%}"
            for part in (lift.value, lift.low, lift.high)
        )
        cells |= {"lift": f"{value} ({low} to {high})", "p": f"{lift.p:.2g}"}
    return cells
