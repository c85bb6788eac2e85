"""The weight of a link, learned from which links led to held-out items.

The next item is modelled as the end of one link, drawn by weight from those of the user's items.
So a score is a plain sum over links, and each link's share of it is exact. A weight is the guess
times the exponential of a small network over the link's features.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.core.sparse import Csr, Floats, Ints, index_of
from graphrec.core.workers import Workers
from graphrec.engine.kernel import find_entries
from graphrec.engine.link_candidates import COSINE, GUESS, CandidatePairs
from graphrec.engine.linker import Linker

HIDDEN, INPUTS = 16, 9
ITERATIONS = 120
# The pull toward the guess, as if from this many held-out items.
L2 = 10
MOST_LOOKUPS, SAMPLED_LINKS = 150_000, 60_000
# A reseller or a test account would use up all the lookups.
LONGEST_HISTORY = 2500
SIZE = INPUTS + (INPUTS + 2) * HIDDEN


class LinkMlp(NamedTuple):
    """`centre` and `spread` standardise the inputs."""

    parameters: Floats
    centre: Floats
    spread: Floats

    @classmethod
    def untrained(cls) -> LinkMlp:
        return cls(np.zeros(SIZE), np.zeros((INPUTS, 1), "f4"), np.ones((INPUTS, 1), "f4"))

    def weigh(self, candidates: CandidatePairs, sources: Ints, buyers: Floats) -> Csr:
        """`sources` holds the item of each row of the candidates."""
        rows = candidates.links
        source_buyers = np.repeat(buyers[sources], rows.lengths)
        inputs = _inputs(candidates.features, source_buyers, buyers[rows.indices])
        inputs -= self.centre
        inputs /= self.spread
        # No held-out item was reached from an item without buyers, so there the guess stands.
        outputs = _forward(self.parameters, inputs)[0] * (source_buyers > 0)
        weights = rows.data * np.exp(outputs.clip(-20, 20))
        return rows.with_data(weights)


def _inputs(features: Floats, source_buyers: Floats, target_buyers: Floats) -> Floats:
    inputs = np.empty((INPUTS, features.shape[1]), np.float32)
    inputs[:6], inputs[6], inputs[7] = features, source_buyers, target_buyers
    inputs[:8] += np.array([[1e-3] * 4 + [1e-2, 1e-9, 1, 1]], np.float32).T
    np.log(inputs[:8], out=inputs[:8])
    inputs[8] = features[COSINE]
    return inputs


def _layers(parameters: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    linear, inner, bias, outer = np.split(
        parameters.astype(np.float32), np.cumsum([INPUTS, INPUTS * HIDDEN, HIDDEN])
    )
    return linear, inner.reshape(HIDDEN, INPUTS), bias[:, None], outer


def _forward(parameters: Floats, inputs: Floats) -> tuple[Floats, Floats]:
    linear, inner, bias, outer = _layers(parameters)
    hidden = inner @ inputs
    hidden += bias
    np.maximum(hidden, 0, out=hidden)
    return linear @ inputs + outer @ hidden, hidden


# Links' features, their two items, and one more column.
type _Links = tuple[Floats, Ints, Ints, NDArray[Any]]


class Examples(NamedTuple):
    """Links that led to a held-out item, each with the number of that item; then links drawn from
    all that could have, each with the inverse of its chance of being drawn.
    """

    inputs: Floats
    guesses: Floats
    targets: Ints
    importances: Floats


def find_examples(
    linker: Linker, history: Csr, held: Csr, buyers: Floats, seed: int, workers: Workers
) -> Examples:
    """`history` and `held` are user by item. No more than a block of candidates is held at once."""
    random = np.random.default_rng(seed)
    order = random.permutation(len(held.indices))
    order = order[history.lengths[held.row_ids[order]] <= LONGEST_HISTORY]
    order = order[np.cumsum(history.lengths[held.row_ids[order]]) <= MOST_LOOKUPS]
    asked = history.take(held.row_ids[order])
    by_item = np.argsort(asked.indices, kind="stable")
    sources, targets = asked.indices[by_item], asked.row_ids[by_item]
    wanted = held.indices[order][targets]
    use = np.bincount(asked.indices, 1 / asked.lengths[asked.row_ids], len(buyers))

    def with_odds(first: int, stop: int) -> tuple[Ints, CandidatePairs, Floats]:
        items, block = linker.some(first, stop, use > 0)
        return items, block, use[items][block.links.row_ids] * np.sqrt(block.links.data)

    sums = linker.over_blocks("Linking items", lambda *span: with_odds(*span)[2].sum(), workers)
    totals = np.array(list(sums))
    stride = sum(totals) / SAMPLED_LINKS
    offsets = np.zeros(len(totals))
    offsets[totals > 0] = random.random(np.count_nonzero(totals)) * stride

    def examples_in(first: int, stop: int) -> tuple[_Links, _Links]:
        items, block, odds = with_odds(first, stop)
        rows, own = block.links, slice(*np.searchsorted(sources, [first, stop]))
        found = find_entries(rows, index_of(items, sources[own]), wanted[own])
        hits, is_hit = found[found >= 0], found >= 0
        led = (
            block.features[:, hits],
            sources[own][is_hit],
            rows.indices[hits],
            targets[own][is_hit],
        )
        running, offset = np.cumsum(odds), offsets[first // linker.block_size]
        marks = np.arange(offset, running[-1], stride) if odds.any() else running[:0]
        drawn = np.searchsorted(running, marks)
        owners = items[np.searchsorted(rows.indptr, drawn, "right") - 1]
        importances = use[owners] / odds[drawn]
        return led, (block.features[:, drawn], owners, rows.indices[drawn], importances)

    led, drawn = zip(*linker.over_blocks("Drawing links", examples_in, workers), strict=True)
    features, starts, ends = (
        np.concatenate(part, axis=-1) for part in list(zip(*led, *drawn, strict=True))[:3]
    )
    numbers = np.unique(np.concatenate([part[3] for part in led]), return_inverse=True)[1]
    importances = np.concatenate([part[3] for part in drawn])
    return Examples(
        _inputs(features, buyers[starts], buyers[ends]), features[GUESS], numbers, importances
    )


def train(examples: Examples, seed: int) -> LinkMlp:
    """Maximum likelihood, by L-BFGS."""
    from scipy.optimize import minimize

    if not len(examples.targets) or not len(examples.importances):
        return LinkMlp.untrained()
    centre = examples.inputs.mean(axis=1, keepdims=True)
    spread = examples.inputs.std(axis=1, keepdims=True) + np.float32(0.01)
    loss = loss_of(examples._replace(inputs=(examples.inputs - centre) / spread))
    start = np.random.default_rng(seed).normal(0, 0.2, SIZE) * (np.arange(SIZE) >= INPUTS)
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS})
    return LinkMlp(found.x, centre, spread)


def loss_of(examples: Examples) -> Callable[[Floats], tuple[float, Floats]]:
    """From parameters to the penalised negative log-likelihood, and its gradient."""
    inputs, guesses, targets, importances = examples
    led, count = len(targets), targets.max() + 1

    def loss(parameters: Floats) -> tuple[float, Floats]:
        outputs, hidden = _forward(parameters, inputs)
        weights = guesses * np.exp(outputs.astype(np.float64))
        reached, total = np.bincount(targets, weights[:led]), weights[led:] @ importances
        slopes = np.concatenate(
            [-weights[:led] / reached[targets] / count, weights[led:] * importances / total]
        ).astype(np.float32)
        outer, active = _layers(parameters)[3], np.sign(hidden) * slopes
        parts = (
            inputs @ slopes,
            (active @ inputs.T * outer[:, None]).ravel(),
            active.sum(axis=1) * outer,
            hidden @ slopes,
        )
        value = np.log(total) - np.log(reached).mean() + L2 / count * parameters @ parameters
        gradient: Floats = np.concatenate(parts)
        return float(value), gradient + 2 * L2 / count * parameters

    return loss
