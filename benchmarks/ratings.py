"""MovieLens 100K's five folds: whole processes of graphrec and of Surprise, side by side.

uv run --group peers python benchmarks/ratings.py DATA_FOLDER
"""

import sys
from pathlib import Path

from measuring import print_header, print_score, print_time, python


def surprise_errors(folds: list[tuple[Path, Path]], name: str) -> tuple[float, float]:
    """The mean MAE and RMSE of one of Surprise's algorithms."""
    from surprise import SVD, Dataset, KNNWithMeans, Reader, accuracy
    from surprise.model_selection import PredefinedKFold

    algorithm = {
        "KNNWithMeans": KNNWithMeans(10, sim_options={"name": "pearson"}, verbose=False),
        "SVD": SVD(n_factors=150, n_epochs=60, lr_all=0.01, reg_all=0.1, random_state=0),
    }[name]
    data = Dataset.load_from_folds([tuple(map(str, fold)) for fold in folds], Reader("ml-100k"))
    errors = []
    for train, test in PredefinedKFold().split(data):
        predictions = algorithm.fit(train).test(test)
        errors.append((accuracy.mae(predictions, False), accuracy.rmse(predictions, False)))
    mae, rmse = (sum(column) / len(column) for column in zip(*errors, strict=True))
    return mae, rmse


def main(data: Path, folds: list[tuple[Path, Path]]) -> None:
    import graphrec

    print_header("MovieLens 100K, five folds")
    given = [word for fold in folds for word in ("--fold", *fold)]
    command = ["-m", "graphrec", "evaluate", *given, "--method", "ubcf"]
    theirs = python(__file__, data, "--surprise", repeats=3).seconds
    for name, more in [
        ("MAE and RMSE", ["--metric", "mae", "--metric", "rmse"]),
        ("all metrics", []),
    ]:
        ours = python(*command, *more, repeats=3)
        print_time(f"`evaluate`, `ubcf`, {name}", ours, "Surprise `KNNWithMeans`", theirs)
    peers = {"ubcf": "KNNWithMeans", "stubcf": "KNNWithMeans"}
    errors = {peer: surprise_errors(folds, peer) for peer in set(peers.values())}
    items, metrics = data / "ml-100k" / "u.item", ["mae", "rmse"]
    found = graphrec.connect().evaluate(
        given_folds=folds, items=items, methods=list(peers), metrics=metrics
    )
    for row in found.main.to_dict("records"):
        peer = peers[row["method"]]
        for metric, figure in zip(metrics, errors[peer], strict=True):
            print_score(
                f"{metric.upper()}, `{row['method']}`", row[metric], f"Surprise `{peer}`", figure
            )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    stem = Path(sys.argv[1]) / "ml-100k"
    five = [(stem / f"u{n}.base", stem / f"u{n}.test") for n in range(1, 6)]
    if "--surprise" in sys.argv:
        surprise_errors(five, "KNNWithMeans")
    else:
        main(Path(sys.argv[1]), five)
