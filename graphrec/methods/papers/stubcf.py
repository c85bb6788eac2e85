"""STUBCF (Li and Lin 2025): users clustered by implicit social ties and trust."""

import numpy as np

from graphrec.engine.user_knn import AGREEMENT, JACCARD, SHARE, Likeness
from graphrec.methods.papers.collaborative import Evidence, collaborative, spectrally


def propagated(evidence: Evidence, direct: Likeness) -> Likeness:
    """The direct value where there is one, and else the best product through a third user."""
    indirect = evidence.through_a_third(direct)
    return lambda users: np.where((table := direct(users)) > 0, table, indirect(users))


def social(evidence: Evidence) -> Likeness:
    """Friends share an item, and are tied by the Jaccard index; indirect friends share a friend."""
    return propagated(evidence, evidence.co_rating(JACCARD))


def trust(evidence: Evidence) -> Likeness:
    """Definitions 1 to 3: direct trust, indirect trust that is at least that, and their blend."""
    direct = evidence.co_rating(AGREEMENT if evidence.is_rated else SHARE)
    indirect, weight = evidence.through_a_third(direct), evidence.settings.direct_weight
    return lambda users: (
        weight * (table := direct(users)) + (1 - weight) * np.maximum(table, indirect(users))
    )


def similarity(evidence: Evidence) -> Likeness:
    """Eq 6: mu times trust, plus the rest times the social tie."""
    mu = evidence.settings.mu
    if mu in (0, 1):
        return trust(evidence) if mu else social(evidence)
    trusted, tied = trust(evidence), social(evidence)
    return lambda users: mu * trusted(users) + (1 - mu) * tied(users)


STUBCF = collaborative(similarity, spectrally)
SUBCF = collaborative(social, spectrally)
TUBCF = collaborative(trust, spectrally)
