"""graphrec evaluate"""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from graphrec.cli.experiments import data_options, present, print_sections, test_options
from graphrec.cli.options import Shared, pass_shared, scheduler_option, shared_options
from graphrec.cli.output import print_frame

if TYPE_CHECKING:
    from graphrec.evaluation.experiment import Evaluation
    from graphrec.evaluation.report_data import Findings


@click.command()
@data_options
@test_options
@click.option(
    "--method",
    "methods",
    multiple=True,
    metavar="NAME[:KEY=VALUE...]",
    help="A method to score [all].",
)
@click.option("--lists", multiple=True, metavar="FILE", help="Another tool's lists to score.")
@click.option(
    "--by",
    type=click.Choice(["activity", "concept", "gap"]),
    multiple=True,
    help="Break results down.",
)
@scheduler_option
@shared_options
@pass_shared
def evaluate(
    shared: Shared,
    /,
    methods: tuple[str, ...],
    lists: tuple[str, ...],
    by: tuple[str, ...],
    report: Path | None,
    **protocol: Any,
) -> None:
    """Compare methods on INTERACTIONS, or on what is loaded. The graph is left untouched."""
    from graphrec.evaluation.report_data import findings_of

    asked = {*by, *["concept"] * bool(protocol["concepts"])}

    @cache
    def run() -> Evaluation:
        with shared.connect() as shop:
            groups = ["activity", "concept", *asked] if report else list(asked)
            return shop.evaluate(methods=methods, lists=lists, by=groups, **protocol)

    def show(findings: Findings) -> None:
        if shared.format != "table":
            print_frame(run().table, shared.format)
            return
        unasked = {f"By {name}" for name in {"activity", "concept"} - asked}
        hide = "^$" if protocol["metrics"] else "^(pooled|hit_rate|mrr|rank_seconds)"
        print_sections(findings, lambda title: title not in unasked, hide)

    present(lambda: findings_of(run()), report, show)
