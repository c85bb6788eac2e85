"""A small generated shop, whose customers each work through the goods of a pursuit."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from graphrec.core.sparse import Mask

# For each pursuit: its audience, its colours, and its goods in the order they are bought.
PURSUITS = {
    "hiker": (
        "Men's",
        ["Olive", "Brown", "Grey"],
        "Leather Hiking Boots, Waterproof Hiking Boots, Hiking Shoes, Wool Hiking Socks, "
        "Fleece Hiking Jacket, Hiking Rain Jacket, Hiking Pants, Nylon Hiking Backpack",
    ),
    "runner": (
        "Women's",
        ["Pink", "Teal", "Orange"],
        "Mesh Running Shoes, Trail Running Shoes, Cushioned Running Shoes, Running Shorts, "
        "Running Leggings, Running Sports Bra, Running Tank Top, Running Socks",
    ),
    "office": (
        "Men's",
        ["Navy", "Black", "Charcoal"],
        "Cotton Dress Shirt, Striped Dress Shirt, Wool Blazer, Wool Dress Pants, Silk Tie, "
        "Leather Oxford Shoes, Leather Loafers, Leather Belt",
    ),
    "party": (
        "Women's",
        ["Red", "Black", "Emerald"],
        "Lace Cocktail Dress, Silk Evening Gown, Sequin Party Dress, Satin Party Pumps, "
        "Evening Clutch, Crystal Party Earrings, Pearl Evening Necklace, Velvet Party Heels",
    ),
    "beach": (
        "Women's",
        ["White", "Yellow", "Coral"],
        "Floral Beach Bikini, Striped Beach Swimsuit, Linen Beach Dress, Beach Flip Flops, "
        "Cork Beach Sandals, Straw Beach Hat, Canvas Beach Tote, Cotton Beach Sarong",
    ),
}
N_KINDS, N_COLOURS = 8, 3
BRANDS = ("Alder", "Birch", "Cedar")
# The chances that a line is of any item at all, and that it is not in the customer's own colour.
STRAY_SHARE, OTHER_COLOUR_SHARE = 0.07, 0.2
# The chances that a customer takes up the next pursuit for their last order, and that an order
# has the socks again that they bought before.
DRIFT_SHARE, SOCKS_AGAIN_SHARE = 0.15, 0.6
YEAR = pd.Timestamp("2026-01-01")


def generate_shop(customers: int = 300, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Order lines, oldest first for each customer, and a catalogue.

    Customers rate the goods of their pursuits well, and others poorly.
    """
    random = np.random.default_rng(seed)
    titles = [
        f"{audience} {colour} {kind}"
        for audience, colours, kinds in PURSUITS.values()
        for kind, colour in product(kinds.split(", "), colours)
    ]
    is_socks = np.array([title.endswith("Socks") for title in titles])
    prices = random.integers(25, 120, len(titles) // N_COLOURS).repeat(N_COLOURS)
    catalogue = pd.DataFrame(
        {
            "item_id": [f"item-{n:03}" for n in range(len(titles))],
            "title": titles,
            "price": np.where(is_socks, 9, prices) + 0.5,
        }
    )
    lines = []
    for customer in range(customers):
        number, pursuit = divmod(customer, len(PURSUITS))
        user_id = f"{list(PURSUITS)[pursuit]}-{number + 1}"
        baskets = list(_baskets(pursuit, is_socks, random))
        days = random.integers(200) + np.cumsum(random.integers(10, 28, len(baskets)))
        for order, (basket, day) in enumerate(zip(baskets, days, strict=True), 1):
            lines += [
                {
                    "user_id": user_id,
                    "item_id": catalogue["item_id"][item],
                    "rating": rating,
                    "date": YEAR + pd.Timedelta(days=day),
                    "order_id": f"{user_id}/{order}",
                    "quantity": random.integers(2, 4) if is_socks[item] else 1,
                    "price": catalogue["price"][item],
                }
                for item, rating in basket.items()
            ]
    return pd.DataFrame(lines), catalogue


def with_brands(catalogue: pd.DataFrame) -> pd.DataFrame:
    """With a brand, an item's colours are found to be one style."""
    styles = np.arange(len(catalogue)) // N_COLOURS
    return catalogue.assign(brand=np.array(BRANDS)[styles % len(BRANDS)])


def _baskets(pursuit: int, is_socks: Mask, random: np.random.Generator) -> Iterator[dict[int, int]]:
    """One customer's orders, each as its items' ratings."""
    colour, kind = int(random.integers(N_COLOURS)), int(random.integers(N_KINDS))
    sizes = 1 + (random.random(random.integers(4, 7)) < 0.25)
    owned: dict[int, int] = {}
    for order, size in enumerate(sizes, 1):
        if order == len(sizes) and random.random() < DRIFT_SHARE:
            pursuit, kind = (pursuit + 1) % len(PURSUITS), 0
        basket = {
            item: rating
            for item, rating in owned.items()
            if is_socks[item] and rating > 3 and random.random() < SOCKS_AGAIN_SHARE
        }
        for _ in range(size):
            if random.random() < STRAY_SHARE:
                item, rating = int(random.integers(len(is_socks))), int(random.integers(1, 4))
            else:
                is_other = random.random() < OTHER_COLOUR_SHARE
                shade = int(random.integers(N_COLOURS)) if is_other else colour
                item = (pursuit * N_KINDS + kind) * N_COLOURS + shade
                rating = int(random.integers(4, 6))
                kind = (kind + 1) % N_KINDS
            if item not in owned:
                basket[item] = owned[item] = rating
        if basket:
            yield basket
