"""graphrec study"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from graphrec.cli.experiments import data_options, present, print_sections, test_options
from graphrec.cli.options import Shared, pass_shared, shared_options
from graphrec.cli.output import print_frame

if TYPE_CHECKING:
    from graphrec.evaluation.report_data import Findings


@click.command()
@click.argument("name")
@data_options
@test_options
@shared_options
@pass_shared
def study(shared: Shared, /, name: str, report: Path | None, **protocol: Any) -> None:
    """Rerun one of the papers' experiments on INTERACTIONS, or on what is loaded.

    \b
    ATSRS:   baselines, ablations, noise, garments, silhouette, convergence,
             ant-grid, run-time
    STUBCF:  mu, clusters, neighbours
    """

    def run() -> Findings:
        with shared.connect() as shop:
            return shop.study(name, **protocol)

    def show(findings: Findings) -> None:
        if shared.format == "table":
            print_sections(findings)
        else:
            print_frame(findings.table, shared.format)

    present(run, report, show)
