"""A tiny shop whose lists are obvious.

Jeans are bought with belts, and dresses with sandals. Everyone buys socks, in orders of their own,
and some come back for them. In the last days only sandals sell.
"""

import pandas as pd

COLUMNS = ["item_id", "title", "brand", "price", "size", "organic", "added", "tags"]
ODD_BRAND = "O'Hara\"}) RETURN 1 // $name `x` {0}"
ITEMS = [
    ("jeans-slim", "Women's Slim Jeans", "Acme", 60, "8", False, "2025-01-05", "denim|sale"),
    ("jeans-boot", "Women's Bootcut Jeans", "Zed", 70, "10", False, "2025-01-06", "denim"),
    ("jeans-skinny", "Women's Skinny Jeans", "Acme", 50, "12", True, "2025-01-07", "denim"),
    ("jeans-rare", "Women's Flared Jeans", "Nord", 90, "10", False, "2025-01-08", "denim"),
    ("belt-leather", "Leather Belt", "Acme", 25, None, False, "2025-02-01", "sale"),
    ("belt-woven", "Woven Belt", "Zed", 15, None, True, "2025-02-02", None),
    ("belt-suede", "Suede Belt", "Nord", 35, None, False, "2025-02-03", None),
    ("socks-wool", "Wool Socks", "Acme", 9.5, "M", True, "2025-03-01", "basics|sale"),
    ("socks-ankle", "Ankle Socks", "Zed", 5, "M", False, "2025-03-02", "basics"),
    ("socks-knee", "Knee Socks", "Nord", 7, "XL", False, "2025-03-03", "basics"),
    ("dress-linen", "Women's Linen Dress", "Acme", 80, "8", True, "2025-04-01", "summer"),
    ("dress-silk", "Women's Silk Dress", "Zed", 120, "10", False, "2025-04-02", "summer"),
    ("dress-wrap", "Women's Wrap Dress", "Nord", 75, "12", False, "2025-04-03", "summer|sale"),
    ("sandals-cork", "Women's Cork Sandals", "Acme", 40, None, False, "2025-05-01", "summer"),
    ("sandals-flat", "Women's Flat Sandals", "Zed", 30, None, False, "2025-05-02", "summer"),
    ("sandals-wedge", "Women's Wedge Sandals", "Nord", 45, None, False, "2025-05-03", "summer"),
    ("tee-s", "Women's Cotton T-Shirt - S", "Acme", 12, "S", True, "2025-06-01", "basics"),
    ("tee-m", "Women's Cotton T-Shirt - M", "Acme", 12, "M", True, "2025-06-01", "basics"),
    ("tee-xl", "Women's Cotton T-Shirt - XL", "Acme", 12, "XL", True, "2025-06-01", "basics"),
    ("men-oxford", "Men's Oxford Shirt", "Zed", 55, "M", False, "2025-07-01", None),
    ("men-flannel", "Men's Flannel Shirt", "Nord", 48, "XL", False, "2025-07-02", None),
    ("men-denim", "Men's Denim Shirt", "Acme", 52, "M", False, "2025-07-03", "denim"),
    ("kids-coat", "Kids' Rain Coat", "Nord", 33, "S", False, "2025-08-01", None),
    ("hat", "Straw Hat", ODD_BRAND, None, None, None, "2025-09-01", None),
    ("scarf", "Silk Scarf", None, 22, None, False, "2025-10-01", None),
]
EVERY_ITEM = {item[0] for item in ITEMS}
LAST_DAY = 120


def named(*beginnings):
    return {item for item in EVERY_ITEM if item.startswith(beginnings)}


def ids(rows):
    return [row.item_id for row in rows]


def lines(*orders):
    """Each order is a customer or None, a day of the shop's life, and items."""
    first = pd.Timestamp("2026-01-01 12:00")
    rows = [
        (user, item, first + pd.Timedelta(days=day), f"{user or 'guest'}/{day}")
        for user, day, *items in orders
        for item in items
    ]
    return pd.DataFrame(rows, columns=["user_id", "item_id", "date", "order_id"])


def catalogue():
    return pd.DataFrame(ITEMS, columns=COLUMNS)


def sources():
    jeans, belts = ["jeans-slim", "jeans-boot", "jeans-skinny"], sorted(named("belt"))
    dresses, sandals, shirts = (sorted(named(kind)) for kind in ("dress", "sandals", "men"))
    orders = [("loner", 40, "jeans-rare"), ("parent", 41, "kids-coat")]
    for n in range(15):
        orders += [(f"denim-{n}", n, jeans[n % 3], belts[n % 2])]
        orders += [(f"denim-{n}", 20 + n, "socks-wool"), (f"denim-{n}", 50 + n, "socks-wool")]
    for n in range(9):
        orders += [(f"summer-{n}", 10 + n, dresses[n % 3], sandals[n % 2 * 2])]
        orders += [(f"summer-{n}", 40 + n, "socks-ankle")]
        orders += [(f"summer-{n}", 70 + n, sorted(named("tee"))[n % 3])]
    for n in range(6):
        orders += [(f"man-{n}", 30 + n, shirts[n % 3]), (f"man-{n}", 80 + n, shirts[n % 3 - 1])]
    orders += [(f"late-{n}", LAST_DAY, "sandals-flat") for n in range(6)]
    orders += [(f"late-{n}", LAST_DAY - 2, "sandals-cork") for n in range(3)]
    return lines(*orders), catalogue()
