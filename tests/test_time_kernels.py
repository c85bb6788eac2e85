"""The kernels of time and order against plain versions."""

from collections import defaultdict

import numpy as np
import pytest
from scipy.optimize import check_grad
from shops import rows

from graphrec.core.sparse import empty_csr
from graphrec.core.workers import Workers
from graphrec.engine import diffusion, sequences
from graphrec.engine.trust import direct, trails
from graphrec.engine.trust.memberships import EQ3, JACCARD
from graphrec.methods.blend import Objective, Shortlists
from graphrec.model import history
from graphrec.model.facts import DAY
from graphrec.model.specs import HISTORY
from graphrec.signals.popularity import ItemFeatures

USERS, ITEMS, RETAINED = 12, 45, 0.8


@pytest.fixture(scope="module")
def histories():
    """Of 1 to 34 items, some in baskets and some disliked."""
    random, entries = np.random.default_rng(0), defaultdict(list)
    sizes = np.arange(USERS) * 3 + 1
    for size in sizes:
        ago = np.cumsum(random.random(size) < 0.7)
        likes = random.choice([0, 0.2, 1], size, p=[0.1, 0.2, 0.7])
        entries["item"] += [*random.choice(ITEMS, size, replace=False)]
        entries["like"] += [*likes]
        entries["dislike"] += [*(likes == 0)]
        entries["step"] += [*np.searchsorted(ago, ago)]
        entries["at"] += [*(DAY * (1000 - 0.002 * (ago - ago[0]) ** 4))]
        entries["share"] += [0] * size
    return HISTORY.table(np.append(0, np.cumsum(sizes)), **entries)


def steps_of(table):
    return trails.Steps(table.indptr, table["item"], table["like"], table["step"])


def entries_of(table, user):
    """Item to like and step, newest first."""
    own = table.take(np.array([user]))
    return dict(zip(own["item"], zip(own["like"], own["step"], strict=True), strict=True))


def deposits_of(table):
    return trails.deposits_of(steps_of(table), 1 / (table["item"] + 1).astype("f4"), RETAINED)


def plain_trail(table, user, other):
    """And the item at which they meet."""
    theirs = entries_of(table, other)
    shared = {
        item: like * RETAINED**step / (item + 1)
        for item, (like, step) in entries_of(table, user).items()
        if like and step < trails.STEPS and item in theirs and theirs[item][0]
    }
    if not shared:
        return 0, -1
    meeting = next(iter(shared))
    total = sum(
        deposit * np.exp(-abs(theirs[item][1] - theirs[meeting][1]) / trails.DEPOSIT_REACH)
        for item, deposit in shared.items()
    )
    return total / len(theirs) ** trails.ACTIVITY_POWER, meeting


def meet_everyone(table):
    indptr, others = np.arange(USERS + 1) * USERS, np.tile(np.arange(USERS, dtype="i4"), USERS)
    scratch = np.full(ITEMS, -1, np.int32)
    found = trails.meet(deposits_of(table), indptr, others, steps_of(table), scratch)
    assert (scratch == -1).all()
    return indptr, others, found


def test_a_trail_is_what_is_left_of_the_deposits_on_shared_items(histories):
    plain = [plain_trail(histories, user, other) for user in range(USERS) for other in range(USERS)]
    found = meet_everyone(histories)[2]
    assert found.trails == pytest.approx([trail for trail, _ in plain], rel=1e-5)
    assert found.items.tolist() == [item for _, item in plain]


def test_a_users_edges_are_their_strongest_trails(histories):
    holders = histories.csr("step").where(histories["like"] > 0).transposed(ITEMS)
    users, sizes = np.arange(USERS), np.diff(histories.indptr)
    found = trails.strongest_trails(
        deposits_of(histories), users, holders, sizes, empty_csr(USERS), 1.0, 4
    )
    plain = np.array([[plain_trail(histories, u, o)[0] * (u != o) for o in users] for u in users])
    best = -np.sort(-plain)[:, :4]
    assert found.data == pytest.approx(best[best > 0], rel=1e-5)
    assert found.data == pytest.approx(plain[found.row_ids, found.indices], rel=1e-5)


@pytest.mark.parametrize("ever", [0, 0.1])
def test_neighbours_vote_for_what_they_took_around_the_meeting_point(histories, ever):
    after, before = 1, 0.5
    indptr, others, met = meet_everyone(histories)
    candidates = indptr, others, met.trails, np.zeros(len(others), bool), met.entries
    queries, starts, stops, shares, items, data, _ = trails.votes(
        candidates, steps_of(histories), np.array([after, before, ever, 0.0]), 3
    )
    for user in range(USERS):
        found, plain = np.zeros(ITEMS), np.zeros(ITEMS)
        for term in range(queries[user], queries[user + 1]):
            span = slice(starts[term], stops[term])
            found[items[span]] += shares[term] * data[span]
        voters = sorted((*plain_trail(histories, user, o), o) for o in range(USERS))[-3:]
        total = trails.SHRINKAGE + sum(trail**2 for trail, *_ in voters)
        for trail, meeting, other in (voter for voter in voters if voter[0]):
            theirs = entries_of(histories, other)
            for item, (like, step) in theirs.items():
                later = theirs[meeting][1] - step
                near = (after if later > 0 else before) * np.exp(-abs(later) / trails.VOTE_REACH)
                is_near = item != meeting and abs(later) <= trails.FARTHEST_VOTE
                vote = ever + is_near * near
                plain[item] += trail**2 / total * like * vote
        assert found == pytest.approx(plain, rel=1e-4)


def test_items_that_follow_count_less_with_distance_and_in_large_baskets():
    random = np.random.default_rng(0)
    users, items, times = (random.integers(most, size=200) for most in (5, 12, 25))
    factors, plain = random.uniform(0.5, 1, 12), np.zeros((12, 12))
    for user in range(5):
        own = users == user
        baskets = [items[own & (times == time)] for time in np.unique(times[own])]
        for place, basket in enumerate(baskets):
            between = 0
            for distance, later in enumerate(baskets[place + 1 :], 1):
                weight = (between < sequences.WINDOW) / np.sqrt(len(basket) * len(later))
                np.add.at(plain, np.ix_(basket, later), weight / distance)
                between += len(later)
    given = sequences.Sequences.of(users, items, times, 12)
    found = sequences.following_items(given, factors, 12, 0, 12).to_scipy(12).toarray()
    np.testing.assert_allclose(found, plain * factors * (1 - np.eye(12)), rtol=1e-5)


def test_weightings_halve_with_steps_and_with_time(histories):
    own = histories.take(np.array([USERS - 1]))
    like, step, age = own["like"], own["step"], own["at"][0] - own["at"]
    halvings = [step / 2, step / 8, age / (DAY / 24), age / (30 * DAY)]
    fading = [like * 0.5**count * (count <= history.MOST_HALVINGS) for count in halvings]
    plain = np.column_stack([like * (step == 0), *fading, like, own["dislike"]])
    totals = plain.sum(axis=0)
    totals[-1] += like.sum()
    found = history.weightings_of(histories)[-len(like) :]
    np.testing.assert_allclose(found, plain / np.sqrt(totals.clip(1)), rtol=1e-5)


def test_a_session_goes_on_top_of_the_past():
    past = HISTORY.table(
        np.array([0, 3]),
        item=[1, 2, 3],
        like=[1, 0.2, 0.2],
        dislike=[0, 0, 0],
        step=[0, 1, 1],
        at=[50, 40, 40],
        share=[0.5, 0.4, 0.4],
    )
    items, times = np.array([7, 9, 2, 7]), np.array([60, 70, 70, np.nan])
    found = history.with_session(past, items, times, 80)
    assert found["item"].tolist() == [7, 2, 9, 1, 3]
    assert found["step"].tolist() == [0, 1, 1, 3, 4]
    assert found["at"].tolist() == [80, 70, 70, 50, 40]
    assert found["like"] == pytest.approx([1, 1, 1, 1, 0.2])
    decay = history.BASKET_DECAY
    in_session = np.array([1 + decay**2, decay, decay, 0, 0]) * (1 - decay)
    assert found["share"] == pytest.approx(in_session + decay**3 * np.array([0, 0.4, 0, 0.5, 0.4]))


def test_diffusion_is_a_step_on_the_normalised_graph_and_its_smooth_part(monkeypatch):
    monkeypatch.setattr(diffusion, "RANK", 3)
    has = np.random.default_rng(0).random((40, 12)) < 0.4
    has = has[has.any(axis=1)]
    buyers = has.sum(axis=0)
    graph = has / np.sqrt(np.outer(has.sum(axis=1), buyers))
    vectors = np.linalg.svd(graph)[2][:3]
    powers = np.outer(buyers**diffusion.OUTWARD_POWER, buyers**diffusion.INWARD_POWER)
    plain = graph.T @ graph * buyers**diffusion.STEP_POWER + vectors.T @ vectors * powers
    found = diffusion.diffuse(rows(*map(np.flatnonzero, has)), 12, 12, 0, Workers())
    np.testing.assert_allclose(
        found.to_scipy(12).toarray(), plain.clip(0) * (1 - np.eye(12)), atol=1e-4
    )


@pytest.mark.parametrize("formula", [EQ3, JACCARD])
def test_trust_between_given_pairs(formula):
    random = np.random.default_rng(0)
    rated = [
        {item: random.integers(5) / 4 for item in [0, *np.flatnonzero(random.random(9) < 0.5) + 1]}
        for _ in range(8)
    ]
    pairs = rows([1, 5], [], [0, 3, 7], [2], [], [], [4], [6])
    plain = []
    for user, other in zip(pairs.row_ids, pairs.indices, strict=True):
        ours, theirs = rated[user], rated[other]
        shift = np.mean([*ours.values()]) - np.mean([*theirs.values()])
        errors = [(np.clip(theirs[i] + shift, 0, 1) - ours[i]) ** 2 for i in ours if i in theirs]
        plain.append(len(errors) / len(ours | theirs) * (1 - np.mean(errors) * (formula == EQ3)))
    assert direct.trust_between(pairs, rows(*rated), formula) == pytest.approx(plain, rel=1e-5)


def test_the_blends_gradient_is_that_of_its_loss():
    random, size = np.random.default_rng(0), 40 * 15
    gains = np.tile([0.5, 0.5] + [0] * 13, 40)
    lists = Shortlists(
        np.arange(0, size + 1, 15),
        random.integers(30, size=size, dtype=np.int32),
        (random.random((size, 3)) ** 3 + gains[:, None] * [1, 0.2, 0]).astype(np.float32),
        gains,
        np.arange(size) < size // 3,
    )
    items = ItemFeatures(
        random.normal(0, 0.7, (30, 2)).astype(np.float32),
        random.uniform(0.5, 1, 30).astype(np.float32),
        random.dirichlet(np.ones(30)).astype(np.float32),
    )
    loss = Objective(lists, items, np.array([0.5, 0.2, 0.1]), [("links", part) for part in "abc"])
    start = loss.found + random.normal(0, 0.3, len(loss.found))
    start[3:5] += 3  # so that the priors have a say
    # The loss is computed in single precision, so the step must be long.
    error = check_grad(lambda at: loss(at)[0], lambda at: loss(at)[1], start, epsilon=1e-3)
    assert error < 0.005 * np.linalg.norm(loss(start)[1])
    assert abs(loss(start)[1]).min() > 2 * error, "no term is too small to be checked"
