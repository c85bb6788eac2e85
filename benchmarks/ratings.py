"""Predicted ratings, over five folds."""

from pathlib import Path

import surprise_peer
from measuring import print_header, print_score, print_time, python

import graphrec

METRICS = ["mae", "rmse"]


def run(data: Path) -> None:
    folds, shop = surprise_peer.five_folds(data), graphrec.connect()
    print_header("MovieLens 100K, five folds")
    given = [word for fold in folds for word in ("--fold", *fold)]
    ours = python("-m", "graphrec", "evaluate", *given, "--method", "ubcf", repeats=3)
    theirs = python(surprise_peer.__file__, data, repeats=3).seconds
    print_time("`evaluate --method ubcf`", ours, "Surprise `KNNWithMeans`", theirs)
    peers = {"hybrid": "SVD", "stubcf": "KNNWithMeans", "ubcf": "KNNWithMeans"}
    errors = {peer: surprise_peer.surprise_errors(folds, peer) for peer in set(peers.values())}
    items = data / "ml-100k" / "u.item"
    found = shop.evaluate(given_folds=folds, items=items, methods=list(peers), metrics=METRICS)
    for row in found.main.to_dict("records"):
        method, peer = row["method"], peers[row["method"]]
        for metric, figure in zip(METRICS, errors[peer], strict=True):
            print_score(f"{metric.upper()}, `{method}`", row[metric], f"Surprise `{peer}`", figure)

    print_header("FilmTrust, five folds")
    folder, methods = data / "filmtrust", ["hybrid", "hybrid:trust=false"]
    found = shop.evaluate(
        folder / "ratings.txt",
        trust=folder / "trust.txt",
        split="k-fold",
        methods=methods,
        metrics=METRICS,
    )
    for metric in METRICS:
        ours, without = found.main[metric]
        p = found.main[f"{metric}_p"].max()
        print_score(
            f"{metric.upper()}, `hybrid`", ours, f"without stated trust (p = {p:.2g})", without
        )
