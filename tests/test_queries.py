"""The plans of the store's queries."""

import re
from importlib.resources import files

import pytest
from shops import orders

from graphrec.store.queries import chained

QUERIES = {
    file.name: file.read_text(encoding="utf-8")
    for file in (files("graphrec.cypher") / "store").iterdir()
}
SENT_TOGETHER = ("create_feedback", "mark_users", "join_clusters", "edit_trusts", "replace_packed")
QUERIES["events"] = chained(("note_users", "delete_rated", "create_rated")) + "RETURN 1"
QUERIES["together"] = chained(SENT_TOGETHER) + QUERIES["read_own_trusts.cypher"]
BY_KEY = sorted(name for name, text in QUERIES.items() if re.search(r"\{(key|iri|id): ", text))


def operators(plan):
    yield f"{plan['operatorType']} {plan['args'].get('Details', '')}"
    for child in plan.get("children", []):
        yield from operators(child)


@pytest.mark.parametrize("users", [0, *(pytest.param(n, marks=pytest.mark.long) for n in (1, 300))])
def test_lookups_never_scan_however_the_graph_looked_when_they_were_planned(
    shop, cypher, driver, users
):
    shop.load(items=orders(("hat",), columns=("item_id",)))
    if users:
        shop.load(orders(*[(f"user-{number}", "hat") for number in range(users)]))
    cypher("CALL db.prepareForReplanning()")
    scans = [
        (name, operator)
        for name in BY_KEY
        for operator in operators(driver.execute_query(f"EXPLAIN {QUERIES[name]}").summary.plan)
        if "Scan" in operator.split()[0] and not re.search(":(Cluster|Build|Graphrec)", operator)
    ]
    assert len(BY_KEY) > 20
    assert scans == []
