"""A small generated shop, whose customers each keep mostly to one pursuit."""

from itertools import product

import numpy as np
import pandas as pd

# For each pursuit: its audience, its colours, and its goods.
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
STRAY_SHARE = 0.1


def generate_shop(customers: int = 300, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Orders and a catalogue. Customers rate their own pursuit's goods well, and others poorly."""
    random = np.random.default_rng(seed)
    goods = [
        (pursuit, f"{audience} {colour} {kind}")
        for pursuit, (audience, colours, kinds) in PURSUITS.items()
        for kind, colour in product(kinds.split(", "), colours)
    ]
    pursuit_of = np.array([pursuit for pursuit, _ in goods])
    catalogue = pd.DataFrame(
        {"item_id": [f"item-{n:03}" for n in range(len(goods))], "title": [t for _, t in goods]}
    )
    appeal = random.uniform(0.3, 1, len(goods))
    orders = []
    for customer in range(customers):
        number, pursuit = divmod(customer, len(PURSUITS))
        own = pursuit_of == list(PURSUITS)[pursuit]
        odds = appeal * np.where(own, (1 - STRAY_SHARE) / own.sum(), STRAY_SHARE / (~own).sum())
        for item in random.choice(len(goods), random.integers(5, 10), False, odds / odds.sum()):
            orders.append(
                {
                    "user_id": f"{list(PURSUITS)[pursuit]}-{number + 1}",
                    "item_id": catalogue["item_id"][item],
                    "rating": random.integers(4, 6) if own[item] else random.integers(1, 4),
                    "date": pd.Timestamp("2026-01-01") + pd.Timedelta(days=random.integers(365)),
                }
            )
    return pd.DataFrame(orders), catalogue
