"""The files of a home."""

import json
import os
import secrets
import shutil
from pathlib import Path
from typing import NamedTuple

from graphrec.errors import DatabaseError, InputError
from graphrec.server.address import Ports

MARKER = "graphrec-home.txt"
_MARKER_TEXT = "This folder is a graphrec home: a Neo4j database, its settings and its password.\n"
_HARMLESS = {"graphrec.toml", ".DS_Store", "lost+found"}


class Record(NamedTuple):
    """The ports of the last good start, and the process id until that server is stopped."""

    ports: Ports
    pid: int | None


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.password_file = path / "password"
        self.lock_file = path / "server.lock"
        self.record_file = path / "server.json"
        self.settings_file = path / "conf" / "neo4j.conf"
        self.console_log = path / "logs" / "console.log"
        self.debug_log = path / "logs" / "debug.log"
        self.cleanup_lock = path / "cleanup.lock"
        self.cleanup_log = path / "logs" / "cleanup.log"
        self.cut_from_logs = path / "cut-from-logs"
        self.scratch = path / "scratch"
        self._data = path / "data"
        self.transactions = self._data / "transactions"
        self._previous = path / "data.previous"
        self._unfinished = self._data / "unfinished"

    def is_home(self) -> bool:
        return (self.path / MARKER).is_file()

    def refuse_if_foreign(self) -> None:
        if not self.path.exists():
            return
        advice = "Give --home or GRAPHREC_HOME a new or empty folder."
        if not self.path.is_dir():
            raise InputError(f"{self.path} is a file, so it cannot be a graphrec home. {advice}")
        # Listing first: a home that is being created meanwhile gets its marker before all else.
        others = {entry.name for entry in self.path.iterdir()} - _HARMLESS
        if others and not self.is_home():
            raise InputError(
                f"{self.path} is not a graphrec home, and already holds other files "
                f"(such as {min(others)}). {advice}"
            )

    def claim(self) -> None:
        """Make the folder a home that its owner alone can read. Safe to repeat, and to race."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path.chmod(0o700)
        (self.path / MARKER).write_text(_MARKER_TEXT)
        (self.path / ".gitignore").write_text("*\n")
        for name in ("conf", "import", "logs"):
            (self.path / name).mkdir(exist_ok=True)

    def needs_creation(self) -> bool:
        """Whether there is no database, or only one whose address was never given out."""
        if self._previous.exists():
            return False
        cut_short = self._unfinished.exists() and not self.record_file.exists()
        return cut_short or not (self._data / "databases").exists()

    def begin_creation(self) -> None:
        if self._unfinished.exists():  # Neo4j cannot recover a store that it only half made
            for name in ("databases", "transactions", "dbms"):
                shutil.rmtree(self._data / name, ignore_errors=True)
        self.record_file.unlink(missing_ok=True)
        self._data.mkdir(exist_ok=True)
        self._unfinished.touch()
        write_privately(self.password_file, secrets.token_hex(16) + "\n")

    def finish_creation(self) -> None:
        self._unfinished.unlink(missing_ok=True)

    def swap_in_scratch(self) -> None:
        """Put the scratch folder's data in place, on trial until `finish_creation`."""
        restored = self.scratch / self._data.name
        (restored / self._unfinished.name).touch()
        for path in restored.rglob("*"):
            if path.is_file():
                with path.open("rb+") as file:
                    os.fsync(file.fileno())
        self._data.rename(self._previous)
        restored.rename(self._data)

    def copy_accounts_to_scratch(self) -> None:
        """With all else that Neo4j keeps beside the graph."""
        for part in ("dbms", "databases/system", "transactions/system"):
            if (self._data / part).exists():
                shutil.copytree(self._data / part, self.scratch / self._data.name / part)

    def settle(self) -> None:
        """Undo a restore whose data never answered a query, and clear what is left over."""
        if self._previous.exists():
            if self._data.exists() and not self._unfinished.exists():
                self._discard(self._previous)
            else:
                self._discard(self._data)
                self._previous.rename(self._data)
        shutil.rmtree(self.scratch, ignore_errors=True)

    def _discard(self, data: Path) -> None:
        # By way of a rename, so that a half-deleted folder is never taken for a whole one.
        shutil.rmtree(self.scratch, ignore_errors=True)
        if data.exists():
            data.rename(self.scratch)

    def copy_plugins(self, source: Path) -> None:
        # A setting cannot point at the cache: Neo4j garbles any path in one that is not ASCII.
        shutil.rmtree(self.path / "gds", ignore_errors=True)
        shutil.copytree(source, self.path / "gds")

    def read_password(self) -> str:
        try:
            return self.password_file.read_text("utf-8").rstrip("\r\n")
        except FileNotFoundError:
            raise DatabaseError(
                f"{self.password_file} is missing. Put this home's password back in that file, "
                "or load your data into a new home."
            ) from None

    def read_record(self) -> Record | None:
        """None also for a home that was moved or copied: the record is its original's."""
        try:
            stored = json.loads(self.record_file.read_bytes())
            if stored["path"] == str(self.path.resolve()):
                return Record(Ports(int(stored["bolt"]), int(stored["http"])), stored["pid"])
        except FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError:
            pass
        return None

    def write_record(self, record: Record) -> None:
        stored = {"path": str(self.path.resolve()), "pid": record.pid, **record.ports._asdict()}
        write_privately(self.record_file, json.dumps(stored) + "\n")


def write_privately(path: Path, text: str) -> None:
    """Replace a file in one step that outlasts a power cut. The caller holds the home's lock."""
    draft = path.with_name(path.name + ".new")
    draft.touch(mode=0o600)
    with draft.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
