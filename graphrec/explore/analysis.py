"""Influence, communities and components of the trust graph."""

import pandas as pd

from graphrec.core.progress import Progress
from graphrec.errors import DatabaseError, InputError, check_choices
from graphrec.explore.querying import ANALYSES, check_cluster
from graphrec.store.current import read_cluster_labels, read_current, read_revision
from graphrec.store.database import Database
from graphrec.store.gds import Gds

EACH = "each"


def analyze(
    database: Database,
    kind: str,
    cluster: int | str | None,
    weight: str,
    write: bool,
    progress: Progress,
) -> pd.DataFrame:
    check_choices("analysis", [kind], ANALYSES)
    check_choices("weight", [weight], ("trust", "pheromone"))
    build, name = read_current(database), ANALYSES[kind]
    revision = read_revision(database) if write else build.revision
    chosen: list[int | None] = [None]
    if cluster == EACH:
        chosen = list(range(len(read_cluster_labels(database, build.number))))
        if not chosen:
            raise InputError("This build has no clusters.")
    elif cluster is not None:
        check_cluster(database, cluster)
        chosen = [int(cluster)]
    gds, tables = Gds(database, build.number), []
    with progress.task(f"Finding {kind}", len(chosen)) as advance:
        for number in chosen:
            found = getattr(gds, kind)(number, weight).sort_values("user_id")
            found = _best_first(found) if kind == "influence" else _largest_first(found)
            if write:
                gds.write(name, number, found, revision)
            tables.append(found if number is None else found.assign(cluster=number))
            advance(1)
    if read_current(database).identity != build.identity:
        raise DatabaseError("A new build took over during the analysis. Run it again.")
    table = pd.concat([found for found in tables if len(found)] or tables, ignore_index=True)
    return table.filter(["cluster", "user_id", "value", "size"]).rename(columns={"value": name})


def _best_first(found: pd.DataFrame) -> pd.DataFrame:
    return found.sort_values("value", ascending=False, kind="stable")


def _largest_first(found: pd.DataFrame) -> pd.DataFrame:
    """Groups are numbered from 0 by size, since the server's own numbers mean nothing."""
    groups = found.groupby("value")["user_id"]
    found = found.assign(size=groups.transform("size"), first=groups.transform("first"))
    found = found.sort_values(["size", "first"], ascending=[False, True], kind="stable")
    return found.assign(value=pd.factorize(found["value"])[0])
