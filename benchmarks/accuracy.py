"""The accuracy of `hybrid` beside baselines, its own ablations and peers. Prints Markdown tables.

uv run --group peers python benchmarks/accuracy.py DATA_FOLDER [SET ...] [--ablations] [--peers]
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from datasets import DATASETS

import graphrec
from graphrec.evaluation.experiment import Evaluation
from graphrec.evaluation.groups import GAP
from graphrec.loaders.demo_shop import generate_shop

# The searches come first, since they share the whole model's fit.
OF_TRUST = ("search=none", "search=direct", "signals=-trust")
OF_ORDER = (*OF_TRUST, "trail_evaporation=0", "signals=-next,-previous")


class Task(NamedTuple):
    """`protocol` holds options of `evaluate`. With `has_peers`, it asks for the next item."""

    protocol: dict[str, Any]
    metrics: Sequence[str]
    n: int
    baselines: Sequence[str]
    ablations: Sequence[str]
    has_peers: bool = False


def _files(folder: Path, test: str = "test.csv", **options: Any) -> dict[str, Any]:
    return {"interactions": folder / "train.csv.gz", "test": folder / test, **options}


def _next_item(folder: Path, **options: Any) -> Task:
    protocol = _files(folder, items=folder / "items.jsonl.gz", **options)
    return Task(protocol, ["ndcg", "hit_rate"], 10, ["markov"], OF_ORDER, has_peers=True)


def _with_repeats(folder: Path, metrics: Sequence[str], n: int) -> Task:
    protocol = _files(folder, allow_repeats=True)
    return Task(protocol, metrics, n, ["markov", "buy-again"], OF_ORDER)


def _top_n(protocol: dict[str, Any], *ablations: str) -> Task:
    return Task(protocol, ["recall", "ndcg"], 20, [], ablations)


def _random(name: str, data: Path, scratch: Path) -> Task:
    found = DATASETS[name](data, scratch)
    protocol = {"interactions": found.train, "items": found.items, "test": found.test}
    return _top_n(protocol, *OF_TRUST)


TASKS = {
    "ml-1m-ordered": lambda data, _: _next_item(data / "ml-1m-ordered"),
    "toys": lambda data, _: _next_item(data / "amazon-toys", by=["gap"]),
    "diginetica": lambda data, _: _with_repeats(data / "diginetica", ["hit_rate", "mrr"], 20),
    "online-retail": lambda data, _: _with_repeats(data / "online-retail", ["recall", "ndcg"], 10),
    "gowalla": lambda data, _: _top_n(
        _files(data / "gowalla", "test.csv.gz"), *OF_TRUST, "signals=-diffusion"
    ),
    "clothing": lambda data, scratch: _random("clothing", data, scratch),
    "ml-1m": lambda data, scratch: _random("ml-1m", data, scratch),
    "renttherunway": lambda data, _: _top_n(
        {"interactions": data / "renttherunway" / "rentals.parquet", "split": "time"}, *OF_ORDER
    ),
}


def run(name: str, task: Task, options: argparse.Namespace) -> None:
    protocol, peers = dict(task.protocol), {}
    if options.peers and task.has_peers:
        import sequence_peers

        train = pd.read_csv(protocol["interactions"], dtype={"user_id": str, "item_id": str})
        protocol["interactions"] = train
        peers["PCTM"] = sequence_peers.pctm(train, task.n)
        if options.sasrec_minutes:
            peers["SASRec"] = sequence_peers.sasrec(train, task.n, options.sasrec_minutes)
    variants = [*task.ablations * options.ablations, *options.variant]
    found = graphrec.connect().evaluate(
        methods=["hybrid", *(f"hybrid:{own}" for own in variants), *task.baselines, "popular"],
        lists={peer: own.lists for peer, own in peers.items()},
        metrics=task.metrics,
        n=task.n,
        sample=options.sample,
        **protocol,
    )
    print(f"\n### {name}\n\n{' '.join(found.notes)}")
    fits = {peer: f"{own.seconds:.1f} ({own.remark})" for peer, own in peers.items()}
    for group in found.table["group"].unique():
        if group in (found.main["group"].iloc[0], f"{GAP}a later day"):
            print_table(found, group, task.n, fits)


def print_table(found: Evaluation, group: str, n: int, fits: dict[str, str]) -> None:
    """Each metric with its 95% interval, and with an uncorrected paired test against `hybrid`."""
    rows = found.table[found.table["group"] == group].set_index("method")
    tests = found.comparisons.query("group == @group and method == 'hybrid'")
    p_values = tests.set_index(["metric", "other"])["p_alone"]
    titles = "".join(f" {metric}@{n} | against `hybrid` | p |" for metric in found.metrics)
    print(f"\n| {group} ({rows['users'].max():,}) |{titles} fit, s |")
    print(f"| --- |{' --: |' * (3 * len(found.metrics) + 1)}")
    for method, row in rows.iterrows():
        cells = [f"`{method}`"]
        for metric in found.metrics:
            cells.append(f"{row[metric]:.4f} ±{row[f'{metric}_high'] - row[metric]:.4f}")
            if method == "hybrid":
                cells += ["", ""]
            else:
                change = row[metric] / rows.loc["hybrid", metric] - 1
                cells += [f"{change:+.1%}", f"{p_values[metric, method]:.2g}"]
        cells.append(fits.get(method, f"{row['fit_seconds']:.1f}"))
        print(f"| {' | '.join(cells)} |", flush=True)


def compile_kernels() -> None:
    """On the demo shop, with and without order, so that no fit's time includes compiling."""
    orders, items = generate_shop()
    for table in (orders, orders[["user_id", "item_id"]]):
        graphrec.connect().evaluate(table, items=items, methods=["hybrid"], metrics=["recall"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", choices=TASKS, help="all by default")
    parser.add_argument("--ablations", action="store_true", help="take parts of hybrid away")
    parser.add_argument(
        "--variant", action="append", default=[], help="one more, as in semantics=false"
    )
    parser.add_argument("--peers", action="store_true", help="PCTM and SASRec, for the next item")
    parser.add_argument("--sasrec-minutes", type=float, default=5, help="0 leaves it out [5]")
    parser.add_argument("--sample", type=int, help="score only this many test users")
    chosen = parser.parse_args()
    compile_kernels()
    for name in chosen.sets or TASKS:
        with tempfile.TemporaryDirectory() as scratch:
            run(name, TASKS[name](chosen.data, Path(scratch)), chosen)
