"""A home: a folder with a managed Neo4j of its own."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from graphrec.core.arguments import PathLike
from graphrec.core.progress import SILENT, Progress
from graphrec.errors import DatabaseError, InputError
from graphrec.server.address import Address
from graphrec.server.folder import Folder, Record
from graphrec.server.memory import Memory, memory_limits
from graphrec.server.process import halt, is_server

if TYPE_CHECKING:
    from graphrec.server.offline_import import InputWriter


class Home:
    """Starts, finds and stops the server of one folder. Making a `Home` touches nothing."""

    def __init__(self, path: PathLike) -> None:
        """Name the folder.

        Args:
            path: It need not exist yet.
        """
        self.path = Path(path).expanduser().absolute()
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
        """Install, create and start what is needed, and return once queries are answered.

        Args:
            progress: Where notes go.
        """
        if address := self.running():
            return address

        with self._in_charge(progress) as means:
            return self._start(*means, progress)

    def stop(self, progress: Progress = SILENT) -> bool:
        """Stop the server and wait for its exit. False if it was not running.

        Args:
            progress: Where notes go.
        """
        if not self.exists():
            return False
        with self._explaining_file_errors(), self._lock(progress):
            return self._stop(progress)

    def dump(self, file: PathLike, overwrite: bool = False, progress: Progress = SILENT) -> None:
        """Write the whole graph to a file. A running server is stopped meanwhile.

        Args:
            file: The dump to write.
            overwrite: Replace a file that is there.
            progress: Where notes go.
        """
        from graphrec.server import dump_restore
        from graphrec.server.dumps import new_dump

        nothing = InputError(f"There is no database in {self.path}, so there is nothing to dump.")
        if not self.exists():
            raise nothing
        with (
            self._in_charge(progress) as means,
            self._restarting(*means, progress),
            new_dump(Path(file), overwrite) as draft,
        ):
            self._stop(progress)
            self._folder.settle()
            if self._folder.needs_creation():
                raise nothing
            progress.note(f"Dumping to {file}")
            dump_restore.dump(self._folder, *means, draft, progress)

    def restore(self, file: PathLike, overwrite: bool = False, progress: Progress = SILENT) -> None:
        """Run the server on a dump. What was there is kept until the dump answers a query.

        Args:
            file: A dump of graphrec.
            overwrite: Replace the data that the home holds.
            progress: Where notes go.
        """
        from graphrec.server import dump_restore
        from graphrec.server.dumps import open_dump
        from graphrec.server.launch import has_nodes

        with (
            open_dump(Path(file)) as dump,
            self._in_charge(progress) as means,
            self._restarting(*means, progress),
        ):
            asks = not (overwrite or self._folder.needs_creation())
            if asks and has_nodes(self._start(*means, progress), self._folder):
                raise InputError(
                    f"{self.path} already holds data. Restore into a new home with --home, "
                    "or give --overwrite to replace that data."
                )
            self._stop(progress)
            self._folder.settle()
            progress.note(f"Restoring {file} into {self.path}")
            dump_restore.restore(self._folder, *means, dump)

    def _last_start(self) -> Record | None:
        with self._explaining_file_errors():
            return self._folder.read_record()

    def _import(self, write_inputs: InputWriter, progress: Progress) -> bool:
        """Make the graph with the offline importer. False if the home has been used."""
        from graphrec.server import offline_import

        with self._in_charge(progress) as means, self._restarting(*means, progress):
            if not self._folder.needs_creation():
                address = self._start(*means, progress)
                if not offline_import.halt_if_unused(self._folder, address):
                    return False
            progress.note(f"Importing into {self.path}, with Neo4j stopped meanwhile")
            offline_import.run(self._folder, *means, write_inputs)
            return True

    def _start(self, installation: Path, memory: Memory, progress: Progress) -> Address:
        from graphrec.server.launch import launch

        if address := self.running():
            return address
        what = "Creating and starting" if self._folder.needs_creation() else "Starting"
        progress.note(f"{what} Neo4j in {self.path}")
        return launch(self._folder, installation, memory, progress)

    def _stop(self, progress: Progress) -> bool:
        if self.running():
            progress.note(f"Stopping Neo4j in {self.path}")
        return halt(self._folder)

    @contextmanager
    def _in_charge(self, progress: Progress) -> Iterator[tuple[Path, Memory]]:
        """Hold the lock of a home that exists, with what it takes to run Neo4j there."""
        # Nearly every command finds the server running, and has no need of these.
        from graphrec.server.install import install
        from graphrec.server.jars import locked_jars

        with self._explaining_file_errors():
            self._folder.refuse_if_foreign()
            memory = memory_limits()
            installation = install(locked_jars(), progress)  # first, as it is likeliest to fail
            self._folder.claim()
            with self._lock(progress):
                yield installation, memory

    @contextmanager
    def _restarting(self, installation: Path, memory: Memory, progress: Progress) -> Iterator[None]:
        """Whatever happens, a server that was meant to run before runs afterwards."""
        was_wanted = self.running() or self.has_crashed()
        try:
            yield
        finally:
            if was_wanted:
                self._start(installation, memory, progress)

    def _lock(self, progress: Progress) -> AbstractContextManager[None]:
        from graphrec.server.locking import exclusively

        waiting = f"Waiting for another graphrec to finish its work on Neo4j in {self.path}"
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
