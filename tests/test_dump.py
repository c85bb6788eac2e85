"""Dumps and restores. A start takes seconds, so one small home makes the dump that all use."""

import os
import subprocess
import sys
import time

import neo4j
import psutil
import pytest
from click.testing import CliRunner

import graphrec
from graphrec.cli import main
from graphrec.errors import DatabaseError, InputError
from graphrec.server import Home
from graphrec.server.dumps import new_dump, write_sealed
from graphrec.server.folder import Folder

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX modes")


def db(*words, env=None):
    return CliRunner().invoke(main, ["db", *map(str, words)], env=env, catch_exceptions=False)


def ask(address, query):
    with neo4j.GraphDatabase.driver(address.uri, auth=(address.user, address.password)) as driver:
        return [record[0] for record in driver.execute_query(query).records]


def contents(home):
    with graphrec.connect(home.path) as shop:
        return (
            shop.query_rows("MATCH (a)-[e]->(b) RETURN a, e, b ORDER BY elementId(e)", {}),
            shop.query_rows("SHOW INDEXES YIELD name, state ORDER BY name", {}),
            shop.recommend("hiker-1", learn=False),
        )


def stored(home):
    files = (home.path / "data").rglob("*")
    return {path: path.read_bytes() for path in files if path.is_file()}


def leftovers(home):
    return {"scratch", "data.previous"} & {path.name for path in home.path.iterdir()}


@pytest.fixture(scope="module")
def dumped(generated, tmp_path_factory):
    """A dump, what it should hold, and the stopped home that it came from."""
    folder = tmp_path_factory.mktemp("dump")
    home, file = Home(folder / "café #1"), folder / "my shop's.dump"
    try:
        with graphrec.connect(home.path) as shop:
            shop.load(*generated)
            shop.build("atsrs")
        expected = contents(home)
        home.stop()
        assert db("dump", file, "--home", home.path).exit_code == 0
        assert home.running() is None
        yield file, expected, home
    finally:
        home.stop()


@pytest.mark.long
def test_a_dump_is_private_and_leaves_nothing_else(dumped):
    file, _, source = dumped
    assert file.stat().st_mode & 0o777 == 0o600
    assert set(file.parent.iterdir()) == {file, source.path}
    assert not leftovers(source)


@pytest.mark.long
def test_a_dump_comes_back_in_a_new_home_and_replaces_data_only_if_asked(dumped, tmp_path):
    file, expected, _ = dumped
    home = Home(tmp_path / "new")
    try:
        assert db("restore", file, "--home", home.path).exit_code == 0
        address = home.running()
        assert contents(home) == expected
        with graphrec.connect(home.path) as shop:
            shop.query("MATCH (node) DETACH DELETE node", write=True)
            shop.query("CREATE (:Note)-[:ABOUT]->(:Note)", write=True)

        with pytest.raises(InputError, match=r"already holds data.*--overwrite"):
            home.restore(file)
        assert db("restore", file, "--overwrite", "--home", home.path).exit_code == 0
        assert home.running() == address
        assert contents(home) == expected
        assert not leftovers(home)
    finally:
        home.stop()


@pytest.mark.long
def test_a_damaged_or_foreign_file_is_refused_before_a_home_is_touched(dumped, tmp_path):
    whole, bad, home = dumped[0].read_bytes(), tmp_path / "bad", Home(tmp_path / "home")
    flipped = bytearray(whole)
    flipped[len(whole) // 2] ^= 1
    for content in (b"", b"user_id,item_id\n" * 9, whole[:-1], whole[:999], whole + b"\n", flipped):
        bad.write_bytes(content)
        with pytest.raises(InputError, match="damaged, or was not written by"):
            home.restore(bad, overwrite=True)
    with pytest.raises(InputError, match="Cannot read"):
        home.restore(tmp_path / "absent")
    assert not home.path.exists()


@pytest.mark.long
def test_an_archive_that_neo4j_rejects_loses_nothing(dumped, tmp_path):
    file, _, home = dumped
    (tmp_path / "half").write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    with new_dump(tmp_path / "sealed", False) as draft:
        write_sealed(tmp_path / "half", draft)
    before = stored(home)
    with pytest.raises(DatabaseError, match="did not load the dump"):
        home.restore(tmp_path / "sealed", overwrite=True)
    assert stored(home) == before
    assert not leftovers(home)


@pytest.mark.long
def test_a_restored_graph_that_does_not_start_is_taken_back(dumped, monkeypatch):
    file, _, home = dumped
    before = stored(home)
    monkeypatch.setenv("GRAPHREC_HEAP", "1m")
    with pytest.raises(DatabaseError, match="failed to start"):
        home.restore(file, overwrite=True)
    assert stored(home) == before
    assert not leftovers(home)


@pytest.mark.long
def test_a_running_or_crashed_home_is_dumped_with_its_last_write(tmp_path):
    home, empty = Home(tmp_path / "home"), Home(tmp_path / "empty")
    try:
        address = home.start()
        home.dump(tmp_path / "dump")
        assert home.running() == address
        ask(address, "CREATE (:Note {text: 'last'})")
        psutil.Process(Folder(home.path).read_record().pid).kill()
        home.stop()
        home.dump(tmp_path / "dump", overwrite=True)
        assert home.running() is None

        empty.start()
        empty.restore(tmp_path / "dump")
        assert ask(empty.running(), "MATCH (note) RETURN note.text") == ["last"]
    finally:
        home.stop()
        empty.stop()


@pytest.mark.long
@pytest.mark.parametrize(
    "signs", [["scratch/data"], ["data/unfinished", "data/databases/system/neostore"]]
)
def test_a_killed_restore_loses_nothing(dumped, signs):
    file, _, home = dumped
    notes = "MATCH (note:Note) RETURN count(note)"
    command = [sys.executable, "-m", "graphrec", "db", "restore", file, "--overwrite"]
    try:
        ask(home.start(), "CREATE (:Note)")
        before = ask(home.start(), notes)
        with subprocess.Popen([*command, "--home", home.path]) as restore:
            while not all((home.path / sign).exists() for sign in signs):
                assert restore.poll() is None
                time.sleep(0.01)
            restore.kill()
        assert ask(home.start(), notes) == before
        assert not leftovers(home)
    finally:
        home.stop()


class Killed(BaseException):
    pass


@pytest.mark.parametrize("starts", [True, False])
def test_a_restore_cut_off_at_any_step_leaves_one_whole_graph(tmp_path, monkeypatch, starts):
    def counted(step):
        def run(*arguments, **options):
            if next(steps_left, None) is None:
                raise Killed
            return step(*arguments, **options)

        return run

    outcomes = []
    for steps in range(20):
        folder, steps_left = Folder(tmp_path / str(steps)), iter(range(steps))
        for place, graph in ((folder.path, "old"), (folder.scratch, "new")):
            (place / "data/databases").mkdir(parents=True)
            for name in "ab":
                (place / "data/databases" / name).write_text(graph)
        with monkeypatch.context() as patch:
            for name in ("rename", "unlink", "rmdir"):
                patch.setattr(os, name, counted(getattr(os, name)))
            try:
                folder.swap_in_scratch()
                if starts:
                    folder.finish_creation()
                folder.settle()
            except Killed:
                pass
        assert not folder.needs_creation()
        folder.settle()
        assert not leftovers(folder)
        outcomes.append(b" ".join(stored(folder).values()))
    assert next(steps_left, None) is not None, "the last run was not cut off"
    assert outcomes == [b"old old"] * 3 + [b"new new" if starts else b"old old"] * 17


@pytest.mark.long
def test_a_file_is_replaced_only_if_asked_and_only_by_a_whole_dump(dumped, tmp_path):
    (file := tmp_path / "mine").write_text("mine")
    file.chmod(0o644)
    with pytest.raises(InputError, match="already exists"):
        dumped[2].dump(file)
    with pytest.raises(Killed), new_dump(file, True):
        raise Killed
    with pytest.raises(InputError, match="already exists"), new_dump(tmp_path / "late", False):
        (tmp_path / "late").write_text("mine")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine", "mine"]

    with new_dump(file, True) as draft:
        draft.write(b"new")
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", 0o600)


def test_no_home_is_made_to_be_dumped(tmp_path):
    with pytest.raises(InputError, match="nothing to dump"):
        Home(tmp_path / "home").dump(tmp_path / "dump")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["dump", "restore"])
def test_the_users_own_server_is_left_to_its_own_tools(command):
    result = db(command, "shop.dump", env={"NEO4J_URI": "bolt://127.0.0.1:1"})
    assert result.exit_code
    assert "neo4j-admin" in result.stderr


def test_a_home_and_its_dumps_may_be_named_by_text(tmp_path):
    home = Home(str(tmp_path / "home"))
    assert home.path == tmp_path / "home"
    (tmp_path / "notes.txt").write_text("no dump")
    with pytest.raises(graphrec.InputError, match=r"notes\.txt"):
        home.restore(str(tmp_path / "notes.txt"))
