"""A rebuild after 2% new events, beside a first build."""

import tempfile
from pathlib import Path

import pandas as pd
from commands import await_cleanup, command, server
from datasets import DATASETS
from measuring import print_header, print_time, seconds

from graphrec.core.workers import Workers
from graphrec.store.current import retire
from graphrec.store.database import Database
from graphrec.store.old_builds import remove_builds_before

NEW_SHARE = 0.02


def run(name: str, data: Path) -> None:
    print_header(f"{name}, a rebuild")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        dataset, home = DATASETS[name](data, folder), folder / "home"
        events = pd.read_csv(dataset.train, dtype=str, keep_default_na=False)
        new = events.sample(frac=NEW_SHARE, random_state=0)
        events.drop(new.index).to_csv(folder / "old.csv", index=False)
        new.to_csv(folder / "new.csv", index=False)
        command(home, "load", folder / "old.csv", "--items", dataset.items)
        with server(home) as driver:
            first = command(home, "build")
            command(home, "load", folder / "new.csv")
            again = command(home, "build")
            cleanup = seconds(lambda: await_cleanup(driver))
            # Java has compiled the server's code by now, which favours the rebuild.
            database = Database(driver, None, None)
            retire(database, 2)
            remove_builds_before(database, 3, Workers())
            afresh = command(home, "build")
    print_time("a rebuild", again, "a first `build`", first.seconds)
    print_time("the same", again, "a first `build` on a warm server", afresh.seconds)
    whole = again.seconds + cleanup
    print_time("the same, until the old build is gone", whole, "a first `build`", first.seconds)
