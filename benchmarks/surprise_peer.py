"""Surprise on MovieLens 100K's folds. Run as a script, it is a whole process to time."""

import sys
from pathlib import Path


def five_folds(data: Path) -> list[tuple[Path, Path]]:
    return [(data / "ml-100k" / f"u{n}.base", data / "ml-100k" / f"u{n}.test") for n in range(1, 6)]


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


if __name__ == "__main__":
    surprise_errors(five_folds(Path(sys.argv[1])), "KNNWithMeans")
