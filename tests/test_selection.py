"""The kernels that choose a list and group its paths, against plain Python."""

from collections import Counter, defaultdict
from types import SimpleNamespace

import numpy as np
import pytest
from shops import rows

from graphrec.engine.path_groups import NAMED, group_paths
from graphrec.engine.ranking import ItemWeights, RowSums, add_sums, new_accumulator
from graphrec.engine.selection import Candidates, top_n

RULES = ("groups", "audiences", "caps", "factors", "pins")


def random_case(seed, rules):
    """Its numbers are exact in single precision, and many tie."""
    random = np.random.default_rng(seed)
    size = int(random.choice([3, 12, 60]))

    def some(most):
        return random.permutation(size)[: random.integers(most + 1)].tolist()

    case = SimpleNamespace(size=size, n=int(random.integers(1, min(size, 16) + 1)))
    case.popularity = random.integers(0, 6, size).astype(np.float32)
    case.boost = random.choice([0.5, 1, 2], size).astype(np.float32)
    case.allowed = random.random(size) < random.choice([0.3, 0.9])
    case.sums = {item: float(random.integers(-2, 8)) for item in some(size)}
    case.history = some(6)
    case.hidden = some(3) + case.history * int(random.integers(2))
    case.groups = random.integers(random.integers(1, size + 1), size=size)
    case.gap, case.open_audience = int(random.choice([0, 2, 5])), int(random.choice([1, 2]))
    case.audiences = random.choice([0, 1, 2, 4, 5], size).astype(np.int8)
    case.values = [random.permutation(4)[: random.integers(3)].tolist() for _ in range(size)]
    case.limits = random.integers(1, 4, 4).astype(np.int32)
    case.factors = random.choice([0.25, 1, 1, 4], size).astype(np.float32)
    case.pins = dict(zip(random.permutation(case.n).tolist(), some(3), strict=False))
    off = {"groups": None, "audiences": None, "caps": None, "factors": None, "pins": {}}
    for rule in off.keys() - set(rules):
        setattr(case, "values" if rule == "caps" else rule, off[rule])
    return case


def by_kernel(case, n, accumulator=None):
    factors = 1 if case.factors is None else case.factors
    rules = Candidates.of(case.allowed, case.popularity * factors)
    if case.factors is not None:
        rules = rules._replace(factors=case.factors)
    if case.groups is not None:
        rules = rules._replace(groups=case.groups.astype(np.int32), own_group_gap=case.gap)
    if case.audiences is not None:
        rules = rules._replace(audiences=case.audiences, open_audience=case.open_audience)
    if case.values is not None:
        indptr, values, _ = rows(*case.values)
        rules = rules._replace(cap_indptr=indptr, cap_values=values, cap_limits=case.limits)
    indptr, items, data = rows(case.sums)
    sums = RowSums(np.arange(2), indptr[:1], indptr[1:], np.ones(1), items, data)
    found = top_n(
        [sums],
        ItemWeights(case.boost, case.popularity / 8),
        rules,
        (rows(case.hidden), rows(case.history)),
        np.array([case.pins.get(place, -1) for place in range(n)], np.int32),
        accumulator or new_accumulator(case.size),
    )
    listed = list(zip(*(column[0].tolist() for column in found), strict=True))
    count = sum(row[0] >= 0 for row in listed)
    assert all(row[0] == -1 for row in listed[count:])
    return listed[:count]


def by_hand(case):
    """Rows of item, score, whether it is personal, and whether it is a last resort."""
    factors = np.ones(case.size) if case.factors is None else case.factors
    pinned, sums = list(case.pins.values()), defaultdict(float, case.sums)

    def score(item):
        return max(sums[item] * case.boost[item] + case.popularity[item] / 8, 0) * factors[item]

    def is_for_others(item):
        if case.audiences is None or not case.history or not case.audiences[item]:
            return False
        wanted = np.bitwise_or.reduce(case.audiences[case.history]) or case.open_audience
        return not case.audiences[item] & wanted

    def is_variant(item):
        if case.groups is None or item in case.history:
            return False
        return case.groups[item] in case.groups[case.history]

    def has_room(item):
        taken = {*pinned, *(row[0] for row in listed)}
        if item in taken:
            return False
        if case.groups is not None and case.groups[item] in case.groups[list(taken)]:
            return False
        if case.values is None:
            return True
        counts = Counter(value for other in taken for value in case.values[other])
        return all(counts[value] < case.limits[value] for value in case.values[item])

    offered = [i for i in range(case.size) if case.allowed[i] and i not in case.hidden]
    offered = [i for i in offered if case.gap or not is_variant(i)]
    offered.sort(key=lambda i: (-score(i), -case.popularity[i] * factors[i], i))
    listed, ceiling = [], np.inf
    for place in range(case.n):
        if (item := case.pins.get(place)) is not None:
            listed.append((item, score(item), sums[item] > 0, False))
        elif left := list(filter(has_room, offered)):
            n_variants = sum(is_variant(row[0]) for row in listed)
            is_due = case.gap and n_variants < (place + 1) // case.gap
            faults = {i: 2 if is_for_others(i) else is_variant(i) and not is_due for i in left}
            item = min(left, key=faults.get)
            ceiling = min(ceiling, score(item))
            listed.append((item, ceiling, sums[item] > 0, bool(faults[item])))
    return listed


@pytest.mark.parametrize("rules", [(), *zip(RULES), RULES], ids=lambda r: "+".join(r) or "none")
def test_a_list_is_the_best_that_the_rules_allow(rules):
    lengths = set()
    for seed in range(150):
        case = random_case(seed, rules)
        found = by_kernel(case, case.n)
        assert found == by_hand(case), seed
        lengths.add(len(found) == case.n)
    assert lengths == {True, False}, "both full and short lists were tried"


def test_a_longer_list_begins_with_the_shorter():
    for seed in range(150):
        case = random_case(seed, set(RULES) - {"pins"})
        assert by_kernel(case, case.size)[: case.n] == by_kernel(case, case.n), seed


def test_a_list_leaves_its_scratch_clean():
    for seed in range(150):
        case = random_case(seed, RULES)
        scratch = new_accumulator(case.size)
        by_kernel(case, case.n, scratch)
        sums, touched, _, size, marks = scratch
        assert not any(map(np.any, (sums, touched, size, marks))), seed


def test_a_list_looks_past_any_number_of_items_that_a_cap_keeps_out():
    size = 500
    case = random_case(0, ["caps"])
    case.size, case.allowed, case.boost = size, np.ones(size, bool), np.ones(size, np.float32)
    case.popularity, case.sums = np.arange(size, 0, -1, dtype=np.float32), {}
    case.hidden, case.history = [], []
    case.values, case.limits = [[0]] * (size - 1) + [[]], np.ones(1, np.int32)
    assert [row[0] for row in by_kernel(case, 3)] == [0, size - 1]


def test_paths_are_grouped_by_their_start_and_the_lesser_items_are_pooled():
    for seed in range(100):
        random = np.random.default_rng(seed)
        n_items, count = int(random.integers(7)), int(random.integers(1, 50))
        histories = np.array([0, n_items, n_items, n_items + 4])
        places = random.integers(3 * 2, size=count)
        starts = random.integers(-2, np.diff(histories)[places // 2])
        starts = (starts + (starts >= 0) * histories[places // 2]).astype(np.int32)
        shares = random.normal(1, 1, count)
        expected = []
        for place in range(3 * 2):
            of_start = defaultdict(list)
            for path in np.flatnonzero(places == place).tolist():
                of_start[starts[path]].append(path)
            ranked = sorted(of_start, key=lambda start: -shares[of_start[start]].sum())
            own = [start for start in ranked if start >= 0]
            alone = own[:NAMED] + [start for start in ranked if start < 0]
            for pool in filter(None, [*([start] for start in alone), own[NAMED:]]):
                paths = sorted(path for start in pool for path in of_start[start])
                expected.append((max(of_start[pool[0]], key=shares.item), len(pool), paths))
        leaders, totals, sizes, groups = group_paths(places, starts, shares, histories, 2, 2)
        members = [np.flatnonzero(groups == group).tolist() for group in range(len(leaders))]
        assert sorted(zip(leaders, sizes, members, strict=True)) == sorted(expected), seed
        assert totals.tolist() == pytest.approx([shares[paths].sum() for paths in members])


@pytest.mark.parametrize("n_items", [30, 3000])
def test_sums_are_the_same_with_more_paths_than_items_and_with_fewer(n_items):
    random, lengths = np.random.default_rng(0), np.array([0, 3, 8, 9, 16, 23, 24, 7])
    stops, weights = lengths.cumsum(), np.arange(1.0, 9)
    items = random.integers(25, size=stops[-1], dtype=np.int32)
    data = random.integers(1, 9, len(items)).astype(np.float32)
    accumulator = new_accumulator(n_items)
    add_sums(accumulator, (np.array([0, 8]), stops - lengths, stops, weights, items, data), 0)
    expected = np.bincount(items, weights.repeat(lengths) * data, n_items)
    assert accumulator.sums.tolist() == expected.tolist()
    assert sorted(accumulator.items[: accumulator.size[0]]) == np.flatnonzero(expected).tolist()
