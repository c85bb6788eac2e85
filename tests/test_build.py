"""Builds in the graph: their shape, and the switch from one to the next."""

from contextlib import ExitStack

import pytest
from graphs import BUILDS_PRESENT, after_writing_trust
from serving import eventually
from shops import orders

from graphrec import DatabaseError, InputError, NoBuildError
from graphrec.core.progress import SILENT, Progress
from graphrec.core.workers import Workers
from graphrec.methods.registry import settings_for
from graphrec.server.locking import exclusively
from graphrec.store.current import read_revision
from graphrec.store.facts import read_facts
from graphrec.store.models import StoredModel
from graphrec.updates import cleanup, switch
from graphrec.updates.deriver import Deriver

EDGES_OF = """
MATCH (user:User)-[edge:TRUSTS]->(other) WHERE user.id IN $users
RETURN user.id AS user, other.id AS other, edge.trust, edge.learned ORDER BY user, other
"""


def test_the_stored_shape(built, cypher):
    status = built.status()
    assert (status.build, status.method, status.clusters) == (1, "atsrs", 6)
    (found,) = cypher("""
        MATCH (a:User)-[t:TRUSTS]->(b:User)-[active:ACTIVE_IN]->(c:Cluster {id: t.cluster})
        WHERE a <> b AND 0 < t.trust <= 1 AND t.pheromone = active.globalTrust
          AND EXISTS { (a)-[:RATED]->(:Item)-[:IN_CLUSTER]->(c) }
          AND EXISTS { (a)-[:RATED]->(:Item)<-[:RATED]-(b) }
        RETURN count(DISTINCT [a.id, b.id, t.cluster]) AS sound,
          COUNT { (:Item)-[:IN_CLUSTER]->(:Cluster) } AS placed,
          COUNT { (:Item)-[:SIMILAR_TO]->(:Item) } AS similar
    """)
    assert found == {"sound": status.trust_edges, "placed": 120, "similar": 600}
    assert status.trust_edges > 500


def test_a_rebuild_replaces_the_old_build(built, cypher):
    before = built.status()
    assert built.build("atsrs").build == 2
    assert cypher(BUILDS_PRESENT) == [{"builds": [2]}]
    assert built.status().trust_edges == before.trust_edges
    assert built.status().revision > before.revision


def test_a_large_old_build_is_removed_after_the_build_has_returned(
    built, home, cypher, monkeypatch
):
    monkeypatch.setattr(cleanup, "MANY_EDGES", 1)
    before = built.recommend_all()
    with ExitStack() as held:  # the process that removes it must wait for this lock
        lock = exclusively(home.path / "cleanup.lock", SILENT, "")
        after_writing_trust(monkeypatch, lambda: held.enter_context(lock))
        built.build("atsrs")
        assert sorted(cypher(BUILDS_PRESENT)[0]["builds"]) == [1, 2]
        assert built.recommend_all().equals(before)
    eventually(lambda: cypher(BUILDS_PRESENT) == [{"builds": [2]}])


def test_a_removal_that_never_ran_is_done_before_the_next_build_writes(built, cypher, monkeypatch):
    monkeypatch.setattr(cleanup, "MANY_EDGES", 1)
    monkeypatch.setattr(cleanup, "_start_cleanup", lambda home: None)
    built.build("atsrs")
    built.build("atsrs")
    assert sorted(cypher(BUILDS_PRESENT)[0]["builds"]) == [2, 3]
    built.forget("hiker-1")
    built.build("atsrs")
    assert cypher(BUILDS_PRESENT) == [{"builds": [4]}], "an erasure is not left to another process"


def test_edges_that_follow_a_switch_are_those_that_it_would_have_had(served, cypher, monkeypatch):
    def rebuild(few):
        """From the same fit each time, as if the events had come while it was written."""
        monkeypatch.setattr(switch, "FEW", few)
        served.rebuild()
        assert served.status().pending_users == 0
        return served.recommend_all(), cypher(EDGES_OF, users=["fresh", "hiker-1"])

    def at_the_switch(*arguments):
        seen.append((served.status().pending_users, served.recommend("fresh", 1, learn=False)))
        finish(*arguments)

    database, finish, seen = served._connection.loaded(), Deriver.finish, []
    revision, facts = read_revision(database), read_facts(database, Workers())
    served.load(orders(("fresh", "item-001", 5), ("fresh", "item-002", 5), ("hiker-1", "new", 5)))
    served.feedback("hiker-1", "item-100", True)
    monkeypatch.setattr("graphrec.build.read_revision", lambda _: revision)
    monkeypatch.setattr("graphrec.build.read_facts", lambda *_: facts)
    lists, edges = rebuild(1000)
    monkeypatch.setattr(Deriver, "finish", at_the_switch)
    later_lists, later_edges = rebuild(0)
    assert later_lists.equals(lists)
    assert later_edges == edges
    assert {edge["user"] for edge in edges} == {"fresh", "hiker-1"}
    pending, (first,) = seen[0]
    assert pending >= 2
    assert first.source == "personal"


def test_an_interrupted_build_is_never_seen_and_is_cleared_later(built, cypher, monkeypatch):
    before, edges = built.recommend_all(), built.status().trust_edges

    def interrupt():
        raise KeyboardInterrupt

    after_writing_trust(monkeypatch, interrupt)
    with pytest.raises(KeyboardInterrupt):
        built.build("atsrs", clusters=2)
    assert built.recommend_all().equals(before)
    assert built.status().trust_edges == edges
    built.build("atsrs")
    assert cypher(BUILDS_PRESENT) == [{"builds": [3]}]


def test_a_build_that_is_overtaken_does_not_serve(built, cypher, monkeypatch):
    after_writing_trust(monkeypatch, lambda: built.build("atsrs", clusters=3))
    with pytest.raises(DatabaseError, match="finished first"):
        built.build("atsrs", clusters=2)
    assert built.status().clusters == 3
    assert cypher(BUILDS_PRESENT) == [{"builds": [3]}]


def test_a_request_that_overlaps_a_switch_answers_from_the_new_build(built, monkeypatch):
    subgraph = StoredModel.subgraph

    def rebuild_first(*arguments):
        monkeypatch.setattr(StoredModel, "subgraph", subgraph)
        built.build("atsrs", clusters=2)
        return subgraph(*arguments)

    monkeypatch.setattr(StoredModel, "subgraph", rebuild_first)
    during = built.recommend("hiker-1", explain=True, learn=False)
    assert during == built.recommend("hiker-1", explain=True, learn=False)
    assert during[0].source == "personal"


def test_building_needs_interactions_and_recommending_needs_a_build(shop, generated):
    with pytest.raises(InputError, match="graphrec load"):
        shop.build()
    shop.load(items=generated[1])
    with pytest.raises(InputError, match="no interactions"):
        shop.build()
    shop.load(generated[0])
    with pytest.raises(NoBuildError, match="graphrec build"):
        shop.recommend("hiker-1")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "magic"}, "no method 'magic'"),
        ({"clustres": 3}, "Did you mean 'clusters'"),
        ({"rho": 2}, "rho cannot be 2"),
        ({"rating_scale": [5, 1]}, "lowest, highest"),
        ({"facet_weights": {"flavour": 1}}, "'flavour', which no item has"),
    ],
)
def test_bad_settings_change_nothing(shop, generated, settings, message):
    shop.load(*generated)
    before = shop.status()
    with pytest.raises(InputError, match=message):
        shop.build(**settings)
    assert shop.status() == before


def test_a_word_in_the_settings_may_be_in_any_case():
    settings = settings_for({"method": "ATSRS", "search": "Exact", "clusters": "Auto"})
    assert (settings.method, settings.search, settings.clusters) == ("atsrs", "exact", "auto")


def test_too_little_data_builds_and_says_so(home, cypher):
    import graphrec

    class Notes(Progress, list):
        note = list.append

    with graphrec.connect(home.path, progress=(notes := Notes())) as shop:
        shop.load(orders(("ann", "hat", 5), ("bob", "cap", 5)))
        assert shop.build("atsrs").trust_edges == 0
        (only,) = shop.recommend("ann", explain=True)
    assert (only.item_id, only.score, only.source) == ("cap", 0, "popularity")
    assert "too little to learn from" in notes[0]
