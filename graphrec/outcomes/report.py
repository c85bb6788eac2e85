"""The counts of lists, and the outcomes that name them, as a row for each variant."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import batched

import numpy as np

from graphrec.core.list_ids import variant_and_shopper
from graphrec.core.significance import SIGNIFICANCE, holm
from graphrec.core.sparse import Floats
from graphrec.outcomes.attribution import Outcome
from graphrec.outcomes.inference import lift, rate_per_list
from graphrec.results import Lift, Rate, Report, VariantReport
from graphrec.store.list_counts import ListCount

MEASURES = ("clicks", "purchases", "revenue")
# Revenue has a heavy tail: its upper bound allows for a shopper of so many times the greatest.
UNSEEN_FACTOR = 3


class _Shoppers:
    """Of one variant, those who did anything: their hashes, and their totals by measure."""

    def __init__(self, outcomes: Sequence[tuple[int, Outcome]]) -> None:
        hashes = np.array([shopper for shopper, _ in outcomes], np.int64)
        self.hashes, places = np.unique(hashes, return_inverse=True)
        self.totals: dict[str, Floats] = {
            name: np.bincount(places, [getattr(own, name) for _, own in outcomes]).astype(float)
            for name in (*MEASURES, "unpriced")
        }


def make_report(counts: Sequence[ListCount], outcomes: Iterable[Outcome]) -> Report:
    by_variant = defaultdict[int, list[tuple[int, Outcome]]](list)
    for outcome in outcomes:
        variant, shopper = variant_and_shopper(outcome.list_id)
        by_variant[variant].append((shopper, outcome))
    shoppers = {count.key: _Shoppers(by_variant.pop(count.key, [])) for count in counts}
    splits = defaultdict[int, list[ListCount]](list)
    for count in sorted(counts, key=lambda count: (count.placement, -count.last, count.place)):
        splits[count.split].append(count)
    report = Report(row for variants in splits.values() for row in _rows(variants, shoppers))
    report.unmatched = sum(map(len, by_variant.values()))
    return report


def _rows(variants: Sequence[ListCount], shoppers: Mapping[int, _Shoppers]) -> list[VariantReport]:
    """Of one placement under one set of shares."""
    control, *others = (variant for variant in variants if variant.share > 0)
    lifts = [
        lift(
            shoppers[variant.key].totals[name],
            variant.share,
            shoppers[control.key].totals[name],
            control.share,
        )
        for variant in others
        for name in MEASURES
    ]
    corrected = batched(_corrected(lifts), len(MEASURES), strict=True)
    compared = dict(zip((variant.key for variant in others), corrected, strict=True))
    rows = []
    for variant in variants:
        row = _row(variant, shoppers[variant.key])
        if own := compared.get(variant.key):
            clicks, purchases, revenue = own
            row = replace(row, against=control.variant, verdict=_verdict(own))
            row = replace(row, click_lift=clicks, purchase_lift=purchases, revenue_lift=revenue)
        if row.share or row.lists or row.clicks or row.purchases:
            rows.append(row)
    return rows


def _row(variant: ListCount, shoppers: _Shoppers) -> VariantReport:
    lists, totals = np.array(variant.lists), shoppers.totals

    def rate(name: str, least: float) -> Rate | None:
        return rate_per_list(totals[name], shoppers.hashes, lists, least)

    return VariantReport(
        variant.placement,
        variant.variant,
        int(lists.sum()),
        int(totals["clicks"].sum()),
        int(totals["purchases"].sum()),
        round(float(totals["revenue"].sum()), 6),
        int(totals["unpriced"].sum()),
        variant.share,
        _as_text(variant.first),
        _as_text(variant.last),
        rate("clicks", 1),
        rate("purchases", 1),
        rate("revenue", UNSEEN_FACTOR * float(totals["revenue"].max()))
        if totals["revenue"].any()
        else None,
    )


def _corrected(lifts: Sequence[Lift | None]) -> list[Lift | None]:
    p_values = iter(holm(np.array([own.p for own in lifts if own])).tolist())
    return [own and replace(own, p=next(p_values)) for own in lifts]


def _verdict(lifts: Sequence[Lift | None]) -> str:
    found = [
        f"{'more' if own.low > 0 else 'less' if name == 'revenue' else 'fewer'} {name}"
        for name, own in zip(MEASURES, lifts, strict=True)
        if own and own.p < SIGNIFICANCE
    ]
    return ", ".join(found) or "no clear difference"


def _as_text(milliseconds: int) -> str:
    return datetime.fromtimestamp(milliseconds // 1000, UTC).isoformat()
