"""A home: a folder with a managed Neo4j of its own."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from graphrec.errors import DatabaseError
from graphrec.progress import SILENT, Progress
from graphrec.server.address import Address
from graphrec.server.folder import Folder
from graphrec.server.process import is_server, stop_servers


class Home:
    """Starts, finds and stops the server of one folder. Making a `Home` touches nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self._folder = Folder(self.path)
        self.password_file = self._folder.password_file

    def exists(self) -> bool:
        """Whether this home has been created."""
        with self._explaining_file_errors():
            return self._folder.is_home()

    def running(self) -> Address | None:
        """The address of the server, if it is up. Starts nothing."""
        with self._explaining_file_errors():
            record = self._folder.read_record()
            if record and record.pid and is_server(record.pid, self.path):
                return record.ports.address(self._folder.read_password())
            return None

    def has_crashed(self) -> bool:
        """Whether its server is down though no one stopped it."""
        with self._explaining_file_errors():
            record = self._folder.read_record()
            return bool(record and record.pid and not is_server(record.pid, self.path))

    def start(self, progress: Progress = SILENT) -> Address:
        """Install, create and start what is needed, and return once queries are answered."""
        if address := self.running():
            return address

        # Every command calls `start`, and nearly always returns above, with no need of these.
        from graphrec.server.install import install
        from graphrec.server.jars import locked_jars
        from graphrec.server.launch import launch
        from graphrec.server.memory import memory_limits

        with self._explaining_file_errors():
            self._folder.refuse_if_foreign()
            memory = memory_limits()
            installation = install(locked_jars(), progress)  # first, as it is likeliest to fail
            self._folder.claim()
            with self._lock(progress):
                if address := self.running():
                    return address
                what = "Creating and starting" if self._folder.needs_creation() else "Starting"
                progress.note(f"{what} Neo4j in {self.path}")
                return launch(self._folder, installation, memory)

    def stop(self, progress: Progress = SILENT) -> bool:
        """Stop the server and wait for its exit. False if it was not running."""
        if not self.exists():
            return False
        with self._explaining_file_errors(), self._lock(progress):
            if self.running():
                progress.note(f"Stopping Neo4j in {self.path}")
            if record := self._folder.read_record():  # send no one to a server that is closing
                self._folder.write_record(record._replace(pid=None))
            return stop_servers(self.path)

    def _lock(self, progress: Progress) -> AbstractContextManager[None]:
        from graphrec.server.locking import exclusively

        waiting = f"Waiting for another graphrec to start or stop Neo4j in {self.path}"
        return exclusively(self._folder.lock_file, progress, waiting)

    @contextmanager
    def _explaining_file_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise DatabaseError(
                f"Cannot use the home {self.path}: {error}. Check its permissions and free "
                "space, or choose another folder with --home."
            ) from error
