"""The weights of the signals, chosen by how high they rank held-out items."""

from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints
from graphrec.engine.kernel import kernel, roughly_largest
from graphrec.engine.ranking import Blend, add_links, add_votes, clear, new_tally, vote_weights
from graphrec.engine.trust.neighbourhood import Voters, find_neighbourhood


class Weights(NamedTuple):
    """The defaults stand where held-out items give no clear reason to leave them."""

    links: float = 1.0
    regression: float = 0.0
    direct: float = 0.1
    far: float = 0.03
    prior: float = 0.0
    popularity: float = 0.0
    momentum: float = 0.0
    dislikes: float = 0.0


# Trust never drops to nothing, so that edges and their pheromone always have a say.
CHOICES = {
    "regression": (0, 0.1, 0.3, 1, 3, 10, 30),
    "direct": (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20),
    "prior": (0, 0.3, 1, 3, 10, 30, 100),
    "momentum": (0, 0.25, 0.5, 1, 2),
    "links": (0.03, 0.1, 0.3, 0.5, 1, 2, 4),
    "far": (0.005, 0.01, 0.03, 0.1, 0.3, 1, 3, 10),
    "popularity": (-0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.4),
    "dislikes": (0, 0.25, 0.5),
}
ROUNDS, SHORTLIST, RANKS = 3, 50, 40
# A weight moves only for a gain of this many standard errors.
DOUBT = 1.0
SIGNALS = 6


class Traits(NamedTuple):
    """Per item. `momentum` is recent over all-time popularity; `quality` is 1 unless most raters
    dislike the item.
    """

    buyers: Floats
    momentum: Floats
    quality: Floats
    popularity: Floats

    def factors(self, weights: Weights) -> Floats:
        appeal = ((self.buyers + 1) / (self.buyers.mean() + 1)) ** weights.popularity
        return np.asarray(appeal * self.momentum**weights.momentum * self.quality, np.float32)

    def unsold_factor(self, weights: Weights) -> np.float32:
        return np.float32((self.buyers.mean() + 1) ** -weights.popularity)

    def blend(self, weights: Weights) -> Blend:
        prior = weights.prior / max(float(self.popularity.sum()), 1e-9)
        return Blend(float(weights.direct), float(weights.far), prior, self.factors(weights))


class Trials(NamedTuple):
    """Per user, a shortlist of items with their signals, and 1 / held-out items for each hit."""

    indptr: Ints
    items: Ints
    signals: Floats
    worth: Floats


@kernel
def shortlist(
    voters: Voters, links: Csr, regression: Csr, held: Csr, best_sellers: Ints, users: Ints
) -> Trials:
    """The signals are links from likes and from dislikes, the same of the regression, and the
    votes of direct and of far neighbours. Users whose shortlist has no hit are left out.
    """
    item_count, most = len(links.indptr) - 1, SIGNALS * SHORTLIST + len(best_sellers)
    tally, scratch = new_tally(item_count), np.full(len(held.indptr) - 1, -1, np.int32)
    table, listed = np.zeros((item_count, SIGNALS), np.float32), np.zeros(item_count, np.bool_)
    starts, items = np.zeros(len(users) + 1, np.int64), np.empty(len(users) * most, np.int32)
    signals, worth = np.empty((len(items), SIGNALS), np.float32), np.zeros(len(items), np.float32)
    kept, one = 0, np.ones(1, np.float32)
    for user in users:
        own = slice(voters.preferences.indptr[user], voters.preferences.indptr[user + 1])
        history, likings = voters.preferences.indices[own], voters.preferences.data[own]
        neighbours = find_neighbourhood(voters, user, 0, scratch)
        listed[history], size, written = True, starts[kept], [history[:0]]
        for signal in range(SIGNALS):
            if signal < 4:
                side = np.flatnonzero(likings > 0 if signal % 2 == 0 else likings <= 0)
                add_links(tally, history[side], likings[side], links if signal < 2 else regression)
            else:
                blend = Blend(5.0 - signal, signal - 4.0, 0.0, one)
                weights = vote_weights(neighbours, blend, voters.graph.trust)
                add_votes(tally, neighbours, weights, voters)
            touched = tally.items[: tally.size[0]].copy()
            values = tally.scores[touched].astype(np.float32)
            clear(tally)
            written.append(touched)
            for slot, item in enumerate(touched):
                table[item, signal] = values[slot]
                values[slot] *= not listed[item]
            chosen = (
                best_sellers
                if signal == 1
                else touched[roughly_largest(values, SHORTLIST * (signal != 3))]
            )
            for item in chosen:
                if not listed[item]:
                    listed[item], items[size] = True, item
                    size += 1
        wanted, hits = held.indices[held.indptr[user] : held.indptr[user + 1]], 0
        listed[history] = False
        for item in wanted:
            listed[item] = False
        for slot in range(starts[kept], size):
            signals[slot] = table[items[slot]]
            worth[slot] = (not listed[items[slot]]) / len(wanted)
            hits += not listed[items[slot]]
            listed[items[slot]] = False
        for signal, touched in enumerate(written[1:]):
            for item in touched:
                table[item, signal] = 0
        if hits:
            kept += 1
            starts[kept] = size
    size = starts[kept]
    return Trials(
        starts[: kept + 1], items[:size].copy(), signals[:size].copy(), worth[:size].copy()
    )


@kernel
def _gains(trials: Trials, coefficients: Floats, factors: Floats, priors: Floats) -> Floats:
    """Per user, their hits, each discounted by its rank."""
    starts, items, signals, worth = trials
    gains, scores = np.zeros(len(starts) - 1), np.empty(len(items), np.float32)
    for slot in range(len(items)):
        total = np.float32(0)
        for signal in range(SIGNALS):
            total += coefficients[signal] * signals[slot, signal]
        item = np.uint32(items[slot])
        scores[slot] = total * factors[item] + priors[item]
    for user in range(len(gains)):
        own = scores[starts[user] : starts[user + 1]]
        for slot in range(starts[user], starts[user + 1]):
            if worth[slot] > 0:
                rank, score = 0, scores[slot]
                for rival in range(len(own)):
                    rank += own[rival] >= score
                gains[user] += worth[slot] * max(
                    1 / np.sqrt(rank + 4.0) - 1 / np.sqrt(RANKS + 4.0), 0.0
                )
    return gains


def choose_weights(blocks: list[Trials], traits: Traits) -> Weights:
    """Coordinate search. Hits are discounted smoothly by rank, which is less noisy than recall."""

    def gains(weights: Weights) -> Floats:
        blend, liked = traits.blend(weights), np.array([1, weights.dislikes])
        coefficients = np.array(
            [*weights.links * liked, *weights.regression * liked, *blend[:2]], "f4"
        )
        priors = (blend.prior * traits.popularity).astype(np.float32)
        return np.concatenate(
            [_gains(block, coefficients, blend.item_factors, priors) for block in blocks]
        )

    best = Weights()
    known = {best: gains(best)}
    for _ in range(ROUNDS):
        for name, values in CHOICES.items():
            rivals = [best._replace(**{name: float(value)}) for value in values]
            known |= {rival: gains(rival) for rival in rivals if rival not in known}
            leads = [known[rival] - known[best] for rival in rivals]
            sure = [lead.sum() - DOUBT * np.sqrt(lead @ lead) for lead in leads]
            best = rivals[int(np.argmax(sure))] if max(sure) > 1e-9 else best
    return best
