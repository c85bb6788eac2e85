"""A large first load, which goes through Neo4j's offline importer."""

from dataclasses import asdict

import neo4j
import numpy as np
import pandas as pd
import pytest

import graphrec
from graphrec.core.progress import Progress
from graphrec.loaders import first_load
from graphrec.loaders.demo_shop import generate_shop
from graphrec.server import Home
from graphrec.server.folder import Folder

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
    address = home.start()
    with neo4j.GraphDatabase.driver(address.uri, auth=(address.user, address.password)) as driver:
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
