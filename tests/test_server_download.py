"""Installing the server's jars, from a mirror on loopback that the tests run."""

import hashlib
import signal
import socket
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from graphrec.core.progress import SILENT, Progress
from graphrec.errors import DatabaseError
from graphrec.server import Home, download
from graphrec.server.install import install
from graphrec.server.jars import Jar, locked_jars

KERNEL = "/org/neo4j/kernel/1.0/kernel-1.0-linux.jar"
ALGO = "/org/neo4j/gds/algo/2.0/algo-2.0.jar"
CONTENTS = {KERNEL: b"kernel" * 9000, ALGO: b"algo" * 10}


def locked(path: str, group: str, artifact: str, version: str, classifier: str = "") -> Jar:
    sha256 = hashlib.sha256(CONTENTS[path]).hexdigest()
    return Jar(group, artifact, version, classifier, len(CONTENTS[path]), sha256)


JARS = [
    locked(KERNEL, "org.neo4j", "kernel", "1.0", "linux"),
    locked(ALGO, "org.neo4j.gds", "algo", "2.0"),
]
INSTALLED = {"lib/kernel-1.0-linux.jar": CONTENTS[KERNEL], "plugins/algo-2.0.jar": CONTENTS[ALGO]}


def jars_under(folder: Path) -> dict[str, bytes]:
    return {jar.relative_to(folder).as_posix(): jar.read_bytes() for jar in folder.rglob("*.jar")}


class Mirror(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), MirrorHandler)
        self.contents = dict(CONTENTS)
        self.cut_off_once: set[str] = set()
        self.requested: list[str] = []
        self.refusals: list[tuple[int, str]] = []


class MirrorHandler(BaseHTTPRequestHandler):
    server: Mirror

    def do_GET(self) -> None:
        body = self.server.contents.get(self.path)
        if body is None:
            self.send_error(404)
            return
        if self.path == ALGO and self.server.refusals:
            status, retry_after = self.server.refusals.pop()
            self.send_response(status)
            self.send_header("Retry-After", retry_after)
            self.end_headers()
            return
        self.server.requested.append(self.path)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.path in self.server.cut_off_once:
            self.server.cut_off_once.remove(self.path)
            body = body[: len(body) // 2]
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


class Tally(Progress):
    done = total = 0

    @contextmanager
    def task(self, description: str, total: int) -> Iterator[Callable[[int], None]]:
        amounts: list[int] = []
        yield amounts.append
        self.done, self.total = sum(amounts), total


@pytest.fixture(autouse=True)
def cache(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    monkeypatch.setenv("GRAPHREC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "cache"


@pytest.fixture
def mirror(monkeypatch: pytest.MonkeyPatch) -> Iterator[Mirror]:
    with Mirror() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("GRAPHREC_MAVEN_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        yield server
        server.shutdown()


def test_the_lock_names_each_file_once() -> None:
    names = [jar.name for jar in locked_jars()]
    assert len(names) == len(set(names))


def test_installs_at_once_download_each_jar_once(mirror: Mirror) -> None:
    with ThreadPoolExecutor(3) as pool:
        (installation,) = set(pool.map(lambda _: install(JARS, SILENT), range(3)))
    assert jars_under(installation) == INSTALLED
    assert sorted(mirror.requested) == sorted(CONTENTS)


def test_a_dropped_connection_is_retried_and_counted_once(mirror: Mirror) -> None:
    mirror.cut_off_once.add(KERNEL)
    tally = Tally()
    assert jars_under(install(JARS, tally)) == INSTALLED
    assert tally.done == tally.total == sum(jar.size for jar in JARS)


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("retry_after", ["0", "Wed, 21 Oct 2015 07:28:00 GMT", "soon"])
def test_a_busy_mirror_is_asked_again(mirror: Mirror, monkeypatch, status, retry_after) -> None:
    monkeypatch.setattr(download, "USUAL_WAIT_SECONDS", 0)
    monkeypatch.setattr(progress := Progress(), "note", (notes := []).append)
    mirror.refusals.append((status, retry_after))
    assert jars_under(install(JARS, progress)) == INSTALLED
    assert "The repository is busy. Trying again in 0 seconds." in notes


def test_a_mirror_that_asks_for_a_long_wait_is_not_waited_for(mirror: Mirror) -> None:
    mirror.refusals.append((429, "3600"))
    with pytest.raises(DatabaseError, match=r"is busy \(HTTP 429\)"):
        install(JARS, SILENT)


def test_ctrl_c_ends_the_wait_for_a_busy_mirror(mirror: Mirror, monkeypatch) -> None:
    class Interrupting(Progress):
        def note(self, message: str) -> None:
            if "busy" in message:
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    monkeypatch.setattr(download, "LONGEST_WAIT_SECONDS", 3600)
    mirror.refusals.append((429, "3600"))
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        install(JARS, Interrupting())
    signal.signal(signal.SIGINT, earlier)
    assert ALGO not in mirror.requested


def test_a_download_resumes_past_what_a_killed_one_left(mirror: Mirror) -> None:
    installation = install(JARS, SILENT)
    (installation / "partial").mkdir()
    (installation / "plugins/algo-2.0.jar").rename(installation / "partial/algo-2.0.jar")
    mirror.requested.clear()
    assert jars_under(install(JARS, SILENT)) == INSTALLED
    assert mirror.requested == [ALGO]


def test_a_jar_damaged_in_the_cache_is_replaced(mirror: Mirror) -> None:
    (install(JARS, SILENT) / "plugins/algo-2.0.jar").write_bytes(CONTENTS[ALGO].upper())
    assert jars_under(install(JARS, SILENT)) == INSTALLED


def test_a_corrupt_jar_is_never_installed(mirror: Mirror, cache: Path) -> None:
    mirror.contents[ALGO] = CONTENTS[ALGO].upper()
    with pytest.raises(DatabaseError, match=r"algo-2\.0\.jar with the wrong checksum"):
        install(JARS, SILENT)
    assert not list(cache.rglob("algo*"))


def test_a_jar_that_the_mirror_lacks_is_named(mirror: Mirror) -> None:
    del mirror.contents[ALGO]
    with pytest.raises(DatabaseError, match=r"did not supply algo-2\.0\.jar"):
        install(JARS, SILENT)


def test_an_unusable_cache_is_not_blamed_on_the_network(mirror: Mirror, cache: Path) -> None:
    cache.write_text("a file")
    with pytest.raises(DatabaseError, match="Set GRAPHREC_CACHE"):
        install(JARS, SILENT)


def test_no_network_gives_one_message_and_no_home(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setenv("GRAPHREC_MAVEN_MIRROR", f"http://me:hunter2@{address}")
        with pytest.raises(DatabaseError, match="GRAPHREC_MAVEN_MIRROR cannot be reached") as error:
            Home(tmp_path / "home").start()
    shown = "".join(traceback.format_exception(error.value))
    assert "hunter2" not in shown
    assert "127.0.0.1" not in shown
    assert not (tmp_path / "home").exists()
