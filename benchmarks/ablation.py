"""What each part of `hybrid` adds to Recall@20."""

import tempfile
from pathlib import Path

from datasets import clothing, movielens

import graphrec

# The searches come first, since they share the whole model's fit.
VARIANTS = {
    "whole": "hybrid",
    "no ants": "hybrid:search=direct",
    "TRUSTS deleted": "hybrid:search=none",
    "no trust, refitted": "hybrid:trust=false",
    "no semantics": "hybrid:semantics=false",
    "`popular`": "popular",
}


def run(data: Path) -> None:
    print(f"\n### Ablation\n\n| data | {' | '.join(VARIANTS)} |\n| --- |{' --: |' * len(VARIANTS)}")
    with tempfile.TemporaryDirectory() as folder:
        shops = {
            name: {"interactions": found.train, "items": found.items, "test": found.test}
            for name, found in (
                ("Clothing", clothing(data, Path(folder))),
                ("MovieLens 1M", movielens(data, Path(folder))),
            )
        }
        shops["RentTheRunway, by time"] = {
            "interactions": data / "renttherunway" / "rentals.parquet"
        }
        films = data / "filmtrust"
        shops["FilmTrust, five folds"] = {
            "interactions": films / "ratings.txt",
            "trust": films / "trust.txt",
            "split": "k-fold",
        }
        for name, protocol in shops.items():
            found = graphrec.connect().evaluate(
                methods=list(VARIANTS.values()), metrics=["recall"], **protocol
            )
            tests = found.comparisons.query("group == 'seen users' and method == 'hybrid'")
            whole, *others = found.main["recall"]
            cells = [
                f"{recall:.4f} ({alone:.2g}; {p:.2g})"
                for recall, alone, p in zip(others, tests["p_alone"], tests["p"], strict=True)
            ]
            print(f"| {name} | {whole:.4f} | {' | '.join(cells)} |", flush=True)
