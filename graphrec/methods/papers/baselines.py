"""The papers' neighbour baselines."""

from graphrec.engine.concept_similarity import overlap
from graphrec.engine.user_knn import COSINE, PEARSON, SHARE, Likeness
from graphrec.methods.papers.collaborative import Evidence, by_ratings, collaborative
from graphrec.methods.papers.stubcf import propagated


def correlation(evidence: Evidence) -> Likeness:
    return evidence.co_rating(PEARSON if evidence.is_rated else COSINE)


def correlation_and_semantics(evidence: Evidence) -> Likeness:
    """Half correlation, and half the cosine of the users' concept vectors."""
    correlated, profiles = correlation(evidence), evidence.profiles
    holders = profiles.transposed(int(profiles.indices.max(initial=0)) + 1)
    return lambda users: (
        (correlated(users) + overlap(profiles.take(users), holders, profiles.n_rows, True)) / 2
    )


def co_rating_trust(evidence: Evidence) -> Likeness:
    return propagated(evidence, evidence.co_rating(SHARE))


CFRS = collaborative(correlation, neighbours=50)
S_CFRS = collaborative(correlation_and_semantics, semantic=True, neighbours=50)
T_CFRS = collaborative(co_rating_trust, neighbours=50)
UBCF = collaborative(correlation)
K_UBCF = collaborative(correlation, by_ratings)
