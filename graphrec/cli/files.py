"""Tables written to files, whole or not at all."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from graphrec.cli.output import print_frame
from graphrec.core.atomic import replacing
from graphrec.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def _as_text_where_mixed(table: pd.DataFrame) -> pd.DataFrame:
    """A catalogue's column may hold lists, or texts among numbers."""

    def text(cell: object) -> str:
        return "|".join(cell) if isinstance(cell, list) else str(cell)

    mixed = [str(name) for name, kind in table.dtypes.items() if kind == "object"]
    return table.assign(**{name: table[name].map(text, na_action="ignore") for name in mixed})


def _write_csv(table: pd.DataFrame, path: Path) -> None:
    import pyarrow
    from pyarrow import csv

    # Arrow writes ten times as fast as pandas, but quotes either every text or none.
    columns = pyarrow.Table.from_pandas(_as_text_where_mixed(table), preserve_index=False)
    try:
        csv.write_csv(columns, path, csv.WriteOptions(quoting_style="none", quoting_header="none"))
    except pyarrow.ArrowInvalid:
        csv.write_csv(columns, path, csv.WriteOptions(quoting_header="none"))


_WRITERS: dict[str, Callable[[pd.DataFrame, Path], None]] = {
    ".csv": _write_csv,
    ".json": lambda table, path: table.to_json(path, orient="records", double_precision=15),
    ".jsonl": lambda table, path: table.to_json(
        path, orient="records", lines=True, double_precision=15
    ),
    ".parquet": lambda table, path: _as_text_where_mixed(table).to_parquet(path, index=False),
}


output_option = click.option(
    "--output", type=click.Path(path_type=Path), help=f"The file to write: {', '.join(_WRITERS)}."
)


def deliver_table(make: Callable[[], pd.DataFrame], path: Path | None, format: str) -> None:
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
