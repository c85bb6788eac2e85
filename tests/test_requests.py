"""Options that are repeated, and ids that are padded or name nothing."""

import json
from urllib.parse import quote

import click
import pytest
from serving import client_of
from shops import failure, listed

from graphrec import InputError, UnknownIdError
from graphrec.cli import main

OWN = "/users/hiker-1/recommendations"


@pytest.fixture
def http(served):
    served.warm(follow=True)
    return client_of(served)


def ids(rows):
    return [row["item_id"] for row in rows]


def printed(cli, *words):
    return ids(json.loads(cli(*words, "--format", "json").stdout))


def test_every_concept_of_within_holds(served, cli, http):
    boots, olive = (listed(served, "party-1", within=name) for name in ("Boots", "Olive"))
    both = [item for item in boots if item in olive]
    assert 0 < len(both) < min(len(boots), len(olive))
    assert listed(served, "party-1", within=["Boots", "Olive"]) == both
    within = ["--within", "Boots", "--within", "Olive"]
    assert printed(cli, "recommend", "party-1", "--no-learn", *within) == both
    assert set(printed(cli, "recommend", "--all", *within)) == set(both)
    assert set(printed(cli, "similar", "item-100", *within)) == set(both)
    assert ids(http.get("/users/party-1/recommendations?within=Boots&within=Olive").json()) == both


def commands(group=main, words=()):
    for name in group.list_commands(click.Context(group)):
        command = group.get_command(click.Context(group), name)
        yield (*words, name), command
        if isinstance(command, click.Group):
            yield from commands(command, (*words, name))


def test_no_command_drops_a_repeated_option(cli):
    checked = 0
    for words, command in commands():
        for option in command.params:
            if not isinstance(option, click.Option) or option.is_flag:
                continue
            assert option.multiple, f"{words} would keep only the last {option.name}"
            checked += 1
    assert checked > 100
    for words in (
        "recommend hiker-1 -n 3 -n 4",
        "build --method atsrs --method popular",
        "status --format csv --format json",
        "--format csv status --format json",
        "feedback ann a --like --at 2020-01-01 --at 2021-01-01",
        "query history --param user=ann --param user=bob",
        "load orders.csv --column user=a --column user=b",
    ):
        assert "Give " in failure(cli(*words.split())), words


def test_a_repeated_option_with_one_value_stands(served, cli, http):
    assert len(printed(cli, "recommend", "hiker-1", "--no-learn", "-n", 3, "-n", 3)) == 3
    assert len(http.get(f"{OWN}?n=3&n=3").json()) == 3


def test_the_service_drops_no_repeated_option(served, http):
    for query in ("n=3&n=4", "offset=1&offset=2", "explain=1&explain=0"):
        answer = http.get(f"{OWN}?{query}")
        assert (answer.status_code, "more than once" in answer.text) == (422, True)
    assert http.delete("/interactions?user_id=hiker-1&item_id=a&item_id=b").status_code == 422
    first, second, third = listed(served, "hiker-1", 3)
    assert ids(http.get(f"{OWN}?n=1&exclude={first}&exclude={second}").json()) == [third]


def test_unknown_items_are_passed_over_and_reported(served, cli, http):
    first, *rest = listed(served, "hiker-1", 4)
    found = served.recommend("hiker-1", 3, exclude=["gone", first, "gone"], learn=False)
    assert ([row.item_id for row in found], found.unknown_items) == (rest, ("gone",))
    visitors = served.recommend(history=["item-001", "typo"])
    assert (visitors, visitors.unknown_items) == (served.recommend(history="item-001"), ("typo",))
    assert served.similar("item-001", exclude="gone").unknown_items == ("gone",)
    assert served.recommend_all(exclude="gone").attrs["unknown_items"] == ("gone",)
    assert served.similar("item-001").unknown_items == ()

    for words in (
        "hiker-1 --no-learn --exclude",
        "--all --exclude",
        "--history item-001 --history",
    ):
        done = cli("recommend", *words.split(), "gone")
        assert (done.exit_code, "no such item: 'gone'" in done.stderr) == (0, True)

    answer = http.get("/recommendations", params={"history": ["item-001", "a,\nb"], "exclude": "é"})
    assert ids(answer.json()) == [row.item_id for row in visitors]
    assert answer.headers["Graphrec-Unknown-Items"] == "a%2C%0Ab,%C3%A9"
    assert "Graphrec-Unknown-Items" not in http.get(OWN).headers


def test_a_history_of_only_unknown_items_is_an_error(served, http):
    with pytest.raises(UnknownIdError, match="no item 'typo'"):
        served.recommend(history=["typo", "gone"])
    assert http.get("/recommendations?history=typo").status_code == 404


def test_padded_ids_are_read_as_they_were_written(served, cli, http):
    user, item = " hiker-1\t", "\u00a0item-001 "
    plain = listed(served, "hiker-1", 5, exclude="item-001")
    assert listed(served, user, 5, exclude=item) == plain
    assert printed(cli, "recommend", user, "--no-learn", "-n", 5, "--exclude", item) == plain
    path = f"/users/{quote(user)}/recommendations"
    assert ids(http.get(path, params={"n": 5, "exclude": item}).json()) == plain
    assert served.similar(item) == served.similar("item-001")
    assert served.recommend(history=[item]) == served.recommend(history=["item-001"])
    assert served.browse(user).user == "hiker-1"
    assert served.paths(user, " hiker-2").equals(served.paths("hiker-1", "hiker-2"))
    why = served.query("why_item", user="hiker-1", item="item-001")
    assert served.query("why_item", user=user, item=item).equals(why)
    assert "item-0" in cli("query", "history", "--param", f"user={user}").stdout


def test_padded_ids_are_changed_as_they_were_written(served, http):
    assert (served.withdraw(" item-001"), served.restore("item-001 ")) == (1, 1)
    assert served.feedback(" hiker-1", " item-100 ", True, event_id=" e1").new_users == 0
    assert served.retract("hiker-1 ", "item-100 ", event_id="e1 ").removed_feedback == 1
    assert served.forget(" hiker-1 ").removed_events > 0
    assert http.delete("/users/%20hiker-2%20").json()["removed_events"] > 0
    assert served.status().users == 98


def test_feedback_that_is_dated_in_the_future_is_refused(served, cli, http):
    with pytest.raises(InputError, match="2099-01-01 00:00 lies in the future"):
        served.feedback("hiker-1", "item-100", True, at="2099-01-01")
    words = ["feedback", "hiker-1", "item-100", "--like", "--at", "2099-01-01"]
    assert "future" in failure(cli(*words))
    like = {"user_id": "hiker-1", "item_id": "item-100", "liked": True, "at": "2099-01-01"}
    for body in (like, [like]):
        answer = http.post("/feedback", json=body)
        assert (answer.status_code, "future" in answer.text) == (422, True)
    assert served.status().feedback == 0
