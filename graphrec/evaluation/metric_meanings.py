"""What each measured column of a report means, and which way is better."""

from graphrec.evaluation.protocol import RATING_METRICS

MEANINGS = {
    "recall": "the share of a user's right answers that their list holds",
    "precision": "the share of a list's places that hold a right answer",
    "ndcg": "right answers in a list, weighed by how near the top they are",
    "hit_rate": "the share of users whose list holds a right answer",
    "mrr": "one over the rank of a list's first right answer",
    "coverage": "the share of all items that are in some list",
    "novelty": "how little known the listed items are, in bits",
    "pooled_recall": "the share of all right answers that are listed",
    "pooled_precision": "the share of all listed items that are right answers",
    "mae": "the mean error of a predicted rating",
    "rmse": "the root of the mean squared error of a predicted rating",
    "fit_seconds": "the time to fit the method",
    "rank_seconds": "the time to answer for all test users",
    "ms_per_user": "the time for one list",
    "silhouette": "how well the clusters stand apart",
    "share_of_exact": "the path strength found, as a share of what exact search finds",
}


def is_lower_better(metric: str) -> bool:
    return metric in (*RATING_METRICS, "fit_seconds", "rank_seconds", "ms_per_user")


def better_way(metric: str) -> str:
    return f"{'lower' if is_lower_better(metric) else 'higher'} is better"
