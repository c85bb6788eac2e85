"""The options and output that evaluate, tune and study share."""

from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

from graphrec.cli.options import option_group, reading_options
from graphrec.cli.output import print_frame, printable
from graphrec.core.atomic import replacing
from graphrec.evaluation.protocol import METRICS, SPLITS

if TYPE_CHECKING:
    from graphrec.evaluation.report_data import Findings


data_options = option_group(
    click.argument("interactions", required=False),
    click.option("--items", metavar="FILE", help="The catalogue."),
    click.option("--trust", metavar="FILE", help="Stated trust."),
    click.option("--group-by", metavar="COLUMN", help="The catalogue's column of product groups."),
    click.option("--split", type=click.Choice(SPLITS), help="[time with dates, else random]"),
    click.option("--test-share", default=0.2, help="The share held out [0.2]."),
    click.option("--cut-off", metavar="TIME", help="Hold out what comes after this time."),
    click.option("--split-seed", default=0, help="The seed of the split [0]."),
    click.option("--sample", type=int, metavar="USERS", help="Score only this many test users."),
    click.option("--min-rating", type=float, help="Count only items rated this well as hits."),
    click.option("--allow-repeats", is_flag=True, help="Offer and count what a user has had."),
    click.option("-n", default=20, help="The length of a list [20]."),
    reading_options,
)
test_options = option_group(
    click.option("--test", metavar="FILE", help="Test on these rows or sessions, with no split."),
    click.option(
        "--fold",
        "given_folds",
        nargs=2,
        multiple=True,
        metavar="TRAIN TEST",
        help="One of several given folds.",
    ),
    click.option("--folds", default=5, help="The k of --split k-fold [5]."),
    click.option(
        "--metric",
        "metrics",
        type=click.Choice(METRICS),
        multiple=True,
        metavar="NAME",
        help=f"Of: {', '.join(METRICS)}.",
    ),
    click.option("--concept", "concepts", multiple=True, help="A concept to report apart."),
    click.option("--report", type=click.Path(path_type=Path), help="Write an HTML report here."),
)


def present(
    find: Callable[[], Findings], report: Path | None, show: Callable[[Findings], None]
) -> None:
    """Run, print and report. A report's path is checked before the work starts."""
    with replacing(report) if report else nullcontext() as draft:
        findings = find()
        for note in findings.notes:
            click.echo(printable(note), err=True)
        show(findings)
        if draft:
            from graphrec.evaluation.report import render

            draft.write_text(render(findings), encoding="utf-8")
    if report:
        click.echo(f"Wrote the report {report}", err=True)


def print_sections(
    findings: Findings, titles: Callable[[str], bool] = bool, hide: str = "^$"
) -> None:
    from graphrec.evaluation.report_data import LEGEND, readable

    for section in (section for section in findings.sections if titles(section.title)):
        click.echo(f"\n{section.title}")
        table = readable(section.table)
        print_frame(table.drop(columns=table.filter(regex=hide).columns), "table")
    click.echo(f"\n{printable(findings.summary)}", err=True)
    if any(name.endswith("_high") for name in findings.table.columns):
        click.echo(f"\n{LEGEND}", err=True)
