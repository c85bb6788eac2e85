"""The weights of all signals, fitted together to rank the validation set.

An item's chance of being the held-out one is modelled as in proportion to (1 + score) to some
power, among a shortlist. That keeps the order of the scores, which are the ones that lists use.
"""

from copy import copy
from itertools import compress
from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import (
    Csr,
    Floats,
    Ints,
    Mask,
    csr_from,
    empty_csr,
    pair_keys,
    run_starts,
    stacked,
)
from graphrec.core.workers import Workers
from graphrec.engine import buffers
from graphrec.engine.kernel import highest, kernel
from graphrec.engine.ranking import NO_SUMS, best_items, score_of, sums_at
from graphrec.methods.validation import Validation
from graphrec.model.model import Model, Weights
from graphrec.model.specs import POPULARITY
from graphrec.settings import Settings, make_settings
from graphrec.signals.popularity import ItemFeatures, Popularity, boost_of
from graphrec.signals.ranker import Ranker
from graphrec.signals.registry import SIGNALS
from graphrec.signals.repeats import Repeats
from graphrec.signals.sequence import Next
from graphrec.signals.trails import Trails

# From each signal, and of the best-sellers.
SHORTLIST = 50
ITERATIONS = 40
# Added to each chance, so that items which no list could find have little say.
LUCK = 0.05
# The pull of each weight's logarithm toward its start.
L2 = 0.1
# The other parameters: the logarithms of the prior's weight, now and in the past; the boost's two
# exponents; and the logarithms of a scale for all scores, and of their power.
REST_START = (-1.2, -1.2, 0, 0, 0, 0.7)
REST_L2 = (L2, L2, 3, 1, 0.03, 0.3)
REST_REACH = (12, 12, 2, 2, 12, 2.5)
# The scale starts where a list's best score is about this.
FIRST_BEST = 30
# The signals of sequence stay where they beat trails by this many standard errors.
MIN_Z = 2
# With so many users to judge by, a part that gives less of their hits' scores is dropped.
ENOUGH_USERS, LEAST_SHARE = 200, 0.02

type Part = tuple[str, str]


class Shortlists(NamedTuple):
    """User by item. An entry has a feature for each part that is fitted, and a gain, which is
    1 / the user's held-out items if it is one of them.
    """

    indptr: Ints
    items: Ints
    features: Floats
    gains: Floats
    is_past: Mask


def fit_weights(
    model: Model, validation: Validation, allow_repeats: bool, settings: Settings, workers: Workers
) -> Weights:
    """From the model's own weights."""
    held = validation.held if allow_repeats else validation.new
    excluded = empty_csr(held.n_rows) if allow_repeats else validation.seen
    start, users = model.blend.weights, validation.users[held.lengths[validation.users] > 0]
    # A request may choose another search, which must not change what was fitted.
    search = make_settings().model_dump(include={"search", "depth"})
    ranker = Ranker(model, settings.model_copy(update=search))
    # Where some users' items lie in the future, today's best-sellers say nothing of the others'.
    is_past = (validation.future.lengths == 0) & (len(validation.future.indices) > 0)

    def block(first: int, stop: int) -> Shortlists:
        return _shortlists(ranker, users[first:stop], held, excluded, is_past)

    if not len(users):
        return start
    lists = Shortlists._make(stacked(workers.stream_blocks("Fitting the blend", block, len(users))))
    if not len(lists.items):
        return start
    parts = _parts(start)
    weights = np.array([start[signal][part] for signal, part in parts])
    best = Objective(lists, ItemFeatures.of(model), weights, parts).minimised()
    if len(lists.indptr) <= ENOUGH_USERS:
        # A user's own items could not be offered, and so those parts had no say.
        is_own = np.array([signal == Repeats.name for signal, _ in parts], np.bool_)
        if (is_idle := is_own & ~lists.features.any(axis=0)).any():
            best = best.with_only(~is_idle)
    else:
        best = best.with_only(_worth_keeping(best))
        if Trails.name in start:
            best = _on_trails_where_they_tie(best)
    return best.named(start)


def _on_trails_where_they_tie(best: Objective) -> Objective:
    """Trails and the signals of sequence count the same steps, but only trails say whose."""
    is_kept = np.array([not issubclass(SIGNALS[signal], Next) for signal, _ in best.parts])
    if is_kept.all():
        return best
    without = best.with_only(is_kept)
    gaps = without.losses() - best.losses()
    return without if gaps.sum() < MIN_Z * np.sqrt(gaps @ gaps) else best


def _parts(weights: Weights) -> list[Part]:
    """Those that give sums, and are to be fitted."""
    signals = (signal for signal in weights if signal != Popularity.name)
    return [(signal, part) for signal in signals for part, own in weights[signal].items() if own]


def _worth_keeping(fit: Objective) -> Mask:
    """Parts with a share in the scores. A signal keeps its best part if it is essential, or if all
    its parts together have half that share.
    """
    shares, signals = fit.shares()[:-1], np.array([signal for signal, _ in fit.parts])
    is_kept = shares >= LEAST_SHARE
    for name in set(signals.tolist()):
        if SIGNALS[name].is_essential or shares[signals == name].sum() >= LEAST_SHARE / 2:
            is_kept[np.where(signals == name, shares, -1).argmax()] = True
    return is_kept


class Objective:
    """Its parameters are the logarithm of each part's weight, and then the rest."""

    def __init__(
        self, lists: Shortlists, items: ItemFeatures, weights: Floats, parts: list[Part]
    ) -> None:
        self.parts = parts
        self._lists = lists
        self._logs, self._approval, self._share = (column[lists.items] for column in items)
        # Each entry has today's trend and prior, or else a prior by all-time sales.
        self._logs[lists.is_past, 1] = 0
        sales = np.exp(items.logs[:, 0])
        self._past_share = (sales / sales.sum())[lists.items] * lists.is_past * items.share.any()
        self._share *= ~lists.is_past
        self._start = np.append(np.log(weights), REST_START)
        self.found = self._start.copy()
        self._start[-2] = self.found[-2] = np.log(FIRST_BEST / self._usual_best())
        self._pulls = np.append(np.full(len(parts), L2), REST_L2)

    def minimised(self) -> Objective:
        from scipy.optimize import minimize

        reach = np.append(np.full(len(self.parts), 12), REST_REACH)
        bounds = np.column_stack([self._start - reach, self._start + reach])
        options = {"maxiter": ITERATIONS}
        self.found = minimize(
            self, self.found, jac=True, method="L-BFGS-B", bounds=bounds, options=options
        ).x
        return self

    def with_only(self, is_kept: Mask) -> Objective:
        """Minimised again, without the other parts."""
        fewer, parameters = copy(self), np.append(is_kept, np.ones(len(REST_START), np.bool_))
        fewer.parts = list(compress(self.parts, is_kept))
        fewer._lists = self._lists._replace(
            features=np.ascontiguousarray(self._lists.features[:, is_kept])
        )
        fewer.found, fewer._start = self.found[parameters], self._start[parameters]
        fewer._pulls = self._pulls[parameters]
        return fewer.minimised()

    def shares(self) -> Floats:
        """Each part's mean share in the scores of hits, and then the prior's."""
        hits, terms = self._lists.gains > 0, self._terms(self.found)
        sums = self._lists.features[hits] * terms.weights * terms.boost[hits, None]
        sizes = abs(np.column_stack([sums, terms.prior[hits]]))
        return np.asarray((sizes / (sizes.sum(axis=1, keepdims=True) + 1e-30)).mean(axis=0))

    def losses(self) -> Floats:
        return self._loss(self._terms(self.found))[0]

    def named(self, start: Weights) -> Weights:
        """Scaled so that a list's best score is about 1."""
        terms, usual = self._terms(self.found), self._usual_best()
        weights = {signal: dict.fromkeys(own, 0.0) for signal, own in start.items()}
        for (signal, part), value in zip(self.parts, terms.weights.tolist(), strict=True):
            weights[signal][part] = value / usual
        if Popularity.name in weights:
            sales, trend = self.found[-4:-2].tolist()
            prior = float(terms.priors[0]) / usual
            weights[Popularity.name] = {"prior": prior, "sales": sales, "trend": trend}
        return {
            s: {part: float(f"{w:.4g}") for part, w in own.items()} for s, own in weights.items()
        }

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        """The penalised loss for each user, and its gradient."""
        terms = self._terms(parameters)
        losses, slopes, by_power = self._loss(terms)
        by_total = slopes * terms.boost
        by_weights = np.append(
            by_total @ self._lists.features * terms.weights,
            np.array([slopes @ self._share, slopes @ self._past_share]) * terms.priors,
        )
        by_exponents = (by_total * terms.totals) @ self._logs
        gradient = np.array([*by_weights, *by_exponents, by_weights.sum(), by_power * terms.power])
        moved = parameters - self._start
        loss = losses.sum() + self._pulls @ moved**2
        return float(loss) / len(losses), (gradient + 2 * self._pulls * moved) / len(losses)

    def _terms(self, parameters: Floats) -> _Terms:
        scaled = np.exp(parameters[:-4] + parameters[-2]).astype(np.float32)
        weights, priors = scaled[:-2], scaled[-2:]
        boost = boost_of(self._logs, self._approval, *parameters[-4:-2])
        prior = self._share * priors[0] + self._past_share * priors[1]
        totals = self._lists.features @ weights
        return _Terms(weights, priors, totals, boost, prior, float(np.exp(parameters[-1])))

    def _loss(self, terms: _Terms) -> tuple[Floats, Floats, float]:
        return _loss(self._lists.indptr, self._lists.gains, *terms[2:], LUCK)

    def _usual_best(self) -> float:
        terms = self._terms(self.found)
        best = np.maximum.reduceat(
            terms.totals * terms.boost + terms.prior, self._lists.indptr[:-1]
        )
        return max(float(best.mean()), 1e-9)


class _Terms(NamedTuple):
    weights: Floats
    priors: Floats
    totals: Floats
    boost: Floats
    prior: Floats
    power: float


def _shortlists(ranker: Ranker, users: Ints, held: Csr, excluded: Csr, is_past: Mask) -> Shortlists:
    """Each signal's best items, and the best-sellers. Users with no hit among them are left out."""
    model = ranker.model
    assert isinstance(model, Model)
    queries = ranker.queries(model.user_keys[users])
    accumulator = buffers.accumulator(len(model.items))
    held, excluded = held.take(users), excluded.take(users)
    best_sellers = np.argsort(-model.table(POPULARITY)["popularity"], kind="stable")[:SHORTLIST]
    cells = [pair_keys(np.arange(len(users))[:, None], best_sellers).ravel()]
    starts = {
        signal: np.array(list(model.blend.weights[signal.name].values()), float)
        for signal in ranker.signals
        if not isinstance(signal, Popularity)
    }
    for signal, start in starts.items():
        best = best_items(
            signal.score(model, queries, start).sums[:], excluded, accumulator, SHORTLIST
        )
        cells.append(pair_keys(best.row_ids, best.indices))
    keys = np.sort(np.concatenate(cells))
    keys = keys[run_starts(keys)[:-1]]
    listed = csr_from(keys >> 32, keys % 2**32, 1, len(users))
    listed = listed.where(~listed.is_in(excluded))
    is_hit = listed.is_in(held)
    judged = np.unique(listed.row_ids[is_hit])
    gains = (is_hit / held.lengths[listed.row_ids])[np.isin(listed.row_ids, judged)]
    listed = listed.take(judged)
    features = [np.empty((len(gains), 0), np.float32)]
    queries = ranker.queries(model.user_keys[users[judged]])
    for signal, start in starts.items():
        for unit in np.eye(len(start))[start > 0]:
            sums = signal.score(model, queries, unit).sums if len(judged) else NO_SUMS
            features.append(sums_at(sums[:], listed, accumulator)[:, None])
    return Shortlists(
        listed.indptr,
        listed.indices,
        np.hstack(features),
        gains,
        is_past[users[judged]][listed.row_ids],
    )


@kernel
def _loss(
    indptr: Ints,
    gains: Floats,
    totals: Floats,
    boost: Floats,
    prior: Floats,
    power: float,
    luck: float,
) -> tuple[Floats, Floats, float]:
    """Minus each user's log-likelihood, and its slope by each score and by the power."""
    slopes, scores = np.zeros(len(gains), np.float32), np.empty(len(gains), np.float32)
    logs, odds = np.empty(len(gains), np.float32), np.empty(len(gains), np.float32)
    losses, by_power = np.zeros(len(indptr) - 1), 0.0
    for user in range(len(indptr) - 1):
        first, stop = indptr[user], indptr[user + 1]
        for entry in range(first, stop):
            scores[entry] = score_of(totals[entry], boost[entry], prior[entry])
            logs[entry] = np.log(np.float32(1) + scores[entry])
        top, all_odds, pull = highest(logs[first:stop], logs[first]), 0.0, 0.0
        for entry in range(first, stop):
            odds[entry] = np.exp(np.float32(power) * (logs[entry] - top))
            all_odds += odds[entry]
        for entry in range(first, stop):
            if gains[entry] > 0:
                chance = odds[entry] / all_odds
                lucky = chance + luck * gains[entry]
                losses[user] -= gains[entry] * np.log(lucky)
                slopes[entry] = -gains[entry] * chance / lucky
                pull -= slopes[entry]
        for entry in range(first, stop):
            by_log = slopes[entry] + pull * odds[entry] / all_odds
            by_power += by_log * logs[entry]
            slopes[entry] = by_log * power / (1 + scores[entry]) if scores[entry] > 0 else 0
    return losses, slopes, by_power
