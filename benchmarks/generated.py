"""Generated shops: a sparse one with a large catalogue, and a fashion chain's dated log."""

import numpy as np
import pandas as pd

from graphrec.loaders.semantics.ontology import clothing_ontology

# Clothing's size.
USERS, ITEMS, ROWS, RESELLER = 40_000, 23_000, 200_000, 20_000
# The size of H&M's whole log.
CHAIN_USERS, CHAIN_ITEMS, CHAIN_EVENTS, CHAIN_DAYS = 1_400_000, 105_000, 31_000_000, 735
# Items come in topics of so many, which share words, brands and buyers.
TOPIC = 100
LINES_AN_ORDER, REPEATED_SHARE, SEASON_DAYS = 3.4, 0.12, 105


def sparse_shop(times: int, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Sales follow a power law, and most of a user's are within one topic. A third of the users
    have the best-seller, and one has 20,000 items.
    """
    random, users, items = np.random.default_rng(seed), USERS * times, ITEMS * times
    appeal = random.permutation((np.arange(items) + 20.0) ** -0.7)
    running, activity = np.cumsum(appeal), random.lognormal(0, 0.8, users)
    buyers = np.append(
        np.arange(users), random.choice(users, (ROWS - USERS) * times, p=activity / activity.sum())
    )
    home = (np.searchsorted(running, random.random(users) * running[-1]) // TOPIC * TOPIC)[buyers]
    low, high = running[home] - appeal[home], running[home + TOPIC - 1]
    draw, strays = random.random(len(buyers)), random.random(len(buyers)) < 0.3
    bought = np.searchsorted(
        running, np.where(strays, draw * running[-1], low + draw * (high - low))
    )
    buyers = np.concatenate([buyers, np.arange(0, users, 3), np.ones(RESELLER, int)])
    bought = np.concatenate(
        [bought, np.zeros(-(-users // 3), int), random.choice(items, RESELLER, False)]
    )
    orders = pd.DataFrame({"user_id": _ids("u", buyers), "item_id": _ids("i", bought)})
    return orders.drop_duplicates(), _catalogue(items, random)


def fashion_chain(share: float, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """That share of H&M's users, items and events, over two years, in the order of their dates.

    Users order a few items on a day, half of them within their own topic. Each topic has items
    for each season, whose sales follow a power law.
    """
    random, users = np.random.default_rng(seed), round(CHAIN_USERS * share)
    topics, events = chain_topics(share), round(CHAIN_EVENTS * share)
    n_orders, activity = round(events / LINES_AN_ORDER), random.lognormal(0, 1.2, users)
    buyers = np.append(
        np.arange(users), random.choice(users, n_orders - users, p=activity / activity.sum())
    )
    buyers, days = random.permutation(buyers), np.sort(random.integers(CHAIN_DAYS, size=n_orders))
    orders = np.sort(np.append(np.arange(n_orders), random.choice(n_orders, events - n_orders)))
    buyers, days = buyers[orders].astype(np.int32), days[orders].astype(np.int16)

    # Items are drawn from a line on which they stand by season, and then by topic.
    n_seasons, items = CHAIN_DAYS // SEASON_DAYS, topics * TOPIC
    shelves = np.arange(items) % TOPIC % n_seasons * topics + np.arange(items) // TOPIC
    line = np.argsort(shelves, kind="stable").astype(np.int32)
    running = np.append(0, np.cumsum(random.permutation((np.arange(items) + 50 * share) ** -0.7)))
    bounds = running[np.searchsorted(shelves[line], np.arange(n_seasons * topics + 1))]
    seasons = (days + random.normal(0, SEASON_DAYS / 2, events)) // SEASON_DAYS % n_seasons
    at_home = random.random(events) < 0.5
    first = seasons.astype(np.int32) * topics + at_home * (buyers % topics)
    low, high = bounds[first], bounds[first + np.where(at_home, 1, topics)]
    bought = line[np.searchsorted(running[1:-1], low + random.random(events) * (high - low))]
    # Some lines repeat the one before them among their user's.
    by_user = np.argsort(buyers, kind="stable")
    again = np.flatnonzero(
        (np.diff(buyers[by_user]) == 0) & (random.random(events - 1) < REPEATED_SHARE)
    )
    bought[by_user[again + 1]] = bought[by_user[again]]

    dates = pd.date_range("2018-09-20", periods=CHAIN_DAYS).strftime("%Y-%m-%d")
    log = {
        "date": pd.Categorical.from_codes(days, dates),
        "user_id": _ids("u", buyers),
        "item_id": _ids("i", bought),
    }
    return pd.DataFrame(log), _catalogue(items, random)


def chain_topics(share: float) -> int:
    return max(round(CHAIN_ITEMS * share / TOPIC), 1)


def _ids(prefix: str, numbers: np.ndarray) -> pd.Categorical:
    return pd.Categorical.from_codes(numbers, [f"{prefix}{n}" for n in range(numbers.max() + 1)])


def _catalogue(items: int, random: np.random.Generator) -> pd.DataFrame:
    topics, words = np.arange(items) // TOPIC, {}
    for facet in ("audience", "colour", "material", "type"):
        names = np.array([c.name for c in clothing_ontology() if c.facet == facet])
        usual = random.choice(names, items // TOPIC)[topics]
        words[facet] = np.where(random.random(items) < 0.6, usual, random.choice(names, items))
    words["line"] = np.char.add("line", (topics * 10 + random.integers(10, size=items)).astype(str))
    catalogue = pd.DataFrame({"item_id": [f"i{n}" for n in range(items)]})
    catalogue["title"] = list(map(" ".join, zip(*words.values(), strict=True)))
    catalogue["brand"] = [f"brand {n}" for n in topics * 3 + random.integers(5, size=items)]
    return catalogue
