"""The command line: a thin face on the Python API."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from graphrec.cli.analyze import analyze, graphml
from graphrec.cli.browse import browse
from graphrec.cli.build import build
from graphrec.cli.db import db
from graphrec.cli.demo import demo
from graphrec.cli.evaluate import evaluate
from graphrec.cli.export import export
from graphrec.cli.feedback import feedback
from graphrec.cli.item_lists import audience, newest, similar, together, trending
from graphrec.cli.load import load
from graphrec.cli.ontology import ontology
from graphrec.cli.options import refuse_repeats, shared_options
from graphrec.cli.output import printable
from graphrec.cli.predict import predict
from graphrec.cli.query import paths, query
from graphrec.cli.recommend import again, placement, recommend
from graphrec.cli.removal import forget, retract
from graphrec.cli.report import report
from graphrec.cli.serve import serve
from graphrec.cli.status import status
from graphrec.cli.stock import restore, withdraw
from graphrec.cli.study import study
from graphrec.cli.tune import tune
from graphrec.errors import GraphrecError


@contextmanager
def _terminating_as_interrupting() -> Iterator[None]:
    """SIGTERM unwinds as Ctrl-C does, which drops projections and half-written files."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)


class _Commands(click.Group):
    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        """In the order of their use, and with whole sentences."""
        with formatter.section("Commands"):
            formatter.write_dl(
                [(n, own.get_short_help_str(200)) for n, own in self.commands.items()]
            )

    def invoke(self, context: click.Context) -> Any:
        try:
            with _terminating_as_interrupting():
                return super().invoke(context)
        except GraphrecError as error:
            raise click.ClickException(printable(str(error))) from error
        except MemoryError:
            raise click.ClickException("The machine has too little memory for this.") from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="graphrec")
@shared_options
def main() -> None:
    """Recommend from a trust graph in Neo4j. Try `graphrec demo`."""


for command in (
    *(demo, load, build, status, ontology, export, db),
    *(recommend, similar, together, again, trending, newest, audience, placement),
    *(predict, serve, report),
    *(feedback, retract, forget, withdraw, restore),
    *(query, paths, browse, analyze, graphml),
    *(evaluate, tune, study),
):
    main.add_command(command)
refuse_repeats(main)
