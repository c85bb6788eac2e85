"""What feedback adds, and what requests without feedback cost, on MovieLens 100K."""

import tempfile
from pathlib import Path

import pandas as pd
from commands import N, server
from measuring import print_header, print_score
from scipy.stats import ttest_rel

import graphrec
from graphrec.loaders.reading import read_interactions

REQUESTS, REQUESTING_USERS = 100, 200


def split(data: Path) -> list[pd.DataFrame]:
    """Each user's first half, next 30%, and the liked rows of their last fifth."""
    table = read_interactions(data / "ml-100k" / "u.data")[["user_id", "item_id", "rating", "at"]]
    table = table.sample(frac=1, random_state=0).sort_values(["user_id", "at"], kind="stable")
    users = table.groupby("user_id")["item_id"]
    place = users.cumcount() / users.transform("size")
    last = table[place >= 0.8]
    return [table[place < 0.5], table[(place >= 0.5) & (place < 0.8)], last[last["rating"] >= 4]]


def recalls(shop: graphrec.Recommender, middle: pd.DataFrame, test: pd.DataFrame) -> pd.Series:
    """Per user. Every arm hides the items of the first 80%."""
    pair = ["user_id", "item_id"]
    lists = shop.recommend_all(N + int(middle.groupby("user_id").size().max()))
    unseen = lists[~lists.set_index(pair).index.isin(middle.set_index(pair).index)]
    best = unseen.groupby("user_id").head(N).set_index(pair).index
    return pd.Series(test.set_index(pair).index.isin(best), test["user_id"]).groupby(level=0).mean()


def run(data: Path) -> None:
    print_header("replay")
    first, middle, test = split(data)
    events = middle.assign(liked=middle["rating"] >= 4).drop(columns="rating")
    # Sent in six rounds, so that later feedback walks the graph that earlier feedback has left.
    users = events.groupby("user_id")["item_id"]
    rounds = [part for _, part in events.groupby(6 * users.cumcount() // users.transform("size"))]
    with tempfile.TemporaryDirectory() as folder, server(Path(folder) / "home") as driver:

        def start(method: str, *more: pd.DataFrame, **settings: float) -> graphrec.Recommender:
            with driver.session() as session:
                session.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 50 ROWS")
            shop = graphrec.connect(driver=driver)
            shop.load(pd.concat([first, *more]), data / "ml-100k" / "u.item")
            shop.build(method, **settings)
            return shop

        def replayed(shop: graphrec.Recommender) -> pd.Series:
            for part in rounds:
                shop.feedback(events=part)
            return recalls(shop, middle, test)

        for method in ("hybrid", "atsrs"):
            shop = start(method)
            arms = {"no feedback": recalls(shop, middle, test)}
            live = replayed(shop)
            shop.rebuild()
            arms["a rebuild after it"] = recalls(shop, middle, test)
            arms["a build on the ratings"] = recalls(start(method, middle), middle, test)
            arms["frozen pheromone"] = replayed(shop := start(method, feedback_step=0))
            for name, theirs in arms.items():
                peer = f"{name} (p = {ttest_rel(live, theirs).pvalue:.2g})"
                print_score(
                    f"Recall@{N} with feedback, `{method}`", live.mean(), peer, theirs.mean()
                )

        shop = start("hybrid")
        asking = test[test["user_id"].isin(arms["no feedback"].index[:REQUESTING_USERS])]
        before = recalls(shop, middle, asking).mean()
        shop.warm()
        for user in asking["user_id"].unique().tolist() * REQUESTS:
            shop.recommend(user, N)
        after = recalls(shop, middle, asking).mean()
        print_score(f"after {REQUESTS} learning requests, `hybrid`", after, "before", before)
