"""A build's computation and the ranker's lists beside implicit's ALS, with no database."""

import tempfile
from pathlib import Path

import numpy as np
from datasets import DATASETS
from library_peers import Als
from measuring import median_seconds, print_header, print_time, seconds

from graphrec.core.interrupts import uninterrupted
from graphrec.core.workers import Workers
from graphrec.loaders.sources import read_sources
from graphrec.loaders.tables import facts_of
from graphrec.methods import registry
from graphrec.model.seen import seen_items
from graphrec.signals.ranker import Ranker

N, SAMPLED_USERS, WARM_UP_USERS = 20, 1000, 1000


def run(name: str, data: Path) -> None:
    print_header(f"{name}, in memory")
    with tempfile.TemporaryDirectory() as folder:
        dataset = DATASETS[name](data, Path(folder))
        sources = read_sources(dataset.train, dataset.items)
    facts, als = facts_of(sources), Als(sources.interactions)
    settings, workers, fits = registry.settings_for({"method": "hybrid"}), Workers(), []

    def fit(events: np.ndarray | slice) -> None:
        fits.append(registry.fit(facts.keeping(events), settings, workers))
        fits[-1].extras()

    fit(facts.events.users < WARM_UP_USERS)
    ours, theirs = seconds(lambda: fit(slice(None))), seconds(lambda: als.fit(*dataset.als))
    print_time("a build's computation", ours, "ALS fit", theirs)

    model, seen = fits[-1].model, seen_items(facts, {})
    ranker = Ranker(model, settings)
    candidates = ranker.candidates(np.ones(len(model.items), np.bool_))

    @uninterrupted  # once for all of its kernels, as in a request
    def one(user: int) -> None:
        queries = ranker.queries(facts.user_keys[user : user + 1])
        ranker.rank(queries, seen.between(user, user + 1), candidates, N)

    def everyone(_: int) -> None:
        ranker.rank_users(facts.user_keys, seen, candidates, N, workers)

    users = np.random.default_rng(0).integers(len(als.users), size=SAMPLED_USERS).tolist()
    ours, theirs = median_seconds(one, users), median_seconds(lambda user: als.one(user, N), users)
    print_time("one user, the ranker alone", ours, "ALS `recommend`", theirs)
    ours, theirs = median_seconds(everyone, range(2)), seconds(lambda: als.best(N))
    print_time("all users, the ranker alone", ours, "ALS `recommend`", theirs)
