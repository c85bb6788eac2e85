"""graphrec build"""

from dataclasses import asdict

import click

from graphrec.cli.options import Shared, pass_shared, scheduler_option, shared_options
from graphrec.cli.output import print_record
from graphrec.results import BuildReport


@click.command()
@click.option("--method", metavar="NAME", help="The method, perhaps as NAME:KEY=VALUE [hybrid].")
@click.option("--seed", type=int, help="The seed of all that is random [0].")
@click.option("--until", metavar="TIME", help="Use only events up to this time.")
@click.option(
    "--again", is_flag=True, help="As the serving build was, unless it comes out far worse."
)
@scheduler_option
@shared_options
@pass_shared
def build(shared: Shared, /, method: str | None, again: bool, **settings: object) -> None:
    """Fit a model to what is loaded.

    The previous build serves until the new one is whole.
    """
    given = {name: value for name, value in settings.items() if value is not None}
    if again and (method or given):
        raise click.UsageError("--again takes its method and settings from the serving build.")
    with shared.connect() as shop:
        report = shop.rebuild() if again else shop.build(method, **given)
    record = asdict(report)
    if shared.format == "table":
        del record["previous"]
        record["held_out"] = _in_words(report)
    print_record(record, shared.format)


def _in_words(report: BuildReport) -> str:
    if (score := report.held_out) is None:
        return "too little data to score"
    before = f"; the build before {report.previous.recall:.3f}" if report.previous else ""
    return (
        f"Recall@20 {score.recall:.3f} for {score.users:,} users; "
        f"best-sellers {score.best_sellers:.3f}{before}"
    )
