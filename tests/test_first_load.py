"""A large first load, which goes through Neo4j's offline importer."""

import multiprocessing
import os
import signal
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from crashes import TEST_ALL, opened

import graphrec
from graphrec.core.progress import Progress
from graphrec.loaders import first_load
from graphrec.loaders.demo_shop import generate_shop
from graphrec.server import Home, java, offline_import
from graphrec.server.folder import Folder
from graphrec.server.process import halt

pytestmark = pytest.mark.long

AWKWARD = [
    *('a "quote"', '"', '""', "a,b;c|d", "back\\", '\\"', "two\nlines", "a\rb", "a\t b", "007"),
    *("é日本😀", ":ID", "NaN", "true", "a\ufeffb", "a\u2028b", "a\x1fb", "a\x00b", "a\uffffb"),
]
# They say when, and in which transaction, something was written.
OF_THE_RUN = {"revision": 0, "factRevision": 0, "listedAt": 0}
NODES = "MATCH (n) RETURN labels(n), properties(n)"
EDGES = """
MATCH (a)-[r]->(b)
RETURN [type(r), coalesce(a.id, a.iri), coalesce(b.id, b.iri), toString(r.at)], properties(r)
"""
SCHEMA = "SHOW INDEXES YIELD * RETURN [type, labelsOrTypes, properties, state], {}"


def sources():
    orders, catalogue = generate_shop(customers=30)
    random, count = np.random.default_rng(0), 1500

    def some(*values):
        return [values[place] for place in random.integers(len(values), size=count)]

    events = pd.DataFrame(
        {
            "user_id": some(*orders["user_id"].unique(), *AWKWARD, ""),
            "item_id": some(*catalogue["item_id"][:8], *AWKWARD[:-3]),
            "rating": some(None, None, 1, 3.3, 5),
            "timestamp": some(None, "1969-12-31 23:59:59.001", "2020-02-29", "2024-05-06 07:08:09"),
            "event_type": some("", "", "view", "cart", "purchase"),
            "event_id": some("", "", "", "e1", *AWKWARD[:3]),
            "review": some(*[""] * 9, *AWKWARD[:-3]),
            "quantity": some(None, 1, 2.5),
            "price": some(None, 0, 0.1 + 0.2, 1e-7, 1e21),
            "list_id": some(None, None, None, "gr" + "a" * 28),
        }
    )
    events["order_id"] = (events["user_id"] + some("#1", "#2")).where(some(True, False), "")
    events.loc[:2, "review"] = AWKWARD[-3:]
    events.loc[3:5, "item_id"] = AWKWARD[-3:]
    plain = pd.DataFrame({"user_id": "plain", "item_id": catalogue["item_id"][[0, 0, 9]]})
    trust = pd.DataFrame({"user_id": ["plain"], "trusted_id": ["a stranger"]})
    return pd.concat([events, plain], ignore_index=True), catalogue, trust


class Notes(Progress):
    def __init__(self):
        self.said = ""

    def note(self, message):
        self.said += message


def query(home, text):
    with opened(home) as driver:
        return [tuple(record) for record in driver.execute_query(text).records]


def contents(home):
    rows = (row for text in (NODES, EDGES, SCHEMA) for row in query(home, text))
    return sorted(
        repr((head, sorted((name, OF_THE_RUN.get(name, value)) for name, value in own.items())))
        for head, own in rows
    )


def load(home, *given):
    with graphrec.connect(home.path, progress=(notes := Notes())) as shop:
        return asdict(shop.load(*given or sources())), notes.said


@pytest.fixture
def usual(home, cypher, monkeypatch):
    """The report and the graph of an ordinary load. Any load after it counts as large."""
    found = load(home)[0], contents(home)
    monkeypatch.setattr(first_load, "FEWEST_EVENTS", 1)
    monkeypatch.setattr(first_load, "EVENTS_AT_ONCE", 400)
    return found


@pytest.fixture
def unused(tmp_path):
    home = Home(tmp_path / "a (new), é=home")
    yield home
    home.stop()


def test_the_importer_makes_the_graph_that_an_ordinary_load_makes(usual, unused, monkeypatch):
    left = []
    real = first_load.import_if_faster
    monkeypatch.setattr(
        first_load, "import_if_faster", lambda *given: left.append(real(*given)) or left[-1]
    )
    report, notes = load(unused)
    imported, rest = left[0]
    assert imported["new_events"] > 3 * len(rest) > 0, notes
    assert contents(unused) == usual[1]
    assert report == usual[0]
    assert not Folder(unused.path).scratch.exists()


def test_a_home_that_is_in_use_keeps_what_it_holds(usual, unused, monkeypatch):
    address, folder = unused.start(), Folder(unused.path)
    with opened(unused) as driver, driver.session() as session:
        with session.begin_transaction() as uncommitted:
            uncommitted.run("CREATE (:Mine)").consume()
            assert not offline_import.halt_if_unused(folder, address)
            uncommitted.rollback()
        for make, undo in (
            ("CREATE (:Mine)", "MATCH (n) DELETE n"),
            ("CREATE INDEX mine FOR (n:Mine) ON n.name", "DROP INDEX mine"),
        ):
            session.run(make).consume()
            assert not offline_import.halt_if_unused(folder, address)
            session.run(undo).consume()

    def halt_after_a_write(folder):
        query(unused, "CREATE (:Mine)")
        return halt(folder)

    monkeypatch.setattr(offline_import, "halt", halt_after_a_write)
    assert load(unused)[0] == usual[0]
    assert contents(unused) == sorted([*usual[1], "(['Mine'], [])"])


def load_until_killed(home, owner, name):
    """In a child, which is killed as soon as that function has returned."""
    real = getattr(owner, name)

    def then_die(*given):
        result = real(*given)
        if name != "_spawn" or "import" in given[2]:
            os.kill(os.getpid(), signal.SIGKILL)
        return result

    def child():
        setattr(owner, name, then_die)
        load(home)

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL


def test_a_killed_import_is_finished_by_a_rerun(usual, unused):
    with graphrec.connect(unused.path) as bystander:
        query(unused, "CREATE USER colleague SET PASSWORD 'a long secret'")
        assert bystander.status().users == 0
        load_until_killed(unused, java, "_spawn")
        if TEST_ALL:
            load_until_killed(unused, Folder, "swap_in_scratch")
        load_until_killed(unused, offline_import, "run_server")
        assert bystander.status().users > 30
    assert load(unused)[0]["known_events"] > 1000
    assert contents(unused) == usual[1]
    assert ("colleague",) in query(unused, "SHOW USERS YIELD user")


def test_a_failure_of_the_importer_leads_to_an_ordinary_load(usual, unused, monkeypatch):
    monkeypatch.setattr(first_load, "write_import_files", lambda *_: ["--nodes=absent.csv"])
    report, notes = load(unused)
    assert "Loading without the importer" in notes
    assert (report, contents(unused)) == usual
