"""What events are worth: ratings on one scale, faded by age."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graphrec.core.columns import constant
from graphrec.core.event_kinds import kind_weights
from graphrec.core.rating_scale import plausible_bounds, usual_range
from graphrec.core.sparse import Csr, Floats
from graphrec.engine.trust.direct import normalise
from graphrec.errors import InputError
from graphrec.model.facts import DAY, LIKE, Credit, Facts
from graphrec.model.history import history_of
from graphrec.model.outliers import usual_span
from graphrec.model.specs import WEIGHTING
from graphrec.model.tables import Table
from graphrec.settings import Settings

# A normalised rating below the middle of the scale promotes nothing.
LEAST_PREFERENCE = 0.5
# With fewer likes than this, the highest rating is taken for a slip, such as 55 for 5.
LEAST_LIKED_SHARE = 0.1
# However old, a vote stays above zero, which means no vote.
LEAST_WEIGHT = 1e-9


def rating_scale(given: Csr, settings: Settings) -> tuple[float, float]:
    return settings.rating_scale or usual_range(given.data, given.row_ids)


def on_one_scale(facts: Facts, settings: Settings) -> Facts:
    """A rating that lies off the scale counts as none, and a like as the top rating."""
    events = facts.events
    if np.isnan(events.ratings).all():
        return facts
    if not settings.rating_scale:
        bottom, top = plausible_bounds(events.ratings, events.users)
        if (is_slip := (events.ratings < bottom) | (events.ratings > top)).any():
            events = events._replace(ratings=np.where(is_slip, np.nan, events.ratings))
            facts = replace(facts, events=events)
    _, top = settings.rating_scale or usual_range(events.ratings, events.users)
    return with_likes(facts, top)


def passing(facts: Facts, settings: Settings, other_kinds: Collection[str] = ()) -> Facts:
    """The facts that pass the cut-off time and the filters. Undated events pass any cut-off.

    `other_kinds` are the shop's kinds of event, where these facts are only some of its own.
    """
    if weights := kind_weights({*facts.kinds, *other_kinds}, settings.event_weights):
        counted = ~np.isin(facts.kinds, [kind for kind, weight in weights.items() if not weight])
        facts = replace(facts if counted.all() else facts.keeping(counted), kind_weights=weights)
    if settings.until:
        facts = facts.keeping(~(facts.events.at > round(settings.until.timestamp() * 1000)))
        facts = replace(facts, credit=Credit.none())
    if settings.require_rating:
        facts = facts.keeping(~np.isnan(facts.events.ratings) | (facts.kinds == LIKE))
    if settings.min_interactions > 1:
        owned = np.bincount(facts.pairs.users, minlength=len(facts.user_keys))
        facts = facts.keeping(owned[facts.events.users] >= settings.min_interactions)
    return facts


def with_likes(facts: Facts, top: float) -> Facts:
    """A like counts as the `top` rating."""
    likes = (facts.kinds == LIKE) & np.isnan(facts.events.ratings)
    if not likes.any():
        return facts
    ratings = np.where(likes, top, facts.events.ratings)
    return replace(facts, events=facts.events._replace(ratings=ratings))


class Scale(NamedTuple):
    """For likings it reaches down to `floor`, so that 4 stars is no dislike among only 4s and 5s.

    `mean` is NaN where there are no ratings.
    """

    low: float
    high: float
    floor: float
    mean: float

    @classmethod
    def of(cls, given: Csr, settings: Settings) -> Scale:
        rated = given.without_nan()
        low, high = rating_scale(rated, settings)
        floor = low if settings.rating_scale or low == high else min(low, 1)
        mean = rated.data.clip(low, high).mean(dtype=float) if len(rated.data) else np.nan
        scale, count = cls(low, high, floor, float(mean)), len(rated.data)
        liked = np.count_nonzero(scale.likings(rated).data >= LEAST_PREFERENCE)
        if not settings.rating_scale and liked < LEAST_LIKED_SHARE * count:
            raise InputError(
                f"The ratings run from {low:g} to {high:g}, but only {liked:,} of {count:,} are in "
                "the upper half, so nearly all would count as dislikes. Correct the highest ones, "
                "or give the scale, as in --set 'rating_scale=[1, 5]'."
            )
        return scale

    @property
    def middle(self) -> float:
        """The least rating that is a like."""
        return self.floor + LEAST_PREFERENCE * (self.high - self.floor)

    def covers(self, ratings: Collection[float]) -> bool:
        return not np.isnan(self.mean) and self.low <= min(ratings) <= max(ratings) <= self.high

    def normalised(self, given: Csr) -> Csr:
        return given.with_data(normalise(given.data, (self.low, self.high), self.mean))

    def likings(self, given: Csr) -> Csr:
        """An interaction with no rating is never a dislike."""
        values = normalise(given.data, (self.floor, self.high), self.mean)
        unrated = np.isnan(given.data)
        return given.with_data(np.where(unrated, np.maximum(values, LEAST_PREFERENCE), values))


class TimeDecay(NamedTuple):
    """A weight halves with each `half_life` before `newest`. An undated pair takes the mean.

    `newest` is the end of the usual dates, so a few later rows cannot make all others old.
    """

    half_life: float = np.inf
    newest: float = 0.0
    undated: float = 1.0

    @classmethod
    def of(cls, facts: Facts, half_life_days: float | None) -> TimeDecay:
        if half_life_days is None:
            return cls()
        if not len(times := facts.pairs.at[~np.isnan(facts.pairs.at)]):
            raise InputError("half_life_days needs dates, and the interactions have none.")
        dated = cls(half_life_days * DAY, usual_span(facts.pairs.at, facts.pairs.users)[1])
        return dated._replace(undated=float(dated.weights(times).mean()))

    def of_pairs(self, facts: Facts) -> Floats:
        """Each pair's weight, by its age and its kinds of event."""
        return self.weights(facts.pairs.at) * abs(facts.pair_weights)

    def weights(self, times: Floats) -> Floats:
        if np.isinf(self.half_life):
            return constant(1.0, len(times))
        weights = 0.5 ** ((self.newest - times).clip(0) / self.half_life)
        return np.where(np.isnan(weights), self.undated, weights).clip(LEAST_WEIGHT)


class EventWeighting(NamedTuple):
    """How a build reads ratings and dates. Updates keep to it until the next build."""

    scale: Scale
    decay: TimeDecay

    @classmethod
    def of(cls, facts: Facts, settings: Settings) -> EventWeighting:
        scale = Scale.of(facts.given, settings)
        return cls(scale, TimeDecay.of(facts, settings.half_life_days))

    def ratings(self, facts: Facts) -> Csr:
        """What trust is computed from."""
        return _lowest_if_undone(self.scale.normalised(facts.given), facts)

    def likings(self, facts: Facts) -> Csr:
        return _lowest_if_undone(self.scale.likings(facts.given), facts)

    def votes(self, facts: Facts) -> Csr:
        """What each user's liked items are worth."""
        likings = self.likings(facts)
        weighted = likings.with_data(likings.data * self.decay.of_pairs(facts))
        return weighted.where(likings.data >= LEAST_PREFERENCE)

    def history(self, facts: Facts) -> Table:
        """Each user's items by weight. The root brings likes closer together: that someone chose
        an item says more than its stars.
        """
        likings, weights = self.likings(facts), self.decay.of_pairs(facts) * _lifts(facts)
        is_liked = likings.data >= LEAST_PREFERENCE
        likes = np.where(is_liked, np.sqrt(likings.data) * weights, 0).astype(np.float32)
        dislikes = np.where(is_liked, 0, weights).astype(np.float32)
        del likings, weights
        return history_of(facts, likes, dislikes)

    def table(self) -> Table:
        return WEIGHTING.table(scale=self.scale, decay=self.decay)

    @classmethod
    def from_table(cls, table: Table) -> EventWeighting:
        return cls(Scale(*table["scale"].tolist()), TimeDecay(*table["decay"].tolist()))


def _lifts(facts: Facts) -> Floats:
    """A factor on each pair's weight. The weightiest events of a user's last day count in full, as
    a session's do, so that today's views are not drowned by an old order.
    """
    pairs, events = facts.pairs, facts.events
    if not facts.kind_weights:
        return constant(1.0, len(pairs.users))
    newest, strongest = np.full(len(facts.user_keys), -np.inf), np.zeros(len(facts.user_keys))
    np.fmax.at(newest, events.users, events.at)
    is_recent = events.at > newest[events.users] - DAY
    np.maximum.at(strongest, events.users, facts.event_weights * is_recent)
    is_lifted = (pairs.at > newest[pairs.users] - DAY) & (facts.pair_weights > 0)
    is_lifted &= strongest[pairs.users] > 0
    against = np.maximum(strongest[pairs.users], facts.pair_weights)
    return 1 / np.where(is_lifted, against.clip(max=1), 1)


def _lowest_if_undone(ratings: Csr, facts: Facts) -> Csr:
    return (
        ratings.with_data(ratings.data * (facts.pair_weights > 0))
        if facts.kind_weights
        else ratings
    )


def votes_of(facts: Facts, settings: Settings) -> Csr:
    return EventWeighting.of(facts, settings).votes(facts)
