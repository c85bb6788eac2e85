"""Graphs that earlier releases stored. Each file was written by the release of its format."""

from pathlib import Path

import pandas as pd
import pytest
from shops import listed
from stored_graphs import as_text, from_text

import graphrec
from graphrec.store.schema import FORMAT

FORMATS = Path(__file__).parent / "formats"


def stored_lines(driver):
    lines = as_text(driver).splitlines()
    return sorted(line.split('"properties"')[1] for line in lines if '"properties"' in line)


@pytest.mark.parametrize("file", sorted(FORMATS.glob("*.graph.jsonl")), ids=lambda file: file.name)
def test_a_stored_graph_opens_whole_and_goes_on(home, driver, cypher, file):
    from_text(driver, file.read_text())
    before, number = stored_lines(driver), file.name.split(".")[0]
    expected = pd.read_csv(FORMATS / f"{number}.lists.csv")
    with graphrec.connect(home.path) as shop:
        lists = shop.recommend_all(5)
        assert shop.predict(lists)["prediction"].tolist() == pytest.approx(expected["prediction"])
        pd.testing.assert_frame_equal(lists, expected.drop(columns="prediction"))
        upgraded = [line.replace(f'"format": {number},', f'"format": {FORMAT},') for line in before]
        assert stored_lines(driver) == sorted(upgraded)

        best, second = listed(shop, "hiker-1", 2)
        shop.feedback("hiker-1", best, False)
        shop.forget("hiker-2")
        assert listed(shop, "hiker-1", 1) == [second]
        shop.rebuild()
        assert shop.feedback("hiker-1", second, True).credited_pairs > 0


def test_a_graph_is_not_upgraded_over_someone_elses_nodes(home, driver, cypher, shop):
    shop.load(pd.DataFrame({"user_id": ["ann"], "item_id": ["a"]}))
    cypher("MATCH (graph:Graphrec) SET graph.format = 1 CREATE (:Tombstone {name: 'theirs'})")
    with (
        graphrec.connect(home.path) as again,
        pytest.raises(graphrec.DatabaseError, match="Tombstone"),
    ):
        again.status()
    assert cypher("MATCH (graph:Graphrec) RETURN graph.format AS format") == [{"format": 1}]
