"""Commands that are killed, interrupted, raced or starved, and are then run again.

A seeded few of the points run by default, more with `-m long`, and all with GRAPHREC_TEST_ALL=1.
"""

import gc
import signal
import subprocess
import threading
from functools import cache, partial

import pandas as pd
import pytest
from crashes import (
    TEST_ALL,
    contents,
    differences,
    empty,
    kill_server,
    opened,
    points,
    run,
    signalled,
    striking,
)
from graphs import BUILDS_PRESENT, after_writing_trust, traces
from neo4j.exceptions import DriverError, Neo4jError
from serving import eventually
from shops import edges_of, failure, listed, orders

import graphrec
from graphrec import DatabaseError, UnknownIdError
from graphrec.lists import rows as list_rows
from graphrec.loaders.demo_shop import generate_shop
from graphrec.server import Home
from graphrec.store.builds import _Writer
from graphrec.updates import switch

DISK_BYTES = 2**27
# For each command. Each takes a start of Neo4j.
SERVER_KILLS = 4 if TEST_ALL else 1
JOBS = ["first load", "later load", "build", "feedback", "forget"]
TABLE, CATALOGUE = generate_shop(customers=18)
USERS = sorted(TABLE["user_id"].unique())


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    """So that a small shop takes several transactions at each step."""
    monkeypatch.setattr("graphrec.updates.writer.FEWER_ROWS", 2)
    monkeypatch.setattr("graphrec.updates.recording.BATCH", 4)
    monkeypatch.setattr("graphrec.loaders.interactions.ROWS", 60)
    monkeypatch.setattr("graphrec.loaders.follows.ROWS", 4)
    monkeypatch.setattr("graphrec.loaders.items.NODES", 20)


class Job:
    """A command, the shop that it starts from, and what it leaves when nothing disturbs it."""

    def __init__(self, name, home, folder):
        self.name, self.home = name, home
        later = TABLE["user_id"].isin(USERS[::3]) | (TABLE.index % 7 == 0)
        self._earlier = TABLE[~later], CATALOGUE[:80]

        def file(name, table):
            table.to_csv(folder / name, index=False)
            return folder / name

        verdicts = [
            (user, item, number % 3 > 0, f"event-{number}", f"2026-06-{number + 1:02}")
            for number, (user, item) in enumerate(
                zip([*USERS[1:6], "newcomer"] * 2, TABLE[~later]["item_id"][::5], strict=False)
            )
        ]
        verdicts = orders(*verdicts, columns=("user_id", "item_id", "liked", "event_id", "date"))
        trust = pd.DataFrame({"from": USERS[:5], "to": [*USERS[2:6], "a stranger"]})
        self._verdicts = verdicts
        load = ["load", file("orders.csv", TABLE), "--items", file("items.csv", CATALOGUE)]
        load += ["--trust", file("trust.csv", trust)]
        self.command = {
            "build": ["build", "--method", "atsrs"],
            "feedback": ["feedback", "--file", file("feedback.csv", verdicts)],
            "forget": ["forget", USERS[1]],
        }.get(name, load)

        self.lists_before = self.prepare()
        with striking() as commits:
            self.lists_after, self.expected = self._finish()
        self.commits = len(commits)

    def prepare(self):
        empty(self.home)
        if self.name == "first load":
            return None
        with graphrec.connect(self.home.path) as shop:
            shop.load(*self._earlier)
            shop.build("hybrid")
            shop.feedback(events=self._verdicts[: 1 if self.name == "feedback" else 4])
            return shop.recommend_all()

    def check_recovery(self, point):
        if self.lists_before is not None:
            with graphrec.connect(self.home.path) as shop:
                lists = shop.recommend_all()
            assert set(lists["user_id"]) >= set(self.lists_before["user_id"]) - {USERS[1]}, point
            if self.name in ("build", "forget"):  # these count whole or not at all
                assert lists.equals(self.lists_before) or lists.equals(self.lists_after), point
        lists, found = self._finish()
        assert differences(found, self.expected) == {}, point
        assert lists is None or lists.equals(self.lists_after), point

    def _finish(self):
        result = run(self.home, self.command)
        assert result.exit_code == 0, result.output
        with graphrec.connect(self.home.path) as shop:
            return shop.recommend_all() if shop.status().build else None, contents(self.home)


@pytest.fixture(scope="module")
def job_named(home, tmp_path_factory):
    jobs = {}

    def find(name):
        if name not in jobs:
            jobs[name] = Job(name, home, tmp_path_factory.mktemp("job"))
        return jobs[name]

    return find


@pytest.mark.parametrize("name", JOBS)
def test_a_killed_command_is_finished_by_running_it_again(job_named, name, long):
    job = job_named(name)
    for point in points(job.commits, name, long):
        job.prepare()
        assert signalled(job.home, job.command, point, signal.SIGKILL)[0] == -signal.SIGKILL
        job.check_recovery(point)


@pytest.mark.parametrize(
    "name",
    [name if name == "build" else pytest.param(name, marks=pytest.mark.long) for name in JOBS],
)
def test_ctrl_c_ends_a_command_quietly_and_it_can_be_run_again(job_named, name):
    job = job_named(name)
    for point in points(job.commits, f"interrupt {name}", TEST_ALL):
        job.prepare()
        code, output = signalled(job.home, job.command, point, signal.SIGINT)
        assert (code, output.split()[-1:]) == (1, ["Aborted!"]), point
        job.check_recovery(point)


@pytest.mark.parametrize("writes", [False, True])
def test_ctrl_c_ends_a_query_under_way_and_the_next_call_works(shop, cypher, writes):
    endless = "UNWIND range(1, 100000) AS a UNWIND range(1, 2000000000) AS b RETURN max(a + b)"

    def is_running():
        return endless in [row["currentQuery"] for row in cypher("SHOW TRANSACTIONS")]

    def interrupt():
        eventually(is_running)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    def in_a_change():
        shop._connection.loaded().change(lambda change, _: change.run_text(endless))

    shop.load(TABLE)
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        in_a_change() if writes else shop.query(endless)
    signal.signal(signal.SIGINT, earlier)
    eventually(lambda: not is_running())
    assert shop.forget(USERS[0]).removed_events


def test_errors_keep_their_kind_while_the_caller_handles_an_earlier_ctrl_c(shop):
    shop.load(TABLE)
    try:
        raise KeyboardInterrupt
    except KeyboardInterrupt:
        with pytest.raises((UnknownIdError, KeyboardInterrupt)) as raised:
            shop.feedback(USERS[0], "no such item", True)
    assert raised.type is UnknownIdError


def test_a_connection_that_is_begun_afresh_is_closed_only_after_its_last_user(shop):
    def revive_midway(transaction, revision):
        shop._connection.revive()
        transaction.run_text("CREATE (:Note)")

    shop.load(TABLE)
    old_driver = shop._connection.loaded().driver
    shop._connection.loaded().change(revive_midway)
    assert len(shop.query("MATCH (note:Note) RETURN 1 AS found")) == 1
    gc.collect()
    with pytest.raises(DriverError, match="closed"):
        old_driver.verify_connectivity()


def test_a_change_counts_at_once_though_an_outage_is_not_yet_known_to_be_over(shop, monkeypatch):
    monkeypatch.setattr("graphrec.snapshot.refresher.POLL_SECONDS", 3600)
    shop.load(TABLE)
    shop.build("atsrs")
    shop.warm(follow=True)
    shop._refresher._trouble = "Neo4j does not answer."
    (first,) = listed(shop, USERS[0], 1)
    shop.feedback(USERS[0], first, False)
    assert first not in listed(shop, USERS[0])
    assert shop.health().status == "ok"


def rebuild_with(shop, point, strike):
    """From one build to the next, which has a change to catch up with. Returns its commits."""
    shop.load(TABLE)
    shop.build("atsrs")
    with pytest.MonkeyPatch.context() as patch, striking(point, lambda: strike(shop)) as commits:
        patch.setattr(switch, "FEW", 0)
        after_writing_trust(patch, lambda: shop.load(orders(("late", "item-001", 5))))
        try:
            shop.build("atsrs", threads=1)
        except DatabaseError as error:
            if "finished first" not in str(error):
                raise
    return len(commits)


@pytest.fixture(scope="module")
def rebuilds(home):
    """Yields the shop after each rebuild in which `strike` came between two commits."""

    @cache
    def commits():
        empty(home)
        with graphrec.connect(home.path) as shop:
            return rebuild_with(shop, None, None)

    def each(seed, long, strike):
        for point in points(commits(), seed, long, [True]):
            empty(home)
            with graphrec.connect(home.path) as shop:
                rebuild_with(shop, point, strike)
                yield point, shop

    return each


def test_of_two_builds_at_once_one_serves_whole_and_nothing_else_is_left(rebuilds, cypher, long):
    for point, shop in rebuilds("two builds", long, lambda shop: shop.build("atsrs")):
        status = shop.status()
        assert cypher(BUILDS_PRESENT) == [{"builds": [3]}], point
        assert (status.build, status.trust_edges) == (3, len(edges_of(cypher))), point
        assert shop.recommend("late", 1, learn=False)[0].source == "personal", point


def test_feedback_and_forgetting_count_at_any_point_of_a_rebuild(rebuilds, cypher, long):
    fan, gone, liked = USERS[0], USERS[1], []

    def strike(shop):
        shop.forget(gone)
        liked[:] = listed(shop, fan, 1)
        shop.feedback(fan, *liked, True)

    for point, shop in rebuilds("changes", long, strike):
        assert liked[0] not in listed(shop, fan), point
        assert max(edge["moved"] for edge in edges_of(cypher, fan).values()) > 1.1, point
        assert traces(cypher, gone) == [], point
        assert shop.status().trust_edges == len(edges_of(cypher)), point


def test_a_build_that_was_removed_while_it_wrote_clears_what_it_wrote_later(
    shop, cypher, monkeypatch
):
    def overtake_first(*arguments, write=_Writer.write_trust):
        monkeypatch.setattr(_Writer, "write_trust", write)
        shop.build("atsrs")
        write(*arguments)

    shop.load(TABLE)
    monkeypatch.setattr(_Writer, "write_trust", overtake_first)
    with pytest.raises(DatabaseError, match="finished first"):
        shop.build("atsrs")
    assert cypher(BUILDS_PRESENT) == [{"builds": [2]}]


def test_a_build_that_is_half_removed_does_not_try_to_catch_up(shop, cypher, monkeypatch):
    def overtake():
        shop.load(orders(("late", "item-001", 5)))
        with monkeypatch.context() as patch:
            patch.setattr("graphrec.build.clean_up_after", lambda *_: None)
            shop.build("atsrs")
        cypher("MATCH (packed:Packed {build: 1}) DELETE packed")

    shop.load(TABLE)
    monkeypatch.setattr(switch, "FEW", 0)
    after_writing_trust(monkeypatch, overtake)
    with pytest.raises(DatabaseError, match="finished first"):
        shop.build("atsrs")
    assert cypher(BUILDS_PRESENT) == [{"builds": [2]}]


@pytest.mark.parametrize("warm", [False, True])
def test_reasons_are_given_though_the_build_goes_during_the_request(shop, monkeypatch, warm):
    def rebuild_first(*arguments, explain=list_rows.explain_items):
        monkeypatch.setattr(list_rows, "explain_items", explain)
        shop.build("atsrs")
        return explain(*arguments)

    shop.load(TABLE, CATALOGUE)
    shop.build("atsrs")
    if warm:
        shop.warm(follow=True)
    monkeypatch.setattr(list_rows, "explain_items", rebuild_first)
    during = shop.recommend(USERS[0], explain=True, learn=False)
    assert shop.status().build == 2
    assert during == shop.recommend(USERS[0], explain=True, learn=False)


@pytest.mark.long
@pytest.mark.parametrize("name", JOBS)
def test_a_command_whose_server_is_killed_is_finished_by_running_it_again(job_named, name):
    job = job_named(name)
    for point in points(job.commits, f"server {name}", True)[:SERVER_KILLS]:
        job.prepare()
        with striking(point, partial(kill_server, job.home)):
            result = run(job.home, job.command)
        if result.exit_code or point != (job.commits - 1, True):
            assert "Neo4j" in failure(result), point
        job.home.start()
        job.check_recovery(point)


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    command = ["mount", "-t", "tmpfs", "-o", f"size={DISK_BYTES}", "tmpfs", disk]
    if (mounted := subprocess.run(command, capture_output=True, text=True)).returncode:
        pytest.skip(f"cannot mount a small file system: {mounted.stderr.strip()}")
    yield disk
    # A server that has just exited may not have let go of its files yet.
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(ballast):
    assert ballast.parent.is_mount()
    with pytest.raises(OSError, match="No space"):
        ballast.write_bytes(bytes(DISK_BYTES))


@pytest.mark.long
@pytest.mark.skipif(not TEST_ALL, reason="It takes four minutes. Set GRAPHREC_TEST_ALL=1.")
def test_commands_that_ran_out_of_space_finish_once_there_is_room(small_disk, tmp_path):
    home = Home(small_disk / "home")
    try:
        for name in ("later load", "build", "feedback"):
            job = Job(name, home, tmp_path)
            job.prepare()
            point = points(job.commits // 2, f"space {name}", False, [False])[0]
            with striking(point, partial(fill, small_disk / "ballast")):
                assert "disk, which may be full" in failure(run(home, job.command))
            (small_disk / "ballast").unlink()
            job.check_recovery(point)
    finally:
        (small_disk / "ballast").unlink(missing_ok=True)
        home.stop()


@pytest.mark.long
def test_a_server_that_is_stopped_after_its_disk_was_full_starts_again(small_disk):
    home, write = Home(small_disk / "home"), "UNWIND range(1, $n) AS n CREATE (:Note {text: $text})"
    try:
        with opened(home) as driver, driver.session() as session:
            session.run(write, n=10, text=b"\xff" * 900).consume()
            fill(small_disk / "ballast")
            with pytest.raises(Neo4jError, match="Could not append"):
                session.run(write, n=40, text=b"\xff" * 900).consume()
        (small_disk / "ballast").unlink()
        home.stop()
        with opened(home) as driver:
            assert len(driver.execute_query("MATCH (note:Note) RETURN 1").records) == 10
        assert len(list((home.path / "cut-from-logs").iterdir())) == 1
    finally:
        home.stop()
