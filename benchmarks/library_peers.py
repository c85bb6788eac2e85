"""The libraries that a shop would pick instead."""

from pathlib import Path

import numpy as np
import pandas as pd
from implicit.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix, hstack, identity
from sklearn.feature_extraction.text import TfidfVectorizer
from threadpoolctl import threadpool_limits

from graphrec.loaders.reading import read_catalogue


class Peer:
    def __init__(self, train: pd.DataFrame) -> None:
        users, self.users = pd.factorize(train["user_id"])
        items, self.items = pd.factorize(train["item_id"])
        self.matrix = csr_matrix((np.ones(len(train), np.float32), (users, items)))

    def scores(self, users: slice) -> np.ndarray:
        raise NotImplementedError

    def best(self, n: int) -> np.ndarray:
        blocks = []
        for first in range(0, len(self.users), 1000):
            scores = self.scores(users := slice(first, first + 1000))
            scores[self.matrix[users].nonzero()] = -np.inf
            top = np.argpartition(-scores, n)[:, :n]
            blocks.append(
                np.take_along_axis(top, np.argsort(-np.take_along_axis(scores, top, 1)), 1)
            )
        return np.concatenate(blocks)

    def lists(self, n: int) -> pd.DataFrame:
        return pd.DataFrame(
            {"user_id": self.users.repeat(n), "item_id": self.items[self.best(n).ravel()]}
        )


class Als(Peer):
    def fit(self, factors: int, regularisation: float, alpha: float) -> None:
        with threadpool_limits(1, "blas"):
            self.model = AlternatingLeastSquares(factors, regularisation, alpha, random_state=0)
            self.model.fit(self.matrix, show_progress=False)

    def best(self, n: int) -> np.ndarray:
        return self.model.recommend(np.arange(len(self.users)), self.matrix, N=n)[0]

    def one(self, user: int, n: int) -> None:
        self.model.recommend(user, self.matrix[user], N=n)


class Ease(Peer):
    def fit(self, catalogue: Path) -> None:
        inverse = np.linalg.inv(
            (self.matrix.T @ self.matrix).toarray() + 800 * np.eye(len(self.items))
        )
        self.weights = np.eye(len(self.items)) - inverse / np.diag(inverse)

    def scores(self, users: slice) -> np.ndarray:
        return self.matrix[users] @ self.weights


class LightFm(Peer):
    """WARP loss, with the TF-IDF of each item's attributes beside its identity."""

    def fit(self, catalogue: Path) -> None:
        from lightfm import LightFM

        items = read_catalogue(catalogue)
        texts = [" ".join(str(value) for value in items[id].values() if value) for id in self.items]
        words = TfidfVectorizer(min_df=2, binary=True).fit_transform(texts)
        features = hstack([identity(len(texts)) * 0.3, words], "csr", np.float32)
        model = LightFM(128, loss="warp", max_sampled=30, random_state=0)
        model.fit(self.matrix, item_features=features, epochs=20, num_threads=2)
        self.biases, self.of_items = model.get_item_representations(features)
        self.of_users = model.get_user_representations()[1]

    def scores(self, users: slice) -> np.ndarray:
        return self.of_users[users] @ self.of_items.T + self.biases


PEERS = {"EASE": Ease, "LightFM": LightFm}
