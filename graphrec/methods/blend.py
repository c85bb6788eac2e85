"""What `hybrid` learns from its held-out slice."""

from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats, empty_csr
from graphrec.engine.blending import SHORTLIST, Weights, choose_weights, shortlist
from graphrec.engine.link_mlp import LinkMlp, find_examples, train
from graphrec.engine.trust.credit import EdgeCredit
from graphrec.engine.trust.neighbourhood import Voters
from graphrec.methods.holdout import Holdout
from graphrec.methods.scoring import search_plan
from graphrec.methods.signals import Signals
from graphrec.model import weighting as votes

MOST_JUDGES = 10_000


class Lessons(NamedTuple):
    """What the held-out slice taught."""

    network: LinkMlp
    weights: Weights
    half_life_days: float | None


def learn(trial: Signals, whole: Signals, holdout: Holdout) -> Lessons:
    """Fit the links' weights, and then the blend, to rank the held-out items that users liked."""
    settings, workers = trial.settings, trial.workers
    held = whole.ratings.where(holdout.held & (whole.ratings.data >= votes.LEAST_PREFERENCE))
    if not len(held.indices):
        return Lessons(LinkMlp.untrained(), Weights(), settings.half_life_days)
    half_life = settings.half_life_days
    if holdout.is_future and half_life is None:
        half_life = max(
            trial.half_lives(), key=lambda days: _likelihood(trial.traits(days).popularity, held)
        )
    blocks = workers.map_blocks("Linking items", trial.candidates(), trial.item_count, trial.block)
    network = train(
        find_examples(blocks, trial.ratings, held, trial.buyers, settings.seed), settings.seed
    )
    links = trial.weigh(network, lambda first, _: blocks[first // trial.block], workers.here)[
        0
    ].rows
    blocks.clear()

    traits, regression = trial.traits(half_life), trial.regression()
    # Exact search finds what the ants do, and takes no seed. A request may choose another depth.
    plan = search_plan(
        settings.model_copy(update={"search": "exact", "depth": 2}),
        np.ones((1, 1), np.float32),
        True,
    )
    # Clusters, affinity and credit have next to no say in the blend, so the trial does without.
    trust = trial.builder(np.zeros(trial.item_count, np.int32)).trust(
        lambda users: empty_csr(len(users)), trial.facts.follows, EdgeCredit.none()
    )
    voters = Voters(trust.graph, plan, trial.history(1.0), np.empty(0, np.int32))
    judges = np.flatnonzero((held.lengths > 0) & (trial.ratings.lengths > 0))[:MOST_JUDGES]
    best_sellers = np.argsort(-traits.popularity, kind="stable")[:SHORTLIST].astype(np.int32)
    trials = workers.map_blocks(
        "Fitting the blend",
        lambda first, stop: shortlist(
            voters, links, regression, held, best_sellers, judges[first:stop]
        ),
        len(judges),
    )
    return Lessons(network, choose_weights(trials, traits), half_life)


def _likelihood(popularity: Floats, held: Csr) -> float:
    smoothed = popularity + 0.1 * popularity.mean() + 1e-12
    return float(np.log(smoothed[held.indices] / smoothed.sum()).sum())
