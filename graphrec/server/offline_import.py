"""Filling an unused home with Neo4j's offline importer. The caller holds the home's lock."""

from collections.abc import Callable
from pathlib import Path

from graphrec.server import java
from graphrec.server.address import Address
from graphrec.server.folder import Folder
from graphrec.server.launch import run_server
from graphrec.server.memory import Memory
from graphrec.server.process import halt, stop_servers
from graphrec.store.database import Database
from graphrec.store.schema import is_unused

# Writes the importer's files into a folder, and returns the options that name them there. The
# second path is that folder as the importer sees it.
type InputWriter = Callable[[Path, Path], list[str]]


def halt_if_unused(folder: Folder, address: Address) -> bool:
    """False if the database holds anything, even of a write that came just before the stop."""
    before = _end_of_log(folder)
    database = Database.open(address.uri, (address.user, address.password), java.DATABASE)
    with database.driver:
        if not is_unused(database):
            return False
    halt(folder)
    return _end_of_log(folder) == before


def run(folder: Folder, installation: Path, memory: Memory, write_inputs: InputWriter) -> None:
    """Leave the server running on the imported graph, or stopped with the data that it had."""
    stop_servers(folder.path)  # the importer of a command that was killed
    folder.settle()
    is_new = folder.needs_creation()
    if is_new:
        folder.begin_creation()
        java.set_initial_password(folder, installation)
    try:
        Folder(folder.scratch).claim()
        # The importer takes a path for a pattern, and splits it at commas. So it gets a plain one.
        inputs = write_inputs(folder.scratch, Path(folder.scratch.name))
        java.import_database(folder, installation, memory.heap, inputs)
        folder.copy_accounts_to_scratch()
        folder.swap_in_scratch()
        if not is_new:
            # Others know the address, and may write as soon as it answers. So there is no way back.
            folder.finish_creation()
        run_server(folder, installation, memory)
    finally:
        folder.settle()


def _end_of_log(folder: Folder) -> dict[str, int]:
    """Every commit makes the transaction log longer."""
    files = (folder.transactions / java.DATABASE).glob("neostore.transaction.db.*")
    return {file.name: file.stat().st_size for file in files}
