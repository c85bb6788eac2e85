"""Compiling all that the default method builds and serves with, as for a container's image.

A kernel is compiled for the types that it meets, so this puts the demo shop through a temporary
home: `python -m graphrec.cli.precompile`.
"""

from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from graphrec.api.warm_up import warm_up
from graphrec.loaders.demo_shop import generate_shop, with_brands
from graphrec.recommender import Recommender, connect
from graphrec.server import Home


def precompile(home: Path) -> None:
    orders, catalogue = generate_shop()
    with connect(home) as shop:
        shop.load(orders, with_brands(catalogue))
        shop.build()
        _use(shop, orders.iloc[0])
    with connect(home) as shop:
        shop.warm(follow=True)
        warm_up(shop)
        _use(shop, orders.iloc[-1])
        shop.rebuild()


def _use(shop: Recommender, line: pd.Series) -> None:
    user, item = line["user_id"], line["item_id"]
    shop.feedback(user, shop.recommend(user)[0].item_id, True)
    shop.flush()
    rules: dict[str, Any] = {"within": "Footwear", "where": "price<100", "max_per": "brand=2"}
    for explain, options in product((False, True), ({}, rules)):
        shop.recommend(user, explain=explain, **options)
        shop.recommend(history=[item], explain=explain, **options)
        shop.similar(item, explain=explain, **options)
        shop.together(item, explain=explain, **options)
        shop.again(user, explain=explain, **options)
        shop.trending(explain=explain, **options)
        shop.newest(explain=explain, **options)
    shop.audience(item)
    shop.recommend_all()


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        try:
            precompile(Path(folder))
        finally:
            Home(Path(folder)).stop()
