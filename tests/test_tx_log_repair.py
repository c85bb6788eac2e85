"""What is cut from Neo4j's transaction log, and when."""

import random

import pytest

from graphrec import DatabaseError
from graphrec.core.progress import Progress
from graphrec.server import launch, tx_log_repair
from graphrec.server.folder import Folder
from graphrec.server.tx_log_repair import repair_logs

SOUND = random.Random(0).randbytes(8192)
TORN = SOUND + SOUND[-700:]


class Said(Progress):
    def __init__(self):
        self.notes = []

    def note(self, message):
        self.notes.append(message)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "data/databases").mkdir(parents=True)
    return Folder(tmp_path)


@pytest.fixture
def log(folder):
    (folder.transactions / "neo4j").mkdir(parents=True)
    (log := folder.transactions / "neo4j/neostore.transaction.db.0").write_bytes(TORN)
    return log


@pytest.mark.parametrize("torn", [16, 2387, 4096, 3_000_000])
def test_only_what_neo4j_wrote_twice_is_cut_from_its_log(tmp_path, torn):
    content = random.Random(torn).randbytes(2**22)
    logs = {"10": content + content[-torn:], "9": content + content[-torn:], "zip": b""}
    (tmp_path / "neo4j").mkdir()
    for number, own in logs.items():
        (tmp_path / f"neo4j/neostore.transaction.db.{number}").write_bytes(own)
    (tmp_path / "neo4j/checkpoint.0").write_bytes(sound := content + content[-4:])
    (kept,) = repair_logs(tmp_path, tmp_path / "kept")
    assert kept.read_bytes() == content[-torn:]
    assert repair_logs(tmp_path, tmp_path / "kept") == []
    sizes = {file.suffix[1:]: file.stat().st_size for file in tmp_path.glob("neo4j/*")}
    assert sizes == {"10": len(content), "9": len(logs["9"]), "zip": 0, "0": len(sound)}


def test_a_start_that_succeeds_cuts_nothing(folder, log, monkeypatch):
    monkeypatch.setattr(launch, "run_server", lambda *_: "address")
    assert launch.launch(folder, None, None, Said()) == "address"
    assert log.read_bytes() == TORN


def fails_on(log, content):
    def run_server(folder, *_):
        if log.read_bytes() == content:
            folder.debug_log.parent.mkdir()
            folder.debug_log.write_text("Caused by: a bad log")
            raise launch._failure(folder.debug_log)
        return "address"

    return run_server


def test_a_failed_start_is_repaired_and_says_where_the_bytes_are(folder, log, monkeypatch):
    monkeypatch.setattr(launch, "run_server", fails_on(log, TORN))
    assert launch.launch(folder, None, None, said := Said()) == "address"
    (kept,) = folder.cut_from_logs.iterdir()
    assert (log.read_bytes(), kept.read_bytes()) == (SOUND, SOUND[-700:])
    assert str(kept) in said.notes[0]


def test_the_log_of_another_release_is_left_alone(folder, log, monkeypatch):
    monkeypatch.setattr(launch, "run_server", fails_on(log, TORN))
    monkeypatch.setattr(tx_log_repair, "NEO4J_VERSION", "5.1.0")
    with pytest.raises(DatabaseError, match="a bad log"):
        launch.launch(folder, None, None, Said())
    assert log.read_bytes() == TORN
