"""The weights of the signals, chosen by how high they rank the validation set."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, csr_from, index_of, pair_keys
from graphrec.core.workers import Workers
from graphrec.engine import buffers
from graphrec.engine.kernel import kernel
from graphrec.engine.ranking import best_items, score_of, sums_at
from graphrec.methods.validation import Validation
from graphrec.model.model import Model
from graphrec.model.specs import POPULARITY
from graphrec.settings import Settings
from graphrec.signals.base import Signal
from graphrec.signals.ranker import Ranker, item_weights

ORDER = ("regression", "direct", "prior", "momentum", "links", "far", "popularity", "dislikes")
ROUNDS, SHORTLIST, RANKS = 3, 50, 40
# A weight moves only for a gain of this many standard errors.
MIN_Z = 1.0


class Shortlists(NamedTuple):
    """User by item. An entry has a feature for each coefficient of each signal, and a gain, which
    is 1 / the user's held-out items if it is one of them.
    """

    indptr: Ints
    items: Ints
    features: Floats
    gains: Floats


def fit_weights(
    model: Model, validation: Validation, settings: Settings, workers: Workers
) -> dict[str, float]:
    """Coordinate search from the model's weights."""
    # Exact search finds what the ants do, and takes no seed. A request may choose another depth.
    ranker = Ranker(model, settings.model_copy(update={"search": "exact", "depth": 2}))
    best, users = dict(model.blend.weights), validation.users
    if not len(users):
        return best
    blocks = workers.map_blocks(
        "Fitting the blend",
        lambda first, stop: _shortlists(ranker, validation.held, users[first:stop]),
        len(users),
    )
    known: dict[tuple[float, ...], Floats] = {}

    def gains(weights: dict[str, float]) -> Floats:
        if (key := tuple(weights.values())) not in known:
            coefficients = np.array(_coefficients(ranker.signals, weights), np.float32)
            of_items = item_weights(model, ranker.signals, weights)
            known[key] = np.concatenate([_gains(b, coefficients, *of_items) for b in blocks])
        return known[key]

    choices = {name: w.choices for signal in ranker.signals for name, w in signal.weights.items()}
    for _ in range(ROUNDS):
        for name in sorted(choices, key=ORDER.index):
            others = [best | {name: float(value)} for value in choices[name]]
            leads = [gains(other) - gains(best) for other in others]
            sure = [lead.sum() - MIN_Z * np.sqrt(lead @ lead) for lead in leads]
            if max(sure) > 1e-9:
                best = others[int(np.argmax(sure))]
    return best


def _coefficients(signals: Sequence[Signal], weights: Mapping[str, float]) -> list[float]:
    return [value for signal in signals for value in signal.coefficients(weights)]


def _shortlists(ranker: Ranker, held: Csr, users: Ints) -> Shortlists:
    model = ranker.model
    assert isinstance(model, Model)
    queries, accumulator = (
        ranker.queries(model.user_keys[users]),
        buffers.accumulator(len(model.items)),
    )
    parts = []
    for signal in ranker.signals:
        for unit in np.eye(len(signal.coefficients(model.blend.weights))):
            parts.append(signal.score(model, queries, unit.tolist()).sums)
    history = queries.history.csr()
    popularity = model.table(POPULARITY)["popularity"]
    best_sellers = np.argsort(-popularity, kind="stable")[:SHORTLIST]
    listed = history

    def add(rows: Ints, items: Ints) -> Csr:
        keys = np.union1d(pair_keys(listed.row_ids, listed.indices), pair_keys(rows, items))
        return csr_from(keys >> 32, keys % 2**32, 1, len(users))

    for number, sums in enumerate(parts):
        if number == 1:
            rows = np.repeat(np.arange(len(users)), len(best_sellers))
            listed = add(rows, np.tile(best_sellers, len(users)))
        elif number != 3 and len(sums.indptr):
            found = best_items(sums[:], listed, accumulator, SHORTLIST)
            listed = add(found.row_ids, found.indices)
    keys = pair_keys(listed.row_ids, listed.indices)
    listed = listed.where(~np.isin(keys, pair_keys(history.row_ids, history.indices)))
    features = np.zeros((len(listed.indices), len(parts)), np.float32)
    for column, sums in enumerate(parts):
        if len(sums.indptr):
            features[:, column] = sums_at(sums[:], listed, accumulator)
    held = held.take(users)
    wanted = pair_keys(held.row_ids, held.indices)
    is_hit = index_of(wanted, pair_keys(listed.row_ids, listed.indices)) >= 0
    return Shortlists(
        listed.indptr, listed.indices, features, is_hit / held.lengths[listed.row_ids]
    )


@kernel
def _gains(shortlists: Shortlists, coefficients: Floats, boost: Floats, prior: Floats) -> Floats:
    """Per user, their hits, each discounted smoothly by rank, which is less noisy than recall."""
    indptr, items, features, worth = shortlists
    gains, scores = np.zeros(len(indptr) - 1), np.empty(len(items), np.float32)
    for user in range(len(gains)):
        entries = range(indptr[user], indptr[user + 1])
        if not worth[indptr[user] : indptr[user + 1]].any():
            continue
        for entry in entries:
            total = 0.0
            for feature in range(len(coefficients)):
                total += coefficients[feature] * features[entry, feature]
            scores[entry] = score_of(total, boost[items[entry]], prior[items[entry]])
        for entry in entries:
            if worth[entry] > 0:
                rank = 0
                for other in entries:
                    rank += scores[other] >= scores[entry]
                gains[user] += worth[entry] * max((rank + 4.0) ** -0.5 - (RANKS + 4.0) ** -0.5, 0)
    return gains
