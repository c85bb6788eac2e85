"""Tables written to files, whole or not at all."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from graphrec.cli.output import print_frame
from graphrec.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def _write_csv(table: "pd.DataFrame", path: Path) -> None:
    import pyarrow
    from pyarrow import csv

    # Arrow writes ten times as fast as pandas, but quotes either every text or none.
    columns = pyarrow.Table.from_pandas(table, preserve_index=False)
    try:
        csv.write_csv(columns, path, csv.WriteOptions(quoting_style="none", quoting_header="none"))
    except pyarrow.ArrowInvalid:
        csv.write_csv(columns, path, csv.WriteOptions(quoting_header="none"))


_WRITERS: dict[str, Callable[["pd.DataFrame", Path], None]] = {
    ".csv": _write_csv,
    ".json": lambda table, path: table.to_json(path, orient="records", double_precision=15),
    ".jsonl": lambda table, path: table.to_json(
        path, orient="records", lines=True, double_precision=15
    ),
    ".parquet": lambda table, path: table.to_parquet(path, index=False),
}


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft that replaces `path` at the end. A bad path fails before the work starts."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"Cannot write {path}: it is not a file.")
        draft.touch(target.stat().st_mode & 0o777 if target.exists() else 0o666)
        yield draft
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        if draft.exists():
            draft.unlink()


output_option = click.option(
    "--output", type=click.Path(path_type=Path), help=f"The file to write: {', '.join(_WRITERS)}."
)


def deliver_table(make: Callable[[], "pd.DataFrame"], path: Path | None, format: str) -> None:
    """Print what `make` returns, or write it in the format of the name's ending."""
    if path is None:
        print_frame(make(), format)
        return
    write = _WRITERS.get(path.suffix.lower())
    if write is None:
        raise InputError(f"Cannot tell the format of {path}. End it in {', '.join(_WRITERS)}.")
    with replacing(path) as draft:
        write(table := make(), draft)
    click.echo(f"Wrote {len(table):,} rows to {path}", err=True)
