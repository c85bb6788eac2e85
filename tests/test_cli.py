"""The command line, as a user runs it."""

import csv
import io
import json
import socket
from pathlib import Path

import pandas as pd
import pytest
from shops import failure, orders

import graphrec
from graphrec.server import Home


def test_the_main_job(cli, generated, tmp_path):
    generated[0].to_csv(tmp_path / "orders.csv", index=False)
    generated[1].to_json(tmp_path / "items.jsonl", orient="records", lines=True)
    assert cli("load", tmp_path / "orders.csv", "--items", tmp_path / "items.jsonl").exit_code == 0
    assert cli("build", "--method", "atsrs", "--set", "clusters=4").exit_code == 0
    status = json.loads(cli("status", "--format", "json").stdout)
    assert (status["users"], status["items"], status["clusters"]) == (100, 120, 4)
    assert status["interactions"] == len(generated[0])
    assert status["uri"].startswith("bolt://127.0.0.1:")

    assert cli("recommend", "--all", "-n", 20, "--output", tmp_path / "lists.csv").stdout == ""
    lists = pd.read_csv(tmp_path / "lists.csv")
    assert list(lists.columns) == ["user_id", "item_id", "rank", "score", "source"]
    assert len(lists) == 2000
    one = json.loads(cli("--format", "json", "recommend", "hiker-1", "--explain").stdout)
    expected = lists[lists["user_id"] == "hiker-1"][:10]
    assert [row["item_id"] for row in one] == expected["item_id"].tolist()
    assert [row["score"] for row in one] == pytest.approx(expected["score"].tolist())
    assert one[0]["paths"][0]["steps"][0]["source"] == "hiker-1"
    assert "hiker-1 trusts " in cli("recommend", "hiker-1", "--explain").stdout


def test_users_text_stays_text(cli, shop):
    titles = {"a": "plain", "b": '=HYPERLINK("x")', "c": "\x1b[2J[bold]red\nline"}
    shop.load(
        orders(("ann", "a"), *[("bob", item) for item in titles]),
        orders(*titles.items(), columns=("item_id", "title")),
    )
    shop.build("atsrs")
    table = cli("recommend", "ann").stdout
    assert "\\x1b[2J[bold]red" in table
    assert len(table.splitlines()) == 3
    rows = csv.DictReader(io.StringIO(cli("recommend", "ann", "--format", "csv").stdout))
    assert {row["item_id"]: row["title"] for row in rows}["b"] == "'" + titles["b"]
    found = json.loads(cli("recommend", "ann", "--format", "json").stdout)
    assert titles["b"] in [row["title"] for row in found]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "orders.csv"),
        ("who,item_id\na,b\n", "user"),
        ("user,item,rating\na,b,five\n", "five"),
    ],
)
def test_a_bad_file_gets_one_message_and_makes_no_home(cli, tmp_path, content, cause):
    if content:
        (tmp_path / "orders.csv").write_text(content)
    assert cause in failure(cli("load", tmp_path / "orders.csv", home=tmp_path / "home"))
    assert not (tmp_path / "home").exists()


def test_commands_before_a_load_make_no_home(cli, tmp_path):
    home = tmp_path / "home"
    assert "no build yet" in failure(cli("recommend", "ann", home=home))
    assert "graphrec load" in failure(cli("build", home=home))
    assert json.loads(cli("status", "--format", "json", home=home).stdout)["users"] == 0
    assert not home.exists()


def test_a_failed_export_leaves_the_old_file(cli, tmp_path):
    (old := tmp_path / "lists.csv").write_text("yesterday")
    assert "no build" in failure(cli("recommend", "--all", "--output", old))
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [
        (old.name, "yesterday")
    ]
    assert "Cannot write" in failure(cli("recommend", "--all", "--output", old / "x" / "y.csv"))


def test_settings_come_from_the_file_and_then_from_set(cli, built, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("graphrec.toml").write_text("method = 'atsrs'\nclusters = 2\n")
    assert json.loads(cli("build", "--format", "json").stdout)["clusters"] == 2
    assert (
        json.loads(cli("build", "--format", "json", "--set", "clusters=3").stdout)["clusters"] == 3
    )
    assert "Unknown setting 'colour'" in failure(cli("build", "--set", "colour=red"))
    Path("graphrec.toml").write_text("clusters: 2\n")
    assert "not valid TOML" in failure(cli("build"))


@pytest.fixture
def own_server(home):
    address = home.start()
    return {"NEO4J_URI": address.uri, "NEO4J_PASSWORD": address.password}


def test_the_users_own_server(cli, built, own_server, home):
    def users(**where):
        return json.loads(cli("status", "--format", "json", **where).stdout)["users"]

    assert users(home=None, env=own_server) == 100
    assert users(home=home.path.parent / "other", env=own_server) == 0, "an explicit home wins"
    assert "neither starts nor stops" in failure(cli("db", "stop", home=None, env=own_server))
    wrong = own_server | {"NEO4J_PASSWORD": "not-the-password"}
    assert "refused the user name or password" in failure(cli("status", home=None, env=wrong))
    elsewhere = own_server | {"NEO4J_DATABASE": "missing"}
    assert "missing" in failure(cli("status", home=None, env=elsewhere))


def test_a_server_that_is_down(cli):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        env = {"NEO4J_URI": f"bolt://127.0.0.1:{unheard.getsockname()[1]}"}
        assert "does not answer" in failure(cli("status", home=None, env=env))
    assert "not valid" in failure(cli("status", home=None, env={"NEO4J_URI": "localhost"}))


def test_a_callers_driver_is_used_and_left_open(built, driver):
    with graphrec.connect(driver=driver) as shop:
        assert shop.recommend("hiker-1", learn=False) == built.recommend("hiker-1", learn=False)
    assert driver.execute_query("RETURN 1").records[0][0] == 1


def test_other_peoples_nodes_are_left_alone_and_their_labels_refused(cli, cypher, home, generated):
    cypher("CREATE (:User {name: 'theirs'})")
    with graphrec.connect(home.path) as shop, pytest.raises(graphrec.DatabaseError, match="User"):
        shop.load(*generated)
    cypher("MATCH (n:User) REMOVE n:User SET n:Person CREATE (n)-[:TRUSTS {build: 0}]->(n)")
    with graphrec.connect(home.path) as shop:
        shop.load(*generated)
        shop.build("atsrs")
        shop.build("atsrs")
    assert cypher("MATCH (n:Person)-[:TRUSTS]->(n) RETURN n") == [{"n": {"name": "theirs"}}]


def test_a_newer_format_is_refused_untouched(cli, built, cypher):
    revision = "MATCH (graph:Graphrec) RETURN graph.revision"
    cypher("MATCH (graph:Graphrec) SET graph.format = 99")
    before = cypher(revision)
    for command in (["build"], ["recommend", "hiker-1"], ["status"]):
        assert "format 99" in failure(cli(*command))
    assert cypher(revision) == before


@pytest.mark.long
def test_the_demo_keeps_to_its_own_home(cli, shop, home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    try:
        result = cli("demo", home=None, env={"GRAPHREC_HOME": str(home.path)})
        with graphrec.connect(".graphrec-demo") as live:
            live.status()
            cli("db", "stop", home=".graphrec-demo")
            monkeypatch.setattr(live._connection, "_next_look", 0)
            assert live.status().users == 300, "a live object starts its home again"
    finally:
        stopped = cli("db", "stop", home=".graphrec-demo")
    assert "generated shop" in result.stdout
    assert result.stdout.split("recommends")[1].count("  personal  Men's") == 3
    assert "hiker-1 trusts hiker-" in result.stdout
    assert "went on to this" in result.stdout
    assert "graphrec browse hiker-1 --home .graphrec-demo" in result.stdout
    assert result.stdout.endswith("http://127.0.0.1:8000/console/user?id=hiker-1\n")
    assert result.stdout.count("http") == 1
    assert len(result.stdout.splitlines()) < 40
    assert "Stopping" in stopped.stderr
    assert not Home(Path(".graphrec-demo")).running()
    assert shop.status().users == 0


def test_a_command_with_no_data_names_the_home_that_it_looked_in(cli, tmp_path):
    for words in (["recommend", "ann"], ["build"], ["forget", "ann"]):
        assert str(tmp_path / "typo") in failure(cli(*words, home=tmp_path / "typo"))


def test_a_mistyped_synonym_is_suggested(built, cli):
    assert "'shoes'" in failure(cli("recommend", "hiker-1", "--within", "Shoos")).lower()
