"""Peers for the next item. Each gives its lists, the seconds of its fit, and a remark."""

import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from library_peers import Peer
from scipy.sparse import csr_matrix

WINDOW, RECENT, RECENT_SHARE, RECENT_DECAY = 20, 7, 0.8, 0.6
STEP_WEIGHTS = {"1/d": lambda d: 1 / d, "0.7^(d-1)": lambda d: 0.7 ** (d - 1)}
TAUS, PENALTIES = (150, 500, 1500, 5000, 15_000), (0, 0.2, 0.4)
VALIDATION_USERS = 2000


class PeerRun(NamedTuple):
    lists: pd.DataFrame
    seconds: float
    remark: str


class Pctm(Peer):
    """After Petrov and others (RecSys 2026): smoothed counts of what follows each item."""

    def __init__(self, train: pd.DataFrame) -> None:
        """`train` is in time order within each user, whose rows are together."""
        super().__init__(train)
        self.user_of = self.users.get_indexer(train["user_id"])
        self.item_of = self.items.get_indexer(train["item_id"])
        self.log_popularity = np.log(np.bincount(self.item_of), dtype=np.float32)
        ago = train.groupby("user_id").cumcount(ascending=False).to_numpy()
        weights = np.where(ago < RECENT, RECENT_DECAY**ago, 1)
        parts = 2 * self.user_of + (ago < RECENT)
        weights /= np.bincount(parts, weights)[parts]
        weights *= np.where(ago < RECENT, RECENT_SHARE, 1 - RECENT_SHARE)
        self.histories = csr_matrix((weights, (self.user_of, self.item_of)), dtype=np.float32)

    def count(self, step_weight: str) -> None:
        shape = len(self.items), len(self.items)
        self.counts = csr_matrix(shape, dtype=np.float32)
        for d in range(1, WINDOW + 1):
            same = self.user_of[d:] == self.user_of[:-d]
            weights = np.full(same.sum(), STEP_WEIGHTS[step_weight](d), np.float32)
            steps = self.item_of[:-d][same], self.item_of[d:][same]
            self.counts += csr_matrix((weights, steps), shape)

    def link(self, tau: float) -> None:
        self.links = (self.counts * (len(self.items) / tau)).log1p().toarray()

    def fit(self, step_weight: str, tau: float, penalty: float) -> None:
        self.count(step_weight)
        self.link(tau)
        self.penalty = penalty

    def scores(self, users: slice) -> np.ndarray:
        return self.histories[users] @ self.links - self.penalty * self.log_popularity


def _tuned(train: pd.DataFrame, n: int) -> tuple[str, float, float]:
    """The settings with the best NDCG for some users' last training rows."""
    is_last = ~train["user_id"].duplicated(keep="last") & train["user_id"].duplicated()
    held = train[is_last].sample(frac=1, random_state=0)[:VALIDATION_USERS]
    peer = Pctm(train.drop(held.index))
    users = peer.users.get_indexer(held["user_id"])
    items = peer.items.get_indexer(held["item_id"])
    users, items, gains = users[items >= 0], items[items >= 0], {}
    for step_weight in STEP_WEIGHTS:
        peer.count(step_weight)
        for tau in TAUS:
            peer.link(tau)
            sums = peer.histories[users] @ peer.links
            sums[peer.matrix[users].nonzero()] = -np.inf
            for penalty in PENALTIES:
                scores = sums - penalty * peer.log_popularity
                ranks = (scores >= scores[np.arange(len(users)), items, None]).sum(axis=1)
                gains[step_weight, tau, penalty] = ((ranks <= n) / np.log2(ranks + 1)).sum()
    return max(gains, key=gains.get)


def pctm(train: pd.DataFrame, n: int) -> PeerRun:
    train = train.sort_values(["user_id", "timestamp"], ignore_index=True)
    start = time.perf_counter()
    step_weight, tau, penalty = _tuned(train, n)
    tuned = time.perf_counter()
    peer = Pctm(train)
    peer.fit(step_weight, tau, penalty)
    fit_seconds = time.perf_counter() - tuned
    remark = f"τ {tau}, {step_weight}, popularity {penalty}; chosen in {tuned - start:.0f} s more"
    return PeerRun(peer.lists(n), fit_seconds, remark)


def sasrec(train: pd.DataFrame, n: int, minutes: float) -> PeerRun:
    script = Path(__file__).with_name("sasrec_peer.py")
    with tempfile.TemporaryDirectory() as folder:
        train_file, lists_file = Path(folder, "train.csv"), Path(folder, "lists.csv")
        train.to_csv(train_file, index=False)
        command = ["uv", "run", "-q", "--script", script, train_file, lists_file, n, minutes]
        output = subprocess.check_output(list(map(str, command)), text=True)
        lists = pd.read_csv(lists_file, dtype={"user_id": str, "item_id": str})
    fit = json.loads(output.splitlines()[-1])
    return PeerRun(lists, fit["seconds"], f"{fit['epochs']:.1f} epochs")
